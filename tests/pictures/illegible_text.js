// Lists every piece of text that is under 11 px, is cut off, overlaps other text, or lies behind a standing jug.
() => {
  const faults = [];
  const pieces = [];
  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
  const jugs = [...document.querySelectorAll(".jug .glass")].map((jug) => jug.getBoundingClientRect());
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const [parent, text] = [node.parentElement, node.data.trim()];
    // #spoken is for screen readers only.
    if (!text || parent.id === "spoken" || !parent.checkVisibility({ visibilityProperty: true })) continue;
    const size = parseFloat(getComputedStyle(parent).fontSize) * (parent.getScreenCTM?.().a ?? 1);
    if (size < 11) faults.push(`too small: ${text}`);
    const range = new Range();
    range.selectNodeContents(node);
    // A range's rectangles ignore an SVG's textLength.
    for (const line of (parent instanceof SVGElement ? parent : range).getClientRects()) {
      // Fonts differ in how much blank space they claim above and below, so a line counts as one font size high.
      const middle = (line.top + line.bottom) / 2;
      const box = { left: line.left, right: line.right, top: middle - size / 2, bottom: middle + size / 2 };
      let scroller = null;
      for (let outer = parent; outer; outer = outer.parentElement) {
        const { overflowX, overflowY } = getComputedStyle(outer);
        const frames = outer.matches("html, button, section") || overflowX !== "visible";
        if (!frames) continue;
        const edge = outer.getBoundingClientRect();
        // Text may lie outside a box that scrolls, as long as scrolling can bring it into view.
        const scrolls = overflowY === "auto";
        const top = edge.top - (scrolls ? outer.scrollTop : 0);
        const bottom = scrolls ? top + outer.scrollHeight : edge.bottom;
        const outside = !scroller && (box.top < top - 1 || box.bottom > bottom + 1);
        if (outside || box.left < edge.left - 1 || box.right > edge.right + 1) faults.push(`cut off: ${text}`);
        if (scrolls) scroller ??= outer;
      }
      if (parent.closest("#stage") && jugs.some((jug) => overlap(jug, box))) faults.push(`behind a jug: ${text}`);
      // Text in a box that scrolls can only meet outside text at that box's own edge.
      const seenFrom = (other) => (scroller && scroller !== other ? scroller.getBoundingClientRect() : box);
      pieces.push({ node, text, scroller, seenFrom });
    }
  }
  pieces.forEach((a, index) => {
    for (const b of pieces.slice(0, index)) {
      if (a.node !== b.node && overlap(a.seenFrom(b.scroller), b.seenFrom(a.scroller))) {
        faults.push(`${a.text} overlaps ${b.text}`);
      }
    }
  });
  return [...new Set(faults)];
}

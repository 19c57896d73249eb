// The caption, which screen readers also announce. Room is kept for its tallest text, so nothing moves as it changes.

const CAPTION_LINES = ["count", "headline", "advice"];

/** `lines` has the text for each of CAPTION_LINES, and `spoken` for screen readers only. `tone` sets the colour. */
function showCaption(lines, tone = "") {
  for (const id of [...CAPTION_LINES, "spoken"]) {
    // Text that is written again is announced again.
    if (ui[id].textContent !== (lines[id] ?? "")) ui[id].textContent = lines[id] ?? "";
  }
  ui.caption.className = tone;
}

/** Moves between the jugs whose names are widest, as these give the longest captions. */
function wordiestMoves() {
  const widths = puzzle.names.map((name) => widest([name], "name", SMALLEST_TYPE));
  const jugs = [...widths.keys()].sort((a, b) => widths[b] - widths[a]).slice(0, 5);
  const pours = jugs.flatMap((source) => jugs.filter((target) => target !== source).map((target) => [source, target]));
  return [
    ...["fill", "empty"].flatMap((kind) => jugs.map((jug) => ({ kind, jugs: [jug] }))),
    ...pours.map((pair) => ({ kind: "pour", jugs: pair })),
  ];
}

/** `samples` lists, for each of CAPTION_LINES, the longest texts that it may hold. */
function reserveCaption(samples) {
  const tallest = (id) => {
    const copies = (samples[id] ?? []).map((text) => element("span", `${id} sample`, text));
    ui.caption.append(...copies);
    const height = Math.max(0, ...copies.map((copy) => copy.getBoundingClientRect().height));
    for (const copy of copies) copy.remove();
    return height;
  };
  // Very long names get smaller type, to leave room for the jugs.
  document.body.classList.remove("wordy");
  document.body.classList.toggle("wordy", tallest("headline") > 64);
  ui.caption.style.minHeight = `${Math.ceil(CAPTION_LINES.reduce((sum, id) => sum + tallest(id), 0))}px`;
}

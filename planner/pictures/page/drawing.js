// The jugs and their water, at any moment of any move. They are drawn in an SVG that lies over the cells and holds no
// text. It is scaled so that a jug is always WIDTH units wide.

const WIDTH = 116;
const SHORTEST = 24;
const calm = matchMedia("(prefers-reduced-motion: reduce)");

function add(parent, tag, attributes = {}) {
  return set(parent.appendChild(document.createElementNS(ui.drawing.namespaceURI, tag)), attributes);
}

const mix = (from, to, part) => from + (to - from) * part;

/** 0 before `from`, 1 after `to`, and smooth in between. */
function ease(time, from, to) {
  const part = clamp((time - from) / (to - from), 0, 1);
  return part * part * (3 - 2 * part);
}

const vessels = add(ui.drawing, "g");
const stream = add(ui.drawing, "rect", { class: "stream", rx: 4 });
const drain = add(ui.drawing, "path", { class: "metal", d: "M-22 0h44l-14 12h-16z" });
const tap = add(ui.drawing, "g");
add(tap, "path", { class: "pipe", d: "M-74-34H-18Q0-34 0-16V-4" });
add(tap, "path", { class: "metal", d: "M-11-7h22v8h-22zM-80-49h8v30h-8zM-47-56h6v16h-6zM-58-62h28v7h-28z" });

let scene = null; // The jugs as they are drawn now, the height of the tallest, and the middle of the drawing.

/** Fit the stage to the room that it has, and make the jugs again at their new size. */
function buildScene() {
  const { places, sheet, width, tallest } = arrangeCells();
  const scale = width / WIDTH;
  const rim = clamp(4 * scale, 1.5, 4); // In pixels.
  set(ui.drawing, { viewBox: `0 0 ${sheet.width / scale} ${sheet.height / scale}` });
  ui.drawing.style.setProperty("--stroke", `${rim / scale}px`); // Firefox ignores a calc() that has no unit.
  vessels.replaceChildren();
  const [fullHeight, largest] = [(tallest - rim) / scale - 8, Math.max(...puzzle.capacities)];
  const jugs = puzzle.capacities.map((capacity, index) => {
    const height = capacity ? Math.max(SHORTEST, (fullHeight * capacity) / largest) : 8;
    const { x, floor } = places[index];
    return { capacity, height, x: x / scale, floor: (floor - rim / 2) / scale, ...makeJug(index, height, scale) };
  });
  scene = { jugs, fullHeight, middle: sheet.width / scale / 2 };
}

/** A jug's own origin is the middle of its base. */
function makeJug(index, height, scale) {
  const capacity = puzzle.capacities[index];
  const half = WIDTH / 2;
  const round = Math.min(14, height / 2);
  const line = (level, length) => `M${-half} ${(-height * level) / capacity}h${length}`;
  const sides = `V${-round}q0 ${round} ${round} ${round}H${half - round}q${round} 0 ${round} ${-round}V${-height}`;
  const outline = `M${-half} ${-height}${sides}`;
  const body = add(vessels, "g", { class: "jug" });
  add(add(body, "clipPath", { id: `inside-${index}` }), "path", { d: outline });
  add(body, "path", { class: "glass", d: outline });
  const water = add(body, "polygon", { class: "water", "clip-path": `url(#inside-${index})` });
  if (height > 50) add(body, "path", { class: "shine", d: `M${half - 16} ${16 - height}V-18` });
  const gaps = capacity / puzzle.divisor;
  if (gaps > 1 && (height * scale) / gaps >= 6) {
    const ticks = Array.from({ length: gaps - 1 }, (_, tick) => line((tick + 1) * puzzle.divisor, 14));
    add(body, "path", { class: "ticks", d: ticks.join("") });
  }
  add(body, "path", { class: "rim", d: `M${-half - 6} ${-height - 6}l6 6${sides}l6-6` });
  for (const level of goalLevels[index].filter(Boolean)) add(body, "path", { class: "mark", d: line(level, WIDTH) });
  return { body, water };
}

/** The tilt at which a jug's water reaches its lip. */
function spillAngle({ height, capacity }, level) {
  const part = level / capacity;
  return part >= 0.5 ? Math.atan((2 * height * (1 - part)) / WIDTH) : Math.atan2(height, 2 * part * WIDTH);
}

/** Water whose surface stays level in a jug that tilts by `angle` towards `side` (1 is right, -1 is left). */
function drawWater(jug, level, angle = 0, side = 1) {
  const depth = level > 0 ? Math.max(4, (jug.height * level) / jug.capacity) : 0;
  const half = WIDTH / 2;
  const slope = Math.tan(Math.min(angle, 1.56));
  const wedge = Math.sqrt(2 * depth * WIDTH * slope);
  const surface =
    half * slope <= depth
      ? [[half, -depth - half * slope], [-half, -depth + half * slope], [-half, 0]]
      : [[half, -wedge], [half - wedge / slope, 0]];
  set(jug.water, { points: [[half, 0], ...surface].map(([x, y]) => `${x * side},${y}`).join(" ") });
}

function drawStream(x, top, bottom, flow) {
  const width = 9 * ease(flow, 0, 0.08) * (1 - ease(flow, 0.92, 1));
  set(stream, { x: x - width / 2, y: top, width, height: Math.max(0, bottom - top) });
}

/** The jugs standing still. The `winners` are lit up and brought into view, and the jug that is `held` is lifted. */
function drawState(levels, winners = [], held = null) {
  scene.jugs.forEach((jug, index) => {
    set(jug.body, { transform: `translate(${jug.x} ${jug.floor - (index === held ? 16 : 0)})` });
    for (const part of [jug.body, cells[index].button]) part.classList.toggle("won", winners.includes(index));
    jug.body.classList.toggle("held", index === held);
    cells[index].level.textContent = written(levels[index]);
    drawWater(jug, levels[index]);
  });
  for (const fitting of [tap, drain]) set(fitting, { opacity: 0 });
  set(stream, { width: 0 });
  reveal(winners);
}

/** The history's current move, at a `time` between 0 and 1. The other jugs stay as `drawState` left them. */
function drawMove(history, time) {
  const move = history.moveAt(history.step);
  const before = history.levelsAt(history.step - 1);
  const away = ease(time, 0, 0.27) - ease(time, 0.77, 1);
  const flow = ease(time, 0.27, 0.77);
  // The numbers jump from one step to the next. Counting through the levels between would show amounts never measured.
  for (const jug of move.jugs) cells[jug].level.textContent = written((flow < 0.8 ? before : history.levels)[jug]);

  const [source, target] = [-1, 1].map((sign) => move.jugs.find((_, place) => sign * move.changes[place] > 0));
  // An added move is shown as a pour if one jug gains just what another loses. Otherwise the levels rise and fall.
  const isPour = move.changes.filter(Boolean).length === 2 && totalOf(move.changes) === 0n;
  if (!isPour && move.kind !== "fill" && move.kind !== "empty") {
    for (const jug of move.jugs) drawWater(scene.jugs[jug], mix(before[jug], history.levels[jug], flow));
    return;
  }
  const [from, to, shifted] = [scene.jugs[source], scene.jugs[target], Number(waterShifted(move))];
  const top = (to ?? from).floor - scene.fullHeight - 26;
  let bottom = (to ?? from).floor;
  if (to) {
    bottom -= Math.max(2, (to.height * (before[target] + shifted * flow)) / to.capacity - 4);
    drawWater(to, before[target] + shifted * flow);
  }
  if (!from) {
    set(tap, { opacity: away, transform: `translate(${to.x} ${top - 20 * (1 - away)})` });
    drawStream(to.x, top, bottom, flow);
    return;
  }
  // Where there is a choice, a jug tilts outwards, so that its body swings towards the middle and stays in view.
  const side = (to ? Math.sign(to.x - from.x) : 0) || (from.x < scene.middle ? -1 : 1);
  const spout = to ? to.x - side * (WIDTH / 2 - 20) : from.x + side * (WIDTH / 2 + 22);
  const level = before[source] - shifted * flow;
  const angle = Math.max(0.2, spillAngle(from, level)) * away;
  const lipX = mix(from.x + (side * WIDTH) / 2, spout, away);
  const lipY = mix(from.floor - from.height, top, Math.sqrt(away));
  const turn = `rotate(${(side * angle * 180) / Math.PI})`;
  set(from.body, { transform: `translate(${lipX} ${lipY}) ${turn} translate(${(-side * WIDTH) / 2} ${from.height})` });
  if (vessels.lastChild !== from.body) vessels.append(from.body);
  drawWater(from, level, angle, side);
  drawStream(spout + side * 3, top - 2, bottom, flow);
  if (!to) set(drain, { opacity: away, transform: `translate(${spout + side * 3} ${from.floor})` });
}

/** On a stage that scrolls, bring jugs into view. If only one of them fits, it is the last. */
function reveal(jugs) {
  for (const jug of jugs) scrollWithin(ui.stage, cells[jug].button);
}

let frameRequest = 0;

/** Call `tick` with each frame's milliseconds until it returns false. This ends any earlier animation. */
function animate(tick) {
  stopAnimation();
  let last = performance.now();
  frameRequest = requestAnimationFrame(function frame(now) {
    // A hidden tab gets no frames, and should not leap ahead when it is shown again.
    const elapsed = clamp(now - last, 0, 100);
    last = now;
    if (tick(elapsed)) frameRequest = requestAnimationFrame(frame);
  });
}

function stopAnimation() {
  cancelAnimationFrame(frameRequest);
}

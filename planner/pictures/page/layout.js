// Where the jugs stand. Each has a cell in a grid, and its labels are ordinary text that the browser measures and
// wraps. The number of columns is the one that gives the largest jugs. If nothing fits, the stage scrolls, because text
// never shrinks below the last of TYPE_SIZES. All lengths here are in CSS pixels.

const TYPE_SIZES = [28, 24, 20, 17, 15, 13, 12];
const SMALLEST_TYPE = TYPE_SIZES.at(-1);
const CELL_PADDING = 10;
const NARROWEST_CELL = 48; // Wide enough for a finger.
const JUG_WIDTH = { least: 22, most: 150, whenScrolling: 30, shareOfCell: 0.55 };
const JUG_HEIGHT = { least: 1.45, most: 2.3 }; // Of the tallest jug, in jug widths.
const HEADROOM = 1.25; // Above the top row, in jug widths: room for the tap or for a jug that is pouring.

/** Where the goal gives a jug one particular level, that level is written under it. */
const namesItsJugs =
  puzzle.goal.kind === "levels" ||
  (puzzle.goal.kind === "target" && (puzzle.goal.jugs.length < jugCount || goalLevels.flat().length === 1));
const isPartTotal = puzzle.goal.kind === "total" && puzzle.goal.jugs.length < jugCount;

const cells = puzzle.capacities.map((capacity, jug) => {
  const [button, space, level] = [element("button", "cell"), element("span", "space"), element("span", "level")];
  const reading = element("span", "reading");
  reading.append(level, element("span", "capacity", `/ ${written(capacity)}`));
  button.append(space, reading, element("span", "name", puzzle.names[jug]));
  if (namesItsJugs && goalLevels[jug].length) {
    button.append(element("span", "wanted", `goal ${written(goalLevels[jug][0])}`));
  }
  if (isPartTotal && puzzle.goal.jugs.includes(jug)) button.append(element("span", "wanted", "counts"));
  ui.cells.append(button);
  return { button, space, level };
});

/** The width of the widest of `texts`, in the given style. */
function widest(texts, className, typeSize) {
  for (const name of ["--type", "--nameType"]) ui.ruler.style.setProperty(name, `${typeSize}px`);
  ui.ruler.replaceChildren(...[...new Set(texts)].map((text) => element("span", className, text)));
  const { width } = ui.ruler.getBoundingClientRect();
  ui.ruler.replaceChildren();
  return Math.ceil(width);
}

/** A level as long as any that the jug can hold. All digits are equally wide in the page's style. */
const longestLevel = (capacity) => written("8".repeat(String(capacity).length));

/** For each type size, the width of a cell with a level and its capacity side by side, and one above the other. */
function measureReadings() {
  const limits = puzzle.capacities.map((capacity) => `/ ${written(capacity)}`);
  return TYPE_SIZES.map((size) => {
    const level = widest(puzzle.capacities.map(longestLevel), "level", size);
    const capacity = widest(limits, "capacity", size);
    const [inline, stacked] = [level + size / 4 + capacity, Math.max(level, capacity)];
    return { size, inline: inline + CELL_PADDING, stacked: stacked + CELL_PADDING };
  });
}

/**
 * Lay the labels out in `columns`, and work out the size of jug that the remaining height allows.
 * `forNames` is the width that the names would like to have in the smallest type.
 */
function tryColumns(columns, room, readings, forNames) {
  const rows = Math.ceil(jugCount / columns);
  const cell = Math.floor(Math.min(room.width / columns, clamp(3 * forNames, 240, 400)));
  const largestType = Math.min(cell / 4.5, room.height / rows / 10);
  const type = readings.find(({ size, stacked }) => size <= largestType && stacked <= cell) ?? readings.at(-1);
  const roomyNameType = (SMALLEST_TYPE * (cell - 2 * CELL_PADDING)) / forNames;
  const nameType = Math.max(SMALLEST_TYPE, Math.min(roomyNameType, 0.62 * type.size));
  const layout = { columns, cell, type: type.size, nameType, stacked: type.inline > cell, width: 0, tallest: 0 };
  applyLayout(layout);
  const labels = ui.cells.offsetHeight;
  const spare = room.height - labels - 2;
  const widestJug = Math.min(JUG_WIDTH.most, cell * JUG_WIDTH.shareOfCell);
  const fitting = Math.min(widestJug, spare / (JUG_HEIGHT.least * rows + HEADROOM));
  const fits = fitting >= JUG_WIDTH.least;
  const width = fits ? fitting : Math.min(widestJug, JUG_WIDTH.whenScrolling);
  const tallest = Math.floor(width * clamp((spare / width - HEADROOM) / rows, JUG_HEIGHT.least, JUG_HEIGHT.most));
  return { ...layout, fits, width, tallest, height: labels + rows * tallest };
}

function applyLayout({ columns, cell, type, nameType, stacked, width, tallest }) {
  const lengths = { cell, type, nameType, tallest, headroom: HEADROOM * width };
  for (const [name, length] of Object.entries(lengths)) ui.cells.style.setProperty(`--${name}`, `${length}px`);
  ui.cells.style.setProperty("--columns", columns);
  ui.cells.classList.toggle("stacked", stacked);
}

/** Fit the cells to the stage. Returns the layout, with the middle of each jug's base in `places`. */
function arrangeCells() {
  const room = { width: ui.stage.clientWidth, height: ui.stage.clientHeight };
  // Measure with every label at its longest. Drawing the jugs puts the real levels back.
  cells.forEach(({ level }, jug) => (level.textContent = longestLevel(puzzle.capacities[jug])));
  const readings = measureReadings();
  const longestName = widest(puzzle.names, "name", SMALLEST_TYPE);
  const longestWord = widest(puzzle.names, "name word-by-word", SMALLEST_TYPE);
  // Where possible, a cell is wide enough to keep words whole and a name within about three lines.
  const forNames = Math.max(longestWord, longestName / 3, 1);
  const narrowest = Math.max(NARROWEST_CELL, readings.at(-1).stacked, Math.min(96, forNames) + CELL_PADDING);

  const evenRows = new Set(cells.map((_, index) => Math.ceil(jugCount / (index + 1))));
  const layouts = [...evenRows]
    .filter((columns) => columns === 1 || room.width / columns >= narrowest)
    .map((columns) => tryColumns(columns, room, readings, forNames));
  // Jugs are easiest to compare side by side, so more rows must make them clearly larger.
  const better = (a, b) => (a.fits !== b.fits ? a.fits : a.fits ? a.width > 1.15 * b.width : a.height < b.height);
  const layout = layouts.reduce((best, other) => (better(other, best) ? other : best));
  applyLayout(layout);
  // A stage that scrolls must be within reach of the keyboard.
  if (layout.fits) ui.stage.removeAttribute("tabindex");
  else ui.stage.tabIndex = 0;

  const sheet = ui.cells.getBoundingClientRect();
  const places = cells.map(({ space }) => {
    const { left, width, bottom } = space.getBoundingClientRect();
    return { x: left + width / 2 - sheet.left, floor: bottom - sheet.top };
  });
  return { ...layout, places, sheet };
}

// The puzzle's data, the page's elements, and how amounts and moves are written.
//
// A move is { source, target }. A null source is the tap, and a null target is the drain.

const puzzle = JSON.parse(document.getElementById("puzzle").textContent);
const jugCount = puzzle.capacities.length;
const ui = Object.fromEntries([...document.querySelectorAll("[id]")].map((element) => [element.id, element]));

function element(tag, className = "", text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

const clamp = (number, least, most) => Math.min(most, Math.max(least, number));
const grouped = (number) => number.toLocaleString("en");
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

/** Whole units as a decimal with that many places. Only the decimal point moves, so nothing is rounded. */
function decimal(units, places) {
  if (!places) return String(units);
  const digits = String(units).padStart(places + 1, "0");
  return `${digits.slice(0, -places)}.${digits.slice(-places)}`.replace(/\.?0*$/, "");
}

const written = (units) => decimal(units, puzzle.places);
const writtenCost = (units) => decimal(units, puzzle.costPlaces);

function moveText({ source, target }, [fill, empty, pour] = ["fill", "empty", "pour"]) {
  if (source === null) return `${fill} ${puzzle.names[target]}`;
  if (target === null) return `${empty} ${puzzle.names[source]}`;
  return `${pour} ${puzzle.names[source]} into ${puzzle.names[target]}`;
}

/** Such as "big holds 2, small holds 3", for screen readers. */
function holdingsText(levels, jugs = levels.keys()) {
  return [...jugs].map((jug) => `${puzzle.names[jug]} holds ${written(levels[jug])}`).join(", ");
}

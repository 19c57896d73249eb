// The puzzle's data, the page's elements, and how amounts and moves are written.
//
// A move is { kind, jugs, detail }, and a pour lists its source first. A move that has been made also has `changes`:
// what each of its jugs gained, which is negative for a loss.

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
const grouped = new Intl.NumberFormat("en").format;
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

/** Whole units as a decimal with that many places. Only the decimal point moves, so nothing is rounded. */
function decimal(units, places) {
  const digits = String(units).padStart(places + 1, "0");
  const point = digits.length - places;
  return `${grouped(BigInt(digits.slice(0, point)))}.${digits.slice(point)}`.replace(/\.?0*$/, "");
}

const written = (units) => decimal(units, puzzle.places);
const writtenCost = (units) => decimal(units, puzzle.costPlaces);
const hasCosts = puzzle.participle !== null; // A word such as "drawn", or null if only the moves are counted.
const costText = (cost, total) => `Costs ${writtenCost(cost)}, for a total of ${writtenCost(total)}`;

/** Such as "pour big into small". A move that the puzzle's rule adds is written as "lower (big, small, 13)". */
function moveText({ kind, jugs, detail }, verbs = ["fill", "empty", "pour"]) {
  const names = jugs.map((jug) => puzzle.names[jug]);
  const verb = verbs[["fill", "empty", "pour"].indexOf(kind)];
  return verb ? `${verb} ${names.join(" into ")}` : `${kind} (${names.concat(detail ?? []).join(", ")})`;
}

/** Such as "big holds 2, small holds 3", for screen readers. */
function holdingsText(levels, jugs = levels.keys()) {
  return [...jugs].map((jug) => `${puzzle.names[jug]} holds ${written(levels[jug])}`).join(", ");
}

// The rules, for a reader who tries the puzzle. The tests compare them with the reference's on random walks.

const allowedMoves = puzzle.moves.map(([source, target]) => ({ source, target }));
const forbiddenStates = new Set(puzzle.forbidden);
const canFill = allowedMoves.some((move) => move.source === null);
const canEmpty = allowedMoves.some((move) => move.target === null);

const kindOf = ({ source, target }) => (source === null ? "fill" : target === null ? "empty" : "pour");
const jugsOf = ({ source, target }) => [source, target].filter((jug) => jug !== null);
const totalOf = (levels) => levels.reduce((sum, level) => sum + BigInt(level), 0n);

/** The move's place among the allowed moves, or -1. */
function moveNumber({ source, target }) {
  return allowedMoves.findIndex((move) => move.source === source && move.target === target);
}

/** A move goes on until its source is empty or its target is full. */
function waterShifted(levels, { source, target }) {
  const water = source === null ? Infinity : levels[source];
  const room = target === null ? Infinity : puzzle.capacities[target] - levels[target];
  return Math.min(water, room);
}

/** Change `levels` by shifting `amount` along a move. A negative amount takes the move back. */
function shift(levels, { source, target }, amount) {
  if (source !== null) levels[source] -= amount;
  if (target !== null) levels[target] += amount;
  return levels;
}

const levelsAfter = (levels, move) => shift([...levels], move, waterShifted(levels, move));

/** Why the move cannot be made: "banned", "empty", "full" or "forbidden". Null if it can. */
function obstacle(levels, move) {
  if (moveNumber(move) < 0) return "banned";
  if (!waterShifted(levels, move)) return levels[move.source] === 0 ? "empty" : "full";
  return forbiddenStates.has(levelsAfter(levels, move).join()) ? "forbidden" : null;
}

/** The cost of a move that has been made, and so carries the amount that it `shifted`. */
function moveCost(move) {
  const number = moveNumber(move);
  return BigInt(puzzle.prices[number]) + BigInt(puzzle.rates[number]) * BigInt(move.shifted);
}

function meetsGoal(levels) {
  const { kind, amount, amounts, jugs, levels: wanted } = puzzle.goal;
  const occurrences = (list, value) => list.filter((entry) => entry === value).length;
  if (kind === "target") return jugs.some((jug) => levels[jug] === amount);
  if (kind === "levels") return wanted.every((level, jug) => level === null || level === levels[jug]);
  if (kind === "total") return totalOf(levels) === BigInt(amount);
  return amounts.every((value) => occurrences(amounts, value) <= occurrences(levels, value));
}

/** For each jug, the levels that the goal asks for and that the jug could hold. */
const goalLevels = puzzle.capacities.map((capacity, jug) => {
  const { kind, amount, amounts, jugs, levels } = puzzle.goal;
  const wanted = { target: jugs?.includes(jug) ? [amount] : [], levels: [levels?.[jug]], total: [], amounts }[kind];
  return [...new Set(wanted)].filter((level) => level !== null && level <= capacity);
});

/** The jugs to light up: none until the goal is met. Every jug with water in it counts towards a total. */
function winningJugs(levels) {
  if (!meetsGoal(levels)) return [];
  const counts = (jug) => (puzzle.goal.kind === "total" ? levels[jug] > 0 : goalLevels[jug].includes(levels[jug]));
  return [...levels.keys()].filter(counts);
}

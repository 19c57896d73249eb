// The rules, for a reader who tries the puzzle. The tests compare them with the reference's on random walks.

const allowedMoves = puzzle.moves.map(([kind, jugs, detail], number) => {
  return { kind, jugs, detail, price: BigInt(puzzle.prices[number]), rate: BigInt(puzzle.rates[number]) };
});
const forbiddenStates = new Set(puzzle.forbidden);
const canFill = allowedMoves.some((move) => move.kind === "fill");
const canEmpty = allowedMoves.some((move) => move.kind === "empty");

const totalOf = (levels) => levels.reduce((sum, level) => sum + BigInt(level), 0n);
/** The water that counts towards a goal of the kind "total". */
const countedWater = (levels) => totalOf(puzzle.goal.jugs.map((jug) => levels[jug]));

/** The move's place among the allowed moves, or -1. */
function moveNumber({ kind, jugs }) {
  return allowedMoves.findIndex((move) => move.kind === kind && move.jugs.join() === jugs.join());
}

/** An ordinary move as made from `levels`. It goes on until its source is empty or its target is full. */
function made(levels, move) {
  const [water, room] = [levels[move.jugs[0]], puzzle.capacities[move.jugs.at(-1)] - levels[move.jugs.at(-1)]];
  const poured = Math.min(water, room);
  return { ...move, changes: { fill: [room], empty: [-water], pour: [-poured, poured] }[move.kind] };
}

/** Change `levels` as a move did. A `direction` of -1 takes the move back. */
function shift(levels, { jugs, changes }, direction = 1) {
  jugs.forEach((jug, place) => (levels[jug] += direction * changes[place]));
  return levels;
}

const levelsAfter = (levels, move) => shift([...levels], made(levels, move));

/** Why the move cannot be made: "banned", "empty", "full" or "forbidden". Null if it can. */
function obstacle(levels, move) {
  if (moveNumber(move) < 0) return "banned";
  if (!waterShifted(made(levels, move))) return move.kind !== "fill" && levels[move.jugs[0]] === 0 ? "empty" : "full";
  return forbiddenStates.has(levelsAfter(levels, move).join()) ? "forbidden" : null;
}

/** What the jugs gained in all or lost in all, whichever is more. */
function waterShifted({ changes }) {
  const [gained, net] = [totalOf(changes.filter((change) => change > 0)), totalOf(changes)];
  return net < 0 ? gained - net : gained;
}

const moveCost = (move) => (move.rate ? move.price + move.rate * waterShifted(move) : move.price);

function meetsGoal(levels) {
  const { kind, amount, amounts, jugs, levels: wanted } = puzzle.goal;
  const occurrences = (list, value) => list.filter((entry) => entry === value).length;
  if (kind === "target") return jugs.some((jug) => levels[jug] === amount);
  if (kind === "levels") return wanted.every((level, jug) => level === null || level === levels[jug]);
  if (kind === "total") return countedWater(levels) === BigInt(amount);
  if (kind === "where") return false; // The page cannot work out a condition, and so lights up no jug.
  return amounts.every((value) => occurrences(amounts, value) <= occurrences(levels, value));
}

/** For each jug, the levels that the goal asks for and that the jug could hold. */
const goalLevels = puzzle.capacities.map((capacity, jug) => {
  const { kind, amount, amounts, jugs, levels } = puzzle.goal;
  const wanted = { target: jugs?.includes(jug) ? [amount] : [], levels: [levels?.[jug]], amounts }[kind] ?? [];
  return [...new Set(wanted)].filter((level) => level !== null && level <= capacity);
});

/** The jugs to light up: none until the goal is met. For a total, they are its jugs that hold water. */
function winningJugs(levels) {
  if (!meetsGoal(levels)) return [];
  if (puzzle.goal.kind === "total") return puzzle.goal.jugs.filter((jug) => levels[jug] > 0);
  return [...levels.keys()].filter((jug) => goalLevels[jug].includes(levels[jug]));
}

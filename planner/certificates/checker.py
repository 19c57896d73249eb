"""Check a certificate that a water-pouring plan is optimal, or that a puzzle has no plan: python -I -S checker.py FILE

Exits with 0 if the claim holds, 1 if it is false or unproved, 2 if the file is malformed, and 3 if memory runs out.
A file may hold several certificates. Then each one that fails is named by its line, and the exit code is 1 if any does.
This file stands alone: it uses the standard library and exact arithmetic, and believes nothing in the certificate.
jugplan's docs/certificates.md gives the format and proves the two lemmas.
"""

import heapq
import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import compress, permutations, product
from math import gcd, lcm, prod
from operator import add, itemgetter, mul
from typing import Any, BinaryIO

MAX_BYTES = 256 << 20  # For one certificate. A file may hold any number of them.
OUTSIDE = -1  # The tap as the source of a move, or the drain as its target.
# For each objective, the kinds of move whose water it counts.
CHARGED = {"moves": [], "poured": ["pour"], "drawn": ["fill"], "moved": ["fill", "empty", "pour"]}
CHARGED |= (ADDED_IN_FORMAT_2 := {"wasted": ["empty"], "price": []})
TYPES: dict[str, set[type]] = {"numbers": {int, Fraction}, "whole numbers": {int}, "texts": {str}, "lists": {list}}
LEMMAS = {"regression": "the regression lemma", "counting": "the counting lemma"}
State = tuple[int, ...]  # The level of each jug.
Block = tuple[int, ...]  # Some jugs, in order.
# A pattern gives the total in each of some disjoint blocks, and stands for every state with those totals. Those with
# the same blocks are kept together, as rows of totals. All have the empty block, so that no row is empty.
Patterns = dict[tuple[Block, ...], set[tuple[int, ...]]]


class Malformed(ValueError):
    """The file is not a certificate."""


class TooLarge(Exception):
    """A certificate has more bytes than are allowed."""


class Unproved(Exception):
    """The evidence does not prove the claim."""


class Refuted(Unproved):
    """The claim is false."""


def require(condition: object, problem: str, error: type[Exception] = Malformed) -> None:
    if not condition:
        raise error(problem)


def check_keys(data: Any, where: str, needed: Sequence[str], optional: Sequence[str] = ()) -> None:
    require(type(data) is dict, f"{where}: expected an object")
    for key in [*needed, *data]:
        require(key in data, f"{where}: the key {key!a} is missing")
        require(key in needed or key in optional, f"{where}: unknown key {key!a:.60}")


def listed(data: Any, where: str, kind: str, length: int | None = None) -> list[Any]:
    require(type(data) is list and set(map(type, data)) <= TYPES[kind], f"{where}: expected a list of {kind}")
    require(length in (None, len(data)), f"{where}: expected {length} entries")
    return list(data)


def tariff(data: Any, where: str, moves: list[str]) -> dict[str, Any]:
    """A price or a rate for some of the moves. Dijkstra's search is sound only if none is negative."""
    check_keys(data, where, [], moves)
    require(min(listed([0, *data.values()], where, "numbers")) >= 0, f"{where}: expected no negative number")
    return dict(data)


class Puzzle:
    """The rules and the goal. Every amount is multiplied by `scale`, which makes the jugs' levels whole."""

    def __init__(self, data: Any, pulse: Callable[[], object]) -> None:
        self.pulse = pulse
        optional = ["start", "tap", "drain", "ban", "forbid", "minimize", "prices", "rates"]
        check_keys(data, "puzzle", ["capacities", "goal"], optional)
        capacities = listed(data["capacities"], "capacities", "numbers")
        require(1 <= len(capacities) <= 64, "capacities: expected 1 to 64 jugs")
        self.jugs = tuple(range(len(capacities)))
        start = listed(data.get("start", [0] * len(capacities)), "start", "numbers")
        self.scale = lcm(*{number.denominator for number in capacities + start})
        self.capacities, self.start = self.state(capacities, "capacities"), self.state(start, "start")
        require(all(start[jug] <= capacities[jug] for jug in self.jugs), "start: a level does not fit its jug")
        self.forbidden = {self.state(state, "forbid") for state in listed(data.get("forbid", []), "forbid", "lists")}
        self.longest = prod(capacity + 1 for capacity in self.capacities)  # A best plan repeats no state.
        # The goal is met when, for each (amount, blocks) with its count, that many of the blocks hold the amount.
        self.needs = Counter(self.read_goal(data["goal"]))

        tap, drain, self.objective = data.get("tap", True), data.get("drain", True), data.get("minimize", "moves")
        require(type(tap) is bool and type(drain) is bool, "tap and drain: expected true or false")
        require(self.objective in list(CHARGED), f"minimize: expected one of {', '.join(CHARGED)}")
        moves = {f"pour {source} {target}": (source, target) for source, target in permutations(self.jugs, 2)}
        moves |= {f"fill {j}": (OUTSIDE, j) for j in self.jugs} | {f"empty {j}": (j, OUTSIDE) for j in self.jugs}
        bans, kinds = set(listed(data.get("ban", []), "ban", "texts")), {"pour": True, "fill": tap, "empty": drain}
        require(bans <= moves.keys(), 'ban: expected single moves with jug numbers, such as "pour 0 1"')
        self.moves = {move: ends for move, ends in moves.items() if kinds[move.split()[0]] and move not in bans}
        self.can_fill, self.can_empty = (any(move[end] == OUTSIDE for move in self.moves.values()) for end in (0, 1))

        require(self.objective == "price" or not data.keys() & {"prices", "rates"}, "minimize: expected price")
        prices, rates = (tariff(data.get(key, {}), key, list(moves)) for key in ("prices", "rates"))
        rates |= {move: 1 for move in moves if move.split()[0] in CHARGED[self.objective]}
        # Costs are multiplied by `cost_scale`, which makes them whole. A rate is then for one unit of scaled water.
        whole = lcm(*{number.denominator for number in [*prices.values(), *rates.values()]})
        self.cost_scale = whole * self.scale
        self.prices = {move: int(prices.get(move, 0) * self.cost_scale) for move in moves}
        self.rates = {move: int(rates.get(move, 0) * whole) for move in moves}

    def watched(self, items: Iterable[Any]) -> Iterator[Any]:
        """Call `pulse` before each item. Every long loop calls it, so that a caller can end the check by raising."""
        for item in items:
            self.pulse()
            yield item

    def amount(self, value: Any, where: str) -> Any:
        """The scaled value. If that is not whole it stays a fraction, and so it equals no level."""
        require(type(value) in TYPES["numbers"] and value >= 0, f"{where}: expected a number that is not negative")
        return scaled if (scaled := value * self.scale) % 1 else int(scaled)

    def state(self, data: Any, where: str) -> State:
        return tuple(self.amount(value, where) for value in listed(data, where, "numbers", len(self.jugs)))

    def read_goal(self, goal: Any) -> list[tuple[int, tuple[Block, ...]]]:
        each_jug: tuple[Block, ...] = tuple((jug,) for jug in self.jugs)
        match goal:
            case {"target": target, **rest} if rest.keys() <= {"in"}:
                within = set(listed(rest.get("in", list(self.jugs)), "goal.in", "whole numbers"))
                require(within and within <= set(self.jugs), "goal.in: there is no such jug")
                return [(self.amount(target, "goal.target"), tuple((jug,) for jug in within))]
            case {"total": total, **rest} if not rest:
                return [(self.amount(total, "goal.total"), (self.jugs,))]
            case {"amounts": list(amounts), **rest} if not rest:
                return [(self.amount(amount, "goal.amounts"), each_jug) for amount in amounts]
            case {"levels": list(levels), **rest} if not rest and len(levels) == len(self.jugs):
                return [(self.amount(levels[j], "goal.levels"), ((j,),)) for j in self.jugs if levels[j] is not None]
        raise Malformed("goal: expected exactly one of a target, a total, a list of amounts and a level for each jug")

    def room(self, block: Block) -> int:
        return sum(map(self.capacities.__getitem__, block))

    def is_goal(self, state: State) -> bool:
        needs, level = self.needs.items(), state.__getitem__
        return all([sum(map(level, b)) for b in blocks].count(amount) >= count for (amount, blocks), count in needs)

    def successors(self, state: State, moves: Iterable[str] | None = None) -> Iterator[tuple[State, int]]:
        """For each of the moves that is legal here: the next state, and its charge. Under fewest moves, that is 0."""
        self.pulse()
        plenty = max(self.capacities)  # The outside acts as one more jug, which can fill or take any other.
        levels, capacities = (*state, plenty), (*self.capacities, 2 * plenty)
        for move in self.moves if moves is None else moves:
            source, target = self.moves[move]
            if levels[source] and (space := capacities[target] - levels[target]):
                water, after = min(levels[source], space), list(levels)
                after[source] -= water
                after[target] += water
                if (successor := tuple(after[:OUTSIDE])) not in self.forbidden:
                    yield successor, self.prices[move] + self.rates[move] * water

    def replay(self, plan: list[str]) -> int:
        """The sum of the charges for a plan, which must be legal and end at the goal."""
        state, charged = self.start, 0
        for step, move in enumerate(plan, start=1):
            if move not in self.moves or not (outcomes := list(self.successors(state, [move]))):
                raise Refuted(f"move {step}, {move!a:.60}, is not legal")
            state, charged = outcomes[0][0], charged + outcomes[0][1]
        require(self.is_goal(state), "the plan does not end at the goal", Refuted)
        return charged


def by_arithmetic(puzzle: Puzzle) -> None:
    """Show that there is no plan, by one of six short arguments."""
    needs = sorted(puzzle.needs.elements())
    used: list[Block] = []  # Each amount, smallest first, takes the smallest block left that it fits.
    for amount, blocks in needs:
        used += sorted((b for b in blocks if b not in used and puzzle.room(b) >= amount), key=puzzle.room)[:1]
    spare_water = sum(puzzle.start) - sum(amount for amount, _ in needs)
    partly_full = [t for t, blocks in needs if all(len(b) == 1 and t not in (0, puzzle.room(b)) for b in blocks)]
    arguments = [
        len(used) < len(needs),  # The amounts do not fit.
        spare_water < 0 and not puzzle.can_fill,  # There is too little water, or in the next line too much.
        spare_water > puzzle.room(puzzle.jugs) - sum(map(puzzle.room, used)) and not puzzle.can_empty,
        any(t % (gcd(*puzzle.capacities, *puzzle.start) or 1) for t, _ in needs),  # The gcd divides every level.
        len(partly_full) >= sum(map(bool, puzzle.capacities)),  # Any move leaves one of its jugs empty or full.
    ]
    if puzzle.forbidden and len(needs) == len(puzzle.jugs) and not any(arguments):  # Each pattern is then one state.
        arguments.append(all(row[1:] in puzzle.forbidden for rows in goal_patterns(puzzle).values() for row in rows))
    require(any(arguments) and not puzzle.is_goal(puzzle.start), "no argument from arithmetic applies", Unproved)


def by_states(puzzle: Puzzle, states: Any) -> None:
    """Show that there is no plan, by a set of states that holds the start and no goal, and that no move leaves."""
    closed = {puzzle.state(state, "states") for state in listed(states, "states", "lists")}
    reached = {puzzle.start} | {after for state in closed for after, _ in puzzle.successors(state)}
    require(reached <= closed, "a state that can be reached is missing", Unproved)
    require(not any(map(puzzle.is_goal, closed)), "one of the states meets the goal", Unproved)


def by_search(puzzle: Puzzle, limit: int, charge: int) -> None:
    """Dijkstra's search shows that no plan is charged less than `charge`, or as much within `limit` moves."""
    best, queue = {puzzle.start: (0, 0)}, [(0, 0, puzzle.start)]
    while queue and queue[0][:2] <= (charge, limit):
        charged, moves, state = heapq.heappop(queue)
        if (charged, moves) == best[state]:
            require(not puzzle.is_goal(state), f"the search found a better plan, of {moves} moves", Refuted)
            for after, more in puzzle.successors(state):
                offer = (charged + more, moves + 1)
                if after not in best or offer < best[after]:
                    best[after] = offer
                    heapq.heappush(queue, (*offer, after))


def add_patterns(patterns: Patterns, columns: dict[Block, list[int]]) -> None:
    blocks = tuple(sorted(columns))
    patterns[blocks].update(zip(*map(columns.__getitem__, blocks), strict=True))


def goal_patterns(puzzle: Puzzle) -> Patterns:
    placings = {frozenset[tuple[Block, int]]({((), 0)})}
    for amount, blocks in puzzle.needs.elements():
        fitting = [block for block in blocks if amount <= puzzle.room(block)]
        placings = {old | {(b, amount)} for old in puzzle.watched(placings) for b in fitting if b not in dict(old)}
    patterns: Patterns = defaultdict(set)
    for totals in map(dict, puzzle.watched(placings)):
        if not (puzzle.can_fill or puzzle.can_empty):  # The other jugs hold the rest of the water.
            totals[tuple(sorted(set(puzzle.jugs).difference(*totals)))] = sum(puzzle.start) - sum(totals.values())
        if all(0 <= total <= puzzle.room(block) for block, total in totals.items()):
            add_patterns(patterns, {block: [total] for block, total in totals.items()})
    return patterns


def step_back(puzzle: Puzzle, patterns: Patterns) -> Patterns:
    """Regression lemma: a move that ends in one of the patterns begins in that one, or in one of those returned."""
    earlier: Patterns = defaultdict(set)
    for jug, full in product(puzzle.jugs, (False, True)):  # The jug that the move leaves empty or full.
        level = puzzle.capacities[jug] if full else 0
        partners = {move[not full] for move in puzzle.moves.values() if move[full] == jug}
        for blocks, rows in puzzle.watched(patterns.items()):
            at = next((k for k, block in enumerate(blocks) if jug in block), 0)  # The empty block, 0, if it is in none.
            rest = tuple(other for other in blocks[at] if other != jug)
            most = level + puzzle.room(rest)
            if kept := [row for row in rows if level <= row[at] <= most] if at else rows:
                columns = {block: [row[k] for row in kept] for k, block in enumerate(blocks)}
                if at:  # Take the jug out of its block.
                    columns[rest] = [total - level for total in columns.pop(blocks[at])]
                    if partners.difference(*blocks):  # The partner is the tap, the drain or a jug in no block.
                        add_patterns(earlier, columns)
                for block in filter(partners.intersection, columns.keys() - {rest}):  # The partner is in another block.
                    joined = columns | {tuple(sorted((*block, jug))): [total + level for total in columns[block]]}
                    del joined[block]
                    add_patterns(earlier, joined)
    return earlier


def matching(puzzle: Puzzle, states: set[State], patterns: Patterns) -> Iterator[State]:
    """Those of the states that some pattern stands for, perhaps more than once."""

    @cache
    def totals(block: Block) -> list[int]:
        return list(map(add, totals(block[1:]), map(itemgetter(block[0]), states))) if block else [0] * len(states)

    for blocks, rows in puzzle.watched(item for item in patterns.items() if item[1]):
        yield from compress(states, map(rows.__contains__, zip(*map(totals, blocks), strict=True)))


def by_regression(puzzle: Puzzle, limit: int) -> None:
    """Show that no plan has `limit` moves or fewer, by a search of states from the start and patterns from the goal."""
    layer, seen = {puzzle.start}, {puzzle.start}
    back = [goal_patterns(puzzle)]  # back[k] holds the patterns first met k steps before the goal.
    near = {blocks: set(rows) for blocks, rows in back[0].items()}  # All of `back` together.
    for left in range(limit, -1, -1):  # The moves that are left after those that lead to `layer`.
        # Which side grows affects only the speed. A state costs more than a pattern, and more still with many blocks.
        while len(back) <= left and 0 < sum(map(len, back[-1].values())) <= len(layer) * (3 + len(near) // 100):
            earlier = step_back(puzzle, back[-1]).items()
            back.append({blocks: new for blocks, rows in earlier if (new := rows - near.setdefault(blocks, set()))})
            for blocks, rows in back[-1].items():
                near[blocks] |= rows
        if len(back) - 1 > left:  # The last patterns are now too far from the goal.
            for blocks, rows in back.pop().items():
                near[blocks] -= rows
        if not back[-1] or len(back) - 1 == left:  # Every state that can reach the goal in time fits a pattern.
            layer = set(matching(puzzle, layer, near))
        require(not any(map(puzzle.is_goal, layer)), f"the search found a plan of {limit - left} moves", Refuted)
        if not (layer := {after for state in layer for after, _ in puzzle.successors(state)} - seen):
            return
        seen |= layer


def dot(first: Sequence[int], second: Sequence[int]) -> int:
    return sum(map(mul, first, second))


def reach(vector: list[int], radius: int) -> int:
    """Hölder's inequality: the product of `vector` with a point of sum(|entry| // 2) <= radius is at most this."""
    return 2 * radius * max(sizes := list(map(abs, vector))) + sum(sizes)


def by_counting(puzzle: Puzzle, limit: int, basis: Any) -> None:
    """Show that no plan has `limit` moves or fewer. Counting lemma: after m moves, a block holds x · capacities +
    z · start for whole x and z of 0 or 1, where the sum of |2x + z - (1 if the jug is in the block)| is at most m.

    A point has the entries 4x + 2z. For a jug that starts empty or full, two values of 2x + z stand for the same
    water, so its entry is the odd number between their doubles, and |entry| // 2 gives the cheaper of the two.
    """
    size = len(puzzle.jugs)
    rows = [listed(row, "basis", "whole numbers", size) for row in listed(basis, "basis", "lists", size)]
    # Gram-Schmidt in integers: grams[k] is the Gram determinant of the first k rows, and axes[k] is grams[k] times
    # the part of row k at right angles to them.
    axes, grams = list[list[int]](), [1]
    for row in puzzle.watched(rows):
        axis = row
        for k, other in enumerate(axes):
            along = dot(row, other)
            axis = [(grams[k + 1] * a - along * b) // grams[k] for a, b in zip(axis, other, strict=True)]
        axes.append(axis)
        grams.append(dot(axis, row))
        require(grams[-1], "the rows of the basis are not independent", Unproved)
    # With determinant 1 or -1, every x is a whole combination of the rows; and only the last row holds any water.
    *others, divisor = (dot(row, puzzle.capacities) for row in rows)
    require(grams[-1] == 1 and divisor and not any(others), "the basis does not span every solution", Unproved)

    def ball(k: int, point: list[int], fixed: list[int], radius: int, steps: Iterable[int]) -> Iterator[list[int]]:
        """Add 4 * step times row k to `point`, then multiples of 4 times the earlier rows, to list every result that
        has sum(|entry| // 2) <= radius. `fixed` is grams[k + 1] times the part at right angles to rows 0 to k."""
        for step in puzzle.watched(steps):
            along = dot(point, axes[k]) + 4 * step * grams[k + 1]
            part = [(grams[k] * a + along * b) // grams[k + 1] for a, b in zip(fixed, axes[k], strict=True)]
            # Whatever the earlier rows add, the product of the point with `part` stays the same.
            if dot(part, part) <= grams[k] * reach(part, radius):
                moved = [a + 4 * step * b for a, b in zip(point, rows[k], strict=True)]
                if k == 0:
                    yield moved
                    continue
                most, now, stride = reach(axes[k - 1], radius), dot(moved, axes[k - 1]), 4 * grams[k]
                next_steps = range(-((most + now) // stride), (most - now) // stride + 1)
                yield from ball(k - 1, moved, part, radius, next_steps)

    def can_hold(amount: int, blocks: list[Block]) -> bool:
        # One block gets a ball around itself. Several single jugs share a ball around 0 that is one move wider.
        centre, radius = (blocks[0], limit) if len(blocks) == 1 else ((), limit + 1)
        starts = zip(puzzle.start, puzzle.capacities, strict=True)
        for entries in puzzle.watched(product(*([1] if s == 0 else [-1] if s == c else [0, 2] for s, c in starts))):
            step, left = divmod(amount - dot(puzzle.start, [entry == 2 for entry in entries]), divisor)
            if left == 0 and limit == puzzle.longest:  # With no limit on the moves, any solution counts.
                return True
            origin = [entries[jug] - 2 * (jug in centre) for jug in puzzle.jugs]
            for point in ball(size - 1, origin, [0] * size, radius, [] if left else [step]):
                for block in blocks:
                    if sum(abs(point[j] + 2 * (j in centre) - 2 * (j in block)) // 2 for j in puzzle.jugs) <= limit:
                        return True
        return False

    needs = [(t, [block for block in blocks if puzzle.room(block) >= t]) for t, blocks in puzzle.needs.elements()]
    if all(blocks and can_hold(amount, blocks) for amount, blocks in needs):
        # With a tap and a drain and no other rules, a plan attains the bound of a goal on one jug.
        exact = not puzzle.forbidden and len(puzzle.moves) == size * (size + 1) and [len(b[0]) for _, b in needs] == [1]
        require(not exact, "a cheaper combination of the capacities gives a better plan", Refuted)
        raise Unproved("the counting bound is too low to rule out a better plan")


def certificates_in(file: BinaryIO, most_bytes: int) -> Iterator[tuple[int | None, bytes]]:
    """Each certificate in the file, with the number of its first line, or with None if the file holds only one.

    Raises TooLarge at a certificate of more than `most_bytes`, so that an endless one cannot fill the memory.
    """
    content, first_line, ending, several = bytearray(), 1, b"", False
    for number, line in enumerate(iter(lambda: file.readline(most_bytes + 1), b""), start=1):
        if text := line.strip(b" \t\r\n\0"):  # UTF-16 puts a zero byte beside each of these characters.
            # Inside a JSON value, a line break always follows one of { [ , : or comes before one of } ] , :
            # A line that begins with a key continues the value too, so that a lost comma is just one error.
            continues = ending in (b"{", b"[", b",", b":") or text[:1] in b'}],:"'
            if ending and not continues:
                yield first_line, bytes(content)
                content, ending, several = bytearray(), b"", True
            first_line, ending = first_line if ending else number, text[-1:]
        content += line
        require(len(content) <= most_bytes, f"the certificate at line {first_line} is too large", TooLarge)
    yield first_line if several else None, bytes(content)


def parse(text: str | bytes) -> Any:
    def number(digits: str) -> Fraction | int:
        require(re.fullmatch(r"-?\d{1,60}(\.\d{1,30})?", digits), f"{digits:.60} is too long, or not in plain digits")
        return Fraction(digits) if "." in digits else int(digits)

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        require(len(dict(pairs)) == len(pairs), "a key is given twice")
        return dict(pairs)

    try:
        return json.loads(text, parse_int=number, parse_float=number, parse_constant=number, object_pairs_hook=unique)
    except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
        raise Malformed(f"not valid JSON: {error}") from None


def check(text: str | bytes, pulse: Callable[[], object] = lambda: None) -> str:
    """Say what the certificate proves, and what that rests on. Raises Malformed, Unproved or Refuted."""
    data = parse(text)
    require(type(data) is dict and repr(data.get("format")) in ("1", "2"), "expected an object with format 1 or 2")
    check_keys(data, "certificate", ["format", "puzzle", "status", "cost", "plan", "evidence"], ["id"])
    require(data["status"] in ("optimal", "unsolvable"), "status: expected optimal or unsolvable")
    puzzle, plan, cost = Puzzle(data["puzzle"], pulse), data["plan"], data["cost"]
    require(data["format"] == 2 or puzzle.objective not in ADDED_IN_FORMAT_2, f"{puzzle.objective} needs format 2")
    if data["status"] == "optimal":
        require(type(cost) in TYPES["numbers"], "cost: expected a number")
        charge, limit = puzzle.replay(listed(plan, "plan", "texts")), len(plan) - 1
        true_cost = len(plan) if puzzle.objective == "moves" else Fraction(charge, puzzle.cost_scale)
        require(cost == true_cost, "the plan does not have the stated cost", Refuted)
    else:
        require(plan is None and cost is None, "an unsolvable puzzle has null for its plan and cost")
        dearest = max(puzzle.prices.values()) + max(puzzle.rates.values()) * max(puzzle.capacities)
        charge, limit = puzzle.longest * dearest, puzzle.longest  # More than any best plan needs.
    match data["evidence"]:
        case {"kind": "arithmetic"}:
            by_arithmetic(puzzle)
        case {"kind": "states", "states": states}:
            by_states(puzzle, states)
        case {"kind": "search"}:
            by_search(puzzle, limit, charge)
        case {"kind": "regression" | "counting"} if plan is not None and puzzle.objective != "moves":
            raise Unproved("only a search can rule out a lower cost")
        case {"kind": "regression"}:
            by_regression(puzzle, limit)
        case {"kind": "counting", "basis": basis}:
            by_counting(puzzle, limit, basis)
        case _:
            raise Malformed("evidence: expected an object with a known kind, and the keys of that kind")
    trusted = LEMMAS.get(data["evidence"]["kind"], "only the rules")
    return f"{'the puzzle has no plan' if plan is None else 'the plan is optimal'}. This trusts {trusted}"


def id_of(line: bytes) -> str | int | None:
    """The id only names a certificate in messages, so one that cannot be read is no error."""
    try:
        return name if type(name := parse(line)["id"]) in (str, int) else None
    except (Malformed, KeyError, TypeError):
        return None


def check_file(file: BinaryIO) -> int:
    """Print the verdict, and return the exit code. If the only certificate fails, this raises as `check` does."""
    held = total = 0
    for line, content in certificates_in(file, MAX_BYTES):
        if line is None:
            print(f"Accepted: {check(content)}.")
            return 0
        total += 1
        try:
            check(content)
            held += 1
        except (Malformed, Unproved) as error:
            print(f"Rejected: line {line}, id {json.dumps(id_of(content))}: {error}.", flush=True)
    print(f"{'Accepted' if held == total else 'Rejected'}: {held:,} of {total:,} certificates hold.")
    return 0 if held == total else 1


def main(arguments: list[str]) -> int:
    try:
        require(len(arguments) == 1, "usage: python -I -S checker.py FILE")
        with open(arguments[0], "rb") as file:
            return check_file(file)
    except TooLarge as error:
        print(f"Error: {error}; the limit is {MAX_BYTES >> 20} MB", file=sys.stderr)
        return 2
    except Unproved as error:
        print(f"Rejected: {error}.")
        return 1
    except MemoryError:
        print("Error: the check ran out of memory, so there is no verdict", file=sys.stderr)
        return 3
    except (Malformed, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

"""Check a certificate that a water-pouring plan is optimal, or that a puzzle has no plan: python -I -S checker.py FILE

Exits with 0 if the claim holds, 1 if it is false or unproved, 2 if the file is malformed, and 3 if memory runs out.
A file may hold several certificates. Then each one that fails is named by its line, and the exit code is 1 if any does.

This file stands alone: it uses the standard library and exact arithmetic, and believes nothing in the certificate.
Start reading at `check`. It replays the plan under the rules in `Puzzle`, and then calls one of five `by_` functions
to show that no better plan exists. Each of those returns if it has shown that, and raises if it has not.
jugplan's docs/certificates.md gives the format, and leads to the proofs of the two lemmas.
"""

import heapq
import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import chain, compress, permutations, product
from math import gcd, lcm, prod
from operator import add, itemgetter, mul
from typing import Any, BinaryIO, NamedTuple

MAX_BYTES = 256 << 20  # The size limit for one certificate. A file may hold any number of them.
OUTSIDE = -1  # Stands for the tap as the source of a move, and for the drain as its target.
# For each objective, the kinds of move whose water it counts. Under "price", the puzzle lists its own charges.
CHARGED = {
    "moves": [],
    "poured": ["pour"],
    "drawn": ["fill"],
    "wasted": ["empty"],
    "moved": ["fill", "empty", "pour"],
    "price": [],
}
TYPES: dict[str, set[type]] = {"numbers": {int, Fraction}, "whole numbers": {int}, "texts": {str}, "lists": {list}}
LEMMAS = {"regression": "the regression lemma", "counting": "the counting lemma"}

State = tuple[int, ...]  # The level of each jug.
Block = tuple[int, ...]  # The numbers of some jugs, in rising order. A block holds the total of their levels.
Vector = list[int]  # A whole number for each jug.


class Need(NamedTuple):
    """One part of a goal: one of the blocks must hold the amount. "4 in jug 0 or 1" is Need(4, ((0,), (1,)))."""

    amount: int
    blocks: tuple[Block, ...]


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
    """Require a JSON object that has every needed key, and no key that is neither needed nor optional."""
    require(type(data) is dict, f"{where}: expected an object")
    for key in needed:
        require(key in data, f"{where}: the key {key!a} is missing")
    for key in data:
        require(key in needed or key in optional, f"{where}: unknown key {key!a:.60}")


def listed(data: Any, where: str, kind: str, length: int | None = None) -> list[Any]:
    """Require a JSON list, and return it. `kind` is a key of TYPES, and says what the entries must be."""
    require(type(data) is list and set(map(type, data)) <= TYPES[kind], f"{where}: expected a list of {kind}")
    require(length is None or len(data) == length, f"{where}: expected {length} entries")
    return list(data)


def tariff(data: Any, where: str, moves: list[str]) -> dict[str, Any]:
    """Read a price or a rate for some of the moves. Dijkstra's search is sound only if none is negative."""
    check_keys(data, where, [], moves)
    for value in listed(list(data.values()), where, "numbers"):
        require(value >= 0, f"{where}: expected no negative number")
    return dict(data)


class Puzzle:
    """The jugs, the rules and the goal. Every amount is multiplied by `scale`, so jugs of 0.3 and 0.5 become 3 and 5.

    Every long loop calls `pulse`, so a caller can end a slow check by passing a function that raises.
    """

    def __init__(self, data: Any, pulse: Callable[[], object]) -> None:
        optional = ["start", "tap", "drain", "ban", "forbid", "minimize", "prices", "rates"]
        check_keys(data, "puzzle", ["capacities", "goal"], optional)
        self.pulse = pulse
        self.read_jugs(data)
        # Equal needs are counted, since each must be met by a block of its own. The amounts 4, 4 need two jugs of 4.
        self.needs = Counter(self.read_goal(data["goal"]))
        self.read_moves(data)
        self.read_charges(data)

    def read_jugs(self, data: Any) -> None:
        capacities = listed(data["capacities"], "capacities", "numbers")
        require(1 <= len(capacities) <= 64, "capacities: expected 1 to 64 jugs")
        start = listed(data.get("start", [0] * len(capacities)), "start", "numbers")
        self.jugs = tuple(range(len(capacities)))
        self.scale = lcm(*{number.denominator for number in capacities + start})
        self.capacities = self.state(capacities, "capacities")
        self.start = self.state(start, "start")
        for level, capacity in zip(self.start, self.capacities, strict=True):
            require(level <= capacity, "start: a level does not fit its jug")
        forbidden = listed(data.get("forbid", []), "forbid", "lists")
        self.forbidden = {self.state(state, "forbid") for state in forbidden}
        # This is the number of states. A best plan visits no state twice, so it has fewer moves than this.
        self.longest = prod(capacity + 1 for capacity in self.capacities)

    def read_goal(self, goal: Any) -> list[Need]:
        match goal:
            case {"target": target, **rest} if rest.keys() <= {"in"}:
                return [Need(self.amount(target, "goal.target"), single_blocks(self.jugs_that_count(goal)))]
            case {"total": total, **rest} if rest.keys() <= {"in"}:
                return [Need(self.amount(total, "goal.total"), (self.jugs_that_count(goal),))]
            case {"amounts": list(amounts), **rest} if not rest:
                return [Need(self.amount(amount, "goal.amounts"), single_blocks(self.jugs)) for amount in amounts]
            case {"levels": list(levels), **rest} if not rest and len(levels) == len(self.jugs):
                fixed = [jug for jug in self.jugs if levels[jug] is not None]
                return [Need(self.amount(levels[jug], "goal.levels"), single_blocks([jug])) for jug in fixed]
        raise Malformed("goal: expected exactly one of a target, a total, a list of amounts and a level for each jug")

    def jugs_that_count(self, goal: Any) -> Block:
        """The jugs that the goal lists under "in", or else all jugs. A jug that is listed twice counts once."""
        within = set(listed(goal.get("in", list(self.jugs)), "goal.in", "whole numbers"))
        require(within and within <= set(self.jugs), "goal.in: there is no such jug")
        return tuple(sorted(within))

    def read_moves(self, data: Any) -> None:
        """Set `every_move`, and `moves` for those that the rules allow. Each maps a name to a source and a target."""
        self.every_move = {f"pour {source} {target}": (source, target) for source, target in permutations(self.jugs, 2)}
        self.every_move |= {f"fill {jug}": (OUTSIDE, jug) for jug in self.jugs}
        self.every_move |= {f"empty {jug}": (jug, OUTSIDE) for jug in self.jugs}
        tap, drain = data.get("tap", True), data.get("drain", True)
        require(type(tap) is bool and type(drain) is bool, "tap and drain: expected true or false")
        bans = set(listed(data.get("ban", []), "ban", "texts"))
        require(bans <= self.every_move.keys(), 'ban: expected single moves with jug numbers, such as "pour 0 1"')
        allowed = {"pour": True, "fill": tap, "empty": drain}
        self.moves: dict[str, tuple[int, int]] = {}
        for move, ends in self.every_move.items():
            if allowed[kind_of(move)] and move not in bans:
                self.moves[move] = ends
        self.can_fill = any(kind_of(move) == "fill" for move in self.moves)
        self.can_empty = any(kind_of(move) == "empty" for move in self.moves)

    def read_charges(self, data: Any) -> None:
        """A move's charge is its price, plus its rate times the water that it shifts. Under fewest moves, both are 0.

        Charges are multiplied by `cost_scale`, which makes them whole.
        """
        self.objective = data.get("minimize", "moves")
        require(self.objective in list(CHARGED), f"minimize: expected one of {', '.join(CHARGED)}")
        if "prices" in data or "rates" in data:
            require(self.objective == "price", "minimize: expected price")
        prices = tariff(data.get("prices", {}), "prices", list(self.every_move))
        rates = tariff(data.get("rates", {}), "rates", list(self.every_move))
        for move in self.every_move:
            if kind_of(move) in CHARGED[self.objective]:
                rates[move] = 1
        denominator = lcm(*{number.denominator for number in [*prices.values(), *rates.values()]})
        self.cost_scale = denominator * self.scale
        self.prices = {move: int(prices.get(move, 0) * self.cost_scale) for move in self.every_move}
        # A rate is not multiplied by `scale`, because the water that it applies to already has been.
        self.rates = {move: int(rates.get(move, 0) * denominator) for move in self.every_move}

    def amount(self, value: Any, where: str) -> Any:
        """The value times `scale`. If that is not whole it stays a fraction, which no jug's level will ever equal."""
        require(type(value) in TYPES["numbers"] and value >= 0, f"{where}: expected a number that is not negative")
        scaled = value * self.scale
        return int(scaled) if scaled % 1 == 0 else scaled

    def state(self, data: Any, where: str) -> State:
        levels = listed(data, where, "numbers", len(self.jugs))
        return tuple(self.amount(level, where) for level in levels)

    def watched(self, items: Iterable[Any]) -> Iterator[Any]:
        """The same items, with a call of `pulse` before each, so that a loop over them can be stopped."""
        for item in items:
            self.pulse()
            yield item

    def room(self, block: Block) -> int:
        """The most water that the block's jugs can hold together."""
        return sum(map(self.capacities.__getitem__, block))

    def is_goal(self, state: State) -> bool:
        level_of = state.__getitem__
        for (amount, blocks), count in self.needs.items():
            totals = [sum(map(level_of, block)) for block in blocks]
            if totals.count(amount) < count:
                return False
        return True

    def successors(self, state: State, moves: Iterable[str] | None = None) -> Iterator[tuple[State, int]]:
        """The next state and the charge, for each move that is legal in this state. If given, only `moves` count."""
        self.pulse()
        # The tap and the drain act as one more jug, at the index OUTSIDE. It is so large, and half full, that it can
        # fill any jug and take all of any jug's water. So every move is a pour.
        plenty = max(self.capacities)
        levels = (*state, plenty)
        capacities = (*self.capacities, 2 * plenty)
        for move in self.moves if moves is None else moves:
            source, target = self.moves[move]
            if levels[source] == 0 or levels[target] == capacities[target]:
                continue  # A move that shifts no water is not legal.
            water = min(levels[source], capacities[target] - levels[target])
            after = list(levels)
            after[source] -= water
            after[target] += water
            successor = tuple(after[:OUTSIDE])
            if successor not in self.forbidden:
                yield successor, self.prices[move] + self.rates[move] * water

    def next_states(self, states: Iterable[State]) -> set[State]:
        """Every state that one move leads to from one of these states."""
        return {after for state in states for after, _ in self.successors(state)}

    def replay(self, plan: list[str]) -> int:
        """The sum of the plan's charges. Raises Refuted unless the plan is legal and ends at the goal."""
        state, charged = self.start, 0
        for step, move in enumerate(plan, start=1):
            outcomes = list(self.successors(state, [move])) if move in self.moves else []
            if not outcomes:
                raise Refuted(f"move {step}, {move!a:.60}, is not legal")
            state, charge = outcomes[0]
            charged += charge
        require(self.is_goal(state), "the plan does not end at the goal", Refuted)
        return charged


def kind_of(move: str) -> str:
    """The move's first word: fill, empty or pour."""
    return move.split()[0]


def single_blocks(jugs: Iterable[int]) -> tuple[Block, ...]:
    """A block of its own for each of the jugs."""
    return tuple((jug,) for jug in sorted(jugs))


def by_arithmetic(puzzle: Puzzle) -> None:
    """Show that there is no plan: the start is not a goal, and no move can lead to one."""
    proved = no_move_reaches_goal(puzzle) and not puzzle.is_goal(puzzle.start)
    require(proved, "no argument from arithmetic applies", Unproved)


def no_move_reaches_goal(puzzle: Puzzle) -> bool:
    """Whether one of six short arguments shows that no state after a move meets the goal."""
    needs = sorted(puzzle.needs.elements())

    # 1. The amounts do not fit. Each amount, smallest first, takes the smallest unused block that can hold it. That
    # finds a place for every amount if there is one, and leaves the most room in the other jugs.
    used: list[Block] = []
    for amount, blocks in needs:
        fitting = [block for block in blocks if block not in used and puzzle.room(block) >= amount]
        if not fitting:
            return True
        used.append(min(fitting, key=puzzle.room))

    # 2. The goal needs more water than there is at the start, and no jug may be filled from the tap.
    spare_water = sum(puzzle.start) - sum(need.amount for need in needs)
    if spare_water < 0 and not puzzle.can_fill:
        return True

    # 3. The water that the goal does not need is too much for the other jugs, and none may go down the drain.
    spare_room = puzzle.room(puzzle.jugs) - sum(map(puzzle.room, used))
    if spare_water > spare_room and not puzzle.can_empty:
        return True

    # 4. A number that divides every capacity and start level divides every later level. Jugs of 4 and 6 never hold 3.
    divisor = gcd(*puzzle.capacities, *puzzle.start) or 1
    if any(need.amount % divisor != 0 for need in needs):
        return True

    # 5. Every move leaves a jug empty or full, but the goal needs all jugs partly full. Jugs of capacity 0 take part
    # in no move, so they are not counted.
    partly_full = 0
    for amount, blocks in needs:
        if all(len(block) == 1 and amount not in (0, puzzle.room(block)) for block in blocks):
            partly_full += 1
    if partly_full >= sum(capacity > 0 for capacity in puzzle.capacities):
        return True

    # 6. The goal gives an amount for every jug, and each state that meets it is forbidden. A row of the goal's patterns
    # is then the 0 of the empty block, followed by the level of each jug.
    on_single_jugs = all(len(block) == 1 for need in needs for block in need.blocks)
    if puzzle.forbidden and on_single_jugs and len(needs) == len(puzzle.jugs):
        rows = chain.from_iterable(goal_patterns(puzzle).values())
        return all(row[1:] in puzzle.forbidden for row in rows)
    return False


def by_states(puzzle: Puzzle, states: Any) -> None:
    """Show that there is no plan, by a set of states that holds the start and no goal, and that no move leaves."""
    closed = {puzzle.state(state, "states") for state in listed(states, "states", "lists")}
    reached = {puzzle.start} | puzzle.next_states(closed)
    require(reached <= closed, "a state that can be reached is missing", Unproved)
    require(not any(map(puzzle.is_goal, closed)), "one of the states meets the goal", Unproved)


def by_search(puzzle: Puzzle, limit: int, charge: int) -> None:
    """Show by Dijkstra's search that no plan is charged less than `charge`, or just as much within `limit` moves."""
    best = {puzzle.start: (0, 0)}  # For each state, the charge and the moves of the best way to it so far.
    queue = [(0, 0, puzzle.start)]
    while queue:
        charged, moves, state = heapq.heappop(queue)
        if (charged, moves) > (charge, limit):
            return  # The queue gives the best way first, so no way that is left in it can beat the claim.
        if (charged, moves) != best[state]:
            continue  # A better way to this state was found after this one joined the queue.
        if puzzle.is_goal(state):
            raise Refuted(f"the search found a better plan, of {moves} moves")
        for after, move_charge in puzzle.successors(state):
            offer = (charged + move_charge, moves + 1)
            if after not in best or offer < best[after]:
                best[after] = offer
                heapq.heappush(queue, (*offer, after))


# A pattern gives the total water in each of some blocks that share no jug. A state fits it if it has those totals.
# Patterns with the same blocks are stored together, each as a row of totals. The first block is always the empty one,
# with the total 0, so that no row is empty. For example, "jug 0 holds 4, and jugs 1 and 2 hold 3 together" is the row
# (0, 4, 3) under the key ((), (0,), (1, 2)).
Patterns = dict[tuple[Block, ...], set[tuple[int, ...]]]
# Some patterns with the same blocks, stored the other way round: for each block, its total in each of the patterns.
Columns = dict[Block, list[int]]
Placing = frozenset[tuple[Block, int]]  # Some of the goal's amounts, each with the block that holds it.


def add_patterns(patterns: Patterns, columns: Columns) -> None:
    blocks = tuple(sorted(columns))
    in_order = [columns[block] for block in blocks]
    patterns[blocks].update(zip(*in_order, strict=True))


def goal_patterns(puzzle: Puzzle) -> Patterns:
    """A pattern for each way to place the goal's amounts in its blocks. Any goal state that a plan reaches fits one."""
    placings: set[Placing] = {frozenset({((), 0)})}  # Before any amount is placed, there is only the empty block.
    for amount, blocks in puzzle.needs.elements():
        fitting = [block for block in blocks if amount <= puzzle.room(block)]
        extended: set[Placing] = set()
        for placing in puzzle.watched(placings):
            taken = dict(placing)
            extended.update(placing | {(block, amount)} for block in fitting if block not in taken)
        placings = extended

    patterns: Patterns = defaultdict(set)
    for placing in puzzle.watched(placings):
        totals = dict(placing)
        if not puzzle.can_fill and not puzzle.can_empty:
            # No water comes or goes, so the jugs that are in no block must hold the rest of it.
            other_jugs = tuple(sorted(set(puzzle.jugs).difference(*totals)))
            totals[other_jugs] = sum(puzzle.start) - sum(totals.values())
        if all(0 <= total <= puzzle.room(block) for block, total in totals.items()):
            add_patterns(patterns, {block: [total] for block, total in totals.items()})
    return patterns


def step_back(puzzle: Puzzle, patterns: Patterns) -> Patterns:
    """The patterns one move earlier.

    The regression lemma says that a move which ends in one of `patterns` begins in that same pattern, or in one of
    those returned. Every move leaves a jug empty or full, and changes one partner: another jug, the tap or the drain.
    """
    earlier: Patterns = defaultdict(set)
    for jug in puzzle.jugs:
        targets = {target for source, target in puzzle.moves.values() if source == jug}
        sources = {source for source, target in puzzle.moves.values() if target == jug}
        # A move leaves the jug empty by pouring it into a target, or full by filling it from a source.
        for level, partners in ((0, targets), (puzzle.capacities[jug], sources)):
            for blocks, rows in puzzle.watched(patterns.items()):
                for columns in before_move(puzzle, blocks, rows, jug, level, partners):
                    add_patterns(earlier, columns)
    return earlier


def before_move(
    puzzle: Puzzle,
    blocks: tuple[Block, ...],
    rows: Collection[tuple[int, ...]],
    jug: int,
    level: int,
    partners: set[int],
) -> Iterator[Columns]:
    """What the patterns in `rows` say about the state before a move that left `jug` at `level`, for each partner.

    A move keeps the sum of the jug and its partner. So if the jug is taken out of its own block and put into its
    partner's, every block's total is the same before the move as after it.
    """
    at = next((index for index, block in enumerate(blocks) if jug in block), None)
    rest: Block = ()  # The other jugs of the jug's own block.
    if at is not None:
        rest = tuple(other for other in blocks[at] if other != jug)
        most = level + puzzle.room(rest)
        rows = [row for row in rows if level <= row[at] <= most]  # In the other rows, the jug cannot be at that level.
    if not rows:
        return
    columns: Columns = {}
    for index, block in enumerate(blocks):
        columns[block] = [row[index] for row in rows]

    if at is not None:
        columns[rest] = [total - level for total in columns.pop(blocks[at])]
        # If the partner is the tap, the drain or a jug in no block, then the jug joins no block.
        if partners.difference(*blocks):
            yield columns
    # A partner in the jug's own block would give the same pattern again, so only the other blocks are tried.
    for block, totals in columns.items():
        if block != rest and not partners.isdisjoint(block):
            joined = columns.copy()
            del joined[block]
            joined[tuple(sorted((*block, jug)))] = [total + level for total in totals]
            yield joined


def matching(puzzle: Puzzle, states: set[State], patterns: Patterns) -> set[State]:
    """Those of the states that fit at least one of the patterns."""

    @cache
    def totals(block: Block) -> list[int]:
        """The water in this block, for each of the states in turn."""
        if not block:
            return [0] * len(states)
        in_first_jug = map(itemgetter(block[0]), states)
        return list(map(add, in_first_jug, totals(block[1:])))

    found: set[State] = set()
    for blocks, rows in puzzle.watched(patterns.items()):
        if rows:
            row_of_each_state = zip(*map(totals, blocks), strict=True)
            fits = map(rows.__contains__, row_of_each_state)
            found.update(compress(states, fits))
    return found


class BackwardSearch:
    """The patterns that are at most `depth` steps back from the goal."""

    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle = puzzle
        self.layers = [goal_patterns(puzzle)]  # layers[k] holds the patterns that are first met k steps back.
        self.patterns = {blocks: set(rows) for blocks, rows in self.layers[0].items()}  # All the layers together.

    @property
    def depth(self) -> int:
        return len(self.layers) - 1

    @property
    def width(self) -> int:
        """The number of patterns in the last layer. If it is 0, no further step would give a new pattern."""
        return sum(map(len, self.layers[-1].values()))

    def add_layer(self) -> None:
        layer: Patterns = {}
        for blocks, rows in step_back(self.puzzle, self.layers[-1]).items():
            known = self.patterns.setdefault(blocks, set())
            if new := rows - known:
                layer[blocks] = new
                known.update(new)
        self.layers.append(layer)

    def drop_layer(self) -> None:
        for blocks, rows in self.layers.pop().items():
            self.patterns[blocks] -= rows


def by_regression(puzzle: Puzzle, limit: int) -> None:
    """Show that no plan has `limit` moves or fewer, by a search of states from the start and patterns from the goal.

    A state that is k moves from the goal fits a pattern at most k steps back. So with k moves left, the search from the
    start may drop every state that fits none of those patterns.
    """
    backward = BackwardSearch(puzzle)
    layer = {puzzle.start}  # The states that are first reached after `moves_made` moves, less those dropped.
    seen = {puzzle.start}
    for moves_made in range(limit + 1):
        moves_left = limit - moves_made
        # Step back for as long as that is less work than the next step forward. This choice affects only the speed.
        while backward.depth < moves_left:
            work_for_a_state = 3 + len(backward.patterns) // 100  # In units of the work for one pattern.
            if not 0 < backward.width <= len(layer) * work_for_a_state:
                break
            backward.add_layer()
        if backward.depth > moves_left:
            backward.drop_layer()  # Its patterns are now too far from the goal to reach it in time.
        # States may be dropped only if every pattern within `moves_left` steps is known.
        if backward.depth == moves_left or backward.width == 0:
            layer = matching(puzzle, layer, backward.patterns)
        if any(map(puzzle.is_goal, layer)):
            raise Refuted(f"the search found a plan of {moves_made} moves")
        layer = puzzle.next_states(layer) - seen
        if not layer:
            return
        seen |= layer


def dot(first: Sequence[int], second: Sequence[int]) -> int:
    return sum(map(mul, first, second))


class Ball(NamedTuple):
    """The points whose entries' sizes add up to at most `radius`, after each size is lowered by up to `slack`."""

    radius: int
    slack: int

    def reach(self, vector: Vector) -> int:
        """The dot product of `vector` with any point of the ball is at most this in size (Hölder's inequality)."""
        sizes = list(map(abs, vector))
        return self.radius * max(sizes) + self.slack * sum(sizes)


class Lattice:
    """The ways to write an amount as x · capacities, where x has a whole number for each jug.

    For jugs of 4 and 9, take the basis (9, -4), (-2, 1). Its first row makes 0, and its last makes 1. So every x that
    makes 6 is 6 times the last row, plus some multiple of the first. Raises Unproved if a basis could miss an x.

    Each x is listed as a point, in which the entry for each jug is multiplied by that jug's weight.
    """

    def __init__(self, puzzle: Puzzle, basis: Any, weights: Vector) -> None:
        self.puzzle = puzzle
        size = len(puzzle.jugs)
        basis = [listed(row, "basis", "whole numbers", size) for row in listed(basis, "basis", "lists", size)]
        # The weights' common factor is left out of the rows, which keeps the numbers small. `extend` puts it back.
        self.weights = weights
        self.factor = gcd(*weights)
        stretch = [weight // self.factor for weight in weights]
        self.rows = [list(map(mul, row, stretch)) for row in basis]
        self.find_axes()
        # If the basis has the determinant 1 or -1, every x is a sum of whole multiples of its rows. Stretching the
        # rows has multiplied that determinant by the product of `stretch`.
        spans_every_x = self.grams[-1] == prod(stretch) * prod(stretch)
        # If every row but the last makes 0, then the amount decides the multiple of the last, and the others are free.
        *made_by_others, self.made_by_last = (dot(row, puzzle.capacities) for row in basis)
        is_complete = spans_every_x and self.made_by_last != 0 and not any(made_by_others)
        require(is_complete, "the basis does not span every solution", Unproved)

    def find_axes(self) -> None:
        """The Gram-Schmidt process, in whole numbers. Every division here and in `extend` is exact.

        grams[k] is the squared volume of the box that the first k rows span, so the last is the squared determinant.
        axes[k] is the part of row k at right angles to the rows before it, times grams[k], which makes it whole.
        """
        self.axes: list[Vector] = []
        self.grams = [1]
        for row in self.puzzle.watched(self.rows):
            axis = row
            for k, earlier_axis in enumerate(self.axes):
                along = dot(row, earlier_axis)
                gram, next_gram = self.grams[k], self.grams[k + 1]
                axis = [(next_gram * a - along * b) // gram for a, b in zip(axis, earlier_axis, strict=True)]
            self.axes.append(axis)
            self.grams.append(dot(axis, row))
            require(self.grams[-1] != 0, "the rows of the basis are not independent", Unproved)

    def can_make(self, amount: int) -> bool:
        return amount % self.made_by_last == 0

    def points(self, amount: int, origin: Vector, ball: Ball) -> Iterator[Vector]:
        """Every point origin + weights × x in the ball for which x makes the amount, and perhaps some outside it."""
        if self.can_make(amount):
            last = len(self.rows) - 1
            yield from self.extend(origin, last, [amount // self.made_by_last], [0] * len(origin), ball)

    def extend(self, point: Vector, k: int, multiples: Iterable[int], fixed: Vector, ball: Ball) -> Iterator[Vector]:
        """Add each of the multiples of row k, times `factor`, to the point. Then do the same with rows k - 1 to 0.

        Rows 0 to k cannot change the part of the point that is at right angles to them all. `fixed` is that part,
        times grams[k + 1].
        """
        row, axis = self.rows[k], self.axes[k]
        gram, next_gram = self.grams[k], self.grams[k + 1]
        along_at_first = dot(point, axis)
        for multiple in self.puzzle.watched(multiples):
            times = self.factor * multiple
            # Choosing this multiple fixes the point along axis k too. `part` is all that is now fixed, times `gram`.
            along = along_at_first + times * next_gram
            part = [(gram * a + along * b) // next_gram for a, b in zip(fixed, axis, strict=True)]
            # Whatever the earlier rows add, the dot product of the final point with `part` is part · part / gram.
            # If no point of the ball has so large a product, none can be reached from here.
            if dot(part, part) > gram * ball.reach(part):
                continue
            moved = [a + times * b for a, b in zip(point, row, strict=True)]
            if k == 0:
                yield moved
                continue
            # Each multiple of row k - 1 adds `stride` to the dot product with axis k - 1, and no earlier row changes
            # that product. For a point of the ball, it must end between -most and most.
            most = ball.reach(self.axes[k - 1])
            now = dot(moved, self.axes[k - 1])
            stride = self.factor * gram
            lowest, highest = -((most + now) // stride), (most - now) // stride
            yield from self.extend(moved, k - 1, range(lowest, highest + 1), part, ball)


def start_choices(puzzle: Puzzle) -> Iterator[tuple[int, Vector]]:
    """Each choice of z in the counting lemma: the water z · start, and an offset for each jug.

    The lemma gives a jug |2x + z - b| moves, where b is 1 if the jug is in the block and otherwise 0. The callers
    compute that as |4x + offset - 2b| // 2. For a jug that starts partly full, the offset is 2z, so it is 0 or 2.

    Other jugs need no choice, which saves much time. If a jug starts empty, 2x and 2x + 1 stand for the same water. Its
    offset is 1, halfway between their doubles, so that rounding down gives the fewer moves of the two. If a jug starts
    full, the same goes for 2x and 2x - 1, and its offset is -1.
    """
    choices = []
    for level, capacity in zip(puzzle.start, puzzle.capacities, strict=True):
        if level == 0:
            choices.append([1])
        elif level == capacity:
            choices.append([-1])
        else:
            choices.append([0, 2])
    for offsets in puzzle.watched(product(*choices)):
        z = [offset == 2 for offset in offsets]
        yield dot(z, puzzle.start), list(offsets)


def centred(point: Vector, block: Block) -> Vector:
    """Subtract 2b from a point 4x + offset, where b is 1 for each jug of the block and 0 for the others."""
    result = point.copy()
    for jug in block:
        result[jug] -= 2
    return result


def moves_needed(point: Vector, block: Block) -> int:
    """The counting lemma's number of moves for a point 4x + offset, if its amount is to end in the block."""
    return sum(abs(entry) // 2 for entry in centred(point, block))


def may_meet_at_all(puzzle: Puzzle, lattice: Lattice, need: Need) -> bool:
    """Whether any x and z of the counting lemma make the need's amount."""
    return any(lattice.can_make(need.amount - start_water) for start_water, _ in start_choices(puzzle))


def may_meet_in_moves(puzzle: Puzzle, lattice: Lattice, need: Need, limit: int) -> bool:
    """Whether some x and z of the counting lemma put the need's amount in one of its blocks within `limit` moves."""
    if len(need.blocks) == 1:
        centre, most_moves = need.blocks[0], limit
    else:
        # One listing, centred on no jug, serves all the blocks. Each jug of a block changes the moves by at most 1.
        centre, most_moves = (), limit + max(map(len, need.blocks))
    # A move is worth 2 in a point's entries, and rounding down takes up to 1 off each entry.
    ball = Ball(radius=2 * most_moves, slack=1)
    for start_water, offsets in start_choices(puzzle):
        for point in lattice.points(need.amount - start_water, centred(offsets, centre), ball):
            for jug in centre:
                point[jug] += 2  # Undo the centring, which leaves 4x + offset.
            if any(moves_needed(point, block) <= limit for block in need.blocks):
                return True
    return False


def may_meet_by_pouring(puzzle: Puzzle, lattice: Lattice, need: Need, poured: int, limit: int) -> bool:
    """Whether some x and z of the counting lemma pour less than `poured`, or just as much within `limit` moves.

    The lemma gives each jug the water x × capacity + z × start. A jug must pour out what it has beyond its share of the
    amount, or be poured what it lacks. Each pour is counted at both of its ends, so the sizes of these surpluses add up
    to at most twice the water poured. For 6 = -3×4 + 2×9 in the jug of 9, they are -12 and 18 - 6, so 12 is poured.
    """
    if any(len(block) > 1 for block in need.blocks):
        return True  # Each jug's share of the amount is not known, so nothing is ruled out.
    ball = Ball(radius=2 * poured, slack=0)
    for block in need.blocks:
        for start_water, offsets in start_choices(puzzle):
            # The surpluses if x is 0. An offset of 2 means that z is 1.
            origin = [level if offset == 2 else 0 for level, offset in zip(puzzle.start, offsets, strict=True)]
            origin[block[0]] -= need.amount
            for surpluses in lattice.points(need.amount - start_water, origin, ball):
                twice_poured = sum(map(abs, surpluses))
                x = [(surpluses[jug] - origin[jug]) // lattice.weights[jug] for jug in puzzle.jugs]
                moves = moves_needed([4 * x[jug] + offsets[jug] for jug in puzzle.jugs], block)
                if (twice_poured, moves) <= (2 * poured, limit):
                    return True
    return False


def by_counting(puzzle: Puzzle, limit: int, basis: Any, poured: int | None = None) -> None:
    """Show that no plan has `limit` moves or fewer, because one of the goal's amounts cannot be made in so few.

    If `poured` is given, show instead that no plan pours less water than that, or just as much within `limit` moves.

    The counting lemma says that after m moves, any block holds x · capacities + z · start, where each jug has a whole
    number x and a z of 0 or 1, and the sum of |2x + z - b| over the jugs is at most m. Here b is 1 if the jug is in the
    block, and otherwise 0. For example, 6 = -3×4 + 2×9 in the second of the empty jugs 4 and 9 takes 5 + 3 moves.
    """
    if poured is None:
        weights = [4] * len(puzzle.jugs)
    else:
        # A jug of capacity 0 holds no water whatever its x, and x = 0 takes the fewest moves. Its weight is made so
        # large that no other x is within the ball.
        weights = [capacity or 2 * poured + 1 for capacity in puzzle.capacities]
    lattice = Lattice(puzzle, basis, weights)
    needs = list(puzzle.needs.elements())
    for amount, blocks in needs:
        need = Need(amount, tuple(block for block in blocks if puzzle.room(block) >= amount))
        if not need.blocks:
            return
        if limit == puzzle.longest:  # The claim is that there is no plan, so the number of moves does not matter.
            may_meet = may_meet_at_all(puzzle, lattice, need)
        elif poured is None:
            may_meet = may_meet_in_moves(puzzle, lattice, need, limit)
        else:
            may_meet = may_meet_by_pouring(puzzle, lattice, need, poured, limit)
        if not may_meet:
            return

    # If no move or state is ruled out and the goal is on one jug, every x and z has a plan as good as the lemma allows.
    is_unrestricted = puzzle.moves == puzzle.every_move and not puzzle.forbidden
    is_on_one_jug = len(needs) == 1 and all(len(block) == 1 for block in needs[0].blocks)
    if is_unrestricted and is_on_one_jug:
        raise Refuted("a cheaper combination of the capacities gives a better plan")
    raise Unproved("the counting bound is too low to rule out a better plan")


def parse(text: str | bytes) -> Any:
    """Read JSON with exact numbers. A number such as 1e999999999, which would fill the memory, is refused."""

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
    # Format 2 only added objectives, so both formats are read in the same way. `repr` tells 1 from true and from 1.0.
    require(type(data) is dict and repr(data.get("format")) in ("1", "2"), "expected an object with format 1 or 2")
    check_keys(data, "certificate", ["format", "puzzle", "status", "cost", "plan", "evidence"], ["id"])
    require(data["status"] in ("optimal", "unsolvable"), "status: expected optimal or unsolvable")
    puzzle = Puzzle(data["puzzle"], pulse)
    plan, cost = data["plan"], data["cost"]

    # The evidence must rule out every plan that is charged less than `charge`, or just as much within `limit` moves.
    if data["status"] == "optimal":
        require(type(cost) in TYPES["numbers"], "cost: expected a number")
        charge = puzzle.replay(listed(plan, "plan", "texts"))
        limit = len(plan) - 1
        true_cost = len(plan) if puzzle.objective == "moves" else Fraction(charge, puzzle.cost_scale)
        require(cost == true_cost, "the plan does not have the stated cost", Refuted)
    else:
        require(plan is None and cost is None, "an unsolvable puzzle has null for its plan and cost")
        # If there were any plan, there would be one within these two numbers.
        dearest_move = max(puzzle.prices.values()) + max(puzzle.rates.values()) * max(puzzle.capacities)
        charge = puzzle.longest * dearest_move
        limit = puzzle.longest

    match data["evidence"]:
        case {"kind": "arithmetic"}:
            by_arithmetic(puzzle)
        case {"kind": "states", "states": states}:
            by_states(puzzle, states)
        case {"kind": "search"}:
            by_search(puzzle, limit, charge)
        case {"kind": "counting", "basis": basis} if plan is not None and puzzle.objective == "poured":
            by_counting(puzzle, limit, basis, poured=charge)
        case {"kind": "regression" | "counting"} if plan is not None and puzzle.objective != "moves":
            raise Unproved("this kind of evidence cannot rule out a lower cost")
        case {"kind": "regression"}:
            by_regression(puzzle, limit)
        case {"kind": "counting", "basis": basis}:
            by_counting(puzzle, limit, basis)
        case _:
            raise Malformed("evidence: expected an object with a known kind, and the keys of that kind")
    claim = "the puzzle has no plan" if plan is None else "the plan is optimal"
    trusted = LEMMAS.get(data["evidence"]["kind"], "only the rules")
    return f"{claim}. This trusts {trusted}"


def certificates_in(file: BinaryIO, most_bytes: int) -> Iterator[tuple[int | None, bytes]]:
    """Each certificate in the file, with the number of its first line, or with None if the file holds only one.

    Raises TooLarge at a certificate of more than `most_bytes`, so that an endless one cannot fill the memory.
    """
    content = bytearray()  # The certificate that is being read.
    first_line = 1
    ending = b""  # The last character of `content` that is not blank.
    several = False
    lines = iter(lambda: file.readline(most_bytes + 1), b"")
    for number, line in enumerate(lines, start=1):
        text = line.strip(b" \t\r\n\0")  # In a UTF-16 file, each blank has a zero byte beside it.
        if text:
            # Inside a JSON value, a line break always follows one of { [ , : or comes before one of } ] , :
            # A line that begins with a quoted key continues the value too, so that a lost comma is just one error.
            continues = ending in (b"{", b"[", b",", b":") or text[:1] in b'}],:"'
            if not ending:
                first_line = number
            elif not continues:
                yield first_line, bytes(content)
                content, first_line, several = bytearray(), number, True
            ending = text[-1:]
        content += line
        require(len(content) <= most_bytes, f"the certificate at line {first_line} is too large", TooLarge)
    yield first_line if several else None, bytes(content)


def id_of(content: bytes) -> str | int | None:
    """The certificate's id, or None if it cannot be read. That is no error, since an id is used only in messages."""
    try:
        name = parse(content)["id"]
    except (Malformed, KeyError, TypeError):
        return None
    return name if type(name) in (str, int) else None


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

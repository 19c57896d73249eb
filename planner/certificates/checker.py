"""Check a certificate that a water-pouring plan is optimal, or that a puzzle has no plan: python -I -S checker.py FILE

Exits with 0 if the claim holds, 1 if it is false or unproved, 2 if the file is malformed, and 3 if memory runs out.
A file may hold several certificates. Then each one that fails is named by its line, and the exit code is 1 if any does.

This file stands alone: it uses the standard library and exact arithmetic, and believes nothing in the certificate.
Start reading at `check`. It replays the plan under the rules in `Puzzle`, and then calls one of five `by_` functions
to show that no better plan exists. Each of those returns if it has shown that, and raises if it has not.
jugplan's docs/certificates.md gives the format, and links to proofs of what `by_counting` and `by_regression` assume.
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
# For each cost that may be minimized, the kinds of move whose water it adds up. For "price", the puzzle sets the costs.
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
Block = tuple[int, ...]  # A group of jugs whose water is added up, in rising order: (0, 2) is jugs 0 and 2.
Vector = list[int]  # A whole number for each jug.


class Need(NamedTuple):
    """An amount that the goal asks for, and where it may be: "4 in jug 0 or in jug 1" is Need(4, ((0,), (1,)))."""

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
    """Require a JSON list, and return it. `kind` says what its entries must be, such as "numbers" or "texts"."""
    require(type(data) is list and set(map(type, data)) <= TYPES[kind], f"{where}: expected a list of {kind}")
    require(length is None or len(data) == length, f"{where}: expected {length} entries")
    return list(data)


def tariff(data: Any, where: str, moves: list[str]) -> dict[str, Any]:
    """Read the costs of some moves, such as {"fill 0": 2}. Dijkstra's search is sound only if none is negative."""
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
        # Count how often the goal asks for each amount, since the amounts 4, 4 need two different jugs that hold 4.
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
        # The number of possible states. A best plan visits no state twice, so it has fewer moves than this.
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
        """Record each move's source and target by name, as in "pour 0 1": (0, 1), and which moves the rules allow."""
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
        """Read what each move costs: a fixed price, plus a rate for each unit of water that it shifts.

        Both are 0 if the puzzle asks for the fewest moves. All costs are scaled up by one factor, to make them whole.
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
        # A rate is multiplied by an amount of water, which already includes the factor `scale`. So a rate is scaled by
        # `denominator` alone, and the product is then in the same units as the prices.
        self.rates = {move: int(rates.get(move, 0) * denominator) for move in self.every_move}

    def amount(self, value: Any, where: str) -> Any:
        """Read an amount of water, and multiply it by the factor that makes all capacities and start levels whole.

        If it is still a fraction, no jug's level will ever equal it.
        """
        require(type(value) in TYPES["numbers"] and value >= 0, f"{where}: expected a number that is not negative")
        scaled = value * self.scale
        return int(scaled) if scaled % 1 == 0 else scaled

    def state(self, data: Any, where: str) -> State:
        levels = listed(data, where, "numbers", len(self.jugs))
        return tuple(self.amount(level, where) for level in levels)

    def watched(self, items: Iterable[Any]) -> Iterator[Any]:
        """Yield the same items, but run a callback before each, so that the caller can stop a slow loop by raising."""
        for item in items:
            self.pulse()
            yield item

    def room(self, block: Block) -> int:
        """The most water that this group of jugs can hold together."""
        return sum(map(self.capacities.__getitem__, block))

    def is_goal(self, state: State) -> bool:
        level_of = state.__getitem__
        for (amount, blocks), count in self.needs.items():
            totals = [sum(map(level_of, block)) for block in blocks]
            if totals.count(amount) < count:
                return False
        return True

    def successors(self, state: State, moves: Iterable[str] | None = None) -> Iterator[tuple[State, int]]:
        """The next state and the cost, for each move that is legal in this state. If given, only `moves` are tried."""
        self.pulse()
        # Treat the tap and the drain as one extra jug at the end of the list. It is so large, and half full, that it
        # can fill any jug and take all of any jug's water. So every move is a pour.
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
        """Play the plan and add up its moves' costs. Raises Refuted unless the plan is legal and ends at the goal."""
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
    """Put each of the jugs in a group of its own: jugs 0 and 2 give ((0,), (2,))."""
    return tuple((jug,) for jug in sorted(jugs))


def by_arithmetic(puzzle: Puzzle) -> None:
    """Show that there is no plan: the start is not a goal, and no move can lead to one."""
    proved = no_move_reaches_goal(puzzle) and not puzzle.is_goal(puzzle.start)
    require(proved, "no argument from arithmetic applies", Unproved)


def no_move_reaches_goal(puzzle: Puzzle) -> bool:
    """Whether one of six short arguments shows that no state after a move meets the goal."""
    needs = sorted(puzzle.needs.elements())

    # 1. The goal's amounts do not fit in the jugs. Each amount, smallest first, takes the smallest unused jug (or group
    # of jugs, for a total) that may hold it. That finds a place for every amount if there is one, and leaves the most
    # room in the other jugs.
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

    # 6. The goal gives an amount for every jug, and each state that meets it is forbidden. For example, two jugs must
    # hold 1 and 2 in either order, but both (1, 2) and (2, 1) are forbidden. (These goal states come with a dummy 0 in
    # front, which is cut off.)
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
    """Show by Dijkstra's search that no plan costs less than `charge`, or just as much in at most `limit` moves."""
    best = {puzzle.start: (0, 0)}  # For each state, the cost and the number of moves of the best way to it so far.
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


# A pattern describes many states at once, by giving the total water in some groups of jugs that do not overlap. For
# example, "jug 0 holds 4, and jugs 1 and 2 hold 3 together" is stored as the totals (0, 4, 3) under the key
# ((), (0,), (1, 2)), beside other patterns with those groups. Every key begins with a dummy group of no jugs, which
# holds 0. Without it, a pattern that fits every state would have no totals, and `zip` would lose it in `add_patterns`.
Patterns = dict[tuple[Block, ...], set[tuple[int, ...]]]
# A table with a column of totals for each group of jugs. {(0,): [4, 5], (1, 2): [3, 2]} says that jug 0 holds 4 while
# jugs 1 and 2 hold 3 together, or else that they hold 5 and 2.
Columns = dict[Block, list[int]]
Placing = frozenset[tuple[Block, int]]  # Some of the goal's amounts, each with the group of jugs that holds it.


def add_patterns(patterns: Patterns, columns: Columns) -> None:
    blocks = tuple(sorted(columns))
    in_order = [columns[block] for block in blocks]
    patterns[blocks].update(zip(*in_order, strict=True))


def goal_patterns(puzzle: Puzzle) -> Patterns:
    """Each way to place the goal's amounts, such as "jug 1 holds 4". Any goal state that a plan reaches fits one."""
    # Build up the ways to assign the goal's amounts to jugs, starting from the trivial "no jugs hold a total of 0".
    placings: set[Placing] = {frozenset({((), 0)})}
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
            # With no tap and no drain, whatever water the goal does not ask for must be in the remaining jugs.
            other_jugs = tuple(sorted(set(puzzle.jugs).difference(*totals)))
            totals[other_jugs] = sum(puzzle.start) - sum(totals.values())
        if all(0 <= total <= puzzle.room(block) for block, total in totals.items()):
            add_patterns(patterns, {block: [total] for block, total in totals.items()})
    return patterns


def step_back(puzzle: Puzzle, patterns: Patterns) -> Patterns:
    """From facts about the levels, such as "jug 0 holds 4", work out what may have been true one move earlier.

    A move that ends in a state which fits one of `patterns` began in a state which fits that same one, or one of those
    returned (the regression lemma). Every move leaves some jug empty or full, so each jug is tried both ways, with each
    other jug, tap or drain that the water may have gone to or come from.
    """
    earlier: Patterns = defaultdict(set)
    for jug in puzzle.jugs:
        targets = {target for source, target in puzzle.moves.values() if source == jug}
        sources = {source for source, target in puzzle.moves.values() if target == jug}
        # A jug ends a move empty if its water went to another jug or the drain, and full if water came into it.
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
    """What was true before a move between `jug` and one of `partners`, if that move left `jug` at `level`.

    `blocks` are groups of jugs, and each of `rows` gives their totals after the move. A pour keeps the sum of its two
    jugs, so if `jug` is moved into its partner's group, every total is the same before and after. For example, if jug 1
    holds 4 after jug 0 was emptied into it, then jugs 0 and 1 held 4 together before.
    """
    at = next((index for index, block in enumerate(blocks) if jug in block), None)
    rest: Block = ()  # The other jugs that are in the same group as `jug`.
    if at is not None:
        rest = tuple(other for other in blocks[at] if other != jug)
        most = level + puzzle.room(rest)
        # Drop the totals that rule out `jug` holding `level`: those below it, and those that would leave more water
        # than the other jugs in the total can hold.
        rows = [row for row in rows if level <= row[at] <= most]
    if not rows:
        return
    columns: Columns = {}
    for index, block in enumerate(blocks):
        columns[block] = [row[index] for row in rows]

    if at is not None:
        columns[rest] = [total - level for total in columns.pop(blocks[at])]
        # If `jug` traded water with the tap, the drain or a jug that we know nothing about, its earlier level could be
        # anything, so it is left out of every total.
        if partners.difference(*blocks):
            yield columns
    # Each of `blocks` is a group of jugs with a known total. A pour between `jug` and a jug of its own group leaves
    # that total as it was, so only a pour with a jug of another group can give a new pattern.
    for block, totals in columns.items():
        if block != rest and not partners.isdisjoint(block):
            joined = columns.copy()
            del joined[block]
            joined[tuple(sorted((*block, jug)))] = [total + level for total in totals]
            yield joined


def matching(puzzle: Puzzle, states: set[State], patterns: Patterns) -> set[State]:
    """Those of the states that fit at least one of the patterns, such as "jugs 1 and 2 hold 3 together"."""

    @cache
    def totals(block: Block) -> list[int]:
        """The total water in this group of jugs, for each of the states in turn."""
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
    """A breadth-first search back from the goal, over patterns of levels such as "jugs 1 and 2 hold 3 together"."""

    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle = puzzle
        # Entry k holds the facts, such as "jug 0 holds 4", that are first found k steps back from the goal.
        self.layers = [goal_patterns(puzzle)]
        # Everything that the search has found so far, at any distance from the goal.
        self.patterns = {blocks: set(rows) for blocks, rows in self.layers[0].items()}

    @property
    def depth(self) -> int:
        return len(self.layers) - 1

    @property
    def width(self) -> int:
        """How many new entries the latest step of the search found. If it is 0, no further step would find any."""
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
    """Show that no plan has `limit` moves or fewer, by searching forwards from the start and backwards from the goal.

    The backward search lists patterns such as "jugs 1 and 2 hold 3 together". A state that is k moves from the goal
    fits one found within k steps. So with k moves left, the forward search may drop every state that fits none.
    """
    backward = BackwardSearch(puzzle)
    # The frontier of the breadth-first search from the start, less the states too far from the goal.
    layer = {puzzle.start}
    seen = {puzzle.start}
    for moves_made in range(limit + 1):
        moves_left = limit - moves_made
        # Deepen the search from the goal for as long as that is less work than deepening the one from the start, whose
        # nodes each take at least 3 times as long. This choice affects only the speed.
        while backward.depth < moves_left:
            work_for_a_state = 3 + len(backward.patterns) // 100
            if not 0 < backward.width <= len(layer) * work_for_a_state:
                break
            backward.add_layer()
        if backward.depth > moves_left:
            backward.drop_layer()  # Its last patterns are now more moves from the goal than we have left.
        # Drop the states that cannot reach the goal in the moves that are left. That is safe only once the search from
        # the goal has gone back that many moves, or has run out of new things to find.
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
    """A region to search. A vector is in it if max(|entry| - slack, 0), summed over its entries, is <= `radius`."""

    radius: int
    slack: int

    def reach(self, vector: Vector) -> int:
        """An upper bound on |vector · p| over all the points p in this ball, by Hölder's inequality."""
        sizes = list(map(abs, vector))
        return self.radius * max(sizes) + self.slack * sum(sizes)


class Lattice:
    """The ways to write an amount as a sum of whole multiples of the capacities, such as 6 = -3×4 + 2×9.

    Call the multiples x, here (-3, 2). For these jugs, take the basis (9, -4), (-2, 1). Its first vector makes 0, and
    its last makes 1. So every x that makes 6 is 6 times the last, plus some multiple of the first. Raises Unproved if a
    basis could miss an x. When an x is listed, each jug's entry is multiplied by a weight that the caller chooses.
    """

    def __init__(self, puzzle: Puzzle, basis: Any, weights: Vector) -> None:
        self.puzzle = puzzle
        size = len(puzzle.jugs)
        basis = [listed(row, "basis", "whole numbers", size) for row in listed(basis, "basis", "lists", size)]
        # Multiply each jug's entry of the basis vectors by its weight. To keep the numbers small, the weights are first
        # divided by their greatest common divisor, `factor`. `extend` multiplies by `factor` again.
        self.weights = weights
        self.factor = gcd(*weights)
        stretch = [weight // self.factor for weight in weights]
        self.rows = [list(map(mul, row, stretch)) for row in basis]
        self.find_axes()
        # The basis generates every integer vector if its determinant is 1 or -1. What we have is the squared
        # determinant after each column was scaled, so it must equal the squared product of the columns' scale factors.
        spans_every_x = self.grams[-1] == prod(stretch) * prod(stretch)
        # A basis vector stands for an amount of water: (-2, 1) for jugs of 4 and 9 is -2×4 + 1×9 = 1. If only the last
        # vector's amount is not 0, a wanted amount fixes that vector's multiple, and the others may be added freely.
        *made_by_others, self.made_by_last = (dot(row, puzzle.capacities) for row in basis)
        is_complete = spans_every_x and self.made_by_last != 0 and not any(made_by_others)
        require(is_complete, "the basis does not span every solution", Unproved)

    def find_axes(self) -> None:
        """Run the Gram-Schmidt process on the basis, in whole numbers. Every division here and in `extend` is exact.

        It stores the Gram determinant (squared volume) of the first k basis vectors as grams[k], and as axes[k] the
        component of vector k that is perpendicular to those before it, times grams[k] to make it whole.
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
        """List the ways to write `amount` as a sum of whole multiples of the capacities, each as a point in `ball`.

        A point is `origin` plus each jug's multiple times that jug's weight. Some outside `ball` may be listed too.
        """
        if self.can_make(amount):
            last = len(self.rows) - 1
            yield from self.extend(origin, last, [amount // self.made_by_last], [0] * len(origin), ball)

    def extend(self, point: Vector, k: int, multiples: Iterable[int], fixed: Vector, ball: Ball) -> Iterator[Vector]:
        """List `point` plus multiples of basis vectors 0 to k, skipping choices that cannot end in `ball`.

        It tries each of `multiples` for vector k, and recurses to choose the multiple of vector k - 1. `fixed` is the
        part of `point` that these choices cannot change: its component perpendicular to basis vectors 0 to k. It is
        given times grams[k + 1], which makes it whole.
        """
        row, axis = self.rows[k], self.axes[k]
        gram, next_gram = self.grams[k], self.grams[k + 1]
        along_at_first = dot(point, axis)
        for multiple in self.puzzle.watched(multiples):
            times = self.factor * multiple
            # Let w be the new point's component perpendicular to basis vectors 0 to k - 1; `part` is w times `gram`.
            # Only those vectors are still to be added, so every point p reached from here has p · w = w · w. Skip this
            # multiple if no p in `ball` has so large a dot product with w.
            along = along_at_first + times * next_gram
            part = [(gram * a + along * b) // next_gram for a, b in zip(fixed, axis, strict=True)]
            if dot(part, part) > gram * ball.reach(part):
                continue
            moved = [a + times * b for a, b in zip(point, row, strict=True)]
            if k == 0:
                yield moved
                continue
            # Choose the multiples of basis vector k - 1 to try. In `ball`, a point's dot product with axes[k - 1] lies
            # between -most and most. Adding vector k - 1 once raises that product by `stride`, and vectors 0 to k - 2
            # do not change it. So try only the multiples that bring it into that range.
            most = ball.reach(self.axes[k - 1])
            now = dot(moved, self.axes[k - 1])
            stride = self.factor * gram
            lowest, highest = -((most + now) // stride), (most - now) // stride
            yield from self.extend(moved, k - 1, range(lowest, highest + 1), part, ball)


def start_choices(puzzle: Puzzle) -> Iterator[tuple[int, Vector]]:
    """Each choice of jugs whose starting water goes into the goal's amount: that water, and an offset for each jug.

    An amount is a sum over the jugs of x × capacity + z × start level, where x is whole and z is 0 or 1. A jug then
    accounts for |2x + z - b| moves, where b is 1 if the amount ends up in it and otherwise 0 (the counting lemma). The
    callers compute that as |4x + offset - 2b| // 2. For a jug that starts partly full, the offset is 2z.

    A jug that starts empty or full gets a single offset, which saves much time. For an empty jug, z = 0 and z = 1 give
    the same water, with offsets 0 and 2. The offset 1 lies between them, and `// 2` then gives the smaller of their two
    move counts. For a full jug, (x, 0) and (x - 1, 1) give the same water, so the offset -1 covers both likewise.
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
    """A copy of `point`, which has a number for each jug, with 2 subtracted for each jug that `block` lists."""
    result = point.copy()
    for jug in block:
        result[jug] -= 2
    return result


def moves_needed(point: Vector, block: Block) -> int:
    """A lower bound on the moves that leave an amount in the jugs of `block`, if it is made in the way `point` says.

    A jug's entry in `point` is 4 times its multiple, plus its offset from `start_choices` (1 if it starts empty). So
    for empty jugs of 4 and 9, the way 6 = -3×4 + 2×9 is (-11, 9). We subtract 2 for each jug of `block`, and add up
    half of each entry's size, rounded down. With the 6 in the second jug, (-11, 7) gives 5 + 3 moves.
    """
    return sum(abs(entry) // 2 for entry in centred(point, block))


def may_meet_at_all(puzzle: Puzzle, lattice: Lattice, need: Need) -> bool:
    """Whether the goal's amount is a sum of whole multiples of the capacities, plus the start levels of some jugs."""
    return any(lattice.can_make(need.amount - start_water) for start_water, _ in start_choices(puzzle))


def may_meet_in_moves(puzzle: Puzzle, lattice: Lattice, need: Need, limit: int) -> bool:
    """Whether `limit` moves may be enough to make the amount in `need`, in a jug or jugs where the goal wants it.

    It tries the ways to write the amount, such as 6 = -3×4 + 2×9, and counts the moves that each must take.
    """
    if len(need.blocks) == 1:
        centre, most_moves = need.blocks[0], limit
    else:
        # The goal accepts the amount in several places, and one search serves them all. It counts moves without
        # `centred`, which may overcount by 1 for each jug that holds the amount, so it allows that many more moves.
        centre, most_moves = (), limit + max(map(len, need.blocks))
    # `moves_needed` counts |entry| // 2 moves for each jug, so an entry of 6 or 7 means 3 moves. Within `most_moves`,
    # the entries' sizes therefore add up to at most 2 × most_moves, after 1 is taken off each odd one.
    ball = Ball(radius=2 * most_moves, slack=1)
    for start_water, offsets in start_choices(puzzle):
        for point in lattice.points(need.amount - start_water, centred(offsets, centre), ball):
            for jug in centre:
                # Undo the `centred` above, since `moves_needed` calls `centred` itself.
                point[jug] += 2
            if any(moves_needed(point, block) <= limit for block in need.blocks):
                return True
    return False


def may_meet_by_pouring(puzzle: Puzzle, lattice: Lattice, need: Need, poured: int, limit: int) -> bool:
    """Whether the amount in `need` may be made by pouring less water than `poured`, or as much within `limit` moves.

    It tries the ways to write the amount, such as 6 = -3×4 + 2×9 with the 6 in the jug of 9. That jug gets 18 from the
    tap and keeps 6, so its surplus is 12, which it must pour out. The jug of 4 sends 12 down the drain, so its surplus
    is -12, which must be poured in. A pour involves two jugs, so at least (12 + 12) / 2 is poured in all.
    """
    if any(len(block) > 1 for block in need.blocks):
        return True  # For a total over several jugs, we do not know each jug's share, so nothing is ruled out.
    ball = Ball(radius=2 * poured, slack=0)
    for block in need.blocks:
        for start_water, offsets in start_choices(puzzle):
            # `origin` is each jug's surplus before any fill or empty. A jug adds its start level if this choice uses
            # that water (its offset is then 2). The jug that must end with the goal's amount subtracts that amount.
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

    The counting lemma says that after m moves, the water in any group of jugs is a sum over all jugs of x × capacity +
    z × start level, where x is whole, z is 0 or 1, and the values |2x + z - b| add up to at most m. Here b is 1 for a
    jug in the group, and otherwise 0. So 6 = -3×4 + 2×9 in the second of the empty jugs 4 and 9 takes 5 + 3 moves.
    """
    if poured is None:
        weights = [4] * len(puzzle.jugs)
    else:
        # A jug's weight is its capacity, but a weight of 0 would leave endless multiples to try. So a jug of capacity 0
        # gets a weight so large that only x = 0 fits within `poured`. No better plan is missed, because any other x for
        # that jug adds no water and saves no moves.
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

    # Counting has not ruled out a better plan. If all moves and states are allowed and the goal is one amount in one
    # jug, some real plan attains the counting bound, so the claim is false. Otherwise the claim is only unproved.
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
    """Returns a sentence that gives the proved claim, and names any lemma that the reader must trust.

    Raises Malformed if the text is no certificate, Refuted if its claim is false, and Unproved if the claim may be true
    but its evidence does not show that.
    """
    data = parse(text)
    # Format 2 only added more kinds of cost to minimize, so both formats are read in the same way. Comparing with
    # `repr` accepts the number 1 but not true or 1.0, which Python counts as equal to it.
    require(type(data) is dict and repr(data.get("format")) in ("1", "2"), "expected an object with format 1 or 2")
    check_keys(data, "certificate", ["format", "puzzle", "status", "cost", "plan", "evidence"], ["id"])
    require(data["status"] in ("optimal", "unsolvable"), "status: expected optimal or unsolvable")
    puzzle = Puzzle(data["puzzle"], pulse)
    plan, cost = data["plan"], data["cost"]

    # Set `charge` and `limit`. The evidence must rule out every plan that costs less than `charge`, and every plan that
    # costs exactly `charge` and has at most `limit` moves.
    if data["status"] == "optimal":
        require(type(cost) in TYPES["numbers"], "cost: expected a number")
        charge = puzzle.replay(listed(plan, "plan", "texts"))
        limit = len(plan) - 1
        true_cost = len(plan) if puzzle.objective == "moves" else Fraction(charge, puzzle.cost_scale)
        require(cost == true_cost, "the plan does not have the stated cost", Refuted)
    else:
        require(plan is None and cost is None, "an unsolvable puzzle has null for its plan and cost")
        # If any plan existed, one would visit no state twice. So to show that there is none, it is enough to rule out
        # the plans that are no longer and no dearer than such a plan can be.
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
    ending = b""  # The last character read so far that is not white space.
    several = False
    lines = iter(lambda: file.readline(most_bytes + 1), b"")
    for number, line in enumerate(lines, start=1):
        text = line.strip(b" \t\r\n\0")  # Strip zero bytes too, since UTF-16 puts one beside each space or newline.
        if text:
            # A certificate may span several lines. This line continues it if the text so far ends with an opening
            # bracket, comma or colon, or if the line starts with a closing bracket, comma or colon. A line that starts
            # with a quote continues it too, so that a missing comma does not split one bad certificate into two.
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
    """Check each certificate, print the verdict and return the exit code. If there is just one, its failure raises."""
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

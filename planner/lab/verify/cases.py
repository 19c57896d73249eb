"""The tasks, states and amounts that `verify` tries, smallest first."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

from jugplan.model import Amounts, Condition, Levels, Move, State, Target, Task, Total
from jugplan.model.amounts import MAX_CAPACITY
from jugplan.model.moves import all_moves
from jugplan.reference.rules import successors
from jugplan.reference.search import breadth_first

_ALL_STATES_UP_TO = 100
_ALL_AMOUNTS_UP_TO = 40
_DEEPEST_GOAL = 7
_WALK_MOVES = 40

LADDER = [*(2**bits + 1 for bits in (4, 5, 6, 7, 8, 10, 12, 16, 24, 32)), MAX_CAPACITY]
"""Capacities just past the powers of two, where a sum needs one more bit than a level."""


def classic(capacities: Sequence[int], goal: Condition | None = None) -> Task:
    return Task(tuple(capacities), (0,) * len(capacities), goal, tuple(all_moves(len(capacities))))


def single_jugs() -> list[Task]:
    return [classic([capacity]) for capacity in range(13)]


def small_jugs() -> list[Task]:
    """One order of each pair is enough, since a step pours both ways."""
    pairs = [(a, b) for b in range(5) for a in range(b + 1)]
    return list(map(classic, [(0,), (1,), (2,), *pairs, (1, 2, 0), (2, 1, 3), (5, 3), (2, 9), (7, 6), (8, 3)]))


def jugs_for_added_moves() -> list[Task]:
    """A rule may act on several jugs at once, or only at levels that small jugs do not have."""
    larger = [(2, 2, 2), (4, 3, 2), (1, 2, 1, 2), (17, 20), (100, 128), (40, 100, 100)]
    return [*small_jugs(), *map(classic, larger)]


def many_jugs() -> list[Task]:
    """These have up to 73 choices of move, but only four states."""
    return [classic([1, *[0] * (count - 2), 1]) for count in (4, 5, 6, 8)]


def small_goals() -> list[Task]:
    """A total may need a gauge that is smaller than a jug, or larger than any."""
    jugs = [(0,), (1,), (0, 2), (1, 2), (3, 3)]
    totals = [classic(capacities, Total(total)) for capacities in jugs for total in range(sum(capacities) + 2)]
    others: list[Condition] = [Target(1, (0, 1)), Levels((None, 2)), Amounts((1, 1)), Amounts((0, 3))]
    totals += [classic((2, 3, 3), goal) for goal in (Total(7), Total(4, (0, 2)))]
    # A sum of several full jugs needs more bits than a sum of two. With too few, 3 + 3 + 3 would pass for 1.
    totals += [classic(capacities, Total(1)) for capacities in [(3, 3, 3), (1,) * 5]]
    return [*totals, *(classic((2, 3), goal) for goal in others)]


def small_puzzles() -> list[Task]:
    sealed = tuple(move for move in all_moves(3) if move.kind == "pour")
    return [
        classic([1], Target(1, (0,))),
        classic([0, 2], Target(2, (0, 1))),
        classic([2, 3], Target(1, (0, 1))),
        classic([2, 3], Total(4)),
        replace(classic([3, 5], Levels((None, 2))), start=(1, 1), forbidden=frozenset({(3, 5)})),
        Task((4, 3, 1), (4, 0, 0), Amounts((2, 2)), sealed),
    ]


def large_puzzles() -> list[Task]:
    """Longer plans, or more jugs, than the random puzzles have."""
    return [
        classic([7, 9], Target(8, (1,))),
        classic([1, 22], Target(11, (1,))),
        classic([2, 3, 3, 7], Levels((1, 3, 0, 5))),
        classic([1, 2, 2, 3, 5], Levels((0, 1, 0, 2, 4))),
    ]


def random_puzzles(seed: int, count: int) -> list[Task]:
    rng = random.Random(seed)
    return sorted((_random_puzzle(rng) for _ in range(count)), key=lambda task: sum(task.capacities))


def puzzles_for_pruning(seed: int, count: int) -> list[Task]:
    """Where pruning tends to go wrong: equal jugs, and rules that leave few ways to the goal."""
    rng = random.Random(seed)
    return sorted((_tight_puzzle(rng) for _ in range(count)), key=lambda task: sum(task.capacities))


def _tight_puzzle(rng: random.Random) -> Task:
    capacities = [rng.randint(1, 7) for _ in range(rng.choice([2, 3, 3]))]
    capacities[-1] = rng.choice([capacities[0], capacities[-1], capacities[-1]])
    task = classic(capacities)
    if rng.random() < 0.3:
        task = replace(task, start=tuple(rng.randint(0, capacity) for capacity in capacities))
    if rng.random() < 0.4:
        task = replace(task, moves=tuple(move for move in task.moves if rng.random() > 0.25))
    if rng.random() < 0.4:
        near = [state for depth, state in reachable_states(task) if 1 <= depth <= 2]
        task = replace(task, forbidden=frozenset(state for state in near if rng.random() < 0.3))
    return replace(task, goal=_goal_met_by(rng.choice(reachable_states(task))[1], task, rng))


def _random_puzzle(rng: random.Random) -> Task:
    """Any rules and any kind of goal. Most goals come from a state some way from the start."""
    capacities = [rng.randint(rng.random() > 0.05, 11) for _ in range(rng.choice([2, 2, 3]))]

    def state() -> State:
        return tuple(rng.choice([0, capacity, rng.randint(0, capacity)]) for capacity in capacities)

    task = classic(capacities)
    lost = rng.choice(["", "", "", "fill", "empty", "fill empty"]).split()
    task = replace(
        task,
        start=state() if "fill" in lost or rng.random() < 0.3 else task.start,
        moves=tuple(move for move in task.moves if move.kind not in lost and rng.random() > 0.05),
        forbidden=frozenset(state() for _ in range(rng.choice([0, 0, 1, 2]))),
    )
    depths = {levels: depth for depth, levels in breadth_first(task, {})}
    near = [levels for levels, depth in depths.items() if depth <= _DEEPEST_GOAL]
    wanted = rng.choice(near[len(near) * 2 // 3 :])
    if rng.random() < 0.15:
        unreached = [levels for levels in product(*(range(c + 1) for c in capacities)) if levels not in depths]
        return replace(task, goal=Levels(rng.choice(unreached or [wanted])))
    return replace(task, goal=_goal_met_by(wanted, task, rng))


def _goal_met_by(wanted: State, task: Task, rng: random.Random) -> Condition:
    partial = max(task.jugs, key=lambda jug: 0 < wanted[jug] < task.capacities[jug])
    # Some totals leave out the first jug, to catch a plug-in which assumes that every jug counts.
    total = Total(sum(wanted[1:]), tuple(task.jugs[1:])) if len(wanted) > 2 and wanted[0] else Total(sum(wanted))
    goals: list[Condition] = [Target(wanted[partial], (partial,)), Levels(wanted), total, Amounts(wanted)]
    return rng.choice(goals)


def reachable_states(task: Task) -> list[tuple[int, State]]:
    """The states nearest to the start, each with the fewest moves that reach it."""
    nearest = islice(breadth_first(task, {}), _ALL_STATES_UP_TO)
    return [(depth, state) for depth, state in nearest if depth <= _DEEPEST_GOAL]


def random_walk(task: Task, seed: int) -> Iterator[tuple[Move, State]]:
    """Legal moves from the start, far more than a small puzzle needs, each with the state after it."""
    rng, state = random.Random(seed), task.start
    for _ in range(_WALK_MOVES):
        if legal := list(successors(task, state)):
            move, state = rng.choice(legal)
            yield move, state


def amounts_to_try(capacity: int, near: int = 0) -> list[int]:
    """Every amount of a small jug. Of a large one, the ends, and those that a lost high bit would confuse."""
    if capacity <= _ALL_AMOUNTS_UP_TO:
        return list(range(capacity + 1))
    top = 1 << capacity.bit_length() - 1
    amounts = {0, 1, top // 2, top - 1, top, capacity - top, capacity - 1, capacity, near - 1, near, near + 1}
    return sorted(amount for amount in amounts if 0 <= amount <= capacity)


def states_to_try(task: Task, seed: int) -> list[State]:
    """The start, then every state of a small task. Of a large one, the corners and a seeded sample."""
    capacities = task.capacities
    if math.prod(capacity + 1 for capacity in capacities) <= _ALL_STATES_UP_TO:
        return list(dict.fromkeys([task.start, *product(*(range(capacity + 1) for capacity in capacities))]))
    rng = random.Random(f"{seed} {capacities}")
    nearly_full = tuple(max(capacity - 1, 0) for capacity in capacities)
    states = [task.start, capacities, nearly_full]
    states += [
        tuple(min(1, c) if jug == low else nearly_full[jug] for jug, c in enumerate(capacities)) for low in (0, 1)
    ]
    states += [tuple(rng.randint(0, capacity // share) for capacity in capacities) for share in (1, 1, 1, 2)]
    return list(dict.fromkeys(states))

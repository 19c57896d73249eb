"""Invariants: facts that every move keeps true. A goal that contradicts one has no plan."""

import math
from collections import Counter
from itertools import count

from jugplan.arithmetic.evidence import (
    DoesNotFit,
    GoalIsForbidden,
    MultiplesAreReachable,
    NoCombination,
    NoExtremeJug,
    NotAMultiple,
    WaterIsConserved,
)
from jugplan.arithmetic.reservoir import classic_cases, find_reservoir
from jugplan.arithmetic.scaling import common_divisor, goal_amounts
from jugplan.model import Amounts, Evidence, Levels, Target, Task, Total
from jugplan.model.assumptions import ORDINARY_MOVES

_MAX_REMAINDERS = 2**14


def violated_invariant(task: Task) -> Evidence | None:
    """Why the task has no plan, or None if no short argument shows that."""
    if met_at_start(task) or not ORDINARY_MOVES.holds_for(task):
        return None
    return _capacity(task) or _divisor(task) or _conservation(task) or _no_extreme_jug(task) or _forbidden(task)


def met_at_start(task: Task) -> bool:
    match task.goal:
        case Target(amount, jugs):
            return amount in {task.start[jug] for jug in jugs}
        case Levels(levels):
            return all(level is None or level == task.start[jug] for jug, level in enumerate(levels))
        case Total(amount) as total:
            return amount == sum(task.start[jug] for jug in total.counted(task))
        case Amounts(amounts):
            return not Counter(amounts) - Counter(task.start)
    return False


def _capacity(task: Task) -> DoesNotFit | None:
    needs: list[tuple[int, int, int]] = []  # An amount, the room for it, and how many jugs must be that large.
    match task.goal:
        case Target(amount, jugs):
            needs = [(amount, max(task.capacities[jug] for jug in jugs), 1)]
        case Total(amount) as total:
            needs = [(amount, sum(task.capacities[jug] for jug in total.counted(task)), 1)]
        case Levels(levels):
            needs = [(level or 0, capacity, 1) for level, capacity in zip(levels, task.capacities, strict=True)]
        case Amounts(amounts):
            rooms = [*sorted(task.capacities, reverse=True), -1]
            needs = list(zip(sorted(amounts, reverse=True), rooms, count(1), strict=False))
    for amount, room, jugs_needed in needs:
        if amount > room:
            return DoesNotFit(amount=task.amount(amount), room=task.amount(max(room, 0)), jugs=jugs_needed)
    return None


def _divisor(task: Task) -> NotAMultiple | NoCombination | None:
    divisor, (modulus, remainders) = common_divisor(task), possible_remainders(task)
    for amount in goal_amounts(task.goal):
        if amount % divisor:
            return NotAMultiple(amount=task.amount(amount), divisor=task.amount(divisor))
        if amount % modulus not in remainders:
            return NoCombination(amount=task.amount(amount))
    return None


def possible_remainders(task: Task) -> tuple[int, set[int]]:
    """A modulus, and the remainders that any level or total can have.

    Each is a sum of multiples of the capacities, plus each start level at most once (docs/bounds.md). So modulo the
    capacities' gcd, it is the sum of some of the start levels.
    """
    modulus, remainders = math.gcd(*task.capacities) or 1, {0}
    for level in task.start:
        remainders |= {(remainder + level) % modulus for remainder in remainders}
        if len(remainders) > _MAX_REMAINDERS:
            return common_divisor(task), {0}
    return modulus, remainders


def _conservation(task: Task) -> WaterIsConserved | None:
    water, least = sum(task.start), sum(goal_amounts(task.goal))
    if not task.can_fill and least > water:
        return WaterIsConserved(water=task.amount(water), limit=task.amount(least))
    most = least + _room_in_free_jugs(task)
    if not task.can_empty and most < water:
        return WaterIsConserved(water=task.amount(water), limit=task.amount(most))
    return None


def least_cost_of_water(task: Task) -> int:
    """Water that the goal needs beyond the start's must come from the tap, at the lowest rate of any fill at least."""
    needed = max(sum(goal_amounts(task.goal)) - sum(task.start), 0) if ORDINARY_MOVES.holds_for(task) else 0
    return needed * min((task.rate(move) for move in task.moves if move.kind == "fill"), default=0)


def _room_in_free_jugs(task: Task) -> int:
    """At least as much as fits in the jugs whose level the goal leaves open."""
    match task.goal:
        case Target(amount, jugs):
            return sum(task.capacities) - min(task.capacities[j] for j in jugs if task.capacities[j] >= amount)
        case Levels(levels):
            return sum(task.capacities[jug] for jug, level in enumerate(levels) if level is None)
        case Total() as total:
            return sum(task.capacities) - sum(task.capacities[jug] for jug in total.counted(task))
        case Amounts(amounts):
            unused = sorted(task.capacities)
            for amount in sorted(amounts):
                unused.remove(next(capacity for capacity in unused if capacity >= amount))
            return sum(unused)
    return 0


def _no_extreme_jug(task: Task) -> NoExtremeJug | None:
    # A jug of capacity 0 takes part in no move, so it cannot be the one that a move leaves empty or full.
    usable = [jug for jug in task.jugs if task.capacities[jug]]
    match task.goal:
        case Levels(levels):
            possible = any(levels[jug] in (None, 0, task.capacities[jug]) for jug in usable)
        case Amounts(amounts):
            extremes = {0, *task.capacities}
            possible = len(amounts) < len(usable) or not extremes.isdisjoint(amounts)
        case _:
            # A target or a total needs at most one jug partly full, so another can be empty or full.
            possible = True  # For a lone jug, `_divisor` has decided already.
    return None if possible else NoExtremeJug()


def _forbidden(task: Task) -> GoalIsForbidden | None:
    """No move ends in a forbidden state. This covers the goals that give a level for every jug, and that fit."""
    match task.goal:
        case Levels(levels) if levels in task.forbidden:
            return GoalIsForbidden()
        case Amounts(amounts) if len(amounts) == len(task.jugs):
            # Each amount, largest first, goes in a jug that it fits and that is still free. Equal amounts can swap.
            wanted = sorted(amounts, reverse=True)
            ways = math.prod(sum(room >= amount for room in task.capacities) - n for n, amount in enumerate(wanted))
            goal_states = ways // math.prod(map(math.factorial, Counter(wanted).values()))
            if goal_states == sum(sorted(state, reverse=True) == wanted for state in task.forbidden):
                return GoalIsForbidden()
    return None


def solvability(task: Task) -> Evidence | None:
    """Why a task that violates no invariant has a plan, however long; None if that is not known."""
    if (reservoir := find_reservoir(task)) is not None:
        cases = (case for case in classic_cases(task, reservoir) if not violated_invariant(case))
        return next(filter(None, map(solvability, cases)), None)
    divisor = math.gcd(*task.capacities) or 1
    # From any start, the jugs can be emptied first; and from empty jugs, the invariants are complete.
    whole = not any(amount % divisor for amount in goal_amounts(task.goal))
    if task.is_classic and whole and not isinstance(task.goal, Amounts):
        return MultiplesAreReachable(divisor=task.amount(divisor))
    return None

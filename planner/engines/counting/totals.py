"""A lower bound on the moves for a goal on the total of some or all jugs, and if possible a plan that attains it.

A *combination* writes the total as a sum of multiples of the capacities and of start levels, such as 6 = 2×9 − 3×4.
Each jugful in it takes about two moves. To *split* it is to share its terms among the jugs that count, so that each
jug's *part* fits in that jug. If no combination that takes at most n moves can be split, then no plan of fills, empties
and pours has n moves or fewer. With tap and drain and every move allowed in every state, a split gives a plan if the
parts can be made in turn, each without the jugs that already hold theirs.
"""

import time
from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np

from jugplan.engines.counting.coefficients import MAX_PARTLY_FULL, CoefficientSpace, partly_full, worth
from jugplan.engines.counting.enumeration import Vectors
from jugplan.engines.counting.integer_programs import Undecided, solve_exactly
from jugplan.engines.counting.one_jug import one_jug_bound
from jugplan.engines.counting.schedule import Schedule, schedule_of
from jugplan.model import Move, Task, Total

_MAX_LISTED = 600_000  # The most ways to write the total that are listed. Listing more takes seconds.
_COST_OF_BLOCK = 125  # Each batch of ways, even an empty one, takes time, so it counts as this many more ways.
_MAX_SPLITS = 30  # The most ways to write a total that we try to share out among the jugs. Each try runs CP-SAT.
_SHORT_PLAN = 8  # For a total that takes up to this many moves, the step-by-step solver is quicker than this file.
_EFFORT = 1.0  # CP-SAT's deterministic seconds for one try at sharing out a total so that no jug overflows.

Parts = list[tuple[int, int]]
"""Pairs of a jug and its final level, in the order in which the plan reaches those levels."""


def worth_splitting(task: Task, lower: int) -> bool:
    """Whether to try sharing the goal's total out among the jugs, when `lower` moves are already proved necessary.

    That seldom raises the bound by much, so it is done only where it can also give a plan: with tap and drain and
    nothing banned or forbidden, and for a plan too long for the step-by-step solver to find quickly.
    """
    return isinstance(task.goal, Total) and task.is_classic and lower > _SHORT_PLAN


def fewest_for_total(task: Task, enough: int, deadline: float) -> int | None:
    """A lower bound on the moves for a total: the fewest fills, pours and empties that any equation for it calls for.

    This ignores whether the jugs can hold the water on the way. The bound is lower if a limit stops the search. None
    means that no sum of capacities and start levels gives the total, so there is no plan.
    """
    lower = 1
    with suppress(Undecided):
        while lower <= enough:
            moves = lower + lower // len(task.jugs) + 1
            if (found := _combinations(task, moves, deadline)) is None:
                return None
            if len(found):
                return max(lower, int(np.abs(found[0]).sum()))
            lower = moves + 1
    return lower


def _counted(task: Task) -> tuple[int, ...]:
    assert isinstance(task.goal, Total)
    return task.goal.counted(task)


def _combinations(task: Task, moves: int, deadline: float) -> Vectors | None:
    """The equations for the goal's total that take at most `moves` moves, best first; None if it has no equation.

    A row counts the moves that fill or empty each jug, by a pour or otherwise, negated if the jug takes water away. For
    a total of 6 = 2×9 − 3×4 in two empty jugs, the 9 has 3 (filled, poured out, filled), and the 4 has -6 (poured full
    and emptied, three times). Raises Undecided if there are too many equations to list.
    """
    assert isinstance(task.goal, Total)
    if len(partly_full(task)) > MAX_PARTLY_FULL:
        raise Undecided
    space = CoefficientSpace(task)
    if not len(origins := space.origins(task.goal.amount)):
        return None
    blocks, count = [origins[:0]], 0
    for lows in space.within(origins - 2 * np.isin(task.jugs, _counted(task)), moves):
        blocks.append(np.clip(0, lows, lows + space.width))
        count += len(lows) + _COST_OF_BLOCK
        if count > _MAX_LISTED or time.monotonic() > deadline:
            raise Undecided
    found = np.concatenate(blocks)
    return found[np.argsort(np.abs(found).sum(axis=1), kind="stable")]


def split_total(task: Task, lower: int, deadline: float) -> tuple[int, tuple[Schedule, ...]]:
    """Raise the bound `lower` while every way to make the goal's total in so many moves would overfill some jug.

    Returns the new bound, and recipes for a plan of exactly that length, or () if none was found.
    """
    with suppress(Undecided):
        # Stop raising the bound at the deadline, or when the sums in CP-SAT's model could overflow 64 bits.
        while time.monotonic() < deadline and max(task.capacities) * (lower + 2) * len(task.jugs) ** 2 < 2**60:
            listed = _combinations(task, lower, deadline)
            ways = [] if listed is None else listed.tolist()
            for way in ways[:_MAX_SPLITS]:
                with suppress(Undecided):
                    if parts := _parts(task, way, lower, in_order=True):
                        phases = _phases(task, parts, lower, deadline)
                        if sum(phase.length for phase in phases) == lower:
                            return lower, phases
            if len(ways) > _MAX_SPLITS or any(_parts(task, way, lower, in_order=False) for way in ways):
                break
            lower += 1
    return lower, ()


def _parts(task: Task, way: list[int], moves: int, *, in_order: bool) -> Parts | None:
    """Find final levels that fit the jugs and add up to the equation `way`, a row from `_combinations`.

    Returns None if that takes more than `moves` moves, and raises Undecided if CP-SAT cannot tell. With `in_order`, it
    must also be possible to reach the levels one by one, without using a jug that already has its final level.

    Jug k's level is the sum over jugs i of `loads[i, k]` × i's capacity, plus i's start level if `starts[i, k]`. The
    extra column k = `outside` stands for the tap, the drain and the jugs that do not count towards the total.
    """
    from ortools.sat.python import cp_model

    model, jugs, counted, outside = cp_model.CpModel(), task.jugs, _counted(task), -1
    cells = list(product(jugs, [*counted, outside]))
    loads = {cell: model.new_int_var(-moves, moves, "") for cell in cells}
    starts = {cell: model.new_bool_var("") for cell in cells}
    sizes = {cell: model.new_int_var(0, moves, "") for cell in cells}
    water = {(i, k): loads[i, k] * task.capacities[i] + starts[i, k] * task.start[i] for i, k in cells}
    for i, k in cells:
        ends_in = i if i in counted else outside
        model.add_abs_equality(sizes[i, k], 2 * loads[i, k] + starts[i, k] - (k == ends_in))
    model.add(sum(sizes.values()) <= 2 * moves)
    levels = {k: sum(water[i, k] for i in jugs) for k in counted}
    for i in jugs:
        model.add(sum(loads[i, k] for k in counted) + loads[i, outside] == 0)
        model.add_exactly_one(starts[i, k] for k in [*counted, outside])
        model.add(water[i, outside] == task.start[i] - worth(task, i, way[i] + (i in counted)))
        if i in counted:
            model.add_linear_constraint(levels[i], 0, task.capacities[i])

    turns = [model.new_int_var(0, len(jugs), "") for _ in jugs]
    if in_order:
        uses = {cell: model.new_bool_var("") for cell in product(jugs, counted)}
        supplies = [model.new_bool_var("") for _ in jugs]
        for (i, k), used in uses.items():
            # Jug i's capacity must be added in every other jug's level that uses it, or subtracted in every one. With
            # both signs, making the levels one by one would take more moves than the model counts.
            model.add(loads[i, k] >= 0).only_enforce_if(supplies[i])
            model.add(loads[i, k] <= (i == k)).only_enforce_if(~supplies[i])
            model.add(water[i, k] == 0).only_enforce_if(~used)
            if i != k:
                model.add(turns[k] < turns[i]).only_enforce_if(used)
            # Using jug i disturbs its start water. So if level k needs that water, k must be the first to use jug i.
            for other in counted if task.start[i] else ():
                if other != k:
                    model.add(turns[k] < turns[other]).only_enforce_if([starts[i, k], uses[i, other]])

    if not (solver := solve_exactly(model, _EFFORT)):
        return None
    return [(jug, solver.value(levels[jug])) for jug in sorted(counted, key=lambda jug: solver.value(turns[jug]))]


def _phases(task: Task, parts: Parts, moves: int, deadline: float) -> tuple[Schedule, ...]:
    """Recipes for the moves that bring each jug to its level in `parts`, or () if one was not found.

    Each jug that ends partly full is solved in turn as a one-jug goal. Then the rest are filled or emptied.
    """
    phases, capacities, levels = [], list(task.capacities), list(task.start)
    for jug, level in parts:
        if 0 < level < capacities[jug]:
            if level != levels[jug]:
                left = replace(task, capacities=tuple(capacities), start=tuple(levels))
                if not (counts := one_jug_bound(left, level, [jug], moves, deadline).counts):
                    return ()
                phases.append(schedule_of(left, counts))
                for other in task.jugs:
                    is_source, is_sink = other in phases[-1].sources, other in phases[-1].sinks
                    levels[other] = 0 if is_source else capacities[other] if is_sink else levels[other]
            # This jug now holds its final level. Pretend that its capacity is 0, so that later moves leave it alone.
            capacities[jug] = levels[jug] = 0
    last = [
        Move.fill(jug) if level else Move.empty(jug) for jug, level in parts if capacities[jug] and levels[jug] != level
    ]
    return (*phases, Schedule(tuple(levels), len(last), (), (), tuple(last), {}))

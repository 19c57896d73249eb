"""A lower bound on the moves for a goal on the total of some or all jugs, and if possible a plan that attains it.

A *combination* writes the total as a sum of multiples of the capacities and of start levels. To *split* it is to share
its terms among the jugs that count, so that each jug's *part* fits in that jug. If no combination of at most n moves
can be split, then no plan has n moves or fewer, under any rules. With tap and drain and nothing banned or forbidden, a
split gives a plan if the parts can be made in turn, each without the jugs that already hold theirs.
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
_COST_OF_BLOCK = 125  # Each array from the lattice search, even an empty one, adds this much towards _MAX_LISTED.
_MAX_SPLITS = 30  # The most ways to write the total that we try to fit into the jugs. Each try runs CP-SAT.
_SHORT_PLAN = 8  # The solver finds a plan of up to this many moves sooner than `split_total` does.
_EFFORT = 1.0  # CP-SAT's deterministic seconds for one try at fitting a total into the jugs.

Parts = list[tuple[int, int]]
"""Pairs of a jug and its final level, in the order in which the plan reaches those levels."""


def worth_splitting(task: Task, lower: int) -> bool:
    """Whether to call `split_total`, when `lower` moves are already proved necessary.

    It seldom raises the bound by much, so it is called only where it can also give a plan: under the classic rules, and
    for a plan too long for the solver to find quickly.
    """
    return isinstance(task.goal, Total) and task.is_classic and lower > _SHORT_PLAN


def fewest_for_total(task: Task, enough: int, deadline: float) -> int | None:
    """A lower bound on the moves: what the cheapest way to write the total needs, whether or not it fits the jugs.

    The bound is lower if a limit stops the listing. None means that no sum of capacities and start levels gives the
    total, so there is no plan.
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
    """The ways to write the total that need at most `moves` moves, cheapest first; None if there is no way at any cost.

    At the start, the total has the coefficient 1 for each jug that counts and 0 for the others. A row holds how far
    each coefficient is from that, so its absolute values add up to its moves. Raises Undecided if there are too many.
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
    """Raise the bound `lower` for as long as no way to write the total in so many moves fits into the jugs.

    Returns the new bound, and schedules with exactly that many moves, or () if none were found.
    """
    with suppress(Undecided):
        # Stop at the deadline, or when the sums in the model of `_parts` could overflow 64 bits.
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
    """Share the terms of `way`, a row of `_combinations`, among the jugs that count, so that each part fits its jug.

    Returns None if that takes more than `moves` moves, and raises Undecided if CP-SAT cannot tell. In the model, jug k
    ends with `loads[i, k]` times the capacity of jug i, plus the start level of i if `starts[i, k]`. With `in_order`,
    it must also be possible to make the parts in turn, each without the jugs that already hold theirs.

    `outside` gets the terms that no part uses. It stands for the tap, the drain and the jugs that do not count.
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
            # Jug i must supply water to all the parts that use it, or take water from all of them. If it did both,
            # making the parts in turn would take more moves than the model counts.
            model.add(loads[i, k] >= 0).only_enforce_if(supplies[i])
            model.add(loads[i, k] <= (i == k)).only_enforce_if(~supplies[i])
            model.add(water[i, k] == 0).only_enforce_if(~used)
            if i != k:
                model.add(turns[k] < turns[i]).only_enforce_if(used)
            for other in counted if task.start[i] else ():  # Only the first part to use jug i can get its start water.
                if other != k:
                    model.add(turns[k] < turns[other]).only_enforce_if([starts[i, k], uses[i, other]])

    if not (solver := solve_exactly(model, _EFFORT)):
        return None
    return [(jug, solver.value(levels[jug])) for jug in sorted(counted, key=lambda jug: solver.value(turns[jug]))]


def _phases(task: Task, parts: Parts, moves: int, deadline: float) -> tuple[Schedule, ...]:
    """Schedules that bring the jugs to the levels in `parts`, or () if one was not found.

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
            # This jug now holds its final level. With capacity 0, later schedules leave it alone.
            capacities[jug] = levels[jug] = 0
    last = [
        Move.fill(jug) if level else Move.empty(jug) for jug, level in parts if capacities[jug] and levels[jug] != level
    ]
    return (*phases, Schedule(tuple(levels), len(last), (), (), tuple(last), {}))

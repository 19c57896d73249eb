"""Counting for totals: combine the capacities into the total, and split that among the jugs so that each part fits.

If no combination within some number of moves can be split, no plan is that short, whatever is banned or forbidden.
Under classic rules the bound is attained if the parts can be made one after another, with no jug needed
again once it holds its part.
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

_MAX_LISTED = 600_000  # Listing more combinations than this takes seconds.
_COST_OF_BLOCK = 125  # A block of the lattice search, even an empty one, counts as this many.
_MAX_SPLITS = 30  # Each combination that is tried takes an integer program.
_SHORT_PLAN = 8  # Up to this length the step model finds a plan sooner than the integer program.
_EFFORT = 1.0  # CP-SAT's deterministic seconds for each program. More settles harder splits, but delays the next.

Parts = list[tuple[int, int]]
"""Each jug with its final level, in the order in which they are made."""


def worth_splitting(task: Task, lower: int) -> bool:
    """Splitting seldom raises the bound by much, so it is used only where its schedules are a legal plan."""
    return isinstance(task.goal, Total) and task.is_classic and lower > _SHORT_PLAN


def fewest_for_total(task: Task, enough: int, deadline: float) -> int | None:
    """The fewest moves that any combination needs, or a lower number if there are too many to list.

    None means that no combination gives the total.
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


def _combinations(task: Task, moves: int, deadline: float) -> Vectors | None:
    """The ways to make the total within so many moves, cheapest first, as coefficients less 1. Raises Undecided."""
    assert isinstance(task.goal, Total)
    if len(partly_full(task)) > MAX_PARTLY_FULL:
        raise Undecided
    space = CoefficientSpace(task)
    if not len(origins := space.origins(task.goal.amount)):
        return None
    blocks, count = [origins[:0]], 0
    for lows in space.within(origins - 2, moves):
        blocks.append(np.clip(0, lows, lows + space.width))
        count += len(lows) + _COST_OF_BLOCK
        if count > _MAX_LISTED or time.monotonic() > deadline:
            raise Undecided
    found = np.concatenate(blocks)
    return found[np.argsort(np.abs(found).sum(axis=1), kind="stable")]


def split_total(task: Task, lower: int, deadline: float) -> tuple[int, tuple[Schedule, ...]]:
    """Raise the proved bound `lower` if possible, and look for schedules that attain the result."""
    with suppress(Undecided):
        # The second test keeps the integer program's sums within 64 bits.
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
    """Split one combination, or return None if that is impossible. Raises Undecided.

    Jug k ends with `loads[i, k]` times the capacity of jug i, and with the start water of i if `starts[i, k]`.
    With `in_order`, the parts must also be such that they can be made one after another.
    """
    from ortools.sat.python import cp_model

    model, jugs, outside = cp_model.CpModel(), task.jugs, -1
    cells = list(product(jugs, [*jugs, outside]))
    loads = {cell: model.new_int_var(-moves, moves, "") for cell in cells}
    starts = {cell: model.new_bool_var("") for cell in cells}
    sizes = {cell: model.new_int_var(0, moves, "") for cell in cells}
    water = {(i, k): loads[i, k] * task.capacities[i] + starts[i, k] * task.start[i] for i, k in cells}
    for i, k in cells:
        model.add_abs_equality(sizes[i, k], 2 * loads[i, k] + starts[i, k] - (i == k))
    model.add(sum(sizes.values()) <= 2 * moves)
    levels = [sum(water[i, k] for i in jugs) for k in jugs]
    for i in jugs:
        model.add(sum(loads[i, k] for k in jugs) + loads[i, outside] == 0)
        model.add_exactly_one(starts[i, k] for k in [*jugs, outside])
        model.add(water[i, outside] == task.start[i] - worth(task, i, way[i] + 1))
        model.add_linear_constraint(levels[i], 0, task.capacities[i])

    turns = [model.new_int_var(0, len(jugs), "") for _ in jugs]
    if in_order:
        uses = {cell: model.new_bool_var("") for cell in product(jugs, jugs)}
        supplies = [model.new_bool_var("") for _ in jugs]
        for (i, k), used in uses.items():
            # A jug is a source in every part or a sink in every part. Otherwise the parts could not be made in turn.
            model.add(loads[i, k] >= 0).only_enforce_if(supplies[i])
            model.add(loads[i, k] <= (i == k)).only_enforce_if(~supplies[i])
            model.add(water[i, k] == 0).only_enforce_if(~used)
            if i != k:
                model.add(turns[k] < turns[i]).only_enforce_if(used)
            for other in jugs if task.start[i] else ():  # The start water goes to the first part that uses the jug.
                if other != k:
                    model.add(turns[k] < turns[other]).only_enforce_if([starts[i, k], uses[i, other]])

    if not (solver := solve_exactly(model, _EFFORT)):
        return None
    return [(jug, solver.value(levels[jug])) for jug in sorted(jugs, key=lambda jug: solver.value(turns[jug]))]


def _phases(task: Task, parts: Parts, moves: int, deadline: float) -> tuple[Schedule, ...]:
    """Make each partly full jug's part by the one-jug bound, then fill or empty the other jugs."""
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
            capacities[jug] = levels[jug] = 0  # Later parts must not use this jug.
    last = [
        Move.fill(jug) if level else Move.empty(jug) for jug, level in parts if capacities[jug] and levels[jug] != level
    ]
    return (*phases, Schedule(tuple(levels), len(last), (), (), tuple(last), {}))

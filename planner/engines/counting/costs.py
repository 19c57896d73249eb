"""Counting for a cost other than moves. The lattice search knows only moves, so this solves the count model."""

from collections.abc import Generator

from jugplan.engines.counting.coefficients import NetCoefficients
from jugplan.engines.counting.schedule import Schedule, schedule_of
from jugplan.model import Options, Task
from jugplan.model.events import LowerBound
from jugplan.solving.count_costs import BoundOnCost, least_cost_counts
from jugplan.solving.evidence import combination_of


def cheapest_schedule(task: Task, fewest: int, most: int) -> Generator[LowerBound, None, tuple[Schedule, ...]]:
    """Bound the cost of a classic task. Returns the cheapest counts' schedule, if they have one within `most` moves."""
    for found in least_cost_counts(task, Options(), fewest, "counting"):
        if isinstance(found, BoundOnCost):
            yield found.bound
            if found.counts and found.counts.moves <= most and (combination := combination_of(task, found.counts)):
                return (schedule_of(task, NetCoefficients(combination.jug, combination.coefficients)),)
    return ()

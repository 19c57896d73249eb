"""Counting for a cost other than moves, such as the water poured.

The lattice search can minimise only moves, so this file has CP-SAT minimise the cost of the operator counts.
"""

from collections.abc import Generator

from jugplan.engines.counting.coefficients import NetCoefficients
from jugplan.engines.counting.schedule import Schedule, schedule_of
from jugplan.model import Options, Task
from jugplan.model.events import LowerBound
from jugplan.solving.count_costs import BoundOnCost, least_cost_counts
from jugplan.solving.evidence import combination_of


def cheapest_schedule(task: Task, fewest: int, most: int) -> Generator[LowerBound, None, tuple[Schedule, ...]]:
    """Yield a lower bound on the cost, for a task with tap and drain that needs at least `fewest` moves.

    Returns the schedule of the cheapest operator counts, or () if they have none of at most `most` moves.
    """
    for found in least_cost_counts(task, Options(), fewest, "counting"):
        if isinstance(found, BoundOnCost):
            yield found.bound
            if found.counts and found.counts.moves <= most and (combination := combination_of(task, found.counts)):
                return (schedule_of(task, NetCoefficients(combination.jug, combination.coefficients)),)
    return ()

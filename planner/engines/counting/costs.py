"""Find the equation for the goal, such as 6 = 2×9 − 3×4, that is best for a cost such as the water poured.

The other methods in this package can minimise only moves, so this one uses CP-SAT.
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

    Returns a recipe for a plan meant to cost that little, or () if none was found with at most `most` moves.
    """
    for found in least_cost_counts(task, Options(), fewest, "counting"):
        if isinstance(found, BoundOnCost):
            yield found.bound
            if found.counts and found.counts.moves <= most and (combination := combination_of(task, found.counts)):
                return (schedule_of(task, NetCoefficients(combination.jug, combination.coefficients)),)
    return ()

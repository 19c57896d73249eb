"""Counting: a lattice search for the cheapest way to combine the capacities, and the schedule that pours it.

It reaches longer plans and more jugs than the solver, for a goal on one jug or a total.
"""

from collections.abc import Iterator

from jugplan.arithmetic.invariants import violated_invariant
from jugplan.arithmetic.scaling import one_jug_goals, scaled
from jugplan.engines.engine import Engine
from jugplan.model import Budget, Options, Task, Total
from jugplan.model.events import Event, LowerBound, PlanFound, Solvable, Unsolvable

_LONG_PLAN = 100
"""For a shorter plan, a cost other than moves is left to the solver, which saves loading CP-SAT twice."""
_SHARE_OF_TIME = 0.6
"""Regression starts when counting ends, and gets the rest."""


def count(task: Task, options: Options, budget: Budget) -> Iterator[Event]:
    from jugplan.engines.counting.bound import counting_bound
    from jugplan.engines.counting.schedule import plan_of

    task = scaled(task)
    bound = counting_bound(task, options.max_moves, budget.share(_SHARE_OF_TIME).deadline)
    if bound.moves is None:
        yield Unsolvable(bound.evidence)
        return
    yield LowerBound(bound.moves, bound.evidence)
    if bound.attained:
        yield Solvable(bound.attained)
        if bound.moves > options.max_moves:
            return
        phases = bound.phases
        if not task.objective.counts_moves and task.is_classic and bound.moves >= _LONG_PLAN:
            from jugplan.engines.counting.costs import cheapest_schedule

            phases = (yield from cheapest_schedule(task, bound.moves, options.max_moves)) or phases
        yield PlanFound(plan_of(task, phases), "counting")


def _supports(task: Task, options: Options) -> bool:
    has_schedule = len(one_jug_goals(task)) == 1 or (isinstance(task.goal, Total) and task.is_classic)
    return options.bounds and has_schedule and not violated_invariant(task)


ENGINE = Engine(name="counting", family="solver", supports=_supports, run=count)

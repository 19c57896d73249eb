"""The counting engine writes the goal as the cheapest combination of the capacities, such as 6 = 2×9 − 3×4.

It then turns that into fills, pours and empties. For a goal on one jug or a total, it reaches longer plans and more
jugs than the solver.
"""

from collections.abc import Iterator

from jugplan.arithmetic.invariants import violated_invariant
from jugplan.arithmetic.reservoir import classic_cases, find_reservoir
from jugplan.arithmetic.scaling import one_jug_goals, scaled
from jugplan.engines.engine import HEAD_START, Engine
from jugplan.model import Budget, Options, Task, Total
from jugplan.model.events import Event, LowerBound, PlanFound, Solvable, Unsolvable, Working

_LONG_PLAN = 100
"""This engine minimises a cost other than moves only if every plan needs at least this many moves. The `solver` engine
finds shorter plans quickly enough, so for those it is not worth loading CP-SAT in this process too."""
_SHARE_OF_TIME = 0.6
"""This engine may use this share of the time limit. The rest is for the engine that waits for it, `regression`."""


def count(task: Task, options: Options, budget: Budget) -> Iterator[Event]:
    from jugplan.engines.counting.bound import counting_bound
    from jugplan.engines.counting.schedule import plan_of

    yield Working()
    task = scaled(task)
    bound = counting_bound(task, options.max_moves, budget.share(_SHARE_OF_TIME).deadline, quick=bool(budget.steps))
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
    has_schedule = len(one_jug_goals(task)) == 1
    if isinstance(task.goal, Total) and not has_schedule:
        reservoir = find_reservoir(task)
        has_schedule = task.is_classic if reservoir is None else bool(classic_cases(task, reservoir))
    return options.bounds and has_schedule and not violated_invariant(task)


ENGINE = Engine(
    name="counting",
    family="solver",
    supports=_supports,
    run=count,
    delay=HEAD_START,
    # If the best plan exceeds the limit on moves, other engines report just "too long". This one can find its length.
    can_improve_answer=lambda found: found.is_solvable and not found.has_short_plan,
    # If the user names an encoding, the plan must come from that encoding. This engine can then help only by proving
    # that no plan is short enough, so it stops once any engine has found a plan within the limit on moves.
    stands_aside=lambda now: now.found.options.solver_only and now.found.has_short_plan,
)

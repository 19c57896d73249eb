"""The regression engine searches from both the goal and the start until the two searches meet, and then finds a plan.

It searches *patterns* such as "jugs 0 and 2 hold 7 together", each of which stands for many states. It solves puzzles
with no tap or drain, and goals on several jugs, where the solver's lower bound is many moves too low.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from jugplan.arithmetic.scaling import scaled
from jugplan.engines.engine import HEAD_START, Engine, Situation
from jugplan.model import Budget, Options, Task
from jugplan.model.events import Event, PlanFound, Working

_WORK_BETWEEN_REPORTS = 25_000
"""The search works for roughly this many microseconds between progress reports, because each report takes time too."""
_REPORTS_WITHOUT_DRAIN = 400
"""The search for a plan that never uses the drain gives up after this many progress reports: five to ten seconds."""
_SHARE_OF_MEMORY = 0.75
"""This engine may use this share of the memory limit, and leaves the rest to the engines that run beside it."""


def regress(task: Task, options: Options, budget: Budget) -> Iterator[Event]:
    """Report a plan of fewest moves, or a proof that there is no plan.

    If the cost is water drawn or wasted, a plan that never empties a jug is likely to be cheap, so it is tried first.
    """
    yield Working()
    task, megabytes = scaled(task), _SHARE_OF_MEMORY * budget.megabytes
    if _gains_without_drain(task):
        # Try the puzzle with its drain removed. A plan for that is also a plan for the real puzzle, but its lower
        # bounds may be too high for the real one, so pass on only a plan.
        thrifty = replace(task, moves=tuple(move for move in task.moves if move.kind != "empty"))
        for event in islice(_findings(thrifty, options.max_moves, megabytes), _REPORTS_WITHOUT_DRAIN):
            yield event if isinstance(event, PlanFound) else Working()
            if isinstance(event, PlanFound):
                return
    yield from _findings(task, options.max_moves, megabytes, budget.steps)


def _gains_without_drain(task: Task) -> bool:
    """Whether it is worth looking first for a plan that never empties a jug, because fills or empties cost water.

    Such a plan wastes no water, and draws no more than the jugs hold together.
    """
    charged = {move.kind for move in task.moves if task.rate(move)}
    return task.can_empty and bool(charged) and "pour" not in charged


def _findings(task: Task, max_moves: int, megabytes: float, steps: int | None = None) -> Iterator[Event]:
    from jugplan.engines.regression.search import Regression

    search, reported = Regression(task, megabytes), None
    try:
        while not search.finished and not (reported and reported.moves > max_moves):
            answer = search.advance(steps or _WORK_BETWEEN_REPORTS)
            yield Working(patterns=search.patterns)
            if search.bound and search.bound is not reported:
                yield (reported := search.bound)
            if answer:
                yield answer
    finally:
        search.close()


def _stands_aside(now: Situation) -> bool:
    found = now.found
    if not found.has_short_plan:
        return False
    # Some engine has found a plan, so one exists. If the user accepts only the solver's plan, ours would add nothing.
    if found.options.solver_only:
        return True
    if found.task.objective.counts_moves:
        return False
    # This engine cannot prove a plan cheapest for a cost such as water drawn. It goes on only if it may find a cheap
    # plan without the drain, which can be shown if time runs out before any engine has proved the answer.
    return found.is_settled or not _gains_without_drain(found.task)


ENGINE = Engine(
    name="regression",
    family="solver",
    supports=lambda task, options: options.bounds,
    run=regress,
    delay=HEAD_START,
    follows="counting",  # Let the counting engine go first: on puzzles that suit it, it is nearly always quicker.
    stands_aside=_stands_aside,
)

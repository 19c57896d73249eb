"""Regression: search over patterns of levels from both the goal and the start, and then for a plan between them.

It reaches sealed jugs, and goals on several jugs, where the operator counts fall many moves short.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from jugplan.arithmetic.scaling import scaled
from jugplan.engines.engine import Engine
from jugplan.model import Budget, Options, Task
from jugplan.model.events import Event, PlanFound, Working

_WORK_BETWEEN_REPORTS = 25_000
"""In rough microseconds. Each report waits for the parent process."""
_REPORTS_WITHOUT_DRAIN = 400
"""The search for a plan with no drain gives up after this many, which take five to ten seconds."""
_SHARE_OF_MEMORY = 0.75
"""The other engines share the limit."""


def regress(task: Task, options: Options, budget: Budget) -> Iterator[Event]:
    """A plan of fewest moves, or a proof that there is none. Where water is dear, first look for one that saves it."""
    task, megabytes = scaled(task), _SHARE_OF_MEMORY * budget.megabytes
    if gains_without_drain(task):
        # Such a plan wastes nothing, and draws no more than the jugs hold. Its bounds do not hold for the real task.
        thrifty = replace(task, moves=tuple(move for move in task.moves if move.kind != "empty"))
        for event in islice(_findings(thrifty, options.max_moves, megabytes), _REPORTS_WITHOUT_DRAIN):
            yield event if isinstance(event, PlanFound) else Working()
            if isinstance(event, PlanFound):
                return
    yield from _findings(task, options.max_moves, megabytes)


def gains_without_drain(task: Task) -> bool:
    """Whether water is paid for as it enters or leaves, and not as it is poured."""
    charged = {move.kind for move in task.moves if task.rate(move)}
    return task.can_empty and bool(charged) and "pour" not in charged


def _findings(task: Task, max_moves: int, megabytes: float) -> Iterator[Event]:
    from jugplan.engines.regression.search import Regression

    search, reported = Regression(task, megabytes), None
    try:
        while not search.finished and not (reported and reported.moves > max_moves):
            answer = search.advance(_WORK_BETWEEN_REPORTS)
            yield Working(patterns=search.patterns)
            if search.bound and search.bound is not reported:
                yield (reported := search.bound)
            if answer:
                yield answer
    finally:
        search.close()


ENGINE = Engine(name="regression", family="solver", supports=lambda task, options: options.bounds, run=regress)

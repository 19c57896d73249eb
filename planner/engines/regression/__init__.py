"""Regression: search over patterns of levels from both the goal and the start, and then for a plan between them.

It reaches sealed jugs, and goals on several jugs, where the operator counts fall many moves short.
"""

from collections.abc import Iterator

from jugplan.arithmetic.scaling import scaled
from jugplan.engines.engine import Engine
from jugplan.model import Budget, Options, Task
from jugplan.model.events import Event, Working

_WORK_BETWEEN_REPORTS = 25_000
"""In rough microseconds. Each report waits for the parent process."""
_SHARE_OF_MEMORY = 0.75
"""The other engines share the limit."""


def regress(task: Task, options: Options, budget: Budget) -> Iterator[Event]:
    from jugplan.engines.regression.search import Regression

    search, reported = Regression(scaled(task), _SHARE_OF_MEMORY * budget.megabytes), None
    try:
        while not search.finished:
            answer = search.advance(_WORK_BETWEEN_REPORTS)
            yield Working(patterns=search.patterns)
            if search.bound and search.bound is not reported:
                yield (reported := search.bound)
            if answer:
                yield answer
            if reported and reported.moves > options.max_moves:
                return
    finally:
        search.close()


ENGINE = Engine(name="regression", family="solver", supports=lambda task, options: options.bounds, run=regress)

"""The reference's exhaustive search: breadth-first for fewest moves, and Dijkstra's for least water."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from jugplan.engines.engine import Engine
from jugplan.model import Budget, Evidence, Options, Plan, Task
from jugplan.model.events import Event, LowerBound, PlanFound, Unsolvable, Working
from jugplan.model.wording import counted
from jugplan.reference.rules import meets_goal
from jugplan.reference.search import Parents, best_first, plan_to

_QUICK_STEPS = 60_000
_REPORT_SECONDS = 0.025
"""A worker pauses until its parent has read each report, so it reports no more often than this."""
_WIDE_LAYER = 200
"""With layers this large on average, the vectorised search is quicker than the plain one."""


@dataclass(frozen=True, kw_only=True)
class Search(Evidence):
    by: str = "bfs"

    def explain(self, task: Task) -> str:
        method = "breadth-first search" if task.objective.counts_moves else "Dijkstra search"
        scope = "" if self.within is None else f" of at most {counted(self.within, 'move')}"
        return f"the reference's exhaustive {method} ruled out every better plan{scope}"


@dataclass(frozen=True, kw_only=True)
class Exhaustion(Evidence):
    by: str = "bfs"
    states: int

    def explain(self, task: Task) -> str:
        return f"every reachable state was visited ({self.states:,} in all), and none meets the goal"


class _Report(NamedTuple):
    states: int
    bound: int
    finished: bool = False
    plan: Plan | None = None


def search_briefly(task: Task, options: Options, budget: Budget) -> Iterator[Event]:
    """This settles most puzzles, which then need no worker for the search."""
    for report in _search_plainly(task):
        if report.finished or report.states * len(task.moves) >= _QUICK_STEPS or budget.expired:
            yield from _events(task, report)
            return


def search(task: Task, options: Options, budget: Budget) -> Iterator[Event]:
    due = 0.0
    for report in _search(task):
        if report.finished or time.monotonic() >= due:
            yield from _events(task, report)
            due = time.monotonic() + _REPORT_SECONDS


def claims(task: Task, cost: int, plan: Plan | None, evidence: Evidence) -> Iterator[Event]:
    """The claims that no plan costs less than `cost`, and that `plan`, if there is one, is best."""
    if task.objective.counts_moves:
        yield LowerBound(cost, evidence)
    else:
        yield LowerBound(len(plan or ()), evidence, cost=cost)
    if plan is not None:
        yield PlanFound(plan, evidence.by)


def _events(task: Task, report: _Report) -> Iterator[Event]:
    if report.finished and report.plan is None:
        yield Unsolvable(Exhaustion(states=report.states))
    else:
        yield from claims(task, report.bound, report.plan, Search())
    yield Working(states=report.states)


def _search(task: Task) -> Iterator[_Report]:
    """Search plainly, but start again with the vectorised search if the layers turn out to be wide."""
    fits_64_bits = task.objective.counts_moves and math.prod(capacity + 1 for capacity in task.capacities) < 2**63
    for report in _search_plainly(task):
        yield report
        if report.finished:
            return
        if fits_64_bits and report.states > _WIDE_LAYER * report.bound:
            break

    from jugplan.reference.vectorised import LayeredSearch

    layered = LayeredSearch(task)
    for _ in layered.steps():
        yield _Report(layered.states, layered.depth)
    yield _Report(layered.states, layered.depth, finished=True, plan=layered.plan)


def _search_plainly(task: Task) -> Iterator[_Report]:
    parents: Parents = {}
    interval = 1 + 12_000 // (len(task.moves) + 1)
    for visited, (cost, state) in enumerate(best_first(task, parents), start=1):
        if meets_goal(task, state):
            yield _Report(len(parents), cost, finished=True, plan=plan_to(task, parents, state))
            return
        if visited % interval == 0:
            yield _Report(len(parents), cost)
    yield _Report(len(parents), 0, finished=True)


ENGINE = Engine(
    name="search",
    family="reference",
    supports=lambda task, options: options.cross_check != "off",
    quick_run=search_briefly,
    run=search,
)

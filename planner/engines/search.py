"""The reference's exhaustive search: breadth-first for fewest moves, and Dijkstra's for other costs."""

import math
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from jugplan.engines.engine import Engine
from jugplan.model import Budget, Evidence, Options, Plan, Task
from jugplan.model.assumptions import NOTHING, ORDINARY_MOVES
from jugplan.model.events import Event, LowerBound, PlanFound, Unsolvable, Working
from jugplan.model.wording import counted
from jugplan.reference.rules import meets_goal
from jugplan.reference.search import Parents, Route, best_routes, breadth_first, plan_to

_QUICK_STEPS = 60_000
_PLAIN_TURN = 12_000
"""Moves tried between two reports of the plain search."""
_REPORT_SECONDS = 0.025
"""A worker pauses until its parent has read each report, so it reports no more often than this."""
_WIDE_LAYER = 100
"""A round of numpy's that finds this many states is quicker than the plain loop."""
_NUMPY_TURN = 40
"""Rounds in a turn. More speed up wide searches with many free moves, and slow down a long, narrow way to the goal."""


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
    bound: tuple[int, int]
    """No plan is better than this cost and number of moves."""
    plan: Plan | None = None
    """A plan that this search has just found, or at the end the best one."""
    finished: bool = False


def search_briefly(task: Task, options: Options, budget: Budget) -> Iterator[Event]:
    """This settles most puzzles, which then need no worker for the search."""
    for report in _search_plainly(task):
        if report.finished or report.states * len(task.moves) >= _QUICK_STEPS or budget.expired:
            yield from _events(task, report)
            return


def search(task: Task, options: Options, budget: Budget) -> Iterator[Event]:
    due, bound = 0.0, (0, 0)
    for report in _search(task):
        bound = max(bound, report.bound)
        if report.finished or report.plan or time.monotonic() >= due:
            yield from _events(task, report._replace(bound=bound))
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
        yield from claims(task, report.bound[0], report.plan if report.finished else None, Search())
        if report.plan and not report.finished:
            yield PlanFound(report.plan, Search.by)
    yield Working(states=report.states)


def _suits_numpy(task: Task) -> bool:
    return ORDINARY_MOVES.holds_for(task) and math.prod(capacity + 1 for capacity in task.capacities) < 2**63


def _search(task: Task) -> Iterator[_Report]:
    """The plain search and numpy's take turns, so that numpy does the work only where layers are wide.

    numpy keeps the turn while its bound is no lower. Otherwise its turn is short, and shorter if its rounds are narrow.
    Even wide rounds do not show that it is the quicker, since they may go to states that cost more than the best plan.
    """
    with_numpy, states = _search_with_numpy(task) if _suits_numpy(task) else iter(()), 0
    for plain in _search_plainly(task):
        yield plain
        if plain.finished:
            return
        for rounds, report in enumerate(with_numpy, start=1):
            yield report
            if report.finished:
                return
            is_narrow = report.states - states < _WIDE_LAYER * rounds
            if report.bound < plain.bound and (is_narrow or rounds >= _NUMPY_TURN):
                states = report.states
                break


def _search_with_numpy(task: Task) -> Iterator[_Report]:
    from jugplan.reference.vectorised import CostSearch, LayeredSearch

    arrays, reported = LayeredSearch(task) if task.objective.counts_moves else CostSearch(task), None
    with suppress(OverflowError):  # The plain search then goes on alone.
        for _ in arrays.steps():
            yield _Report(arrays.states, arrays.bound, None if arrays.plan is reported else arrays.plan)
            reported = arrays.plan
        yield _Report(arrays.states, arrays.bound, arrays.plan, finished=True)


def _search_plainly(task: Task) -> Iterator[_Report]:
    interval = 1 + _PLAIN_TURN // (len(task.moves) + 1)
    return (_search_by_moves if task.objective.counts_moves else _search_by_cost)(task, interval)


def _search_by_moves(task: Task, interval: int) -> Iterator[_Report]:
    parents: Parents = {}
    for visited, (depth, state) in enumerate(breadth_first(task, parents), start=1):
        if meets_goal(task, state):
            yield _Report(visited, (depth, depth), plan_to(task, parents, state), finished=True)
            return
        if visited % interval == 0:
            yield _Report(visited, (depth, depth))
    yield _Report(visited, (0, 0), finished=True)


def _search_by_cost(task: Task, interval: int) -> Iterator[_Report]:
    best: Route | None = None
    reported = None

    def note_goal(route: Route) -> None:
        nonlocal best
        if meets_goal(task, route.state) and (best is None or route < best):
            best = route

    for visited, route in enumerate(best_routes(task, None, note_goal), start=1):
        if route is best:
            yield _Report(visited, route[:2], route.plan, finished=True)
            return
        if visited % interval == 0:
            yield _Report(visited, route[:2], best.plan if best and best is not reported else None)
            reported = best
    yield _Report(visited, (0, 0), finished=True)


ENGINE = Engine(
    name="search",
    family="reference",
    assumes=NOTHING,
    supports=lambda task, options: options.cross_check != "off",
    quick_run=search_briefly,
    run=search,
)

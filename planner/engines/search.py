"""The exhaustive search that checks the other engines: breadth-first for fewest moves, Dijkstra's for other costs."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from jugplan.engines.engine import Engine, Situation
from jugplan.model import Budget, Evidence, Options, Plan, Task
from jugplan.model.assumptions import NOTHING
from jugplan.model.events import Event, LowerBound, PlanFound, Unsolvable, Working
from jugplan.model.wording import counted
from jugplan.reference.rules import can_be_packed, meets_goal
from jugplan.reference.search import Parents, Route, best_routes, breadth_first, plan_to

AUTO_STATES = 100_000
"""After this many states, a breadth-first search is too large to wait for if the answer is already proved."""
_AUTO_MOVES_TRIED = 400_000
"""A search by cost is slower, so it counts as large once its states × the number of possible moves exceeds this."""
_QUICK_STEPS = 60_000
"""The quick run, in the caller's process, gives up when it has tried about this many moves."""
_PLAIN_TURN = 12_000
"""The search in plain Python tries about this many moves in each of its turns, and then reports."""
_REPORT_SECONDS = 0.025
"""A worker pauses until its parent has read each report, so it reports no more often than this."""
_WIDE_LAYER = 100
"""The numpy search expands states in batches, or *rounds*. It beats plain Python if each finds this many new states."""
_NUMPY_TURN = 40
"""While the numpy search has the weaker lower bound, it expands at most this many batches of states in a turn.

A longer turn helps where many moves cost nothing, and slows down a puzzle whose states form one long chain.
"""


@dataclass(frozen=True, kw_only=True)
class Search(Evidence):
    by: str = "bfs"

    def explain(self, task: Task) -> str:
        scope = "" if self.within is None else f" of at most {counted(self.within, 'move')}"
        return f"the reference's {task.objective.search_proof}{scope}"


@dataclass(frozen=True, kw_only=True)
class Exhaustion(Evidence):
    by: str = "bfs"
    states: int

    def explain(self, task: Task) -> str:
        return f"every reachable state was visited ({self.states:,} in all), and none meets the goal"


class _Report(NamedTuple):
    states: int
    bound: tuple[int, int]
    """A lower bound on the best plan, as its cost and then its number of moves."""
    plan: Plan | None = None
    """A better plan that the search has just found. In the last report, it is the best plan, if there is any."""
    finished: bool = False


def search_briefly(task: Task, options: Options, budget: Budget) -> Iterator[Event]:
    """Search for a few hundredths of a second. That is enough for most small puzzles, and saves starting a worker."""
    for report in _search_plainly(task):
        if report.finished or report.states * len(task.moves) >= _QUICK_STEPS or budget.expired:
            yield from _events(task, report)
            return


def search(task: Task, options: Options, budget: Budget) -> Iterator[Event]:
    yield Working()
    due, bound = 0.0, (0, 0)
    for report in _search(task):
        bound = max(bound, report.bound)
        if report.finished or report.plan or time.monotonic() >= due:
            yield from _events(task, report._replace(bound=bound))
            due = time.monotonic() + _REPORT_SECONDS


def claims(task: Task, cost: int, plan: Plan | None, evidence: Evidence) -> Iterator[Event]:
    """Yield `cost` as a lower bound on the cost of every plan, and then `plan`, which must be optimal, if given."""
    if task.objective.counts_moves:
        yield LowerBound(cost, evidence)
    else:
        yield LowerBound(len(plan or ()), evidence, cost=cost)
    if plan is not None:
        yield PlanFound(plan, evidence.by)


def _events(task: Task, report: _Report) -> Iterator[Event]:
    # Report the number of states first, because the solve may end as soon as it gets a bound or a plan.
    yield Working(states=report.states)
    if report.finished and report.plan is None:
        yield Unsolvable(Exhaustion(states=report.states))
    else:
        yield from claims(task, report.bound[0], report.plan if report.finished else None, Search())
        if report.plan and not report.finished:
            yield PlanFound(report.plan, Search.by)


def _search(task: Task) -> Iterator[_Report]:
    """Run two searches in turns, one in plain Python and one with numpy, until either finishes.

    numpy is far quicker if each depth has thousands of states, and far slower if it has two or three, as with two jugs.
    We cannot tell which beforehand. So the numpy search goes on while its lower bound is at least as high as the plain
    search's. Otherwise it gets only a short turn after each of the plain search's turns.
    """
    with_numpy, states = _search_with_numpy(task) if can_be_packed(task) else iter(()), 0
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
    with suppress(OverflowError):  # If the costs outgrow 64 bits, the plain search goes on alone.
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


def _stands_aside(now: Situation) -> bool:
    found = now.found
    if found.options.cross_check == "full":
        return False
    # The arithmetic engine answers at once. Starting a worker only to check that answer would keep the user waiting.
    if found.has_answer("arithmetic"):
        return True
    by_moves = found.task.objective.counts_moves
    is_large = found.states >= AUTO_STATES if by_moves else found.states * len(found.task.moves) > _AUTO_MOVES_TRIED
    if found.is_settled:
        # A large search may never finish. It must not delay a proved answer, so it stops once it is running alone.
        has_company = "search" in now.running and len(now.running) > 1
        return is_large and not has_company
    if not by_moves:  # For a cost such as water drawn, this search is often the only engine that can prove the answer.
        return False
    if is_large and "regression" in now.running:
        # This search and regression each rule out one plan length after another. Once behind, it seldom catches up.
        return found.fewest_moves("search") < found.fewest_moves("regression")
    # If the user names an encoding and the solver has given up, the search helps only by showing that there is no plan.
    return found.options.solver_only and found.is_solvable and "solver" not in now.remaining


ENGINE = Engine(
    name="search",
    family="reference",
    assumes=NOTHING,
    supports=lambda task, options: options.cross_check != "off",
    quick_run=search_briefly,
    run=search,
    stands_aside=_stands_aside,
)

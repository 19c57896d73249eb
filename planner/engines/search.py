"""The reference's exhaustive search: breadth-first for fewest moves, and Dijkstra's for other costs."""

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
"""Once the puzzle is settled, the user waits for a breadth-first search only until it has seen this many states."""
_AUTO_MOVES_TRIED = 400_000
"""The same limit for a search by cost. That search is slower for each state, so its limit is on states times moves."""
_QUICK_STEPS = 60_000
"""The quick run, in the caller's process, gives up when it has tried about this many moves."""
_PLAIN_TURN = 12_000
"""The search in plain Python tries about this many moves in each of its turns, and then reports."""
_REPORT_SECONDS = 0.025
"""A worker pauses until its parent has read each report, so it reports no more often than this."""
_WIDE_LAYER = 100
"""numpy is quicker than plain Python only if each of its rounds finds at least this many new states."""
_NUMPY_TURN = 40
"""While numpy's search is behind the plain one, its turn has at most this many rounds.

More rounds help where many moves are free, and slow down a puzzle whose states form one long chain.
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
    """The claims that no plan costs less than `cost`, and that `plan`, if there is one, is best."""
    if task.objective.counts_moves:
        yield LowerBound(cost, evidence)
    else:
        yield LowerBound(len(plan or ()), evidence, cost=cost)
    if plan is not None:
        yield PlanFound(plan, evidence.by)


def _events(task: Task, report: _Report) -> Iterator[Event]:
    yield Working(states=report.states)  # This comes first, because the solve may end as soon as it has a claim.
    if report.finished and report.plan is None:
        yield Unsolvable(Exhaustion(states=report.states))
    else:
        yield from claims(task, report.bound[0], report.plan if report.finished else None, Search())
        if report.plan and not report.finished:
            yield PlanFound(report.plan, Search.by)


def _search(task: Task) -> Iterator[_Report]:
    """Run two searches in turns, one in plain Python and one with numpy, until either finishes.

    numpy is far quicker if each move reaches thousands of new states, and far slower if it reaches two or three, as
    with two jugs. Which it will be is not known beforehand. So the search with the higher lower bound does the work:
    numpy goes on while it is level or ahead, and otherwise gets a few rounds after each of the plain search's turns.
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
    if found.has_answer("arithmetic"):  # An invariant answers at once, and is not worth holding up for a worker.
        return True
    by_moves = found.task.objective.counts_moves
    is_large = found.states >= AUTO_STATES if by_moves else found.states * len(found.task.moves) > _AUTO_MOVES_TRIED
    if found.is_settled:
        # A large search may never finish, so it goes on only while the user is waiting for another engine anyway.
        has_company = "search" in now.running and len(now.running) > 1
        return is_large and not has_company
    if not by_moves:  # For other costs, the search is often the only engine that can prove the answer.
        return False
    if is_large and "regression" in now.running:
        # Both deepen one move at a time, and a search that has fallen behind regression seldom catches up.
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

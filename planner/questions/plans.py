"""A lazy stream of plans, shortest first."""

from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from jugplan.arithmetic.invariants import violated_invariant
from jugplan.engines.search import Search
from jugplan.engines.table import ENGINES
from jugplan.model import Amount, Budget, InputError, LimitReached, Options, Plan, Puzzle, Task, TooLarge
from jugplan.model.events import Event, PlanFound
from jugplan.model.objective import FEWEST_MOVES
from jugplan.model.ranges import check_whole
from jugplan.plugins.registry import DEFAULT, located
from jugplan.plugins.sources import plugin_files
from jugplan.portfolio.scheduling import GRACE
from jugplan.portfolio.solve import run_engines, task_with_goal
from jugplan.portfolio.state import SolveState
from jugplan.questions.audit import Audit
from jugplan.questions.enumeration import list_cheapest, list_plans
from jugplan.reference.listing import shortest_ways
from jugplan.reference.replay import replay, verified_cost
from jugplan.runtime.runner import Job, stream

_AUDIT_SECONDS = 0.02

_Stream = Generator[PlanFound, None, str | None]


class _ListIsComplete(Exception):
    """The reference has shown that there is no further plan, so the solver can stop."""


@dataclass(frozen=True, kw_only=True)
class ListedPlan:
    cost: Amount
    """Under the puzzle's objective."""
    plan: Plan
    found_by: str
    levels: tuple[Amount, ...] | None = None
    """With `per_state`: where the plan ends."""


def plans(
    puzzle: Puzzle,
    options: Options,
    *,
    count: int | None = None,
    optimal: bool = False,
    per_state: bool = False,
    on_wait: Callable[[], None] = lambda: None,
) -> Generator[ListedPlan, None, str | None]:
    """The plans that repeat no state and stop on reaching the goal, in order of length whatever the objective.

    `optimal` keeps those that tie with `solve`'s. `per_state` gives every shortest way to each goal state
    instead. The time limit covers the whole stream, less the time between one plan and the request for the
    next. Raises LimitReached at a limit. With no plan at all, the generator returns the reason.
    `on_wait` is called many times a second while a plan is sought, and may raise to end the stream.
    """
    task, options = task_with_goal(puzzle), located(options)
    if count is not None:
        check_whole("count", count, 1)
    if per_state and not optimal:
        if options.solver_only:
            raise InputError("encoding: per-state plans come from the reference's search, which uses no encoding")
        return _first(count, task, _per_state(task, options, on_wait), per_state)
    ranked = task if optimal else replace(task, objective=FEWEST_MOVES)
    return _first(count, task, _from_solver(ranked, options, optimal, on_wait), per_state)


def _first(count: int | None, task: Task, found: _Stream, per_state: bool) -> Generator[ListedPlan, None, str | None]:
    with closing(found):
        given = 0
        while given != count:
            try:
                listed = next(found)
            except StopIteration as end:
                reason: str | None = end.value
                return reason
            given += 1
            plan, levels = listed.plan, None
            if per_state:
                [last] = deque(replay(task, plan), maxlen=1) or [task.start]
                levels = tuple(map(task.amount, last))
            cost = task.objective.amount(verified_cost(task, plan))
            yield ListedPlan(cost=cost, plan=plan, found_by=listed.by, levels=levels)
    return None


def _from_solver(task: Task, options: Options, optimal: bool, on_wait: Callable[[], None]) -> _Stream:
    """The first plan is `solve`'s, so that it comes as quickly."""
    budget, state = options.budget(), SolveState(task, options)
    result = run_engines(state, budget, lambda _: on_wait())
    if result.status == "unsolvable":
        return result.reason
    first = _best_plan(state)
    with budget.paused():
        yield first
    if not first.plan:
        return None

    audit = Audit(task, best_only=optimal, counting=options.cross_check != "off")
    audit.admit(first)

    def let_reference_count(seconds: float = _AUDIT_SECONDS) -> None:
        on_wait()
        audit.catch_up(budget.share(seconds=seconds))
        if audit.complete:
            raise _ListIsComplete

    patience = budget.seconds_left if options.cross_check == "full" else GRACE
    try:
        # Without a cheapest plan of its own the solver must first find one, so the reference gets longer to finish.
        must_solve_again = not task.objective.counts_moves and not _solvers_plan(state)
        let_reference_count(patience if must_solve_again else _AUDIT_SECONDS)
        with closing(stream(_listing_job(state, optimal, budget, on_wait), budget, let_reference_count)) as events:
            repeated = False
            for event in events:
                if isinstance(event, PlanFound) and event.plan == first.plan and not repeated:
                    repeated = True
                elif isinstance(event, PlanFound):
                    audit.admit(event)
                    with budget.paused():
                        yield event
                let_reference_count(_AUDIT_SECONDS / 10)
        audit.confirm_end(budget.share(seconds=patience))
    except (LimitReached, TooLarge) as stop:
        if isinstance(stop, TooLarge) and options.solver_only:  # The user chose the encoding, and can choose another.
            raise
        audit.catch_up(budget.share(seconds=patience))
        if not audit.complete:
            too_large = "the step model would be too large to look for further plans"
            raise LimitReached(too_large if isinstance(stop, TooLarge) else str(stop)) from None
    except _ListIsComplete:
        pass
    return None


def _listing_job(state: SolveState, optimal: bool, budget: Budget, on_wait: Callable[[], None]) -> Job[Event]:
    """The job that lists the plans. It is told a lower bound from the solver's side, and no plan but its own."""
    task, options, own = state.task, state.options, _solvers_plan(state)
    if task.objective.counts_moves:
        fewest = max(state.fewest_moves(name) for name, engine in ENGINES.items() if engine.family == "solver")
        call = partial(list_plans, task, options, fewest, own or (), optimal)
    else:
        if not own:
            alone = SolveState(task, replace(options, encoding=DEFAULT))
            run_engines(alone, budget, lambda _: on_wait())
            own = _best_plan(alone).plan
        call = partial(list_cheapest, task, options, len(own), verified_cost(task, own))
    return Job("solver", call, plugin_files(options))


def _best_plan(state: SolveState) -> PlanFound:
    result, best = state.result(), state.best_plan()
    if result.status != "optimal" or not best:
        raise LimitReached(result.reason)
    return PlanFound(best.plan, best.by)


def _solvers_plan(state: SolveState) -> Plan | None:
    best = state.best_plan()
    return best.plan if best and best.engine == "solver" else None


def _per_state(task: Task, options: Options, on_wait: Callable[[], None]) -> _Stream:
    if options.bounds and (evidence := violated_invariant(task)):
        return evidence.explain(task)
    budget, found_any = options.budget(), False
    with closing(stream(Job("search", partial(shortest_ways, task)), budget, on_wait)) as ways:
        for plan in ways:
            if len(plan) > options.max_moves:
                raise LimitReached(f"the next plan is longer than the limit of {options.max_moves:,} moves")
            found_any = True
            with budget.paused():
                yield PlanFound(plan, Search.by)
    return None if found_any else "every reachable state was visited, and none meets the goal"

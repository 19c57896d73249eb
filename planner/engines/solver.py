"""The main engine, which asks a SAT-style solver for a plan of K moves. It gets no help from the other engines."""

from collections.abc import Iterator

from jugplan.arithmetic.scaling import scaled
from jugplan.engines.engine import Engine, Findings, Situation
from jugplan.model import Budget, Options, Task, TooLarge
from jugplan.model.assumptions import NOTHING
from jugplan.model.events import Event, Stopped, Working
from jugplan.plugins import registry

FIRST_GO = 1.0
"""Seconds that the solver may work in all, if the answer is already proved or `_must_try_every_path` is true."""
BRIEF_GO = 0.1
"""The seconds that replace `FIRST_GO` if the answer is proved, and the solver is unlikely to finish or to add much."""
_SLOWDOWN = 3
"""Allowing one more move in the plan makes the solver take about this many times as long."""
_LARGEST_QUICK_MODEL = 15_000
"""If a plan's length × the number of possible moves exceeds this, the formula is too slow to build just as a check."""
_LONGEST_PROOF_BY_PATHS = 10
"""Without a good lower bound, the solver can prove a plan cheapest only by trying every sequence of moves. That takes
too long if the plan has more moves than this."""


def plan_by_horizons(task: Task, options: Options, budget: Budget) -> Iterator[Event]:
    """Yield rising lower bounds and ever better plans, until a plan is proved best or none is left to find."""
    from jugplan.solving.optimal import optimal_plan

    task, options = scaled(task) if options.bounds else task, registry.loaded(options)
    encoding = registry.load(options.encoding)
    yield Working()
    try:
        yield from optimal_plan(task, encoding, options)
    except TooLarge:
        if options.solver_only:
            raise
        yield Stopped("the step model would be too large for CP-SAT")


def _stands_aside(now: Situation) -> bool:
    found, worked = now.found, now.seconds_worked["solver"]
    if not found.is_settled:
        search_can_answer = "search" in now.remaining and not found.options.solver_only
        return search_can_answer and worked >= FIRST_GO and _must_try_every_path(found)
    if found.options.cross_check == "full" and not found.proves_answer("solver"):
        return False
    return worked >= _seconds_allowed(found)


def _seconds_allowed(found: Findings) -> float:
    """How long the solver may work in all, to add its own plan or proof, once the answer has been proved."""
    if not (best := found.best_plan()):
        # The answer came without a plan. The solver can seldom confirm that by trying ever longer plans, so it tries
        # only with --no-bounds, which turns off the quicker proofs.
        return 0 if found.options.bounds else BRIEF_GO
    if len(best.plan) * len(found.task.moves) > _LARGEST_QUICK_MODEL:
        return 0
    if len(best.plan) > _LONGEST_PROOF_BY_PATHS and _must_try_every_path(found):
        return 0
    if best.engine == "solver":
        return BRIEF_GO
    if not found.proves_answer("solver"):
        return FIRST_GO
    # The counting or regression engine has proved the answer, so the solver can add only its own plan. The more plan
    # lengths it has still to rule out, the less likely it is to finish, and the less time it gets.
    horizons_left = len(best.plan) - found.fewest_moves("solver")
    return max(FIRST_GO * _SLOWDOWN**-horizons_left, BRIEF_GO)


def _must_try_every_path(found: Findings) -> bool:
    """Whether the solver has a plan, but could prove a plan cheapest only by trying every sequence of moves.

    That is so for a cost other than moves, if the exhaustive search has proved a higher lower bound than the solver
    has. No plan then costs as little as the solver's bound, so that bound cannot be the proof.
    """
    has_plan = any(plan.engine == "solver" for plan in found.plans)
    is_too_weak = found.least_cost("search") > found.least_cost("solver")
    return has_plan and is_too_weak and not found.task.objective.counts_moves


ENGINE = Engine(
    name="solver",
    family="solver",
    assumes=NOTHING,
    supports=lambda task, options: True,
    run=plan_by_horizons,
    must_start=registry.is_checked_by_loading,
    # Users prefer a plan that the solver found, so the solver may go on to replace another engine's equally good plan.
    can_improve_answer=lambda found: found.best_plan() is not None,
    stands_aside=_stands_aside,
)

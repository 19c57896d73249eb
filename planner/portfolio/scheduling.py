"""Which engines should be running. This decides how long a user waits and who gets there first, never what is claimed.

The solver has the first go. Counting and regression join in if it is slow, and the search runs beside them all.
"""

from collections.abc import Collection
from typing import NamedTuple

from jugplan.engines.regression import gains_without_drain
from jugplan.portfolio.state import SolveState

SPECIALISTS = ("counting", "regression")
HEAD_START = 0.05
"""Seconds before counting or regression starts. The solver settles a small puzzle sooner than they could load."""
FIRST_GO = 1.0
"""Seconds that the solver may work on an answer that is already known."""
BRIEF_GO = 0.1
"""The same, where the solver has little prospect of finishing or little to add."""
_SLOWDOWN = 3
"""Each further horizon takes the solver about this many times as long as the last."""
AUTO_STATES = 100_000
AUTO_SECONDS = 2.0
"""A second proof is awaited for this long, and the search's only until it has seen that many states."""
_AUTO_MOVES_TRIED = 400_000
"""A search by cost counts a state only once it has tried all its moves, so its limit is on those."""
_LONGEST_WAIT = 5.0
"""Time spent loading libraries does not count against the first go, but the whole wait is at most this long."""
_LARGEST_QUICK_MODEL = 15_000
"""The solver cannot build a model of more steps times moves than this within its first go."""
_LONGEST_PROOF_BY_PATHS = 10
"""Nor can it try every path that is longer than this."""


class Waited(NamedTuple):
    """Times in seconds."""

    since_start: float = 0.0
    since_answer: float = 0.0
    """Since the puzzle was first settled."""
    solver_work: float = 0.0
    """This does not count the loading of libraries."""


def engines_to_run(state: SolveState, available: Collection[str], running: Collection[str], waited: Waited) -> set[str]:
    """`available` holds the engines that support the task and have not ended. An empty answer ends the solve."""
    if state.has_answer("arithmetic") and state.options.cross_check != "full":
        return set()
    unanswered = [name for name in available if not state.has_answer(name)]
    wanted = {"solver"} if "solver" in unanswered and _solver_goes_on(state, "search" in unanswered, waited) else set()
    # Counting and regression suit different puzzles, so regression starts only if counting ends with no answer.
    specialist = next((name for name in SPECIALISTS if name in unanswered), None)
    is_due = specialist in running or not wanted or _solver_is_slow(state, waited)
    if specialist and is_due and _specialist_is_needed(state, specialist, waited):
        wanted.add(specialist)
    if "search" in unanswered and _search_goes_on(state, wanted, "search" in running, waited):
        wanted.add("search")
    return wanted


def _solver_goes_on(state: SolveState, search_goes_on: bool, waited: Waited) -> bool:
    if not state.is_settled:
        may_stop = search_goes_on and not state.options.encoding and waited.solver_work >= FIRST_GO
        return not (may_stop and _has_only_paths_left(state))
    best, is_proved = state.best_plan(), state.proves_answer("solver")
    if state.options.cross_check == "full" and not is_proved:
        return True
    if not best:  # Trying horizons seldom shows that there is no plan, but with the bounds off nothing else can.
        return not (is_proved or state.options.bounds) and _has_time(waited, BRIEF_GO)
    if len(best.plan) * len(state.task.moves) > _LARGEST_QUICK_MODEL:
        return False
    if len(best.plan) > _LONGEST_PROOF_BY_PATHS and _has_only_paths_left(state):
        return False
    if best.engine == "solver":
        return _has_time(waited, BRIEF_GO)
    # Once the solver's side has a proof too, the solver gets less time for each horizon that it has yet to refute.
    horizons_left = len(best.plan) - state.fewest_moves("solver") if is_proved else 0
    return _has_time(waited, max(FIRST_GO * _SLOWDOWN**-horizons_left, BRIEF_GO))


def _has_only_paths_left(state: SolveState) -> bool:
    """Whether the solver has a plan, and the search has passed its bound on a cost other than moves.

    The solver could then prove a plan best only by trying every path.
    """
    has_plan = any(found.engine == "solver" for found in state.plans)
    is_passed = state.least_cost("search") > state.least_cost("solver")
    return has_plan and is_passed and not state.task.objective.counts_moves


def _has_time(waited: Waited, seconds: float) -> bool:
    return waited.solver_work < seconds and waited.since_answer < _LONGEST_WAIT


def _solver_is_slow(state: SolveState, waited: Waited) -> bool:
    """The others may use the time in which the solver loads, unless the search has found a plan already."""
    return (waited.solver_work if state.plans else waited.since_start) >= HEAD_START


def _specialist_is_needed(state: SolveState, name: str, waited: Waited) -> bool:
    has_short_plan = any(len(found.plan) <= state.options.max_moves for found in state.plans)
    if has_short_plan and state.options.encoding:
        return False
    if has_short_plan and name == "regression" and not state.task.objective.counts_moves:
        return not state.is_settled and gains_without_drain(state.task)  # It proves nothing about such a cost.
    may_wait = state.options.cross_check == "full" or waited.since_answer < AUTO_SECONDS
    # Of a plan that is too long to give, the solver shows only that it passes the limit. Counting says by how much.
    can_add_length = name == "counting" and state.is_solvable and not has_short_plan
    return may_wait and (can_add_length or not state.proves_answer("solver"))


def _search_goes_on(state: SolveState, others: Collection[str], is_running: bool, waited: Waited) -> bool:
    if state.is_settled and state.proves_answer("reference"):
        return False
    if state.options.cross_check == "full":
        return True
    is_by_cost = not state.task.objective.counts_moves
    is_small = state.states * len(state.task.moves) <= _AUTO_MOVES_TRIED if is_by_cost else state.states < AUTO_STATES
    if state.is_settled:
        return (is_running and bool(others)) or (is_small and waited.since_answer < AUTO_SECONDS)
    if is_by_cost:
        return True
    if "regression" in others and not is_small:
        # Both search in layers, so the one behind seldom catches up. It starts again if regression gives up.
        return state.fewest_moves("search") >= state.fewest_moves("regression")
    # With a named encoding the search's plan is not given, so on its own it helps only by proving that there is none.
    return bool(others) or not (state.options.encoding and state.is_solvable)

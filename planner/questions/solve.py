"""Solve one puzzle with the portfolio, and have an answer that has only one proof certified."""

from dataclasses import replace

from jugplan.model import Options, Puzzle, Result
from jugplan.model.events import OnProgress
from jugplan.plugins.registry import located
from jugplan.portfolio.solve import run_engines, task_with_goal
from jugplan.portfolio.state import SolveState


def solve_puzzle(puzzle: Puzzle, options: Options, on_progress: OnProgress = None, *, certify: bool = True) -> Result:
    """With `certify`, the certificate checker gets a second to confirm an answer that has only one proof."""
    state, budget = SolveState(task_with_goal(puzzle), located(options)), options.budget()
    result = replace(run_engines(state, budget, on_progress), puzzle=puzzle)
    if not certify or result.cross_check == "agreed" or result.status not in ("optimal", "unsolvable"):
        return result
    from jugplan.certificates.confirming import is_certified

    certified = is_certified(puzzle, result, budget, states=state.states, patterns=state.patterns)
    return replace(result, certified=certified, seconds=budget.elapsed)

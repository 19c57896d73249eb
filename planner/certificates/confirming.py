"""Give the checker a second to confirm an answer that has only one proof. No file is written."""

from jugplan.certificates.writer import find_certificate, kinds_to_try, reading_seconds
from jugplan.model import Budget, LimitReached, Puzzle, Result
from jugplan.model.assumptions import ORDINARY_MOVES

_DEFAULT_SECONDS = 1.0
_MOST_MOVES_TRIED = 500_000
"""The checker's search tries this many moves in about 0.6 s. With more, replaying a long plan as well takes it to the
end of its second."""
_MOST_PATTERNS = 300_000
"""The checker's regression cannot list more patterns than this in a second."""


def is_certified(puzzle: Puzzle, result: Result, budget: Budget, *, states: int, patterns: int) -> bool:
    """Whether the checker confirms the result within about a second. Raises Disagreement if it refutes it.

    The reference has seen `states` states, and regression has listed `patterns` patterns. The checker would have to
    go at least as far with the same kind of evidence, so a kind that it could not finish is not tried.
    """
    hopeless = {"search": states * len(puzzle.moves) > _MOST_MOVES_TRIED, "regression": patterns > _MOST_PATTERNS}
    kinds = [kind for kind in kinds_to_try(puzzle.task, result) if not hopeless.get(kind)]
    if not kinds or not ORDINARY_MOVES.holds_for(puzzle.task) or reading_seconds(puzzle, result) > _DEFAULT_SECONDS:
        return False
    try:
        # In a second the checker cannot use much memory, so it needs no worker.
        find_certificate(puzzle, result, budget.share(seconds=_DEFAULT_SECONDS), kinds)
    except LimitReached:
        return False
    return True

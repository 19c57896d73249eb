"""Exit codes."""

from jugplan.model import Fault, InputError, LimitReached, Status

SUCCESS = 0
NEGATIVE = 1
BAD_INPUT = 2
LIMIT = 3
FAULT = 4
SIGNALLED = 128
"""Plus the signal's number: 130 for Ctrl-C, and 143 for SIGTERM."""
PIPE_CLOSED = 141

BY_STATUS: dict[Status, int] = {
    "optimal": SUCCESS,
    "unsolvable": NEGATIVE,
    "error": BAD_INPUT,
    "feasible": LIMIT,
    "unknown": LIMIT,
    "too_long": LIMIT,
}


def for_error(error: InputError | LimitReached | Fault) -> int:
    return FAULT if isinstance(error, Fault) else LIMIT if isinstance(error, LimitReached) else BAD_INPUT

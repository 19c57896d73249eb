"""Files that hold a plan, or puzzles together with their plans."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from jugplan.formats.files import MAX_PUZZLE_BYTES, Entry, decoded, opened, read_entries, source_name
from jugplan.model import Budget, InputError, LimitReached, TooLarge

MAX_PLAN_BYTES = 100 * 2**20
_JSON_GROWTH = 32
"""Parsed JSON takes at most about this many bytes for each byte of its text."""


def read_plan_file(source: str, budget: Budget) -> str:
    """The text of a file, or of standard input for `-`."""
    room = budget.megabytes * 2**20
    with opened(source) as file:
        content = file.read(min(MAX_PLAN_BYTES, room // 2) + 1)
    # The bytes and the text exist side by side, and one wide character makes every character take four bytes.
    if len(content) <= MAX_PLAN_BYTES and len(content) * (2 if content.isascii() else 7) > room:
        raise unread(budget.out_of_memory)
    try:
        if len(content) > MAX_PLAN_BYTES:
            raise InputError(f"too large; the limit for one plan is {MAX_PLAN_BYTES // 2**20} MB")
        if not (text := decoded(content)) or text.isspace():  # More likely a failed export than a plan of no moves.
            raise InputError(f"{source_name(source)} is empty; for a plan of no moves, write []")
        return text
    except InputError as error:
        raise InputError(f"plan: {error}") from None


def read_answers(source: str, overrides: Mapping[str, Any], budget: Budget) -> Iterator[Entry]:
    """Each `{"puzzle": ..., "plan": ...}` of a batch, or the only one of a JSON file. A null plan means "no plan"."""
    limit = min(MAX_PLAN_BYTES, max(MAX_PUZZLE_BYTES, budget.megabytes * 2**20 // _JSON_GROWTH))
    for entry in read_entries(source, overrides, limit):
        if isinstance(entry.puzzle, TooLarge) and limit < MAX_PLAN_BYTES:
            yield replace(entry, puzzle=unread(budget.out_of_memory))
        elif isinstance(entry.puzzle, InputError) or "plan" in entry.beside:
            yield entry
        else:
            advice = 'give --plan or --plan-file, or put a "plan" beside the "puzzle"'
            yield replace(entry, puzzle=InputError(f"{entry.place}: plan: missing; {advice}"))


def unread(limit: str) -> LimitReached:
    return LimitReached(f"{limit} while the plan was being read, so there is no verdict")

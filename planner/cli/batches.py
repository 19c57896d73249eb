"""Ask one question of every puzzle in a batch."""

import sys
from collections.abc import Callable, Iterable
from contextlib import closing
from typing import Any, NamedTuple, Protocol, TypeVar

from jugplan.cli import exits
from jugplan.formats.files import Entry
from jugplan.formats.results import json_line, result_data
from jugplan.model import Fault, InputError, LimitReached, Puzzle, Result
from jugplan.model.events import OnProgress


class _Line(Protocol):
    @property
    def id(self) -> Any: ...

    @property
    def puzzle(self) -> Puzzle | InputError | LimitReached: ...


class _Answered(NamedTuple):
    id: Any
    puzzle: Puzzle | InputError
    entry: Entry
    answer: Callable[[], Any]
    """Returns the answer, or raises what the question raised."""


_L = TypeVar("_L", bound=_Line)


def name_of(entry: Entry) -> str:
    """Such as `line 3, id "quiz"`. Ids may be missing or repeated, so the line comes first."""
    return entry.place if entry.id is None else f"{entry.place}, id {json_line(entry.id)}"


def answer_each(lines: Iterable[_L], answer: Callable[[_L, Puzzle], int], is_batch: bool, as_json: bool) -> int:
    """The highest exit code that `answer` returns. In a batch, a bad line is reported and the others still run."""
    worst = exits.SUCCESS
    for number, line in enumerate(lines, start=1):
        if is_batch and not as_json:
            gap = "\n" if number > 1 else ""
            print(f"{gap}Puzzle {number if line.id is None else json_line(line.id)}")
        try:
            if isinstance(line.puzzle, Exception):
                raise line.puzzle
            code = answer(line, line.puzzle)
        except (InputError, LimitReached, Fault) as error:
            if not is_batch:
                raise
            result = Result(status="unknown" if isinstance(error, LimitReached) else "error", reason=str(error))
            print(json_line(result_data(result, line.id)) if as_json else f"Error: {error}")
            code = exits.for_error(error)
        sys.stdout.flush()
        worst = max(worst, code)
    return worst


def answer_batch(
    entries: Iterable[Entry], ask: Callable[..., Any], report: Callable[..., int], jobs: int, as_json: bool
) -> int:
    """Ask about `jobs` puzzles at a time, and pass each entry, puzzle and answer to `report` in the input's order."""
    if jobs == 1:  # Each puzzle is answered before the next is read.
        return answer_each(entries, lambda entry, puzzle: report(entry, puzzle, ask(puzzle)), True, as_json)
    from jugplan.runtime.threads import in_order

    def ask_if_valid(entry: Entry, on_progress: OnProgress) -> Any:
        return ask(entry.puzzle, on_progress=on_progress) if isinstance(entry.puzzle, Puzzle) else None

    with closing(in_order(ask_if_valid, entries, jobs)) as finished:
        lines = (_Answered(entry.id, entry.puzzle, entry, future.result) for entry, future in finished)
        return answer_each(lines, lambda line, puzzle: report(line.entry, puzzle, line.answer()), True, as_json)

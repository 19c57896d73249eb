"""Ask one question of every puzzle in a batch."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from typing import Any

from jugplan.cli import exits
from jugplan.formats.files import Entry
from jugplan.formats.results import json_line, result_data
from jugplan.formats.stdout import say, stdout
from jugplan.model import Fault, InputError, LimitReached, Puzzle, Result
from jugplan.model.events import OnProgress


def name_of(entry: Entry) -> str:
    """Such as `line 3, id "quiz"`. Ids may be missing or repeated, so the line comes first."""
    return entry.place if entry.id is None else f"{entry.place}, id {json_line(entry.id)}"


def answer_each(entries: Iterable[Entry], answer: Callable[[Entry, Puzzle], int], is_batch: bool, as_json: bool) -> int:
    """The highest exit code that `answer` returns. In a batch, a bad line is reported and the others still run."""
    worst = exits.SUCCESS
    for number, entry in enumerate(entries, start=1):
        if is_batch and not as_json:
            gap = "\n" if number > 1 else ""
            say(f"{gap}Puzzle {number if entry.id is None else json_line(entry.id)}")
        try:
            code = answer(entry, entry.valid_puzzle())
        except (InputError, LimitReached, Fault) as error:
            if not is_batch:
                raise
            result = Result(status="unknown" if isinstance(error, LimitReached) else "error", reason=str(error))
            say(json_line(result_data(result, entry.id)) if as_json else f"Error: {error}")
            code = exits.for_error(error)
        stdout().flush()
        worst = max(worst, code)
    return worst


def answer_batch(
    entries: Iterable[Entry], ask: Callable[..., Any], report: Callable[..., int], jobs: int, as_json: bool
) -> int:
    """Ask about `jobs` puzzles at a time, and pass each entry, puzzle and answer to `report` in the input's order."""
    if jobs == 1:  # Each puzzle is answered before the next is read.
        return answer_each(entries, lambda entry, puzzle: report(entry, puzzle, ask(puzzle)), True, as_json)
    from jugplan.runtime.threads import in_order

    def ask_about(entry: Entry, on_progress: OnProgress) -> Any:
        return ask(entry.valid_puzzle(), on_progress=on_progress)

    def report_answer(entry: Entry, puzzle: Puzzle) -> int:
        return report(entry, puzzle, entry.beside["answer"].result())  # This raises whatever `ask` raised.

    with closing(in_order(ask_about, entries, jobs)) as finished:
        answered = (replace(entry, beside={"answer": future}) for entry, future in finished)
        return answer_each(answered, report_answer, True, as_json)

"""solve BATCH --certificate FILE: a certificate for each puzzle, written as the answers come."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from jugplan.certificates.making import make_certificate
from jugplan.certificates.writer import Certificate
from jugplan.cli import exits
from jugplan.cli.batch_file import batch_file
from jugplan.cli.batches import answer_batch, name_of
from jugplan.cli.command import warn
from jugplan.formats.files import Entry
from jugplan.formats.output import is_stream
from jugplan.model import LimitReached, Options, Puzzle, Result

_Certified = tuple[Result, Certificate | LimitReached]


def write_key(
    path: str,
    entries: Iterable[Entry],
    solve: Callable[..., Any],
    show: Callable[..., None],
    options: Options,
    jobs: int,
    as_json: bool,
) -> int:
    """Returns the exit code. A puzzle with no id is known in the file by its line of the batch."""

    def certify(puzzle: Puzzle, **watch: Any) -> _Certified:
        budget, result = options.budget(), solve(puzzle, **watch)
        # With several jobs, `on_progress` raises once the batch is interrupted.
        on_progress = watch.get("on_progress", lambda _: None)
        try:
            certificate = make_certificate(puzzle, result, budget, on_wait=lambda: on_progress(None))
        except LimitReached as limit:
            return result, limit
        return replace(result, certified=True, seconds=budget.elapsed), certificate

    def report(entry: Entry, puzzle: Puzzle, answer: _Certified) -> int:
        result, certificate = answer
        if isinstance(certificate, Certificate):
            key.add(certificate.line(entry.place if entry.id is None else entry.id))
        else:
            warn(f"{name_of(entry)} has no certificate, because {certificate}")
        show(entry.id, puzzle, result)
        return exits.SUCCESS if result.certified else exits.LIMIT

    with batch_file(path, "certificates") as key:
        code = answer_batch(entries, certify, report, jobs, as_json)
        key.is_complete = code == exits.SUCCESS
    if not key.whole_bytes and not is_stream(path):
        warn(f"{path} was not written, because no puzzle has a certificate")
    return code

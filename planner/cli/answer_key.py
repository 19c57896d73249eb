"""solve BATCH --certificate FILE: a certificate for each puzzle, written as the answers come."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import mkstemp
from typing import Any, TextIO

import click

from jugplan.certificates.making import make_certificate
from jugplan.certificates.writer import Certificate
from jugplan.cli import exits
from jugplan.cli.batches import answer_batch, name_of
from jugplan.formats.files import Entry
from jugplan.formats.output import is_stream, replacing, writing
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
            print(certificate.line(entry.place if entry.id is None else entry.id), end="", file=file, flush=True)
        else:
            click.echo(f"jugplan: {name_of(entry)} has no certificate, because {certificate}", err=True)
        show(entry.id, puzzle, result)
        return exits.SUCCESS if result.certified else exits.LIMIT

    with writing(path) if is_stream(path) else _growing(path) as file:
        return answer_batch(entries, certify, report, jobs, as_json)


@contextmanager
def _growing(path: str) -> Iterator[TextIO]:
    """A file that keeps what was written if the block fails. An earlier file is replaced only if it succeeds."""
    new = target = Path(path).resolve()
    where: Path | int = new
    if target.exists():
        where, name = mkstemp(prefix="unfinished-", suffix=".jsonl", dir=target.parent)
        new = Path(name)
    file = open(where, "x", encoding="utf-8")  # noqa: SIM115
    try:
        with file:
            yield file
    except BaseException:
        if new.stat().st_size:
            click.echo(f"jugplan: the certificates so far are in {new}", err=True)
        raise
    finally:
        if not (written := new.stat().st_size):
            new.unlink()
    if not written:
        click.echo(f"jugplan: {path} was not written, because no puzzle has a certificate", err=True)
    elif new != target:
        with replacing(path) as scratch:
            shutil.copyfile(new, scratch)
        new.unlink()

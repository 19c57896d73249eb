"""Write and check certificates within the limits of time and memory."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from jugplan.certificates import checker
from jugplan.certificates.writer import Certificate, find_certificate, kinds_to_try, reading_seconds
from jugplan.formats.files import opened, source_name
from jugplan.formats.output import AnyPath, check_writable, writing
from jugplan.model import Budget, InputError, LimitReached, Puzzle, Result
from jugplan.runtime.runner import Job, stream

_QUICK_SECONDS = 0.15
"""Most certificates take less time than starting a worker would, so the caller's process tries for this long first."""
_DEFAULT_SECONDS = 1.0
_MOST_STATES = 100_000
_MOST_PATTERNS = 300_000
"""In a second, the checker gets through fewer states than the first, and fewer patterns than the second."""
_COPIES = 3
"""The worker holds a file's content as it was sent, as bytes and as text."""


@dataclass(frozen=True)
class CertificateCheck:
    holds: bool
    message: str
    """What was proved and which lemma was trusted, or why the certificate was rejected."""


def is_certified(puzzle: Puzzle, result: Result, budget: Budget, *, states: int, patterns: int) -> bool:
    """Whether the checker confirms the result within about a second. Raises Disagreement if it refutes it.

    The reference has seen `states` states, and regression has listed `patterns` patterns. The checker would have to
    go at least as far with the same kind of evidence, so a kind that it could not finish is not tried.
    """
    hopeless = {"search": states > _MOST_STATES, "regression": patterns > _MOST_PATTERNS}
    kinds = [kind for kind in kinds_to_try(puzzle.task, result) if not hopeless.get(kind)]
    if not kinds or reading_seconds(puzzle, result) > _DEFAULT_SECONDS:
        return False
    try:
        make_certificate(puzzle, result, budget.share(seconds=_DEFAULT_SECONDS), kinds)
    except LimitReached:
        return False
    return True


def make_certificate(puzzle: Puzzle, result: Result, budget: Budget, kinds: Sequence[str] = ()) -> Certificate:
    """Raises LimitReached if the result is not proved, or if no certificate is found within the budget."""
    if result.status not in ("optimal", "unsolvable"):
        raise LimitReached(f"the answer is {result.status}, and only optimal and unsolvable have certificates")
    claim = Result(status=result.status, cost=result.cost, plan=result.plan)
    if reading_seconds(puzzle, result) < _QUICK_SECONDS / 3:
        brief = budget.share(seconds=_QUICK_SECONDS)
        try:
            return find_certificate(puzzle, claim, brief, kinds)
        except LimitReached:
            if not brief.expired:
                raise
    budget.check()
    with closing(stream(Job("checker", partial(_find, puzzle, claim, budget, kinds)), budget)) as found:
        return next(found)


def write_certificate(puzzle: Puzzle, result: Result, path: AnyPath, budget: Budget) -> CertificateCheck:
    check_writable(path)
    certificate = make_certificate(puzzle, result, budget)
    with writing(path) as file:
        file.write(certificate.text)
    return CertificateCheck(True, certificate.statement)


def _find(puzzle: Puzzle, claim: Result, budget: Budget, kinds: Sequence[str]) -> Iterator[Certificate]:
    yield find_certificate(puzzle, claim, budget, kinds)


def check_certificate(source: str, budget: Budget) -> CertificateCheck:
    """Run the checker on a file, or on standard input for `-`. Raises InputError if it is malformed."""
    most_bytes, name = budget.megabytes * 2**20 // _COPIES, source_name(source)
    with opened(source) as file:
        try:
            content = checker.read(file, min(most_bytes, checker.MAX_BYTES))
        except checker.Malformed as error:
            raise InputError(f"{name}: {error}") from None
    if len(content) > most_bytes:
        raise LimitReached(f"{name} is too large for the memory limit of {budget.megabytes:,} MB")
    with closing(stream(Job("checker", partial(_check, content, name)), budget)) as verdicts:
        return next(verdicts)


def _check(content: bytes, name: str) -> Iterator[CertificateCheck]:
    try:
        yield CertificateCheck(True, checker.check(content))
    except checker.Unproved as error:
        yield CertificateCheck(False, str(error))
    except checker.Malformed as error:
        raise InputError(f"{name}: {error}") from None

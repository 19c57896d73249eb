"""Run the checker on a file, within the limits of time and memory, and give its verdicts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from jugplan.certificates import checker
from jugplan.formats.files import opened, source_name
from jugplan.model import Budget, InputError, LimitReached, Options
from jugplan.runtime.runner import Job, stream

_COPIES = 3
"""The worker holds a certificate as it was sent, as bytes and as text."""


@dataclass(frozen=True)
class CertificateCheck:
    holds: bool | None
    """None for a line of a batch whose check reached a limit."""
    message: str
    """What was proved and which lemma was trusted, or why the certificate was rejected."""
    line: int | None = None
    id: str | int | None = None
    failures: tuple["CertificateCheck", ...] = ()
    """In the verdict on a batch: the lines that do not hold."""


def check_each(source: str, options: Options) -> Iterator[CertificateCheck]:
    """Run the checker on a file, or on standard input for `-`. Each certificate has the limits to itself.

    For a file of one certificate, raises InputError if it is malformed, and LimitReached at a limit.
    """
    name, most_bytes = source_name(source), min(options.memory_limit * 2**20 // _COPIES, checker.MAX_BYTES)
    try:
        with opened(source) as file:
            for line, content in checker.certificates_in(file, most_bytes):
                if line is None:
                    yield from list(stream(Job("checker", partial(_check, content, name)), options.budget()))
                else:
                    yield replace(_verdict_in_batch(content, options.budget()), line=line)
    except checker.TooLarge as error:
        if most_bytes < checker.MAX_BYTES:
            raise LimitReached(f"{name}: {error} for the memory limit of {options.memory_limit:,} MB") from None
        raise InputError(f"{name}: {error}; the limit is {checker.MAX_BYTES >> 20} MB") from None


def _verdict_in_batch(content: bytes, budget: Budget) -> CertificateCheck:
    reports = [CertificateCheck(None, "")]
    try:
        reports.extend(stream(Job("checker", partial(_check_line, content)), budget))
    except LimitReached as limit:
        return replace(reports[-1], holds=None, message=str(limit))
    return reports[-1]


def overall(checks: Sequence[CertificateCheck]) -> CertificateCheck:
    """The verdict on a whole file. Raises LimitReached if no line fails, but some line has no verdict."""
    if checks[0].line is None:
        return checks[0]
    counts = Counter(check.holds for check in checks)
    if counts[None] and not counts[False]:
        raise LimitReached(f"{counts[None]:,} of {len(checks):,} certificates reached a limit")
    failures = tuple(check for check in checks if not check.holds)
    return CertificateCheck(not failures, f"{counts[True]:,} of {len(checks):,} certificates hold", failures=failures)


def _check(content: bytes, name: str) -> Iterator[CertificateCheck]:
    try:
        yield CertificateCheck(True, checker.check(content))
    except checker.Unproved as error:
        yield CertificateCheck(False, str(error))
    except checker.Malformed as error:
        raise InputError(f"{name}: {error}") from None


def _check_line(line: bytes) -> Iterator[CertificateCheck]:
    """The id comes first, so that a line which reaches a limit can be named."""
    yield CertificateCheck(None, "", id=(identifier := checker.id_of(line)))
    try:
        yield CertificateCheck(True, checker.check(line), id=identifier)
    except (checker.Unproved, checker.Malformed) as error:
        yield CertificateCheck(False, str(error), id=identifier)

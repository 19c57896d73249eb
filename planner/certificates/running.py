"""Write and check certificates within the limits of time and memory."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial

from jugplan.certificates import checker
from jugplan.certificates.writer import Certificate, find_certificate, kinds_to_try, reading_seconds
from jugplan.formats.files import opened, source_name
from jugplan.formats.output import AnyPath, check_writable, writing
from jugplan.model import Budget, InputError, LimitReached, Options, Puzzle, Result
from jugplan.model.assumptions import ORDINARY_MOVES, refuse_rule
from jugplan.runtime.runner import Job, stream

_QUICK_SECONDS = 0.15
"""Most certificates take less time than starting a worker would, so the caller's process tries for this long first."""
_DEFAULT_SECONDS = 1.0
_MOST_MOVES_TRIED = 400_000
_MOST_PATTERNS = 300_000
"""In a second, the checker gets through fewer moves than the first, and fewer patterns than the second."""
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


def make_certificate(
    puzzle: Puzzle,
    result: Result,
    budget: Budget,
    on_wait: Callable[[], None] = lambda: None,
) -> Certificate:
    """Raises LimitReached if the result is not proved, or if no certificate is found within the budget."""
    refuse_rule(puzzle.task, "the certificate checker")
    if result.status not in ("optimal", "unsolvable"):
        raise LimitReached(f"the answer is {result.status}, and only optimal and unsolvable have certificates")
    claim = Result(status=result.status, cost=result.cost, plan=result.plan)
    if reading_seconds(puzzle, result) < _QUICK_SECONDS / 3:
        with suppress(LimitReached):
            return find_certificate(puzzle, claim, budget.share(seconds=_QUICK_SECONDS))
    budget.check()
    with closing(stream(Job("checker", partial(_find, puzzle, claim, budget)), budget, on_wait)) as found:
        return next(found)


def write_certificate(puzzle: Puzzle, result: Result, path: AnyPath, budget: Budget) -> CertificateCheck:
    check_writable(path)
    certificate = make_certificate(puzzle, result, budget)
    with writing(path) as file:
        file.write(certificate.text)
    return CertificateCheck(True, certificate.statement)


def _find(puzzle: Puzzle, claim: Result, budget: Budget) -> Iterator[Certificate]:
    yield find_certificate(puzzle, claim, budget)


def check_each(source: str, options: Options) -> Iterator[CertificateCheck]:
    """Run the checker on a file, or on standard input for `-`. Each line of a batch has the limits to itself.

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

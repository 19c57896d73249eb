"""Make the certificate that a user asked for, within the limits of time and memory."""

from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial

from jugplan.certificates.verdicts import CertificateCheck
from jugplan.certificates.writer import Certificate, find_certificate, reading_seconds
from jugplan.formats.output import AnyPath, check_writable, writing
from jugplan.model import Budget, LimitReached, Puzzle, Result
from jugplan.model.assumptions import refuse_variant
from jugplan.runtime.runner import Job, stream

_QUICK_SECONDS = 0.15
"""Most certificates take less time than starting a worker would, so the caller's process tries for this long first."""


def make_certificate(
    puzzle: Puzzle,
    result: Result,
    budget: Budget,
    on_wait: Callable[[], None] = lambda: None,
) -> Certificate:
    """Raises LimitReached if the result is not proved, or if no certificate is found within the budget."""
    refuse_variant(puzzle.task, "the certificate checker")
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

"""Check a certificate's file within the limits of time and memory."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial

from jugplan.certificates import checker
from jugplan.certificates.running import CertificateCheck
from jugplan.formats.files import opened, source_name
from jugplan.model import Budget, InputError, LimitReached
from jugplan.runtime.runner import Job, stream

_COPIES = 3
"""The worker holds the file's content as it was sent, as bytes and as text."""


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

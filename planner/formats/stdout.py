"""Keep standard output for a command's results. What a rule, a plug-in or a library prints goes to standard error."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TextIO

_reserved: list[TextIO] = []


def stdout() -> TextIO:
    """Where a command writes its results. While the command runs, `sys.stdout` is standard error instead."""
    return _reserved[-1] if _reserved else sys.stdout


def say(*lines: object) -> None:
    """Print lines of a command's results."""
    print(*lines, sep="\n", file=stdout())


@contextmanager
def reserving_stdout() -> Iterator[None]:
    """In this block, a plain `print` goes to standard error, and only `stdout()` reaches standard output."""
    _reserved.append(sys.stdout)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _reserved.pop()


def move_stdout_descriptor() -> None:
    """C++ code, such as CP-SAT's log, writes straight to descriptor 1. From now on, that leads to standard error."""
    if not sys.stdout.isatty():  # A terminal keeps the number, because its size and colours are looked up by it.
        sys.stdout = open(os.dup(1), "w", encoding="utf-8")  # noqa: SIM115
        os.dup2(sys.stderr.fileno(), 1)


def real_descriptor(number: int) -> int:
    """The descriptor that a user means by a name such as /dev/fd/1, even if standard output has been moved."""
    return stdout().fileno() if number == 1 and _reserved else number

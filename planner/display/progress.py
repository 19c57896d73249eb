"""A status line on standard error for work that takes a while."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

from jugplan.model.events import OnProgress, Progress

if TYPE_CHECKING:
    from rich.status import Status

_QUIET_SECONDS = 0.7


@contextmanager
def progress_line() -> Iterator[OnProgress]:
    """A callback for `solve`, or None where standard error is not a terminal. The line vanishes at the end."""
    with ExitStack() as stack:

        @cache
        def status() -> "Status":
            from rich.console import Console

            return stack.enter_context(Console(stderr=True).status(""))

        def show(progress: Progress) -> None:
            if progress.seconds >= _QUIET_SECONDS:
                stage = "finding a lower bound" if progress.horizon is None else f"horizon {progress.horizon:,}"
                searched = f", {progress.states:,} states searched" if progress.states else ""
                status().update(f"{stage}{searched}, {progress.seconds:.1f} s")

        yield show if sys.stderr.isatty() else None

"""What an engine is: one way of solving a puzzle."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from jugplan.model import Budget, Options, Task
from jugplan.model.assumptions import ORDINARY_MOVES, Assumes
from jugplan.model.events import Event
from jugplan.model.evidence import Family

EngineRun = Callable[[Task, Options, Budget], Iterator[Event]]


@dataclass(frozen=True, kw_only=True)
class Engine:
    """An engine only reports. It never learns what another engine has found."""

    name: str
    """What messages call it, as in "the solver ran out of memory"."""
    family: Family
    assumes: Assumes = ORDINARY_MOVES
    supports: Callable[[Task, Options], bool]
    """This is asked only where its assumptions hold."""
    quick_run: EngineRun | None = None
    """Runs first, in the caller's process. It must end by itself within a few hundredths of a second.

    A user's rule may take any time over a move, so under one there is no quick run.
    """
    run: EngineRun | None = None
    """Runs in a worker process, unless the answer is known by then. It may go on for as long as it likes."""
    must_start: Callable[[Options], bool] = lambda options: False
    """Whether to wait for its first event even if the answer is known, because starting checks the user's options."""

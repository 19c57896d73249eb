"""The time and memory that a piece of work may use."""

import copy
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from jugplan.model.errors import LimitReached


class Budget:
    """A deadline and a memory limit. The clock starts when the budget is made."""

    def __init__(self, seconds: float, megabytes: int, *, steps: int | None = None) -> None:
        self.steps = steps
        """Set this for work that must be the same on every machine. Regression then reports after each `steps` steps,
        so that its caller can count them, and counting makes only its first try, which has a fixed size."""
        self.megabytes = megabytes
        self._began = time.monotonic()
        self.deadline = self._began + seconds
        """A reading of `time.monotonic`, which all processes of a machine share."""
        self.out_of_time = f"the time limit of {seconds:g} s was reached"
        self.out_of_memory = f"the memory limit of {megabytes:,} MB was reached"

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._began

    @property
    def seconds_left(self) -> float:
        return max(self.deadline - time.monotonic(), 0.0)

    @property
    def expired(self) -> bool:
        return time.monotonic() >= self.deadline

    def check(self) -> None:
        """Raise LimitReached if the time is up."""
        if self.expired:
            raise LimitReached(self.out_of_time)

    def share(self, fraction: float = 1.0, *, seconds: float = float("inf")) -> Self:
        """That fraction of the time left, and at most `seconds`. Its messages still name the user's limits."""
        part = copy.copy(self)
        part._began = time.monotonic()
        part.deadline = part._began + min(fraction * self.seconds_left, seconds)
        return part

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Time spent in this block does not count."""
        since = time.monotonic()
        yield
        self.give_back(time.monotonic() - since)

    def give_back(self, seconds: float) -> None:
        """That much of the time spent so far does not count."""
        self._began += seconds
        self.deadline += seconds

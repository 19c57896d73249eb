"""Turn a request to stop into an exception, so that workers end and scratch files go."""

import math
import signal
import time
from typing import Self

_STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_CLEANING_SECONDS = 2.0
"""For this long after one signal, more of them do not cut the cleaning up short."""


class StopSignals:
    """Inside the `with` block, a stop signal raises KeyboardInterrupt. After it, one ends the process silently."""

    def __init__(self) -> None:
        self.received: int | None = None
        self._raised_at = -math.inf
        self._taken: list[int] = []

    def __enter__(self) -> Self:
        # A signal that was ignored when the process began, as under nohup, stays ignored.
        self._taken = [number for number in _STOPS if signal.getsignal(number) != signal.SIG_IGN]
        for number in self._taken:
            signal.signal(number, self._stop)
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        for number in self._taken:
            signal.signal(number, signal.SIG_DFL)

    def _stop(self, number: int, frame: object) -> None:
        self.received = self.received or number
        if time.monotonic() >= self._raised_at + _CLEANING_SECONDS:
            self._raised_at = time.monotonic()
            raise KeyboardInterrupt

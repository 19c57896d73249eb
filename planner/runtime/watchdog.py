"""Interrupt a call of a user's code that does not return.

A rule's function replays plans in the caller's own process, which cannot be killed as a worker can.
"""

import math
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

_TICK_SECONDS = 0.25
_seconds_left: dict[int, list[float]] = {}
"""A counter for each thread that is in a user's code. Ticks count it down, so a suspended process loses no time."""


class Overdue(BaseException):
    """A user's `except Exception` does not catch it."""

    def __str__(self) -> str:
        return "this ran for seconds without returning"


def call_within(seconds: float, function: Callable[..., Any], *arguments: object) -> Any:
    _start(os.getpid(), thread := threading.get_ident())
    try:
        _seconds_left[thread] = [seconds]
        return function(*arguments)
    finally:
        _seconds_left.pop(thread, None)


@cache
def _start(process: int, thread: int) -> None:
    # Only a signal wakes a thread that is asleep. This one is otherwise ignored, and only the main thread can take it.
    with suppress(AttributeError, ValueError):
        if signal.getsignal(signal.SIGURG) == signal.SIG_DFL:
            signal.signal(signal.SIGURG, lambda number, frame: None)
    threading.Thread(target=_watch, args=[thread], daemon=True).start()


def _watch(thread: int) -> None:
    import ctypes

    while True:
        time.sleep(_TICK_SECONDS)
        left = _seconds_left.get(thread, [math.inf])
        left[0] -= _TICK_SECONDS
        if left[0] < 0:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Overdue))
            with suppress(AttributeError):
                os.kill(os.getpid(), signal.SIGURG)

"""Keep a few idle workers for the next job, since starting one takes far longer than solving a small puzzle."""

import atexit
import contextlib
import os
import signal
import sys
import threading
from typing import TYPE_CHECKING

from jugplan.model import Fault
from jugplan.runtime import workers
from jugplan.runtime.workers import Worker

if TYPE_CHECKING:
    from jugplan.runtime.forking import Template

_MAX_SPARES = max(4, 2 * (os.cpu_count() or 1))
"""Enough for two workers on each core. Each spare saves a start, and holds memory."""
_MAX_SPARE_MEGABYTES = 300
"""A larger worker is killed, so that one hard puzzle does not keep its memory for the rest of the program."""
_UNUSED = "unused"

_spares: list[Worker] = []


def warm_up() -> None:
    """Start a worker now, so that it loads while the caller does. It can take a job of any kind."""
    with contextlib.suppress(Fault):  # The first job that needs a worker reports this.
        _spares.append(Worker(_UNUSED))


def acquire(kind: object, most_megabytes: float, template: "Template | None" = None) -> Worker:
    """A spare worker that has run only jobs of this kind and is small enough, or else a new one."""
    suspend_together()
    kind = kind, list(sys.path)
    while most_megabytes:
        with workers.lock:
            fitting = [spare for spare in _spares if spare.kind in (kind, _UNUSED)]
            if not fitting:
                break
            _spares.remove(worker := fitting[-1])
        with contextlib.ExitStack() as unless_used:
            unless_used.callback(worker.kill)
            if worker.kind == _UNUSED or 0 < worker.megabytes() <= most_megabytes:
                worker.kind = kind
                unless_used.pop_all()
                return worker
    return Worker(kind, template)


def release(worker: Worker) -> None:
    """Keep the worker if its job stops at once and it is still small. Otherwise kill it."""
    surplus = [worker]
    try:
        if not worker.tainted and worker.stop() and worker.megabytes() < _MAX_SPARE_MEGABYTES:
            with workers.lock:
                _spares.append(worker)
                surplus, _spares[:] = _spares[:-_MAX_SPARES], _spares[-_MAX_SPARES:]
    finally:
        kill_all(surplus)


def dismiss_spares() -> None:
    with workers.lock:
        dismissed, _spares[:] = list(_spares), []
    kill_all(dismissed)


def kill_all(doomed: list[Worker]) -> None:
    """Kill every one, even if another Ctrl-C arrives on the way."""
    with contextlib.ExitStack() as stack:
        for worker in doomed:
            stack.callback(worker.kill)


def suspend_together() -> None:
    """Pass Ctrl-Z on to the workers, which would otherwise run on with nobody watching their memory.

    Only the main thread can arrange this, and a program that handles the signal itself is left alone.
    """
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        return

    def suspend(number: int, frame: object) -> None:
        with workers.lock:
            for worker in list(workers.living):
                worker.send_signal(signal.SIGSTOP)
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)  # This returns when the shell lets the process continue.
            signal.signal(number, suspend)
            for worker in list(workers.living):
                worker.send_signal(signal.SIGCONT)

    if signal.getsignal(signal.SIGTSTP) == signal.SIG_DFL:
        signal.signal(signal.SIGTSTP, suspend)


atexit.register(lambda: kill_all(list(workers.living)))
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_spares.clear)

"""Run jobs side by side in worker processes, and stream what they yield, within a budget."""

import contextlib
import signal
import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from jugplan.model import Budget, Fault, InputError, LimitReached
from jugplan.model.events import Stopped, Working
from jugplan.runtime import pool
from jugplan.runtime.workers import Message, Worker

if TYPE_CHECKING:
    from jugplan.runtime.forking import Template

Item = TypeVar("Item")

_TICK_SECONDS = 0.02
"""How often the limits are checked. Less catches a worker that outgrows them sooner, but takes time from it."""
_SPARE_SHARE = 1 / 4
"""Memory left over from an earlier job counts against this one, so a spare worker may hold this share of the limit."""
_KILLED = (-9, -15)
"""The exit codes of a process that the system ended, which it does when memory is short."""


@dataclass(frozen=True)
class Job(Generic[Item]):
    name: str
    """What messages call it."""
    call: partial[Iterator[Item]]
    """A generator function with its arguments. It waits after each item until the next is asked for."""
    plugins: tuple[Path, ...] = ()
    """The users' files that it may run. Jobs share a worker only if these are the same, and have not been edited."""
    shared_with: str = ""
    """Jobs share a worker only if they come from one module, or give the same name here."""


class ProcessRunner:
    """Use it as a context manager, so that no job outlives it."""

    def __init__(self, *, fresh: bool = False, template: "Template | None" = None) -> None:
        """With `fresh`, each job gets a new process, which is not used again. New ones are forked from `template`."""
        self.peak_megabytes = 0.0
        self._fresh, self._template = fresh, template
        self._inbox: SimpleQueue[Message] = SimpleQueue()
        self._running: dict[Worker, str] = {}
        self._waiting: Worker | None = None
        self._next_measurement = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            if error is None:
                self._measure()
                for worker in list(self._running):
                    self._release(worker)
        finally:
            pool.kill_all(list(self._running))

    def start(self, job: Job[Any], budget: Budget) -> None:
        kind = job.shared_with or job.call.func.__module__, [(file, _modified(file)) for file in job.plugins]
        worker = pool.acquire(kind, 0 if self._fresh else _SPARE_SHARE * budget.megabytes, self._template)
        self._running[worker] = job.name
        worker.begin(job.call, job.plugins, budget.seconds_left, self._inbox)

    def stop(self, name: str) -> None:
        """End a job, and drop what it has sent that is still unread, since its worker may get another."""
        [worker] = (worker for worker, its_name in self._running.items() if its_name == name)
        self._waiting = None if self._waiting is worker else self._waiting
        self._release(worker)
        for message in [self._inbox.get() for _ in range(self._inbox.qsize())]:
            if message.sender is not worker:
                self._inbox.put(message)

    def events(self, budget: Budget) -> Iterator[tuple[str, Any]]:
        """Each item with its job's name, and a Stopped for each job as it ends or a limit cuts it short.

        While the jobs are silent, it yields None as the item many times a second. A job's exception is raised here,
        and a process that crashes raises Fault.
        """
        while self._running:
            if budget.expired:
                yield from ((name, Stopped(budget.out_of_time, "time")) for name in list(self._running.values()))
                return
            if self._waiting:
                self._waiting.resume(budget.seconds_left)
                self._waiting = None
            if time.monotonic() >= self._next_measurement and self._measure() > budget.megabytes:
                yield self._kill(max(self._running, key=Worker.megabytes), budget.out_of_memory)
                continue
            try:
                message = self._inbox.get(timeout=_TICK_SECONDS)
            except Empty:
                yield "", None
                continue
            if message.sender in self._running and (message.kind == "item" or not budget.expired):
                yield self._event(*message, budget)

    def _event(self, worker: Worker, kind: str, value: Any, budget: Budget) -> tuple[str, Any]:
        name = self._running[worker]
        if kind == "item":
            if isinstance(value, Working):  # This is only news, so the job need not wait while it is read.
                worker.resume(budget.seconds_left)
            else:
                self._waiting = worker
            return name, value
        if kind == "end":
            self._measure()
            self._release(worker)
            return name, Stopped()
        if isinstance(value, MemoryError):
            return self._kill(worker, f"the {name} ran out of memory")
        if kind == "error":
            worker.tainted = not isinstance(value, InputError)
            raise value
        if value in _KILLED:
            return self._kill(worker, f"the {name}'s process was killed, perhaps for lack of memory")
        cause = signal.strsignal(-value) if value < 0 else f"exit code {value}"
        raise Fault(f"the {name}'s process crashed ({cause})")

    def _measure(self) -> float:
        """The megabytes that the workers hold together."""
        self._next_measurement = time.monotonic() + _TICK_SECONDS
        megabytes = sum(worker.megabytes() for worker in self._running)
        self.peak_megabytes = max(self.peak_megabytes, megabytes)
        return megabytes

    def _release(self, worker: Worker) -> None:
        del self._running[worker]  # This comes first, because another thread may take the worker once it is spare.
        if self._fresh:
            worker.kill()
        else:
            pool.release(worker)

    def _kill(self, worker: Worker, reason: str) -> tuple[str, Stopped]:
        worker.kill()
        return self._running.pop(worker), Stopped(reason, "memory")


def stream(job: Job[Item], budget: Budget, on_wait: Callable[[], None] = lambda: None) -> Generator[Item, None, None]:
    """The items of one job. Raises LimitReached if it is cut short. Closing the stream ends the job.

    `on_wait` is called many times a second while the job works, and may raise.
    """
    with ProcessRunner() as runner:
        runner.start(job, budget)
        for _, item in runner.events(budget):
            if isinstance(item, Stopped):
                if item.reason:
                    raise LimitReached(item.reason)
            elif item is None:
                on_wait()
            else:
                yield item


def _modified(file: Path) -> int | None:
    with contextlib.suppress(OSError):
        return file.stat().st_mtime_ns
    return None

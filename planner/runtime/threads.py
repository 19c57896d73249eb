"""Make several calls at once. Each thread only watches its own workers, so the threads keep that many cores busy."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import TypeVar

from jugplan.runtime.pool import suspend_together

Item = TypeVar("Item")
Value = TypeVar("Value")

_AHEAD = 16
"""How many items each thread may get ahead of a slow one. More keeps the cores busier, and holds more answers."""
_WAKE_SECONDS = 0.1


@contextmanager
def thread_pool(threads: int) -> Iterator[tuple[ThreadPoolExecutor, threading.Event]]:
    """A pool, and an event that is set on leaving it. Running calls must then return, and waiting ones are dropped."""
    suspend_together()
    executor, closed = ThreadPoolExecutor(threads), threading.Event()
    try:
        yield executor, closed
    finally:
        closed.set()
        executor.shutdown(cancel_futures=True)


def as_finished(futures: Sequence[Future[Value]]) -> Iterator[Future[Value]]:
    """Like `as_completed`, but it wakes often, because on Windows Ctrl-C cannot interrupt a wait for a thread."""
    finished, left = SimpleQueue[Future[Value]](), len(futures)
    for future in futures:
        future.add_done_callback(finished.put)
    while left:
        with suppress(Empty):
            yield finished.get(timeout=_WAKE_SECONDS)
            left -= 1


def in_order(
    call: Callable[[Item, Callable[[object], None]], Value], items: Iterable[Item], threads: int
) -> Generator[tuple[Item, Future[Value]], None, None]:
    """Each item with its finished call, in the order of `items`.

    A call is given a function to call now and then, which raises once this generator is closed.
    """

    def check(progress: object) -> None:
        if closed.is_set():
            raise CancelledError

    pending = deque[tuple[Item, Future[Value]]]()
    with thread_pool(threads) as (executor, closed):
        for item in items:
            pending.append((item, executor.submit(call, item, check)))
            while pending and (pending[0][1].done() or len(pending) >= _AHEAD * threads):
                next(as_finished([pending[0][1]]))
                yield pending.popleft()
        while pending:
            next(as_finished([pending[0][1]]))
            yield pending.popleft()

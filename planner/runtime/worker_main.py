"""The worker process, which runs generators on request and sends their items one at a time.

All messages are pickled. The parent sends a job, and after each item it sends the seconds that are left, or None to
stop. The worker sends `("item", value)`, and at last `("end", None)` or `("error", exception)`.
"""

import contextlib
import gc
import os
import pickle
import signal
import sys
import traceback
from pathlib import Path
from typing import BinaryIO

from jugplan.formats.output import NO_ROOM
from jugplan.model.errors import Disagreement, Fault, InputError, LimitReached, PluginError, TooLarge, described
from jugplan.runtime.workers import GREETING

_Request = tuple[bytes, tuple[Path, ...], float, str | None, dict[str, str]]
_OBJECTS_PER_COLLECTION = 100_000
"""Jobs make millions of small objects and hardly any cycles, so rare collections save time at little cost."""
_GRACE_SECONDS = 1
"""How long after the time limit the worker ends itself. The parent should get there first, and say why."""
_LONGEST_ALARM = 1e8  # Some systems refuse a longer timer.


def main(parent: int) -> None:
    die_with(parent)
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    requests, replies = _private_pipes()
    with contextlib.suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        replies.write(GREETING)
        while True:
            # Ignore a stop request that arrived after its job had finished.
            if isinstance(request := pickle.load(requests), tuple):
                _send(replies, *_run(request, requests, replies))
    os._exit(0)


def _private_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Take over standard input and output, so that what a solver or plug-in prints or reads cannot disturb them."""
    sys.stdout.flush()
    nothing = os.open(os.devnull, os.O_RDWR)  # If standard error is closed, this takes its number.
    incoming, outgoing = os.dup(0), os.dup(1)
    os.dup2(nothing, 0)
    os.dup2(2, 1)
    # The parent learns of this process's death when the replies close, so a forked child must not hold them open.
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: os.dup2(nothing, outgoing))
    return os.fdopen(incoming, "rb"), os.fdopen(outgoing, "wb", closefd=False)


def _run(request: _Request, requests: BinaryIO, replies: BinaryIO) -> tuple[str, object]:
    call, plugins, seconds, folder, environment = request
    try:
        _move_to(folder, environment)
        _set_alarm(seconds)
        for item in pickle.loads(call)():
            _send(replies, "item", item)
            if (seconds := pickle.load(requests)) is None:
                break
            _set_alarm(seconds)
    except MemoryError:
        return "error", MemoryError()
    except Exception as error:
        return "error", _portable(error, plugins)
    return "end", None


def _move_to(folder: str | None, environment: dict[str, str]) -> None:
    """A job sees the caller's folder and environment as they are now, not as they were when this process began."""
    if folder:
        with contextlib.suppress(OSError):
            os.chdir(folder)
    if os.environ != environment:
        os.environ.clear()
        os.environ.update(environment)


def _set_alarm(seconds: float | None) -> None:
    """End this process soon after its time is up, in case the parent has been stopped and cannot do so."""
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_REAL, 0 if seconds is None else min(seconds + _GRACE_SECONDS, _LONGEST_ALARM))


def _portable(error: Exception, plugins: tuple[Path, ...]) -> Exception:
    """The error as the parent should raise it. A plug-in's own exception classes do not exist there."""
    for kind in (TooLarge, InputError, LimitReached, Disagreement, Fault):
        if isinstance(error, kind):
            return error if type(error).__module__.startswith("jugplan.") else kind(str(error))
    if isinstance(error, OSError) and error.errno in NO_ROOM:
        return OSError(error.errno, error.strerror, error.filename)
    if any(Path(frame.filename) in plugins for frame in traceback.extract_tb(error.__traceback__)):
        return PluginError(described(error, plugins))
    return Fault(described(error, ()))


def _send(replies: BinaryIO, kind: str, value: object) -> None:
    _set_alarm(None)
    with contextlib.suppress(OSError, ValueError):
        sys.stdout.flush()
    replies.write(pickle.dumps((kind, value)))
    replies.flush()


def die_with(parent: int) -> None:
    """A solver deep in C code never sees its pipes close, so have Linux end it with its parent.

    On other systems the parent arranges this, with a job object or a guard.
    """
    if sys.platform == "linux":
        import ctypes

        set_parent_death_signal = 1
        ctypes.CDLL(None).prctl(set_parent_death_signal, signal.SIGKILL)
        if os.getppid() != parent:
            os._exit(0)

"""The parent's side of a worker process. Not every solver can be interrupted, but a process can always be killed.

Workers are started with `subprocess`, because `multiprocessing` would run a script again if it has no `__main__` guard.
"""

import contextlib
import io
import os
import pickle
import signal
import subprocess
import sys
import threading
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from jugplan.model import Fault

if TYPE_CHECKING:
    from jugplan.runtime.forking import Forked, Template

GREETING = b"jugplan's worker is ready\n"
"""A worker's replies begin after this. Anything before it was printed by Python's start-up files."""
# The worker gets this process's `sys.path`, so that it finds jugplan however this process did.
_START = "import sys; sys.path[:] = sys.argv[2:]; from jugplan.runtime.{} import main; main(int(sys.argv[1]))"
_STOP_SECONDS = 0.05
"""How long to wait for a job to stop. More saves more workers for reuse, but delays the answer."""
_READER_SECONDS = 1
"""How long to wait for a killed worker's pipes to close. A stray child process could keep them open for ever."""
_PIPE_BYTES = 4096
"""This much fits in any pipe, whether or not it is being read."""
_ALWAYS_GUARDED = sys.platform not in ("linux", "win32")
"""Linux and Windows can kill a worker when its parent dies. On other systems, such as macOS, a guard must do it."""

living: set["Worker"] = set()
lock = threading.RLock()
"""Held while a worker starts, and while the list of spare workers changes."""


class Message(NamedTuple):
    sender: "Worker"
    kind: str
    """`item`, `end` or `error`, as the job sent it; or `died`, with the exit code."""
    value: Any


class Worker:
    """One process, which runs one job at a time. worker_main.py describes the messages."""

    def __init__(self, kind: object, template: "Template | None" = None) -> None:
        self.kind = kind
        """Identifies the code that its jobs load. That code may change the process, so no other kind may use it."""
        self._handle: Any = None
        self._runs_programs = False
        self._guard: subprocess.Popen[bytes] | None = None
        self._job_object = contextlib.ExitStack()
        self._temporary: dict[str, str] = {}
        self.tainted = False
        """A job failed in it, so it must not run another."""
        self._owner = os.getpid()
        self._process: subprocess.Popen[bytes] | Forked | None = None
        self._killed = False
        self._reaping = threading.RLock()
        self._writing = threading.Lock()
        self._inbox: SimpleQueue[Message] = SimpleQueue()
        self._death: Message | None = None
        self._idle = threading.Event()
        self._idle.set()
        self._sender: threading.Thread | None = None
        started: SimpleQueue[Exception | None] = SimpleQueue()
        self._reader = threading.Thread(target=self._start_and_read, args=[started, template], daemon=True)
        try:
            self._reader.start()
            if failure := started.get():
                raise failure
        except (OSError, RuntimeError) as error:
            raise Fault(f"no worker process could be started: {error}") from None
        except BaseException:
            self.kill()
            raise

    def begin(self, call: object, plugins: tuple[Path, ...], seconds: float, inbox: SimpleQueue[Message]) -> None:
        self._runs_programs |= any(os.access(file, os.X_OK) for file in plugins)
        if not self._guard and sys.platform != "win32" and (self._runs_programs or _ALWAYS_GUARDED):
            self._start_guard()
        environment = worker_environment() | self._temporary
        request = pickle.dumps((pickle.dumps(call), plugins, seconds, _folder(), environment))
        self._inbox = inbox
        self._idle.clear()
        if self._death:
            inbox.put(self._death)
        elif len(request) < _PIPE_BYTES:
            self._write(request)
        else:  # Writing could block, and the caller has a deadline to keep.
            self._sender = threading.Thread(target=self._write, args=[request], daemon=True)
            self._sender.start()

    def resume(self, seconds: float) -> None:
        """Let the job go on to its next item, for which it has that long."""
        self._write(pickle.dumps(seconds))

    def stop(self) -> bool:
        """Ask the job to stop. Returns whether it did so at once, leaving the worker ready for another."""
        if self._owner != os.getpid():
            return False
        if self._sender:
            self._sender.join(_STOP_SECONDS)
            if self._sender.is_alive():
                return False
        self._write(pickle.dumps(None))
        self._inbox = SimpleQueue()
        return self._idle.wait(_STOP_SECONDS) and not self._death

    def megabytes(self) -> float:
        import psutil

        if self._process is None or self._process.returncode is not None:
            return 0.0
        try:
            # Making this handle takes longer than reading it, and a batch reads it several times for each puzzle.
            self._handle = self._handle or psutil.Process(self._process.pid)
            # Finding the children means reading every process on the machine, so only a job with a program does it.
            children = self._handle.children(recursive=True) if self._runs_programs else []
            return float(sum(process.memory_info().rss for process in [self._handle, *children]) / 2**20)
        except psutil.NoSuchProcess:
            return 0.0

    def kill(self) -> None:
        if self._owner != os.getpid():
            return
        self._killed = True
        self._reap()
        if self._reader.is_alive() and self._reader is not threading.current_thread():
            self._reader.join(timeout=_READER_SECONDS)

    def send_signal(self, number: int) -> None:
        """Signal the process, and any that it started."""
        # Once a process is reaped, its number may belong to another.
        with self._reaping, contextlib.suppress(ProcessLookupError, PermissionError):
            if self._process and self._process.returncode is None:
                (os.kill if sys.platform == "win32" else os.killpg)(self._process.pid, number)
                if self._guard and self._runs_programs:
                    from jugplan.runtime.guard import signal_session

                    signal_session(self._process.pid, number)

    def close_pipes(self) -> None:
        assert self._process
        to_guard = self._guard.stdin if self._guard else None
        for pipe in filter(None, [self._process.stdin, self._process.stdout, to_guard]):
            pipe.close()

    def _start_guard(self) -> None:
        """Start a process that cleans up after the worker. One that runs programs gets its own temporary folder."""
        import tempfile

        from jugplan.runtime import guard

        assert self._process
        with lock, self._reaping:
            if self._process.returncode is None:
                self._temporary = {"TMPDIR": tempfile.mkdtemp(prefix="jugplan-")} if self._runs_programs else {}
                self._guard = subprocess.Popen(
                    [sys.executable, "-P", guard.__file__, str(self._process.pid), *self._temporary.values()],
                    stdin=subprocess.PIPE,
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                    start_new_session=True,
                )

    def _reap(self) -> int | None:
        with self._reaping:
            self.send_signal(getattr(signal, "SIGKILL", signal.SIGTERM))
            self._job_object.close()
            if self._process and self._process.returncode is None:
                if self._guard:
                    if not self._runs_programs:  # It has nothing left to clean up, so do not wait for it to look.
                        self._guard.kill()
                    self._guard.communicate()
                self._process.wait()
            return self._process.returncode if self._process else None

    def _write(self, request: bytes) -> None:
        assert self._process
        assert self._process.stdin
        rest = memoryview(request)
        with self._writing, contextlib.suppress(OSError, ValueError):  # The reader reports a worker that has died.
            while rest:
                rest = rest[self._process.stdin.write(rest) :]

    def _start_and_read(self, started: "SimpleQueue[Exception | None]", template: "Template | None") -> None:
        # Linux ties a child's death to the thread that started it, and this thread lives as long as the child.
        try:
            with lock:
                self._process = process = (template and template.fork()) or _start_python()
                living.add(self)
                if sys.platform == "win32":
                    from jugplan.runtime.job_object import confine

                    self._job_object.callback(confine(process.pid))
        except Exception as error:
            self._reap()
            started.put(error)
            return
        started.put(None)
        failure = None if self._killed else self._relay(io.BufferedReader(cast(io.RawIOBase, process.stdout)))
        code = self._reap()
        with self._writing:
            self.close_pipes()
        living.discard(self)
        self._death = Message(self, "error", failure) if failure else Message(self, "died", code)
        self._inbox.put(self._death)

    def _relay(self, replies: io.BufferedReader) -> Exception | None:
        """Pass on replies until the process ends. If one cannot be read, return the error."""
        try:
            next((line for line in replies if line.endswith(GREETING)), None)
            while True:
                message, inbox = Message(self, *pickle.load(replies)), self._inbox
                if message.kind != "item":
                    self._idle.set()
                inbox.put(message)
                del message, inbox  # Otherwise a long plan would stay in memory until the next reply.
        except MemoryError:
            return MemoryError()
        except Exception as error:
            cut_short = isinstance(error, EOFError) or "truncated" in str(error)
            return None if cut_short else Fault(f"a worker's reply could not be read: {error!r}")
        finally:
            replies.detach()


def python_command(module: str) -> list[str]:
    """The command that calls `main` in this module of the runtime, with the number of this process."""
    return [sys.executable, "-P", "-c", _START.format(module), str(os.getpid()), *map(str, sys.path)]


def _start_python() -> subprocess.Popen[bytes]:
    """The process gets a session of its own, or on Windows a process group, so that Ctrl-C reaches only the parent."""
    (python, *arguments), environment, flags = python_command("worker_main"), worker_environment(), 0
    if sys.platform == "win32":
        # In a virtual environment, sys.executable only launches the real Python, and we would measure the launcher.
        # So start the real one, and tell it which environment it is in, as multiprocessing does.
        python, environment["__PYVENV_LAUNCHER__"] = sys._base_executable, sys.executable  # type: ignore[attr-defined]
        flags = subprocess.CREATE_NEW_PROCESS_GROUP
    return subprocess.Popen(
        [python, *arguments],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=environment,
        start_new_session=True,
        creationflags=flags,
    )


def worker_environment() -> dict[str, str]:
    # Without UTF-8, a plug-in that prints "→" would fail wherever the default is a code page, as on Windows.
    return os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONIOENCODING": "utf-8"}


def _folder() -> str | None:
    with contextlib.suppress(OSError):
        return os.getcwd()
    return None


def _disown_all() -> None:
    """After a fork, the workers still belong to the parent."""
    global lock
    lock = threading.RLock()
    for worker in living:
        worker.close_pipes()
    living.clear()


if hasattr(os, "register_at_fork"):
    # A fork in the middle of a worker's start would hold its pipes open, and the start would never return.
    os.register_at_fork(
        before=lambda: lock.acquire(), after_in_parent=lambda: lock.release(), after_in_child=_disown_all
    )

"""Start workers by forking a process that has loaded the libraries. This is far quicker than loading them again.

The caller is never forked, because it has threads and holds the user's data. It starts a template process, and sends
it requests over a socket: a function to call, 0 with two pipes to fork a worker, or a worker's number to end that
worker and get its exit code.
"""

import contextlib
import gc
import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator

from jugplan.runtime.workers import python_command, worker_environment

_MESSAGE_BYTES = 4096


class Template:
    def __init__(self, channel: socket.socket) -> None:
        self._channel, self._turn = channel, threading.Lock()

    def fork(self) -> "Forked | None":
        """A new worker, or None if the template cannot make one."""
        (their_input, to_them), (from_them, their_output) = os.pipe(), os.pipe()
        pid = self.ask(0, their_input, their_output)
        for descriptor in (their_input, their_output, *([] if pid else [to_them, from_them])):
            os.close(descriptor)
        return Forked(self, pid, to_them, from_them) if pid else None

    def ask(self, request: object, *descriptors: int) -> int | None:
        """The template's reply, or None if it has died."""
        with self._turn, contextlib.suppress(OSError, EOFError):
            socket.send_fds(self._channel, [pickle.dumps(request)], descriptors)
            reply: int | None = pickle.loads(self._channel.recv(_MESSAGE_BYTES))
            return reply
        return None


class Forked:
    """The part of `subprocess.Popen` that a Worker uses."""

    def __init__(self, template: Template, pid: int, stdin: int, stdout: int) -> None:
        self._template, self.pid = template, pid
        self.stdin, self.stdout = os.fdopen(stdin, "wb", buffering=0), os.fdopen(stdout, "rb", buffering=0)
        self.returncode: int | None = None

    def wait(self) -> None:
        code = self._template.ask(self.pid)
        self.returncode = -9 if code is None else code  # When a template dies, Linux kills its workers.


@contextlib.contextmanager
def template(load: Callable[[], None]) -> Iterator[Template | None]:
    """A template that has called `load`, which must run none of the user's code. It and its workers end with the block.

    There is none except on Linux: Windows cannot fork, and macOS's own libraries may crash in a forked process.
    """
    with contextlib.ExitStack() as stack:
        ready = None
        if sys.platform == "linux":
            ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            stack.enter_context(ours)
            with theirs, contextlib.suppress(OSError):  # If no process can be started, the first worker reports it.
                process = subprocess.Popen(
                    python_command("forking"),
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    env=worker_environment(),
                    start_new_session=True,
                )
                stack.enter_context(process)
                stack.callback(process.kill)
            ready = Template(ours)
            ready.ask(load)
        yield ready


if sys.platform == "linux":

    def main(parent: int) -> None:
        """The template's side. It dies with its parent, and its workers die with it."""
        from jugplan.runtime import worker_main

        worker_main.die_with(parent)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # If the caller ignores this signal, exit codes would be lost.
        channel, own_pid = socket.socket(fileno=0), os.getpid()
        while (received := socket.recv_fds(channel, _MESSAGE_BYTES, 2))[0]:
            request, pipes = pickle.loads(received[0]), received[1]
            reply: int | None = None
            if callable(request):
                request()
                gc.freeze()  # A worker's collections would otherwise touch, and so copy, every loaded object.
            elif request:
                os.kill(request, signal.SIGKILL)  # It may be too new to have the session that the caller signals.
                reply = os.waitstatus_to_exitcode(os.waitpid(request, 0)[1])
            elif (reply := _fork()) == 0:
                os.setsid()
                channel.detach()
                for number, pipe in enumerate(pipes):
                    os.dup2(pipe, number)
                    os.close(pipe)
                if random := sys.modules.get("numpy.random"):  # Unlike Python's, it is not seeded again by a fork.
                    random.seed()
                worker_main.main(own_pid)
            for pipe in pipes:
                os.close(pipe)
            channel.send(pickle.dumps(reply))

    def _fork() -> int | None:
        # A library may have started a thread. If that held a lock during a fork, the worker could never take it.
        with contextlib.suppress(OSError):
            return os.fork() if len(os.listdir("/proc/self/task")) == 1 else None
        return None

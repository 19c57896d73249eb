"""A process that cleans up after a worker, even if jugplan itself is killed.

It waits for its standard input to close. Then it kills the worker's session, and removes any temporary folder.
A thread in the worker could not do this, because python-sat holds the GIL while it solves.
"""

import contextlib
import os
import signal
import sys


def signal_session(leader: int, number: int) -> None:
    """A program such as `timeout` leaves the worker's process group, but it stays in the session."""
    import psutil

    seen: set[int] = set()
    while new := set(psutil.pids()) - seen:  # A process may start another before the signal reaches it.
        seen |= new
        for pid in new:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                if os.getsid(pid) == leader:
                    os.kill(pid, number)


if __name__ == "__main__":
    import shutil

    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.stdin.read()
    signal_session(int(sys.argv[1]), signal.SIGKILL)
    for folder in sys.argv[2:]:
        shutil.rmtree(folder, ignore_errors=True)

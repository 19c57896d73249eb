"""What workers must do on Linux, macOS and Windows alike. No solver is loaded, so these run even in an emulator."""

import os
import subprocess
import sys
import textwrap
from functools import partial

import psutil
import pytest
from planting import GUARD, arrival, finish, gone, started, until
from support import needs_linux

from jugplan.model import Budget, LimitReached
from jugplan.runtime.runner import Job, stream

pytestmark = pytest.mark.slow

ARRIVE = "import os; open(f'arrived-{os.getpid()}', 'w').close()\n"
# Like python-sat's solve, this holds the GIL, so that no other thread of the worker can run.
STUCK = ARRIVE + "import itertools; all(itertools.repeat(1))"
HOARD = "import time; hoard = b'x' * 200 * 2**20; time.sleep(600)"
PRELUDE = f"""
import os, signal, sys, threading, time
from functools import partial
from jugplan.model import Budget
from jugplan.runtime.runner import Job, stream

def work(source, on_wait=lambda: None):
    return stream(Job("job", partial(map, eval, source)), Budget(600, 3500), on_wait)

def press_ctrl_c():
    os.kill(0, getattr(signal, "CTRL_C_EVENT", signal.SIGINT))

STUCK = [{f"exec({STUCK!r})"!r}]
"""


def job(source, plugins=()):
    return Job("job", partial(map, exec, [source]), plugins)


def running_a_program(source, folder):
    """A job that runs `source` in a second process, as a job with `--sat-solver` runs its program."""
    command = [sys._base_executable, "-c", source]
    (program := folder / "solver.exe").touch(0o755)
    return job(f"import subprocess; subprocess.run({command!r}, cwd={str(folder)!r})", (program,))


def at_a_terminal(source, folder):
    """Start a script with a console or session of its own, so that its Ctrl-C does not reach the tests."""
    command = [sys.executable, "-P", "-c", PRELUDE + textwrap.dedent(source)]
    return started(command=command, cwd=folder, creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0))


def test_a_worker_is_our_own_child_and_shares_our_virtual_environment():
    facts = "__import__('psutil').Process().ppid(), __import__('sys').prefix, __import__('sys').executable"
    items = stream(Job("job", partial(map, eval, [facts])), Budget(GUARD, 3500))
    assert list(items) == [(os.getpid(), sys.prefix, sys.executable)]


@pytest.mark.parametrize("holder", ["worker", "program"])
def test_the_memory_limit_is_kept(tmp_path, holder):
    hoarding = job(HOARD) if holder == "worker" else running_a_program(HOARD, tmp_path)
    with pytest.raises(LimitReached, match="the memory limit of 180 MB"):
        list(stream(hoarding, Budget(GUARD, 180)))


def test_a_program_ends_with_the_worker_that_started_it(tmp_path):
    programs = []

    def give_up():
        programs.append(arrival(tmp_path))
        raise TimeoutError

    with pytest.raises(TimeoutError):
        list(stream(running_a_program(STUCK, tmp_path), Budget(GUARD, 3500), give_up))
    assert_ends(*programs)


def test_ctrl_c_reaches_only_the_parent(tmp_path):
    source = """
        items = work(["1", "2"])
        print(next(items))
        try:
            press_ctrl_c()
            time.sleep(60)
        except KeyboardInterrupt:
            time.sleep(1)  # If the worker got it too, let it take effect.
            print(next(items))
    """
    with at_a_terminal(source, tmp_path) as process:
        assert finish(process) == (0, "1\n2\n", "")


def test_ctrl_c_ends_the_wait_for_other_threads(tmp_path):
    source = """
        from jugplan.runtime.threads import in_order
        def call(item, check):
            def on_wait():
                check(None)
                if os.path.exists("press"):
                    os.rename("press", "pressed")
                    press_ctrl_c()
            list(work(STUCK, on_wait))
        try:
            list(in_order(call, [1], 2))
        except KeyboardInterrupt:
            print("interrupted")
    """
    with at_a_terminal(source, tmp_path) as process:
        worker = arrival(tmp_path)
        (tmp_path / "press").touch()
        assert_ends(worker)
        assert finish(process) == (0, "interrupted\n", "")


def test_a_stuck_worker_ends_with_a_killed_parent(tmp_path):
    with at_a_terminal("list(work(STUCK))", tmp_path) as process:
        worker = arrival(tmp_path)
        process.kill()
        assert_ends(worker)


@needs_linux
def test_a_guard_ends_the_worker_where_the_kernel_would_not(tmp_path):
    # This turns off Linux's parent-death signal, to imitate macOS.
    source = """
        from jugplan.runtime import workers
        workers._ALWAYS_GUARDED = True
        list(work(["__import__('ctypes').CDLL(None).prctl(1, 0)", *STUCK]))
    """
    with at_a_terminal(source, tmp_path) as process:
        arrival(tmp_path)
        worker, guard = psutil.Process(process.pid).children()
        process.kill()
        assert_ends(worker)
        assert_ends(guard)


def assert_ends(process):
    try:
        until(lambda: gone(process))
    finally:
        if not gone(process):
            process.kill()

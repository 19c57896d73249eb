"""Plant a fault in a real process, and watch what becomes of it. Waits here are guards against hangs."""

import contextlib
import os
import subprocess
import sys
import textwrap
import time

import psutil
from support import COMMAND

GUARD = 90
EASY = ["solve", 4, 9, "--target", 6]
# Too many states for the search to finish, and far too long a plan for plain deepening.
ENDLESS = ["solve", 1000003, 1000033, 1000037, 1000039, "--target", 500001, "--no-bounds", "--time-limit", 600]

_PIGEONS = """
        holes = [[self.builder.boolean() for _ in range(24)] for _ in range(25)]
        for pigeon in holes:
            self.builder.clause(pigeon)
        for hole in zip(*holes):
            for one, other in itertools.combinations(hole, 2):
                self.builder.clause([self.builder.negated(one), self.builder.negated(other)])
        solve = self.builder.solve
        self.builder.solve = lambda assumptions, conflicts: (arrive(), solve((), None))[1]
"""


def plugin(folder, action, base="sat_binary.SatBinary", name="planted.py"):
    """An encoding that runs `action` as its model is begun. `arrive()` tells the test which process got there."""
    module, kind = base.split(".")
    (folder / name).write_text(f"""
import itertools, os, pathlib, signal, subprocess, sys, time
from jugplan.encodings.{module} import {kind}

def arrive(pid=None):
    pathlib.Path({str(folder)!r}, f"arrived-{{pid or os.getpid()}}").touch()

class Planted({kind}):
    def __init__(self, *arguments):
        super().__init__(*arguments)
{textwrap.indent(textwrap.dedent(action), " " * 8)}
""")
    return f"{folder / name}:Planted"


def stuck(folder, place):
    """An encoding that never gets past `place`. No solver can refute 25 pigeons in 24 holes, clause by clause."""
    if place == "building":
        return plugin(folder, "arrive()\nwhile True: pass")
    return plugin(folder, _PIGEONS, {"cadical": "sat_binary.SatBinary", "cpsat": "cpsat.CpSat"}[place])


def until(condition):
    deadline = time.monotonic() + GUARD
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return value


def arrival(folder):
    """The process that called `arrive()`, once it has gone on to do some work."""
    marker = until(lambda: next(folder.glob("arrived-*"), None))
    process = psutil.Process(int(marker.name.partition("-")[2]))
    before = process.cpu_times().user
    until(lambda: process.cpu_times().user > before + 0.05)
    marker.unlink()  # Not sooner, because Windows cannot remove a file that is still open.
    return process


def gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextlib.contextmanager
def started(*arguments, command=COMMAND, **settings):
    """The real command, in a process group of its own as under a shell. Its output is buffered as a user's is."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "env": environment} | settings
    with subprocess.Popen([*command, *map(str, arguments)], start_new_session=True, **settings) as process:
        try:
            yield process
        finally:
            process.kill()


def finish(process):
    """The exit code and both outputs. Workers share standard error, so this also waits until they are all gone."""
    out, errors = process.communicate(timeout=GUARD)
    return process.returncode, out, errors


def outcome(*arguments, **settings):
    with started(*arguments, **settings) as process:
        return finish(process)


def script(source, *arguments, **settings):
    """Run Python in a new process, which must end cleanly. Returns what it printed."""
    prelude = "import gc, os, signal, sys, threading, jugplan, psutil\n"
    prelude += "EASY = jugplan.Puzzle([4, 9], jugplan.Goal(target=6))\n"
    command = [sys.executable, "-P", "-c", prelude + textwrap.dedent(source)]
    code, out, errors = outcome(*arguments, command=command, **settings)
    assert (code, errors) == (0, "")
    return out

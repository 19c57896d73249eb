"""Run a SAT solver that is a program of its own. It must follow the SAT competition's input and output.

A model is checked against every clause. "Unsatisfiable" cannot be checked, so it is trusted if it is given properly.
"""

import contextlib
import ctypes
import re
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import psutil

from jugplan.backends.dimacs import dimacs_lines
from jugplan.model import PluginError

_LINUX = sys.platform == "linux"
_EXIT_CODES = {"SATISFIABLE": 10, "UNSATISFIABLE": 20}
_GAVE_UP = re.compile(rb"([sc] )?(UNKNOWN|INDETERMINATE|timeout)\s*")
_TIMED_OUT = 124
"""The exit code of `timeout`, with which a script may run the solver."""
_CONFLICTS_PER_SECOND = 5_000
"""A program takes no limit on conflicts, so it gets the time that they would roughly take."""

Clauses = Callable[[], Iterable[Sequence[int]]]


def run_program(
    program: str, size: tuple[int, int], clauses: Clauses, conflicts: int | None
) -> tuple[bool | None, list[int]]:
    """Whether the clauses can all hold, or None if undecided; and the model, as one literal for each variable."""
    with TemporaryDirectory(prefix="jugplan-") as folder, Path(folder, "output").open("w+b") as output:
        formula = Path(folder, "formula.cnf")
        with formula.open("w", encoding="ascii") as file:
            file.writelines(dimacs_lines([], {}, size, clauses()))
        seconds = None if conflicts is None else 1 + conflicts / _CONFLICTS_PER_SECOND
        code = _run([program, str(formula)], output, seconds)
        if code in (None, _TIMED_OUT):
            return None, []
        output.seek(0)
        gave_up = any(map(_GAVE_UP.fullmatch, output))
        output.seek(0)
        lines = [line.decode(errors="replace").split() for line in output if line.startswith((b"s ", b"v "))]
    answers = {" ".join(words[1:]) for words in lines if words[0] == "s"}
    if gave_up and answers.isdisjoint(_EXIT_CODES):
        return None, []
    answer = answers.pop() if len(answers) == 1 else ""
    if answer not in _EXIT_CODES or code not in (0, _EXIT_CODES[answer]):
        said = f"`s {answer}`" if answer in _EXIT_CODES else "no single `s SATISFIABLE` or `s UNSATISFIABLE` line"
        raise PluginError(f"the SAT solver {program} gave no proper answer: it printed {said}, and exited with {code}")
    if answer != "SATISFIABLE":
        return False, []
    values = {word for words in lines if words[0] == "v" for word in words}
    model = [variable if str(variable) in values else -variable for variable in range(1, size[0] + 1)]
    if any(map(set(model).isdisjoint, clauses())):
        raise PluginError(
            f"the SAT solver {program} said `s SATISFIABLE`, but its `v` lines do not satisfy the formula"
        )
    return True, model


def _run(command: list[str], output: BinaryIO, seconds: float | None) -> int | None:
    """The exit code, or None if the time runs out. The runner counts the program's memory with the worker's."""
    try:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, preexec_fn=_die_with_parent if _LINUX else None
        )
    except OSError as error:
        raise PluginError(f"the SAT solver {command[0]} could not be started: {error.strerror}") from None
    try:
        return process.wait(seconds)
    except subprocess.TimeoutExpired:
        return None
    finally:
        if process.poll() is None:
            program = psutil.Process(process.pid)
            for member in [program, *program.children(recursive=True)]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    member.kill()
            process.wait()


def _die_with_parent() -> None:
    set_parent_death_signal = 1
    ctypes.CDLL(None).prctl(set_parent_death_signal, signal.SIGKILL)

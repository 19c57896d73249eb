"""A SAT solver that is a program of its own is believed only when it answers properly."""

import os
import shutil
import signal
import sys

import psutil
import pytest
from in_process import cost
from planting import EASY, finish, gone, started, until
from support import ROOT, SIGKILL, needs_linux, needs_posix

import jugplan
from jugplan import Goal, InputError, Options, Puzzle
from jugplan.backends.sat import SatBuilder
from jugplan.cli import main
from jugplan.model import PluginError

pytestmark = needs_posix  # The solvers here are shell scripts.

PUZZLE = Puzzle([4, 9], Goal(target=6))


def program(folder, script):
    (folder / "solver").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "solver").chmod(0o755)
    return folder / "solver"


def answer(solver, conflicts=None):
    """For the formula that says `2`. Variable 1 is the constant true."""
    builder = SatBuilder(Options(sat_solver=solver))
    builder.clause([builder.boolean()])
    return builder.solve(conflicts=conflicts)


@pytest.mark.parametrize("name", ["cadical", "z3", "solver.sh"])
def test_real_programs(name):
    if not shutil.which("z3" if name == "z3" else "cadical"):
        pytest.skip("the standalone solver is not installed")
    options = {"encoding": "sat-binary", "sat_solver": shutil.which(name) or ROOT / "examples" / "plugins" / name}
    assert cost(PUZZLE, bounds=False, **options) == cost(PUZZLE, **options) == 8


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (r"printf 'c \377\r\ns SATISFIABLE\r\nv 1\r\nv 2 0\r\n'; exit 10", True),
        ("echo s UNSATISFIABLE; exit 20", False),
        ("echo s UNKNOWN", None),
        ("echo c UNKNOWN; echo c exit 0", None),  # CaDiCaL
        ("echo s INDETERMINATE; exit 15", None),  # CryptoMiniSat
        ("echo timeout", None),  # Z3
        pytest.param("timeout 0.01 sleep 600", None, marks=needs_linux),
        ("echo c UNKNOWN; echo s UNSATISFIABLE; exit 20", False),
    ],
)
def test_proper_answers(tmp_path, script, expected):
    assert answer(program(tmp_path, script)) is expected


@pytest.mark.parametrize(
    "script",
    [
        "exit 0",
        "exit 20",
        "echo c UNKNOWN option; exit 1",
        "echo s UNKNOWN; echo s UNSATISFIABLE; exit 20",
        "echo c s UNSATISFIABLE; exit 20",
        "echo s UNSATISFIABLE; exit 10",
        "echo s UNSATISFIABLE; exit 1",
        "echo s UNSATISFIABLE; kill -TERM $$",
        "echo s UNSATISFIABLE; echo s SATISFIABLE; exit 20",
        "echo s SATISFIABLE; exit 10",
        "echo s SATISFIABLE; echo v 1 -2 0; exit 10",
    ],
)
def test_anything_else_is_an_error(tmp_path, script):
    with pytest.raises(PluginError, match="the SAT solver"):
        answer(program(tmp_path, script))


def test_a_program_that_gives_up_refutes_nothing(tmp_path):
    solver = program(tmp_path, "echo s UNKNOWN")
    result = jugplan.solve(PUZZLE, encoding="sat-binary", sat_solver=solver, bounds=False, cross_check="off")
    assert (result.status, result.lower_bound) == ("unknown", 0)


def test_a_limit_on_conflicts_ends_the_program(tmp_path):
    assert answer(program(tmp_path, "sleep 600"), conflicts=1) is None


def test_the_memory_limit_and_the_peak_count_the_program(tmp_path):
    solver = program(tmp_path, f"{sys.executable} -c 'import time; x = b\"x\" * 200 * 2**20; time.sleep(600)'")
    options = {"sat_solver": solver, "bounds": False, "cross_check": "off", "memory_limit": 180}
    result = jugplan.solve(PUZZLE, encoding="sat-binary", **options)
    assert (result.status, "memory limit" in result.reason, result.peak_megabytes > 180) == ("unknown", True, True)


@pytest.mark.parametrize("wrapper", ["", pytest.param("timeout 600", marks=needs_linux)])
@pytest.mark.parametrize(("ending", "code"), [(signal.SIGTERM, 143), (SIGKILL, -9)])
def test_a_stopped_solve_leaves_no_process_and_removes_only_its_own_files(tmp_path, wrapper, ending, code):
    (scratch := tmp_path / "scratch").mkdir()
    inner = f"echo $$ > {tmp_path}/new; mv {tmp_path}/new {tmp_path}/pid; exec sleep 600"
    solver = program(tmp_path, f"{wrapper} sh -c '{inner}'; exit $?")
    flags = ["--encoding", "sat-binary", "--sat-solver", solver, "--no-bounds"]
    with started(*EASY, *flags, env=os.environ | {"TMPDIR": str(scratch)}) as process:
        until((tmp_path / "pid").exists)
        running = psutil.Process(int((tmp_path / "pid").read_text()))
        assert list(scratch.rglob("formula.cnf"))
        (mine := scratch / f"jugplan-{os.getsid(running.pid)}-notes").mkdir()
        process.send_signal(ending)
        assert finish(process)[0] == code
    until(lambda: gone(running))
    assert list(scratch.iterdir()) == [mine]


def test_no_output_replaces_the_program(tmp_path):
    solver = str(program(tmp_path, "exit 1"))
    assert main(["solve", "4", "9", "--target", "6", "--sat-solver", solver, "--html", solver]) == 2


@pytest.mark.parametrize(("solver", "message"), [("./absent", "there is no program"), ("cadical", "needs its path")])
def test_a_missing_program_is_bad_input(solver, message):
    with pytest.raises(InputError, match=message):
        jugplan.solve(PUZZLE, encoding="sat-binary", sat_solver=solver)


def test_a_seed_shuffles_the_clauses_that_a_program_gets(tmp_path):
    solver = program(tmp_path, f'cp "$1" {tmp_path}/seen; echo s UNKNOWN')

    def seen(seed):
        builder = SatBuilder(Options(sat_solver=solver, seed=seed))
        builder.one_hot(9)
        builder.solve()
        return (tmp_path / "seen").read_text().splitlines()

    assert seen(0) != seen(1) == seen(1) != seen(2)
    assert sorted(seen(0)) == sorted(seen(1))

"""The SMT back end, and its export."""

import shutil
import subprocess
from itertools import combinations

import pytest
from in_process import cost
from planting import script
from support import optimum, random_puzzles

from jugplan import Goal, Options, Puzzle, export
from jugplan.backends import SMT
from jugplan.cli import main

each_encoding = pytest.mark.parametrize("encoding", ["smt-int", "smt-bv"])


@each_encoding
def test_the_optimum(encoding):
    for puzzle in [*random_puzzles(12, 15, rules=True, largest=6), Puzzle([10**15, 10**15 - 7], Goal(total=7))]:
        best = optimum(puzzle)
        assert cost(puzzle, encoding=encoding, bounds=False, max_moves=best or 3) == best, puzzle


@pytest.mark.parametrize("logic", ["QF_LIA", "QF_BV", "ALL"])
def test_a_spent_budget_is_undecided_and_does_not_outlast_its_solve(logic):
    builder = SMT.load()(Options(), logic)
    crowded, pigeons = builder.boolean(), [[builder.boolean("same label") for _ in range(6)] for _ in range(7)]
    for pigeon in pigeons:
        builder.implies([crowded], pigeon)
    for hole in zip(*pigeons, strict=True):
        for pair in combinations(hole, 2):
            builder.implies(pair, [])
    assert [builder.solve([crowded], budget) for budget in (5, None)] == [None, False]
    assert builder.conflicts > 5
    assert (builder.solve([], 5), builder.holds(crowded), builder.conflicts <= 5) == (True, False, True)


@each_encoding
@pytest.mark.parametrize("moves", ["direct", "split", "log"])
def test_the_z3_program_reads_the_export(encoding, moves, tmp_path):
    if not shutil.which("z3"):
        pytest.skip("the standalone z3 is not installed")
    puzzle = Puzzle([3, 5], Goal(total=4), names=["pequeña (assert false)", "b|g"])
    for horizon, expected in [(optimum(puzzle) - 1, "unsat\n"), (optimum(puzzle), "sat\n")]:
        options = Options(encoding=encoding, move_encoding=moves)
        [file] = export(puzzle, "smtlib", tmp_path / "model", horizon=horizon, options=options)
        assert subprocess.run(["z3", "-smt2", file], capture_output=True, text=True).stdout == expected


def test_the_suffix_chooses_the_format(tmp_path):
    assert main(["export", "4", "9", "--target", "6", "--horizon", "2", "-o", str(tmp_path / "x.smt2")]) == 0
    assert "(set-logic QF_BV)" in (tmp_path / "x.smt2").read_text()


def test_without_the_extra():
    printed = script("""
        sys.modules["z3"] = None
        print({info.name: info.error for info in jugplan.list_encodings() if info.error})
    """)
    advice = "z3-solver is not installed; install jugplan[smt]"
    assert printed == f"{dict.fromkeys(['smt-bv', 'smt-int'], advice)}\n"


@each_encoding
@pytest.mark.parametrize("megabytes", [1, 10])
def test_z3_at_its_own_memory_limit_is_undecided(encoding, megabytes, capsys):
    flags = f"--encoding {encoding} --param max_memory={megabytes} --no-bounds --cross-check off"
    assert main(f"solve 7 11 13 --levels 5,6,0 {flags}".split()) == 3
    assert "could not decide" in capsys.readouterr().out

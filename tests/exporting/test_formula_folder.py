"""export BATCH -o DIR"""

import csv
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from jugplan import Move, Result
from jugplan.cli import formula_folder, main
from jugplan.exporting.suites import expected_answer

pytestmark = pytest.mark.slow

EASY = {"capacities": [3, 5], "goal": {"target": 4}}
LINES = [
    {"id": "../up", "puzzle": EASY, "optimum": 3},  # This claim is false, and must not be believed.
    {"id": "=1+1", "puzzle": {"capacities": [4, 6], "goal": {"target": 3}}},
    {"id": "=1+1", "puzzle": {"capacities": [3], "goal": {"target": 0}}},
    EASY | {"prices": {"fill 1": 100}},  # The cheapest plan has 8 moves, and the shortest 6.
]


@pytest.fixture(autouse=True)
def batch(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    save(LINES)


def save(lines):
    Path("batch.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))


def export(flags=""):
    output = [] if "-o" in flags.split() else ["-o", "out"]
    return main(["export", "batch.jsonl", *output, *flags.split()])


def index(*columns):
    with open("out/index.csv", newline="") as file:
        return [" ".join(row[column] for column in columns) for row in csv.DictReader(file)]


def contents():
    return {path.name: path.read_bytes() for path in Path("out").glob("[!.]*")}


@pytest.mark.parametrize(
    ("format", "solver", "answers", "stated"),
    [
        ("dimacs", "cadical -q -n", {"sat": "s SATISFIABLE", "unsat": "s UNSATISFIABLE"}, "c Expected answer: {}\n"),
        ("smtlib", "z3", {"sat": "sat", "unsat": "unsat"}, "(set-info :status {})\n"),
    ],
)
def test_other_solvers_give_the_expected_answers(capsys, format, solver, answers, stated):
    if not shutil.which(solver.split()[0]):
        pytest.skip("the standalone solver is not installed")
    assert export(f"--format {format}") == 0
    assert 'line 2, id "=1+1": left out, because it has no plan' in capsys.readouterr().err
    rows = ["1 5 unsat ../up", "1 6 sat ../up", "3 0 sat '=1+1", "4 5 unsat ", "4 6 sat "]
    assert index("puzzle", "horizon", "expected", "id") == rows
    assert (sorted(os.listdir()), sorted(contents())) == (["batch.jsonl", "out"], [*index("file"), "index.csv"])
    for name, expected, size in map(str.split, index("file", "expected", "bytes")):
        done = subprocess.run([*solver.split(), f"out/{name}"], capture_output=True, text=True)
        text = Path("out", name).read_text()
        assert (done.stdout.strip(), stated.format(expected) in text, len(text)) == (answers[expected], True, int(size))


def test_a_horizon_covers_unsolvable_puzzles_and_a_bad_line_stops_nothing(capsys):
    save([*LINES[:3], {"capacities": [3]}, {}, LINES[3]])
    assert export("--horizon 5") == 2
    assert index("puzzle", "horizon", "expected") == ["1 5 unsat", "2 5 unsat", "3 5 sat", "6 5 unsat"]
    errors = capsys.readouterr().err
    assert "jugplan: line 4: goal: missing" in errors
    assert "jugplan: line 5: capacities: missing" in errors
    for name, size in zip(index("file"), index("variables", "constraints"), strict=True):
        assert f"\np cnf {size}\n" in Path("out", name).read_text()


def test_only_a_proved_answer_is_stated(monkeypatch):
    unproved = Result(status="feasible", plan=(Move.fill(0),) * 8, lower_bound=4, reason="time")
    assert [expected_answer(unproved, horizon) for horizon in (3, 4, 7, 8)] == ["unsat", "unknown", "unknown", "sat"]
    monkeypatch.setattr(formula_folder, "solve_puzzle", lambda *_: unproved)
    assert (export(), contents()) == (3, {})
    assert (export("--horizon 6"), index("expected")) == (3, ["unknown"] * 4)


@pytest.mark.parametrize("format", ["dimacs", "smtlib", "cpsat", "pddl"])
def test_the_same_export_gives_the_same_files(format):
    save(LINES[3:])
    assert export(f"--format {format} -o out/") == 0
    before = contents()
    assert (export(f"--format {format}"), contents(), len(before)) == (0, before, 5 if format == "pddl" else 3)


def test_another_export_leaves_the_earlier_formulas_and_if_interrupted_their_index(capsys, monkeypatch):
    def interrupt_the_second(puzzle, options):
        if puzzle.goal.target == 3:
            raise KeyboardInterrupt
        return solve_puzzle(puzzle, options)

    assert export("--horizon 1") == 0
    before, solve_puzzle = contents(), formula_folder.solve_puzzle
    save([LINES[2], LINES[1]])
    with monkeypatch.context() as patch:
        patch.setattr(formula_folder, "solve_puzzle", interrupt_the_second)
        assert export("--horizon 1") == 130
    assert before.items() < contents().items()
    assert export("--horizon 1") == 0
    assert "out also holds 3 earlier formulas" in capsys.readouterr().err


def test_an_edited_file_is_kept(capsys):
    assert export("--horizon 1") == 0
    for name in (index("file")[0], "index.csv"):
        Path("out", name).write_text("edited")
        assert (export("--horizon 1"), contents()[name]) == (2, b"edited")
        assert f"{name}: would be replaced" in capsys.readouterr().err


@pytest.mark.parametrize("flags", ["--encoding cpsat", "--counts", "--horizon -1", "-o -", "-o batch.jsonl"])
def test_a_bad_request_is_refused_once_and_before_any_work(capsys, flags):
    assert export(flags) == 2
    assert (capsys.readouterr().err.count("\n"), os.listdir()) == (1, ["batch.jsonl"])


def test_a_batch_of_one_can_still_be_one_file():
    save(LINES[:1])
    assert (export("--horizon 2"), Path("out").is_file()) == (0, True)

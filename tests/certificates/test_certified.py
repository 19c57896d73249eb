"""Certificates as users meet them: in solve, in check-certificate and in Python."""

import json
import os
import subprocess
from dataclasses import replace
from itertools import product

import pytest
from certifying import ample, result_of
from support import COMMAND

import jugplan
from jugplan import Disagreement, Goal, InputError, LimitReached, Move, Puzzle, Result
from jugplan.certificates import confirming, making, writer
from jugplan.cli import main
from jugplan.reference.search import best_plan

pytestmark = pytest.mark.slow

EASY = Puzzle([4, 9], Goal(target=6))
BEYOND_SEARCH = [314159265, 271828182, 141421356, 173205080, 161803398]
# No search of this puzzle ends in minutes.
ENDLESS = {"capacities": [100003, 150001, 190027, 250007, 310019], "goal": {"levels": [1, 2, 3, 4, 0]}}


@pytest.fixture(autouse=True)
def unhurried(monkeypatch, tmp_path):
    """A busy machine must not decide whether an answer is certified."""
    monkeypatch.setattr(confirming, "_DEFAULT_SECONDS", 60)
    monkeypatch.chdir(tmp_path)


def command(capsys, *arguments):
    code = main(list(map(str, arguments)))
    return code, *capsys.readouterr()


def test_an_answer_beyond_search_is_certified_by_default(capsys):
    code, out, _ = command(capsys, "solve", *BEYOND_SEARCH, "--target", 1, "--json")
    assert (code, json.loads(out)["cross_check"], json.loads(out)["certified"]) == (0, "unfinished", True)
    code, out, _ = command(capsys, "solve", *(2 * capacity for capacity in BEYOND_SEARCH), "--target", 1)
    assert (code, out.splitlines()[-1].partition(":")[0]) == (1, "Certified")


@pytest.mark.parametrize("flag", ["--certify", "--no-certify"])
def test_check_reads_a_printed_answer_with_its_last_sentence(capsys, flag):
    _, out, _ = command(capsys, "solve", 4, 9, "--target", 6, "--cross-check", "off", flag)
    assert jugplan.check(EASY, out).verdict == "reached"


def test_the_checker_can_be_left_out_and_is_not_asked_once_the_search_agrees(capsys):
    code, out, _ = command(capsys, "solve", 4, 9, "--target", 6, "--cross-check", "off", "--no-certify")
    assert (code, out.splitlines()[-1].partition(":")[0]) == (0, "Not certified")
    assert jugplan.solve(EASY, cross_check="off").certified
    assert not jugplan.solve(EASY, cross_check="off", certify=False).certified
    assert not jugplan.solve(EASY, cross_check="full").certified


def test_an_inflated_lattice_bound_is_caught_where_no_search_can_reach(tmp_path):
    best = jugplan.solve(Puzzle(BEYOND_SEARCH, Goal(target=1)), certify=False).cost
    # Every process of the command loads this, and the lattice search then misses the cheapest points.
    (tmp_path / "sitecustomize.py").write_text(f"""
import sys
if "worker_main" in " ".join(sys.orig_argv):
    from jugplan.engines.counting.enumeration import Lattice
    ball = Lattice.ball
    Lattice.ball = lambda *given: (points[abs(points).sum(axis=1) > {2 * best + 7}] for points in ball(*given))
else:
    from jugplan.certificates import confirming
    confirming._DEFAULT_SECONDS = 60
""")

    def solve(*flags):
        arguments = [*COMMAND, "solve", *map(str, BEYOND_SEARCH), "--target", "1", "--json", *flags]
        return subprocess.run(arguments, env=os.environ | {"PYTHONPATH": str(tmp_path)}, capture_output=True, text=True)

    unchecked = json.loads(solve("--no-certify").stdout)
    assert unchecked["status"] == "optimal"
    assert unchecked["cost"] > best
    done = solve()
    assert (done.returncode, done.stdout) == (4, "")
    assert "the checker rejects it: a cheaper combination" in done.stderr


@pytest.mark.parametrize("quick_seconds", [60, 0], ids=["here", "in a worker"])
def test_a_false_result_is_a_fault_and_writes_nothing(monkeypatch, tmp_path, quick_seconds):
    monkeypatch.setattr(making, "_QUICK_SECONDS", quick_seconds)
    longer = (Move.fill(0), Move.empty(0), *best_plan(EASY.task))
    for result in (result_of(EASY, longer), result_of(EASY, None)):
        with pytest.raises(Disagreement, match="the checker rejects it"):
            jugplan.write_certificate(EASY, result, "false.json")
    assert not list(tmp_path.iterdir())
    assert jugplan.write_certificate(EASY, result_of(EASY, longer[2:]), "true.json") == jugplan.check_certificate(
        "true.json"
    )


@pytest.mark.parametrize(
    ("flags", "code", "trusted"),
    [
        ("4 9 --target 6", 0, "the plan is optimal. This trusts the counting lemma"),
        ("4 9 --target 0", 0, "the plan is optimal. This trusts the counting lemma"),
        ("4 9 --target 6 --ban fill_1", 0, "the plan is optimal. This trusts the regression lemma"),
        ("0.3 0.5 --target 0.4 --minimize drawn", 0, "the plan is optimal. This trusts only the rules"),
        ("0 0 --total 1", 1, "the puzzle has no plan. This trusts only the rules"),
        ("3 5 --target 4 --no-drain", 1, "the puzzle has no plan. This trusts only the rules"),
    ],
)
def test_solve_writes_what_check_certificate_accepts(capsys, flags, code, trusted):
    arguments = [word.replace("_", " ") for word in flags.split()]
    given, out, errors = command(capsys, "solve", *arguments, "--certificate", "out.json", "--json")
    assert (given, json.loads(out)["certified"], errors) == (code, True, "")
    assert command(capsys, "check-certificate", "out.json") == (0, f"Accepted: {trusted}.\n", "")


@pytest.mark.parametrize(
    "rules",
    [
        {"minimize": "moved"},
        {"minimize": "wasted"},
        {"prices": {"*": 1, "fill big": 2.5}, "rates": {"pour * big": 1e-15}, "names": ["small", "big"]},
        {"prices": {"empty 0": 1}, "ban": ["empty 0"]},
    ],
)
def test_every_objective_is_written_in_format_2(tmp_path, rules):
    puzzle = Puzzle([0.3, 0.5], Goal(target=0.4), **rules)
    jugplan.write_certificate(puzzle, result_of(puzzle, best_plan(puzzle.task)), "out.json")
    assert json.loads((tmp_path / "out.json").read_text())["format"] == 2
    assert jugplan.check_certificate("out.json").holds


@pytest.mark.parametrize("flags", [["--certificate", "out.json"], ["--cross-check", "off"]])
def test_prices_may_tie_on_a_banned_move(capsys, flags):
    tie = ["--ban", "pour 0 1", "--price", "pour 0 *=2", "--price", "pour * 1=3"]
    code, out, errors = command(capsys, "solve", 3, 5, "--target", 4, *tie, *flags, "--json")
    assert (code, errors, json.loads(out)["certified"]) == (0, "", True)


def test_check_certificate_has_a_code_for_each_outcome(capsys, tmp_path):
    path = tmp_path / "given.json"
    jugplan.write_certificate(EASY, result_of(EASY, best_plan(EASY.task)), path)
    data = json.loads(path.read_text())
    path.write_text(json.dumps(data | {"cost": 7}))
    code, out, _ = command(capsys, "check-certificate", path, "--json")
    assert (code, json.loads(out)["holds"]) == (1, False)
    path.write_text(json.dumps(data | {"format": 3}))
    assert command(capsys, "check-certificate", path) == (
        2,
        "",
        f"jugplan: {path}: expected an object with format 1 or 2\n",
    )
    with pytest.raises(InputError, match="no such file"):
        jugplan.check_certificate("absent.json")
    endless = {"puzzle": ENDLESS, "status": "unsolvable", "cost": None, "plan": None, "evidence": {"kind": "search"}}
    path.write_text(json.dumps(data | endless))
    for flag, value, limit in (("--time-limit", 0.3, "time limit of 0.3 s"), ("--memory-limit", 50, "memory limit")):
        code, out, errors = command(capsys, "check-certificate", path, flag, value)
        assert (code, out, limit in errors) == (3, "", True)


def test_without_a_certificate_the_answer_is_still_given_and_the_old_file_kept(capsys, monkeypatch, tmp_path):
    def too_slow(*_):
        raise LimitReached("the time limit of 60 s was reached")

    (path := tmp_path / "old.json").write_text("old")
    code, out, errors = command(capsys, "solve", 4, 9, "--target", 6, "--max-moves", 3, "--certificate", path)
    assert (code, "only optimal and unsolvable have certificates" in errors) == (3, True)
    monkeypatch.setattr(making, "make_certificate", too_slow)
    for target, status in ((6, "optimal"), (10, "unsolvable")):
        code, out, errors = command(capsys, "solve", 4, 9, "--target", target, "--json", "--certificate", path)
        assert (code, json.loads(out)["status"], json.loads(out)["certified"]) == (3, status, False)
        assert errors == f"jugplan: {path} was not written, because the time limit of 60 s was reached\n"
    assert path.read_text() == "old"


def test_a_checker_that_runs_out_of_time_is_no_fault(monkeypatch):
    monkeypatch.setattr(confirming, "_DEFAULT_SECONDS", 0.3)
    puzzle = Puzzle(ENDLESS["capacities"], Goal(**ENDLESS["goal"]), ban=["pour 0 1"])
    assert not confirming.is_certified(puzzle, Result(status="unsolvable"), ample(), states=0, patterns=0)


def test_a_check_that_cannot_finish_is_not_started(monkeypatch):
    monkeypatch.setattr(confirming, "find_certificate", lambda *_: pytest.fail("it was started"))
    monkeypatch.setattr(confirming, "_DEFAULT_SECONDS", 1.0)
    result = result_of(EASY, best_plan(EASY.task))
    assert not confirming.is_certified(EASY, replace(result, plan=result.plan * 100_000), ample(), states=0, patterns=0)
    assert not confirming.is_certified(replace(EASY, minimize="drawn"), result, ample(), states=200_000, patterns=0)


def test_a_slow_kind_of_evidence_does_not_keep_a_quick_one_waiting():
    # With 40 jugs that start partly full, counting would have 2^40 lattices to search.
    puzzle = Puzzle(range(1000, 1040), Goal(target=1000), start=[500] * 40)
    assert '"regression"' in writer.find_certificate(puzzle, result_of(puzzle, (Move.pour(0, 1),)), ample()).text


def test_an_output_that_cannot_take_a_certificate_is_refused(capsys, tmp_path):
    line = '{"capacities": [4, 9], "goal": {"target": 6}}\n'
    (tmp_path / "one.json").write_text(line)
    (tmp_path / "two.jsonl").write_text(line * 2)
    for arguments, problem in [
        (["one.json", "--certificate", "one.json"], "also an input"),
        (["two.jsonl", "--certificate", "two.jsonl"], "also an input"),
        (["one.json", "--certificate", "absent/out.json"], "cannot be written"),
        (["one.json", "--certificate", "out.json", "--html", "./out.json"], "a different file"),
        (["one.json", "--certificate", "out.json", "--closest"], "does not go with --closest"),
    ]:
        code, out, errors = command(capsys, "solve", *arguments)
        assert (code, out, problem in errors) == (2, "", True), errors
    assert sorted(os.listdir()) == ["one.json", "two.jsonl"]
    assert (tmp_path / "one.json").read_text() == line


def test_evidence_that_the_checker_could_not_finish_is_not_tried(monkeypatch):
    tried = []
    monkeypatch.setattr(confirming, "find_certificate", lambda puzzle, result, budget, kinds: tried.append(kinds))
    result, budget = Result(status="optimal", cost=0, plan=()), ample()
    for minimize, work in product(["moves", "poured", "drawn"], [0, 10**6]):
        puzzle = Puzzle([3, 5], Goal(amounts=[0]), minimize=minimize)
        certified = confirming.is_certified(puzzle, result, budget, states=work, patterns=work)
        assert certified == (minimize != "drawn" or not work)
    assert tried == [
        ["counting", "regression", "search"],
        ["counting"],
        ["counting", "search"],
        ["counting"],
        ["search"],
    ]

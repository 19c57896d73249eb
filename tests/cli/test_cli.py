"""The `solve` command, as a user runs it."""

import json
import os
import subprocess

import pytest
from support import COMMAND, json_lines, needs_posix, run

from jugplan.cli import main

TABLE = """\
#  move      jug 0  jug 1
0  start       0/4    0/9
1  fill 1      0/4    9/9
2  pour 1 0    4/4    5/9
3  empty 0     0/4    5/9
4  pour 1 0    4/4    1/9
5  empty 0     0/4    1/9
6  pour 1 0    1/4    0/9
7  fill 1      1/4    9/9
8  pour 1 0    4/4    6/9

Optimal: 8 moves, found by cpsat in """


def test_the_readme_example():
    done = run("solve", 4, 9, "--target", 6, "--cross-check", "full")  # So that the solver has no deadline to race.
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith(TABLE)
    assert "No shorter plan exists: " in done.stdout
    assert done.stdout.endswith("the reference BFS agrees.\n")


def test_json_is_one_line_with_the_documented_fields():
    [result] = json_lines(run("solve", 3, 5, "--target", 2, "--json", "--cross-check", "full").stdout)
    assert result.pop("seconds") > 0
    assert result.pop("proof")
    assert result == {
        "format": 1,
        "id": None,
        "status": "optimal",
        "cost": 2,
        "plan": ["fill 1", "pour 1 0"],
        "lower_bound": 2,
        "found_by": "cpsat",
        "cross_check": "agreed",
        "certified": False,
        "reason": None,
    }


def test_names_and_decimals_in_the_table(capsys):
    assert main(["solve", "31.5", "2.25", "--target", "29.25", "--names", "[b]cask,cup"]) == 0
    assert "pour [b]cask cup  29.25/31.5  2.25/2.25" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "code"),
    [("4 6 --target 3", 1), ("4 9 --target 6 --max-moves 3", 3), ("4100 9401 --target 8506 --time-limit 0.0001", 3)],
)
def test_exit_codes(arguments, code):
    assert main(["solve", *arguments.split()]) == code


def test_files_and_flags_that_replace_their_keys(tmp_path, capsys):
    (tmp_path / "a.json").write_text('{"id": 7, "puzzle": {"capacities": [3, 5], "goal": {"target": 4}}, "note": 1}')
    (tmp_path / "a.toml").write_text('capacities = [3, 5]\n[goal]\nlevels = ["_", 4]')
    for arguments in (["a.json"], ["a.toml"], ["a.json", "--total", "8"]):
        assert main(["solve", str(tmp_path / arguments[0]), *arguments[1:], "--json"]) == 0
    results = json_lines(capsys.readouterr().out)
    assert [(result["id"], result["cost"]) for result in results] == [(7, 6), (None, 6), (7, 2)]


def line(identifier, capacities, target):
    return json.dumps({"id": identifier, "puzzle": {"capacities": capacities, "goal": {"target": target}}}) + "\n"


def test_a_batch_runs_past_a_bad_line():
    done = run("solve", "-", "--json", stdin=line("a", [3, 5], 4) + "{oops\n" + line("b", [-1], 1) + line(3, [2], 1))
    results = json_lines(done.stdout)
    expected = [("a", "optimal"), (None, "error"), ("b", "error"), (3, "unsolvable")]
    assert [(result["id"], result["status"]) for result in results] == expected
    assert results[2]["reason"] == "line 3: capacities[0]: must not be negative"
    assert done.returncode == 2


def test_a_batch_of_proved_answers_exits_0():
    done = run("solve", "-", stdin=line("a", [3, 5], 4) + line("b", [2], 1))
    assert done.returncode == 0
    assert 'Puzzle "b"\nUnsolvable' in done.stdout


def test_a_batch_answers_each_line_as_it_comes():
    command = [*COMMAND, "solve", "-", "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for target, cost in [(4, 6), (2, 2)]:
            print(line(None, [3, 5], target), file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["cost"] == cost


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "capacities: missing"),
        ("4 9", "goal: missing"),
        ("4 x --target 1", "capacities[1]: expected a number, got 'x'"),
        ("4 -9 --target 1", "capacities: must not be negative"),
        ("4 9 --target -1", "goal.target: must not be negative"),
        ("4 9 --target 1,5", "write decimals with a point"),
        ("1,000 2,500 --target 1", "a comma could be part of a number"),
        ("4 9 --target 1 --total 2", "found target and total"),
        ("4 9 --levels 1", "goal.levels: expected 2, one for each jug, got 1"),
        ("4 9 --target 1 --start 5,0", "start[0]: 5 does not fit a jug of 4"),
        ("4 9 --target 1 --names a,A", "names[1]: 'A' is used twice"),
        ("4 9 --target 1 --names 4,9", "would be taken for a jug number"),
        ("4 9 --target 1 --in 2", "goal.in: there is no jug '2'"),
        ("4 9 --target 1 --ban spill", "ban: unknown move 'spill'"),
        ("4 9 --target 1 --minimize pored", "did you mean 'poured'?"),
        ("4 8 --target 1 --encoding cpsta", "did you mean 'cpsat'?"),
        ("4 9 --target 1 --time-limit nan", "time_limit: expected a positive number"),
        ("4 9 --target 1 --memory-limit lots", "memory_limit: expected megabytes"),
        ("4 9 --targt 1", "--target"),
        ("missing.json", "missing.json: no such file"),
    ],
)
def test_bad_input_gets_one_line(capsys, arguments, message):
    assert main(["solve", *arguments.split()]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert message in err


@needs_posix
def test_long_work_shows_its_horizon_on_a_terminal():
    ours, theirs = os.openpty()
    arguments = "solve 47 53 --target 50 --no-bounds --prune none --encoding cpsat --time-limit 3"
    with subprocess.Popen([*COMMAND, *arguments.split()], stderr=theirs, env=os.environ | {"TERM": "xterm"}):
        os.close(theirs)
        shown = b""
        while b"horizon " not in shown or b" s" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    assert b"states searched" in shown

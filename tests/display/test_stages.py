"""`solve --verbose`."""

import json
import re

import pytest
from in_process import run
from planting import arrival, plugin, started
from support import ROOT

EXAMPLE = ["solve", 4, 9, "--target", 6, "--encoding", "cpsat", "--verbose"]


def rows(text):
    return re.findall(r"^ +(\d+)  (\w+) +([\d,]+) +([\d,]+) +([\d,]+) +\d+\.\d+ *(.*)$", text, re.MULTILINE)


def test_every_horizon_gets_a_row_between_the_bound_and_the_cross_check():
    out = run(*EXAMPLE, "--no-bounds").stdout
    assert [row[:2] for row in rows(out)] == [*((str(horizon), "refuted") for horizon in range(8)), ("8", "plan")]
    marks = ["horizon", "Plan: 8 moves", "found a best plan of 8 moves", "start", "Optimal"]
    assert sorted(marks, key=out.index) == marks


@pytest.mark.parametrize(("puzzle", "best"), [("4 9 --target 6", 8), ("4 3 --levels 2,_", 6)])
def test_by_default_the_solver_refutes_the_shorter_horizons_and_finds_the_plan(puzzle, best):
    out = run("solve", *puzzle.split(), "--verbose").stdout
    assert [(int(row[0]), row[1], row[-1]) for row in rows(out)[-2:]] == [
        (best - 1, "refuted", "the operator counts alone"),
        (best, "plan", "with the cheapest counts"),
    ]
    assert re.match(r"Operator counts \(how often each jug .*--no-bounds.*\nhorizon", out)
    for words in ("found by cpsat", "is the cheapest way to combine the capacities", "the reference BFS agrees"):
        assert words in out


def test_json_gains_the_attempts_and_stays_alone_on_standard_output():
    done = run(*EXAMPLE, "--json")
    attempts = json.loads(done.stdout)["attempts"]
    for attempt, row in zip(attempts, rows(done.stderr), strict=True):
        sizes = (f"{attempt[key]:,}" for key in ("variables", "constraints", "conflicts"))
        assert row[:-1] == (str(attempt["horizon"]), attempt["outcome"], *sizes)
    assert [(attempt["counts_only"], attempt["guided"]) for attempt in attempts[-2:]] == [(True, False), (False, True)]
    assert "attempts" not in json.loads(run(*EXAMPLE[:-1], "--json").stdout)


def test_a_probe_is_not_passed_off_as_a_plan():
    found = rows(
        run("solve", 3, 5, "--target", 4, "--minimize", "poured", "--cross-check", "off", "--no-bounds", "-v").stdout
    )
    assert found[-1][1] == "refuted"
    assert "any path" in found[-1][-1]


def test_a_stage_is_printed_before_the_next_one_ends(tmp_path):
    with started(*EXAMPLE[:5], "--verbose", "--encoding", plugin(tmp_path, "arrive()\nwhile True: pass")) as process:
        arrival(tmp_path)
        assert rows("".join(process.stdout.readline() for _ in range(3)))[0][1] == "refuted"


def test_the_reference_reports_its_states_under_a_rule():
    out = run("solve", 3, 5, "--target", 2, "--rule", f"{ROOT}/examples/plugins/doubling.py:Doubling", "-v").stdout
    assert int(re.search(r"saw (\d+) states", out)[1]) >= 3  # The plan alone passes through three.

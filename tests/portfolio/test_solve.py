"""`solve` from end to end, through real workers."""

import itertools
import random
import subprocess
import sys
from decimal import Decimal

import in_process
import pytest
from support import GOAL_KINDS, optimum, published, random_puzzles

import jugplan
from jugplan import Goal, Move, Options, Puzzle
from jugplan.arithmetic.invariants import solvability
from jugplan.model.events import Solvable
from jugplan.portfolio.state import SolveState

SHARE = Puzzle([399, 198, 184, 125], Goal(levels=[133, 133, 133, 0]), start=[399, 0, 0, 0], tap=False, drain=False)


@pytest.mark.parametrize("bounds", [True, False])
@pytest.mark.parametrize(
    ("puzzle", "cost"), [(Puzzle([4, 9], Goal(target=6)), 8), (Puzzle([4, 3], Goal(levels=[2, None])), 6)]
)
def test_the_first_examples(puzzle, cost, bounds):
    result = jugplan.solve(puzzle, bounds=bounds, cross_check="full")
    assert (result.status, result.cost, result.lower_bound, len(result.plan)) == ("optimal", cost, cost, cost)
    assert (result.found_by, result.cross_check) == ("cpsat", "agreed")
    calls = [(attempt.horizon, attempt.outcome) for attempt in result.attempts]
    assert calls[-2:] == [(cost - 1, "refuted"), (cost, "plan")]
    assert bounds or [horizon for horizon, _ in calls] == list(range(cost + 1))


@pytest.mark.slow
def test_published_puzzles():
    for case in published():
        result = jugplan.solve(case["puzzle"])
        assert (result.cost if result.status == "optimal" else result.status) == case["optimum"], case["id"]


@pytest.mark.slow
@pytest.mark.parametrize("kind", GOAL_KINDS)
@pytest.mark.parametrize("bounds", [True, False])
def test_random_puzzles_agree_with_the_reference(kind, bounds):
    for puzzle in random_puzzles(7, 60, kind, jugs=(2, 3)):
        result, best = jugplan.solve(puzzle, encoding="cpsat", bounds=bounds), optimum(puzzle)
        if best is None:
            assert result.status == "unsolvable", puzzle
        else:
            assert (result.status, result.cost, result.found_by) == ("optimal", best, "cpsat"), puzzle


@pytest.mark.slow
@pytest.mark.parametrize(("jugs", "largest"), [(4, 10**7), (8, 10**9), (14, 10**12), (30, 10**6)])
def test_puzzles_far_beyond_search(jugs, largest):
    rng = random.Random(jugs)
    puzzle = Puzzle([rng.randint(largest // 4, largest) for _ in range(jugs)], Goal(target=largest // 5 + 1))
    result = jugplan.solve(puzzle, encoding="cpsat", cross_check="off")
    assert (result.status, result.found_by, result.cross_check) == ("optimal", "cpsat", "off")


@pytest.mark.slow
def test_decimals_come_back_in_the_users_unit():
    result = jugplan.solve({"capacities": [0.3, 0.5], "goal": {"target": 0.4}, "minimize": "drawn"})
    assert (result.status, result.cost) == ("optimal", Decimal("0.9"))


@pytest.mark.slow
def test_a_long_plan_comes_from_counting_unless_an_encoding_is_named():
    puzzle = Puzzle([1301, 1302], Goal(target=651))
    counted, solved = jugplan.solve(puzzle, cross_check="off"), jugplan.solve(puzzle, encoding="cpsat")
    assert (counted.found_by, solved.found_by) == ("counting", "cpsat")
    assert counted.cost == solved.cost == optimum(puzzle)


@pytest.mark.slow
def test_levels_past_64_bits_fall_to_counting_or_are_refused():
    puzzle = Puzzle([10**15 - step for step in range(6)], Goal(target=2000))
    assert (jugplan.solve(puzzle).status, jugplan.solve(puzzle).found_by) == ("optimal", "counting")
    with pytest.raises(jugplan.TooLarge, match="64 bits"):
        jugplan.solve(puzzle, encoding="cpsat")


@pytest.mark.slow
def test_the_search_answers_when_the_solver_is_slow():
    result = jugplan.solve(SHARE, bounds=False)
    assert (result.status, result.cost, result.found_by, result.cross_check) == ("optimal", 81, "bfs", "unfinished")


@pytest.mark.slow
def test_a_timeout_is_unknown_with_a_proved_bound():
    result = jugplan.solve(SHARE, encoding="cpsat", bounds=False, time_limit=3)
    assert (result.status, result.plan, result.found_by) == ("unknown", None, None)
    assert "time limit" in result.reason
    assert 0 < result.lower_bound < 81


@pytest.mark.slow
def test_the_time_limit_covers_model_building():
    result = jugplan.solve(Puzzle([55624, 63555], Goal(target=32754)), encoding="cpsat", time_limit=5)
    assert (result.status, result.lower_bound) == ("unknown", 80466)
    assert all(attempt.counts_only for attempt in result.attempts)


@pytest.mark.slow
def test_exhaustion_by_the_search_or_by_the_solver_alone():
    puzzle = Puzzle([3, 5], Goal(target=4), drain=False)
    searched, alone = (jugplan.solve(puzzle, bounds=False, cross_check=mode) for mode in ("auto", "off"))
    assert (searched.status, searched.found_by) == ("unsolvable", "bfs")
    assert "every reachable state" in searched.reason
    assert (alone.status, alone.found_by) == ("unsolvable", "cpsat")


@pytest.mark.slow
@pytest.mark.parametrize("bounds", [True, False])
def test_too_long(bounds):
    assert jugplan.solve(Puzzle([4, 9], Goal(target=6)), max_moves=8, bounds=bounds).status == "optimal"
    result = jugplan.solve(Puzzle([4, 9], Goal(target=6)), max_moves=7, bounds=bounds)
    assert (result.status, result.plan, result.lower_bound) == ("too_long", None, 8)


@pytest.mark.slow
def test_too_long_by_far():
    result = jugplan.solve(Puzzle([1, 10**15], Goal(target=10**14)))
    assert (result.status, result.lower_bound) == ("too_long", 2 * 10**14)


@pytest.mark.slow
def test_too_long_is_not_said_of_a_puzzle_that_may_have_no_plan():
    result = jugplan.solve(Puzzle([3, 5], Goal(target=4), drain=False), max_moves=3, cross_check="off", bounds=False)
    assert (result.status, result.reason) == ("unknown", "there is no plan within the limit of 3 moves")
    assert jugplan.solve(SHARE, max_moves=3, cross_check="off").status == "unknown"


@pytest.mark.slow
def test_full_waits_for_the_search():
    puzzle = Puzzle([105, 190, 201, 269], Goal(target=242))
    assert jugplan.solve(puzzle, cross_check="full").cross_check == "agreed"


@pytest.mark.slow
def test_progress_reports_the_horizon():
    seen = []
    jugplan.solve(Puzzle([4, 9], Goal(target=6)), bounds=False, on_progress=seen.append)
    assert {progress.horizon for progress in seen} >= set(range(9))


def test_the_list_of_moves():
    assert [len(jugplan.moves(Puzzle([1] * n))) for n in range(1, 6)] == [2 * n + n * (n - 1) for n in range(1, 6)]
    assert jugplan.moves(Puzzle([1, 2], tap=False, drain=False)) == (Move.pour(0, 1), Move.pour(1, 0))


SCRIPT = """
import threading, jugplan
def report(): print(jugplan.solve({"capacities": [4, 9], "goal": {"target": 6}}).cost)

report()
thread = threading.Thread(target=report); thread.start(); thread.join()
report()
"""


@pytest.mark.slow
@pytest.mark.parametrize("arguments", [["unguarded.py"], ["-i"]], ids=["script", "repl"])
def test_from_an_unguarded_script_a_repl_and_a_thread(tmp_path, arguments):
    (tmp_path / "unguarded.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, *arguments], input=SCRIPT, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == ["8", "8", "8"], done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("small", [(4, 3, 5, 1), (5, 1, 4, 3), (5, 4, 6, 1), (6, 1, 5, 4)])
def test_costs_that_floats_cannot_tell_apart(small):
    # 10^15 is handed down a chain of twelve jugs. Then two branches make 1, at costs that differ by a few units.
    allowed = {*itertools.pairwise(range(14)), (11, 14), (14, 15)}
    bans = [f"pour {a} {b}" for a, b in itertools.permutations(range(16), 2) if (a, b) not in allowed]
    rules = {"start": [10**15] + [0] * 15, "tap": False, "drain": False, "ban": bans, "minimize": "poured"}
    puzzle = Puzzle([10**15] * 12 + list(small), Goal(target=1), **rules)
    result = jugplan.solve(puzzle, cross_check="off")
    assert (result.status, result.cost) == ("optimal", optimum(puzzle))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("engine", "by"), [("solver", "cpsat"), ("counting", "counting"), ("regression", "regression")]
)
def test_too_long_names_who_proved_the_bound(engine, by):
    puzzle = Puzzle([4, 9], Goal(target=6))
    state = SolveState(puzzle.task, Options(max_moves=4))
    state.record("arithmetic", Solvable(solvability(puzzle.task)))
    for event in in_process.events(puzzle, engine, max_moves=4):
        state.record(engine, event)
    assert (state.result().status, state.result().found_by) == ("too_long", by)

"""A total that counts only some of the jugs is an ordinary goal for every engine."""

from dataclasses import replace

import in_process
import pytest
from support import ROOT, at_least, json_lines, optimum, random_puzzles

from jugplan import Goal, Puzzle
from jugplan.certificates import checker
from jugplan.certificates.writer import find_certificate
from jugplan.formats.puzzles import puzzle_from
from jugplan.model import Budget
from jugplan.reference.replay import verified_cost


def test_the_benchmarks_match_their_keys_and_are_certified():
    cases = json_lines((ROOT / "benchmarks" / "rules.jsonl").read_text())
    plain = (case for case in cases if "total" in case["puzzle"]["goal"] and "rule" not in case["puzzle"])
    for case in at_least(9, plain):
        puzzle = puzzle_from(case["puzzle"])
        for engine in ("regression",) if case["optimum"] == "unsolvable" else ("regression", "solver"):
            result = in_process.result(puzzle, engine)
            assert (result.cost if result.status == "optimal" else result.status) == case["optimum"], case
        assert checker.check(find_certificate(puzzle, result, Budget(100, 2000)).text)


def test_a_total_in_one_jug_is_counted_like_a_target_there():
    drawn = random_puzzles(1, 60, "target", jugs=(2, 3), largest=15, classic=True)
    targets = (replace(puzzle, goal=Goal(target=puzzle.goal.target, jugs=[1])) for puzzle in drawn)
    for target in at_least(20, filter(optimum, targets)):
        total = replace(target, goal=Goal(total=target.goal.target, jugs=[1]))
        results = [in_process.result(puzzle, "counting") for puzzle in (target, total)]
        assert results[0].plan == results[1].plan, total
        assert results[1].cost == optimum(total), total
        assert in_process.counted(total).bound == in_process.counted(target).bound, total


def test_symmetry_tells_a_jug_that_counts_from_its_twin():
    puzzle = Puzzle([3, 3, 5], Goal(total=3, jugs=[1, 2]))
    assert in_process.cost(puzzle, bounds=False, prune=["symmetry"]) == 1


@pytest.mark.parametrize(
    "puzzle",
    [
        Puzzle([10007, 20011, 30029], Goal(total=25000, jugs=[0, 1])),
        Puzzle(
            [10007, 20011, 30029, 70000], Goal(total=25000, jugs=[0, 1]), start=[0, 0, 0, 70000], tap=False, drain=False
        ),
        Puzzle(
            [10007, 20011, 30029, 70000], Goal(total=45000, jugs=[2, 3]), start=[0, 0, 0, 70000], tap=False, drain=False
        ),
    ],
    ids=["classic", "beside a reservoir", "with a reservoir"],
)
def test_counting_gives_long_plans_that_the_checker_accepts(puzzle):
    result = in_process.result(puzzle, "counting")
    assert (result.status, verified_cost(puzzle.task, result.plan)) == ("optimal", result.cost)
    assert result.cost > 50
    assert checker.check(find_certificate(puzzle, result, Budget(100, 2000)).text)

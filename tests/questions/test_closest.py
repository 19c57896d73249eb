"""`solve --closest`, against a plain table of what each number of moves can reach."""

import random
from decimal import Decimal

import pytest
from in_process import run
from support import json_lines, random_puzzles

from jugplan import Goal, InputError, Options, Puzzle
from jugplan.model import Target
from jugplan.questions.closest import closest
from jugplan.questions.nearness import candidates
from jugplan.reference.replay import verified_cost
from jugplan.reference.rules import move_cost, successors

pytestmark = pytest.mark.slow


def makeable(task, within=None):
    """Each amount's best (cost, moves), by relaxing every move once for each move allowed."""
    best = {task.start: (0, 0)}
    for _ in range(1000 if within is None else within):
        before = dict(best)
        for state, (cost, moves) in before.items():
            for move, successor in successors(task, state):
                offer = (cost + move_cost(task, state, move, successor), moves + 1)
                best[successor] = min(best.get(successor, offer), offer)
        if best == before:
            break
    amounts = {}
    for state, value in best.items():
        levels = [state[jug] for jug in task.goal.jugs or task.jugs]
        for amount in levels if isinstance(task.goal, Target) else [sum(levels)]:
            amounts[amount] = min(amounts.get(amount, value), value)
    return amounts


def assert_right(puzzle, options, within, side):
    wanted = puzzle.task.goal.amount
    ranks = [
        (abs(amount - wanted), *value, amount)
        for amount, value in makeable(puzzle.task, within).items()
        if {"both": True, "below": amount <= wanted, "above": amount >= wanted}[side]
    ]
    answer = closest(puzzle, options, within=within, side=side)
    result, case = answer.result, (puzzle, within, side)
    if not ranks:
        assert (result.status, answer.amount, answer.proved) == ("unsolvable", None, False), case
        return None
    assert (result.status, answer.proved) == ("optimal", True), case
    assert (answer.distance, result.cost, len(result.plan), answer.amount) == min(ranks), case
    assert verified_cost(answer.puzzle.task, result.plan) == result.cost
    return answer


@pytest.mark.parametrize("kind", ["target", "total"])
@pytest.mark.parametrize("minimize", ["moves", "poured", "drawn"])
def test_random_puzzles(kind, minimize):
    rng, missed = random.Random(1), 0
    for puzzle in random_puzzles(11, 40, kind, largest=7, rules=minimize != "drawn", minimize=minimize):
        within, side = rng.choice([None, None, 0, 1, 2, 4]), rng.choice(["both", "both", "below", "above"])
        answer = assert_right(puzzle, Options(), within, side)
        missed += bool(answer and answer.distance)
    assert missed >= 3


@pytest.mark.parametrize("options", [Options(encoding="cpsat"), Options(cross_check="off")], ids=["named", "alone"])
def test_the_plan_is_the_solvers_where_the_options_say_so(options):
    rng = random.Random(2)
    for kind in ("target", "total"):
        for puzzle in random_puzzles(12, 25, kind, jugs=(1, 2), largest=6):
            answer = assert_right(puzzle, options, rng.choice([None, 1, 3]), "both")
            assert answer.result.found_by == "cpsat"


@pytest.mark.parametrize("kind", ["target", "total"])
def test_the_candidates_leave_out_nothing_that_can_be_made(kind):
    for puzzle in random_puzzles(13, 300, kind, largest=8, rules=True):
        groups = list(candidates(puzzle.task, "both"))
        assert {amount for group in groups for amount in group} >= makeable(puzzle.task).keys(), puzzle
        distances = [abs(group[0] - puzzle.task.goal.amount) for group in groups]
        assert distances == sorted(set(distances))


def test_the_milk_pails():
    done = run("solve", 14, 50, "--total", 32, "--closest", "--within", 2, "--json")
    [line] = json_lines(done.stdout)
    assert (done.returncode, line["status"], line["plan"]) == (0, "optimal", ["fill 0"])
    assert (line["closest"], line["distance"], line["closest_proved"]) == (14, 18, True)
    assert line.keys() > json_lines(run("solve", 14, 50, "--total", 14, "--json").stdout)[0].keys()
    assert "Closest: 14, which is 18 away" in run("solve", 14, 50, "--total", 32, "--closest", "--within", 2).stdout


def test_a_goal_that_can_be_met_is_just_solved():
    for within in (None, 8):
        answer = closest(Puzzle([4, 9], Goal(target=6)), Options(encoding="cpsat"), within=within)
        assert (answer.amount, answer.distance, answer.result.cost, answer.result.reason) == (6, 0, 8, None)


@pytest.mark.parametrize("within", [None, 500])
def test_a_classic_puzzle_too_large_to_search(within):
    capacities = [10 * size for size in (3955, 6308, 6488, 7081, 8087, 9029)]
    answer = closest(Puzzle(capacities, Goal(target=83_383)), Options(), within=within)
    assert (answer.amount, answer.distance, answer.result.status, answer.result.cost) == (83_380, 3, "optimal", 21)


def test_start_levels_shift_what_a_large_puzzle_can_make():
    capacities = [1000 * size for size in (636, 720, 1095, 1291)]
    answer = closest(Puzzle(capacities, Goal(target=108_400), start=[7, 0, 0, 0]), Options())
    assert (answer.amount, answer.result.status) == (108_007, "optimal")


def test_the_nearest_amount_may_be_too_far_to_reach():
    answer = closest(Puzzle([2, 10**15], Goal(target=10**14 + 1)), Options())
    assert (answer.result.status, answer.distance, answer.proved) == ("too_long", 1, True)


def test_least_water_within_a_limit_may_take_a_dearer_plan():
    puzzle = Puzzle([3, 3, 4], Goal(target=2), minimize="drawn")
    assert [closest(puzzle, Options(), within=within).result.cost for within in (4, 20)] == [6, 5]


def test_decimals():
    answer = closest(Puzzle([3, 5], Goal(target=3.75)), Options())
    assert (answer.amount, answer.distance, answer.result.cost) == (4, Decimal("0.25"), 6)


def test_a_search_that_is_cut_short_claims_nothing():
    puzzle = Puzzle([568176292, 603213192, 664646837, 905340245], Goal(target=78811101))
    answer = closest(puzzle, Options(time_limit=3), within=200)
    assert (answer.result.status, answer.proved, answer.result.lower_bound) == ("feasible", False, None)
    assert answer.result.reason == "the time limit of 3 s was reached"
    assert verified_cost(answer.puzzle.task, answer.result.plan) <= 200


def test_a_batch():
    lines = '{"capacities": [2, 6], "goal": {"target": 5}}\n{"capacities": [2, 6], "goal": {"levels": [1, 1]}}\n'
    done = run("solve", "-", "--closest", "--json", stdin=lines)
    first, second = json_lines(done.stdout)
    assert (done.returncode, first["closest"], second["status"]) == (2, 6, "error")
    assert "target or total" in second["reason"]


def test_bad_requests():
    assert "only goes with --closest" in run("solve", 4, 9, "--target", 6, "--within", 3).stderr
    for wrong in ({"within": -1}, {"within": 1.5}, {"side": "under"}):
        with pytest.raises(InputError, match=next(iter(wrong))):
            closest(Puzzle([4, 9], Goal(target=6)), Options(), **wrong)

"""Splitting a total raises the bound exactly as far as it may, and its phases are best plans."""

import math
import random

import in_process
import pytest
from support import at_least, optimum, random_puzzles, suite

from jugplan import Goal, Puzzle
from jugplan.engines.counting import totals
from jugplan.engines.counting.bound import counting_bound
from jugplan.engines.counting.schedule import plan_of
from jugplan.reference.replay import verified_cost


@pytest.mark.parametrize(
    ("capacities", "start", "total"),
    [
        ((18, 19, 11), (0, 0, 11), 10),
        ((16, 10, 29), (0, 0, 29), 48),
        ((9, 11, 13), (0, 0, 0), 30),
        ((8, 24, 25), (8, 24, 13), 6),
    ],
    ids=str,
)
def test_a_combination_that_cannot_be_split_is_no_plan(capacities, start, total):
    puzzle = Puzzle(capacities, Goal(total=total), start=start)
    task, best = puzzle.task, optimum(puzzle)
    assert totals.fewest_for_total(task, best, math.inf) < best
    for lower in (best - 2, best - 1):
        bound, phases = totals.split_total(task, lower, math.inf)
        assert bound == verified_cost(task, plan_of(task, phases)) == best


def test_one_combination_that_can_be_split_holds_the_bound_down(monkeypatch):
    monkeypatch.setattr(totals, "_phases", lambda *_: ())
    drawn = random_puzzles(66, 60, "total", jugs=(3, 3), largest=12, classic=True)
    for puzzle in at_least(30, filter(optimum, drawn)):
        best = optimum(puzzle)
        assert totals.split_total(puzzle.task, best, math.inf) == (best, ()), puzzle


def test_the_counting_bound_of_a_long_total_comes_with_phases():
    puzzle = Puzzle([17, 19], Goal(total=27))
    best = optimum(puzzle)
    bound = counting_bound(puzzle.task, best, math.inf)
    assert bound.moves == verified_cost(puzzle.task, plan_of(puzzle.task, bound.phases)) == best


def test_splitting_a_total_is_sound_and_its_phases_are_plans():
    raised = scheduled = 0
    for puzzle in random_puzzles(22, 300, "total", jugs=(2, 3), largest=30, classic=True):
        if best := optimum(puzzle):
            bound, phases = totals.split_total(puzzle.task, 1, math.inf)
            assert bound <= best, puzzle
            if phases:
                assert verified_cost(puzzle.task, plan_of(puzzle.task, phases)) == bound, puzzle
            scheduled += bool(phases)
            raised += totals.fewest_for_total(puzzle.task, best, math.inf) < bound
    assert scheduled > 200
    assert raised


@pytest.mark.parametrize(("jugs", "largest"), [(3, 10**5), (8, 10**9)])
def test_totals_far_beyond_search(jugs, largest):
    rng = random.Random(jugs)
    capacities = [rng.randint(largest // 4, largest) for _ in range(jugs)]
    result = in_process.result(Puzzle(capacities, Goal(total=sum(capacities) // 2)), "counting")
    assert (result.status, result.found_by) == ("optimal", "counting")


def test_the_bound_is_at_most_one_short_on_the_suite():
    cases = suite()
    for name in at_least(6, (name for name in cases if name.startswith(("start", "total")))):
        puzzle, best = cases[name]
        assert best - counting_bound(puzzle.task, 10**6, math.inf).moves in (0, 1), name

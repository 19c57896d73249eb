"""Splitting a total raises the bound exactly as far as it may, and its phases are best plans."""

import math

import pytest
from support import optimum, random_puzzles

from jugplan import Goal, Puzzle
from jugplan.arithmetic.token_flow.relaxation import TokenFlowRelaxation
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
def test_a_flow_that_cannot_be_split_is_no_plan(capacities, start, total):
    puzzle = Puzzle(capacities, Goal(total=total), start=start)
    task, best = puzzle.task, optimum(puzzle)
    assert TokenFlowRelaxation(task).flows(best - 1, math.inf)
    for lower in (best - 2, best - 1):
        bound, phases = totals.split_total(task, lower, math.inf)
        assert bound == verified_cost(task, plan_of(task, phases)) == best


def test_one_flow_that_can_be_split_holds_the_bound_down(monkeypatch):
    monkeypatch.setattr(totals, "_phases", lambda *_: ())
    for puzzle in random_puzzles(66, 60, "total", jugs=(3, 3), largest=12, classic=True):
        if best := optimum(puzzle):
            assert totals.split_total(puzzle.task, best, math.inf) == (best, ()), puzzle


def test_the_counting_bound_of_a_long_total_comes_with_phases():
    puzzle = Puzzle([17, 19], Goal(total=27))
    best = optimum(puzzle)
    bound = counting_bound(puzzle.task, best, math.inf)
    assert bound.moves == verified_cost(puzzle.task, plan_of(puzzle.task, bound.phases)) == best

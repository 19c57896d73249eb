"""Every argument and bound, against exhaustive search."""

import itertools
import math
import random

import numpy as np
import pytest
from support import GOAL_KINDS, at_least, optimum, random_puzzles, single_amounts

from jugplan import Goal, Puzzle
from jugplan.arithmetic.invariants import least_cost_of_water, met_at_start, solvability, violated_invariant
from jugplan.arithmetic.scaling import one_jug_goals, scaled
from jugplan.engines.counting.bound import counting_bound
from jugplan.engines.counting.coefficients import CoefficientSpace
from jugplan.engines.counting.enumeration import Lattice
from jugplan.engines.counting.ilp import cheapest_by_ilp
from jugplan.engines.counting.meet_in_the_middle import meet_in_the_middle
from jugplan.engines.counting.one_jug import one_jug_bound
from jugplan.engines.counting.schedule import plan_of
from jugplan.reference.replay import verified_cost
from jugplan.reference.search import best_plan


def bound_of(task):
    return counting_bound(task, enough=10**7, deadline=math.inf)


@pytest.mark.parametrize("kind", GOAL_KINDS)
@pytest.mark.parametrize("rules", [False, True])
def test_arguments_and_bounds_are_sound(kind, rules):
    for puzzle in random_puzzles(1, 500, kind, jugs=(1, 4), largest=12, rules=rules):
        best = optimum(puzzle)
        if violated_invariant(puzzle.task):
            assert best is None, puzzle
        elif best is None:
            assert not solvability(puzzle.task), puzzle
        else:
            assert all(bound_of(part).moves <= best for part in single_amounts(scaled(puzzle.task))), puzzle


def test_the_one_jug_bound_is_exact_from_any_start_and_its_schedule_meets_it():
    drawn = random_puzzles(2, 1000, "target", jugs=(1, 4), largest=20, classic=True)
    for puzzle in at_least(500, (puzzle for puzzle in drawn if not violated_invariant(puzzle.task))):
        bound = bound_of(puzzle.task)
        assert bound.moves == optimum(puzzle), puzzle
        if bound.moves:
            assert verified_cost(puzzle.task, plan_of(puzzle.task, bound.phases)) == bound.moves, puzzle


def test_the_other_two_methods_for_the_one_jug_bound_are_exact_too():
    drawn = random_puzzles(3, 300, "target", jugs=(2, 4), largest=16, classic=True)
    for puzzle in at_least(100, filter(optimum, drawn)):
        task, best = puzzle.task, optimum(puzzle)
        [goal], space = one_jug_goals(task), CoefficientSpace(task)
        assert meet_in_the_middle(task, goal.amount, goal.jugs, math.inf)[0] == best, puzzle
        origins = space.origins(goal.amount)
        assert cheapest_by_ilp(space, origins, goal.jugs, 0, 1000, math.inf, math.inf)[0] == best, puzzle


def test_the_nearest_lattice_vector_need_not_be_the_cheapest():
    assert bound_of(Puzzle([3, 6, 11], Goal(target=7)).task).moves == 7


def test_a_search_that_is_cut_short_still_gives_a_bound():
    rng = random.Random(4)
    task = Puzzle([rng.randint(10**14, 10**15) for _ in range(18)], Goal(target=10**10 + 1)).task
    cut_short = one_jug_bound(task, 10**10 + 1, task.jugs, enough=10**7, deadline=0)
    assert cut_short.counts is None
    assert 0 < cut_short.moves <= bound_of(task).moves


@pytest.mark.parametrize("weights", [(3, 5, 7), (4, 6, 10), (1, 1, 9), (0, 5, 8), (6,)])
def test_the_ball_holds_exactly_the_short_solutions(weights):
    lattice = Lattice(weights)
    amount = 2 * lattice.divisor
    found = [tuple(x) for block in lattice.ball(np.array([lattice.solution(amount)]), 1, 7) for x in block.tolist()]
    box = itertools.product(*(range(-7, 8) if weight else [0] for weight in weights))
    assert sorted(found) == [x for x in box if np.dot(x, weights) == amount and sum(map(abs, x)) <= 7]


def test_scaling_keeps_the_plans():
    puzzle = Puzzle([6, 10], Goal(target=8), forbid=[[0, 10], [1, 1]])
    task = scaled(puzzle.task)
    assert (task.capacities, task.unit, task.forbidden) == ((3, 5), 2, {(0, 5)})
    assert best_plan(task) == best_plan(puzzle.task)


@pytest.mark.parametrize("objective", ["poured", "drawn", "moved"])
def test_the_water_bound_is_sound(objective):
    for puzzle in random_puzzles(5, 300, rules=True, minimize=objective):
        assert (best := optimum(puzzle)) is None or least_cost_of_water(puzzle.task) <= best, puzzle


def test_met_at_start_means_no_moves():
    for puzzle in random_puzzles(6, 500, rules=True):
        assert met_at_start(puzzle.task) == (optimum(puzzle) == 0), puzzle


@pytest.mark.parametrize(
    ("puzzle", "reason"),
    [
        (Puzzle([4, 8], Goal(target=7)), "every level is a multiple of 4, and 7 is not"),
        (Puzzle([1.5, 4.5], Goal(target=2)), "every level is a multiple of 1.5, and 2 is not"),
        (Puzzle([3, 5], Goal(target=6)), "the largest jug holds 5, and 6 does not fit"),
        (Puzzle([3, 5], Goal(target=4, jugs=[0])), "the largest jug that counts holds 3, and 4 does not fit"),
        (Puzzle([6, 7], Goal(total=20)), "the jugs together hold 13, and 20 does not fit"),
        (Puzzle([6, 7, 9], Goal(total=14, jugs=[0, 1])), "the jugs that count together hold 13, and 14 does not fit"),
        (Puzzle([3, 5], Goal(total=4, jugs=[0])), "the goal puts 4 in a jug of 3, where it does not fit"),
        (Puzzle([3, 5], Goal(levels=[4, None])), "the goal puts 4 in a jug of 3, where it does not fit"),
        (Puzzle([3, 5], Goal(amounts=[4, 4])), "they need 2 jugs that each hold at least 4"),
        (Puzzle([3, 5], Goal(target=4), start=[3, 0], tap=False), "no water can be added to the 3 at the start"),
        (Puzzle([3, 5], Goal(target=1), start=[2, 5], drain=False), "none of the 7 at the start can be poured away"),
        (Puzzle([3, 5], Goal(levels=[1, 1])), "is empty or full, but in the goal no jug is"),
        (Puzzle([3, 5, 0], Goal(levels=[1, 1, 0])), "is empty or full, but in the goal no jug is"),
        (Puzzle([3, 5], Goal(amounts=[1, 2])), "is empty or full, but in the goal no jug is"),
    ],
)
def test_reasons_in_plain_words(puzzle, reason):
    assert reason in violated_invariant(puzzle.task).explain(puzzle.task)

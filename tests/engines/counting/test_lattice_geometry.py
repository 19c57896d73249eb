"""No short solution is ever missed, which would raise the bound. Checked by listing a whole box."""

import math
import random
from itertools import product

import numpy as np
import pytest
from support import optimum

from jugplan import Goal, Puzzle
from jugplan.arithmetic.basis import Solutions
from jugplan.arithmetic.scaling import one_jug_goals
from jugplan.engines.counting.coefficients import CoefficientSpace
from jugplan.engines.counting.enumeration import Lattice
from jugplan.engines.counting.ilp import cheapest_by_ilp
from jugplan.engines.counting.meet_in_the_middle import meet_in_the_middle
from jugplan.engines.counting.one_jug import one_jug_bound
from jugplan.engines.counting.schedule import plan_of, schedule_of
from jugplan.reference.replay import verified_cost


@pytest.mark.parametrize("step", [1, 4])
@pytest.mark.parametrize("weights", [(1, 1), (7, 12), (1, 2, 40), (19, 20, 21), (3, 5, 7, 11), (1, 8, 9, 30)], ids=str)
def test_the_ball_and_the_ranges_hold_every_short_point(weights, step):
    lattice, reach = Lattice(weights), 22
    origin = lattice.solution(13)
    box = np.array(list(product(range(-reach, reach + 1), repeat=len(lattice.basis))))
    points = origin + step * box @ lattice.basis
    for radius in (3, 10, 20):
        inside = np.abs(points).sum(axis=1) <= radius
        assert np.abs(box[inside]).max(initial=0) < reach
        found = [point for block in lattice.ball(np.array([origin]), step, radius) for point in block.tolist()]
        assert sorted(found) == sorted(points[inside].tolist())
        if step == 1 and inside.any():
            near = lattice.solutions.near(13, [0] * len(weights), 2 * radius, len(weights))
            assert near.solution == origin.tolist()
            for multiples, span in zip(box[inside].T.tolist(), near.multiples, strict=True):
                assert set(multiples) <= set(span)
    assert inside.any()  # The widest ball has points to compare.


def test_with_two_jugs_rounding_finds_the_very_nearest_solution():
    line = [(2 + 5 * times, -1 - 3 * times) for times in range(-20, 21)]
    for centre in product(range(-40, 41, 9), repeat=2):
        distances = {point: math.dist(2 * np.array(point), centre) for point in line}
        assert distances[tuple(Solutions.of((3, 5)).nearest(1, centre))] == min(distances.values())


def test_the_ilp_where_the_best_point_is_far_from_the_centre():
    for capacities, target in product([(1, 2, 40), (1, 3, 4, 30), (2, 3, 41), (19, 20, 21)], [7, 10, 13, 17]):
        puzzle = Puzzle(capacities, Goal(target=target))
        [goal], space = one_jug_goals(puzzle.task), CoefficientSpace(puzzle.task)
        moves, counts = cheapest_by_ilp(space, space.origins(target), goal.jugs, 0, 1000, math.inf, math.inf)
        assert moves == counts.moves == optimum(puzzle), puzzle


def test_the_ilp_improves_on_a_poor_first_guess(monkeypatch):
    nearest = Solutions.nearest

    def far(self, amount, centre):
        return (nearest(self, amount, centre) + 9 * np.sum(self.basis, axis=0)).tolist()

    monkeypatch.setattr(Solutions, "nearest", far)
    for capacities in [(3, 6, 11), (7, 10, 19), (5, 8, 13, 17), (19, 20, 21)]:
        puzzle = Puzzle(capacities, Goal(target=9))
        [goal], space = one_jug_goals(puzzle.task), CoefficientSpace(puzzle.task)
        search, best = (space, space.origins(9), goal.jugs), optimum(puzzle)
        for lower, enough in [(1, 1000), (best, best)]:
            assert cheapest_by_ilp(*search, lower, enough, math.inf, math.inf)[0] == best, puzzle
        assert cheapest_by_ilp(*search, 1, 1000, deadline=0, effort=math.inf) == (1, None)


def test_meeting_in_the_middle_chooses_the_best_of_many_vectors():
    rng, compared = random.Random(64), 0
    for _ in range(150):
        capacities = [rng.randint(3, 20) for _ in range(4)]
        start = [rng.randint(0, capacity) for capacity in capacities]
        jugs = rng.sample(range(4), 2)
        puzzle = Puzzle(capacities, Goal(target=rng.randint(1, capacities[jugs[0]]), jugs=jugs), start=start)
        if best := optimum(puzzle):
            task, [goal] = puzzle.task, one_jug_goals(puzzle.task)
            moves, counts = meet_in_the_middle(task, goal.amount, goal.jugs, math.inf)
            assert moves == best == verified_cost(task, plan_of(task, [schedule_of(task, counts)])), puzzle
            compared += 1
    assert compared >= 80


def test_meeting_in_the_middle_stops_at_the_deadline():
    task = Puzzle([47, 53], Goal(target=1)).task
    assert meet_in_the_middle(task, 1, [0, 1], deadline=0) == (0, None)


@pytest.mark.parametrize(
    ("capacities", "start", "target"),
    [((12, 18, 19), (6, 18, 1), 8), ((18, 7, 20), (3, 5, 1), 14), ((18, 13, 6), (6, 10, 2), 2)],
    ids=str,
)
def test_a_tally_of_larger_norm_may_take_fewer_moves(capacities, start, target):
    puzzle = Puzzle(capacities, Goal(target=target, jugs=[0]), start=start)
    assert meet_in_the_middle(puzzle.task, target, [0], math.inf)[0] == optimum(puzzle)


@pytest.mark.parametrize("start", [(2, 2, 0), (5, 8, 2), (4, 1, 14)], ids=str)
def test_start_levels_whose_remainders_add_up_past_the_divisor(start):
    for target in range(16):
        puzzle = Puzzle([6, 9, 15], Goal(target=target, jugs=[2]), start=start)
        assert one_jug_bound(puzzle.task, target, [2], 1000, math.inf).moves == optimum(puzzle), puzzle


def test_no_tally_means_no_plan():
    """Levels are multiples of 5, or 2 more."""
    assert one_jug_bound(Puzzle([5, 10], start=[2, 0]).task, 4, [0, 1], 1000, math.inf).moves is None

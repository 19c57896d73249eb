"""The bound on a cost from the operator counts, against the reference's search."""

import math
import random
from dataclasses import replace

import pytest
from support import at_least, optimum, random_puzzles

import jugplan
from jugplan import Goal, Options, Puzzle
from jugplan.arithmetic.scaling import scaled
from jugplan.engines import counting, regression
from jugplan.model.events import LowerBound, PlanFound
from jugplan.model.moves import all_moves
from jugplan.reference.replay import verified_cost
from jugplan.reference.search import best_plan
from jugplan.solving.count_costs import BoundOnCost, least_cost_counts


def priced(puzzles, seed):
    rng = random.Random(seed)
    for puzzle in puzzles:
        moves = all_moves(len(puzzle.capacities))
        prices = {str(move): rng.choice([0, 1, 1, 2, 7, 0.5]) for move in moves}
        rates = rng.choice([None, {"*": 1}, {"*": 2, "fill *": 0}, {str(move): rng.randint(0, 3) for move in moves}])
        yield replace(puzzle, prices=rng.choice([prices, prices, {"*": 0}]), rates=rates)


def value(task, plan):
    return verified_cost(task, plan), len(plan)


def bounds(task):
    found = least_cost_counts(scaled(task), Options(), 1, "cpsat")
    return [each.bound.value for each in found if isinstance(each, BoundOnCost)]


@pytest.mark.parametrize("minimize", ["poured", "moved", "price"])
def test_no_bound_is_too_high(minimize):
    puzzles = random_puzzles(3, 120, jugs=(2, 3), rules=True, minimize="moves" if minimize == "price" else minimize)
    attained = 0
    for puzzle in priced(puzzles, 4) if minimize == "price" else puzzles:
        if plan := best_plan(puzzle.task):
            found = bounds(puzzle.task)
            assert all(bound <= value(puzzle.task, plan) for bound in found), puzzle
            attained += value(puzzle.task, plan) in found
    assert attained >= 5


def test_the_bound_is_the_least_water_poured_for_a_classic_target():
    drawn = random_puzzles(5, 80, "target", jugs=(2, 4), largest=12, classic=True, minimize="poured")
    for puzzle in at_least(25, (puzzle for puzzle in drawn if best_plan(puzzle.task))):
        plan = best_plan(puzzle.task)
        assert bounds(puzzle.task)[-1] == value(puzzle.task, plan), puzzle


@pytest.mark.parametrize("minimize", ["poured", "price"])
def test_counting_gives_a_legal_schedule_for_the_cheapest_counts(minimize, monkeypatch):
    monkeypatch.setattr(counting, "_LONG_PLAN", 2)
    puzzles = random_puzzles(6, 100, "target", jugs=(2, 3), largest=20, classic=True)
    bounded = 0
    for puzzle in priced(puzzles, 7) if minimize == "price" else (replace(p, minimize=minimize) for p in puzzles):
        if best := best_plan(task := puzzle.task):
            [*events, found] = counting.count(task, Options(), Options().budget())
            costs = [event.value for event in events if isinstance(event, LowerBound) and event.cost is not None]
            assert max(costs, default=(0, 0)) <= value(task, best) <= value(task, found.plan), puzzle
            assert minimize == "price" or not costs or value(task, found.plan) == max(costs), puzzle
            bounded += bool(costs)
    assert bounded >= 20


def test_the_solver_proves_least_water_poured_far_beyond_search():
    capacities, target = [400230, 619310, 749932], 2 * 749932 - 3 * 400230 + 619310 - 400230
    puzzle = Puzzle(capacities, Goal(target=target), minimize="poured")
    result = jugplan.solve(puzzle, encoding="cpsat", cross_check="off")
    loads = range(-9, 10)
    ways = [(x, y, (target - x * capacities[0] - y * capacities[1]) / capacities[2]) for x in loads for y in loads]
    poured = min(
        sum(max(0, target * (jug == last) - way[jug] * capacities[jug]) for jug in range(3))
        for way in ways
        for last in (1, 2)
        if way[2] == math.floor(way[2])
    )
    assert (result.status, result.found_by, result.cost) == ("optimal", "cpsat", poured)


def test_equal_jugs_with_unequal_prices_are_not_interchangeable():
    puzzle = Puzzle([3, 3, 5], Goal(target=1), prices={"*": 1, "fill 0": 50, "pour 0 *": 50, "pour * 0": 50})
    assert (
        jugplan.solve(puzzle, encoding="cpsat", bounds=False, cross_check="off", certify=False).cost
        == optimum(puzzle)
        == 4
    )


def test_regression_offers_a_plan_that_saves_water():
    task = Puzzle([4001, 6007, 9001], Goal(target=1234), minimize="drawn").task
    events = list(regression.regress(task, Options(), Options().budget()))
    assert not any(isinstance(event, LowerBound) for event in events)
    assert isinstance(events[-1], PlanFound)
    assert verified_cost(task, events[-1].plan) <= sum(task.capacities)


@pytest.mark.parametrize("price", [10**12, 10**18])
def test_a_cost_past_64_bits_is_still_right(price):
    puzzle = Puzzle([3 * 10**14, 5 * 10**14 + 1], Goal(target=2 * 10**14 + 1), prices={"*": price}, rates={"*": price})
    assert jugplan.solve(puzzle, certify=False).cost == optimum(puzzle)

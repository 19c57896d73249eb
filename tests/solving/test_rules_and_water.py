"""Bans, forbidden states, `goal.in` and the water objectives, through `solve`."""

from dataclasses import replace

import pytest
from support import random_puzzles

import jugplan
from jugplan import Goal, InputError, Puzzle
from jugplan.reference.replay import verified_cost
from jugplan.reference.search import best_plan

pytestmark = pytest.mark.slow

OBJECTIVES = ["moves", "poured", "drawn", "moved"]
TOP_UP = Puzzle([3, 3, 4], Goal(target=2), minimize="drawn")


def reference(puzzle):
    plan = best_plan(puzzle.task)
    return "unsolvable" if plan is None else (verified_cost(puzzle.task, plan), len(plan))


def answer(puzzle, **options):
    result = jugplan.solve(puzzle, encoding="cpsat", **options)
    if result.status != "optimal":
        return result.status
    assert (result.found_by, result.lower_bound) == ("cpsat", result.cost)
    return result.cost, len(result.plan)


@pytest.mark.parametrize("minimize", OBJECTIVES)
@pytest.mark.parametrize("bounds", [True, False])
def test_random_rules_agree_with_the_reference(minimize, bounds):
    for puzzle in random_puzzles(21 + bounds, 50, jugs=(2, 3), rules=True, minimize=minimize):
        assert answer(puzzle, bounds=bounds) == reference(puzzle), puzzle


@pytest.mark.parametrize("minimize", OBJECTIVES[1:])
def test_the_solvers_own_proof(minimize):
    for puzzle in random_puzzles(23, 30, jugs=(2, 3), largest=5, rules=True, minimize=minimize):
        assert answer(puzzle, cross_check="off") == reference(puzzle), puzzle


def test_the_cheapest_of_the_shortest_plans_is_not_the_cheapest():
    shortest = jugplan.solve(replace(TOP_UP, minimize="moves")).cost
    capped = jugplan.solve(TOP_UP, cross_check="off", max_moves=shortest)
    assert (capped.status, capped.cost, len(capped.plan)) == ("feasible", 6, shortest)
    best = jugplan.solve(TOP_UP, cross_check="off")
    assert (best.status, best.cost, best.reason) == ("optimal", 5, None)
    assert len(best.plan) > shortest
    assert best.proof.startswith("cpsat showed")


@pytest.mark.parametrize("cross_check", ["auto", "off"])
def test_moves_that_cost_nothing(cross_check):
    free = Puzzle([8, 5, 3], Goal(levels=[4, 4, 0]), start=[8, 0, 0], minimize="drawn")
    assert answer(free, cross_check=cross_check) == (0, 7)
    assert answer(Puzzle([3, 5, 7], Goal(total=15), minimize="poured"), cross_check=cross_check) == (0, 3)


def test_the_proof_names_the_reference_when_the_proof_is_dijkstras():
    # The solver finds the plan in 6 moves, but would need longer horizons to prove it cheapest.
    result = jugplan.solve(TOP_UP, encoding="cpsat", max_moves=6, cross_check="full")
    assert (result.status, result.cost, result.found_by, result.cross_check) == ("optimal", 5, "cpsat", "unfinished")
    assert "the reference's Dijkstra search" in result.proof
    assert result.reason is None


def test_with_no_proof_a_plan_is_only_feasible():
    result = jugplan.solve(Puzzle([21, 34, 89], Goal(target=8), minimize="drawn"), cross_check="off", max_moves=4)
    assert result.status == "feasible"
    assert "at least" in result.proof  # It explains the lower bound.
    assert result.lower_bound < result.cost


def test_a_sat_encoding_refuses_water():
    with pytest.raises(InputError, match="can only minimise moves"):
        jugplan.solve(TOP_UP, encoding="sat-order")


FALSE_SHORTCUTS = {
    "adding the jugs' bounds": (Puzzle([5, 3], Goal(levels=[2, 3])), 2),
    "a feasible count means a plan": (Puzzle([3, 5], Goal(target=4), drain=False), "unsolvable"),
    "totals are exact": (Puzzle([15, 33, 25], Goal(total=14)), 11),
    "totals need one partly full jug": (Puzzle([3, 4, 4], Goal(total=9)), 5),
    "no top-ups without a drain": (Puzzle([4, 4, 7], Goal(target=2), drain=False), 7),
    "no top-ups under a ban": (Puzzle([1, 3], Goal(total=1), ban=["fill 0"]), 3),
    "no top-ups when minimising water": (TOP_UP, 5),
}


@pytest.mark.parametrize("shortcut", FALSE_SHORTCUTS)
@pytest.mark.parametrize("options", [{}, {"encoding": "cpsat", "cross_check": "off"}], ids=["default", "solver alone"])
def test_false_shortcuts(shortcut, options):
    puzzle, expected = FALSE_SHORTCUTS[shortcut]
    result = jugplan.solve(puzzle, **options)
    assert (result.cost if result.status == "optimal" else result.status) == expected

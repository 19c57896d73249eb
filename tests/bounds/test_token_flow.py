"""The general counting bound, and the step model that is tied to it."""

import math
import random
from dataclasses import replace

import in_process
import pytest
from support import GOAL_KINDS, ROOT, json_lines, optimum, random_puzzles

import jugplan
from jugplan import Goal, Options, Puzzle
from jugplan.arithmetic.scaling import scaled
from jugplan.arithmetic.token_flow.relaxation import TokenFlowRelaxation, TooManyFlows
from jugplan.encodings.cpsat import CpSat
from jugplan.engines.counting.bound import counting_bound
from jugplan.engines.counting.schedule import plan_of
from jugplan.engines.counting.totals import split_total
from jugplan.formats.puzzles import puzzle_from
from jugplan.reference.replay import replay, verified_cost
from jugplan.reference.search import best_plan
from jugplan.solving.token_flow import constrain_to_flows
from jugplan.solving.unrolling import Unrolling

SUITE = {case["id"]: case for case in json_lines((ROOT / "benchmarks" / "suite.jsonl").read_text())}


def bound_of(puzzle):
    return counting_bound(scaled(puzzle.task), enough=10**6, deadline=math.inf)


def sharing(capacities, levels):
    start = [capacities[0]] + [0] * (len(capacities) - 1)
    return Puzzle(capacities, Goal(levels=levels), start=start, tap=False, drain=False)


@pytest.mark.parametrize(
    ("puzzle", "bound"),
    [
        (sharing([8, 5, 3], [4, 4, 0]), 7),
        (sharing([100, 53, 47], [50, 50, 0]), 99),
        (sharing([120, 71, 43, 29], [40, 40, 40, 0]), 20),
        (Puzzle([5, 3], Goal(levels=[2, 3])), 2),
        (Puzzle([3, 4, 4], Goal(total=9)), 5),
        (Puzzle([15, 33, 25], Goal(total=14)), 10),
        (Puzzle([195, 255], Goal(total=91), start=[195, 11]), None),
    ],
)
def test_known_bounds(puzzle, bound):
    assert bound_of(puzzle).moves == bound


def test_the_bound_is_at_most_one_short_on_the_suite():
    for name, case in SUITE.items():
        if name.startswith(("start", "total", "levels")):
            assert case["optimum"] - bound_of(puzzle_from(case["puzzle"])).moves in (0, 1), name


def tokens_of(task, plan, layout):
    """Follow a plan's tokens by the definition, move by move."""
    outside = None
    held = {jug: [0] * len(task.jugs) for jug in [*task.jugs, outside]}
    for jug in task.jugs:
        held[jug][jug] = -1 if task.start[jug] == 0 else int(task.start[jug] == task.capacities[jug])
    for (source, target), state in zip(plan, replay(task, plan), strict=True):
        emptied = source is not None and state[source] == 0
        left, partner, token = (source, target, -1) if emptied else (target, source, 1)
        held[partner] = [a + b for a, b in zip(held[partner], held[left], strict=True)]
        held[partner][left] -= token
        held[left] = [token * (jug == left) for jug in task.jugs]
    return [[sum(held[jug][kind] for jug in column.jugs) for kind in task.jugs] for column in layout]


@pytest.mark.parametrize("kind", GOAL_KINDS)
def test_every_best_plan_ends_in_a_listed_flow(kind):
    for puzzle in random_puzzles(20, 400, kind, jugs=(2, 4), largest=12, rules=True):
        if plan := best_plan(puzzle.task):
            lists = TokenFlowRelaxation(puzzle.task).flows(len(plan), math.inf)
            assert any(tokens_of(puzzle.task, plan, each.layout) in each.tokens.tolist() for each in lists), puzzle


@pytest.mark.parametrize("kind", GOAL_KINDS)
def test_the_tied_model_keeps_the_optimum(kind):
    for puzzle in random_puzzles(21, 100, kind, jugs=(2, 3), largest=12, rules=True):
        if best := optimum(puzzle):
            unrolling = Unrolling(puzzle.task, CpSat, Options())
            horizon = best + best % 2  # Half of the time, with a step to spare.
            assumptions = unrolling.at_most(horizon)
            constrain_to_flows(unrolling, TokenFlowRelaxation(puzzle.task).flows(horizon, math.inf))
            assert unrolling.builder.solve(assumptions), puzzle
            assert verified_cost(puzzle.task, unrolling.plan()) <= horizon


def test_splitting_a_total_is_sound_and_its_phases_are_plans():
    raised = scheduled = 0
    for puzzle in random_puzzles(22, 300, "total", jugs=(2, 3), largest=30, classic=True):
        if best := optimum(puzzle):
            bound, phases = split_total(puzzle.task, 1, math.inf)
            assert bound <= best, puzzle
            if phases:
                assert verified_cost(puzzle.task, plan_of(puzzle.task, phases)) == bound, puzzle
            scheduled += bool(phases)
            raised += bool(TokenFlowRelaxation(puzzle.task).flows(bound - 1, math.inf))
    assert scheduled > 200
    assert raised


@pytest.mark.parametrize(("jugs", "largest"), [(3, 10**5), (8, 10**9)])
def test_totals_far_beyond_search(jugs, largest):
    rng = random.Random(jugs)
    capacities = [rng.randint(largest // 4, largest) for _ in range(jugs)]
    result = jugplan.solve(Puzzle(capacities, Goal(total=sum(capacities) // 2)), encoding="cpsat", cross_check="off")
    assert result.status == "optimal"


@pytest.mark.parametrize("name", ["share-3x100", "share-4x120", "share-6x120", "levels-3x500", "levels-5x60"])
def test_the_solver_closes_the_gap_without_regression(name):
    puzzle = dict(SUITE[name]["puzzle"])
    with in_process.tuned(turn=0):
        result = in_process.result(Puzzle(goal=Goal(**puzzle.pop("goal")), **puzzle), cross_check="off")
    assert (result.status, result.cost, result.found_by) == ("optimal", SUITE[name]["optimum"], "cpsat")


def test_too_many_flows_leave_a_weaker_bound():
    puzzle = sharing([120, 71, 43, 29], [40, 40, 40, 0])
    with pytest.raises(TooManyFlows):
        TokenFlowRelaxation(puzzle.task).flows(20, deadline=0)
    assert 0 < counting_bound(puzzle.task, enough=1000, deadline=0).moves < 20


def test_many_equal_amounts_are_placed_once_each():
    puzzle = Puzzle([5, 6, 7, 8, 9, 10], Goal(amounts=[2, 2, 3]))
    assert len(TokenFlowRelaxation(puzzle.task).layouts) == 6 * math.comb(5, 2)
    with pytest.raises(TooManyFlows):
        TokenFlowRelaxation(replace(puzzle, capacities=range(5, 45)).task)

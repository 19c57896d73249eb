"""Evidence by counting for the least water poured, set against the reference's Dijkstra search."""

import random
from collections import Counter
from dataclasses import replace
from decimal import Decimal

import pytest
from certifying import ample, certificate, result_of, verdict
from support import random_puzzles

import jugplan
from jugplan import Goal, Move, Puzzle
from jugplan.certificates import checker, confirming
from jugplan.certificates.writer import make_evidence
from jugplan.reference.search import best_plan


def counting(puzzle):
    return make_evidence("counting", puzzle.task, ample())


def outcome(puzzle, poured, limit):
    """What counting says of the claim that no plan pours less, or as much within `limit` moves."""
    rules = checker.Puzzle(certificate(puzzle, None, {})["puzzle"], lambda: None)
    try:
        checker.by_counting(rules, limit, counting(puzzle)["basis"], poured)
    except checker.Unproved as error:
        return type(error).__name__.lower()
    return "accepted"


def solved(puzzles):
    """Each puzzle that has a plan, with the water poured and the moves of a best one."""
    for puzzle in puzzles:
        if any(puzzle.capacities) and (plan := best_plan(puzzle.task)) is not None:
            yield puzzle, result_of(puzzle, plan).cost, len(plan)


@pytest.mark.slow
def test_counting_is_exact_in_water_and_in_moves_for_one_jug_under_classic_rules():
    rng, met = random.Random(1), Counter()
    drawn = random_puzzles(1, 400, "target", jugs=(1, 4), largest=13, classic=True, minimize="poured")

    def varied(puzzle):
        """The target must be in one of some jugs, and there may be one more jug, which holds nothing."""
        extra = [0] * (rng.random() < 0.2)
        capacities = [*extra, *puzzle.capacities]
        within = [jug for jug in range(len(capacities)) if rng.random() < 0.7] or None
        start = puzzle.start and [*extra, *puzzle.start]
        return replace(puzzle, capacities=capacities, start=start, goal=replace(puzzle.goal, jugs=within))

    for puzzle, poured, moves in solved(map(varied, drawn)):
        assert outcome(puzzle, poured, moves - 1) == "accepted", puzzle
        assert outcome(puzzle, poured, moves) == "refuted", puzzle
        assert outcome(puzzle, poured + 1, 0) == "refuted", puzzle
        if poured:
            task = puzzle.task
            met["partly full"] += any(0 < task.start[jug] < task.capacities[jug] for jug in task.jugs)
            met["full"] += any(0 < task.start[jug] == task.capacities[jug] for jug in task.jugs)
            met["no capacity"] += 0 in task.capacities
    assert min(met.values()) >= 3, met


@pytest.mark.slow
def test_with_any_goal_and_rules_no_false_claim_is_accepted_and_no_true_one_refuted():
    true_claims = Counter()
    for puzzle, poured, moves in solved(random_puzzles(2, 900, jugs=(2, 4), largest=7, rules=True, minimize="poured")):
        assert outcome(puzzle, poured, moves) != "accepted", puzzle
        assert outcome(puzzle, poured + 1, 0) != "accepted", puzzle
        true_claims[outcome(puzzle, poured, moves - 1)] += poured > 0
    assert "refuted" not in true_claims
    assert min(true_claims["accepted"], true_claims["unproved"]) >= 20, true_claims


@pytest.mark.parametrize("unit", [1, Decimal("0.25")])
def test_a_dearer_plan_is_refuted_and_so_is_one_as_cheap_but_longer(unit):
    puzzle = Puzzle([3 * unit, 5 * unit], Goal(target=4 * unit), minimize="poured")
    best, dearer = best_plan(puzzle.task), best_plan(replace(puzzle, ban=["fill 1"]).task)
    longer = (*best, Move.empty(0))
    assert result_of(puzzle, best).cost == result_of(puzzle, longer).cost < result_of(puzzle, dearer).cost
    verdicts = [verdict(certificate(puzzle, plan, counting(puzzle))) for plan in (best, dearer, longer)]
    assert verdicts == ["accepted", "refuted", "refuted"]


@pytest.mark.parametrize("row", range(3))
def test_a_basis_that_skips_solutions_proves_nothing(row):
    puzzle = Puzzle([7, 11, 19], Goal(target=5), minimize="poured")
    data = certificate(puzzle, best_plan(puzzle.task), counting(puzzle))
    assert verdict(data) == "accepted"
    data["evidence"]["basis"][row] = [2 * entry for entry in data["evidence"]["basis"][row]]
    assert verdict(data) == "unproved"


@pytest.mark.parametrize("objective", ["drawn", "wasted", "moved"])
def test_counting_proves_no_other_water_objective(objective):
    puzzle = Puzzle([3, 5], Goal(target=4), minimize=objective)
    assert verdict(certificate(puzzle, best_plan(puzzle.task), counting(puzzle))) == "unproved"


@pytest.mark.slow
def test_an_answer_beyond_search_is_certified_by_default(monkeypatch):
    monkeypatch.setattr(confirming, "_DEFAULT_SECONDS", 60)
    capacities = [0, 314159265, 271828182, 141421356, 173205080, 161803398, 223606797]
    puzzle = Puzzle(capacities, Goal(target=10**8), start=[0, 12345678, 271828182, 0, 0, 0, 0], minimize="poured")
    result = jugplan.solve(puzzle, cross_check="off")
    assert (result.status, result.certified) == ("optimal", True)
    assert outcome(puzzle, result.cost, len(result.plan)) == "refuted"


def test_tiny_jugs_beside_huge_ones_get_no_verdict_in_the_time_given(monkeypatch):
    monkeypatch.setattr(confirming, "_DEFAULT_SECONDS", 0.2)
    puzzle = Puzzle([2, 3, 10**12, 3 * 10**12], Goal(target=2 * 10**12), minimize="poured")
    result = result_of(puzzle, (Move.fill(3), Move.pour(3, 2)))
    assert not confirming.is_certified(puzzle, result, ample(), states=10**6, patterns=0)

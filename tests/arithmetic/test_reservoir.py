"""Schedules under rules that are not classic, against exhaustive search."""

import math
import random
from collections import Counter
from dataclasses import replace

import pytest
from support import optimum, random_puzzles

from jugplan import Goal, Puzzle, solve
from jugplan.arithmetic.invariants import solvability, violated_invariant
from jugplan.arithmetic.reservoir import find_reservoir
from jugplan.arithmetic.scaling import scaled
from jugplan.engines.counting import totals
from jugplan.engines.counting.bound import OnlyAReservoir, counting_bound
from jugplan.engines.counting.schedule import plan_of, rerouted
from jugplan.reference.replay import replay, verified_cost
from jugplan.reference.rules import successors

RULES = {"sealed": (False, False), "no drain": (True, False), "no tap": (False, True)}


def puzzles_with_a_large_jug(rules, count):
    """Sizes and water lie on both sides of each condition for a reservoir."""
    rng, (tap, drain) = random.Random(rules), RULES[rules]
    for _ in range(count):
        sizes = [rng.randint(1, 9) for _ in range(rng.choice([1, 2, 2, 2, 3]))]
        large = sum(sizes) + rng.choice([0, max(sizes), 3 * max(sizes)]) + rng.randint(-1, 1)
        start = [rng.choice([0, 0, size, rng.randint(0, size)]) for size in sizes]
        water = rng.choice([0, sum(sizes), large, large, large + 3]) + rng.choice([0, 0, -1, 1])
        jugs = [*zip(sizes, start, strict=True), (large, min(max(water - sum(start), 0), large))]
        rng.shuffle(jugs)
        capacities, start = zip(*jugs, strict=True)
        jug = rng.randrange(len(jugs))
        amount = rng.randint(0, capacities[jug])
        levels = [amount if other == jug else None for other in range(len(jugs))]
        goal = rng.choice([Goal(target=amount), Goal(target=amount), Goal(levels=levels), Goal(amounts=[amount])])
        yield Puzzle(capacities, goal, start=start, tap=tap, drain=drain)


def checked_bound(puzzle):
    """The puzzle's bound, once all that it claims has been compared with the search."""
    task, best = scaled(puzzle.task), optimum(puzzle)
    bound = counting_bound(task, 1000, math.inf)
    assert bound.evidence.explain(puzzle.task)
    if best is None:
        assert not bound.attained, puzzle
        assert not solvability(task), puzzle
    else:
        assert bound.moves <= best, puzzle
    if bound.attained:
        assert verified_cost(task, plan_of(task, bound.phases)) == bound.moves == best, puzzle
    return bound


@pytest.mark.parametrize("rules", RULES)
def test_bounds_and_plans_are_true(rules):
    seen = Counter()
    for puzzle in puzzles_with_a_large_jug(rules, 400):
        if not violated_invariant(puzzle.task):
            bound = checked_bound(puzzle)
            seen["rerouted"] += bool(bound.attained) and bound.phases[0].reservoir is not None
            seen["raised"] += isinstance(bound.evidence, OnlyAReservoir)
    assert seen["rerouted"] >= 10
    assert bool(seen["raised"]) == (rules == "sealed")


@pytest.mark.parametrize("rules", RULES)
def test_bounds_and_plans_for_a_total_in_some_jugs_are_true(rules, monkeypatch):
    monkeypatch.setattr(totals, "_SHORT_PLAN", 0)
    rng, seen = random.Random(2), Counter()
    for drawn in puzzles_with_a_large_jug(rules, 300):
        block = rng.sample(drawn.task.jugs, rng.randint(1, len(drawn.capacities) - 1))
        puzzle = replace(drawn, goal=Goal(total=rng.randint(0, sum(drawn.capacities[j] for j in block)), jugs=block))
        if not violated_invariant(puzzle.task) and (bound := checked_bound(puzzle)).attained and len(block) > 1:
            seen[bound.phases[0].reservoir in block] += 1
    # The reservoir may be one of the jugs that count only if they are sealed.
    assert seen[False] >= 5
    assert seen[True] >= 5 if rules == "sealed" else not seen[True]


@pytest.mark.parametrize("rules", RULES)
def test_any_classic_walk_of_the_other_jugs_can_be_rerouted(rules):
    rng, walks = random.Random(1), 0
    for puzzle in puzzles_with_a_large_jug(rules, 150):
        if (reservoir := find_reservoir(puzzle.task)) is not None:
            walks += 1
            classic = Puzzle(puzzle.capacities, start=puzzle.start).task
            walk = [(None, classic.start)]
            for _ in range(60):
                walk.append(
                    rng.choice([step for step in successors(classic, walk[-1][1]) if reservoir not in step[0].jugs])
                )
            moves, states = zip(*walk[1:], strict=True)
            for wanted, got in zip(states, replay(puzzle.task, rerouted(puzzle.task, reservoir, moves)), strict=True):
                assert all(wanted[jug] == got[jug] for jug in classic.jugs if jug != reservoir), puzzle
    assert walks >= 40


def test_a_schedule_that_no_ban_touches_is_a_plan():
    puzzles = random_puzzles(72, 300, "target", jugs=(2, 3), rules=True)
    others = [puzzle for puzzle in puzzles if not puzzle.task.is_classic and not violated_invariant(puzzle.task)]
    assert sum(bool(checked_bound(puzzle).attained) for puzzle in others) >= 10


def sealed(capacities, target):
    return Puzzle(capacities, Goal(target=target), start=[0, 0, capacities[-1]], tap=False, drain=False)


def test_a_plan_is_known_to_exist_without_being_built():
    task = sealed([20000003, 20000005, 40000008], 1).task
    assert counting_bound(task, 10**7, math.inf).moves > 10**7
    assert solvability(task)


@pytest.mark.parametrize("encoding", ["cpsat", "sat-binary"])
@pytest.mark.parametrize(
    ("large", "level", "tap", "drain"), [(36, 36, False, False), (170, 0, True, False), (170, 170, False, True)]
)
def test_the_solver_orders_the_cheapest_counts_with_a_reservoir(encoding, large, level, tap, drain):
    small = [3, 0] if drain else [0, 0]
    puzzle = Puzzle([17, 19, large], Goal(target=9, jugs=[0, 1]), start=[*small, level], tap=tap, drain=drain)
    result = solve(puzzle, encoding=encoding, cross_check="off")
    assert (result.status, result.cost) == ("optimal", optimum(puzzle))
    assert [(call.guided, call.outcome) for call in result.attempts if not call.counts_only] == [(True, "plan")]


def test_a_long_plan_shares_its_moves():
    task = sealed([2003, 2005, 4008], 1).task
    plan = plan_of(task, counting_bound(task, 10**7, math.inf).phases)
    assert verified_cost(task, plan) == len(plan) == 4004
    assert len(set(map(id, plan))) == len(set(plan))


@pytest.mark.parametrize(
    ("target", "sentence"),
    [
        (1, "to leave 1 in the jug of 40 they must hold 39, and among them, the jugs together hold 36"),
        (18, "among them, 18 = "),
    ],
)
def test_the_reason_for_a_raised_bound(target, sentence):
    puzzle = sealed([17, 19, 40], target)
    text = checked_bound(puzzle).evidence.explain(puzzle.task)
    assert text.startswith("the jug of 40 is so large that it only acts as a tap and a drain for the others; ")
    assert sentence in text

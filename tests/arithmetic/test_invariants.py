"""The short arguments, scaling and the water bound: that each says all that it can, and no more."""

import json
from dataclasses import replace
from itertools import combinations, product

import pytest
from support import GOAL_KINDS, at_least, random_puzzles

from jugplan import Goal, Puzzle, solve
from jugplan.arithmetic.invariants import least_cost_of_water, met_at_start, solvability, violated_invariant
from jugplan.arithmetic.scaling import scaled
from jugplan.certificates import checker
from jugplan.model import Amounts, Levels, Target, Total
from jugplan.reference.rules import meets_goal
from jugplan.reference.search import best_plan, breadth_first


def why_not(task):
    evidence = violated_invariant(task)
    return evidence and evidence.explain(task)


def every_goal(capacities):
    """Amounts run to one more than fits."""
    jugs, amounts = tuple(range(len(capacities))), range(max(capacities) + 2)
    yield from (Target(amount, within) for amount in amounts for within in (jugs, jugs[:1]))
    blocks = [None, *(block for size in range(1, len(jugs)) for block in combinations(jugs, size))]
    yield from (Total(amount, block) for amount in range(sum(capacities) + 2) for block in blocks)
    yield from map(Levels, product(*([None, *range(capacity + 2)] for capacity in capacities)))
    yield from (Amounts(some) for count in (1, 2) for some in product(amounts, repeat=count))


@pytest.mark.parametrize("capacities", [(0,), (1,), (3,), (0, 3), (1, 3), (2, 4), (3, 2), (2, 0, 3)], ids=str)
def test_every_start_and_goal(capacities):
    for start, tap, drain in product(product(*(range(size + 1) for size in capacities)), [True, False], [True, False]):
        rules = Puzzle(capacities, start=start, tap=tap, drain=drain).task
        reachable = [state for _, state in breadth_first(rules, {})]
        for goal in every_goal(capacities):
            task = replace(rules, goal=goal)
            solvable = any(meets_goal(task, state) for state in reachable)
            if violated_invariant(task):
                assert not solvable, task
            elif tap and drain and not any(start) and not isinstance(goal, Amounts):
                assert solvable, task
                assert solvability(task), task
            else:
                assert solvable or not solvability(task), task


@pytest.mark.parametrize(
    ("goal", "room"),
    [
        (Goal(target=1), 13),
        (Goal(target=4), 14),
        (Goal(levels=[1, None, 0]), 6),
        (Goal(amounts=[4, 0]), 11),
        (Goal(total=4, jugs=[0, 2]), 9),
    ],
)
def test_water_that_cannot_be_poured_away_needs_room(goal, room):
    reason = why_not(Puzzle([3, 5, 7], goal, start=[3, 5, 7], drain=False).task)
    assert reason.endswith(f"has room for {room}")


def test_a_missing_goal_is_not_met_at_the_start():
    assert not met_at_start(Puzzle([3, 5]).task)


@pytest.mark.parametrize("kind", GOAL_KINDS)
def test_scaling_undoes_a_common_factor(kind):
    def tripled(levels):
        return levels and [level and 3 * level for level in levels]

    drawn = random_puzzles(61, 40, kind, rules=True)
    for puzzle in at_least(30, (puzzle for puzzle in drawn if any(puzzle.capacities))):
        amount = getattr(puzzle.goal, kind)
        goal = replace(puzzle.goal, **{kind: 3 * amount if kind in ("target", "total") else tripled(amount)})
        large = replace(
            puzzle,
            capacities=tripled(puzzle.capacities),
            start=tripled(puzzle.start),
            goal=goal,
            forbid=[tripled(state) for state in puzzle.forbid],
        )
        small = scaled(puzzle.task)
        assert scaled(large.task) == scaled(scaled(large.task)) == replace(small, unit=3 * small.unit), puzzle
        assert best_plan(small) == best_plan(puzzle.task), puzzle


@pytest.mark.parametrize(("objective", "bound"), [("poured", 0), ("drawn", 5), ("moved", 5)])
def test_the_water_bound_is_what_the_start_lacks(objective, bound):
    assert least_cost_of_water(Puzzle([3, 5], Goal(levels=[3, 4]), start=[2, 0], minimize=objective).task) == bound
    assert least_cost_of_water(Puzzle([3, 5], Goal(target=1), start=[2, 0], minimize=objective).task) == 0


def test_jugs_that_hold_nothing_keep_their_unit():
    task = Puzzle([0, 0], Goal(target=0)).task
    assert scaled(task) == task


@pytest.mark.parametrize("goal", [Goal(target=2), Goal(total=2)])
def test_a_lone_jug_ends_empty_or_full(goal):
    assert "no such sum gives 2" in why_not(Puzzle([5, 0], goal, start=[1, 0]).task)


def test_amounts_that_pass_every_argument_may_still_have_no_plan():
    """The 0 can go to the jug that holds nothing, and then no other jug is empty or full."""
    task = Puzzle([0, 3, 5], Goal(amounts=[0, 1, 1])).task
    assert best_plan(task) is None
    assert violated_invariant(task) or not solvability(task)


@pytest.mark.parametrize("capacities", [(2, 2), (1, 3), (1, 2, 3), (2, 0, 2)], ids=str)
@pytest.mark.parametrize("kind", ["levels", "amounts"])
def test_a_goal_is_ruled_out_when_all_of_its_states_are_forbidden(capacities, kind):
    states = list(product(*(range(size + 1) for size in capacities)))
    for wanted in states[1:]:
        puzzle = Puzzle(capacities, Goal(**{kind: wanted}))
        goals = [state for state in states if meets_goal(puzzle.task, state)]
        for forbid in [goals, *([*some, states[-1]] for some in combinations(goals, len(goals) - 1))]:
            task = replace(puzzle, forbid=forbid).task
            expected = set(goals) <= set(forbid) or bool(violated_invariant(puzzle.task))
            assert bool(violated_invariant(task)) == expected, task
            data = {"capacities": capacities, "goal": {kind: wanted}, "forbid": forbid}
            rules = checker.Puzzle(json.loads(json.dumps(data)), lambda: None)
            if expected:
                assert best_plan(task) is None, task
                checker.by_arithmetic(rules)
            elif best_plan(task) is not None:
                with pytest.raises(checker.Unproved):
                    checker.by_arithmetic(rules)


def test_a_forbidden_goal_is_settled_and_certified_without_a_search():
    goal = [133, 133, 133, 0]
    result = solve(Puzzle([399, 198, 184, 125], Goal(levels=goal), forbid=[goal]), cross_check="off")
    assert (result.status, result.certified) == ("unsolvable", True)
    assert "forbidden" in result.reason

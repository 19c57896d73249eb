"""The list of flows holds nothing but flows, each at its true cost. A looser list would weaken the bound."""

import math
from dataclasses import replace

import pytest
from support import GOAL_KINDS, optimum, random_puzzles

from jugplan import Goal, Puzzle
from jugplan.arithmetic.invariants import met_at_start
from jugplan.arithmetic.token_flow.relaxation import TokenFlowRelaxation
from jugplan.engines.counting.bound import counting_bound
from jugplan.reference.search import breadth_first


def moves_needed(task, table):
    """The formula of docs/bounds.md."""
    return sum(
        max(
            sum(max(column[jug], 0) for column in table) - (0 < task.start[jug] == task.capacities[jug]),
            sum(max(-column[jug], 0) for column in table) - (task.start[jug] == 0),
        )
        for jug in task.jugs
    )


@pytest.mark.parametrize("kind", GOAL_KINDS)
def test_each_flow_is_listed_once_with_its_amounts_and_moves(kind):
    for puzzle in random_puzzles(63, 50, kind, jugs=(2, 3), rules=True):
        if not (best := optimum(puzzle)):
            continue
        task = puzzle.task
        for each in TokenFlowRelaxation(task).flows(best, math.inf):
            tables = each.tokens.tolist()
            assert len({str(table) for table in tables}) == len(tables), puzzle
            assert each.moves.tolist() == [moves_needed(task, table) for table in tables], puzzle
            assert each.moves.max() <= best, puzzle
            assert all(0 <= place.amount <= sum(task.capacities[j] for j in place.jugs) for place in each.layout)
            for table in tables:
                starts_used = []
                for place, tokens in zip(each.layout, table, strict=True):
                    coefficients = [divmod(tokens[jug] + (jug in place.jugs), 2) for jug in task.jugs]
                    water = sum(
                        x * task.capacities[jug] + z * task.start[jug] for jug, (x, z) in enumerate(coefficients)
                    )
                    assert water == place.amount, puzzle
                    starts_used += [jug for jug, (_, z) in enumerate(coefficients) if z]
                assert len(set(starts_used)) == len(starts_used), puzzle


def sealed(goal):
    return Puzzle([8, 5, 3], goal, start=[8, 0, 0], tap=False, drain=False).task


@pytest.mark.parametrize(
    ("amounts", "layouts"),
    [
        ([4, 4], {(4, 4, 0)}),
        ([4, 1], {(4, 1, 3), (4, 3, 1), (1, 4, 3), (3, 4, 1)}),
        ([2, 1], {(2, 5, 1), (1, 5, 2), (5, 2, 1), (5, 1, 2)}),
        ([5, 4], set()),
    ],
)
def test_conservation_fixes_the_one_free_jug(amounts, layouts):
    found = TokenFlowRelaxation(sealed(Goal(amounts=amounts))).layouts
    assert {tuple(place.amount for place in sorted(each, key=lambda place: place.jugs)) for each in found} == layouts


def test_the_only_extreme_jug_holds_one_token():
    [found] = TokenFlowRelaxation(sealed(Goal(levels=[4, 4, 0]))).flows(15, math.inf)
    assert {tuple(table[2]) for table in found.tokens.tolist()} == {(0, 0, -1)}


@pytest.mark.parametrize("goal", [Goal(target=4), Goal(levels=[4, None]), Goal(amounts=[4, 0])])
def test_start_water_cannot_be_used_twice(goal):
    """Levels are multiples of 5, or 2 more."""
    assert counting_bound(Puzzle([5, 10], goal, start=[2, 0]).task, 1000, math.inf).moves is None


@pytest.mark.parametrize("kind", ["target", "levels", "amounts"])
@pytest.mark.parametrize(("tap", "drain"), [(False, False), (False, True), (True, False)])
def test_conservation_fixes_nothing_else(kind, tap, drain):
    rules = Puzzle([9, 7, 4, 2], start=[9, 0, 3, 0], tap=tap, drain=drain)
    for fewest, state in list(breadth_first(rules.task, {}))[1::29]:
        for fixed in (1, 2, 3):
            goals = {
                "target": Goal(target=state[fixed]),
                "levels": Goal(levels=[*state[:fixed], *[None] * (4 - fixed)]),
                "amounts": Goal(amounts=state[:fixed]),
            }
            task = replace(rules, goal=goals[kind]).task
            assert met_at_start(task) or TokenFlowRelaxation(task).flows(fewest, math.inf), task


def test_the_bound_is_the_cheapest_flow_of_any_layout():
    for puzzle in random_puzzles(65, 80, "amounts", jugs=(3, 3), largest=25, classic=True):
        if best := optimum(puzzle):
            cheapest = min(each.moves.min() for each in TokenFlowRelaxation(puzzle.task).flows(best, math.inf))
            assert counting_bound(puzzle.task, 1000, math.inf).moves == cheapest, puzzle


def test_either_of_two_extreme_jugs_may_have_moved_last():
    rules = Puzzle([2, 3, 7])
    for fewest, state in list(breadth_first(rules.task, {}))[1:]:
        assert TokenFlowRelaxation(replace(rules, goal=Goal(levels=state)).task).flows(fewest, math.inf), state


def test_three_equal_amounts_are_placed_once_each():
    assert len(TokenFlowRelaxation(Puzzle([5, 6, 7, 8, 9, 10], Goal(amounts=[2, 2, 2])).task).layouts) == math.comb(
        6, 3
    )

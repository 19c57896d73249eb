"""Every limit on a bound's work leaves a true bound. The limits are lowered here, so that BFS can follow."""

import math
import time
from functools import cache
from itertools import count

import pytest
from support import at_least, optimum, random_puzzles

from jugplan import Goal, Puzzle
from jugplan.arithmetic.scaling import one_jug_goals
from jugplan.engines.counting import enumeration as lattice
from jugplan.engines.counting import meet_in_the_middle as middle
from jugplan.engines.counting import one_jug, totals
from jugplan.engines.counting.bound import counting_bound
from jugplan.engines.counting.coefficients import CoefficientSpace
from jugplan.engines.counting.ilp import cheapest_by_ilp
from jugplan.engines.counting.schedule import plan_of, schedule_of
from jugplan.reference.replay import verified_cost


@cache
def solved(kind, puzzles=40):
    """Classic tasks that take at least one move, each with its optimum."""
    drawn = random_puzzles(62, puzzles, kind, jugs=(2, 3), largest=16, classic=True)
    return at_least(puzzles // 3, [(puzzle.task, best) for puzzle in drawn if (best := optimum(puzzle))])


def assert_sound(task, best, moves, counts):
    assert 0 <= moves <= best, task
    if counts:
        assert verified_cost(task, plan_of(task, [schedule_of(task, counts)])) == moves, task


@pytest.mark.parametrize("kind", ["target", "total"])
def test_a_bound_is_true_and_is_weakened_only_past_enough(kind):
    for task, best in solved(kind):
        whole = counting_bound(task, 1000, math.inf).moves
        for enough in (0, whole - 1, whole):
            assert min(whole, enough + 1) <= counting_bound(task, enough, math.inf).moves <= best, (task, enough)


@pytest.mark.parametrize("kind", ["target", "total"])
def test_the_deadline_may_strike_at_any_look_at_the_clock(kind, monkeypatch):
    for task, best in solved(kind):
        for deadline in (-1, 3, 10):
            monkeypatch.setattr(time, "monotonic", count().__next__)
            assert 1 <= counting_bound(task, 1000, deadline).moves <= best, (task, deadline)


@pytest.mark.parametrize(("limit", "value"), [("_MAX_LISTED", 125), ("MAX_PARTLY_FULL", 0)])
def test_too_many_combinations_leave_a_weaker_bound(limit, value, monkeypatch):
    cases = [(task, totals.fewest_for_total(task, 1000, math.inf)) for task, _ in solved("total")]
    monkeypatch.setattr(totals, limit, value)
    losses = [whole - totals.fewest_for_total(task, 1000, math.inf) for task, whole in cases]
    assert 0 <= min(losses) < max(losses)


@pytest.mark.parametrize(
    ("limit", "value"), [("_MAX_NORM", 3), ("_MAX_NORM", 6), ("_MAX_MATCHES", -1), ("_MAX_ENTRIES", 12)]
)
def test_meeting_in_the_middle_within_limits(limit, value, monkeypatch):
    monkeypatch.setattr(middle, limit, value)
    finished = set()
    for task, best in solved("target", 120):
        [goal] = one_jug_goals(task)
        moves, counts = middle.meet_in_the_middle(task, goal.amount, goal.jugs, math.inf)
        assert_sound(task, best, moves, counts)
        finished.add(bool(counts))
    assert finished == {False, True}


@pytest.mark.parametrize("norm", [1, 4, 7])
def test_the_lattice_goes_on_from_the_bound_of_meeting_in_the_middle(norm, monkeypatch):
    monkeypatch.setattr(one_jug, "_MANY_JUGS", 1)
    monkeypatch.setattr(middle, "_MAX_NORM", norm)
    for task, best in solved("target", 120):
        [goal] = one_jug_goals(task)
        bound = one_jug.one_jug_bound(task, goal.amount, goal.jugs, 1000, math.inf)
        assert bound.moves == bound.counts.moves == best, task


def test_the_ilp_between_any_lower_bound_and_enough():
    for task, best in solved("target"):
        [goal], space = one_jug_goals(task), CoefficientSpace(task)
        origins = space.origins(goal.amount)
        for lower, enough in [(0, best - 1), (0, best), (best, best), (best, best + 1), (best, 1000)]:
            moves, counts = cheapest_by_ilp(space, origins, goal.jugs, lower, enough, math.inf, math.inf)
            assert (moves, bool(counts)) == (best, enough >= best), (task, lower, enough)
            assert_sound(task, best, moves, counts)
        assert_sound(task, best, *cheapest_by_ilp(space, origins, goal.jugs, 1, 1000, 0, math.inf))


def test_the_ilp_takes_over_from_a_ball_that_gives_up(monkeypatch):
    within = CoefficientSpace.within

    def slowly(self, origins, norm):
        yield from [origins[:0]] * (2000 if norm > 3 else 0)
        yield from within(self, origins, norm)

    monkeypatch.setattr(CoefficientSpace, "within", slowly)
    for task, best in solved("target"):
        [goal] = one_jug_goals(task)
        for enough in (best - 1, best):
            bound = one_jug.one_jug_bound(task, goal.amount, goal.jugs, enough, math.inf)
            assert bound.moves == best, task
            assert bound.counts or enough < best, task
            assert_sound(task, best, bound.moves, bound.counts)


@pytest.mark.parametrize(("limit", "value"), [("_MAX_SPLITS", 1), ("_EFFORT", 0.0)])
def test_combinations_that_were_not_split_raise_no_bound(limit, value, monkeypatch):
    monkeypatch.setattr(totals, limit, value)
    for task, best in solved("total"):
        assert totals.split_total(task, best, math.inf)[0] == best, task


def test_work_in_small_blocks_finds_the_same_combinations(monkeypatch):
    def listings():
        return [sorted(totals._combinations(task, best, math.inf).tolist()) for task, best in solved("total")]

    whole = listings()
    monkeypatch.setattr(lattice, "_BLOCK", 3)
    assert listings() == whole


def test_a_total_too_large_for_64_bits_is_not_split():
    task = Puzzle([1, 10**15 - 1, 10**15], Goal(total=10**15 + 5000)).task
    assert totals.split_total(task, 5000, math.inf) == (5000, ())


def test_phases_are_offered_only_if_they_meet_the_bound(monkeypatch):
    phases_of = totals._phases
    monkeypatch.setattr(totals, "_phases", lambda *arguments: 2 * phases_of(*arguments))
    for task, best in solved("total")[:10]:
        assert totals.split_total(task, best, math.inf) == (best, ()), task

"""The vectorised searches against the plain ones, and how the engine shares the work between them."""

import random
from dataclasses import replace
from itertools import islice

import in_process
import pytest
from support import GOAL_KINDS, WRITTEN_RULES, optimum, random_puzzles, random_variants

from jugplan import Goal, Puzzle
from jugplan.engines import search as engine
from jugplan.model.events import LowerBound, PlanFound, Working
from jugplan.reference import packed, vectorised
from jugplan.reference.replay import verified_cost
from jugplan.reference.search import best_plan, breadth_first


def value(task, plan):
    return None if plan is None else (verified_cost(task, plan), len(plan))


def with_random_costs(puzzle, rng):
    """Small prices and rates, so that many moves are free and many plans tie."""
    if rng.random() < 0.4:
        return replace(puzzle, minimize=rng.choice(["poured", "drawn", "wasted", "moved"]))
    prices, rates = ({str(move): rng.choice([0, 0, 1, 3]) for move in puzzle.task.moves} for _ in range(2))
    return replace(puzzle, prices={"*": 0} | prices, rates=rng.choice([None, rates]))


@pytest.mark.parametrize("kind", GOAL_KINDS)
@pytest.mark.parametrize("in_pieces", [False, True])
def test_same_fewest_moves(kind, in_pieces, monkeypatch):
    if in_pieces:
        monkeypatch.setattr(vectorised, "_SUCCESSORS_AT_ONCE", 200)
        monkeypatch.setattr(packed, "_CACHE_SIZED", 70)
    for puzzle in random_puzzles(30, 150, kind, jugs=(1, 4), rules=True):
        search = vectorised.LayeredSearch(puzzle.task)
        depths = [search.depth for _ in search.steps()]
        if (best := optimum(puzzle)) is None:
            assert search.plan is None, puzzle
            assert search.states == len(list(breadth_first(puzzle.task, {}))), puzzle
        else:
            assert verified_cost(puzzle.task, search.plan) == search.depth == best, puzzle
            assert max(depths, default=0) <= best


@pytest.mark.parametrize("kind", GOAL_KINDS)
@pytest.mark.parametrize("in_pieces", [False, True])
def test_same_least_cost_and_then_fewest_moves(kind, in_pieces, monkeypatch):
    if in_pieces:
        monkeypatch.setattr(packed, "_CACHE_SIZED", 70)
        monkeypatch.setattr(packed, "_SLOTS_PER_KEY", 1)
    rng = random.Random(kind)
    for puzzle in random_puzzles(31, 60, kind, jugs=(1, 4), largest=7, rules=True):
        task = with_random_costs(puzzle, rng).task
        search, best = vectorised.CostSearch(task), value(task, best_plan(task))
        seen = [(search.bound, value(task, search.plan)) for _ in search.steps()]
        assert value(task, search.plan) == best, task
        if best is None:
            assert search.states == len(list(breadth_first(task, {}))), task
        else:
            assert search.bound == best, task
            assert all(bound <= best <= (so_far or best) for bound, so_far in seen), task


@pytest.mark.parametrize("name", WRITTEN_RULES)
def test_written_moves_and_conditions_are_searched_as_the_plain_search_does(name):
    rng, lengths = random.Random(name), set()
    for puzzle in random_variants(name, 40):
        by_moves = vectorised.LayeredSearch(puzzle.task)
        list(by_moves.steps())
        assert value(puzzle.task, by_moves.plan) == value(puzzle.task, best_plan(puzzle.task)), puzzle
        lengths.add(by_moves.plan and len(by_moves.plan))
        prices, rates = ({str(move): rng.choice([0, 0, 1, 3]) for move in puzzle.moves} for _ in range(2))
        task = replace(puzzle, prices={"*": 0} | prices, rates=rates).task
        by_cost = vectorised.CostSearch(task)
        list(by_cost.steps())
        assert value(task, by_cost.plan) == value(task, best_plan(task)), task
    assert lengths >= {None, 1, 2, 3}


def test_two_moves_that_do_the_same_do_not_double_the_work():
    twins = {"drip a m": {"for": {"m": [1, 2]}, "then": {"a": "a + 1"}}}
    search = vectorised.CostSearch(Puzzle([60], Goal(target=60), tap=False, rule=twins, prices={"*": 1}).task)
    assert sum(1 for _ in islice(search.steps(), 100)) < 100
    assert len(search.plan) == 60


@pytest.mark.parametrize("minimize", ["moves", "moved"])
@pytest.mark.parametrize(
    "scale", [1, 3003, 3004, 10**12], ids=["small", "just within 63 bits", "just past", "far past"]
)
def test_the_size_of_the_keys_changes_nothing(scale, minimize, monkeypatch):
    monkeypatch.setattr(engine, "_PLAIN_TURN", 1)
    small = Puzzle([13, 17, 19, 27], Goal(levels=[13, 17, 7, 27]), minimize=minimize)
    large = Puzzle([scale * c for c in small.capacities], Goal(levels=[scale * level for level in small.goal.levels]))
    assert engine.can_be_packed(large.task) == (scale <= 3003)
    result = in_process.result(replace(large, minimize=minimize), "search")
    assert result.status == "optimal"
    assert value(small.task, result.plan) == value(small.task, best_plan(small.task))


@pytest.mark.parametrize("price", [10**10, 10**11, 10**15], ids=["after some moves", "after two", "at once"])
def test_the_plain_search_takes_over_when_costs_outgrow_the_labels(price):
    puzzle = Puzzle([101, 103, 107], Goal(target=52))
    priced = replace(puzzle, prices={"*": price})
    with pytest.raises(OverflowError):
        list(vectorised.CostSearch(priced.task).steps())
    result = in_process.result(priced, "search")
    assert (result.status, result.cost) == ("optimal", price * optimum(puzzle))


@pytest.mark.parametrize("with_numpy", [False, True])
def test_plans_are_reported_before_they_are_proved(with_numpy, monkeypatch):
    monkeypatch.setattr(engine, "can_be_packed", lambda task: with_numpy)
    monkeypatch.setattr(engine, "_PLAIN_TURN", 100)
    puzzle = Puzzle([41, 67, 91], Goal(target=12), minimize="drawn")
    best, events = value(puzzle.task, best_plan(puzzle.task)), in_process.events(puzzle, "search")
    bounds = [event.value for event in events if isinstance(event, LowerBound)]
    assert bounds == sorted(bounds)
    assert bounds[-1] == best
    first_plan = next(at for at, event in enumerate(events) if isinstance(event, PlanFound))
    assert events[first_plan - 1].value < best <= value(puzzle.task, events[first_plan].plan)


def test_numpy_does_the_work_only_where_layers_are_wide(monkeypatch):
    def states_seen_plainly(puzzle):
        reports, plainly = [], engine._search_plainly
        with monkeypatch.context() as patch:
            patch.setattr(engine, "_search_plainly", lambda task: (reports.append(r) or r for r in plainly(task)))
            *_, last = (event for event in in_process.events(puzzle, "search") if isinstance(event, Working))
        return reports[-1].states / last.states

    assert states_seen_plainly(Puzzle([6311, 9537], Goal(target=5882), minimize="moved")) == 1
    assert states_seen_plainly(Puzzle([309, 737, 760], Goal(target=627), minimize="moved")) < 0.2


def test_wide_layers_of_dear_states_do_not_hold_up_a_narrow_way_to_the_goal():
    puzzle = Puzzle([631, 953, 1009], Goal(target=588), prices={"*": 10**6, "fill 0": 1, "pour 0 1": 1, "empty 1": 1})
    *_, last = islice(engine._search(puzzle.task), 100)
    assert last.finished
    assert last.plan == best_plan(puzzle.task)

"""Every move encoding gives the same answers, in every use of the step model."""

import pytest
from in_process import attempts, cost, unrolled
from support import ROOT, optimum, random_puzzles

from jugplan import Goal, Options, Puzzle
from jugplan.model.events import PlanFound
from jugplan.questions.enumeration import list_cheapest, list_plans

LADDER = f"{ROOT}/examples/plugins/ladder_moves.py:Ladder"
each_move_encoding = pytest.mark.parametrize("moves", ["split", "log", LADDER], ids=["split", "log", "ladder"])


@each_move_encoding
@pytest.mark.parametrize("encoding", ["cpsat", "sat-binary"])
def test_the_optimum_with_all_pruning(moves, encoding):
    for puzzle in random_puzzles(41, 25, jugs=(1, 3), largest=6, rules=True):
        best = optimum(puzzle)
        assert cost(puzzle, encoding=encoding, move_encoding=moves, bounds=False, max_moves=best or 3) == best, puzzle


@each_move_encoding
@pytest.mark.parametrize("encoding", ["cpsat", "sat-binary", "smt-bv"])
def test_fixed_counts(moves, encoding):
    *_, attempt = attempts(Puzzle([17, 19], Goal(target=18)), encoding=encoding, move_encoding=moves)
    assert (attempt.guided, attempt.horizon, attempt.outcome) == (True, 34, "plan")


@each_move_encoding
@pytest.mark.parametrize("minimize", ["poured", "drawn", "moved"])
def test_water(moves, minimize):
    puzzle = Puzzle([3, 5], Goal(target=4), minimize=minimize)
    assert cost(puzzle, move_encoding=moves, max_moves=9) == optimum(puzzle)


@each_move_encoding
def test_free_counts(moves):
    puzzle = Puzzle([4, 9], Goal(target=6), ban=["fill 1"])  # The cheapest counts need the banned move.
    assert cost(puzzle, encoding="cpsat", move_encoding=moves) == optimum(puzzle)


@each_move_encoding
def test_listing(moves):
    def listed(moves):
        task, options = Puzzle([2, 3], Goal(target=1)).task, Options(move_encoding=moves, max_moves=6)
        events = [*list_plans(task, options, 0, (), False)]
        events += list_cheapest(Puzzle([2, 2, 3], Goal(target=1), minimize="drawn").task, options, 2, 3)
        return sorted((event.plan for event in events if isinstance(event, PlanFound)), key=str)

    assert listed(moves) == listed("direct")
    assert len(listed(moves)) > 6


@pytest.mark.parametrize("encoding", ["cpsat", "sat-direct"])
@pytest.mark.parametrize("moves", ["split", "log"])
def test_there_is_no_variable_for_each_pair_of_jugs(encoding, moves):
    def variables(jugs):
        model = unrolled(Puzzle([1] * jugs), encoding, move_encoding=moves)
        model.extend(2)
        return model.builder.size()[0]

    assert variables(12) < 2.3 * variables(6)


def test_a_pour_that_needs_a_literal_gets_one():
    from jugplan.encodings.cpsat import CpSat
    from jugplan.encodings.sat_direct import SatDirect

    class Negating(CpSat):
        def pour(self, when, *levels):
            super().pour(~~when, *levels)

    class Renaming(SatDirect):
        def pour(self, when, *levels):
            same = self.builder.boolean()
            self.builder.exactly_one([-when, same])
            super().pour(same, *levels)

    for encoding in (Negating, Renaming):
        assert cost(Puzzle([3, 5], Goal(target=4)), encoding=encoding, move_encoding="split", bounds=False) == 6

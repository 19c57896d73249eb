"""Patterns that name a rule's moves."""

from unittest.mock import patch

import pytest

from jugplan import InputError, Move, Puzzle
from jugplan.model.patterns import MovePatterns
from jugplan.solving import Rule, RuleMove

NAMES = ["big jug", "big", "small"]
ADDED = [RuleMove("tip", jugs, detail) for jugs in [(0, 1), (1, 0), (1, 2)] for detail in ("a", "A", "Half", 13)]


@pytest.mark.parametrize(
    ("pattern", "moves"),
    [
        ("tip 0 1 a", ["tip 0 1 a"]),
        ("tip 0 1 A", ["tip 0 1 A"]),
        ("TIP Big  Jug big half", ["tip 0 1 Half"]),
        ("tip big big jug 13", ["tip 1 0 13"]),
        ("tip big * 13", ["tip 1 0 13", "tip 1 2 13"]),
        ("tip * small *", ["tip 1 2 a", "tip 1 2 A", "tip 1 2 Half", "tip 1 2 13"]),
    ],
)
def test_a_pattern_stands_for_these_moves(pattern, moves):
    assert list(map(str, MovePatterns(NAMES, ADDED).matching(pattern))) == moves


@pytest.mark.parametrize("pattern", ["tip", "tip 0 1", "tip 0 2 *", "tip 0 1 b", "tip 0 1 a a", "tip * * * *"])
def test_a_pattern_that_fits_no_move_is_refused(pattern):
    with pytest.raises(InputError, match="none of the rule's moves, which are like 'tip big jug big a'"):
        MovePatterns(NAMES, ADDED).matching(pattern)


class Drips(Rule):
    def moves(self):
        return [RuleMove("drip", [0], detail) for detail in ["a", "A", *range(1000)]]

    def apply(self, move, before):
        return None

    def constrain(self, model, move, before, after):
        model.add(False)


def test_details_that_differ_in_case_have_their_own_bans_and_prices():
    assert RuleMove("drip", [0], "A") in Puzzle([5], rule=Drips, ban=["drip 0 a"]).moves
    objective = Puzzle([5], rule=Drips, prices={"drip 0 a": 1, "drip 0 A": 2}).task.objective
    assert [objective.price(RuleMove("drip", [0], detail)) for detail in "aA"] == [1, 2]


def test_a_price_for_one_move_is_not_tried_on_the_others():
    with patch.object(MovePatterns, "_with_detail", autospec=True, side_effect=MovePatterns._with_detail) as looked_up:
        puzzle = Puzzle([5], rule=Drips, prices={f"drip 0 {drops}": drops for drops in range(1000)})
    assert puzzle.task.objective.price(RuleMove("drip", [0], 999)) == 999
    assert looked_up.call_count <= 2 * 1000


def test_every_move_has_a_kind_jugs_and_a_detail():
    moves = [Move.fill(1), Move.empty(0), Move.pour(1, 0), RuleMove("raise", [0, 1], 13)]
    assert [(type(move), *move, move.source, move.target) for move in moves] == [
        (Move, "fill", (1,), None, None, 1),
        (Move, "empty", (0,), None, 0, None),
        (Move, "pour", (1, 0), None, 1, 0),
        (Move, "raise", (0, 1), 13, None, None),
    ]

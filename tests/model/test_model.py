"""What a puzzle's fields mean once they are whole numbers and moves, and what is refused on the way."""

import math
import re
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from jugplan import Goal, InputError, Move, Options, Puzzle
from jugplan.model import Amounts, Levels, Target, Total
from jugplan.model.moves import all_moves
from jugplan.model.objective import named_objective

NAMES = ["Big jug", "small", "big"]


@pytest.mark.parametrize(
    ("goal", "condition"),
    [
        (Goal(target=0.25), Target(25, (0, 1, 2))),
        (Goal(target=0.25, jugs=["BIG", 0, "big  JUG"]), Target(25, (0, 2))),
        (Goal(total=0.25), Total(25)),
        (Goal(levels=[0, None, 0.25]), Levels((0, None, 25))),
        (Goal(amounts={0.25}), Amounts((25,))),
    ],
)
def test_the_finest_amount_sets_the_unit(goal, condition):
    task = Puzzle([3, 1.5, 2], goal, names=NAMES, start=[3, 0.5, 0], forbid={(1, 1, 0)}).task
    assert (task.capacities, task.start, task.forbidden) == ((300, 150, 200), (300, 50, 0), {(100, 100, 0)})
    assert (task.goal, task.places) == (condition, 2)


@pytest.mark.parametrize("fields", [{"start": [0.5]}, {"forbid": [[0.5]]}])
def test_a_start_or_a_forbidden_state_may_set_the_unit(fields):
    assert Puzzle([3], **fields).task.capacities == (30,)


def test_water_comes_back_in_the_users_unit_and_moves_do_not():
    task = replace(Puzzle([1.5]).task, unit=3)
    assert (task.amount(5), task.written(5), repr(task.amount(10)), task.objective.amount(5)) == (
        Decimal("1.5"),
        "1.5",
        "3",
        5,
    )
    assert named_objective("drawn", task.places).amount(task.unit * 5) == Decimal("1.5")


@pytest.mark.parametrize("kind", [int, float, Decimal, Fraction])
def test_amounts_run_from_0_to_10_to_the_18(kind):
    assert [Goal(total=kind(amount)).total for amount in (0, 1, 10**18)] == [0, 1, 10**18]
    for amount, message in [(-1, "negative"), (2 * 10**18, "too large")]:
        with pytest.raises(InputError, match=message):
            Goal(total=kind(amount))


@pytest.mark.parametrize(
    ("pattern", "banned"),
    [
        ("fill 1", ["fill 1"]),
        ("EMPTY  big jug", ["empty 0"]),
        ("empty *", ["empty 0", "empty 1", "empty 2"]),
        ("pour small big", ["pour 1 2"]),
        ("pour big jug small", ["pour 0 1"]),
        ("pour big big jug", ["pour 2 0"]),
        ("pour 1 *", ["pour 1 0", "pour 1 2"]),
        ("pour * 1", ["pour 0 1", "pour 2 1"]),
    ],
)
def test_a_ban_takes_exactly_its_moves(pattern, banned):
    allowed = Puzzle([3, 2, 1], names=NAMES, ban=[pattern]).task.moves
    assert [str(move) for move in all_moves(3) if move not in allowed] == banned


def test_a_wildcard_may_match_nothing():
    assert Puzzle([3], ban=["pour * *"]).moves == (Move.fill(0), Move.empty(0))


def test_a_move_prints_as_the_call_that_makes_it():
    assert repr(all_moves(2)[1::2]) == "[Move.fill(1), Move.empty(1), Move.pour(1, 0)]"


@pytest.mark.parametrize(
    ("rules", "can_fill", "can_empty", "is_classic"),
    [
        ({}, True, True, True),
        ({"tap": False}, False, True, False),
        ({"drain": False}, True, False, False),
        ({"ban": ["fill *", "empty 0"]}, False, True, False),
        ({"ban": ["pour 0 1"]}, True, True, False),
        ({"forbid": [[1, 1]]}, True, True, False),
    ],
)
def test_what_the_rules_leave(rules, can_fill, can_empty, is_classic):
    task = Puzzle([3, 5], **rules).task
    assert (task.can_fill, task.can_empty, task.is_classic) == (can_fill, can_empty, is_classic)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"capacities": []}, "capacities: must not be empty"),
        ({"capacities": [1, 10**15 + 1]}, "capacities: too large"),
        ({"start": [1]}, "start: expected 2, one for each jug, got 1"),
        ({"start": [1, 1, 1]}, "start: expected 2, one for each jug, got 3"),
        ({"start": [4, 0]}, "start[0]: 4 does not fit"),
        ({"forbid": [[0, 6]]}, "forbid[0][1]: 6 does not fit"),
        ({"names": ["a"]}, "names: expected 2"),
        ({"names": ["a", " A"]}, "is used twice"),
        ({"names": ["a", 5]}, "is not text"),
        ({"names": ["a", "b" * 101]}, "is longer than 100"),
        ({"names": ["a", "b\n"]}, "control character"),
        ({"names": ["a", " "]}, "cannot be a name"),
        ({"names": ["a", "*"]}, "cannot be a name"),
        ({"names": ["1", "b"]}, "would be taken for a jug number"),
        ({"ban": [""]}, "ban: unknown move"),
        ({"ban": ["fil 0"]}, "did you mean 'fill'?"),
        ({"ban": ["fill 2"]}, "ban: there is no jug '2'"),
        ({"ban": ["pour 0"]}, "must name two jugs"),
        ({"ban": ["pour 0 2"]}, "must name two jugs"),
        ({"ban": ["pour 2 0"]}, "must name two jugs"),
        ({"ban": ["pour 0 0"]}, "into itself"),
        ({"names": ["a", "a a"], "ban": ["pour a a a"]}, "can be read in two ways"),
        ({"minimize": "time"}, "minimize: unknown objective 'time'; choose from moves"),
        ({"goal": 4}, "goal: expected a Goal"),
        ({"goal": Goal(levels=[1])}, "goal.levels: expected 2"),
        ({"goal": Goal(target=1, jugs=[2])}, "goal.in: there is no jug '2'"),
    ],
)
def test_a_puzzle_that_makes_no_sense(fields, message):
    with pytest.raises(InputError, match=re.escape(message)):
        Puzzle(**{"capacities": [3, 5]} | fields)


def test_a_name_may_be_long_or_the_jugs_own_number():
    assert Puzzle([3, 5], names=["b" * 100, "1"]).labels == ("b" * 100, "1")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "found none"),
        ({"target": 1, "total": 1}, "found target and total"),
        ({"amounts": [1], "jugs": [0]}, "only goes with goal.target or goal.total"),
        ({"target": 1, "jugs": []}, "goal.in: must not be empty"),
        ({"target": 1, "jugs": [-1]}, "there is no jug"),
        ({"target": 1, "jugs": [0.5]}, "a jug's name or number"),
        ({"amounts": []}, "goal.amounts: must not be empty"),
        ({"amounts": [-1]}, "goal.amounts[0]: must not be negative"),
        ({"levels": [0, "x"]}, "goal.levels[1]: expected a number"),
    ],
)
def test_a_goal_that_makes_no_sense(fields, message):
    with pytest.raises(InputError, match=re.escape(message)):
        Goal(**fields)


@pytest.mark.parametrize(
    ("field", "good", "bad"),
    [
        ("time_limit", [0.001, 5], [0, -1, math.inf, math.nan, True, "5"]),
        ("memory_limit", [1, 2**40], [0, 2**40 + 1, 1.0]),
        ("max_moves", [0, 10**9], [-1, 10**9 + 1, True]),
        ("seed", [0, 2**31 - 1], [-1, 2**31]),
        ("threads", [1, 256], [0, 257]),
        ("bounds", [False], ["no"]),
        ("encoding", [None, "cpsat"], [5]),
        ("strategy", ["doubling", int], [5]),
        ("move_encoding", ["log"], [None]),
        ("constraints", [(), ("a", int)], [5, [5]]),
        ("params", [("a=1", "b=x=y")], [5, [5]]),
        ("cross_check", ["off"], ["on"]),
        ("sat_solver", ["glucose4", "./sugar"], ["sugar", 5]),
        ("at_most_one", ["ladder"], ["stairs"]),
        ("prune", [(), ("undo",)], ["redo", ["undo", "redo"]]),
    ],
)
def test_the_range_of_each_option(field, good, bad):
    assert [getattr(Options(**{field: value}), field) for value in good] == good
    for value in bad:
        with pytest.raises(InputError, match=f"^{field}: "):
            Options(**{field: value})


def test_switches_are_kept_once_each_in_a_fixed_order():
    assert Options(prune=["order", "undo", "order"]).prune == ("undo", "order")
    assert Options(prune="undo").prune == ("undo",)


def test_switches_may_be_written_as_for_the_flag():
    texts = ["none", "ALL", "order,undo", "order undo"]
    assert [Options(prune=text).prune for text in texts] == [(), Options().prune, *[("undo", "order")] * 2]


def test_a_set_will_do_where_order_means_nothing():
    assert (Goal(amounts={2}), Goal(target=2, jugs={1})) == (Goal(amounts=[2]), Goal(target=2, jugs=[1]))


def test_a_numpy_integer_becomes_a_plain_one():
    assert type(Options(seed=np.int64(3)).seed) is int


def test_64_jugs_are_the_most():
    assert len(Puzzle([1] * 64).task.jugs) == 64
    with pytest.raises(InputError, match="the limit is 64"):
        Puzzle([1] * 65)


def test_true_is_not_an_amount():
    with pytest.raises(InputError, match="expected a number"):
        Goal(total=True)

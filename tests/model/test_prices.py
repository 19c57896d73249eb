"""Stating prices and rates: in Python, in files and as flags."""

import json
import shlex
from decimal import Decimal

import pytest
from support import ROOT, at_least, json_lines

from jugplan import Goal, InputError, Move, Puzzle
from jugplan.cli import main
from jugplan.formats.files import parse_json, read_puzzle
from jugplan.formats.puzzles import puzzle_data, puzzle_from
from jugplan.formats.results import json_text
from jugplan.model.moves import all_moves

PRICED = ROOT / "examples/puzzles/priced.toml"


def prices(puzzle):
    """In the order fill 0, fill 1, empty 0, empty 1, pour 0 1, pour 1 0."""
    objective = puzzle.task.objective
    return [objective.amount(objective.price(move)) for move in all_moves(len(puzzle.capacities))]


@pytest.mark.parametrize("order", [1, -1])
def test_the_pattern_that_names_most_wins_in_any_order(order):
    patterns = [("*", 1), ("fill *", 4), ("fill 1", 0), ("pour * *", 2), ("pour 1 *", 3)]
    assert prices(Puzzle([3, 5], prices=dict(patterns[::order]))) == [4, 0, 1, 1, 2, 3]


def test_a_tie_matters_only_if_it_decides_the_price_of_an_allowed_move():
    tie = {"pour 0 *": 1, "pour * 1": 2}
    with pytest.raises(InputError, match="give 'pour a b' different values; list that move itself"):
        Puzzle([3, 5], names=["a", "b"], prices=tie)
    assert prices(Puzzle([3, 5], prices=tie | {"pour 0 1": 7}))[4] == 7
    assert prices(Puzzle([3, 5], prices=tie | {"pour * 1": 1.0}))[4] == 1
    assert prices(Puzzle([3, 5], prices=tie, ban=["pour 0 1"])) == [0] * 6


def test_costs_are_exact_whatever_the_places_of_prices_rates_and_water():
    task = Puzzle([0.3, 5], prices={"*": 0.1}, rates={"fill *": 0.07}).task
    fill = Move.fill(0)
    assert task.objective.amount(task.objective.price(fill) + task.rate(fill) * task.capacities[0]) == Decimal("0.121")


def test_a_priced_puzzle_survives_being_written_and_read():
    puzzle = Puzzle([3, 5], Goal(target=4), prices={Move.fill(0): 0.25}, rates={"*": 2})
    assert puzzle_from(parse_json(json_text(puzzle_data(puzzle)))) == puzzle


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.toml", '{start}prices = {{ "fill big jug" = 2.50, "*" = 1 }}\n[goal]\ntarget = 4'),
        ("a.toml", "\ufeff{start}[goal]\r\ntarget = 4\r\n[Prices]\r\n'Fill  BIG jug' = 2.5 # dear\r\n' * ' = 1.0\r\n"),
        ("a.toml", '{start}minimize = "Price"\nprices."fill 1" = 25e-1\nprices."*" = 1\nrates = {{}}'),
        ("a.json", '{{"capacities": [3, 5], "prices": {{"fill 1": 2.5, "*": 1}}, "rates": null}}'),
    ],
)
def test_files_as_people_write_them(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.format(start='capacities = [3, 5]\nnames = ["small", "big jug"]\n').encode())
    assert prices(read_puzzle(str(tmp_path / name))[1]) == [1, Decimal("2.5"), 1, 1, 1, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("prices = { fill = 4 }", "prices: 'fill' names no jug; for every jug, write 'fill *'"),
        ('prices = { "fill 2" = 4 }', "prices: there is no jug '2'"),
        ('prices = { "fil *" = 4 }', "did you mean 'fill'"),
        ('rates = { "*" = -1 }', "rates['*']: must not be negative"),
        ('prices = { "*" = "4" }', "prices['*']: expected a number"),
        ('prices = { "*" = inf }', "prices['*']: expected a number"),
        ('prices = { "fill 0" = 1, "Fill 0" = 2 }', "give 'fill 0' different values; keep one of them"),
        ('prices = { "fill 0" = 1, "fill  0" = 2 }', "'fill 0' is given twice"),
        ('names = ["a", "b"]\nprices = { "fill 0" = 1, "fill a" = 2 }', "keep one of them"),
        ('prices = ["fill *=4"]', "expected a number for each pattern"),
        ('price = { "*" = 1 }', "did you mean 'prices'"),
        ('[prices]\n"*" = 1\ntap = false', "'tap' belongs outside \"prices\"; in TOML, above the line [prices]"),
        ("[prices]\nfill * = 4", "put quotes around a key"),
        ("prices = { * = 4 }", "put quotes around a key"),
        ('minimize = "price"', "price needs prices or rates"),
        ('minimize = "moves"\nprices = { "*" = 1 }', "moves does not go with prices or rates"),
        ('minimize = "drawn"\nrates = { "*" = 1 }', "drawn does not go with prices or rates"),
    ],
)
def test_a_mistake_in_a_file_is_named(tmp_path, text, message):
    (tmp_path / "a.toml").write_text(f"capacities = [3, 5]\n{text}")
    with pytest.raises(InputError) as raised:
        read_puzzle(str(tmp_path / "a.toml"))
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"prices": {"fill 1": 9}}, [1, 9, 3, 4, 5, 6]),
        ({"prices": {"Fill *": 9}}, [9, 9, 3, 4, 5, 6]),
        ({"prices": {"*": 0, "pour 0 *": 1}}, [0, 0, 0, 0, 1, 0]),
        ({"rates": {"*": 9}}, [1, 2, 3, 4, 5, 6]),
        ({"minimize": "price"}, [1, 2, 3, 4, 5, 6]),
        ({"minimize": "moves"}, [1] * 6),
    ],
)
def test_a_flag_changes_only_the_prices_of_the_moves_that_it_matches(given, expected):
    assert prices(read_puzzle(str(PRICED), given)[1]) == expected


def test_a_flag_can_settle_a_files_tie_or_replace_its_objective():
    tied = {"capacities": [3, 5, 7], "prices": {"pour 0 *": 1, "pour * 1": 2}}
    assert prices(puzzle_from(tied, {"prices": {"pour 0 1": 3}}))[6:] == [3, 1, 0, 0, 0, 2]
    assert puzzle_from({"capacities": [3], "minimize": "drawn"}, {"rates": {"*": 1}}).minimize == "price"


@pytest.mark.parametrize(
    ("flags", "cost"),
    [
        ("--price 'fill *=4' --price ' fill 0 = 0.5 '", 0.5),
        ("--price='*=1' --rate 'fill *=0.25'", 1.75),
        ("--names 'a=b,big jug' --price 'fill a=b=2' --price 'fill big jug=3'", 2),
        ("--minimize wasted", 0),
    ],
)
def test_flags(capsys, flags, cost):
    assert main(["explore", "3", "5", "--json", *shlex.split(flags)]) == 0
    assert json.loads(capsys.readouterr().out)["costs"]["3"] == cost


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--price 4", 'expected one pattern and its number, as in "fill *=4"'),
        ("--price 'fill *:4'", "expected one pattern and its number"),
        ("--price 'fill *=4, empty *=1'", "expected one pattern and its number"),
        ("--price fill *=4", "--price: '*=4' is left over; put quotes around"),
        ("--rate 'fill *=1,5'", "write decimals with a point"),
        ("--price '*=1' --price '*=2'", "given twice"),
        ("--price '*=1' --minimize moves", "does not go with prices"),
    ],
)
def test_a_mistake_in_a_flag_is_named(capsys, flags, message):
    assert main(["explore", "3", "5", *shlex.split(flags)]) == 2
    assert message in capsys.readouterr().err


def test_flags_reach_every_puzzle_of_a_batch(capsys):
    assert main(["explore", str(ROOT / "examples/puzzles/batch.jsonl"), "--price", "*=2", "--json"]) == 0
    for line in at_least(2, json_lines(capsys.readouterr().out)):
        assert line["costs"] == {amount: 2 * moves for amount, moves in line["amounts"].items()}

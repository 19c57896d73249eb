"""Exploring a puzzle's states, and drawing them."""

from collections import Counter
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from support import ROOT, json_lines, optimum, random_puzzles

from jugplan import Goal, Puzzle
from jugplan.cli import main
from jugplan.pictures.graph import state_graph
from jugplan.questions.explore import explore_puzzle
from jugplan.questions.explore_report import exploration_lines
from jugplan.reference.search import best_plan, breadth_first

SEALED = "--no-tap --no-drain"


def explored(capsys, arguments, code=0):
    assert main(["explore", *arguments.split()]) == code
    return capsys.readouterr().out


def test_mothers_milk(capsys):
    arguments = f"8 9 10 --start 0,0,10 {SEALED} --levels 0,_,_"
    [found] = json_lines(explored(capsys, f"{arguments} --json"))
    assert sorted(state["levels"][2] for state in found["goal_states"]) == [1, 2, 8, 9, 10]
    assert found["missing"] == [[3, 7]]
    assert "jug 2 holds 1, 2, 8, 9 or 10." in explored(capsys, arguments)


def test_json_in_the_users_unit(capsys):
    [found] = json_lines(explored(capsys, "1.5 2.5 --json"))
    assert (found["states"], found["layers"]) == (16, [1, 2, 3, 2, 2, 2, 2, 2])
    assert found["amounts"] == {"0": 0, "0.5": 4, "1": 2, "1.5": 1, "2": 6, "2.5": 1}
    assert (found["hardest"], found["step"], found["by_layer"][1]) == ([2], 0.5, [[0, 2.5], [1.5, 0]])


def test_random_puzzles_against_the_reference():
    for puzzle in random_puzzles(42, 120, rules=True, largest=7):
        found = explore_puzzle(puzzle)
        depths = {state: depth for depth, state in breadth_first(puzzle.task, {})}
        assert (found.states, found.layers) == (len(depths), tuple(Counter(depths.values()).values()))
        assert {state: depth for depth, layer in enumerate(found.by_layer) for state in layer} == depths
        assert min((state.moves for state in found.goal_states), default=None) == optimum(puzzle)
        for amount in range(max(puzzle.capacities) + 1):
            fewest = optimum(replace(puzzle, goal=Goal(target=amount)))
            excluded = amount % found.step != 0 or any(low <= amount <= high for low, high in found.missing)
            assert (found.amounts.get(amount), excluded) == (fewest, fewest is None)
            assert (amount in found.hardest) == (fewest == max(found.amounts.values()))


def test_huge_capacities_get_a_compact_answer(capsys):
    text = explored(capsys, "400000000000000 1000000000000000")
    assert "Cannot be made: anything that is not a multiple of 200000000000000;" in text
    text = explored(capsys, f"1000000000000000 3 --start 1000000000000000,0 {SEALED}")
    assert "Cannot be made: 1 to 2, 4 to 999999999999996 and 999999999999998 to 999999999999999;" in text


def test_a_partial_answer_is_a_true_beginning_of_the_whole():
    puzzle = Puzzle([4, 9, 7], Goal(total=6))
    whole = explore_puzzle(puzzle)
    assert explore_puzzle(puzzle, whole.states) == whole
    for limit in (1, 2, 30, whole.states - 1):
        part = explore_puzzle(puzzle, limit)
        assert (part.complete, part.hardest, part.missing) == (False, None, None)
        assert part.by_layer == whole.by_layer[: len(part.layers)]
        assert sum(part.layers) == part.states <= limit
        assert part.amounts.items() <= whole.amounts.items()


@pytest.mark.parametrize("limit", ["--max-states 50", "--time-limit 0.001"])
def test_a_limit_is_clearly_marked(capsys, limit):
    text = explored(capsys, f"1000000000000000 999999999999999 --target 123456789 {limit}", code=3)
    assert "Partial answer: " in text
    assert "No state that can be reached within " in text
    assert "Hardest" not in text


def test_a_terminal_gets_abbreviated_tables():
    for puzzle in (Puzzle([101, 97]), Puzzle([13, 17, 29])):
        found = explore_puzzle(puzzle)
        lines = list(exploration_lines(puzzle, found, 80))
        assert len(lines) < 70
        assert max(map(len, lines)) <= 80
        assert "".join(exploration_lines(puzzle, found)).count("(") == found.states


def test_a_batch(capsys):
    found = json_lines(explored(capsys, f"{ROOT / 'examples/puzzles/batch.jsonl'} --json"))
    assert [(line["id"], line["states"]) for line in found] == [
        ("four-nine", 26),
        ("half-litres", 16),
        ("only-even", 14),
    ]


def drawn(puzzle):
    """The tooltips of a drawing's states, and of its marked path."""
    groups = ElementTree.fromstring(state_graph(puzzle)).findall("{*}g")
    states = [group for group in groups if "state" in group.get("class").split()]
    assert len({group.get("transform") for group in states}) == len(states)
    [path] = [group for group in groups if group.get("class") == "path"]
    return [group.findtext("{*}title") for group in states], [arrow.findtext("{*}title") for arrow in path]


def test_drawings_hold_every_state_and_the_best_path():
    sealed = [replace(puzzle, tap=False, drain=False) for puzzle in random_puzzles(43, 60, jugs=(3, 3), rules=True)]
    for puzzle in [*random_puzzles(44, 60, jugs=(2, 2), rules=True, minimize="poured"), *sealed]:
        states, path = drawn(puzzle)
        assert len(states) == explore_puzzle(puzzle).states
        moves = [text.split(":")[0].replace("jug ", "").replace("into ", "") for text in path]
        assert moves == [f"{step}. {move}" for step, move in enumerate(best_plan(puzzle.task) or (), start=1)]


def test_without_a_goal_the_way_to_the_hardest_amount_is_marked():
    assert len(drawn(Puzzle([3 * 10**14, 5 * 10**14]))[1]) == 6
    assert drawn(Puzzle([0, 0])) == (["(0, 0) after 0 moves"], [])


def test_names_stay_text_in_a_drawing():
    puzzle = Puzzle([3, 5], Goal(target=3, jugs=[0]), names=["</script><b>", "a&b\uffff"])
    assert drawn(puzzle)[1] == ["1. fill </script><b>"]


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("3 5 7", 2, "3 jugs that can be filled or emptied"),
        ("3", 2, "this has 1 jug"),
        (f"3 5 7 9 {SEALED}", 2, "this has 4 jugs"),
        ("1000000000000000 7", 2, "the limit is 60"),
        ("3 5 --max-states 3", 3, "was not written"),
        ("3 5 --max-states 0", 2, "max_states"),
        (f"{ROOT / 'examples/puzzles/batch.jsonl'}", 2, "one puzzle"),
    ],
)
def test_what_cannot_be_drawn_leaves_the_file_alone(tmp_path, capsys, arguments, code, message):
    picture = tmp_path / "a.svg"
    assert main(["explore", "4", "9", "--svg", str(picture)]) == 0
    before = picture.read_text()
    assert main(["explore", *arguments.split(), "--svg", str(picture)]) == code
    assert message in capsys.readouterr().err
    assert (before[:4], picture.read_text(), list(tmp_path.iterdir())) == ("<svg", before, [picture])


def test_an_exploration_can_be_hashed_like_any_frozen_value():
    assert len({explore_puzzle(Puzzle([3, 5])), explore_puzzle(Puzzle([3, 5]))}) == 1


def test_the_clock_is_watched_even_while_no_new_state_turns_up():
    depths = []
    found = list(breadth_first(Puzzle([3, 5]).task, {}, depths.append))
    assert depths == [depth for depth, _ in found]


def test_time_is_left_for_printing(monkeypatch):
    monkeypatch.setattr("jugplan.questions.explore._SECONDS_PER_STATE", 1000)
    found = explore_puzzle(Puzzle([3, 5]), time_limit=5500)
    assert found.layers == (1, 2, 3)[: len(found.layers)]
    assert (found.states <= 6, "time limit of 5500 s" in found.reason) == (True, True)

"""The state graph with costs, rules and `where` goals."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from support import ROOT, WRITTEN_RULES, random_variants

from jugplan import Goal, InputError, Puzzle, state_graph
from jugplan.formats.files import read_puzzle
from jugplan.reference.search import best_plan, breadth_first

HALVE = {"halve a": {"then": {"a": "a // 2"}}}


def example(name):
    return read_puzzle(str(ROOT / "examples" / "puzzles" / f"{name}.toml"), {})[1]


def circles(puzzle, kind="state"):
    groups = ElementTree.fromstring(state_graph(puzzle)).findall("{*}g")
    return [group for group in groups if kind in group.get("class").split()]


def listed_steps(puzzle):
    texts = (text.text for text in ElementTree.fromstring(state_graph(puzzle)).findall("{*}text"))
    return [text for text in texts if re.match(r"\d+\. ", text)]


def test_a_priced_path_is_numbered_and_gives_the_cost_so_far():
    puzzle = example("priced")
    numbers = [circle.findtext("{*}text") for circle in circles(puzzle)]
    assert sorted(filter(None, numbers)) == list("012345678")
    steps = listed_steps(puzzle)
    assert steps[1] == "2. pour jug 0 into jug 1: costs 5, for a total of 6"
    assert [step.split()[-1] for step in steps] == ["1", "6", "7", "12", "16", "21", "22", "27"]


def test_the_cost_so_far_is_exact():
    puzzle = Puzzle([3, 5], Goal(levels=[0, 3]), prices={"fill *": 10**15}, rates={"pour * *": 0.001})
    assert listed_steps(puzzle)[-1].endswith("costs 0.003, for a total of 1000000000000000.003")


def test_of_two_moves_to_one_state_the_path_names_the_cheaper():
    puzzle = Puzzle([3, 5], Goal(target=3), rule={"top a": {"then": {"a": "size(a)"}}}, prices={"*": 9, "top *": 1})
    assert listed_steps(puzzle) == ["1. top (jug 0): costs 1, for a total of 1"]


@pytest.mark.parametrize("rule", WRITTEN_RULES)
def test_every_state_of_a_variant_has_a_place_of_its_own(rule):
    for puzzle in random_variants(rule, 25):
        sealed = len(puzzle.capacities) == 3
        puzzle = replace(puzzle, tap=False, drain=False) if sealed else puzzle
        states = [state for _, state in breadth_first(puzzle.task, {})]
        if sealed and len(set(map(sum, states))) > 1:
            with pytest.raises(InputError, match="the rule changes it"):
                state_graph(puzzle)
            continue
        assert len({circle.get("transform") for circle in circles(puzzle)}) == len(states)
        plan = best_plan(puzzle.task)
        assert len(circles(puzzle, "on-path")) == (0 if plan is None else len(plan) + 1)


def test_the_grid_is_as_fine_as_the_rule_makes_it():
    assert len(listed_steps(example("tilt"))) == 3  # Jugs of 6 and 4 come to hold 1.
    assert circles(Puzzle([300, 500], rule=WRITTEN_RULES["double"]))  # Doubling keeps to steps of 100.
    with pytest.raises(InputError, match="the limit is 60"):
        state_graph(Puzzle([3 * 10**14, 5 * 10**14], rule=HALVE))

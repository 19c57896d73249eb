"""`explore --starts`, against a breadth-first search from each start."""

import random
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from itertools import product

import pytest
from in_process import run
from support import ROOT, WRITTEN_RULES, json_lines, optimum, random_puzzles, random_variants

import jugplan
from jugplan import Goal, InputError, Puzzle
from jugplan.plugins.registry import load_rule
from jugplan.questions.starts import _search

HALVING = [8, 5, 3, "--no-tap", "--no-drain", "--levels", "4,4,0"]


def expected(puzzle, water):
    levels = product(*(range(min(capacity, water) + 1) for capacity in puzzle.capacities))
    moves = {start: optimum(replace(puzzle, start=start)) for start in levels if sum(start) == water}
    counts = Counter(moves.values())
    most = max(counts.keys() - {None}, default=-1)
    hardest = tuple(start for start in moves if moves[start] == most)
    return tuple(counts[length] for length in range(most + 1)), counts[None], hardest


def assert_both_searches_are_right(puzzle, water, monkeypatch):
    answers = []
    for packed in (True, False):
        monkeypatch.setattr("jugplan.reference.starts.can_be_packed", lambda task, packed=packed: packed)
        answers.append(list(_search(puzzle.task, water, 10**6))[-1])
    assert answers[0] == answers[1], (puzzle, water)
    assert answers[0][1] == expected(puzzle, water), (puzzle, water)
    return answers[0][1]


@pytest.mark.parametrize("rule", ["ordinary", *WRITTEN_RULES])
def test_random_puzzles(rule, monkeypatch):
    monkeypatch.setattr("jugplan.reference.starts._STATES_AT_ONCE", 5)
    rng, mixed = random.Random(rule), 0
    for puzzle in random_puzzles(3, 60, rules=True) if rule == "ordinary" else random_variants(rule, 20):
        found = assert_both_searches_are_right(puzzle, rng.randint(0, sum(puzzle.capacities) + 1), monkeypatch)
        mixed += len(found.by_moves) > 2
    assert mixed >= 3


@pytest.mark.parametrize("water", [0, 7, 500])
def test_a_long_narrow_graph(water, monkeypatch):
    found = assert_both_searches_are_right(Puzzle([251, 257], Goal(levels=[0, 130])), water, monkeypatch)
    assert len(found.by_moves) > 90


def test_a_forbidden_state_is_a_start_but_ends_no_move():
    puzzle = Puzzle([1, 1, 1], Goal(levels=[0, 0, 1]), tap=False, drain=False, ban=["pour 0 2"], forbid=[[0, 1, 0]])
    assert jugplan.explore(puzzle, starts=1).starts == ((1, 1), 1, ((0, 1, 0),))


def test_jugs_too_large_to_pack_and_a_python_rule():
    puzzle = Puzzle([10**15] * 3, Goal(target=0), tap=False, drain=False, ban=["pour * *"])
    for rule in (WRITTEN_RULES["double"], load_rule(f"{ROOT}/examples/plugins/doubling.py:Doubling")):
        found = jugplan.explore(replace(puzzle, rule=rule), starts=27)
        assert (found.states, len(found.starts.by_moves) - 1) == (28 * 29 // 2, 6)
        assert found.starts == expected(replace(puzzle, rule=WRITTEN_RULES["double"]), 27)


def test_the_puzzles_own_start_and_objective_play_no_part():
    puzzle = Puzzle([3, 5], Goal(total=4, jugs=[1]))
    other = replace(puzzle, start=[0.5, 1], minimize="drawn")
    assert jugplan.explore(other, starts=5).starts == expected(puzzle, 5)


def test_decimals():
    found = jugplan.explore(Puzzle([0.3, 0.5], Goal(target=0.4)), starts=0.6).starts
    by_moves, unsolvable, hardest = expected(Puzzle([3, 5], Goal(target=4)), 6)
    assert found == (by_moves, unsolvable, tuple(tuple(Decimal(level) / 10 for level in each) for each in hardest))


def test_the_command_and_the_printed_value():
    puzzle = Puzzle([8, 5, 3], Goal(levels=[4, 4, 0]), tap=False, drain=False)
    by_moves, unsolvable, hardest = expected(puzzle, 8)
    starts = {"by_moves": list(by_moves), "unsolvable": unsolvable, "hardest": list(map(list, hardest))}
    [line] = json_lines(run("explore", *HALVING, "--starts", 8, "--json").stdout)
    assert line == {"format": 1, "id": None, "complete": True, "reason": None, "states": 24, "starts": starts}
    found = jugplan.explore(puzzle, starts=8)
    assert run("explore", *HALVING, "--starts", 8).stdout == f"{found}\n"
    assert all(f"{len(by_moves) - 1} moves: {hardest[0]}" in text for text in (str(found), found._repr_html_()))


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ([*[10**15] * 64, "--starts", 10**16], "the starts alone are more than the limit of 5,000,000 states"),
        ([3, 5, "--starts", 3, "--max-states", 3], "the starts alone"),
        ([3, 5, "--starts", 3, "--max-states", 4], "there are more than the limit of 4 states"),
        ([10**8, 10**8 + 7, "--starts", 3, "--time-limit", 0.5], "the time limit of 0.5 s"),
    ],
)
def test_a_limit_claims_nothing(arguments, reason):
    done = run("explore", *arguments, "--target", 10**7, "--json")
    [line] = json_lines(done.stdout)
    assert (done.returncode, line["complete"], line["starts"], reason in line["reason"]) == (3, False, None, True)


def test_exactly_as_many_states_as_the_limit():
    assert [run("explore", *HALVING, "--starts", 8, "--max-states", most).returncode for most in (23, 24)] == [3, 0]


def test_bad_requests():
    for extra in (["--starts", "x"], ["--starts", 2.5], ["--starts=-1"], ["--starts", 8, "--totals"]):
        done = run("explore", *HALVING, *extra)
        assert (done.returncode, "starts" in done.stderr) == (2, True)
    with pytest.raises(InputError, match="goal: missing"):
        jugplan.explore(Puzzle([3, 5]), starts=4)

"""Marking plans under a rule, and for goals that are a condition or a total in some jugs."""

import json
import random
from dataclasses import replace

import pytest
from support import ROOT, WRITTEN_RULES, optimum, random_variants

from jugplan import Goal, InputError, Move, Puzzle, load
from jugplan.display.terminal import trace_lines
from jugplan.marking.check import check_plan
from jugplan.marking.readings import read_plan
from jugplan.marking.report import check_lines
from jugplan.model.budget import Budget
from jugplan.reference.rules import meets_goal, move_cost, successors
from jugplan.solving import Rule, RuleMove

DOUBLING, MARKS, TILT = (load(ROOT / f"examples/puzzles/{name}.toml") for name in ("doubling", "marks", "tilt"))
HALVE = {"then": {"a": "a // 2"}}
HALVING = Puzzle([8, 3], Goal(target=2), rule={"halve a": HALVE})


def read(plan, puzzle, numbering=None):
    return read_plan(plan, puzzle, Budget(600, 1000), numbering)


def moves(plan, puzzle, numbering=None):
    marking = read(plan, puzzle, numbering).marking
    assert (marking.misstated, marking.walk.illegal) == (None, None)
    return ", ".join(map(str, marking.walk.moves))


def random_walk(rng, task):
    plan, states = [], [task.start]
    while len(plan) < 5 and (options := list(successors(task, states[-1]))):
        move, state = rng.choice([option for option in options if not option[0].is_ordinary] * 3 + options)
        plan.append(move)
        states.append(state)
    return plan, states


@pytest.mark.parametrize("rule", WRITTEN_RULES)
def test_random_plans_are_read_in_every_form(rule):
    rng = random.Random(rule)
    for puzzle in random_variants(rule, 12):
        names = rng.choice([None, ["tin cup", "jug 7", "double"][: len(puzzle.capacities)]])
        puzzle = replace(puzzle, goal=Goal(target=1), names=names, minimize="moved")
        task = puzzle.task
        plan, states = random_walk(rng, task)
        texts = [move.text(puzzle.labels) for move in plan]
        numbered = "\n".join(f"{n}. {text} {states[n]}" for n, text in enumerate(texts, start=1))
        for form in (plan, texts, ", ".join(texts), numbered, "\n".join(trace_lines(puzzle, plan))):
            assert moves(form, puzzle) == ", ".join(map(str, plan)), form
        least = sum(
            min(move_cost(task, state, move, result) for move, other in successors(task, state) if other == result)
            for state, result in zip(states, states[1:], strict=False)
        )
        for form in (" -> ".join(map(str, states)), "\n".join(map(str, states)), json.dumps(states)):
            walk = read(form, puzzle).marking.walk
            assert (walk.illegal, walk.state, len(walk.moves), walk.cost) == (None, states[-1], len(plan), least)


@pytest.mark.parametrize(
    "plan",
    [
        "1. Fill A\n2. Halve A\n3. Halve A",
        "Fill the 8-litre jug, halve it, then halve it.",
        "FILL(1) HALVE(1) HALVE(1)",
        "fill 0\n(8, 0)\nhalve 0\n(4, 0)\nhalve 0\n(2, 0)",
        "1. Fill A\n2. Halve A: `halve A`\n3. Halve A: `halve A`",
        "step,move,A,B\n1,fill A,8,0\n2,halve A,4,0\n3,halve A,2,0",
        "8 0\n4 0\n2 0",
        "3 14\nfill 0\nhalve 0\nhalve 0",
    ],
)
def test_a_rules_move_may_come_twice_running(plan):
    assert moves(plan, HALVING, "from-1" if "HALVE" in plan else None) == "fill 0, halve 0, halve 0"


@pytest.mark.parametrize("kind", ["drain", "tip", "step", "move", "start", "state", "swap", "fill-to", "two", "no"])
def test_a_rules_word_means_the_rules_move(kind):
    puzzle = replace(HALVING, rule={f"{kind} a": HALVE})
    wanted = f"fill 0, {kind} 0, {kind} 0"
    table = "\n".join(trace_lines(puzzle, [Move.fill(0), *[Move(kind, (0,))] * 2]))
    for plan in (wanted, wanted.replace(", ", "\n"), f"1. Fill A\n2. {kind} A\n3. {kind} A", table):
        assert moves(plan, puzzle) == wanted


class Drips(Rule):
    def moves(self):
        return [RuleMove("drip", [0], detail) for detail in ("ab", "AB", "1/2", "a_b")]

    def apply(self, move, before):
        return {0: before[0] + 1}

    def constrain(self, *_):
        raise NotImplementedError


def test_the_details_of_a_python_rule():
    puzzle, plan = Puzzle([9], rule=Drips), "drip 0 AB, drip 0 ab, drip 0 1/2, drip 0 a_b"
    assert moves(plan, puzzle) == plan
    with pytest.raises(InputError, match="may be `drip 0 ab` or `drip 0 AB`"):
        read("drip 0 Ab", puzzle)


@pytest.mark.parametrize(
    ("puzzle", "plan", "cause"),
    [
        (TILT, "Fill A. Pour half of A into B.", "such as `tilt 0 1`"),
        (TILT, "Fill A. Pour A into B until A is half full.", "cannot read"),
        (TILT, "1. Fill A\n2. Pour A into B (by tilting)", "cannot read"),
        (TILT, "1. Fill A\n2. Pour A into B\n   The level is at the edge.", "cannot read"),
        (TILT, "Fill A. Pour 3 litres from A into B.", "it moves 4, not 3.*by its name"),
        (TILT, "Fill A. Tip A into B.", "cannot read 'Tip"),
        (TILT, "Fill A. Tilt B from A.", "cannot read 'Tilt"),
        (TILT, "1. Fill A\nFinally we tilt the thing.", "line 2: cannot read"),
        (TILT, "move,notes\nfill A,\npour A B,by tilting", "the column 'notes'"),
        (MARKS, "Pour A into B until A has 13", "by its name"),
        (MARKS, "lower 0 1 14", "such as `lower 0 1 13`"),
        (MARKS, "lower 0 1", "cannot read"),
        (DOUBLING, "A -> B", "such as `double 0 1`"),
        (DOUBLING, "double 0 0", "none of the rule's moves"),
        (DOUBLING, "double 0 *", "cannot read"),
        (DOUBLING, [Move("treble", (0, 1))], "not a move of this puzzle"),
        (HALVING, "(8, 0)\n(4, 0)\nhalve A", "a new move or the last step again"),
        (HALVING, "1. Fill A\n2. Halve A\nHalve A", "a new move or the last step again"),
    ],
)
def test_what_may_be_a_rules_move_is_not_read_as_another(puzzle, plan, cause):
    with pytest.raises(InputError, match=cause):
        read(plan, puzzle)


def test_the_cheapest_legal_move_between_two_states_is_taken():
    puzzle = Puzzle([2, 5], Goal(target=2), rule={"set a": {"then": {"a": 2}}}, prices={"fill *": 5, "set *": 3})
    check = check_plan(puzzle, "(0, 0) -> (2, 0)")
    assert (check.plan, check.cost) == ((Move("set", (0,)),), 3)
    assert "first at move 1. The cheapest was taken" in check.notes[0]
    check = check_plan(replace(puzzle, ban=["set *"]), "(0, 0) -> (2, 0)")
    assert (check.plan, check.cost, check.notes) == ((Move.fill(0),), 5, ())
    assert "banned" in check_plan(replace(puzzle, ban=["set 1"]), "A=0, B=0 -> A=0, B=2").cause
    assert "no single move" in check_plan(puzzle, "(0, 0) -> (0, 3)").cause


@pytest.mark.parametrize("first", ["3 5", "A=3, B=5"])
def test_a_first_state_may_have_every_jug_full(first):
    puzzle = Puzzle([3, 5], rule={"flood a b": {"then": {"a": "size(a)", "b": "size(b)"}}})
    assert moves(f"{first}\n0 5", puzzle) == "flood 0 1, empty 0"
    assert moves(f"{first}\n0 5", replace(puzzle, rule=HALVING.rule)) == "fill 1"


def test_a_rules_moves_follow_the_numbering():
    assert moves("Double 1 2, Double 2 3, Double 3 1", DOUBLING) == "double 0 1, double 1 2, double 2 0"
    assert moves(["lower 1 2 13"], MARKS, "from-1") == "lower 0 1 13"
    with pytest.raises(InputError, match="add --numbering from-1"):
        read("double 1 2, double 2 3, double 3 1", DOUBLING)


@pytest.mark.parametrize(
    ("goal", "words"),
    [
        (Goal(where="B == 5 and A == 3"), "levels where B == 5 and A == 3"),
        (Goal(total=8, jugs=[0, 1]), "8 in jug 0 and jug 1 together"),
    ],
)
def test_what_is_said_of_a_condition_or_a_total_in_some_jugs(goal, words):
    puzzle = Puzzle([3, 5, 9], goal)
    lines = "\n".join(check_lines(puzzle, check_plan(puzzle, "fill 1, fill 2")))
    assert f"the goal is {words}." in lines
    assert "takes 1 move: fill 0." in lines
    assert "would be 1 move above the optimum" in lines
    assert "if the plan counts jugs from 1, it reaches the goal" in lines
    assert check_plan(puzzle, "fill C, fill A, fill B").correct


@pytest.mark.parametrize("rule", WRITTEN_RULES)
def test_the_distance_to_the_goal_agrees_with_the_reference(rule):
    rng = random.Random(rule)
    for puzzle in random_variants(rule, 10, seed=3):
        plan, states = random_walk(rng, puzzle.task)
        check, rest = check_plan(puzzle, plan), optimum(replace(puzzle, start=states[-1]))
        assert (check.correct, check.optimum) == (meets_goal(puzzle.task, states[-1]), optimum(puzzle))
        assert check.excess == (None if rest is None else len(plan) + rest - check.optimum)

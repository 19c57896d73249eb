"""The questions under a rule, with a `where` goal or with a total in some jugs, against plain searches."""

import random
import time
from dataclasses import replace
from itertools import islice

import pytest
from in_process import run
from support import GOAL_KINDS, ROOT, WRITTEN_RULES, at_least, json_lines, optimum, random_puzzles, random_variants
from test_closest import assert_right, makeable
from test_plans import assert_lists, every_plan

import jugplan
from jugplan import Goal, InputError, Options, Puzzle
from jugplan.formats.puzzles import puzzle_from
from jugplan.questions.nearness import candidates
from jugplan.reference.replay import verified_cost
from jugplan.reference.rules import meets_goal, successors
from jugplan.reference.search import breadth_first
from jugplan.solving import Rule, RuleMove

pytestmark = pytest.mark.slow

RULES = [rule for rule in WRITTEN_RULES if rule != "none"]
PRICES = {"prices": {"*": 1}, "rates": {"*": 2}}
PYTHON_RULE = f"{ROOT}/examples/plugins/doubling.py:Doubling"


def with_amounts(rule, count):
    """Puzzles that ask for a total in some jugs or, under a rule, sometimes for a target."""
    rng = random.Random(rule)
    for puzzle in random_puzzles(21, count, jugs=(2, 3), largest=6, rules=rng.random() < 0.7):
        jugs = rng.sample(puzzle.task.jugs, rng.randint(1, len(puzzle.capacities) - 1))
        kind = "total" if rule == "none" else rng.choice(["target", "total"])
        yield replace(puzzle, goal=Goal(**{kind: rng.randint(0, 8)}, jugs=jugs), rule=WRITTEN_RULES[rule])


@pytest.mark.parametrize("rule", WRITTEN_RULES)
def test_explore(rule):
    for at, puzzle in enumerate(random_variants(rule, 15)):
        found = jugplan.explore(priced := replace(puzzle, **PRICES) if at % 3 == 0 else puzzle)
        assert min((state.moves for state in found.goal_states), default=None) == optimum(puzzle)
        for amount in range(max(puzzle.capacities) + 1):
            fewest, least = (optimum(replace(each, goal=Goal(target=amount))) for each in (puzzle, priced))
            excluded = amount % found.step != 0 or any(low <= amount <= high for low, high in found.missing)
            assert (found.amounts.get(amount), found.costs.get(amount), excluded) == (fewest, least, fewest is None)


def test_explore_claims_no_divisor_under_a_rule():
    found = jugplan.explore(Puzzle([4, 12], rule=WRITTEN_RULES["marks"]), max_states=5)
    assert (found.step, "multiple" in str(found)) == (1, False)


@pytest.mark.parametrize("prices", [None, {"*": 2}])
def test_explore_watches_the_clock_between_the_moves_of_a_slow_rule(prices, monkeypatch):
    calls, clock = [], time.monotonic

    class Slow(Rule):
        def moves(self):
            return [RuleMove("wait", [0], detail) for detail in range(1000)]

        def apply(self, move, before):
            calls.append(move)

        def constrain(self, model, move, before, after):
            raise NotImplementedError

    monkeypatch.setattr(time, "monotonic", lambda: clock() + len(calls))  # Each move seems to take a second.
    found = jugplan.explore(Puzzle([3, 5], rule=Slow, prices=prices), time_limit=60)
    assert (found.complete, "time limit of 60 s" in found.reason, found.layers) == (False, True, (1,))
    assert len(calls) <= 60


@pytest.mark.parametrize("rule", WRITTEN_RULES)
def test_the_candidates_leave_out_nothing_that_can_be_made(rule):
    for puzzle in with_amounts(rule, 200 if rule == "none" else 30):
        assert {amount for group in candidates(puzzle.task, "both") for amount in group} >= makeable(puzzle.task).keys()


@pytest.mark.parametrize("rule", WRITTEN_RULES)
def test_closest(rule):
    rng, missed = random.Random(1), 0
    for at, puzzle in enumerate(with_amounts(rule, 16)):
        within, side = rng.choice([None, None, 1, 2]), rng.choice(["both", "both", "below", "above"])
        answer = assert_right(replace(puzzle, **PRICES) if at % 4 == 0 else puzzle, Options(), within, side)
        missed += bool(answer and answer.distance)
    assert missed >= 3


def test_closest_under_a_python_rule_and_with_a_where_goal():
    flags = [24, 24, "--start", "11,5", "--no-tap", "--no-drain", "--ban", "pour * *", "--rule", PYTHON_RULE]
    [line] = json_lines(run("solve", *flags, "--target", 14, "--closest", "--json").stdout)
    assert (line["status"], line["closest"], line["cost"]) == ("optimal", 12, 2)
    with pytest.raises(InputError, match="needs a target or total"):
        jugplan.closest(Puzzle([3, 5], Goal(where="A == B > 0")))


@pytest.mark.parametrize("goal", ["any", "some jugs"])
@pytest.mark.parametrize("rule", WRITTEN_RULES)
def test_plans(rule, goal):
    puzzles = random_variants(rule, 2000) if goal == "any" else with_amounts(rule, 2000)
    listable = ((puzzle, every_plan(puzzle.task, 40)) for puzzle in puzzles)
    for puzzle, expected in at_least(2, islice((case for case in listable if len(case[1] or ()) > 1), 2)):
        for cross_check in ("auto", "off"):
            assert_lists(jugplan.plans(puzzle, cross_check=cross_check), expected, puzzle)
        for ranked in (puzzle, replace(puzzle, **PRICES)):
            rank = {plan: (verified_cost(ranked.task, plan), len(plan)) for plan in expected}
            best = [plan for plan in expected if rank[plan] == min(rank.values())]
            assert_lists(jugplan.plans(ranked, optimal=True), best, ranked)
        task, ways = puzzle.task, [((), puzzle.task.start)]
        depths = {state: depth for depth, state in breadth_first(task, {})}
        for plan, state in ways:
            ways += [((*plan, move), after) for move, after in successors(task, state) if depths[after] > len(plan)]
        shortest = [plan for plan, state in ways if meets_goal(task, state)]
        assert_lists(jugplan.plans(puzzle, per_state=True), shortest, puzzle)


@pytest.mark.parametrize(("rule", "kind"), list(zip(RULES, GOAL_KINDS, strict=True)))
@pytest.mark.parametrize("settings", [{}, {"tap": False, "start": "random", **PRICES}], ids=["classic", "priced"])
def test_generate(rule, kind, settings):
    settings = settings | {"unsolvable": 0.25 if settings and rule != "wrap" else 0}  # Wrapping reaches nearly all.
    made = jugplan.generate(count=8, capacity=(3, 9), goal=kind, rule=WRITTEN_RULES[rule], **settings)
    for item in at_least(8, made):
        assert (item.puzzle.task.rule.data, item.proved_by) == (WRITTEN_RULES[rule], ("search",))
        assert item.optimum == (optimum(item.puzzle) or "unsolvable")


def test_generate_under_a_rule_asks_no_other_engine_about_large_jugs(monkeypatch):
    monkeypatch.setattr("jugplan.questions.generate._SEARCH_WORK", 2000)
    monkeypatch.setattr("jugplan.questions.generate._PATIENCE", 20_000)
    monkeypatch.setattr("jugplan.questions.generate.stream", None)
    request = {"count": 3, "capacity": (500, 900), "rule": WRITTEN_RULES["marks"]}
    assert [item.optimum == optimum(item.puzzle) for item in jugplan.generate(**request)] == [True] * 3
    with pytest.raises(jugplan.LimitReached, match="no unsolvable puzzle"):
        next(jugplan.generate(**request, unsolvable=1))


def test_generated_lines_hold_the_rule_and_may_be_written_again(tmp_path):
    flags = ["generate", "--count", 4, "--no-tap", "--no-drain", "--ban", "pour * *", "--start", "random"]
    flags += ["--unsolvable", 0.25, "-o", tmp_path / "set.jsonl", "--rule"]
    assert [run(*flags, ROOT / "examples/puzzles/doubling.toml").returncode for _ in range(2)] == [0, 0]
    for line in at_least(4, json_lines((tmp_path / "set.jsonl").read_text())):
        assert line["puzzle"]["rule"] == WRITTEN_RULES["double"]
        assert line["optimum"] == (optimum(puzzle_from(line["puzzle"])) or "unsolvable")
    refused = run(*flags, PYTHON_RULE)
    assert (refused.returncode, "not Python" in refused.stderr) == (2, True)


@pytest.mark.parametrize("rules", [{}, {"tap": False, "drain": False}], ids=["classic", "sealed"])
def test_generate_a_total_in_some_jugs(rules):
    made = jugplan.generate(count=20, capacity=(3, 14), goal="total", target_in=[0, 1], unsolvable=0.25, **rules)
    for item in at_least(20, made):
        assert (item.puzzle.goal.jugs, item.optimum) == ((0, 1), optimum(item.puzzle) or "unsolvable")

"""Moves that a user's rule adds. Each rule here breaks something that holds for ordinary moves."""

import json
import pickle
import random
import time
from dataclasses import replace
from itertools import combinations

import in_process
import pytest
from support import ROOT, needs_posix, optimum

import jugplan
from jugplan import Goal, InputError, Options, PluginError, Puzzle
from jugplan.cli import main
from jugplan.encodings.cpsat import CpSat
from jugplan.engines.table import ENGINES
from jugplan.lab.bench.suites import read_suite
from jugplan.lab.verify.checks import Counterexample
from jugplan.lab.verify.runner import run_checks
from jugplan.model.events import PlanFound
from jugplan.plugins import registry
from jugplan.portfolio.state import SolveState
from jugplan.reference.replay import verified_cost
from jugplan.reference.rules import after, move_cost
from jugplan.reference.search import best_plan, breadth_first
from jugplan.solving import Assumes, Constraint, Rule, RuleMove
from jugplan.solving import rule as rule_module
from jugplan.solving.pruning import active_pruning

DOUBLING = f"{ROOT}/examples/plugins/doubling.py:Doubling"
Doubling = registry.load_rule(DOUBLING)
Marks = registry.load_rule(f"{ROOT}/examples/plugins/marks.py:Marks")
THREE_PILES = ["24", "24", "24", "--start", "11,7,6", "--no-tap", "--no-drain", "--levels", "8,8,8"]
THREE_PILES += ["--ban", "pour * *", "--rule", DOUBLING]


class Level(Rule):
    """Leaves no jug empty or full."""

    def moves(self):
        return [RuleMove("level", pair) for pair in combinations(self.jugs, 2)]

    def apply(self, move, before):
        half, odd = divmod(sum(before[jug] for jug in move.jugs), 2)
        return None if odd or any(half > self.capacities[jug] for jug in move.jugs) else dict.fromkeys(move.jugs, half)

    def constrain(self, model, move, before, after):
        for jug in move.jugs:
            model.add(2 * after[jug] == sum(before[jug] for jug in move.jugs))


class Halve(Rule):
    """Breaks the common divisor."""

    def moves(self):
        return [RuleMove("halve", [jug]) for jug in self.jugs]

    def apply(self, move, before):
        return {jug: before[jug] // 2 for jug in move.jugs}

    def constrain(self, model, move, before, after):
        model.add_division_equality(after[move.jugs[0]], before[move.jugs[0]], 2)


class Leak(Rule):
    """Loses water from every jug at once."""

    def moves(self):
        return [RuleMove("leak", self.jugs)]

    def apply(self, move, before):
        return {jug: max(before[jug] - 1, 0) for jug in move.jugs}

    def constrain(self, model, move, before, after):
        for jug in move.jugs:
            model.add_max_equality(after[jug], [before[jug] - 1, 0])


class Drip(Rule):
    """Makes water, and treats the last jug unlike any that equals it."""

    def moves(self):
        return [RuleMove("drip", [self.jugs[-1]], drops) for drops in (1, 2)]

    def apply(self, move, before):
        level = before[-1] + move.detail
        return {move.jugs[0]: level} if level <= self.capacities[-1] else None

    def constrain(self, model, move, before, after):
        model.add(after[move.jugs[0]] == before[-1] + move.detail)


SEALED = {"tap": False, "drain": False}
BROKEN_ASSUMPTIONS = [
    (Puzzle([6, 6], Goal(levels=[3, 3]), rule=Level), 2),
    (Puzzle([4, 12], Goal(target=3), rule=Halve), 3),
    (Puzzle([6, 4], Goal(levels=[4, 2]), rule=Halve), 4),
    (Puzzle([4, 4], Goal(total=2), start=[4, 0], **SEALED, rule=Leak), 2),
    (Puzzle([5, 5], Goal(target=3), rule=Drip), 2),
    (Puzzle([5, 5], Goal(total=2), **SEALED, rule=Drip), 1),
]


@pytest.mark.parametrize(("puzzle", "moves"), BROKEN_ASSUMPTIONS)
def test_both_sides_find_the_optimum_that_an_assumption_would_hide(puzzle, moves):
    assert optimum(replace(puzzle, rule=None)) != moves
    assert [name for name, engine in ENGINES.items() if engine.assumes.holds_for(puzzle.task)] == ["solver", "search"]
    for engine in ("solver", "search"):
        result = in_process.result(puzzle, engine)
        assert (result.status, result.cost) == ("optimal", moves)


@pytest.mark.parametrize("rule", [Level, Halve, Leak, Drip, Doubling])
def test_the_solver_agrees_with_the_search_under_random_prices(rule):
    rng = random.Random(rule.name)
    for priced in (False, True, True):
        puzzle = Puzzle([rng.randint(2, 5), rng.randint(2, 6)], rule=rule)
        near = [state for depth, state in breadth_first(puzzle.task, {}) if depth <= 3]
        tariff = {str(move): rng.randint(1, 4) for move in puzzle.moves}
        costs = {"prices": tariff, "rates": {"*": rng.randint(1, 2)}} if priced else {}
        puzzle = replace(puzzle, goal=Goal(levels=near[-1]), **costs)
        assert in_process.cost(puzzle, max_moves=len(best_plan(puzzle.task)) + 1) == optimum(puzzle)


def test_the_published_marks_puzzle_takes_8_moves():
    puzzle = Puzzle([100] * 3, Goal(target=1, jugs=[2]), start=[100, 0, 0], **SEALED, rule=Marks)
    assert in_process.result(puzzle, "search").cost == 8
    assert in_process.cost(replace(puzzle, goal=Goal(target=24, jugs=[2]))) == 2


def test_a_search_with_wide_layers_still_makes_the_new_moves():
    puzzle = Puzzle([14, 18, 22, 26], Goal(levels=[3, 5, 7, 9]), start=[6, 10, 14, 18], rule=Halve)
    assert in_process.result(puzzle, "search").cost == optimum(puzzle) == 4


def test_of_two_moves_to_one_state_the_cheaper_is_taken():
    puzzle = Puzzle([2], Goal(target=2), prices={"fill *": 5, "drip * *": 4, "drip 0 2": 3}, rule=Drip)
    for engine in ("solver", "search"):
        assert in_process.result(puzzle, engine).plan == (RuleMove("drip", [0], 2),)


@pytest.mark.parametrize(("rule", "shifted"), [(Leak, 2), (Level, 2), (Halve, 3), (Drip, 1)])
def test_a_move_shifts_the_larger_of_its_gain_and_its_loss(rule, shifted):
    task = Puzzle([6, 6], minimize="moved", rule=rule).task
    move = task.rule.moves[0]
    assert move_cost(task, (5, 1), move, after(task, (5, 1), move)) == shifted


def test_both_sides_charge_for_every_jug_that_a_move_changes():
    puzzle = Puzzle([3, 3], Goal(total=2), start=[2, 2], rates={"leak * *": 1}, prices={"empty *": 3}, rule=Leak)
    puzzle = replace(puzzle, ban=["pour * *", "fill *"])
    for engine in ("solver", "search"):
        result = in_process.result(puzzle, engine)
        assert (result.status, result.cost) == ("optimal", 2)


def test_patterns_name_new_moves_by_number_name_and_star():
    def added(*ban):
        puzzle = Puzzle([3, 5], names=["small one", "big"], ban=ban, rule=Doubling)
        return [str(move) for move in puzzle.moves if move.kind == "double"]

    assert added("Double small  one big") == added("double 0 *") == added("double * big") == ["double 1 0"]
    assert added("double * *") == []
    for pattern, message in [("dubble 0 1", "did you mean 'double'"), ("double 0", "like 'double small one big'")]:
        with pytest.raises(InputError, match=message):
            added(pattern)


def test_a_plug_in_is_off_under_a_rule_until_it_says_otherwise():
    class Usual(Constraint):
        def constrain(self, step):
            pass

    class General(Usual):
        assumes, size = Assumes(ordinary_moves=False), 1

    class Child(General):
        pass

    options = Options(constraints=[Usual, General, General.using(size=2), Child])
    rules = active_pruning(Puzzle([3, 3], rule=Drip).task, registry.load("cpsat"), options)
    assert [rule.name for rule in rules] == ["no-ops", "General", "General:size=2"]


def test_what_cannot_support_a_rule_refuses_it(tmp_path):
    puzzle = Puzzle([4, 12], Goal(target=3), rule=Halve)
    result, path = in_process.result(puzzle, "search"), tmp_path / "output"
    for ask in [
        lambda: jugplan.write_proof(puzzle, result, path),
        lambda: jugplan.write_certificate(puzzle, result, path),
        lambda: jugplan.export(puzzle, "pddl", path),
        lambda: jugplan.export(puzzle, "cpsat", path, horizon=3, counts=True),
        lambda: in_process.unrolled(puzzle, "sat-binary"),
        lambda: in_process.unrolled(puzzle, "cpsat", move_encoding="split"),
        lambda: replace(puzzle, minimize="poured"),
    ]:
        with pytest.raises(InputError, match="only (the )?ordinary moves"):
            ask()
    with pytest.raises(InputError, match="whole amounts"):
        replace(puzzle, goal=Goal(target=1.5))
    with pytest.raises(InputError, match="cannot name a file"):
        jugplan.solve({"capacities": [3], "rule": DOUBLING})
    assert not path.exists()


def test_a_proof_says_that_it_trusts_the_rule():
    assert "cpsat, trusting Halve, showed" in in_process.result(Puzzle([4, 12], Goal(target=3), rule=Halve)).proof


def test_an_encoding_that_changes_a_pour_is_pointed_to_rules():
    class Doubles(CpSat):
        def pour(self, when, source, target, source_after, target_after):
            self.model.add(target_after.value == 2 * target.value).only_enforce_if(when)
            self.model.add(source_after.value == source.value - target.value).only_enforce_if(when)

    puzzle = Puzzle([24] * 3, Goal(levels=[8, 8, 8]), start=[11, 7, 6], **SEALED)
    advice = "use --rule, as in docs/rules.md"
    with pytest.raises(jugplan.Disagreement, match=f"replay .*{advice}"):
        in_process.result(puzzle, encoding=Doubles, bounds=False)

    for encoding in (Doubles, "doubles.py:Doubles"):
        reason = in_process.result(puzzle, "search", encoding=encoding).reason
        assert reason.startswith("with ordinary fills, empties and pours")
        assert reason.endswith(advice)
    for encoding in (None, CpSat, "sat-order", "sat-residue:moduli=3"):
        assert "ordinary" not in in_process.result(puzzle, "search", encoding=encoding).reason

    puzzle = replace(puzzle, goal=Goal(levels=[18, 0, 6]))
    state = SolveState(puzzle.task, Options(encoding=Doubles))
    for event in in_process.events(puzzle, encoding=Doubles, max_moves=1):
        state.record("solver", event)
    with pytest.raises(jugplan.Disagreement, match=f"contradict .*{advice}"):
        state.record("search", PlanFound(best_plan(puzzle.task), "bfs"))


def spin():
    while True:
        pass


@pytest.mark.parametrize(
    ("outcome", "message"),
    [
        (lambda: 1 / 0, "ZeroDivisionError"),
        (lambda: exit(0), "SystemExit"),
        (lambda: {0: 4}, "not a whole number from 0 to 3"),
        (lambda: {0: 1.5}, "not a whole number"),
        (lambda: {1: 1}, "changes jug 1, which `halve 0` does not list"),
        (lambda: (1, 1), "must return a dict"),
        (spin, "without returning"),
        pytest.param(lambda: time.sleep(60), "without returning", marks=needs_posix),
    ],
)
def test_a_mistake_in_the_function_is_named_with_its_place(outcome, message, monkeypatch):
    class Wrong(Halve):
        def apply(self, move, before):
            return outcome()

    if "returning" in message:
        monkeypatch.setattr(rule_module, "_MOVE_SECONDS", 0)
    with pytest.raises(PluginError, match=rf"(?=.*test_own_moves.py:\d+).*{message}"):
        optimum(Puzzle([3, 5], Goal(target=4), rule=Wrong))


def test_constraints_cannot_reach_a_jug_that_the_move_does_not_list():
    class Wrong(Halve):
        def constrain(self, model, move, before, after):
            model.add(after[0] == after[1])

    with pytest.raises(PluginError, match=r"KeyError at .*test_own_moves.py:\d+"):
        in_process.cost(Puzzle([3, 5], Goal(target=4), rule=Wrong))


@pytest.mark.parametrize(
    ("extra", "problem"),
    [
        (lambda new, old: [2 * new == old], "`halve 0` leads to (0), but the constraints do not allow it"),
        (lambda new, old: [2 * new <= old], "`halve 0` leads to (1), but the constraints allow (0)"),
        (lambda new, old: [2 * new <= old + 2], "`halve 0` cannot be made, but the constraints allow (1)"),
    ],
)
def test_verify_gives_a_smallest_counterexample(extra, problem):
    class Wrong(Halve):
        def constrain(self, model, move, before, after):
            model.add(*extra(after[move.jugs[0]], before[move.jugs[0]]))

    reports = run_checks(Options(), ["rule"], Puzzle([7, 4]).task, 1, Wrong.for_jugs((7, 4)))
    *_, smallest = (report for report in reports if isinstance(report, Counterexample))
    assert smallest.problem.endswith(problem)
    assert smallest.task.capacities in [(1,), (2,)]


def test_verify_shrinks_only_to_jugs_that_the_rule_is_written_for():
    class Wrong(Halve):
        def moves(self):
            return [RuleMove("halve", [2])]

        def constrain(self, model, move, before, after):
            model.add(2 * after[2] == before[2])

    reports = run_checks(Options(), ["rule"], Puzzle([3, 5, 7]).task, 1, Wrong.for_jugs((3, 5, 7)))
    *_, smallest = (report for report in reports if isinstance(report, Counterexample))
    assert smallest.problem.endswith("the constraints do not allow it")
    assert smallest.task.capacities == (0, 0, 1)


def test_constraints_that_cpsat_refuses_are_the_rules_mistake():
    class DividesByZero(Halve):
        def constrain(self, model, move, before, after):
            model.add_modulo_equality(after[move.jugs[0]], before[0], before[1])

    with pytest.raises(PluginError, match="refuses the constraints of DividesByZero"):
        in_process.cost(Puzzle([3, 5], Goal(target=4), rule=DividesByZero))


def test_verify_does_not_pass_a_rule_that_it_never_used():
    with pytest.raises(jugplan.LimitReached, match="none of the rule's moves"):
        list(run_checks(Options(), ["rule"], Puzzle([3, 5]).task, 1, Marks.for_jugs((3, 5))))


@pytest.mark.slow
def test_a_result_is_agreed_and_prints_and_pickles():
    result = jugplan.solve(Puzzle([4, 12], Goal(target=3), names=["A", "B"], rule=Halve), cross_check="full")
    assert (result.cost, result.cross_check) == (3, "agreed")
    copy = pickle.loads(pickle.dumps(result))
    assert (copy, copy.puzzle) == (result, result.puzzle)
    assert "halve B" in str(copy)
    assert "halve B" in copy._repr_html_()
    assert verified_cost(copy.puzzle.task, copy.plan) == 3


@pytest.mark.slow
def test_plans_lists_each_of_two_moves_to_one_state():
    listed = jugplan.plans(Puzzle([2], Goal(target=2), rule=Drip), cross_check="full")
    plans = sorted(", ".join(map(str, each.plan)) for each in listed)
    assert plans == ["drip 0 1, drip 0 1", "drip 0 1, fill 0", "drip 0 2", "fill 0"]


@pytest.mark.slow
def test_the_commands_take_a_rule(capsys, tmp_path):
    assert main(["solve", *THREE_PILES, "--json"]) == 0
    answer = capsys.readouterr().out
    assert json.loads(answer)["plan"] == ["double 0 1", "double 1 2", "double 2 0"]
    assert main(["check", *THREE_PILES, "--plan", answer]) == 0
    assert main(["check", *THREE_PILES, "--plan", "double 0 1, double 0 1"]) == 1
    assert "the rule does not allow it from (4, 14, 6)" in capsys.readouterr().out
    assert main(["export", *THREE_PILES, "--format", "text", "--horizon", "1"]) == 0
    assert "double 0 1 @1" in capsys.readouterr().out


def test_bench_keeps_the_runs_of_different_rules_apart():
    suite = [Puzzle([4, 4], Goal(target=1)), {"capacities": [4], "goal": {"target": 1}}]
    cases = [case for rule in (None, Halve, Drip) for case in read_suite(suite, rule)]
    assert len({case.key for case in cases}) == 6
    assert [optimum(case.puzzle) for case in cases] == [None, None, 3, 3, 1, 1]

"""`verify` covers every kind of plug-in, and holds each to what it declares."""

import shlex
from itertools import product

import pytest
from support import ROOT, json_lines

from jugplan import Goal, Options, Puzzle, verify
from jugplan.cli import main, puzzle_flags
from jugplan.cli.commands.verify import command
from jugplan.encodings.cpsat import CpSat
from jugplan.encodings.sat_direct import SatDirect
from jugplan.lab.verify import cases, runner, verification
from jugplan.lab.verify.checks import Checker, Counterexample
from jugplan.lab.verify.verification import CHECKS
from jugplan.plugins import kinds
from jugplan.solving import Assumes, Constraint, pruning
from jugplan.solving.move_encodings import Direct, Log

pytestmark = pytest.mark.slow

EXAMPLES = ROOT / "examples" / "plugins"
SMALL = Puzzle([1, 2], Goal(total=3), start=[0, 1]).task


def first_failure(checks=CHECKS, puzzles=25, up_to=12, **options):
    """Run the standard tests here, up to the large capacities. Gives the check and the problem."""
    options = Options(**{"encoding": "sat-direct"} | options)
    for report in runner.run_checks(options, checks, None, puzzles):
        if isinstance(report, runner.Testing):
            check = report.check
            if max(report.task.capacities) > up_to:
                break
        elif isinstance(report, Counterexample):
            return check, report.problem
    return None


@pytest.mark.parametrize(("encoding", "moves"), list(product(kinds.installed(), kinds.installed("move_encoding"))))
def test_every_built_in_combination(encoding, moves):
    reports = list(runner.run_checks(Options(encoding=encoding, move_encoding=moves), CHECKS, SMALL, 1))
    assert [type(report) for report in reports] == [runner.Testing, runner.Coverage] * len(CHECKS)
    for strategy in ("doubling", "interleaved"):
        assert Checker(Options(encoding=encoding, move_encoding=moves, strategy=strategy)).optima(SMALL) is None


@pytest.mark.parametrize(
    "options",
    [
        {"encoding": f"{EXAMPLES}/radix.py:Radix:radix=2", "move_encoding": "split"},
        {"move_encoding": f"{EXAMPLES}/ladder_moves.py:Ladder", "strategy": f"{EXAMPLES}/strides.py:Strides"},
        {"constraints": f"{EXAMPLES}/rules.py:SomeJugAtAnEnd", "move_encoding": "log"},
        {"constraints": f"{EXAMPLES}/rules.py:NeverBackToStart"},
    ],
    ids=["radix", "ladder and strides", "invariant", "pruning"],
)
def test_the_examples_pass(options):
    assert first_failure(puzzles=4, **options) is None


def test_the_smt_example_passes():
    checker = Checker(Options(encoding=f"{EXAMPLES}/smt_min.py:SmtMin"))
    assert [getattr(checker, check)(SMALL) for check in CHECKS] == [None] * len(CHECKS)


def changed(rule, **attributes):
    return type("Changed", (rule,), attributes)


def always(rule):
    return changed(rule, assumes=Assumes())


class NoPartlyFullJugs(Constraint):
    """It forgets that a start may be partly full, and that an idle step keeps it so."""

    keeps = "reachable-states"

    def constrain(self, step):
        self.builder.clause([literal for jug in step.after for literal in (jug.empty, jug.full)])


class NeverIdle(Constraint):
    keeps = "some-best-plan"

    def constrain(self, step):
        self.builder.implies([step.idle], [])


class AnyEqualJugs(Constraint):
    """It takes any two jugs of one size for twins."""

    keeps = "some-best-plan"

    def constrain(self, step):
        if step.time == 1 and self.task.capacities[1:] and self.task.capacities[0] == self.task.capacities[-1]:
            self.builder.implies([step.touched[-1]], [step.touched[0]])


@pytest.mark.parametrize(
    ("rule", "check", "message"),
    [
        (changed(pruning.NoOps, keeps="every-step"), "steps", 'keeps = "every-step"'),
        (changed(pruning.Undo, keeps="reachable-states"), "plans", "loses ["),
        (NoPartlyFullJugs, "steps", "does not allow the step"),
        (NeverIdle, "optima", "allows no idle steps"),
        (AnyEqualJugs, "optima", "finds no plan as short"),
        (always(pruning.Order), "optima", "finds no plan as short"),
        (always(pruning.Structure), "optima", "finds no plan as short"),
    ],
    ids=["no-ops", "undo", "false invariant", "never idle", "false symmetry", "order anywhere", "structure anywhere"],
)
def test_a_broken_promise_is_caught(rule, check, message):
    found_by, problem = first_failure([check], constraints=rule)
    assert (found_by, message in problem) == (check, True)


class NoLatePour(Constraint):
    def constrain(self, step):
        for move, condition in step.conditions.items():
            if move.kind == "pour" and step.time > 12:
                self.builder.implies(condition, [])


class NoLongWait(Constraint):
    """It forgets that any number of idle steps may follow a plan."""

    keeps = "some-best-plan"

    def constrain(self, step):
        self.recent = [*getattr(self, "recent", []), step.idle][-5:]
        if len(self.recent) == 5:
            self.builder.implies(self.recent, [])


def test_a_rule_that_goes_wrong_only_in_long_plans_is_caught():
    assert "does not allow the legal moves" in first_failure(["plans"], constraints=NoLatePour)[1]
    pruning_rule = changed(NoLatePour, keeps="some-best-plan")
    assert "finds no plan as short" in first_failure(["optima"], puzzles=1, constraints=pruning_rule, up_to=22)[1]
    assert "idle steps" in first_failure(["optima"], constraints=NoLongWait)[1]


@pytest.mark.parametrize(
    ("options", "check"),
    [
        ({"constraints": [changed(pruning.Undo, keeps="reachable-states"), pruning.Order]}, "plans"),
        ({"constraints": [changed(pruning.NoOps, keeps="every-step"), pruning.NoOps]}, "steps"),
    ],
)
def test_one_weak_promise_does_not_excuse_another_plugin(options, check):
    assert first_failure([check], **options)[0] == check


def test_a_cpsat_value_must_be_the_level():
    class RoomLeft(CpSat):
        """It is right about every move, but the water objectives would read its values as levels."""

        def equals(self, value, capacity, amount):
            return super().equals(value, capacity, capacity - amount)

    assert Checker(Options(encoding=RoomLeft)).steps(SMALL) is None
    assert "the value must be the level" in first_failure(encoding=RoomLeft)[1]


def test_a_move_encoding_is_tried_with_many_choices():
    class FourBits(Log):
        def choose(self, choices, label):
            never = [self.builder.negated(self.builder.true)]
            return dict.fromkeys(choices, never) | super().choose(choices[-16:], label)

    assert "does not allow the step" in first_failure(["steps"], move_encoding=FourBits)[1]


def test_an_encoding_may_prune_if_it_says_so():
    class NoEmptyPours(SatDirect):
        def pour(self, when, source, *others):
            super().pour(when, source, *others)
            if when != self.builder.true:
                self.builder.implies([when, source.empty], [])

    assert first_failure(encoding=NoEmptyPours)[0] == "steps"
    assert first_failure(puzzles=3, encoding=changed(NoEmptyPours, keeps="reachable-states")) is None


def test_a_weak_promise_does_not_excuse_a_wrong_step():
    encoding = changed(SatDirect, keeps="some-best-plan", unchanged=lambda *arguments: None)
    assert "also allows" in first_failure(encoding=encoding)[1]


@pytest.mark.parametrize(
    ("moves", "message"),
    [
        (
            changed(Direct, choose=lambda self, choices, label: {c: [self.builder.boolean()] for c in choices}),
            "exactly one",
        ),
        (changed(Log, touches=lambda self, *arguments: self.builder.boolean()), "also allows"),
    ],
    ids=["any number of moves", "no frame"],
)
def test_a_wrong_move_encoding_is_caught(moves, message):
    assert message in first_failure(move_encoding=moves)[1]


def test_a_class_of_any_kind_will_do():
    result = verify(NeverIdle, Puzzle([3, 5], Goal(target=4)))
    assert (result.status, result.encoding, result.tested_with) == ("failed", "cpsat", ("NeverIdle",))
    assert result.counterexample.command is None


def test_the_repeat_command_states_the_same_puzzle():
    for task in cases.random_puzzles(0, 40):
        example = verification._reproduction(Options(), "optima", task, None, None)
        context = command.make_context("verify", shlex.split(example.command)[2:])
        context.meta["jugplan.typed"] = shlex.split(example.command)[2:]
        with context:
            assert puzzle_flags._source(context.params).one()[1].task == example.puzzle.task == task


def test_the_repeat_command_names_every_plugin(tmp_path, capsys):
    (tmp_path / "rules.py").write_text((EXAMPLES / "rules.py").read_text().replace("[step.idle, *ends]", "ends"))
    options = Options(constraints=f"{tmp_path}/rules.py:SomeJugAtAnEnd", move_encoding="log", params="symmetry_level=1")
    result = verify(None, Puzzle([3, 5], start=[1, 1]), options)
    words = shlex.split(result.counterexample.command)
    assert {"--constraint", "--move-encoding", "--param"} <= set(words)
    assert main([*words[1:], "--json"]) == 1
    assert json_lines(capsys.readouterr().out)[0]["problem"] == result.problem

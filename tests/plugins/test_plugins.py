"""Constraints, strategies, parameters, and the ways of naming a plug-in."""

import io
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import cloudpickle
import pytest
from in_process import attempts, cost, run
from planting import script
from support import ROOT, json_lines

import jugplan
from jugplan import Goal, InputError, Options, Puzzle
from jugplan.encodings.sat_binary import SatBinary
from jugplan.model import PluginError
from jugplan.plugins import registry, sources
from jugplan.solving import Constraint, HorizonStrategy, MoveEncoding

EXAMPLES = ROOT / "examples" / "plugins"
RADIX = f"{EXAMPLES}/radix.py:Radix"
PUZZLE = Puzzle([4, 9], Goal(target=6))
TWINS = Puzzle([3, 3, 5], Goal(target=2))
PLAIN = {"encoding": "sat-binary", "bounds": False}


class LaterTwinFirst(Constraint):
    """Sound for TWINS, but it keeps just the plans that `symmetry` drops."""

    keeps = "some-best-plan"

    def constrain(self, step):
        self.builder.clause([step.idle, self.builder.negated(step.touched[0])])


class Nothing(Constraint):
    keeps = "some-best-plan"

    def constrain(self, step):
        self.builder.clause([step.idle])


class Choosy(SatBinary):
    keeps = "some-best-plan"


def test_a_rule_that_keeps_some_best_plan_turns_off_the_switches_that_might_not_keep_it():
    assert cost(TWINS, constraints=LaterTwinFirst, max_moves=4, **PLAIN) == 2


@pytest.mark.parametrize("others", [{"constraints": [LaterTwinFirst, Nothing]}, {"encoding": Choosy}], ids=list)
def test_two_such_rules_are_refused(others):
    with pytest.raises(InputError, match="together they may keep none"):
        cost(TWINS, **PLAIN | {"constraints": LaterTwinFirst} | others)


def test_such_a_rule_drops_no_plan_from_a_listing():
    def listed(**options):
        return {item.plan for item in jugplan.plans(TWINS, optimal=True, **{"encoding": "sat-binary"} | options)}

    assert len(listed()) == 2
    assert listed(constraints=LaterTwinFirst) == listed()
    with pytest.raises(InputError, match="cannot list them all"):
        listed(encoding=Choosy)


def test_such_a_rule_stays_out_of_water_objectives_and_proofs_but_binds_the_fixed_counts(tmp_path):
    assert cost(Puzzle([3, 5], Goal(target=4), minimize="drawn"), constraints=Nothing, max_moves=9) == 9
    assert cost(PUZZLE, encoding="sat-binary", constraints=Nothing, max_moves=9) is None
    options, plain = Options(encoding=Choosy, constraints=Nothing), io.StringIO()
    proof = jugplan.write_proof(PUZZLE, jugplan.solve(PUZZLE), tmp_path, options)
    jugplan.export(PUZZLE, "dimacs", plain, horizon=7, options=Options(prune="no-ops"))
    assert proof.formula.read_text() == plain.getvalue()


def test_the_cross_check_catches_an_unsound_rule():
    with pytest.raises(jugplan.Disagreement):
        jugplan.solve(PUZZLE, constraints=Nothing, cross_check="full", max_moves=20, **PLAIN)


def test_a_constraint_sees_each_whole_step():
    seen = []

    class Watching(Constraint):
        def constrain(self, step):
            assert step.previous is (seen[-1] if seen else None)
            assert step.previous is None or step.before is step.previous.after
            seen.append(step)

    assert cost(PUZZLE, constraints=Watching, **PLAIN) == 8
    assert [(step.time, len(step.conditions)) for step in seen] == [(time, 6) for time in range(1, 9)]


@pytest.mark.parametrize(
    "horizons",
    [
        lambda self, window: [],
        lambda self, window: [-5, 10**30, (3, 0), (20, -1), 1],
        lambda self, window: (vars(window).update(lower_bound=12, has_plan=True) or 12 for _ in range(3)),
    ],
    ids=["ends at once", "leaves the window", "moves the bounds"],
)
def test_no_strategy_can_cause_a_false_optimum(horizons):
    strategy = type("Wild", (HorizonStrategy,), {"horizons": horizons})
    options = {"strategy": strategy, "max_moves": 20, **PLAIN}
    assert cost(PUZZLE, **options) == 8
    assert max(attempt.horizon for attempt in attempts(PUZZLE, **options) if attempt.outcome == "refuted") == 7


@pytest.mark.parametrize("wish", [2.5, None, "3", (3, 4, 5), (3, 1.5)], ids=str)
def test_a_strategy_must_give_whole_numbers(wish):
    with pytest.raises(PluginError, match="expected a horizon"):
        cost(PUZZLE, strategy=type("Odd", (HorizonStrategy,), {"horizons": lambda self, window: [wish]}), **PLAIN)


@pytest.mark.parametrize(
    ("field", "base", "method", "result", "message"),
    [
        ("encoding", SatBinary, "level", None, r"test_plugins.py:\d+ returned nothing"),
        ("encoding", SatBinary, "equals", None, "returned nothing"),
        ("strategy", HorizonStrategy, "horizons", None, "returned nothing"),
        ("move_encoding", MoveEncoding, "choose", None, "returned nothing"),
        ("move_encoding", MoveEncoding, "choose", {}, "no list of literals for fill 0"),
    ],
)
def test_a_forgotten_result_is_the_plugins_error(field, base, method, result, message):
    with pytest.raises(PluginError, match=message):
        cost(PUZZLE, **PLAIN | {field: type("Forgetful", (base,), {method: lambda *arguments: result})})


def test_parameters_reach_the_class_its_name_and_its_digest():
    plain, four = registry.load(RADIX), registry.load(f"{RADIX}:radix=4")
    assert (plain.radix, four.radix, four.name, plain.using(radix=4).name) == (3, 4, "radix:radix=4", "radix:radix=4")
    assert sources.digest(four) == sources.digest(plain.using(radix=4)) != sources.digest(plain)
    tries = attempts(PUZZLE, strategy=f"{EXAMPLES}/strides.py:Strides:stride=3", **PLAIN)
    assert [attempt.horizon for attempt in tries] == [2, 5, 8, 7]


def test_the_digest_covers_a_file_beside_the_plugin(tmp_path):
    (tmp_path / "mine.py").write_text("from beside import Mine")
    digests = []
    for number in (1, 2, 1):
        (tmp_path / "beside.py").write_text(
            f"from {SatBinary.__module__} import *\nclass Mine(SatBinary): n = {number}"
        )
        digests.append(sources.digest(plugin := registry.load(f"{tmp_path}/mine.py:Mine")))
        assert plugin.n == number
    assert digests[0] == digests[2] != digests[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"encoding": f"{RADIX}:radx=4"}, "did you mean 'radix'"),
        ({"encoding": f"{RADIX}:radix=four"}, "radix takes a value like 3, not 'four'"),
        ({"encoding": f"{RADIX}:radix=2,radix=4"}, "two different values"),
        ({"encoding": "cpsat:keeps=nothing"}, "takes no parameters"),
        ({"encoding": Nothing}, "not a subclass of jugplan.solving.Encoding"),
        ({"move_encoding": "spilt"}, "move_encoding: .* did you mean 'split'"),
        ({"strategy": "halving"}, "strategy: unknown name"),
        ({"strategy": HorizonStrategy}, "lacks horizons"),
        ({"constraints": type("Short", (Nothing,), {"constrain": lambda self: 0})}, r"py:\d+ must take \(self, step\)"),
        ({"constraints": "rules.py"}, "name the class too"),
        ({"constraints": "rules"}, "expected FILE.py:Class"),
        ({"constraints": type("Typo", (Nothing,), {"keeps": "reachable"})}, "did you mean 'reachable-states'"),
        ({"constraints": type("Held", (Nothing,), {"lock": threading.Lock()})}, "cannot be sent to a worker"),
    ],
)
def test_a_bad_spec(options, message):
    with pytest.raises(InputError, match=message):
        registry.loaded(registry.located(Options(**options)))


def test_classes_from_main_reach_the_worker():
    printed = script("""
        from jugplan.encodings.sat_order import SatOrder
        from jugplan.solving import Constraint, HorizonStrategy
        from jugplan.solving.move_encodings import Split

        STRIDE = 3
        class Levels(SatOrder): pass
        class Moves(Split): pass
        class Strides(HorizonStrategy):
            def horizons(self, window):
                while not window.has_plan:
                    yield window.lower_bound + STRIDE - 1
        class Typo(Constraint):
            def constrain(self, step):
                step.afer

        options = jugplan.Options(encoding=Levels, move_encoding=Moves, strategy=Strides, bounds=False)
        for STRIDE in (3, 5):
            result = jugplan.solve(EASY, options)
            print(result.cost, result.found_by, result.attempts[0].horizon)
        try:
            jugplan.solve(EASY, options, constraints=Typo)
        except jugplan.Fault as error:
            print(type(error).__name__, error)
    """)
    assert printed.startswith("8 Levels 2\n8 Levels 4\nPluginError AttributeError at <string>:")


def test_every_question_takes_a_class():
    options = Options(encoding=type("Local", (SatBinary,), {}), cross_check="full")
    assert jugplan.check(TWINS, "fill 0", options).excess_at_least == 1
    assert next(jugplan.plans(TWINS, options)).found_by == "Local"
    assert jugplan.closest(TWINS, options).result.found_by == "Local"


def test_every_flag_at_once():
    done = run(
        *("solve", 4, 9, "--target", 6, "--no-bounds", "--json", "--encoding", "radix.py:Radix:radix=2"),
        *("--move-encoding", "ladder_moves.py:Ladder", "--strategy", "strides.py:Strides"),
        *("--constraint", "rules.py:SomeJugAtAnEnd", "--constraint", "rules.py:NeverBackToStart"),
        cwd=EXAMPLES,
    )
    [result] = json_lines(done.stdout)
    assert (result["status"], result["cost"], result["found_by"]) == ("optimal", 8, "radix:radix=2")
    assert "NeverBackToStart" in result["proof"]


class Mine(SatBinary):
    name = "mine"


def test_threads_can_pass_a_class_at_once(monkeypatch):
    def slow_dumps(plugin):
        time.sleep(0.01)  # The other threads get their turn.
        return repr(cloudpickle.list_registry_pickle_by_value()).encode()

    monkeypatch.setattr(cloudpickle, "dumps", slow_dumps)
    with ThreadPoolExecutor(4) as threads:
        located = list(threads.map(registry.located, [Options(encoding=Mine)] * 8))
    assert all(__name__.encode() in options.encoding.data for options in located)
    assert __name__ not in cloudpickle.list_registry_pickle_by_value()


def test_the_users_own_choice_to_pickle_by_value_is_kept():
    cloudpickle.register_pickle_by_value(sys.modules[__name__])
    registry.located(Options(encoding=Mine))
    assert __name__ in cloudpickle.list_registry_pickle_by_value()
    cloudpickle.unregister_pickle_by_value(sys.modules[__name__])

"""Encodings that state a whole step and a sum, and so have no `pour`."""

from itertools import combinations, product

import pytest
from in_process import cost, run, unrolled
from planted_encodings import FLOW, SAT_FLOW, plant
from support import GOAL_KINDS, ROOT, at_least, optimum, random_puzzles

import jugplan
from jugplan import Goal, InputError, Options, Puzzle
from jugplan.lab.verify import cases
from jugplan.lab.verify.checks import Checker, Counterexample
from jugplan.lab.verify.runner import run_checks
from jugplan.model import PluginError, TooLarge
from jugplan.plugins import registry

PLUGINS = ROOT / "examples" / "plugins"
SPEC = f"{PLUGINS}/flow.py:Flow"


@pytest.fixture(params=["cpsat", "sat"])
def encoding(request, tmp_path):
    return SPEC if request.param == "cpsat" else plant(tmp_path / "sat_flow.py", SAT_FLOW)


@pytest.mark.parametrize("kind", GOAL_KINDS)
def test_every_goal_move_encoding_and_pruning(encoding, kind):
    settings = list(product(["direct", "split", "log"], [True, False], ["all", "none"]))
    puzzles = at_least(12, filter(optimum, random_puzzles(3, 90, kind, jugs=(2, 3), largest=6, rules=True)))
    for puzzle, (moves, bounds, prune) in zip(puzzles, settings, strict=False):
        assert cost(puzzle, encoding=encoding, move_encoding=moves, bounds=bounds, prune=prune) == optimum(puzzle)


@pytest.mark.parametrize("minimize", ["drawn", "moved"])
def test_costs(minimize):
    puzzles = random_puzzles(2, 16, jugs=(2, 2), largest=5, classic=True, minimize=minimize)
    for puzzle in at_least(5, filter(optimum, puzzles)):
        assert cost(puzzle, encoding=SPEC) == optimum(puzzle), puzzle


def test_a_rule_needs_the_encodings_consent(tmp_path):
    rule = registry.load_rule(f"{PLUGINS}/doubling.py:Doubling")
    puzzle = Puzzle([24] * 3, Goal(levels=[8, 8, 8]), start=[11, 7, 6], tap=False, drain=False, rule=rule)
    assert cost(puzzle, encoding=SPEC) == optimum(puzzle) == 3
    with pytest.raises(InputError, match="flow"):
        cost(puzzle, encoding=plant(tmp_path / "plain.py", FLOW, "ordinary_moves=False", "ordinary_moves=True"))


def assert_sums_are_exact(encoding):
    model = unrolled(Puzzle([2, 0, 3], Goal(total=5)), encoding, any_start=True)
    builder = model.builder
    for jugs, amount in product([jugs for size in range(4) for jugs in combinations(range(3), size)], [0, 2, 4, 6]):
        is_met = model.sum_is(0, jugs, amount)
        for state in [(0, 0, 0), (2, 0, 0), (0, 0, 2), (1, 0, 3), (2, 0, 3)]:
            right = is_met if sum(state[jug] for jug in jugs) == amount else builder.negated(is_met)
            assert builder.solve([*model.levels_are(0, state), right]) is True
            assert builder.solve([*model.levels_are(0, state), builder.negated(right)]) is False


def test_a_sum_of_any_jugs(encoding):
    assert_sums_are_exact(encoding)


def test_the_default_sum_of_any_jugs():
    assert_sums_are_exact("sat-binary")


def test_plans_and_export():
    puzzle = Puzzle([3, 5], Goal(total=4))
    listed = [run("plans", 3, 5, "--total", 4, "--optimal", *flags).stdout for flags in ([], ["--encoding", SPEC])]
    assert listed[0] == listed[1] != ""
    text = run("export", 3, 5, "--total", 4, "--horizon", optimum(puzzle), "--format", "text", "--encoding", SPEC)
    assert ("flow @1" in text.stdout, "gauge" in text.stdout) == (True, False)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("def constrain_step(", "def step(", "lacks pour and unchanged, or else a constrain_step of its own"),
        ("def sum_equals(", "def total(", "lacks pour, or else a sum_equals of its own"),
        ("levels, amount, label)", "levels, amount)", r"sum_equals at .* must take \(self, levels, amount, label\)"),
    ],
)
def test_what_is_missing_is_named_on_loading(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        registry.load(plant(tmp_path / "bad.py", FLOW, old, new))


def test_a_default_that_needs_pour_says_so(tmp_path):
    spec = plant(
        tmp_path / "bad.py", FLOW, "        flow = model", "        super().constrain_step(step)\n        flow = model"
    )
    with pytest.raises(PluginError, match="calls `pour`"):
        cost(Puzzle([3, 5], Goal(target=4)), encoding=spec)


@pytest.mark.parametrize("method", ["step_size", "sum_size"])
def test_the_size_estimate_is_the_encodings_own(method):
    vast = type("Vast", (registry.load(SPEC),), {method: classmethod(lambda *_: 10**9)})
    with pytest.raises(TooLarge, match=r"1\.0e\+09"):
        cost(Puzzle([3, 5], Goal(total=4)), encoding=vast)


FRAME = "only_enforce_if(~step.touched[jug])"
BUGS = {
    "no frame rule": (f"model.add(after.value == before.value).{FRAME}", "pass", "steps"),
    "a later idle step": (FRAME, "only_enforce_if(~step.touched[jug], *[~step.idle] * (step.time > 2))", "steps"),
    "no tap": ("if stops:", "if stops and self.task.can_fill:", "steps"),
    "flow too small": ("max(self.task", "min(self.task", "steps"),
    "the sum drops a jug": ("level.value for level in levels)", "level.value for level in levels[:2])", "goals"),
}


@pytest.mark.slow
@pytest.mark.parametrize(("old", "new", "check"), BUGS.values(), ids=BUGS)
def test_verify_catches_a_planted_bug(tmp_path, old, new, check):
    options = Options(encoding=plant(tmp_path / "bug.py", FLOW, old, new))
    reports = run_checks(options, [check], None, 25)
    assert any(isinstance(report, Counterexample) for report in reports)


def test_verify_catches_a_sum_with_too_few_bits_for_three_jugs():
    class Wraps(registry.load(f"{ROOT}/examples/plugins/flow.py:Flow")):
        def sum_equals(self, levels, amount, label):
            size = 2 ** (max(level.capacity for level in levels).bit_length() + 1)
            wrapped = self.model.new_int_var(0, size - 1, "")
            self.model.add_modulo_equality(wrapped, sum(level.value for level in levels), size)
            return self.equals(wrapped, size - 1, amount)

    checker = Checker(Options(encoding=Wraps))
    assert [task.capacities for task in cases.small_goals() if checker.goals(task)] == [(3, 3, 3), (1,) * 5]


@pytest.mark.slow
def test_verify_passes_a_sound_one(encoding):
    assert jugplan.verify(encoding, options=Options(time_limit=300), puzzles=5).status == "passed"

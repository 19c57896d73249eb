"""`verify` passes sound encodings, and catches planted bugs."""

import shlex

import pytest
from planted_encodings import CPSAT, POUR, SAT, before_each_pour, plant
from support import ROOT, json_lines, run

from jugplan import Goal, InputError, Options, Puzzle
from jugplan.cli import main
from jugplan.lab.verify import cases
from jugplan.lab.verify.verification import CHECKS, verify
from jugplan.reference.search import best_plan

pytestmark = pytest.mark.slow

PATIENT = Options(time_limit=300)
BINARY = (ROOT / "encodings" / "sat_binary.py").read_text().replace("class SatBinary", "class Planted")
LARGEST = {
    "cpsat": 10**15,
    "cpsat-table": 33,
    "sat-direct": 65,
    "sat-order": 129,
    "sat-binary": 10**15,
    "sat-residue": 2**16,
    f"{ROOT}/examples/my_encoding.py:MyEncoding": 65,
}

# Each bug: the sound source, the change, the check that sees it first, the smallest jugs, and part of the message.
BUGS = {
    "no frame rule": (SAT, "self.builder.implies([when, old], [new])", "pass", "steps", [1], "also allows (1)"),
    "off by one": (SAT, "capacity - held)", "capacity - held, 2)", "steps", [3, 3], "leads to (2, 1)"),
    "lost case": (SAT, "range(target.capacity + 1)", "range(target.capacity)", "steps", [0, 1], "also allows"),
    "lost move": (
        SAT, POUR, f"        self.builder.implies([when] * (target.capacity == 4) or [-1], [])\n{POUR}",
        "steps", [0, 4], "does not allow the step",
    ),
    "two amounts at once": (SAT, "exactly_one(holds)", "clause(holds)", "levels", [1], "both 0 and 1"),
    "capacity 0": (SAT, POUR, f"        1 / source.capacity\n{POUR}", "steps", [0, 0], "ZeroDivisionError at "),
    "no range check": (BINARY, "self.builder.implies(ones, [-bits[place]])", "pass", "levels", [2], "leave its range"),
    "lost carry": (
        BINARY, "return *digits, carry", "return *digits, carry if len(digits) < 20 else -builder.true",
        "steps", None, "must lead to",
    ),
    "lost high bits": (BINARY, "enumerate(value)])", "enumerate(value[:16])])", "levels", [65536], "both 0 and 65536"),
    "equals, forwards only": (
        CPSAT, "self.model.add(value != amount).only_enforce_if(~is_equal)", "", "levels", [0], "can be false for 0",
    ),
    "equals, backwards only": (
        CPSAT, "self.model.add(value == amount).only_enforce_if(is_equal)", "", "levels", [1], "both 0 and 1",
    ),
    "level too wide": (CPSAT, "(0, capacity, label)", "(0, capacity + 1, label)", "levels", [0], "leave its range"),
    "pour stops early": (
        CPSAT, "self.builder.implies([when], [source_after.empty, target_after.full])", "",
        "steps", [1, 1], "also allows",
    ),
    "sum overflows a byte": (
        CPSAT, "total = source.value + target.value",
        "total = self.model.new_int_var(0, 255, ''); self.model.add(total == source.value + target.value)",
        "steps", None, "does not allow the step",
    ),
    "no room for the gauge": (
        SAT, "min(offered, target.capacity - held)",
        "min(offered, target.capacity - held) * (when != self.builder.true)", "goals", [1], "the goal",
    ),
    "levels shared between steps": (
        SAT, "        return holds",
        "        return self.__dict__.setdefault(label.replace('@3', '@2'), holds)", "plans", None, "loses [",
    ),
}  # fmt: skip


@pytest.mark.parametrize("encoding", LARGEST, ids=lambda spec: spec.rpartition(":")[2])
def test_the_shipped_encodings_pass(encoding):
    result = verify(encoding, options=PATIENT)
    assert (result.status, result.problem, result.counterexample) == ("passed", None, None)
    coverage = {row.check: row for row in result.coverage}
    assert tuple(coverage) == CHECKS
    assert coverage["steps"].comparisons > 2000
    assert coverage["steps"].largest_capacity >= LARGEST[encoding]


@pytest.mark.parametrize("bug", BUGS)
def test_a_planted_bug_is_caught_and_its_command_repeats_it(bug, tmp_path, capsys):
    source, old, new, check, capacities, message = BUGS[bug]
    spec = plant(tmp_path / "it's a $bug.py", source, old, new)
    result = verify(spec, options=PATIENT, checks=["steps"] if "byte" in bug else [])
    assert result.status == "failed"
    assert message in result.problem
    assert result.counterexample.check == check
    if capacities:
        assert sorted(result.counterexample.puzzle.capacities) == capacities
    program, *arguments = shlex.split(result.counterexample.command)
    assert (program, main([*arguments, "--json"])) == ("jugplan", 1)
    [again] = json_lines(capsys.readouterr().out)
    assert again["problem"] == result.problem


@pytest.mark.parametrize(
    ("bug", "check", "message"),
    [
        ("no frame rule", "plans", "invents ["),
        ("no frame rule", "optima", "in the reference's replay"),
        ("lost move", "optima", "finds no plan as short as"),
    ],
)
def test_the_later_checks_can_fail_alone(bug, check, message, tmp_path, capsys):
    result = verify(plant(tmp_path / "bug.py", *BUGS[bug][:3]), options=Options(seed=3), checks=[check])
    assert (result.status, result.counterexample.check) == ("failed", check)
    assert message in result.problem
    assert main(shlex.split(result.counterexample.command)[1:]) == 1
    assert f"Failed: {result.problem}.\nCounterexample ({check}): " in capsys.readouterr().out


def test_a_counterexample_shrinks(tmp_path):
    spec = plant(tmp_path / "bug.py", *BUGS["off by one"][:3])
    puzzle = Puzzle([9, 14, 11], Goal(target=5), start=[9, 0, 0], ban=["fill 2"], forbid=[[1, 1, 1]])
    small = verify(spec, puzzle, checks=["steps"]).counterexample.puzzle
    assert (small.capacities, small.ban, small.forbid) == ((3, 3), (), ())


def test_a_plugin_that_states_no_size_is_not_given_vast_jugs(tmp_path):
    result = verify(plant(tmp_path / "sound.py"), options=PATIENT, checks=["levels"])
    assert result.status == "passed"
    assert 33 <= result.coverage[0].largest_capacity <= 257


def test_the_random_puzzles_vary():
    tasks = cases.random_puzzles(0, 25)
    plans = list(map(best_plan, tasks))
    assert tasks == cases.random_puzzles(0, 25) != cases.random_puzzles(1, 25)
    assert len({type(task.goal) for task in tasks}) == 4
    assert None in plans
    assert sum(len(plan or ()) >= 4 for plan in plans) >= 5


@pytest.mark.parametrize(
    ("statement", "limits", "code", "message"),
    [
        ("os.abort()", [], 1, "process crashed"),
        ("raise SystemExit(0)", [], 1, "process crashed (exit code 0)"),
        ("time.sleep(600)", ["--time-limit", "3"], 3, "time limit of 3 s"),
        ("x = b'x' * 2**28; time.sleep(600)", ["--memory-limit", "200"], 3, "memory limit of 200 MB"),
    ],
)
def test_a_crash_or_hang_names_its_test(statement, limits, code, message, tmp_path):
    done = run("verify", "--encoding", before_each_pour(tmp_path / "bad.py", statement), "--json", *limits)
    [result] = json_lines(done.stdout)
    assert done.returncode == code
    assert message in result["problem"]
    assert result["counterexample"]["puzzle"] == {"capacities": [0, 0]}


def test_a_puzzle_of_your_own(capsys):
    assert main(["verify", str(ROOT / "examples/puzzles/8-5-3.json"), "--encoding", "sat-order"]) == 0
    assert "Passed: sat-order agrees with the reference" in capsys.readouterr().out
    assert [row.check for row in verify("sat-order", Puzzle([1.5, 2])).coverage] == ["levels", "steps"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--encoding sat-ordre", "did you mean 'sat-order'"),
        ("--encoding cpsat --check step", "did you mean 'steps'"),
        ("--encoding cpsat --target 3", "capacities: missing"),
        ("--encoding cpsat --no-tap", "capacities: missing"),
        ("--encoding cpsat --puzzles 0", "puzzles: expected"),
        ("--encoding cpsat 3 5 --check plans", "goal: missing"),
        ("--encoding sat-direct 1000000 999999", "would need about"),
    ],
)
def test_bad_input(arguments, message, capsys):
    assert main(["verify", *arguments.split()]) == 2
    assert message in capsys.readouterr().err


def test_a_file_that_does_not_load_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="SyntaxError"):
        verify(plant(tmp_path / "bad.py", "class Planted("))


def test_a_dict_will_do_for_the_puzzle():
    verification = verify("sat-order", {"capacities": [2, 3], "goal": {"target": 1}}, PATIENT, checks=["optima"])
    assert (verification.status, [row.largest_capacity for row in verification.coverage]) == ("passed", [3])


def test_the_help_describes_the_time_limit_once(capsys):
    assert main(["verify", "--help"]) == 0
    text = " ".join(capsys.readouterr().out.split())
    assert ("Seconds for all tests together" in text, "for each puzzle" in text) == (True, False)

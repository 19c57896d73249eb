"""Moves and goals that a puzzle writes as expressions, through the solver and the commands."""

import io
import json
import pickle
import random
import tomllib
from dataclasses import replace

import in_process
import pytest
from in_process import run
from support import ROOT, WRITTEN_RULES, json_lines, optimum, random_variants

import jugplan
from jugplan import Goal, InputError, Options, Puzzle
from jugplan.encodings.cpsat import CpSat
from jugplan.formats.puzzles import puzzle_data, puzzle_from
from jugplan.plugins import registry
from jugplan.reference.rules import successors
from jugplan.reference.search import best_plan, breadth_first
from jugplan.solving import Constraint
from jugplan.solving.pruning import active_pruning

PUZZLES = ROOT / "examples" / "puzzles"
KEYS = {case["id"]: case for case in json_lines((ROOT / "benchmarks" / "rules.jsonl").read_text())}
EQUAL = Puzzle([5, 8, 11], Goal(where="A == B and A > 0"))
HALVE = {"halve a": {"if": "a % 2 == 0", "then": {"a": "a // 2"}}}


@pytest.mark.slow
@pytest.mark.parametrize("name", KEYS)
def test_each_variant_matches_its_key(name):
    result = jugplan.solve(KEYS[name]["puzzle"])
    assert (result.cost if result.status == "optimal" else result.status) == KEYS[name]["optimum"]


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, case in KEYS.items() if case["optimum"] in range(8)])
def test_cpsat_alone_matches_each_key_of_up_to_seven_moves(name):
    result = in_process.result(puzzle_from(KEYS[name]["puzzle"]), encoding="cpsat", max_moves=7)
    assert (result.status, result.cost, result.found_by) == ("optimal", KEYS[name]["optimum"], "cpsat")


@pytest.mark.parametrize("name", WRITTEN_RULES)
def test_the_solver_agrees_with_the_search(name):
    rng, solvable = random.Random(name), 0
    for puzzle in random_variants(name, 30, seed=1):
        if puzzle.moves and rng.random() < 0.3:
            puzzle = replace(puzzle, prices={str(move): rng.randint(1, 4) for move in puzzle.moves}, rates={"*": 1})
        best = best_plan(puzzle.task)
        solvable += bool(best)
        assert in_process.cost(puzzle, max_moves=len(best) if best else 3) == optimum(puzzle), puzzle
    assert solvable >= 5


@pytest.mark.parametrize(("file", "name"), [("doubling", "Doubling"), ("marks", "Marks")])
def test_a_written_rule_makes_the_moves_of_its_python_twin(file, name):
    written = jugplan.load(PUZZLES / f"{file}.toml")
    rule = registry.load_rule(f"{ROOT}/examples/plugins/{file}.py:{name}")
    coded = replace(written, rule=rule, ban=[ban for ban in written.ban if ban.startswith("pour")])
    states = [state for depth, state in breadth_first(written.task, {}) if depth <= 3]
    assert len(states) > 10
    assert all(set(successors(written.task, state)) == set(successors(coded.task, state)) for state in states)


@pytest.mark.parametrize("options", [{"encoding": "cpsat-table"}, {"move_encoding": "split"}, {"move_encoding": "log"}])
def test_a_condition_goes_with_any_cpsat_encoding(options):
    assert in_process.cost(EQUAL, **options) == optimum(EQUAL) == 3


def test_what_assumes_an_ordinary_goal_is_off_for_a_condition():
    class Mine(Constraint):
        def constrain(self, step):
            pass

    class Choosy(CpSat):
        keeps = "some-best-plan"

    twins = Puzzle([3, 3], Goal(where="B == 3 and A == 0"))
    in_use = active_pruning(twins.task, CpSat, Options(constraints=[Mine]))
    assert [each.name for each in in_use] == ["no-ops", "undo", "order", "structure"]
    assert in_process.cost(twins) == 1
    with pytest.raises(InputError, match="lacks what Choosy assumes"):
        in_process.cost(twins, encoding=Choosy)


@pytest.mark.parametrize(
    "command",
    [
        "solve --encoding sat-binary",
        "solve --certificate c.json",
        "solve --proof folder",
        "export --format pddl",
        "export --horizon 2",
        "export --horizon 2 --format text --counts",
    ],
)
@pytest.mark.parametrize("variant", [["--where", "A == 1"], ["--target", 1, "--rule", PUZZLES / "tilt.toml"]])
def test_what_cannot_take_a_variant_says_so_in_one_sentence(command, variant, tmp_path):
    name, *flags = command.split()
    done = run(name, 6, 5, *variant, *flags, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n"), list(tmp_path.iterdir())) == (2, "", 1, [])
    assert " knows only the " in done.stderr


def test_a_rule_is_part_of_the_puzzles_data():
    table = json.loads(json.dumps(HALVE))
    puzzle = Puzzle([4, 12], Goal(where="B == 3"), rule=table)
    table["halve a"]["then"]["a"] = "0"
    assert puzzle_data(puzzle)["rule"] == HALVE
    assert len({puzzle, puzzle_from(puzzle_data(puzzle)), pickle.loads(pickle.dumps(puzzle))}) == 1
    assert puzzle != replace(puzzle, rule=table)
    assert len(replace(puzzle, capacities=[4, 12, 2]).task.rule.moves) == 3


def test_a_batch_mixes_rules_and_a_flag_replaces_them(tmp_path):
    plain = {"capacities": [6, 4], "goal": {"target": 1}}
    batch = "".join(json.dumps(puzzle) + "\n" for puzzle in [plain, plain | {"rule": HALVE}])
    for flags, plans in [([], [None, "halve"]), (["--rule", PUZZLES / "tilt.toml"], ["tilt", "tilt"])]:
        lines = json_lines(run("solve", "-", "--json", *flags, stdin=batch).stdout)
        assert [line["plan"] and line["plan"][-1].split()[0] for line in lines] == plans


def test_an_export_does_not_replace_the_rules_file(tmp_path):
    (rule := tmp_path / "rule.toml").write_text(text := '[rule."drip a"]\nthen = { a = "a + 1" }\n')
    flags = ["export", 3, 5, "--where", "A == 1", "--rule", rule, "--horizon", 1, "--format", "text"]
    assert (run(*flags, "-o", rule).returncode, rule.read_text()) == (2, text)
    assert "[drip 0 @1] -> [jug 0 @1] = [jug 0 @0] + 1" in run(*flags).stdout


@pytest.mark.slow
@pytest.mark.parametrize("flags", [["--rule", PUZZLES / "tilt.toml", "--puzzles", 3], [PUZZLES / "tilt.toml"]])
def test_verify_compares_the_two_translations(flags):
    [report] = json_lines(run("verify", *flags, "--json").stdout)
    assert report["status"] == "passed"
    assert "rule" in [each["check"] for each in report["coverage"]]


@pytest.mark.slow
def test_verify_reproduces_a_failure_under_a_condition():
    class NeverPours(CpSat):
        def pour(self, when, *levels):
            self.model.add_bool_or([]).only_enforce_if(when)

    puzzle = Puzzle([3, 5], Goal(where="big == 2"), names=["small", "big"])
    assert jugplan.verify("cpsat", puzzle).status == "passed"
    assert jugplan.verify(NeverPours, puzzle, checks=["optima"]).counterexample.puzzle == puzzle


def test_numbers_too_large_for_cpsat_leave_the_answer_to_the_search():
    rule = {"wrap a m": {"for": {"m": list(range(1, 60))}, "then": {"a": "max(100 * a, m) - 99 * a"}}}
    puzzle = Puzzle([10**15] * 2, Goal(levels=[7, 9]), rule=rule, tap=False)
    assert "too large" in in_process.result(puzzle).reason
    assert in_process.result(puzzle, "search").cost == 2
    with pytest.raises(jugplan.TooLarge, match="the expressions of all steps, .*; export a shorter horizon$"):
        jugplan.export(puzzle, "cpsat", io.StringIO(), horizon=2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('rule = "doubling.py:Doubling"', "rule: a puzzle is data, and cannot name a file"),
        ("rule = [1]", "rule: expected a table of moves"),
        ('rule = { "drip a" = "a + 1" }', "rule.'drip a': expected a move such as"),
        ('[rule."drip a"]\nif = "a > 0"', "rule.'drip a'.then: expected the new levels"),
        ('[rule."drip a"]\nthen = { b = 1 }', "rule.'drip a'.then: unknown jug 'b'"),
        ('[rule."drip a"]\nthen = { a = "b" }', "rule.'drip a'.then.a: unknown parameter 'b'"),
        ('[rule."drip a"]\nthen = { a = 1.5 }', "rule.'drip a'.then.a: expected a whole number or an expression"),
        ('[rule."drip a"]\nthen = { a = "a / 2" }', "rule.'drip a'.then.a: 'a / 2' is not allowed"),
        ('[rule."drip a"]\nif = "a"\nthen = { a = 1 }', "rule.'drip a'.if: 'a' is a number"),
        ('[rule."drip a"]\nthen = { a = "a // (size(a) - 3)" }', "rule.'drip a'.then.a: in 'a // (size(a) - 3)'"),
        ('[rule."drip a"]\nthen = { a = 1 }\ntap = false', "the puzzle's own keys go above the first [rule…] line"),
        ('[rule."drip a a"]\nthen = { a = 1 }', "each parameter needs a name of its own"),
        ('[rule."drip 0"]\nthen = { 0 = 1 }', "each parameter needs a name of its own"),
        ('[rule."pour a b"]\nthen = { a = 1 }', "not fill, empty or pour"),
        ("[rule.drip]\nthen = { a = 1 }", "a move lists at least one jug"),
        ("[rule.drip a]\nthen = { a = 1 }", "put quotes around a key"),
        ('[rule."drip m a"]\nfor = { m = [1] }\nthen = { a = 1 }', ".for: list the values of the last parameter only"),
        ('[rule."drip a m"]\nfor = { m = [0.5] }\nthen = { a = 1 }', ".for: expected whole numbers"),
        ('[rule."drip a m"]\nfor = { m = [] }\nthen = { a = 1 }', ".for: must not be empty"),
        ('[rule."drip a m"]\nfor = { m = [1, 1] }\nthen = { a = 1 }', "two moves that are both written `drip 0 1`"),
        ('[rule."drip a m"]\nfor = { m = [1] }\nthen = { a = "size(m)" }', "'size(m)' is not allowed"),
    ],
)
def test_a_mistake_exits_with_its_key_and_cause(text, message, tmp_path):
    (tmp_path / "a.toml").write_text(f"capacities = [3, 5]\ngoal.target = 1\n{text}", encoding="utf-8")
    done = run("solve", "a.toml", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_a_vast_rule_is_refused_before_its_moves_are_listed():
    with pytest.raises(InputError, match="more than the limit of 10,000 moves"):
        Puzzle([1] * 64, rule={"mix a b c d e f g h": {"then": {"a": 0}}})
    with pytest.raises(InputError, match="limit of 1,000,000 characters"):
        Puzzle([1] * 64, rule={"mix a b": {"then": {"a": " + ".join(["max(a, b)"] * 50)}}})


def test_a_file_with_no_rule_is_no_rule():
    assert "rule" not in tomllib.loads((PUZZLES / "die-hard.toml").read_text())
    done = run("solve", 3, 5, "--target", 4, "--rule", PUZZLES / "die-hard.toml")
    assert (done.returncode, "die-hard.toml: rule: expected a table of moves" in done.stderr) == (2, True)


def test_a_second_target_is_pointed_to_where():
    assert 'use --where, as in "A == 4 or A == 2"' in run("solve", 3, 7, "--target", 4, "--target", 2).stderr

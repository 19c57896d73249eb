import ast
import copy
import io
import json
import random
import subprocess
import sys
from pathlib import Path

import pytest
from certifying import KINDS, all_evidence, certificate, loaded, longer_plan, places, verdict
from support import needs_linux

from jugplan import Goal, Move, Puzzle
from jugplan.certificates import checker
from jugplan.cli import main
from jugplan.formats.results import json_line
from jugplan.reference.search import best_plan

SAMPLES = Path(__file__).parent / "samples"
CLASSIC = Puzzle([4, 9], Goal(target=6))
SHARING = Puzzle([8, 5, 3], Goal(levels=[4, 4, 0]), start=[8, 0, 0], tap=False, drain=False)
NO_SHARING = Puzzle([12, 9, 8], Goal(levels=[6, 6, 0]), start=[12, 0, 0], tap=False, drain=False)


def made(puzzle, kind):
    """An accepted certificate of that kind for the puzzle's true answer."""
    plan = best_plan(puzzle.task)
    [evidence] = [each for each in all_evidence(puzzle, plan) if each["kind"] == kind]
    data = certificate(puzzle, plan, evidence)
    assert verdict(data) == "accepted"
    return data


def run_alone(*arguments):
    command = [sys.executable, "-I", "-S", checker.__file__, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=100)


# Each with a change to its puzzle that makes the goal easier, and a changed number that makes the claim false.
CASES = {
    "capacity": (Puzzle([4, 9], Goal(target=10)), {"target": 9}, [4, 11]),
    "divisor": (Puzzle([4, 6], Goal(target=3)), {"target": 2}, [4, 7]),
    "conservation": (Puzzle([4, 9], Goal(total=3), start=[4, 0], drain=False), {"total": 8}, None),
    "extreme": (Puzzle([4, 9], Goal(levels=[1, 2])), {"levels": [1, 9]}, [1, 9]),
    "states": (NO_SHARING, {"levels": [3, 9, 0]}, [12, 6, 8]),
    "search": (CLASSIC, {"amounts": [4]}, [4, 6]),
    "regression": (SHARING, {"levels": [None, 4, None]}, [8, 4, 3]),
    "counting": (CLASSIC, {"amounts": [4]}, [4, 6]),
}


def case(name):
    return made(CASES[name][0], name if name in KINDS else "arithmetic")


@pytest.mark.parametrize("name", CASES)
def test_a_legal_but_longer_plan_is_rejected(name):
    puzzle = CASES[name][0] if best_plan(CASES[name][0].task) else CLASSIC
    assert verdict(certificate(puzzle, longer_plan(puzzle, random.Random(1)), case(name)["evidence"])) != "accepted"


@pytest.mark.parametrize("name", CASES)
def test_an_easier_goal_is_rejected(name):
    data = case(name)
    data["puzzle"]["goal"] = CASES[name][1]
    # The plan still ends at the goal, so that it is the evidence that has to fail.
    if data["plan"]:
        checker.Puzzle(data["puzzle"], lambda: None).replay(data["plan"])
    assert verdict(data) in ("unproved", "refuted")


@pytest.mark.parametrize("name", CASES)
def test_a_changed_number_in_the_claim_is_rejected(name):
    data = case(name)
    if data["plan"]:
        assert verdict(data | {"cost": data["cost"] - 1}) == "refuted"
    data["puzzle"] |= {"capacities": CASES[name][2]} if CASES[name][2] else {"start": [3, 0]}
    assert verdict(data) != "accepted"


@pytest.mark.parametrize("kind", ["search", "regression", "counting"])
def test_a_solvable_puzzle_is_not_accepted_as_unsolvable(kind):
    assert verdict(case(kind) | {"status": "unsolvable", "cost": None, "plan": None}) == "refuted"


def test_a_closed_set_is_rejected_with_any_state_dropped():
    data = case("states")
    states = data["evidence"]["states"]
    assert len(states) > 3
    for dropped in states:
        data["evidence"]["states"] = [state for state in states if state != dropped]
        assert verdict(data) == "unproved"


@pytest.mark.parametrize("name", ["states", "counting"])
def test_any_changed_number_in_the_evidence_is_rejected(name):
    data = case(name)
    numbers = [(container, key) for container, key in places(data["evidence"]) if type(container[key]) is int]
    assert numbers
    for container, key in numbers:
        container[key] += 1
        assert verdict(data) != "accepted"
        container[key] -= 1


@pytest.mark.parametrize("row", range(3))
@pytest.mark.parametrize("factor", [0, 2, 3])
def test_a_basis_of_a_sublattice_is_rejected(row, factor):
    data = made(Puzzle([7, 11, 19], Goal(target=5)), "counting")
    basis = data["evidence"]["basis"]
    basis[row] = [factor * entry for entry in basis[row]]
    with pytest.raises(checker.Unproved, match="basis"):
        checker.check(json_line(data))


def test_any_basis_of_the_whole_lattice_will_do_but_not_one_of_another():
    data = made(Puzzle([7, 11, 19], Goal(target=5)), "counting")
    first, second, last = data["evidence"]["basis"]
    skewed = [a + 5 * b for a, b in zip(first, second, strict=True)]
    data["evidence"]["basis"] = [skewed, second, [-entry for entry in last]]
    assert verdict(data) == "accepted"
    data["evidence"]["basis"] = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
    assert verdict(data) == "unproved"


def test_no_price_is_so_high_that_a_plan_is_overlooked():
    for tariff in ({"prices": {"*": 10**18}}, {"rates": {"*": 10**18}}):
        assert verdict(certificate(Puzzle([4, 9], Goal(target=6), **tariff), None, {"kind": "search"})) == "refuted"


def test_a_bound_that_falls_short_does_not_call_the_claim_false():
    puzzle = Puzzle([4, 9], Goal(target=6), ban=["fill 1"])
    assert verdict(certificate(puzzle, best_plan(puzzle.task), case("counting")["evidence"])) == "unproved"


def test_least_water_is_beyond_regression_and_ties_go_to_fewer_moves():
    puzzle = Puzzle([3, 5], Goal(target=5), minimize="poured")
    assert verdict(certificate(puzzle, (Move.fill(1),), {"kind": "search"})) == "accepted"
    assert verdict(certificate(puzzle, (Move.fill(0), Move.fill(1)), {"kind": "search"})) == "refuted"
    assert verdict(certificate(puzzle, (Move.fill(1),), {"kind": "regression"})) == "unproved"


@pytest.mark.parametrize(
    "ban",
    [["fill *"], ["pour * Big  Jug"], ["POUR big jug small", "empty 0"], ["pour 2 *", "fill small"], ["pour * *"]],
)
def test_names_and_bans_are_written_as_jug_numbers(ban):
    puzzle = Puzzle([3, 5, 7], Goal(target=4, jugs=["BIG JUG", 2]), names=["small", "big jug", "2"], ban=ban)
    rules = checker.Puzzle(certificate(puzzle, None, {})["puzzle"], lambda: None)
    assert set(rules.moves) == set(map(str, puzzle.moves))
    assert [rules.is_goal(state) for state in [(0, 4, 0), (0, 0, 4), (4, 0, 0)]] == [True, True, False]


@pytest.mark.parametrize(
    ("plan", "problem"),
    [
        (["empty 0"], "move 1, 'empty 0', is not legal"),
        (["fill 1", "fill 0"], "move 2, 'fill 0', is not legal"),
        (["fill 1", "pour 1 0"], "move 2, 'pour 1 0', is not legal"),
        (["\x1b[2J"], r"move 1, '\x1b[2J', is not legal"),
        (["fill 1"], "the plan does not end at the goal"),
    ],
)
def test_an_illegal_plan_is_rejected(plan, problem):
    data = case("search") | {"plan": plan, "cost": len(plan)}
    data["puzzle"] |= {"ban": ["fill 0"], "forbid": [[4, 5]]}
    with pytest.raises(checker.Refuted) as caught:
        checker.check(json_line(data))
    assert str(caught.value) == problem


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ('"format": 2', '"format": 3', "format 1 or 2"),
        ('"capacities"', '"prices": {"fill 0": 1}, "capacities"', "minimize: expected price"),
        ('"capacities"', '"minimize": "price", "rates": {"fill 0": -1}, "capacities"', "no negative number"),
        ('"capacities"', '"minimize": "price", "rates": {"fill 0": true}, "capacities"', "rates: expected a list"),
        ('"capacities"', '"minimize": "price", "prices": {"fill *": 1}, "capacities"', "prices: unknown key"),
        ('"format": 2', '"format": true', "format 1"),
        ('"capacities"', '"leaky": true, "capacities"', "puzzle: unknown key 'leaky'"),
        ('"capacities"', '"capacities": [1], "capacities"', "given twice"),
        ('"capacities"', '"tap": "no", "capacities"', "true or false"),
        ('"capacities"', '"start": [5, 0], "capacities"', "does not fit"),
        ('"capacities"', '"start": [-1, 0], "capacities"', "not negative"),
        ('"capacities"', '"start": [true, 0], "capacities"', "start: expected a list of numbers"),
        ('"capacities"', '"start": [0], "capacities"', "start: expected 2 entries"),
        ('"capacities"', '"forbid": [[0, 0, 0]], "capacities"', "forbid: expected 2 entries"),
        ('"capacities"', '"names": ["1", "0"], "capacities"', "unknown key 'names'"),
        ('"capacities"', '"ban": ["fill 7"], "capacities"', "single moves with jug numbers"),
        ('"capacities"', '"ban": ["fill *"], "capacities"', "single moves with jug numbers"),
        ('"capacities"', '"minimize": "Drawn", "capacities"', "minimize: expected one of"),
        ('"target": 6', '"levels": [6]', "a level for each jug"),
        ('"target": 6', '"total": 6, "in": [2]', "no such jug"),
        ('"target": 6', '"target": 6, "in": [-1]', "no such jug"),
        ('"target": 6', '"target": 6, "in": []', "no such jug"),
        ('"target": 6', '"target": 6, "in": [true]', "whole numbers"),
        ('"target": 6', '"target": 6, "in": [1.0]', "whole numbers"),
        ('"cost": 8', '"cost": true', "cost: expected a number"),
        ('"target": 6', '"target": 6, "total": 6', "exactly one"),
        ('"target": 6', '"target": 6, "in": [2]', "no such jug"),
        ('"target": 6', '"target": -6', "not negative"),
        ('"target": 6', '"target": 1e999999999', "plain digits"),
        ('"target": 6', '"target": NaN', "plain digits"),
        ('"target": 6', '"target": ' + "9" * 5000, "too long"),
        ('"target": 6', '"target": ' + "[" * 100_000, "not valid JSON"),
        ('"optimal"', '"feasible"', "status"),
        ('"optimal"', '"unsolvable"', "null"),
        ('"kind": "search"', '"kind": "trust me"', "a known kind"),
        ('"kind": "search"', '"kind": "counting"', "the keys of that kind"),
        ('"kind": "search"', '"kind": "counting", "basis": [[9, -4], [-2, 1.0]]', "whole numbers"),
        ('"kind": "search"', '"kind": "counting", "basis": [[-2, 1]]', "basis: expected 2 entries"),
    ],
    ids=lambda text: text[:40],
)
def test_a_malformed_file_gets_a_clear_error(old, new, problem):
    with pytest.raises(checker.Malformed, match=problem):
        checker.check(json_line(case("search")).replace(old, new))


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*.json")), ids=lambda path: path.stem)
def test_a_stored_certificate_is_accepted_and_no_junk_in_it_crashes_the_checker(sample):
    data = loaded(sample.read_text(encoding="utf-8"))
    assert verdict(data) == "accepted"
    spots = list(places(data))
    for container, key in spots[:30] + spots[30:][-8:]:
        kept = copy.copy(container[key])
        for junk in (None, True, "x", [], {}, [[]], [None], -1, 0.5):
            container[key] = junk
            verdict(data)
        container[key] = kept


@pytest.mark.parametrize("key", ["format", "status", "cost", "plan", "evidence"])
def test_nesting_on_either_side_of_the_recursion_limit_is_malformed(key):
    text = json_line(case("search") | {key: "here"})
    for depth in range(sys.getrecursionlimit() - 200, sys.getrecursionlimit() + 5):
        with pytest.raises(checker.Malformed):
            checker.check(text.replace('"here"', "[" * depth + "]" * depth))


def test_there_is_a_stored_certificate_of_every_kind():
    assert {loaded(path.read_bytes())["evidence"]["kind"] for path in SAMPLES.glob("*.json")} == set(KINDS)


def test_the_checker_runs_alone(tmp_path):
    path, data = tmp_path / "certificate.json", case("counting")
    path.write_text(json.dumps(data, indent=1), encoding="utf-8-sig", newline="\r\n")
    done = run_alone(path)
    assert (done.returncode, done.stdout) == (0, "Accepted: the plan is optimal. This trusts the counting lemma.\n")
    path.write_text(json.dumps(data | {"cost": 7}))
    done = run_alone(path)
    assert (done.returncode, done.stdout) == (1, "Rejected: the plan does not have the stated cost.\n")
    path.write_bytes(b"\xff{")
    for arguments in ([path], [tmp_path / "absent.json"], []):
        done = run_alone(*arguments)
        assert (done.returncode, done.stdout, done.stderr[:7], done.stderr.count("\n")) == (2, "", "Error: ", 1)


@needs_linux
def test_little_memory_is_enough_for_a_small_file_and_running_out_is_no_verdict(tmp_path):
    import resource

    def in_200_megabytes(path):
        command = [sys.executable, "-I", "-S", checker.__file__, path]
        limit = (200 << 20, 200 << 20)
        done = subprocess.run(
            command, capture_output=True, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, limit)
        )
        return done.returncode, done.stdout[:8]

    assert in_200_megabytes(SAMPLES / "counting.json") == (0, b"Accepted")
    assert in_200_megabytes("/dev/zero") == (3, b"")


def both_checkers(capsys, path):
    """The exit code, output and errors, which must be the same from the stand-alone checker and from the command."""
    code, (out, errors) = checker.main([str(path)]), capsys.readouterr()
    assert main(["check-certificate", str(path)]) == code
    assert capsys.readouterr() == (out, errors.replace("Error:", f"jugplan: {path}:"))
    return code, out, errors


def test_the_size_limit_is_on_a_certificate_and_not_on_the_file(tmp_path, capsys, monkeypatch):
    path, line = tmp_path / "key.jsonl", json.dumps(case("counting")).encode() + b"\n"
    monkeypatch.setattr(checker, "MAX_BYTES", len(line))
    path.write_bytes(line * 3)
    assert both_checkers(capsys, path) == (0, "Accepted: 3 of 3 certificates hold.\n", "")
    for larger in (b" " + line, line.replace(b", ", b",\n ")):
        path.write_bytes(line + larger)
        code, _, errors = both_checkers(capsys, path)
        assert (code, "the certificate at line 2 is too large; the limit is" in errors) == (2, True)


def test_a_file_is_read_only_one_line_ahead():
    line = json.dumps(case("counting")).encode() + b"\n"
    file = io.BytesIO(line * 10)
    assert (next(checker.certificates_in(file, len(line))), file.tell()) == ((1, line), 2 * len(line))


def test_a_certificate_too_large_for_the_memory_limit_has_no_verdict(tmp_path, capsys):
    with (tmp_path / "large.json").open("wb") as file:
        file.truncate(20 << 20)
    assert main(["check-certificate", file.name, "--memory-limit", "50"]) == 3
    assert "too large for the memory limit of 50 MB" in capsys.readouterr().err


def test_certificates_are_told_apart_however_each_is_laid_out(tmp_path, capsys):
    data = case("counting")
    layouts = [{"indent": 2}, {}, {"indent": 0}, {"separators": ("\r\n,", "\n\n:\n")}]
    texts = [json.dumps(data, **layout) + "\n" for layout in layouts]
    (path := tmp_path / "joined.json").write_bytes(b"".join(text.encode("utf-8-sig") for text in texts))
    assert both_checkers(capsys, path) == (0, "Accepted: 4 of 4 certificates hold.\n", "")
    path.write_text(texts[0] + "\n" + texts[0].replace('"cost": 8', '"cost": 7'))
    code, out, _ = both_checkers(capsys, path)
    assert (code, out.split(",")[0]) == (1, f"Rejected: line {len(texts[0].splitlines()) + 2}")
    path.write_text(texts[0], encoding="utf-16")
    assert both_checkers(capsys, path)[0] == 0
    path.write_text(texts[0].replace("},", "}"))
    assert both_checkers(capsys, path)[0] == 2


def test_the_checker_uses_no_floats_and_only_the_standard_library():
    nodes = list(ast.walk(ast.parse(Path(checker.__file__).read_text(encoding="utf-8"))))
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    assert {module.split(".")[0] for module in modules} <= sys.stdlib_module_names
    assert not any(isinstance(node, ast.Div | ast.Pow) for node in nodes)
    assert not any(isinstance(getattr(node, "value", None), float) for node in nodes)
    assert not {"float", "sqrt", "inf", "eval", "exec"} & {getattr(node, "id", None) for node in nodes}

"""Files that a release wrote open whole. The samples in tests/stored/ were written by that release; never edit them."""

import json
import shutil

import msgspec
import pytest
from support import ROOT, json_lines

from jugplan.certificates import checker
from jugplan.cli import main
from jugplan.formats.puzzles import puzzle_data
from jugplan.formats.results import json_line
from jugplan.lab.bench.store import Store
from jugplan.lab.bench.suites import read_suite

pytestmark = pytest.mark.slow

RELEASES = ROOT / "tests" / "stored"


@pytest.fixture(params=sorted(RELEASES.iterdir()), ids=lambda folder: folder.name)
def stored(request):
    return request.param


def restricted(new, old):
    """`new` without the keys that were added after `old` was written."""
    if isinstance(old, dict):
        return {key: restricted(new[key], value) for key, value in old.items()}
    return [restricted(*pair) for pair in zip(new, old, strict=True)] if isinstance(old, list) else new


def test_every_field_of_every_run_is_read(stored, tmp_path):
    path = tmp_path / "runs.jsonl"
    shutil.copy(stored / "bench" / "runs.jsonl", path)
    written = json_lines(path.read_text(encoding="utf-8"))
    assert {run["outcome"] for run in written} >= {"solved", "wrong", "refused"}
    read = json.loads(msgspec.json.Encoder(decimal_format="number").encode(Store(path).runs))
    assert restricted(read, written) == written
    assert path.read_bytes() == (stored / "bench" / "runs.jsonl").read_bytes()


def test_stored_runs_still_belong_to_their_puzzles(stored):
    runs = json_lines((stored / "bench" / "runs.jsonl").read_text(encoding="utf-8"))
    keys = [case.key for case in read_suite(stored / "suite.jsonl")]
    assert keys == [run["puzzle_key"] for run in runs[: 2 * len(keys) : 2]]


@pytest.mark.parametrize("name", ["suite.jsonl", "generated.jsonl"])
def test_every_key_of_every_puzzle_is_read(stored, name):
    lines = json_lines((stored / name).read_text(encoding="utf-8").replace('"_"', "null"))
    read = [(json.loads(json_line(puzzle_data(case.puzzle))), case.optimum) for case in read_suite(stored / name)]
    for line in lines:
        if "prices" in line["puzzle"]:
            line["puzzle"].setdefault("minimize", "price")  # Prices imply this, and reading spells it out.
    assert read == [(line["puzzle"], line.get("optimum")) for line in lines]


def test_a_stored_result_is_read_as_a_plan_for_its_puzzle(stored, capsys):
    [puzzle] = stored.glob("*.toml")
    result = puzzle.with_suffix(".result.json")
    assert main(["check", str(puzzle), "--plan-file", str(result), "--json"]) == 0
    [check] = json_lines(capsys.readouterr().out)
    assert (check["verdict"], check["cost"]) == ("reached", json.loads(result.read_text())["cost"])


def test_results_keep_their_fields_and_answers(stored, capsys):
    main(["solve", str(stored / "suite.jsonl"), "--json"])
    written = json_lines((stored / "results.jsonl").read_text())
    for new, old in zip(json_lines(capsys.readouterr().out), written, strict=True):
        assert new.keys() >= old.keys()
        answer = {field: old[field] for field in ("format", "id", "status", "cost", "lower_bound")}
        assert restricted(new, answer) == answer


def test_a_result_whose_reason_copies_its_proof_is_read_as_a_plan(tmp_path, capsys):
    puzzle, result = tmp_path / "puzzle.json", tmp_path / "result.json"
    for path, name in ((puzzle, "suite.jsonl"), (result, "results.jsonl")):
        path.write_bytes((RELEASES / "0.3.0" / name).read_bytes().splitlines()[-1])
    written = json.loads(result.read_bytes())
    assert written["reason"] == written["proof"] is not None
    assert main(["check", str(puzzle), "--plan-file", str(result), "--json"]) == 0
    [check] = json_lines(capsys.readouterr().out)
    assert (check["verdict"], check["cost"]) == ("reached", written["cost"])


@pytest.mark.parametrize("release", ["0.2.0", "0.3.0"])
@pytest.mark.parametrize("kind", ["arithmetic", "states", "counting", "regression", "search"])
def test_certificates_are_still_accepted(release, kind):
    content = (RELEASES / release / "certificates" / f"{kind}.json").read_bytes()
    assert json.loads(content)["evidence"]["kind"] == kind
    assert checker.check(content).startswith(("the plan is optimal", "the puzzle has no plan"))


def test_a_key_with_both_formats_is_still_accepted(capsys):
    key = RELEASES / "0.3.0" / "key.jsonl"
    assert {line["format"] for line in json_lines(key.read_text(encoding="utf-8"))} == {1, 2}
    assert (checker.main([str(key)]), main(["check-certificate", str(key)])) == (0, 0)
    assert capsys.readouterr().out == "Accepted: 5 of 5 certificates hold.\n" * 2

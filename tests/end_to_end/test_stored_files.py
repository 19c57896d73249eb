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
    assert [case.key for case in read_suite(stored / "suite.jsonl")] == [run["puzzle_key"] for run in runs[:8:2]]


@pytest.mark.parametrize("name", ["suite.jsonl", "generated.jsonl"])
def test_every_key_of_every_puzzle_is_read(stored, name):
    lines = json_lines((stored / name).read_text(encoding="utf-8").replace('"_"', "null"))
    read = [(json.loads(json_line(puzzle_data(case.puzzle))), case.optimum) for case in read_suite(stored / name)]
    assert read == [(line["puzzle"], line.get("optimum")) for line in lines]


def test_a_stored_result_is_read_as_a_plan_for_its_puzzle(stored, capsys):
    result = stored / "wassail-bowl.result.json"
    assert main(["check", str(stored / "wassail-bowl.toml"), "--plan-file", str(result), "--json"]) == 0
    [check] = json_lines(capsys.readouterr().out)
    assert (check["verdict"], check["cost"]) == ("reached", json.loads(result.read_text())["cost"])


def test_results_keep_their_fields_and_answers(stored, capsys):
    main(["solve", str(stored / "suite.jsonl"), "--json"])
    written = json_lines((stored / "results.jsonl").read_text())
    for new, old in zip(json_lines(capsys.readouterr().out), written, strict=True):
        assert new.keys() >= old.keys()
        answer = {field: old[field] for field in ("format", "id", "status", "cost", "lower_bound")}
        assert restricted(new, answer) == answer


@pytest.mark.parametrize("kind", ["arithmetic", "states", "counting", "regression", "search"])
def test_certificates_are_still_accepted(kind):
    content = (RELEASES / "0.2.0" / "certificates" / f"{kind}.json").read_bytes()
    assert json.loads(content)["evidence"]["kind"] == kind
    assert checker.check(content).startswith(("the plan is optimal", "the puzzle has no plan"))

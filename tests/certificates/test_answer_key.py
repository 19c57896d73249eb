"""A file with one certificate a line: writing it from a batch, and checking it."""

import json
import os
from pathlib import Path

import pytest
from support import json_lines

import jugplan
from jugplan.certificates import checker
from jugplan.cli import answer_key, main

pytestmark = pytest.mark.slow

EASY = {"capacities": [4, 9], "goal": {"target": 6}}
LINES = [
    {"id": "../a\nb", "puzzle": EASY},
    {"id": 7, "puzzle": {"capacities": [4, 6], "goal": {"target": 3}}},
    {"capacities": [3, 5], "goal": {"target": 4}, "prices": {"*": 0.5}},
    {"id": 1e300, "puzzle": {"capacities": [3], "goal": {"target": 0}}},
]
IDS = ["../a\nb", 7, "line 3", "1E+300"]
SOLVE = ["solve", "batch.jsonl", "--certificate", "key.jsonl", "--json"]
KEY = Path("key.jsonl")


@pytest.fixture(autouse=True)
def batch(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    save("batch.jsonl", LINES)


def save(name, lines):
    Path(name).write_text("".join(json.dumps(line) + "\n" for line in lines))


def ids(path=KEY):
    return [line["id"] for line in json_lines(path.read_text())]


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_each_puzzle_gets_a_line_that_both_commands_accept(capsys, jobs):
    KEY.write_text("earlier")
    assert main([*SOLVE, "--jobs", jobs]) == 0
    assert [result["certified"] for result in json_lines(capsys.readouterr().out)] == [True] * 4
    assert (ids(), sorted(os.listdir())) == (IDS, ["batch.jsonl", "key.jsonl"])
    assert [line["format"] for line in json_lines(KEY.read_text())] == [2] * 4
    KEY.write_text(KEY.read_text() + "\n", encoding="utf-8-sig", newline="\r\n")
    assert (main(["check-certificate", "key.jsonl"]), checker.main(["key.jsonl"])) == (0, 0)
    assert capsys.readouterr().out == "Accepted: 4 of 4 certificates hold.\n" * 2


def test_each_line_that_fails_is_named(capsys):
    main(SOLVE)
    first, second, third, fourth = KEY.read_text().splitlines()
    KEY.write_text("\n".join([first.replace('"cost": 8', '"cost": 7'), second[:30], "", third, "[]", fourth, fourth]))
    capsys.readouterr()
    assert checker.main(["key.jsonl"]) == 1
    alone = capsys.readouterr().out
    assert (main(["check-certificate", "key.jsonl"]), capsys.readouterr().out) == (1, alone)
    places = [line.split(": ")[1] for line in alone.splitlines()]
    assert places == ['line 1, id "../a\\nb"', "line 2, id null", "line 5, id null", "3 of 6 certificates hold."]
    verdict = jugplan.check_certificate(KEY)
    assert (verdict.holds, [failure.line for failure in verdict.failures]) == (False, [1, 2, 5])


def test_a_line_that_reaches_a_limit_has_no_verdict_and_the_next_is_checked(capsys):
    claim = {"format": 1, "status": "unsolvable", "cost": None, "plan": None, "evidence": {"kind": "search"}}
    endless = {"capacities": [100003, 150001, 190027, 250007], "goal": {"levels": [1, 2, 3, 4]}}
    save(KEY, [claim | {"id": "endless", "puzzle": endless}, claim | {"id": 2, "puzzle": LINES[1]["puzzle"]}])
    assert main(["check-certificate", "key.jsonl", "--memory-limit", "40", "--json"]) == 3
    verdicts = json_lines(capsys.readouterr().out)
    assert [(each["line"], each["id"], each["holds"]) for each in verdicts] == [(1, "endless", None), (2, 2, True)]


def test_a_puzzle_with_no_certificate_is_named_and_the_others_are_kept(capsys):
    save("batch.jsonl", [LINES[0], {}, LINES[1]])
    assert main([*SOLVE, "--max-moves", "7"]) == 3
    assert capsys.readouterr().err.startswith('jugplan: line 1, id "../a\\nb" has no certificate, because')
    assert ids() == [7]


@pytest.mark.parametrize("content", ["", "{}"])
def test_with_no_certificate_at_all_nothing_is_replaced(content):
    KEY.write_text("earlier")
    Path("batch.jsonl").write_text(content)
    assert main(SOLVE) == 2
    assert (KEY.read_text(), sorted(os.listdir())) == ("earlier", ["batch.jsonl", "key.jsonl"])


@pytest.mark.parametrize("earlier", [False, True])
def test_an_interrupted_batch_keeps_its_certificates_and_the_earlier_file(capsys, monkeypatch, earlier):
    def interrupt_the_third(puzzle, *rest, **more):
        if puzzle.prices:
            on_disk.extend(ids(next(Path().glob("unfinished-*"), KEY)))
            raise KeyboardInterrupt
        return make_certificate(puzzle, *rest, **more)

    make_certificate, on_disk = answer_key.make_certificate, []
    monkeypatch.setattr(answer_key, "make_certificate", interrupt_the_third)
    if earlier:
        KEY.write_text("earlier")
    assert main(SOLVE) == 130
    kept = Path(capsys.readouterr().err.splitlines()[0].partition("so far are in ")[2])
    assert on_disk == ids(kept) == IDS[:2]
    assert KEY.read_text() == ("earlier" if earlier else kept.read_text())

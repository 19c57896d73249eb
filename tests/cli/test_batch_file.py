"""An incomplete result replaces no file, and `generate` replaces only its own."""

import json
import shutil
from itertools import islice
from pathlib import Path

import pytest
from in_process import run
from support import ROOT, json_lines

from jugplan import Result
from jugplan.cli.commands import solve
from jugplan.questions import generate

pytestmark = pytest.mark.slow

GOOD = [json.dumps({"capacities": [3, 5], "goal": {"target": target}}) for target in (2, 3, 5)]
SET = Path("set.jsonl")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "output", "headings"),
    [
        ("solve q.jsonl --certificate key.jsonl", "key.jsonl", 0),
        ("export q.jsonl --horizon 2 -o out", "out/index.csv", 1),
    ],
)
def test_a_batch_that_partly_fails_is_kept_beside_every_earlier_result(arguments, output, headings):
    output = Path(output)
    places = [output, *(output.with_name(f"unfinished-{number}-{output.name}") for number in (1, 2))]
    for good, place in zip((3, 2, 1), places, strict=True):
        Path("q.jsonl").write_text("\n".join(GOOD[:good] + ["{typo"] * (3 - good)))
        done = run(*arguments.split())
        assert done.returncode == (0 if good == 3 else 2)
        assert (f"so far are in {place.resolve()}\n" in done.stderr) == (good < 3)
    assert [len(place.read_text().splitlines()) - headings for place in places] == [3, 2, 1]


def test_the_page_of_an_unproved_plan_replaces_no_page(monkeypatch):
    def cut_short(puzzle, **_):
        return Result(
            status="feasible", plan=(puzzle.moves[1],), cost=1, lower_bound=0, puzzle=puzzle, reason="a limit"
        )

    Path("page.html").write_text("earlier")
    monkeypatch.setattr(solve, "solve_puzzle", cut_short)
    done = run("solve", 3, 5, "--target", 5, "--html", "page.html", "--json")
    assert (done.returncode, Path("page.html").read_text()) == (3, "earlier")
    assert "page.html was not replaced" in done.stderr
    assert "<html" in Path("unfinished-1-page.html").read_text()


def test_generate_keeps_its_puzzles_when_it_gives_up(monkeypatch):
    monkeypatch.setattr(generate, "_PATIENCE", 100_000)
    for place in (SET, Path("unfinished-1-set.jsonl")):
        done = run("generate", "--count", 4, "--jugs", 2, "--capacity", "2..3", "-o", SET)
        assert (done.returncode, len(json_lines(place.read_text()))) == (3, 3)
        assert f"so far are in {place.resolve()}\n" in done.stderr
    assert run("generate", "--count", 1, "-o", SET).returncode == 0
    assert len(json_lines(SET.read_text())) == 1


@pytest.mark.parametrize(("event", "code"), [("Ctrl-C", 130), ("edit", 2)])
def test_generate_loses_nothing_to_ctrl_c_or_to_an_edit_during_the_work(monkeypatch, event, code):
    def two_and_then(request, real=generate.generate):
        yield from islice(real(request), 2)
        if event == "Ctrl-C":
            raise KeyboardInterrupt
        SET.write_text("my notes")

    run("generate", "-o", SET)
    earlier = SET.read_text()
    monkeypatch.setattr(generate, "generate", two_and_then)
    assert run("generate", "-o", SET).returncode == code
    assert SET.read_text() == (earlier if event == "Ctrl-C" else "my notes")
    assert len(json_lines(Path("unfinished-1-set.jsonl").read_text())) == 2


def is_refused(path):
    before = path.read_bytes()
    done = run("generate", "--count", 1, "--seed", 9, "-o", path)
    return done.returncode == 2 and "generate did not write it" in done.stderr and path.read_bytes() == before


@pytest.mark.parametrize(
    "content", [b"capacities = [4, 9]\n[goal]\ntarget = 6", GOOD[0].encode(), GOOD[0].encode("utf-16"), b"7", b"notes"]
)
def test_generate_spares_what_a_user_typed(content):
    SET.write_bytes(content)
    assert is_refused(SET)


@pytest.mark.parametrize("sample", ["stored/0.1.0/generated.jsonl", "questions/generated_by_0.3.0.jsonl"])
def test_generate_replaces_what_an_older_version_generated(sample):
    shutil.copyfile(ROOT / "tests" / sample, SET)
    assert run("generate", "--count", 1, "-o", SET).returncode == 0
    assert len(json_lines(SET.read_text())) == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"target": 10', '"target": 9'),
        ('"target": 27', '"target": 26'),
        ("target-0-2", "quiz"),
        ('"goal"', '"names": ["a", "b", "c"], "goal"'),
        ('"optimum"', '"note": "hard", "optimum"'),
    ],
)
def test_an_edit_to_a_file_with_no_checksum_is_noticed(old, new):
    SET.write_text((ROOT / "tests/stored/0.1.0/generated.jsonl").read_text().replace(old, new))
    assert is_refused(SET)


def test_the_checksum_shows_an_edit_that_leaves_every_line_sound():
    run("generate", "--count", 2, "-o", SET)
    SET.write_text(SET.read_text().splitlines(keepends=True)[0])
    assert is_refused(SET)

"""No command loses a file."""

import os
import re
import shutil
import stat
import subprocess
import tempfile
from pathlib import Path

import pytest
from support import COMMAND, ROOT, needs_posix

import jugplan
from jugplan import Goal, InputError, Puzzle
from jugplan.cli import main
from jugplan.formats.output import replacing, replacing_own

PUZZLE = Puzzle([3, 5], Goal(target=4))
FLAGS = "3 5 --target 4"
PLUGIN = "--encoding mine.py:MyEncoding"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "examples" / "my_encoding.py", "mine.py")
    Path("helper.py").write_text("# mine.py could import this")
    Path("puzzle.json").write_text('{"capacities": [3, 5], "goal": {"target": 4}}')


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def refusal(capsys, command):
    before = contents()
    assert main(command.split()) == 2
    out, errors = capsys.readouterr()
    assert (out, contents()) == ("", before)
    return errors


@pytest.mark.parametrize("link", [os.link, pytest.param(os.symlink, marks=needs_posix)])
@pytest.mark.parametrize(
    ("command", "source", "output"),
    [
        (f"export {FLAGS} --horizon 6 {PLUGIN} -o out", "mine.py", "out"),
        (f"export {FLAGS} --horizon 6 {PLUGIN} -o mine.py", "mine.py", "unused"),
        (f"solve {FLAGS} {PLUGIN} --html out", "mine.py", "out"),
        (f"solve {FLAGS} {PLUGIN} --html out", "helper.py", "out"),
        (f"solve {FLAGS} {PLUGIN} --proof .", "mine.py", "formula.cnf"),
        ("solve puzzle.json --proof .", "puzzle.json", "proof.drat"),
        ("solve puzzle.json --html out", "puzzle.json", "out"),
        ("explore puzzle.json --svg out", "puzzle.json", "out"),
        ("export puzzle.json --horizon 6 -o out", "puzzle.json", "out"),
    ],
)
def test_no_output_replaces_an_input(capsys, link, command, source, output):
    link(source, output)
    assert "also an input" in refusal(capsys, command)


def test_nor_the_file_on_standard_input():
    before = contents()
    with open("puzzle.json") as source:
        done = subprocess.run([*COMMAND, "explore", "-", "--svg", "puzzle.json"], stdin=source, capture_output=True)
    assert (done.returncode, contents()) == (2, before)


def test_python_spares_the_plug_in_too():
    with pytest.raises(InputError, match="also an input"):
        jugplan.export(PUZZLE, "dimacs", "mine.py", horizon=6, encoding="mine.py:MyEncoding")


@pytest.mark.parametrize("name", ["formula.cnf", "proof.drat"])
def test_a_proof_replaces_only_an_earlier_proof(capsys, name):
    Path(name).write_text("my own")
    assert f"{name}: would be replaced" in refusal(capsys, f"solve {FLAGS} --proof .")


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (f"solve {FLAGS} --proof .", "formula.cnf"),
        (f"solve {FLAGS} --proof .", "proof.drat"),
        (f"export {FLAGS} -o p.pddl", "p-domain.pddl"),
    ],
)
def test_a_file_that_jugplan_named_is_replaced_only_while_it_is_unchanged(capsys, command, name):
    assert main(command.split()) == 0
    first = Path(name).read_bytes()
    assert main(command.replace("3 5", "3 5 7").split()) == 0
    assert Path(name).read_bytes() != first
    capsys.readouterr()
    Path(name).write_bytes(Path(name).read_bytes() + b"\n")
    assert f"{name}: would be replaced" in refusal(capsys, command)


def test_an_edit_during_the_work_is_kept():
    with replacing_own(Path("ours")):
        pass
    with pytest.raises(InputError, match="has been edited"), replacing_own(Path("ours")):
        Path("ours").write_text("my notes")
    assert Path("ours").read_text() == "my notes"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.toml", b"# Mine\ncapacities = [4, 9]\n[goal]\ntarget = 6"),
        ("a.json", b'\xef\xbb\xbf{"Capacities" : [4, 9]}'),
        ("a.jsonl", b'oops\n{"id": "evidence", "puzzle": {"capacities": [4, 9]}}\n'),
        ("mistaken.json", b"{'capacities': [4, 9],, }"),
        ("no-suffix", '{"capacities": [4, 9]}'.encode("utf-16")),
    ],
)
@pytest.mark.parametrize("command", ["solve --html", "solve --certificate", "explore --svg", "export --format pddl -o"])
def test_no_output_replaces_a_puzzle(capsys, command, name, content):
    Path(name).write_bytes(content)
    assert f"{name}: holds a puzzle" in refusal(capsys, f"{command} {name} puzzle.json")


def test_python_spares_a_puzzle_too():
    with pytest.raises(InputError, match="holds a puzzle"):
        jugplan.export(PUZZLE, "pddl", "puzzle.json")
    with pytest.raises(InputError, match="holds a puzzle"):
        jugplan.write_certificate(PUZZLE, jugplan.solve(PUZZLE), "puzzle.json")


@pytest.mark.parametrize(
    "command",
    [
        f"solve {FLAGS} --html",
        f"solve {FLAGS} --certificate",
        f"explore {FLAGS} --svg",
        f"export {FLAGS} --horizon 2 -o",
        f"export {FLAGS} --format pddl -o",
        "generate --count 1 -o",
    ],
)
def test_output_that_states_its_puzzle_can_be_written_again(command):
    assert [main([*command.split(), "out"]) for _ in range(2)] == [0, 0]


def test_a_long_certificate_is_not_taken_for_a_puzzle():
    text = (ROOT / "tests/stored/0.2.0/certificates/counting.json").read_text()
    Path("long.json").write_text(text.replace('"plan": [', '"plan": [' + '"fill 0", ' * 300_000))
    assert main(f"solve {FLAGS} --certificate long.json".split()) == 0
    assert Path("long.json").stat().st_size < 1000


def test_a_proof_that_is_not_written_is_a_failure_and_the_old_one_is_pointed_out(capsys):
    assert [main(f"solve {FLAGS} --encoding sat-binary --proof out".split()) for _ in range(2)] == [0, 0]
    assert "earlier run" not in capsys.readouterr().err
    before = contents()
    for flags, code in [("3 5 --target 3 --minimize drawn", 3), ("2 4 --target 1", 1), ("3 5 --target 0", 0)]:
        assert main(f"solve {flags} --proof out".split()) == code
        assert "The files in out are from an earlier run" in capsys.readouterr().err
    assert contents() == before


@needs_posix
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "link"])
@pytest.mark.parametrize("command", ["generate --count 1", f"export {FLAGS} --format pddl"])
def test_standard_output_by_name_appends_where_the_shell_would(command, name):
    os.symlink("/dev/stdout", "link")
    Path("log").write_text("earlier\n")
    with open("log", "a") as log:
        subprocess.run([*COMMAND, *command.split(), "-o", name], stdout=log, check=True)
    assert re.match(r"earlier\n.*puzzle", Path("log").read_text(), re.DOTALL)


@needs_posix
def test_a_private_file_stays_private_while_it_is_rewritten():
    Path("private").touch(0o600)
    with replacing("private") as scratch:
        assert stat.S_IMODE(scratch.stat().st_mode) == 0o600
    with replacing("new"):
        pass
    assert stat.S_IMODE(os.stat("private").st_mode) == 0o600
    assert os.stat("new").st_mode == os.stat("puzzle.json").st_mode


@pytest.mark.skipif(not os.access("/dev/shm", os.W_OK), reason="there is no /dev/shm")
def test_a_regular_file_under_dev_gets_its_domain():
    with tempfile.TemporaryDirectory(dir="/dev/shm") as shared:
        jugplan.export(PUZZLE, "pddl", Path(shared, "p.pddl"))
        assert sorted(os.listdir(shared)) == [".jugplan-checksums", "p-domain.pddl", "p.pddl"]


@pytest.mark.parametrize("suffix", [".wcnf", ".lp", ".MPS", ".opb", ".cnf.gz"])
def test_the_suffix_of_another_format_is_refused(capsys, suffix):
    assert "give --format" in refusal(capsys, f"export {FLAGS} --horizon 6 -o x{suffix}")
    assert main(f"export {FLAGS} --format pddl -o x{suffix}".split()) == 0

"""A full disk, a closed pipe, and signals while a file is being written."""

import json
import os
import signal
import subprocess

import pytest
from planting import EASY, GUARD, arrival, finish, outcome, plugin, started, stuck
from support import COMMAND, ROOT, SIGHUP, needs_linux, needs_posix

from jugplan import InputError
from jugplan.formats.output import replacing, replacing_own

pytestmark = pytest.mark.slow

QUICK = [*EASY, "--encoding", "sat-binary"]
LONG = ["solve", 20003, 20001, "--target", 10001, "--cross-check", "off"]
EXPORT = ["export", *EASY[1:], "--horizon", 8]
WRITERS = {
    "dimacs": [*EXPORT, "-o"],
    "pddl": [*EXPORT, "--format", "pddl", "-o"],
    "html": [*QUICK, "--html"],
    "generate": ["generate", "--count", 5, "--optimum", "12..", "-o"],
}


@pytest.fixture(autouse=True)
def no_bytecode(monkeypatch):
    """On the small disk, Python would leave truncated bytecode files for the other tests to trip over."""
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")


def small_disk():
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))


@needs_linux
@pytest.mark.parametrize("arguments", [["--help"], QUICK, [*QUICK, "--json"], EXPORT, ["generate"]])
def test_a_full_standard_output_is_a_fault(arguments):
    with open("/dev/full", "w") as full:
        assert outcome(*arguments, stdout=full) == (4, None, "jugplan: output: no space left on device\n")


@needs_posix
def test_standard_output_that_fills_up_midway_is_a_fault(tmp_path):
    with open(tmp_path / "out", "w") as file:
        assert outcome(*QUICK, stdout=file, preexec_fn=small_disk) == (4, None, "jugplan: output: file too large\n")


@needs_linux
def test_a_full_standard_error_does_not_change_the_exit_code():
    with open("/dev/full", "w") as full:
        assert outcome("solve", "nonsense", stderr=full)[0] == 2
        assert outcome(*QUICK, stdout=full, stderr=full)[0] == 4


@needs_posix
def test_closed_standard_streams(tmp_path):
    assert outcome(*QUICK, preexec_fn=lambda: os.close(1)) == (4, "", "jugplan: output: standard output is closed\n")
    noisy = plugin(tmp_path, "os.write(1, b'noise')")
    code, out, _ = outcome(*EASY, "--json", "--encoding", noisy, preexec_fn=lambda: os.close(2))
    assert (code, json.loads(out)["cost"]) == (0, 8)


@needs_posix
@pytest.mark.parametrize("writer", WRITERS)
def test_a_full_disk_spares_the_old_file(tmp_path, writer):
    old = (ROOT / "tests/questions/generated_by_0.3.0.jsonl").read_text() if writer == "generate" else "good"
    (tmp_path / "old").write_text(old)
    code, _, errors = outcome(*WRITERS[writer], "old", cwd=tmp_path, preexec_fn=small_disk)
    assert (code, errors.count("\n")) == (4, 1)
    assert errors.startswith("jugplan: old")
    assert errors.endswith(": file too large\n")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"old": old}


@needs_posix
def test_a_full_disk_leaves_the_whole_lines_of_a_batch(tmp_path):
    code, _, errors = outcome("generate", "--optimum", 1, "-o", "set.jsonl", cwd=tmp_path, preexec_fn=small_disk)
    assert (code, "so far are in" in errors) == (4, True)
    assert json.loads((tmp_path / "set.jsonl").read_text())["optimum"] == 1


@needs_linux
@pytest.mark.parametrize("writer", WRITERS)
def test_a_full_device_is_named(writer):
    assert outcome(*WRITERS[writer], "/dev/full")[::2] == (4, "jugplan: /dev/full: no space left on device\n")


@needs_posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, SIGHUP])
def test_a_signal_spares_the_old_file_and_leaves_no_scratch(tmp_path, number):
    folder = tmp_path / "out"
    folder.mkdir()
    (folder / "old").write_text("good")
    arguments = *EXPORT, "-o", folder / "old", "--encoding", stuck(tmp_path, "building")
    with started(*arguments, env=os.environ | {"TMPDIR": str(folder)}) as process:
        arrival(tmp_path)
        process.send_signal(number)
        assert finish(process)[0] == 128 + number
    assert {file.name: file.read_text() for file in folder.iterdir()} == {"old": "good"}


@needs_posix
@pytest.mark.parametrize("arguments", [LONG, [*LONG, "--json"], ["generate", "--count", 1000]])
def test_a_closed_pipe_ends_the_command_in_silence(arguments):
    with started(*arguments) as process:
        assert process.stdout.read(1)
        process.stdout.close()
        assert (process.wait(GUARD), process.stderr.read()) == (141, "")


@needs_posix
def test_ctrl_c_ends_a_command_whose_reader_has_stalled():
    with started(*LONG) as process:
        assert process.stdout.read(1)
        process.send_signal(signal.SIGINT)
        assert (process.wait(GUARD), process.stderr.read()) == (130, "jugplan: interrupted\n")


@needs_posix
def test_a_redirected_dev_stdout_is_written_and_not_replaced(tmp_path):
    with open(tmp_path / "out", "w+") as file:
        subprocess.run([*COMMAND, "generate", "--count", "1", "-o", "/dev/stdout"], stdout=file, timeout=GUARD)
        file.seek(0)
        assert "puzzle" in json.load(file)


@needs_posix
@pytest.mark.parametrize("name", ["loop", "x" * 300, "absent/file"])
def test_a_path_that_cannot_be_written_is_bad_input(tmp_path, name):
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(InputError, match="cannot be written"), replacing(tmp_path / name):
        pass


@needs_posix
def test_a_full_disk_spares_an_old_proof_and_the_answer_is_still_given(tmp_path):
    old = {"formula.cnf": "old", "proof.drat": "good"}
    for name, text in old.items():
        with replacing_own(tmp_path / name) as scratch:
            scratch.write_text(text)
    old[".jugplan-checksums"] = (tmp_path / ".jugplan-checksums").read_text()
    code, out, errors = outcome(*QUICK, "--json", "--proof", tmp_path, preexec_fn=small_disk)
    assert (code, json.loads(out)["cost"], errors.count("\n")) == (4, 8, 1)
    assert errors.endswith(": file too large\n")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == old


def test_a_proof_cut_short_in_the_temporary_folder_is_not_passed_off_as_whole(monkeypatch):
    from pysat.solvers import Solver

    from jugplan import Goal, Options, Puzzle
    from jugplan.encodings.sat_binary import SatBinary
    from jugplan.solving.unrolling import Unrolling

    unrolling = Unrolling(Puzzle([4, 9], Goal(target=6)).task, SatBinary, Options(prune=["no-ops"]))
    unrolling.builder.clause(unrolling.at_most(7))
    whole = unrolling.builder.refutation("cadical195")
    monkeypatch.setattr(Solver, "get_proof", lambda _: whole[: len(whole) // 2])
    with pytest.raises(OSError, match="no room"):
        unrolling.builder.refutation("cadical195")

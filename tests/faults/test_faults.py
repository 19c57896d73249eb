"""Workers that die or hang, and signals to the command."""

import json
import os
import random
import signal
import subprocess
import sys

import psutil
import pytest
from planting import EASY, ENDLESS, arrival, finish, gone, outcome, plugin, script, started, stuck, until
from support import SIGKILL, json_lines, needs_linux, needs_posix

import jugplan
from jugplan import Fault, Goal, InputError, Puzzle
from jugplan.runtime.workers import GREETING

pytestmark = pytest.mark.slow

PLACES = ["building", "cadical", "cpsat"]
PUZZLE = Puzzle([4, 9], Goal(target=6))


@needs_posix
@pytest.mark.parametrize("number", [SIGKILL, signal.SIGTERM])
def test_a_killed_solver_gives_unknown_with_its_bound(tmp_path, number):
    with started(*EASY, "--json", "--encoding", stuck(tmp_path, "cadical")) as process:
        arrival(tmp_path).send_signal(number)
        code, out, errors = finish(process)
    result = json.loads(out)
    assert (code, errors, result["status"], result["lower_bound"]) == (3, "", "unknown", 8)
    assert "the solver's process was killed" in result["reason"]


@needs_posix
def test_a_dead_named_encoding_does_not_wait_for_a_search_that_cannot_help(tmp_path):
    encoding = plugin(tmp_path, "os.kill(os.getpid(), signal.SIGKILL)")
    result = jugplan.solve(Puzzle([1000003, 1000033, 1000037, 1000039], Goal(target=3000)), encoding=encoding)
    assert result.reason == "the solver's process was killed, perhaps for lack of memory"


@needs_linux
def test_a_killed_search_is_not_taken_for_unsolvable(tmp_path):
    go = tmp_path / "go"
    encoding = plugin(tmp_path, f"arrive()\nwhile not os.path.exists({str(go)!r}): pass")
    flags = ["--no-bounds", "--max-moves", 1, "--json", "--encoding", encoding]
    with started(*ENDLESS[:7], *flags) as process:
        solver = arrival(tmp_path)
        (search,) = set(psutil.Process(process.pid).children()) - {solver}
        search.kill()
        go.touch()
        code, out, errors = finish(process)
    result = json.loads(out)
    assert (code, errors, result["status"], result["cross_check"]) == (3, "", "unknown", "unfinished")
    assert "the search's process was killed" in result["reason"]


@needs_posix
def test_the_search_answers_for_a_killed_default_solver():
    source = """
        def kill_the_solver(progress):
            for worker in psutil.Process().children():
                worker.kill()
        result = jugplan.solve(EASY, on_progress=kill_the_solver)
        print(result.status, result.cost, result.found_by, result.cross_check)
    """
    assert script(source) == "optimal 8 bfs unfinished\n"


@pytest.mark.parametrize(
    ("action", "reason"),
    [
        ("hoard = b'x' * 400_000_000; time.sleep(600)", "the memory limit of 200 MB was reached"),
        ("bytearray(2**60)", "the solver ran out of memory"),
    ],
)
def test_a_solver_out_of_memory_gives_unknown(tmp_path, action, reason):
    code, out, errors = outcome(*EASY, "--json", "--memory-limit", 200, "--encoding", plugin(tmp_path, action))
    assert (code, errors, json.loads(out)["status"], json.loads(out)["reason"]) == (3, "", "unknown", reason)


def test_a_search_out_of_memory_is_not_taken_for_unsolvable():
    puzzle = Puzzle([1009, 1013, 1019, 1021, 1031], Goal(target=500), forbid=[[1, 1, 1, 1, 1]])
    result = jugplan.solve(puzzle, encoding="sat-binary", bounds=False, max_moves=0, memory_limit=120)
    assert (result.status, result.cross_check) == ("unknown", "unfinished")
    assert "the memory limit of 120 MB was reached" in result.reason


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        pytest.param("os.abort()", signal.strsignal(signal.SIGABRT), marks=needs_posix),
        pytest.param("import ctypes; ctypes.string_at(0)", signal.strsignal(signal.SIGSEGV), marks=needs_posix),
        ("sys.exit(0)", "exit code 0"),
        pytest.param("os.fork() or time.sleep(600); os._exit(1)", "exit code 1", marks=needs_posix),
    ],
)
def test_a_solver_that_aborts_is_a_fault(tmp_path, action, cause):
    message = f"jugplan: internal fault: the solver's process crashed ({cause})\n"
    assert outcome(*EASY, "--encoding", plugin(tmp_path, action), cwd=tmp_path) == (4, "", message)


def test_a_plugins_own_exception_class_reaches_the_caller(tmp_path):
    action = "import jugplan\nclass Mine(jugplan.InputError): pass\nraise Mine('not for me')"
    with pytest.raises(InputError, match="not for me"):
        jugplan.solve(PUZZLE, encoding=plugin(tmp_path, action))


def test_a_plugin_that_prints_and_reads_disturbs_nothing(tmp_path):
    code, out, errors = outcome(*EASY, "--json", "--encoding", plugin(tmp_path, "print('read', len(sys.stdin.read()))"))
    assert (code, json.loads(out)["cost"], set(errors.splitlines())) == (0, 8, {"read 0"})


def test_a_worker_that_cannot_start_is_a_fault(tmp_path, monkeypatch):
    for name in ("executable", "_base_executable"):
        monkeypatch.setattr(sys, name, str(tmp_path / "absent"))
    with pytest.raises(Fault, match="no worker process could be started"):
        jugplan.solve(PUZZLE, encoding=plugin(tmp_path, "pass"))


@needs_posix
def test_a_worker_that_talks_nonsense_is_a_fault(tmp_path, monkeypatch):
    _pose_as_python(tmp_path, monkeypatch, f'echo "{GREETING.decode()}?? welcome"; exec sleep 600')
    with pytest.raises(Fault, match="reply could not be read"):
        jugplan.solve(PUZZLE, encoding=plugin(tmp_path, "pass"))


@needs_posix
def test_the_time_limit_holds_when_a_worker_never_reads_a_large_job(tmp_path, monkeypatch):
    _pose_as_python(tmp_path, monkeypatch, "exec sleep 100")
    rng = random.Random(0)
    forbid = [[rng.randrange(10**15) for _ in range(64)] for _ in range(500)]
    puzzle = Puzzle(range(10**15 - 64, 10**15), Goal(target=12345), forbid=forbid)
    result = jugplan.solve(puzzle, encoding=plugin(tmp_path, "pass"), time_limit=0.3, cross_check="off")
    assert (result.status, result.reason) == ("unknown", "the time limit of 0.3 s was reached")
    assert result.seconds < 90


def _pose_as_python(folder, monkeypatch, commands):
    (folder / "python").write_text(f"#!/bin/sh\n{commands}\n")
    (folder / "python").chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(folder / "python"))


@pytest.mark.parametrize("place", PLACES)
def test_the_time_limit_ends_a_stuck_solver(tmp_path, place):
    code, out, errors = outcome(*EASY, "--json", "--time-limit", 1.5, "--encoding", stuck(tmp_path, place))
    assert (code, errors, json.loads(out)["reason"]) == (3, "", "the time limit of 1.5 s was reached")


@needs_linux
@pytest.mark.parametrize("place", PLACES)
def test_ctrl_c_ends_the_command_and_its_workers(tmp_path, place):
    with started(*ENDLESS, "--encoding", stuck(tmp_path, place)) as process:
        arrival(tmp_path)
        workers = psutil.Process(process.pid).children()
        os.killpg(process.pid, signal.SIGINT)
        assert finish(process) == (130, "", "jugplan: interrupted\n")
    assert len(workers) == 2
    assert all(map(gone, workers))


@needs_posix
def test_more_ctrl_cs_do_not_spoil_the_cleaning_up(tmp_path):
    export = ["export", *EASY[1:], "--horizon", 8, "-o", tmp_path / "out.cnf"]
    with started(*export, "--encoding", stuck(tmp_path, "building")) as process:
        worker = arrival(tmp_path)
        while process.poll() is None:
            process.send_signal(signal.SIGINT)
        code, out, errors = finish(process)
    assert (out, errors) == ("", "jugplan: interrupted\n")
    assert code in (130, -signal.SIGINT)  # A shell shows both as 130.
    assert gone(worker)
    assert os.listdir(tmp_path) == ["planted.py"]


@pytest.mark.parametrize("module", ["click", "jugplan.runtime.runner", "psutil"])
def test_ctrl_c_during_the_imports(module):
    source = f"""
import os, signal, sys
sys.addaudithook(lambda event, values: event == "import" and values[0] == {module!r} and signal.raise_signal(2))
from jugplan.cli import main
sys.exit(main())
"""
    assert outcome(*ENDLESS, command=[sys.executable, "-P", "-c", source]) == (130, "", "jugplan: interrupted\n")


@needs_posix
def test_an_ignored_hangup_stays_ignored(tmp_path):
    go = tmp_path / "go"
    encoding = plugin(tmp_path, f"arrive()\nwhile not os.path.exists({str(go)!r}): pass")
    command = ["nohup", sys.executable, "-P", "-m", "jugplan"]
    with started(*EASY, "--encoding", encoding, command=command, stdin=subprocess.DEVNULL) as process:
        arrival(tmp_path)
        process.send_signal(signal.SIGHUP)
        go.touch()
        assert finish(process)[0] == 0


def test_the_api_works_on_after_ctrl_c(tmp_path):
    source = """
        def interrupt(progress):
            if any(name.startswith("arrived") for name in os.listdir()):
                signal.raise_signal(signal.SIGINT)
        try:
            jugplan.solve(EASY, encoding=sys.argv[1], on_progress=interrupt)
        except KeyboardInterrupt:
            print(psutil.Process().children(), threading.active_count())
        print(jugplan.solve(EASY, encoding="sat-binary").cost)
    """
    assert script(source, stuck(tmp_path, "cadical"), cwd=tmp_path) == "[] 1\n8\n"


@needs_posix
def test_ctrl_c_while_a_worker_starts_leaves_no_process():
    source = """
        import time
        def interrupt(event, values):
            if event == "subprocess.Popen":
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
                time.sleep(0.1)
        sys.addaudithook(interrupt)
        try:
            jugplan.solve(EASY)
        except KeyboardInterrupt:
            for thread in set(threading.enumerate()) - {threading.main_thread()}:
                thread.join()
            print(psutil.Process().children())
    """
    assert script(source) == "[]\n"


@needs_linux
@pytest.mark.parametrize("place", ["cadical", "cpsat"])
@pytest.mark.parametrize(
    ("number", "code", "message"),
    [
        (SIGKILL, -9, ""),
        (signal.SIGTERM, 143, "jugplan: terminated\n"),
    ],
)
def test_workers_die_with_a_killed_parent(tmp_path, place, number, code, message):
    with started(*ENDLESS, "--encoding", stuck(tmp_path, place)) as process:
        arrival(tmp_path)
        workers = psutil.Process(process.pid).children()
        process.send_signal(number)
        assert finish(process) == (code, "", message)
    assert len(workers) == 2
    until(lambda: all(map(gone, workers)))


@needs_posix
def test_a_program_that_a_plugin_started_ends_with_its_worker(tmp_path):
    action = (
        "program = subprocess.Popen([sys.executable, '-c', 'while True: pass'])\narrive(program.pid)\nprogram.wait()"
    )
    with started(*EASY, "--encoding", plugin(tmp_path, action)) as process:
        program = arrival(tmp_path)
        try:
            process.send_signal(signal.SIGINT)
            assert finish(process)[0] == 130
            until(lambda: gone(program))
        finally:
            if not gone(program):
                program.kill()


def _batch(folder, action):
    """Three puzzles, of which the second meets the fault."""
    lines = (json.dumps({"capacities": pair, "goal": {"target": 1}}) for pair in ([2, 3], [5, 7], [3, 4]))
    (folder / "batch.jsonl").write_text("\n".join(lines))
    fault = f"""
        level = self.level
        def faulty(capacity, label):
            if capacity == 7:
                {action}
            return level(capacity, label)
        self.level = faulty
    """
    return "solve", folder / "batch.jsonl", "--json", "--encoding", plugin(folder, fault)


@pytest.mark.parametrize(
    ("action", "status", "expected"),
    [("os.abort()", "error", 4), pytest.param("os.kill(os.getpid(), 9)", "unknown", 3, marks=needs_posix)],
)
def test_a_batch_goes_on_after_a_worker_dies(tmp_path, action, status, expected):
    code, out, errors = outcome(*_batch(tmp_path, action), cwd=tmp_path)
    assert (code, errors) == (expected, "")
    assert [line["status"] for line in json_lines(out)] == ["optimal", status, "optimal"]


@needs_posix
@pytest.mark.parametrize("number", [signal.SIGINT, SIGKILL])
def test_a_stopped_batch_keeps_its_answers(tmp_path, number):
    with started(*_batch(tmp_path, "arrive(); all(itertools.count(1))")) as process:
        arrival(tmp_path)
        process.send_signal(number)
        assert [line["cost"] for line in json_lines(finish(process)[1])] == [2]

"""The runner, and the workers in the places where people run them."""

import json
import os
import signal
import sys
from functools import partial
from itertools import count, islice
from pathlib import Path

import psutil
import pytest
from planting import ENDLESS, GUARD, arrival, finish, gone, outcome, started, stuck, until
from support import json_lines, needs_linux, needs_posix, run

import jugplan
from jugplan.model import Budget, LimitReached
from jugplan.runtime.runner import Job, stream

pytestmark = pytest.mark.slow

SOLVE = "print(jugplan.solve(jugplan.Puzzle([4, 9], jugplan.Goal(target=6)), encoding='sat-binary').cost)"


def test_a_job_stopped_midway_sends_nothing_to_the_next():
    for first in range(0, 3000, 100):
        items = stream(Job("counter", partial(count, first)), Budget(GUARD, 3500))
        wanted = first // 100 % 3 + 1
        assert list(islice(items, wanted)) == list(range(first, first + wanted))
        items.close()


def test_a_share_of_a_budget_names_the_users_limit():
    with pytest.raises(LimitReached, match="the time limit of 50 s was reached"):
        list(stream(Job("counter", partial(count)), Budget(50, 3500).share(1 / 1000)))


def test_workers_find_a_jugplan_that_was_imported_through_sys_path():
    # Without `site`, an installed jugplan can be found only by the path that the script sets.
    paths = [str(Path(jugplan.__file__).parent.parent), *sys.path]
    source = f"import sys; sys.path += {paths!r}; import jugplan; sys.executable = sys._base_executable; {SOLVE}"
    assert outcome(command=[sys.executable, "-P", "-S", "-c", source]) == (0, "8\n", "")


@pytest.mark.parametrize("flush", [True, False])
def test_workers_survive_a_python_that_prints_as_it_starts(tmp_path, flush):
    (tmp_path / "sitecustomize.py").write_text(f"print('welcome', end=' ', flush={flush})")
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "PYTHONUNBUFFERED": ""}
    command = [sys.executable, "-P", "-c", f"import jugplan; {SOLVE}"]
    assert outcome(command=command, env=environment) == (0, "welcome 8\n", "")


@needs_linux
def test_ctrl_z_suspends_the_workers_too(tmp_path):
    # The system ignores Ctrl-Z unless the command has a parent in its own session, as it has under a shell.
    shell = "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:], process_group=0))"
    command = [sys.executable, "-c", shell, sys.executable, "-P", "-m", "jugplan"]
    with started(*ENDLESS, "--encoding", stuck(tmp_path, "cadical"), command=command) as process:
        parent = arrival(tmp_path).parent()
        try:
            everyone = [parent, *parent.children()]
            for _ in range(2):
                parent.send_signal(signal.SIGTSTP)
                until(lambda: all(each.status() == psutil.STATUS_STOPPED for each in everyone))
                parent.send_signal(signal.SIGCONT)
                until(lambda: all(each.status() != psutil.STATUS_STOPPED for each in everyone))
            parent.send_signal(signal.SIGINT)
            assert finish(process)[0] == 130
        finally:
            if not gone(parent):
                parent.kill()


@needs_posix
def test_a_worker_keeps_the_time_limit_while_its_parent_is_stopped(tmp_path):
    flags = ["--time-limit", 4, "--json", "--cross-check", "off", "--encoding", stuck(tmp_path, "cadical")]
    with started("solve", 4, 9, "--target", 6, *flags) as process:
        worker = arrival(tmp_path)
        process.send_signal(signal.SIGSTOP)
        until(lambda: gone(worker))
        process.send_signal(signal.SIGCONT)
        code, out, _ = finish(process)
    assert (code, json.loads(out)["reason"]) == (3, "the time limit of 4 s was reached")


def test_jobs_give_a_batch_the_same_answers_in_the_same_order():
    puzzles = [{"id": size, "puzzle": {"capacities": [size, 24], "goal": {"target": 1}}} for size in range(23, 0, -1)]
    lines = list(map(json.dumps, puzzles))
    batch = "\n".join([*lines[:5], "nonsense", *lines[5:]])
    one, three = (run("solve", "-", "--json", "--encoding", "sat-binary", "--jobs", n, stdin=batch) for n in (1, 3))
    assert one.returncode == three.returncode == 2
    first, second = (
        [(line["id"], line["status"], line["plan"]) for line in json_lines(d.stdout)] for d in (one, three)
    )
    assert first == second
    assert [line[0] for line in second] == [23, 22, 21, 20, 19, None, *range(18, 0, -1)]


@needs_posix
def test_ctrl_c_ends_all_the_jobs_of_a_batch(tmp_path):
    (tmp_path / "batch.jsonl").write_text('{"capacities": [4, 9], "goal": {"target": 6}}\n' * 5)
    flags = ["--jobs", 2, "--time-limit", 600, "--encoding", stuck(tmp_path, "building")]
    with started("solve", tmp_path / "batch.jsonl", *flags) as process:
        workers = [arrival(tmp_path), arrival(tmp_path)]
        process.send_signal(signal.SIGINT)
        assert finish(process) == (130, "", "jugplan: interrupted\n")
    assert all(map(gone, workers))

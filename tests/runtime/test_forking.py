"""Workers that are forked from a template."""

import os
import signal
import sys
import threading
import time
from functools import partial

import psutil
import pytest
from support import needs_linux

from jugplan.model import Budget, Fault
from jugplan.runtime.forking import template
from jugplan.runtime.runner import Job, ProcessRunner

pytestmark = pytest.mark.slow
loaded = []


def load():
    import numpy.random

    loaded.append(numpy.random)


def load_with_a_thread():
    load()
    threading.Thread(target=time.sleep, args=[600], daemon=True).start()


def look_around():
    found = {"pid": os.getpid(), "parent": os.getppid(), "loaded": len(loaded)}
    found["draw"] = loaded[0].random() if loaded else None
    loaded.append("what an earlier job left behind")
    yield found


def leave():
    yield os._exit(7)


def print_an_arrow():
    print("→")
    yield sys.stdout.encoding


def first_item(job, source):
    budget = Budget(60, 1000)
    with ProcessRunner(fresh=True, template=source) as runner:
        runner.start(Job("job", partial(job)), budget)
        return next(item for _, item in runner.events(budget) if item)


@needs_linux
def test_each_worker_starts_from_what_the_template_loaded_and_none_is_left():
    with template(load) as source:
        first, second = (first_item(look_around, source) for _ in range(2))
        with pytest.raises(Fault, match="exit code 7"):
            first_item(leave, source)
        assert not psutil.Process(first["parent"]).children()
    assert (first["loaded"], second["loaded"], first["parent"]) == (1, 1, second["parent"])
    assert first["pid"] != second["pid"]
    assert first["draw"] != second["draw"]
    assert not psutil.pid_exists(first["parent"])


def test_a_template_with_a_thread_is_not_forked():
    with template(load_with_a_thread) as source:
        found = first_item(look_around, source)
    assert (found["parent"], found["loaded"]) == (os.getpid(), 0)


@needs_linux
def test_workers_start_by_themselves_once_the_template_has_died():
    with template(load) as source:
        process = psutil.Process(first_item(look_around, source)["parent"])
        process.send_signal(signal.SIGKILL)
        assert first_item(look_around, source)["parent"] == os.getpid()


def test_there_is_no_template_on_other_systems(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with template(load) as source:
        assert source is None


def test_a_job_can_print_any_letter(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert first_item(print_an_arrow, None) == "utf-8"

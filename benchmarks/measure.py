"""Time a whole process, and watch the memory of it and its children."""

import contextlib
import json
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from typing import Any

import psutil

JUGPLAN = [sys.executable, "-P", "-m", "jugplan"]


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float
    output: str | None
    """None if the process was stopped at a limit."""


def measure(command: list[str], stdin: str = "", seconds: float = 70, megabytes: float = 4096) -> Measured:
    with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryFile("w+") as printed:
        given.write(stdin)
        given.seek(0)
        began, peak, next_sample = time.perf_counter(), 0.0, 0.0
        process = psutil.Popen(command, stdin=given, stdout=printed, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            elapsed = time.perf_counter() - began
            # A sample reads every process on the machine, and more of them would take a core from the contender.
            with contextlib.suppress(psutil.NoSuchProcess):
                if elapsed >= next_sample:
                    next_sample, family = elapsed + 0.1, [process, *process.children(recursive=True)]
                    peak = max(peak, sum(member.memory_info().rss for member in family) / 2**20)
                if elapsed > seconds or peak > megabytes:
                    for member in family:
                        member.kill()
                    process.wait()
                    return Measured(elapsed, peak, None)
            time.sleep(min(0.001 + elapsed / 50, 0.02))  # Keeps the error of a time within about 2%.
        elapsed = time.perf_counter() - began
        printed.seek(0)
        return Measured(elapsed, peak, printed.read())


def run_jugplan(puzzle: dict[str, Any], *flags: str) -> tuple[Measured, dict[str, Any]]:
    measured = measure([*JUGPLAN, "solve", "-", "--json", *flags], json.dumps(puzzle))
    return measured, json.loads(measured.output) if measured.output else {"status": "stopped"}

"""Standard output holds UTF-8, and only what the command itself writes."""

import os
import subprocess

import pytest
from support import COMMAND, ROOT, json_lines, run

PUZZLE = ["4", "9", "--target", "6", "--names", "水,Krüge"]


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_pipe_gets_utf_8_so_check_can_read_what_solve_writes(encoding):
    settings = {"env": os.environ | {"PYTHONIOENCODING": encoding}, "capture_output": True}
    solved = subprocess.run([*COMMAND, "solve", *PUZZLE], **settings).stdout
    assert "pour Krüge 水" in solved.decode("utf-8")
    checked = subprocess.run([*COMMAND, "check", *PUZZLE, "--plan-file", "-"], input=solved, **settings)
    assert (checked.returncode, checked.stderr) == (0, b"")
    refused = subprocess.run([*COMMAND, "solve", *PUZZLE, "--in", "é"], **settings)
    assert "there is no jug 'é'" in refused.stderr.decode("utf-8")


NOISY_RULE = """
import atexit, os
from doubling import Doubling

print("noise at import")
os.write(1, b"noise from C\\n")
atexit.register(print, "noise at exit")

class Noisy(Doubling):
    def apply(self, move, before):
        print("noise in apply")
        return super().apply(move, before)
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "wanted"),
    [
        (["solve", "--json"], '"cost": 2'),
        (["check", "--plan", "fill 1, double 1 0"], "fill 1"),
        (["plans", "--count", 1], '"cost": 2'),
        (["export", "--horizon", 2, "--format", "text"], "Capacities"),
    ],
)
def test_what_a_rule_prints_goes_to_standard_error(tmp_path, arguments, wanted):
    (tmp_path / "doubling.py").write_bytes((ROOT / "examples/plugins/doubling.py").read_bytes())
    (tmp_path / "noisy.py").write_text(NOISY_RULE)
    done = run(*arguments, "--target", 2, "--rule", "noisy.py:Noisy", "--", 3, 5, cwd=tmp_path)
    assert wanted in done.stdout
    assert "noise" not in done.stdout
    assert {"noise at import", "noise from C", "noise at exit"} <= set(done.stderr.splitlines())
    assert ("noise in apply" in done.stderr) == (arguments[0] != "export")


@pytest.mark.slow
def test_the_log_of_cp_sat_goes_to_standard_error():
    done = run("solve", 3, 5, "--target", 2, "--encoding", "cpsat", "--param", "log_search_progress=true", "--json")
    assert [result["cost"] for result in json_lines(done.stdout)] == [2]
    assert "Starting CP-SAT" in done.stderr

"""Standard output holds UTF-8, and only what the command itself writes."""

import os
import subprocess

import pytest
from support import COMMAND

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

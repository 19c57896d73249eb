"""Everything in examples/ works."""

import subprocess
import sys

import pytest
from in_process import run
from support import ROOT, json_lines

pytestmark = pytest.mark.slow

EXAMPLES = ROOT / "examples"
STARTER = EXAMPLES / "my_encoding.py"
COSTS = {
    "doubling.toml": [3],
    "marks.toml": [8],
    "tilt.toml": [3],
    "die-hard.toml": [6],
    "8-5-3.json": [7],
    "tartaglia-balsam.toml": [6],
    "wassail-bowl.toml": [11],
    "priced.toml": [27],
    "batch.jsonl": [8, 5, None],
}
OUTPUTS = {
    "from_scratch.py": "optimal: 8 moves, and breadth-first search agrees",
    "first_plan.py": "optimal: 8 moves, chosen among 6",
    "beyond_search.py": "optimal: ",
}


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("puzzles/*")), ids=lambda path: path.name)
def test_puzzle_file(path):
    done = run("solve", path, "--json")
    assert done.returncode == 0, done.stderr
    assert [result["cost"] for result in json_lines(done.stdout)] == COSTS[path.name]


@pytest.mark.parametrize("path", sorted(set(EXAMPLES.glob("*.py")) - {STARTER}), ids=lambda path: path.name)
def test_script(path, tmp_path):
    done = subprocess.run([sys.executable, path], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert OUTPUTS[path.name] in done.stdout


def test_the_starter_encoding():
    done = run("solve", 4, 9, "--target", 6, "--encoding", "my_encoding.py:MyEncoding", "--json", cwd=EXAMPLES)
    [result] = json_lines(done.stdout)
    assert (result["status"], result["cost"], result["found_by"]) == ("optimal", 8, "my-encoding")

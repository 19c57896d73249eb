"""The benchmark puzzles: a suite from a file, and fresh puzzles of the same shapes."""

import json
import math
import random
from pathlib import Path
from typing import Any

Case = dict[str, Any]
"""A line of a suite: `id`, `puzzle`, and `optimum` where it is known."""

SUITE = Path(__file__).with_name("suite.jsonl")
FRONTIER = Path(__file__).with_name("frontier.jsonl")
SETS = {"suite": SUITE, "frontier": FRONTIER, "costs": Path(__file__).with_name("costs.jsonl")}


def read_suite(path: Path) -> list[Case]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def family(puzzle_id: str) -> str:
    return puzzle_id.partition("-")[0]


def fresh_like(case: Case, rng: random.Random) -> Case:
    """A new one-jug puzzle with as many jugs, of about the same size."""
    old = case["puzzle"]["capacities"]
    while True:
        capacities = sorted(rng.randint(max(old) // 4, max(old)) for _ in old)
        if math.gcd(*capacities) == 1:
            puzzle = {"capacities": capacities, "goal": {"target": rng.randint(1, capacities[-1])}}
            return {"id": f"{case['id']}-fresh", "puzzle": puzzle}

"""Start-up, very long plans, batches and the other commands."""

import json
import random
import re
import statistics
import sys
import tempfile
from collections.abc import Iterator

from measure import JUGPLAN, measure

Timing = tuple[str, float, float]
"""What was run, its seconds and its megabytes."""


def small_puzzles(count: int, seed: int = 0) -> Iterator[dict[str, object]]:
    """Two or three jugs of up to 20, every kind of goal, a quarter of them sealed; solvable or not."""
    rng = random.Random(seed)
    for _ in range(count):
        capacities = sorted((rng.randint(2, 20) for _ in range(rng.randint(2, 3))), reverse=True)
        levels = [rng.randint(1, capacity) for capacity in capacities]
        goals = [
            {"target": levels[0]},
            {"total": sum(levels)},
            {"levels": [*levels[:-1], None]},
            {"amounts": levels[1:]},
        ]
        sealed = {"start": [capacities[0]] + [0] * len(levels[1:]), "tap": False, "drain": False}
        yield {"capacities": capacities, "goal": rng.choice(goals)} | (sealed if rng.random() < 0.25 else {})


def measure_targets() -> Iterator[Timing]:
    def row(label: str, command: list[str], expect: str, times: int = 1, repeats: int = 1, stdin: str = "") -> Timing:
        runs = [measure(command, stdin, seconds=200) for _ in range(repeats)]
        assert all(run.output is not None and len(re.findall(expect, run.output)) == times for run in runs), label
        return label, statistics.median(run.seconds for run in runs), max(run.megabytes for run in runs)

    def solve(arguments: str, expect: str, repeats: int = 1) -> Timing:
        return row(f"`solve {arguments}`", [*JUGPLAN, "solve", *arguments.split()], expect, repeats=repeats)

    importing = [sys.executable, "-c", "import ortools.sat.python.cp_model; print('done')"]
    yield row("Importing `ortools.sat.python.cp_model`, for scale", importing, "done", repeats=7)
    yield solve("4 9 --target 6", "Optimal: 8 moves, found by cpsat", repeats=7)
    yield solve("4 9 --target 6 --no-bounds", "Optimal: 8 moves, found by cpsat", repeats=7)
    yield solve("600000 900006 1200000 --target 7", "Unsolvable: every level", repeats=7)
    yield solve("17 19 --target 18 --no-bounds --encoding sat-binary", "Optimal: 34 moves")
    yield solve("47 53 --target 50 --no-bounds --encoding sat-binary", "Optimal: 98 moves")
    yield solve("4100 9401 --target 8506 --encoding cpsat", "Optimal: 10,502 moves, found by cpsat")
    yield solve("999979 999983 --total 123455", "Optimal: 876,525 moves")
    sealed = "2000003 2000005 4000008 --start 0,0,4000008 --no-tap --no-drain --target 1"
    yield solve(f"{sealed} --json", '"optimal", "cost": 4000004')
    for arguments, lines in [
        ("plans 3955 6308 6488 7081 8087 9029 --target 8338 --count 1", 1),
        ("plans 3 5 8 --target 7 --count 10000", 10_000),
        ("plans examples/puzzles/wassail-bowl.toml --optimal", 72),
        ("generate --count 1000 --jugs 3", 1000),
        ("generate --count 1000 --jugs 3 --capacity 2..100 --optimum 6..20 --unsolvable 0.1", 1000),
    ]:
        yield row(f"`{arguments}`", [*JUGPLAN, *arguments.split()], "\n", lines)

    doubling = [
        "--no-tap",
        "--no-drain",
        "--ban",
        "pour * *",
        "--rule",
        "examples/puzzles/doubling.toml",
        "--target",
        "0",
    ]
    start = ["64", "532", "7239", "14074"]
    four_jugs = [*JUGPLAN, "solve", *["21909"] * 4, "--start", ",".join(start), *doubling]
    yield row("`four-jugs-12` of `rules.jsonl`, with a written doubling rule", four_jugs, "Optimal: 12 moves")
    yield row("The same, by a bare numpy BFS", [sys.executable, "benchmarks/peers/numpy_doubling.py", *start], "^12$")
    starts = [*JUGPLAN, "explore", *["1425"] * 3, *doubling, "--starts", "1425", "--json"]
    yield row("The hardest doubling start for 1,425 in three jugs", starts, r'"by_moves": \[(\d+, ){14}\d+\]')

    suite = measure([*JUGPLAN, "generate", "--count", "20", "--capacity", "3..12", "--optimum", "4..8"]).output or ""
    with tempfile.TemporaryDirectory() as folder:
        race = [*JUGPLAN, "bench", "-", "--encoding", "cpsat", "--seeds", "4", "--out", folder, "--json"]
        label, done = "`bench`, 20 small puzzles, `cpsat`, 4 seeds, figures included", r'"solved": 80,.*cactus\.svg'
        yield row(label, race, done, stdin=suite)

    def batch(label: str, puzzles: list[dict[str, object]]) -> Timing:
        lines, proved = "".join(json.dumps(puzzle) + "\n" for puzzle in puzzles), '"status": "(optimal|unsolvable)"'
        return row(f"{len(puzzles):,} {label}", [*JUGPLAN, "solve", "-", "--json"], proved, len(puzzles), stdin=lines)

    lines = "".join(json.dumps(puzzle) + "\n" for puzzle in small_puzzles(1000))
    for flags in ([], ["--jobs", "2"]):
        run = measure([*JUGPLAN, "solve", "-", "--json", *flags], lines, seconds=200)
        agreed = (run.output or "").count('"agreed"')
        label = f"1,000 small puzzles in one batch{' with `--jobs 2`' if flags else ''} ({agreed:,} `agreed`)"
        yield label, run.seconds, run.megabytes
    for count in (5000, 50_000):
        odd = [{"capacities": [4, 2 * (3 + at % 9)], "goal": {"target": 3}} for at in range(count)]
        yield batch("puzzles that arithmetic settles, in one batch", odd)

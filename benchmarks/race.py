"""Run jugplan and its peers side by side, check every answer, and rewrite the figures in docs/benchmarks.md.

Run from the top folder, on a quiet machine with g++ and Java:
uv run --group peers --extra lab python benchmarks/race.py
"""

import argparse
import json
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import partial
from pathlib import Path

import contenders
from contenders import Contender, Outcome
from puzzles import FRONTIER, SUITE, Case, read_suite
from tables import ALONE, COMPILED, DEFAULTS, write_docs
from targets import measure_targets

LAST_RUN = Path(__file__).with_name("last-race.json")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-seconds", type=float, default=10, help="the limit of Python BFS, clingo and ENHSP")
    parser.add_argument("--redraw", action="store_true", help="only rewrite the docs from the last run")
    arguments = parser.parse_args()
    suite, frontier = read_suite(SUITE), read_suite(FRONTIER)
    if not arguments.redraw:
        LAST_RUN.write_text(json.dumps(_race(suite, frontier, arguments.peer_seconds), default=asdict))
    run = json.loads(LAST_RUN.read_text())
    outcomes = {name: [Outcome(**outcome) for outcome in column] for name, column in run["outcomes"].items()}
    write_docs(suite, frontier, outcomes, run["targets"], run["peer_seconds"])
    wrong = [
        f"WRONG: {name} gave {outcome.answer} for {case['id']}, not {case['optimum']}"
        for name, column in outcomes.items()
        for case, outcome in zip(suite + frontier, column, strict=False)
        if outcome.answer not in (None, case["optimum"])
    ]
    print(*wrong or ["Every answer given was right."], sep="\n")
    return int(any(line.startswith(f"WRONG: {DEFAULTS}") for line in wrong))  # A peer's mistake is not ours to fix.


def _race(suite: list[Case], frontier: list[Case], peer_seconds: float) -> dict[str, object]:
    def attempt(name: str, contender: Contender, seconds: float, case: Case) -> Outcome:
        outcome = contender(case["puzzle"], seconds)
        print(f"{name:18} {case['id']:18} {outcome.answer!s:>10} {outcome.seconds:6.2f} s {outcome.note}", flush=True)
        return outcome

    targets, outcomes = list(measure_targets()), {}
    with tempfile.TemporaryDirectory() as folder:
        # Peers with one thread run two puzzles at a time, one on each core, which halves a long wait.
        for name, contender, cases, seconds, at_once in [
            (DEFAULTS, contenders.jugplan(), suite + frontier, 60, 1),
            (ALONE, contenders.jugplan(*contenders.SOLVER_ALONE), suite + frontier, 60, 1),
            (COMPILED, contenders.compiled_bfs(Path(folder)), suite + frontier, 20, 2),
            ("Python BFS", contenders.python_bfs, suite, peer_seconds, 2),
            ("clingo", contenders.clingo, suite, peer_seconds, 2),
            ("ENHSP", contenders.enhsp, suite, peer_seconds, 1),  # Java's garbage collector uses both cores.
        ]:
            with ThreadPoolExecutor(at_once) as pool:
                outcomes[name] = list(pool.map(partial(attempt, name, contender, seconds), cases))
    return {"peer_seconds": peer_seconds, "targets": targets, "outcomes": outcomes}


if __name__ == "__main__":
    sys.exit(main())

"""Run jugplan and its peers side by side, check every answer, and rewrite results.csv and docs/benchmarks.md.

Run from the top folder, on a quiet machine with g++ and Java:
uv run --group peers --extra lab python benchmarks/race.py
Rows of contenders and sets that are not chosen stay as they are.
"""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.metadata import version
from typing import NamedTuple

import contenders
from puzzles import SETS, Case, read_suite
from results import ALONE, COMPILED, DEFAULTS, DIJKSTRA, OTHER, Row, read_results, store_results
from tables import write_docs
from targets import measure_targets

VERSION = version("jugplan")


class Entry(NamedTuple):
    name: str
    run: contenders.Contender
    sets: list[str]
    seconds: int
    at_once: int
    """Peers with one thread run two puzzles at a time, one on each core, which halves a long wait."""


ENTRIES = {
    "jugplan": Entry(DEFAULTS, contenders.jugplan(), list(SETS), 60, 1),
    "solver": Entry(ALONE, contenders.jugplan(*contenders.SOLVER_ALONE), ["suite", "frontier"], 10, 1),
    "bfs": Entry(COMPILED, contenders.compiled_bfs, ["suite", "frontier"], 20, 2),
    "dijkstra": Entry(DIJKSTRA, contenders.compiled_dijkstra, ["costs"], 20, 2),
    "python-bfs": Entry("Python BFS", contenders.python_bfs, ["suite"], 10, 2),
    "clingo": Entry("clingo", contenders.clingo, ["suite"], 10, 2),
    "enhsp": Entry("ENHSP", contenders.enhsp, ["suite"], 10, 1),  # Java's garbage collector uses both cores.
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--contenders", nargs="+", choices=ENTRIES, default=list(ENTRIES))
    parser.add_argument("--sets", nargs="+", choices=[*SETS, OTHER], default=[*SETS, OTHER])
    parser.add_argument("--redraw", action="store_true", help="only rewrite the docs from results.csv")
    arguments = parser.parse_args()
    if not arguments.redraw:
        _race([ENTRIES[key] for key in arguments.contenders], arguments.sets)
    rows = read_results()
    write_docs(rows, [entry.name for entry in ENTRIES.values()])
    wrong = [row for row in rows if row.verdict == "wrong"]
    print(*[f"WRONG: {row.contender} on {row.puzzle}" for row in wrong] or ["Every answer given was right."], sep="\n")
    return int(any(row.contender in (DEFAULTS, ALONE) for row in wrong))  # A peer's mistake is not ours to fix.


def _race(entries: list[Entry], sets: list[str]) -> None:
    """Each set's rows are stored as soon as a contender has run it, so an interrupted race loses little."""
    for entry in entries:
        for name in filter(sets.__contains__, entry.sets):
            with ThreadPoolExecutor(entry.at_once) as pool:
                store_results(pool.map(partial(_attempt, entry, name), read_suite(SETS[name])))
    if OTHER in sets and ENTRIES["jugplan"] in entries:
        store_results(
            Row(OTHER, label, DEFAULTS, VERSION, seconds=f"{seconds:.2f}", megabytes=f"{megabytes:.0f}")
            for label, seconds, megabytes in measure_targets()
        )


def _attempt(entry: Entry, set_name: str, case: Case) -> Row:
    outcome = entry.run(case["puzzle"], entry.seconds)
    is_right = outcome.answer == case["optimum"] and outcome.moves == case.get("moves", outcome.moves)
    verdict = outcome.note if outcome.answer is None else "proved" if is_right else "wrong"
    if entry.name == ALONE and verdict == "proved" and outcome.note != "cpsat":
        verdict = "n/a"  # Arithmetic or regression proved that there is no plan, and the solver gets no credit for it.
    print(f"{entry.name:18} {case['id']:18} {verdict:7} {outcome.seconds:6.2f} s {outcome.answer}", flush=True)
    row = Row(set_name, case["id"], entry.name, VERSION, verdict, limit_seconds=str(entry.seconds))
    if verdict != "n/a":
        row = row._replace(seconds=f"{outcome.seconds:.3f}", megabytes=f"{outcome.megabytes:.0f}")
    if outcome.answer is not None and entry.name in (DEFAULTS, ALONE):
        row = row._replace(found_by=outcome.note, second_proof="yes" if outcome.confirmed else "no")
    return row


if __name__ == "__main__":
    sys.exit(main())

"""The stored measurements, results.csv: one row for each contender and puzzle."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

RESULTS = Path(__file__).with_name("results.csv")
DEFAULTS, ALONE, COMPILED, DIJKSTRA = "jugplan", "the solver alone", "compiled BFS", "compiled Dijkstra"
OTHER = "other"
"""The set of timings that are no race. Its rows name a run in place of a puzzle."""


class Row(NamedTuple):
    """Every value is text, as in the file. An empty one was not measured."""

    set: str
    puzzle: str
    contender: str
    version: str
    """The version of jugplan at the time."""
    verdict: str = ""
    """`proved`, `wrong`, `limit`, or `n/a` for a puzzle that the contender cannot state."""
    seconds: str = ""
    limit_seconds: str = ""
    megabytes: str = ""
    found_by: str = ""
    second_proof: str = ""


def read_results() -> list[Row]:
    with RESULTS.open(newline="", encoding="utf-8") as file:
        return [Row(**row) for row in csv.DictReader(file)]


def store_results(rows: Iterable[Row]) -> None:
    """These replace the stored rows of the same contender and set. All others stay."""
    rows = list(rows)
    replaced = {(row.set, row.contender) for row in rows}
    kept = [row for row in read_results() if (row.set, row.contender) not in replaced]
    with RESULTS.open("w", newline="", encoding="utf-8") as file:
        in_order = sorted(kept + rows, key=lambda row: (row.set, row.contender))
        csv.writer(file, lineterminator="\n").writerows([Row._fields, *in_order])

"""Write the tables and the plot of docs/benchmarks.md. Each table goes between its pair of markers."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from puzzles import SETS, family, read_suite
from results import ALONE, COMPILED, DEFAULTS, DIJKSTRA, OTHER, Row

DOCS = Path(__file__).parent.parent / "docs"
_WITHIN = {"suite": [10, 2], "frontier": [20, 10, 2], "costs": [20, 3]}
"""The times at which each set's proofs are counted. The first is also used for each family."""
Columns = dict[str, dict[str, Row]]
"""Rows by contender, and then by puzzle."""


def write_docs(rows: list[Row], contenders: list[str]) -> None:
    def columns(*sets: str) -> Columns:
        every = {
            name: {row.puzzle: row for row in rows if row.contender == name and row.set in sets} for name in contenders
        }
        return {name: column for name, column in every.items() if column}

    tables = {name: _families(name, columns(name)) for name in SETS}
    timings = ([row.puzzle, row.seconds, row.megabytes] for row in rows if row.set == OTHER)
    tables[OTHER] = _table(["Run", "Seconds", "MB"], timings) + _versions(columns(OTHER))
    tables["losses"] = _table(
        ["Set", "Peer", "Faster than jugplan on", "Its largest lead"],
        (loss for name in SETS for loss in _losses(name, columns(name))),
    )
    page = DOCS / "benchmarks.md"
    text = page.read_text(encoding="utf-8")
    for name, table in tables.items():
        text = re.sub(f"(?s)(<!-- {name} -->).*(<!-- end {name} -->)", f"\\1\n{table}\n\\2", text)
    page.write_text(text, encoding="utf-8")
    both = columns("suite", "frontier")
    _plot({name: column for name, column in both.items() if name in (DEFAULTS, ALONE, COMPILED)})


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    rule = ["---", *["---:"] * (len(headings) - 1)]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [headings, rule, *rows])


def _seconds(row: Row | None) -> float:
    """The time to a proof, which is endless if there was none."""
    return float(row.seconds) if row and row.verdict == "proved" else float("inf")


def _families(set_name: str, columns: Columns) -> str:
    def row(label: str, puzzles: list[str], within: float) -> list[object]:
        proved = (sum(_seconds(column.get(puzzle)) <= within for puzzle in puzzles) for column in columns.values())
        return [label, len(puzzles), *proved]

    every, limits = [case["id"] for case in read_suite(SETS[set_name])], _WITHIN[set_name]
    names = dict.fromkeys(map(family, every))
    rows = [row(f"`{name}`", [puzzle for puzzle in every if family(puzzle) == name], limits[0]) for name in names]
    rows += [row(f"**All, within {within} s**", every, within) for within in limits]
    return _table(["Family", "Puzzles", *columns], rows) + _versions(columns) if columns else "Not measured yet."


def _versions(columns: Columns) -> str:
    names: dict[str, dict[str, None]] = {}
    for name, column in columns.items():
        for row in column.values():
            names.setdefault(row.version, {})[name] = None
    parts = [version + (f" ({', '.join(each)})" if len(names) > 1 else "") for version, each in names.items()]
    return f"\n\nMeasured at version {' and '.join(parts)}."


def _losses(set_name: str, columns: Columns) -> Iterable[list[object]]:
    for peer in (COMPILED, DIJKSTRA):
        if {peer, DEFAULTS} <= columns.keys():
            ours = columns[DEFAULTS]
            leads = {
                puzzle: _seconds(ours.get(puzzle)) - _seconds(row)
                for puzzle, row in columns[peer].items()
                if _seconds(row) < _seconds(ours.get(puzzle))
            }
            largest = "none"
            if worst := max(leads, key=leads.__getitem__, default=None):
                against = f"{_seconds(ours[worst]):.1f} s" if leads[worst] < float("inf") else "no proof"
                largest = f"`{worst}`: {_seconds(columns[peer][worst]):.1f} s against {against}"
            yield [set_name, peer, f"{len(leads)} of {len(columns[peer])}", largest]


def _plot(columns: Columns) -> None:
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    cactus, scatter = figure.subplots(1, 2)
    for name, column in columns.items():
        times = sorted(max(_seconds(row), 0.001) for row in column.values() if row.verdict == "proved")
        limit = max(float(row.limit_seconds) for row in column.values())
        cactus.step([*times, limit], [*range(1, len(times) + 1), len(times)], where="post", label=name)
    puzzles = list(columns[DEFAULTS])
    cactus.set(xscale="log", xlabel="seconds, whole process", ylabel=f"puzzles proved, of {len(puzzles)}")
    cactus.legend(frameon=False, fontsize="small")

    unanswered = 90
    for name in dict.fromkeys(map(family, puzzles)):
        theirs, ours = (
            [min(max(_seconds(column.get(each)), 0.001), unanswered) for each in puzzles if family(each) == name]
            for column in (columns[COMPILED], columns[DEFAULTS])
        )
        scatter.scatter(theirs, ours, s=22, label=name)
    scatter.axline((1, 1), (2, 2), color="grey", linewidth=0.8)
    scatter.axvline(unanswered, color="grey", linewidth=0.8, linestyle=":")
    scatter.set(xscale="log", yscale="log", xlim=(8e-4, 200), ylim=(1e-2, 100), ylabel="jugplan, seconds")
    scatter.set_xlabel("compiled BFS, seconds (dotted: no answer)")
    scatter.legend(frameon=False, fontsize="small", ncols=2, loc="upper left")
    with matplotlib.rc_context({"svg.hashsalt": "race", "svg.fonttype": "none"}):
        figure.savefig(DOCS / "images" / "race.svg", metadata={"Date": None})

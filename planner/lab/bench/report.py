"""The files of a benchmark's report: one page that needs no other file, its figures, and its tables for a paper."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

from jugplan.display.tables import Cell, Table, template
from jugplan.display.words import counted
from jugplan.formats.results import json_text
from jugplan.lab.bench.executors import LAB_EXTRA
from jugplan.lab.bench.exports import runs_csv, summary_csv, summary_tex
from jugplan.lab.bench.runs import Run
from jugplan.lab.bench.summary import Standings, grouped, incident, median_of
from jugplan.model.amounts import written

if TYPE_CHECKING:
    from jugplan.lab.bench.plotting import Plot

NO_FIGURES = f"the figures need matplotlib; {LAB_EXTRA}, then run the same command again: no run is redone"
_TABLES = ("report.html", "runs.csv", "summary.csv", "summary.tex")
_FIGURES = [f"{name}.{kind}" for name in ("cactus", "scatter", "horizon", "size", "scaling") for kind in ("svg", "pdf")]
ALL_FILES = (*_TABLES, *_FIGURES)
_SETUP = ["configuration", "settings", "pruning that ran", "solver parameters", "source", "revision"]
_PAGE_LETTERS = 98
"""About how many letters of the headings fit across the page, beside the puzzle and its answer."""


def file_names(against: str | None) -> list[str]:
    """The names of `report_files`, which are needed before the runs are made."""
    figures = _FIGURES if find_spec("matplotlib") else []
    return [*_TABLES, *(name for name in figures if against or not name.startswith("scaling"))]


def report_files(runs: Sequence[Run], standings: Standings, against: str | None) -> dict[str, bytes]:
    plots = []
    if find_spec("matplotlib"):
        from jugplan.lab.bench.figures import draw_all

        plots = draw_all(runs, against)
    files = {
        "report.html": _page(runs, standings, plots).encode(),
        "runs.csv": runs_csv(runs).encode(),
        "summary.csv": summary_csv(standings).encode(),
        "summary.tex": summary_tex(standings).encode(),
    }
    for plot in plots:
        files |= {f"{plot.name}.svg": plot.svg, f"{plot.name}.pdf": plot.pdf}
    return files


def puzzle_table(runs: Sequence[Run], measure: str, style: str) -> Table:
    """A measure of the runs, such as "seconds", with a row for each puzzle and a column for each configuration."""
    rows = []
    for group in grouped(runs, "puzzle_key").values():
        solved = [run for run in group if run.outcome == "solved"]
        answer = "?" if not solved else "unsolvable" if solved[0].cost is None else written(solved[0].cost)
        columns = grouped(group, "label").values()
        values = [median_of(own, measure) for own in columns]
        rivals = [value for value, own in zip(values, columns, strict=True) if _may_be_best(own) and value is not None]
        cells = [
            _cell(own, "–" if value is None else format(value, style), bool(rivals) and value == min(rivals))
            for value, own in zip(values, columns, strict=True)
        ]
        rows.append([Cell(group[0].puzzle_label, hint=json_text(group[0].puzzle)), Cell(answer), *cells])
    return Table(["puzzle", "answer", *grouped(runs, "label")], rows)


def _may_be_best(runs: Sequence[Run]) -> bool:
    return runs[0].configuration.uses_solver and not any(run.outcome == "wrong" for run in runs)


def _cell(runs: Sequence[Run], text: str, is_least: bool) -> Cell:
    """One puzzle under one configuration, over all seeds."""
    failed = [run for run in runs if run.outcome != "solved"]
    worst = min(failed, key=lambda run: run.outcome != "wrong", default=None)
    if worst and (worst.outcome == "wrong" or len(failed) == len(runs)):
        return Cell(worst.outcome, worst.outcome, worst.contradiction or worst.reason or "")
    share = f" ({len(runs) - len(failed)}/{len(runs)})" if failed else ""
    return Cell(text + share, "best" if is_least and _may_be_best(runs) else "")


def _page(runs: Sequence[Run], standings: Standings, plots: "Sequence[Plot]") -> str:
    nouns = {"puzzle_key": "puzzle", "label": "configuration", "seed": "seed"}
    grid = " × ".join(counted(len(grouped(runs, field)), noun) for field, noun in nouns.items())
    limits = runs[0].configuration
    return template("lab/bench/report.html").render(
        extent=f"{grid}. Each run had {limits.time_limit:g} s and {limits.memory_limit:,} MB.",
        wrong=[incident(run) for run in runs if run.outcome == "wrong"],
        crashes=[incident(run) for run in runs if run.outcome == "crash"],
        summary=standings.table(),
        plots=plots,
        no_figures=NO_FIGURES,
        seconds=_split(puzzle_table(runs, "seconds", ".3f")),
        conflicts=_split(puzzle_table(runs, "conflicts", ",.0f")),
        constraints=_split(puzzle_table(runs, "constraints", ",.0f")),
        setup=Table(_SETUP, _setup_rows(runs)),
        software=map(_software, grouped(runs, "platform").values()),
    )


def _split(table: Table) -> Iterator[Table]:
    """Parts that are narrow enough for the page. Each repeats the puzzle and its answer."""
    columns = len(table.headings) - 2
    longest_word = max(len(word) for heading in table.headings for word in re.split("[ -]", heading))
    most = _PAGE_LETTERS // (min(max(longest_word, 10), 17) + 2)
    width = math.ceil(columns / math.ceil(columns / most))
    for start in range(2, 2 + columns, width):
        part = slice(start, start + width)
        yield Table([*table.headings[:2], *table.headings[part]], [[*row[:2], *row[part]] for row in table.rows])


def _software(runs: Sequence[Run]) -> str:
    versions = dict.fromkeys(f"{name} {version}" for run in runs for name, version in run.versions.items())
    return f"{', '.join(versions)} on {runs[0].platform}"


def _setup_rows(runs: Sequence[Run]) -> Iterator[list[Cell]]:
    for label, own in grouped(runs, "label").items():
        run, uses = own[0], Counter(", ".join(each.pruning) or "none" for each in own if each.pruning is not None)
        pruning = "; ".join(f"{rules} ({counted(count, 'run')})" for rules, count in uses.items())
        settings = " ".join(run.configuration.setting_texts().values())
        parameters = " ".join(map("=".join, run.solver_parameters.items()))
        yield list(map(Cell, [label, settings, pruning, parameters, run.configuration.source, run.revision]))

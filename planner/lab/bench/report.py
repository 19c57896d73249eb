"""The files of a benchmark's report: one page that needs no other file, its figures, and its tables for a paper."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from statistics import median
from typing import TYPE_CHECKING

from jugplan.display.tables import Cell, Table, template
from jugplan.display.words import counted
from jugplan.formats.results import json_text
from jugplan.lab.bench.comparing import NOISE_SECONDS, leaders, like_for_like
from jugplan.lab.bench.executors import LAB_EXTRA
from jugplan.lab.bench.exports import runs_csv, summary_csv, summary_tex
from jugplan.lab.bench.runs import Run, grouped
from jugplan.lab.bench.summary import Standings, figure, incident, measured, span
from jugplan.model.amounts import written

if TYPE_CHECKING:
    from jugplan.lab.bench.plotting import Plot

NO_FIGURES = f"the figures need matplotlib; {LAB_EXTRA}, then run the same command again: no run is redone"
_TABLES = ("report.html", "runs.csv", "summary.csv", "summary.tex")
_FIGURES = [f"{name}.{kind}" for name in ("cactus", "scatter", "horizon", "size", "scaling") for kind in ("svg", "pdf")]
ALL_FILES = (*_TABLES, *_FIGURES)
_SETUP = ["configuration", "settings", "pruning that ran", "solver parameters", "source", "revision"]
_PAGE_LETTERS = 112
"""About how many letters of the headings fit across the page, beside the puzzle and its answer."""


def file_names(against: str | None) -> list[str]:
    """The names of `report_files`, which are needed before the runs are made."""
    figures = _FIGURES if find_spec("matplotlib") else []
    return [*_TABLES, *(name for name in figures if against or not name.startswith("scaling"))]


def report_files(runs: Sequence[Run], standings: Standings, against: str | None, suite: str) -> dict[str, bytes]:
    plots = []
    if find_spec("matplotlib"):
        from jugplan.lab.bench.figures import draw_all

        plots = draw_all(runs, against)
    files = {
        "report.html": _page(runs, standings, plots, suite).encode(),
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
        optimum = group[0].optimum
        answer = "unknown" if optimum is None else optimum if optimum == "unsolvable" else written(optimum)
        first = leaders(group) if measure == "seconds" else []
        counting = grouped(like_for_like(group, measure) if measure == "constraints" else group, "label")
        cells = [
            _cell(own, measured(counting.get(label, []), measure), style, first == [label])
            for label, own in grouped(group, "label").items()
        ]
        rows.append([Cell(group[0].puzzle_label, hint=json_text(group[0].puzzle)), Cell(answer), *cells])
    return Table(["puzzle", "answer", *grouped(runs, "label")], rows)


def _cell(runs: Sequence[Run], values: Sequence[float], style: str, is_best: bool) -> Cell:
    """One puzzle under one configuration, over all seeds."""
    failed = [run for run in runs if run.outcome != "solved"]
    worst = min(failed, key=lambda run: run.outcome != "wrong", default=None)
    if worst and (worst.outcome == "wrong" or len(failed) == len(runs)):
        return Cell(worst.outcome, worst.outcome, worst.contradiction or worst.reason or "")
    middle = figure(median(values) if values else None, style)
    spread = span(min(values, default=None), max(values, default=None), style)
    share = [f"({len(runs) - len(failed)}/{len(runs)})"] if failed else []
    return Cell(" ".join(dict.fromkeys([middle, spread, *share])), "best" if is_best else "")


def _page(runs: Sequence[Run], standings: Standings, plots: "Sequence[Plot]", suite: str) -> str:
    nouns = {"puzzle_key": "puzzle", "label": "configuration", "seed": "seed"}
    grid = " × ".join(counted(len(grouped(runs, field)), noun) for field, noun in nouns.items())
    with_formulas = [run for run in runs if run.configuration.uses_solver] or runs
    limits, seeds = runs[0].configuration, span(runs[0].seed, runs[-1].seed, "d")
    summary = standings.table()
    work = summary.headings.index("conflicts")
    return template("lab/bench/report.html").render(
        suite=suite,
        extent=f"{grid} (seed {seeds}). Each run had {limits.time_limit:g} s and {limits.memory_limit:,} MB.",
        wrong=[incident(run) for run in runs if run.outcome == "wrong"],
        crashes=[incident(run) for run in runs if run.outcome == "crash"],
        standings=standings,
        # The whole summary is too wide for a page, so the work and sizes have a table of their own.
        summary=[_columns(summary, 1, slice(1, work)), _columns(summary, 1, slice(work, None))],
        noise=NOISE_SECONDS,
        plots=plots,
        no_figures=NO_FIGURES,
        seconds=_split(puzzle_table(runs, "seconds", ".3f")),
        conflicts=_split(puzzle_table(with_formulas, "conflicts", ",.0f")),
        constraints=_split(puzzle_table(with_formulas, "constraints", ",.0f")),
        setup=Table(_SETUP, _setup_rows(runs)),
        software=map(_software, grouped(runs, "platform").values()),
    )


def _split(table: Table) -> Iterator[Table]:
    """Parts that are narrow enough for the page. Each repeats the puzzle and its answer."""
    columns = len(table.headings) - 2
    texts = [*table.headings[2:], *(str(cell.text) for row in table.rows for cell in row[2:])]
    longest_word = max(len(word) for text in texts for word in text.split() or [""])
    most = max(1, _PAGE_LETTERS // (max(longest_word, 8) + 1))
    width = math.ceil(columns / math.ceil(columns / most))
    for start in range(2, 2 + columns, width):
        yield _columns(table, 2, slice(start, start + width))


def _columns(table: Table, first: int, part: slice) -> Table:
    """The first few columns, and a part of the others."""
    return Table([*table.headings[:first], *table.headings[part]], [[*row[:first], *row[part]] for row in table.rows])


def _software(runs: Sequence[Run]) -> str:
    versions = dict.fromkeys(f"{name} {version}" for run in runs for name, version in run.versions.items())
    return f"{', '.join(versions)} on {runs[0].platform}"


def _setup_rows(runs: Sequence[Run]) -> Iterator[list[Cell]]:
    for label, own in grouped(runs, "label").items():
        run, uses = own[0], Counter(", ".join(each.pruning) or "none" for each in own if each.pruning is not None)
        pruning = "; ".join(f"{names} ({counted(count, 'run')})" for names, count in uses.items())
        settings = " ".join([run.configuration.encoding, *run.configuration.setting_texts().values()])
        parameters = " ".join(map("=".join, run.solver_parameters.items()))
        yield list(map(Cell, [label, settings, pruning, parameters, run.configuration.source, run.revision]))

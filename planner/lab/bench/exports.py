"""A benchmark's tables for other programs: CSV and LaTeX. Users' text stays text in both."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from jugplan.display.spreadsheet import csv_text
from jugplan.display.tables import printable
from jugplan.lab.bench.runs import Run
from jugplan.lab.bench.summary import Standings

_RUN_COLUMNS = (
    "id", "puzzle_label", "label", "seed", "outcome", "status", "cost", "lower_bound", "pruning",
    "found_by", "seconds", "startup_seconds", "peak_megabytes", "conflicts", "variables", "constraints", "jugs",
    "capacity", "optimum", "reason", "contradiction", "timestamp", "revision", "key", "solver_parameters",
    "decisions", "propagations", "deterministic_time",
)  # fmt: skip
_LATEX = {letter: "\\" + letter for letter in "{}$&#%_"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\`{}",
    "[": "{[}",  # After the \\ that ends a row, LaTeX would read [ or * as part of that command.
    "*": "{*}",
}


def runs_csv(runs: Sequence[Run]) -> str:
    return csv_text([_flattened(run) for run in runs])


def summary_csv(standings: Standings) -> str:
    return csv_text([asdict(standing) for standing in standings])


def summary_tex(standings: Standings) -> str:
    """A `tabular` that needs no package."""
    headings, rows = standings.table()
    body = [
        [rf"\textbf{{{_latex(cell.text)}}}" if cell.style == "best" else _latex(cell.text) for cell in row]
        for row in rows
    ]
    head, *lines = (" & ".join(row) + r" \\" for row in [list(map(_latex, headings)), *body])
    begin = rf"\begin{{tabular}}{{l{'r' * (len(headings) - 1)}}}"
    return "\n".join([begin, r"\hline", head, r"\hline", *lines, r"\hline", r"\end{tabular}", ""])


def _flattened(run: Run) -> dict[str, Any]:
    row = {name: getattr(run, name) for name in _RUN_COLUMNS} | {
        f"configuration.{name}": value for name, value in vars(run.configuration).items()
    }
    row |= {f"versions.{name}": version for name, version in run.versions.items()}
    return row | {f"suite.{key}" if key in row else key: value for key, value in run.extra.items()}


def _latex(value: object) -> str:
    # Braces keep LaTeX from joining two hyphens into a dash.
    return "--".join(
        re.sub("-(?=-)", "-{}", part.translate(str.maketrans(_LATEX))) for part in printable(value).split("–")
    )

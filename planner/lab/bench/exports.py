"""A benchmark's tables for other programs: CSV and LaTeX. Users' text stays text in both."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from decimal import Decimal
from typing import Any

from jugplan.display.tables import printable
from jugplan.formats.results import json_text
from jugplan.lab.bench.runs import Run
from jugplan.lab.bench.summary import Standings

_RUN_COLUMNS = (
    "id", "puzzle_label", "label", "seed", "outcome", "status", "cost", "lower_bound", "pruning",
    "found_by", "seconds", "startup_seconds", "peak_megabytes", "conflicts", "variables", "constraints", "jugs",
    "capacity", "optimum", "reason", "contradiction", "timestamp", "revision", "key", "solver_parameters",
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
    return _csv([_flattened(run) for run in runs])


def summary_csv(standings: Standings) -> str:
    return _csv([asdict(standing) for standing in standings])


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


def _csv(rows: Sequence[Mapping[str, Any]]) -> str:
    columns = list({name: None for row in rows for name in row})
    text = io.StringIO()
    table: list[Iterable[Any]] = [columns, *(map(row.get, columns) for row in rows)]
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_csv_value, row) for row in table)
    return text.getvalue()


def _csv_value(value: Any) -> Any:
    if value is None or isinstance(value, int | float | Decimal):
        return value
    text = printable(value if isinstance(value, str) else json_text(value))
    # A spreadsheet would run this as a formula, even in quotes. A leading apostrophe marks it as text.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _latex(value: object) -> str:
    # Braces keep LaTeX from joining two hyphens into a dash.
    return "--".join(
        re.sub("-(?=-)", "-{}", part.translate(str.maketrans(_LATEX))) for part in printable(value).split("–")
    )

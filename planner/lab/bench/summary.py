"""The summary of a benchmark: one row for each configuration."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median
from typing import Any, Self

from jugplan.display.tables import Cell, Table, printable, template
from jugplan.lab.bench.runs import Run

_COUNTS = ("timeout", "memory", "undecided", "refused", "crash", "wrong")
_EFFORT = ("conflicts", "variables", "constraints")


@dataclass(frozen=True, kw_only=True)
class Standing:
    label: str
    best: bool = False
    """Whether this is the encoding with the lowest PAR-2, among those that solved something and were never wrong."""
    runs: int
    solved: int
    par2: float
    """The mean seconds of a run, where one that is not solved counts as twice the time limit."""
    timeout: int
    memory: int
    undecided: int
    refused: int
    crash: int
    wrong: int
    peak_megabytes: float
    conflicts: float | None
    """This and the next two are medians over the solved runs."""
    variables: float | None
    constraints: float | None


class Standings(tuple[Standing, ...]):
    """Lowest PAR-2 first, except that a configuration with a wrong answer comes after all those without."""

    @classmethod
    def of(cls, runs: Iterable[Run]) -> Self:
        groups = grouped(runs, "label")
        rows = sorted(map(_standing, groups.values()), key=lambda row: (row.wrong > 0, row.par2))
        rivals = [
            row for row in rows if groups[row.label][0].configuration.uses_solver and row.solved and not row.wrong
        ]
        return cls(replace(row, best=row in rivals[:1]) for row in rows)

    def table(self) -> Table:
        """Counts that are 0 in every row are left out."""
        counts = [name for name in _COUNTS if any(getattr(row, name) for row in self)]

        def cells(row: Standing) -> list[Cell]:
            style = "best" if row.best else ""
            efforts = (getattr(row, name) for name in _EFFORT)
            return [
                *(Cell(text, style) for text in (row.label, f"{row.solved}/{row.runs}", f"{row.par2:.3f}")),
                *(Cell(getattr(row, name), name if name == "wrong" and row.wrong else "") for name in counts),
                *(Cell("–" if value is None else f"{value:,.0f}") for value in (*efforts, row.peak_megabytes)),
            ]

        return Table(["configuration", "solved", "PAR-2 s", *counts, *_EFFORT, "peak MB"], list(map(cells, self)))

    def __str__(self) -> str:
        from rich.cells import cell_len, set_cell_size

        headings, rows = self.table()
        lines = [list(headings), *([printable(cell.text).replace("–", "-") for cell in row] for row in rows)]
        first, *widths = (max(map(cell_len, column)) for column in zip(*lines, strict=True))
        marks = ["", *("  best encoding" if row.best and len(self) > 1 else "" for row in self)]
        return "\n".join(
            "  ".join([set_cell_size(label, first), *map(str.rjust, figures, widths)]) + mark
            for (label, *figures), mark in zip(lines, marks, strict=True)
        )

    def _repr_html_(self) -> str:
        return template("display/notebook.html").render(parts=[self.table()])


def grouped(runs: Iterable[Run], field: str) -> dict[Any, list[Run]]:
    groups: dict[Any, list[Run]] = {}
    for run in runs:
        groups.setdefault(getattr(run, field), []).append(run)
    return groups


def median_of(runs: Iterable[Run], measure: str) -> float | None:
    """The median of a measure, such as "seconds", over the solved runs."""
    values = [value for run in runs if run.outcome == "solved" and (value := getattr(run, measure)) is not None]
    return median(values) if values else None


def incident(run: Run) -> str:
    """Which run it was, and what went wrong."""
    return printable(f"{run.label} on puzzle {run.puzzle_label}, seed {run.seed}: {run.contradiction or run.reason}")


def _standing(runs: Sequence[Run]) -> Standing:
    outcomes = Counter[str](run.outcome for run in runs)
    figures: dict[str, Any] = {name: outcomes[name] for name in ("solved", *_COUNTS)}
    figures |= {name: median_of(runs, name) for name in _EFFORT}
    seconds = (run.seconds if run.outcome == "solved" else 2 * run.configuration.time_limit for run in runs)
    return Standing(
        label=runs[0].label,
        runs=len(runs),
        par2=round(fmean(seconds), 6),
        peak_megabytes=max(run.peak_megabytes for run in runs),
        **figures,
    )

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
    """Whether this is the first encoding in the standings that solved something and was never wrong."""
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
    seeds: int
    par2_min: float
    """This and the next three give the range over the seeds, with the figure worked out for each seed alone."""
    par2_max: float
    conflicts_min: float | None
    conflicts_max: float | None
    is_encoding: bool
    """False for the reference search."""


class Standings(tuple[Standing, ...]):
    """Most runs solved first, and then lowest PAR-2. A configuration with a wrong answer comes after all others."""

    @classmethod
    def of(cls, runs: Iterable[Run]) -> Self:
        rows = list(map(_standing, grouped(runs, "label").values()))
        rows.sort(key=lambda row: (row.wrong > 0, -row.solved, row.par2))
        rivals = [row for row in rows if row.is_encoding and row.solved and not row.wrong]
        return cls(replace(row, best=row in rivals[:1]) for row in rows)

    def table(self) -> Table:
        """Counts that are 0 in every row are left out, and so are the ranges if there is one seed."""
        counts = [name for name in _COUNTS if any(getattr(row, name) for row in self)]

        def cells(row: Standing) -> list[Cell]:
            style = "best" if row.best else ""
            par2_range = [Cell(span(row.par2_min, row.par2_max, ".3f"))] if row.seeds > 1 else []
            conflicts_range = [Cell(span(row.conflicts_min, row.conflicts_max))] if row.seeds > 1 else []
            return [
                *(Cell(text, style) for text in (row.label, f"{row.solved}/{row.runs}", f"{row.par2:.3f}")),
                *par2_range,
                *(Cell(getattr(row, name), name if name == "wrong" and row.wrong else "") for name in counts),
                Cell(figure(row.conflicts)),
                *conflicts_range,
                *(Cell(figure(value)) for value in (row.variables, row.constraints, row.peak_megabytes)),
            ]

        ranges = ["range"] if any(row.seeds > 1 for row in self) else []
        efforts = ["conflicts", *ranges, "variables", "constraints", "peak MB"]
        return Table(["configuration", "solved", "PAR-2 s", *ranges, *counts, *efforts], list(map(cells, self)))

    def __str__(self) -> str:
        from rich.cells import cell_len, set_cell_size

        headings, rows = self.table()
        lines = [list(headings), *([printable(cell.text).replace("–", "-") for cell in row] for row in rows)]
        first, *widths = (max(map(cell_len, column)) for column in zip(*lines, strict=True))
        marks = ["", *(_mark(row) if len(self) > 1 else "" for row in self)]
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


def measured(runs: Iterable[Run], measure: str) -> list[float]:
    """A measure, such as "seconds", of each solved run that has it."""
    return [value for run in runs if run.outcome == "solved" and (value := getattr(run, measure)) is not None]


def median_of(runs: Iterable[Run], measure: str) -> float | None:
    return median(values) if (values := measured(runs, measure)) else None


def figure(value: float | None, style: str = ",.0f") -> str:
    return "–" if value is None else format(value, style)


def span(low: float | None, high: float | None, style: str = ",.0f") -> str:
    """A range, or one figure if both ends look the same."""
    return "–".join(dict.fromkeys([figure(low, style), figure(high, style)]))


def incident(run: Run) -> str:
    """Which run it was, and what went wrong."""
    return printable(f"{run.label} on puzzle {run.puzzle_label}, seed {run.seed}: {run.contradiction or run.reason}")


def _standing(runs: Sequence[Run]) -> Standing:
    outcomes = Counter[str](run.outcome for run in runs)
    figures: dict[str, Any] = {name: outcomes[name] for name in ("solved", *_COUNTS)}
    figures |= {name: median_of(runs, name) for name in _EFFORT}
    seeds = grouped(runs, "seed").values()
    conflicts = [value for own in seeds if (value := median_of(own, "conflicts")) is not None]
    return Standing(
        label=runs[0].label,
        runs=len(runs),
        par2=_par2(runs),
        peak_megabytes=max(run.peak_megabytes for run in runs),
        seeds=len(seeds),
        par2_min=min(map(_par2, seeds)),
        par2_max=max(map(_par2, seeds)),
        conflicts_min=min(conflicts, default=None),
        conflicts_max=max(conflicts, default=None),
        is_encoding=runs[0].configuration.uses_solver,
        **figures,
    )


def _par2(runs: Sequence[Run]) -> float:
    return round(fmean(run.seconds if run.outcome == "solved" else 2 * run.configuration.time_limit for run in runs), 6)


def _mark(row: Standing) -> str:
    return "  best encoding" if row.best else "" if row.is_encoding else "  not an encoding"

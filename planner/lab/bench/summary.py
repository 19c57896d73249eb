"""The summary of a benchmark: one row for each configuration."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any, Self

from jugplan.display.tables import Cell, Table, printable, template
from jugplan.lab.bench.comparing import leaders, like_for_like, par2, rank
from jugplan.lab.bench.runs import Run, grouped

_COUNTS = ("timeout", "memory", "undecided", "refused", "crash", "wrong")
_EFFORT = ("conflicts", "variables", "constraints", "decisions", "propagations", "deterministic_time")


@dataclass(frozen=True, kw_only=True)
class Standing:
    label: str
    best: bool
    """Whether this encoding clearly beat every other that was never wrong."""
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
    """This and the next two, like the last three, are medians over the runs that `like_for_like` keeps."""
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
    tied: bool
    """Whether it shares the first place, because the gap is within the noise."""
    decisions: float | None
    propagations: float | None
    deterministic_time: float | None

    @property
    def verdict(self) -> str:
        if self.wrong:
            return "ruled out: wrong"
        return "best encoding" if self.best else "tie" if self.tied else "" if self.is_encoding else "not an encoding"


class Standings(tuple[Standing, ...]):
    """Most runs solved first, and then lowest PAR-2. A configuration with a wrong answer comes after all others."""

    @classmethod
    def of(cls, runs: Sequence[Run]) -> Self:
        first, alike = leaders(runs), {name: grouped(like_for_like(runs, name), "label") for name in _EFFORT}
        return cls(
            _standing(own, first, {name: alike[name].get(own[0].label, []) for name in _EFFORT})
            for own in sorted(grouped(runs, "label").values(), key=rank)
        )

    def table(self) -> Table:
        """Counts and verdicts that no row has are left out, and so are the ranges if there is one seed."""
        verdict = ["verdict"] if any(row.verdict for row in self) else []
        counts = [name for name in _COUNTS if any(getattr(row, name) for row in self)]

        def cells(row: Standing) -> list[Cell]:
            style = "best" if row.best else ""
            par2_range = [Cell(span(row.par2_min, row.par2_max, ".3f"))] if row.seeds > 1 else []
            conflicts_range = [Cell(span(row.conflicts_min, row.conflicts_max))] if row.seeds > 1 else []
            return [
                *(Cell(text, style) for text in (row.label, f"{row.solved}/{row.runs}", f"{row.par2:.3f}")),
                *par2_range,
                Cell(figure(row.propagations)),
                *(Cell(getattr(row, name), name if name == "wrong" and row.wrong else "") for name in counts),
                *(Cell(row.verdict, style) for _ in verdict),
                Cell(figure(row.conflicts)),
                *conflicts_range,
                *(Cell(figure(value)) for value in (row.variables, row.constraints, row.peak_megabytes)),
            ]

        ranges = ["range"] if any(row.seeds > 1 for row in self) else []
        efforts = ["conflicts", *ranges, "variables", "constraints", "peak MB"]
        headings = ["configuration", "solved", "PAR-2 s", *ranges, "propagations", *counts, *verdict, *efforts]
        return Table(headings, list(map(cells, self)))

    def __str__(self) -> str:
        from rich.cells import cell_len, set_cell_size

        headings, rows = self.table()
        lines = [list(headings), *([printable(cell.text).replace("–", "-") for cell in row] for row in rows)]
        first, *widths = (max(map(cell_len, column)) for column in zip(*lines, strict=True))
        return "\n".join(
            "  ".join([set_cell_size(label, first), *map(str.rjust, figures, widths)]) for label, *figures in lines
        )

    def _repr_html_(self) -> str:
        return template("display/notebook.html").render(parts=[self.table()])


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


def _standing(runs: Sequence[Run], first: Sequence[str], alike: Mapping[str, Sequence[Run]]) -> Standing:
    """`first` holds the labels in the first place, and `alike` this row's runs that count for each measure."""
    outcomes = Counter[str](run.outcome for run in runs)
    figures: dict[str, Any] = {name: outcomes[name] for name in ("solved", *_COUNTS)}
    figures |= {name: median_of(alike[name], name) for name in _EFFORT}
    seeds = grouped(runs, "seed").values()
    conflicts = [median(measured(own, "conflicts")) for own in grouped(alike["conflicts"], "seed").values()]
    return Standing(
        label=runs[0].label,
        best=runs[0].label in first and len(first) == 1,
        tied=runs[0].label in first and len(first) > 1,
        runs=len(runs),
        par2=par2(runs),
        peak_megabytes=max(run.peak_megabytes for run in runs),
        seeds=len(seeds),
        par2_min=min(map(par2, seeds)),
        par2_max=max(map(par2, seeds)),
        conflicts_min=min(conflicts, default=None),
        conflicts_max=max(conflicts, default=None),
        is_encoding=runs[0].configuration.uses_solver,
        **figures,
    )

"""The summary of a benchmark: one row for each configuration."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
    """This, like each measure in _EFFORT, is a median over the runs that `like_for_like` keeps."""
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
        unused = {name for name in (*_COUNTS, "verdict") if not any(getattr(row, name) for row in self)}
        rows = [[(heading, cell) for heading, cell in _cells(row) if heading not in unused] for row in self]
        return Table([heading for heading, _ in rows[0]], [[cell for _, cell in row] for row in rows])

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


def _cells(row: Standing) -> Iterator[tuple[str, Cell]]:
    """Each column's heading, with this row's cell."""
    style = "best" if row.best else ""
    yield "configuration", Cell(row.label, style)
    yield "solved", Cell(f"{row.solved}/{row.runs}", style)
    yield "PAR-2 s", Cell(f"{row.par2:.3f}", style)
    if row.seeds > 1:
        yield "range", Cell(span(row.par2_min, row.par2_max, ".3f"))
    yield "propagations", Cell(figure(row.propagations))
    for name in _COUNTS:
        yield name, Cell(getattr(row, name), name if name == "wrong" and row.wrong else "")
    yield "verdict", Cell(row.verdict, style)
    yield "conflicts", Cell(figure(row.conflicts))
    if row.seeds > 1:
        yield "range", Cell(span(row.conflicts_min, row.conflicts_max))
    yield "variables", Cell(figure(row.variables))
    yield "constraints", Cell(figure(row.constraints))
    yield "peak MB", Cell(figure(row.peak_megabytes))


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

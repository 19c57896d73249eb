"""The figures of a benchmark."""

import math
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import partial
from itertools import accumulate, combinations, pairwise
from statistics import median
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from jugplan.lab.bench import plotting
from jugplan.lab.bench.plotting import COLOURS, WIDTH, Plot, Style, logarithmic, note, shortened, tick_text, with_legend
from jugplan.lab.bench.runs import Run, grouped
from jugplan.lab.bench.summary import Standings

_LEAST_SECONDS = 0.001
"""Shorter times are drawn here, because the clock of a run cannot tell them apart."""
_MAX_ALL_PAIRS = 4
_MAX_PAIRS = 15
_MAX_PUZZLES = 9
_LIMIT_LINE: Style = {"color": "grey", "linestyle": "--", "linewidth": 0.7}
_SOLVED: Style = {"color": COLOURS[0], "marker": "o", "linestyle": "none", "alpha": 0.8}
_UNSOLVED: Style = {"color": COLOURS[1], "marker": "x", "linestyle": "none"}

_CACTUS = (
    "Each configuration's solved runs, quickest first. Lower and further right is better. In all figures, a time "
    f"under {_LEAST_SECONDS} s is drawn at {_LEAST_SECONDS} s."
)
_SCATTER = (
    "Seconds for the same puzzle and seed. Above the diagonal, the configuration on the horizontal axis is quicker. "
    "A dashed line is the time limit, and a cross on it was not solved on that side. With more than "
    f"{_MAX_ALL_PAIRS} configurations, the summary's first encoding is compared with up to {_MAX_PAIRS} others."
)
_HORIZON = (
    "Seconds spent building and solving all horizons up to each one, with the first seed, on up to "
    f"{_MAX_PUZZLES} puzzles that took longest. A line that ends without a marker did not solve its puzzle. "
    "Time spent on finding and ordering operator counts is left out."
)
_SIZE = (
    "Clauses or constraints for one step, against the puzzle's largest capacity. More jugs also make a larger "
    "step, and a CP-SAT table counts as one constraint. Models with fixed operator counts are left out."
)
_SCALING = (
    "For each seed, the median time of the puzzles with that value. The marker is the median over the seeds, and the "
    "bar runs from the quickest seed to the slowest. A cross above the plot means that some run was not solved. Such "
    "a run counts as slower than any other: a median that depends on it is not drawn, and a bar is left open at the "
    "top. The configurations stand side by side in each value's band, and puzzles without a value are left out."
)
_NUMBER = r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?\s*"
_MARKER_POINTS = 5
_AXIS_POINTS = 400
"""About how wide a marker with its gap, and a horizontal axis, are in print."""
_CROSS_HEIGHT = 1.04
"""Just above the axes, where it cannot be read as a time."""
_OFF_THE_TOP = 1e12
"""A bar that includes an unsolved seed is drawn up to this many seconds, so the axes cut off its end."""


def draw_all(runs: Sequence[Run], against: str | None) -> list[Plot]:
    figures = Figures(runs)
    plots = [
        plotting.plot("cactus", "Cactus", _CACTUS, figures.cactus),
        plotting.plot("scatter", "Pairwise scatter", _SCATTER, figures.scatter),
        plotting.plot("horizon", "Time against horizon", _HORIZON, figures.horizon),
        plotting.plot("size", "Size against capacity", _SIZE, figures.size),
    ]
    if against:
        plots.append(plotting.plot("scaling", f"Time against {against}", _SCALING, partial(figures.scaling, against)))
    return plots


class Figures:
    def __init__(self, runs: Sequence[Run]) -> None:
        self._runs = runs
        self._groups = grouped(runs, "label")
        self._styles = plotting.styles(self._groups)
        self._limit = min(runs[0].configuration.time_limit, 1e9)

    def cactus(self) -> Figure:
        figure = with_legend(3.2, self._styles)
        axes = figure.subplots()
        for label, runs in self._groups.items():
            times = sorted(_seconds(run) for run in runs if run.outcome == "solved")
            axes.plot(range(1, len(times) + 1), times, markevery=1 + len(times) // 40, **self._styles[label])
        axes.set(xlabel="runs solved", xlim=(0, len(self._runs) / len(self._groups) + 0.5))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        self._time_axis(axes, list(map(_seconds, self._runs)))
        return figure

    def scatter(self) -> Figure:
        labels = [row.label for row in sorted(Standings.of(self._runs), key=lambda row: not row.is_encoding)]
        pairs = list(combinations(labels[: _MAX_PAIRS + 1], 2))
        if len(labels) > _MAX_ALL_PAIRS:
            pairs = [pair for pair in pairs if pair[0] == labels[0]]
        if not pairs:
            return note("A pairwise scatter needs two configurations.")
        columns, rows = _shape(len(pairs))
        side = 3.2 if columns == 1 else WIDTH / 3
        figure = Figure((side * columns, side * rows), layout="constrained")
        for place, (across, up) in enumerate(pairs, start=1):
            self._pair(figure.add_subplot(rows, columns, place), across, up)
        return figure

    def horizon(self) -> Figure:
        seed = self._runs[0].seed
        puzzles = grouped((run for run in self._runs if run.step_attempts and run.seed == seed), "puzzle_key")
        if not puzzles:
            return note("No run finished a horizon of the whole step model.")
        slowest = sorted(puzzles, key=lambda key: -sum(run.seconds for run in puzzles[key]))[:_MAX_PUZZLES]
        shown = [runs for key, runs in puzzles.items() if key in slowest]
        labels = {run.label for runs in shown for run in runs}
        columns, rows = _shape(len(shown))
        figure = with_legend(
            1.1 + 1.6 * rows, {label: style for label, style in self._styles.items() if label in labels}
        )
        longest = max(_LEAST_SECONDS, *(run.seconds for runs in shown for run in runs))
        for place, runs in enumerate(shown):
            axes = figure.add_subplot(rows, columns, place + 1)
            for run in runs:
                calls = sorted(run.step_attempts, key=lambda call: call.horizon)
                sums = accumulate(call.build_seconds + call.solve_seconds for call in calls)
                spent = [max(seconds, _LEAST_SECONDS) for seconds in sums]
                marked = [len(calls) - 1] if run.outcome == "solved" else []
                axes.plot([call.horizon for call in calls], spent, markevery=marked, **self._styles[run.label])
            axes.set_title(shortened(runs[0].puzzle_label, 28))
            axes.set_xlim(0, 1.05 * max(call.horizon for run in runs for call in run.step_attempts) + 0.5)
            axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
            logarithmic(axes, "y", _LEAST_SECONDS, longest, 6)
            axes.tick_params(labelleft=place % columns == 0)
            axes.set(ylabel="" if place % columns else "seconds", xlabel="" if shown[place + columns :] else "horizon")
        return figure

    def size(self) -> Figure:
        points = {label: sorted(set(_step_sizes(runs))) for label, runs in self._groups.items()}
        dots = {
            label: self._styles[label] | {"linestyle": "none", "fillstyle": "none"} for label in points if points[label]
        }
        if not dots:
            return note("No run finished a horizon of the whole step model.")
        figure = with_legend(3.2, dots)
        axes = figure.subplots()
        for label, style in dots.items():
            _scatter(axes, points[label], style)
        capacities, sizes = zip(*(point for label in dots for point in points[label]), strict=True)
        logarithmic(axes, "x", min(capacities), max(capacities))
        logarithmic(axes, "y", min(sizes), max(sizes))
        axes.set(xlabel="largest capacity", ylabel="constraints per step")
        return figure

    def scaling(self, key: str) -> Figure:
        runs = [run for run in self._runs if run.value_of(key) is not None]
        if not runs:
            return note("No puzzle has a value.")
        figure = with_legend(3.2, self._styles)
        axes = figure.subplots()
        values = [run.value_of(key) for run in runs]
        places, numeric = _value_axis(axes, key, values, len(self._groups))
        times: dict[str, dict[float, dict[int, list[float]]]] = {label: {} for label in self._groups}
        for run, place in zip(runs, places, strict=True):
            times[run.label].setdefault(place, {}).setdefault(run.seed, []).append(_seconds(run))
        step, drawn = min(0.8 / len(times), 1.4 * _MARKER_POINTS * (max(places) + 1) / _AXIS_POINTS), []
        for number, (label, by_place) in enumerate(times.items()):
            shift = step * (number - (len(times) - 1) / 2)
            # Categories have no order, so there is no line between their markers.
            style: Style = self._styles[label] | ({"linewidth": 0.7} if numeric else {"linestyle": "none"})
            drawn += _spread(axes, {place + shift: [*by_place[place].values()] for place in sorted(by_place)}, style)
        axes.xaxis.grid(False)
        for place in set(places):  # A band shows which markers belong to a value.
            axes.axvspan(place - step * len(times) / 2, place + step * len(times) / 2, color="#f2f2f2", lw=0, zorder=0)
        if math.inf in map(_seconds, runs):
            axes.text(-0.012, _CROSS_HEIGHT, "unsolved", transform=axes.transAxes, ha="right", va="center")
        self._time_axis(axes, drawn)
        return figure

    def _pair(self, axes: Axes, across: str, up: str) -> None:
        # Both groups are in the grid's order, so each pair shares its puzzle and seed.
        points = list(zip(*(map(_seconds, self._groups[label]) for label in (across, up)), strict=True))
        unsolved = [(min(x, self._limit), min(y, self._limit)) for x, y in points if math.inf in (x, y)]
        _scatter(axes, [point for point in points if math.inf not in point], _SOLVED)
        _scatter(axes, unsolved, _UNSOLVED)
        times = [min(seconds, self._limit) for point in points for seconds in point]
        axes.axline((min(times), min(times)), (2 * max(times), 2 * max(times)), color="grey", linewidth=0.7)
        axes.axhline(self._limit, **_LIMIT_LINE)
        axes.axvline(self._limit, **_LIMIT_LINE)
        for which in "xy":
            logarithmic(axes, which, min(times), max(times), 4)
        axes.tick_params(labelsize=7)
        axes.set_xlabel(_wrapped(across), fontsize=7.5)
        axes.set_ylabel(_wrapped(up), fontsize=7.5)

    def _time_axis(self, axes: Axes, times: Sequence[float]) -> None:
        """Fit the axis to the measured times. The limit shows only if it falls within it."""
        measured = [seconds for seconds in times if seconds < math.inf] or [self._limit]
        axes.axhline(self._limit, **_LIMIT_LINE)
        corner = axes.get_yaxis_transform()
        axes.annotate(
            "time limit", (0, self._limit), (4, -9), corner, "offset points", annotation_clip=True, color="grey"
        )
        axes.set_ylabel("seconds")
        logarithmic(axes, "y", min(measured), max(measured))


def _seconds(run: Run) -> float:
    return max(run.seconds, _LEAST_SECONDS) if run.outcome == "solved" else math.inf


def _spread(axes: Axes, times: Mapping[float, Sequence[Sequence[float]]], style: Style) -> list[float]:
    """Draw one configuration, given each seed's times at each place. Returns the times that the axis must show."""
    seeds = {place: list(map(median, by_seed)) for place, by_seed in times.items()}
    axes.plot([*seeds], [*map(median, seeds.values())], **style)  # An infinite time leaves a gap.
    bars = {place: own for place, own in seeds.items() if min(own) < math.inf}
    low, high = ([min(end(own), _OFF_THE_TOP) for own in bars.values()] for end in (min, max))
    if bars and len(next(iter(seeds.values()))) > 1:
        lengths = [top - bottom for bottom, top in zip(low, high, strict=True)]
        axes.errorbar([*bars], low, [[0.0] * len(low), lengths], fmt="none", ecolor=style["color"], capsize=2, lw=0.8)
    crosses = [(place, _CROSS_HEIGHT) for place in times if any(math.inf in own for own in times[place])]
    above = {"color": style["color"], "transform": axes.get_xaxis_transform(), "clip_on": False}
    _scatter(axes, crosses, _UNSOLVED | above)
    return [seconds for own in bars.values() for seconds in own]


def _scatter(axes: Axes, points: Sequence[tuple[float, float]], style: Style) -> None:
    if points:
        axes.plot(*zip(*points, strict=True), **style)


def _shape(panels: int) -> tuple[int, int]:
    return 2 if panels == 4 else min(panels, 3), math.ceil(panels / 3)


def _wrapped(label: str) -> str:
    return textwrap.fill(f"{shortened(label, 70)} (s)", 24, break_on_hyphens=False)


def _step_sizes(runs: Sequence[Run]) -> Iterator[tuple[float, float]]:
    """Each run's largest capacity, and its constraints for one step."""
    for run in runs:
        calls = [call for call in run.step_attempts if call.horizon and call.constraints]
        if calls and run.capacity:
            # The start and the goal add least to each step of the longest model.
            yield float(run.capacity), min(call.constraints / call.horizon for call in calls)


def _value_axis(axes: Axes, key: str, values: Sequence[Any], abreast: int) -> tuple[list[float], bool]:
    """Set up an axis with a tick at each value. Returns their places, at least 1 apart, and whether they are numbers.

    Numbers get a linear or logarithmic scale if it leaves room for `abreast` markers at each, and else even spacing.
    """
    # A suite that was made from a spreadsheet often has its numbers as text, such as "12".
    numeric = all(re.fullmatch(_NUMBER, str(value)) and abs(float(value)) < 1e100 for value in values)
    values = list(map(Decimal, map(str, values))) if numeric else values
    distinct: list[Any] = sorted(set(values)) if numeric else list(dict.fromkeys(map(str, values)))
    names = [tick_text(float(value)) if numeric else shortened(value, 24) for value in distinct]
    places, remark = list(map(float, range(len(distinct)))), ""
    if numeric and len(distinct) > 2:
        scales = {"": _spaced(list(map(float, distinct)))}
        if distinct[0] > 0:
            scales[" (logarithmic)"] = _spaced(list(map(math.log, distinct)))
        room = _AXIS_POINTS / (_MARKER_POINTS * max(abreast, max(map(len, names)) + 1))
        fitting = (name for name, spaced in scales.items() if spaced[-1] + 1 <= max(room, len(distinct) + 0.01))
        remark = next(fitting, " (not to scale)")
        places = scales.get(remark, places)
    every = math.ceil(len(names) / 30)
    slant: Style = {"rotation": 45, "ha": "right"} if len(names) * max(map(len, names)) > 70 else {}
    axes.set_xticks(places[::every], names[::every], **slant)
    axes.set(xlim=(-0.6, places[-1] + 0.6), xlabel=shortened(key, 60) + remark)
    place_of = dict(zip(distinct, places, strict=True))
    return [place_of[value if numeric else str(value)] for value in values], numeric


def _spaced(numbers: Sequence[float]) -> list[float]:
    """Rising numbers, moved to start at 0 and stretched so that the closest two are 1 apart."""
    gap = min(after - before for before, after in pairwise(numbers))
    return [(number - numbers[0]) / gap if gap else math.inf for number in numbers]

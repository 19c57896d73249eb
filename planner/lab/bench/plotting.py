"""What all of a benchmark's figures share: their style, legends, logarithmic axes and file formats."""

import colorsys
import io
import math
import re
import warnings
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from jugplan.display.tables import printable

Style = dict[str, Any]

WIDTH = 6.5
"""Inches: the width of the text on a paper's page."""
# Okabe and Ito's colours, which colour-blind readers can tell apart, and two more. Markers and dashes serve in print.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999", "#882255"]
_MARKERS = "os^Dv<>*hp"
_DASHES = ["-", "--", "-.", ":"]
_SETTINGS: dict[Any, Any] = {
    "font.size": 8.5,
    "axes.titlesize": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "lines.linewidth": 1.1,
    "lines.markersize": 4,
    "pdf.fonttype": 42,  # TrueType. Many publishers refuse the default, Type 3.
    "svg.fonttype": "none",
    "text.parse_math": False,  # A name may hold dollar signs.
}


@dataclass(frozen=True)
class Plot:
    name: str
    title: str
    caption: str
    svg: bytes
    pdf: bytes

    @property
    def inline_svg(self) -> str:
        """For use inside a page. Every figure numbers its groups from 1, so their unused ids would clash."""
        return re.sub(rb'<g id="[^"]*"', b"<g", self.svg[self.svg.index(b"<svg") :]).decode()


def plot(name: str, title: str, caption: str, draw: Callable[[], Figure]) -> Plot:
    svg, pdf = io.BytesIO(), io.BytesIO()
    # The salt makes the file repeatable, and keeps its ids apart from those of the other figures on a page.
    with matplotlib.style.context(["default", _SETTINGS | {"svg.hashsalt": name}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # In an SVG, the viewer's fonts draw the text.
        figure = draw()
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
        figure.set_layout_engine(None)  # Laying it out is the slow part, and once is enough.
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Plot(name, title, caption, svg.getvalue(), pdf.getvalue())


def styles(labels: Collection[str]) -> dict[str, Style]:
    """Each label has a colour of its own. If COLOURS has too few, they go round the hues, dark and light in turn."""
    count = len(labels)
    hues = [colorsys.hls_to_rgb(n / count, 0.55 if n % 2 else 0.3, 0.8) for n in range(count)]
    colours: list[Any] = COLOURS if count <= len(COLOURS) else hues
    return {
        label: {"color": colour, "marker": marker, "linestyle": dashes}
        for label, colour, marker, dashes in zip(labels, colours, cycle(_MARKERS), cycle(_DASHES))
    }


def with_legend(height: float, entries: Mapping[str, Style]) -> Figure:
    """An empty figure with room of this height below its legend."""
    names = [shortened(label, 90) for label in entries]
    rows = math.ceil(len(names) / max(1, min(6, 100 // (max(map(len, names)) + 8))))
    figure = Figure((WIDTH, height + 0.18 * rows), layout="constrained")
    lines = [Line2D([], [], **style) for style in entries.values()]
    figure.legend(lines, names, loc="outside upper center", ncols=math.ceil(len(names) / rows))
    return figure


def note(text: str) -> Figure:
    """Stands in for a figure that has nothing to show."""
    figure = Figure((WIDTH, 0.5))
    figure.text(0.5, 0.5, text, ha="center", va="center", color="grey")
    return figure


def logarithmic(axes: Axes, which: str, low: float, high: float, most_ticks: int = 8) -> None:
    """Make the "x" or "y" axis logarithmic and show `low` to `high`, with at least two labelled ticks."""
    margin = max((high / low) ** 0.04, math.sqrt(5.1 * low / high))  # A range of 1 to 5 holds two of 1, 2, 5, 10, ...
    low, high = low / margin, high * margin
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    ticks: list[float] = []
    for digits in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1,)):
        fewer = [tick for power in powers for digit in digits if low <= (tick := digit * 10.0**power) <= high]
        if not ticks or len(ticks) > most_ticks and len(fewer) > 1:
            ticks = fewer
    ticks = ticks[:: math.ceil(len(ticks) / most_ticks)]
    axes.set(**{f"{which}scale": "log", f"{which}lim": (low, high)})
    axis = axes.xaxis if which == "x" else axes.yaxis
    axis.set_ticks(ticks, list(map(tick_text, ticks)))
    axis.set_ticks([], minor=True)


def shortened(value: object, length: int) -> str:
    text = printable(value)
    return text if len(text) <= length else f"{text[: length // 2]}…{text[-(length // 2) :]}"


def tick_text(value: float) -> str:
    if abs(value) < 100_000:
        return f"{value:,g}"
    mantissa, exponent = re.split(r"\.?0*e\+", f"{value:.5e}")
    power = "10" + exponent.lstrip("0").translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return power if mantissa == "1" else f"{mantissa}×{power}"

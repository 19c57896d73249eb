"""Tables as data, and the template engine that turns them into HTML with every user's text escaped."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import jinja2


class Cell(NamedTuple):
    text: object
    style: str = ""
    """A CSS class."""
    hint: str = ""
    """Shown under the mouse pointer."""
    fill: float | None = None
    """The share of the cell, from 0 to 1, that a bar covers."""


class Table(NamedTuple):
    headings: Sequence[str]
    rows: Iterable[Sequence[Cell]]
    """The first cell of a row is its heading."""


@cache
def template(name: str) -> jinja2.Template:
    """The template at this path within the package."""
    loader = jinja2.PackageLoader("jugplan", ".")
    return jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, finalize=_shown).get_template(name)


def printable(value: object) -> str:
    """A user's text without the control characters that would upset a terminal or an XML parser."""
    text = str(value)
    return text if text.isprintable() else "".join(letter if letter.isprintable() else " " for letter in text)


def _shown(value: object) -> object:
    return value if hasattr(value, "__html__") else printable(value)

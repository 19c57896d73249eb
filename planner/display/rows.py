"""Shorten a long table to its first and last rows."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

_Row = TypeVar("_Row")


class Gap(NamedTuple):
    hidden: int


def abbreviated(rows: Iterable[_Row], count: int, most: int | None, kept: int) -> Iterator[_Row | Gap]:
    """The `count` rows or, if there are more than `most`, only `kept` of them on each side of a gap."""
    for place, row in enumerate(rows):
        if most is None or count <= most or not kept <= place < count - kept:
            yield row
        elif place == kept:
            yield Gap(count - 2 * kept)

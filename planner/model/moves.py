"""Moves, and how jugs and moves are written."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from jugplan.model.errors import InputError, quoted, unknown

MAX_NAME_LENGTH = 100

State = tuple[int, ...]
"""The level of each jug."""


class Move(NamedTuple):
    """Water going from `source` to `target`. No source is the tap, and no target is the drain."""

    source: int | None
    target: int | None

    @classmethod
    def fill(cls, jug: int) -> "Move":
        return cls(None, jug)

    @classmethod
    def empty(cls, jug: int) -> "Move":
        return cls(jug, None)

    @classmethod
    def pour(cls, source: int, target: int) -> "Move":
        return cls(source, target)

    @property
    def kind(self) -> Literal["fill", "empty", "pour"]:
        return "fill" if self.source is None else "empty" if self.target is None else "pour"

    @property
    def jugs(self) -> tuple[int, ...]:
        return tuple(jug for jug in self if jug is not None)

    def __str__(self) -> str:
        return " ".join([self.kind, *map(str, self.jugs)])

    def __repr__(self) -> str:
        return f"Move.{self.kind}({', '.join(map(str, self.jugs))})"


Plan = tuple[Move, ...]


def all_moves(jug_count: int) -> list[Move]:
    """The 2n + n(n-1) moves of the plain rules: fills, then empties, then pours, each in jug order."""
    jugs = range(jug_count)
    return [
        *map(Move.fill, jugs),
        *map(Move.empty, jugs),
        *(Move.pour(source, target) for source in jugs for target in jugs if source != target),
    ]


def name_key(name: str) -> str:
    """Names match whatever their letter case and spacing."""
    return " ".join(name.casefold().split())


def find_jug(reference: int | str, names: Sequence[str]) -> int | None:
    """The jug that a name or a number from 0 refers to, if any."""
    return _jugs_by_key(tuple(names)).get(name_key(str(reference)))


@lru_cache(maxsize=4)
def _jugs_by_key(names: tuple[str, ...]) -> dict[str, int]:
    return {key: jug for jug, name in enumerate(names) for key in (str(jug), name_key(name))}


def no_such_jug(reference: int | str, names: Sequence[str]) -> str:
    return f"there is no jug {quoted(reference)}; the jugs are {', '.join(names)}"


def matching_moves(pattern: str, names: Sequence[str]) -> list[Move]:
    """The moves that a pattern such as `fill 1` or `pour big *` stands for."""
    kind, *words = pattern.casefold().split() or [""]
    known = _jugs_by_key(tuple(names))
    if kind not in ("fill", "empty", "pour"):
        raise InputError(unknown("move", kind, ("fill", "empty", "pour")))
    if not words:
        raise InputError(f"{kind!r} names no jug; for every jug, write '{kind} *{' *' if kind == 'pour' else ''}'")

    def jugs(part: list[str]) -> Sequence[int]:
        if part == ["*"]:
            return range(len(names))
        jug = known.get(" ".join(part))
        return [] if jug is None else [jug]

    if kind != "pour":
        if not jugs(words):
            raise InputError(no_such_jug(" ".join(words), names))
        return [Move.fill(jug) if kind == "fill" else Move.empty(jug) for jug in jugs(words)]

    # Names may hold spaces, so any gap between words could be the one between the two jugs.
    gaps = range(1, min(len(words), 1 + MAX_NAME_LENGTH))
    readings = [(first, second) for gap in gaps if (first := jugs(words[:gap])) and (second := jugs(words[gap:]))]
    if len(readings) > 1:
        raise InputError(f"{quoted(pattern)} can be read in two ways; use jug numbers")
    if not readings:
        raise InputError(f"{quoted(pattern)} must name two jugs, from and to, among {', '.join(names)}")
    sources, targets = readings[0]
    moves = [Move.pour(source, target) for source in sources for target in targets if source != target]
    if not moves and "*" not in words:
        raise InputError(f"{quoted(pattern)} pours a jug into itself")
    return moves

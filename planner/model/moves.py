"""Moves, and how jugs and moves are written."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from operator import index
from typing import NamedTuple

from jugplan.model.errors import quoted

MAX_NAME_LENGTH = 100
MAX_ADDED_MOVES = 10_000
ORDINARY_KINDS = ("fill", "empty", "pour")

State = tuple[int, ...]
"""The level of each jug."""


class Move(NamedTuple):
    """One move as a plan writes it. In `raise 0 1 13`, the kind is "raise", the jugs are (0, 1) and the detail is 13.

    The ordinary moves are `fill`, `empty` and `pour`, which have no detail. A puzzle's rule may add other kinds.
    """

    kind: str
    jugs: tuple[int, ...]
    """The jugs that the move may change. A pour lists its source first."""
    detail: int | str | None = None

    @classmethod
    def fill(cls, jug: int) -> "Move":
        return cls("fill", (jug,))

    @classmethod
    def empty(cls, jug: int) -> "Move":
        return cls("empty", (jug,))

    @classmethod
    def pour(cls, source: int, target: int) -> "Move":
        return cls("pour", (source, target))

    @classmethod
    def between(cls, source: int | None, target: int | None) -> "Move":
        """The ordinary move from `source` to `target`. No source means the tap, and no target means the drain."""
        kind = "fill" if source is None else "empty" if target is None else "pour"
        return cls(kind, tuple(jug for jug in (source, target) if jug is not None))

    @property
    def is_ordinary(self) -> bool:
        return self.kind in ORDINARY_KINDS

    @property
    def source(self) -> int | None:
        """The jug that an empty or a pour takes water from. Other moves have none."""
        return self.jugs[0] if self.kind in ("empty", "pour") else None

    @property
    def target(self) -> int | None:
        """The jug that a fill or a pour gives water to. Other moves have none."""
        return self.jugs[-1] if self.kind in ("fill", "pour") else None

    def renumbered(self, new_number: Callable[[int], int]) -> "Move":
        return self._replace(jugs=tuple(map(new_number, self.jugs)))

    def text(self, names: Sequence[object]) -> str:
        return self._with_jugs(names[jug] for jug in self.jugs)

    def __str__(self) -> str:
        return self._with_jugs(self.jugs)

    def __repr__(self) -> str:
        return f"Move.{self.kind}({', '.join(map(str, self.jugs))})" if self.is_ordinary else f"RuleMove{tuple(self)}"

    def _with_jugs(self, jugs: Iterable[object]) -> str:
        details = [] if self.detail is None else [self.detail]
        return " ".join(map(str, [self.kind, *jugs, *details]))


def RuleMove(kind: str, jugs: Iterable[int], detail: int | str | None = None) -> Move:
    """A Move of a new kind, checked so that it can be written in a plan and read back."""
    if not re.fullmatch("[a-z][a-z-]*", kind) or kind in ORDINARY_KINDS:
        raise ValueError(f"a new move's kind is a word in lower case, not fill, empty or pour; got {quoted(kind)}")
    if detail is not None and not re.fullmatch(r"[\w/+-]+", str(detail)):
        raise ValueError(f"a move's detail is one number or word; got {quoted(detail)}")
    if not (jugs := tuple(map(index, jugs))) or len(set(jugs)) < len(jugs):
        raise ValueError(f"a move lists at least one jug, and each only once; got {jugs}")
    return Move(kind, jugs, detail)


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
    return jugs_by_key(tuple(names)).get(name_key(str(reference)))


@lru_cache(maxsize=4)
def jugs_by_key(names: tuple[str, ...]) -> dict[str, int]:
    """Each jug under its number and under the `name_key` of its name."""
    return {key: jug for jug, name in enumerate(names) for key in (str(jug), name_key(name))}


def no_such_jug(reference: int | str, names: Sequence[str]) -> str:
    return f"there is no jug {quoted(reference)}; the jugs are {', '.join(names)}"

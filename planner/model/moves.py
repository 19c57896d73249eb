"""Moves, and how jugs and moves are written."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from operator import index, itemgetter
from typing import Any, NamedTuple

from jugplan.model.errors import InputError, quoted, unknown

MAX_NAME_LENGTH = 100
ORDINARY_KINDS = ("fill", "empty", "pour")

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
    def kind(self) -> str:
        return "fill" if self.source is None else "empty" if self.target is None else "pour"

    @property
    def jugs(self) -> tuple[int, ...]:
        return tuple(jug for jug in self if jug is not None)

    def text(self, names: Sequence[object]) -> str:
        return " ".join([self.kind, *(str(names[jug]) for jug in self.jugs)])

    def __str__(self) -> str:
        return " ".join([self.kind, *map(str, self.jugs)])

    def __repr__(self) -> str:
        return f"Move.{self.kind}({', '.join(map(str, self.jugs))})"


class RuleMove(Move):
    """A move that a user's rule adds, such as `raise 0 1 13`: its kind, the jugs that it may change, and any detail.

    It has three fields, so code that takes it for an ordinary move's source and target fails at once.
    """

    __slots__ = ()
    kind: Any = property(itemgetter(0))
    jugs: Any = property(itemgetter(1))
    detail: Any = property(itemgetter(2))
    source: Any = property()
    target: Any = property()

    def __new__(cls, kind: str, jugs: Iterable[int], detail: int | str | None = None) -> "RuleMove":
        if not re.fullmatch("[a-z][a-z-]*", kind) or kind in ORDINARY_KINDS:
            raise ValueError(f"a new move's kind is a word in lower case, not fill, empty or pour; got {quoted(kind)}")
        if detail is not None and not re.fullmatch(r"[\w/+-]+", str(detail)):
            raise ValueError(f"a move's detail is one number or word; got {quoted(detail)}")
        if not (jugs := tuple(map(index, jugs))) or len(set(jugs)) < len(jugs):
            raise ValueError(f"a move lists at least one jug, and each only once; got {jugs}")
        return tuple.__new__(cls, (kind, jugs, detail))

    def text(self, names: Sequence[object]) -> str:
        return super().text(names) + ("" if self.detail is None else f" {self.detail}")

    def __str__(self) -> str:
        return self.text(range(max(self.jugs) + 1)) if min(self.jugs) >= 0 else repr(self)

    def __repr__(self) -> str:
        return f"RuleMove{tuple(self)}"

    def matches(self, pattern: str, names: Sequence[str]) -> bool:
        """Each jug is given by number or name, and `*` stands for any jug or detail."""
        parts = [(jug, names[jug]) for jug in self.jugs] + ([] if self.detail is None else [(self.detail,)])
        choices = ("|".join(re.escape(name_key(str(word))) for word in (*part, "*")) for part in parts)
        return bool(re.fullmatch(self.kind + "".join(f" (?:{choice})" for choice in choices), name_key(pattern)))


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


def matching_moves(pattern: str, names: Sequence[str], added: Sequence[RuleMove] = ()) -> list[Move]:
    """The moves that a pattern such as `fill 1` or `pour big *` stands for. `added` holds those of a rule."""
    kind, *words = pattern.casefold().split() or [""]
    known = _jugs_by_key(tuple(names))
    if of_kind := [move for move in added if move.kind == kind]:
        if found := [move for move in of_kind if move.matches(pattern, names)]:
            return list(found)
        raise InputError(f"{quoted(pattern)} is none of the rule's moves, which are like {of_kind[0].text(names)!r}")
    if kind not in ORDINARY_KINDS:
        raise InputError(unknown("move", kind, dict.fromkeys([*ORDINARY_KINDS, *(move.kind for move in added)])))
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

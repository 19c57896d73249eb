"""What the nodes that the grammar matched on one line mean."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from string import ascii_lowercase
from typing import get_args

from jugplan.marking.reading.grammar import AXES, NUMBER_WORDS, ORDINALS
from jugplan.marking.reading.matching import Node
from jugplan.marking.reading.statements import (
    Action,
    Break,
    Count,
    Jug,
    Levels,
    NoPlan,
    Order,
    Role,
    StatedLevel,
    Statement,
)
from jugplan.model import Amount, InputError
from jugplan.model.errors import quoted

_NUMBER = re.compile(r"(?:0|[1-9][0-9]{0,39}|(?=\.))(?:\.[0-9]{1,40})?")
_OUR_SPELLING = re.compile(r"(?:fill|empty) \d+|pour \d+ \d+|(?<=\()(?:fill|empty|pour-all|pour-part) jug\d")
_LABELS: dict[str, Sequence[str]] = {"letter": ascii_lowercase, "ordinal": ORDINALS, "axis": AXES}


@lru_cache(maxsize=5000)
def number(word: str) -> Amount | None:
    if word in NUMBER_WORDS:
        return NUMBER_WORDS.index(word)
    return None if not _NUMBER.fullmatch(word) else Decimal(word) if "." in word else int(word)


@dataclass
class Sentence:
    """A line as tokens, with the names and capacities of the jugs that it may refer to."""

    text: str
    words: list[str]
    spans: list[tuple[int, int]]
    shape: tuple[str, ...]  # What the grammar sees: the words with all numbers alike, and then END.
    names: Sequence[tuple[str, ...]]
    capacities: Sequence[Amount]

    def source(self, node: Node) -> str:
        return self.text[self.spans[node.start][0] : self.spans[node.end - 1][1]]

    def statement(self, node: Node) -> Statement:
        parts = node.parts
        match node.tag:
            case "levels":
                role: Role = next((tag for tag in get_args(Role) if tag in parts), "step")
                if "drained" in parts:
                    return Levels((StatedLevel(None, 0),) * len(self.capacities), "beside" if role == "step" else role)
                return Levels(self._levels(node, "level"), role)
            case "order":
                return Order(tuple(map(self.jug, node.children)))
            case "count":
                return Count(self.number(parts["value"]))
            case "heading":
                return Break.SUMMARY if "recap" in parts else Break.TITLE
            case "definition":
                return self.jug(parts["jug"])
            case "noplan":
                return NoPlan()
            case "added":
                return self._action(node)._replace(
                    kind="".join(self.words[node.start : parts["kind"].end]),
                    jugs=tuple(self.jug(child) for child in node.children if child.tag == "jug"),
                    detail=self.source(parts["detail"]) if "detail" in parts else "",
                    our_spelling=bool(re.fullmatch(r"[a-z-]+(?: \d+)+(?: \S+)?", self.source(node))),
                )
        return self._action(node)

    def jug(self, node: Node) -> Jug:
        parts = node.parts
        size = self.number(parts.pop("size")) if "size" in parts else None
        if not parts:
            return Jug("size", size or 0)
        [(tag, label)] = parts.items()
        words = tuple(self.words[label.start : label.end])
        if tag == "number":
            return Jug("number", self.number(label), size)
        if tag in ("it", "other"):
            return Jug("it" if tag == "it" else "other", 0, size)
        if tag in _LABELS:
            return Jug("index", _LABELS[tag].index(words[0]), size)
        if tag == "name":
            jugs = [jug for jug, name in enumerate(self.names) if name == words]
        else:
            sizes = sorted(self.capacities)
            wanted = {"smallest": sizes[:1], "largest": sizes[-1:], "medium": sizes[1:-1]}[tag]
            jugs = [jug for jug, capacity in enumerate(self.capacities) if capacity in wanted]
        if len(jugs) != 1:
            raise InputError(f"{quoted(self.source(node))} does not pick out one jug; use jug numbers")
        return Jug("index", jugs[0], size)

    def _action(self, node: Node) -> Action:
        parts = node.parts
        source, target = (self.jug(parts[role]) if role in parts else None for role in ("source", "target"))
        amounts = {self.number(child.parts["value"]) for child in node.children if child.tag in ("amount", "loose")}
        if len(amounts) > 1:
            raise InputError(f"{quoted(self.source(node))} gives two different amounts")
        return Action(
            kind="pour" if node.tag == "pair" else node.tag,
            source=source or (Jug("other") if "rest" in parts else None),
            target=target,
            amount=min(amounts, default=None),
            until=self._levels(node, "ending") or tuple(self.stated(parts)[:1]),
            loose="loose" in parts and source is None,
            our_spelling=bool(_OUR_SPELLING.match(self.text, self.spans[node.start][0])),
            filling=min(parts.keys() & {"tap", "top"}, default=None),
        )

    def _levels(self, node: Node, tag: str) -> tuple[StatedLevel, ...]:
        rows = (child.parts for child in node.children if child.tag == tag)
        return tuple(level for place, parts in enumerate(rows) for level in self.stated(parts, place))

    def stated(self, parts: dict[str, Node], place: int = 0) -> list[StatedLevel]:
        """All that is said of one jug's level. `3 litres (full)` says two things."""
        jug = self.jug(parts["jug"]) if "jug" in parts else None
        if "size" in parts:  # As in 4/9.
            size = self.number(parts["size"])
            if jug is not None:
                jug = jug._replace(size=size)
            else:
                jug = Jug("index", place) if self.capacities[place] == size else Jug("size", size)
        levels = [StatedLevel(jug, self.number(parts["value"]))] if "value" in parts else []
        conditions = {
            "some": StatedLevel(jug, "not empty"),
            "full": StatedLevel(jug, "full"),
            "empty": StatedLevel(jug, 0),
        }
        return levels + [level for tag, level in conditions.items() if tag in parts]

    def number(self, node: Node) -> Amount:
        return number(self.words[node.start]) or 0

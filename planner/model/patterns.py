"""Patterns such as `pour big *`, by which bans, prices and written plans name moves."""

from collections.abc import Sequence

from jugplan.model.errors import InputError, quoted, unknown
from jugplan.model.moves import MAX_NAME_LENGTH, ORDINARY_KINDS, Move, all_moves, jugs_by_key, no_such_jug

_Prefix = tuple[int, ...]
"""The first few jugs of a move."""


class MovePatterns:
    """Finds the moves of one puzzle that a pattern stands for. `added` holds the moves of the puzzle's rule.

    A rule may have thousands of moves, each with a price of its own. So they are indexed once, by kind and then jug by
    jug, and a pattern visits only the moves that begin as it does.
    """

    def __init__(self, names: Sequence[str], added: Sequence[Move] = ()) -> None:
        self.every_move = [*all_moves(len(names)), *added]
        self.names = names
        self._jugs_by_key = jugs_by_key(tuple(names))
        self._examples = {move.kind: move for move in reversed(added)}
        self._next_jugs: dict[tuple[str, _Prefix], set[int]] = {}
        self._by_detail: dict[tuple[str, _Prefix], dict[str, Move]] = {}
        self._details: dict[str, set[str]] = {}
        for move in added:
            for length, jug in enumerate(move.jugs):
                self._next_jugs.setdefault((move.kind, move.jugs[:length]), set()).add(jug)
            detail = "" if move.detail is None else str(move.detail)
            self._by_detail.setdefault((move.kind, move.jugs), {})[detail] = move
            self._details.setdefault(move.kind, set()).add(detail)

    def matching(self, pattern: str) -> list[Move]:
        """A jug is given by its number or name, and `*` stands for any jug or detail."""
        kind, *words = pattern.split() or [""]
        kind = kind.casefold()
        if kind in self._examples:
            if moves := self._added(kind, words):
                return moves
            example = self._examples[kind].text(self.names)
            raise InputError(f"{quoted(pattern)} is none of the rule's moves, which are like {example!r}")
        if kind not in ORDINARY_KINDS:
            raise InputError(unknown("move", kind, [*ORDINARY_KINDS, *sorted(self._examples)]))
        if not words:
            raise InputError(f"{kind!r} names no jug; for every jug, write '{kind} *{' *' if kind == 'pour' else ''}'")
        if kind == "pour":
            return self._pours(pattern, words)
        if not self._jugs(words):
            raise InputError(no_such_jug(" ".join(words).casefold(), self.names))
        return [Move(kind, (jug,)) for jug in self._jugs(words)]

    def _jugs(self, words: list[str]) -> Sequence[int]:
        """The jugs that these words name together: one, all of them for `*`, or none."""
        if words == ["*"]:
            return range(len(self.names))
        jug = self._jugs_by_key.get(" ".join(words).casefold())
        return [] if jug is None else [jug]

    def _first_jugs(self, words: list[str]) -> list[tuple[Sequence[int], list[str]]]:
        """Each way to read one jug from the first words, with the words left over. A name may be several words."""
        lengths = range(1, min(len(words), MAX_NAME_LENGTH) + 1)
        return [(jugs, words[length:]) for length in lengths if (jugs := self._jugs(words[:length]))]

    def _pours(self, pattern: str, words: list[str]) -> list[Move]:
        readings = [(sources, self._jugs(rest)) for sources, rest in self._first_jugs(words) if self._jugs(rest)]
        if len(readings) > 1:
            raise InputError(f"{quoted(pattern)} can be read in two ways; use jug numbers")
        if not readings:
            raise InputError(f"{quoted(pattern)} must name two jugs, from and to, among {', '.join(self.names)}")
        sources, targets = readings[0]
        moves = [Move.pour(source, target) for source in sources for target in targets if source != target]
        if not moves and "*" not in words:
            raise InputError(f"{quoted(pattern)} pours a jug into itself")
        return moves

    def _added(self, kind: str, words: list[str], prefix: _Prefix = ()) -> list[Move]:
        """The rule's moves whose jugs begin with `prefix`, and whose other jugs and detail fit the words."""
        moves = self._with_detail(kind, prefix, " ".join(words))
        if next_jugs := self._next_jugs.get((kind, prefix)):
            for jugs, rest in self._first_jugs(words):
                for jug in filter(next_jugs.__contains__, jugs):
                    moves += self._added(kind, rest, (*prefix, jug))
        return list(dict.fromkeys(moves))

    def _with_detail(self, kind: str, jugs: _Prefix, wanted: str) -> list[Move]:
        """A detail that the rule spells exactly so means only itself, so `a` is not `A`. Otherwise case is ignored."""
        by_detail = self._by_detail.get((kind, jugs), {})
        if wanted == "*":
            return [move for detail, move in by_detail.items() if detail]
        if wanted in self._details[kind]:
            return [by_detail[wanted]] if wanted in by_detail else []
        return [move for detail, move in by_detail.items() if detail.casefold() == wanted.casefold()]

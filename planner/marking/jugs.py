"""Which jugs the writer's words mean, under one numbering."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Literal

from jugplan.marking.reading.phrases import jug_choices
from jugplan.marking.reading.statements import Action, Jug, Numbering, StatedLevel
from jugplan.marking.walk import Units, Walk, called
from jugplan.model import Amount, InputError, Move, Puzzle, State
from jugplan.model.amounts import written


class Misfit(InputError):
    """A number means no jug, or the wrong one, under the numbering that was tried."""


class JugFinder:
    def __init__(self, puzzle: Puzzle, numbering: Numbering, order: Sequence[int] | None) -> None:
        self._puzzle, self._task, self._numbering = puzzle, puzzle.task, numbering
        self.order = order or puzzle.task.jugs  # The jugs that the places in a row of levels stand for.
        self.has_rows = False  # Whether any levels were given by their place in a row.
        self.it: int | None = None  # The jug just filled or emptied. After a pour, `it` could be either jug.
        # Where jugs were called by bare numbers: in our own spelling of a move, in another, or in stated levels.
        self.spellings: set[Literal["ours", "other", "levels"]] = set()

    def jug(self, jug: Jug) -> int:
        capacities, first = self._puzzle.capacities, int(self._numbering == "from-1")
        if jug.kind == "number":
            self.spellings.add("levels")
        if jug.kind == "index":
            index = int(jug.value)
        elif jug.kind in ("it", "other"):
            if self.it is None:
                raise InputError(f"cannot tell which jug {jug.kind!r} means; name the jug")
            index = self.it if jug.kind == "it" else self._other(self.it)
        elif jug.kind == "size" or self._numbering == "capacity":
            if (count := capacities.count(jug.value)) != 1:
                cause = f"{count} jugs have" if count else "no jug has"
                raise Misfit(f"{cause} the capacity {jug.value}; the jugs are {jug_choices(self._puzzle)}")
            index = capacities.index(jug.value)
        elif isinstance(jug.value, int) and jug.value - first in self._task.jugs:
            index = jug.value - first
        else:
            choices = f"1 to {len(capacities)}" if first else jug_choices(self._puzzle)
            raise Misfit(f"there is no jug {jug.value}; the jugs are {choices}")
        if jug.size not in (None, capacities[index]):
            raise Misfit(
                f"the plan gives {called(self._puzzle, index)} the capacity {jug.size}, but it has "
                f"{written(capacities[index])}; list the puzzle's jugs in the order that the plan uses"
            )
        return index

    def move(self, action: Action, walk: Walk, state: State) -> Move:
        """The move that `action` means in `state`."""
        said_source, said_target = action.source, action.target
        if any(jug and jug.kind == "number" for jug in (said_source, said_target, *action.jugs)):
            self.spellings.add("ours" if action.our_spelling else "other")
        if action.jugs:
            return self._of_rule(Move(action.kind, tuple(map(self.jug, action.jugs)), action.detail or None))
        source = self.jug(said_source) if said_source and said_source.kind != "other" else None
        target = self.jug(said_target._replace(size=None)) if said_target and said_target.kind != "other" else None
        if said_target and target is None:
            target = self._other(self.it if source is None else source)
        if said_source and source is None and (action.amount is None or len(state) == 2):
            source = self._other(self.it if target is None else target)
        if action.kind != "fill" and source is None:
            source = self._unnamed_source(action, walk, state, target)
        may_pour = action.filling == "top" or not (self._puzzle.tap or action.filling or action.our_spelling)
        if action.kind == "fill" and may_pour and any(level for jug, level in enumerate(state) if jug != target):
            raise InputError("cannot tell whether the water comes from a tap or from another jug; say where it is from")
        move = Move.between(source, target)
        if said_source and said_target and source == target and said_source.kind != said_target.kind:
            raise Misfit("a jug is poured into itself under two names; if the first is an amount, add its unit")
        # After the target of a pour, `(2L)` may be its capacity or the amount poured.
        size = said_target.size if said_target else None
        if size is not None and (source is None or self.units(size) != walk.shifted(state, move)):
            self.jug(Jug("index", move.jugs[-1], size))
        return move

    def renumbered(self, moves: list[Move]) -> list[Move]:
        """Moves whose numbers were taken as counting from 0."""
        self.spellings.add("ours")
        if self._numbering == "from-0":
            return moves
        meant = {move: move.renumbered(lambda jug: self.jug(Jug("number", jug))) for move in set(moves)}
        return [meant[move] if move.is_ordinary else self._of_rule(meant[move]) for move in moves]

    def levels(self, levels: Iterable[StatedLevel]) -> dict[int, Units]:
        stated: dict[int, Units] = {}
        for place, (jug, amount) in enumerate(levels):
            self.has_rows |= jug is None
            index = self.order[place] if jug is None else self.jug(jug)
            if stated.setdefault(index, level := self.level(index, amount)) != level:
                raise Misfit(f"two different levels are given for {called(self._puzzle, index)}")
        return stated

    def ordered(self, jugs: Sequence[Jug]) -> list[int]:
        if any(jug.kind == "number" for jug in jugs):
            self.spellings.add("other")
        order = list(map(self.jug, jugs))
        if len(set(order)) < len(order):
            raise Misfit("two columns are for the same jug")
        return order

    def level(self, jug: int, amount: Amount | str) -> Units:
        return self._task.capacities[jug] if isinstance(amount, str) else self.units(amount)

    def units(self, amount: Amount) -> Units:
        scale: int = 10**self._task.places
        return amount * scale if isinstance(amount, int) else Fraction(amount) * scale

    def _of_rule(self, said: Move) -> Move:
        """The rule's move that is written so. Its detail may be a number, where the written one is text."""
        try:
            move, *others = self._puzzle.patterns.matching(str(said))
        except InputError as error:
            raise Misfit(str(error)) from None
        if others:
            raise Misfit(f"`{said}` may be `{move}` or `{others[0]}`")
        return move

    def _unnamed_source(self, action: Action, walk: Walk, state: State, target: int | None) -> int:
        """The only jug that could give the stated amount or, with no amount, the jug that was just filled."""
        others = [jug for jug in self._task.jugs if jug != target]
        if action.amount is None:
            sources = {jug for jug in others if walk.moves[-1:] == [Move.fill(jug)]}
        else:
            amount = self.units(action.amount)
            sources = {jug for jug in others if walk.shifted(state, Move.between(jug, target)) == amount}
            sources |= {jug for jug in others if action.loose and self._task.capacities[jug] == amount}
        if len(sources) != 1:
            what = "the water" if action.amount is None else f"the amount {action.amount}"
            raise InputError(f"cannot tell which jug {what} comes from; write `pour FROM into TO`")
        return sources.pop()

    def _other(self, jug: int | None) -> int:
        if jug is None or len(self._task.jugs) != 2:
            raise InputError("cannot tell which jug 'the other' or 'the rest' means; name the jug")
        return 1 - jug

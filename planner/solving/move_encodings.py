"""How a step chooses its move."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from jugplan.backends.builder import Builder
from jugplan.model import Move
from jugplan.model.assumptions import ANY_GOAL, NOTHING
from jugplan.solving.plugin import Plugin
from jugplan.solving.steps import Lit

Conditions = Mapping[Move | None, Sequence[Lit]]
"""For each move, literals that are all true exactly when the step makes it. The key None stands for making no move."""


class MoveEncoding(Plugin):
    assumes = ANY_GOAL

    def __init__(self, builder: Builder[Any]) -> None:
        self.builder = builder

    @abstractmethod
    def choose(self, choices: Sequence[Move | None], label: str) -> Conditions:
        """New variables under which exactly one of the choices is made. `label` names the step, as in "@3"."""

    def touches(self, conditions: Conditions, jug: int, label: str) -> Lit:
        """A literal that is true exactly when the chosen move involves the jug."""
        builder = self.builder
        involving = {move: condition for move, condition in conditions.items() if move and jug in move.jugs}
        if all(len(condition) == 1 for condition in involving.values()):
            return builder.any_of([literal for [literal] in involving.values()], label)
        touched = builder.boolean(label)
        for move, condition in conditions.items():
            builder.implies(condition, [touched if move in involving else builder.negated(touched)])
        return touched


class Direct(MoveEncoding):
    """A step has one Boolean for each move, and exactly one of them is true."""

    name = "direct"
    assumes = NOTHING

    def choose(self, choices: Sequence[Move | None], label: str) -> Conditions:
        variables = {move: self.builder.boolean(f"{move or 'idle'} {label}") for move in choices}
        self.builder.exactly_one(list(variables.values()))
        return {move: [variable] for move, variable in variables.items()}


class Split(MoveEncoding):
    """A step chooses where the water comes from and where it goes, with one Boolean for each source and each target.

    `fill 0` goes from the tap to jug 0. Choosing the tap and the drain makes no move.
    """

    name = "split"

    def choose(self, choices: Sequence[Move | None], label: str) -> Conditions:
        ends = {(move.source, move.target) if move else (None, None): move for move in choices}
        sources = self._one_of([source for source, _ in ends], "from", "tap", label)
        targets = self._one_of([target for _, target in ends], "to", "drain", label)
        conditions = {}
        for source, is_source in sources.items():
            for target, is_target in targets.items():
                if (source, target) in ends:
                    conditions[ends[source, target]] = [is_source, is_target]
                else:
                    self.builder.implies([is_source, is_target], [])
        return conditions

    def touches(self, conditions: Conditions, jug: int, label: str) -> Lit:
        roles = {}
        for move, (is_source, is_target) in conditions.items():
            if move and jug == move.source:
                roles["source"] = is_source
            elif move and jug == move.target:
                roles["target"] = is_target
        return self.builder.any_of(list(roles.values()), label)

    def _one_of(self, jugs: list[int | None], role: str, outside: str, label: str) -> dict[int | None, Lit]:
        names = {jug: outside if jug is None else jug for jug in jugs}
        variables = {jug: self.builder.boolean(f"{role} {name} {label}") for jug, name in names.items()}
        self.builder.exactly_one(list(variables.values()))
        return variables


class Log(MoveEncoding):
    """A step holds the number of its move in binary, so that 8 choices take 3 Booleans."""

    name = "log"
    assumes = NOTHING

    def choose(self, choices: Sequence[Move | None], label: str) -> Conditions:
        builder = self.builder
        bits = [builder.boolean(f"move bit {place} {label}") for place in range((len(choices) - 1).bit_length())]
        codes = [
            [bit if number >> place & 1 else builder.negated(bit) for place, bit in enumerate(bits)]
            for number in range(2 ** len(bits))
        ]
        for unused in codes[len(choices) :]:
            builder.implies(unused, [])
        return dict(zip(choices, codes, strict=False))


MOVE_ENCODINGS: tuple[type[MoveEncoding], ...] = (Direct, Split, Log)

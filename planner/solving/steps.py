"""One step of a plan as the solver's formula sees it, and the interface for constraints on it."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

from jugplan.backends.builder import Builder
from jugplan.model import Move, Task
from jugplan.solving.encoding import AnyEncoding, Level, level_is
from jugplan.solving.plugin import Keeps, Plugin

Lit = Any  # A literal: a Boolean variable or its negation. Each solver library has its own type for one.
Jug = Level[Any, Lit]


@dataclass(frozen=True, eq=False, repr=False)
class Step:
    """The solver's variables for one step of a plan. A step makes exactly one move, or is *idle* and makes none."""

    time: int
    """The step's number, counted from 1."""
    before: Sequence[Jug]
    after: Sequence[Jug]
    conditions: Mapping[Move, Sequence[Lit]]
    """For each move, literals that are all true exactly when the step makes it."""
    idle: Lit
    previous: "Step | None"
    builder: Builder[Lit]
    _touches: Callable[[int, str], Lit]
    _used: dict[int, Lit] = field(default_factory=dict)

    @cached_property
    def touched(self) -> Sequence[Lit]:
        """For each jug, a literal that is true exactly when the step's move involves it. The first use adds them."""
        return [self._touches(jug, f"jug {jug} touched @{self.time}") for jug in range(len(self.before))]

    @cached_property
    def moves(self) -> dict[Move, Lit]:
        """For each move, a single literal that is true exactly when the step makes it.

        The `split` and `log` move encodings have no such literals, so the first use of this adds them to the model.
        """
        named, all_of = self.builder.named, self.builder.all_of
        return {move: named(all_of(literals), f"{move} @{self.time}") for move, literals in self.conditions.items()}

    def used(self, jug: int) -> Lit:
        """A literal that is true exactly when this step or an earlier one involves the jug."""
        if jug not in self._used:
            earlier = [self.previous.used(jug)] if self.previous else []
            self._used[jug] = self.builder.any_of([*earlier, self.touched[jug]], f"jug {jug} used by @{self.time}")
        return self._used[jug]


class Constraint(Plugin):
    """Pruning that speeds up the search without changing the answer. One instance sees all steps, in order."""

    keeps: ClassVar[Keeps] = "every-step"

    def __init__(self, task: Task, encoding: AnyEncoding) -> None:
        self.task = task
        self.encoding = encoding
        self.builder = encoding.builder

    @classmethod
    def applies(cls, task: Task) -> bool:
        """Return False to leave the constraint out for this task, for a reason that `assumes` cannot express."""
        return True

    @abstractmethod
    def constrain(self, step: Step) -> None:
        """Add constraints on a step that has just been made."""

    def holds(self, level: Jug, amount: int) -> Lit:
        """A literal that is true exactly when the level is `amount`."""
        return level_is(self.encoding, level, amount)


def blockers(move: Move, before: Sequence[Jug]) -> list[Lit]:
    """The literals that each mean that the move would shift no water: its source is empty, or its target is full.

    For a move that the user has added the list is empty, because another constraint makes such a move change a level.
    """
    source, target = move.source, move.target
    return ([] if source is None else [before[source].empty]) + ([] if target is None else [before[target].full])

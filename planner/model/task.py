"""A puzzle in the form that algorithms want: whole numbers, jug numbers and a list of moves."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from jugplan.model.amounts import Amount, from_units, written
from jugplan.model.expressions.syntax import Term
from jugplan.model.moves import Move, State, all_moves
from jugplan.model.objective import FEWEST_MOVES, Objective


@dataclass(frozen=True)
class Target:
    """One of `jugs` holds `amount`."""

    amount: int
    jugs: tuple[int, ...]


@dataclass(frozen=True)
class Levels:
    """Each jug holds its level; None leaves a jug free."""

    levels: tuple[int | None, ...]


@dataclass(frozen=True)
class Total:
    """Some jugs together hold `amount`: those in `jugs`, or all of them if that is None."""

    amount: int
    jugs: tuple[int, ...] | None = None

    def counted(self, task: "Task") -> tuple[int, ...]:
        """The jugs whose water counts."""
        return tuple(task.jugs) if self.jugs is None else self.jugs


@dataclass(frozen=True)
class Amounts:
    """Different jugs hold these amounts, in any order."""

    amounts: tuple[int, ...]


@dataclass(frozen=True)
class Where:
    """The levels meet a condition of the user's, such as `A == B and A > 0`."""

    text: str
    condition: Term = field(compare=False, repr=False)


Condition = Target | Levels | Total | Amounts | Where


class AddedRule(Protocol):
    """A user's rule, for one puzzle's jugs. Only the reference calls `after`, and only the solver `constrain`."""

    name: str
    moves: tuple[Move, ...]

    @property
    def plugin(self) -> type[Any] | None:
        """The user's class, if the rule is Python code."""

    @property
    def data(self) -> dict[str, Any] | None:
        """The `rule` table of a puzzle file, if the rule is written as expressions."""

    def for_jugs(self, capacities: State) -> "AddedRule": ...

    def after(self, state: State, move: Move) -> State: ...

    def constrain(self, model: Any, when: Sequence[Any], move: Move, before: Sequence[Any], after: Any) -> None: ...


@dataclass(frozen=True)
class Task:
    """What `Puzzle.task` gives. One unit of water here is `unit` / 10**`places` of the user's."""

    capacities: State
    start: State
    goal: Condition | None
    moves: tuple[Move, ...]
    forbidden: frozenset[State] = frozenset()
    objective: Objective = FEWEST_MOVES
    places: int = 0
    unit: int = 1
    rule: AddedRule | None = None

    @property
    def jugs(self) -> range:
        return range(len(self.capacities))

    @property
    def can_fill(self) -> bool:
        return any(move.kind == "fill" for move in self.moves)

    @property
    def can_empty(self) -> bool:
        return any(move.kind == "empty" for move in self.moves)

    @property
    def is_classic(self) -> bool:
        """Tap and drain, with no added move, no banned move and no forbidden state."""
        return not self.rule and self.allows(all_moves(len(self.capacities)))

    @property
    def runs_users_code(self) -> bool:
        """Whether the rule is a Python class, so that a move may take any time, and numpy cannot make it."""
        return bool(self.rule and self.rule.plugin)

    def allows(self, moves: Iterable[Move]) -> bool:
        """Whether these moves may be made in any state: none is banned, and no state is forbidden."""
        return not self.forbidden and set(self.moves).issuperset(moves)

    def amount(self, units: int) -> Amount:
        """A quantity of water in the user's unit."""
        return from_units(units * self.unit, self.places)

    def rate(self, move: Move) -> int:
        """What the move costs for each unit of this task's water. Scaling a task does not change its costs."""
        return self.objective.rate(move) * self.unit

    def written(self, units: int) -> str:
        return written(self.amount(units))

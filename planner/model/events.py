"""What an engine reports while it works: claims about the puzzle, and news about itself."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from jugplan.model.evidence import Evidence
from jugplan.model.moves import Plan
from jugplan.model.result import Attempt
from jugplan.model.task import Task


@dataclass(frozen=True)
class LowerBound:
    """No plan has fewer than `moves` moves.

    With `cost`, the claim is that no plan costs less than that, and that no plan which costs exactly that much
    has fewer than `moves` moves.
    """

    moves: int
    evidence: Evidence
    cost: int | None = None

    @property
    def value(self) -> tuple[int, int]:
        """The least cost, and the fewest moves at that cost."""
        return self.moves if self.cost is None else self.cost, self.moves


@dataclass(frozen=True)
class PlanFound:
    """A plan is its own evidence, because the reference replays it."""

    plan: Plan
    by: str


class ReplayedPlan(NamedTuple):
    """A PlanFound that the reference has replayed, and found to be legal."""

    value: tuple[int, int]
    """The plan's cost and its number of moves. Plans are compared by cost first."""
    engine: str
    by: str
    plan: Plan


@dataclass(frozen=True)
class Unsolvable:
    evidence: Evidence


@dataclass(frozen=True)
class Solvable:
    """A plan exists, although none is given."""

    evidence: Evidence


@dataclass(frozen=True, kw_only=True)
class Working:
    """What an engine is doing now."""

    loading: bool = False
    """It is importing a library, until its next event."""
    horizon: int | None = None
    states: int | None = None
    patterns: int | None = None


@dataclass(frozen=True)
class Stopped:
    """An engine's last event. It has a reason only if a limit cut the work short."""

    reason: str | None = None
    limit: Literal["time", "memory", "other"] = "other"


Claim = LowerBound | PlanFound | Unsolvable | Solvable
Event = Claim | Attempt | Working | Stopped


@dataclass(frozen=True, kw_only=True)
class Progress:
    """Where a running `solve` stands."""

    seconds: float
    horizon: int | None
    """The number of moves that the solver is trying; None while it works on the bound."""
    states: int
    """How many states the reference has seen."""
    event: Event | None = None
    """What an engine has just reported, if anything."""
    engine: str | None = None
    """That engine's name."""
    task: Task | None = field(default=None, repr=False)
    """What is being solved. `closest` and `check` solve several puzzles in turn."""


OnProgress = Callable[[Progress], None] | None

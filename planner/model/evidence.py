"""Why a claim about a puzzle is true."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal, get_args

from jugplan.model.task import Task

Family = Literal["solver", "reference"]
"""Engines of one family may share code or build on each other, so they cannot confirm each other's answers."""
FAMILIES: tuple[Family, ...] = get_args(Family)


@dataclass(frozen=True, kw_only=True)
class Evidence(ABC):
    """Each method of proof is a subclass, whose fields hold the numbers that the proof uses.

    Evidence travels from a worker to its parent, so define subclasses in modules that are quick to import.
    """

    by: str
    """Who proved it, under the name that `found_by` reports."""
    premises: tuple["Evidence", ...] = ()
    """The earlier proofs that this one builds on."""
    within: int | None = None
    """If set, the proof covers only the plans of at most this many moves."""

    @property
    def only_one_side_was_asked(self) -> bool:
        """Whether the claim answers a question that was put to the solver's side or to the reference, but not both."""
        return self.within is not None

    @abstractmethod
    def explain(self, task: Task) -> str:
        """The argument as a clause in lower case, to follow "No shorter plan exists:" or "Unsolvable:"."""

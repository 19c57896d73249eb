"""The proofs that the planner gives for its bounds, each able to put itself into words.

A proof's `by` names who made it, such as the encoding. Its `premises` are the earlier proofs that it builds on.
"""

from collections import Counter
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from jugplan.arithmetic.evidence import CheapestCombination
from jugplan.arithmetic.scaling import one_jug_goals
from jugplan.model import Evidence, Plan, Task
from jugplan.model.events import LowerBound
from jugplan.model.wording import counted

if TYPE_CHECKING:
    from jugplan.solving.counts import OperatorCounts
    from jugplan.solving.unrolling import Unrolling


@dataclass(frozen=True, kw_only=True)
class _FromStepModel(Evidence):
    constraints: tuple[str, ...] = ()
    """The names of the user's rule and constraints that were in the model. The proof holds only if they are sound."""

    @property
    def prover(self) -> str:
        return f"{self.by}, trusting {' and '.join(self.constraints)}," if self.constraints else self.by


@dataclass(frozen=True, kw_only=True)
class RefutedHorizons(_FromStepModel):
    """The solver found that no plan has `first` to `last` moves. If `first` > 0, an earlier proof rules out fewer."""

    first: int
    last: int

    def explain(self, task: Task) -> str:
        if self.first == 0:
            return f"{self.prover} showed that no plan has {counted(self.last, 'move')} or fewer"
        lengths = ("from " if self.first < self.last else "") + _lengths(self.first, self.last)
        [premise] = self.premises
        return f"{self.prover} showed that no plan has {lengths}, and {premise.explain(task)}"


@dataclass(frozen=True, kw_only=True)
class RefutedByCounts(Evidence):
    """Every equation for the goal, such as 6 = 2×9 − 3×4, takes more than `horizon` moves, so every plan does.

    This proof holds even if a user's plug-in is faulty, since it uses none.
    """

    by: str = "cpsat"
    horizon: int
    cheapest: CheapestCombination | None = None
    """For a goal on one jug, the equation that takes the fewest moves, such as 6 = 2×9 − 3×4, to show the user."""

    def explain(self, task: Task) -> str:
        moves, shown = counted(self.horizon, "move"), "CP-SAT's operator counts showed"
        if self.cheapest:
            return f"{shown} that no plan has {moves} or fewer, because {self.cheapest.explain(task)}"
        return f"{shown} that every way to combine the capacities into the goal takes more than {moves}"


@dataclass(frozen=True, kw_only=True)
class NoCheaperCounts(Evidence):
    """Every equation for the goal, such as 6 = 2×9 − 3×4, costs at least `cost` to carry out, so every plan does."""

    cost: int
    cheapest: CheapestCombination | None = None

    def explain(self, task: Task) -> str:
        if not self.cost:
            return "a cost cannot be less than 0"
        objective = task.objective
        least = f"{objective.verb} at least {objective.text(objective.amount(self.cost))}"
        cheapest = f", and the cheapest is {self.cheapest.equation(task)}" if self.cheapest else ""
        return f"{self.by} showed that every way to combine the capacities into the goal {least}{cheapest}"


@dataclass(frozen=True, kw_only=True)
class NoLongerPath(Evidence):
    """The puzzle has no plan. A shortest plan repeats no state, but every path of more than `horizon` moves does.

    An earlier proof, kept in `premises`, rules out the plans of up to `horizon` moves.
    """

    horizon: int

    def explain(self, task: Task) -> str:
        [premise] = self.premises
        repeats = f"every sequence of more than {counted(self.horizon, 'move')} repeats a state"
        return f"{self.by} showed that {repeats}, so a shortest plan cannot be that long; and {premise.explain(task)}"


@dataclass(frozen=True, kw_only=True)
class NoCheaperPath(_FromStepModel):
    """The best plan found is the cheapest. No plan of `first` to `horizon` moves costs less. Every longer plan either
    repeats a state or costs at least as much. A proof in `premises` rules out plans of fewer than `first` moves.
    """

    first: int
    horizon: int

    def explain(self, task: Task) -> str:
        lengths, fewer = _lengths(self.first, self.horizon), counted(self.first, "move")
        shorter = f"; {self.premises[0].by} rules out plans of fewer than {fewer}" if self.first else ""
        return (
            f"{self.prover} showed that no plan of {lengths} is cheaper, and that any"
            f" {self.horizon + 1:,} moves which repeat no state already cost as much{shorter}"
        )


@dataclass(frozen=True, kw_only=True)
class ShortestAtLeastCost(Evidence):
    """The best plan's cost equals the lower bound that `premises[0]` proves, and every shorter plan costs more."""

    def explain(self, task: Task) -> str:
        return self.premises[0].explain(task)


def refuted_up_to(horizon: int, model: "Unrolling", first: int, premise: Evidence) -> Evidence:
    by, premises = model.encoding.name, (premise,) if first else ()
    return RefutedHorizons(by=by, constraints=model.constraints, first=first, last=horizon, premises=premises)


def combination_of(task: Task, counts: "OperatorCounts") -> CheapestCombination | None:
    """The counts as an equation, such as 6 = 2×9 − 3×4.

    None unless the goal is on one jug and takes two moves or more, since 5 = 1×5 would explain nothing.
    """
    if counts.moves <= 1 or len(one_jug_goals(task)) != 1:
        return None
    jug = counts.last.index(0)
    coefficients = tuple(counts.net[other, 0] + (other == jug) for other in task.jugs)
    return CheapestCombination(by="cpsat", jug=jug, coefficients=coefficients, moves=counts.moves)


def with_breakdown(bound: LowerBound, plan: Plan) -> LowerBound:
    """Add to a bound's explanation how many fills, pours and empties there are in `plan`, which attains the bound."""
    if not isinstance(evidence := bound.evidence, RefutedByCounts) or not evidence.cheapest:
        return bound
    kinds = Counter(move.kind for move in plan)
    cheapest = replace(evidence.cheapest, breakdown=(kinds["fill"], kinds["pour"], kinds["empty"]))
    return replace(bound, evidence=replace(evidence, cheapest=cheapest))


def _lengths(first: int, last: int) -> str:
    return counted(last, "move") if first == last else f"{first:,} to {last:,} moves"

"""What the search from both the goal and the start has proved, in numbers and in words."""

from dataclasses import dataclass

from jugplan.model import Evidence, Task
from jugplan.model.wording import counted


@dataclass(frozen=True, kw_only=True)
class RegressionEvidence(Evidence):
    by: str = "regression"
    patterns: int
    """How many patterns, such as "jugs 0 and 2 hold 7 together", the search examined for this proof."""
    forward_depth: int
    backward_depth: int


@dataclass(frozen=True, kw_only=True)
class PatternsApart(RegressionEvidence):
    """The searches from the start and from the goal have not met, so a plan is longer than their depths together."""

    def explain(self, task: Task) -> str:
        near_goal = f"within {counted(self.backward_depth, 'move')} of the goal"
        if not self.forward_depth:
            return f"only {_patterns(self.patterns)} can be {near_goal}, and the start {_is_none_of(self.patterns)}"
        near_start = f"within {counted(self.forward_depth, 'move')} of the start"
        return f"no pattern of levels is both {near_start} and {near_goal} ({self.patterns:,} were listed)"


@dataclass(frozen=True, kw_only=True)
class PatternsClosed(RegressionEvidence):
    """The search from the goal (or from the start) found nothing new and never met the other, so there is no plan."""

    backward: bool = True

    def explain(self, task: Task) -> str:
        if not self.patterns:
            return "the water cannot be placed as the goal asks"
        if self.backward:
            return f"only {_patterns(self.patterns)} can lead to the goal, and the start {_is_none_of(self.patterns)}"
        return f"the start leads to only {_patterns(self.patterns)}, and none of them leads to the goal"


@dataclass(frozen=True, kw_only=True)
class StatesSearched(RegressionEvidence):
    """An A* search over the jugs' real levels has raised the lower bound on the moves, or ruled out every plan."""

    states: int
    moves: int | None
    """Every plan has at least this many moves. None if there is no plan at all."""

    def explain(self, task: Task) -> str:
        plan = "no plan" if self.moves is None else f"no plan of under {counted(self.moves, 'move')}"
        examined = f"{_patterns(self.patterns)} and {counted(self.states, 'state')}"
        return f"a search from both the start and the goal found {plan}, after examining {examined}"


def _patterns(number: int) -> str:
    return f"{counted(number, 'pattern')} of levels"


def _is_none_of(number: int) -> str:
    return "does not match it" if number == 1 else "is none of them"

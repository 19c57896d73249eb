"""What one run of a benchmark records, and how its answer is judged."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, Literal

from jugplan.lab.bench.configuration import Configuration
from jugplan.model import Amount, Attempt

FORMAT = 1
MEASURES_OF_PUZZLE = ("capacity", "jugs", "optimum")
"""What time can be plotted against, besides a suite's own keys."""

RunStatus = Literal["optimal", "unsolvable", "invalid", "timeout", "memory", "undecided", "refused", "crash"]
"""How a run ended. `invalid` is a plan that fails the reference's replay."""
Outcome = Literal["solved", "wrong", "timeout", "memory", "undecided", "refused", "crash"]


@dataclass(frozen=True, kw_only=True)
class Run:
    """A line of runs.jsonl; docs/lab.md describes each field. Those that older lines lack must have a default."""

    format: int = FORMAT
    key: str
    timestamp: str | None = None
    id: Any
    puzzle_label: str | None = None
    label: str
    revision: int | None = None
    seed: int
    outcome: Outcome
    status: RunStatus
    cost: Amount | None = None
    lower_bound: Amount | None = None
    found_by: str | None = None
    reason: str | None = None
    contradiction: str | None = None
    seconds: float
    startup_seconds: float
    peak_megabytes: float
    configuration: Configuration
    pruning: tuple[str, ...] | None = None
    solver_parameters: dict[str, str] = field(default_factory=dict)
    puzzle: dict[str, Any]
    puzzle_key: str
    extra: dict[str, Any] = field(default_factory=dict)
    optimum: Any = None
    reference_searched: bool = False
    reference_cost: Any = None
    """Like `optimum`, this is a number, "unsolvable" or None."""
    versions: dict[str, str]
    platform: str
    attempts: tuple[Attempt, ...] = ()

    @property
    def step_attempts(self) -> list[Attempt]:
        """The calls on the whole step model. One with only the counts, or with fixed counts, asks something else."""
        return [call for call in self.attempts if not (call.counts_only or call.guided)]

    @property
    def conflicts(self) -> int | None:
        known = self.attempts and self.configuration.counts_conflicts
        return sum(call.conflicts for call in self.attempts) if known else None

    @property
    def decisions(self) -> float | None:
        return self._total("decisions")

    @property
    def propagations(self) -> float | None:
        return self._total("propagations")

    @property
    def deterministic_time(self) -> float | None:
        return self._total("deterministic_time")

    @property
    def variables(self) -> int | None:
        return max((call.variables for call in self.step_attempts), default=None)

    @property
    def constraints(self) -> int | None:
        return max((call.constraints for call in self.step_attempts), default=None)

    @property
    def jugs(self) -> int:
        return len(self.puzzle["capacities"])

    @property
    def capacity(self) -> Amount:
        largest: Amount = max(self.puzzle["capacities"])
        return largest

    def value_of(self, key: str) -> Any:
        """The puzzle's value for one of the suite's keys or of MEASURES_OF_PUZZLE; None if it has none."""
        if key in self.extra or key not in MEASURES_OF_PUZZLE:
            return self.extra.get(key)
        return None if (value := getattr(self, key)) == "unsolvable" else value

    def _total(self, measure: str) -> float | None:
        """The sum over all calls. It is None if a call lacks the measure, since a part would pass for the whole."""
        values = [getattr(call, measure) for call in self.attempts]
        return round(sum(values), 9) if values and None not in values else None


def grouped(runs: Iterable[Run], *fields: str) -> dict[Any, list[Run]]:
    groups: dict[Any, list[Run]] = {}
    for run in runs:
        groups.setdefault(attrgetter(*fields)(run), []).append(run)
    return groups


def outcome_of(status: RunStatus) -> Outcome:
    if status == "optimal" or status == "unsolvable":
        return "solved"
    return "wrong" if status == "invalid" else status

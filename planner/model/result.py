"""What solving a puzzle gives."""

from dataclasses import dataclass, field
from typing import Literal

from jugplan.model.amounts import Amount
from jugplan.model.display import Displayable
from jugplan.model.evidence import Evidence, Family
from jugplan.model.moves import Plan
from jugplan.model.puzzle import Puzzle

Status = Literal["optimal", "unsolvable", "feasible", "unknown", "too_long", "error"]
CrossCheck = Literal["agreed", "unfinished", "off"]


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """One call of a solver, asking for a plan of at most `horizon` moves."""

    horizon: int
    outcome: Literal["plan", "refuted", "undecided"]
    guided: bool
    """The operator counts were fixed at the solver's cheapest. That can find a plan, but refutes nothing."""
    build_seconds: float
    solve_seconds: float
    variables: int
    constraints: int
    conflicts: int
    decisions: int | None = None
    """Like `conflicts` and `propagations`, this does not depend on the machine's load. None if the solver has none."""
    propagations: int | None = None
    deterministic_time: float | None = None
    """CP-SAT's own measure of its work, in units of roughly a second. Other solvers have none."""
    probe: bool = False
    """A probe asks only whether any path of this length could lead to a better plan; `plan` means that one could."""
    counts_only: bool = False
    """The model held the operator counts and no steps, so it can refute the horizon but gives no plan."""
    second_proof_seconds: float = 0.0
    """The time taken to prove the outcome again without the user's parameters. The other figures leave it out."""


@dataclass(frozen=True, kw_only=True)
class Result(Displayable):
    """An answer, and what it rests on. A cost is a number of moves, water in the puzzle's unit, or a price."""

    status: Status
    cost: Amount | None = None
    plan: Plan | None = None
    lower_bound: Amount | None = None
    """The highest cost that every plan is proved to have; None if there is no plan."""
    found_by: str | None = None
    """The encoding's name, `counting`, `regression` or `bfs` (search)."""
    cross_check: CrossCheck = "off"
    certified: bool = False
    """The stand-alone checker accepted a certificate of this answer. By default it is not asked if BFS has agreed."""
    reason: str | None = None
    """Why the puzzle is unsolvable, or which limit was reached."""
    proof: str | None = None
    """Why no plan costs less than `lower_bound`. For an optimal plan, that is why no better one exists."""
    seconds: float = 0.0
    attempts: tuple[Attempt, ...] = field(default=(), repr=False)
    peak_megabytes: float = field(default=0.0, repr=False)
    """The most resident memory that the workers were seen to hold together."""
    evidence: Evidence | None = field(default=None, repr=False)
    """What `lower_bound` rests on, or the claim that there is no plan."""
    proved_by: tuple[Family, ...] = field(default=(), repr=False)
    """The families of engines that each proved the answer. With a named encoding, the search's answer is not given."""
    puzzle: Puzzle | None = field(default=None, repr=False, compare=False)
    """The puzzle that this answers, which is needed to show the plan."""

    @property
    def states(self) -> tuple[tuple[Amount, ...], ...] | None:
        """Every jug's level at the start and after each move, in the puzzle's unit. None if there is no plan."""
        return Displayable.presenter().states(self)

    def to_json(self) -> str:
        """The line that `jugplan solve --json` prints."""
        return Displayable.presenter().json(self)

    def unproved(self, lower_bound: Amount | None) -> "Result":
        """The same plan, if there is one, with every other claim withdrawn except this weaker bound."""
        return Result(
            status="unknown" if self.plan is None else "feasible",
            cost=self.cost,
            plan=self.plan,
            lower_bound=lower_bound,
            found_by=None if self.plan is None else self.found_by,
            cross_check="off" if self.cross_check == "off" else "unfinished",
            reason=self.reason,
            proof=self.proof if lower_bound == self.lower_bound else None,
            attempts=self.attempts,
        )

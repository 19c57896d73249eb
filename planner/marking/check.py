"""Mark a plan: replay it, and measure it against the best."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice

from jugplan.marking.reading.statements import Numbering
from jugplan.marking.reading.text import PlanLike
from jugplan.marking.readings import read_plan
from jugplan.marking.walk import Verdict
from jugplan.model import Amount, Disagreement, Options, Plan, Puzzle, Result, Task
from jugplan.model.amounts import to_units
from jugplan.model.display import Displayable
from jugplan.model.events import OnProgress
from jugplan.plugins.registry import located
from jugplan.portfolio.solve import run_engines, task_with_goal
from jugplan.portfolio.state import SolveState
from jugplan.reference.replay import replay


@dataclass(frozen=True, kw_only=True)
class Check(Displayable):
    """A plan's mark. It is judged where it ends, even if it met the goal on the way."""

    puzzle: Puzzle = field(repr=False)
    verdict: Verdict
    says_unsolvable: bool
    """Whether the answer was that there is no plan. It is then `not_yet`, with no moves; see `correct`."""
    plan: Plan
    """Every move as it was read, the illegal one and those after it included. It ends before a jump between states."""
    step: int | None
    """The first illegal move, counted from 1."""
    cause: str | None
    misstated_step: int | None = None
    """After how many moves the writer first states a wrong level or count."""
    misstated: str | None = None
    """What was stated there, and what is true."""
    levels: tuple[Amount, ...]
    """After the last legal move."""
    cost: Amount
    """The cost of the legal moves."""
    first_reached: int | None
    """After how many moves the goal was first met."""
    best: Result
    """The puzzle's own answer."""
    finish: Result | None = None
    """For `not_yet`, the best way to the goal from `levels`."""
    excess_at_least: Amount | None = None
    excess_at_most: Amount | None = None
    """What is proved about the cost above the optimum. For `not_yet`, the plan is taken with its best finish."""
    extra_moves: int | None = None
    """The same comparison in moves, where both plans are known. Where the cost is not moves, it breaks ties."""
    numbering: Numbering | None = None
    """How bare jug numbers were read; None if there are none."""
    notes: tuple[str, ...] = ()
    """Remarks on how the plan was read."""

    @property
    def correct(self) -> bool | None:
        """Whether the answer is right, even if not the best. None if "no plan" was not decided within the limits."""
        if not self.says_unsolvable:
            return self.verdict == "reached" and self.misstated is None
        return None if self.best.status == "unknown" else self.best.status == "unsolvable"

    @property
    def trace(self) -> tuple[tuple[Amount, ...], ...]:
        """The levels at the start and after each legal move."""
        return tuple(self.states())

    def states(self) -> Iterator[tuple[Amount, ...]]:
        """The trace, one state at a time."""
        task = self.puzzle.task
        states = chain([task.start], replay(task, islice(self.plan, self.step and self.step - 1)))
        return (tuple(map(task.amount, state)) for state in states) if task.places else states

    @property
    def legal_moves(self) -> Plan:
        return self.plan if self.step is None else self.plan[: self.step - 1]

    @property
    def optimum(self) -> Amount | None:
        """None unless it is proved."""
        if self.best.status == "optimal":
            return self.best.cost
        return self.cost if self.verdict == "reached" and self.excess == 0 else None

    @property
    def excess(self) -> Amount | None:
        """The distance from the optimum; None unless it is proved exactly."""
        return self.excess_at_least if self.excess_at_least == self.excess_at_most else None


def check_plan(
    puzzle: Puzzle,
    plan: PlanLike,
    options: Options | None = None,
    on_progress: OnProgress = None,
    *,
    numbering: Numbering | None = None,
) -> Check:
    """Mark `plan`. Raises LimitReached if it is too long to read within the limits; the search gets the time left."""
    task, options = task_with_goal(puzzle), located(options or Options())
    budget = options.budget()
    reading = read_plan(plan, puzzle, budget, numbering)
    marking, walk = reading.marking, reading.marking.walk
    verdict: Verdict = "not_yet" if marking.says_unsolvable else walk.verdict
    levels = tuple(map(task.amount, walk.state))

    def answer(question: Puzzle, share: float) -> Result:
        result = run_engines(SolveState(question.task, options), budget.share(share), on_progress, quickest=True)
        return replace(result, puzzle=question)

    elsewhere = verdict == "not_yet" and walk.state != task.start
    best = answer(puzzle, 0.5 if elsewhere else 1)
    finish = best if verdict == "not_yet" else None
    if elsewhere and best.status != "unsolvable":
        finish = answer(replace(puzzle, start=levels), 1)

    check = Check(
        puzzle=puzzle,
        verdict=verdict,
        says_unsolvable=marking.says_unsolvable,
        plan=tuple(walk.moves),
        step=walk.illegal and walk.illegal.step,
        cause=walk.illegal and walk.illegal.cause,
        misstated_step=marking.misstated and marking.misstated.step,
        misstated=marking.misstated and marking.misstated.cause,
        levels=levels,
        cost=task.objective.amount(walk.cost),
        first_reached=walk.first_reached,
        best=best,
        finish=finish,
        numbering=reading.numbering,
        notes=reading.notes,
    )
    return check if marking.says_unsolvable or verdict == "illegal" else _with_distance(task, check)


def _with_distance(task: Task, check: Check) -> Check:
    def units(cost: Amount | None) -> int | None:
        return None if cost is None else to_units(cost, task.objective.places)

    best, finish = check.best, check.finish or Result(status="optimal", cost=0, plan=(), lower_bound=0)
    spent, finishing, lower_bound = units(check.cost) or 0, units(finish.cost), units(best.lower_bound) or 0
    total = None if finishing is None else spent + finishing
    if total is not None and (best.status == "unsolvable" or total < lower_bound):
        claim = "there is none" if best.status == "unsolvable" else f"none costs less than {best.lower_bound}"
        cost = task.objective.amount(total)
        raise Disagreement(f"the replay confirms a plan of cost {cost}, but the solver says that {claim}")
    if finish.status == "unsolvable":
        return check
    upper_bound = units(best.cost)
    least = 0 if upper_bound is None else max(0, spent + (units(finish.lower_bound) or 0) - upper_bound)
    extra_moves = None
    if best.status == finish.status == "optimal":
        extra_moves = len(check.plan) + len(finish.plan or ()) - len(best.plan or ())
    most = None if total is None else task.objective.amount(total - lower_bound)
    return replace(check, excess_at_least=task.objective.amount(least), excess_at_most=most, extra_moves=extra_moves)

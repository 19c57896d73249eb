"""The counting bound of a task whose goal is one amount: in one jug, or as the total.

It holds whatever is banned or forbidden. Callers learn from `CountingBound.attained` whether it is also the optimum.
"""

import math
from dataclasses import dataclass, field, replace

from jugplan.arithmetic.evidence import (
    CheapestCombination,
    NeverNegative,
    NoCheaperCombination,
    NoCheaperSplit,
    NoCombination,
    ScheduleIsLegal,
    StartMissesGoal,
)
from jugplan.arithmetic.invariants import met_at_start, violated_invariant
from jugplan.arithmetic.reservoir import classic_cases, find_reservoir
from jugplan.arithmetic.scaling import one_jug_goals
from jugplan.engines.counting.coefficients import NetCoefficients
from jugplan.engines.counting.one_jug import one_jug_bound
from jugplan.engines.counting.schedule import Schedule, schedule_of
from jugplan.engines.counting.totals import fewest_for_total, split_total, worth_splitting
from jugplan.model import Amount, Evidence, Task, Total


@dataclass(frozen=True)
class CountingBound:
    moves: int | None
    """No plan is shorter. None means that there is no plan at all."""
    evidence: Evidence = field(default_factory=NeverNegative)
    """Why `moves` is right."""
    phases: tuple[Schedule, ...] = ()
    """Schedules of `moves` moves in all, to be followed one after another."""
    attained: Evidence | None = None
    """Set if `plan_of(task, phases)` is proved to be a legal plan, so that the task is solvable."""


def counting_bound(task: Task, enough: int, deadline: float) -> CountingBound:
    """Bound a task that violates no invariant. Past `enough` moves or `deadline`, the bound may be weaker."""
    if met_at_start(task):
        return CountingBound(0)
    bound = _direct_bound(task, enough, deadline)
    if bound.moves is None or bound.attained or (reservoir := find_reservoir(task)) is None:
        return bound
    return _with_reservoir(task, reservoir, bound, enough, deadline)


def _with_reservoir(task: Task, reservoir: int, direct: CountingBound, enough: int, deadline: float) -> CountingBound:
    """Try to attain the direct bound with a schedule for the other jugs. If the jugs are sealed, it may also rise."""
    bounds, best = [], CountingBound(None)
    for case in classic_cases(task, reservoir):
        violated = violated_invariant(case)
        bounds.append(CountingBound(None, violated) if violated else _direct_bound(case, enough, deadline))
        best = min(bounds, key=lambda bound: (bound.moves or math.inf, not bound.attained))
        enough = min(enough, (best.moves or enough + 1) - 1)  # Later cases matter only if they are shorter.
        if best.attained and best.moves == direct.moves:
            break
    phases = tuple(replace(schedule, reservoir=reservoir) for schedule in best.phases)
    if best.attained and best.moves == direct.moves:
        return replace(direct, phases=phases, attained=best.attained)
    if bounds and not task.can_fill and not task.can_empty and (best.moves or math.inf) > (direct.moves or 0):
        evidence = OnlyAReservoir(jug=reservoir, premises=tuple(bound.evidence for bound in bounds))
        return replace(best, evidence=evidence, phases=phases)
    return direct


def _direct_bound(task: Task, enough: int, deadline: float) -> CountingBound:
    if isinstance(task.goal, Total):
        return _total_bound(task, task.amount(task.goal.amount), enough, deadline)
    [goal] = one_jug_goals(task)
    bound, amount = one_jug_bound(task, goal.amount, goal.jugs, enough, deadline), task.amount(goal.amount)
    return _scheduled(task, bound.counts) if bound.counts else _unscheduled(amount, bound.moves)


def _unscheduled(amount: Amount, moves: int | None) -> CountingBound:
    if moves is None:
        return CountingBound(None, NoCombination(amount=amount))
    if moves <= 1:
        return CountingBound(1, StartMissesGoal())
    return CountingBound(moves, NoCheaperCombination(amount=amount, moves=moves))


def _total_bound(task: Task, amount: Amount, enough: int, deadline: float) -> CountingBound:
    bound = _unscheduled(amount, fewest_for_total(task, enough, deadline))
    moves, evidence = bound.moves, bound.evidence
    if moves is None or moves > enough or not worth_splitting(task, moves):
        return bound
    raised, phases = split_total(task, moves, deadline)
    if raised > moves:
        evidence = NoCheaperSplit(moves=raised, premises=(evidence,))
    return CountingBound(raised, evidence, phases, ScheduleIsLegal(moves=raised) if phases else None)


def _scheduled(task: Task, counts: NetCoefficients) -> CountingBound:
    """The bound of a goal on one jug, from its exact optimum."""
    schedule = schedule_of(task, counts)
    legal = task.allows([*schedule.opening, *schedule.moves])
    evidence: Evidence = StartMissesGoal()
    if counts.moves > 1:  # An equation such as 5 = 1×5 would explain nothing.
        evidence = CheapestCombination(
            jug=counts.jug,
            coefficients=counts.coefficients,
            moves=counts.moves,
            breakdown=schedule.breakdown if legal else None,
        )
    return CountingBound(counts.moves, evidence, (schedule,), ScheduleIsLegal(moves=counts.moves) if legal else None)


@dataclass(frozen=True, kw_only=True)
class OnlyAReservoir(Evidence):
    """The jugs are sealed. Each premise gives the bound of one of the `classic_cases`, or says that it has no plan."""

    by: str = "counting"
    jug: int

    def explain(self, task: Task) -> str:
        large = f"the jug of {task.written(task.capacities[self.jug])}"
        clauses = [f"{large} is so large that it only acts as a tap and a drain for the others"]
        for case, premise in zip(classic_cases(task, self.jug), self.premises, strict=True):
            if isinstance(case.goal, Total):
                left = task.written(sum(task.start) - case.goal.amount)
                lead = f"to leave {left} in {large} they must hold {task.written(case.goal.amount)}, and among them"
            else:
                lead = "among them"
            clauses.append(f"{lead}, {premise.explain(case)}")
        return "; ".join(clauses)

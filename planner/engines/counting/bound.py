"""A lower bound on the moves for a goal of one amount, which is wanted in one jug or as the total of several.

Banning moves or forbidding states only removes plans, so the bound still holds then. Often a plan attains it.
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
    """Every plan has at least this many moves. None means that there is no plan at all."""
    evidence: Evidence = field(default_factory=NeverNegative)
    """The argument that proves the bound, as it is explained to the user."""
    phases: tuple[Schedule, ...] = ()
    """Recipes for a plan of `moves` moves, to be followed one after another. Empty if none was found."""
    attained: Evidence | None = None
    """The proof that following `phases` breaks no rule, so that a plan of `moves` moves exists. None if unproved."""


def counting_bound(task: Task, enough: int, deadline: float, *, quick: bool = False) -> CountingBound:
    """A lower bound on the moves. The caller must have ruled out plainly impossible goals, with `violated_invariant`.

    The search may stop early, with a true but lower bound, once the bound exceeds `enough` or `deadline` has passed.
    With `quick`, the search for a goal on one jug also stops after a fixed amount of work.
    """
    if met_at_start(task):
        return CountingBound(0)
    bound = _direct_bound(task, enough, deadline, quick)
    if bound.moves is None or bound.attained or (reservoir := find_reservoir(task)) is None:
        return bound
    return _with_reservoir(task, reservoir, bound, enough, deadline)


def _with_reservoir(task: Task, reservoir: int, direct: CountingBound, enough: int, deadline: float) -> CountingBound:
    """Improve on the `direct` bound by letting the large jug `reservoir` stand in for the tap and the drain.

    The other jugs then form an ordinary puzzle. A plan for it that has only `direct.moves` moves meets the bound, and
    so is optimal. If the real puzzle has neither tap nor drain, each of its plans is also a plan for the ordinary one.
    The ordinary puzzle's bound then holds too, and is returned if it is higher.
    """
    bounds, best = [], CountingBound(None)
    for case in classic_cases(task, reservoir):
        violated = violated_invariant(case)
        bounds.append(CountingBound(None, violated) if violated else _direct_bound(case, enough, deadline))
        best = min(bounds, key=lambda bound: (bound.moves or math.inf, not bound.attained))
        # The amount may end in the large jug or in the others. A later case matters only if it beats the best so far.
        enough = min(enough, (best.moves or enough + 1) - 1)
        if best.attained and best.moves == direct.moves:
            break
    phases = tuple(replace(schedule, reservoir=reservoir) for schedule in best.phases)
    if best.attained and best.moves == direct.moves:
        return replace(direct, phases=phases, attained=best.attained)
    if bounds and not task.can_fill and not task.can_empty and (best.moves or math.inf) > (direct.moves or 0):
        evidence = OnlyAReservoir(jug=reservoir, premises=tuple(bound.evidence for bound in bounds))
        return replace(best, evidence=evidence, phases=phases)
    return direct


def _direct_bound(task: Task, enough: int, deadline: float, quick: bool = False) -> CountingBound:
    if isinstance(task.goal, Total) and not one_jug_goals(task):
        return _total_bound(task, task.amount(task.goal.amount), enough, deadline)
    [goal] = one_jug_goals(task)
    bound = one_jug_bound(task, goal.amount, goal.jugs, enough, deadline, quick=quick)
    return _scheduled(task, bound.counts) if bound.counts else _unscheduled(task.amount(goal.amount), bound.moves)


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
    """Turn `counts`, the equation for the goal that takes the fewest moves (such as 6 = 2×9 − 3×4), into a bound.

    The result also says which moves carry out the equation, and whether the puzzle allows them all.
    """
    schedule = schedule_of(task, counts)
    legal = task.allows([*schedule.opening, *schedule.moves])
    evidence: Evidence = StartMissesGoal()
    if counts.moves > 1:  # For one move, the proof is just that the start misses the goal. 5 = 1×5 would add nothing.
        evidence = CheapestCombination(
            jug=counts.jug,
            coefficients=counts.coefficients,
            moves=counts.moves,
            breakdown=schedule.breakdown if legal else None,
        )
    return CountingBound(counts.moves, evidence, (schedule,), ScheduleIsLegal(moves=counts.moves) if legal else None)


@dataclass(frozen=True, kw_only=True)
class OnlyAReservoir(Evidence):
    """Evidence for a puzzle with no tap or drain, where `jug` is so large that it acts as both for the other jugs.

    The wanted amount ends either in another jug or in the large one. `premises` proves a bound for each such case.
    """

    by: str = "counting"
    jug: int

    def explain(self, task: Task) -> str:
        large = f"the jug of {task.written(task.capacities[self.jug])}"
        clauses = [f"{large} is so large that it only acts as a tap and a drain for the others"]
        for case, premise in zip(classic_cases(task, self.jug), self.premises, strict=True):
            match case.goal:
                case Total(amount, None):
                    left = task.written(sum(task.start) - amount)
                    lead = f"to leave {left} in {large} they must hold {task.written(amount)}, and among them"
                case Total(amount) if case.goal != task.goal:
                    lead = f"the jugs that do not count must hold the other {task.written(amount)}, and without {large}"
                case _:
                    lead = "among them"
            clauses.append(f"{lead}, {premise.explain(case)}")
        return "; ".join(clauses)

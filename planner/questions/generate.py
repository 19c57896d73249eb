"""Seeded puzzles with an answer key.

Each draw gets a fixed amount of work, so no choice depends on the clock. The time limit can only end a request early.
"""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from jugplan.arithmetic.invariants import solvability, violated_invariant
from jugplan.arithmetic.scaling import one_jug_goals, scaled
from jugplan.engines.counting.bound import counting_bound
from jugplan.engines.counting.one_jug import OneJugBound, one_jug_bound
from jugplan.engines.regression.search import Regression
from jugplan.model import Amount, Budget, Disagreement, LimitReached, Options, Plan, Puzzle, State, Task
from jugplan.model.events import PlanFound, Unsolvable
from jugplan.questions.sampling import Draft, Request, Values
from jugplan.questions.solve import solve_puzzle
from jugplan.reference.replay import BadPlan, verified_cost
from jugplan.reference.search import Parents, best_first, plan_to
from jugplan.runtime.runner import Job, stream

# The unit of work is one move tried by the search. A million take about a second.
_SEARCH_WORK = 400_000
_DRAFT_WORK = 500
_SOLVE_WORK = 25_000
_HARD_DRAW_WORK = 1_000_000
_GOALS_PER_DRAFT = 30
_PATIENCE = 5_000_000
"""The request is given up after this much work without a new puzzle."""
_BOUND_SECONDS = 0.02
_LONGEST_PLAN = 20_000
"""How far past the least optimum to look, if the requested range has no upper end."""

Method = Literal["search", "counting", "regression"]


@dataclass(frozen=True, kw_only=True)
class Generated:
    id: str
    puzzle: Puzzle
    optimum: Amount | Literal["unsolvable"]
    plan: Plan | None
    proved_by: tuple[Method, ...]
    """Each of these proves the optimum by itself. Every plan is replayed as well."""


def generate(request: Request) -> Iterator[Generated]:
    """Distinct puzzles as requested, lazily. Raises LimitReached if it finds no more, or runs out of time."""
    rng = random.Random(request.seed)
    unsolvable = set(rng.sample(range(request.count), round(request.count * request.unsolvable)))
    sampler, prefix = _Sampler(request, rng), f"{request.goal}-{request.seed}-{request.fingerprint()}"
    for number in range(request.count):
        if request.time_limit is None:
            sampler.budget = Options().budget()
        sampler.work, made = 0, None
        try:
            while made is None:
                sampler.budget.check()
                if sampler.work > _PATIENCE:
                    raise LimitReached(_nothing_found(request, number, number in unsolvable))
                made = sampler.unsolvable() if number in unsolvable else sampler.solvable()
            generated = _checked(f"{prefix}-{number + 1}", made, sampler.budget)
        except LimitReached as limit:
            raise LimitReached(f"gave up after {number:,} of {request.count:,} puzzles: {limit}") from None
        sampler.used.add(made.puzzle)
        with sampler.budget.paused():
            yield generated


@dataclass(frozen=True)
class _Answer:
    puzzle: Puzzle
    plan: Plan | None
    cost: Amount | None
    by: Method


class _Sampler:
    """Each call of `solvable` or `unsolvable` draws new jugs, and returns None if they give no suitable puzzle."""

    def __init__(self, request: Request, rng: random.Random) -> None:
        self.request, self.rng = request, rng
        self.used: set[Puzzle] = set()
        self.work = 0
        self.budget = Budget(request.time_limit or Options.time_limit, Options.memory_limit)
        self._had_hard_draw = False

    def solvable(self) -> _Answer | None:
        """Aim at a random goal. If that does not suit the request, take a goal that the search met on the way."""
        draft = Draft(self.request, self.rng)
        aim = draft.draw_goal()
        searched = self._search(draft, aim)
        suitable = [values for values, (cost, _) in searched.best.items() if self.request.allows(cost)]
        # After one hard draw the next are likely to be hard too, so a goal that the search met is preferred.
        beyond_search = searched.cut_short and aim not in searched.best and not (suitable and self._had_hard_draw)
        if beyond_search and draft.puzzle.task.objective.counts_moves:
            exact = _counting_is_exact(draft.asking_for(aim))
            if answer := self._counted(draft) if exact else self._regressed(draft, aim, may_redraw=not suitable):
                return answer
        self.rng.shuffle(suitable)
        for values in sorted(suitable, key=lambda values: values != aim):
            if (puzzle := draft.asking_for(values)) not in self.used:
                cost, state = searched.best[values]
                return _Answer(puzzle, plan_to(puzzle.task, searched.parents, state), cost, "search")
            self.work += _DRAFT_WORK
        return None

    def unsolvable(self) -> _Answer | None:
        # Under classic rules most goals can be met unless the capacities share a factor, which is rare by chance.
        draft = Draft(self.request, self.rng, common_factor=self.rng.random() < 0.5)
        aim = draft.draw_goal()
        puzzle = draft.asking_for(aim)
        self.work += _DRAFT_WORK
        argued = violated_invariant(puzzle.task)
        if puzzle in self.used or (not argued and solvability(puzzle.task)):
            return None
        searched = self._search(draft, aim, whatever_it_costs=True)
        if aim in searched.best:
            if argued:
                raise Disagreement(f"the search met the goal of {puzzle}, although {argued.explain(puzzle.task)}")
            return None
        if not searched.cut_short:
            return _Answer(puzzle, None, None, "search")
        if argued:
            return _Answer(puzzle, None, None, "counting")
        refuted = isinstance(self._regress(puzzle, Options.max_moves), Unsolvable)
        return _Answer(puzzle, None, None, "regression") if refuted else None

    def _search(self, draft: Draft, aim: Values, *, whatever_it_costs: bool = False) -> "_Searched":
        """Search until `aim` has been met, and with it or after it some goal in the requested range."""
        task, request, searched = draft.puzzle.task, self.request, _Searched()
        step = (len(task.moves) + 1) * (1 + len(task.jugs) // 8)
        work, some_suits = _DRAFT_WORK, whatever_it_costs
        for units, state in best_first(task, searched.parents):
            cost = task.objective.amount(units)
            if request.is_past(cost) and not whatever_it_costs:
                break
            for values in draft.goals_met(state):
                work += 1
                if values not in searched.best:
                    searched.best[values] = cost, state
                    some_suits = some_suits or request.allows(cost)
            work += step
            if some_suits and aim in searched.best:
                break
            if work > _SEARCH_WORK:
                searched.cut_short = True
                break
        self.work += work
        return searched

    @property
    def _longest(self) -> int:
        least, most = self.request.optimum
        return min(least + _LONGEST_PLAN if most is None else most, Options.max_moves)

    def _regressed(self, draft: Draft, aim: Values, *, may_redraw: bool) -> _Answer | None:
        """Try the goal with regression, which reaches much further than the search, even with bans."""
        work_before = self.work
        while (puzzle := draft.asking_for(aim)) not in self.used:
            found = self._regress(puzzle, self._longest)
            if isinstance(found, PlanFound) and self.request.allows(len(found.plan)):
                return _Answer(puzzle, found.plan, len(found.plan), "regression")
            if not may_redraw or self.work - work_before >= _HARD_DRAW_WORK:
                break
            aim = draft.draw_goal()
        return None

    def _regress(self, puzzle: Puzzle, longest: int) -> PlanFound | Unsolvable | None:
        [(found, work)] = stream(Job("regression", partial(_brief_regression, puzzle.task, longest)), self.budget)
        self.work += work
        self._had_hard_draw |= found is None and work >= _HARD_DRAW_WORK
        return found

    def _counted(self, draft: Draft) -> _Answer | None:
        """Try random targets with the counting bound, which is exact for them even where no search can finish."""
        least, longest = self.request.optimum[0], self._longest
        for _ in range(_GOALS_PER_DRAFT):
            puzzle = draft.asking_for(draft.draw_goal())
            if puzzle in self.used or violated_invariant(puzzle.task):
                continue
            self.work += _SOLVE_WORK
            [bound] = stream(Job("counting", partial(_quick_bound, puzzle.task, longest)), self.budget)
            if bound.moves is None or bound.moves > longest:
                continue
            if not bound.counts:
                self.work += _HARD_DRAW_WORK
                self._had_hard_draw = True
                return None
            if bound.moves >= least:
                return self._solved(puzzle, longest)
        return None

    def _solved(self, puzzle: Puzzle, longest: int) -> _Answer:
        seconds = max(self.budget.seconds_left, 0.001)
        result = solve_puzzle(puzzle, Options(cross_check="off", max_moves=longest, time_limit=seconds), certify=False)
        self.budget.check()
        if result.status != "optimal" or result.plan is None:
            raise LimitReached(result.reason)
        return _Answer(puzzle, result.plan, len(result.plan), "counting")


class _Searched:
    def __init__(self) -> None:
        self.parents: Parents = {}
        self.best: dict[Values, tuple[Amount, State]] = {}
        """For each goal met so far, its optimum and the state where a best plan ends."""
        self.cut_short = False


def _quick_bound(task: Task, longest: int) -> Iterator[OneJugBound]:
    """A worker's job. It has no deadline: the runner stops it at the time limit, so the clock never alters a bound."""
    [goal] = one_jug_goals(task := scaled(task))
    yield one_jug_bound(task, goal.amount, goal.jugs, longest, math.inf, quick=True)


def _brief_regression(task: Task, longest: int) -> Iterator[tuple[PlanFound | Unsolvable | None, int]]:
    """A worker's job: what regression finds within the work for one draw, and how much work that took."""
    regression, found, work = Regression(scaled(task), Options.memory_limit / 2), None, 0
    while not regression.finished and work < _HARD_DRAW_WORK:
        found = regression.advance(2 * _SOLVE_WORK)  # Its units of work are about half as long as the search's.
        work += _SOLVE_WORK
        if regression.bound and regression.bound.moves > longest:
            break
    yield found, work


def _counting_is_exact(puzzle: Puzzle) -> bool:
    targeted = puzzle.goal is not None and puzzle.goal.target is not None
    return targeted and puzzle.task.is_classic and puzzle.task.objective.counts_moves


def _checked(identifier: str, answer: _Answer, budget: Budget) -> Generated:
    """Replay the plan, and compare an answer from the search or from regression with the counting bound."""
    puzzle, task, cost = answer.puzzle, answer.puzzle.task, answer.cost
    argued = violated_invariant(task)
    confirmed = bool(argued)
    if answer.plan is not None:
        try:
            sound = task.objective.amount(verified_cost(task, answer.plan)) == cost and not argued
        except BadPlan:
            sound = False
        if sound and answer.by != "counting":
            # Where the bound is not exact it may be slow, and a weaker one is still a check.
            exact = _counting_is_exact(puzzle)
            deadline = (budget if exact else budget.share(seconds=_BOUND_SECONDS)).deadline
            parts = [replace(task, goal=goal) for goal in one_jug_goals(task)] or [task]
            bounds = [counting_bound(scaled(part), len(answer.plan), deadline).moves for part in parts]
            budget.check()
            confirmed = exact
            sound = bounds == [cost] if exact else all(low is not None and low <= len(answer.plan) for low in bounds)
        if not sound:
            raise Disagreement(f"the optimum of {cost} for {puzzle} fails its replay or the counting bound")
    checks: tuple[Method, ...] = ("search", "counting") if confirmed and answer.by == "search" else (answer.by,)
    optimum: Amount | Literal["unsolvable"] = "unsolvable" if cost is None else cost
    return Generated(id=identifier, puzzle=puzzle, optimum=optimum, plan=answer.plan, proved_by=checks)


def _nothing_found(request: Request, made: int, unsolvable: bool) -> str:
    least, most = request.optimum
    span = (
        f"of {least:,} or more" if most is None else f"of {least:,}" if least == most else f"from {least:,} to {most:,}"
    )
    wanted = "unsolvable puzzle" if unsolvable else f"puzzle with an optimum {span}"
    ranges = "the capacity range" if unsolvable else "the capacity range or the optimum range"
    if made:
        return f"no new {wanted} was found; widen {ranges}, or ask for fewer"
    return f"no {wanted} was found; widen {ranges}"

"""When the goal cannot be met: the nearest amount that can be made, and a best plan for it."""

import math
from dataclasses import dataclass, replace
from functools import partial

from jugplan.engines.search import Search, claims
from jugplan.model import (
    Amount,
    Budget,
    Evidence,
    InputError,
    LimitReached,
    Options,
    Progress,
    Puzzle,
    Result,
    Target,
    Task,
    Total,
)
from jugplan.model.amounts import written
from jugplan.model.events import OnProgress, PlanFound, Stopped, Unsolvable
from jugplan.model.ranges import check_choice, check_whole
from jugplan.model.wording import counted
from jugplan.plugins.registry import located
from jugplan.portfolio.solve import run_engines, task_with_goal
from jugplan.portfolio.state import SolveState
from jugplan.questions import Side
from jugplan.questions.nearness import Nearest, candidates, search_nearest
from jugplan.runtime.runner import Job, stream

_FIRST_SEARCH_SECONDS = 1.0
_SECOND_OPINION_SECONDS = 3.0
"""How long the solver may take over an amount for which the search already has a best plan."""


@dataclass(frozen=True, kw_only=True)
class Closest:
    """`result` is the answer to `puzzle`, whose goal asks for `amount`. With no amount, `result` says why."""

    result: Result
    puzzle: Puzzle
    amount: Amount | None = None
    distance: Amount | None = None
    proved: bool = False
    """Whether no nearer amount can be made. The status is `optimal` only if this holds too."""

    def sentence(self) -> str:
        """How far the amount is from the goal's, and why. It is empty if no other amount was made."""
        if self.amount is None or not self.distance:
            return ""
        claim = "Closest" if self.proved else "Closest so far"
        line = f"{claim}: {written(self.amount)}, which is {written(self.distance)} away"
        if self.result.status == "optimal":
            return f"{line}, because {self.result.reason}."
        return f"{line}." if self.proved else f"{line}. Stopped because {self.result.reason}."


@dataclass(frozen=True, kw_only=True)
class NoAmount(Evidence):
    """Arithmetic leaves only some amounts on that side of the goal, and the premises rule out each of those."""

    side: Side

    @property
    def only_one_side_was_asked(self) -> bool:
        return True

    def explain(self, task: Task) -> str:
        assert isinstance(task.goal, Target | Total)
        return f"no amount at or {self.side} {task.written(task.goal.amount)} can be made{_in_moves(self.within)}"


def closest(
    puzzle: Puzzle,
    options: Options,
    *,
    within: int | None = None,
    side: Side = "both",
    on_progress: OnProgress = None,
) -> Closest:
    """The target or total nearest to the goal's that can be made, in at most `within` moves if that is given.

    Of two equally near, the one with the better plan wins, and then the smaller.
    """
    if within is not None:
        check_whole("within", within, 0, 10**9)
    check_choice("side", side, Side)
    without_search = options.solver_only or options.cross_check == "off"
    if within is not None and without_search and not puzzle.task.objective.counts_moves:
        raise InputError(
            f"within: only the search can find {puzzle.task.objective.aim} within a limit on moves; "
            "leave out encoding and cross_check"
        )
    query = _Query(puzzle, located(options), within, side, on_progress)
    answer = query.answer()
    return replace(answer, result=replace(answer.result, seconds=query.budget.elapsed, puzzle=answer.puzzle))


class _Query:
    """Solves for each amount in turn, nearest first. If many could be impossible, one search covers them all."""

    def __init__(
        self, puzzle: Puzzle, options: Options, within: int | None, side: Side, on_progress: OnProgress
    ) -> None:
        self.task = task_with_goal(puzzle)
        if not isinstance(self.task.goal, Target | Total):
            raise InputError("closest: needs a target or total goal, because it measures the distance to one amount")
        self.puzzle, self.within, self.side, self.on_progress = puzzle, within, side, on_progress
        self.options = options if within is None else replace(options, max_moves=min(within, options.max_moves))
        self.budget = options.budget()
        self.wanted = self.task.goal.amount
        self.ruled_out: list[Result] = []
        self.why_not = f"the goal cannot be met{_in_moves(within)}"

    def answer(self) -> Closest:
        if self.within is None:
            result = self._solve(self._state(self.wanted), self.budget)
            if not self._rules_out(result):
                return self._made(self.wanted, result)
            self.why_not += f": {result.reason}"
        for amounts in candidates(self.task, self.side):
            if amounts == [self.wanted] and self.within is None:
                continue
            if self.options.cross_check != "off" and (self.within is not None or not self.task.is_classic):
                return self._search_or_solve(amounts)
            if answer := self._best_of(amounts, self.budget):
                return answer
        premises = tuple(result.evidence for result in self.ruled_out if result.evidence)
        by = next((premise.by for premise in premises if premise.by != "counting"), "counting")
        by_search = any(result.proved_by == ("reference",) for result in self.ruled_out)
        return self._nothing("search" if by_search else "solver", by, premises)

    def _search_or_solve(self, nearest: list[int]) -> Closest:
        """A brief search settles small puzzles. In large ones, the solver may still reach the nearest candidates."""
        distance = abs(nearest[0] - self.wanted)
        brief = self._search(distance, self.budget.share(1 / 4, seconds=_FIRST_SEARCH_SECONDS))
        if brief.result.status == "unsolvable" or (brief.proved and brief.distance):
            return brief
        solved = self._best_of(nearest, self.budget.share(1 / 2))
        # If the cheapest plan has too many moves, one that costs more may still fit, and only the search can tell.
        if solved and solved.result.status == "optimal":
            return solved
        searched = brief if brief.proved else self._search(distance, self.budget)
        return solved if solved and solved.proved and not searched.proved else searched

    def _best_of(self, amounts: list[int], budget: Budget) -> Closest | None:
        """Decide between equally near amounts. None if all are ruled out."""
        results = {
            amount: self._solve(self._state(amount), budget.share(1 / (len(amounts) - at)))
            for at, amount in enumerate(amounts)
        }
        possible = {amount: result for amount, result in results.items() if not self._rules_out(result)}
        if not possible:
            return None

        def rank(amount: int) -> tuple[Amount | float, int, bool, int]:
            result = possible[amount]
            cost = math.inf if result.cost is None else result.cost
            return cost, len(result.plan or ()), result.status == "unknown", amount

        amount = min(possible, key=rank)
        result = possible.pop(amount)
        for rival in possible.values():
            bound = rival.lower_bound or 0
            if result.cost is not None and rival.status != "optimal" and bound <= result.cost:
                result = replace(result.unproved(min(bound, result.lower_bound or 0)), reason=rival.reason)
        return self._made(amount, result)

    def _search(self, least_distance: int, budget: Budget) -> Closest:
        def show_progress() -> None:
            if self.on_progress:
                self.on_progress(Progress(seconds=self.budget.elapsed, horizon=None, states=0))

        nearest: Nearest | None = None
        call = partial(search_nearest, self.task, self.side, self.within, least_distance)
        try:
            for better in stream(Job("search", call), budget, show_progress):
                nearest = better
        except LimitReached as limit:
            state = self._state(self.wanted if nearest is None else nearest.amount)
            state.record("search", Stopped(str(limit)))
            if nearest:
                state.record("search", PlanFound(nearest.plan, Search.by))
            answer = self._made(nearest.amount if nearest else self.wanted, state.result().unproved(None))
            return replace(answer, proved=False)
        if nearest is None:
            return self._nothing("search", Search.by)

        # A limit on moves cannot hide a shorter plan, but it can hide a cheaper one.
        state, within = self._state(nearest.amount), None if self.task.objective.counts_moves else self.within
        for claim in claims(state.task, nearest.cost, nearest.plan, Search(within=within)):
            state.record("search", claim)
        if within is not None:  # The solver cannot look for the least cost within a limit on moves.
            return self._made(nearest.amount, state.result())
        patience = _SECOND_OPINION_SECONDS if state.is_settled and self.options.cross_check == "auto" else math.inf
        return self._made(nearest.amount, self._solve(state, self.budget.share(seconds=patience)))

    def _state(self, amount: int) -> SolveState:
        """The task keeps its unit, even if the new amount could be written with fewer decimal places."""
        assert isinstance(self.task.goal, Target | Total)
        return SolveState(replace(self.task, goal=replace(self.task.goal, amount=amount)), self.options)

    def _solve(self, state: SolveState, budget: Budget) -> Result:
        result = run_engines(state, budget, self.on_progress)
        if self._rules_out(result):
            self.ruled_out.append(result)
        return result

    def _rules_out(self, result: Result) -> bool:
        fewest_moves = (result.lower_bound or 0) if self.task.objective.counts_moves else 0
        return result.status == "unsolvable" or (self.within is not None and fewest_moves > self.within)

    def _made(self, amount: int, result: Result) -> Closest:
        """The answer for this amount, given that no nearer one can be made."""
        # A plan that is too long to give may also be too long for `within`.
        if result.status == "unknown" or (result.status == "too_long" and self.within is not None):
            bound = result.lower_bound if amount == self.wanted and self.within is None else None
            return Closest(result=result.unproved(bound), puzzle=self.puzzle)
        if amount != self.wanted and result.status == "optimal":
            result = replace(result, reason=self.why_not)
        return Closest(
            result=result,
            puzzle=self._asking_for(amount),
            amount=self.task.amount(amount),
            distance=self.task.amount(abs(amount - self.wanted)),
            proved=True,
        )

    def _nothing(self, engine: str, by: str, premises: tuple[Evidence, ...] = ()) -> Closest:
        state = SolveState(self.task, self.options)
        state.record(engine, Unsolvable(NoAmount(by=by, premises=premises, side=self.side, within=self.within)))
        return Closest(result=state.result(), puzzle=self.puzzle)

    def _asking_for(self, units: int) -> Puzzle:
        goal, amount = self.puzzle.goal, self.task.amount(units)
        assert goal
        changed = replace(goal, total=amount) if goal.target is None else replace(goal, target=amount)
        return replace(self.puzzle, goal=changed)


def _in_moves(within: int | None) -> str:
    return "" if within is None else f" within {counted(within, 'move')}"

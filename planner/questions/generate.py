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
from jugplan.engines.table import ENGINES
from jugplan.model import Amount, Budget, Disagreement, LimitReached, Options, Plan, Puzzle, Result, State, Task
from jugplan.model.amounts import written
from jugplan.model.events import LowerBound, PlanFound, Solvable, Unsolvable, Working
from jugplan.portfolio.state import SolveState
from jugplan.questions.sampling import Draft, Request, Values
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
        try:
            made = sampler.draw(unsolvable=number in unsolvable)
            generated = _checked(f"{prefix}-{number + 1}", made, sampler.budget)
        except LimitReached as limit:
            raise LimitReached(f"gave up after {number:,} of {request.count:,} puzzles: {limit}") from None
        with sampler.budget.paused():
            yield generated


@dataclass(frozen=True)
class _Answer:
    puzzle: Puzzle
    plan: Plan | None
    cost: Amount | None
    by: Method


class _Sampler:
    """Draws distinct puzzles. A *multiple* of an earlier one, such as the same puzzle doubled, is a last resort."""

    def __init__(self, request: Request, rng: random.Random) -> None:
        self.request, self.rng = request, rng
        self._used: dict[Puzzle, _Answer] = {}
        self._shapes: set[object] = set()
        self._only_multiples_left: set[bool] = set()  # True stands for the unsolvable puzzles, False for the others.
        self._allows_multiples = self._passed_a_multiple = False
        self.work = 0
        self.budget = Budget(request.time_limit or Options.time_limit, Options.memory_limit)
        self._had_hard_draw = False

    def draw(self, *, unsolvable: bool) -> _Answer:
        """Try new jugs until they give a suitable puzzle. Raises LimitReached if that takes too much work or time."""
        self.work, self._passed_a_multiple, made = 0, False, None
        self._allows_multiples = unsolvable in self._only_multiples_left
        while made is None:
            self.budget.check()
            if self.work > _PATIENCE:
                if self._allows_multiples or not self._passed_a_multiple:
                    raise LimitReached(_nothing_found(self.request, len(self._used), unsolvable))
                self._only_multiples_left.add(unsolvable)
                self.work, self._allows_multiples = 0, True
            made = self._unsolvable() if unsolvable else self._solvable()
        self._used[made.puzzle] = made
        self._shapes.add(_shape(made.puzzle))
        return made

    def _is_new(self, puzzle: Puzzle) -> bool:
        if puzzle in self._used:
            return False
        is_multiple = _shape(puzzle) in self._shapes
        self._passed_a_multiple |= is_multiple
        return self._allows_multiples or not is_multiple

    def _shares_a_plan(self, new: _Answer) -> bool:
        others = self._used.values() if self.request.distinct_plans else ()
        return any(_solves(new.plan, old.puzzle) or _solves(old.plan, new.puzzle) for old in others)

    def _solvable(self) -> _Answer | None:
        """Aim at a random goal. If that does not suit the request, take a goal that the search met on the way."""
        draft = Draft(self.request, self.rng)
        aim = draft.draw_goal()
        searched = self._search(draft, aim)
        suitable = [values for values, (cost, _) in searched.best.items() if self.request.allows(cost)]
        # After one hard draw the next are likely to be hard too, so a goal that the search met is preferred.
        beyond_search = searched.cut_short and aim not in searched.best and not (suitable and self._had_hard_draw)
        if beyond_search and (method := _best_method(draft.asking_for(aim))) != "search":
            answer = self._counted(draft) if method == "counting" else self._regressed(draft, aim, not suitable)
            if answer and not self._shares_a_plan(answer):
                return answer
        self.rng.shuffle(suitable)
        for values in sorted(suitable, key=lambda values: values != aim):
            if self._is_new(puzzle := draft.asking_for(values)):
                cost, state = searched.best[values]
                answer = _Answer(puzzle, plan_to(puzzle.task, searched.parents, state), cost, "search")
                if not self._shares_a_plan(answer):
                    return answer
            self.work += _DRAFT_WORK
        return None

    def _unsolvable(self) -> _Answer | None:
        # Under classic rules most goals can be met unless the capacities share a factor, which is rare by chance.
        draft = Draft(self.request, self.rng, common_factor=self.rng.random() < 0.5)
        aim = draft.draw_goal()
        puzzle = draft.asking_for(aim)
        self.work += _DRAFT_WORK
        argued = violated_invariant(puzzle.task)
        if not self._is_new(puzzle) or (not argued and solvability(puzzle.task)):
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
        by_moves = replace(puzzle, minimize="moves", prices=None, rates=None)  # Costs cannot make a goal reachable.
        refuted = (
            ENGINES["regression"].suits(by_moves.task, Options())
            and self._regress(by_moves, Options.max_moves).status == "unsolvable"
        )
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
        least, most = self.request.cost_range
        return int(min(least + _LONGEST_PLAN if most is None else most, Options.max_moves))

    def _regressed(self, draft: Draft, aim: Values, may_redraw: bool) -> _Answer | None:
        """Try the goal with regression, which reaches much further than the search, even with bans."""
        work_before = self.work
        while self._is_new(puzzle := draft.asking_for(aim)):
            found = self._regress(puzzle, self._longest)
            if found.status == "optimal" and found.plan is not None and self.request.allows(len(found.plan)):
                return _Answer(puzzle, found.plan, len(found.plan), "regression")
            if not may_redraw or self.work - work_before >= _HARD_DRAW_WORK:
                break
            aim = draft.draw_goal()
        return None

    def _regress(self, puzzle: Puzzle, longest: int) -> Result:
        state, work = self._ask("regression", puzzle, longest)
        self.work += work
        self._had_hard_draw |= not state.is_settled and work >= _HARD_DRAW_WORK
        return state.result()

    def _counted(self, draft: Draft) -> _Answer | None:
        """Try random targets with counting, which is exact for them even where no search can finish."""
        for _ in range(_GOALS_PER_DRAFT):
            puzzle = draft.asking_for(draft.draw_goal())
            if not self._is_new(puzzle) or violated_invariant(puzzle.task):
                continue
            self.work += _SOLVE_WORK
            state, _ = self._ask("counting", puzzle, self._longest)
            result = state.result()
            if result.status == "optimal" and result.plan is not None and self.request.allows(len(result.plan)):
                return _Answer(puzzle, result.plan, len(result.plan), "counting")
            gave_up = not (state.is_settled or state.is_solvable)
            if gave_up and 0 < (result.lower_bound or 0) <= self._longest:
                self.work += _HARD_DRAW_WORK
                self._had_hard_draw = True
                return None
        return None

    def _ask(self, engine: Method, puzzle: Puzzle, longest: int) -> tuple[SolveState, int]:
        job = Job(engine, partial(_brief_run, engine, puzzle.task, self.request.cost_range[0], longest))
        [answer] = stream(job, self.budget)
        return answer


class _Searched:
    def __init__(self) -> None:
        self.parents: Parents = {}
        self.best: dict[Values, tuple[Amount, State]] = {}
        """For each goal met so far, its optimum and the state where a best plan ends."""
        self.cut_short = False


def _shape(puzzle: Puzzle) -> object:
    """The puzzle's amounts in lowest terms, so that the jugs 3 and 5 with the target 4 match 6 and 10 with 8.

    Under a rule or prices, two such puzzles may need different plans. Often they do not, so they match all the same.
    """
    task = scaled(replace(puzzle.task, rule=None))
    return task.capacities, task.start, task.goal, task.forbidden


def _solves(plan: Plan | None, puzzle: Puzzle) -> bool:
    try:
        verified_cost(puzzle.task, plan or ())
    except BadPlan:
        return False
    return plan is not None


def _brief_run(engine: Method, task: Task, shortest: Amount, longest: int) -> Iterator[tuple[SolveState, int]]:
    """A worker's job: what the engine proves within the work for one draw, and how much work that took.

    The engine gets no deadline. The runner stops the job at the time limit, so the clock never alters a result.
    """
    options, run, work = Options(max_moves=longest), ENGINES[engine].run, 0
    assert run
    state = SolveState(task, options)
    # A step of regression takes about half as long as a unit of the search's work.
    for event in run(task, options, Budget(math.inf, options.memory_limit, steps=2 * _SOLVE_WORK)):
        if isinstance(event, Working) and event.patterns is not None:
            if work >= _HARD_DRAW_WORK:
                break
            work += _SOLVE_WORK
        state.record(engine, event)
        if isinstance(event, Solvable) and state.fewest_moves(engine) < shortest:
            break  # Counting says this when its bound is exact. The plan would be too short, so it need not be built.
    yield state, work


def _best_method(puzzle: Puzzle) -> Method:
    """The method that proves the largest puzzles with this cost, these rules and this kind of goal."""
    if not (puzzle.task.objective.counts_moves and ENGINES["regression"].suits(puzzle.task, Options())):
        return "search"
    has_target = puzzle.goal is not None and puzzle.goal.target is not None
    return "counting" if has_target and puzzle.task.is_classic else "regression"


def _checked(identifier: str, answer: _Answer, budget: Budget) -> Generated:
    """Replay the plan, and check an answer against counting. Raises Disagreement if they contradict each other."""
    puzzle, task, plan = answer.puzzle, answer.puzzle.task, answer.plan
    state = SolveState(task, Options(max_moves=len(plan or ())))
    if argued := violated_invariant(task):
        state.record("arithmetic", Unsolvable(argued))
    confirmed = bool(argued)
    if plan is not None:
        state.record(answer.by, PlanFound(plan, answer.by))
        if answer.by != "counting":
            confirmed = _best_method(puzzle) == "counting"
            _ask_counting(state, budget, is_exact=confirmed)
        if state.result().cost != answer.cost:
            raise Disagreement(f"the optimum of {answer.cost} for {puzzle} fails its replay or the counting bound")
    checks: tuple[Method, ...] = ("search", "counting") if confirmed and answer.by == "search" else (answer.by,)
    optimum: Amount | Literal["unsolvable"] = "unsolvable" if answer.cost is None else answer.cost
    return Generated(id=identifier, puzzle=puzzle, optimum=optimum, plan=plan, proved_by=checks)


def _ask_counting(state: SolveState, budget: Budget, *, is_exact: bool) -> None:
    """Record counting's own best plan where it is exact. Elsewhere it may be slow, so it gives only a quick bound."""
    counting, task, options = ENGINES["counting"], state.task, state.options
    assert counting.run
    # A plan for the levels (2, 3) also puts 2 in the first jug, so a bound for that part of the goal holds for it.
    for part in [replace(task, goal=goal) for goal in one_jug_goals(task)] or [task]:
        if is_exact or ENGINES["counting"].suits(part, Options()):
            for event in counting.run(part, options, budget if is_exact else budget.share(seconds=_BOUND_SECONDS)):
                state.record("counting", event)
                if isinstance(event, LowerBound) and not is_exact:
                    break
    if is_exact and not state.is_settled:  # Only the deadline can stop counting short of an exact answer.
        raise LimitReached(budget.out_of_time)


def _nothing_found(request: Request, made: int, unsolvable: bool) -> str:
    least, most = request.cost_range
    low, high = written(least), written(most or 0)
    span = f"of {low} or more" if most is None else f"of {low}" if least == most else f"from {low} to {high}"
    wanted = "unsolvable puzzle" if unsolvable else f"puzzle with an optimum {span}"
    wanted += " and a plan of its own" if request.distinct_plans and not unsolvable else ""
    ranges = "the capacity range" if unsolvable else "the capacity range or the optimum range"
    if made:
        return f"no new {wanted} was found; widen {ranges}, or ask for fewer"
    return f"no {wanted} was found; widen {ranges}"

"""Collect the engines' claims, check them against each other, and say what they prove."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from jugplan.engines.table import ENGINES
from jugplan.model import Attempt, Disagreement, Evidence, Move, Options, Plan, Result, Task
from jugplan.model.amounts import written
from jugplan.model.events import Event, LowerBound, PlanFound, ReplayedPlan, Solvable, Stopped, Unsolvable, Working
from jugplan.model.evidence import FAMILIES, Family
from jugplan.model.result import CrossCheck
from jugplan.plugins.kinds import is_installed
from jugplan.reference.replay import BadPlan, verified_cost

_REPLAY_STRIDE = 20_000
"""While a long plan is replayed, the time limit is checked after this many moves."""
_KEEP_TO_RULES = "; an encoding must not change what a move does, so to add moves use --rule, as in docs/rules.md"
_VERIFY_ENCODING = f"; `jugplan verify` on this puzzle shows where the encoding goes wrong{_KEEP_TO_RULES}"
_VERIFY_RULE = "; `jugplan verify --rule` shows where a rule's function and constraints differ (see docs/rules.md)"


class SolveState:
    """Keeps each claim under the name of the engine that made it, and makes the Result that the claims prove.

    Nothing else makes a Result. This class has no clock, and the same claims give the same result in any order.
    """

    def __init__(self, task: Task, options: Options) -> None:
        self.task = task
        self.options = options
        self.horizon: int | None = None
        self.states = 0
        """How many states the exhaustive search has seen."""
        self.patterns = 0
        """How many sets of states, such as "jugs 0 and 2 hold 7 together", the regression engine has seen."""
        self.plans: list[ReplayedPlan] = []
        self._move_bounds: dict[str, LowerBound] = {}
        # If the cost is the number of moves, bounds on cost and bounds on moves are the same, so they share one dict.
        self._cost_bounds = self._move_bounds if task.objective.counts_moves else {}
        self._unsolvable: dict[str, Evidence] = {}
        self._solvable: dict[str, Evidence] = {}
        self._attempts: list[Attempt] = []
        self._limits: set[str] = set()
        self._has_own_encoding = options.encoding is not None and not is_installed(options.encoding)

    def record(self, engine: str, event: Event, during_replay: Callable[[], None] = lambda: None) -> None:
        """Take in an engine's event. Raises Disagreement if it is an illegal plan, or contradicts an earlier claim.

        A plan is replayed first, which takes seconds for millions of moves. Meanwhile `during_replay` is called now and
        then, and it may raise to give up.
        """
        match event:
            case LowerBound():
                bounds = self._move_bounds if event.cost is None else self._cost_bounds
                bounds[engine] = max(event, bounds.get(engine, event), key=lambda bound: bound.value)
            case PlanFound(plan, by):
                cost = replayed_cost(self.task, event, during_replay)
                self.plans.append(ReplayedPlan((cost, len(plan)), engine, by, plan))
            case Unsolvable(evidence):
                self._unsolvable.setdefault(engine, evidence)
            case Solvable(evidence):
                self._solvable.setdefault(engine, evidence)
            case Attempt():
                self._attempts.append(event)
            case Working():
                self.horizon = self.horizon if event.horizon is None else event.horizon
                self.states = max(self.states, event.states or 0)
                self.patterns = max(self.patterns, event.patterns or 0)
            case Stopped(reason) if reason:
                self._limits.add(reason)
        if contradiction := next(self._contradictions(), None):
            advice = _VERIFY_RULE if self.task.rule else _VERIFY_ENCODING if self._has_own_encoding else ""
            raise Disagreement(f"two answers contradict each other: {contradiction}{advice}")

    @property
    def is_solvable(self) -> bool:
        return bool(self.plans or self._solvable)

    @property
    def has_short_plan(self) -> bool:
        """Whether any engine has found a plan of at most `max_moves` moves."""
        return any(len(found.plan) <= self.options.max_moves for found in self.plans)

    def fewest_moves(self, engine: str) -> int:
        """The number of moves that this engine has proved every plan to need."""
        return self._move_bounds[engine].moves if engine in self._move_bounds else 0

    def least_cost(self, engine: str) -> int:
        """The cost that this engine has proved every plan to have at least."""
        return self._cost_bounds[engine].value[0] if engine in self._cost_bounds else 0

    def has_answer(self, engine: str) -> bool:
        """Whether this engine alone has settled the puzzle. For "optimal" it needs both its own plan and proof."""
        own_plan = any(self._proves_best(engine, plan) for plan in self.plans if plan.engine == engine)
        return engine in self._unsolvable or own_plan or self._proves_too_long(engine, engine in self._solvable)

    def proves_answer(self, family: Family) -> bool:
        """Whether an engine in `family` has proved the answer. "reference" is exhaustive search; "solver" is the rest.

        The proof may be about a plan that the other family found, because every plan has been replayed.
        """
        engines = [name for name, engine in ENGINES.items() if engine.family == family]
        solvable = bool(self.plans) or any(engine in self._solvable for engine in engines)
        return any(
            engine in self._unsolvable
            or any(self._proves_best(engine, plan) for plan in self.plans)
            or self._proves_too_long(engine, solvable)
            for engine in engines
        )

    def best_plan(self) -> ReplayedPlan | None:
        """The best plan found within the limit on moves. If the user named an encoding, only plans found with it count.

        If two engines have equally good plans, the one that comes first in engines/table.py wins.
        """
        usable = (plan for plan in self.plans if plan.engine == "solver" or not self.options.solver_only)
        short = (plan for plan in usable if len(plan.plan) <= self.options.max_moves)
        return min(short, key=lambda plan: (plan.value, list(ENGINES).index(plan.engine)), default=None)

    @property
    def is_settled(self) -> bool:
        """Whether the puzzle has a proved answer: `optimal`, `unsolvable` or `too_long`."""
        return bool(self._unsolvable or self._prover_of_best_plan() or self._prover_of_too_long())

    def result(self) -> Result:
        proved_by = tuple(filter(self.proves_answer, FAMILIES))
        cross_check: CrossCheck = "agreed" if self.is_settled and len(proved_by) > 1 else "unfinished"
        return replace(
            self._verdict(),
            cross_check="off" if self.options.cross_check == "off" else cross_check,
            proved_by=proved_by,
            attempts=tuple(self._attempts),
        )

    def _verdict(self) -> Result:
        task, limit = self.task, f"the limit of {self.options.max_moves:,} moves"
        if evidence := next(filter(None, map(self._unsolvable.get, ENGINES)), None):
            reason = evidence.explain(task)
            # A user may have written an encoding to add new moves. Tell them that the proof covers only ordinary ones.
            if self._has_own_encoding and not task.rule:
                reason = f"with ordinary fills, empties and pours, {reason}{_KEEP_TO_RULES}"
            return Result(status="unsolvable", found_by=evidence.by, reason=reason, evidence=evidence)
        if engine := self._prover_of_too_long():
            reason = f"a plan exists, but the best one is longer than {limit}"
            bounds = filter(None, [self._move_bounds.get(engine), self._cost_bounds.get(engine)])
            by = max(bounds, key=lambda bound: bound.moves).evidence.by
            return self._with_bound(Result(status="too_long", reason=reason, found_by=by), ENGINES)

        none_within = any(bound.moves > self.options.max_moves for bound in self._move_bounds.values())
        at_limit = f"there is no plan within {limit}" if none_within else f"no plan within {limit} was proved best"
        result = Result(status="unknown", reason="; ".join(sorted(self._limits)) or at_limit)
        if not (best := self.best_plan()):
            return self._with_bound(result, self._provers)
        result = replace(
            result, status="feasible", plan=best.plan, cost=task.objective.amount(best.value[0]), found_by=best.by
        )
        if not (engine := self._prover_of_best_plan()):
            return self._with_bound(result, self._provers)
        result = self._with_bound(replace(result, status="optimal", reason=None), [engine])
        return result if best.plan else replace(result, proof="the goal is met at the start")

    def _with_bound(self, result: Result, engines: Iterable[str]) -> Result:
        bounds = filter(None, map(self._cost_bounds.get, engines))
        if best := max(bounds, key=lambda bound: bound.value, default=None):
            least = self.task.objective.amount(best.value[0])
            proof = best.evidence.explain(self.task) if least or result.status == "optimal" else None
            return replace(result, lower_bound=least, evidence=best.evidence, proof=proof)
        return replace(result, lower_bound=0)

    @property
    def _provers(self) -> Iterable[str]:
        """The engines whose lower bounds may be used to call a plan optimal.

        If the user names an encoding and asks for the fewest moves, that is only "solver", the engine that runs it.
        """
        return ["solver"] if self.options.solver_only and self.task.objective.counts_moves else ENGINES

    def _prover_of_best_plan(self) -> str | None:
        best = self.best_plan()
        return next((engine for engine in self._provers if best and self._proves_best(engine, best)), None)

    def _prover_of_too_long(self) -> str | None:
        return next((engine for engine in ENGINES if self._proves_too_long(engine, self.is_solvable)), None)

    def _proves_best(self, engine: str, plan: ReplayedPlan) -> bool:
        if not (bound := self._cost_bounds.get(engine)):
            return False
        return (bound.value[0], max(bound.moves, self.fewest_moves(engine))) == plan.value

    def _proves_too_long(self, engine: str, solvable: bool) -> bool:
        long_plans = (plan for plan in self.plans if len(plan.plan) > self.options.max_moves)
        all_too_long = solvable and self.fewest_moves(engine) > self.options.max_moves
        return all_too_long or any(self._proves_best(engine, plan) for plan in long_plans)

    def _contradictions(self) -> Iterator[str]:
        task = self.task

        def said(evidence: Evidence, claim: str) -> str:
            return f"{evidence.by} says that {claim} ({evidence.explain(task)})"

        def found(plan: ReplayedPlan) -> str:
            cost = written(task.objective.amount(plan.value[0]))
            return f"{plan.by} found the plan {_abridged(plan.plan)}, of cost {cost}"

        for evidence in self._unsolvable.values():
            for other in [*map(found, self.plans), *(said(each, "there is one") for each in self._solvable.values())]:
                yield f"{said(evidence, 'there is no plan')}, but {other}"
        for plan in self.plans:
            for bound in self._cost_bounds.values():
                if plan.value < bound.value:
                    cheaper = f"no plan costs less than {written(task.objective.amount(bound.value[0]))}"
                    shorter = f"no plan of that cost has fewer than {bound.moves:,} moves"
                    claim = cheaper if plan.value[0] < bound.value[0] else f"{cheaper}, and {shorter}"
                    yield f"{said(bound.evidence, claim)}, but {found(plan)}"
            for bound in self._move_bounds.values():
                if len(plan.plan) < bound.moves:
                    yield f"{said(bound.evidence, f'no plan has fewer than {bound.moves:,} moves')}, but {found(plan)}"


def replayed_cost(task: Task, found: PlanFound, now_and_then: Callable[[], None] = lambda: None) -> int:
    """Replay the plan move by move, and return its cost. Raises Disagreement unless it is legal and meets the goal."""

    def moves() -> Iterator[Move]:
        for first in range(0, len(found.plan), _REPLAY_STRIDE):
            if first:
                now_and_then()
            yield from found.plan[first : first + _REPLAY_STRIDE]

    try:
        return verified_cost(task, moves())
    except BadPlan as error:
        plan = _abridged(found.plan)
        advice = _VERIFY_RULE if task.rule else _VERIFY_ENCODING if found.by not in (*ENGINES, "bfs") else ""
        raise Disagreement(f"{found.by} gave the plan {plan}, but in the reference's replay {error}{advice}") from None


def _abridged(plan: Plan) -> str:
    rest = f", and {len(plan) - 40:,} more" if len(plan) > 40 else ""
    return f"[{', '.join(map(str, plan[:40]))}{rest}]"

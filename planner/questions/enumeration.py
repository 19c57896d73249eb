"""Every plan that repeats no state and stops on reaching the goal, one horizon after another.

Each plan found is ruled out by a clause, and the solver is asked again. Ruling out all repeats in advance
would take a constraint for every pair of steps and a way to compare levels, which encodings do not have.
So a state is limited to one visit only once some solution has visited it twice.
"""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from typing import Any, cast

from jugplan.arithmetic.pouring import make_move
from jugplan.arithmetic.scaling import scaled
from jugplan.model import InputError, Options, Plan, State, Task
from jugplan.model.assumptions import ORDINARY_MOVES
from jugplan.model.events import Event, PlanFound, Stopped
from jugplan.plugins import registry
from jugplan.solving.costs import CostEncoding
from jugplan.solving.counts_first import fewest_move_counts, plan_with_counts
from jugplan.solving.horizons import Answer, deepen
from jugplan.solving.pruning import unpruned
from jugplan.solving.simple_paths import PROOF_CONFLICTS
from jugplan.solving.size import check_size
from jugplan.solving.strategies import Window
from jugplan.solving.unrolling import Lit, Unrolling

DEFAULT = "sat-binary"
"""A SAT solver keeps what it has learnt from one plan to the next, and bits suit capacities of any size."""
_SHORT_PLAN = 10
"""Plans up to this long are found without a hint sooner than CP-SAT would load to find one."""
_STRETCHES = (2, 4, 8)
_STRETCH_CONFLICTS = 500


def list_plans(task: Task, options: Options, fewest: int, hint: Plan, shortest_only: bool) -> Iterator[Event]:
    """The plans, shortest first, given that none has fewer moves than `fewest`.

    `hint` is empty, or a shortest plan of the solver's own, whose variations are tried first.
    """
    task, options = scaled(task) if options.bounds else task, registry.loaded(options)
    encoding = registry.load(options.encoding or (DEFAULT if ORDINARY_MOVES.holds_for(task) else registry.DEFAULT))
    if encoding.keeps == "some-best-plan":
        raise InputError(f"encoding: {encoding.name} keeps only some best plan, so it cannot list them all")
    check_size(encoding, task, fewest)
    if not hint and fewest > _SHORT_PLAN:  # Another engine got there first, and its plan is not for the solver.
        _, counts = yield from fewest_move_counts(task, encoding, options)
        if counts and counts.moves == fewest:
            hint = (yield from plan_with_counts(task, registry.load(options.encoding), options, counts)) or ()
    unrolling = Unrolling(task, encoding, unpruned(options))
    if not (yield from deepen(_AllPlans(unrolling, hint, shortest_only), Window(fewest, options.max_moves + 1))):
        yield Stopped(f"there may be more plans, past the limit of {options.max_moves:,} moves")


def list_cheapest(task: Task, options: Options, moves: int, cost: int) -> Iterator[Event]:
    """The plans of that many moves which cost no more than that."""
    costs = CostEncoding(task, registry.load(options.encoding), unpruned(registry.loaded(options)))
    if (yield from _AllPlans(costs.unrolling).plans(moves, costs.any_path(moves, below=cost + 1))) is None:
        yield Stopped(f"the solver could not decide horizon {moves:,}")


class _AllPlans:
    """A model whose paths repeat no state and meet the goal only at their end. It can grow, but not shrink."""

    def __init__(self, unrolling: Unrolling, hint: Plan = (), shortest_only: bool = False) -> None:
        self._unrolling, self._hint, self._shortest_only = unrolling, hint, shortest_only
        self._builder = unrolling.builder
        self._length = 0
        self._last_plan_length: int | None = None
        self._patience = PROOF_CONFLICTS
        self._visited: dict[State, Lit] = {}
        """For each state that is limited to one visit, whether the path has been there."""

    def solve(self, horizon: int, exact: bool, conflicts: int | None) -> Generator[Event, None, Answer]:
        if horizon == len(self._hint):
            yield from self._variations(self._hint)
        return (yield from self.plans(horizon))

    def is_last(self, horizon: int) -> Generator[Event, None, bool]:
        yield from ()
        at_limit = horizon == self._unrolling.encoding.options.max_moves
        if self._last_plan_length == horizon and (self._shortest_only or not at_limit):
            return self._shortest_only
        self._grow(horizon + 1)
        goes_on = self._solve([], self._patience)
        if goes_on is None:
            self._patience *= 2
        return goes_on is False

    def plans(
        self, horizon: int, assumptions: Sequence[Lit] = (), conflicts: int | None = None
    ) -> Generator[Event, None, Answer]:
        unrolling = self._unrolling
        self._grow(horizon)
        goal = unrolling.goal(horizon)
        while answer := self._solve([goal, *assumptions], conflicts):
            plan, self._last_plan_length = unrolling.plan(), horizon
            yield PlanFound(plan, unrolling.encoding.name)
            self._builder.implies([step.moves[move] for step, move in zip(unrolling.steps, plan, strict=True)], [])
        return answer

    def _variations(self, plan: Plan) -> Iterator[Event]:
        """Plans that differ from this one only in a short stretch. These are quick to find, even in a long plan."""
        self._grow(len(plan))
        kept = [step.moves[move] for step, move in zip(self._unrolling.steps, plan, strict=True)]
        for width in _STRETCHES:
            for start in range(0, len(plan) - width // 2, width // 2):
                yield from self.plans(len(plan), kept[:start] + kept[start + width :], _STRETCH_CONFLICTS)

    def _grow(self, length: int) -> None:
        unrolling, builder = self._unrolling, self._builder
        unrolling.extend(length)
        for time in range(self._length, length):
            builder.implies([unrolling.steps[time].idle], [])
            builder.implies([unrolling.goal(time)], [])
            for state in self._visited:
                self._visit(state, time + 1)
        self._length = length

    def _solve(self, assumptions: Sequence[Lit], conflicts: int | None) -> bool | None:
        while answer := self._builder.solve(assumptions, conflicts):
            visits = Counter(_states(self._unrolling))
            repeated = [state for state, count in visits.items() if count > 1 and state not in self._visited]
            if not repeated:
                break
            for state in repeated:
                self._visited[state] = self._builder.negated(self._builder.true)
                for time in range(self._length + 1):
                    self._visit(state, time)
        return answer

    def _visit(self, state: State, time: int) -> None:
        builder = self._builder
        here = self._unrolling.state_is(time, state)
        builder.implies([here, self._visited[state]], [])
        self._visited[state] = builder.any_of([here, self._visited[state]])


def _states(unrolling: Unrolling) -> Iterator[State]:
    """The path of the solution just found. Integers can be read from it; other levels are worked out from the moves."""
    task, builder = unrolling.task, cast(Any, unrolling.builder)
    if unrolling.encoding.backend.integers:
        yield from (tuple(builder.value(jug.value) for jug in jugs) for jugs in unrolling.levels)
        return
    levels = list(task.start)
    yield task.start
    for move in unrolling.plan():
        make_move(move, levels, task.capacities)
        yield tuple(levels)

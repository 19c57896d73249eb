"""Look for a plan of fewest moves: refute each horizon in turn, until one has a plan."""

import math
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import product

from jugplan.model import Options, Task
from jugplan.model.events import Event, LowerBound, PlanFound, Unsolvable
from jugplan.solving.colours import Colours
from jugplan.solving.counts_first import COUNTS_ASSUME, BoundOnMoves, plan_with_counts
from jugplan.solving.encoding import AnyEncoding
from jugplan.solving.evidence import NoLongerPath, refuted_up_to, with_breakdown
from jugplan.solving.horizons import Answer, attempt, deepen
from jugplan.solving.plugin import chosen
from jugplan.solving.simple_paths import PROOF_CONFLICTS, SimplePaths
from jugplan.solving.size import check_size
from jugplan.solving.strategies import STRATEGIES, Window
from jugplan.solving.unrolling import Lit, Unrolling

_FEW_STATES = 10_000
"""The solver can prove that there is no plan by showing that every long path repeats a state. It tries that only on
puzzles with at most this many states, since on larger ones it takes too long."""
_FEW_LEVELS = 500
"""With added moves, if the capacities add up to at most this, each possible level gets a literal, so that the solver
can learn which states fail. For examples/plugins/marks.py, conflicts at 5 moves fall from 35,000 to 12,000."""


def shortest_plan(task: Task, encoding: type[AnyEncoding], options: Options, fewest: BoundOnMoves) -> Iterator[Event]:
    """Try to put the moves counted in `fewest` in a legal order. Failing that, try each length from its bound up."""
    bound, counts = fewest
    check_size(encoding, task, bound.moves)
    if counts and counts.moves and (plan := (yield from plan_with_counts(task, encoding, options, counts))):
        yield with_breakdown(bound, plan)
        yield PlanFound(plan, encoding.name)
        return
    window = Window(bound.moves, options.max_moves + 1)
    yield from deepen(ShortestPlan(task, encoding, options, bound), window, chosen(options.strategy, STRATEGIES))


class ShortestPlan:
    """Finds the fewest moves by asking for a plan of each length. It keeps one formula, and adds steps to it as needed.

    On CP-SAT the steps must also carry out an equation for the goal, such as 6 = 2×9 − 3×4, unless the bounds are off.
    """

    def __init__(self, task: Task, encoding: type[AnyEncoding], options: Options, bound: LowerBound) -> None:
        self._name, self._bound = encoding.name, bound
        self._new_model = partial(Unrolling, task, encoding, options)
        self._model = self._new_model()
        has_counts = options.bounds and encoding.backend.integers and COUNTS_ASSUME.holds_for(task)
        self._colours = Colours(self._model) if has_counts else None
        # If no plan has 8 moves or fewer, we may try to prove that there is none at all, by showing that any more moves
        # must repeat a state. That is needless with tap, drain and no restrictions, where arithmetic tells whether
        # there is a plan, and under `--cross-check auto`, where the exhaustive search tells it sooner.
        may_end = not task.is_classic and math.prod(capacity + 1 for capacity in task.capacities) <= _FEW_STATES
        is_worthwhile = may_end and options.cross_check != "auto" and encoding.backend.integers
        self._look_for_end_at = 8 if is_worthwhile else math.inf

    def solve(self, horizon: int, exact: bool, conflicts: int | None) -> Generator[Event, None, Answer]:
        model = self._model
        with ExitStack() as for_this_horizon:

            def build(horizon: int) -> list[Lit]:
                capacities, first_new = model.task.capacities, len(model.levels)
                assumptions = model.exactly(horizon) if exact else model.at_most(horizon)
                if model.task.rule and sum(capacities) <= _FEW_LEVELS:
                    for time, jug in product(range(first_new, len(model.levels)), model.task.jugs):
                        model.builder.exactly_one([model.level_is(time, jug, at) for at in range(capacities[jug] + 1)])
                if not self._colours:
                    return assumptions
                # The constraints that count moves hold only for this `horizon`, so they go into a temporary copy of the
                # model. The literals to be assumed go there too, as constraints, which saves making a second copy.
                for_this_horizon.enter_context(self._colours.with_any_counts(horizon))
                model.builder.model.add_bool_and(assumptions)
                return []

            found = yield from attempt(model.builder, horizon, build, conflicts)
        if not found:
            return found
        self._look_for_end_at = math.inf
        yield PlanFound(plan := model.plan(), self._name)
        return plan

    def is_last(self, horizon: int) -> Generator[Event, None, bool]:
        refuted = refuted_up_to(horizon, self._model, self._bound.moves, self._bound.evidence)
        yield LowerBound(horizon + 1, refuted)
        if horizon >= self._look_for_end_at:
            self._look_for_end_at = 2 * horizon
            longer = self._new_model()
            paths = SimplePaths(longer).of_length
            if (yield from attempt(longer.builder, horizon + 1, paths, PROOF_CONFLICTS, probe=True)) is False:
                yield Unsolvable(NoLongerPath(by=self._name, horizon=horizon, premises=(refuted,)))
                return True
        return False

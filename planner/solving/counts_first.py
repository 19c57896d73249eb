"""Find the cheapest operator counts, and then a plan that has just those counts. Most puzzles need no more."""

from collections.abc import Collection, Generator
from dataclasses import replace
from typing import NamedTuple

from jugplan.arithmetic.evidence import NeverNegative
from jugplan.backends import CPSAT
from jugplan.model import Move, Options, Plan, Task
from jugplan.model.assumptions import ORDINARY_MOVES
from jugplan.model.events import Event, LowerBound, Working
from jugplan.solving.colours import Colours
from jugplan.solving.counts import CountModel, OperatorCounts, growth
from jugplan.solving.encoding import AnyEncoding
from jugplan.solving.evidence import RefutedByCounts, combination_of
from jugplan.solving.horizons import attempt, load_backend, measured
from jugplan.solving.steps import Lit
from jugplan.solving.unrolling import Unrolling

COUNTS_ASSUME = ORDINARY_MOVES
"""The operator counts, with or without a step model."""
_FIRST_HORIZON = 4
"""Most puzzles need more moves than this, so smaller horizons get no call of their own."""
_FEW_JUGS, _SHORT_PLAN = 4, 100
"""Past either, the linear relaxation saves most of the conflicts. Below both, it takes longer than the search."""
_ORDERING_CONFLICTS = 3000
"""Fixed counts that have a plan need about five conflicts a move. They get twice that, and this many more."""


class BoundOnMoves(NamedTuple):
    bound: LowerBound = LowerBound(0, NeverNegative())
    counts: OperatorCounts | None = None
    """Counts that need just that many moves, if the solver found any."""


def fewest_move_counts(
    task: Task, encoding: type[AnyEncoding], options: Options
) -> Generator[Event, None, BoundOnMoves]:
    """Allow more moves until the count model has a solution. CP-SAT solves it, whatever the encoding."""
    counted, horizon = BoundOnMoves(), _FIRST_HORIZON
    yield counted.bound
    if not (options.bounds and COUNTS_ASSUME.holds_for(task)):
        return counted
    yield from load_backend(CPSAT)
    options = options if encoding.backend is CPSAT else replace(options, params=())
    while not counted.counts and counted.bound.moves <= options.max_moves:
        horizon = min(horizon, options.max_moves)
        yield Working(horizon=horizon)
        if not (found := (yield from _cheapest_within(task, options, horizon))):
            break
        counted = found
        yield counted.bound
        horizon = int(horizon * growth(task)) + 1
    return counted


def _cheapest_within(task: Task, options: Options, horizon: int) -> Generator[Event, None, BoundOnMoves | None]:
    from jugplan.backends.cpsat import CpSatBuilder

    builder, models = CpSatBuilder(options), []

    def build(horizon: int) -> list[Lit]:
        models.append(CountModel(task, builder, horizon))
        builder.model.minimize(models[0].moves)
        if len(task.jugs) > _FEW_JUGS or horizon > _SHORT_PLAN:
            builder.tune(linearization_level=1)
        return []

    answer, call = measured(builder, horizon, build)
    counts = models[0].solution() if answer else None
    if counts and not counts.moves:
        return BoundOnMoves(counts=counts)
    if counts:  # That they are the cheapest refutes the horizon below them.
        call = replace(call, horizon=counts.moves - 1, outcome="refuted")
    yield replace(call, counts_only=True)
    if answer is None:
        return None
    evidence = RefutedByCounts(horizon=call.horizon, cheapest=combination_of(task, counts) if counts else None)
    return BoundOnMoves(LowerBound(call.horizon + 1, evidence), counts)


def plan_with_counts(
    task: Task, encoding: type[AnyEncoding], options: Options, counts: OperatorCounts, without: Collection[Move] = ()
) -> Generator[Event, None, Plan | None]:
    """Ask the step model to order the moves of these counts, `without` some moves. Failing to do so proves nothing."""
    # The counts may use the one of two equal jugs that `symmetry` would not, and `order` saves less than it costs.
    unrolling = Unrolling(task, encoding, replace(options, prune=set(options.prune) - {"symmetry", "order"}))

    def build(horizon: int) -> list[Lit]:
        assumptions = unrolling.exactly(horizon)
        Colours.fix_counts(unrolling, counts)
        choices = [(move, chosen) for step in unrolling.steps for move, chosen in step.moves.items()]
        unrolling.builder.prefer([chosen for _, chosen in choices])
        return [*assumptions, *(unrolling.builder.negated(chosen) for move, chosen in choices if move in without)]

    conflicts = _ORDERING_CONFLICTS + 10 * counts.moves
    found = yield from attempt(unrolling.builder, counts.moves, build, conflicts, guided=True)
    return unrolling.plan() if found else None

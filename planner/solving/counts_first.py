"""A short cut past trying each plan length: count the moves first, and then put them in order.

The best equation for the goal, such as 6 = 2×9 − 3×4, says how often to leave each jug empty or full (counts.py). No
plan has fewer moves than that takes, so a plan with just those moves is optimal. This settles most puzzles.
"""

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
"""Bounds from counting moves hold only if each move is a fill, an empty or a pour, so added moves turn them off."""
_FIRST_HORIZON = 4
"""The first try at a lower bound allows this many moves. Few puzzles need fewer, so starting lower wastes calls."""
_FIRST_HORIZON_FOR_THREE_JUGS = 16
"""With up to three jugs, the search for a lower bound is so small that allowing 16 moves takes no longer than 4."""
_FEW_JUGS, _SHORT_PLAN = 4, 100
"""The search for a lower bound uses CP-SAT's linear relaxation only with more jugs, or more moves, than these. There it
saves most of the solver's conflicts; on a smaller model it costs more time than it saves."""
_ORDERING_CONFLICTS = 3000
"""Told how often to leave each jug empty or full, the solver gives up on ordering the moves after this many conflicts,
plus ten for each move. Where an order exists, finding it takes about five conflicts a move."""


class BoundOnMoves(NamedTuple):
    """A lower bound on the length of any plan, proved by counting how often each jug must be left empty or full."""

    bound: LowerBound = LowerBound(0, NeverNegative())
    counts: OperatorCounts | None = None
    """How often each jug is left empty or full, adding up to `bound.moves` moves. None if no solution was found."""


def fewest_move_counts(
    task: Task, encoding: type[AnyEncoding], options: Options
) -> Generator[Event, None, BoundOnMoves]:
    """Find the equation for the goal, such as 6 = 2×9 − 3×4, that takes the fewest moves. No plan has fewer.

    CP-SAT does this, whatever the encoding, under a limit on moves that rises until an equation is found. Under
    --no-bounds, or if the user has added moves, the result is just a bound of 0.
    """
    counted, horizon = BoundOnMoves(), _FIRST_HORIZON if len(task.jugs) > 3 else _FIRST_HORIZON_FOR_THREE_JUGS
    yield counted.bound
    if not (options.bounds and COUNTS_ASSUME.holds_for(task)):
        return counted
    yield from load_backend(CPSAT)
    options = options if encoding.backend is CPSAT else replace(options, params=())
    while not counted.counts and counted.bound.moves <= options.max_moves:
        horizon = min(horizon, options.max_moves)
        yield Working(horizon=horizon)
        if not (found := (yield from _fewest_within(task, options, horizon))):
            break
        counted = found
        yield counted.bound
        horizon = int(horizon * growth(task)) + 1
    return counted


def _fewest_within(task: Task, options: Options, horizon: int) -> Generator[Event, None, BoundOnMoves | None]:
    """Ask CP-SAT for the shortest equation like 6 = 2×9 − 3×4 within `horizon` moves. None if it could not decide."""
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
    if counts:  # Finding that 8 moves are the fewest proves that 7 are too few, so report horizon 7 as refuted.
        call = replace(call, horizon=counts.moves - 1, outcome="refuted")
    yield replace(call, counts_only=True)
    if answer is None:
        return None
    evidence = RefutedByCounts(horizon=call.horizon, cheapest=combination_of(task, counts) if counts else None)
    return BoundOnMoves(LowerBound(call.horizon + 1, evidence), counts)


def plan_with_counts(
    task: Task, encoding: type[AnyEncoding], options: Options, counts: OperatorCounts, without: Collection[Move] = ()
) -> Generator[Event, None, Plan | None]:
    """Look for a plan that leaves each jug empty and full as often as `counts` says, and makes no move in `without`.

    Returns None if none is found. That proves nothing, since other counts with as many moves may have a plan.
    """
    # Two pruning rules are turned off. `symmetry` uses the first of two equal jugs first, but `counts` may use only the
    # second. `order` fixes the order of unrelated moves, and costs more time than it saves here.
    unrolling = Unrolling(task, encoding, replace(options, prune=set(options.prune) - {"symmetry", "order"}))

    def build(horizon: int) -> list[Lit]:
        assumptions = unrolling.exactly(horizon)
        Colours.fix_counts(unrolling, counts)
        choices = [(move, chosen) for step in unrolling.steps for move, chosen in step.moves.items()]
        unrolling.builder.prefer([chosen for _, chosen in choices])
        assumptions += [unrolling.builder.negated(chosen) for move, chosen in choices if move in without]
        if not encoding.backend.integers:
            return assumptions
        # To assume literals for one call, we would have to copy CP-SAT's model. This one is solved only once, so they
        # are added to it as constraints.
        unrolling.builder.model.add_bool_and(assumptions)
        return []

    conflicts = _ORDERING_CONFLICTS + 10 * counts.moves
    found = yield from attempt(unrolling.builder, counts.moves, build, conflicts, guided=True)
    return unrolling.plan() if found else None

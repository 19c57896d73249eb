"""The short cut past the horizon loop: find the operator counts with the fewest moves, then put those moves in order.

The counts (counts.py) give a lower bound, and a plan that has just those counts attains it. That settles most puzzles.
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
"""The operator counts are sound only if every move is a fill, an empty or a pour, so a user's rule turns them off."""
_FIRST_HORIZON = 4
"""The first call to the count model allows this many moves. Few puzzles need fewer, so starting lower wastes calls."""
_FIRST_HORIZON_FOR_THREE_JUGS = 16
"""With up to three jugs there are so few counts that a call takes no longer for 16 moves than for 4."""
_FEW_JUGS, _SHORT_PLAN = 4, 100
"""The count model uses CP-SAT's linear relaxation only with more jugs, or more moves, than these. There it saves most
of the solver's conflicts; on a smaller model it costs more time than it saves."""
_ORDERING_CONFLICTS = 3000
"""The solver gives up on ordering a set of counts after this many conflicts, plus ten for each move. Where an order
exists, finding it takes about five conflicts a move."""


class BoundOnMoves(NamedTuple):
    """What the count model has proved about the number of moves in any plan."""

    bound: LowerBound = LowerBound(0, NeverNegative())
    counts: OperatorCounts | None = None
    """Operator counts with exactly `bound.moves` moves, or None if the solver has found no counts."""


def fewest_move_counts(
    task: Task, encoding: type[AnyEncoding], options: Options
) -> Generator[Event, None, BoundOnMoves]:
    """Find the operator counts with the fewest moves, by raising a limit on the moves until some counts fit under it.

    CP-SAT does this, whatever the encoding. Under --no-bounds or a user's rule, the result is just a bound of 0.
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
    """Solve the count model once, with at most `horizon` moves. Returns None if CP-SAT could not decide it."""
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
    if counts:  # If the best counts have 8 moves, this call has proved that no plan has 7, and is reported as that.
        call = replace(call, horizon=counts.moves - 1, outcome="refuted")
    yield replace(call, counts_only=True)
    if answer is None:
        return None
    evidence = RefutedByCounts(horizon=call.horizon, cheapest=combination_of(task, counts) if counts else None)
    return BoundOnMoves(LowerBound(call.horizon + 1, evidence), counts)


def plan_with_counts(
    task: Task, encoding: type[AnyEncoding], options: Options, counts: OperatorCounts, without: Collection[Move] = ()
) -> Generator[Event, None, Plan | None]:
    """Ask the step model for a plan that has exactly these counts, and makes none of the moves in `without`.

    Returns None if none is found. That proves nothing, since other counts with as many moves may have a plan.
    """
    # Two pruning switches are turned off. Of two equal jugs, `symmetry` makes the first be used first, but the counts
    # may use only the second. And with the counts fixed, `order` costs more time than it saves.
    unrolling = Unrolling(task, encoding, replace(options, prune=set(options.prune) - {"symmetry", "order"}))

    def build(horizon: int) -> list[Lit]:
        assumptions = unrolling.exactly(horizon)
        Colours.fix_counts(unrolling, counts)
        choices = [(move, chosen) for step in unrolling.steps for move, chosen in step.moves.items()]
        unrolling.builder.prefer([chosen for _, chosen in choices])
        assumptions += [unrolling.builder.negated(chosen) for move, chosen in choices if move in without]
        if not encoding.backend.integers:
            return assumptions
        # CP-SAT would copy the model to add the assumptions. This one is solved only once, so they can stay in it.
        unrolling.builder.model.add_bool_and(assumptions)
        return []

    conflicts = _ORDERING_CONFLICTS + 10 * counts.moves
    found = yield from attempt(unrolling.builder, counts.moves, build, conflicts, guided=True)
    return unrolling.plan() if found else None

"""The fewest moves that put an amount in one jug, by whichever of three exact methods suits the capacities.

The result is a lower bound under any rules. With tap and drain and nothing banned or forbidden, it is the optimum.
"""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass

from jugplan.engines.counting.coefficients import MAX_PARTLY_FULL, CoefficientSpace, NetCoefficients, partly_full
from jugplan.engines.counting.enumeration import Vectors
from jugplan.engines.counting.ilp import cheapest_by_ilp
from jugplan.engines.counting.meet_in_the_middle import meet_in_the_middle
from jugplan.model import Task

_MANY_JUGS, _MANY_PARTLY_FULL = 17, 9
"""With this many jugs, or this many that start partly full, `meet_in_the_middle` is tried first.

It is then the quickest method for a short plan, but its time is wasted on a long one.
"""
_FIRST_BLOCKS, _FIRST_EFFORT = 1500, 0.5
"""Limits on the first try of each method, so that neither keeps the other waiting for more than about a second.

`_widen_ball` may list this many batches of equations per round. `cheapest_by_ilp` may use this much CP-SAT time.
"""
_QUICK_WORK = 400_000
"""With `quick` and n jugs, a round may list `_QUICK_WORK` / n² batches of equations, as more jugs slow each batch."""
_FEWEST_BLOCKS = 100
"""Each round of `_widen_ball` may always list this many batches of equations, which is quicker than starting CP-SAT."""
_CROWDED = 12
"""Equations may be too many to list if the moves allowed exceed this many times the shortest of `Lattice.lengths`."""
_LONGEST = 2**56  # `_widen_ball` stops at this many moves, so that coefficients stay well inside 64 bits.


@dataclass(frozen=True)
class OneJugBound:
    moves: int | None
    """Every plan has at least this many moves. None if no sum of capacities and start levels gives the amount."""
    counts: NetCoefficients | None = None
    """An equation for the amount, such as 6 = 2×9 − 3×4, that takes `moves` moves. None if the search gave up."""


def one_jug_bound(
    task: Task, amount: int, jugs: Sequence[int], enough: int, deadline: float, *, quick: bool = False
) -> OneJugBound:
    """A lower bound on the moves that put `amount` in one of `jugs`. Each of them must be large enough for it.

    The search may stop early, with a true but lower bound, once the bound exceeds `enough` or time.monotonic() passes
    `deadline`. With `quick` it also stops after a fixed amount of work, the same on every machine.
    """
    lower = 0
    if len(task.jugs) >= _MANY_JUGS or len(partly_full(task)) >= _MANY_PARTLY_FULL:
        lower, counts = meet_in_the_middle(task, amount, jugs, deadline)
        if counts or len(partly_full(task)) > MAX_PARTLY_FULL:
            return OneJugBound(lower, counts)

    space = CoefficientSpace(task)
    origins = space.origins(amount)
    if not len(origins):
        return OneJugBound(None)
    # Two methods can find the best way to write `amount`, such as 6 = 2×9 − 3×4. Listing all the ways suits capacities
    # that look random, and an integer program suits regular ones, such as powers of 2. We cannot tell which we have, so
    # each method gets a short try before either gets a long one.
    first_blocks = min(_FIRST_BLOCKS, _QUICK_WORK // len(task.jugs) ** 2) if quick else _FIRST_BLOCKS
    for blocks, effort in ((first_blocks, _FIRST_EFFORT), (math.inf, math.inf)):
        lower, counts = _widen_ball(space, origins, jugs, lower, blocks, deadline)
        if not counts and lower <= enough and time.monotonic() < deadline:
            lower, counts = cheapest_by_ilp(space, origins, jugs, lower, enough, deadline, effort)
        if counts or lower > enough or quick:
            break
    return OneJugBound(lower, counts)


def _widen_ball(
    space: CoefficientSpace, origins: Vectors, jugs: Sequence[int], lower: int, blocks: float, deadline: float
) -> tuple[int, NetCoefficients | None]:
    """Find the equation for the goal that takes the fewest moves, such as 6 = 2×9 − 3×4 (see `NetCoefficients.moves`).

    Each round lists the equations up to a higher number of moves, in batches. A round that finds none raises `lower`,
    the bound on the moves. Returns the fewest moves and their equation, or (`lower`, None) if it gives up: at
    `deadline`, or when a round has too many equations or needs more than `blocks` batches.
    """
    shortest = min(space.lattice.lengths, default=_LONGEST)
    best: NetCoefficients | None = None
    while lower < _LONGEST:
        moves = lower + lower // len(space.width) + 1
        if best:
            moves = min(moves, best.moves - 1)
        crowded = moves > _CROWDED * shortest
        # The coefficients have L1 norm 1 before any move, so `moves` moves can bring their norm up to `moves` + 1.
        for work, lows in enumerate(space.within(origins, moves + 1)):
            if len(lows):
                counts = space.cheapest(lows, jugs)
                best = counts if best is None or counts.moves < best.moves else best
            if work > _FEWEST_BLOCKS and (crowded or work > blocks or time.monotonic() > deadline):
                return lower, None
        lower = moves + 1
        if best and best.moves <= lower:
            return best.moves, best
    return lower, None

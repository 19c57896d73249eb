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
"""Limits on the first, short try of two methods. Each takes under a second, so neither keeps the other waiting.

The lattice search may yield this many arrays of points, and the integer program use this much CP-SAT time.
"""
_QUICK_WORK = 400_000
"""With `quick`, the lattice search yields at most this / jugs² arrays of points. More jugs make each slower."""
_FEWEST_BLOCKS = 100
"""The lattice search may always yield this many arrays for a radius. That is quicker than starting CP-SAT."""
_CROWDED = 12
"""If the radius is over this many times the lattice's shortest length, there may be too many points to list."""
_LONGEST = 2**56  # The search stops at this many moves, so that its vectors stay well inside 64 bits.


@dataclass(frozen=True)
class OneJugBound:
    moves: int | None
    """Every plan has at least this many moves. None if no sum of capacities and start levels gives the amount."""
    counts: NetCoefficients | None = None
    """Coefficients that need exactly `moves` moves. None if the search stopped before it found the cheapest."""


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
    # Listing lattice points suits capacities that look random. The integer program suits regular ones, such as powers
    # of 2. We cannot tell which we have, so each method gets a short try before either gets a long one.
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
    """List the coefficients that need at most m moves, for a growing m, until the cheapest are found.

    Returns their moves and the coefficients. Each m that has none raises `lower`, so if the search gives up (at
    `deadline`, or after `blocks` arrays of points for one m) it can still return that bound, with None.
    """
    shortest = min(space.lattice.lengths, default=_LONGEST)
    best: NetCoefficients | None = None
    while lower < _LONGEST:
        moves = lower + lower // len(space.width) + 1
        if best:
            moves = min(moves, best.moves - 1)
        crowded = moves > _CROWDED * shortest
        # Coefficients of L1 norm n need at least n - 1 moves, so look as far as the norm moves + 1.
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

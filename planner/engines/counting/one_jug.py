"""The fewest moves that put an amount in one jug.

The bound holds whatever is banned or forbidden. Under classic rules its schedule attains it, so it is the optimum.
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
"""From here on, meeting in the middle goes first. It is quicker for a short plan, and wasted on a long one."""
_FIRST_BLOCKS, _FIRST_EFFORT = 1500, 0.5
"""The first try of the enumeration and of the ILP, each under a second. A longer try delays the other method."""
_QUICK_WORK = 400_000
"""With `quick`, the most blocks times the square of the jugs, since a block costs more with more jugs."""
_FEWEST_BLOCKS = 100
"""A ball of so few blocks is always finished, because that is quicker than starting the ILP."""
_CROWDED = 12
"""A ball this many times as wide as the lattice's shortest vector can hold too many points, and is left to the ILP."""
_LONGEST = 2**56  # Keeps every vector in the ball well inside 64 bits.


@dataclass(frozen=True)
class OneJugBound:
    moves: int | None
    """No plan is shorter. None means that no combination gives the amount, so there is no plan at all."""
    counts: NetCoefficients | None = None
    """Operator counts of exactly `moves` moves, unless the search was cut short."""


def one_jug_bound(
    task: Task, amount: int, jugs: Sequence[int], enough: int, deadline: float, *, quick: bool = False
) -> OneJugBound:
    """Bound the moves until one of `jugs`, which can all hold it, holds `amount`.

    Past `enough` moves or `deadline` (on the monotonic clock) the answer may be a weaker bound. With `quick`,
    it may also be weaker after a fixed amount of work, which is the same on every machine.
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
    # Enumeration suits capacities that look random, and the ILP those with a pattern. Each gets a short try first.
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
    """Enumerate ever larger L1 balls. Each finished ball raises the lower bound, so stopping early is safe."""
    shortest = min(space.lattice.lengths, default=_LONGEST)
    best: NetCoefficients | None = None
    while lower < _LONGEST:
        moves = lower + lower // len(space.width) + 1
        if best:
            moves = min(moves, best.moves - 1)
        crowded = moves > _CROWDED * shortest
        # A vector needs at least its norm minus 1 moves.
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

"""An amount of water, written as a sum of multiples of the capacities and of some start levels.

Each jug gets one *coefficient* 2x + z, with z = 0 or 1. It stands for x times the jug's capacity, plus z times its
start level. With empty jugs of 4 and 9, the coefficients (-5, 4) stand for -3×4 + 2×9 = 6.

The *L1 norm* of a vector is the sum of its entries' absolute values. The 9 starts with just its own start level, (0,
1). To hold (-5, 4) it needs as many moves as the L1 norm of the difference, 5 + 3 = 8 (docs/bounds.md).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from jugplan.engines.counting.enumeration import Lattice, Vectors
from jugplan.model import Task

MAX_PARTLY_FULL = 16
"""The most jugs that may start partly full in a lattice search. Each such jug doubles the work."""


@dataclass(frozen=True)
class NetCoefficients:
    """A way to write the amount that ends in `jug`: one coefficient for each jug, as `worth` reads it."""

    jug: int
    coefficients: tuple[int, ...]

    @property
    def moves(self) -> int:
        return sum(abs(count - (jug == self.jug)) for jug, count in enumerate(self.coefficients))


def worth(task: Task, jug: int, coefficient: int) -> int:
    """The water that a coefficient stands for: 5 = 2×2 + 1 means twice the jug's capacity, plus its start level."""
    return coefficient // 2 * task.capacities[jug] + coefficient % 2 * task.start[jug]


def partly_full(task: Task) -> list[int]:
    return [jug for jug in task.jugs if 0 < task.start[jug] < task.capacities[jug]]


class CoefficientSpace:
    """All the vectors of coefficients, one for each jug, that stand for a given amount of water.

    Two coefficients can stand for the same water: 2x and 2x + 1 if the jug starts empty, and 2x - 1 and 2x if it starts
    full. Vectors that differ only in this way form a *box*, from its lowest corner `low` to `low + width`.
    """

    def __init__(self, task: Task) -> None:
        self.task = task
        self.width = np.ones(len(task.jugs), dtype=np.int64)
        self.width[partly_full(task)] = 0
        self.lattice = Lattice(task.capacities)

    def origins(self, amount: int) -> Vectors:
        """Where to start the search: one box for each set of partly full jugs whose start levels can help make
        `amount`.

        A box is given as twice its centre, which keeps the numbers whole. Adding 4 times any sum of the lattice's basis
        vectors gives the other boxes for that amount.
        """
        task, lattice = self.task, self.lattice
        centre = [0 if not self.width[jug] else -1 if task.start[jug] else 1 for jug in task.jugs]
        points = np.array([4 * lattice.solution(amount) + centre])
        leftovers = np.array([amount % lattice.divisor])
        for jug in partly_full(task):
            with_start = points - 4 * lattice.solution(task.start[jug])
            with_start[:, jug] += 2
            points = np.concatenate([points, with_start])
            leftovers = np.concatenate([leftovers, leftovers - task.start[jug] % lattice.divisor])
        whole = leftovers % lattice.divisor == 0
        carries = np.outer(leftovers[whole] // lattice.divisor, 4 * lattice.solution(lattice.divisor))
        origins: Vectors = points[whole] + carries
        return origins

    def within(self, origins: Vectors, norm: int) -> Iterator[Vectors]:
        """Find each box of coefficients with a vector of L1 norm at most `norm`. Yields arrays of lowest corners."""
        for points in self.lattice.ball(origins, 4, 2 * norm + int(self.width.sum())):
            yield (points - self.width) // 2

    def cheapest(self, lows: Vectors, jugs: Sequence[int]) -> NetCoefficients:
        """The coefficients that need the fewest moves to put the amount in one of `jugs`, among those in the boxes.

        `lows` has the lowest corner of one box in each row.
        """
        plain, own = np.clip(0, lows, lows + self.width), np.clip(1, lows, lows + self.width)
        moves = np.abs(plain).sum(axis=1, keepdims=True) + (np.abs(own - 1) - np.abs(plain))[:, jugs]
        box, at = np.unravel_index(moves.argmin(), moves.shape)
        coefficients = plain[box]
        coefficients[jugs[at]] = own[box, jugs[at]]
        return NetCoefficients(jugs[at], tuple(coefficients.tolist()))

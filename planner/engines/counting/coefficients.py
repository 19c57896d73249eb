"""An amount of water as a combination of the capacities and start levels.

Each jug gets one integer coefficient u = 2x + z, with z = 0 or 1. It stands for x times the jug's capacity
plus z times its start level. So jug g starts with the vector that is 1 at g and 0 elsewhere. To hold another
vector, it needs at least as many moves as the L1 distance between the two (docs/bounds.md).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from jugplan.engines.counting.enumeration import Lattice, Vectors
from jugplan.model import Task

MAX_PARTLY_FULL = 16
"""Each jug that starts partly full doubles the number of lattices to search."""


@dataclass(frozen=True)
class NetCoefficients:
    """A way to make an amount in `jug`. The coefficients fix how often each jug is left empty or full."""

    jug: int
    coefficients: tuple[int, ...]

    @property
    def moves(self) -> int:
        return sum(abs(count - (jug == self.jug)) for jug, count in enumerate(self.coefficients))


def worth(task: Task, jug: int, coefficient: int) -> int:
    """The water that one jug's coefficient stands for."""
    return coefficient // 2 * task.capacities[jug] + coefficient % 2 * task.start[jug]


def partly_full(task: Task) -> list[int]:
    return [jug for jug in task.jugs if 0 < task.start[jug] < task.capacities[jug]]


class CoefficientSpace:
    """The coefficient vectors that add up to a given amount.

    For a jug that starts empty, 2x and 2x + 1 stand for the same water; for one that starts full, 2x - 1 and 2x do.
    So the vectors come in boxes, each reaching from its lowest corner `low` to `low + width`.
    """

    def __init__(self, task: Task) -> None:
        self.task = task
        self.width = np.ones(len(task.jugs), dtype=np.int64)
        self.width[partly_full(task)] = 0
        self.lattice = Lattice(task.capacities)

    def origins(self, amount: int) -> Vectors:
        """One box for each choice of start levels that can give `amount`, as twice its centre.

        All other boxes are these, shifted by whole multiples of 4 · basis.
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
        """The lowest corner of each box that holds a vector of L1 norm at most `norm`, in blocks."""
        for points in self.lattice.ball(origins, 4, 2 * norm + int(self.width.sum())):
            yield (points - self.width) // 2

    def cheapest(self, lows: Vectors, jugs: Sequence[int]) -> NetCoefficients:
        """The vector in these boxes that needs the fewest moves, with the water ending in one of `jugs`."""
        plain, own = np.clip(0, lows, lows + self.width), np.clip(1, lows, lows + self.width)
        moves = np.abs(plain).sum(axis=1, keepdims=True) + (np.abs(own - 1) - np.abs(plain))[:, jugs]
        box, at = np.unravel_index(moves.argmin(), moves.shape)
        coefficients = plain[box]
        coefficients[jugs[at]] = own[box, jugs[at]]
        return NetCoefficients(jugs[at], tuple(coefficients.tolist()))

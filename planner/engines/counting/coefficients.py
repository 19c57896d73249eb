"""An amount of water, written as a sum of multiples of the capacities and of some start levels.

Each jug gets one *coefficient* 2x + z, with z = 0 or 1. It stands for x times the jug's capacity, plus z times its
start level. With empty jugs of 4 and 9, the coefficients (-5, 4) stand for -3×4 + 2×9 = 6.

At first the 9 holds just its own start level, which is written (0, 1). Each move changes one coefficient by at most 1,
so reaching (-5, 4) takes 5 + 3 = 8 moves (docs/bounds.md). Such a sum of absolute values is called an *L1 norm*.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from jugplan.engines.counting.enumeration import Lattice, Vectors
from jugplan.model import Task

MAX_PARTLY_FULL = 16
"""The most partly full jugs for `CoefficientSpace`. Each doubles the work, as its start level may be used or not."""


@dataclass(frozen=True)
class NetCoefficients:
    """An equation for the amount that ends in `jug`, such as 6 = -3×4 + 2×9, stored as one coefficient for each jug.

    The coefficient 2x stands for x times that jug's capacity, and 2x + 1 for that plus its start level.
    """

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
    """All the ways to write an amount with one coefficient for each jug: 2x for x jugfuls, plus 1 for its start level.

    Two coefficients can stand for the same water: 2x and 2x + 1 if the jug starts empty, and 2x - 1 and 2x if it starts
    full. Vectors that differ only in this way form a *box*, from its lowest corner `low` to `low + width`.
    """

    def __init__(self, task: Task) -> None:
        self.task = task
        self.width = np.ones(len(task.jugs), dtype=np.int64)
        self.width[partly_full(task)] = 0
        self.lattice = Lattice(task.capacities)

    def origins(self, amount: int) -> Vectors:
        """A first way to make `amount` from the capacities, for each choice of which start levels to add to them.

        With empty jugs of 4 and 9, 6 = -3×4 + 2×9 has the coefficients -6 or -5, and 4 or 5 (twice each multiple, plus
        1 to add the start level). Its row holds the sum of each jug's lowest and highest coefficient: (-11, 9). Every
        other equation comes from adding 4 times a vector that stands for no water, such as (9, -4), to one of the rows.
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
        """List the equations for the same amount as those in `origins`, whose coefficients have L1 norm at most `norm`.

        Yields batches of rows. A row has each jug's lowest coefficient for its term: (-6, 4) for 6 = -3×4 + 2×9.
        """
        for points in self.lattice.ball(origins, 4, 2 * norm + int(self.width.sum())):
            yield (points - self.width) // 2

    def cheapest(self, lows: Vectors, jugs: Sequence[int]) -> NetCoefficients:
        """Choose the row of `lows`, and the one of `jugs` to end with the amount, that take the fewest moves.

        Each row codes an equation such as 6 = -3×4 + 2×9, as (-6, 4): twice each multiple, plus 1 to add a start level.
        For a jug that starts empty or full, the entry plus 1 means the same water, so the result may be (-5, 4).
        """
        plain, own = np.clip(0, lows, lows + self.width), np.clip(1, lows, lows + self.width)
        moves = np.abs(plain).sum(axis=1, keepdims=True) + (np.abs(own - 1) - np.abs(plain))[:, jugs]
        box, at = np.unravel_index(moves.argmin(), moves.shape)
        coefficients = plain[box]
        coefficients[jugs[at]] = own[box, jugs[at]]
        return NetCoefficients(jugs[at], tuple(coefficients.tolist()))

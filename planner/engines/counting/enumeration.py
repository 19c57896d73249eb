"""List the integer solutions of x · weights = amount that have a small L1 norm (sum of absolute values).

For the weights (4, 9) and the amount 6, the solutions are (-3, 2) plus any whole multiple of (9, -4).
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from flint import fmpq_mat
from numpy.typing import NDArray

from jugplan.arithmetic.basis import Solutions

Vectors = NDArray[np.int64]
"""A numpy array of integers. If it has two dimensions, each row is one vector."""

_BLOCK = 4096
"""How many points numpy gets in one call. A larger number saves calls, but the caller can give up less often."""
_MARGIN, _RELATIVE_MARGIN = 0.01, 1e-10
"""The search for short vectors looks this much further than asked, so that rounding in floats never loses one.

Rounding errors stay below about 10^-5, plus 10^-14 × the radius searched × the largest ratio of a basis vector's
Gram-Schmidt length to a later one's. Margins that are too wide cost only time.
"""
_ROUNDING = 1e-9  # Widens a range computed in floats, so that rounding cannot lose an integer at its very end.


class Lattice:
    """The integer solutions of x · weights = amount: any one solution, plus whole multiples of the rows of `basis`.

    The LLL algorithm has made those rows short. Only `ball` uses floating point, and it keeps any doubtful point.
    """

    def __init__(self, weights: Sequence[int]) -> None:
        """The weights are not negative and not all 0. Where a weight is 0, that entry is 0 in every solution."""
        self.size = len(weights)
        self.divisor = math.gcd(*weights)
        self.solutions = Solutions.of(tuple(weights))
        kernel = self.solutions.basis
        self.basis: Vectors = np.array(kernel, dtype=np.int64).reshape(len(kernel), self.size)

        # Make the basis vectors perpendicular (Gram-Schmidt). This uses exact fractions, because in floats the rounding
        # error of a vector of length 10^15 would swamp one of length 1.
        exact: list[tuple[Any, Any]] = []
        for vector in kernel:
            axis: Any = fmpq_mat([vector])
            for other, dual in exact:
                axis -= other * (axis * dual)[0, 0]
            exact.append((axis, axis.transpose() / (axis * axis.transpose())[0, 0]))
        axes = [[float(entry) for entry in axis.entries()] for axis, _ in exact]
        self._axes = np.array(axes).reshape(self.basis.shape)
        self.lengths = np.linalg.norm(self._axes, axis=1)
        """For each basis vector, the length of its part at right angles to all earlier ones (Gram-Schmidt)."""
        self._weights = np.array(weights, dtype=np.int64)
        self._across = np.array(weights, dtype=float) / float(sum(weight * weight for weight in weights))

    def solution(self, amount: int) -> Vectors:
        """A short x with x · weights = amount, after `amount` is rounded down to a multiple of the weights' gcd."""
        return np.array(self.solutions.nearest(amount - amount % self.divisor, [0] * self.size), dtype=np.int64)

    def ball(self, origins: Vectors, step: int, radius: int) -> Iterator[Vectors]:
        """List every point origin + step × (a sum of the lattice's basis vectors) whose L1 norm is at most `radius`.

        An array of points is yielded after each piece of work, even an empty array, so that the caller can give up.
        Each origin's dot product with the lattice's weights must fit in 64 bits; for jugs it is below 10^18.
        """
        skew = max(np.maximum.accumulate(self.lengths) / self.lengths, default=1.0)
        margin = _MARGIN + _RELATIVE_MARGIN * skew * radius
        # The basis vectors are at right angles to the weights, so adding them never changes origin · weights. That
        # product is taken in integers, since floats would be wrong by whole units for entries near 10^16. Its terms may
        # overflow, but they wrap round modulo 2^64, so a sum that fits is exact.
        fixed = np.outer(origins @ self._weights, self._across)
        for points in self._descend(len(self.basis) - 1, origins, fixed, step, radius + margin, margin):
            yield points[np.abs(points).sum(axis=1) <= radius]

    def _descend(
        self, level: int, points: Vectors, fixed: NDArray[np.float64], step: int, radius: float, margin: float
    ) -> Iterator[Vectors]:
        """To each point, add every multiple of basis vector `level` that may keep it within `radius`; then recurse.

        `fixed` holds the component w of each point that is at right angles to basis vectors 0 to `level`, so adding
        those cannot change it. Every finished point v has |w|₂² = w · v ≤ |w|∞ |v|₁ (Hölder's inequality). So a point
        is dropped if |w|₂² > radius × |w|∞, since its L1 norm will exceed `radius` whatever is added.
        """
        slack = radius * (np.abs(fixed).max(axis=1, initial=0) + margin) - (fixed * fixed).sum(axis=1)
        alive = slack >= 0
        points, fixed, slack = points[alive], fixed[alive], slack[alive]
        if level < 0 or not len(points):
            yield points
            return
        length = self.lengths[level]
        direction = self._axes[level] / length
        # Work out which multiples of basis vector `level` to try. Each adds to w, a row of `fixed`, some length d along
        # a unit vector u at right angles to w. That adds d² to |w|₂², and at most d × |u|∞ to |w|∞. To be kept, a point
        # needs |w|₂² ≤ radius × |w|∞, so solving a quadratic gives the largest d worth trying.
        half = radius * np.abs(direction).max() / 2
        reach = (half + np.sqrt(half * half + slack)) / (length * step) + _ROUNDING
        centre = -(points @ direction) / (length * step)
        first = np.ceil(centre - reach).astype(np.int64)
        ends = np.cumsum(np.floor(centre + reach) - first + 1)
        starts = np.append(0, ends[:-1])
        for offset in range(0, int(ends[-1]), _BLOCK):
            serial = np.arange(offset, min(offset + _BLOCK, int(ends[-1])))
            parent = np.searchsorted(ends, serial, side="right")
            multiples = first[parent] + serial - starts[parent].astype(np.int64)
            children = points[parent] + np.outer(multiples * step, self.basis[level])
            child_fixed = fixed[parent] + np.outer(children @ direction, direction)
            yield from self._descend(level - 1, children, child_fixed, step, radius, margin)

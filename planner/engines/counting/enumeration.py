"""The integer solutions of x · weights = amount, and those of them that are short in the L1 norm."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from flint import fmpq_mat
from numpy.typing import NDArray

from jugplan.arithmetic.basis import Solutions

Vectors = NDArray[np.int64]
"""One integer vector a row."""

_BLOCK = 4096
"""Points handled at once. More saves calls to numpy, and fewer lets the caller give up sooner."""
_MARGIN, _RELATIVE_MARGIN = 0.01, 1e-10
"""Rounding errors stay below about 10^-5, plus 10^-14 of the radius times the skew. Wider margins only prune less."""
_ROUNDING = 1e-9  # Keeps a multiple that lies exactly at the end of its range.


class Lattice:
    """All solutions are one solution plus whole multiples of the rows of `basis`, which is LLL-reduced.

    Everything here is exact except the pruning in `ball`, which keeps a point when in doubt.
    """

    def __init__(self, weights: Sequence[int]) -> None:
        """Weights are not negative and not all 0. A coordinate of weight 0 is 0 in every vector."""
        self.size = len(weights)
        self.divisor = math.gcd(*weights)
        self.solutions = Solutions.of(tuple(weights))
        kernel = self.solutions.basis
        self.basis: Vectors = np.array(kernel, dtype=np.int64).reshape(len(kernel), self.size)

        # Gram-Schmidt uses fractions, because in floats a vector of length 10^15 would swamp one of length 1.
        exact: list[tuple[Any, Any]] = []
        for vector in kernel:
            axis: Any = fmpq_mat([vector])
            for other, dual in exact:
                axis -= other * (axis * dual)[0, 0]
            exact.append((axis, axis.transpose() / (axis * axis.transpose())[0, 0]))
        axes = [[float(entry) for entry in axis.entries()] for axis, _ in exact]
        self._axes = np.array(axes).reshape(self.basis.shape)
        self.lengths = np.linalg.norm(self._axes, axis=1)
        """The length of each basis vector once the earlier ones are projected out."""
        self._weights = np.array(weights, dtype=np.int64)
        self._across = np.array(weights, dtype=float) / float(sum(weight * weight for weight in weights))

    def solution(self, amount: int) -> Vectors:
        """A short x with x · weights = amount, rounded down to a multiple of `divisor`."""
        return np.array(self.solutions.nearest(amount - amount % self.divisor, [0] * self.size), dtype=np.int64)

    def ball(self, origins: Vectors, step: int, radius: int) -> Iterator[Vectors]:
        """Every point origin + step · (lattice vector) whose L1 norm is at most `radius`, in blocks.

        A block comes after each piece of work, even if it is empty, so that the caller can give up.
        Each origin · weights must fit 64 bits; for a CoefficientSpace it is below 10^18.
        """
        skew = max(np.maximum.accumulate(self.lengths) / self.lengths, default=1.0)
        margin = _MARGIN + _RELATIVE_MARGIN * skew * radius
        # An origin may be 10^16 long beside a short point, and in floats this product would then be off by
        # whole units. In integers its terms wrap round modulo 2^64, so a sum that fits comes out exact.
        fixed = np.outer(origins @ self._weights, self._across)
        for points in self._descend(len(self.basis) - 1, origins, fixed, step, radius + margin, margin):
            yield points[np.abs(points).sum(axis=1) <= radius]

    def _descend(
        self, level: int, points: Vectors, fixed: NDArray[np.float64], step: int, radius: float, margin: float
    ) -> Iterator[Vectors]:
        """Choose the multiple of basis[level], then of the earlier vectors.

        `fixed` is the part w of each point that those choices cannot change. Any completion v has
        |w|₂² = w · v ≤ |w|∞ |v|₁ (Hölder), so a point with |w|₂² > radius |w|∞ can be dropped.
        """
        slack = radius * (np.abs(fixed).max(axis=1, initial=0) + margin) - (fixed * fixed).sum(axis=1)
        alive = slack >= 0
        points, fixed, slack = points[alive], fixed[alive], slack[alive]
        if level < 0 or not len(points):
            yield points
            return
        length = self.lengths[level]
        direction = self._axes[level] / length
        # Going a distance d along the direction adds d² to |w|₂² and at most d |direction|∞ to |w|∞.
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

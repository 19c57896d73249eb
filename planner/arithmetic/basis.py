"""Reduce the lattice of the whole x with x · weights = 0. This needs no numpy, so it is quick to import."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import mul
from typing import Any, NamedTuple

from flint import fmpq_mat, fmpz_mat


def reduced_basis(weights: Sequence[int]) -> tuple[list[list[int]], list[int]]:
    """An LLL-reduced basis of that lattice, and one x for which x · weights is the gcd of the weights.

    Weights are not negative and not all 0. A coordinate of weight 0 is 0 in every vector.
    """
    size = len(weights)
    # A heavy last column makes LLL clear it in every row but one, which then holds the gcd.
    heavy = (max(weights) * size) << size
    rows = [[int(i == j) for j in range(size)] + [heavy * weight] for i, weight in enumerate(weights) if weight]
    reduced = [list(map(int, row)) for row in fmpz_mat(rows).lll().tolist()]
    [unit] = [row for row in reduced if row[-1]]
    return [row[:-1] for row in reduced if not row[-1]], [entry if unit[-1] > 0 else -entry for entry in unit[:-1]]


class Neighbourhood(NamedTuple):
    solution: list[int]
    multiples: list[range]
    """For each row of the basis, the multiples that may be added to `solution`. Each range includes 0."""


@dataclass(frozen=True)
class Solutions:
    """The whole x with x · weights = amount: any one of them, plus whole multiples of the rows of `basis`."""

    weights: tuple[int, ...]
    basis: list[list[int]]
    _unit: list[int]
    _duals: list[list[Any]]
    """Rows of fractions. Row i times a vector of the lattice is the multiple of basis[i] in that vector."""

    @staticmethod
    @lru_cache(maxsize=4)
    def of(weights: tuple[int, ...]) -> "Solutions":
        basis, unit = reduced_basis(weights) if any(weights) else ([], [0] * len(weights))
        matrix = fmpq_mat(basis)
        return Solutions(weights, basis, unit, (matrix * matrix.transpose()).solve(matrix).tolist() if basis else [])

    def nearest(self, amount: int, centre: Sequence[int]) -> list[int] | None:
        """A solution close to half of `centre`, found by rounding; or None if there is no solution."""
        divisor = math.gcd(*self.weights) or 1
        point = [entry * (amount // divisor) for entry in self._unit]
        if sum(map(mul, point, self.weights)) != amount:
            return None
        for vector, middle in zip(self.basis, self._way(point, centre), strict=True):
            shift = int(((middle + 1) / 2).floor())
            point = [entry + shift * step for entry, step in zip(point, vector, strict=True)]
        return point

    def near(self, amount: int, centre: Sequence[int], radius: int, wide: int) -> Neighbourhood | None:
        """The solutions near half of `centre`, or None if there is none.

        It covers every solution x with 2x = centre + e + h, where no entry of e is larger than 1, and h has an
        L1 norm of at most `radius` and is 0 after its first `wide` entries.
        """
        if (point := self.nearest(amount, centre)) is None:  # Starting from there keeps every number small.
            return None
        ranges = []
        for dual, middle in zip(self._duals, self._way(point, centre), strict=True):
            reach = sum(map(abs, dual)) + radius * max(map(abs, dual[:wide]))
            ranges.append(range(int(((middle - reach) / 2).ceil()), int(((middle + reach) / 2).floor()) + 1))
        return Neighbourhood(point, ranges) if all(ranges) else None

    def _way(self, point: list[int], centre: Sequence[int]) -> list[Any]:
        """The way from twice `point` to `centre`, as a fraction of each row of the basis."""
        offset = [middle - 2 * entry for middle, entry in zip(centre, point, strict=True)]
        return [sum(map(mul, dual, offset)) for dual in self._duals]

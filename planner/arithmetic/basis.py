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

    def near(self, amount: int, centre: Sequence[int], radius: int, wide: int) -> Neighbourhood | None:
        """The solutions near half of `centre`, or None if there is none.

        It covers every solution x with 2x = centre + e + h, where no entry of e is larger than 1, and h has an
        L1 norm of at most `radius` and is 0 after its first `wide` entries.
        """
        divisor = math.gcd(*self.weights) or 1
        point = [entry * (amount // divisor) for entry in self._unit]
        if sum(map(mul, point, self.weights)) != amount:
            return None
        offset, ranges = [middle - 2 * entry for middle, entry in zip(centre, point, strict=True)], []
        for vector, dual in zip(self.basis, self._duals, strict=True):
            middle: Any = sum(map(mul, dual, offset))
            reach = sum(map(abs, dual)) + radius * max(map(abs, dual[:wide]))
            # Shifting by the nearest multiple keeps every number small.
            shift = int(((middle + 1) / 2).floor())
            lowest, highest = int(((middle - reach) / 2).ceil()), int(((middle + reach) / 2).floor())
            ranges.append(range(lowest - shift, highest - shift + 1))
            point = [entry + shift * step for entry, step in zip(point, vector, strict=True)]
        return Neighbourhood(point, ranges) if all(ranges) else None

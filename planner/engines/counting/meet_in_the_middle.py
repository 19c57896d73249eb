"""The fewest moves that put an amount in one jug, for a short plan with too many jugs for the lattice search.

A vector of coefficients has two *halves*: its positive entries supply water, and its negative ones take water away. In
6 = 2×9 - 3×4 they stand for 18 and 12. We list all halves of each sign, by *norm* (the sum of the entries' absolute
values), and sort them to find the pairs whose water differs by the wanted amount.
"""

import time
from collections.abc import Iterator, Sequence

import numpy as np

from jugplan.engines.counting.coefficients import NetCoefficients, worth
from jugplan.engines.counting.enumeration import Vectors
from jugplan.model import Task

# Limits at which this method gives up. Higher ones reach longer plans, but delay the lattice search that runs next.
_MAX_ENTRIES = 12_000_000  # The most vectors of one sign that are listed. Each takes 16 bytes.
_FEWEST_ENTRIES = 2**15  # With n jugs only 2^n vectors of one sign are listed, or this many if that is more.
_MAX_MATCHES = 20_000  # The most solutions of one norm that are compared. This is plain Python, and so is slow.
_MAX_NORM = 40


class _TooMany(Exception):
    """There are too many halves to list, or too many matching pairs to look at."""


def meet_in_the_middle(
    task: Task, amount: int, jugs: Sequence[int], deadline: float
) -> tuple[int, NetCoefficients | None]:
    """The fewest moves that put `amount` in one of `jugs`, and the coefficients that need so few.

    If a limit on memory, work or time stops the search, it returns a lower bound and None.
    """
    best: NetCoefficients | None = None
    for norm in range(_MAX_NORM):
        # Every solution not yet seen has at least this norm, and so needs at least norm - 1 moves.
        lower = max(norm - 1, 0)
        try:
            if best and best.moves <= lower:
                return best.moves, best
            for matches, coefficients in enumerate(_matches(task, amount, norm)):
                counts = _cheapest_ending(task, coefficients, jugs)
                best = counts if best is None or counts.moves < best.moves else best
                if best.moves <= lower:
                    return best.moves, best
                if matches > _MAX_MATCHES:
                    raise _TooMany
        except _TooMany:
            break
        if time.monotonic() > deadline:
            break
    return lower, None


def _cheapest_ending(task: Task, coefficients: list[int], jugs: Sequence[int]) -> NetCoefficients:
    """Choose which of `jugs` ends with the amount, so that these coefficients need the fewest moves."""

    def own_count(jug: int) -> int:
        """The jug's coefficient if it ends with the amount. For an empty start, 1 is worth 0 and saves a move."""
        return 1 if coefficients[jug] == 0 and task.start[jug] == 0 else coefficients[jug]

    jug = min(jugs, key=lambda jug: abs(own_count(jug) - 1) - abs(coefficients[jug]))
    return NetCoefficients(jug, (*coefficients[:jug], own_count(jug), *coefficients[jug + 1 :]))


def _matches(task: Task, amount: int, norm: int) -> Iterator[list[int]]:
    """Every vector of coefficients that has this L1 norm and stands for `amount`.

    Where two coefficients stand for the same water, as 2 and 3 do for an empty jug, only the one nearer 0 is used.
    """
    supplies, removals = _Half(task, +1, norm), _Half(task, -1, norm)
    supplies.extend([amount + removals.most[norm - used] for used in range(norm + 1)])
    removals.extend([supplies.most[norm - used] - amount for used in range(norm + 1)])
    for used in range(norm + 1):
        supplied, removed = supplies.water[used] - amount, removals.water[norm - used]
        for water in _common(supplied, removed):
            removal_entries = [removals.entries(norm - used, at) for at in np.flatnonzero(removed == water).tolist()]
            for at in np.flatnonzero(supplied == water).tolist():
                supply = supplies.entries(used, at)
                for removal in removal_entries:
                    if supply.keys().isdisjoint(removal):
                        yield [supply.get(jug, 0) + removal.get(jug, 0) for jug in task.jugs]


def _common(first: Vectors, second: Vectors) -> list[int]:
    """The values that are in both arrays. np.intersect1d hashes them, and is a hundred times slower on millions."""
    few, many = sorted((np.sort(first), np.sort(second)), key=len)
    found = many[np.searchsorted(many, few).clip(max=len(many) - 1)] if len(few) else few
    return sorted(set(few[found == few].tolist()))


class _Half:
    """Lists the vectors of coefficients whose entries all have one sign, up to a given L1 norm.

    To save memory, a vector is stored only as its water, in `water[norm]`. `entries` recovers its coefficients.
    """

    def __init__(self, task: Task, sign: int, norm: int) -> None:
        self.sign = sign
        # The limit is lower for fewer jugs, because the lattice search is then the quicker method.
        self.max_entries = min(max(2 ** len(task.jugs), _FEWEST_ENTRIES), _MAX_ENTRIES)
        self.choices = [
            [
                (size, abs(worth(task, jug, sign * size)))
                for size in range(1, norm + 1)
                if worth(task, jug, sign * size) != worth(task, jug, sign * (size - 1))
            ]
            for jug in task.jugs
        ]
        self.most = [0] * (norm + 1)
        """`most[n]` is the most water that any of these vectors of norm n or less stands for."""
        for choices in self.choices:
            self.most = [
                max([most, *(self.most[used - size] + water for size, water in choices if size <= used)])
                for used, most in enumerate(self.most)
            ]
        self.water: list[Vectors] = [np.zeros(1, dtype=np.int64)]
        # How the entries of `water[norm]` were made, in order. A run (jug, size, parents) made one entry from each of
        # `water[norm - size][parents]`, by giving `jug` a coefficient of that size.
        self._runs: list[list[tuple[int, int, Vectors]]] = [[]]

    def extend(self, limits: list[int]) -> None:
        """Fill in `water[n]` for each norm n, leaving out the vectors that stand for more water than `limits[n]`."""
        # `before_jug[n][jug]` is how many of the first entries of `water[n]` use only jugs before `jug`.
        before_jug = [[1] * len(self.choices)]
        for norm in range(1, len(limits)):
            runs, parts, counts = [], [np.zeros(0, dtype=np.int64)], []
            listed, room = 0, self.max_entries - sum(map(len, self.water))
            for jug, choices in enumerate(self.choices):
                counts.append(listed)
                for size, water in choices:
                    if size > norm:
                        break
                    earlier = self.water[norm - size][: before_jug[norm - size][jug]]
                    parents = np.flatnonzero(earlier <= limits[norm] - water)
                    listed += len(parents)
                    if listed > room:
                        raise _TooMany
                    runs.append((jug, size, parents))
                    parts.append(earlier[parents] + water)
            self.water.append(np.concatenate(parts))
            self._runs.append(runs)
            before_jug.append(counts)

    def entries(self, norm: int, at: int) -> dict[int, int]:
        """The non-zero coefficients, by jug, of the vector whose water is `water[norm][at]`."""
        for jug, size, parents in self._runs[norm]:
            if at < len(parents):
                return {jug: self.sign * size, **self.entries(norm - size, int(parents[at]))}
            at -= len(parents)
        return {}

"""The one-jug bound for many jugs and a short plan, where the lattice has too many dimensions to enumerate.

A coefficient vector splits into a positive half (water supplied) and a negative half (water taken away).
We list both kinds of half by L1 norm, and sort them to find the pairs that differ by the wanted amount.
"""

import time
from collections.abc import Iterator, Sequence

import numpy as np

from jugplan.engines.counting.coefficients import NetCoefficients, worth
from jugplan.engines.counting.enumeration import Vectors
from jugplan.model import Task

# Raising any of these reaches longer plans, but delays the lattice search where that would be quicker.
_MAX_ENTRIES = 12_000_000  # In one half's lists, at 16 bytes each.
_FEWEST_ENTRIES = 2**15  # The limit doubles with each jug, but is never below this.
_MAX_MATCHES = 20_000  # Each pair of halves that fit is looked at in plain Python.
_MAX_NORM = 40


class _TooMany(Exception):
    """The lists have outgrown their limits."""


def meet_in_the_middle(
    task: Task, amount: int, jugs: Sequence[int], deadline: float
) -> tuple[int, NetCoefficients | None]:
    """The fewest moves and their operator counts; or, if the lists grow too long, only a lower bound."""
    best: NetCoefficients | None = None
    for norm in range(_MAX_NORM):
        # All vectors of smaller norm have been seen, and a vector needs at least its norm minus 1 moves.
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
    def own_count(jug: int) -> int:
        """In the jug that ends with the water, 1 costs no move; so prefer it where it means the same as 0."""
        return 1 if coefficients[jug] == 0 and task.start[jug] == 0 else coefficients[jug]

    jug = min(jugs, key=lambda jug: abs(own_count(jug) - 1) - abs(coefficients[jug]))
    return NetCoefficients(jug, (*coefficients[:jug], own_count(jug), *coefficients[jug + 1 :]))


def _matches(task: Task, amount: int, norm: int) -> Iterator[list[int]]:
    """Every vector of this norm that adds up to `amount`, except where a smaller coefficient means the same."""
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
    """Like np.intersect1d, which hashes both arrays and is a hundred times slower on millions."""
    few, many = sorted((np.sort(first), np.sort(second)), key=len)
    found = many[np.searchsorted(many, few).clip(max=len(many) - 1)] if len(few) else few
    return sorted(set(few[found == few].tolist()))


class _Half:
    """The vectors whose coefficients all have one sign, listed by norm as the water that each stands for."""

    def __init__(self, task: Task, sign: int, norm: int) -> None:
        self.sign = sign
        # With fewer jugs, give up sooner: enumerating the lattice is then quicker.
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
        """The most water that a half of at most each norm stands for."""
        for choices in self.choices:
            self.most = [
                max([most, *(self.most[used - size] + water for size, water in choices if size <= used)])
                for used, most in enumerate(self.most)
            ]
        self.water: list[Vectors] = [np.zeros(1, dtype=np.int64)]
        # For each norm, runs of entries that end with the same jug and size: (jug, size, their parents).
        self._runs: list[list[tuple[int, int, Vectors]]] = [[]]

    def extend(self, limits: list[int]) -> None:
        """List the halves of every norm, dropping those with more water than that norm's limit."""
        before_jug = [[1] * len(self.choices)]  # Entries are in order of their last jug.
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
        for jug, size, parents in self._runs[norm]:
            if at < len(parents):
                return {jug: self.sign * size, **self.entries(norm - size, int(parents[at]))}
            at -= len(parents)
        return {}

"""The fewest moves that put an amount in one jug, for a short plan with too many jugs for the other methods.

An equation such as 6 = 2×9 − 3×4 has two *halves*: its positive terms supply water (18), and its negative terms take
water away (12). We list all halves of each sign, by *norm* (the sum of their coefficients' absolute values, which is
about the moves that they take), and sort them to find the pairs whose water differs by the wanted amount.
"""

import time
from collections.abc import Iterator, Sequence

import numpy as np

from jugplan.engines.counting.coefficients import NetCoefficients, worth
from jugplan.engines.counting.enumeration import Vectors
from jugplan.model import Task

# The most sums of capacities, such as 2×9 + 4, in one list. Each takes 16 bytes.
_MAX_ENTRIES = 12_000_000
_FEWEST_ENTRIES = 2**15  # With n jugs, at most 2^n sums of capacities are listed, or this many if that is more.
_MAX_MATCHES = 20_000  # The most equations of one norm that are compared. The comparing is in plain Python, and slow.
_MAX_NORM = 40


class _TooMany(Exception):
    """There are too many sums of capacities to list, or too many pairs of them that differ by the wanted amount."""


def meet_in_the_middle(
    task: Task, amount: int, jugs: Sequence[int], deadline: float
) -> tuple[int, NetCoefficients | None]:
    """The fewest moves that put `amount` in one of `jugs`, and the equation that does it, such as 6 = 2×9 − 3×4.

    If a limit on memory, work or time stops the search, it returns a lower bound and None.
    """
    best: NetCoefficients | None = None
    for norm in range(_MAX_NORM):
        # Equations such as 6 = 2×9 − 3×4 are tried in order of their coefficients' L1 norm. A move changes that norm by
        # at most 1, and it starts at 1, so those not yet tried take at least norm - 1 moves.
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
    """Given an equation for the wanted amount, choose the one of `jugs` that can end with it in the fewest moves."""

    def own_count(jug: int) -> int:
        """The jug's coefficient (2 for each jugful, plus 1 for its start water) if it is to end with the wanted amount.

        For a jug that starts empty, 0 and 1 mean the same water. Use 1, since 0 would count a move to empty it first.
        """
        return 1 if coefficients[jug] == 0 and task.start[jug] == 0 else coefficients[jug]

    jug = min(jugs, key=lambda jug: abs(own_count(jug) - 1) - abs(coefficients[jug]))
    return NetCoefficients(jug, (*coefficients[:jug], own_count(jug), *coefficients[jug + 1 :]))


def _matches(task: Task, amount: int, norm: int) -> Iterator[list[int]]:
    """Every equation for `amount`, as one coefficient for each jug, whose absolute values add up to `norm`.

    2x means x jugfuls, and 2x + 1 adds the start level. Of two that mean the same water, the one nearer 0 is used.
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
    """Lists the possible positive halves, or negative halves, of an equation such as 6 = 2×9 − 3×4.

    To save memory, only the water of each is stored: 18 for 2×9. `entries` recovers the terms.
    """

    def __init__(self, task: Task, sign: int, norm: int) -> None:
        self.sign = sign
        # Give up sooner when there are few jugs, because listing whole equations (enumeration.py) is then quicker.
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
        """`most[n]` is the most water that jugs can supply (or take, if `sign` is -1) with coefficients of norm ≤ n."""
        for choices in self.choices:
            self.most = [
                max([most, *(self.most[used - size] + water for size, water in choices if size <= used)])
                for used, most in enumerate(self.most)
            ]
        self.water: list[Vectors] = [np.zeros(1, dtype=np.int64)]
        # How each stored sum of capacities was built, so that its terms can be recovered. A record (jug, size, parents)
        # stands for the sums made by adding that jug, with a coefficient of that size, to the sums at those indexes.
        self._runs: list[list[tuple[int, int, Vectors]]] = [[]]

    def extend(self, limits: list[int]) -> None:
        """For each norm n, list the halves of that norm, such as 2×9 + 4, that come to at most `limits[n]`."""
        # A sum is extended only by a jug numbered above all that it uses, so that none is listed twice.
        # `before_jug[n][jug]` is how many sums of norm n use only jugs below `jug`; they come first in their list.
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
        """Recover the terms of the sum stored at index `at` among those of this `norm`, as {jug: coefficient}."""
        for jug, size, parents in self._runs[norm]:
            if at < len(parents):
                return {jug: self.sign * size, **self.entries(norm - size, int(parents[at]))}
            at -= len(parents)
        return {}

"""The breadth-first search of layers.py, with its nodes in sorted numpy arrays, which is quicker for large searches."""

from collections.abc import Iterator, Sequence
from operator import mul
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jugplan.engines.regression import estimates
from jugplan.engines.regression.layers import FAR, Keys, Layers, Pausable
from jugplan.engines.regression.patterns import FREE, Partition
from jugplan.model import State

Integers = NDArray[np.int64]

_PATTERNS_AT_ONCE = 16_384
"""How many search nodes are expanded together. More saves numpy calls, but overflows the processor's cache."""
_LOOKUPS_AT_ONCE = 250_000
"""The most lookups made in one batch when estimating states' distances to the goal. Each takes about 50 bytes."""
_MOST_UNSORTED = 8_000_000
"""New search nodes are sorted, and repeats dropped, once this many have piled up. More is quicker, but takes memory."""
_LONGEST_RUN = 16_000_000
"""Sorted arrays of visited nodes are merged only up to about this length, as merging briefly doubles their memory."""
_RUN_RATIO = 3
"""Two sorted arrays of visited nodes are merged if the older is less than this many times as long as the newer.

A higher ratio leaves fewer arrays to search, but spends more time on merging.
"""
_KEYS_PER_PATTERN = 200
"""A table with a "visited" bit for every possible node is used only if it needs under this many bits per node seen."""


class _Run(NamedTuple):
    """A sorted array of visited search nodes. The search first reached `keys[i]` after `depths[i]` steps."""

    keys: Integers
    depths: NDArray[np.int32]


class ArrayLayers(Layers):
    """Breadth-first search on numpy arrays. numpy overflows silently, so this raises OverflowError before it can."""

    _lookups_per_microsecond = estimates.ARRAY_LOOKUPS

    def __init__(self, plain: Layers) -> None:
        """Take over the pure-Python search `plain`, by copying the nodes that it has visited into numpy arrays."""
        super().__init__(plain.space, plain.direction, plain.depth)
        self.count, self.partitions, self.most_blocks = plain.count, plain.partitions, plain.most_blocks
        self._fewest_blocks = min((len(partition.blocks) for partition in self.partitions), default=FAR)
        self.frontier = np.array(plain.frontier, dtype=np.int64)
        keys = sorted(plain.depths)
        depths = np.array([plain.depths[key] for key in keys], dtype=np.int32)
        self._runs = [_Run(np.array(keys, dtype=np.int64), depths)] if keys else []
        self._bits: NDArray[np.uint8] | None = None
        self._tables: dict[Partition, Integers] = {}
        self._projection = np.zeros((0, 0), dtype=np.int64)

    @property
    def bytes(self) -> int:
        bits_held = 0 if self._bits is None else len(self._bits)
        bits_due = self.space.size // 8 if self._is_dense else 0
        return estimates.ARRAY_PATTERN_BYTES * (self.count + self._pending) + max(bits_held, bits_due)

    @property
    def _is_dense(self) -> bool:
        return self.space.limit_radix == 1 and self.space.size < _KEYS_PER_PATTERN * self.count

    def successors(self) -> Pausable[Keys]:
        found, unsorted, size = [self.frontier[:0]], [], 0
        for partition, keys in self._by_partition(self.frontier):
            new = self._neighbours(partition, keys)
            work = estimates.EXPANDING_AN_ARRAY + len(new) // estimates.ARRAY_KEYS_MADE
            if self._bits is not None:
                new = new[self._bits.take(new >> 3, mode="clip") & _bit(new) == 0]
            unsorted.append(new)
            size += len(new)
            self._pending = size + sum(map(len, found))
            yield work
            if size > _MOST_UNSORTED:
                found.append(self._unmet(self._distinct(unsorted)))
                size = 0
        if unsorted:
            found.append(self._unmet(self._distinct(unsorted)))
        self._pending = 0
        return self._distinct(found)

    def add(self, keys: Keys) -> Pausable[None]:
        _check_fits(self.space.size)
        self.depth += 1
        keys = np.asarray(keys, dtype=np.int64)
        self.count += len(keys)
        # Storing `keys` may exceed the memory limit. `count` now includes them, so pause to let the caller check.
        yield 0
        self._store(keys)
        self._mark(keys)
        pieces = yield from self._keep_needed(list(self._by_partition(keys)))
        self.frontier = np.concatenate([keys[:0], *pieces])
        yield estimates.ADDING_AN_ARRAY + len(keys) // estimates.ARRAY_KEYS_ADDED

    def within(self, keys: Keys, distance: int) -> Keys:
        keys = np.asarray(keys, dtype=np.int64)
        return keys[self._distances(keys) <= distance]

    def meets(self, other: Layers) -> bool:
        assert isinstance(other, ArrayLayers)
        return bool(len(other.frontier) and other._find(other.frontier, self.frontier)[1].any())

    def distances(self, states: Sequence[State]) -> list[int]:
        if not self.partitions or not states:
            return [FAR] * len(states)
        if self._projection.shape[1] != len(self.partitions):
            rows = [[*weights, partition.offset] for partition, weights in self.partitions.items()]
            self._projection = np.array(rows, dtype=np.int64).T
        distances, batch = [], 1 + _LOOKUPS_AT_ONCE // len(self.partitions)
        for at in range(0, len(states), batch):
            keys = np.array(states[at : at + batch], dtype=np.int64) @ self._projection[:-1] + self._projection[-1]
            distinct, places = np.unique(keys.ravel(), return_inverse=True)
            distances += self._distances(distinct)[places].reshape(keys.shape).min(axis=1).tolist()
        return distances

    def _by_partition(self, keys: Integers) -> Iterator[tuple[Partition, Integers]]:
        """Cut the sorted search nodes into short slices, each about the same groups of jugs, such as {0} and {1, 2}."""
        at = 0
        while at < len(keys):
            partition = self.space.partition_of(int(keys[at]))
            end = min(int(keys.searchsorted(partition.end)), at + _PATTERNS_AT_ONCE)
            yield partition, keys[at:end]
            at = end

    def _neighbours(self, partition: Partition, keys: Integers) -> Integers:
        """All the search nodes that are one step on from those in `keys`, computed for the whole array at once."""
        source, low, high, floor, ceiling, constant, *weights = self._table(partition)
        totals = np.array(partition.totals(keys))
        tested = totals[source]
        step, row = np.divmod(np.flatnonzero((tested >= low[:, None]) & (tested <= high[:, None])), len(keys))
        found: Integers = constant[step]
        for place in range(1, len(totals)):
            found += weights[place][step] * totals[place][row]
        if self.space.limit_radix > 1:
            found += totals[FREE][row].clip(floor[step], ceiling[step])
        return found

    def _table(self, partition: Partition) -> Integers:
        """A cached array with a column for each search step that is possible from this grouping of the jugs.

        A column holds the conditions under which the step applies, then the coefficients that compute where it leads.
        """
        if partition not in self._tables:
            rows = []
            for end in self.space.endings(partition, self.direction):
                for step in self.space.steps(partition, self.direction, end):
                    _check_fits(abs(step.constant) + sum(map(mul, step.weights, partition.rooms)) + end.ceiling)
                    rows.append((end.source, end.low, end.high, end.floor, end.ceiling, step.constant, *step.weights))
            _check_fits(self.space.size)
            self._tables[partition] = np.array(rows, dtype=np.int64).reshape(-1, 6 + len(partition.groups)).T.copy()
        return self._tables[partition]

    def _distinct(self, pieces: list[Integers]) -> Integers:
        """Merge the arrays into one sorted array without repeats. Empties the list `pieces`, to free their memory.

        Of entries that differ only in a bound, as in "the other jugs hold at most 5" or "at most 7", the loosest stays.
        """
        keys = np.concatenate(pieces)
        pieces.clear()
        keys.sort()
        prefixes = keys // self.space.limit_radix if self.space.limit_radix > 1 else keys
        wanted = np.ones(len(keys), dtype=bool)
        np.not_equal(prefixes[1:], prefixes[:-1], out=wanted[:-1] if self.upper else wanted[1:])
        return keys[wanted]

    def _unmet(self, keys: Integers) -> Integers:
        # Drop the nodes that were visited before. Look among the most recent first, because most repeats are there.
        for run in reversed(self._runs if self._bits is None else []):
            keys = keys[~self._find(run.keys, keys)[1]]
        return keys

    def _outside(self, mergers: list[tuple[Partition, list[int]]], partition: Partition, keys: Keys) -> Keys:
        totals = np.array(partition.totals(keys))
        for merged, weights in mergers:
            coarse = merged.offset + np.array(weights, dtype=np.int64) @ totals
            new = np.ones(len(keys), dtype=bool)
            for run in self._runs:
                first, last = run.keys.searchsorted([merged.offset, merged.end])
                if first < last:
                    new &= ~self._find(run.keys[first:last], coarse)[1]
            keys, totals = keys[new], totals[:, new]
            if not len(keys):
                break
        return keys

    def _distances(self, keys: Integers) -> NDArray[np.int32]:
        distances = np.full(keys.shape, FAR, dtype=np.int32)
        for run in reversed(self._runs):
            places, covered = self._find(run.keys, keys)
            distances[covered] = run.depths[places[covered]]
        return distances

    def _find(self, met: Integers, keys: Integers) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """Look up `keys` in the sorted array `met`. Returns an index into `met` for each key, and whether it matches.

        A key that says "the other jugs hold at most 5" also matches one that differs only in saying "at most 6" or "at
        most 7". The index is that of the tightest match, here 6. That one was reached in the fewest steps, because the
        search would not have stored "at most 6" after "at most 7".
        """
        radix = self.space.limit_radix
        places = met.searchsorted(keys) if self.upper or radix == 1 else met.searchsorted(keys, side="right") - 1
        nearest = met.take(places, mode="clip")
        if radix == 1:
            return places, nearest == keys
        return places, (nearest // radix == keys // radix) & (nearest >= keys if self.upper else nearest <= keys)

    def _store(self, keys: Integers) -> None:
        """Record `keys` as visited, in a new sorted array. Older arrays of similar length are merged, so few remain."""
        runs = self._runs
        if len(keys):
            while len(runs) > 1 and len(runs[-2].keys) < min(_RUN_RATIO * len(runs[-1].keys), _LONGEST_RUN // 2):
                merged = np.concatenate([run.keys for run in runs[-2:]])
                depths = np.concatenate([runs.pop(-2).depths, runs.pop().depths])
                order = merged.argsort(kind="stable")
                runs.append(_Run(merged[order], depths[order]))
            runs.append(_Run(keys, np.full(len(keys), self.depth, dtype=np.int32)))

    def _mark(self, keys: Integers) -> None:
        """Mark `keys` as visited in a table with a bit for each possible key, once enough are visited to be worth it.

        The table has a spare last byte that stays 0. Keys beyond its end are looked up there, and so count as new.
        """
        length, unmarked = self.space.size // 8 + 2, [keys]
        if self._bits is None or len(self._bits) < length:
            self._bits = np.zeros(length, dtype=np.uint8) if self._is_dense else None
            unmarked = [run.keys for run in self._runs]
        if self._bits is not None:
            for some in unmarked:
                # No key is marked twice, so its bit is still 0, and `add` has the same effect as a bitwise or.
                np.add.at(self._bits, some >> 3, _bit(some))


def _bit(keys: Integers) -> NDArray[np.uint8]:
    return np.asarray(np.uint8(1) << (keys.astype(np.uint8) & 7), dtype=np.uint8)


def _check_fits(number: int) -> None:
    if number >= 2**63:
        raise OverflowError

"""A breadth-first search over patterns in plain Python, which is quicker than numpy while the layers are small.

A *layer* is the set of patterns that are first met after the same number of steps.
"""

from collections.abc import Generator, Sequence
from operator import mul
from typing import Any, TypeVar

from jugplan.engines.regression import estimates
from jugplan.engines.regression.patterns import Direction, Partition, PatternSpace
from jugplan.model import State

T = TypeVar("T")
Pausable = Generator[int, None, T]
"""A generator that yields now and then, so that it can be paused. It yields its work in estimated microseconds."""
Keys = Any
"""Patterns' keys in rising order: a list in `Layers`, and a numpy array in `ArrayLayers`."""

FAR = 2**31 - 1
"""The distance of a pattern that the search has not met."""
_PATTERNS_AT_ONCE = 500
"""How many patterns are expanded between two pauses. The caller checks the memory limit only at a pause."""


class Layers:
    """One breadth-first search: the patterns met so far, each with its number of steps from the first layer.

    A pattern *covers* itself, and the same pattern with a tighter limit on the free jugs: "the free jugs hold at most
    7" covers "at most 5". A pattern that is covered by one already met adds no states, and so is skipped.
    """

    _lookups_per_microsecond = 1

    def __init__(self, space: PatternSpace, direction: Direction, depth: int = -1) -> None:
        self.space = space
        self.direction = direction
        self.depth = depth
        self.frontier: Keys = []
        """The patterns of the last layer that still have to be expanded."""
        self.count = 0
        self.partitions: dict[Partition, list[int]] = {}
        """Each partition (grouping of the jugs) in which a pattern has been met, with its `jug_weights()`."""
        self.most_blocks = 0
        """The largest number of blocks in any pattern that is still to be expanded."""
        self.upper = space.limit_is_upper(direction)
        """True if a pattern's limit says that the free jugs hold at most so much, and False if at least so much."""
        self.depths: dict[int, int] = {}
        self._pending = 0
        self._fewest_blocks = FAR
        self._limits: dict[int, list[int]] = {}

    @property
    def bytes(self) -> int:
        per_pattern = estimates.PATTERN_BYTES + (estimates.LIMIT_BYTES if self._limits else 0)
        return (per_pattern + self.space.size.bit_length() // 8) * (self.count + self._pending)

    def successors(self) -> Pausable[Keys]:
        """The keys of the patterns one step on from the last layer, apart from those that earlier patterns cover."""
        found: set[int] = set()
        for at in range(0, len(self.frontier), _PATTERNS_AT_ONCE):
            keys = self.frontier[at : at + _PATTERNS_AT_ONCE]
            for key in keys:
                tables = self.space.bytes
                found.update(self.space.neighbours(key, self.direction))
                # `neighbours` had to work out new steps, which is slow. Pause, so that the caller can count that work.
                if self.space.bytes > tables:
                    yield 0
            self._pending = len(found)
            yield estimates.EXPANDING_A_JUG * len(self.space.task.jugs) * len(keys)
        self._pending = 0
        return sorted(key for key in found if self._distance(key) == FAR)

    def add(self, keys: Keys) -> Pausable[None]:
        """Make these patterns the next layer."""
        self.depth += 1
        radix = self.space.limit_radix
        kept: dict[Partition, list[int]] = {}
        # Take the loosest limit on the free jugs first, so that the same pattern with a tighter limit is skipped.
        for key in reversed(keys) if self.upper else keys:
            if radix > 1:
                if self._distance(key) != FAR:
                    continue
                self._limits.setdefault(key // radix, []).append(key)
            self.depths[key] = self.depth
            self.count += 1
            kept.setdefault(self.space.partition_of(key), []).append(key)
        pieces = yield from self._keep_needed(list(kept.items()))
        self.frontier = sorted(key for piece in pieces for key in piece)
        yield estimates.ADDING_A_LAYER + estimates.ADDING_A_KEY * len(keys)

    def _keep_needed(self, pieces: list[tuple[Partition, Keys]]) -> Pausable[list[Keys]]:
        """Note the partitions of a new layer, and return the keys of each piece that still need to be expanded.

        Going backwards, a pattern is dropped if one already met has two of its groups joined. For example, "jugs 0 and
        1 hold 5 together" includes every state of "jug 0 holds 2 and jug 1 holds 3", and is no further from the goal.
        """
        for partition, _ in pieces:
            if partition not in self.partitions:
                self.partitions[partition] = partition.jug_weights()
                self._fewest_blocks = min(self._fewest_blocks, len(partition.blocks))
        needed, self.most_blocks = [], 0
        for partition, keys in pieces:
            if self.direction.backward and len(partition.blocks) > self._fewest_blocks:
                mergers = [merger for merger in self.space.mergers(partition) if merger[0] in self.partitions]
                finding = estimates.FINDING_MERGERS + len(partition.groups) ** 3 // estimates.MERGER_WEIGHTS
                yield finding + len(keys) * len(mergers) // self._lookups_per_microsecond
                keys = self._outside(mergers, partition, keys) if mergers else keys
            if len(keys):
                needed.append(keys)
                self.most_blocks = max(self.most_blocks, len(partition.blocks))
        return needed

    def within(self, keys: Keys, distance: int) -> Keys:
        """Those of `keys` whose patterns this search has reached in at most `distance` steps."""
        return [key for key in keys if self._distance(key) <= distance]

    def meets(self, other: "Layers") -> bool:
        """Whether this search's last layer has reached a pattern of `other`, the search from the opposite end."""
        return any(other._distance(key) != FAR for key in self.frontier)

    def distances(self, states: Sequence[State]) -> list[int]:
        """For each state, the fewest steps to a pattern that contains it, or FAR if no such pattern has been met."""
        rows = self.partitions.items()
        return [
            min((self._distance(each.offset + sum(map(mul, weights, state))) for each, weights in rows), default=FAR)
            for state in states
        ]

    def _distance(self, key: int) -> int:
        if not self._limits:
            return self.depths.get(key, FAR)
        for met in self._limits.get(key // self.space.limit_radix, ()):
            if met >= key if self.upper else met <= key:
                return self.depths[met]
        return FAR

    def _outside(self, mergers: list[tuple[Partition, list[int]]], partition: Partition, keys: Keys) -> Keys:
        """Return the keys, less each whose pattern has been met with two groups joined as in one of `mergers`."""

        def is_outside(totals: list[int]) -> bool:
            return all(self._distance(each.offset + sum(map(mul, weights, totals))) == FAR for each, weights in mergers)

        return [key for key in keys if is_outside(partition.totals(key))]

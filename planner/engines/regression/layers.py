"""A breadth-first search over patterns in plain Python, which is quickest while the layers are narrow."""

from collections.abc import Generator, Sequence
from operator import mul
from typing import Any, TypeVar

from jugplan.engines.regression import estimates
from jugplan.engines.regression.patterns import Direction, Partition, PatternSpace
from jugplan.model import State

T = TypeVar("T")
Pausable = Generator[int, None, T]
"""A computation that can be paused. It yields the work that it has done, counted in rough microseconds."""
Keys = Any
"""Keys in rising order: a list here, and a numpy array in `ArrayLayers`."""

FAR = 2**31 - 1
"""The distance of a pattern that the search has not met."""
_PATTERNS_AT_ONCE = 500
"""More means fewer pauses, and a later look at the memory."""


class Layers:
    """The patterns met so far, each with its distance from the first layer. Keys may have any number of digits.

    One pattern *covers* another if they differ at most in the free jugs' limit, and its limit is no tighter.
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
        """The partitions of the patterns met so far, each with its `jug_weights`."""
        self.most_blocks = 0
        """The most blocks that a pattern of the frontier has."""
        self.upper = space.limit_is_upper(direction)
        """Whether a larger limit on the free jugs is a looser one."""
        self.depths: dict[int, int] = {}
        self._pending = 0
        self._fewest_blocks = FAR
        self._limits: dict[int, list[int]] = {}

    @property
    def bytes(self) -> int:
        per_pattern = estimates.PATTERN_BYTES + (estimates.LIMIT_BYTES if self._limits else 0)
        return (per_pattern + self.space.size.bit_length() // 8) * (self.count + self._pending)

    def successors(self) -> Pausable[Keys]:
        """The patterns one step beyond the frontier that are not yet covered."""
        found: set[int] = set()
        for at in range(0, len(self.frontier), _PATTERNS_AT_ONCE):
            keys = self.frontier[at : at + _PATTERNS_AT_ONCE]
            for key in keys:
                tables = self.space.bytes
                found.update(self.space.neighbours(key, self.direction))
                if self.space.bytes > tables:  # Making steps is work too, which the caller counts.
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
        for key in reversed(keys) if self.upper else keys:  # The loosest limit comes first.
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
        """Going backwards, a pattern need not be expanded if it lies within one of fewer blocks that has been met."""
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
        """The keys that are covered by a pattern at this distance or less."""
        return [key for key in keys if self._distance(key) <= distance]

    def meets(self, other: "Layers") -> bool:
        """Whether the frontier shares a state with the frontier of the search that runs the other way."""
        return any(other._distance(key) != FAR for key in self.frontier)

    def distances(self, states: Sequence[State]) -> list[int]:
        """For each state, the least distance of a pattern that contains it."""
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
        """The keys whose patterns lie within no pattern met so far that has two of their groups joined."""

        def is_outside(totals: list[int]) -> bool:
            return all(self._distance(each.offset + sum(map(mul, weights, totals))) == FAR for each, weights in mergers)

        return [key for key in keys if is_outside(partition.totals(key))]

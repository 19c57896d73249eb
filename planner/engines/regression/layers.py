"""A breadth-first search in plain Python, which is quicker than numpy while the search is small.

Its nodes are patterns of levels, such as "jugs 0 and 2 hold 7 together", each stored as a whole number, its *key*. A
*layer* is the set of nodes that are first met after the same number of steps.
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
"""Sorted numbers, each standing for a fact such as "jug 0 holds 4": a list, or a numpy array in a large search."""

FAR = 2**31 - 1
"""Stands for an infinite distance, that of a node which the search has not reached."""
_PATTERNS_AT_ONCE = 500
"""How many search nodes are expanded between two pauses. The caller checks the memory limit only at a pause."""


class Layers:
    """One breadth-first search over patterns of levels, such as "jug 0 holds 4, and the others hold at most 7 in all".

    It records the number of steps to each. It skips a pattern that it has already met with the same or a looser bound,
    because that adds no states: "at most 7" includes "at most 5".
    """

    _lookups_per_microsecond = 1

    def __init__(self, space: PatternSpace, direction: Direction, depth: int = -1) -> None:
        self.space = space
        self.direction = direction
        self.depth = depth
        self.frontier: Keys = []
        """The nodes at the search's greatest depth that still have to be expanded."""
        self.count = 0
        self.partitions: dict[Partition, list[int]] = {}
        """Each grouping of the jugs met so far, such as {0} {1, 2}, with weights that turn levels into a node's ID."""
        self.most_blocks = 0
        """The most blocks in any node of the frontier. "Jug 0 holds 4, and jugs 1 and 2 hold 5" has two blocks."""
        self.upper = space.limit_is_upper(direction)
        """True if this search's bounds on water read "the other jugs hold at most 7", and False if "at least 7"."""
        self.depths: dict[int, int] = {}
        self._pending = 0
        self._fewest_blocks = FAR
        self._limits: dict[int, list[int]] = {}

    @property
    def bytes(self) -> int:
        per_pattern = estimates.PATTERN_BYTES + (estimates.LIMIT_BYTES if self._limits else 0)
        return (per_pattern + self.space.size.bit_length() // 8) * (self.count + self._pending)

    def successors(self) -> Pausable[Keys]:
        """The search nodes one step beyond the frontier, less those whose states an earlier node already includes."""
        found: set[int] = set()
        for at in range(0, len(self.frontier), _PATTERNS_AT_ONCE):
            keys = self.frontier[at : at + _PATTERNS_AT_ONCE]
            for key in keys:
                tables = self.space.bytes
                found.update(self.space.neighbours(key, self.direction))
                # This node needed new tables of steps, which are slow to build. Pause, so the caller can count that.
                if self.space.bytes > tables:
                    yield 0
            self._pending = len(found)
            yield estimates.EXPANDING_A_JUG * len(self.space.task.jugs) * len(keys)
        self._pending = 0
        return sorted(key for key in found if self._distance(key) == FAR)

    def add(self, keys: Keys) -> Pausable[None]:
        """Record `keys` as the nodes at the next depth of the breadth-first search, and make the new frontier."""
        self.depth += 1
        radix = self.space.limit_radix
        kept: dict[Partition, list[int]] = {}
        # Two entries may differ only in a bound, such as "the other jugs hold at most 7" and "at most 5". Take the
        # looser one first: it includes every state of the tighter one, which can then be skipped.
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
        """Take the newest search nodes, split by how they group the jugs, and return those that are worth expanding.

        Going backwards, a node is dropped if one already met has two of its groups joined. For example, "jugs 0 and 1
        hold 5 together" includes every state of "jug 0 holds 2 and jug 1 holds 3", and is no further from the goal.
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
        """Those of the nodes in `keys` that this search has reached in at most `distance` steps."""
        return [key for key in keys if self._distance(key) <= distance]

    def meets(self, other: "Layers") -> bool:
        """Whether this search's frontier has a node that `other`, the search from the opposite end, has reached too."""
        return any(other._distance(key) != FAR for key in self.frontier)

    def distances(self, states: Sequence[State]) -> list[int]:
        """For each state, the fewest steps in which this search reached a node that includes it, or FAR (infinity)."""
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
        """Drop each of `keys` that a vaguer fact, which the search has already met, makes needless.

        For example, "jugs 0 and 1 hold 5 together" makes "jug 0 holds 2 and jug 1 holds 3" needless. `mergers` lists
        the ways to join two groups of jugs like this.
        """

        def is_outside(totals: list[int]) -> bool:
            return all(self._distance(each.offset + sum(map(mul, weights, totals))) == FAR for each, weights in mergers)

        return [key for key in keys if is_outside(partition.totals(key))]

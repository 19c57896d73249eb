"""Patterns of levels, their keys, and the steps between them.

A *partition* puts some jugs into *blocks* and leaves the others *free*. A *pattern* adds the total that each block
holds, and stands for every state with those totals. Its *key* is a whole number that no other pattern has.

A pattern's `totals` start with an entry for the free jugs. If water can only enter, or only leave, that entry is a
limit on what they hold together. Otherwise it is 0 and means nothing. With neither tap nor drain, no jug is free.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from operator import mul
from typing import Any, NamedTuple

from jugplan.engines.regression import estimates
from jugplan.model import Task

Jugs = int
"""A set of jugs, with one bit for each."""
FREE = 0
"""The place of the free jugs among a partition's groups and a pattern's totals."""


class Direction(NamedTuple):
    backward: bool
    most_blocks: int = 0
    """Going forwards, a jug may start a block of its own while there are fewer blocks than this."""


BACKWARD = Direction(True)


class Partition:
    """The keys of its patterns run from `offset` to `end`. A key is the offset plus the weighted totals."""

    def __init__(self, space: "PatternSpace", blocks: tuple[Jugs, ...], offset: int) -> None:
        self.blocks = blocks
        self.groups = (space.all_jugs - sum(blocks), *blocks)
        self.rooms = [space.room(group) for group in self.groups]
        self.places = [FREE] * len(space.task.jugs)
        """Each jug's group."""
        for place, block in enumerate(blocks, start=1):
            for jug in space.members(block):
                self.places[jug] = place
        self.offset = offset
        self._sealed_water = space.sealed_water
        # In sealed jugs the last block holds the rest of the water, so the key need not say how much that is.
        stated = self.rooms[1:] if space.sealed_water is None else self.rooms[1:-1]
        self._radices = [space.limit_radix, *(room + 1 for room in stated)]
        self.weights, size = [0] * len(self.groups), 1
        for place, radix in enumerate(self._radices):
            self.weights[place] = size if radix > 1 else 0
            size *= radix
        self.end = offset + size

    def totals(self, key: Any) -> list[Any]:
        """The totals of one key, or of a numpy array of keys."""
        totals, rest = [], key - self.offset
        for radix in self._radices:
            rest, total = divmod(rest, radix)
            totals.append(total)
        if self._sealed_water is not None:
            totals.append(self._sealed_water - sum(totals))
        return totals

    def key(self, totals: Iterable[int]) -> int:
        return self.offset + sum(map(mul, self.weights, totals))

    def jug_weights(self) -> list[int]:
        """What one unit of water in each jug adds to the key."""
        return [self.weights[place] for place in self.places]


class KeyStep(NamedTuple):
    """The new key is `constant`, plus the blocks' totals times `weights`, plus the free jugs' limit."""

    constant: int
    weights: tuple[int, ...]


@dataclass(slots=True)
class Ending:
    """A move leaves `jug` at `level`, which is 0 or its capacity. Each step then puts the jug in another group.

    That is possible if the total of its group, `source`, is between `low` and `high`. If the jug was free, the
    free jugs' limit is first brought between `floor` and `ceiling`.
    """

    jug: int
    level: int
    source: int
    low: int
    high: int
    floor: int
    ceiling: int
    steps: list[KeyStep] | None = None
    """Worked out when first needed, since a jug that is a block by itself is seldom empty or full."""


class PatternSpace:
    """The partitions of a task that have been met so far. Each gets its range of keys when it is first met."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.all_jugs: Jugs = 2 ** len(task.jugs) - 1
        self.sealed_water = None if task.can_fill or task.can_empty else sum(task.start)
        self.limit_radix = sum(task.capacities) + 1 if task.can_fill != task.can_empty else 1
        """The free jugs' limit is the key modulo this number. It is 1 if patterns have no such limit."""
        self.size = 0
        """All keys so far are smaller."""
        self.bytes = 0
        """About how much memory the partitions and their steps take. It also measures the work of making them."""
        self._fills = task.can_fill
        self._partitions: dict[tuple[Jugs, ...], Partition] = {}
        self._in_order: list[Partition] = []
        self._offsets: list[int] = []
        self.members = members = cache(lambda jugs: [jug for jug in task.jugs if jugs >> jug & 1])
        self.room = cache(lambda jugs: sum(task.capacities[jug] for jug in members(jugs)))
        self._endings: dict[tuple[Partition, Direction], list[Ending]] = {}
        # For each jug and level, the partners of the moves that can leave it there. None is the outside.
        self._partners: dict[tuple[int, int], list[int | None]] = {}
        for move in task.moves:
            if all(task.capacities[jug] for jug in move.jugs):
                source, target = move.source, move.target
                if source is not None:
                    self._partners.setdefault((source, 0), []).append(target)
                if target is not None:
                    self._partners.setdefault((target, task.capacities[target]), []).append(source)

    def partition(self, blocks: Iterable[Jugs]) -> Partition:
        ordered = tuple(sorted(filter(None, blocks)))
        if ordered not in self._partitions:
            partition = self._partitions[ordered] = Partition(self, ordered, self.size)
            self._in_order.append(partition)
            self._offsets.append(self.size)
            self.size = partition.end
            per_block = estimates.BLOCK_BYTES + self.size.bit_length() // 8
            self.bytes += estimates.PARTITION_BYTES + 8 * len(partition.places) + len(ordered) * per_block
        return self._partitions[ordered]

    def partition_of(self, key: int) -> Partition:
        return self._in_order[bisect_right(self._offsets, key) - 1]

    def limit_is_upper(self, direction: Direction) -> bool:
        """With only a tap, the backward search has upper limits and the forward search has lower ones.

        With only a drain it is the other way round.
        """
        return self._fills == direction.backward

    def neighbours(self, key: int, direction: Direction) -> Iterator[int]:
        partition = self.partition_of(key)
        totals = partition.totals(key)
        for ending in self.endings(partition, direction):
            if ending.low <= totals[ending.source] <= ending.high:
                limit = totals[FREE]
                limit = ending.floor if limit < ending.floor else ending.ceiling if limit > ending.ceiling else limit
                for step in ending.steps or self.steps(partition, direction, ending):
                    yield step.constant + sum(map(mul, step.weights, totals)) + limit

    def endings(self, partition: Partition, direction: Direction) -> list[Ending]:
        if (partition, direction) not in self._endings:
            self._endings[partition, direction] = [self._ending(partition, direction, *end) for end in self._partners]
            self.bytes += estimates.ENDING_BYTES * len(self._partners)
        return self._endings[partition, direction]

    def steps(self, partition: Partition, direction: Direction, ending: Ending) -> list[KeyStep]:
        if ending.steps is None:
            # Before the move, the jug is in its partner's group, since only the sum of the two is known.
            partners = self._partners[ending.jug, ending.level]
            places = [*dict.fromkeys(FREE if partner is None else partition.places[partner] for partner in partners)]
            if not direction.backward:
                # Forwards, the jug leaves its partner's group for any other. The last place is a new block.
                new_block = len(partition.blocks) < direction.most_blocks
                others = range(0 if self.sealed_water is None else 1, len(partition.groups) + new_block)
                places = [*others] if ending.source in places else []
            ending.steps = [self._step(partition, ending, place) for place in places if place != ending.source]
            per_step = estimates.STEP_BYTES + 16 * len(partition.groups) + self.size.bit_length() // 8
            self.bytes += len(ending.steps) * per_step
        return ending.steps

    def mergers(self, partition: Partition) -> Iterator[tuple[Partition, list[int]]]:
        """The known partitions that join two of these groups, with weights that turn totals here into keys there."""
        for first, second in combinations(range(0 if self.sealed_water is None else 1, len(partition.groups)), 2):
            groups = list(partition.groups)
            groups[first] = groups[second] = groups[first] | groups[second]
            if merged := self._partitions.get(tuple(sorted(set(groups[1:]) - {groups[FREE]}))):
                yield merged, self._weights(merged, groups)

    def _ending(self, partition: Partition, direction: Direction, jug: int, level: int) -> Ending:
        source = partition.places[jug]
        # The jugs that stay in the group must be able to hold the rest of its total.
        low, high = level, level + partition.rooms[source] - self.task.capacities[jug]
        floor, ceiling = 0, self.limit_radix - 1
        if source == FREE:
            if self.limit_radix == 1:
                low = 0
            elif self.limit_is_upper(direction):
                high, ceiling = ceiling, high
            else:
                low, floor = floor, low
        return Ending(jug, level, source, low, high, floor, ceiling)

    def _step(self, partition: Partition, ending: Ending, target: int) -> KeyStep:
        groups = [*partition.groups, 0]
        groups[ending.source] -= 1 << ending.jug
        groups[target] += 1 << ending.jug
        result = self.partition(groups[1:])
        weights = self._weights(result, groups)
        constant = result.offset + ending.level * (weights[target] - weights[ending.source])
        return KeyStep(constant, (0, *weights[1:-1]))

    @staticmethod
    def _weights(partition: Partition, groups: Sequence[Jugs]) -> list[int]:
        """The weight that the partition gives to each of its groups, which may come in any order."""
        weights, places = partition.weights, partition.places
        return [weights[FREE], *[weights[places[group.bit_length() - 1]] if group else 0 for group in groups[1:]]]

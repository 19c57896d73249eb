"""Patterns of levels, the numbers that stand for them, and the steps between them (docs/regression.md).

A *pattern* is a set of states, such as "jug 0 holds 4, jugs 1 and 2 hold 5 together, and jug 3 holds anything". There
{0} and {1, 2} are *blocks*, and jug 3 is *free*. A *group* is a block, or the set of free jugs. The grouping without
the amounts is a *partition*. A pattern's *key* is a whole number that no other pattern has.

A pattern's `totals` give the water in each group, with the free jugs first. With only a tap, or only a drain, that
first entry is a *limit*: the most, or the least, that the free jugs hold together. Otherwise it is 0 and unused. With
neither tap nor drain, no jug is free.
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
"""A set of jugs as a bit mask: 0b101 means jugs 0 and 2."""
FREE = 0
"""The index of the free jugs in a partition's `groups` and in a pattern's totals. The blocks follow from 1."""


class Direction(NamedTuple):
    backward: bool
    most_blocks: int = 0
    """For a forward search, the most blocks that a pattern may have. A backward search never adds a block."""


BACKWARD = Direction(True)


class Partition:
    """One way to group the jugs into blocks. Its patterns have the keys from `offset` up to, but not including, `end`.

    A key holds the blocks' totals like digits. If two blocks can hold 4 and 9, and there is a tap and a drain, the
    totals a and b have the key offset + a + 5b.
    """

    def __init__(self, space: "PatternSpace", blocks: tuple[Jugs, ...], offset: int) -> None:
        self.blocks = blocks
        self.groups = (space.all_jugs - sum(blocks), *blocks)
        self.rooms = [space.room(group) for group in self.groups]
        self.places = [FREE] * len(space.task.jugs)
        """For each jug, the index of its group in `groups`."""
        for place, block in enumerate(blocks, start=1):
            for jug in space.members(block):
                self.places[jug] = place
        self.offset = offset
        self._sealed_water = space.sealed_water
        # With neither tap nor drain, the last block holds all the remaining water, so the key leaves out its total.
        stated = self.rooms[1:] if space.sealed_water is None else self.rooms[1:-1]
        self._radices = [space.limit_radix, *(room + 1 for room in stated)]
        self.weights, size = [0] * len(self.groups), 1
        for place, radix in enumerate(self._radices):
            self.weights[place] = size if radix > 1 else 0
            size *= radix
        self.end = offset + size

    def totals(self, key: Any) -> list[Any]:
        """Decode a key into the water in each group, free jugs first. It also works on a numpy array of keys."""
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
        """A weight for each jug, such that `offset` plus the weighted levels of a state is the key of its pattern."""
        return [self.weights[place] for place in self.places]


class KeyStep(NamedTuple):
    """A formula for the key of the pattern that is one step on from a given pattern.

    That key is `constant`, plus the given pattern's totals times `weights`, plus its limit on the free jugs.
    """

    constant: int
    weights: tuple[int, ...]


@dataclass(slots=True)
class Ending:
    """One way for a move to end, with `jug` at `level` (0 or its capacity), as it applies to one partition.

    A pattern allows it if the total of the jug's group, whose index is `source`, is between `low` and `high`. Each of
    `steps` then takes the jug to another group. If the jug was free, the limit on the free jugs is first clamped
    between `floor` and `ceiling`.
    """

    jug: int
    level: int
    source: int
    low: int
    high: int
    floor: int
    ceiling: int
    steps: list[KeyStep] | None = None
    """None until first needed. Many endings are never used: a jug that a pattern fixes is seldom empty or full."""


class PatternSpace:
    """Numbers a task's patterns, and finds the steps between them. A partition gets its keys when first met."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.all_jugs: Jugs = 2 ** len(task.jugs) - 1
        self.sealed_water = None if task.can_fill or task.can_empty else sum(task.start)
        self.limit_radix = sum(task.capacities) + 1 if task.can_fill != task.can_empty else 1
        """key % limit_radix is a pattern's limit on the free jugs. If patterns have no such limit, this is 1."""
        self.size = 0
        """How many keys have been given out, which is also the offset of the next new partition."""
        self.bytes = 0
        """An estimate of the memory that the partitions and their steps take. Its growth also counts as work done."""
        self._fills = task.can_fill
        self._partitions: dict[tuple[Jugs, ...], Partition] = {}
        self._in_order: list[Partition] = []
        self._offsets: list[int] = []
        self.members = members = cache(lambda jugs: [jug for jug in task.jugs if jugs >> jug & 1])
        self.room = cache(lambda jugs: sum(task.capacities[jug] for jug in members(jugs)))
        self._endings: dict[tuple[Partition, Direction], list[Ending]] = {}
        # For each (jug, level), where the water can come from or go to in a move that leaves the jug at that level,
        # which is 0 or its capacity. Such a partner is another jug, or None for the tap or the drain.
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
        """Whether a pattern's limit means that the free jugs hold at most that much, and not at least that much.

        With only a tap, water can only be added, so earlier states held at most as much and later ones at least as
        much. The limit is then an upper one going backwards. With only a drain it is an upper one going forwards.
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
            # Going backwards, the jug joins the group of the jug that it exchanged water with, because we know only
            # what the two held together before the move. After a fill or an empty, it joins the free jugs.
            partners = self._partners[ending.jug, ending.level]
            places = [*dict.fromkeys(FREE if partner is None else partition.places[partner] for partner in partners)]
            if not direction.backward:
                # Going forwards is the reverse. The jug must be in the group of a jug that it can exchange water with,
                # and leaves for any other group. The index after the last group stands for a new block.
                new_block = len(partition.blocks) < direction.most_blocks
                others = range(0 if self.sealed_water is None else 1, len(partition.groups) + new_block)
                places = [*others] if ending.source in places else []
            ending.steps = [self._step(partition, ending, place) for place in places if place != ending.source]
            per_step = estimates.STEP_BYTES + 16 * len(partition.groups) + self.size.bit_length() // 8
            self.bytes += len(ending.steps) * per_step
        return ending.steps

    def mergers(self, partition: Partition) -> Iterator[tuple[Partition, list[int]]]:
        """Each partition met so far that is this one with two groups joined, such as {0, 1} {2} for {0} {1} {2}.

        It comes with weights. Its offset plus a pattern's weighted totals is the key of the joined pattern.
        """
        for first, second in combinations(range(0 if self.sealed_water is None else 1, len(partition.groups)), 2):
            groups = list(partition.groups)
            groups[first] = groups[second] = groups[first] | groups[second]
            if merged := self._partitions.get(tuple(sorted(set(groups[1:]) - {groups[FREE]}))):
                yield merged, self._weights(merged, groups)

    def _ending(self, partition: Partition, direction: Direction, jug: int, level: int) -> Ending:
        source = partition.places[jug]
        # The jug holds `level`, so its group holds at least that, and at most that plus the other jugs' capacities.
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
        """What a unit of water in each of `groups` adds to a key of `partition`. `groups[0]` is the free jugs."""
        weights, places = partition.weights, partition.places
        return [weights[FREE], *[weights[places[group.bit_length() - 1]] if group else 0 for group in groups[1:]]]

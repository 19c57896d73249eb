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
"""In a list of groups of jugs, or of their totals, entry 0 is for the *free* jugs, whose exact total is not known."""


class Direction(NamedTuple):
    backward: bool
    most_blocks: int = 0
    """The most blocks in a node of the search from the start. "Jug 0 holds 4, and jugs 1 and 2 hold 5" has two.

    A search from the goal needs no such cap, because its steps never add a block.
    """


BACKWARD = Direction(True)


class Partition:
    """One way to group the jugs, such as {0} and {1, 2}, with a number (a *key*) for each choice of the groups' totals.

    The keys run from `offset` up to, but not including, `end`, and hold the totals like digits. If the two groups can
    hold 4 and 9, and there is a tap and a drain, the totals a and b have the key offset + a + 5b.
    """

    def __init__(self, space: "PatternSpace", blocks: tuple[Jugs, ...], offset: int) -> None:
        self.blocks = blocks
        self.groups = (space.all_jugs - sum(blocks), *blocks)
        self.rooms = [space.room(group) for group in self.groups]
        self.places = [FREE] * len(space.task.jugs)
        """For each jug, the index of the group that it is in."""
        for place, block in enumerate(blocks, start=1):
            for jug in space.members(block):
                self.places[jug] = place
        self.offset = offset
        self._sealed_water = space.sealed_water
        # With neither tap nor drain the water is constant, so the last group's total follows and need not be stored.
        stated = self.rooms[1:] if space.sealed_water is None else self.rooms[1:-1]
        self._radices = [space.limit_radix, *(room + 1 for room in stated)]
        self.weights, size = [0] * len(self.groups), 1
        for place, radix in enumerate(self._radices):
            self.weights[place] = size if radix > 1 else 0
            size *= radix
        self.end = offset + size

    def totals(self, key: Any) -> list[Any]:
        """Unpack `key`, a number or an array of them, into the total water in each group of jugs.

        The first entry is for the remaining jugs, whose exact total is not known. It is a bound on their water, or 0.
        """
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
        """A weight for each jug. `offset` + sum(weight × level) is the key of a state's totals under this grouping."""
        return [self.weights[place] for place in self.places]


class KeyStep(NamedTuple):
    """A formula for one search step, from a description such as "jug 0 holds 4 and jug 1 holds 5" to the next one.

    Each description is packed into a whole number. The next one's number is `constant`, plus the amounts (here 4 and 5)
    times `weights`. If there is also a bound, such as "the other jugs hold at most 7", that bound is added too.
    """

    constant: int
    weights: tuple[int, ...]


@dataclass(slots=True)
class Ending:
    """One way for a move to end, with `jug` empty or full at `level`, as it applies to one grouping of the jugs.

    `source` is the index of the jug's group, whose total must be from `low` to `high` for the jug to hold `level`. Each
    of `steps` leads to a pattern that counts the jug in another group. If only a bound on its group's water is known,
    such as "at most 7", that bound is first clamped between `floor` and `ceiling`.
    """

    jug: int
    level: int
    source: int
    low: int
    high: int
    floor: int
    ceiling: int
    steps: list[KeyStep] | None = None
    """The search steps that follow when a move leaves this jug empty or full, or None until they are first needed.

    Building them late saves work: a jug whose level is known is seldom empty or full, so many are never needed.
    """


class PatternSpace:
    """Numbers each pattern of levels, such as "jugs 0 and 2 hold 7 together", and finds the steps between patterns.

    Each way to group the jugs gets its own range of numbers when the search first meets it.
    """

    def __init__(self, task: Task) -> None:
        self.task = task
        self.all_jugs: Jugs = 2 ** len(task.jugs) - 1
        self.sealed_water = None if task.can_fill or task.can_empty else sum(task.start)
        self.limit_radix = sum(task.capacities) + 1 if task.can_fill != task.can_empty else 1
        """A pattern of levels is packed into a number, whose last digit is a bound: "the other jugs hold at most 7".

        This is that digit's base. Such bounds are used with only a tap or only a drain; otherwise the base is 1.
        """
        self.size = 0
        """How many ID numbers have been reserved for search nodes so far, which is also the next unused one."""
        self.bytes = 0
        """The estimated memory of the lookup tables. Building them takes time, so their growth also counts as work."""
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
        """Whether the search's bound on the water in the jugs that it does not track means "at most", or "at least".

        With only a tap, water can only be added, so earlier states held at most as much and later ones at least as
        much. The bound is then an upper one going backwards. With only a drain it is an upper one going forwards.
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
            # The search knows only the total water in each group of jugs. Going backwards over a pour, the jug that
            # ended empty or full joins the other jug's group, because we know only what the two held together before.
            # After a fill or an empty, it joins the jugs whose total is not known.
            partners = self._partners[ending.jug, ending.level]
            places = [*dict.fromkeys(FREE if partner is None else partition.places[partner] for partner in partners)]
            if not direction.backward:
                # Going forwards, a pour within a group keeps its total, and leaves this jug at a known level. So the
                # jug and its water can be counted in any other group, or in a new one (the index after the last).
                new_block = len(partition.blocks) < direction.most_blocks
                others = range(0 if self.sealed_water is None else 1, len(partition.groups) + new_block)
                places = [*others] if ending.source in places else []
            ending.steps = [self._step(partition, ending, place) for place in places if place != ending.source]
            per_step = estimates.STEP_BYTES + 16 * len(partition.groups) + self.size.bit_length() // 8
            self.bytes += len(ending.steps) * per_step
        return ending.steps

    def mergers(self, partition: Partition) -> Iterator[tuple[Partition, list[int]]]:
        """Each grouping of the jugs met so far that is `partition` with two groups joined: {0, 1} {2} for {0} {1} {2}.

        Each comes with a weight for each group of `partition`. For a node with the totals (2, 3, 4), the joined
        grouping's `offset` + sum(weight × total) is the key of the node with the totals (5, 4).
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
        """How much a unit of water in each of `groups` adds to a search node's number, which packs totals like digits.

        `partition` is the grouping of the jugs in that node. The first of `groups` is the jugs with no known total.
        """
        weights, places = partition.weights, partition.places
        return [weights[FREE], *[weights[places[group.bit_length() - 1]] if group else 0 for group in groups[1:]]]

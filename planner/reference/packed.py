"""The rules for whole arrays of states, and a hash table of them. Tested against the plain rules.

A state is packed into a *key*: one integer, whose digits in a mixed radix are the jugs' levels. It must fit 63 bits.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from jugplan.model import Amounts, Levels, Move, State, Target, Task, Total, Where
from jugplan.model.expressions.evaluation import function_of
from jugplan.model.written_rule import WrittenMove, WrittenRule

Integers = NDArray[np.int64]

_CACHE_SIZED = 16_000
"""Longer arrays need fewer calls of numpy, but leave the cache, and the search by cost labels more states twice."""
_SLOTS_PER_KEY = 4
"""A fuller table takes less memory, and more rounds of probing."""
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


class PackedRules:
    def __init__(self, task: Task) -> None:
        self.task = task
        self.at_once = max(_CACHE_SIZED // max(len(task.moves), 1), 1)
        """How many states to give to `successors` at a time."""
        self._strides = [math.prod(capacity + 1 for capacity in task.capacities[:jug]) for jug in task.jugs]
        # The tap and the drain count as one more jug, the last, which is no part of a key.
        ordinary = [move for move in task.moves if move.is_ordinary]
        ends = [[-1 if jug is None else jug for jug in (move.source, move.target)] for move in ordinary]
        self._sources, self._targets = np.array(ends, np.int64).reshape(-1, 2).T
        strides = np.array([*self._strides, 0])[:, None]
        self._steps = strides[self._targets] - strides[self._sources]
        self._written: list[_WrittenMoves] = []
        if isinstance(task.rule, WrittenRule):  # A task lists its rule's moves last, table by table.
            by_table = groupby(task.moves[len(ordinary) :], task.rule.tables.__getitem__)
            self._written = [_WrittenMoves(table, list(moves), task, strides[:, 0]) for table, moves in by_table]

    def keys(self, states: Iterable[State]) -> Integers:
        return np.array([np.dot(state, self._strides) for state in states], np.int64)

    def successors(self, keys: Integers) -> tuple[Integers, Integers]:
        """The states that the moves lead to, and the water that they shift. Each move has a row, each key a column."""
        levels = self._levels(keys)
        parts = []
        if self._written:
            by_jug = np.array(levels)
            parts = [moves.successors(keys, by_jug) for moves in self._written]
        if len(self._sources) or not parts:
            plenty = np.full(len(keys), max(self.task.capacities))
            rooms = [capacity - level for capacity, level in zip(self.task.capacities, levels, strict=True)]
            shifted = np.minimum(np.array([*levels, plenty])[self._sources], np.array([*rooms, plenty])[self._targets])
            parts.insert(0, (keys + shifted * self._steps, shifted))
        if len(parts) == 1:
            return parts[0]
        return np.vstack([successors for successors, _ in parts]), np.vstack([shifted for _, shifted in parts])

    def meet_goal(self, keys: Integers) -> NDArray[np.bool_]:
        levels = self._levels(keys)
        conditions = [np.full(len(keys), self.task.goal is not None)]
        match self.task.goal:
            case Target(amount, jugs):
                conditions.append(np.logical_or.reduce([levels[jug] == amount for jug in jugs]))
            case Levels(wanted):
                conditions += [level == want for level, want in zip(levels, wanted, strict=True) if want is not None]
            case Total(amount) as total:
                conditions.append(np.sum([levels[jug] for jug in total.counted(self.task)], axis=0) == amount)
            case Where(_, condition):
                conditions[0] &= function_of(condition, on_arrays=True)(levels, self.task.capacities, None)
            case Amounts(amounts):
                for amount, count in Counter(amounts).items():
                    conditions.append(np.sum([level == amount for level in levels], axis=0) >= count)
        met: NDArray[np.bool_] = np.logical_and.reduce(conditions)
        return met

    def _levels(self, keys: Integers) -> list[Integers]:
        levels = []
        for capacity in self.task.capacities:
            higher = keys // (capacity + 1)
            levels.append(keys - higher * (capacity + 1))
            keys = higher
        return levels


class _WrittenMoves:
    """The moves that one table of a written rule stands for. Its expressions are worked out for all of them at once."""

    def __init__(self, table: WrittenMove, moves: list[Move], task: Task, strides: Integers) -> None:
        self._condition = function_of(table.condition, on_arrays=True) if table.condition else None
        self._new_levels = [function_of(term, on_arrays=True) for term in table.new_levels]
        # Each of these has an entry for each of the table's parameters, and within that a row for each move.
        self._jugs = np.array([move.jugs for move in moves]).T
        self._sizes = np.array(task.capacities, np.int64)[self._jugs, None]
        self._strides = strides[self._jugs, None]
        self._details = np.array([[move.detail or 0] for move in moves], np.int64)

    def successors(self, keys: Integers, levels: Integers) -> tuple[Integers, Integers]:
        """As `PackedRules.successors`. A move that cannot be made shifts no water, and leads to the same state."""
        old = levels[self._jugs]
        is_legal = self._condition(old, self._sizes, self._details) if self._condition else True
        changes = []
        for parameter, function in enumerate(self._new_levels):
            new = function(old, self._sizes, self._details)
            is_legal = is_legal & (new >= 0) & (new <= self._sizes[parameter])
            changes.append(new - old[parameter])
        step = reduce(np.add, map(np.multiply, changes, self._strides))
        # The larger of the whole gain and the whole loss is half of their sum plus their difference.
        shifted = (reduce(np.add, map(np.abs, changes)) + np.abs(reduce(np.add, changes))) >> 1
        return keys + step * is_legal, shifted * is_legal


class Numbering:
    """Gives keys the numbers from 0 up. It is a hash table with linear probing, in which -1 marks a free slot."""

    def __init__(self) -> None:
        self.count = 0
        self.keys = np.empty(0, np.int64)
        """The key of each number, and then room for more."""

    def make_room(self, more: int) -> Iterator[None]:
        """Iterate over this before adding up to `more` keys. It yields now and then while the table is rebuilt."""
        if self.count + more <= len(self.keys):
            return
        self.keys = np.pad(self.keys, (0, 2 ** (self.count + more).bit_length() - len(self.keys)))
        self._table = np.full(_SLOTS_PER_KEY * len(self.keys), -1, np.int32)
        for first in range(0, self.count, _CACHE_SIZED):
            numbers = np.arange(first, min(first + _CACHE_SIZED, self.count))
            slots = self._first_slots(self.keys[numbers])
            while len(numbers):
                placed = self._claim(slots, numbers)
                numbers, slots = np.delete(numbers, placed), (np.delete(slots, placed) + 1) % len(self._table)
            yield

    def numbers(self, keys: Integers) -> Integers:
        """The number of each key. New keys are added."""
        numbers, pending, slots = np.empty_like(keys), np.arange(len(keys)), self._first_slots(keys)
        while len(pending):
            placed = self._claim(slots, pending)
            first, self.count = self.count, self.count + len(placed)
            self._table[slots[placed]] = np.arange(first, self.count)
            self.keys[first : self.count] = keys[placed]
            numbers[pending] = found = self._table.take(slots)
            clashes = (self.keys.take(found) != keys).nonzero()[0]
            pending, keys, slots = pending[clashes], keys[clashes], (slots[clashes] + 1) % len(self._table)
        return numbers

    def _claim(self, slots: Integers, marks: Integers) -> Integers:
        """Write the marks, which all differ, into those slots that are free. Returns which of them got their slot."""
        free = (self._table.take(slots) < 0).nonzero()[0]
        slots, marks = slots[free], marks[free]
        self._table[slots] = marks
        return free.compress(self._table.take(slots) == marks)

    def _first_slots(self, keys: Integers) -> Integers:
        """Fibonacci hashing: the top bits of a product."""
        return (keys.view(np.uint64) * _GOLDEN_RATIO >> 65 - len(self._table).bit_length()).view(np.int64)

"""Search whole arrays of states at a time, with numpy. Tested against the plain searches beside it."""

import math
from collections.abc import Iterator

import numpy as np

from jugplan.model import Move, Plan, Task
from jugplan.reference.packed import Integers, Numbering, PackedRules

_SUCCESSORS_AT_ONCE = 8_000_000
"""Larger pieces of a layer take more memory, and fewer passes over the states seen."""
_COST_UNIT = 2**24
"""A label is cost × _COST_UNIT + moves, so that ties in cost go to fewer moves."""
_NO_LABEL = 2**62
_SMALL_BATCH = 4
"""Batches are this many times smaller while the cheapest states form a chain, since work far ahead is often wasted."""


class LayeredSearch:
    """Breadth-first search. Iterate over `steps()`. Then `plan` is a shortest plan, or None if there is none."""

    def __init__(self, task: Task) -> None:
        self.states = 1
        self.depth = 0
        """Every state that fewer moves reach has been seen, and misses the goal."""
        self.plan: Plan | None = None
        self._rules = PackedRules(task)
        self._layers = [self._rules.keys([task.start])]
        # Sorted runs, each much shorter than the one before. A forbidden state counts as seen.
        self._seen = [np.sort(self._rules.keys(task.forbidden | {task.start}))]

    @property
    def bound(self) -> tuple[int, int]:
        return self.depth, self.depth

    def steps(self) -> Iterator[None]:
        """Yields after each piece of work."""
        if self._reached(self._layers[0]):
            return
        while len(layer := self._layers[-1]):
            self.depth += 1
            parts = []
            for piece in _pieces(layer, _SUCCESSORS_AT_ONCE // max(len(self._rules.task.moves), 1)):
                parts.append(self._unseen_successors(piece))
                self.states += len(parts[-1])
                if self._reached(parts[-1]):
                    return
                self._remember(parts[-1])
                yield
            self._layers.append(np.concatenate(parts))

    def _unseen_successors(self, keys: Integers) -> Integers:
        reached = map(self._rules.successors, _pieces(keys, self._rules.at_once))
        fresh = np.concatenate([successors[shifted > 0] for successors, shifted in reached])
        fresh.sort()
        fresh = fresh[np.diff(fresh, prepend=-1) > 0]
        for run in self._seen:
            fresh = fresh[run[np.searchsorted(run, fresh).clip(max=len(run) - 1)] != fresh]
        return fresh

    def _remember(self, keys: Integers) -> None:
        while len(keys) and self._seen and len(self._seen[-1]) < 4 * len(keys):
            keys = np.concatenate([self._seen.pop(), keys])
            keys.sort(kind="stable")  # Timsort, which merges two sorted runs in linear time.
        if len(keys):
            self._seen.append(keys)

    def _reached(self, keys: Integers) -> bool:
        """Whether one of these states, which lie at the current depth, meets the goal. If so, set `plan`."""
        goals = keys[self._rules.meet_goal(keys)]
        if not len(goals):
            return False
        key, backwards = int(goals[0]), []
        for layer in reversed(self._layers[: self.depth]):
            key, move = self._predecessor(layer, key)
            backwards.append(move)
        self.plan = tuple(reversed(backwards))
        return True

    def _predecessor(self, layer: Integers, key: int) -> tuple[int, Move]:
        for piece in _pieces(layer, self._rules.at_once):
            if (leads_there := self._rules.successors(piece)[0] == key).any():
                move, state = np.argwhere(leads_there)[0]
                return int(piece[state]), self._rules.task.moves[move]
        raise AssertionError("every state has a predecessor in the layer before it")


class CostSearch:
    """Search by cost, then moves. Iterate over `steps()`. Then `plan` is a best plan, or None if there is none.

    A state's *label* is the value of the best way to it so far, and the state is *open* until it has been expanded
    with that label. Dijkstra's search expands the cheapest open state. This expands a batch of the cheapest, so a label
    may still improve afterwards, which opens the state again.

    Along a best plan, the first state not yet expanded with its true label is open with that label. No move has a
    negative cost, so the cheapest open label is a lower bound, whatever the order of the work.
    """

    def __init__(self, task: Task) -> None:
        self.states = 1
        self.bound = (0, 0)
        """No plan is better than this cost and number of moves."""
        self.plan: Plan | None = None
        """The best so far."""
        self._rules = PackedRules(task)
        self._numbering = Numbering()
        self._labels = np.empty(0, np.int64)
        self._parents = np.empty(0, np.int32)
        self._best = _NO_LABEL
        # Open states are the columns (label, number). Those above the threshold wait in `_far`, and cost no time.
        self._near = np.empty((2, 0), np.int64)
        self._far: list[Integers] = []
        self._threshold = 0
        self._near_size = 0

    def steps(self) -> Iterator[None]:
        """Yields after each piece of work. Raises OverflowError rather than let a label or a number overflow."""
        task, rules = self._rules.task, self._rules
        prices = np.array([task.objective.price(move) * _COST_UNIT + 1 for move in task.moves], np.int64)[:, None]
        rates = np.array([task.rate(move) * _COST_UNIT for move in task.moves], np.int64)[:, None]
        self._prices, self._rates = prices, rates
        most_water = sum(task.capacities) if task.rule else max(task.capacities)
        dearest_move = int(prices.max(initial=0)) + int(rates.max(initial=0)) * most_water

        yield from self._make_room(1 + len(task.forbidden))
        start = self._numbering.numbers(rules.keys([task.start]))
        self._labels[self._numbering.numbers(rules.keys(task.forbidden))] = -1  # No offer beats this.
        self._labels[start] = 0
        self._open(self._labels[start], start)
        never_visited = self._numbering.count - 1

        in_chain = False  # Whether the cheapest label is one move longer than in the round before.
        for _ in range(_COST_UNIT - 1):  # Each round adds at most one move to a label.
            labels, numbers = self._cheapest_open(rules.at_once // _SMALL_BATCH + 1 if in_chain else rules.at_once)
            before, self.bound = self.bound, divmod(int(labels.min(initial=self._best)), _COST_UNIT)
            in_chain = self.bound[1] == before[1] + 1
            if not len(labels):
                return
            if int(labels.max()) + dearest_move >= _NO_LABEL or self.states > 2**30:
                break
            yield from self._make_room(len(numbers) * len(task.moves))
            successors, shifted = rules.successors(self._numbering.keys[numbers])
            offers = labels + prices + rates * shifted
            legal = ((shifted > 0) & (offers < self._best)).ravel().nonzero()[0]
            offers, reached = offers.take(legal), self._numbering.numbers(successors.take(legal))

            better = (offers < self._labels.take(reached)).nonzero()[0]
            offers, reached, legal = offers[better], reached[better], legal[better]
            np.minimum.at(self._labels, reached, offers)
            best = (offers == self._labels[reached]).nonzero()[0]
            offers, reached, legal = offers[best], reached[best], legal[best]
            self._parents[reached] = legal  # Of equal offers for one state, only the one that this leaves is kept.
            kept = self._parents[reached] == legal
            self._parents[reached[kept]] = numbers[legal[kept] % len(numbers)]
            self._open(offers[kept], reached[kept])
            self.states = self._numbering.count - never_visited
            yield
        raise OverflowError("the search has outgrown its integers")

    def _make_room(self, more: int) -> Iterator[None]:
        yield from self._numbering.make_room(more)
        if added := len(self._numbering.keys) - len(self._labels):
            self._labels = np.pad(self._labels, (0, added), constant_values=_NO_LABEL)
            self._parents = np.pad(self._parents, (0, added))

    def _open(self, labels: Integers, numbers: Integers) -> None:
        goals = self._rules.meet_goal(self._numbering.keys[numbers]).nonzero()[0]
        if len(goals):
            goal = goals[labels[goals].argmin()]
            self._best, self.plan = int(labels[goal]), self._plan_to(numbers[goal])
        entries, is_near = np.array([labels, numbers]), labels <= self._threshold
        self._near = np.hstack([self._near, entries.compress(is_near, axis=1)])
        if not is_near.all():
            self._far.append(entries.compress(~is_near, axis=1))

    def _cheapest_open(self, size: int) -> Integers:
        """Take a batch out of the open states. It is empty only if none of them could lead to a better plan."""
        while True:
            if (self._near.shape[1] < size and self._far) or self._near.shape[1] > 2 * self._near_size:
                entries = self._worth_expanding(np.hstack([self._near, *self._far]))
                # This size balances going through the near states in each round, and through all of them here.
                self._near_size = 2 * math.isqrt(entries.shape[1] * size) + size
                self._near, far = _split(entries, self._near_size)
                self._far, self._threshold = [far] if far.size else [], int(far[0].min(initial=_NO_LABEL))
            batch, self._near = _split(self._near, size)
            batch = self._worth_expanding(batch)
            if batch.size or not (self._near.size or self._far):
                return batch

    def _worth_expanding(self, entries: Integers) -> Integers:
        labels, numbers = entries
        return entries.compress((labels == self._labels.take(numbers)) & (labels < self._best), axis=1)

    def _plan_to(self, number: int) -> Plan:
        way = [number]
        while way[-1]:  # The start has the number 0.
            way.append(self._parents[way[-1]])
        keys = self._numbering.keys[way[::-1]]
        successors, shifted = self._rules.successors(keys[:-1])
        # Under a rule, several moves may lead from one state to the next, at different costs.
        charges = np.where(successors == keys[1:], self._prices + self._rates * shifted, _NO_LABEL)
        return tuple(self._rules.task.moves[move] for move in charges.argmin(axis=0)) if len(way) > 1 else ()


def _pieces(keys: Integers, size: int) -> Iterator[Integers]:
    return (keys[first : first + size] for first in range(0, len(keys), size))


def _split(entries: Integers, count: int) -> tuple[Integers, Integers]:
    """The `count` entries with the lowest labels, and the rest."""
    if entries.shape[1] > count:
        entries = entries.take(entries[0].argpartition(count), axis=1)
    return entries[:, :count], entries[:, count:]

"""Every start that holds a given amount of water, and the fewest moves from each of them to the goal."""

from array import array
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from jugplan.model import LimitReached, State, Task
from jugplan.model.objective import FEWEST_MOVES
from jugplan.reference.distances import COST_UNIT, StateGraph
from jugplan.reference.packed import Integers, Numbering, PackedRules
from jugplan.reference.rules import can_be_packed

_STATES_AT_ONCE = 16_000


class StartSearch:
    """Iterate over `steps()`. It lists all that the starts reach, and then labels the states outward from the goal."""

    def __init__(self, task: Task, water: int, most_starts: int) -> None:
        """Raises LimitReached, before listing the starts, if there are more than `most_starts`."""
        self._task = replace(task, objective=FEWEST_MOVES)
        # The starts grow one jug at a time, in sorted order. For each jug this holds the level that it has in each
        # partial start, and which partial start of the jugs before it that one continues.
        self._choices: list[tuple[Integers, Integers]] = []
        left = np.array([water] if water <= sum(task.capacities) else [], np.int64)
        for jug, capacity in enumerate(task.capacities):
            least = np.maximum(left - sum(task.capacities[jug + 1 :]), 0)  # The later jugs must hold the rest.
            counts = np.minimum(left, capacity) - least + 1
            if counts.sum(dtype=float) > most_starts:  # Each partial start leads to a whole one.
                raise LimitReached(f"the starts alone are more than the limit of {most_starts:,} states")
            levels, earlier = _ranges(least, counts), np.arange(len(left)).repeat(counts)
            self._choices.append((levels, earlier))
            left = left[earlier] - levels
        self.moves = np.full(len(left), -1)
        """For each start, the fewest moves to the goal, or -1 if it has no plan."""

    def starts(self, places: Integers) -> list[State]:
        """The starts at these places of the sorted list of all starts."""
        return list(zip(*(levels.tolist() for levels in self._levels(places)), strict=True))

    def steps(self) -> Iterator[int]:
        """Yields the number of states seen so far, after each piece of work."""
        return self._with_numpy() if can_be_packed(self._task) else self._plainly()

    def _levels(self, places: Integers) -> list[Integers]:
        backwards = []
        for levels, earlier in reversed(self._choices):
            backwards.append(levels[places])
            places = earlier[places]
        return backwards[::-1]

    def _plainly(self) -> Iterator[int]:
        graph = StateGraph(self._task, self.starts(np.arange(len(self.moves))))
        yield from (len(graph.numbers) for _ in graph.build())
        self.moves[:] = [graph.to_goal.get(start, -1) // COST_UNIT for start in range(len(self.moves))]

    def _with_numpy(self) -> Iterator[int]:
        rules, numbering, start_numbers = PackedRules(self._task), Numbering(), np.empty_like(self.moves)
        strides, forbidden = rules.keys(np.eye(len(self._task.jugs), dtype=np.int64)), rules.keys(self._task.forbidden)
        yield from (0 for _ in numbering.make_room(len(self.moves)))
        for places in _pieces(np.arange(len(self.moves))):
            start_numbers[places] = numbering.numbers(strides @ np.array(self._levels(places)))

        # A legal move takes 8 bytes here: the number of the state after it × 2^32, plus that of the state before it.
        moves, goals, done = array("q"), array("q"), 0
        while done < numbering.count:
            numbers = np.arange(done, min(done + rules.at_once, numbering.count))
            done += len(numbers)
            at_goal = rules.meet_goal(numbering.keys[numbers])
            goals.frombytes(numbers[at_goal].tobytes())
            successors, shifted = rules.successors(numbering.keys[numbers])
            legal = (shifted > 0) & ~at_goal
            if len(forbidden):
                legal &= ~np.isin(successors, forbidden)
            yield from (numbering.count for _ in numbering.make_room(successors.size))
            moves.frombytes((numbering.numbers(successors[legal]) << 32 | numbers[legal.nonzero()[1]]).tobytes())
            yield numbering.count
        distances = _distances(np.frombuffer(moves, np.int64), np.frombuffer(goals, np.int64), numbering.count)
        self.moves = distances[start_numbers]


def _distances(moves: Integers, goals: Integers, states: int) -> Integers:
    """Each state's fewest moves to a goal, or -1, by breadth-first search with every move reversed."""
    moves.sort()
    first = np.searchsorted(moves, np.arange(states + 1) << 32)  # Where the moves into each state begin.
    distances, layer, depth = np.full(states, -1), goals, 0
    distances[goals] = 0
    while len(layer):
        parts, depth = [], depth + 1
        for piece in _pieces(layer):
            before = moves[_ranges(first[piece], first[piece + 1] - first[piece])] & (2**32 - 1)
            parts.append(np.unique(before[distances[before] < 0]))
            distances[parts[-1]] = depth
        layer = np.concatenate(parts)
    return distances


def _ranges(firsts: Integers, lengths: Integers) -> Integers:
    """Ranges laid end to end. The firsts [5, 20] and the lengths [2, 3] give [5, 6, 20, 21, 22]."""
    shifts: Integers = (firsts + lengths - lengths.cumsum()).repeat(lengths)
    return shifts + np.arange(len(shifts))


def _pieces(numbers: Integers) -> Iterator[Integers]:
    return (numbers[first : first + _STATES_AT_ONCE] for first in range(0, len(numbers), _STATES_AT_ONCE))

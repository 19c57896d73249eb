"""Find the plan by an A* search over the jugs' real levels. Its heuristic comes from the search back from the goal."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

from jugplan.arithmetic.pouring import make_move
from jugplan.engines.regression import estimates
from jugplan.engines.regression.layers import FAR, Pausable
from jugplan.engines.regression.meeting import TwoWaySearch
from jugplan.model import Move, Plan, State, Task

_STATES_AT_ONCE = 400
"""The most states that are expanded together. A larger batch is quicker per state, but may hold needless ones."""


class _Arrival(NamedTuple):
    moves: int
    parent: State
    move: Move | None


class StateSearch:
    """An A* search from the start for a plan of at most `most` moves. It obeys all the rules of the task.

    Among states with equal estimates it takes the one nearest the goal, since millions can lie on shortest plans.
    """

    def __init__(self, search: TwoWaySearch, most: int) -> None:
        self._search, self._most = search, most
        self._reached: dict[State, _Arrival] = {}
        self.bound = 0
        """What the search has proved so far: every plan has at least this many moves."""
        self.expanded = 0
        self.left_out = False
        """Whether the limit of `most` moves made the search skip a state. If so, a longer plan may still exist."""

    @property
    def bytes(self) -> int:
        return len(self._reached) * (estimates.STATE_BYTES + 8 * len(self._search.space.task.jugs))

    def run(self) -> Pausable[Plan | None]:
        search, reached, task = self._search, self._reached, self._search.space.task
        complete = not len(search.backward.frontier)
        lookups = sum(len(side.partitions) for side in search.goal_side()) // estimates.ARRAY_LOOKUPS
        reached[task.start] = _Arrival(0, task.start, None)
        queue = [(distance, distance, task.start) for distance in search.distances([task.start])]
        while queue:
            estimate, distance, best = queue[0]
            self.bound = max(self.bound, min(estimate, self._most + 1))
            if distance == 0:
                return self._plan_to(best)
            new = self._expand(queue)
            for (state, arrival), distance in zip(new.items(), search.distances(list(new)), strict=True):
                if arrival.moves + distance <= self._most:
                    reached[state] = arrival
                    heapq.heappush(queue, (arrival.moves + distance, distance, state))
                elif distance != FAR or not complete:
                    self.left_out = True
            yield estimates.EXPANDING_STATES + len(new) * (estimates.REACHING_A_STATE + lookups)
        self.bound = self._most + 1
        return None

    def _expand(self, queue: list[tuple[int, int, State]]) -> dict[State, _Arrival]:
        """Pop states with the lowest estimate, and return their successors that are new or now reached in fewer moves.

        A*'s heuristic is cheaper to look up for many states at once, so the batch grows as the search goes on.
        """
        new: dict[State, _Arrival] = {}
        task, reached, best = self._search.space.task, self._reached, queue[0][0]
        for _ in range(min(1 + self.expanded // (self._most + 1), _STATES_AT_ONCE)):
            if not queue or queue[0][0] > best:
                break
            _, distance, state = heapq.heappop(queue)
            moves = reached[state].moves
            if moves + distance == best:  # Skip a stale entry, whose state has since been reached in fewer moves.
                self.expanded += 1
                for move, after in _successors(task, state):
                    known = new.get(after) or reached.get(after)
                    if known is None or known.moves > moves + 1:
                        new[after] = _Arrival(moves + 1, state, move)
        return new

    def _plan_to(self, state: State) -> Plan:
        plan = []
        while (arrival := self._reached[state]).move is not None:
            plan.append(arrival.move)
            state = arrival.parent
        return tuple(reversed(plan))


def _successors(task: Task, state: State) -> Iterator[tuple[Move, State]]:
    for move in task.moves:
        levels = list(state)
        if make_move(move, levels, task.capacities) and (after := tuple(levels)) not in task.forbidden:
            yield move, after

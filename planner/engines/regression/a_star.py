"""From distances to a plan: an A* search over states, with the patterns' distances as its estimate."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

from jugplan.arithmetic.pouring import make_move
from jugplan.engines.regression import estimates
from jugplan.engines.regression.layers import FAR, Pausable
from jugplan.engines.regression.meeting import TwoWaySearch
from jugplan.model import Move, Plan, State, Task


class _Arrival(NamedTuple):
    moves: int
    parent: State
    move: Move | None


class StateSearch:
    """A* from the start, under all the rules, among the states that could lie on a plan of at most `most` moves.

    Ties go to the deepest state, since millions of states can lie on shortest plans.
    """

    def __init__(self, search: TwoWaySearch, most: int) -> None:
        self._search, self._most = search, most
        self._reached: dict[State, _Arrival] = {}
        self.bound = 0
        """No plan is shorter."""
        self.expanded = 0
        self.left_out = False
        """Whether a state was left out that might lie on a longer plan."""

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
            estimate, distance, state = heapq.heappop(queue)
            self.bound = max(self.bound, min(estimate, self._most + 1))
            if distance == 0:
                return self._plan_to(state)
            if reached[state].moves + distance < estimate:  # A shorter way to this state has been found since.
                continue
            self.expanded += 1
            moves = reached[state].moves + 1
            new = {
                after: move
                for move, after in _successors(task, state)
                if after not in reached or reached[after].moves > moves
            }
            for (after, move), distance in zip(new.items(), search.distances(list(new)), strict=True):
                if moves + distance <= self._most:
                    reached[after] = _Arrival(moves, state, move)
                    heapq.heappush(queue, (moves + distance, distance, after))
                elif distance != FAR or not complete:
                    self.left_out = True
            yield estimates.EXPANDING_A_STATE + len(new) * (estimates.REACHING_A_STATE + lookups)
        self.bound = self._most + 1
        return None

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

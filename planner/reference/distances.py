"""The whole graph of states, and each state's distance to the goal."""

import heapq
from collections.abc import Iterator, Sequence

from jugplan.model import State, Task
from jugplan.reference.rules import meets_goal, move_cost, successors

COST_UNIT = 2**32
"""A weight is cost × COST_UNIT + moves, so that ties in cost go to fewer moves."""


class StateGraph:
    """Iterate over `build()` to fill it in. States are numbered from the start, which is 0. No move leaves a goal."""

    def __init__(self, task: Task, starts: Sequence[State] | None = None) -> None:
        """`starts` take the place of the task's start, and get the first numbers."""
        self.task = task
        self.numbers = {start: number for number, start in enumerate([task.start] if starts is None else starts)}
        self.weights: list[dict[int, int]] = []
        """For each state, the weight of the move to each successor."""
        self.edges = 0
        self.to_goal: dict[int, int] = {}
        """The weight of a best way to the goal, for each state that has one."""

    def build(self) -> Iterator[None]:
        """Yields after each state, so that the caller can give up or do other work."""
        task, states, goals = self.task, list(self.numbers), []
        detours: dict[int, dict[int, int]] = {}
        for number, state in enumerate(states):
            if number in detours:
                self.weights.append(detours.pop(number))
                continue
            self.weights.append(weights := {})
            if meets_goal(task, state):
                goals.append(number)
                continue
            for move, successor in successors(task, state):
                if self.numbers.setdefault(successor, len(states)) == len(states):
                    states.append(successor)
                end, weight = self.numbers[successor], move_cost(task, state, move, successor) * COST_UNIT + 1
                if end in weights:  # Under a rule, two moves may lead to one state. The second gets a node of its own.
                    detours[len(states)] = {end: weight}
                    end, weight = len(states), 0
                    states.append(successor)
                weights[end] = weight
            self.edges += len(weights)
            yield
        yield from self._search_back_from(goals)

    def _search_back_from(self, goals: list[int]) -> Iterator[None]:
        """Dijkstra's search, with every move reversed."""
        predecessors: list[list[int]] = [[] for _ in self.weights]
        for state, weights in enumerate(self.weights):
            for successor in weights:
                predecessors[successor].append(state)
        queue = [(0, goal) for goal in goals]
        while queue:
            distance, state = heapq.heappop(queue)
            if state not in self.to_goal:
                self.to_goal[state] = distance
                for before in predecessors[state]:
                    if before not in self.to_goal:
                        heapq.heappush(queue, (distance + self.weights[before][state], before))
                yield

"""The best next move from every state, for a reader who tries the puzzle and asks for a hint."""

from typing import NamedTuple

from jugplan.model import Move, State, Task
from jugplan.reference.distances import COST_UNIT, StateGraph
from jugplan.reference.rules import successors

MAX_HINT_STATES = 20_000
MAX_HINT_TRIALS = 500_000
"""States times allowed moves. This bounds the time spent on a puzzle with many jugs."""


class Hint(NamedTuple):
    """The first move of a best way to the goal, with that way's cost and number of moves."""

    cost: int
    length: int
    move: Move


def hints(task: Task) -> dict[State, Hint] | None:
    """A hint for each state that a player can be in and still win from, or None if there are too many states.

    Ties in cost go to the shorter way. Otherwise hints could lead round in a circle, because some moves are free.
    """
    graph, most = StateGraph(task), min(MAX_HINT_STATES, MAX_HINT_TRIALS // max(1, len(task.moves)))
    if any(len(graph.numbers) > most for _ in graph.build()):
        return None
    best, to_goal = {}, graph.to_goal
    for state, number in graph.numbers.items():
        if distance := to_goal.get(number):
            onward = {
                after for after, weight in graph.weights[number].items() if to_goal.get(after) == distance - weight
            }
            move = next(move for move, successor in successors(task, state) if graph.numbers[successor] in onward)
            best[state] = Hint(distance // COST_UNIT, distance % COST_UNIT, move)
    return best

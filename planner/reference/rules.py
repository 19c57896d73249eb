"""What a move does, what it costs, and when the goal is met."""

import math
from collections import Counter
from collections.abc import Iterator

from jugplan.model import Amounts, Levels, Move, State, Target, Task, Total, Where
from jugplan.model.expressions.evaluation import function_of


def after(task: Task, state: State, move: Move) -> State:
    """The state that `move` leads to; `state` itself if the move changes nothing, or the rule does not allow it."""
    kind, jugs, _ = move
    if kind == "pour":
        source, target = jugs
        water, room = state[source], task.capacities[target] - state[target]
        if not (water and room):
            return state
        shifted = water if water < room else room
        levels = list(state)
        levels[source] -= shifted
        levels[target] += shifted
    elif kind == "fill" or kind == "empty":
        [jug] = jugs
        level = task.capacities[jug] if kind == "fill" else 0
        if state[jug] == level:
            return state
        levels = list(state)
        levels[jug] = level
    else:
        assert task.rule
        return task.rule.after(state, move)
    return tuple(levels)


def successors(task: Task, state: State) -> Iterator[tuple[Move, State]]:
    """Every legal move from `state`, with the state that it leads to."""
    for move in task.moves:
        successor = after(task, state, move)
        if successor is not state and not (task.forbidden and successor in task.forbidden):
            yield move, successor


def move_cost(task: Task, state: State, move: Move, successor: State) -> int:
    if task.objective.counts_moves:  # The rule below also gives 1, but takes four times as long for each move.
        return 1
    jug = move.jugs[0]
    water = water_shifted(state, successor) if task.rule else abs(successor[jug] - state[jug])
    return task.objective.price(move) + task.rate(move) * water


def water_shifted(state: State, successor: State) -> int:
    """What the jugs gain in all or lose in all, whichever is more. For an ordinary move, either jug shows it."""
    gained = sum(max(new - old, 0) for old, new in zip(state, successor, strict=True))
    return max(gained, gained + sum(state) - sum(successor))


def meets_goal(task: Task, state: State) -> bool:
    match task.goal:
        case Target(amount, jugs):
            return amount in state and any(state[jug] == amount for jug in jugs)
        case Levels(levels):
            return all(wanted in (None, level) for wanted, level in zip(levels, state, strict=True))
        case Total(amount, jugs):
            return sum(state if jugs is None else [state[jug] for jug in jugs]) == amount
        case Where(_, condition):
            return bool(function_of(condition)(state, task.capacities, None))
        case Amounts(amounts):
            return amounts[0] in state and Counter(amounts) <= Counter(state)
        case None:
            return False


def can_be_packed(task: Task) -> bool:
    """Whether the numpy rules of packed.py can take the task: each state fits 63 bits, and no move is Python code."""
    return not task.runs_users_code and math.prod(capacity + 1 for capacity in task.capacities) < 2**63

"""The amounts that a goal asks for, and the largest unit in which a puzzle can be measured."""

import math
from dataclasses import replace

from jugplan.model import Amounts, Condition, Levels, State, Target, Task, Total
from jugplan.model.assumptions import ORDINARY_MOVES


def common_divisor(task: Task) -> int:
    """Every level is always a multiple of this: a move only adds and subtracts levels and capacities."""
    return math.gcd(*task.capacities, *task.start) or 1


def goal_amounts(goal: Condition | None) -> list[int]:
    match goal:
        case Target(amount) | Total(amount):
            return [amount]
        case Levels(levels):
            return [level for level in levels if level is not None]
        case Amounts(amounts):
            return list(amounts)
    return []


def one_jug_goals(task: Task) -> list[Target]:
    """What the goal asks of single jugs. A plan meets all of these."""

    def anywhere(amount: int, jugs: tuple[int, ...] = tuple(task.jugs)) -> Target:
        return Target(amount, tuple(jug for jug in jugs if task.capacities[jug] >= amount))

    match task.goal:
        case Target(amount, jugs):
            return [anywhere(amount, jugs)]
        case Levels(levels):
            return [Target(level, (jug,)) for jug, level in enumerate(levels) if level is not None]
        case Amounts(amounts):
            return [anywhere(amount) for amount in amounts]
        case Total(amount) as total if len(total.counted(task)) == 1:
            return [anywhere(amount, total.counted(task))]
    return []


def scaled(task: Task) -> Task:
    """The same task, with the same plans, in the largest unit that keeps its amounts whole."""
    if not ORDINARY_MOVES.holds_for(task):
        return task
    divisor = math.gcd(common_divisor(task), *goal_amounts(task.goal))

    def shrunk(state: State) -> State:
        return tuple(level // divisor for level in state)

    goal = task.goal
    match goal:
        case Target(amount) | Total(amount):
            goal = replace(goal, amount=amount // divisor)
        case Levels(levels):
            goal = Levels(tuple(None if level is None else level // divisor for level in levels))
        case Amounts(amounts):
            goal = Amounts(shrunk(amounts))
    reachable = (state for state in task.forbidden if not any(level % divisor for level in state))
    return replace(
        task,
        capacities=shrunk(task.capacities),
        start=shrunk(task.start),
        goal=goal,
        forbidden=frozenset(map(shrunk, reachable)),
        unit=task.unit * divisor,
    )

"""Smaller tasks to try in place of one that fails a check."""

from collections.abc import Iterator
from dataclasses import replace

from jugplan.model import Amounts, Levels, State, Target, Task, Total, Where
from jugplan.model.moves import all_moves


def simpler(task: Task) -> Iterator[Task]:
    """Each has fewer jugs, fewer rules or a smaller number, so shrinking ends. The largest cuts come first."""
    if isinstance(task.goal, Where):  # Its condition may make no sense for other jugs.
        return
    if len(task.jugs) > 1:
        yield from (_without(task, jug) for jug in reversed(task.jugs))
    if not task.is_classic:
        yield replace(task, moves=tuple(all_moves(len(task.jugs))), forbidden=frozenset())
    if any(task.start):
        yield replace(task, start=(0,) * len(task.jugs))
    for jug, capacity in enumerate(task.capacities):
        yield from (_resized(task, jug, smaller) for smaller in _below(capacity))
    match task.goal:
        case Target(amount) | Total(amount):
            yield from (replace(task, goal=replace(task.goal, amount=smaller)) for smaller in _below(amount))


def _below(number: int) -> list[int]:
    top = 1 << number.bit_length() >> 1
    return sorted({n for n in (0, 1, 2, number // 2, top, number * 3 // 4, number - 1) if 0 <= n < number})


def _resized(task: Task, jug: int, capacity: int) -> Task:
    def fitted(state: State) -> State:
        return (*state[:jug], min(state[jug], capacity), *state[jug + 1 :])

    return replace(
        task,
        capacities=fitted(task.capacities),
        start=fitted(task.start),
        forbidden=frozenset(map(fitted, task.forbidden)),
    )


def _without(task: Task, gone: int) -> Task:
    def rest(state: State) -> State:
        return state[:gone] + state[gone + 1 :]

    def renumbered(jug: int) -> int:
        return jug - (jug > gone)

    goal = task.goal
    match goal:
        case Target(_, jugs) | Total(_, tuple(jugs)):
            goal = replace(goal, jugs=tuple(renumbered(jug) for jug in jugs if jug != gone) or (0,))
        case Levels(levels):
            goal = Levels(levels[:gone] + levels[gone + 1 :])
        case Amounts(amounts):
            goal = Amounts(amounts[: len(task.jugs) - 1])
    moves = tuple(move.renumbered(renumbered) for move in task.moves if gone not in move.jugs)
    return Task(rest(task.capacities), rest(task.start), goal, moves, frozenset(map(rest, task.forbidden)))

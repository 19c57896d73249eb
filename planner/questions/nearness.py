"""Which amounts lie nearest to a goal: those that arithmetic allows, and those that a search reaches."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, takewhile

from jugplan.arithmetic.invariants import possible_remainders
from jugplan.model import Plan, State, Target, Task, Total
from jugplan.questions import Side
from jugplan.reference.search import Route, best_routes


@dataclass(frozen=True)
class Nearest:
    """The nearest amount that a search has reached so far, and the best plan to it."""

    amount: int
    cost: int
    plan: Plan


def _amounts(task: Task, levels: State) -> list[int]:
    """What the goal's amount is compared with: the level of each jug that counts, or else their total."""
    goal = task.goal
    assert isinstance(goal, Target | Total)
    if isinstance(goal, Target):
        return [levels[jug] for jug in goal.jugs]
    return [sum(levels[jug] for jug in goal.counted(task))]


def candidates(task: Task, side: Side) -> Iterator[list[int]]:
    """The amounts that arithmetic does not rule out, in groups of equal distance from the goal, nearest first."""
    goal = task.goal
    assert isinstance(goal, Target | Total)
    least, most = 0, max(_amounts(task, task.capacities))
    step, remainders = 1, {0}
    if not task.rule:  # A rule's moves may add water, lose it, or leave any remainder.
        water, room_elsewhere = sum(task.start), sum(task.capacities) - most
        least = max(water - room_elsewhere, 0) if isinstance(goal, Total) and not task.can_empty else 0
        most = most if task.can_fill else min(most, water)
        step, remainders = possible_remainders(task)
    top, bottom = min(goal.amount, most), max(goal.amount, least)
    below = [range(top - (top - remainder) % step, least - 1, -step) for remainder in remainders]
    above = [range(bottom + (remainder - bottom) % step, most + 1, step) for remainder in remainders]

    def distance(amount: int) -> int:
        return abs(amount - goal.amount)

    nearest_first = heapq.merge(*{"both": below + above, "below": below, "above": above}[side], key=distance)
    return (sorted(set(group)) for _, group in groupby(nearest_first, distance))


def search_nearest(task: Task, side: Side, within: int | None, least_distance: int) -> Iterator[Nearest]:
    """Each answer that beats the one before. The caller knows that no amount is nearer than `least_distance`."""
    goal = task.goal
    assert isinstance(goal, Target | Total)
    best: tuple[int, int, int, int] | None = None
    unreported: tuple[int, Route] | None = None

    def could_improve(route: Route) -> bool:
        return best is None or (least_distance, route.cost, route.moves) <= best[:3]

    next_report = 0
    for visited, route in enumerate(takewhile(could_improve, best_routes(task, within))):
        for amount in _amounts(task, route.state):
            rank = (abs(amount - goal.amount), route.cost, route.moves, amount)
            allowed = {"both": True, "below": amount <= goal.amount, "above": amount >= goal.amount}[side]
            if allowed and (best is None or rank < best):
                best, unreported = rank, (amount, route)
        # A deep puzzle can improve at every state, and writing out each plan would take quadratic time.
        if unreported and visited >= next_report:
            yield Nearest(unreported[0], unreported[1].cost, unreported[1].plan)
            unreported, next_report = None, visited + visited // 8
    if unreported:
        yield Nearest(unreported[0], unreported[1].cost, unreported[1].plan)

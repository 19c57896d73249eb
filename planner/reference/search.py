"""Exhaustive search: breadth-first for fewest moves, Dijkstra's for other costs."""

import heapq
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import NamedTuple

from jugplan.model import Move, Plan, State, Task
from jugplan.reference.rules import meets_goal, move_cost, successors, water_shifted

Parents = dict[State, State | None]
"""The visited set: each state seen, with the one before it on a best way there."""


def breadth_first(
    task: Task, parents: Parents, on_expand: Callable[[int], None] | None = None
) -> Iterator[tuple[int, State]]:
    """Each reachable state with its fewest moves, lazily, layer by layer. Fills `parents`.

    A long time can pass between new states. So `on_expand` is called with each state's depth before its moves are
    tried, and may raise to stop the search.
    """
    parents[task.start] = None
    yield 0, task.start
    layer, depth = [task.start], 0
    while layer:
        previous, layer, depth = layer, [], depth + 1
        for state in previous:
            if on_expand:
                on_expand(depth - 1)
            for _, successor in successors(task, state):
                if successor not in parents:
                    parents[successor] = state
                    layer.append(successor)
                    yield depth, successor


class Route(NamedTuple):
    """A way from the start to `state`. Routes sort by cost, then moves, then state, then order of discovery."""

    cost: int
    moves: int
    state: State
    number: int
    before: "Route | None" = None
    """This route without its last move."""
    last_move: Move | None = None

    @property
    def plan(self) -> Plan:
        backwards, route = [], self
        while route.before and route.last_move:
            backwards.append(route.last_move)
            route = route.before
        return tuple(reversed(backwards))


def best_routes(task: Task, within: int | None, on_queue: Callable[[Route], None] | None = None) -> Iterator[Route]:
    """Dijkstra's search: routes of at most `within` moves, best first. Each state's first route is its best.

    With a limit, a state may come again by a route with a higher cost but fewer moves, which can then go further.
    `on_queue` is called with each route when it is found, which may be long before its turn.
    """
    tariff = {move: (task.objective.price(move), task.rate(move), move.jugs[0]) for move in task.moves}
    numbers = count(1)
    queue = [Route(0, 0, task.start, 0)]
    if on_queue:
        on_queue(queue[0])
    best = {task.start: (0, 0)}
    expanded_at: dict[State, int] = {}
    while queue:
        cost, moves, state, _, _, _ = route = heapq.heappop(queue)
        if within is None:
            if (cost, moves) != best[state]:
                continue
        elif moves < expanded_at.get(state, within + 1):
            expanded_at[state] = moves
        else:
            continue
        yield route
        if moves == within:
            continue
        for move, successor in successors(task, state):
            price, rate, jug = tariff[move]  # Calling move_cost here would double the time of the search.
            water = water_shifted(state, successor) if task.rule else abs(successor[jug] - state[jug])
            offer = (cost + price + rate * water, moves + 1)
            known = best.get(successor)
            if known is None or offer < known:
                best[successor] = offer
            elif within is None or known[1] <= offer[1]:
                continue
            longer = Route(*offer, successor, next(numbers), route, move)
            heapq.heappush(queue, longer)
            if on_queue:
                on_queue(longer)


def cheapest_first(task: Task, parents: Parents) -> Iterator[tuple[int, State]]:
    """Each reachable state with its least cost, cheapest first; ties go to fewer moves. Fills `parents`."""
    for route in best_routes(task, within=None):
        parents[route.state] = route.before.state if route.before else None
        yield route.cost, route.state


def best_first(task: Task, parents: Parents) -> Iterator[tuple[int, State]]:
    """Each reachable state with its cost under the task's objective, best first."""
    return (breadth_first if task.objective.counts_moves else cheapest_first)(task, parents)


def plan_to(task: Task, parents: Parents, state: State) -> Plan:
    backwards: list[Move] = []
    while (parent := parents[state]) is not None:
        moves = (move for move, successor in successors(task, parent) if successor == state)
        # Under a rule, several moves may lead there, at different costs.
        backwards.append(
            min(moves, key=partial(move_cost, task, parent, successor=state)) if task.rule else next(moves)
        )
        state = parent
    return tuple(reversed(backwards))


def best_plan(task: Task) -> Plan | None:
    """An optimal plan, or None if no reachable state meets the goal."""
    parents: Parents = {}
    for _, state in best_first(task, parents):
        if meets_goal(task, state):
            return plan_to(task, parents, state)
    return None

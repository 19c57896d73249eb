"""The ways in which a goal's amounts can be given to the jugs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from jugplan.model import Amounts, Levels, Target, Task

Placing = dict[int, int]
"""The level of each jug that it fixes."""


def placings(task: Task) -> Iterator[Placing]:
    """A state meets the goal exactly if it has the levels of one of these. A total fixes no level, so it has none."""
    match task.goal:
        case Target(amount, jugs):
            yield from ({jug: amount} for jug in jugs if task.capacities[jug] >= amount)
        case Levels(levels):
            yield {jug: level for jug, level in enumerate(levels) if level is not None}
        case Amounts(amounts):
            largest_first, rooms = sorted(amounts, reverse=True), sorted(task.capacities, reverse=True)
            # Once this test is passed, placing the largest amounts first never runs into a dead end.
            if len(amounts) <= len(rooms) and all(map(int.__le__, largest_first, rooms)):
                yield from _extended({}, task, list(Counter(largest_first).items()))


def _extended(placed: Placing, task: Task, wanted: Sequence[tuple[int, int]]) -> Iterator[Placing]:
    if not wanted:
        yield placed
        return
    amount, times = wanted[0]
    unused = [jug for jug in task.jugs if jug not in placed and task.capacities[jug] >= amount]
    for chosen in combinations(unused, times):
        yield from _extended(placed | dict.fromkeys(chosen, amount), task, wanted[1:])

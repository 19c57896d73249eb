"""Where the two searches begin: descriptions such as "jug 1 holds 6" of the goal, and of the starting state."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from jugplan.engines.regression.patterns import BACKWARD, FREE, Jugs, PatternSpace
from jugplan.model import Amounts, Levels, Target, Task, Total

Placing = dict[int, int]
"""The levels that some jugs must have, by jug: {1: 6} means that jug 1 holds 6."""


def goal_keys(space: PatternSpace) -> Iterator[int | None]:
    """Each way to meet the goal, such as "jug 1 holds 6", packed into a number; or None if the water would not fit."""
    for totals in _goal_blocks(space):
        if space.sealed_water is not None:
            rest = space.all_jugs - sum(totals)
            totals[rest] = space.sealed_water - sum(totals.values())
        if all(0 <= total <= space.room(block) for block, total in totals.items()):
            partition = space.partition(totals)
            no_limit = partition.rooms[FREE] if space.limit_is_upper(BACKWARD) else 0
            yield partition.key([no_limit, *(totals[block] for block in partition.blocks)])
        else:
            yield None


def _goal_blocks(space: PatternSpace) -> Iterator[dict[Jugs, int]]:
    if isinstance(goal := space.task.goal, Total):
        yield {sum(1 << jug for jug in goal.counted(space.task)): goal.amount}
    for placing in placings(space.task):
        yield {1 << jug: level for jug, level in placing.items()}


def placings(task: Task) -> Iterator[Placing]:
    """Each way to put the goal's amounts in particular jugs: 2 in either of two jugs gives {0: 2} and {1: 2}.

    A goal on the total of several jugs gives nothing here, since it fixes no single jug's level.
    """
    match task.goal:
        case Target(amount, jugs):
            yield from ({jug: amount} for jug in jugs if task.capacities[jug] >= amount)
        case Levels(levels):
            yield {jug: level for jug, level in enumerate(levels) if level is not None}
        case Amounts(amounts):
            largest_first, rooms = sorted(amounts, reverse=True), sorted(task.capacities, reverse=True)
            # The amounts fit if the largest fits the largest jug, the second largest the second, and so on. Placing the
            # largest amounts first then always leaves a jug for each of the others.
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


def start_keys(space: PatternSpace, most_blocks: int) -> Iterator[int]:
    """Each description of the start by the totals of at most `most_blocks` groups of jugs, packed into a number.

    For the start (3, 0, 5), one of them is "jug 0 holds 3, and jugs 1 and 2 hold 5 together".
    """
    task = space.task

    def partitions(jug: int, blocks: tuple[Jugs, ...]) -> Iterator[tuple[Jugs, ...]]:
        if jug == len(task.jugs):
            yield blocks
            return
        if space.sealed_water is None:
            yield from partitions(jug + 1, blocks)
        for at, block in enumerate((*blocks, 0)[:most_blocks]):
            yield from partitions(jug + 1, (*blocks[:at], block | 1 << jug, *blocks[at + 1 :]))

    for partition in map(space.partition, partitions(0, ())):
        yield partition.key(sum(task.start[jug] for jug in task.jugs if group >> jug & 1) for group in partition.groups)


def count_start_keys(space: PatternSpace, most_blocks: int) -> int:
    """Count what `start_keys` would yield without listing it, by the recurrence for Stirling numbers."""
    may_be_free = space.sealed_water is None
    ways = [1] + [0] * most_blocks
    for _ in space.task.jugs:
        ways = [
            (blocks + may_be_free) * count + (ways[blocks - 1] if blocks else 0) for blocks, count in enumerate(ways)
        ]
    return sum(ways)

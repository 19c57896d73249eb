"""The patterns at the two ends of the search: those of the goal, and those that contain the start."""

from collections.abc import Iterator

from jugplan.engines.regression.patterns import BACKWARD, FREE, Jugs, PatternSpace
from jugplan.engines.regression.placings import placings
from jugplan.model import Total


def goal_keys(space: PatternSpace) -> Iterator[int | None]:
    """The pattern of each way to meet the goal, or None for a way in which the water does not fit."""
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
    if isinstance(space.task.goal, Total):
        yield {space.all_jugs: space.task.goal.amount}
    for placing in placings(space.task):
        yield {1 << jug: level for jug, level in placing.items()}


def start_keys(space: PatternSpace, most_blocks: int) -> Iterator[int]:
    """The pattern of the start in every partition of at most so many blocks."""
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
    """How many keys `start_keys` gives: a sum of Stirling numbers."""
    may_be_free = space.sealed_water is None
    ways = [1] + [0] * most_blocks
    for _ in space.task.jugs:
        ways = [
            (blocks + may_be_free) * count + (ways[blocks - 1] if blocks else 0) for blocks, count in enumerate(ways)
        ]
    return sum(ways)

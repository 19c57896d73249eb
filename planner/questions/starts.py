"""The hardest start: of all the ways to share some water among the jugs, which takes the most moves to the goal."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from jugplan.model import Amount, InputError, LimitReached, Options, Puzzle, Task
from jugplan.model.amounts import checked_amount, places_of, to_units, written
from jugplan.model.display import Displayable
from jugplan.model.ranges import check_whole
from jugplan.portfolio.solve import task_with_goal
from jugplan.runtime.runner import Job, stream

MAX_STATES = 5_000_000
"""This is more than `explore` allows otherwise, because the states are not printed."""


class Starts(NamedTuple):
    by_moves: tuple[int, ...]
    """How many starts take 0, 1, 2, ... moves."""
    unsolvable: int
    hardest: tuple[tuple[Amount, ...], ...]
    """The starts that take the most moves, sorted."""


@dataclass(frozen=True, kw_only=True)
class StartExploration(Displayable):
    """What `explore` found about the starts that hold `water` in all. After a limit, `starts` is None."""

    puzzle: Puzzle = field(repr=False)
    water: Amount
    complete: bool = False
    reason: str | None = None
    """Which limit was reached, if any."""
    states: int = 0
    """How many states were searched: the starts, and all that they reach without passing the goal."""
    starts: Starts | None = None


def explore_starts(
    puzzle: Puzzle, water: Amount, max_states: int | None = None, time_limit: float = Options.time_limit
) -> StartExploration:
    """The puzzle's own start and objective play no part. A worker does the search, so that it can always be stopped."""
    found = StartExploration(puzzle=puzzle, water=checked_amount(water, "starts"))
    check_whole("max_states", max_states := MAX_STATES if max_states is None else max_states, 1, 10**9)
    task = task_with_goal(replace(puzzle, start=None))
    if places_of(found.water) > task.places:
        raise InputError(f"starts: expected a multiple of {task.written(1)}, as the levels are, got {written(water)}")
    megabytes = Options.memory_limit * max(max_states, MAX_STATES) // MAX_STATES
    job = Job("search", partial(_search, task, to_units(found.water, task.places), max_states))
    try:
        for states, starts in stream(job, Options(time_limit=time_limit, memory_limit=megabytes).budget()):
            found = replace(found, complete=starts is not None, states=states, starts=starts)
    except LimitReached as limit:
        return found if found.complete else replace(found, reason=str(limit))
    return found


def _search(task: Task, water: int, max_states: int) -> Iterator[tuple[int, Starts | None]]:
    """A worker's job. It reports the number of states whenever that has grown by an eighth, and then the answer."""
    import numpy as np

    from jugplan.reference.starts import StartSearch

    search, states, reported = StartSearch(task, water, max_states), 0, 0
    for states in search.steps():
        if states > max_states:
            raise LimitReached(f"there are more than the limit of {max_states:,} states")
        if states > reported + reported // 8:
            yield (reported := states), None
    unsolvable, *by_moves = np.bincount(search.moves + 1, minlength=1).tolist()
    hardest = search.starts(np.flatnonzero(search.moves == len(by_moves) - 1)) if by_moves else []
    levels = (tuple(map(task.amount, start)) for start in hardest) if task.places else hardest
    yield states, Starts(tuple(by_moves), unsolvable, tuple(levels))

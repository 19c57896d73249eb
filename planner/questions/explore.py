"""Everything that a puzzle's jugs can do: the reachable states, and the fewest moves for each amount."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, pairwise
from typing import NamedTuple

from jugplan.arithmetic.scaling import common_divisor
from jugplan.model import Amount, Options, Puzzle, State, Task
from jugplan.model.budget import Budget
from jugplan.model.display import Displayable
from jugplan.model.errors import LimitReached
from jugplan.model.ranges import check_whole
from jugplan.reference.rules import meets_goal
from jugplan.reference.search import Parents, breadth_first

MAX_STATES = 1_000_000
# Roughly what it takes to sort, summarise and print the answer. The search leaves this much of the time limit.
_SECONDS_PER_STATE = 15e-6
_SECONDS_PER_LEVEL = 0.4e-6
_DECIMALS_ARE_SLOWER = 5


class GoalState(NamedTuple):
    levels: tuple[Amount, ...]
    moves: int


@dataclass(frozen=True, kw_only=True)
class Exploration(Displayable):
    """The reachable states. After a limit, only finished layers are kept, and fields that need all are None."""

    puzzle: Puzzle = field(repr=False)
    complete: bool
    reason: str | None
    """Which limit was reached, if any."""
    states: int
    layers: tuple[int, ...]
    """How many states are first reached after 0, 1, 2, ... moves."""
    amounts: Mapping[Amount, int] = field(hash=False)
    """The fewest moves after which some jug holds each amount, smallest amount first."""
    hardest: tuple[Amount, ...] | None
    """The amounts that take the most moves."""
    step: Amount
    """Every level of every reachable state is a multiple of this, even in a partial answer."""
    missing: tuple[tuple[Amount, Amount], ...] | None
    """The multiples of `step` up to the largest capacity that no jug can hold, as ranges with both ends included."""
    goal_states: tuple[GoalState, ...] | None
    """Nearest first; None without a goal."""
    by_layer: tuple[tuple[tuple[Amount, ...], ...], ...] = field(repr=False)


def explore_puzzle(puzzle: Puzzle, max_states: int = MAX_STATES, time_limit: float = Options.time_limit) -> Exploration:
    """Search breadth-first from the start. Depths count moves, whatever the puzzle minimizes."""
    check_whole("max_states", max_states, 1)
    task = puzzle.task
    layers, reason = _layers(task, max_states, Options(time_limit=time_limit).time_limit)
    fewest: dict[int, int] = {}
    for depth, layer in enumerate(layers):
        for level in set(chain.from_iterable(layer)):
            fewest.setdefault(level, depth)
    held, most, step = sorted(fewest), max(fewest.values()), common_divisor(task)
    amount = cache(task.amount) if task.places else int

    def levels(state: State) -> tuple[Amount, ...]:
        return tuple(map(amount, state)) if task.places else state

    gaps = pairwise([-step, *held, max(task.capacities) + step])
    missing = ((amount(below + step), amount(above - step)) for below, above in gaps if above - below > step)
    goal_states = (
        GoalState(levels(state), depth)
        for depth, layer in enumerate(layers)
        for state in layer
        if meets_goal(task, state)
    )
    return Exploration(
        puzzle=puzzle,
        complete=reason is None,
        reason=reason,
        states=sum(map(len, layers)),
        layers=tuple(map(len, layers)),
        amounts={amount(level): fewest[level] for level in held},
        hardest=None if reason else tuple(amount(level) for level in held if fewest[level] == most),
        step=amount(step),
        missing=None if reason else tuple(missing),
        goal_states=tuple(goal_states) if task.goal else None,
        by_layer=tuple(tuple(map(levels, layer)) for layer in layers),
    )


def _layers(task: Task, max_states: int, time_limit: float) -> tuple[list[list[State]], str | None]:
    """The finished layers, each sorted, and the limit that was reached, if any."""
    budget, parents = Budget(time_limit, Options.memory_limit), Parents()
    reserve = (_SECONDS_PER_STATE + _SECONDS_PER_LEVEL * len(task.jugs)) * (_DECIMALS_ARE_SLOWER if task.places else 1)
    layers: list[list[State]] = []
    finished, reason = 1, None

    def check_time(depth: int) -> None:
        nonlocal finished
        finished = depth + 1
        if budget.seconds_left < reserve * len(parents):
            raise LimitReached(f"no more states can be found and listed within the time limit of {time_limit:g} s")

    try:
        for depth, state in breadth_first(task, parents, check_time):
            if len(parents) > max_states:
                raise LimitReached(f"there are more than the limit of {max_states:,} states")
            if depth == len(layers):
                layers.append([])
            layers[depth].append(state)
    except LimitReached as limit:
        reason = str(limit)
    return list(map(sorted, layers[:finished])), reason

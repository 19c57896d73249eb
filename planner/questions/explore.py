"""Everything that a puzzle's jugs can do: the reachable states, and the fewest moves and least cost of each amount."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain, islice, pairwise
from typing import NamedTuple, TypeVar, cast

from jugplan.arithmetic.scaling import common_divisor
from jugplan.model import Amount, Budget, LimitReached, Move, Options, Puzzle, State, Task
from jugplan.model.display import Displayable
from jugplan.model.ranges import check_whole
from jugplan.model.task import AddedRule
from jugplan.reference.rules import meets_goal
from jugplan.reference.search import Parents, best_first, breadth_first

_Value = TypeVar("_Value")
MAX_STATES = 1_000_000
# Roughly what it takes to sort, summarise and print the answer. The search leaves this much of the time limit.
_SECONDS_PER_STATE = 15e-6
_SECONDS_PER_LEVEL = 0.4e-6
_DECIMALS_ARE_SLOWER = 5
_OUT_OF_TIME = "no more {} can be found and listed within the time limit of {:g} s"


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
    costs: Mapping[Amount, Amount] = field(hash=False)
    """The least cost of each amount under the puzzle's objective. After a limit, only those that are proved."""
    totals: Mapping[Amount, int] | None = field(hash=False)
    hardest_totals: tuple[Amount, ...] | None
    total_costs: Mapping[Amount, Amount] | None = field(hash=False)
    """Like `amounts`, `hardest` and `costs`, for all jugs together. None unless totals were asked for."""
    step: Amount
    """Every level of every reachable state is a multiple of this, even in a partial answer. Under a rule it is 1."""
    missing: tuple[tuple[Amount, Amount], ...] | None
    """The multiples of `step` up to the largest capacity that no jug can hold, as ranges with both ends included."""
    goal_states: tuple[GoalState, ...] | None
    """Nearest first; None without a goal."""
    by_layer: tuple[tuple[tuple[Amount, ...], ...], ...] = field(repr=False)


def explore_puzzle(
    puzzle: Puzzle, max_states: int | None = None, time_limit: float = Options.time_limit, *, totals: bool = False
) -> Exploration:
    """Search breadth-first from the start, and then by cost if the puzzle minimizes something other than moves."""
    check_whole("max_states", max_states := MAX_STATES if max_states is None else max_states, 1)
    task, budget = puzzle.task, Options(time_limit=time_limit).budget()
    by_moves = task.objective.counts_moves
    layers, reason = _layers(task, max_states, budget.share(1 if by_moves else 1 / 2), time_limit)
    states = sum(map(len, layers))
    fewest = _first_depths(map(chain.from_iterable, layers))
    fewest_totals = _first_depths(map(sum, layer) for layer in layers) if totals else {}
    least, least_totals = fewest, fewest_totals
    if not by_moves:
        # Each state that is expanded can add one state for each move, unless all states are known to fit the limit.
        most_expanded = max(1, max_states // max(1, len(task.moves))) if reason else states
        left = budget.share(seconds=budget.seconds_left - _printing_seconds(task) * states)
        least, least_totals = _least_costs(task, set(fewest), set(fewest_totals), most_expanded, left)
        if not reason and (len(least), len(least_totals)) != (len(fewest), len(fewest_totals)):
            reason = _OUT_OF_TIME.format("costs", time_limit)
    held, step = sorted(fewest), 1 if task.rule else common_divisor(task)
    amount = cache(task.amount) if task.places else int

    def table(found: dict[int, int], value: Callable[[int], _Value]) -> dict[Amount, _Value]:
        return {amount(level): value(found[level]) for level in sorted(found)}

    def hardest(found: dict[int, int]) -> tuple[Amount, ...] | None:
        most = max(found.values(), default=None)
        return None if reason or not found else tuple(amount(level) for level in sorted(found) if found[level] == most)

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
        states=states,
        layers=tuple(map(len, layers)),
        amounts=table(fewest, int),
        hardest=hardest(fewest),
        costs=table(least, task.objective.amount),
        totals=table(fewest_totals, int) if totals else None,
        hardest_totals=hardest(fewest_totals),
        total_costs=table(least_totals, task.objective.amount) if totals else None,
        step=amount(step),
        missing=None if reason else tuple(missing),
        goal_states=tuple(goal_states) if task.goal else None,
        by_layer=tuple(tuple(map(levels, layer)) for layer in layers),
    )


def _first_depths(layers: Iterable[Iterable[int]]) -> dict[int, int]:
    first: dict[int, int] = {}
    for depth, amounts in enumerate(layers):
        for amount in set(amounts):
            first.setdefault(amount, depth)
    return first


def _least_costs(
    task: Task, levels: set[int], totals: set[int], most_expanded: int, budget: Budget
) -> tuple[dict[int, int], dict[int, int]]:
    """The least costs of these levels and totals. States come cheapest first, so a cost is exact once it is found."""
    of_levels: dict[int, int] = {}
    of_totals: dict[int, int] = {}
    with suppress(LimitReached):
        for cost, state in islice(best_first(_timed(task, budget), {}), most_expanded):
            for level in levels.intersection(state):
                of_levels.setdefault(level, cost)
            if sum(state) in totals:
                of_totals.setdefault(sum(state), cost)
            if budget.expired or (len(of_levels), len(of_totals)) == (len(levels), len(totals)):
                break
    return of_levels, of_totals


class _TimedRule:
    """A rule that checks the clock before each move. A user's code may be so slow that once a state is too seldom."""

    def __init__(self, rule: AddedRule, budget: Budget) -> None:
        self._rule, self._budget = rule, budget

    def after(self, state: State, move: Move) -> State:
        self._budget.check()
        return self._rule.after(state, move)


def _timed(task: Task, budget: Budget) -> Task:
    """The task for a search, which uses nothing of a rule but `after`."""
    return replace(task, rule=cast(AddedRule, _TimedRule(task.rule, budget))) if task.rule else task


def _printing_seconds(task: Task) -> float:
    """For each state."""
    return (_SECONDS_PER_STATE + _SECONDS_PER_LEVEL * len(task.jugs)) * (_DECIMALS_ARE_SLOWER if task.places else 1)


def _layers(task: Task, max_states: int, budget: Budget, time_limit: float) -> tuple[list[list[State]], str | None]:
    """The finished layers, each sorted, and the limit that was reached, if any."""
    parents, reserve = Parents(), _printing_seconds(task)
    layers: list[list[State]] = []
    finished, reason = 1, None

    def check_time(depth: int) -> None:
        nonlocal finished
        finished = depth + 1
        if budget.seconds_left < reserve * len(parents):
            raise LimitReached(_OUT_OF_TIME.format("states", time_limit))

    try:
        for depth, state in breadth_first(_timed(task, budget), parents, check_time):
            if len(parents) > max_states:
                raise LimitReached(f"there are more than the limit of {max_states:,} states")
            if depth == len(layers):
                layers.append([])
            layers[depth].append(state)
    except LimitReached as limit:
        reason = str(limit)
    return list(map(sorted, layers[:finished])), reason

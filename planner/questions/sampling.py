"""What kind of puzzle is wanted, and random puzzles of that kind."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Any, Literal, TypedDict

from jugplan.formats.puzzles import puzzle_data
from jugplan.formats.results import digest
from jugplan.model import Amount, Goal, InputError, ObjectiveName, Options, Puzzle, State
from jugplan.model.amounts import MAX_CAPACITY, checked_amount, written
from jugplan.model.errors import quoted
from jugplan.model.fields import MAX_JUGS, checked_truth
from jugplan.model.ranges import check_choice, check_range, check_whole
from jugplan.model.written_rule import WrittenRule

GoalKind = Literal["target", "total", "levels", "amounts"]
Start = Literal["empty", "full", "random"]
Values = tuple[int, ...]
"""The numbers in a goal: one for a target or a total, otherwise one for each level or amount."""


class RequestKeywords(TypedDict, total=False):
    """The fields of Request as keywords, so that a type checker knows what `generate(count=5)` accepts."""

    count: int
    seed: int
    jugs: int | tuple[int, int]
    capacity: tuple[int, int]
    goal: GoalKind
    optimum: tuple[Amount | None, Amount | None]
    unsolvable: float
    distinct_plans: bool
    start: Start | None
    tap: bool
    drain: bool
    ban: Sequence[str]
    forbidden: int
    target_in: Sequence[int | str] | None
    minimize: ObjectiveName
    prices: Mapping[str, Amount] | None
    rates: Mapping[str, Amount] | None
    rule: Mapping[str, Any] | WrittenRule | None
    time_limit: float | None


@dataclass(frozen=True, kw_only=True)
class Request:
    """The flags of `jugplan generate`, under the same names. Ranges include both ends."""

    count: int = 10
    seed: int = 0
    jugs: int | tuple[int, int] = 3
    capacity: tuple[int, int] = (2, 30)
    goal: GoalKind = "target"
    optimum: tuple[Amount | None, Amount | None] = (None, None)
    """In the objective's unit: moves, water or price. With no lower end, any cost above 0 will do."""
    unsolvable: float = 0.0
    """The share of puzzles with no plan."""
    distinct_plans: bool = False
    """No puzzle's plan solves another puzzle of the set."""
    start: Start | None = None
    """`full` fills the largest jug. The default is `empty`, or `full` if there is no tap."""
    tap: bool = True
    drain: bool = True
    ban: Sequence[str] = ()
    forbidden: int = 0
    """How many states to forbid, drawn at random."""
    target_in: Sequence[int | str] | None = None
    """The jugs that count for a target or a total: `--in`."""
    minimize: ObjectiveName = "moves"
    prices: Mapping[str, Amount] | None = field(default=None, hash=False)
    rates: Mapping[str, Amount] | None = field(default=None, hash=False)
    rule: Mapping[str, Any] | WrittenRule | None = field(default=None, hash=False)
    """Moves to add, as in the `rule` table of a puzzle file."""
    time_limit: float | None = None
    """Seconds for the whole request. Without it, each puzzle may take 60."""

    def __post_init__(self) -> None:
        if self.time_limit is not None:
            Options(time_limit=self.time_limit)  # Raises InputError for a bad value.
        check_whole("count", self.count, 1, 10**6)
        check_whole("seed", self.seed, 0, 2**63)
        check_range("jugs", self.jug_range, 1, MAX_JUGS)
        check_whole("forbidden", self.forbidden, 0, 100)
        check_range("capacity", self.capacity, 1, MAX_CAPACITY)
        share = self.unsolvable
        if isinstance(share, bool) or not isinstance(share, int | float) or not 0 <= share <= 1:
            raise InputError(f"unsolvable: expected a share from 0 to 1, such as 0.2, got {quoted(share)}")
        checked_truth(self.distinct_plans, "distinct_plans")
        check_choice("goal", self.goal, GoalKind, "kind")
        if self.start is not None:
            check_choice("start", self.start, Start)
        if self.target_in is not None and self.goal not in ("target", "total"):
            raise InputError("in: only goes with a target or total goal")
        if not isinstance(self.rule, Mapping | WrittenRule | None):
            raise InputError("rule: generate puts the rule in each line, so it must be a table of moves, not Python")
        self._sample(self.jug_range[0])  # The rules may name only jugs that every puzzle has.
        self._check_possible(self._sample(self.jug_range[1]))

    @property
    def jug_range(self) -> tuple[int, int]:
        return self.jugs if isinstance(self.jugs, tuple | list) else (self.jugs, self.jugs)

    @cached_property
    def cost_range(self) -> tuple[Amount, Amount | None]:
        """`optimum` in exact amounts. A missing lower end is the smallest step of the cost, such as 1 or 0.01."""
        if not isinstance(self.optimum, tuple | list) or len(self.optimum) != 2:
            raise InputError(f"optimum: expected a pair (low, high), got {quoted(self.optimum)}")
        least, most = (None if end is None else checked_amount(end, "optimum") for end in self.optimum)
        step = self._sample(self.jug_range[1]).task.objective.amount(1)
        least = step if least is None else least
        if step == 1 and (least % 1 or (most or 0) % 1):
            raise InputError("optimum: these puzzles' costs are whole numbers, so the range must have no decimals")
        if most is not None and least > most:
            raise InputError(f"optimum: the range from {written(least)} to {written(most)} is empty")
        return least, most

    def fingerprint(self) -> str:
        """A hash of the settings that choose the puzzles, apart from the goal and the seed, which an id spells out."""
        draws = [self.count, self.jug_range, self.capacity, self.cost_range, float(self.unsolvable), self.forbidden]
        if self.distinct_plans:
            draws.append("distinct plans")
        return digest(*draws, self.first_levels, puzzle_data(self._sample(self.jug_range[0])))[:8]

    def _sample(self, jugs: int) -> Puzzle:
        size = self.capacity[1] if self.rule else 1  # A rule that divides by `size(a) - 1` would refuse jugs of 1.
        return self.with_rules([size] * jugs, Goal(target=1, jugs=self.target_in))

    def with_rules(self, capacities: Sequence[int], goal: Goal | None = None) -> Puzzle:
        rules = {key: getattr(self, key) for key in ("tap", "drain", "ban", "minimize", "prices", "rates", "rule")}
        return Puzzle(capacities, goal, **rules)

    def allows(self, optimum: Amount) -> bool:
        return optimum >= self.cost_range[0] and not self.is_past(optimum)

    def is_past(self, optimum: Amount) -> bool:
        return self.cost_range[1] is not None and optimum > self.cost_range[1]

    def _check_possible(self, sample: Puzzle) -> None:
        least, task = self.cost_range[0], sample.task
        if least == 0 or self.unsolvable == 1:
            return
        if not (task.can_fill or task.rule) and self.first_levels == "empty":
            raise InputError("start: empty jugs with no tap can do nothing; choose full or random")
        if not any(task.objective.price(move) or task.rate(move) for move in task.moves):
            raise InputError(f"optimum: under these rules, no move counts towards {task.objective.aim}")
        counts_all = self.goal == "total" and getattr(task.goal, "jugs", ()) == tuple(task.jugs)
        if counts_all and not (task.can_fill or task.can_empty or task.rule):
            raise InputError("goal: with no tap and no drain, the total never changes")
        if task.objective.counts_moves and least >= (states := (self.capacity[1] + 1) ** len(task.jugs)):
            raise InputError(f"optimum: such jugs have at most {states:,} states, so no best plan has {least:,} moves")

    @property
    def first_levels(self) -> Start:
        return self.start or ("empty" if self.tap else "full")


class Draft:
    """Random jugs under the requested rules, with a kind of goal whose numbers are yet to be chosen."""

    def __init__(self, request: Request, rng: random.Random, *, common_factor: bool = False) -> None:
        self._request, self._rng = request, rng
        fewest, most = request.jug_range
        jugs = fewest if fewest == most else rng.randint(fewest, most)  # Even a draw of one value would use up `rng`.
        self._capacities = capacities = self._draw_capacities(jugs, common_factor)
        starts = {
            "empty": None,
            "full": [0] * (jugs - 1) + capacities[-1:],
            "random": [rng.randint(0, capacity) for capacity in capacities],
        }
        start = starts[request.first_levels]
        forbid = sorted({self._draw_state() for _ in range(request.forbidden)} - {tuple(start or [0] * jugs)})
        self.puzzle = replace(request.with_rules(capacities), start=start, forbid=forbid)
        # The jugs that the goal is about. A goal about one level would be a target, so it has two or three if it can.
        self._watched = sorted(rng.sample(range(jugs), rng.randint(min(2, jugs), min(3, jugs))))
        if request.goal in ("target", "total"):
            sample = replace(self.puzzle, goal=Goal(target=0, jugs=request.target_in))
            self._watched = list(getattr(sample.task.goal, "jugs", ()))

    def goals_met(self, state: State) -> Iterable[Values]:
        match self._request.goal:
            case "target":
                return [(state[jug],) for jug in self._watched]
            case "total":
                return [(sum(state[jug] for jug in self._watched),)]
            case "levels":
                return [tuple(state[jug] for jug in self._watched)]
        return combinations(sorted(state), len(self._watched))

    def draw_goal(self) -> Values:
        """Numbers that fit the jugs, whether or not they can be reached."""
        state = self._draw_state()
        if self._request.goal == "target":
            return (self._rng.randint(1, max(self._capacities[jug] for jug in self._watched)),)
        return self._rng.choice(list(self.goals_met(state)))

    def asking_for(self, values: Values) -> Puzzle:
        jugs = None if self._request.target_in is None else self._watched
        match self._request.goal:
            case "target":
                goal = Goal(target=values[0], jugs=jugs)
            case "total":
                goal = Goal(total=values[0], jugs=jugs)
            case "levels":
                goal = Goal(levels=list(map(dict(zip(self._watched, values, strict=True)).get, self.puzzle.task.jugs)))
            case "amounts":
                goal = Goal(amounts=values)
        return replace(self.puzzle, goal=goal)

    def _draw_capacities(self, jugs: int, common_factor: bool) -> list[int]:
        """Sorted, so that no two puzzles differ only in their jugs' order, and distinct if the range allows."""
        least, most = self._request.capacity
        factor = self._rng.choice([2, 3, 5]) if common_factor else 1
        sizes = range(factor * -(-least // factor), most + 1, factor)
        sizes = sizes if len(sizes) >= jugs else range(least, most + 1)
        return sorted(self._rng.sample(sizes, jugs) if len(sizes) >= jugs else self._rng.choices(sizes, k=jugs))

    def _draw_state(self) -> State:
        """A state in which some jug is empty or full, as after any ordinary move. Under a rule, any state."""
        levels = [self._rng.randint(0, capacity) for capacity in self._capacities]
        if not self._request.rule:
            jug = self._rng.randrange(len(levels))
            levels[jug] = self._rng.choice([0, self._capacities[jug]])
        return tuple(levels)

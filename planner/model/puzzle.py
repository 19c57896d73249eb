"""A puzzle in the user's terms, checked on construction."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, get_args

from jugplan.model.amounts import MAX_CAPACITY, Amount, places_of, to_units, written
from jugplan.model.display import Displayable
from jugplan.model.errors import InputError, expected, quoted
from jugplan.model.fields import (
    MAX_LIST_ENTRIES,
    checked_amounts,
    checked_list,
    checked_pattern,
    checked_tariff,
    checked_truth,
    name_problem,
    set_fields,
)
from jugplan.model.goal import Goal, where_goal
from jugplan.model.moves import (
    Move,
    State,
    find_jug,
    name_key,
    no_such_jug,
)
from jugplan.model.objective import Objective, ObjectiveName, by_move, named_objective, priced_objective
from jugplan.model.patterns import MovePatterns
from jugplan.model.ranges import check_choice
from jugplan.model.task import AddedRule, Amounts, Condition, Levels, Target, Task, Total
from jugplan.model.written_rule import WrittenRule


@dataclass(frozen=True)
class Puzzle(Displayable):
    """Jugs, rules and a goal. The fields are the keys of a puzzle file; lists are kept as tuples."""

    capacities: Sequence[Amount]
    goal: Goal | None = None
    _: KW_ONLY
    names: Sequence[str] | None = None
    start: Sequence[Amount] | None = None
    tap: bool = True
    drain: bool = True
    ban: Sequence[str] = ()
    forbid: Sequence[Sequence[Amount]] = ()
    minimize: ObjectiveName = "moves"
    """With prices or rates, this becomes "price"."""
    prices: Mapping[str, Amount] | None = dataclasses.field(default=None, hash=False)
    rates: Mapping[str, Amount] | None = dataclasses.field(default=None, hash=False)
    rule: Mapping[str, Any] | type[Any] | AddedRule | None = None
    """Moves to add: a dict of expressions, as in a puzzle file, or a subclass of `jugplan.solving.Rule`."""

    def __post_init__(self) -> None:
        set_fields(self, capacities=checked_amounts(self.capacities, "capacities"))
        if self.names is not None:
            set_fields(self, names=self._checked_names(self.names))
        if self.start is not None:
            set_fields(self, start=self._checked_state(self.start, "start"))
        forbid = enumerate(checked_list(self.forbid, "forbid", most=MAX_LIST_ENTRIES, ordered=False))
        set_fields(self, forbid=tuple(self._checked_state(state, f"forbid[{at}]") for at, state in forbid))
        bans = checked_list(self.ban, "ban", most=MAX_LIST_ENTRIES, ordered=False)
        set_fields(self, ban=tuple(checked_pattern(pattern, "ban") for pattern in bans))
        set_fields(self, tap=checked_truth(self.tap, "tap"), drain=checked_truth(self.drain, "drain"))
        set_fields(self, **{key: checked_tariff(getattr(self, key), key) or None for key in ("prices", "rates")})
        set_fields(self, minimize=_objective_name(self.minimize, is_priced=bool(self.prices or self.rates)))
        if not isinstance(self.goal, Goal | None):
            raise expected("goal", "a Goal such as Goal(target=6)", self.goal)
        set_fields(self, rule=self._rule)
        _ = self.task  # Building the task runs the remaining checks.

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """Each jug's name, or its number where there are no names."""
        return tuple(self.names or map(str, range(len(self.capacities))))

    @cached_property
    def _rule(self) -> AddedRule | None:
        if self.rule is None or self.rule == {}:
            return None
        rule = WrittenRule(self.rule) if isinstance(self.rule, Mapping) else self.rule
        if isinstance(rule, str):
            raise InputError("rule: a puzzle is data, and cannot name a file; write the moves here, or give --rule")
        if not hasattr(rule, "for_jugs"):
            raise expected("rule", "a table of moves, or a subclass of jugplan.solving.Rule", rule)
        self._check_whole_amounts("rule", "a rule")
        if self.minimize in ("poured", "drawn", "wasted"):
            raise InputError(f'minimize: {self.minimize} counts only ordinary moves; give rates, such as "fill *=1"')
        return rule.for_jugs(tuple(map(int, self.capacities)))

    @cached_property
    def patterns(self) -> MovePatterns:
        """What `fill *` and the like stand for, among the ordinary moves and the rule's, banned or not."""
        return MovePatterns(self.labels, self._rule.moves if self._rule else ())

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        """Every move that the rules allow: 2n + n(n-1) under the plain rules."""
        banned: set[Move] = set()
        for pattern in dict.fromkeys(self.ban):
            try:
                banned.update(self.patterns.matching(pattern))
            except InputError as error:
                raise InputError(f"ban: {error}") from None
        allowed = {"fill": self.tap, "empty": self.drain}
        return tuple(move for move in self.patterns.every_move if allowed.get(move.kind, True) and move not in banned)

    @cached_property
    def task(self) -> Task:
        """The same puzzle in whole numbers."""
        places = max(map(places_of, self._every_amount()))

        def state(amounts: Iterable[Amount]) -> State:
            return tuple(to_units(amount, places) for amount in amounts)

        capacities = state(self.capacities)
        if max(capacities) > MAX_CAPACITY:
            counted = f", counted in steps of 10^-{places}" if places else ""
            raise InputError(f"capacities: too large; the limit is 10^15{counted}")
        return Task(
            capacities=capacities,
            start=state(self.start or [0] * len(capacities)),
            goal=self._condition(places),
            moves=self.moves,
            forbidden=frozenset(map(state, self.forbid)),
            objective=self._objective(places),
            places=places,
            rule=self._rule,
        )

    def _objective(self, places: int) -> Objective:
        if self.minimize != "price":
            return named_objective(self.minimize, places)
        prices, rates = (
            by_move(key, getattr(self, key) or {}, self.patterns, self.moves) for key in ("prices", "rates")
        )
        return priced_objective(prices, rates, places)

    def _every_amount(self) -> Iterator[Amount]:
        groups: list[Iterable[Amount | None] | None] = [self.capacities, self.start, *self.forbid]
        if goal := self.goal:
            groups += [(goal.target, goal.total), goal.levels, goal.amounts]
        return (amount for group in groups for amount in group or () if amount is not None)

    def _condition(self, places: int) -> Condition | None:
        goal = self.goal
        if goal is None:
            return None
        jugs = tuple(sorted({self._jug(reference) for reference in goal.jugs or self.labels}))
        if goal.target is not None:
            return Target(to_units(goal.target, places), jugs)
        if goal.total is not None:
            return Total(to_units(goal.total, places), jugs if len(jugs) < len(self.labels) else None)
        if goal.where is not None:
            self._check_whole_amounts("goal.where", "a condition")
            return where_goal(goal.where, self.labels, tuple(map(int, self.capacities)))
        if goal.levels is not None:
            self._check_one_per_jug(goal.levels, "goal.levels")
            return Levels(tuple(None if level is None else to_units(level, places) for level in goal.levels))
        return Amounts(tuple(to_units(amount, places) for amount in goal.amounts or ()))

    def _check_whole_amounts(self, field: str, what: str) -> None:
        """Decimal amounts are scaled to whole ones, which would change the meaning of the user's own numbers."""
        if any(map(places_of, self._every_amount())):
            raise InputError(f"{field}: {what} needs whole amounts; state the puzzle in a smaller unit")

    def _jug(self, reference: int | str) -> int:
        jug = find_jug(reference, self.labels)
        if jug is None:
            raise InputError(f"goal.in: {no_such_jug(reference, self.labels)}")
        return jug

    def _check_one_per_jug(self, values: Sequence[object], field: str) -> None:
        if len(values) != len(self.capacities):
            raise InputError(f"{field}: expected {len(self.capacities)}, one for each jug, got {len(values)}")

    def _checked_state(self, values: Sequence[Amount], field: str) -> tuple[Amount, ...]:
        levels = checked_amounts(values, field)
        self._check_one_per_jug(levels, field)
        for jug, (level, capacity) in enumerate(zip(levels, self.capacities, strict=True)):
            if level > capacity:
                raise InputError(f"{field}[{jug}]: {written(level)} does not fit a jug of {written(capacity)}")
        return levels

    def _checked_names(self, values: Sequence[str]) -> tuple[str, ...]:
        names = checked_list(values, "names")
        self._check_one_per_jug(names, "names")
        taken: set[str] = set()
        for jug, name in enumerate(names):
            if problem := name_problem(name, jug, taken):
                raise InputError(f"names[{jug}]: {quoted(name)} {problem}")
            taken.add(name_key(name))
        return tuple(map(str, names))


def _objective_name(value: object, is_priced: bool) -> str:
    if not isinstance(value, str):
        raise expected("minimize", f"one of {', '.join(get_args(ObjectiveName))}", value)
    check_choice("minimize", name := name_key(value), ObjectiveName, "objective")
    if name == "price" and not is_priced:
        raise InputError("minimize: price needs prices or rates")
    if is_priced and name not in ("moves", "price"):
        raise InputError(f"minimize: {name} does not go with prices or rates, which state the whole cost")
    return "price" if is_priced else name

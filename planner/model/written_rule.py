"""Moves that a puzzle's `rule` key states as expressions, such as `"double a b"` with `{a = "a - b", b = "2 * b"}`."""

import json
import math
from collections.abc import Mapping, Sequence
from itertools import permutations, product
from keyword import iskeyword
from numbers import Integral
from typing import Any

from jugplan.model.errors import InputError, expected, quoted, unknown
from jugplan.model.expressions.evaluation import function_of
from jugplan.model.expressions.syntax import Term, parse
from jugplan.model.expressions.translation import MAX_VALUE, Translation, span
from jugplan.model.fields import checked_list
from jugplan.model.moves import MAX_ADDED_MOVES, Move, RuleMove, State
from jugplan.model.wording import listed

_MAX_CHARACTERS = 1_000_000
"""The most text that a rule may have if each of its moves were written out in full. Each move's is checked."""


class WrittenMove:
    """One table of a rule. It stands for a move on each choice of different jugs, and with each of its details."""

    def __init__(self, heading: object, table: object) -> None:
        self.key = key = f"rule.{quoted(heading)}"
        if not isinstance(heading, str) or not isinstance(table, Mapping):
            raise expected(key, 'a move such as {"halve a": {"then": {"a": "a // 2"}}}', table)
        if strays := [name for name in table if name not in ("for", "if", "then")]:
            advice = "in TOML, the puzzle's own keys go above the first [rule…] line"
            raise InputError(f"{key}: {unknown('key', str(strays[0]), ['for', 'if', 'then'])} ({advice})")
        self.kind, *parameters = heading.split() or [""]
        for at, name in enumerate(parameters):
            if not (name.isascii() and name.isidentifier()) or iskeyword(name) or name in parameters[:at]:
                raise InputError(f"{key}: each parameter needs a name of its own, such as a or b; got {quoted(name)}")
        self.details = _details(table.get("for"), parameters, f"{key}.for")
        self.jugs = parameters if self.details == [None] else parameters[:-1]
        try:
            RuleMove(self.kind, range(len(self.jugs)))
        except ValueError as error:
            raise InputError(f"{key}: {error}") from None

        def named(name: str) -> Term:
            if name not in parameters:
                raise InputError(unknown("parameter", name, parameters))
            return Term("level" if name in self.jugs else "detail", value=parameters.index(name), text=name)

        self.condition = parse(table["if"], f"{key}.if", named, condition=True) if "if" in table else None
        then = table.get("then")
        if not isinstance(then, Mapping) or not then:
            raise expected(f"{key}.then", 'the new levels, as in {"a": "a - b"}', then or None)
        if strays := [name for name in then if name not in self.jugs]:
            raise InputError(f"{key}.then: {unknown('jug', str(strays[0]), self.jugs)}")
        self.new_levels = [parse(then.get(name, name), f"{key}.then.{name}", named) for name in self.jugs]
        """An expression for each of the move's jugs. For a jug that `then` leaves out, it is the old level."""
        self.data: dict[str, Any] = {} if self.details == [None] else {"for": {parameters[-1]: self.details}}
        """The table again, as plain data that the caller cannot have changed since."""
        self.data |= {"if": table["if"]} if self.condition else {}
        self.data["then"] = {name: level if isinstance(level, str) else int(level) for name, level in then.items()}

    def check_values(self, sizes: Sequence[int], detail: int | None) -> None:
        """Raise InputError if, on jugs of these capacities, an expression can be too large or can divide by 0."""
        keys = ["if", *(f"then.{name}" for name in self.jugs)]
        for key, term in zip(keys, [self.condition, *self.new_levels], strict=True):
            try:
                if term:
                    span(term, sizes, detail or 0)
            except InputError as error:
                raise InputError(f"{self.key}.{key}: {error}") from None


class WrittenRule:
    """The AddedRule for a `rule` table. Until `for_jugs` gives it some jugs, it has no moves."""

    plugin = None

    def __init__(self, data: Mapping[Any, Any], capacities: State = ()) -> None:
        checked_list(data.keys(), "rule", most=MAX_ADDED_MOVES)
        tables = {heading: WrittenMove(heading, table) for heading, table in data.items()}
        self.data = {heading: table.data for heading, table in tables.items()}
        self.name = f"the rule for {listed(dict.fromkeys(table.kind for table in tables.values()), most=4)}"
        self._capacities = capacities
        counts = {table: math.perm(len(capacities), len(table.jugs)) * len(table.details) for table in tables.values()}
        if sum(counts.values()) > MAX_ADDED_MOVES:
            raise InputError(f"rule: on these jugs it has more than the limit of {MAX_ADDED_MOVES:,} moves")
        lengths = {table: len(str([table.data.get("if"), table.data["then"]])) for table in counts}
        if sum(counts[table] * lengths[table] for table in counts) > _MAX_CHARACTERS:
            raise InputError(f"rule: written out for every move, it passes the limit of {_MAX_CHARACTERS:,} characters")
        self.tables: dict[Move, WrittenMove] = {}
        """The table that states each move."""
        written: set[str] = set()
        for table in tables.values():
            for jugs, detail in product(permutations(range(len(capacities)), len(table.jugs)), table.details):
                table.check_values([capacities[jug] for jug in jugs], detail)
                self.tables[move := Move(table.kind, jugs, detail)] = table
                if str(move) in written:
                    raise InputError(f"{table.key}: the rule has two moves that are both written `{move}`")
                written.add(str(move))
        self.moves = tuple(self.tables)

    def for_jugs(self, capacities: State) -> "WrittenRule":
        return self if capacities == self._capacities else WrittenRule(self.data, capacities)

    def after(self, state: State, move: Move) -> State:
        """The state that the move leads to; `state` itself if it cannot be made or changes nothing."""
        table, (_, jugs, detail) = self.tables[move], move
        old, sizes = [state[jug] for jug in jugs], [self._capacities[jug] for jug in jugs]
        if table.condition and not function_of(table.condition)(old, sizes, detail):
            return state
        levels = list(state)
        for jug, term in zip(jugs, table.new_levels, strict=True):
            levels[jug] = function_of(term)(old, sizes, detail)
            if not 0 <= levels[jug] <= self._capacities[jug]:
                return state
        return state if tuple(levels) == state else tuple(levels)

    def constrain(self, model: Any, when: Sequence[Any], move: Move, before: Sequence[Any], after: Any) -> None:
        """Add to CP-SAT's model that if all the literals `when` hold, the move is allowed and gives `after`."""
        table = self.tables[move]
        old, sizes = [before[jug] for jug in move.jugs], [self._capacities[jug] for jug in move.jugs]
        translation = Translation(model, old, sizes, int(move.detail or 0), f"in {move}")
        if table.condition:
            model.add_bool_or([translation.literal(table.condition)]).only_enforce_if(when)
        for jug, term in zip(move.jugs, table.new_levels, strict=True):
            model.add(after[jug] == translation.number(term)).only_enforce_if(when)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, WrittenRule) and (self.data, self._capacities) == (other.data, other._capacities)

    def __hash__(self) -> int:
        return hash(json.dumps(self.data, sort_keys=True))

    def __repr__(self) -> str:
        return repr(self.data)


def _details(given: object, parameters: list[str], key: str) -> list[int | None]:
    """The values that `for` lists for the last parameter, or just None for a move with no detail."""
    if given is None:
        return [None]
    if not isinstance(given, Mapping) or not parameters or list(given) != parameters[-1:]:
        raise InputError(f'{key}: list the values of the last parameter only, as in "lower a b m" with m = [13, 37]')
    values = checked_list(given[parameters[-1]], key, fewest=1, most=MAX_ADDED_MOVES, ordered=False)
    for value in values:
        if isinstance(value, bool) or not isinstance(value, Integral) or abs(int(value)) > MAX_VALUE:
            raise expected(key, "whole numbers of at most 17 digits", value)
    return list(map(int, values))

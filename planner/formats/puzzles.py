"""Puzzles to and from plain data, with the keys of a puzzle file. The model checks the values, for every caller."""

import dataclasses
from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal
from functools import partial
from typing import Any

from jugplan.model import Goal, InputError, Puzzle
from jugplan.model.errors import expected, quoted, unknown
from jugplan.model.fields import checked_tariff
from jugplan.model.objective import priced_moves
from jugplan.model.written_rule import WrittenRule

_PUZZLE_KEYS = (
    "capacities",
    "names",
    "start",
    "tap",
    "drain",
    "goal",
    "ban",
    "forbid",
    "minimize",
    "prices",
    "rates",
    "rule",
)
_GOAL_KEYS = {
    "target": "target",
    "in": "jugs",
    "levels": "levels",
    "total": "total",
    "amounts": "amounts",
    "where": "where",
}
"""Each key of a goal, with the field of Goal that holds it."""
_OPTIONAL_LISTS = ("ban", "forbid")
_TARIFFS = ["prices", "rates"]
_MAX_ID = 10**100


def puzzle_from(data: object, overrides: Mapping[str, Any] | None = None) -> Puzzle:
    """The puzzle that a parsed file, or a dict with the same keys, describes.

    `overrides` replace its keys, except that their prices and rates replace only those of the moves that they match.
    """
    fields = _known_keys(data, _PUZZLE_KEYS, "puzzle")
    overrides = dict(overrides or {})
    if isinstance(fields.get("goal"), Goal):
        fields["goal"] = _goal_data(fields["goal"])
    if fields.get("goal") is not None:
        fields["goal"] = _known_keys(fields["goal"], _GOAL_KEYS, "goal")
        if overrides.get("goal", {}).keys() == {"in"}:
            overrides["goal"] = fields["goal"] | overrides["goal"]
    # A flag that states the objective in one way replaces a file that states it in the other.
    for given, replaced in ((_TARIFFS, ["minimize"]), (["minimize"], _TARIFFS)):
        if overrides.keys() & set(given) and _fold(overrides.get("minimize", "")) != "price":
            fields = {key: value for key, value in fields.items() if key not in replaced}
    amended = {key: checked_tariff(fields[key], key) for key in _TARIFFS if key in fields and key in overrides}
    fields |= overrides
    for key in _TARIFFS:
        if isinstance(fields.get(key), Mapping) and (strays := fields[key].keys() & _PUZZLE_KEYS):
            raise _belongs_outside(key, min(strays))
    if _fold(fields.get("minimize", "")) == "moves" and any(map(fields.get, _TARIFFS)):
        raise InputError("minimize: moves does not go with prices or rates, which state the whole cost")
    if "capacities" not in fields:
        raise InputError("capacities: missing")
    if fields.get("goal") is not None:
        fields["goal"] = Goal(**{_GOAL_KEYS[key]: value for key, value in fields["goal"].items()})
    puzzle = Puzzle(**{key: value for key, value in fields.items() if value is not None or key not in _OPTIONAL_LISTS})
    for key, old in amended.items():
        # An old pattern that the new ones cover must go, or `fill 0` in a file would outrank the flag `fill *`.
        matched = partial(priced_moves, key, known=puzzle.patterns)
        covered = {move for pattern in fields[key] for move in matched(pattern)}
        kept = {each: old[each] for each in old if not covered.issuperset(matched(each))}
        puzzle = dataclasses.replace(puzzle, **{key: kept | fields[key]})
    return puzzle


def rule_from(data: object) -> WrittenRule:
    """The written rule of a parsed puzzle file."""
    table = _known_keys(data, _PUZZLE_KEYS, "puzzle").get("rule")
    if not isinstance(table, Mapping) or not table:
        raise expected("rule", 'a table of moves, such as [rule."halve a"]', table or None)
    return WrittenRule(table)


def puzzle_data(puzzle: Puzzle) -> dict[str, Any]:
    """The reverse of `puzzle_from`, leaving out the defaults."""
    defaults = {field.name: field.default for field in dataclasses.fields(Puzzle)}
    data = {key: value for key in _PUZZLE_KEYS if (value := getattr(puzzle, key)) != defaults[key]}
    data.pop("rule", None)
    if puzzle.task.rule and puzzle.task.rule.data:  # A rule that is Python code has no place in a puzzle file.
        data["rule"] = puzzle.task.rule.data
    if puzzle.goal:
        data["goal"] = _goal_data(puzzle.goal)
    return data


def unwrap(record: object) -> tuple[Any, object, dict[str, Any]]:
    """The id, the puzzle and the other keys of `{"id": ..., "puzzle": {...}}`. A bare puzzle has no id."""
    if not isinstance(record, Mapping) or "puzzle" not in map(_fold, record):
        return None, record, {}
    fields = _folded(record)
    identifier = fields.pop("id", None)
    if isinstance(identifier, Decimal) and not identifier.is_finite():
        raise InputError(f"id: {identifier} is not a number")
    if isinstance(identifier, int) and abs(identifier) >= _MAX_ID:
        raise InputError("id: a number of over 100 digits; write it in quotes")
    if isinstance(identifier, bool) or not isinstance(identifier, str | int | float | Decimal | None):
        raise expected("id", "text or a number", identifier)
    return identifier, fields.pop("puzzle"), fields


def _goal_data(goal: Goal) -> dict[str, Any]:
    return {key: value for key, field in _GOAL_KEYS.items() if (value := getattr(goal, field)) is not None}


def _fold(key: object) -> str:
    return key.strip().casefold() if isinstance(key, str) else quoted(key).strip("'")


def _folded(data: Mapping[Any, Any]) -> dict[str, Any]:
    return without_repeats((_fold(key), value) for key, value in data.items())


def without_repeats(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise InputError(f"{quoted(key)}: the key is given twice")
        fields[key] = value
    return fields


def _belongs_outside(table: str, key: str) -> InputError:
    """In TOML, every key below a line such as [goal] falls inside that table."""
    return InputError(f'{table}: {key!r} belongs outside "{table}"; in TOML, above the line [{table}]')


def _known_keys(data: object, keys: Collection[str], where: str) -> dict[str, Any]:
    if not isinstance(data, Mapping):
        example = '{"target": 6}' if where == "goal" else '{"capacities": [4, 9], "goal": {"target": 6}}'
        several = where == "puzzle" and isinstance(data, list) and any(isinstance(item, Mapping) for item in data)
        advice = "; a batch is not a list, but a .jsonl file with one puzzle a line" if several else ""
        raise InputError(f"{where}: expected an object such as {example}{advice}")
    fields = _folded(data)
    for key in fields:
        if key not in keys:
            if key in _GOAL_KEYS:
                raise InputError(f'{where}: {key!r} belongs inside "goal"')
            if key in _PUZZLE_KEYS:
                raise _belongs_outside(where, key)
            if key == "id" and where == "puzzle":
                raise InputError('puzzle: an id goes beside it, as in {"id": ..., "puzzle": {...}}')
            raise InputError(f"{where}: {unknown('key', key, keys)}")
    return fields

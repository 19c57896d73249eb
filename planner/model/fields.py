"""Checks on the values that a user gives for the fields of a Puzzle or a Goal. Each error names its field."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from jugplan.model.amounts import Amount, checked_amount
from jugplan.model.errors import InputError, expected, quoted
from jugplan.model.moves import MAX_NAME_LENGTH, Move, name_key

MAX_JUGS = 64
MAX_LIST_ENTRIES = 10_000


def name_problem(name: object, jug: int, taken: set[str]) -> str | None:
    if not isinstance(name, str):
        return "is not text"
    if len(name) > MAX_NAME_LENGTH:
        return f"is longer than {MAX_NAME_LENGTH} characters"
    categories = set(map(unicodedata.category, name))
    if "Cs" in categories:
        return "is not valid Unicode text"
    if categories & {"Cc", "Zl", "Zp"}:
        return "holds a control character"
    key = name_key(name)
    if key in ("", "*"):
        return "cannot be a name"
    if key.isdigit() and key != str(jug):
        return f"would be taken for a jug number; try {quoted(key + 'L')}"
    return "is used twice" if key in taken else None


def checked_list(
    values: Any, field: str, fewest: int = 0, most: int = MAX_JUGS, ordered: bool = True
) -> tuple[Any, ...]:
    """The entries of any iterable, such as a range, a generator or an array. An endless one is refused too."""
    if isinstance(values, str | bytes | bytearray | Mapping):
        raise expected(field, "a list", values)
    if ordered and isinstance(values, set | frozenset):
        raise InputError(f"{field}: expected a list, got a set, which has no order")
    try:
        entries = iter(values)
    except TypeError:
        raise expected(field, "a list", values) from None
    listed = tuple(islice(entries, most + 1))
    if len(listed) < fewest:
        raise InputError(f"{field}: must not be empty")
    if len(listed) > most:
        count = f"{len(values):,}" if isinstance(values, list | tuple) else "too many"
        raise InputError(f"{field}: {count} entries; the limit is {most:,}")
    return listed


def checked_amounts(values: Sequence[Amount], field: str, ordered: bool = True) -> tuple[Amount, ...]:
    listed = checked_list(values, field, fewest=1, ordered=ordered)
    return tuple(checked_amount(value, f"{field}[{at}]") for at, value in enumerate(listed))


def checked_pattern(value: object, field: str) -> str:
    if not isinstance(value, str | Move):
        raise expected(field, 'moves such as "fill 0"', value)
    return str(value)


def checked_truth(value: object, field: str) -> bool:
    """Accept only Python's or numpy's booleans, because the text "no" would count as true."""
    if not isinstance(value, bool) and (type(value).__module__, type(value).__name__) != ("numpy", "bool"):
        raise expected(field, "true or false", value)
    return bool(value)


def checked_tariff(values: object, field: str) -> dict[str, Amount]:
    if values is None:
        return {}
    if not isinstance(values, Mapping):
        raise expected(field, 'a number for each pattern, as in {"fill *": 4}', values)
    entries = checked_list(values.items(), field, most=MAX_LIST_ENTRIES)
    for pattern, times in Counter(" ".join(checked_pattern(key, field).split()) for key, _ in entries).items():
        if times > 1:
            raise InputError(f"{field}: {quoted(pattern)} is given twice")
    return {str(key): checked_amount(value, f"{field}[{quoted(key)}]") for key, value in entries}


def set_fields(frozen: object, **fields: object) -> None:
    for name, value in fields.items():
        object.__setattr__(frozen, name, value)

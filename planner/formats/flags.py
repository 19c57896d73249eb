"""Numbers and lists as people type them on a command line."""

import re
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation

from jugplan.formats.puzzles import without_repeats
from jugplan.model import InputError
from jugplan.model.errors import quoted

_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
_FREE = ("_", "null", "none")


def number(text: str, field: str) -> Decimal:
    if not _NUMBER.fullmatch(text.strip()):
        advice = "; write decimals with a point, and no thousands separator" if "," in text else ""
        raise InputError(f"{field}: expected a number, got {quoted(text)}{advice}")
    try:
        return Decimal(text.strip())
    except InvalidOperation:
        raise InputError(f"{field}: the exponent of {quoted(text)} is far too large") from None


def numbers(text: str, field: str, *, any_length: bool = False) -> list[Decimal | str]:
    """`8,0,0`, `8, 0, 0`, `8 0 0` or `[8, 0, 0]`. A `_` is kept, for the fields that allow it.

    With `any_length`, `1,5, 2,5` is refused too, because no check of the length would show that it meant 1.5 and 2.5.
    """
    text = _unbracketed(text)
    other_separator = r"\d\s+\d|;|,0\d" + (r"|,\s" if any_length else "")
    if re.search(r"\d,\d", text) and re.search(other_separator, text):
        raise InputError(
            f"{field}: in {quoted(text)} a comma could be part of a number; "
            "write decimals with a point, and no thousands separator"
        )
    items = re.split(r"\s*[,;]\s*|\s+", text)
    return ["_" if item.lower() in _FREE else number(item, f"{field}[{at}]") for at, item in enumerate(items)]


def names(text: str) -> list[str]:
    """Split at commas, so that a name may hold spaces. If there is no comma, split at spaces."""
    listed = _unbracketed(text)
    return [name.strip() for name in listed.split(",")] if "," in text else listed.split()


def tariff(entries: Iterable[str], field: str) -> dict[str, Decimal]:
    """Entries such as `fill *=4`. A jug's name may hold `=`, so the last one counts."""
    pairs = []
    for entry in entries:
        pattern, _, value = map(str.strip, entry.rpartition("="))
        if not pattern or re.search(r"=\s*[0-9.]+\s*[,; ]", pattern):
            raise InputError(f'{field}: expected one pattern and its number, as in "fill *=4", got {quoted(entry)}')
        pairs.append((pattern, number(value, f"{field}[{quoted(pattern)}]")))
    return without_repeats(pairs)


def _unbracketed(text: str) -> str:
    """A list without the brackets around it, or a comma after it."""
    match = re.fullmatch(r"\[([^][]*)\]|\(([^()]*)\)", text.strip())
    return (match[0][1:-1] if match else text).strip().removesuffix(",").strip()


def megabytes(text: str) -> int:
    """`512`, `512M` or `4GB`."""
    match = re.fullmatch(r"([0-9]{1,12}(?:\.[0-9]+)?) ?(?:([mg])(?:i?b)?)?", text.strip().lower())
    if not match:
        raise InputError(f"memory_limit: expected megabytes, or a size such as 4G, got {quoted(text)}")
    return round(float(match[1]) * (1024 if match[2] == "g" else 1))

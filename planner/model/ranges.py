"""Checks on settings: whole numbers, ranges of them, and choices from a list."""

from typing import get_args

from jugplan.model.errors import InputError, quoted, unknown


def check_choice(field: str, value: object, choices: object, noun: str = "value") -> None:
    """`choices` is a Literal type."""
    if value not in get_args(choices):
        raise InputError(f"{field}: {unknown(noun, str(value), get_args(choices))}")


def check_whole(field: str, value: object, least: int, most: int | None = None) -> None:
    if type(value) is not int or value < least or (most is not None and value > most):
        span = f"of at least {least:,}" if most is None else f"from {least:,} to {most:,}"
        raise InputError(f"{field}: expected a whole number {span}, got {quoted(value)}")


def check_range(field: str, ends: object, least: int, most: int) -> None:
    if not isinstance(ends, tuple | list) or len(ends) != 2:
        raise InputError(f"{field}: expected a pair (low, high), got {quoted(ends)}")
    check_whole(field, ends[0], least, most)
    if ends[1] is None:
        raise InputError(f"{field}: the range needs an upper end")
    check_whole(field, ends[1], least, most)
    if ends[0] > ends[1]:
        raise InputError(f"{field}: the range from {ends[0]:,} to {ends[1]:,} is empty")

"""Amounts of water: exact decimals for the user, whole numbers inside."""

from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from numbers import Integral, Rational, Real
from typing import Any

from jugplan.model.errors import InputError, expected, quoted

Amount = int | Decimal

MAX_PLACES = 15
MAX_CAPACITY = 10**15
"""Counted in the puzzle's smallest decimal place, so 31.5 counts as 315."""
_MAX_AMOUNT = 10**18

# Our own context, so that a caller's decimal settings cannot round an amount or raise an error.
_EXACT = Context(prec=80, Emin=MIN_EMIN, Emax=MAX_EMAX, clamp=0, traps=[])


def checked_amount(value: object, field: str) -> Amount:
    """`value` as an exact amount in its shortest form. A float means the decimal that it prints as."""
    if type(value) is int and 0 <= value <= _MAX_AMOUNT:
        return value
    if isinstance(value, bool) or not isinstance(value, Real | Decimal):
        raise expected(field, "a number", value)
    number: Any = value
    if not isinstance(value, Rational):
        number = Decimal(str(value), _EXACT)
        if not number.is_finite():
            raise InputError(f"{field}: expected a number, got {quoted(value)}")
    elif isinstance(value, Integral):
        number = int(value)
    if number < 0:
        raise InputError(f"{field}: must not be negative")
    if number > _MAX_AMOUNT:
        raise InputError(f"{field}: too large; the limit is 10^18, and for a capacity 10^15")
    if isinstance(number, Decimal):
        if number.quantize(Decimal(f"1e-{MAX_PLACES}"), context=_EXACT) == number:
            return from_units(to_units(number, MAX_PLACES), MAX_PLACES)
    elif 10**MAX_PLACES % int(number.denominator) == 0:
        return from_units(int(number.numerator) * 10**MAX_PLACES // int(number.denominator), MAX_PLACES)
    raise InputError(f"{field}: {quoted(value)} has more than {MAX_PLACES} decimal places")


def places_of(amount: Amount) -> int:
    return 0 if isinstance(amount, int) else -int(amount.as_tuple().exponent)


def to_units(amount: Amount, places: int) -> int:
    scale: int = 10**places
    return amount * scale if isinstance(amount, int) else int(amount.scaleb(places, _EXACT))


def from_units(units: int, places: int) -> Amount:
    scale: int = 10**places
    if units % scale == 0:
        return units // scale
    return Decimal(units).scaleb(-places, _EXACT).normalize(_EXACT)


def written(amount: Amount) -> str:
    """An amount in plain digits, never with an exponent."""
    return str(amount) if isinstance(amount, int) else f"{amount:f}"

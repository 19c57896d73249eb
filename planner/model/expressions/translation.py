"""The solver's side: the range of values that an expression can take, and the expression as CP-SAT constraints."""

import operator
from collections.abc import Sequence
from typing import Any

from jugplan.model.errors import InputError, quoted
from jugplan.model.expressions.syntax import Term

MAX_VALUE = 10**17
"""No part of an expression may be further from 0 than this. A constraint on a few such parts still fits 64 bits."""

_COMPARISONS = {
    "==": (operator.eq, operator.ne), "!=": (operator.ne, operator.eq),
    "<": (operator.lt, operator.ge), "<=": (operator.le, operator.gt),
    ">": (operator.gt, operator.le), ">=": (operator.ge, operator.lt),
}  # fmt: skip
"""Each comparison, and its opposite."""


def span(term: Term, sizes: Sequence[int], detail: int = 0) -> tuple[int, int]:
    """A least and a greatest value for the term, whatever the levels. In jugs of 3 and 5, `a - b` spans -5 to 3.

    Raises InputError if any part of the term can pass MAX_VALUE, or divides by a number that is not positive.
    """
    spans = [span(operand, sizes, detail) for operand in term.operands]
    lows, highs = [low for low, _ in spans], [high for _, high in spans]
    if term.operator in ("//", "%") and lows[1] <= 0:
        raise InputError(f"in {quoted(term.text)}, the right side of {term.operator} must be positive, not {lows[1]}")
    match term.operator:
        case "number":
            ends = [term.value]
        case "detail":
            ends = [detail]
        case "size":
            ends = [sizes[term.value]]
        case "level":
            ends = [0, sizes[term.value]]
        case "+":
            ends = [sum(lows), sum(highs)]
        case "-":
            ends = [lows[0] - highs[1], highs[0] - lows[1]]
        case "*":
            ends = [left * right for left in spans[0] for right in spans[1]]
        case "//":
            ends = [end // lows[1] for end in spans[0]]
        case "%":
            ends = [lows[0] % lows[1]] if lows[0] == highs[0] else [0, lows[1] - 1]
        case "min":
            ends = [min(lows), min(highs)]
        case "max":
            ends = [max(lows), max(highs)]
        case _:
            ends = [False, True]
    if max(map(abs, ends)) > MAX_VALUE:
        raise InputError(f"{quoted(term.text)} can be too large; the limit for every part of an expression is 10^17")
    return min(ends), max(ends)


class Translation:
    """States expressions in a CpModel, given the variables for the levels of the jugs that they speak of.

    Each variable that it adds is only defined, never limited, so these constraints rule out no state.
    """

    def __init__(
        self, model: Any, levels: Sequence[Any], sizes: Sequence[int], detail: int = 0, label: str = ""
    ) -> None:
        """`label` says in an export which move or time a variable belongs to, as in "@3"."""
        self._model, self._levels, self._sizes, self._detail, self._label = model, levels, sizes, detail, label

    def number(self, term: Term) -> Any:
        """A linear expression that equals the term, or a plain int if the term has only one value."""
        model, (low, high) = self._model, self._span(term)
        if low == high:
            return low
        match term.operator, list(map(self.number, term.operands)):
            case "level", _:
                return self._levels[term.value]
            case "+", [left, right]:
                return left + right
            case "-", [left, right]:
                return left - right
            case "*", [left, right]:
                return left * right
            case "//" | "%", [dividend, divisor]:
                # CP-SAT's own division rounds -7 / 2 toward zero, to -3. This gives Python's -4, with a remainder of 1.
                least, most = self._span(term.operands[0])
                quotient = self._integer(least // divisor, most // divisor, f"the quotient in {term.text}")
                remainder = self._integer(0, divisor - 1, f"the remainder in {term.text}")
                model.add(dividend == divisor * quotient + remainder)
                return quotient if term.operator == "//" else remainder
            case name, operands:
                extreme = self._integer(low, high, term.text)
                (model.add_min_equality if name == "min" else model.add_max_equality)(extreme, operands)
                return extreme

    def literal(self, condition: Term) -> Any:
        """A literal that is true exactly when the condition holds."""
        model, name = self._model, condition.operator
        if name == "not":
            return ~self.literal(condition.operands[0])
        holds = model.new_bool_var(f"{condition.text} {self._label}")
        if name in _COMPARISONS:
            left, right = map(self.number, condition.operands)
            compare, opposite = _COMPARISONS[name]
            if isinstance(left, int) and isinstance(right, int):
                model.add_bool_or([holds if compare(left, right) else ~holds])
            else:
                model.add(compare(left, right)).only_enforce_if(holds)
                model.add(opposite(left, right)).only_enforce_if(~holds)
        else:
            parts = list(map(self.literal, condition.operands))
            every, some = model.add_bool_and, model.add_bool_or
            (every if name == "and" else some)(parts).only_enforce_if(holds)
            (some if name == "and" else every)([~part for part in parts]).only_enforce_if(~holds)
        return holds

    def _span(self, term: Term) -> tuple[int, int]:
        return span(term, self._sizes, self._detail)

    def _integer(self, low: int, high: int, name: str) -> Any:
        """An unknown from `low` to `high`. Its variable starts at 0, so a multiple of it is no larger than its span."""
        name = f"{name}, less {low}," if low else name
        return low if low == high else self._model.new_int_var(0, high - low, f"{name} {self._label}") + low

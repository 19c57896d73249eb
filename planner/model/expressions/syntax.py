"""Read an expression such as `b + a - m` or `A == B and A > 0` into a tree, and refuse whatever is not allowed."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral

from jugplan.model.errors import InputError, expected, quoted

MAX_LENGTH = 1000
MAX_DEPTH = 100

_ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "//", ast.Mod: "%"}
_COMPARISONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_CONDITIONS = {*_COMPARISONS.values(), "and", "or", "not"}
_ALLOWED = "use whole numbers, + - * // %, min(a, b), max(a, b), size(jug), comparisons such as ==, and, or, not"


@dataclass(frozen=True, eq=False)
class Term:
    """One part of an expression. In `2 * b`, the operator is "*", and the operands are a "number" and a "level".

    The other operators with no operands are "size", for a jug's capacity, and "detail", for a move's detail.
    """

    operator: str
    operands: tuple["Term", ...] = ()
    value: int = 0
    """For a "number", the number. For a "level" or a "size", which of the move's or the goal's jugs, counted from 0."""
    text: str = ""
    """This part as the user wrote it."""

    @property
    def depends_on_level(self) -> bool:
        return self.operator == "level" or any(operand.depends_on_level for operand in self.operands)


Names = Callable[[str], Term]
"""Gives the "level" or "detail" that a name in an expression stands for, or raises InputError."""


def parse(given: object, key: str, names: Names, *, condition: bool = False) -> Term:
    """The tree of a number or, with `condition`, of something that is true or false. Errors begin with `key`."""
    if isinstance(given, bool) or not isinstance(given, str | Integral):
        raise expected(key, 'a condition such as "a > 0"' if condition else "a whole number or an expression", given)
    text = " ".join(given.split()) if isinstance(given, str) else quoted(given).strip("'")
    try:
        if len(text) > MAX_LENGTH:
            raise InputError(f"an expression may have at most {MAX_LENGTH:,} characters")
        if "#" in text:  # Python would drop the rest as a comment, even what stood on later lines.
            raise InputError(f"'#' is not allowed; {_ALLOWED}")
        return _Reader(text, names).read(ast.parse(text, mode="eval").body, 0, condition=condition)
    except InputError as error:
        raise InputError(f"{key}: {error}") from None
    except (RecursionError, MemoryError):
        raise InputError(f"{key}: an expression may be nested at most {MAX_DEPTH} deep") from None
    except (SyntaxError, ValueError):
        raise InputError(f"{key}: cannot read {quoted(text)}; {_ALLOWED}") from None


class _Reader:
    """Turns Python's own syntax tree into Terms. A kind of node that it does not list is refused."""

    def __init__(self, text: str, names: Names) -> None:
        self._bytes, self._names = text.encode(), names

    def read(self, node: ast.expr, depth: int, *, condition: bool = False) -> Term:
        if depth > MAX_DEPTH:
            raise RecursionError
        text = self._bytes[node.col_offset : node.end_col_offset].decode()
        term = self._term(node, text, depth + 1)
        if condition and term.operator not in _CONDITIONS:
            raise InputError(f"{quoted(text)} is a number, but a condition is needed here; compare it, as with == or >")
        if not condition and term.operator in _CONDITIONS:
            raise InputError(f"{quoted(text)} is a condition, but a number is needed here")
        return term

    def _term(self, node: ast.expr, text: str, depth: int) -> Term:
        def applied(operator: str, *operands: ast.expr, condition: bool = False) -> Term:
            return Term(operator, tuple(self.read(each, depth, condition=condition) for each in operands), text=text)

        match node:
            case ast.Constant(value=int(number)) if not isinstance(number, bool):
                return Term("number", value=number, text=text)
            case ast.Name(id=name):
                return self._names(name)
            case ast.Call(ast.Name(id="size"), [ast.Name(id=name)], []) if self._names(name).operator == "level":
                return Term("size", value=self._names(name).value, text=text)
            case ast.Call(ast.Name(id="min" | "max" as function), [_, _, *_] as arguments, []):
                return applied(function, *arguments)
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                operands = Term("number"), self.read(operand, depth)
                return Term("-" if isinstance(sign, ast.USub) else "+", operands, text=text)
            case ast.BinOp(left, operator, right) if type(operator) in _ARITHMETIC:
                return _linear(applied(_ARITHMETIC[type(operator)], left, right))
            case ast.Compare(first, signs, others) if all(type(sign) in _COMPARISONS for sign in signs):
                numbers = pairwise(self.read(number, depth) for number in [first, *others])
                parts = [_compared(_COMPARISONS[type(sign)], *pair) for sign, pair in zip(signs, numbers, strict=True)]
                return parts[0] if len(parts) == 1 else Term("and", tuple(parts), text=text)  # As in `1 < a < 5`.
            case ast.BoolOp(operator, operands):
                return applied("and" if isinstance(operator, ast.And) else "or", *operands, condition=True)
            case ast.UnaryOp(ast.Not(), operand):
                return applied("not", operand, condition=True)
        raise InputError(f"{quoted(text)} is not allowed; {_ALLOWED}")


def _compared(sign: str, left: Term, right: Term) -> Term:
    return Term(sign, (left, right), text=f"{left.text} {sign} {right.text}")


def _linear(term: Term) -> Term:
    """Refuse `a * b` and `a // b` for two levels, so that the solver's constraints stay linear."""
    left, right = term.operands
    if term.operator == "*" and left.depends_on_level and right.depends_on_level:
        raise InputError(f"in {quoted(term.text)}, one side of * must not depend on a level")
    if term.operator in ("//", "%") and right.depends_on_level:
        raise InputError(f"in {quoted(term.text)}, the right side of {term.operator} must not depend on a level")
    return term

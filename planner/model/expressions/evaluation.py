"""The reference's side: work out an expression for one state, or for numpy arrays that hold many states."""

import operator
from collections.abc import Callable
from functools import lru_cache, reduce
from typing import Any

from jugplan.model.expressions.syntax import Term

Function = Callable[[Any, Any, Any], Any]
"""Takes the levels of the jugs that an expression speaks of, their capacities, and the move's detail."""

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "//": operator.floordiv, "%": operator.mod,
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "and": operator.and_, "or": operator.or_, "min": min, "max": max,
}  # fmt: skip


@lru_cache(maxsize=4096)
def function_of(term: Term, on_arrays: bool = False) -> Function:
    """The expression as a function, which is several times quicker than walking the tree for each state."""
    operators = _OPERATORS
    if on_arrays:
        import numpy as np

        operators = operators | {"min": np.minimum, "max": np.maximum}

    def built(part: Term) -> Function:
        value, operands = part.value, list(map(built, part.operands))
        match part.operator, operands:
            case "number", _:
                return lambda levels, sizes, detail: value
            case "level", _:
                return lambda levels, sizes, detail: levels[value]
            case "size", _:
                return lambda levels, sizes, detail: sizes[value]
            case "detail", _:
                return lambda levels, sizes, detail: detail
            case "not", [negated]:  # Unlike `not`, this works on arrays too.
                return lambda levels, sizes, detail: negated(levels, sizes, detail) ^ True
            case name, [left, right]:
                apply = operators[name]
                return lambda levels, sizes, detail: apply(left(levels, sizes, detail), right(levels, sizes, detail))
        apply = operators[part.operator]
        return lambda levels, sizes, detail: reduce(apply, [each(levels, sizes, detail) for each in operands])

    return built(term)

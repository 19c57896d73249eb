"""A CP-SAT model as a person would write it."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from google.protobuf import text_format
from ortools.sat import cp_model_pb2
from ortools.sat.python import cp_model

from jugplan.backends.text import Text, clause_text, literal_text, namer


def model_text(model: cp_model.CpModel, names: Iterable[tuple[Any, str]]) -> Text:
    proto = text_format.Parse(str(model.proto), cp_model_pb2.CpModelProto())
    labels = {index + 1: variable.name for index, variable in enumerate(proto.variables) if variable.name}
    signed = namer(labels, [(_dimacs(literal.index), name) for literal, name in names])

    def literals(indexes: Iterable[int]) -> list[str]:
        return [literal_text(signed(_dimacs(index))) for index in indexes]

    def total(terms: Iterable[tuple[int, int]], constant: int = 0) -> str:
        parts = [("" if factor == 1 else f"{factor} * ") + literals([index])[0] for index, factor in terms]
        return " + ".join([*parts, str(constant)] if constant or not parts else parts).replace("+ -", "- ")

    def linear(terms: list[tuple[int, int]], domain: Sequence[int]) -> str:
        if all(factor < 0 for _, factor in terms):
            terms, domain = [(index, -factor) for index, factor in terms], [-end for end in reversed(domain)]
        left, right = [term for term in terms if term[1] > 0], [(i, -factor) for i, factor in terms if factor < 0]
        ends = [None if abs(end) >= cp_model.INT_MAX - 1 else end for end in domain]
        match ends:
            case [int(low), high] if low == high:
                return f"{total(left)} = {total(right, low)}"
            case [None, int(high)]:
                return f"{total(left)} <= {total(right, high)}"
            case [int(low), None]:
                return f"{total(left)} >= {total(right, low)}"
            case [None, int(low), int(high), None] if high == low + 2:
                return f"{total(left)} != {total(right, low + 1)}"
        return f"{total(terms)} in {_ranges(domain)}"

    def constraint(stated: Any) -> str:
        kind, conditions = stated.WhichOneof("constraint"), stated.enforcement_literal
        body = getattr(stated, kind)
        match kind:
            case "bool_or":
                return clause_text(signed(_dimacs(index)) for index in [*(~i for i in conditions), *body.literals])
            case "bool_and":
                words = " and ".join(literals(body.literals)) or "true"
            case "exactly_one" | "at_most_one":
                words = f"{kind.replace('_', ' ')} of {', '.join(literals(body.literals))}"
            case "linear" if not body.vars:  # It is a comparison of two constants, such as 0 = 0.
                holds = any(low <= 0 <= high for low, high in zip(body.domain[::2], body.domain[1::2], strict=True))
                return "" if holds else clause_text(signed(_dimacs(~index)) for index in conditions)
            case "linear":
                words = linear(list(zip(body.vars, body.coeffs, strict=True)), body.domain)
            case "lin_max":
                target, *terms = (
                    total(zip(t.vars, t.coeffs, strict=True), t.offset) for t in [body.target, *body.exprs]
                )
                words = f"{target} = max({', '.join(terms)})"
            case "table":
                columns = [total(zip(term.vars, term.coeffs, strict=True), term.offset) for term in body.exprs]
                rows = [tuple(body.values[at : at + len(columns)]) for at in range(0, len(body.values), len(columns))]
                words = f"({', '.join(columns)}) is {'none' if body.negated else 'one'} of {str(rows)[1:-1]}"
            case _:  # Any other kind keeps CP-SAT's own notation, with names in place of the variables' numbers.
                words = f"{kind}({text_format.MessageToString(body, as_one_line=True)})"
                words = re.sub(r"\b(?:vars|literals): (-?\d+)", lambda found: literals([int(found[1])])[0], words)
        return " -> ".join(filter(None, [" and ".join(literals(conditions)), words]))

    variables = [
        f"{signed(index + 1)[0]}: {_ranges(variable.domain)}" for index, variable in enumerate(proto.variables)
    ]
    return Text(variables[1:], map(constraint, proto.constraints), lambda literal: signed(_dimacs(literal.index)))


def _dimacs(index: int) -> int:
    """CP-SAT counts variables from 0, and negates i as -i - 1."""
    return index + 1 if index >= 0 else index


def _ranges(domain: Sequence[int]) -> str:
    return " or ".join(f"{low}..{high}" for low, high in zip(domain[::2], domain[1::2], strict=True))

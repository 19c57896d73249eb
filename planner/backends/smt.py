"""The SMT back end, on Z3. A literal is any Boolean term."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from operator import sub
from typing import Any

import msgspec
import z3

from jugplan.backends import SMT
from jugplan.backends.builder import Builder
from jugplan.backends.text import Signed, Text, clause_text
from jugplan.model import InputError, Options
from jugplan.model.errors import quoted, unknown

Term = Any

_KINDS = {z3.Z3_PK_UINT: int, z3.Z3_PK_BOOL: bool, z3.Z3_PK_DOUBLE: float}
_NO_LIMIT = 2**32 - 1
_COUNTERS = (
    ("conflicts", "sat conflicts"),
    ("decisions", "sat decisions"),
    ("propagations", "sat propagations 2ary", "sat propagations nary"),
)
"""Z3's names for each count. Those with "sat" come from the SAT solver that it uses for bit-vectors."""
_INFIX = {"=>": "->", "distinct": "!=", "bvadd": "+", "bvsub": "-", "bvmul": "*"}
_INFIX |= {"bvule": "<=", "bvult": "<", "bvuge": ">=", "bvugt": ">"}
_INFIX |= {same: same for same in ("and", "or", "xor", "=", "+", "-", "*", "<=", "<", ">=", ">", "div", "mod")}


class SmtBuilder(Builder[Term]):
    """One solver sees the formula grow, and keeps what it has learnt from one solve to the next."""

    def __init__(self, options: Options, logic: str = "ALL") -> None:
        """Z3 chooses its method by the SMT-LIB logic, and each method has its own parameters."""
        super().__init__()
        self.true = z3.BoolVal(True)
        self._logic = logic
        self._variables: dict[str, Term] = {}
        self._terms: list[Term] = []
        self._loaded = 0
        self._solver = z3.SolverFor(logic)
        chosen = {key: _parameter(logic, key, text) for key, text in SMT.user_parameters(options).items()}
        self._solver.set(**SMT.parameters, **chosen, random_seed=options.seed)
        self._is_tuned = bool(chosen)

    def takes_parameter(self, key: str) -> bool:
        return key in _parameter_keys(self._solver.param_descrs())

    def boolean(self, label: str = "") -> Term:
        return self.variable(z3.BoolSort(), label)

    def variable(self, sort: Any, label: str = "") -> Term:
        """A new variable of any Z3 sort."""
        name = label.replace("|", "").replace("\\", "")  # SMT-LIB cannot quote these.
        while not name or name in self._variables:  # To Z3, two variables of one name are the same variable.
            name += f"x{len(self._variables)}"
        self._variables[name] = z3.Const(name, sort)
        return self._variables[name]

    def add(self, *terms: Term) -> None:
        """All of these Boolean terms are true."""
        self._terms += map(z3.BoolSort().cast, terms)

    def negated(self, literal: Term) -> Term:
        return literal.arg(0) if z3.is_not(literal) else z3.Not(literal)

    def clause(self, literals: Iterable[Term]) -> None:
        options = list(literals) or [z3.BoolVal(False)]
        self._terms.append(z3.Or(options) if len(options) > 1 else options[0])

    def conjunction(self, literals: Sequence[Term]) -> Term:
        return z3.And(literals) if len(literals) > 1 else self.all_of(literals)

    def _at_most(self, literals: Sequence[Term], count: int) -> None:
        if count != 1:
            self._terms += [z3.AtMost(*literals, count)] if literals else []
            return
        earlier: list[Term] = []  # Plain clauses, unlike Z3's AtMost, can be read by other solvers.
        for before, literal in pairwise(literals):
            earlier = [self.any_of([*earlier, before])]
            self.implies([*earlier, literal], [])

    def prefer(self, literals: Sequence[Term]) -> None:
        """Z3 takes no branching order."""

    def solve(self, assumptions: Sequence[Term] = (), conflicts: int | None = None) -> bool | None:
        solver, limit = self._solver, min(conflicts or _NO_LIMIT, _NO_LIMIT)
        solver.set(max_conflicts=limit)
        before = self._work_so_far()
        answer = _check(solver, self._terms[self._loaded :], assumptions)
        self._loaded = len(self._terms)
        self.conflicts, self.decisions, self.propagations = map(sub, self._work_so_far(), before)
        if answer is None:  # Z3 may hold only a part of the formula now, so the next solve starts afresh.
            solver.reset()
            self._loaded, answer = 0, z3.unknown
        if answer == z3.unsat and self._is_tuned:  # A parameter could be unsound, so this is proved again without any.
            with self._second_proof():
                solver = z3.SolverFor(self._logic)
                solver.set(**SMT.parameters, max_conflicts=limit)
                answer = _check(solver, self._terms, assumptions) or z3.unknown
        self._model = solver.model() if answer == z3.sat else None
        return None if answer == z3.unknown else bool(answer == z3.sat)

    def holds(self, literal: Term) -> bool:
        assert self._model is not None
        return bool(z3.is_true(self._model.eval(literal, model_completion=True)))

    def size(self) -> tuple[int, int]:
        return len(self._variables), len(self._terms)

    def smtlib(self) -> Iterator[str]:
        """The commands of an SMT-LIB 2 script."""
        yield from ["(set-option :produce-models true)", f"(set-logic {self._logic})"]
        yield from (f"(declare-const {term.sexpr()} {term.sort().sexpr()})" for term in self._variables.values())
        yield from (f"(assert {term.sexpr()})" for term in self._terms)
        yield "(check-sat)"

    def _text(self) -> Text:
        variables = (f"[{name}]: {term.sort()}" for name, term in self._variables.items())
        return Text(variables, map(_constraint, self._terms), _signed)

    def _work_so_far(self) -> list[int]:
        """The conflicts, decisions and propagations of all calls. Z3 leaves out a count that is 0."""
        counts = list(self._solver.statistics())
        return [sum(count for key, count in counts if key in keys) for keys in _COUNTERS]


def _check(solver: Any, terms: Sequence[Term], assumptions: Sequence[Term]) -> Any:
    """Add the terms and solve. Returns None if Z3 gives up by raising an error, as it does at some of its limits."""
    try:
        solver.add(terms)
        return solver.check(*assumptions)
    except z3.Z3Exception as error:
        if any(words in str(error) for words in ("exceeded", "canceled", "out of memory")):
            return None
        raise


def _parameter_keys(described: Any) -> list[str]:
    return [described.get_name(at) for at in range(described.size())]


def _parameter(logic: str, key: str, text: str) -> Any:
    """The value in the type that Z3 wants. Z3 refuses some values only when it solves, so each is tried out."""
    solver = z3.SolverFor(logic)
    described = solver.param_descrs()
    if key not in (keys := _parameter_keys(described)):
        raise InputError(f"param: for this encoding's logic, {logic}: {unknown('Z3 parameter', key, keys)}")
    try:
        value: Any = msgspec.convert(text, _KINDS.get(described.get_kind(key), str), strict=False)
        solver.set(key, value)
        _check(solver, [], [z3.Bool("test")])
    except (msgspec.ValidationError, z3.Z3Exception):
        raise InputError(f"param: {quoted(text)} is not a value that Z3 takes for {key}") from None
    return value


def _constraint(term: Term) -> str:
    return clause_text(map(_signed, term.children())) if z3.is_or(term) else _infix(term, outermost=True)


def _signed(literal: Term) -> Signed:
    return (_infix(literal.arg(0)), False) if z3.is_not(literal) else (_infix(literal), True)


def _infix(term: Term, outermost: bool = False) -> str:
    if not z3.is_app(term):
        return " ".join(term.sexpr().split())
    if z3.is_const(term):
        return f"[{term.decl().name()}]" if term.decl().kind() == z3.Z3_OP_UNINTERPRETED else str(term).lower()
    operator = term.decl().name()
    is_relation = z3.is_bool(term) and not z3.is_bool(term.arg(0))
    parts = [_infix(child, outermost=is_relation) for child in term.children()]
    if operator not in _INFIX or len(parts) < 2:
        return (
            f"not {parts[0]}" if operator == "not" else f"{operator}({', '.join([*map(str, term.params()), *parts])})"
        )
    text = f" {_INFIX[operator]} ".join(parts)
    return text if outermost else f"({text})"

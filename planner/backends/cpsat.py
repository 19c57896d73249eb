"""The CP-SAT back end."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import product
from operator import invert
from typing import Any

from ortools.sat.python import cp_model

from jugplan.backends import CPSAT
from jugplan.backends.builder import Builder
from jugplan.backends.text import Text
from jugplan.model import Fault, InputError, Options
from jugplan.model.errors import quoted, unknown

Literal = Any  # A Boolean IntVar, or its negation, whose type ortools does not export.

_MOST_TRUSTED_WORKERS = 8


class _Model(cp_model.CpModel):
    """A CpModel that is quick to make and to free.

    ortools 9.15 gives each new model its own copies of 60 methods under their old names, such as `AddBoolOr`. That
    takes about as long as solving a small model, so here it waits until a plug-in asks for one of those names.
    """

    def _add_pre_pep8_methods(self) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        if name[:1].isupper():
            super()._add_pre_pep8_methods()
        return self.__getattribute__(name)

    def clone(self) -> "_Model":
        copy = _Model()
        copy.proto.copy_from(self.proto)
        copy.rebuild_constant_map()
        return copy


class CpSatBuilder(Builder[Literal]):
    """CP-SAT is not incremental: the model is kept, but each solve starts afresh."""

    def __init__(self, options: Options) -> None:
        super().__init__()
        self.model: cp_model.CpModel = _Model()
        self.true = self.boolean("true")
        self.clause([self.true])
        self._chosen = CPSAT.user_parameters(options)
        self.solver = _new_solver(options.threads, options.seed, self._chosen)
        """The one that gave the last answer."""
        self._solvers = [self.solver]
        # CP-SAT 9.15 has called feasible models infeasible with presolve (or-tools issue 5274), with ten or more
        # workers (issue 5295), and under other parameters. So what it proves with any of those is proved again.
        if self._chosen or options.threads > _MOST_TRUSTED_WORKERS:
            self._solvers.append(_new_solver(min(options.threads, _MOST_TRUSTED_WORKERS), options.seed, {}))

    def takes_parameter(self, key: str) -> bool:
        from ortools.sat.sat_parameters_pb2 import SatParameters

        return key in SatParameters.DESCRIPTOR.fields_by_name

    def boolean(self, label: str = "") -> Literal:
        return self.model.new_bool_var(label)

    def negated(self, literal: Literal) -> Literal:
        return ~literal

    def clause(self, literals: Iterable[Literal]) -> None:
        self.model.add_bool_or(list(literals))

    def _exactly_one(self, literals: Sequence[Literal]) -> None:
        self.model.add_exactly_one(literals)

    def _at_most(self, literals: Sequence[Literal], count: int) -> None:
        self.model.add(cp_model.LinearExpr.sum(literals) <= count)

    def implies(self, premises: Iterable[Literal], options: Iterable[Literal]) -> None:
        self.model.add_bool_or(*map(invert, premises), *options)  # Most of a model is built here, so it is direct.

    def prefer(self, literals: Sequence[Literal]) -> None:
        self.model.add_decision_strategy(literals, cp_model.CHOOSE_FIRST, cp_model.SELECT_MAX_VALUE)
        self.tune(search_branching=self.solver.parameters.FIXED_SEARCH, num_workers=1)

    def branch_first(self, integers: Sequence[cp_model.IntVar]) -> None:
        """Advice, which changes no answer: settle these integers in this order, before anything else."""
        self.model.add_decision_strategy(integers, cp_model.CHOOSE_FIRST, cp_model.SELECT_LOWER_HALF)
        self.tune(search_branching=self.solver.parameters.PARTIAL_FIXED_SEARCH)

    def tune(self, **parameters: Any) -> None:
        """Set parameters that suit this model, except those that the user has chosen."""
        for solver, (key, value) in product(self._solvers, parameters.items()):
            if solver is not self._solvers[0] or key not in self._chosen:
                setattr(solver.parameters, key, value)

    @contextmanager
    def scratch(self) -> Iterator[cp_model.CpModel]:
        """Whatever is added to the model in this block is forgotten at its end."""
        kept, self.model = self.model, self.model.clone()
        try:
            yield self.model
        finally:
            self.model = kept

    def solve(self, assumptions: Sequence[Literal] = (), conflicts: int | None = None) -> bool | None:
        model = self.model
        if assumptions:  # They become facts in a copy of the model, so that the solver can simplify with them.
            model = model.clone()
            model.add_bool_and(assumptions)
        answer = self._ask(self._solvers[0], model, conflicts)
        work = self.solver.response_proto
        self.conflicts, self.decisions = work.num_conflicts, work.num_branches
        self.propagations = work.num_binary_propagations + work.num_integer_propagations
        self.deterministic_time = work.deterministic_time
        rules_something_out = answer is False or (answer and model.has_objective())
        if rules_something_out and len(self._solvers) > 1:
            with self._second_proof():
                answer = self._ask(self._solvers[1], model, conflicts)
        return answer

    def _ask(self, solver: cp_model.CpSolver, model: cp_model.CpModel, conflicts: int | None) -> bool | None:
        self.solver = solver
        solver.parameters.max_number_of_conflicts = 2**63 - 1 if conflicts is None else conflicts
        status = solver.solve(model)
        if status == cp_model.MODEL_INVALID:
            raise Fault(f"CP-SAT refused the model: {model.validate().partition(chr(10))[0]}")
        # FEASIBLE counts as undecided, because a cheaper solution may exist at this horizon.
        return True if status == cp_model.OPTIMAL else False if status == cp_model.INFEASIBLE else None

    def holds(self, literal: Literal) -> bool:
        return self.solver.boolean_value(literal)

    def value(self, expression: Any) -> int:
        return self.solver.value(expression)

    def size(self) -> tuple[int, int]:
        return len(self.model.proto.variables), len(self.model.proto.constraints)

    def _text(self) -> Text:
        from jugplan.backends.cpsat_text import model_text

        return model_text(self.model, self._names)


def _new_solver(workers: int, seed: int, chosen: Mapping[str, str]) -> cp_model.CpSolver:
    solver = cp_model.CpSolver()
    for key, value in {**CPSAT.parameters, "num_workers": workers, "random_seed": seed}.items():
        setattr(solver.parameters, key, value)
    solver.parameters.merge_text_format(" ".join(map(":".join, CPSAT.seeded.items())) if seed else "")
    for key, text in chosen.items():
        solver.parameters.merge_text_format(_parameter(key, text))
    if chosen and solver.solve(cp_model.CpModel()) == cp_model.MODEL_INVALID:
        raise InputError(f"param: CP-SAT refuses these parameters: {solver.solution_info()}")
    return solver


def _parameter(key: str, text: str) -> str:
    """One parameter in protobuf's text format. It is parsed here first, since the solver would only log an error."""
    from google.protobuf import text_format
    from ortools.sat.sat_parameters_pb2 import SatParameters

    fields = SatParameters.DESCRIPTOR.fields_by_name
    if key not in fields:
        raise InputError(f"param: {unknown('CP-SAT parameter', key, fields)}")
    is_bare_text = fields[key].type == fields[key].TYPE_STRING and not text.startswith(("[", '"'))
    parsed = SatParameters()
    with suppress(text_format.ParseError):
        text_format.Parse(f'{key}: "{text}"' if is_bare_text else f"{key}: {text}", parsed)
        if [field.name for field, _ in parsed.ListFields()] == [key]:
            return str(parsed)
    raise InputError(f"param: {quoted(text)} is not a value that CP-SAT takes for {key}")

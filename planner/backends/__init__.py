"""The solver libraries, and what each can do. Importing this imports none of them."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

from jugplan.backends.builder import Builder
from jugplan.model import InputError, Options
from jugplan.model.options import key_values


@dataclass(frozen=True, kw_only=True, eq=False)
class Backend:
    library: str
    """The distribution that holds the solver."""
    builder: str
    """Where its Builder is, as `module:Class`."""
    exports: tuple[str, ...]
    """The formats in which a formula can be written."""
    settings: tuple[str, ...]
    """The fields of Options that this back end uses, and some others do not."""
    extra: str | None = None
    """The extra of jugplan that installs the library, unless it is always there."""
    integers: bool = False
    """Whether levels are 64-bit integers, so that the core can add linear constraints to `builder.model`."""
    parameters: Mapping[str, bool | int] = field(default_factory=dict)
    """The solver's parameters that jugplan changes from their defaults."""
    seeded: Mapping[str, str] = field(default_factory=dict)
    """The parameters without which the solver would ignore its seed. They are set for every seed but 0."""
    reserved: Mapping[str, str] = field(default_factory=dict)
    """The parameters that a user may not set, each with the reason."""

    @property
    def is_loaded(self) -> bool:
        return self.builder.partition(":")[0] in sys.modules

    def load(self) -> Callable[..., Builder[Any]]:
        """Import the library. Call the result with Options to start a formula."""
        try:
            builder: Callable[..., Builder[Any]] = resolve_name(self.builder)
        except ModuleNotFoundError:
            if not self.extra:
                raise
            raise InputError(f"encoding: {self.library} is not installed; install jugplan[{self.extra}]") from None
        return builder

    def user_parameters(self, options: Options) -> dict[str, str]:
        chosen = key_values("param", options.params)
        if chosen and "params" not in self.settings:
            raise InputError("param: only the CP-SAT and SMT encodings take solver parameters")
        for key in sorted(chosen.keys() & self.reserved):
            raise InputError(f"param: {key} cannot be set; {self.reserved[key]}")
        return chosen

    def parameters_for(self, options: Options) -> dict[str, str]:
        """Every parameter that differs from the solver's default in a run with these options."""
        own = {key: str(value).lower() for key, value in self.parameters.items()}
        return {**own, **(self.seeded if options.seed else {}), **self.user_parameters(options)}


LARGEST_CPSAT_SUM = 2**62 - 1
"""CP-SAT refuses a constraint whose terms can add up to more than this. Its Python layer lets a product past 64 bits
wrap without a word, so a model's numbers must be checked against this limit before they are handed over."""
LARGEST_CPSAT_RANGES = 2**63 - 2**56
"""The ranges of all a CP-SAT model's variables must add up to less than 2^63. This leaves room for the small ones."""
_SET_BY_STRATEGY = "the horizon strategy sets it for each call"
_HANDLES_CTRL_C = "jugplan handles Ctrl-C itself"

CPSAT = Backend(
    library="ortools",
    builder="jugplan.backends.cpsat:CpSatBuilder",
    exports=("cpsat", "text"),
    settings=("threads", "params"),
    integers=True,
    parameters={
        "catch_sigint_signal": False,  # CP-SAT would take over the handler for Ctrl-C, and never give it back.
        "absolute_gap_limit": 0,  # The gap is measured in floats, in which close costs above 2^53 look equal.
        # A step model is a chain of conditional equations. On it, these techniques cost more time than they save.
        "cp_model_presolve": False,
        "cp_model_probing_level": 0,
        "linearization_level": 0,
        "symmetry_level": 0,
        "use_sat_inprocessing": False,
        "use_phase_saving": False,
    },
    # One worker makes no random choice by default, and the `permute_` parameters do nothing without presolve.
    seeded={"preferred_variable_order": "IN_RANDOM_ORDER"},
    reserved={
        "num_workers": "use --threads",
        "num_search_workers": "use --threads",
        "random_seed": "use --seed",
        "max_number_of_conflicts": _SET_BY_STRATEGY,
        "catch_sigint_signal": _HANDLES_CTRL_C,
    },
)
SAT = Backend(
    library="python-sat",
    builder="jugplan.backends.sat:SatBuilder",
    exports=("dimacs", "text"),
    settings=("sat_solver", "at_most_one"),
)
SMT = Backend(
    library="z3-solver",
    builder="jugplan.backends.smt:SmtBuilder",
    exports=("smtlib", "text"),
    settings=("params",),
    extra="smt",
    parameters={"ctrl_c": False},
    reserved={
        "random_seed": "use --seed",
        "max_conflicts": _SET_BY_STRATEGY,
        "ctrl_c": _HANDLES_CTRL_C,
        "model": "the plan is read from the model",
    },
)

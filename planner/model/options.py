"""How a puzzle is to be solved."""

import os
import re
import sys
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal, TypedDict, get_args

from jugplan.model.budget import Budget
from jugplan.model.errors import InputError, quoted, unknown
from jugplan.model.ranges import check_choice, check_whole

Spec = str | type[Any]
"""A plug-in: an installed name, `FILE.py:Class`, or the class itself."""
CrossCheckMode = Literal["auto", "full", "off"]
Switch = Literal["no-ops", "undo", "order", "symmetry", "structure"]
SatSolver = Literal[
    "cadical153", "cadical195", "cadical300", "glucose4", "glucose42", "kissat404", "maplesat", "mergesat3", "minisat22"
]
AtMostOne = Literal[
    "pairwise", "seqcounter", "ladder", "bitwise", "sortnetwrk", "cardnetwrk", "totalizer", "mtotalizer", "kmtotalizer"
]

ALL_SWITCHES: tuple[Switch, ...] = get_args(Switch)
_WHOLE_NUMBERS = {"memory_limit": (1, 2**40), "max_moves": (0, 10**9), "seed": (0, 2**31 - 1), "threads": (1, 256)}
_A_SPEC = "a name, FILE.py:Class or a class"


@dataclass(frozen=True, kw_only=True)
class Options:
    """The flags of `jugplan solve`, under the same names."""

    time_limit: float = 60.0
    """Seconds for one puzzle, everything included."""
    memory_limit: int = 3500
    """Megabytes of resident memory for all worker processes together."""
    max_moves: int = 5_000_000
    encoding: Spec | None = None
    """How the solver states levels and moves. None is `cpsat`. Naming one also sets `solver_only`."""
    move_encoding: Spec = "direct"
    constraints: Collection[Spec] = ()
    bounds: bool = True
    strategy: Spec = "linear"
    prune: Collection[Switch] = ALL_SWITCHES
    """Switches, or text as for the flag: "all", "none" or "undo,order". Each is used only where it is sound."""
    cross_check: CrossCheckMode = "auto"
    sat_solver: str = "cadical195"
    """One of python-sat's solvers, or the path of a program. It matters only to the SAT encodings."""
    at_most_one: AtMostOne = "seqcounter"
    """This too has python-sat's names."""
    params: Collection[str] = ()
    """Parameters for CP-SAT or Z3, each as "KEY=VALUE". A dict will do too."""
    seed: int = 0
    threads: int = 1

    def __post_init__(self) -> None:
        limit = self.time_limit
        if isinstance(limit, bool) or not isinstance(limit, int | float) or not 0 < limit <= sys.float_info.max:
            raise InputError(f"time_limit: expected a positive number of seconds, got {quoted(limit)}")
        for field, (least, most) in _WHOLE_NUMBERS.items():
            if isinstance(value := getattr(self, field), Integral) and not isinstance(value, bool):
                object.__setattr__(self, field, int(value))  # It may be one of numpy's integers.
            check_whole(field, getattr(self, field), least, most)
        for field, kind, expected in [
            ("bounds", bool, "True or False"),
            ("encoding", str | type | None, _A_SPEC),
            ("move_encoding", str | type, _A_SPEC),
            ("strategy", str | type, _A_SPEC),
            ("sat_solver", str | os.PathLike, "a name or a path"),
            ("prune", Collection, "a list of switches"),
        ]:
            if not isinstance(getattr(self, field), kind):
                raise InputError(f"{field}: expected {expected}, got {quoted(getattr(self, field))}")
        chosen = _switches(self.prune) if isinstance(self.prune, str) else list(self.prune)
        check_choice("cross_check", self.cross_check, CrossCheckMode)
        if not isinstance(self.sat_solver, str):
            object.__setattr__(self, "sat_solver", os.path.abspath(self.sat_solver))
        if not self.sat_solver_is_program and self.sat_solver not in get_args(SatSolver):
            problem = unknown("value", self.sat_solver, get_args(SatSolver))
            raise InputError(f"sat_solver: {problem} (a program needs its path, as in ./solver)")
        check_choice("at_most_one", self.at_most_one, AtMostOne)
        for switch in chosen:
            check_choice("prune", switch, Switch)
        object.__setattr__(self, "prune", tuple(switch for switch in ALL_SWITCHES if switch in chosen))
        object.__setattr__(self, "constraints", _each("constraints", self.constraints, str | type, _A_SPEC))
        given = [f"{k}={v}" for k, v in self.params.items()] if isinstance(self.params, Mapping) else self.params
        params = key_values("param", _each("params", given, str, "KEY=VALUE"))
        object.__setattr__(self, "params", tuple(f"{key}={params[key]}" for key in sorted(params)))

    def budget(self) -> Budget:
        """The limits, counted from now."""
        return Budget(self.time_limit, self.memory_limit)

    @property
    def solver_only(self) -> bool:
        """Whether the plan must come from the solver. A user who names an encoding wants to see its work."""
        return self.encoding is not None

    @property
    def sat_solver_is_program(self) -> bool:
        return bool(os.path.dirname(self.sat_solver))


class OptionKeywords(TypedDict, total=False):
    """The fields of Options as keywords, so that a type checker knows what `solve(puzzle, time_limit=5)` accepts."""

    time_limit: float
    memory_limit: int
    max_moves: int
    encoding: Spec | None
    move_encoding: Spec
    constraints: Spec | Collection[Spec]
    bounds: bool
    strategy: Spec
    prune: str | Collection[Switch]
    cross_check: CrossCheckMode
    sat_solver: str | os.PathLike[str]
    at_most_one: AtMostOne
    params: Collection[str] | Mapping[str, object]
    seed: int
    threads: int


def key_values(field: str, settings: Iterable[str]) -> dict[str, str]:
    """Settings that are written as KEY=VALUE."""
    values: dict[str, str] = {}
    for setting in settings:
        key, _, value = (part.strip() for part in setting.partition("="))
        if not key or not value:
            raise InputError(f"{field}: expected KEY=VALUE, got {quoted(setting)}")
        if values.setdefault(key, value) != value:
            raise InputError(f"{field}: {quoted(key)} is given two different values")
    return values


def _each(field: str, given: Any, kind: Any, expected: str) -> tuple[Any, ...]:
    """One value or several, as a tuple."""
    values = list(given) if isinstance(given, Collection) and not isinstance(given, kind) else [given]
    for value in values:
        if not isinstance(value, kind):
            raise InputError(f"{field}: expected {expected}, got {quoted(value)}")
    return tuple(values)


def _switches(text: str) -> list[str]:
    words = re.findall(r"[^\s,()\[\]]+", text.lower())
    return list(ALL_SWITCHES) if words == ["all"] else [] if words == ["none"] else words

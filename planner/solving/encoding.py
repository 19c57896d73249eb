"""The Encoding interface: how a level is represented, and what one step means."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, wraps
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

from jugplan.backends import CPSAT, SAT, SMT, Backend
from jugplan.backends.builder import Builder, Lit
from jugplan.model import Options, Task
from jugplan.solving.plugin import Keeps, Plugin

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel

    from jugplan.backends.cpsat import CpSatBuilder
    from jugplan.backends.sat import SatBuilder
    from jugplan.backends.smt import SmtBuilder

Value = TypeVar("Value")
"""What an encoding uses for one jug's level, such as a CP-SAT integer or a list of bits."""


@dataclass(frozen=True, slots=True)
class Level(Generic[Value, Lit]):
    """One jug at one time: the encoding's variables for its level, and literals for whether it is empty or full."""

    capacity: int
    value: Value
    empty: Lit
    full: Lit


class Encoding(Plugin, Generic[Value, Lit]):
    """How a solver represents levels and pours. A subclass writes `level`, `equals`, `unchanged` and `pour`.

    jugplan adds the rest: the choice of move, bans, the goal, and reading the plan from a solution.
    """

    backend: ClassVar[Backend]
    keeps: ClassVar[Keeps] = "every-step"
    when_may_be_list: ClassVar[bool] = False
    """Whether `pour` also accepts a list of literals as `when`, meaning that all of them hold. If not, jugplan adds a
    variable that stands for the whole list."""

    builder: Builder[Lit]
    task: Task

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "pour" in vars(cls):  # A subclass's own `pour` may not accept a list, even if its parent's did.
            cls.when_may_be_list = vars(cls).get("when_may_be_list", False)

    def __init__(self, capacities: Sequence[int], options: Options) -> None:
        """`capacities` holds every capacity that `level` will be asked for."""
        self.capacities = capacities
        self.options = options

    @classmethod
    def new_builder(cls, options: Options) -> Builder[Lit]:
        """Start an empty formula for this encoding's solver. Raises InputError for a --param that it does not take."""
        cls.backend.user_parameters(options)
        return cls.backend.load()(options)

    @classmethod
    def on(cls, builder: Builder[Lit], task: Task, capacities: Sequence[int], options: Options) -> Self:
        """Make an encoding that writes to `builder`.

        `self.builder` and `self.task` are set before `__init__` runs, so that a subclass's `__init__` can use them.
        """
        encoding = cls.__new__(cls)
        encoding.builder, encoding.task = builder, task
        cls.__init__(encoding, capacities, options)
        return encoding

    @abstractmethod
    def level(self, capacity: int, label: str) -> Value:
        """New variables that stand for exactly one amount from 0 to `capacity`."""

    @abstractmethod
    def equals(self, value: Value, capacity: int, amount: int) -> Lit:
        """A literal that is true exactly when the level is `amount`, which is from 0 to `capacity`."""

    @abstractmethod
    def unchanged(self, when: Lit, before: Level[Value, Lit], after: Level[Value, Lit]) -> None:
        """If `when` is true, the two levels of one jug are equal."""

    @abstractmethod
    def pour(
        self,
        when: Lit,
        source: Level[Value, Lit],
        target: Level[Value, Lit],
        source_after: Level[Value, Lit],
        target_after: Level[Value, Lit],
    ) -> None:
        """If `when` is true, water runs until the source is empty or the target full. It may be that no water runs."""

    @classmethod
    def level_size(cls, capacity: int) -> int:
        """About how many constraints one level takes, so that a vast formula is refused at once."""
        return 1

    @classmethod
    def pour_size(cls, source_capacity: int, target_capacity: int) -> int:
        """About how many constraints one pour takes."""
        return 1


class CpSatEncoding(Encoding[Any, Any]):
    """An encoding whose levels are CP-SAT integers. Add constraints to `self.model`."""

    backend = CPSAT
    builder: CpSatBuilder

    @cached_property
    def model(self) -> CpModel:
        return self.builder.model


class SatEncoding(Encoding[Value, int]):
    """An encoding in clauses. Add them to `self.builder`; a literal is an integer, and -x negates x."""

    backend = SAT
    builder: SatBuilder


class SmtEncoding(Encoding[Value, Any]):
    """An encoding in Z3's terms. Add them to `self.builder`; a literal is any Boolean term."""

    backend = SMT
    builder: SmtBuilder
    logic: ClassVar[str] = "ALL"
    """The SMT-LIB logic that the terms stay within."""

    @classmethod
    def new_builder(cls, options: Options) -> Builder[Any]:
        return cls.backend.load()(options, cls.logic)

    @cached_property
    def z3(self) -> Any:
        """The `z3` module. Use this in place of `import z3`, so that the encoding's file loads even without Z3."""
        return import_module("z3")


AnyEncoding = Encoding[Any, Any]


def level_is(encoding: AnyEncoding, level: Level[Any, Any], amount: int) -> Any:
    """A literal that is true exactly when the level is `amount`, which may be out of its range."""
    if amount in (0, level.capacity):
        return level.full if amount else level.empty
    if not 0 < amount < level.capacity:
        return encoding.builder.negated(encoding.builder.true)
    return encoding.equals(level.value, level.capacity, amount)


_Owner = TypeVar("_Owner")
_Operand = TypeVar("_Operand", bound=Hashable)


def shared(method: Callable[[_Owner, _Operand, _Operand], Value]) -> Callable[[_Owner, _Operand, _Operand], Value]:
    """Decorate a method of two values so that (a, b) and (b, a) share one result, which is built only once.

    For example, `pour 0 1` and `pour 1 0` both need the sum of the two levels, and can use the same adder.
    """

    @wraps(method)
    def once(self: _Owner, first: _Operand, second: _Operand) -> Value:
        built: dict[object, Value] = vars(self).setdefault("_shared", {})
        key = method, frozenset([first, second])
        if key not in built:
            built[key] = method(self, first, second)
        return built[key]

    return once

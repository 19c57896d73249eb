"""The Encoding interface: how a level is represented, and what one step means."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from importlib import import_module
from inspect import getattr_static
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, cast

from jugplan.backends import CPSAT, SAT, SMT, Backend
from jugplan.backends.builder import Builder, Lit
from jugplan.model import Options, PluginError, Task
from jugplan.model.assumptions import ANY_GOAL
from jugplan.solving.plugin import Keeps, Plugin, result_of

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel

    from jugplan.backends.cpsat import CpSatBuilder
    from jugplan.backends.sat import SatBuilder
    from jugplan.backends.smt import SmtBuilder
    from jugplan.solving.steps import Step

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

    It can do without `unchanged` and `pour` if it overrides their only callers, `constrain_step` and `sum_equals`.
    jugplan adds the rest: the choice of move, bans, the goal, and reading the plan from a solution.
    """

    backend: ClassVar[Backend]
    keeps: ClassVar[Keeps] = "every-step"
    assumes = ANY_GOAL
    when_may_be_list: ClassVar[bool] = False
    """Whether `pour` also accepts a list of literals as `when`, meaning that all of them hold. If not, jugplan adds a
    variable that stands for the whole list."""

    builder: Builder[Lit]
    task: Task

    def __init_subclass__(cls, **kwargs: Any) -> None:
        # An encoding that drops some plans may be unsound with a user's added moves or a `where` goal. So it is refused
        # for such puzzles, unless it sets `assumes` itself.
        if cls.keeps == "some-best-plan" and "assumes" not in vars(cls):
            cls.assumes = replace(cls.assumes, ordinary_moves=True, ordinary_goal=True)
        super().__init_subclass__(**kwargs)
        # A subclass's own `pour` may not accept a list of literals as its condition, even if its parent's did.
        if "pour" in vars(cls):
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

    def constrain_step(self, step: Step) -> None:
        """Say what each fill, empty and pour of the step does, and that a jug which it does not touch keeps its level.

        `step.conditions` also lists any moves that the user has added. jugplan itself says what those do.
        """
        builder, before, after = self.builder, step.before, step.after
        for move, condition in step.conditions.items():
            source, target = move.source, move.target
            if source is not None and target is not None:
                as_list = self.when_may_be_list and len(condition) > 1
                when: Any = list(condition) if as_list else builder.conjunction(condition)
                self.pour(when, before[source], before[target], after[source], after[target])
            elif source is not None:
                builder.implies(condition, [after[source].empty])
            elif target is not None:
                builder.implies(condition, [after[target].full])
        for jug, touched in enumerate(step.touched):
            self.unchanged(builder.negated(touched), before[jug], after[jug])

    def sum_equals(self, levels: Sequence[Level[Value, Lit]], amount: int, label: str) -> Lit:
        """A literal that is true exactly when the levels add up to `amount`, which is at most their total capacity.

        The default pours a copy of each level into an extra jug, the *gauge*. The gauge holds one more than `amount`,
        so that too much water does not look like just enough. `label` names the time, as in "@3".
        """
        gauge = new_level(self, amount + 1, f"gauge 0 {label}")
        self.builder.clause([gauge.empty])
        for number, level in enumerate(levels):
            spill = new_level(self, level.capacity, f"spill {number} {label}")
            gauge_after = new_level(self, gauge.capacity, f"gauge {number + 1} {label}")
            self.pour(self.builder.true, level, gauge, spill, gauge_after)
            gauge = gauge_after
        return cast(Lit, level_is(self, gauge, amount))

    def unchanged(self, when: Lit, before: Level[Value, Lit], after: Level[Value, Lit]) -> None:
        """If `when` is true, the two levels of one jug are equal."""
        raise PluginError(f"{self.name} calls `unchanged`, perhaps through super(), but does not define it")

    def pour(
        self,
        when: Lit,
        source: Level[Value, Lit],
        target: Level[Value, Lit],
        source_after: Level[Value, Lit],
        target_after: Level[Value, Lit],
    ) -> None:
        """If `when` is true, water runs until the source is empty or the target full. It may be that no water runs."""
        raise PluginError(f"{self.name} calls `pour`, perhaps through super(), but does not define it")

    @classmethod
    def defines(cls, method: str) -> bool:
        """Whether the class has a method of this name other than the default."""
        return getattr_static(cls, method) is not getattr_static(Encoding, method)

    @classmethod
    def level_size(cls, capacity: int) -> int:
        """About how many constraints one level takes, so that a vast formula is refused at once."""
        return 1

    @classmethod
    def pour_size(cls, source_capacity: int, target_capacity: int) -> int:
        """About how many constraints one pour takes."""
        return 1

    @classmethod
    def step_size(cls, task: Task) -> int:
        """About how many constraints `constrain_step` adds."""
        pours = [move for move in task.moves if move.kind == "pour"]
        return sum(cls.pour_size(*(task.capacities[jug] for jug in move.jugs)) for move in pours)

    @classmethod
    def sum_size(cls, capacities: Sequence[int], amount: int) -> int:
        """About how many constraints `sum_equals` adds for levels of these capacities."""
        return sum(cls.level_size(amount + 1) + cls.pour_size(capacity, amount + 1) for capacity in capacities)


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


def new_level(encoding: AnyEncoding, capacity: int, label: str) -> Level[Any, Any]:
    value = result_of(encoding.level, capacity, label)
    empty, full = result_of(encoding.equals, value, capacity, 0), result_of(encoding.equals, value, capacity, capacity)
    named = encoding.builder.named
    return Level(capacity, value, named(empty, f"{label} is empty"), named(full, f"{label} is full"))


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

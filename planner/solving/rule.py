"""A user's own moves: the class to subclass, and the checks on everything that it returns."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice
from numbers import Integral
from pathlib import Path
from typing import Any

from jugplan.model import InputError, Move, PluginError, State
from jugplan.model.errors import described, quoted
from jugplan.model.moves import MAX_ADDED_MOVES
from jugplan.runtime.pickling import Pickled, pickled, unpickled
from jugplan.runtime.watchdog import Overdue, call_within
from jugplan.solving.plugin import Plugin

LOADING_SECONDS = 10
_MOVE_SECONDS = 2


class Rule(Plugin):
    """Subclass this to add moves to the ordinary ones.

    A rule says twice what its moves do: in `apply` for the exhaustive search, and in `constrain` for the solver. A
    mistake in one of the two then shows up as a disagreement.
    """

    def __init__(self, capacities: State) -> None:
        self.capacities, self.jugs = capacities, range(len(capacities))

    @abstractmethod
    def moves(self) -> Iterable[Move]:
        """The new moves for these jugs."""

    @abstractmethod
    def apply(self, move: Move, before: State) -> Mapping[int, int] | None:
        """The new level of each jug that `move` changes, or None if it cannot be made. Search and replay use this."""

    @abstractmethod
    def constrain(self, model: Any, move: Move, before: Sequence[Any], after: Mapping[int, Any]) -> None:
        """For CP-SAT: add what holds if the move is made. `after` has the levels of the move's own jugs."""

    @classmethod
    def for_jugs(cls, capacities: State) -> "CheckedRule":
        return CheckedRule(cls, capacities)


class CheckedRule:
    """Wraps a user's Rule for one set of jugs. An error, hang or bad value in their code becomes a PluginError."""

    data = None

    def __init__(self, plugin: type[Rule], capacities: State) -> None:
        self.plugin, self.name, self._capacities = plugin, plugin.name, capacities
        self._rule: Rule = self._call(LOADING_SECONDS, plugin, capacities)
        self.moves = self._call(LOADING_SECONDS, lambda: tuple(islice(self._rule.moves() or (), MAX_ADDED_MOVES + 1)))
        if len(self.moves) > MAX_ADDED_MOVES:
            raise self._mistake("moves", f"lists more than {MAX_ADDED_MOVES:,} moves")
        for move in self.moves:
            if not isinstance(move, Move) or move.is_ordinary or not set(move.jugs) <= set(range(len(capacities))):
                raise self._mistake("moves", f"lists {quoted(move)}, which is not a RuleMove on jugs of {capacities}")
        if len(set(map(str, self.moves))) < len(self.moves):
            raise self._mistake("moves", "lists two moves that are written alike")

    def for_jugs(self, capacities: State) -> "CheckedRule":
        return self if capacities == self._capacities else CheckedRule(self.plugin, capacities)

    def after(self, state: State, move: Move) -> State:
        """The state that the move leads to; `state` itself if it cannot be made or changes nothing."""
        if (changes := self._call(_MOVE_SECONDS, self._rule.apply, move, state)) is None:
            return state
        if not isinstance(changes, Mapping):
            raise self._mistake("apply", f"must return a dict from jugs to levels, or None, not {quoted(changes)}")
        levels = list(state)
        for jug, level in changes.items():
            if not isinstance(jug, Integral) or jug not in move.jugs:
                raise self._mistake("apply", f"changes jug {jug!r}, which `{move}` does not list")
            if not isinstance(level, Integral) or not 0 <= int(level) <= self._capacities[jug]:
                wrong = f"{level!r}, which is not a whole number from 0 to {self._capacities[jug]}"
                raise self._mistake("apply", f"says that `{move}` from {state} leaves jug {jug} at {wrong}")
            levels[jug] = int(level)
        return state if tuple(levels) == state else tuple(levels)

    def constrain(self, model: Any, when: Sequence[Any], move: Move, before: Sequence[Any], after: Any) -> None:
        """Add the user's constraints for `move` to the model, so that they hold only if all the literals `when` do.

        We attach `when` for the user, since a constraint that lacked it would apply to every other move too.
        """
        first = len(model.proto.constraints)
        self._call(math.inf, self._rule.constrain, model, move, tuple(before), {jug: after[jug] for jug in move.jugs})
        if first == len(model.proto.constraints):
            raise self._mistake("constrain", f"adds no constraint to the model for `{move}`")
        for at in range(first, len(model.proto.constraints)):
            model.proto.constraints[at].enforcement_literal.extend([literal.index for literal in when])

    def _call(self, seconds: float, function: Callable[..., Any], *arguments: object) -> Any:
        try:
            return call_within(seconds, function, *arguments)
        except (InputError, MemoryError):
            raise
        except (Exception, SystemExit, Overdue) as error:
            raise PluginError(described(error, [Path(self.plugin.apply.__code__.co_filename)])) from None

    def _mistake(self, method: str, problem: str) -> PluginError:
        code = getattr(self.plugin, method).__code__
        return PluginError(f"{self.name}.{method} at {code.co_filename}:{code.co_firstlineno} {problem}")

    @cached_property
    def _pickled(self) -> Pickled:
        return pickled(self.plugin, "rule")

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the rule together with its class's code, since a worker process may be unable to import the class."""
        return _restored, (self._pickled, self._capacities)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CheckedRule) and (self.plugin, self._capacities) == (other.plugin, other._capacities)

    def __hash__(self) -> int:
        return hash(self.plugin)

    def __repr__(self) -> str:
        return self.name


def _restored(plugin: Pickled, capacities: State) -> CheckedRule:
    return CheckedRule(unpickled(plugin), capacities)

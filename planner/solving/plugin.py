"""What all kinds of plug-in have in common: a name, parameters, and a promise about the plans that they keep."""

from abc import ABC
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, ClassVar, Literal, Self, TypeVar, get_args

from jugplan.model import InputError, PluginError
from jugplan.model.assumptions import ORDINARY_MOVES, Assumes
from jugplan.model.errors import quoted, unknown
from jugplan.model.options import Spec

Keeps = Literal["every-step", "reachable-states", "some-best-plan"]
"""From the strongest promise to the weakest.

every-step: each move from each state, even one that cannot be reached or that shifts no water.
reachable-states: each sequence of legal moves from the start.
some-best-plan: at least one plan of fewest moves. The last two must also allow idle steps after any that they keep.
"""
PROMISES: tuple[Keeps, ...] = get_args(Keeps)
_Kind = TypeVar("_Kind", bound="Plugin")
_Result = TypeVar("_Result")


class Plugin(ABC):  # noqa: B024
    """A parameter is any public class attribute, added by a subclass, that holds a number, a string or a bool."""

    name: ClassVar[str]
    """What results and reports call it. Unless the class sets it, the class's own name."""
    assumes: ClassVar[Assumes] = ORDINARY_MOVES
    """A subclass is new code, so it does not inherit the claim to be safe under a rule."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        cls.name = vars(cls).get("name", cls.__name__)
        cls.assumes = vars(cls).get("assumes", replace(cls.assumes, ordinary_moves=True))
        if not isinstance(cls.assumes, Assumes):
            raise TypeError("`assumes` must be a jugplan.solving.Assumes")

    @classmethod
    def using(cls, **values: object) -> type[Self]:
        """A subclass with other values for some parameters. A value may be given as text."""
        import msgspec

        core = {key for base in cls.__mro__ if base.__module__.startswith("jugplan.solving") for key in vars(base)}
        public = {key: getattr(cls, key) for key in dir(cls) if not key.startswith("_") and key not in core}
        defaults = {key: value for key, value in public.items() if isinstance(value, int | float | str)}
        chosen = {}
        for key, value in sorted(values.items()):
            if key not in defaults:
                problem = unknown("parameter", key, defaults) if defaults else "it takes no parameters"
                raise InputError(f"{cls.name}: {problem}")
            try:
                chosen[key] = msgspec.convert(value, type(defaults[key]), strict=False)
            except msgspec.ValidationError:
                raise InputError(f"{cls.name}: {key} takes a value like {defaults[key]}, not {quoted(value)}") from None
        name = f"{cls.name}:{','.join(f'{key}={value}' for key, value in chosen.items())}"
        attributes = {**chosen, "name": name, "__module__": cls.__module__, "__doc__": cls.__doc__}
        return type(cls.__name__, (cls,), attributes | {"assumes": cls.assumes}) if chosen else cls


def chosen(spec: Spec, built_in: Iterable[type[_Kind]] = ()) -> type[_Kind]:
    """The class that an option stands for. Any but a built-in one must have been loaded by `plugins` already."""
    return spec if isinstance(spec, type) else {plugin.name: plugin for plugin in built_in}[spec]


def result_of(method: Callable[..., _Result], *arguments: object) -> _Result:
    """Call a plug-in's method. A forgotten `return` is named here, before it can fail somewhere in the core."""
    if (result := method(*arguments)) is None:
        place = f"{method.__code__.co_filename}:{method.__code__.co_firstlineno}"
        raise PluginError(f"{method.__qualname__} at {place} returned nothing")
    return result

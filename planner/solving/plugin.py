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
"""What an encoding or a constraint promises that the solver's formula still allows, from the most to the least.

every-step: each move from each state, even one that cannot be reached or that shifts no water.
reachable-states: each sequence of legal moves from the start, followed by any number of steps that make no move.
some-best-plan: at least one plan of fewest moves. Steps that make no move must be allowed after any moves it keeps.
"""
PROMISES: tuple[Keeps, ...] = get_args(Keeps)
_Kind = TypeVar("_Kind", bound="Plugin")
_Result = TypeVar("_Result")


class Plugin(ABC):  # noqa: B024
    """The base of every class that a user can plug in, such as an encoding or a constraint.

    A subclass's public attributes that hold a number, a string or a bool are its *parameters*, which `using` can set.
    """

    name: ClassVar[str]
    """What results and reports call the plug-in. The default is the name of its class."""
    assumes: ClassVar[Assumes] = ORDINARY_MOVES
    """The puzzles for which the plug-in is sound. To be used when the user has added moves, a class must itself set
    `ordinary_moves=False` here. A subclass does not inherit that, because its new code may not handle such moves."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        cls.name = vars(cls).get("name", cls.__name__)
        cls.assumes = vars(cls).get("assumes", replace(cls.assumes, ordinary_moves=True))
        if not isinstance(cls.assumes, Assumes):
            raise TypeError("`assumes` must be a jugplan.solving.Assumes")

    @classmethod
    def using(cls, **values: object) -> type[Self]:
        """A subclass with other values for some parameters, as in `Radix.using(radix=4)`. The text "4" will do too."""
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
    """The class for an option such as `strategy`, which holds either a class or the name of one in `built_in`.

    `plugins.registry.loaded` has already turned any other name or file into a class.
    """
    return spec if isinstance(spec, type) else {plugin.name: plugin for plugin in built_in}[spec]


def result_of(method: Callable[..., _Result], *arguments: object) -> _Result:
    """Call a plug-in's method. If its author forgot `return`, raise a PluginError that says where it is."""
    if (result := method(*arguments)) is None:
        place = f"{method.__code__.co_filename}:{method.__code__.co_firstlineno}"
        raise PluginError(f"{method.__qualname__} at {place} returned nothing")
    return result

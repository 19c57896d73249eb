"""The kinds of plug-in: which ones are installed, and what a class needs in order to be one."""

import inspect
from functools import cache, lru_cache
from types import FunctionType
from typing import Any, NamedTuple

from jugplan.model.errors import InputError, unknown
from jugplan.model.options import Spec
from jugplan.solving.encoding import Encoding
from jugplan.solving.move_encodings import MOVE_ENCODINGS, MoveEncoding
from jugplan.solving.plugin import PROMISES, Plugin
from jugplan.solving.rule import Rule
from jugplan.solving.steps import Constraint
from jugplan.solving.strategies import STRATEGIES, HorizonStrategy


class Kind(NamedTuple):
    base: type[Plugin]
    entry_points: str
    built_in: tuple[type[Plugin], ...] = ()


KINDS = {
    "encoding": Kind(Encoding, "jugplan.encodings"),
    "move_encoding": Kind(MoveEncoding, "jugplan.move_encodings", MOVE_ENCODINGS),
    "constraint": Kind(Constraint, "jugplan.constraints"),
    "strategy": Kind(HorizonStrategy, "jugplan.strategies", STRATEGIES),
    "rule": Kind(Rule, "jugplan.rules"),
}
_CALLED_BY_DEFAULT = {"constrain_step": ("pour", "unchanged"), "sum_equals": ("pour",)}
"""An encoding that keeps the default for one of these two methods needs the methods that the default calls."""


def installed(kind: str = "encoding") -> list[str]:
    """The names of the plug-ins that come with jugplan or with any other installed package."""
    return [*(plugin.name for plugin in KINDS[kind].built_in), *sorted(entry_points_of(kind))]


def is_installed(encoding: Spec) -> bool:
    return str(getattr(encoding, "name", encoding)).partition(":")[0] in installed()


@cache  # A scan of the installed packages takes as long as solving a small puzzle.
def entry_points_of(kind: str) -> dict[str, str]:
    from importlib.metadata import entry_points

    return {point.name: f"{point.module}:{point.attr or ''}" for point in entry_points(group=KINDS[kind].entry_points)}


def is_a(kind: str, value: object) -> bool:
    return isinstance(value, type) and issubclass(value, KINDS[kind].base)


def checked_class(found: Any, kind: str, spec: str) -> type[Plugin]:
    if not is_a(kind, found):
        raise InputError(f"{kind}: {spec} is not a subclass of jugplan.solving.{KINDS[kind].base.__name__}")
    if inspect.isabstract(found):
        raise InputError(f"{kind}: {spec} lacks {', '.join(sorted(found.__abstractmethods__))}")
    for default, needs in _CALLED_BY_DEFAULT.items() if kind == "encoding" else ():
        if not found.defines(default) and (lacking := [name for name in needs if not found.defines(name)]):
            raise InputError(f"{kind}: {spec} lacks {' and '.join(lacking)}, or else a {default} of its own")
    if kind == "encoding" and not hasattr(found, "backend"):
        raise InputError(f"{kind}: {spec} must subclass SatEncoding, CpSatEncoding or SmtEncoding")
    if getattr(found, "keeps", PROMISES[0]) not in PROMISES:
        raise InputError(f"{kind}: in {spec}, `keeps` has the {unknown('value', str(found.keeps), PROMISES)}")
    optional = [*_CALLED_BY_DEFAULT, "pour", "unchanged"] if kind == "encoding" else []
    for name in [*KINDS[kind].base.__abstractmethods__, *optional]:
        if isinstance(method := inspect.getattr_static(found, name), FunctionType):
            _check_signature(method, getattr(KINDS[kind].base, name), kind)
    plugin: type[Plugin] = found
    return plugin


@lru_cache(maxsize=64)  # Each puzzle of a batch loads its plug-ins again, and reading a signature is slow.
def _check_signature(method: FunctionType, model: FunctionType, kind: str) -> None:
    """A method with the wrong arguments would fail where jugplan calls it, and look like a fault in jugplan."""
    wanted = model.__code__.co_varnames[: model.__code__.co_argcount]
    try:
        inspect.signature(method, follow_wrapped=False).bind(*wanted)
    except TypeError:
        place = f"{method.__code__.co_filename}:{method.__code__.co_firstlineno}"
        raise InputError(f"{kind}: {model.__name__} at {place} must take ({', '.join(wanted)})") from None

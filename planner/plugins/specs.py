"""Read a spec without running any of the user's code.

A spec names a plug-in: it is an installed name, `FILE.py:Class`, or the class itself. Text may end in parameters, as
in `radix.py:Radix:radix=4`.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from jugplan.model import Options
from jugplan.model.errors import InputError, quoted, unknown
from jugplan.model.options import Spec
from jugplan.plugins.kinds import KINDS, checked_class, installed
from jugplan.runtime.pickling import Pickled, pickled

_SPEC = re.compile(r"(?:(?P<file>.*\.py):)?(?P<name>.*?)(?::(?P<parameters>[^:]*=.*))?", re.DOTALL)


def specs(options: Options) -> list[Spec]:
    return [*filter(None, [options.encoding]), options.move_encoding, options.strategy, *options.constraints]


def with_each_spec(options: Options, change: Callable[[Spec, str], Spec]) -> Options:
    return replace(
        options,
        encoding=None if options.encoding is None else change(options.encoding, "encoding"),
        move_encoding=change(options.move_encoding, "move_encoding"),
        strategy=change(options.strategy, "strategy"),
        constraints=[change(spec, "constraint") for spec in options.constraints],
    )


def spec_parts(spec: str) -> tuple[Any, ...]:
    """The file, the name and the parameters."""
    found = _SPEC.fullmatch(spec)
    assert found  # Any text will do for the name.
    return found.groups()


def source_file(spec: Spec | None) -> Path | None:
    """The file of a `FILE.py:Class` spec."""
    file = spec_parts(spec)[0] if type(spec) is str else None
    return Path(file).expanduser() if file else None


def located_spec(spec: Spec, kind: str) -> str:
    if isinstance(spec, type):
        return pickled(checked_class(spec, kind, spec.__name__), kind)
    if isinstance(spec, Pickled):
        return spec
    path, name, _ = spec_parts(spec)
    if file := source_file(spec):
        if not file.is_file():
            raise InputError(f"{kind}: there is no file {quoted(file)}")
        return f"{file.resolve()}{spec.removeprefix(path)}"
    if name.endswith(".py"):
        raise InputError(f"{kind}: name the class too, as in {quoted(f'{name}:My{KINDS[kind].base.__name__}')}")
    if all(name != plugin.name for plugin in KINDS[kind].built_in) and name not in (names := installed(kind)):
        problem = unknown("name", name, names) if names else f"expected FILE.py:Class, got {quoted(name)}"
        raise InputError(f"{kind}: {problem}")
    return spec

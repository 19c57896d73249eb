"""The installed encodings, and what each supports."""

import inspect
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import get_args

from jugplan.model import InputError, ObjectiveName
from jugplan.plugins import kinds, registry


@dataclass(frozen=True, kw_only=True)
class EncodingInfo:
    name: str
    summary: str = ""
    library: str | None = None
    goals: tuple[str, ...] = ()
    objectives: tuple[ObjectiveName, ...] = ()
    exports: tuple[str, ...] = ()
    error: str | None = None
    """Why it could not be loaded."""


def list_encodings() -> tuple[EncodingInfo, ...]:
    """Every installed encoding, by name. One that cannot be loaded is listed with its error."""
    with redirect_stdout(sys.stderr):  # Keep what a package prints on import out of the list.
        return tuple(map(_described, kinds.installed()))


def _described(name: str) -> EncodingInfo:
    try:
        encoding = registry.load(name)
        if encoding.backend.extra:
            encoding.backend.load()
    except InputError as error:
        return EncodingInfo(name=name, error=str(error).removeprefix("encoding: "))
    description = encoding.__doc__ or getattr(inspect.getmodule(encoding), "__doc__", None) or ""
    return EncodingInfo(
        name=name,
        summary=description.strip().partition("\n")[0],
        library=encoding.backend.library,
        goals=("target", "levels", "total", "amounts"),
        objectives=get_args(ObjectiveName) if encoding.backend.integers else ("moves",),
        exports=encoding.backend.exports,
    )

"""Find the user's own files that a plug-in imports, without running any of them."""

import ast
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}


def with_imports(files: Sequence[Path], modules: Iterable[str] = ()) -> list[Path]:
    """The files, and those of the user's modules that they import or that are named, with all that these import.

    The source is read, so an import inside a method counts before it has run. A package counts as a whole.
    """
    folders = [str(file.parent) for file in files[:1]]
    found, seen = list(files), set[str]()

    def add(names: Iterable[str]) -> None:
        for name in sorted({name.partition(".")[0] for name in names} - seen):
            seen.add(name)
            found.extend(_users_files(name, folders))

    add(modules)
    for file in found:  # The list grows as it is read.
        add(_imported_names(file))
    return list(dict.fromkeys(found))


def _imported_names(file: Path) -> list[str]:
    try:
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return []  # If the file is ever loaded, that reports the error.
    plain = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    return plain + [
        node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module and not node.level
    ]


def _users_files(name: str, folders: list[str]) -> list[Path]:
    """The files of a top-level module or package; none if it is Python's, jugplan's or an installed library's."""
    if name in ("", "__main__", "jugplan") or name in sys.stdlib_module_names:
        return []
    spec = None
    with suppress(ValueError):  # A module that was not imported in the usual way has no spec.
        spec = PathFinder.find_spec(name, folders) or find_spec(name)
    if not spec:
        return []
    places = map(Path, spec.submodule_search_locations or ([str(spec.origin)] if spec.has_location else []))
    own = [place for place in places if _LIBRARY_FOLDERS.isdisjoint(place.parts)]
    return [file for place in own for file in [place, *sorted(place.rglob("*.py"))] if file.is_file()]

"""Which files a plug-in comes from, so that no output replaces one of them and an edit to one is noticed."""

import dis
import inspect
import sys
from pathlib import Path

from jugplan.model import Options
from jugplan.plugins.registry import FILE_MODULE, load, origins
from jugplan.plugins.specs import source_file, specs
from jugplan.runtime.pickling import Pickled, defining_modules, own_methods, pickled
from jugplan.solving.plugin import Plugin
from jugplan.solving.rule import Rule


def plugin_files(options: Options) -> tuple[Path, ...]:
    """The users' files that these options run or import, and those beside them, which they may import."""
    from jugplan.plugins.imports import with_imports

    files = [file for spec in specs(options) if (file := source_file(spec))]
    beside = [other for file in files for other in (*with_imports([file]), *sorted(file.parent.glob("*.py")))]
    of_classes = {Path(file) for spec in specs(options) if isinstance(spec, Pickled) for file in spec.files.values()}
    program = [Path(options.sat_solver)] if options.sat_solver_is_program else []
    return *files, *beside, *sorted(of_classes), *program


def source_files(plugin: type[Plugin]) -> list[Path]:
    """The files that define a loaded class and its bases outside the core, and the user's files that they import."""
    from jugplan.plugins.imports import with_imports

    recorded = [file for base in plugin.__mro__ if isinstance(files := origins.get(base), list) for file in files]
    modules = defining_modules(plugin, outside="jugplan.solving")
    names = [name for name in modules if name not in (FILE_MODULE, "__main__")]
    if isinstance(origins.get(plugin), bytes):  # The pickle holds the code, but only names what the code imports.
        methods = own_methods(plugin).values()
        used = [inspect.getmodule(value) for method in methods for value in method.__globals__.values()]
        imported = [op.argval for method in methods for op in dis.Bytecode(method) if op.opname == "IMPORT_NAME"]
        return with_imports([], {*imported, *(module.__name__ for module in used if module)} - {*names})
    files = [Path(file) for name in names if (file := getattr(sys.modules.get(name), "__file__", None))]
    return with_imports([*recorded, *files], names)


def digest(plugin: type[Plugin]) -> str:
    """A short text that changes whenever the loaded class's code or parameters do."""
    pickles = [origin] if isinstance(origin := origins.get(plugin), bytes) else []
    contents = [*pickles, *(file.read_bytes() for file in source_files(plugin))]
    import hashlib

    return hashlib.sha256(b"\0".join([plugin.__qualname__.encode(), plugin.name.encode(), *contents])).hexdigest()[:16]


def rule_digest(rule: type[Rule]) -> str:
    """A class that did not come from a named file is known by its pickle, as it would be in a worker."""
    return digest(rule if rule.__module__ == FILE_MODULE else load(pickled(rule, "rule"), "rule"))

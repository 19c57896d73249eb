"""Find a plug-in of any kind from its spec: an installed name, `FILE.py:Class`, or the class itself.

Text may end in parameters, as in `radix.py:Radix:radix=4`. The parent process only locates a plug-in, and the worker
loads it, so that a user's file never runs where it could hang or crash the command. A rule is the exception,
since the parent needs its moves to read patterns and to replay plans.
"""

import dis
import inspect
import os
import re
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from types import FunctionType, ModuleType
from typing import Any, Literal, NamedTuple, overload
from weakref import WeakKeyDictionary

from jugplan.model import Options
from jugplan.model.errors import InputError, described, quoted, unknown
from jugplan.model.options import Spec, key_values
from jugplan.solving.encoding import AnyEncoding, Encoding
from jugplan.solving.move_encodings import MOVE_ENCODINGS, MoveEncoding
from jugplan.solving.pickling import Pickled, defining_modules, own_methods, pickled, unpickled
from jugplan.solving.plugin import PROMISES, Plugin
from jugplan.solving.rule import LOADING_SECONDS, Rule
from jugplan.solving.steps import Constraint
from jugplan.solving.strategies import STRATEGIES, HorizonStrategy
from jugplan.solving.watchdog import Overdue, call_within

DEFAULT = "cpsat"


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
_SPEC = re.compile(r"(?:(?P<file>.*\.py):)?(?P<name>.*?)(?::(?P<parameters>[^:]*=.*))?", re.DOTALL)
_MODULE = "jugplan_plugin"
_origins: WeakKeyDictionary[type, list[Path] | bytes] = WeakKeyDictionary()
"""For a class that was not simply imported, the files or the pickle that it came from."""


def installed(kind: str = "encoding") -> list[str]:
    """The names of the plug-ins that come with jugplan or with any other installed package."""
    return [*(plugin.name for plugin in KINDS[kind].built_in), *sorted(_entry_points(kind))]


def is_installed(encoding: Spec) -> bool:
    return str(getattr(encoding, "name", encoding)).partition(":")[0] in installed()


def specs(options: Options) -> list[Spec]:
    return [*filter(None, [options.encoding]), options.move_encoding, options.strategy, *options.constraints]


def source_file(spec: Spec | None) -> Path | None:
    """The file of a `FILE.py:Class` spec."""
    file = _parts(spec)[0] if type(spec) is str else None
    return Path(file).expanduser() if file else None


def plugin_files(options: Options) -> tuple[Path, ...]:
    """The users' files that these options run or import, and those beside them, which they may import."""
    from jugplan.plugins.imports import with_imports

    files = [file for spec in specs(options) if (file := source_file(spec))]
    beside = [other for file in files for other in (*with_imports([file]), *sorted(file.parent.glob("*.py")))]
    of_classes = {Path(file) for spec in specs(options) if isinstance(spec, Pickled) for file in spec.files.values()}
    program = [Path(options.sat_solver)] if options.sat_solver_is_program else []
    return *files, *beside, *sorted(of_classes), *program


def located(options: Options) -> Options:
    """The options, checked without running a user's file, in a form that holds in any process and any folder."""
    options = with_each_spec(options, _located)
    if options.sat_solver_is_program:
        program = Path(options.sat_solver).expanduser().absolute()
        if not program.is_file() or not os.access(program, os.X_OK):
            raise InputError(f"sat_solver: there is no program {quoted(options.sat_solver)} that can be run")
        options = replace(options, sat_solver=str(program))
    if options.params and not source_file(options.encoding):
        load(options.encoding).new_builder(options)
    return options


def is_checked_by_loading(options: Options) -> bool:
    """Whether a spec names a file or sets parameters, so that only a worker can tell if it is right."""
    return any(type(spec) is str and ":" in spec for spec in specs(options))


def loaded(options: Options) -> Options:
    """The options with a class in place of each spec, so that each file is run only once."""
    options = with_each_spec(options, load)
    if options.params:
        load(options.encoding).new_builder(options)
    return options


@overload
def load(spec: Spec | None, kind: Literal["encoding"] = "encoding") -> type[AnyEncoding]: ...
@overload
def load(spec: Spec, kind: str) -> Any: ...
def load(spec: Spec | None, kind: str = "encoding") -> Any:
    """The class that `spec` stands for. A file is read afresh each time, so that edits take effect."""
    if isinstance(spec, type):
        return _checked(spec, kind, spec.__name__)
    spec = _located(spec or DEFAULT, kind)
    file, (_, name, parameters) = source_file(spec), _parts(spec)
    origin: list[Path] | bytes = []
    try:
        if isinstance(spec, Pickled):
            names, origin, parameters = {name: unpickled(spec)}, spec.data, None
        elif file:
            names, origin = _run(file)
        else:
            built_in = {plugin.name: plugin for plugin in KINDS[kind].built_in}
            names = {name: built_in.get(name) or resolve_name(_entry_points(kind)[name])}
    except (Exception, SystemExit, Overdue) as error:
        raise InputError(f"{kind}: loading {spec} failed: {described(error, [file] if file else [])}") from error
    if name not in names:
        others = [other for other, value in names.items() if is_a(kind, value) and not inspect.isabstract(value)]
        advice = f"; it defines {', '.join(others)}" if others else ""
        raise InputError(f"{kind}: {file} has no class {quoted(name)}{advice}")
    found = _checked(names[name], kind, spec)
    if origin:
        _origins[found] = origin
    return found.using(**key_values(kind, parameters.split(","))) if parameters else found


def load_rule(spec: Spec) -> type[Rule]:
    rule: type[Rule] = call_within(LOADING_SECONDS, load, spec, "rule")
    return rule


def source_files(plugin: type[Plugin]) -> list[Path]:
    """The files that define a loaded class and its bases outside the core, and the user's files that they import."""
    from jugplan.plugins.imports import with_imports

    recorded = [file for base in plugin.__mro__ if isinstance(files := _origins.get(base), list) for file in files]
    names = [name for name in defining_modules(plugin, outside="jugplan.solving") if name not in (_MODULE, "__main__")]
    if isinstance(_origins.get(plugin), bytes):  # The pickle holds the code, but only names what the code imports.
        methods = own_methods(plugin).values()
        used = [inspect.getmodule(value) for method in methods for value in method.__globals__.values()]
        imported = [op.argval for method in methods for op in dis.Bytecode(method) if op.opname == "IMPORT_NAME"]
        return with_imports([], {*imported, *(module.__name__ for module in used if module)} - {*names})
    files = [Path(file) for name in names if (file := getattr(sys.modules.get(name), "__file__", None))]
    return with_imports([*recorded, *files], names)


def digest(plugin: type[Plugin]) -> str:
    """A short text that changes whenever the loaded class's code or parameters do."""
    pickles = [origin] if isinstance(origin := _origins.get(plugin), bytes) else []
    contents = [*pickles, *(file.read_bytes() for file in source_files(plugin))]
    import hashlib

    return hashlib.sha256(b"\0".join([plugin.__qualname__.encode(), plugin.name.encode(), *contents])).hexdigest()[:16]


def rule_digest(rule: type[Rule]) -> str:
    """A class that did not come from a named file is known by its pickle, as it would be in a worker."""
    return digest(rule if rule.__module__ == _MODULE else load(pickled(rule, "rule"), "rule"))


def with_each_spec(options: Options, change: Callable[[Spec, str], Spec]) -> Options:
    return replace(
        options,
        encoding=None if options.encoding is None else change(options.encoding, "encoding"),
        move_encoding=change(options.move_encoding, "move_encoding"),
        strategy=change(options.strategy, "strategy"),
        constraints=[change(spec, "constraint") for spec in options.constraints],
    )


def _parts(spec: str) -> tuple[Any, ...]:
    """The file, the name and the parameters."""
    found = _SPEC.fullmatch(spec)
    assert found  # Any text will do for the name.
    return found.groups()


def _located(spec: Spec, kind: str) -> str:
    if isinstance(spec, type):
        return pickled(_checked(spec, kind, spec.__name__), kind)
    if isinstance(spec, Pickled):
        return spec
    path, name, _ = _parts(spec)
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


@cache  # A scan of the installed packages takes as long as solving a small puzzle.
def _entry_points(kind: str) -> dict[str, str]:
    from importlib.metadata import entry_points

    return {point.name: f"{point.module}:{point.attr or ''}" for point in entry_points(group=KINDS[kind].entry_points)}


def is_a(kind: str, value: object) -> bool:
    return isinstance(value, type) and issubclass(value, KINDS[kind].base)


def _checked(found: Any, kind: str, spec: str) -> type[Plugin]:
    if not is_a(kind, found):
        raise InputError(f"{kind}: {spec} is not a subclass of jugplan.solving.{KINDS[kind].base.__name__}")
    if inspect.isabstract(found):
        raise InputError(f"{kind}: {spec} lacks {', '.join(sorted(found.__abstractmethods__))}")
    if kind == "encoding" and not hasattr(found, "backend"):
        raise InputError(f"{kind}: {spec} must subclass SatEncoding, CpSatEncoding or SmtEncoding")
    if getattr(found, "keeps", PROMISES[0]) not in PROMISES:
        raise InputError(f"{kind}: in {spec}, `keeps` has the {unknown('value', str(found.keeps), PROMISES)}")
    for name in KINDS[kind].base.__abstractmethods__:
        _check_signature(inspect.getattr_static(found, name), getattr(KINDS[kind].base, name), kind)
    plugin: type[Plugin] = found
    return plugin


def _check_signature(method: object, model: FunctionType, kind: str) -> None:
    """A method with the wrong arguments would fail where jugplan calls it, and look like a fault in jugplan."""
    wanted = model.__code__.co_varnames[: model.__code__.co_argcount]
    if isinstance(method, FunctionType):
        try:
            inspect.signature(method, follow_wrapped=False).bind(*wanted)
        except TypeError:
            place = f"{method.__code__.co_filename}:{method.__code__.co_firstlineno}"
            raise InputError(f"{kind}: {model.__name__} at {place} must take ({', '.join(wanted)})") from None


def _run(file: Path) -> tuple[dict[str, Any], list[Path]]:
    """What the file defines; and the file itself, with those beside it that it imports."""
    module = sys.modules[_MODULE] = ModuleType(_MODULE)
    module.__file__, folder, earlier = str(file), str(file.parent), set(sys.modules)
    sys.path.insert(0, folder)
    # Python's bytecode cache misses an edit made within the same second, so none is written.
    no_cache, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        exec(compile(file.read_bytes(), file, "exec"), module.__dict__)
    finally:
        sys.dont_write_bytecode = no_cache
        # Methods may import from the folder later. It goes last on the path, so that its files hide no library.
        sys.path.remove(folder)
        if folder not in sys.path:
            sys.path.append(folder)
    beside = {}
    for name in sorted(sys.modules.keys() - earlier):
        place, path = file.parent.joinpath(*name.split(".")), getattr(sys.modules[name], "__file__", None)
        if path in (f"{place}.py", str(place / "__init__.py")) or (path is None and place.is_dir()):
            beside[name] = path
    for name in beside:  # A plug-in in another folder may have a module of the same name beside it.
        del sys.modules[name]
    return vars(module), [file, *map(Path, filter(None, beside.values()))]

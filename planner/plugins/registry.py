"""Turn the specs in the options into classes.

The parent process only locates a plug-in, and the worker loads it, so that a user's file never runs where it could
hang or crash the command. A rule is the exception, since the parent needs its moves to read patterns and to replay
plans.
"""

import inspect
import os
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any, Literal, overload
from weakref import WeakKeyDictionary

from jugplan.formats.files import read_rule
from jugplan.model import Options
from jugplan.model.errors import InputError, described, quoted
from jugplan.model.options import Spec, key_values
from jugplan.model.written_rule import WrittenRule
from jugplan.plugins.kinds import KINDS, checked_class, entry_points_of, is_a
from jugplan.plugins.specs import located_spec, source_file, spec_parts, specs, with_each_spec
from jugplan.runtime.pickling import Pickled, unpickled
from jugplan.runtime.watchdog import Overdue, call_within
from jugplan.solving.encoding import AnyEncoding
from jugplan.solving.rule import LOADING_SECONDS, Rule

RuleSpec = Spec | Mapping[str, Any]
"""A rule may also be the name of a TOML or JSON file, or the `rule` table of one."""
DEFAULT = "cpsat"
FILE_MODULE = "jugplan_plugin"
"""The name of the module as which a user's file is run."""
origins: WeakKeyDictionary[type, list[Path] | bytes] = WeakKeyDictionary()
"""For a class that was not simply imported, the files or the pickle that it came from."""


def located(options: Options) -> Options:
    """The options, checked without running a user's file, in a form that holds in any process and any folder."""
    options = with_each_spec(options, located_spec)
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
        return checked_class(spec, kind, spec.__name__)
    spec = located_spec(spec or DEFAULT, kind)
    file, (_, name, parameters) = source_file(spec), spec_parts(spec)
    origin: list[Path] | bytes = []
    try:
        if isinstance(spec, Pickled):
            names, origin, parameters = {name: unpickled(spec)}, spec.data, None
        elif file:
            names, origin = _run(file)
        else:
            built_in = {plugin.name: plugin for plugin in KINDS[kind].built_in}
            names = {name: built_in.get(name) or resolve_name(entry_points_of(kind)[name])}
    except (Exception, SystemExit, Overdue) as error:
        raise InputError(f"{kind}: loading {spec} failed: {described(error, [file] if file else [])}") from error
    if name not in names:
        others = [other for other, value in names.items() if is_a(kind, value) and not inspect.isabstract(value)]
        advice = f"; it defines {', '.join(others)}" if others else ""
        raise InputError(f"{kind}: {file} has no class {quoted(name)}{advice}")
    found = checked_class(names[name], kind, spec)
    if origin:
        origins[found] = origin
    return found.using(**key_values(kind, parameters.split(","))) if parameters else found


def load_rule(spec: RuleSpec) -> type[Rule] | WrittenRule:
    """The rule in a TOML or JSON file, in a dict with the same keys, or in a class."""
    if isinstance(spec, Mapping):
        return WrittenRule(spec)
    if isinstance(spec, str) and spec.lower().endswith((".toml", ".json")):
        return read_rule(spec)
    rule: type[Rule] = call_within(LOADING_SECONDS, load, spec, "rule")
    return rule


def _run(file: Path) -> tuple[dict[str, Any], list[Path]]:
    """What the file defines; and the file itself, with those beside it that it imports."""
    module = sys.modules[FILE_MODULE] = ModuleType(FILE_MODULE)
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

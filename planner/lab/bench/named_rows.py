"""Configurations that the user lists one by one, each under a label, in a TOML file or a dict."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from jugplan.formats.files import parse_toml, read_whole, source_name
from jugplan.lab.bench.configuration import BFS
from jugplan.lab.bench.grid import Contender, constraint_group, contenders
from jugplan.lab.bench.suites import told_apart
from jugplan.model import InputError, Options
from jugplan.model.errors import quoted, unknown
from jugplan.model.options import Spec
from jugplan.plugins.registry import DEFAULT
from jugplan.plugins.specs import source_file, spec_parts, with_each_spec

NamedRows = str | os.PathLike[str] | Mapping[str, Mapping[str, Any]]
_KEYS = "encoding move-encoding strategy constraint sat-solver at-most-one param prune bounds threads".split()  # noqa: SIM905
_FIELDS = {key: key.replace("-", "_") for key in _KEYS} | {"constraint": "constraints", "param": "params"}
"""The field of Options for each key of a row. The limits are not among them, since rows compare only under the same."""


def named_contenders(given: NamedRows, options: Options, bfs: bool) -> list[Contender]:
    """One for each row, even if two rows are the same. `options` gives each setting that a row leaves out."""
    if isinstance(given, Mapping):
        place, folder, tables = "configurations", Path.cwd(), given
    elif isinstance(given, str | os.PathLike):
        file = os.fspath(given)
        place, folder, tables = source_name(file), Path(file).absolute().parent, read_whole(file, parse_toml)
    else:
        raise InputError(f"configurations: expected a TOML file or a dict of rows, got {quoted(given)}")
    if not tables:
        raise InputError(f"{place}: holds no configuration; start each with its label, as in [mine]")
    rows = [*tables.items(), *([(BFS, {"encoding": BFS})] if bfs else [])]
    found: list[Contender] = []
    for label, (name, table) in zip(told_apart(name for name, _ in rows), rows, strict=True):
        try:
            if not label or not isinstance(table, Mapping):
                raise InputError("each configuration is a table under a label, as in [mine]")
            row = _contender(table, options, folder)
        except InputError as error:
            raise InputError(f"{place}: {quoted(name)}: {error}") from None
        copies = sum(other.ready.configuration == row.ready.configuration for other in found)
        found.append(replace(row, label=label, copy=copies))
    return found


def _contender(table: Mapping[str, Any], options: Options, folder: Path) -> Contender:
    settings: dict[str, Any] = {}
    for key, value in table.items():
        if (field := _FIELDS.get(str(key).replace("_", "-"))) is None:
            if isinstance(value, Mapping) and not str(key).startswith("param"):  # TOML reads [v1.2] as 2 within v1.
                raise InputError('put quotes around a label that has a dot, as in ["v1.2"]')
            raise InputError(unknown("key", str(key), _FIELDS))
        if field in settings:
            raise InputError(f"{key}: is given twice")
        settings[field] = value
    if "constraints" in settings:
        settings["constraints"] = constraint_group(settings["constraints"])
    if settings.get("params") == "none":
        settings["params"] = ()

    def in_folder(spec: Spec, kind: str) -> Spec:
        file = source_file(spec)
        return f"{folder / file}{str(spec).removeprefix(spec_parts(str(spec))[0])}" if file else spec

    own = with_each_spec(Options(**settings), in_folder)
    if own.sat_solver_is_program:
        own = replace(own, sat_solver=str(folder / os.path.expanduser(own.sat_solver)))
    chosen = replace(options, **{field: getattr(own, field) for field in settings})
    [row] = contenders(replace(chosen, encoding=chosen.encoding or DEFAULT), {}, bfs=False)
    for key, field in _FIELDS.items():
        if settings.get(field) and getattr(row.ready.configuration, field) is None:
            raise InputError(f"{key}: does not apply to {row.ready.configuration.encoding}")
    return row

"""The configurations of a benchmark: every combination of the settings that apply to each encoding."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

from jugplan.lab.bench.configuration import BACKEND_SETTINGS, BFS, Configuration
from jugplan.lab.bench.suites import told_apart
from jugplan.lab.bench.trial_jobs import Ready, describe, known_parameters
from jugplan.model import Budget, Fault, InputError, LimitReached, Options
from jugplan.model.options import Spec
from jugplan.plugins.catalogue import list_encodings
from jugplan.plugins.registry import located
from jugplan.plugins.sources import plugin_files
from jugplan.plugins.specs import specs
from jugplan.runtime.runner import Job, stream

LOADING_SECONDS = 60
_NONE = "none"


@dataclass(frozen=True)
class Contender:
    label: str
    options: Options
    """For the reference's row, these name no encoding."""
    ready: Ready
    """What a worker found when it loaded these options, before the runs began."""
    copy: int = 0
    """How many earlier rows have the same configuration. Each copy has runs of its own."""


def contenders(options: Options, axes: Mapping[str, Any], bfs: bool) -> list[Contender]:
    """`axes` holds the values to try for some fields of Options."""
    found: dict[Configuration, tuple[Options, Options, Ready]] = {}
    for given in _combinations(options, axes, bfs):
        chosen = located(given)
        [ready] = _asked(describe, chosen)
        found.setdefault(ready.configuration, (given, chosen, ready))
    if (axes.get("params") or options.params) and all(configuration.params is None for configuration in found):
        raise InputError("param: only the CP-SAT and SMT encodings take solver parameters")
    labels = _labels({configuration: given for configuration, (given, _, _) in found.items()})
    return [Contender(label, chosen, ready) for label, (_, chosen, ready) in zip(labels, found.values(), strict=True)]


def _combinations(options: Options, axes: Mapping[str, Any], bfs: bool) -> Iterator[Options]:
    lists = {setting: as_list(values) for setting, values in axes.items()}
    encodings = lists.pop("encoding", None) or ([options.encoding] if options.encoding else [])
    encodings = encodings or [encoding.name for encoding in list_encodings() if not encoding.error]
    lists["constraints"] = [constraint_group(group) for group in lists.get("constraints", [])]
    lists["params"] = _parameter_sets(lists.get("params", []))
    varied = {setting: values for setting, values in lists.items() if values}
    rows = [replace(options, **dict(zip(varied, row, strict=True))) for row in product(*varied.values())]
    for row in rows:
        located(replace(row, encoding=None, params=()))  # A misspelt name is refused even if no encoding uses it.
    keys = {_key(setting) for row in rows for setting in row.params}
    takes = [_what_it_takes(encoding, keys) for encoding in encodings if encoding != BFS]
    # A key that no solver knows goes to all of them, so that the first one refuses it.
    misspelt = keys.difference(*(known for _, known in takes))
    for encoding in [*encodings, BFS] if bfs else encodings:
        if encoding == BFS:
            yield Options(time_limit=options.time_limit, memory_limit=options.memory_limit, cross_check="full")
            continue
        unused, known = takes.pop(0)
        for row in rows:
            params = [setting for setting in row.params if _key(setting) in known | misspelt]
            yield replace(replace(row, params=params), encoding=encoding, cross_check="off", **unused)


def _what_it_takes(encoding: Spec, keys: set[str]) -> tuple[dict[str, Any], set[str]]:
    """The default of each setting that the encoding has no use for, and the keys that its solver knows."""
    alone = located(Options(encoding=encoding))
    [ready] = _asked(describe, alone)
    unused = {name: getattr(Options, name) for name in BACKEND_SETTINGS if getattr(ready.configuration, name) is None}
    return unused, set(_asked(known_parameters, alone, keys) if keys else ())


def constraint_group(given: Any) -> list[Any]:
    """The constraints of one row, which are given as "none", one plug-in, "A + B" or a list."""
    group = re.split(r"\s+\+\s+", given) if isinstance(given, str) else as_list(given)
    return [spec for spec in group if spec != _NONE]


def _key(setting: str) -> str:
    return setting.partition("=")[0].strip()


def as_list(values: Any) -> list[Any]:
    """One value stands for a list of one."""
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str | Mapping) else [values]


def _parameter_sets(given: Sequence[Any]) -> list[Any]:
    """A dict, or "none", is one whole set. KEY=VALUE texts give a set for each way to pick one value per key."""
    whole: list[Any] = []
    by_key: dict[str, list[str]] = {}
    for item in given:
        if isinstance(item, str) and item != _NONE:
            by_key.setdefault(_key(item), []).append(item)
        else:
            whole.append(() if item == _NONE else item)
    return [*whole, *product(*by_key.values())] if by_key else whole


def _asked(question: Callable[..., Iterator[Any]], options: Options, *arguments: Any) -> list[Any]:
    """A worker's answers. It loads the plug-ins, so one that cannot work is refused before any run."""
    budget = Budget(LOADING_SECONDS, max(options.memory_limit, Options.memory_limit))
    try:
        return list(stream(Job("encoding", partial(question, options, *arguments), plugin_files(options)), budget))
    except (Fault, LimitReached) as error:
        raise InputError(f"encoding: loading {options.encoding or BFS} failed: {error}") from None


def _labels(rows: Mapping[Configuration, Options]) -> list[str]:
    """Each row's encoding, followed by the settings in which the rows differ."""
    versions = Counter(name for name, _ in {plugin for row in rows for plugin in _plugins(row)})
    shown = [_as_given(row, given, versions) if row.uses_solver else row for row, given in rows.items()]
    texts = [row.setting_texts() for row in shown]
    values = Counter(setting for setting, _ in {item for row in texts for item in row.items()})
    return told_apart(
        " ".join([row.encoding, *(text for setting, text in own.items() if text and values[setting] > 1)])
        for row, own in zip(shown, texts, strict=True)
    )


def _plugins(row: Configuration) -> list[tuple[Any, str]]:
    """The name and digest of each plug-in, in the order of `specs`."""
    names = [row.encoding, row.move_encoding, row.strategy, *(row.constraints or ())]
    return list(zip(names, [row.source, *(row.other_sources or ())], strict=False))


def _as_given(row: Configuration, given: Options, versions: Mapping[str, int]) -> Configuration:
    """Where different plug-ins have the same name, call each what the user called it."""
    encoding, move_encoding, strategy, *constraints = (
        spec if versions[name] > 1 and isinstance(spec, str) else name
        for (name, _), spec in zip(_plugins(row), specs(given), strict=True)
    )
    renamed = replace(row, encoding=encoding, move_encoding=move_encoding, strategy=strategy)
    return replace(renamed, constraints=tuple(constraints), sat_solver=row.sat_solver and given.sat_solver)

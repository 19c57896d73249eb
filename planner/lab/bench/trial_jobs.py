"""The worker's side of a benchmark run."""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jugplan.arithmetic.scaling import scaled
from jugplan.backends import CPSAT, SAT, SMT
from jugplan.engines.table import ENGINES
from jugplan.lab.bench.configuration import BFS, Configuration
from jugplan.model import Options, Task
from jugplan.model.events import Event
from jugplan.plugins import kinds, registry, sources
from jugplan.plugins.specs import source_file, specs
from jugplan.solving.pruning import SAFE_WITH_ANY_PRUNING, active_pruning


@dataclass(frozen=True)
class Ready:
    """Everything is loaded, so the run's clock starts."""

    configuration: Configuration
    versions: dict[str, str]
    """Of jugplan and the solver's library. Times from other versions are not reused."""
    solver_parameters: dict[str, str] = field(default_factory=dict)
    files: dict[Path, bytes] = field(default_factory=dict)
    """The users' plug-in files, and those in or below their folders that they import. They travel with each run."""
    pruning: tuple[str, ...] | None = None
    """The switches and constraints that apply to the run's puzzle."""
    reusable: bool = True
    """False if the SAT solver is a script, since the solver that it starts may have changed unseen."""

    @property
    def libraries(self) -> tuple[str, ...]:
        return tuple(name for name in self.versions if name != "jugplan")


def describe(options: Options) -> Iterator[Ready]:
    yield _loaded(options)[0]


def known_parameters(options: Options, keys: Iterable[str]) -> Iterator[str]:
    """Those of the keys that the encoding's solver has."""
    yield from filter(registry.load(options.encoding).new_builder(options).takes_parameter, keys)


def preload(libraries: Collection[str]) -> None:
    """Load what all runs with these libraries share. It includes no plug-in, since each run reads its own afresh."""
    from jugplan.plugins import imports  # noqa: F401
    from jugplan.solving import optimal  # noqa: F401

    for backend in (CPSAT, SAT, SMT):
        if backend.library in libraries:
            backend.load()
    if "numpy" in libraries:
        from jugplan.reference import vectorised  # noqa: F401
    kinds.entry_points_of("encoding")
    versions_of(*libraries)


def run_alone(engine: str, task: Task, options: Options) -> Iterator[Ready | Event]:
    """One engine, with no help from any other."""
    ready, options = _loaded(options)
    if options.encoding:
        pruning = active_pruning(scaled(task) if options.bounds else task, registry.load(options.encoding), options)
        ready = replace(ready, pruning=tuple(constraint.name for constraint in pruning))
    yield ready
    if run := ENGINES[engine].run:
        yield from run(task, options, options.budget())


def _loaded(given: Options) -> tuple[Ready, Options]:
    """Load the plug-ins and the solver's library or, with no encoding, the reference's search."""
    limits: dict[str, Any] = {"time_limit": float(given.time_limit), "memory_limit": given.memory_limit}
    if given.encoding is None:
        from jugplan.model.expressions import evaluation
        from jugplan.reference import packed, rules, search, vectorised

        source = _digest(str(module.__file__) for module in (evaluation, packed, rules, search, vectorised))
        return Ready(Configuration(encoding=BFS, source=source, **limits), versions_of("numpy")), given
    from jugplan.solving import optimal  # noqa: F401  # Loading the planner is no part of the run.

    options = registry.loaded(given)
    plugins: list[Any] = specs(options)
    encoding, move_encoding, strategy, *constraints = plugins
    if any(plugin.keeps == "some-best-plan" for plugin in (encoding, *constraints)):
        # Such a plug-in turns the other switches off. The row's settings and label must say so.
        options = replace(options, prune=SAFE_WITH_ANY_PRUNING.intersection(options.prune))
    backend = encoding.backend
    backends = [backend, CPSAT] if options.bounds else [backend]
    for each in backends:
        each.load()
    source, *other_sources = map(sources.digest, plugins)
    if options.sat_solver_is_program:
        other_sources.append(_digest([options.sat_solver]))
    configuration = Configuration(
        encoding=encoding.name,
        source=source,
        move_encoding=move_encoding.name,
        strategy=strategy.name,
        constraints=tuple(constraint.name for constraint in constraints),
        other_sources=tuple(other_sources),
        **{name: getattr(options, name) for name in ("prune", "bounds", "max_moves", *backend.settings)},
        **limits,
    )
    folders = {file.parent for spec in specs(given) if (file := source_file(spec))}
    files = {
        file: file.read_bytes()
        for plugin in plugins
        for file in sources.source_files(plugin)
        if not folders.isdisjoint(file.parents)
    }
    versions = versions_of(*(each.library for each in backends))
    is_script = options.sat_solver_is_program and Path(options.sat_solver).read_bytes().startswith(b"#!")
    return Ready(configuration, versions, backend.parameters_for(options), files, reusable=not is_script), options


@cache
def versions_of(*libraries: str) -> dict[str, str]:
    return {name: version(name) for name in ("jugplan", *libraries)}


def _digest(files: Iterable[str]) -> str:
    return hashlib.sha256(b"\0".join(Path(file).read_bytes() for file in files)).hexdigest()[:16]

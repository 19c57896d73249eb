"""One run of a benchmark: a fresh process, alone with its puzzle, under the limits."""

import contextlib
import os
import platform
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from jugplan.formats.puzzles import puzzle_data
from jugplan.formats.results import digest
from jugplan.lab.bench.grid import LOADING_SECONDS, Contender
from jugplan.lab.bench.runs import Run, RunStatus, outcome_of
from jugplan.lab.bench.suites import Case, Optimum
from jugplan.lab.bench.trial_jobs import Ready, run_alone, versions_of
from jugplan.model import Attempt, Budget, Disagreement, Fault, InputError, LimitReached, Options, Result
from jugplan.model.events import Stopped
from jugplan.model.options import Spec
from jugplan.plugins.sources import plugin_files
from jugplan.plugins.specs import source_file, with_each_spec
from jugplan.portfolio.state import SolveState
from jugplan.runtime.forking import Template
from jugplan.runtime.runner import Job, ProcessRunner, stream
from jugplan.solving.size import USE_COUNTING

REFERENCE_SECONDS = 2.0


@dataclass(frozen=True)
class Trial:
    """A run that is yet to be made. It holds all that another machine needs."""

    case: Case
    contender: Contender
    seed: int

    @property
    def key(self) -> str:
        row = self.contender
        return digest(self.case.key, row.ready.configuration, self.seed, *([row.copy] if row.copy else []))

    @property
    def description(self) -> dict[str, Any]:
        """The fields of its run that the suite and the grid give. They can change without a new run."""
        case = self.case
        names = {"id": case.id, "puzzle_label": case.label, "label": self.contender.label}
        return names | {"extra": case.extra, "optimum": case.optimum}


def run_trial(trial: Trial, stop: threading.Event | None = None, template: Template | None = None) -> Run:
    """Whatever the encoding does becomes the run's status. Once `stop` is set, the run is cut short and is void."""
    timestamp = datetime.now(UTC).isoformat(timespec="seconds")
    with _with_original_plugins(trial.contender) as options:
        seeded = replace(options, seed=trial.seed)
        status, result, ready, startup = _race(trial, seeded, stop or threading.Event(), template)
    return Run(
        **trial.description,
        key=trial.key,
        timestamp=timestamp,
        seed=trial.seed,
        outcome=outcome_of(status),
        status=status,
        cost=result.cost,
        lower_bound=result.lower_bound,
        found_by=result.found_by,
        reason=result.reason,
        seconds=round(result.seconds, 4),
        startup_seconds=round(startup, 4),
        peak_megabytes=round(result.peak_megabytes, 1),
        configuration=ready.configuration,
        pruning=ready.pruning,
        solver_parameters=ready.solver_parameters,
        puzzle=puzzle_data(trial.case.puzzle),
        puzzle_key=trial.case.key,
        versions={"python": platform.python_version()} | versions_of("ortools", "python-sat") | ready.versions,
        platform=platform.platform(),
        attempts=tuple(
            replace(call, build_seconds=round(call.build_seconds, 6), solve_seconds=round(call.solve_seconds, 6))
            for call in result.attempts
        ),
    )


def reference_cost(case: Case, memory_limit: int) -> Optimum | None:
    """The optimum, if a short search finds it. This only judges runs, and is over before any begins."""
    state, budget = SolveState(case.puzzle.task, Options()), Budget(REFERENCE_SECONDS, memory_limit)
    with contextlib.suppress(LimitReached):
        for event in stream(Job("search", partial(run_alone, "search", state.task, state.options)), budget):
            if not isinstance(event, Ready):
                state.record("search", event)
    result = state.result()
    return "unsolvable" if result.status == "unsolvable" else result.cost


def _race(
    trial: Trial, options: Options, stop: threading.Event, template: Template | None
) -> tuple[RunStatus, Result, Ready, float]:
    """The status, the result, what was loaded, and the seconds of loading, which do not count."""
    engine, ready = "solver" if options.encoding else "search", trial.contender.ready
    state, loading = SolveState(trial.case.puzzle.task, options), Budget(LOADING_SECONDS, options.memory_limit)
    call = partial(run_alone, engine, state.task, options)
    status: RunStatus = "undecided"
    budget, startup, seconds, failure = loading, None, 0.0, None
    with ProcessRunner(fresh=True, template=template) as runner:
        runner.start(Job(engine, call, plugin_files(options)), loading)
        events = runner.events(loading)
        while not (state.has_answer(engine) or stop.is_set()):
            try:
                _, event = next(events)
                budget.give_back(event.second_proof_seconds if isinstance(event, Attempt) else 0)
                seconds = budget.elapsed  # Read here, because the replay of a plan is not the run's work.
                if event and startup is not None and seconds > options.time_limit:
                    event, seconds = Stopped(budget.out_of_time, "time"), options.time_limit
                if event and not isinstance(event, Ready):
                    state.record(engine, event)
            except (InputError, Fault) as error:
                status, seconds = _failure(error), budget.elapsed
                failure = str(error).removesuffix(f"; {USE_COUNTING}")  # Counting never answers in a benchmark.
                break
            if isinstance(event, Ready):
                _check_same(ready, event)
                ready, startup, budget = event, seconds, options.budget()
                # A second proof is reported only when it ends, so a call that may be making one can overrun.
                budget.deadline += options.time_limit if options.params else 0
                events = runner.events(budget)
            elif isinstance(event, Stopped):
                status = "timeout" if event.limit == "time" else "memory" if event.limit == "memory" else status
                break
    result = replace(state.result(), seconds=0.0 if startup is None else seconds, peak_megabytes=runner.peak_megabytes)
    if not failure and (result.status == "optimal" or result.status == "unsolvable"):
        status = result.status
    return status, replace(result, reason=failure or result.reason), ready, seconds if startup is None else startup


def _failure(error: Exception) -> RunStatus:
    return "invalid" if isinstance(error, Disagreement) else "crash" if isinstance(error, Fault) else "refused"


def _check_same(expected: Ready, found: Ready) -> None:
    if (found.configuration, found.versions) != (expected.configuration, expected.versions):
        raise InputError(
            f"encoding: on {platform.node()}, jugplan, the solver or a plug-in of {found.configuration.encoding} is "
            "not the version that the benchmark began with; finished runs are kept, so install the same version "
            "everywhere and run the command again"
        )


@contextlib.contextmanager
def _with_original_plugins(contender: Contender) -> Iterator[Options]:
    """The options for this machine. If a plug-in's file is absent here, or has been edited, copies stand in."""
    files = contender.ready.files
    if all(os.path.isfile(file) and file.read_bytes() == content for file, content in files.items()):
        yield contender.options
        return
    with tempfile.TemporaryDirectory(prefix="jugplan-") as folder:
        copies = {file: Path(folder, *file.parts[1:]) for file in files}
        for file, copy in copies.items():
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(files[file])

        def moved(spec: Spec, kind: str) -> Spec:
            file = source_file(spec)
            return str(spec).replace(str(file), str(copies[file]), 1) if file else spec

        yield with_each_spec(contender.options, moved)

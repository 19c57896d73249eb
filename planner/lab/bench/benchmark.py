"""Race configurations over a suite, keeping every run, and report on them."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from jugplan.formats.files import source_name
from jugplan.formats.output import check_not_input
from jugplan.lab.bench.executors import check_cluster_support, run_here, run_on_cluster
from jugplan.lab.bench.folder import check_replaceable, locked, write_files
from jugplan.lab.bench.grid import as_list, contenders
from jugplan.lab.bench.judge import Judge
from jugplan.lab.bench.named_rows import NamedRows, named_contenders
from jugplan.lab.bench.report import file_names, report_files
from jugplan.lab.bench.runs import MEASURES_OF_PUZZLE, Run
from jugplan.lab.bench.store import Store
from jugplan.lab.bench.suites import Case, Suite, read_suite
from jugplan.lab.bench.summary import Standings
from jugplan.lab.bench.trials import Trial, reference_cost
from jugplan.model import InputError, Options
from jugplan.model.assumptions import ORDINARY_MOVES
from jugplan.model.errors import unknown
from jugplan.model.options import Spec
from jugplan.model.ranges import check_whole
from jugplan.plugins.registry import DEFAULT, RuleSpec, load_rule
from jugplan.runtime.pool import dismiss_spares

MAX_RUNS = 200_000
_MAX_JOBS = 1024

Stage = Literal["searching", "waiting", "running"]


@dataclass(frozen=True, kw_only=True)
class BenchProgress:
    stage: Stage
    """The reference is searching for answers, the cluster has no worker yet, or the runs are being made."""
    done: int
    total: int
    run: Run | None = None
    """The run that has just been stored."""


@dataclass(frozen=True, kw_only=True)
class Benchmark:
    runs: tuple[Run, ...] = field(repr=False)
    """This grid's runs, in the suite's order. The file may also hold runs of other grids."""
    reused: int
    """How many of them were stored already."""
    standings: Standings
    runs_file: Path
    files: tuple[Path, ...]
    """The report, its tables and its figures."""

    @property
    def report(self) -> Path:
        return self.files[0]

    @property
    def figures(self) -> tuple[Path, ...]:
        """The SVG files. There are none without matplotlib."""
        return tuple(file for file in self.files if file.suffix == ".svg")

    @property
    def wrong(self) -> tuple[Run, ...]:
        return tuple(run for run in self.runs if run.outcome == "wrong")

    def __str__(self) -> str:
        made = f"{len(self.runs) - self.reused:,} new, {self.reused:,} reused"
        return f"{self.standings}\n\nRuns: {self.runs_file} ({made})\nReport: {self.report}"

    def _repr_html_(self) -> str:
        return self.standings._repr_html_()


def bench(
    suite: Suite,
    out: str | os.PathLike[str],
    options: Options | None = None,
    *,
    encodings: Sequence[Spec] = (),
    move_encodings: Sequence[Spec] = (),
    strategies: Sequence[Spec] = (),
    constraints: Sequence[Spec | Sequence[Spec]] = (),
    sat_solvers: Sequence[str] = (),
    at_most_ones: Sequence[str] = (),
    params: Sequence[str | Mapping[str, Any]] = (),
    prunes: Sequence[Collection[str]] = (),
    bounds: Sequence[bool] = (),
    configurations: NamedRows | None = None,
    rule: RuleSpec | None = None,
    seeds: int = 1,
    bfs: bool = False,
    against: str | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    on_progress: Callable[[BenchProgress], None] | None = None,
) -> Benchmark:
    """Run every puzzle under every combination of the listed settings, and write the runs and a report in `out`.

    `options` gives the limits, the first seed and each setting that is not listed, except that only `bounds`
    turns the bounds on. With no encoding in either, all installed ones race. Stored runs are not made again.
    `configurations` takes the place of the lists: it is a TOML file, or a dict, with the settings of each label.
    """
    options = replace(options or Options(), bounds=False)
    check_whole("seeds", seeds, 1, MAX_RUNS)
    check_whole("jobs", jobs, 1, _MAX_JOBS)
    replace(options, seed=options.seed + seeds - 1)  # Checks the last seed's range.
    if scheduler is not None:
        if jobs > 1:
            raise InputError("jobs: does not go with a scheduler, where each worker thread takes one run")
        check_cluster_support()
    folder, names = Path(out), file_names(against)
    check_replaceable(folder, names)
    inputs = [path for path in (suite, configurations) if isinstance(path, str | os.PathLike)]
    for name in ("runs.jsonl", *names):
        check_not_input(folder / name, inputs)
    cases = read_suite(suite, None if rule is None else load_rule(rule))
    if not all(ORDINARY_MOVES.holds_for(case.puzzle.task) for case in cases):
        # Most of the other encodings would refuse every run.
        options = replace(options, encoding=options.encoding or DEFAULT)
    against = None if against is None else _known_key(against, cases)
    axes = {
        "encoding": encodings,
        "move_encoding": move_encodings,
        "strategy": strategies,
        "constraints": constraints,
        "sat_solver": sat_solvers,
        "at_most_one": at_most_ones,
        "params": params,
        "prune": prunes,
        "bounds": bounds,
    }
    if configurations is None:
        rows = contenders(options, axes, bfs)
    elif varied := [setting for setting, values in axes.items() if as_list(values)]:
        raise InputError(f"{varied[0]}: does not go with configurations; set it in the rows that need it")
    else:
        rows = named_contenders(configurations, options, bfs)
    if (count := len(cases) * len(rows) * seeds) > MAX_RUNS:
        raise InputError(f"suite: puzzles, configurations and seeds make {count:,} runs; the limit is {MAX_RUNS:,}")
    trials = [Trial(case, row, options.seed + n) for case in cases for n in range(seeds) for row in rows]

    with locked(folder):
        store = Store(folder / "runs.jsonl")
        stored_before = len(store.runs)
        runs = _complete(trials, store, jobs, scheduler, on_progress or (lambda _: None))
        standings = Standings.of(runs)
        write_files(folder, report_files(runs, standings, against, _name_of(suite)))
    reused = len(runs) - (len(store.runs) - stored_before)
    files = tuple(folder / name for name in names)
    return Benchmark(runs=runs, reused=reused, standings=standings, runs_file=store.path, files=files)


def _name_of(suite: Suite) -> str:
    """The file's name has no folder, because a report is often published."""
    return Path(source_name(os.fspath(suite))).name if isinstance(suite, str | os.PathLike) else "puzzles from Python"


def _known_key(given: str, cases: Sequence[Case]) -> str:
    keys = list(dict.fromkeys([*MEASURES_OF_PUZZLE, *(key for case in cases for key in case.extra)]))
    if (key := str(given).strip().casefold()) not in keys:
        raise InputError(f"against: {unknown('key', str(given), keys)}")
    return key


def _complete(
    trials: Sequence[Trial], store: Store, jobs: int, scheduler: str | None, tell: Callable[[BenchProgress], None]
) -> tuple[Run, ...]:
    """The run of each trial. Those that the store lacks are made first."""
    judge = Judge()
    for run in store.runs:
        judge.note(run)
    cases = {trial.case.key: trial.case for trial in trials}
    unanswered = [case for case in cases.values() if case.optimum is None and case.key not in judge.searched]
    for done, case in enumerate(unanswered):
        tell(BenchProgress(stage="searching", done=done, total=len(unanswered)))
        judge.note_search(case.key, reference_cost(case, Options.memory_limit))
    dismiss_spares()

    def stored(trial: Trial) -> Run | None:
        return store.find(trial.key, trial.contender.ready.versions)

    pending = [trial for trial in trials if not (trial.contender.ready.reusable and stored(trial))]
    progress = BenchProgress(stage="running", done=len(trials) - len(pending), total=len(trials))
    if pending:
        tell(progress)
        waiting = replace(progress, stage="waiting")
        made = (
            run_here(pending, jobs) if scheduler is None else run_on_cluster(pending, scheduler, lambda: tell(waiting))
        )
        with closing(made):
            for done, run in enumerate(made, start=progress.done + 1):
                run = replace(judge.judged(run, cases[run.puzzle_key]), revision=store.revision(run))
                store.add(run)
                judge.note(run)
                tell(replace(progress, done=done, run=run))

    # A later run, or a corrected suite, can change the verdict on an earlier run.
    runs = _with_optima(
        [judge.judged(replace(old, **trial.description), trial.case) for trial in trials if (old := stored(trial))]
    )
    store.revise(runs)
    return tuple(runs)


def _with_optima(runs: Sequence[Run]) -> list[Run]:
    """Where the suite gives no optimum, take the one that the reference or any of these runs proved."""
    proved: dict[str, Any] = {run.puzzle_key: run.reference_cost for run in runs}
    proved |= {
        run.puzzle_key: "unsolvable" if run.cost is None else run.cost for run in runs if run.outcome == "solved"
    }
    return [replace(run, optimum=proved[run.puzzle_key]) if run.optimum is None else run for run in runs]

"""Solve one puzzle: start the engines, record what they report, and stop when scheduling says so."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from jugplan.engines.engine import Engine
from jugplan.engines.table import ENGINES
from jugplan.model import Budget, InputError, LimitReached, Progress, Puzzle, Result, Task
from jugplan.model.events import Event, OnProgress, Stopped, Working
from jugplan.plugins.sources import plugin_files
from jugplan.portfolio.scheduling import Clocks, engines_to_run
from jugplan.portfolio.state import SolveState
from jugplan.runtime.runner import Job, ProcessRunner


def run_engines(state: SolveState, budget: Budget, on_progress: OnProgress = None, *, quickest: bool = False) -> Result:
    """Run the engines that suit the puzzle, record what they report in `state`, and return its result.

    With `quickest`, no worker process is started if the brief first tries, made in this process, prove the answer.
    """
    task, options = state.task, state.options
    engines = [engine for engine in ENGINES.values() if engine.suits(task, options)]

    def show_progress(engine: str | None = None, event: Event | None = None) -> None:
        if on_progress:
            progress = Progress(seconds=budget.elapsed, horizon=state.horizon, states=state.states, task=task)
            on_progress(replace(progress, event=event, engine=engine))

    def during_replay() -> None:
        show_progress()
        budget.check()

    def record(engine: str, event: Event) -> None:
        try:
            state.record(engine, event, during_replay)
        except LimitReached as limit:
            state.record(engine, event := Stopped(str(limit), "time"))
        show_progress(engine, event)

    for engine in engines:
        for event in engine.quick_run(task, options, budget) if engine.quick_run and not task.runs_users_code else ():
            record(engine.name, event)
    if quickest and state.is_settled and options.cross_check != "full":
        engines = [engine for engine in engines if engine.must_start(options)]
    with ProcessRunner() as runner:
        team = _Team(engines, state, runner, budget)
        events = runner.events(budget)
        while team.reschedule() and (report := next(events, None)):
            team.note(*report)
            if report[1]:
                record(*report)
            else:
                show_progress()
    return replace(state.result(), seconds=budget.elapsed, peak_megabytes=runner.peak_megabytes)


class _Team:
    """Starts and stops the worker processes of the engines for one puzzle, and times how long each has worked."""

    def __init__(self, engines: Sequence[Engine], state: SolveState, runner: ProcessRunner, budget: Budget) -> None:
        self._state, self._runner, self._budget = state, runner, budget
        self._available = {engine.name: engine for engine in engines if engine.run}
        self._unchecked = {engine.name for engine in engines if engine.must_start(state.options)}
        self._running: set[str] = set()
        self._loading: set[str] = set()
        self._clocks, self._last_report = Clocks(), time.monotonic()

    def reschedule(self) -> bool:
        """Start the engines that should now run, and stop those that should not. Returns whether any is running."""
        wanted = engines_to_run(self._state, self._available.values(), self._running, self._clocks) | self._unchecked
        for name in self._running - wanted:
            self._runner.stop(name)
        self._running &= wanted
        for name, engine in self._available.items():
            if name in wanted - self._running:
                self._start(engine)
        return bool(self._running)

    def note(self, name: str, event: Event | None) -> None:
        """Move the clocks on to now, and then see from the event whether its engine is loading, working or done."""
        now = time.monotonic()
        self._clocks.advance(now - self._last_report, self._state.is_settled, self._running, self._loading)
        self._last_report = now
        self._unchecked.discard(name)
        if isinstance(event, Working) and event.loading:
            self._loading.add(name)
        else:
            self._loading.discard(name)
        if isinstance(event, Stopped):
            self._running.discard(name)
            # The engine may be removed already: it can report why it stopped, and is reported again when its job ends.
            self._available.pop(name, None)

    def _start(self, engine: Engine) -> None:
        state, budget = self._state, self._budget
        if budget.expired:
            state.record(engine.name, Stopped(budget.out_of_time, "time"))
            return
        assert engine.run
        call = partial(engine.run, state.task, state.options, budget)
        self._runner.start(Job(engine.name, call, plugin_files(state.options), engine.follows or engine.name), budget)
        self._running.add(engine.name)
        self._loading.add(engine.name)


def task_with_goal(puzzle: Puzzle) -> Task:
    if puzzle.goal is None:
        raise InputError("goal: missing; give one of target, levels, total, amounts and where")
    return puzzle.task

"""`solve --verbose`: each stage of the work, printed as it happens."""

import math
from typing import TextIO

from jugplan.display.words import counted
from jugplan.model import Attempt, Progress, Puzzle, Target, Total
from jugplan.model.events import Event, LowerBound, PlanFound, Stopped, Unsolvable
from jugplan.solving.evidence import RefutedByCounts, RefutedHorizons

_ROW = "{:>7}  {:9}  {:>9}  {:>11}  {:>9}  {:>7}  {}"
_ABOUT_COUNTS = (
    "Operator counts (how often each jug must be filled and emptied) let CP-SAT refute several horizons at once; "
    "--no-bounds tries each in turn."
)
_BOUND_SECONDS = 1.0
"""A bound that keeps rising is printed no more often than this."""


class Stages:
    """Call it with each Progress, and then call `finish`. The search runs alongside, and is reported last."""

    def __init__(self, puzzle: Puzzle, file: TextIO) -> None:
        self._task, self._file = puzzle.task, file
        self._in_table = False
        self._unprinted_bound: str | None = None
        self._has_explained_counts = False
        self._bound_printed_at = -math.inf
        self._search: str | None = None
        self._states = 0

    def __call__(self, progress: Progress) -> None:
        task = progress.task
        if task and task != self._task and isinstance(task.goal, Target | Total):
            self.finish()
            self._say(f"Trying {task.written(task.goal.amount)}.")
            self._task = task
        self._states = progress.states
        if progress.engine == "search":
            self._search = self._search_line(progress.event) or self._search
        else:
            self._solver_event(progress.engine, progress.event)
        if self._unprinted_bound and progress.seconds >= self._bound_printed_at + _BOUND_SECONDS:
            self._bound_printed_at = progress.seconds
            self._print_bound()

    def finish(self) -> None:
        self._print_bound()
        if self._search:
            search = self._task.objective.search_name
            self._say(f"Cross-check: {search} saw {counted(self._states, 'state')}, and {self._search}.")
        self._search, self._in_table = None, False
        self._say("")

    def _solver_event(self, engine: str | None, event: Event | None) -> None:
        task = self._task
        if isinstance(event, Attempt | PlanFound | Unsolvable | Stopped):
            self._print_bound()
        match event:
            case LowerBound(evidence=RefutedHorizons() | RefutedByCounts()):
                pass  # The table's rows already show these.
            case LowerBound(moves, evidence, cost) if moves or cost:
                if cost is not None:
                    self._print_bound()
                bound = counted(moves, "move") if cost is None else task.objective.text(task.objective.amount(cost))
                self._unprinted_bound = f"Lower bound: {bound}, from {evidence.by}: {evidence.explain(task)}."
            case Attempt():
                self._row(event)
            case PlanFound(plan, by):
                self._say(f"Plan: {counted(len(plan), 'move')}, from {by}.")
            case Unsolvable(evidence):
                self._say(f"No plan, by {evidence.by}: {evidence.explain(task)}.")
            case Stopped(reason) if reason:
                self._say(f"{'The solver' if engine == 'solver' else str(engine).capitalize()} stopped: {reason}.")

    def _search_line(self, event: Event | None) -> str | None:
        match event:
            case LowerBound():
                objective = self._task.objective
                cost = objective.text(objective.amount(event.value[0]))
                return f"ruled out every plan that {objective.verb} less than {cost}"
            case PlanFound(plan):
                return f"found a best plan of {counted(len(plan), 'move')}"
            case Unsolvable():
                return "found that there is no plan"
        return None

    def _row(self, call: Attempt) -> None:
        if call.counts_only and not self._has_explained_counts:
            self._say(_ABOUT_COUNTS)
            self._has_explained_counts = True
        if not self._in_table:
            self._say(_ROW.format("horizon", "outcome", "variables", "constraints", "conflicts", "seconds", ""))
        note = ""
        if call.guided:
            note = "with the cheapest counts" + ("" if call.outcome == "plan" else ", but other counts may have a plan")
        elif call.counts_only:
            note = "the operator counts alone"
        elif call.probe:
            note = "asks only whether any path of this length is worth following"
        counts = (f"{count:,}" for count in (call.variables, call.constraints, call.conflicts))
        seconds = f"{call.build_seconds + call.solve_seconds:.3f}"
        self._say(_ROW.format(f"{call.horizon:,}", call.outcome, *counts, seconds, note))
        self._in_table = True

    def _print_bound(self) -> None:
        if line := self._unprinted_bound:
            self._unprinted_bound, self._in_table = None, False
            self._say(line)

    def _say(self, line: str) -> None:
        print(line.rstrip(), file=self._file, flush=True)

"""Which engines should be running. This affects the time taken and which engine answers first, never what is true.

Until the answer is proved, every engine runs once its delay is over and any engine that it waits for has ended. After
that, an engine runs only if it can add a second proof or a detail, such as the length of a plan too long to print, and
by default only for a few seconds. At any time, an engine may decline to run because it is unlikely to help.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from jugplan.engines.engine import Engine, Situation
from jugplan.portfolio.state import SolveState

GRACE = 2.0
"""Seconds that the engines may go on after the answer is proved. With `--cross-check full` there is no such limit."""


@dataclass
class Clocks:
    """The times that scheduling depends on, in seconds."""

    since_start: float = 0.0
    since_answer: float = 0.0
    """Time since the answer was proved. It pauses while an engine loads, so slow loading does not use up `GRACE`."""
    worked: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))

    def advance(self, seconds: float, is_settled: bool, running: set[str], loading: set[str]) -> None:
        self.since_start += seconds
        if is_settled and running.isdisjoint(loading):
            self.since_answer += seconds
        for name in running - loading:
            self.worked[name] += seconds


def engines_to_run(state: SolveState, engines: Collection[Engine], running: set[str], clocks: Clocks) -> set[str]:
    """The names of those `engines` that should be running now. An empty set means that work on the puzzle is over.

    `engines` holds only those that suit the puzzle and have not ended.
    """
    candidates = [engine for engine in engines if not state.has_answer(engine.name)]
    remaining = {engine.name for engine in candidates}
    waited = clocks.since_start
    if state.is_settled:
        waited = clocks.since_answer
        if waited >= GRACE and state.options.cross_check != "full":
            return set()
        candidates = [engine for engine in candidates if _can_add_to_answer(engine, state)]

    situation = Situation(state, remaining, running & remaining, clocks.worked)
    ready = [engine for engine in candidates if engine.follows not in remaining and not engine.stands_aside(situation)]
    due = [engine for engine in ready if engine.name in running or waited >= engine.delay]
    # If every engine that could run is still waiting out its starting delay, start them now, since the cores are idle.
    return {engine.name for engine in due or ready}


def _can_add_to_answer(engine: Engine, state: SolveState) -> bool:
    can_add_second_proof = not state.proves_answer(engine.family)
    return can_add_second_proof or engine.can_improve_answer(state)

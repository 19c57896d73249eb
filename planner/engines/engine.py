"""What an engine is: one way of solving a puzzle, with its own account of when it is worth running."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from jugplan.model import Budget, Options, Task
from jugplan.model.assumptions import ORDINARY_MOVES, Assumes
from jugplan.model.events import Event, ReplayedPlan
from jugplan.model.evidence import Family

EngineRun = Callable[[Task, Options, Budget], Iterator[Event]]

HEAD_START = 0.05
"""Seconds that the counting and regression engines wait. The solver finishes a small puzzle before they could load."""


class Findings(Protocol):
    """What the engines have reported so far. `SolveState` in portfolio/state.py keeps it, and explains each member."""

    task: Task
    options: Options
    states: int
    plans: list[ReplayedPlan]

    @property
    def is_settled(self) -> bool: ...
    @property
    def is_solvable(self) -> bool: ...
    @property
    def has_short_plan(self) -> bool: ...
    def best_plan(self) -> ReplayedPlan | None: ...
    def fewest_moves(self, engine: str) -> int: ...
    def least_cost(self, engine: str) -> int: ...
    def has_answer(self, engine: str) -> bool: ...
    def proves_answer(self, family: Family) -> bool: ...


class Situation(NamedTuple):
    """The progress on one puzzle, which the main process uses to choose the engines to run. No worker sees it."""

    found: Findings
    remaining: Collection[str]
    """The engines that suit the puzzle, and have neither ended nor given their own answer."""
    running: Collection[str]
    """The engines in `remaining` that have a worker process at this moment."""
    seconds_worked: Mapping[str, float]
    """How long each engine has worked, not counting the time that it took to load its libraries."""


@dataclass(frozen=True, kw_only=True)
class Engine:
    """One way of solving a puzzle, and when to run it. It reports what it finds, and never learns what others found."""

    name: str
    """What messages call it, as in "the solver ran out of memory"."""
    family: Family
    assumes: Assumes = ORDINARY_MOVES
    supports: Callable[[Task, Options], bool]
    """Whether the engine suits this puzzle and these options. It is asked only if the puzzle meets its `assumes`."""
    quick_run: EngineRun | None = None
    """A first try, made in the caller's own process. It must end by itself within a few hundredths of a second.

    It is skipped if the user has added moves written in Python, since their code may take any length of time.
    """
    run: EngineRun | None = None
    """The full run, in a worker process. The time before its first event is put down to loading libraries, not work."""

    delay: float = 0.0
    """Seconds to wait before starting `run`, so that the engines with no delay have the cores to themselves."""
    follows: str | None = None
    """The name of an engine that must end first. This one then takes over its worker, with the libraries loaded."""
    must_start: Callable[[Options], bool] = lambda options: False
    """Whether to start the engine even if the answer is known, because loading it is what detects bad options."""
    can_improve_answer: Callable[[Findings], bool] = lambda found: False
    """Whether the engine could still improve a proved answer, say by finding the length of a plan too long to print."""
    stands_aside: Callable[[Situation], bool] = lambda situation: False
    """Whether to stop the engine, or not start it, as it is unlikely to help now. If that changes, it starts afresh."""

    def suits(self, task: Task, options: Options) -> bool:
        return self.assumes.holds_for(task) and self.supports(task, options)

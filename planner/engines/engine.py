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
"""The `delay` of the special-purpose engines. The solver settles a small puzzle sooner than they could load."""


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
    """How a solve stands. The parent process uses this to share out time, and never sends it to a worker."""

    found: Findings
    remaining: Collection[str]
    """The engines that suit the puzzle, and have neither ended nor given their own answer."""
    running: Collection[str]
    """Those of the remaining engines that have a worker now."""
    seconds_worked: Mapping[str, float]
    """How long each engine has worked, not counting the time that it took to load its libraries."""


@dataclass(frozen=True, kw_only=True)
class Engine:
    """An engine only reports. Its `run` never learns what another engine has found."""

    name: str
    """What messages call it, as in "the solver ran out of memory"."""
    family: Family
    assumes: Assumes = ORDINARY_MOVES
    supports: Callable[[Task, Options], bool]
    """Whether the engine suits this puzzle and these options. It is asked only where `assumes` holds."""
    quick_run: EngineRun | None = None
    """Runs first, in the caller's process. It must end by itself within a few hundredths of a second.

    A rule in Python may take any time over a move, so under one there is no quick run.
    """
    run: EngineRun | None = None
    """Runs in a worker process, for as long as it likes. Until its first event, it counts as loading its libraries."""

    delay: float = 0.0
    """Seconds to wait before starting `run`, so that the engines with no delay have the cores to themselves."""
    follows: str | None = None
    """The name of an engine that must end first. This one then takes over its worker, with the libraries loaded."""
    must_start: Callable[[Options], bool] = lambda options: False
    """Whether to wait for its first event even if the answer is known, because starting checks the user's options."""
    can_improve_answer: Callable[[Findings], bool] = lambda found: False
    """Whether the engine can add something other than a second proof to a puzzle that is already settled."""
    stands_aside: Callable[[Situation], bool] = lambda situation: False
    """Whether the engine has too little prospect to be run just now. It starts afresh if this becomes false again."""

"""Show that there is no plan, because the goal breaks an invariant of the moves; or that there must be one."""

from collections.abc import Iterator

from jugplan.arithmetic.invariants import solvability, violated_invariant
from jugplan.engines.engine import Engine
from jugplan.model import Budget, Options, Task
from jugplan.model.events import Event, Solvable, Unsolvable


def check_invariants(task: Task, options: Options, budget: Budget) -> Iterator[Event]:
    if evidence := violated_invariant(task):
        yield Unsolvable(evidence)
    elif evidence := solvability(task):
        yield Solvable(evidence)


ENGINE = Engine(
    name="arithmetic", family="solver", supports=lambda task, options: options.bounds, quick_run=check_invariants
)

"""The solver: bounded planning with a step model. It is given the puzzle and the options, and nothing else."""

from collections.abc import Iterator

from jugplan.arithmetic.scaling import scaled
from jugplan.engines.engine import Engine
from jugplan.model import Budget, InputError, Options, Task, TooLarge
from jugplan.model.assumptions import NOTHING
from jugplan.model.events import Event, Stopped, Working
from jugplan.plugins import registry
from jugplan.solving.size import check_size


def plan_by_horizons(task: Task, options: Options, budget: Budget) -> Iterator[Event]:
    """Report bounds and plans until they meet."""
    from jugplan.solving.costs import cheapest_plan
    from jugplan.solving.shortest import shortest_plan

    task, options = scaled(task) if options.bounds else task, registry.loaded(options)
    encoding = registry.load(options.encoding)
    if not task.objective.counts_moves and not encoding.backend.integers:
        raise InputError(f"encoding: {encoding.name} can only minimise moves; any other cost needs cpsat")
    yield Working()
    try:
        check_size(encoding, task, 0)
        yield from (shortest_plan if task.objective.counts_moves else cheapest_plan)(task, encoding, options)
    except TooLarge:
        if options.solver_only:
            raise
        yield Stopped("the step model would be too large for CP-SAT")


ENGINE = Engine(
    name="solver",
    family="solver",
    assumes=NOTHING,
    supports=lambda task, options: True,
    run=plan_by_horizons,
    must_start=registry.is_checked_by_loading,
)

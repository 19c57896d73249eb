"""Where the planner starts: get a lower bound on the moves by counting, then look for a shortest or cheapest plan."""

from collections.abc import Iterator
from functools import partial

from jugplan.model import InputError, Options, Task
from jugplan.model.events import Event
from jugplan.solving.costs import cheapest_plan, water_bound
from jugplan.solving.counts_first import fewest_move_counts
from jugplan.solving.encoding import AnyEncoding
from jugplan.solving.horizons import load_backend
from jugplan.solving.shortest import shortest_plan
from jugplan.solving.size import check_size


def optimal_plan(task: Task, encoding: type[AnyEncoding], options: Options) -> Iterator[Event]:
    """Yield lower bounds and plans, until a plan is proved best or no plan within `options.max_moves` is left."""
    if task.objective.counts_moves:
        method = shortest_plan
    elif encoding.backend.integers:
        yield (cost_bound := water_bound(task, options))
        method = partial(cheapest_plan, cost_bound=cost_bound)
    else:
        raise InputError(f"encoding: {encoding.name} can only minimise moves; any other cost needs cpsat")
    check_size(encoding, task, 0)
    fewest = yield from fewest_move_counts(task, encoding, options)
    if fewest.bound.moves <= options.max_moves:
        yield from load_backend(encoding.backend)
        yield from method(task, encoding, options, fewest)

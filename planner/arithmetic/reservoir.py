"""A reservoir is a jug so large that it can take the place of a missing tap or drain (docs/bounds.md).

Any classic plan for the other jugs is then a plan for the task, with the same number of moves. If the jugs are
sealed the converse holds too, so a lower bound for the other jugs is one for the task.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from jugplan.arithmetic.scaling import one_jug_goals
from jugplan.model import Condition, Move, State, Target, Task, Total
from jugplan.model.evidence import Evidence
from jugplan.model.moves import all_moves


def find_reservoir(task: Task) -> int | None:
    """The largest jug, if the rules are not classic and it is sure never to run short of water or room."""
    largest = max(task.jugs, key=lambda jug: task.capacities[jug])
    others = [jug for jug in task.jugs if jug != largest]
    sizes, capacity, water = [task.capacities[jug] for jug in others], task.capacities[largest], sum(task.start)
    pours = (move for move in all_moves(len(task.jugs)) if move.kind == "pour")
    if not any(sizes) or task.is_classic or not task.allows(pours):
        return None
    has_water, has_room = water >= sum(sizes), water <= capacity
    if has_water and has_room:
        return largest
    # The tap can make up for missing water, and the drain for missing room. But either may overshoot by a jugful.
    gets_water = has_water or task.allows(map(Move.fill, others))
    gets_room = has_room or task.allows(map(Move.empty, others))
    return largest if gets_water and gets_room and capacity >= sum(sizes) + max(sizes) else None


def classic_cases(task: Task, reservoir: int) -> list[Task]:
    """Ways to meet a one-jug goal, each as a classic task for the other jugs. For sealed jugs, these are all ways."""
    if len(wanted := one_jug_goals(task)) != 1:
        return []
    [target], goals = wanted, list[Condition]()
    if others := tuple(jug for jug in target.jugs if jug != reservoir):
        goals.append(Target(target.amount, others))
    if not task.can_fill and not task.can_empty and reservoir in target.jugs:
        goals.append(Total(sum(task.start) - target.amount))

    def without_reservoir(levels: State) -> State:
        return tuple(0 if jug == reservoir else level for jug, level in enumerate(levels))

    capacities, start, moves = (
        without_reservoir(task.capacities),
        without_reservoir(task.start),
        all_moves(len(task.jugs)),
    )
    return [replace(task, capacities=capacities, start=start, goal=goal, moves=tuple(moves)) for goal in goals]


def through(reservoir: int, move: Move) -> Move:
    """The same move, with the reservoir in place of the tap or the drain."""
    return Move(*(reservoir if jug is None else jug for jug in move))


def rerouted(task: Task, reservoir: int, plan: Iterable[Move]) -> Iterator[Move]:
    """A classic plan for the other jugs, with each fill and empty going through the reservoir whenever it can."""
    capacities, levels = task.capacities, list(task.start)
    pours = {move: through(reservoir, move) for move in all_moves(len(levels))}
    if sum(capacities) - capacities[reservoir] <= sum(levels) <= capacities[reservoir]:  # It always can.
        yield from map(pours.__getitem__, plan)
        return
    for move in plan:
        source, target = pour = pours[move]
        assert source is not None and target is not None  # noqa: PT018
        water, room = levels[source], capacities[target] - levels[target]
        if source == reservoir and water < room:
            levels[target] = capacities[target]
            yield move
        elif target == reservoir and room < water:
            levels[source] = 0
            yield move
        else:
            shifted = water if water < room else room
            levels[source] -= shifted
            levels[target] += shifted
            yield pour


@dataclass(frozen=True, kw_only=True)
class OnlyAReservoir(Evidence):
    """The jugs are sealed. Each premise gives the bound of one of the `classic_cases`, or says that it has no plan."""

    by: str = "counting"
    jug: int

    def explain(self, task: Task) -> str:
        large = f"the jug of {task.written(task.capacities[self.jug])}"
        clauses = [f"{large} is so large that it only acts as a tap and a drain for the others"]
        for case, premise in zip(classic_cases(task, self.jug), self.premises, strict=True):
            if isinstance(case.goal, Total):
                left = task.written(sum(task.start) - case.goal.amount)
                lead = f"to leave {left} in {large} they must hold {task.written(case.goal.amount)}, and among them"
            else:
                lead = "among them"
            clauses.append(f"{lead}, {premise.explain(case)}")
        return "; ".join(clauses)

"""A reservoir is a jug so large that it can take the place of a missing tap or drain (docs/bounds.md).

Any classic plan for the other jugs is then a plan for the task, with the same number of moves. If the jugs are
sealed the converse holds too, so a lower bound for the other jugs is one for the task.
"""

from dataclasses import replace

from jugplan.arithmetic.scaling import one_jug_goals
from jugplan.model import Condition, Move, State, Target, Task, Total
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
    """Ways to meet a goal on one jug or on the total of some, each as a classic task for the other jugs.

    For sealed jugs, these are all ways. There the reservoir's level follows from the others', since no water is lost.
    """
    goals: list[Condition] = []
    is_sealed, water = not task.can_fill and not task.can_empty, sum(task.start)
    match one_jug_goals(task), task.goal:
        case [Target(amount, jugs)], _:
            if others := tuple(jug for jug in jugs if jug != reservoir):
                goals.append(Target(amount, others))
            if is_sealed and reservoir in jugs:
                goals.append(Total(water - amount))
        case _, Total(amount, tuple(jugs)):
            if reservoir not in jugs:
                goals.append(Total(amount, jugs))
            elif is_sealed:
                goals.append(Total(water - amount, tuple(jug for jug in task.jugs if jug not in jugs)))

    def without_reservoir(levels: State) -> State:
        return tuple(0 if jug == reservoir else level for jug, level in enumerate(levels))

    capacities, start = without_reservoir(task.capacities), without_reservoir(task.start)
    moves = tuple(all_moves(len(task.jugs)))
    return [replace(task, capacities=capacities, start=start, goal=goal, moves=moves) for goal in goals]

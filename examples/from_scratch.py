"""The whole idea of jugplan on one page. It needs only `pip install ortools`.

Ask a solver "is there a plan of exactly 0 moves?", then 1, then 2, and so on. The first yes is a shortest plan,
because every smaller number got a proved no.
"""

from itertools import permutations
from math import prod

from ortools.sat.python import cp_model

CAPACITIES, TARGET = (4, 9), 6
JUGS = range(len(CAPACITIES))
# A move takes water from a source to a sink. The tap never runs dry, and the drain never fills.
MOVES = [*(("tap", jug) for jug in JUGS), *((jug, "drain") for jug in JUGS), *permutations(JUGS, 2)]


def plan_of_length(horizon):
    """A plan of exactly `horizon` moves, or None if the solver proves that there is none."""
    model = cp_model.CpModel()
    # An integer for each jug's level at each time, and a Boolean for each move at each step.
    levels = [[model.new_int_var(0, size, "") for size in CAPACITIES] for _ in range(horizon + 1)]
    steps = [{move: model.new_bool_var("") for move in MOVES} for _ in range(horizon)]

    for level in levels[0]:
        model.add(level == 0)

    for before, step, after in zip(levels[:-1], steps, levels[1:], strict=True):
        model.add_exactly_one(step.values())
        for (source, sink), chosen in step.items():
            # Water flows until the source is empty or the sink is full.
            limits = [before[source]] if source != "tap" else []
            limits += [CAPACITIES[sink] - before[sink]] if sink != "drain" else []
            flow = model.new_int_var(0, max(CAPACITIES), "")
            model.add_min_equality(flow, limits)
            for jug in JUGS:
                change = flow if jug == sink else -flow if jug == source else 0
                model.add(after[jug] == before[jug] + change).only_enforce_if(chosen)

    holds_target = [model.new_bool_var("") for _ in JUGS]
    model.add_bool_or(holds_target)
    for jug in JUGS:
        model.add(levels[-1][jug] == TARGET).only_enforce_if(holds_target[jug])

    solver = cp_model.CpSolver()
    if solver.solve(model) == cp_model.INFEASIBLE:
        return None
    return [move for step in steps for move, chosen in step.items() if solver.value(chosen)]


def pour(state, source, sink):
    """The rules once more, in plain Python, so that the solver can be checked."""
    water = float("inf") if source == "tap" else state[source]
    room = float("inf") if sink == "drain" else CAPACITIES[sink] - state[sink]
    return tuple(level + min(water, room) * ((jug == sink) - (jug == source)) for jug, level in enumerate(state))


# Deepen. No shortest plan visits a state twice, so the number of states is a limit to its length.
for horizon in range(prod(size + 1 for size in CAPACITIES)):
    if (plan := plan_of_length(horizon)) is not None:
        break
    print(f"no plan of length {horizon}")
else:
    raise SystemExit("There is no plan.")

# Check: replay the plan beside a breadth-first search, which holds every state that so many moves can reach.
state = (0,) * len(CAPACITIES)
reachable = {state}
for source, sink in plan:
    assert not any(TARGET in other for other in reachable), "the search found a shorter plan"
    reachable = {pour(other, *move) for other in reachable for move in MOVES}
    state = pour(state, source, sink)
    print(f"{source:>3} -> {sink:<5}  {state}")
assert TARGET in state, "the plan misses the target"
print(f"optimal: {len(plan)} moves, and breadth-first search agrees")

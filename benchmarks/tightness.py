"""How far the count model falls short of the optimum, on seeded puzzles that BFS can solve.

Run: python benchmarks/tightness.py
"""

import random
from collections.abc import Iterator

from jugplan import Goal, Options, Puzzle
from jugplan.encodings.cpsat import CpSat
from jugplan.model.events import LowerBound
from jugplan.reference.rules import meets_goal
from jugplan.reference.search import breadth_first
from jugplan.solving.counts_first import fewest_move_counts

PUZZLES = 500
RULES = {"tap and drain": (True, True), "no drain": (True, False), "neither": (False, False)}


def gaps(kind: str, tap: bool, drain: bool) -> Iterator[int]:
    """Two to four jugs of up to 24, from mixed starts. Each goal is taken from a reachable state."""
    rng, made = random.Random(f"{kind} {tap} {drain}"), 0
    while made < PUZZLES:
        capacities = [rng.randint(2, 24) for _ in range(rng.randint(2, 4))]
        start = [rng.choice([0, 0, capacity, rng.randint(0, capacity)]) for capacity in capacities]
        reached = list(breadth_first(Puzzle(capacities, start=start, tap=tap, drain=drain).task, {}))
        _, state = rng.choice(reached)
        goals = {
            "target": Goal(target=rng.choice(state)),
            "total": Goal(total=sum(state)),
            "levels": Goal(levels=state),
        }
        task = Puzzle(capacities, goals[kind], start=start, tap=tap, drain=drain).task
        if optimum := next(depth for depth, each in reached if meets_goal(task, each)):
            events = fewest_move_counts(task, CpSat, Options())
            bound = max(event.moves for event in events if isinstance(event, LowerBound))
            assert bound <= optimum, task
            made += 1
            yield optimum - bound


print("| Rules | Goal | Exact | Mean gap | Worst |\n|---|---|---:|---:|---:|")
for rules, (tap, drain) in RULES.items():
    for kind in ("target", "total", "levels"):
        if tap or kind != "total":  # Sealed jugs keep their total.
            found = list(gaps(kind, tap, drain))
            print(
                f"| {rules} | `{kind}` | {found.count(0) / PUZZLES:.1%} | {sum(found) / PUZZLES:.2f} | {max(found)} |"
            )

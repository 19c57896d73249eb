"""Helpers shared by the tests."""

import json
import random
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from jugplan import Goal, Puzzle
from jugplan.arithmetic.scaling import one_jug_goals
from jugplan.formats.puzzles import puzzle_from
from jugplan.model.moves import all_moves
from jugplan.reference.replay import verified_cost
from jugplan.reference.search import best_plan

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-P", "-m", "jugplan"]
GOAL_KINDS = ["target", "levels", "total", "amounts"]

needs_posix = pytest.mark.skipif(
    sys.platform == "win32", reason="needs POSIX: its signals, fork, terminals, shell, links or file modes"
)
needs_linux = pytest.mark.skipif(
    sys.platform != "linux", reason="needs Linux: its prctl, memory limits or devices, or workers without a guard"
)
# Windows lacks these names, and a test's parameters are read even if it is skipped. POSIX fixes the numbers.
SIGHUP, SIGKILL = 1, 9


def run(*arguments, stdin=None, cwd=None):
    """Run the real command in a process of its own."""
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, input=stdin, cwd=cwd, capture_output=True, text=True, timeout=200)


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def published():
    path = ROOT.parent / "shared" / "puzzles" / "published.jsonl"
    if not path.exists():
        pytest.skip("the published puzzles are not part of the project, and ../shared is absent")
    return json_lines(path.read_text())


def sealed(capacities, goal, **rules):
    """No tap and no drain, and all the water starts in the first jug."""
    start = [capacities[0]] + [0] * (len(capacities) - 1)
    return Puzzle(capacities, goal, start=start, tap=False, drain=False, **rules)


def suite():
    """The benchmark suite's puzzles by id, each with its optimum."""
    cases = json_lines((ROOT / "benchmarks" / "suite.jsonl").read_text())
    return {case["id"]: (puzzle_from(case["puzzle"]), case["optimum"]) for case in cases}


def optimum(puzzle):
    """The reference's best cost, in the task's units; None if there is no plan."""
    plan = best_plan(puzzle.task)
    return None if plan is None else verified_cost(puzzle.task, plan)


def at_least(count, cases):
    """The cases as a list, which must not be short. A loop over no cases would pass without checking anything."""
    cases = list(cases)
    assert len(cases) >= count, f"only {len(cases)} cases to check"
    return cases


def single_amounts(task):
    """The task once for each amount of its goal, as the counting bound takes it. Each plan is a plan for all."""
    return [replace(task, goal=goal) for goal in one_jug_goals(task)] or [task]


def random_puzzles(seed, count, kind=None, *, jugs=(1, 3), largest=9, classic=False, rules=False, minimize="moves"):
    """Small seeded puzzles. `classic` keeps tap and drain; `rules` adds bans, forbidden states and a target's `in`.

    Half of the totals have an `in`, whatever the rules. It has a generator of its own, so it changes no other draw.
    """
    rng, blocks = random.Random(seed), random.Random(f"blocks {seed}")
    for _ in range(count):
        capacities = [rng.randint(rng.random() > 0.05, largest) for _ in range(rng.randint(*jugs))]

        def state(capacities=capacities):
            return [rng.choice([0, capacity, rng.randint(0, capacity)]) for capacity in capacities]

        wanted = [rng.randint(0, capacity) for capacity in capacities]
        indexes = range(len(capacities))
        within = rng.sample(indexes, rng.randint(1, len(indexes))) if rules and rng.random() < 0.4 else None
        block = blocks.sample(indexes, blocks.randint(1, max(len(indexes) - 1, 1))) if blocks.random() < 0.5 else None
        goals = {
            "target": Goal(target=rng.choice(wanted), jugs=within),
            "levels": Goal(levels=[level if rng.random() < 0.7 else None for level in wanted]),
            "total": Goal(total=sum(wanted[jug] for jug in block or indexes), jugs=block),
            "amounts": Goal(amounts=rng.sample(wanted, rng.randint(1, len(wanted)))),
        }
        moves = all_moves(len(capacities))
        yield Puzzle(
            capacities,
            goals[kind or rng.choice(GOAL_KINDS)],
            start=state() if rng.random() < 0.6 else None,
            tap=classic or rng.random() < 0.7,
            drain=classic or rng.random() < 0.7,
            ban=[str(move) for move in rng.sample(moves, rng.randint(0, 2))] if rules else [],
            forbid=[state() for _ in range(rng.randint(0, 2))] if rules else [],
            minimize=minimize,
        )


WRITTEN_RULES = {
    "none": None,
    "double": {"double a b": {"then": {"a": "a - b", "b": "2 * b"}}},
    "marks": {
        "lower a b m": {"for": {"m": [1, 3]}, "if": "a > m", "then": {"a": "m", "b": "b + a - m"}},
        "halve a": {"then": {"a": "a // 2"}},
    },
    "spill": {
        "spill a b": {
            "if": "a > 0 and not b == size(b)",
            "then": {"a": "max(0, a + b - size(b) - 1)", "b": "min(size(b), a + b - 1)"},
        }
    },
    "wrap": {
        "wrap a b m": {"for": {"m": [-3, 2]}, "then": {"a": "(a - b + m) % (size(a) + 1)"}},
        "set a": {"then": {"a": 2}},
    },
}


def random_variants(rule, count, seed=0):
    """Small seeded puzzles under one of WRITTEN_RULES. Half of them, and all with no rule, have a `where` goal."""
    rng = random.Random(seed)
    for puzzle in random_puzzles(seed, count, jugs=(2, 3), rules=True):
        if rule == "none" or rng.random() < 0.5:
            where = rng.choice(["A == B > {}", "B - A == {}", "A % 3 == 1 and B > {}", "max(A, B) == {} + 2"])
            puzzle = replace(puzzle, goal=Goal(where=where.format(rng.randint(0, 3))))
        yield replace(puzzle, rule=WRITTEN_RULES[rule])

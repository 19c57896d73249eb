"""The differential campaign: random puzzles and settings through `jugplan.solve`, against the reference.

Run: uv run --group dev python tests/campaign.py --puzzles 15000 --two-jugs 30
A failure is shrunk, and printed with the smallest puzzle and options that show it.
"""

import argparse
import itertools
import multiprocessing
import os
import random
import shutil
import sys
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import get_args

import in_process

import jugplan
from jugplan import Goal, Options, Puzzle
from jugplan.engines.table import ENGINES
from jugplan.model.moves import all_moves
from jugplan.model.options import ALL_SWITCHES, AtMostOne, SatSolver
from jugplan.reference.replay import BadPlan, verified_cost
from jugplan.reference.search import best_plan, breadth_first

CP_SAT = ["cpsat", "cpsat-table"]
SAT = ["sat-direct", "sat-order", "sat-binary", "sat-residue"]
SMT = ["smt-int", "smt-bv"]
PLUGINS = Path(__file__).parent.parent / "examples" / "plugins"
# The plug-ins are drawn seldom, because each mix of them needs a worker of its own.
STRATEGIES = [*["linear", "doubling", "interleaved"] * 12, f"{PLUGINS}/strides.py:Strides:stride=3"]
MOVE_ENCODINGS = [*["direct", "split", "log"] * 12, f"{PLUGINS}/ladder_moves.py:Ladder"]
CONSTRAINTS = [f"{PLUGINS}/rules.py:SomeJugAtAnEnd", f"{PLUGINS}/rules.py:NeverBackToStart"]
PARAMS = dict.fromkeys(CP_SAT, ("cp_model_presolve=true", "linearization_level=1")) | dict.fromkeys(
    SMT, ("phase=random",)
)
LARGEST = {1: 6, 2: 13, 3: 9, 4: 6}
BATCH = 500


class Choices:
    """Random choices that are noted down, so that a case can be made again from simpler ones. 0 is simplest."""

    def __init__(self, indexes):
        self._indexes = iter(indexes)
        self.made = []

    def one_of(self, options):
        self.made.append(next(self._indexes, 0) % len(options))
        return options[self.made[-1]]

    def chance(self, percent):
        return self.one_of(range(100)) >= 100 - percent

    def up_to(self, most):
        return self.one_of(range(most + 1))


def draw_costs(choose, moves):
    """The keys of a puzzle that state its objective."""

    def tariff():
        kinds = ["*", "fill *", "empty *", "pour * *"]
        patterns = [pattern for pattern in [*kinds, *moves] if choose.chance(40)] or ["*"]
        return {pattern: choose.one_of([0, 1, 2, 7, Decimal("0.5")]) for pattern in patterns}

    if not choose.chance(25):
        return {}
    if choose.chance(40):
        return {"minimize": choose.one_of(["poured", "drawn", "wasted", "moved"])}
    return {key: tariff() for key in choose.one_of([["prices"], ["rates"], ["prices", "rates"]])}


def draw_case(choose):
    """A puzzle, and options to solve it with."""

    def state():
        return [choose.one_of([0, capacity, choose.up_to(capacity)]) for capacity in capacities]

    count = choose.one_of([1, *[2] * 8, *[3] * 9, 4, 4])
    capacities = [choose.up_to(LARGEST[count]) for _ in range(count)]
    if choose.chance(10):  # Equal jugs are interchangeable only if their prices are equal too.
        capacities[-1] = capacities[0]
    moves = [str(move) for move in all_moves(count)]
    rules = Puzzle(
        capacities,
        start=state() if choose.chance(55) else None,
        tap=not choose.chance(20),
        drain=not choose.chance(20),
        ban=[choose.one_of(moves) for _ in range(1 + choose.up_to(2))] if choose.chance(30) else [],
        forbid=[state() for _ in range(1 + choose.up_to(2))] if choose.chance(25) else [],
        **draw_costs(choose, moves),
    )
    # Most goals come from a reachable state, since random ones are mostly settled by arithmetic.
    wanted = [choose.up_to(capacity) + choose.chance(2) for capacity in capacities]
    if choose.chance(70):
        wanted = choose.one_of([state for depth, state in breadth_first(rules.task, {}) if depth <= 10])
    some_jugs = [jug for jug in range(count) if choose.chance(60)] or [0]
    goals = [
        Goal(target=wanted[some_jugs[0]], jugs=some_jugs if choose.chance(30) else None),
        Goal(levels=[level if jug in some_jugs else None for jug, level in enumerate(wanted)]),
        Goal(total=sum(wanted)),
        Goal(amounts=[wanted[jug] for jug in some_jugs]),
        Goal(total=sum(wanted[jug] for jug in some_jugs), jugs=some_jugs),
    ]
    by_moves = rules.minimize == "moves"
    encoding = choose.one_of([None, *CP_SAT, *([*SAT, *SMT] if by_moves else [])])
    program = choose.chance(3) and shutil.which("cadical")
    options = Options(
        encoding=encoding,
        bounds=not choose.chance(40),
        strategy=choose.one_of(STRATEGIES),
        move_encoding=choose.one_of(MOVE_ENCODINGS),
        constraints=[rule for rule in CONSTRAINTS if choose.chance(3)],
        params=[param for param in PARAMS.get(encoding, []) if choose.chance(15)],
        prune=[switch for switch in ALL_SWITCHES if not choose.chance(35)],
        cross_check=choose.one_of(["auto", "full"]) if choose.chance(15 if by_moves else 50) else "off",
        sat_solver=program or choose.one_of(get_args(SatSolver)),
        at_most_one=choose.one_of(get_args(AtMostOne)),
        seed=choose.up_to(3),
        threads=1 + choose.chance(3),
        time_limit=5,
    )
    return replace(rules, goal=choose.one_of(goals)), options


def draw_tuning(choose):
    """Regression settles these puzzles in its simplest way, so its other parts are sometimes forced."""
    return {"arrays": choose.chance(20), "both_ways": choose.chance(30)}


def run_case(choose):
    """A puzzle and its outcome. The solver seldom leaves counting or regression a turn, so they also run alone."""
    puzzle, options = draw_case(choose)
    with in_process.tuned(**draw_tuning(choose)):
        for engine in ("counting", "regression"):
            if options.bounds and puzzle.task.objective.counts_moves and ENGINES[engine].supports(puzzle.task, options):
                alone = replace(options, cross_check="off", encoding=None)
                compare(puzzle, alone, lambda puzzle, given, by=engine: in_process.result(puzzle, by, **vars(given)))
    return puzzle, compare(puzzle, options)


def compare(puzzle, options, solve=None):
    """Fail if `solve` claims anything that the reference contradicts. Returns the outcome."""
    task, plan = puzzle.task, best_plan(puzzle.task)
    # Alone, the solver might go on deepening: with no plan to find, or no proof that one is cheapest.
    if options.cross_check != "auto" and (plan is None or not puzzle.task.objective.counts_moves):
        options = replace(options, max_moves=8 if plan is None else len(plan) + 2)
    result = (solve or jugplan.solve)(puzzle, options)

    if plan is None:
        assert result.status in ("unsolvable", "unknown"), result
        return "unsolvable" if result.status == "unsolvable" else "no plan, and none found"
    best = task.objective.amount(verified_cost(task, plan))
    assert result.status in ("optimal", "feasible", "unknown"), result
    assert result.lower_bound <= best, result
    if result.plan is not None:
        assert task.objective.amount(verified_cost(task, result.plan)) == result.cost, result
        assert result.found_by == options.encoding or options.encoding is None, result
    if result.status == "optimal":
        assert (result.cost, len(result.plan)) == (best, len(plan)), result
    return (
        "optimal"
        if result.status == "optimal"
        else f"stopped by a limit ({'moves' if puzzle.minimize == 'moves' else 'cost'})"
    )


def fails(indexes):
    try:
        run_case(Choices(indexes))
    except (AssertionError, jugplan.Fault, BadPlan):
        return True
    return False


def shrink(indexes):
    """Drop or lower choices while the case still fails. The options go first, since plain ones solve fastest."""
    while True:
        simpler = (
            indexes[:at] + replacement + indexes[at + 1 :]
            for at, index in reversed(list(enumerate(indexes)))
            for replacement in [[], *([lower] for lower in sorted({0, index // 2, index - 1}) if 0 <= lower < index)]
        )
        smaller = next(filter(fails, simpler), None)
        if smaller is None:
            return indexes
        indexes = smaller


def run_batch(seed, size=BATCH):
    """Each distinct puzzle tried, with its outcome."""
    rng, outcomes = random.Random(seed), {}
    for _ in range(size):
        choose = Choices(iter(lambda: rng.getrandbits(32), None))
        try:
            puzzle, outcome = run_case(choose)
        except Exception as error:
            failed, smallest = (
                (*draw_case(each), draw_tuning(each)) for each in map(Choices, [choose.made, shrink(choose.made)])
            )
            raise AssertionError(f"failed on {failed}; shrunk to {smallest}") from error
        outcomes[repr(puzzle)] = outcome
    return outcomes


def run_two_jugs(capacities):
    """Every target that fits, from empty jugs under the plain rules, by the solver alone."""
    puzzles = (Puzzle(capacities, Goal(target=target)) for target in range(max(capacities) + 1))
    return Counter(compare(puzzle, Options(encoding="cpsat", cross_check="off")) for puzzle in puzzles)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--puzzles", type=int, default=2000, help="how many distinct random puzzles")
    parser.add_argument("--two-jugs", type=int, default=10, help="try every two-jug puzzle up to this capacity")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    with multiprocessing.Pool(arguments.jobs) as pool:
        pairs = itertools.product(range(arguments.two_jugs + 1), repeat=2)
        print("Two jugs:", dict(sum(pool.imap_unordered(run_two_jugs, pairs), Counter())), flush=True)
        statuses = {}
        seeds = range(arguments.seed * 10**6, arguments.seed * 10**6 + arguments.puzzles)
        for batch in pool.imap_unordered(run_batch, seeds):
            statuses |= batch
            print(f"{len(statuses):,} distinct puzzles:", dict(Counter(statuses.values())), flush=True)
            if len(statuses) >= arguments.puzzles:
                break
    print("No disagreement.")


if __name__ == "__main__":
    sys.exit(main())

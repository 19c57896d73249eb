"""Relations that must hold between answers, mostly on puzzles far too large for the reference's search."""

import math
import random
import time
from dataclasses import replace
from decimal import Decimal
from itertools import product

import in_process
import pytest
from support import single_amounts

from jugplan import Goal, Options, Puzzle, solve
from jugplan.arithmetic.invariants import solvability, violated_invariant
from jugplan.arithmetic.scaling import scaled
from jugplan.engines.counting.bound import counting_bound
from jugplan.engines.regression.search import Regression
from jugplan.engines.table import ENGINES
from jugplan.model import Levels
from jugplan.model.events import Unsolvable
from jugplan.reference.replay import replay
from jugplan.reference.rules import successors

pytestmark = pytest.mark.slow

TOP = 10**15
PATTERNS = {
    "random": lambda rng, count: [rng.randint(TOP // 2, TOP) for _ in range(count)],
    "two sizes": lambda rng, count: rng.choices([rng.randint(TOP * 4 // 5, TOP) for _ in range(2)], k=count),
    "near-equal": lambda rng, count: [TOP - rng.randint(0, 9) for _ in range(count)],
    "extremes": lambda rng, count: [TOP, *rng.choices([0, 1, 2, TOP - 1, TOP], k=count - 1)],
    "powers": lambda rng, count: [2 ** rng.randint(0, 49) for _ in range(count)],
    "every scale": lambda rng, count: [rng.randint(1, 10 ** rng.randint(1, 15)) for _ in range(count)],
}


def planted(rng, capacities, kind, length, partly_full=16, **rules):
    """A puzzle whose goal is read off the end of a random walk, and the moves of that walk."""
    start = [rng.choice([0, capacity]) for capacity in capacities]
    for jug in rng.sample(range(len(start)), min(partly_full, len(start))):
        start[jug] = rng.randint(0, capacities[jug])
    puzzle = Puzzle(capacities, start=start, **rules)
    state, moves = puzzle.task.start, 0
    while moves < length and (choices := list(successors(puzzle.task, state))):
        state, moves = rng.choice(choices)[1], moves + 1
    new = [level for level in state if level not in (0, *capacities, *start)] or state
    goals = {
        "target": Goal(target=rng.choice(new)),
        "total": Goal(total=sum(state)),
        "levels": Goal(levels=[level if rng.random() < 0.8 else None for level in state]),
        "amounts": Goal(amounts=rng.sample(state, rng.randint(1, len(state)))),
    }
    return replace(puzzle, goal=goals[kind]), moves


def best(puzzle):
    """The plan of the first engine that answers. It must replay, and meet that engine's own bound."""
    engines = [name for name in ("counting", "regression", "solver") if ENGINES[name].supports(puzzle.task, Options())]
    results = (in_process.result(puzzle, engine) for engine in engines)
    return next(result.plan for result in results if result.status == "optimal")


def bound(puzzle, seconds):
    assert violated_invariant(puzzle.task) is None, puzzle
    deadline = time.monotonic() + seconds
    return max(counting_bound(part, 100, deadline).moves for part in single_amounts(scaled(puzzle.task)))


def with_jugs(puzzle, order):
    def moved(values):
        return values and [values[jug] for jug in order]

    goal = replace(puzzle.goal, levels=moved(puzzle.goal.levels))
    return replace(puzzle, capacities=moved(puzzle.capacities), start=moved(puzzle.start), goal=goal)


def times(puzzle, factor):
    def grown(value):
        return [*map(grown, value)] if isinstance(value, tuple) else value and value * factor

    goal = Goal(**{kind: grown(getattr(puzzle.goal, kind)) for kind in ("target", "levels", "total", "amounts")})
    return replace(puzzle, capacities=grown(puzzle.capacities), start=grown(puzzle.start), goal=goal)


def large_puzzle(kind, seed):
    """A target or pair is drawn freely, so its plan is long; the others are planted. Also a plan's length, if known."""
    rng = random.Random(f"{kind} {seed}")
    if kind in ("sealed", "no drain", "no tap"):
        capacities = [rng.randint(5_000, 20_000) for _ in range(4)]
        return planted(rng, capacities, "levels", 30, 2, tap=kind == "no drain", drain=kind == "no tap")
    if kind == "pair":
        return Puzzle([503, 677 + seed, 1009], Goal(levels=[rng.randint(1, 499), rng.randint(1, 499), None])), math.inf
    if kind != "target":
        return planted(rng, [rng.randint(10**5, 10**6) for _ in range(4)], kind, 14 if kind == "total" else 9, seed % 4)
    capacities = [rng.randint(10**5, 10**6) for _ in range(rng.randint(4, 7))]
    start = [rng.choice([0, capacity, rng.randint(0, capacity)]) for capacity in capacities]
    target = rng.randint(1, 10**5) // math.gcd(*capacities) * math.gcd(*capacities)
    return Puzzle(capacities, Goal(target=target), start=start), math.inf


@pytest.fixture(
    scope="module",
    params=[
        *product(["target"], range(6)),
        *product(["total", "levels"], range(4)),
        *product(["sealed", "no drain", "no tap", "pair"], range(2)),
    ],
    ids=str,
)
def solved(request):
    puzzle, known = large_puzzle(*request.param)
    return puzzle, best(puzzle), known


def test_no_planted_plan_is_shorter_than_the_best(solved):
    _, plan, known = solved
    assert 0 < len(plan) <= known


def test_the_order_of_the_jugs_changes_nothing(solved):
    puzzle, plan, _ = solved
    order = list(puzzle.task.jugs)
    assert len(best(with_jugs(puzzle, order[:0:-1] + order[:1]))) == len(plan)


def test_scaling_keeps_the_moves(solved):
    puzzle, plan, _ = solved
    assert len(best(times(puzzle, TOP // max(puzzle.capacities)))) == len(plan)


def test_the_rest_of_a_best_plan_is_best(solved):
    puzzle, plan, _ = solved
    states = list(replay(puzzle.task, plan))
    for done in {1, (len(plan) + 1) // 2, len(plan)}:
        assert len(best(replace(puzzle, start=states[done - 1]))) == len(plan) - done


@pytest.mark.parametrize("seed", range(4))
def test_another_empty_jug_never_makes_a_target_dearer(seed):
    puzzle, _ = large_puzzle("target", seed)
    moves = len(best(puzzle))
    for capacity in (0, 1, puzzle.capacities[0], 777_781, TOP):
        more = len(best(replace(puzzle, capacities=[*puzzle.capacities, capacity], start=[*puzzle.start, 0])))
        assert more <= moves if capacity else more == moves


@pytest.mark.parametrize("minimize", ["poured", "drawn", "moved"])
def test_scaling_scales_the_water(minimize):
    goal = Goal(levels=[5, None, 0]) if minimize == "poured" else Goal(total=1_200_015)
    puzzle = Puzzle([700_001, 500_009, 300_007], goal, start=[0, 0, 5], minimize=minimize)
    small, large = (solve(times(puzzle, factor), cross_check="off", time_limit=20) for factor in (1, 10**9 + 7))
    assert (small.status, large.status) == ("optimal", "optimal")
    assert small.cost > 0
    assert (large.cost, len(large.plan)) == (small.cost * (10**9 + 7), len(small.plan))


@pytest.fixture(scope="module", params=range(6))
def priced(request):
    """A puzzle with a random price and rate for each move, and its result."""
    rng = random.Random(request.param)
    capacities = [rng.randint(20, 60) for _ in range(3)]
    puzzle, _ = planted(rng, capacities, ["target", "total", "levels"][request.param % 3], 40, 2)
    prices, rates = ({str(move): rng.choice([0, 1, 2, 9]) for move in puzzle.task.moves} for _ in range(2))
    puzzle = replace(puzzle, prices=prices, rates=rates)
    return puzzle, cheapest(puzzle)


def cheapest(puzzle):
    result = in_process.result(puzzle, "search")
    assert result.status == "optimal"
    return result


@pytest.mark.parametrize("key", ["prices", "rates"])
def test_adding_a_price_never_lowers_the_optimum(priced, key):
    puzzle, before = priced
    tariff = getattr(puzzle, key)
    for move in {*before.plan[:2], puzzle.task.moves[-1]}:
        after = cheapest(replace(puzzle, **{key: {**tariff, str(move): tariff[str(move)] + 3}}))
        assert after.cost >= before.cost if move in before.plan else after.cost == before.cost


@pytest.mark.parametrize("factor", [7, Decimal("0.25"), 10**12])
def test_scaling_all_prices_scales_the_optimum(priced, factor):
    puzzle, before = priced
    prices, rates = ({move: factor * cost for move, cost in each.items()} for each in (puzzle.prices, puzzle.rates))
    after = cheapest(replace(puzzle, prices=prices, rates=rates))
    assert (after.cost, len(after.plan)) == (factor * before.cost, len(before.plan))


@pytest.mark.parametrize("pattern", PATTERNS)
def test_no_bound_passes_a_planted_plan(pattern):
    rng = random.Random(pattern)
    for kind, _ in product(["target", "total", "levels", "amounts"], range(15)):
        rules = {"tap": rng.random() < 0.8, "drain": rng.random() < 0.8}
        capacities = PATTERNS[pattern](rng, rng.randint(2, 5))
        puzzle, moves = planted(rng, capacities, kind, rng.randint(1, 7), rng.randint(0, 5), **rules)
        assert bound(puzzle, 0.1) in range(moves + 1), puzzle
        assert in_process.counted(puzzle, max_moves=moves).counts, puzzle
        regression = Regression(puzzle.task, megabytes=100)
        assert not isinstance(regression.advance(10_000), Unsolvable), puzzle
        assert regression.bound is None or regression.bound.moves <= moves, puzzle


@pytest.mark.parametrize(("jugs", "partly_full"), [(12, 12), (64, 0), (64, 17)])
def test_no_bound_passes_a_planted_plan_with_many_jugs(jugs, partly_full):
    rng = random.Random(jugs + partly_full)
    for pattern, kind in product(["random", "extremes"], ["target", "total"]):
        puzzle, moves = planted(rng, PATTERNS[pattern](rng, jugs), kind, 4, partly_full)
        assert bound(puzzle, 0.2) in range(moves + 1), puzzle
        short = in_process.counted(puzzle, max_moves=moves, params="max_deterministic_time=0.05")
        assert short.bound.moves <= moves, puzzle


def test_rounding_cannot_hide_a_short_plan_among_vast_partly_full_jugs():
    capacities = [834729013919147, 932356215620233, 834729013919147, 834729013919147]
    start = [563414291684389, 727175895562689, 536212889398036, 356566198272048]
    two_fills = Goal(total=start[0] + capacities[1] + capacities[2] + start[3])
    assert solve(Puzzle(capacities, two_fills, start=start), cross_check="off").cost == 2

    rng = random.Random(0)
    for _ in range(500):
        puzzle, moves = planted(rng, PATTERNS["two sizes"](rng, 5), "total", 3)
        assert bound(puzzle, 1) in range(moves + 1), puzzle


@pytest.mark.parametrize("capacities", [(6, 10, 15), (4, 6, 9), (0, 6, 10, 15), (2, 2, 3, 3)])
def test_levels_that_are_called_solvable_are_reached_even_where_every_jug_is_needed(capacities):
    task = Puzzle(capacities).task
    reached, layer = set(), {task.start}
    while layer:
        reached |= layer
        layer = {after for state in layer for _, after in successors(task, state)} - reached
    for levels in product(*(range(capacity + 1) for capacity in capacities)):
        asked = replace(task, goal=Levels(levels))
        assert bool(not violated_invariant(asked) and solvability(asked)) == (levels in reached), levels

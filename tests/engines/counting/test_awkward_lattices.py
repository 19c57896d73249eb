"""The one-jug bound where BFS cannot follow, against methods that use no lattice, floats or 64-bit integers."""

import functools
import itertools
import math
import random

import pytest

from jugplan import Goal, Puzzle
from jugplan.arithmetic.invariants import violated_invariant
from jugplan.engines.counting.bound import counting_bound
from jugplan.engines.counting.schedule import plan_of
from jugplan.reference.replay import verified_cost

pytestmark = pytest.mark.slow

HUGE = 10**15


def bound_of(capacities, target, enough=10**6):
    task = Puzzle(capacities, Goal(target=target)).task
    bound = counting_bound(task, enough, deadline=math.inf)
    if bound.moves < 20_000:
        assert verified_cost(task, plan_of(task, bound.phases)) == bound.moves
    return bound.moves


def moves_for(loads, capacities, target):
    """The moves that make `target` from empty jugs with these signed numbers of loads."""
    plain = sum(2 * x if x >= 0 else -2 * x - 1 for x in loads)
    return plain + min((x < 0) - (x > 0) for x, capacity in zip(loads, capacities, strict=True) if capacity >= target)


def by_euclid(capacities, target, most):
    """Try all loads of the first jugs, and solve for the last two. Finds any plan of at most `most` moves."""
    *first, a, b = capacities
    divisor = math.gcd(a, b)
    step = b // divisor
    inverse, best = pow(a // divisor, -1, step), math.inf
    for loads in itertools.product(range(-most // 2 - 1, most // 2 + 2), repeat=len(first)):
        rest = target - sum(x * capacity for x, capacity in zip(loads, first, strict=True))
        if rest % divisor == 0:
            residue = rest // divisor * inverse % step
            # Along the line of solutions the cost is least next to where one of the two loads is 0.
            for near, shift in itertools.product((0, rest // a), (-1, 0, 1)):
                x = residue + ((near - residue) // step + shift) * step
                best = min(best, moves_for([*loads, x, (rest - x * a) // b], capacities, target))
    return best


def awkward_capacities(rng, count):
    families = [
        lambda: HUGE - rng.randrange(50),
        lambda: rng.choice([1, 2, 3, HUGE, HUGE - 1, HUGE // 2 + 1]),
        lambda: 2 ** rng.randrange(50),
        lambda: 2 ** rng.randrange(45, 50) + rng.choice([-1, 1]),
        lambda: rng.randint(1, 10 ** rng.randint(1, 15)),
    ]
    family = rng.choice(families)
    return [family() for _ in range(count)]


@pytest.mark.parametrize(("count", "loads", "puzzles"), [(3, 300, 150), (4, 8, 100), (5, 2, 60)])
def test_planted_targets(count, loads, puzzles):
    rng, tried = random.Random(count), 0
    while tried < puzzles:
        capacities = awkward_capacities(rng, count)
        largest, *others = sorted(capacities, reverse=True)
        target = sum(rng.randint(-loads, loads) * capacity for capacity in others) % largest
        if target:
            tried += 1
            moves = bound_of(capacities, target)
            assert by_euclid(capacities, target, moves) == moves, (capacities, target)


def test_two_jugs_with_astronomically_long_plans():
    rng, compared = random.Random(2), 0
    for _ in range(200):
        capacities = awkward_capacities(rng, 2)
        target = rng.randint(1, max(capacities))
        if not violated_invariant(Puzzle(capacities, Goal(target=target)).task):
            assert bound_of(capacities, target) == by_euclid(capacities, target, 0), (capacities, target)
            compared += 1
    assert compared >= 80


@pytest.mark.parametrize(("count", "ratio"), [(10, 32), (16, 8), (24, 4), (20, 2)])
def test_powers_against_digit_by_digit_search(count, ratio):
    capacities = [ratio**power for power in range(count)]
    target = random.Random(count).randrange(capacities[-2], capacities[-1])

    @functools.cache
    def fewest(rest, power):
        if power == count - 1:  # Only the largest jug can hold the target.
            return 2 * rest - 1 if rest > 0 else -2 * rest
        digits = (rest % ratio + ratio * carry for carry in range(-3, 3))
        return min((2 * x if x >= 0 else -2 * x - 1) + fewest((rest - x) // ratio, power + 1) for x in digits)

    assert bound_of(capacities, target) == fewest(target, 0)


def test_a_crowded_lattice_past_the_limit_gives_a_bound_past_the_limit():
    capacities, target = [1, 2, HUGE], HUGE // 2
    assert 10**6 < bound_of(capacities, target) <= moves_for([0, target // 2, 0], capacities, target)

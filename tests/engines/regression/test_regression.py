"""The regression search against the reference, in plain Python and on arrays."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from in_process import tuned
from support import optimum, random_puzzles, sealed

from jugplan import Goal, Puzzle
from jugplan.engines.regression import array_layers
from jugplan.engines.regression.array_layers import ArrayLayers
from jugplan.engines.regression.ends import count_start_keys, start_keys
from jugplan.engines.regression.evidence import PatternsApart, PatternsClosed, StatesSearched
from jugplan.engines.regression.layers import Layers
from jugplan.engines.regression.meeting import TwoWaySearch
from jugplan.engines.regression.patterns import BACKWARD, PatternSpace
from jugplan.engines.regression.search import Regression
from jugplan.model.events import Unsolvable
from jugplan.reference.replay import verified_cost
from jugplan.reference.rules import successors


def run(task, megabytes=500, work=1000):
    """Every bound on the way, and the finding."""
    search, bounds, finding = Regression(task, megabytes), [], None
    while not search.finished:
        finding = search.advance(work)
        if search.bound and search.bound not in bounds[-1:]:
            bounds.append(search.bound)
    return bounds, finding


@pytest.fixture(params=["plain", "plain, both ways", "arrays", "arrays, both ways"])
def mode(request):
    with tuned(arrays="arrays" in request.param, both_ways="both" in request.param):
        yield request.param


@pytest.mark.parametrize("rules", [False, True])
def test_the_bound_is_never_too_high_and_the_search_ends_with_the_truth(mode, rules):
    kinds = set()
    for puzzle in random_puzzles(mode, 150, jugs=(2, 4), largest=11, rules=rules):
        best, (bounds, finding) = optimum(puzzle), run(puzzle.task)
        kinds |= {type(bound.evidence) for bound in bounds}
        if best is None:
            assert isinstance(finding, Unsolvable), puzzle
            kinds.add(type(finding.evidence))
        else:
            assert verified_cost(puzzle.task, finding.plan) == best, puzzle
            assert max((bound.moves for bound in bounds), default=0) == best, puzzle
    assert kinds >= {PatternsApart, PatternsClosed} | ({StatesSearched} if rules else set())


def test_every_mode_gives_the_same_bound_from_patterns_alone(mode):
    """The last puzzle is refuted only because patterns limit what the free jugs hold."""
    for puzzle, length in [
        (sealed([399, 198, 184, 125], Goal(levels=[133, 133, 133, 0])), 81),
        (Puzzle([3, 5], Goal(target=4)), 6),
        (Puzzle([3, 5], Goal(target=4), drain=False), None),
    ]:
        bounds, finding = run(puzzle.task)
        from_patterns = [bound.moves for bound in bounds if isinstance(bound.evidence, PatternsApart)]
        assert from_patterns[-1] == length if length else isinstance(finding.evidence, PatternsClosed)


def test_a_small_closed_set_is_explained():
    puzzle = sealed([75456, 42894, 42575, 41446], Goal(levels=[25152, 25152, 25152, 0]))
    reason = run(puzzle.task)[1].evidence.explain(puzzle.task)
    assert reason == "only 7 patterns of levels can lead to the goal, and the start is none of them"


def test_keys_of_more_than_63_bits_stay_exact(mode):
    small = sealed([60, 31, 26, 16], Goal(levels=[20, 20, 20, 0]))
    factor = 2**40  # A key that wrapped would lose whole digits.
    large = sealed([c * factor for c in small.capacities], Goal(levels=[20 * factor] * 3 + [0]))
    assert len(run(large.task)[1].plan) == optimum(small) == 12


def test_huge_jugs_with_no_common_divisor_get_the_true_answer(mode):
    """Capacities near multiples of 10**12 give few states within a few moves, so the reference can still check them."""
    answered = 0
    for small in random_puzzles(mode, 25, "target", jugs=(3, 3), largest=7):
        capacities = [capacity * 10**12 + jug for jug, capacity in enumerate(small.capacities)]
        start = [level * 10**12 for level in small.task.start]
        puzzle = Puzzle(capacities, start=start, tap=small.tap, drain=small.drain)
        state = puzzle.task.start
        for turn in range(6):
            if steps := list(successors(puzzle.task, state)):
                state = steps[turn * 5 % len(steps)][1]
        puzzle = replace(puzzle, goal=Goal(levels=[None, *state[1:]]))
        best, (bounds, finding) = optimum(puzzle), run(puzzle.task)
        assert all(bound.moves <= best for bound in bounds), puzzle
        if finding is not None:
            assert verified_cost(puzzle.task, finding.plan) == best, puzzle
            answered += best > 1
    assert answered >= 3


def test_arrays_give_up_when_later_keys_pass_63_bits():
    factor = 2**26
    small = Puzzle([3, 5, 31, 37, 41], Goal(levels=[1, 4, None, None, None]))
    large = Puzzle([c * factor for c in small.capacities], Goal(levels=[factor, 4 * factor, None, None, None]))
    with tuned(arrays=True):
        bounds, finding = run(large.task)
    assert finding is None
    assert 0 < bounds[-1].moves <= optimum(small)


def test_too_little_memory_leaves_a_proved_bound():
    task = sealed([49697, 13550, 13722, 26747], Goal(target=15590)).task
    bounds, finding = run(task, megabytes=0.5)
    assert finding is None
    assert 10 < bounds[-1].moves < len(run(task)[1].plan) == 179


def test_many_states_are_looked_up_a_few_at_a_time(monkeypatch):
    """All at once, they would need a key for every state in every partition, which can take gigabytes."""
    search = TwoWaySearch(Puzzle([3, 5, 7, 11], Goal(levels=[1, 4, None, None])).task)
    for working in (search.begin(), search.grow(), search.grow(), search.grow()):
        list(working)
    plain, states = search.backward, list(product(range(4), range(6), range(8), [0, 11]))
    sizes, unique = [], np.unique
    monkeypatch.setattr(array_layers, "_LOOKUPS_AT_ONCE", 500)
    monkeypatch.setattr(np, "unique", lambda keys, **options: sizes.append(len(keys)) or unique(keys, **options))
    assert ArrayLayers(plain).distances(states) == plain.distances(states)
    assert max(sizes) <= 500 + len(plain.partitions) < sum(sizes)


def test_a_layer_is_counted_before_its_memory_is_taken():
    space = PatternSpace(Puzzle([10**6, 10**6], Goal(target=1)).task)
    layers, keys = ArrayLayers(Layers(space, BACKWARD)), range(space.partition([1]).offset, 10**4)
    adding = layers.add(keys)
    next(adding)
    assert layers.bytes >= 24 * len(keys) + 10**6 // 8
    assert not len(layers.within(keys, 0))
    list(adding)
    assert len(layers.within(keys, 0)) == len(keys)


def test_the_size_of_the_slices_changes_nothing():
    task = sealed([58459, 10471, 12146, 17441, 22133], Goal(target=20790)).task
    assert run(task, work=300)[1:] == run(task, work=10**9)[1:]


def test_too_many_placings_to_list_end_at_the_memory_allowance():
    task = Puzzle(range(100, 140), Goal(amounts=range(1, 20))).task
    assert run(task, megabytes=1) == ([], None)


@pytest.mark.parametrize("tap", [False, True])
def test_the_forward_search_knows_how_many_partitions_it_would_start_from(tap):
    space = PatternSpace(Puzzle([2, 3, 5, 7, 11], Goal(target=1), tap=tap, drain=False).task)
    for most_blocks in range(1, 6):
        assert len(set(start_keys(space, most_blocks))) == count_start_keys(space, most_blocks)

"""What the bounds say about themselves is true, in the user's units."""

import math
import pickle
import random
import re
from collections import Counter
from decimal import Decimal

import pytest
from support import random_puzzles

from jugplan import Goal, Puzzle
from jugplan.arithmetic import evidence
from jugplan.arithmetic.invariants import least_cost_of_water, solvability, violated_invariant
from jugplan.arithmetic.scaling import scaled
from jugplan.engines.counting.bound import counting_bound
from jugplan.engines.counting.schedule import plan_of


def bound_of(puzzle, deadline=math.inf):
    return counting_bound(scaled(puzzle.task), 10**6, deadline)


@pytest.mark.parametrize("unit", ["1", "6", "0.25", "1.2"])
def test_the_printed_equation_adds_up_and_the_moves_are_the_plans(unit):
    rng, unit, checked = random.Random(unit), Decimal(unit), 0
    while checked < 80:
        sizes = [rng.randint(1, 40) for _ in range(rng.randint(2, 4))]
        capacities = [size * unit for size in sizes]
        start = [rng.choice([0, 0, size, rng.randint(0, size)]) * unit for size in sizes]
        target = rng.randint(1, max(sizes)) * unit
        puzzle = Puzzle(capacities, Goal(target=target), start=start)
        if violated_invariant(puzzle.task) or ((bound := bound_of(puzzle)).moves or 0) < 2:
            continue
        checked += 1
        text = bound.evidence.explain(puzzle.task).replace(",", "")
        left, right, moves, kinds = re.fullmatch(
            r"(\S+) = (.+) is the cheapest .* takes (\d+) moves: (.+)", text
        ).groups()
        total, unused_starts = 0, list(start)
        for term in right.replace(" − ", " + -").split(" + "):
            if term.endswith(" (a start level)"):
                total += Decimal(term.split()[0])
                unused_starts.remove(Decimal(term.split()[0]))
            else:
                times, capacity = map(Decimal, term.split("×"))
                assert capacity in capacities, text
                total += times * capacity
        assert total == Decimal(left) == target, text
        plan = plan_of(scaled(puzzle.task), bound.phases)
        said = {kind: int(count) for count, kind in re.findall(r"(\d+) (fill|pour|empt)", kinds)}
        assert (int(moves), said) == (len(plan), Counter(move.kind[:4] for move in plan)), text


@pytest.mark.parametrize(
    ("puzzle", "sentence"),
    [
        (
            Puzzle([4, 9], Goal(target=6)),
            "6 = 2×9 − 3×4 is the cheapest way to combine the capacities, and it takes 8 moves: "
            "2 fills, 4 pours and 2 empties",
        ),
        (
            Puzzle([4, 9], Goal(target=6), ban=["fill 1"]),
            "6 = 2×9 − 3×4 is the cheapest way to combine the capacities, and it takes at least 8 moves",
        ),
        (
            Puzzle([11, 22, 29], Goal(total=61)),
            "every way to make a total of 61 from parts that fit their jugs takes at least 14 moves",
        ),
        (Puzzle([4, 9], Goal(target=9)), "the start does not meet the goal, so at least 1 move is needed"),
        (
            Puzzle([2.5, 5], Goal(target=1), start=[0.5, 0]),
            "a level is always made of whole multiples of the capacities, plus each start level at most once, "
            "and no such sum gives 1",
        ),
    ],
)
def test_sentences(puzzle, sentence):
    assert bound_of(puzzle).evidence.explain(puzzle.task) == sentence


def test_a_search_that_was_cut_short_claims_no_cheapest_combination():
    rng = random.Random(4)
    puzzle = Puzzle([rng.randint(10**14, 10**15) for _ in range(18)], Goal(target=10**10 + 1))
    bound = bound_of(puzzle, deadline=0)
    assert bound.evidence == evidence.NoCheaperCombination(amount=10**10 + 1, moves=bound.moves)


@pytest.mark.parametrize("kind", ["target", "total"])
def test_evidence_states_the_bound_and_can_be_sent_between_processes(kind):
    bounded = 0
    for puzzle in random_puzzles(71, 80, kind, rules=True):
        proofs = [violated_invariant(puzzle.task)]
        if not proofs[0]:
            bound = bound_of(puzzle)
            bounded += bool(bound.moves)
            proofs = [bound.evidence, bound.attained, solvability(puzzle.task)]
            assert bound.moves is None or f" {bound.moves} move" in bound.evidence.explain(puzzle.task), puzzle
        for proof in filter(None, proofs):
            assert proof.by == "counting"
            assert pickle.loads(pickle.dumps(proof)).explain(puzzle.task) == proof.explain(puzzle.task)
    assert bounded >= 15


@pytest.mark.parametrize(
    ("objective", "sentence"),
    [
        ("poured", "a cost cannot be less than 0"),
        ("drawn", "the goal needs 5 and the jugs start with 1.5, so at least 3.5 must come from the tap"),
    ],
)
def test_the_water_bound(objective, sentence):
    task = Puzzle([3, 5], Goal(target=5), start=[1.5, 0], minimize=objective).task
    assert evidence.WaterNeeded(cost=least_cost_of_water(scaled(task))).explain(task) == sentence

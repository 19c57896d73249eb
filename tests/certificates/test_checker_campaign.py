"""Seeded campaigns that set the checker against the reference's search."""

import random
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from itertools import combinations, product

import pytest
from certifying import (
    KINDS,
    all_evidence,
    ample,
    certificate,
    is_true,
    longer_plan,
    mutated,
    priced,
    result_of,
    verdict,
)
from support import at_least, random_puzzles

from jugplan import Goal, InputError, Puzzle, solve
from jugplan.arithmetic.evidence import NoCombination
from jugplan.arithmetic.invariants import violated_invariant
from jugplan.certificates import checker
from jugplan.certificates.writer import find_certificate, make_evidence, numbered
from jugplan.formats.puzzles import puzzle_from
from jugplan.formats.results import json_line
from jugplan.reference.search import best_plan

pytestmark = pytest.mark.slow


def as_checker_reads(puzzle):
    return checker.Puzzle(checker.parse(json_line(numbered(puzzle))), lambda: None)


def with_best_plans(puzzles):
    """The puzzles that have a plan, each with a best one."""
    return [(puzzle, plan) for puzzle in puzzles if (plan := best_plan(puzzle.task)) is not None]


def mixed_puzzles(seed, count):
    yield from random_puzzles(seed, count, jugs=(1, 3), classic=True)
    yield from random_puzzles(seed + 1, count, jugs=(1, 3))
    yield from random_puzzles(seed + 2, count, jugs=(2, 4), largest=6, rules=True)
    for objective in ("poured", "drawn", "wasted", "moved"):
        yield from random_puzzles(seed + 3, count // 5, rules=True, minimize=objective)
    rng = random.Random(seed)
    yield from (priced(puzzle, rng) for puzzle in random_puzzles(seed + 4, count // 2, largest=6, rules=True))


def test_a_true_claim_is_never_refuted_and_the_searches_always_prove_it():
    accepted = Counter()
    for puzzle in mixed_puzzles(1, 100):
        plan = best_plan(puzzle.task)
        for evidence in all_evidence(puzzle, plan):
            outcome = verdict(certificate(puzzle, plan, evidence))
            complete = evidence["kind"] in ("search", "regression", "states")
            assert outcome in (["accepted"] if complete else ["accepted", "unproved"]), (puzzle, evidence)
            accepted[evidence["kind"]] += outcome == "accepted"
    assert all(accepted[kind] >= 20 for kind in KINDS), accepted


def test_no_certificate_of_a_false_claim_is_accepted():
    rng, false_claims = random.Random(2), Counter()
    for puzzle in mixed_puzzles(10, 45):
        best = best_plan(puzzle.task)
        # The true answer, and two false ones: a plan that is not the best, and that there is no plan.
        plans = [best] if best is None else [best, None, *filter(None, [longer_plan(puzzle, rng)])]
        for plan in plans:
            for evidence in all_evidence(puzzle, plan):
                original = certificate(puzzle, plan, evidence)
                for data in (original, mutated(original, rng), mutated(mutated(original, rng, ["puzzle"]), rng)):
                    outcome = verdict(data)
                    try:
                        true = is_true(data)
                    except InputError:
                        continue
                    assert outcome != ("refuted" if true else "accepted"), data
                    false_claims[evidence["kind"]] += not true
    assert all(false_claims[kind] >= 150 for kind in KINDS), false_claims


def test_a_changed_price_or_rate_is_accepted_exactly_when_the_claim_stays_true():
    rng, outcomes = random.Random(7), Counter()
    for plain in random_puzzles(7, 120, jugs=(2, 3), largest=6, classic=True):
        if plan := best_plan((puzzle := priced(plain, rng)).task):
            data = certificate(puzzle, plan, {"kind": "search"})
            for _ in range(3):
                tariff = data["puzzle"].setdefault(rng.choice(["prices", "rates"]), {})
                tariff[str(rng.choice(puzzle.moves))] = rng.choice([0, 0, Decimal("0.1"), 5])
                # The cost is kept right, so that it is the search that has to fail.
                data["cost"] = result_of(puzzle_from(data["puzzle"]), plan).cost
                assert verdict(data) == ("accepted" if is_true(data) else "refuted"), data
                outcomes[verdict(data)] += 1
    assert min(outcomes["accepted"], outcomes["refuted"]) >= 15, outcomes


def test_counting_is_exact_for_one_jug_under_the_plain_rules():
    rng, refuted = random.Random(3), 0
    drawn = random_puzzles(3, 120, "target", jugs=(2, 4), largest=19, classic=True)
    for puzzle in at_least(110, (puzzle for puzzle in drawn if any(puzzle.capacities))):
        best = best_plan(puzzle.task)
        [evidence] = [each for each in all_evidence(puzzle, best) if each["kind"] == "counting"]
        assert verdict(certificate(puzzle, best, evidence)) == "accepted", puzzle
        if best is not None and (longer := longer_plan(puzzle, rng)):
            assert verdict(certificate(puzzle, longer, evidence)) == "refuted", puzzle
            refuted += 1
    assert refuted >= 80


def test_the_checker_knows_every_short_argument_that_the_solver_uses():
    impossible = [puzzle for puzzle in random_puzzles(4, 1500, jugs=(1, 4)) if violated_invariant(puzzle.task)]
    impossible.append(Puzzle([3, 5, 9], Goal(amounts=[6, 7])))
    assert len(impossible) > 100
    for puzzle in impossible:
        text = find_certificate(puzzle, result_of(puzzle, None), ample()).text
        if isinstance(violated_invariant(puzzle.task), NoCombination):
            continue  # The checker has accepted some evidence. It makes this argument with its counting lemma.
        assert '"arithmetic"' in text, puzzle


@pytest.mark.parametrize("minimize", ["moves", "moved"])
def test_decimal_amounts_are_certified_like_whole_ones(minimize):
    def scaled(amounts):
        return amounts and [None if amount is None else amount * Decimal("0.25") for amount in amounts]

    for whole in random_puzzles(5, 40, "levels", rules=True, minimize=minimize):
        changes = {"capacities": scaled(whole.capacities), "start": scaled(whole.start)}
        puzzle = replace(
            whole, **changes, goal=Goal(levels=scaled(whole.goal.levels)), forbid=list(map(scaled, whole.forbid))
        )
        plan = best_plan(whole.task)
        outcomes = [
            [verdict(certificate(each, plan, evidence)) for evidence in all_evidence(each, plan)]
            for each in (whole, puzzle)
        ]
        assert outcomes[0] == outcomes[1], puzzle


def test_no_method_proves_one_move_too_many():
    """A detour usually adds several moves, so this asks each method directly to rule out the optimum itself."""
    solved = at_least(400, with_best_plans(mixed_puzzles(6, 150)))
    for puzzle, plan in solved:
        rules = as_checker_reads(puzzle)
        with pytest.raises(checker.Refuted):
            checker.by_search(rules, len(plan), rules.replay(list(map(str, plan))))
    by_moves = at_least(250, ((puzzle, plan) for puzzle, plan in solved if puzzle.task.objective.counts_moves))
    for puzzle, plan in by_moves:
        with pytest.raises(checker.Refuted):
            checker.by_regression(as_checker_reads(puzzle), len(plan))
    for puzzle, plan in at_least(250, ((puzzle, plan) for puzzle, plan in by_moves if any(puzzle.capacities))):
        basis = make_evidence("counting", puzzle.task, ample())["basis"]
        with pytest.raises(checker.Unproved):
            checker.by_counting(as_checker_reads(puzzle), len(plan), basis)


def test_arithmetic_rules_out_no_goal_that_uses_up_exactly_the_water_or_the_room():
    for goal in (Goal(levels=[4, 4, 0]), Goal(amounts=[4, 0, 4])):
        puzzle = Puzzle([8, 5, 3], goal, start=[8, 0, 0], tap=False, drain=False)
        assert verdict(certificate(puzzle, None, {"kind": "arithmetic"})) == "unproved"


def test_no_small_basis_and_no_set_of_states_proves_a_false_claim():
    bases = [[list(entries[:2]), list(entries[2:])] for entries in product(range(-2, 3), repeat=4)]
    for puzzle, plan in at_least(20, with_best_plans(random_puzzles(8, 40, jugs=(2, 2), largest=2, rules=True))):
        rules = as_checker_reads(puzzle)
        for basis, limit in product(bases, [len(plan), rules.longest]):
            with pytest.raises(checker.Unproved):
                checker.by_counting(rules, limit, basis)
        states = list(map(list, product(*(range(capacity + 1) for capacity in puzzle.capacities))))
        for chosen in (chosen for size in range(len(states) + 1) for chosen in combinations(states, size)):
            with pytest.raises(checker.Unproved):
                checker.by_states(rules, list(chosen))


@pytest.mark.parametrize(
    "puzzle",
    [
        Puzzle([0], Goal(target=0)),
        Puzzle([0, 0], Goal(target=Decimal("0.5"))),
        Puzzle([0, 3, 0, 5], Goal(amounts=[0, 0, 4])),
        Puzzle([3, 5], Goal(levels=[None, None]), minimize="moved"),
        Puzzle([3, 5], Goal(levels=[1, 2]), start=[1, 2], forbid=[[1, 2]]),
        Puzzle([3, 5], Goal(target=4), forbid=[[0, 0], [Decimal("0.5"), 5]]),
        Puzzle([3, 5], Goal(target=Decimal("1e-14")), ban=["fill 0"]),
        Puzzle([3, 5], Goal(total=10**18)),
        Puzzle([3, 5, 7], Goal(total=9, jugs=["c", 0, "a"]), names=["a", "b", "c"]),
        Puzzle([3, 5], Goal(total=7, jugs=["b", "a"]), names=["a", "b"]),
        Puzzle([1, 10**15], Goal(target=10**15 - 1), minimize="poured"),
        Puzzle([3, 5], Goal(target=4), tap=False, start=[3, 5], ban=["fill 0", "FILL 0", "pour * 0"]),
        Puzzle([3, 5], Goal(target=4, jugs=["İ ß", "1", 1]), names=["* *", "İ  SS"], ban=["empty * *"]),
        Puzzle([5], Goal(target=5), ban=["pour * *"]),
    ],
    ids=lambda puzzle: json_line(numbered(puzzle)),
)
def test_a_true_answer_to_an_unusual_puzzle_is_accepted_and_never_refuted(puzzle):
    plan = best_plan(puzzle.task)
    outcomes = {verdict(certificate(puzzle, plan, evidence)) for evidence in all_evidence(puzzle, plan)}
    assert outcomes - {"unproved"} == {"accepted"}


@pytest.mark.parametrize("jugs", [3, 5, 8, 12])
def test_counting_finds_the_same_optimum_as_the_solver_far_beyond_search(jugs):
    rng = random.Random(jugs)
    for _ in range(5):
        capacities = [1_000_003, *(rng.randint(10**6, 10**7) for _ in range(jugs - 1))]  # The first is a prime.
        start = [rng.choice([0, 0, capacity, rng.randint(0, capacity)]) for capacity in capacities]
        puzzle = Puzzle(capacities, Goal(target=rng.randint(1, 10**6)), start=start)
        result = solve(puzzle, cross_check="off")
        evidence = checker.parse(find_certificate(puzzle, result, ample()).text)["evidence"]
        assert evidence["kind"] == "counting"
        with pytest.raises(checker.Refuted):
            checker.by_counting(as_checker_reads(puzzle), result.cost, evidence["basis"])

"""Each call reports its own decisions and propagations, or None where the solver keeps no count."""

from itertools import combinations
from typing import get_args

import pytest
from in_process import attempts

from jugplan import Goal, Options, Puzzle
from jugplan.model.options import SatSolver
from jugplan.plugins import registry

PUZZLE = Puzzle([4, 9], Goal(target=6))
COUNTING = [("sat-binary", solver) for solver in get_args(SatSolver) if solver != "kissat404"]
COUNTING += [(encoding, "cadical195") for encoding in ("cpsat", "smt-int", "smt-bv")]


def work(**options):
    return [(call.decisions, call.propagations, call.deterministic_time) for call in attempts(PUZZLE, **options)]


@pytest.mark.parametrize(("encoding", "solver"), COUNTING)
def test_an_easy_call_after_a_hard_one_counts_only_its_own_work(encoding, solver):
    builder = registry.load(encoding).new_builder(Options(sat_solver=solver))
    crowded = builder.boolean()
    pigeons = [[builder.boolean() for _ in range(6)] for _ in range(7)]
    for holes in pigeons:
        builder.implies([crowded], holes)
    for one, other in combinations(pigeons, 2):
        for both in zip(one, other, strict=True):
            builder.implies(both, [])
    assert builder.solve([crowded]) is False
    decisions, propagations = builder.decisions, builder.propagations
    assert builder.solve([builder.negated(crowded)]) is True
    assert 0 <= builder.decisions < decisions / 2
    if solver == "maplesat":
        assert propagations is builder.propagations is None
    else:
        assert 0 <= builder.propagations < propagations / 2


@pytest.mark.parametrize("encoding", ["cpsat", "sat-binary", "smt-bv"])
def test_every_call_has_counts(encoding):
    calls = work(encoding=encoding, bounds=False)
    assert all(decisions >= 0 and propagations >= 0 for decisions, propagations, _ in calls)
    assert all(calls[-1][:2])
    assert calls[-1][2] > 0 if encoding == "cpsat" else calls[-1][2] is None


def test_kissat_has_no_counts():
    assert set(work(encoding="sat-binary", sat_solver="kissat404", bounds=False)) == {(None, None, None)}


def test_the_second_proof_is_left_out():
    assert work(bounds=False, params="symmetry_level=0") == work(bounds=False)

"""What CP-SAT proves under settings that are known to go wrong is proved again without them."""

import pytest
from in_process import attempts, cost
from ortools.sat.python import cp_model
from support import optimum, random_puzzles

from jugplan import Goal, Options, Puzzle
from jugplan.backends.cpsat import CpSatBuilder

PUZZLE = Puzzle([3, 5], Goal(target=4))


@pytest.fixture
def solves(monkeypatch):
    """Makes CP-SAT call every model infeasible under the faulty settings, and lists the settings of each solve."""
    solve, seen = cp_model.CpSolver.solve, []

    def faulty(solver, model):
        workers, presolve = solver.parameters.num_workers, solver.parameters.cp_model_presolve
        seen.append((workers, presolve))
        if presolve or workers >= 10:
            model = cp_model.CpModel()
            model.add_bool_or([])
        solver.parameters.num_workers = 1  # The test needs no real threads.
        status = solve(solver, model)
        solver.parameters.num_workers = workers
        return status

    monkeypatch.setattr(cp_model.CpSolver, "solve", faulty)
    return seen


@pytest.mark.parametrize(("minimize", "best"), [("moves", 6), ("drawn", 9)])
@pytest.mark.parametrize("options", [{"threads": 10}, {"params": "cp_model_presolve=true"}], ids=str)
def test_a_false_infeasible_changes_no_answer(solves, options, minimize, best):
    puzzle = Puzzle([3, 5], Goal(target=4), minimize=minimize)
    assert cost(puzzle, bounds=False, max_moves=9, **options) == best
    assert len(set(solves)) == 2


@pytest.mark.parametrize("threads", [1, 8])
def test_trusted_settings_are_asked_once(solves, threads):
    assert cost(PUZZLE, bounds=False, threads=threads) == 6
    assert solves == [(threads, False)] * 7


def test_a_parameter_on_several_workers_is_not_trusted_either(solves):
    assert cost(PUZZLE, bounds=False, threads=2, params="extra_subsolvers=probing") == 6
    assert len(solves) >= 2 * 6 + 1  # Each of six refutations is repeated.


def test_a_seed_changes_the_search_and_repeats():
    def conflicts(seed, **more):
        return [call.conflicts for call in attempts(PUZZLE, encoding="cpsat", bounds=False, seed=seed, **more)]

    assert conflicts(1) == conflicts(1) != conflicts(2) != conflicts(0)
    assert conflicts(0) == conflicts(1, params="preferred_variable_order=IN_ORDER") != conflicts(1)


def test_a_seed_changes_no_answer():
    puzzles = [puzzle for puzzle in random_puzzles(1, 30, "target", jugs=(2, 3), classic=True) if optimum(puzzle)]
    found = [cost(puzzle, encoding="cpsat", bounds=False, seed=seed) for seed, puzzle in enumerate(puzzles, start=1)]
    assert found == list(map(optimum, puzzles)) != []


def test_a_model_and_its_copy_keep_the_old_method_names_of_ortools():
    builder = CpSatBuilder(Options())
    with builder.scratch() as copy:
        copy.AddBoolOr([])
        assert builder.solve() is False
    assert builder.solve() is True
    assert hasattr(builder.model, "NewIntVar")
    assert not hasattr(builder.model, "NewNothing")
    assert not hasattr(builder.model, "new_nothing")

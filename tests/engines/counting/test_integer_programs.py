"""No bound rests on the CP-SAT settings that are known to give wrong answers."""

import math

import pytest
from ortools.sat.python import cp_model
from support import optimum

from jugplan import Goal, Puzzle
from jugplan.engines.counting.coefficients import CoefficientSpace
from jugplan.engines.counting.ilp import cheapest_by_ilp
from jugplan.engines.counting.totals import split_total


@pytest.fixture(params=["infeasible", "suboptimal"])
def solves(request, monkeypatch):
    """Plant a solver that lies unless it runs without presolve on one worker. Gives the list of its calls."""
    honest, calls = cp_model.CpSolver.solve, []

    def solve(solver, model):
        calls.append(model)
        status = honest(solver, model)
        if not solver.parameters.cp_model_presolve and solver.parameters.num_workers == 1:
            return status
        if request.param == "infeasible" or not model.has_objective():
            return cp_model.INFEASIBLE
        goal = model.proto.objective
        terms = zip(goal.vars, goal.coeffs, strict=True)
        model.add(
            sum(times * model.get_int_var_from_proto_index(at) for at, times in terms) > int(solver.objective_value)
        )
        return honest(solver, model)

    monkeypatch.setattr(cp_model.CpSolver, "solve", solve)
    return calls


def test_the_one_jug_ilp(solves):
    puzzle = Puzzle([14, 19, 27], Goal(target=12))  # The first guess takes 10 moves, so the solver must find the 8.
    space = CoefficientSpace(puzzle.task)
    assert cheapest_by_ilp(space, space.origins(12), [0, 1, 2], 0, 100, math.inf, math.inf)[0] == optimum(puzzle)
    assert solves


def test_splitting_a_total(solves):
    puzzle = Puzzle([9, 11, 13], Goal(total=30))
    best = optimum(puzzle)
    assert split_total(puzzle.task, best - 1, math.inf)[0] == best
    assert solves

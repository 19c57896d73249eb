"""Runs CP-SAT on the counting engine's integer programs, with settings that make its proofs safe to rely on."""

import math
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, CpSolver


class Undecided(Exception):
    """A search reached a limit on its time or work before it had an answer, so it has proved nothing."""


def solve_exactly(model: "CpModel", effort: float, deadline: float = math.inf) -> "CpSolver | None":
    """Solve the model. Returns the solver, which holds an optimal solution, or None if there is no solution.

    Raises Undecided at `deadline`, or after `effort` of CP-SAT's deterministic seconds, which count work and so are the
    same on every machine.
    """
    from ortools.sat.python import cp_model

    solver = cp_model.CpSolver()
    # A wrong "infeasible" or "optimal" here would become a false lower bound. OR-Tools has called feasible models
    # infeasible in presolve (google/or-tools#5274), and without presolve on ten or more workers (#5295), so use no
    # presolve and one worker.
    solver.parameters.cp_model_presolve = False
    solver.parameters.num_workers = 1
    solver.parameters.linearization_level = 2
    solver.parameters.catch_sigint_signal = False
    solver.parameters.max_time_in_seconds = max(deadline - time.monotonic(), 0)
    solver.parameters.max_deterministic_time = effort
    status = solver.solve(model)
    if status not in (cp_model.OPTIMAL, cp_model.INFEASIBLE):
        raise Undecided
    return solver if status == cp_model.OPTIMAL else None

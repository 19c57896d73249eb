"""The one way in which the bounds call CP-SAT."""

import math
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, CpSolver


class Undecided(Exception):
    """The solver ran out of time or effort, so nothing follows from the attempt."""


def solve_exactly(model: "CpModel", effort: float, deadline: float = math.inf) -> "CpSolver | None":
    """A solver that holds an optimal solution, or None if there is no solution. Raises Undecided.

    `effort` is in CP-SAT's deterministic seconds, so that it does not depend on the machine.
    """
    from ortools.sat.python import cp_model

    solver = cp_model.CpSolver()
    # Both "infeasible" and "optimal" raise a proved bound. OR-Tools has called feasible models infeasible
    # in presolve (google/or-tools#5274), and without presolve on ten or more workers (#5295), so avoid both.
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

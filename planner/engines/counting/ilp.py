"""The one-jug bound as an integer linear program (ILP) over the reduced basis.

This suits lattices with some very short vectors (near-equal capacities, or 1 beside 10^15), which have too
many short points to enumerate. In the reduced basis every number is small, whatever the capacities.
"""

from collections.abc import Sequence

import numpy as np

from jugplan.engines.counting.coefficients import CoefficientSpace, NetCoefficients
from jugplan.engines.counting.enumeration import Vectors
from jugplan.engines.counting.integer_programs import Undecided, solve_exactly


def cheapest_by_ilp(
    space: CoefficientSpace,
    origins: Vectors,
    jugs: Sequence[int],
    lower: int,
    enough: int,
    deadline: float,
    effort: float,
) -> tuple[int, NetCoefficients | None]:
    """The fewest moves and their operator counts, or just `enough` + 1 if more moves than `enough` are needed.

    `lower` is a bound that is already proved. It is the answer if the solver runs out of time or `effort`.
    """
    best: NetCoefficients | None = None
    for low in (origins - space.width) // 2:
        # The other boxes have their lowest corners at low + 2x, for each x with x · capacities = 0.
        corner = low + 2 * np.array(space.lattice.solutions.nearest(0, (-low).tolist()))
        counts = space.cheapest(np.array([corner]), jugs)
        if counts.moves <= enough:
            best, enough = counts, counts.moves - 1
        try:
            if enough >= lower and (cheaper := _solve(space, corner, jugs, enough, deadline, effort)):
                best, enough = cheaper, cheaper.moves - 1
        except Undecided:
            return lower, None
    return enough + 1, best


def _solve(
    space: CoefficientSpace, corner: Vectors, jugs: Sequence[int], most: int, deadline: float, effort: float
) -> NetCoefficients | None:
    """The cheapest operator counts of at most `most` moves, in the lattice through the box at `corner`."""
    from ortools.sat.python import cp_model

    if not (near := space.lattice.solutions.near(0, (-corner).tolist(), radius=most + 1, wide=len(corner))):
        return None
    model = cp_model.CpModel()
    # A long vector has only one possible multiple. As a constant, it keeps its entries out of the model.
    multiples = [span[0] if len(span) == 1 else model.new_int_var(span[0], span[-1], "") for span in near.multiples]
    ends_in = {jug: model.new_bool_var("") for jug in jugs}
    model.add_exactly_one(ends_in.values())
    entries, moves = [], []
    for jug, width in enumerate(space.width.tolist()):
        steps = zip(space.lattice.basis[:, jug].tolist(), multiples, strict=True)
        low = int(corner[jug]) + 2 * (near.solution[jug] + sum(step * times for step, times in steps))
        entries.append(model.new_int_var(-most, most + 1, ""))
        moves.append(model.new_int_var(0, most, ""))
        model.add_linear_constraint(entries[jug] - low, 0, width)
        model.add(moves[jug] >= entries[jug] - ends_in.get(jug, 0))
        model.add(moves[jug] >= ends_in.get(jug, 0) - entries[jug])
    model.add(sum(moves) <= most)
    model.minimize(sum(moves))

    if not (solver := solve_exactly(model, effort, deadline)):
        return None
    last = next(jug for jug in jugs if solver.value(ends_in[jug]))
    return NetCoefficients(last, tuple(map(solver.value, entries)))

"""The fewest moves that put an amount in one jug, found by an integer linear program (ILP).

It finds the best equation such as 6 = 2×9 − 3×4 where there are too many to list: for near-equal capacities, or 1
beside 10^15. Its unknowns say how often to add short equations for 0, so they are small whatever the capacities.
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
    """The fewest moves that put an amount in one of `jugs`, and its equation, such as 6 = 2×9 − 3×4.

    `origins` has some equations for the amount, to start from. Returns (`enough` + 1, None) if more than `enough` moves
    are needed. If the solver runs out of time or `effort`, returns (`lower`, None), the bound already proved.
    """
    best: NetCoefficients | None = None
    for low in (origins - space.width) // 2:
        # Adding 0 = 9×4 − 4×9 to 6 = 6×9 − 12×4 gives 6 = 2×9 − 3×4, with smaller multiples. Shrink them like this
        # first, which gives a good first answer and small numbers for the solver.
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
    """The equation that puts an amount in one of `jugs` in the fewest moves, or None if all need more than `most`.

    `corner` is one equation for the amount. The others come from adding equations for 0, such as 9×4 − 4×9 = 0.
    """
    from ortools.sat.python import cp_model

    if not (near := space.lattice.solutions.near(0, (-corner).tolist(), radius=most + 1, wide=len(corner))):
        return None
    model = cp_model.CpModel()
    # There is one unknown for each basis vector of the lattice: how many times to add it. A very long vector may have
    # only one value that keeps within `most` moves. Making that a constant keeps its huge entries out of the model.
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

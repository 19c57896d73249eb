"""The simple-path constraint: no state comes twice.

A best plan never repeats a state. So if no path of K moves avoids a repeat, no horizon from K on need be tried.
"""

import math
from typing import Any

from jugplan.solving.unrolling import Lit, Unrolling

PROOF_CONFLICTS = 5_000
"""The solver gets this many conflicts to show that every path of some length repeats a state. Such a proof can take
exponentially long, so it is better to give up and try again at a later horizon."""

_MAX_STATES = 2**40


class SimplePaths:
    """Forbids repeated states in a CP-SAT step model, by giving each state a number and making the numbers differ.

    With too many states to number, it forbids nothing. That only allows more paths, so a refutation is still sound.
    """

    def __init__(self, unrolling: Unrolling) -> None:
        self._unrolling = unrolling
        self._numbers: list[Any] = []

    def of_length(self, horizon: int) -> list[Lit]:
        """The assumptions that ask for `horizon` moves that repeat no state. The model must have no later steps."""
        unrolling = self._unrolling
        unrolling.extend(horizon)
        radices = [capacity + 1 for capacity in unrolling.task.capacities]
        if (states := math.prod(radices)) <= _MAX_STATES:
            model = unrolling.builder.model
            for time in range(len(self._numbers), horizon + 1):
                number = model.new_int_var(0, states - 1, f"state @{time}")
                jugs = enumerate(unrolling.levels[time])
                model.add(number == sum(level.value * math.prod(radices[:jug]) for jug, level in jugs))
                for earlier in self._numbers:
                    model.add(number != earlier).only_enforce_if(~unrolling.steps[time - 1].idle)
                self._numbers.append(number)
        return unrolling.busy(horizon)

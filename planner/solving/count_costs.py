"""A lower bound on a plan's cost, from the cheapest equation for the goal. docs/bounds.md proves it.

An equation such as 6 = 2×9 − 3×4 says how often each jug must be left full or empty (counts.py), and how much water
must be poured. The bound charges those moves at their lowest prices, and that water at the lowest cost per unit.

With tap, drain, no restrictions and a goal on one jug, the bound on the water poured is exact.
"""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from jugplan.arithmetic.invariants import least_cost_of_water
from jugplan.arithmetic.scaling import goal_amounts
from jugplan.backends import LARGEST_CPSAT_SUM
from jugplan.backends.cpsat import CpSatBuilder
from jugplan.model import Attempt, Move, Options, Task, Total
from jugplan.model.events import LowerBound
from jugplan.solving.counts import Cell, CountModel, OperatorCounts, coloured_amounts, growth
from jugplan.solving.evidence import NoCheaperCounts, combination_of
from jugplan.solving.horizons import measured

_CONFLICTS = 30_000
"""CP-SAT gives up on a call after this many conflicts, and the bound that earlier calls proved is kept. Jugs of nearly
equal capacity can need far more."""
_LONGEST_HORIZON = 10**12
"""No bound is sought for plans of more moves than this, so that all the variables' ranges fit CP-SAT's 64 bits."""


class BoundOnCost(NamedTuple):
    """A lower bound on the cost of any plan, proved by counting the moves that it needs."""

    bound: LowerBound
    counts: OperatorCounts | None = None
    """How often each jug is left empty or full, in the shortest solution that costs `bound.cost`. None if not found."""
    needless_pours: frozenset[Move] = frozenset()
    """The pours that `counts` does not need. We first seek a plan without them, as they add to the water poured."""


def least_cost_counts(task: Task, options: Options, fewest_moves: int, by: str) -> Iterator[Attempt | BoundOnCost]:
    """Find the cheapest equation for the goal, such as 6 = 2×9 − 3×4, under a limit on cost that keeps rising.

    Yields a record of each call to CP-SAT, and each better bound, which is credited to the engine named `by`.
    """
    tariff, from_tap = _LowestCharges(task), least_cost_of_water(task)
    # The first limit is a low guess: that a jug is filled and emptied once in four moves. Most plans do so more often.
    ceiling = max(tariff.of_a_load * fewest_moves // 4, 1)
    while (horizon := tariff.most_moves(ceiling)) is not None:
        priced = _PricedCounts(task, options, tariff, ceiling, horizon)
        if (answer := (yield from priced.minimise(priced.cost))) is None:
            return
        cost = priced.builder.value(priced.cost) if answer else ceiling + 1
        evidence = NoCheaperCounts(by=by, cost=cost + from_tap)
        yield BoundOnCost(LowerBound(0, evidence, evidence.cost))
        if answer:
            priced.builder.model.add(priced.cost <= cost)
            if (yield from priced.minimise(priced.counts.moves)):
                counts = priced.counts.solution()
                evidence = replace(evidence, cheapest=combination_of(task, counts))
                yield BoundOnCost(LowerBound(counts.moves, evidence, evidence.cost), counts, priced.needless_pours())
            return
        ceiling = int(ceiling * growth(task)) + 1


class _LowestCharges:
    """The lowest price of a move into each jug and out of it, and the lowest cost per unit of water of any pour.

    A *load* is one jugful. `of_a_load` is the lowest price to fill and empty a jug, plus the least cost to pour a load.
    """

    def __init__(self, task: Task) -> None:
        def lowest_price(moves: Iterable[Move]) -> int:
            return min(map(task.objective.price, moves), default=0)

        self.to_empty = [lowest_price(move for move in task.moves if move.source == jug) for jug in task.jugs]
        self.to_fill = [lowest_price(move for move in task.moves if move.target == jug) for jug in task.jugs]
        self.to_pour = min((task.rate(move) for move in task.moves if move.kind == "pour"), default=0)
        usable = [jug for jug in task.jugs if task.capacities[jug]]
        self._price_of_load = min((self.to_fill[jug] + self.to_empty[jug] for jug in usable), default=0)
        self._pouring_of_load = self.to_pour * min((task.capacities[jug] for jug in usable), default=0)
        self.of_a_load = self._price_of_load + self._pouring_of_load
        self._jugs, self._cells = len(task.jugs), len(task.jugs) * len(coloured_amounts(task))
        water = max(*task.capacities, *goal_amounts(task.goal), 1)
        self._largest_coefficient = max(*self.to_empty, *self.to_fill, self.to_pour * water, water)

    def most_moves(self, cost: int) -> int | None:
        """The most moves that an equation such as 6 = 2×9 − 3×4 can take, if carrying it out costs at most `cost`.

        None if moves that cost nothing leave no such limit, or if the numbers would be too large for CP-SAT.
        """
        loads = [cost // self._price_of_load] if self._price_of_load else []
        loads += [2 * cost // self._pouring_of_load + self._cells] if self._pouring_of_load else []
        if not loads or 32 * (self._cells + self._jugs) * (cost + self._largest_coefficient) > LARGEST_CPSAT_SUM:
            return None
        moves = 2 * min(loads) + self._jugs
        return moves if moves <= _LONGEST_HORIZON else None


class _PricedCounts:
    """A CP-SAT model of how often each jug is left empty or full, and what that costs, up to a given `ceiling`."""

    def __init__(self, task: Task, options: Options, tariff: _LowestCharges, ceiling: int, horizon: int) -> None:
        self.builder = CpSatBuilder(options)
        self.counts = CountModel(task, self.builder, horizon)
        self._task, self._model, self._horizon = task, self.builder.model, horizon
        self._gains: dict[Cell, Any] = {}
        self.cost = self._model.new_int_var(0, ceiling, "cost")
        poured = self._water_poured(ceiling // tariff.to_pour) if tariff.to_pour else 0
        self._model.add(self.cost >= self._prices(tariff, ceiling) + tariff.to_pour * poured)

    def minimise(self, objective: Any) -> Generator[Attempt, None, bool | None]:
        self._model.minimize(objective)
        answer, call = measured(self.builder, self._horizon, lambda _: [], _CONFLICTS)
        yield replace(call, counts_only=True, probe=True)
        return answer

    def needless_pours(self) -> frozenset[Move]:
        """The pours that the equation just found has no use for. In 6 = 2×9 − 3×4, the 4 need never pour into the 9.

        That equation has the 9 pour out 12 units and the 4 receive them. A pour is needed only if it goes from such a
        giver to such a receiver, in the equation for one of the goal's amounts.
        """
        gains = {cell: self.builder.value(gain) for cell, gain in self._gains.items()}
        needed = {
            Move.pour(source, target)
            for (source, colour), target in product(gains, self._task.jugs)
            if gains[source, colour] < 0 < gains[target, colour]
        }
        return frozenset(move for move in self._task.moves if gains and move.kind == "pour" and move not in needed)

    def _prices(self, tariff: _LowestCharges, ceiling: int) -> Any:
        """An expression for the least that the moves cost in fixed prices, leaving out costs per unit of water."""
        counts, charges = self.counts, []
        for jug, colour in counts.pluses:
            # The moves counted here leave the jug full and empty by turns. `ends` is 1 if it is left full once more
            # than empty, and -1 if once less. In 6 = 2×9 − 3×4, the 9 has 3 moves and ends with the 6, so it is left
            # full (3 + 1) / 2 = 2 times, and empty (3 - 1) / 2 = 1 time.
            ends = counts.last[jug][colour] - counts.first[jug][colour]
            for price, twice in ((tariff.to_fill[jug], ends), (tariff.to_empty[jug], -ends)):
                if price:
                    times = self._model.new_int_var(0, ceiling // price, "")
                    self._model.add(2 * times >= counts.net(jug, colour) + twice)
                    charges.append(price * times)
        return sum(charges)

    def _water_poured(self, most: int) -> Any:
        """A variable, at most `most`, that is at least the water which the goal's equation needs poured between jugs.

        For 6 = 2×9 − 3×4, three jugfuls must be poured into the 4, so the variable is at least 12.
        """
        task, model, counts = self._task, self._model, self.counts
        for colour, wanted in enumerate(coloured_amounts(task)):
            levels = [wanted.amount * counts.last[jug][colour] for jug in task.jugs]
            if isinstance(task.goal, Total):
                levels = [model.new_int_var(0, task.capacities[jug] * (jug in wanted.jugs), "") for jug in task.jugs]
                model.add(sum(levels) == wanted.amount)
            for jug, capacity in enumerate(task.capacities):
                first, reach = counts.first[jug][colour], most // max(capacity, 1) + 1
                loads = model.new_int_var(-reach, reach, "")
                model.add(counts.net(jug, colour) == 2 * loads + first - counts.last[jug][colour])
                self._gains[jug, colour] = levels[jug] - capacity * loads - task.start[jug] * first
        poured = model.new_int_var(0, most, "water poured")
        # Pours leave some jugs with a net gain of water and others with a net loss. The water poured is at least the
        # sum of the gains, and at least the sum of the losses. A pour adds to one jug what it takes from another, so
        # the two sums are equal and one constraint would do, but with both the solver drops a bad choice sooner.
        for sign in (1, -1):
            parts = [model.new_int_var(0, most, "") for _ in self._gains]
            for part, gain in zip(parts, self._gains.values(), strict=True):
                model.add(part >= sign * gain)
            model.add(sum(parts) <= poured)
        return poured

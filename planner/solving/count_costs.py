"""The least cost that any operator counts can have, which is a lower bound for every plan. docs/bounds.md proves it.

The counts (counts.py) say how often each jug must be left full or empty, and each time costs at least the lowest price
of a move that does so. They also say how much water each jug must gain by pours, which costs at least the lowest rate.
For least water poured under classic rules, with a goal on one jug, some plan costs exactly this bound.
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
"""Counts of more moves than this are not tried, so that the ranges of all their variables fit CP-SAT's 64 bits."""


class BoundOnCost(NamedTuple):
    """What the count model has proved about the cost of any plan."""

    bound: LowerBound
    counts: OperatorCounts | None = None
    """Of the operator counts that cost exactly `bound.cost`, those with the fewest moves. None if none was found."""
    needless_pours: frozenset[Move] = frozenset()
    """The pours that a plan with `counts` should avoid, because they would pour more water than the counts need."""


def least_cost_counts(task: Task, options: Options, fewest_moves: int, by: str) -> Iterator[Attempt | BoundOnCost]:
    """Find the cheapest operator counts, by raising a ceiling on the cost until some counts fit under it.

    Yields a record of each call to CP-SAT, and each better bound, which is credited to the engine named `by`.
    """
    tariff, from_tap = _LowestCharges(task), least_cost_of_water(task)
    # Start from a low guess at the cost: a plan of `fewest_moves` moves seldom has less than one load for every four.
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
    """The lowest price of a move into each jug and out of it, and the lowest rate of any pour.

    A *load* is one jugful: the jug is made full, and later empty. `of_a_load` is the least that carrying one costs.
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
        """The most moves that operator counts can have if they cost at most `cost`.

        None if free moves leave no such limit, or if the model's numbers would be too large for CP-SAT.
        """
        loads = [cost // self._price_of_load] if self._price_of_load else []
        loads += [2 * cost // self._pouring_of_load + self._cells] if self._pouring_of_load else []
        if not loads or 32 * (self._cells + self._jugs) * (cost + self._largest_coefficient) > LARGEST_CPSAT_SUM:
            return None
        moves = 2 * min(loads) + self._jugs
        return moves if moves <= _LONGEST_HORIZON else None


class _PricedCounts:
    """The count model, with a variable `cost` that is at most `ceiling` and at least what the counts must cost."""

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
        """The pours that the counts just found have no use for.

        A pour is of use only if, for some colour, its source must lose water of that colour and its target gain it.
        """
        gains = {cell: self.builder.value(gain) for cell, gain in self._gains.items()}
        needed = {
            Move.pour(source, target)
            for (source, colour), target in product(gains, self._task.jugs)
            if gains[source, colour] < 0 < gains[target, colour]
        }
        return frozenset(move for move in self._task.moves if gains and move.kind == "pour" and move not in needed)

    def _prices(self, tariff: _LowestCharges, ceiling: int) -> Any:
        """An expression for the least that the counts' moves cost in prices, leaving out the rates."""
        counts, charges = self.counts, []
        for jug, colour in counts.pluses:
            # Half of a jug's net count leaves it full, and half leaves it empty. `ends` places the odd move, if any.
            # For 6 = 2×9 − 3×4, the 9 has a net count of 3 and ends with the 6, so `ends` is 1: it is left full
            # (3 + 1) / 2 = 2 times, and empty (3 - 1) / 2 = 1 time.
            ends = counts.last[jug][colour] - counts.first[jug][colour]
            for price, twice in ((tariff.to_fill[jug], ends), (tariff.to_empty[jug], -ends)):
                if price:
                    times = self._model.new_int_var(0, ceiling // price, "")
                    self._model.add(2 * times >= counts.net(jug, colour) + twice)
                    charges.append(price * times)
        return sum(charges)

    def _water_poured(self, most: int) -> Any:
        """A variable of at most `most` that covers all the water which the counts make the jugs gain by pours."""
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
        # The water poured covers the jugs' gains, and also their losses. The two sums are equal, so one would do, but
        # with both the solver drops a bad choice sooner.
        for sign in (1, -1):
            parts = [model.new_int_var(0, most, "") for _ in self._gains]
            for part, gain in zip(parts, self._gains.values(), strict=True):
                model.add(part >= sign * gain)
            model.add(sum(parts) <= poured)
        return poured

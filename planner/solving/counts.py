"""Operator counts: how often a plan must leave each jug empty or full. docs/bounds.md has the proof.

Any amount that a plan makes is a sum of whole multiples of the capacities, plus some of the start levels. For example,
jugs of 4 and 9 can make 6 = 2×9 − 3×4. That is 2 *loads* (jugfuls) of the 9 and -3 loads of the 4: the 9 is left full
twice and empty once, and the 4 full three times and empty twice. No equation needs fewer than these 8 moves. So
counting alone can rule out a plan length, in a model whose size does not grow with that length.

Each amount in the goal has a *colour*, and a jug has that colour while it helps to make the amount. The last colour is
for the tap, the drain and all other jugs. A move is counted for the jug that it leaves empty or full, as a *plus* or
*minus* for a colour (colours.py). Above, the 9 has 3 pluses for the 6's colour, and the 4 has 5 minuses.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from typing import TYPE_CHECKING, Any

from jugplan.arithmetic.basis import Solutions
from jugplan.arithmetic.invariants import met_at_start
from jugplan.arithmetic.scaling import one_jug_goals
from jugplan.backends.builder import Builder
from jugplan.model import Target, Task, Total
from jugplan.solving.steps import Lit

if TYPE_CHECKING:
    from jugplan.backends.cpsat import CpSatBuilder

_GROWTH_OF_WORK = 16
"""When no equation for the goal fits a limit on moves or cost, the limit is raised so that about this many times as
many equations are in range. A larger factor needs fewer solver calls, but overshoots the optimum by more."""

Cell = tuple[int, int]
"""(jug, colour). If the goal has two amounts, colours 0 and 1 stand for them, and colour 2 for neither."""


@dataclass(frozen=True)
class OperatorCounts:
    """How often a plan leaves each jug empty or full, but not in what order."""

    first: tuple[int, ...]
    """For each jug, which of the goal's amounts it helps to make at the start. With two amounts, 2 means neither."""
    last: tuple[int, ...]
    """For each jug, which of the goal's amounts it holds at the end. With two amounts, 2 means neither."""
    net: dict[Cell, int]
    """How many moves each jug needs for each amount, negative if the equation subtracts the jug's capacity. In
    6 = 2×9 − 3×4, the 9 has 3 (left full twice, empty once), and the 4 has -5 (full three times, empty twice)."""

    @property
    def moves(self) -> int:
        return sum(max(count, 0) for count in self.net.values())


class CountModel:
    """CP-SAT variables for how often a plan leaves each jug empty or full, whatever the order of its moves.

    Every plan of at most `horizon` moves gives a solution, so if there is no solution, there is no such plan.
    """

    def __init__(self, task: Task, builder: "CpSatBuilder", horizon: int) -> None:
        self.task, self._builder, self._model, self._horizon = task, builder, builder.model, horizon
        self._wanted = coloured_amounts(task)
        self.colours = range(len(self._wanted) + 1)
        self._multiples: list[Any] = []
        """The variables that choose an equation, such as 6 = 2×9 − 3×4, for each of the goal's amounts (see `_loads`).
        The solver decides these first, since they fix nearly everything else."""
        builder.remark("\n# The operator counts")
        self.first = [one_colour(builder, self.colours, f"jug {jug} at the start") for jug in task.jugs]
        self.last = [one_colour(builder, self.colours, f"jug {jug} at the end") for jug in task.jugs]
        self.moves = self._model.new_int_var(0, horizon, "moves needed")
        self.pluses: dict[Cell, Any] = {}
        self.minuses: dict[Cell, Any] = {}
        for jug, colour in product(task.jugs, self.colours):
            self._add_cell(jug, colour)
        for colour, wanted in enumerate(self._wanted):
            self._place(colour, wanted)
            self._count_loads(colour, wanted)
        for jug in task.jugs:
            self._model.add(sum(self.net(jug, colour) for colour in self.colours) == 0)
        self._model.add(self.moves == sum(self.pluses.values()))
        self._model.add(self.moves == sum(self.minuses.values()))
        for colour in self.colours:
            self._model.add(self._size(colour) <= self.moves)
        builder.branch_first(self._multiples)
        self._order_equal_amounts()
        self._limit_last_move()

    def solution(self) -> OperatorCounts:
        """Read how often each jug is left empty or full from the solution that CP-SAT has just found."""

        def colours(jugs: Sequence[Sequence[Lit]]) -> tuple[int, ...]:
            return tuple(list(map(self._builder.holds, literals)).index(True) for literals in jugs)

        net = {cell: self._builder.value(self.net(*cell)) for cell in self.pluses}
        return OperatorCounts(colours(self.first), colours(self.last), net)

    def net(self, jug: int, colour: int) -> Any:
        return self.pluses[jug, colour] - self.minuses[jug, colour]

    def _size(self, colour: int) -> Any:
        return sum(self.pluses[jug, colour] + self.minuses[jug, colour] for jug in self.task.jugs)

    def _add_cell(self, jug: int, colour: int) -> None:
        """Add two variables for the moves that `jug` needs to make the goal's amount number `colour`.

        `pluses` counts them if the amount's equation adds the jug's capacity, and `minuses` if it subtracts it. At most
        one of the two is above 0.
        """
        model, cell = self._model, (jug, colour)
        # With only two colours, a jug's pluses for one are its minuses for the other, so they share variables.
        if colour == 1 == self.colours[-1]:
            self.pluses[cell], self.minuses[cell] = self.minuses[jug, 0], self.pluses[jug, 0]
            return
        most = self._horizon if self.task.capacities[jug] else 0
        self.pluses[cell] = model.new_int_var(0, most, f"pluses needed by jug {jug}, colour {colour}")
        self.minuses[cell] = model.new_int_var(0, most, f"minuses needed by jug {jug}, colour {colour}")
        is_positive = self._builder.boolean(f"jug {jug} needs pluses of colour {colour}")
        model.add(self.minuses[cell] == 0).only_enforce_if(is_positive)
        model.add(self.pluses[cell] >= 1).only_enforce_if(is_positive)
        model.add(self.pluses[cell] == 0).only_enforce_if(~is_positive)

    def _place(self, colour: int, wanted: Target) -> None:
        """Require that exactly one of `wanted.jugs` ends with the amount. For a total, all of them share it."""
        ends = [self.last[jug][colour] for jug in self.task.jugs]
        self._model.add_bool_and(~end for jug, end in enumerate(ends) if jug not in wanted.jugs)
        if isinstance(self.task.goal, Total):
            self._model.add_bool_and(ends[jug] for jug in wanted.jugs)
        else:
            self._builder.exactly_one(ends)

    def _count_loads(self, colour: int, wanted: Target) -> None:
        """Link each jug's count of moves to its number of jugfuls in the equation for the `wanted` amount.

        A jugful takes two moves, one to fill the jug and one to empty it. The jug that ends with the amount saves one:
        in 6 = 2×9 − 3×4, the two jugfuls of the 9 take 3 moves.
        """
        task, model, sizes = self.task, self._model, []
        for jug, loads in enumerate(self._loads(colour, wanted.amount)):
            first = self.first[jug][colour]
            coefficient = 2 * loads + (-first if _starts_full(task, jug) else first)
            model.add(self.net(jug, colour) == coefficient - self.last[jug][colour])
            sizes.append(model.new_int_var(0, self._horizon + len(task.jugs), f"size of jug {jug}, colour {colour}"))
            model.add(sizes[-1] >= coefficient)
            model.add(sizes[-1] >= -coefficient)
        # Each jugful, added or subtracted, takes about two moves, so `moves` limits the number of jugfuls. The other
        # constraints imply this, but stating it lets the solver reject an equation before it has chosen which jug ends
        # with the amount.
        model.add(sum(sizes) <= self.moves + (len(wanted.jugs) if isinstance(task.goal, Total) else 1))

    def _loads(self, colour: int, amount: int) -> list[Any]:
        """A variable for each jug: how many times its capacity goes into `amount`, such as -3 and 2 in 6 = -3×4 + 2×9.

        The sum may also use the start level of each partly full jug once. CP-SAT is poor at solving such an equation,
        so we give it all the solutions as a formula: here (-3, 2) + k×(9, -4), for any whole k. Adding (9, -4) keeps
        the sum, since 9×4 − 4×9 = 0. Such a list is a *basis vector*, and more jugs have more of them.
        """
        task, model, horizon = self.task, self._model, self._horizon
        partly_full = [jug for jug in task.jugs if 0 < task.start[jug] < task.capacities[jug]]
        solutions = Solutions.of((*task.capacities, *(task.start[jug] for jug in partly_full)))
        centre = [*(int(_starts_full(task, jug)) for jug in task.jugs), *(1 for _ in partly_full)]
        # An amount above the total capacity is impossible. We skip its equation, which might overflow CP-SAT.
        found = solutions.near(amount, centre, horizon, len(task.jugs)) if amount <= sum(task.capacities) else None
        if found is None:
            self._builder.clause([])
            return []
        unknowns: list[Any] = found.solution
        # Each vector, like (9, -4) above, gets its own k. Long vectors go first, as their k has the fewest values.
        for vector, span in reversed(list(zip(solutions.basis, found.multiples, strict=True))):
            # If k can only be 0, leave the vector out, since its entries may be too large for CP-SAT.
            if len(span) > 1:
                multiple = model.new_int_var(span[0], span[-1], f"multiple {len(self._multiples)}")
                unknowns = [unknown + entry * multiple for unknown, entry in zip(unknowns, vector, strict=True)]
                self._multiples.append(multiple)
        loads = [model.new_int_var(-horizon, horizon + 1, f"loads of jug {jug}, colour {colour}") for jug in task.jugs]
        has_start = [self.first[jug][colour] for jug in partly_full]
        for variable, unknown in zip([*loads, *has_start], unknowns, strict=True):
            model.add(variable == unknown)
        return loads

    def _order_equal_amounts(self) -> None:
        """In a goal such as the amounts 4 and 4, the first 4 must end in a lower-numbered jug than the second.

        The two are interchangeable, so this loses no plan, and spares the solver from trying both ways.
        """
        for (one, wanted), (other, also_wanted) in pairwise(enumerate(self._wanted)):
            for jug in self.task.jugs if wanted == also_wanted else ():
                self._builder.implies([self.last[jug][other]], [ends[one] for ends in self.last[:jug]])

    def _limit_last_move(self) -> None:
        """Use what a goal on every jug tells us about the last move.

        Every move leaves a jug empty or full. If jugs of 8, 5 and 3 must end with (4, 4, 0), the last move must empty
        the 3. It does not matter what the 3 held before, so no earlier move is counted for the goal's amount 0.
        """
        task, goals = self.task, one_jug_goals(self.task)
        extreme = [goal for goal in goals if _may_be_extreme(task, goal)]
        if len(goals) == len(task.jugs) and len(extreme) == 1 and extreme[0] in self._wanted and not met_at_start(task):
            self._model.add(self._size(self._wanted.index(extreme[0])) == 1)


def coloured_amounts(task: Task) -> list[Target]:
    """The goal's amounts, each with the jugs that may hold it. Elsewhere, an index into this list is a *colour*."""
    if isinstance(task.goal, Total):
        return [Target(task.goal.amount, task.goal.counted(task))]
    wanted = sorted(one_jug_goals(task), key=lambda goal: (not _may_be_extreme(task, goal), goal.amount))
    if len(wanted) == len(task.jugs) > 1 and not task.can_fill and not task.can_empty:
        # With no tap or drain, once all other jugs are right the last holds what is left, so it needs no colour.
        wanted.pop()
    return wanted


def growth(task: Task) -> float:
    """The factor by which to raise a limit on moves or cost, once the goal is shown to need more than the limit.

    It is 4 for two jugs and one amount. With many jugs or amounts it is smaller, since the search then grows faster.
    """
    return float(_GROWTH_OF_WORK ** (1 / max((len(task.jugs) - 1) * len(coloured_amounts(task)), 2)))


def one_colour(builder: Builder[Any], colours: range, label: str) -> list[Lit]:
    """A new literal for each value in `colours`, of which exactly one is true."""
    if len(colours) == 2:
        literal = builder.boolean(f"{label} has colour 0")
        return [literal, builder.negated(literal)]
    literals = [builder.boolean(f"{label} has colour {colour}") for colour in colours]
    builder.exactly_one(literals)
    return literals


def _starts_full(task: Task, jug: int) -> bool:
    """Whether the jug starts full. The goal's equation then needs no term for its start level, only its capacity."""
    return 0 < task.start[jug] == task.capacities[jug]


def _may_be_extreme(task: Task, goal: Target) -> bool:
    """Whether the amount in `goal` would leave one of the jugs that may hold it empty or full."""
    return any(goal.amount in (0, task.capacities[jug]) for jug in goal.jugs)

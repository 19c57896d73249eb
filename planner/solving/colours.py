"""Make the steps of a plan agree with an equation such as 6 = 2×9 − 3×4, so that a move too many fails at once.

At each time, a jug's *colour* says which of the goal's amounts it is helping to make, if any (counts.py). Water flows
only between jugs of one colour. The tap and the drain have the colour that stands for no amount.

Each move leaves one jug empty or full, and only that jug may then change colour. A full jug carries water from its old
colour to its new one, so the move counts as a *minus* for the old colour and a *plus* for the new. For an empty jug it
is the other way round. In the equation above, the 9 has 3 pluses for the 6's colour, and the 4 has 5 minuses.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product

from jugplan.solving.counts import Cell, CountModel, OperatorCounts, coloured_amounts, one_colour
from jugplan.solving.encoding import CpSatEncoding
from jugplan.solving.steps import Lit, Step
from jugplan.solving.unrolling import Unrolling

Colouring = Sequence[Sequence[Lit]]
"""`colouring[jug][colour]` is a literal: at this time, the jug is helping to make the goal's amount number `colour`."""


class Colours:
    """Labels each jug at each step with a *colour*: which of the goal's amounts it is helping to make, if any.

    Every plan can be labelled in this way, so the labels alone rule out no plan.
    """

    def __init__(self, unrolling: Unrolling, fixed: OperatorCounts | None = None) -> None:
        """`fixed`, if given, says how often the plan must leave each jug empty or full. No variables are then made for
        the pluses and minuses (see the top of this file) that it rules out.
        """
        self._unrolling, self._builder, self._fixed = unrolling, unrolling.builder, fixed
        self._jugs, self._colours = unrolling.task.jugs, range(len(coloured_amounts(unrolling.task)) + 1)
        self._counts_minuses = not fixed or len(self._colours) > 2
        """Whether to count each jug's minuses as well as its pluses. With fixed counts and only two colours there is no
        need, because a minus for one colour is a plus for the other."""
        self._colourings = [self._new_colouring(0)]
        self._tallies: dict[int, defaultdict[Cell, list[Lit]]] = {1: defaultdict(list), -1: defaultdict(list)}
        """`_tallies[1][jug, colour]` has a literal for each step, true if the step is a plus for that jug and colour,
        as defined at the top of this file. `_tallies[-1]` is the same for minuses."""

    @classmethod
    def fix_counts(cls, unrolling: Unrolling, counts: OperatorCounts) -> None:
        """Allow only plans that leave each jug full and empty just as often as `counts` says, in any order.

        This takes only clauses and limits on how many literals are true, so it works with every encoding.
        """
        self = cls(unrolling, counts)
        self._extend()
        for colouring, colours in ((self._colourings[0], counts.first), (self._colourings[-1], counts.last)):
            for jug, colour in enumerate(colours):
                self._builder.clause([colouring[jug][colour]])
        for cell, net in counts.net.items():
            if net > 0 or (net < 0 and self._counts_minuses):
                self._builder.at_most(self._tallies[1 if net > 0 else -1][cell], abs(net))

    @contextmanager
    def with_any_counts(self, horizon: int) -> Iterator[None]:
        """Inside this `with`, the first `horizon` steps must carry out an equation for the goal, like 6 = 2×9 − 3×4.

        Every plan of at most `horizon` moves does so, so no plan is lost. The encoding must be one for CP-SAT.
        """
        assert isinstance(self._unrolling.encoding, CpSatEncoding)
        builder, steps = self._unrolling.encoding.builder, self._unrolling.steps[:horizon]
        self._extend()
        with builder.scratch() as model:
            counts = CountModel(self._unrolling.task, builder, horizon)
            builder.remark("\n# The steps add up to the counts")
            spares = []
            for jug, colour in product(self._jugs, self._colours):
                builder.implies([self._colourings[0][jug][colour]], [counts.first[jug][colour]])
                builder.implies([self._colourings[horizon][jug][colour]], [counts.last[jug][colour]])
                # A plan may give a jug more pluses for a colour than the equation needs, if as many extra minuses
                # cancel them. Each extra plus uses up one of the `horizon` moves.
                spares.append(model.new_int_var(0, horizon, f"spare moves of jug {jug}, colour {colour}"))
                for sign, needed in ((1, counts.pluses), (-1, counts.minuses)):
                    model.add(sum(self._tallies[sign][jug, colour][:horizon]) == needed[jug, colour] + spares[-1])
            model.add(counts.moves + sum(spares) + sum(step.idle for step in steps) == horizon)
            yield

    def _extend(self) -> None:
        for step in self._unrolling.steps[len(self._colourings) - 1 :]:
            self._builder.remark(f"\n# The colours in step {step.time}")
            before, after = self._colourings[-1], self._new_colouring(step.time)
            emptied, filled = self._left_empty_or_full(step)
            self._carry_colours(step, before, after, emptied, filled)
            self._tally(step, 1, [(filled, after), (emptied, before)])
            self._tally(step, -1, [(filled, before), (emptied, after)])
            self._colourings.append(after)

    def _new_colouring(self, time: int) -> Colouring:
        return [one_colour(self._builder, self._colours, f"jug {jug} @{time}") for jug in self._jugs]

    def _left_empty_or_full(self, step: Step) -> tuple[list[Lit], list[Lit]]:
        """Two lists with a literal for each jug: the step leaves it empty; the step leaves it full.

        Exactly one literal is true, unless the step is idle. A pour that both empties its source and fills its target
        counts only as emptying the source.
        """
        builder = self._builder
        emptied = [builder.boolean(f"jug {jug} is left empty @{step.time}") for jug in self._jugs]
        filled = [builder.boolean(f"jug {jug} is left full @{step.time}") for jug in self._jugs]
        builder.exactly_one([*emptied, *filled, step.idle])
        for jug, level in enumerate(step.after):
            builder.implies([emptied[jug]], [level.empty])
            builder.implies([emptied[jug]], [chosen for move, chosen in step.moves.items() if move.source == jug])
            builder.implies([filled[jug]], [level.full])
            builder.implies([filled[jug]], [chosen for move, chosen in step.moves.items() if move.target == jug])
            builder.implies([step.touched[jug], level.empty], [emptied[jug]])
        return emptied, filled

    def _carry_colours(
        self, step: Step, before: Colouring, after: Colouring, emptied: list[Lit], filled: list[Lit]
    ) -> None:
        """Link the jugs' colours `before` and `after` the step. A colour says which goal amount a jug helps to make.

        Both jugs in a pour must have the same colour just before it. A jug keeps its colour unless this step's move
        leaves it empty or full.
        """
        builder = self._builder
        shared = one_colour(builder, self._colours, f"move @{step.time}")
        for outside in (step.idle, *(chosen for move, chosen in step.moves.items() if move.kind != "pour")):
            builder.implies([outside], [shared[-1]])
        for jug, colour in product(self._jugs, self._colours):
            builder.implies([step.touched[jug], shared[colour]], [before[jug][colour]])
            builder.implies([before[jug][colour]], [after[jug][colour], emptied[jug], filled[jug]])
            # These two clauses follow from the rest, but they help the solver to prove that there is no plan.
            if len(self._colours) > 2 and not self._fixed:
                builder.implies([step.touched[jug], before[jug][colour]], [shared[colour]])
                builder.implies([after[jug][colour]], [before[jug][colour], emptied[jug], filled[jug]])

    def _tally(self, step: Step, sign: int, causes: list[tuple[list[Lit], Colouring]]) -> None:
        """Add literals that say for which jug and colour this step is a plus (`sign` 1) or a minus (`sign` -1).

        `causes` lists the ways in which that can happen. For example, the cause `(filled, after)` means that the step
        counts for the jug that it leaves full, and for the colour which that jug has afterwards.
        """
        builder, word, tallied = self._builder, "plus" if sign > 0 else "minus", []
        is_counted = sign > 0 or self._counts_minuses
        for jug, colour in product(self._jugs, self._colours):
            tally = []
            if not self._fixed or sign * self._fixed.net[jug, colour] > 0:
                if not is_counted:
                    continue
                tally = [builder.boolean(f"{word} for jug {jug}, colour {colour} @{step.time}")]
                builder.implies(tally, [left[jug] for left, _ in causes])
            for left, colouring in causes:
                builder.implies([left[jug], colouring[jug][colour]], tally)
            self._tallies[sign][jug, colour] += tally
            tallied += tally
        if is_counted:
            builder.exactly_one([*tallied, step.idle])

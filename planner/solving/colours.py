"""Tie the operator counts to the steps, so that a move which the counts cannot afford fails at once.

Each jug has a colour at each time: that of the amount in which its water will end up (counts.py). A move leaves one
jug empty or full. Before the move, that jug has the same colour as its partner; afterwards it may have any colour.
No other jug's colour changes. If the jug is left full, the step is a *plus* for its new colour and a *minus* for its
old one. If it is left empty, it is the other way round. Over a whole plan, these add up to the counts.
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
"""The jugs' colours at one time: `colouring[jug][colour]` is a literal that is true if the jug has that colour."""


class Colours:
    """Gives each jug in a step model a colour at each time. Any plan can be coloured, so this alone loses none."""

    def __init__(self, unrolling: Unrolling, fixed: OperatorCounts | None = None) -> None:
        """If the counts are `fixed`, a step can be a plus only where their net count is positive, and a minus only
        where it is negative.
        """
        self._unrolling, self._builder, self._fixed = unrolling, unrolling.builder, fixed
        self._jugs, self._colours = unrolling.task.jugs, range(len(coloured_amounts(unrolling.task)) + 1)
        self._counts_minuses = not fixed or len(self._colours) > 2
        """With fixed counts and two colours, a plus for one is a minus for the other, so only pluses are counted."""
        self._colourings = [self._new_colouring(0)]
        self._tallies: dict[int, defaultdict[Cell, list[Lit]]] = {1: defaultdict(list), -1: defaultdict(list)}
        """`_tallies[1][jug, colour]` has a literal for each step, which is true if that step is a plus for the jug and
        colour. `_tallies[-1]` is the same for minuses."""

    @classmethod
    def fix_counts(cls, unrolling: Unrolling, counts: OperatorCounts) -> None:
        """Constrain the step model to plans whose pluses and minuses are exactly those that these counts need.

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
        """In this block, the model also says that its first `horizon` steps add up to a solution of the count model.

        Every plan within the horizon satisfies that, so no plan is lost. The encoding must be one for CP-SAT.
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
                # A plan may have more pluses than the counts need. Each extra one must be cancelled by an extra minus,
                # so that the net count stays the same, and each such pair takes one *spare* move.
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
        """The jugs in a move have one colour before it. Only the jug that is left empty or full may change colour."""
        builder = self._builder
        shared = one_colour(builder, self._colours, f"move @{step.time}")
        for outside in (step.idle, *(chosen for move, chosen in step.moves.items() if move.kind != "pour")):
            builder.implies([outside], [shared[-1]])
        for jug, colour in product(self._jugs, self._colours):
            builder.implies([step.touched[jug], shared[colour]], [before[jug][colour]])
            builder.implies([before[jug][colour]], [after[jug][colour], emptied[jug], filled[jug]])
            # The converses of those two clauses are implied, but stating them helps the solver to refute a horizon.
            if len(self._colours) > 2 and not self._fixed:
                builder.implies([step.touched[jug], before[jug][colour]], [shared[colour]])
                builder.implies([after[jug][colour]], [before[jug][colour], emptied[jug], filled[jug]])

    def _tally(self, step: Step, sign: int, causes: list[tuple[list[Lit], Colouring]]) -> None:
        """Record which jug and colour the step is a plus for (if `sign` is 1), or a minus for (if it is -1).

        Each cause is a pair. For example, (filled, after) picks the jug that is left full, with its colour afterwards.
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

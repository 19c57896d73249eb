"""The whole search, first for a lower bound and then for a plan. Its caller runs it a little at a time."""

from collections.abc import Generator
from typing import Any

from jugplan.engines.regression import estimates
from jugplan.engines.regression.a_star import StateSearch
from jugplan.engines.regression.evidence import PatternsApart, PatternsClosed, StatesSearched
from jugplan.engines.regression.meeting import TwoWaySearch
from jugplan.model import Task
from jugplan.model.events import LowerBound, PlanFound, Unsolvable

Finding = PlanFound | Unsolvable


class Regression:
    """Finds a shortest plan, or proves that there is none. It gives up if it would need more than `megabytes`.

    It first searches facts such as "jugs 0 and 2 hold 7 together" from both the start and the goal, which raises a
    lower bound until the two sides meet. Then A* finds the plan. It never reads the clock, so every run is the same.
    """

    def __init__(self, task: Task, megabytes: float) -> None:
        self.bound: LowerBound | None = None
        """The highest lower bound on the moves that has been proved so far."""
        self.finished = False
        self._allowance = megabytes * 2**20
        self._search = TwoWaySearch(task)
        self._states: StateSearch | None = None
        self._apart = 0, 0, 0, 0
        """While the two searches have not met, every plan has more moves than their depths together.

        This holds (that lower bound, nodes visited, forward depth, backward depth). It changes at every step and is
        seldom reported, so it is made into an evidence object only when needed.
        """
        self._steps = self._run()

    @property
    def patterns(self) -> int:
        return self._search.patterns

    def advance(self, work: float) -> Finding | None:
        """Search for about `work` estimated microseconds. Returns a plan, a proof that none exists, or else None."""
        space, finding = self._search.space, None
        try:
            while finding is None and work > 0 and not self.finished:
                tables, done = space.bytes, next(self._steps)
                if isinstance(done, int):
                    work -= done + (space.bytes - tables) / estimates.TABLE_BYTES
                    self.finished = self._search.bytes + (self._states.bytes if self._states else 0) > self._allowance
                else:
                    finding, self.finished = done, True
        except OverflowError:
            self.finished = True
        self._update_bound()
        return finding

    def close(self) -> None:
        """Free the search's memory now. Its paused generator refers back to this object, which would delay that."""
        self._steps.close()

    def _run(self) -> Generator[int | Finding, None, None]:
        search = self._search
        yield from search.begin()
        while not search.have_met():
            if search.depth >= self._apart[0]:
                self._apart = search.depth + 1, search.patterns, search.forward_depth, search.backward.depth
            for side in filter(None, [search.backward, search.forward]):
                if not len(side.frontier):
                    numbers: dict[str, Any] = {**self._numbers(), "patterns": side.count}
                    yield Unsolvable(PatternsClosed(backward=side is search.backward, **numbers))
                    return
            yield from search.grow()
        length = self._apart[0]
        yield from search.measure(length)
        yield (yield from self._close_gap(length))

    def _close_gap(self, length: int) -> Generator[int, None, Finding]:
        slack = 0
        while True:
            states = self._states = StateSearch(self._search, length + slack)
            plan = yield from states.run()
            if plan is not None:
                return PlanFound(plan, "regression")
            if not states.left_out:
                return Unsolvable(StatesSearched(states=states.expanded, moves=None, **self._numbers()))
            self._update_bound()
            # There is no plan this short, so allow 2, 6, 14, ... moves more than `length`, the first lower bound.
            # Doubling takes few rounds, and the last round allows at most twice the extra moves that the plan needs.
            slack = 2 * slack + 2
            yield from self._search.measure(length + slack)

    def _update_bound(self) -> None:
        known = self.bound.moves if self.bound else 0
        moves, patterns, forward, backward = self._apart
        if (states := self._states) and states.bound > max(known, moves):
            evidence = StatesSearched(states=states.expanded, moves=states.bound, **self._numbers())
            self.bound = LowerBound(states.bound, evidence)
        elif moves > known:
            apart = PatternsApart(patterns=patterns, forward_depth=forward, backward_depth=backward)
            self.bound = LowerBound(moves, apart)

    def _numbers(self) -> dict[str, Any]:
        search = self._search
        return {
            "patterns": search.patterns,
            "forward_depth": search.forward_depth,
            "backward_depth": search.backward.depth,
        }

"""The regression search as a whole, run in slices of work."""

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
    """Raises a lower bound on the moves until the two searches meet, and then searches the states themselves.

    So it ends with a shortest plan or a proof that there is none. It gives up when it would need more than
    `megabytes`. The clock never affects what it does.
    """

    def __init__(self, task: Task, megabytes: float) -> None:
        self.bound: LowerBound | None = None
        """The best so far."""
        self.finished = False
        self._allowance = megabytes * 2**20
        self._search = TwoWaySearch(task)
        self._states: StateSearch | None = None
        self._apart = 0, 0, 0, 0
        """The bound from patterns alone, with the numbers for its evidence. Most are never reported."""
        self._steps = self._run()

    @property
    def patterns(self) -> int:
        return self._search.patterns

    def advance(self, work: float) -> Finding | None:
        """Go on until something is found, or for about `work` microseconds as a count of operations estimates them."""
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
        """Let go of the paused search, which refers back to this object and so would keep its memory in use."""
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
            slack = 2 * slack + 2  # Doubling takes few rounds, and the last looks at most twice as far as it must.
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

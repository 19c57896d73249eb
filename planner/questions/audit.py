"""The reference's check on a stream of plans. It can stop the solver, but tells it nothing."""

from collections import deque

from jugplan.model import Budget, Disagreement, Plan, Task
from jugplan.model.amounts import written
from jugplan.model.events import PlanFound
from jugplan.portfolio.state import replayed_cost
from jugplan.reference.listing import plan_costs
from jugplan.reference.replay import replay
from jugplan.reference.rules import meets_goal

MAX_GRAPH_MOVES = 500_000
"""The reference counts plans only where the whole state graph is this small."""


class Audit:
    """Replays each plan, and has the reference count the plans too: its nth plan must cost as much as the solver's."""

    def __init__(self, task: Task, *, best_only: bool, counting: bool) -> None:
        self._task = task
        self._best_only = best_only
        self._reference = plan_costs(task, MAX_GRAPH_MOVES) if counting else None
        self._best: tuple[int, int] | None = None
        self._expected: tuple[int, int] | None = None
        self._unmatched: deque[tuple[int, int]] = deque()
        self._of_this_length: set[Plan] = set()
        self._length = 0
        self.complete = False
        """Whether the reference has shown that there is no further plan."""

    def admit(self, found: PlanFound) -> None:
        """Raises Disagreement unless this may be the stream's next plan."""
        task, plan, by = self._task, found.plan, found.by
        cost = replayed_cost(task, found)
        if len(plan) > self._length:
            self._length, self._of_this_length = len(plan), set()
        if len(plan) < self._length or plan in self._of_this_length:
            raise Disagreement(f"{by} gave a plan twice, or out of order")
        if self._best is None:  # The first plan is proved best, so it needs no check for repeated states.
            self._best = cost, len(plan)
        else:
            states = [task.start, *replay(task, plan)]
            if len(set(states)) < len(states) or any(meets_goal(task, state) for state in states[:-1]):
                raise Disagreement(f"{by} gave a plan that repeats a state or passes the goal")
            if (cost, len(plan)) < self._best or (self._best_only and (cost, len(plan)) != self._best):
                raise Disagreement(f"{by} gave a plan whose cost contradicts the first plan's")
        self._of_this_length.add(plan)
        if self._reference:
            self._unmatched.append((cost, len(plan)))

    def catch_up(self, budget: Budget) -> None:
        """Count until the reference knows what must come next, or the time is up."""
        while self._reference and (self._unmatched or not self._expected) and not budget.expired:
            if self._expected:
                if (given := self._unmatched.popleft()) != self._expected:
                    raise self._disagreement(given)
                self._expected = None
                continue
            try:
                self._expected = next(self._reference)
            except StopIteration as end:
                self._reference, self.complete = None, end.value
            if self._best_only and self._best and self._expected and self._expected > self._best:
                self._reference, self._expected, self.complete = None, None, True
            if self.complete and self._unmatched:
                raise self._disagreement(self._unmatched[0])

    def confirm_end(self, budget: Budget) -> None:
        """The solver says that there are no more plans."""
        self.catch_up(budget)
        if self._expected and not self._unmatched:
            raise self._disagreement(None)

    def _disagreement(self, given: tuple[int, int] | None) -> Disagreement:
        solver, reference = (
            "there is none"
            if value is None
            else f"it costs {written(self._task.objective.amount(value[0]))} in {value[1]} moves"
            for value in (given, self._expected)
        )
        return Disagreement(
            f"the solver and the reference disagree about the next plan. Solver: {solver}. Reference: {reference}"
        )

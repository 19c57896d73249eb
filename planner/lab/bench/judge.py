"""Decide whether a run's answer is wrong."""

from dataclasses import replace
from typing import NamedTuple

from jugplan.lab.bench.runs import Run, outcome_of
from jugplan.lab.bench.suites import Case, Optimum
from jugplan.model import Amount
from jugplan.model.amounts import written


class KnownPlan(NamedTuple):
    """The cost of a plan that passed the reference's replay. A claim that contradicts it is wrong."""

    cost: Amount
    by: str


class Judge:
    """Compares each run with the suite's optimum, and with the cheapest plan that anything found for its puzzle."""

    def __init__(self) -> None:
        self.searched: dict[str, Optimum | None] = {}
        """The puzzles that the reference has searched, each with the optimum if it found one."""
        self._cheapest: dict[str, KnownPlan] = {}

    def note(self, run: Run) -> None:
        if run.reference_searched:
            self.note_search(run.puzzle_key, run.reference_cost)
        self._note_plan(run.puzzle_key, run.cost, run.label)

    def note_search(self, puzzle: str, cost: Optimum | None) -> None:
        self.searched[puzzle] = cost
        self._note_plan(puzzle, None if cost == "unsolvable" else cost, "the reference")

    def judged(self, run: Run, case: Case) -> Run:
        """The run with its outcome set by all that is now known of its puzzle."""
        contradiction = _contradiction(run, case, self._cheapest.get(case.key))
        return replace(
            run,
            outcome="wrong" if contradiction else outcome_of(run.status),
            contradiction=contradiction,
            reference_searched=case.key in self.searched,
            reference_cost=self.searched.get(case.key),
        )

    def _note_plan(self, puzzle: str, cost: Amount | None, by: str) -> None:
        if cost is not None and (puzzle not in self._cheapest or cost < self._cheapest[puzzle].cost):
            self._cheapest[puzzle] = KnownPlan(cost, by)


def _contradiction(run: Run, case: Case, known_plan: KnownPlan | None) -> str | None:
    if run.status == "invalid":
        return run.reason
    known = [(known_plan.cost, f"{known_plan.by} found a valid plan of cost")] if known_plan else []
    if case.optimum is not None and case.optimum != "unsolvable":
        known.append((case.optimum, "the suite's optimum is"))
    for cost, evidence in known:
        if run.status == "unsolvable":
            return f"it claims that there is no plan, but {evidence} {written(cost)}"
        if run.lower_bound is not None and run.lower_bound > cost:
            return f"it claims that no plan costs less than {written(run.lower_bound)}, but {evidence} {written(cost)}"
    if run.cost is not None and case.optimum is not None and (case.optimum == "unsolvable" or run.cost < case.optimum):
        return (
            f"its plan of cost {written(run.cost)} is valid, but the suite's optimum is {case.optimum}; "
            "correct the suite"
        )
    return None

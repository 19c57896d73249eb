"""Each engine finds its own plans, and is credited with nothing else."""

from dataclasses import replace

import in_process
import pytest
from in_process import ENCODINGS
from support import sealed, suite

import jugplan
from jugplan import Disagreement, Goal, Options, Puzzle
from jugplan.model.events import PlanFound, Stopped
from jugplan.portfolio.state import SolveState
from jugplan.solving import unrolling

pytestmark = pytest.mark.slow

SHARE = sealed([399, 198, 184, 125], Goal(levels=[133, 133, 133, 0]))
NO_SHARE = sealed([75456, 42894, 42575, 41446], Goal(levels=[25152, 25152, 25152, 0]))
BEYOND_SEARCH = sealed([58459, 10471, 12146, 17441, 22133], Goal(target=20790))
USELESS = """
from jugplan.encodings.cpsat import CpSat
from jugplan.solving import Constraint

class NoMoves(Constraint):
    def constrain(self, step):
        self.builder.clause([step.idle])

class NoRules(CpSat):
    name = "no-rules"
    def pour(self, *_): pass
    def unchanged(self, *_): pass
"""


@pytest.fixture(scope="module")
def useless(tmp_path_factory):
    (path := tmp_path_factory.mktemp("plugins") / "useless.py").write_text(USELESS)
    return path


@pytest.mark.parametrize("name", ["share-3x100", "share-4x120", "levels-3x500"])
def test_a_constraint_that_forbids_every_move_gets_no_credit(name, useless):
    """Alone, the solver finds no plan and refutes the optimum. Another engine's plan then exposes that refutation."""
    puzzle, best = suite()[name]
    options = {"constraints": [f"{useless}:NoMoves"], "max_moves": best}
    alone = SolveState(puzzle.task, Options(max_moves=best))
    for event in in_process.events(puzzle, "solver", **options):
        alone.record("solver", event)
    assert (alone.result().status, alone.result().found_by, alone.result().lower_bound) == ("unknown", None, best + 1)

    found = in_process.result(puzzle, "regression")
    assert (found.cost, found.found_by) == (best, "regression")
    with pytest.raises(Disagreement, match=f"cpsat says that no plan costs less than {best + 1}"):
        alone.record("regression", PlanFound(found.plan, "regression"))


@pytest.mark.parametrize("name", ["share-3x100", "share-4x120", "levels-3x500"])
def test_an_encoding_with_no_rules_is_exposed_by_its_own_plan(name, useless):
    puzzle, best = suite()[name]
    assert best > 20
    with pytest.raises(Disagreement, match="no-rules gave the plan"):
        jugplan.solve(puzzle, encoding=f"{useless}:NoRules", cross_check="off")


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_encoding_orders_the_moves_but_the_counts_are_credited_to_cpsat(encoding):
    result = in_process.result(sealed([8, 5, 3], Goal(levels=[4, 4, 0])), encoding=encoding)
    assert (result.status, result.cost, result.found_by, result.evidence.by) == ("optimal", 7, encoding, "cpsat")
    assert [(call.guided, call.outcome) for call in result.attempts if not call.counts_only] == [(True, "plan")]


@pytest.mark.parametrize("encoding", ["cpsat", "sat-binary"])
def test_a_named_encoding_closes_a_gap_itself(encoding):
    result = jugplan.solve(sealed([8, 5, 3], Goal(amounts=[4, 4]), forbid=[[3, 2, 3]]), encoding=encoding)
    assert (result.status, result.cost, result.found_by, result.evidence.by) == ("optimal", 8, encoding, encoding)


def test_regression_answers_under_its_own_name():
    result = jugplan.solve(SHARE, cross_check="off", certify=False)
    assert (result.status, result.cost, result.found_by) == ("optimal", 81, "regression")
    assert result.evidence.by == "regression"


def test_a_step_model_that_is_too_large_stops_only_the_solver(monkeypatch):
    monkeypatch.setattr(unrolling, "LARGEST_CPSAT_RANGES", 1000)
    result = in_process.result(sealed([100, 53, 47], Goal(levels=[50, 50, 0])))
    assert (result.status, result.lower_bound) == ("unknown", 99)
    assert "too large" in result.reason


def test_the_search_goes_on_after_the_solver_gives_up():
    class Enough(Exception):
        pass

    def watch(progress):
        if progress.engine == "solver" and isinstance(progress.event, Stopped):
            reasons.append(progress.event.reason)
        elif progress.engine == "search" and len(reasons) == 2:  # It gave its reason, and then its job ended.
            raise Enough

    reasons, endless = [], Puzzle([1000003, 1000033, 1000037, 1000039], Goal(target=500001))
    with pytest.raises(Enough):
        jugplan.solve(endless, params="max_time_in_seconds=0", bounds=False, on_progress=watch)
    assert "could not decide" in reasons[0]


def test_a_seed_gives_the_same_plan_again():
    puzzle = Puzzle([105, 190, 201, 269], Goal(target=242))
    first, second = (in_process.result(puzzle, encoding="cpsat", seed=3) for _ in range(2))
    assert (first.status, first.plan) == ("optimal", second.plan)


def test_no_bounds_leaves_the_plain_step_model():
    result = jugplan.solve(sealed([8, 5, 3], Goal(amounts=[4, 4])), bounds=False, cross_check="off")
    assert result.proof == "cpsat showed that no plan has 6 moves or fewer"
    assert not any(call.guided or call.counts_only for call in result.attempts)


def test_least_water_gets_a_first_plan_or_a_proof_that_there_is_none():
    result = jugplan.solve(replace(NO_SHARE, minimize="poured"), cross_check="off")
    assert (result.status, result.found_by) == ("unsolvable", "regression")
    result = in_process.result(replace(BEYOND_SEARCH, minimize="poured"), "regression")
    assert (result.status, len(result.plan)) == ("feasible", 49)


def test_the_other_questions_reach_as_far():
    plan = jugplan.solve(BEYOND_SEARCH, cross_check="off").plan
    assert jugplan.check(BEYOND_SEARCH, list(map(str, plan))).best.cost == len(plan) == 49
    assert next(iter(jugplan.plans(BEYOND_SEARCH, cross_check="off"))).cost == 49
    assert jugplan.closest(BEYOND_SEARCH, cross_check="off").result.cost == 49

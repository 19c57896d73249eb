"""CP-SAT's integers end near 2^62. A model near that limit is either right, or refused with its cause."""

import random
from dataclasses import replace
from decimal import Decimal

import pytest
from in_process import events, run
from ortools.sat.python import cp_model

from jugplan import Goal, Options, Puzzle, TooLarge
from jugplan.exporting.formulas import write_formula
from jugplan.model.events import LowerBound, PlanFound
from jugplan.questions.enumeration import list_cheapest
from jugplan.reference.replay import verified_cost
from jugplan.reference.search import best_plan
from jugplan.solving.count_costs import BoundOnCost, least_cost_counts

DEAR = ["3", "5", "--rate", "*=500", "--price", "*=0.333333333333333"]
HORIZON = 4


def extreme_puzzles(seed, count):
    """Two jugs with few states, so that the reference is quick, and with costs on both sides of CP-SAT's limit."""
    rng = random.Random(seed)

    def dear(digits):
        return rng.choice([0, 1, 2**32, Decimal("1e-15"), int(10 ** rng.uniform(digits - 2, digits))])

    for _ in range(count):
        digits = rng.choice([0, 0, 9, 14])
        capacities = [rng.randint(0, 5) * 10**digits for _ in range(2)]
        amount = rng.choice([*capacities, abs(capacities[0] - capacities[1]), sum(capacities), 10**18])
        goal = rng.choice([Goal(target=amount), Goal(total=amount), Goal(levels=[amount, None])])
        prices, rates = {"*": dear(18), "fill 0": dear(18)}, {"*": dear(18 - digits), "pour * *": dear(18)}
        yield Puzzle(capacities, goal, prices=prices, rates=rng.choice([None, rates, {"*": rates["*"]}]))


def value(task, plan):
    return verified_cost(task, plan), len(plan)


def solved(puzzle, best, tmp_path, bounds=True):
    found = events(puzzle, encoding="cpsat", bounds=bounds, max_moves=HORIZON)
    values = [value(puzzle.task, event.plan) for event in found if isinstance(event, PlanFound)]
    assert min(values, default=None) == best
    on_cost = [event.value for event in found if isinstance(event, LowerBound) and event.cost is not None]
    assert not best or max(on_cost) <= best


def solved_without_bounds(puzzle, best, tmp_path):
    solved(puzzle, best, tmp_path, bounds=False)


def listed(puzzle, best, tmp_path):
    cost, moves = best or (0, 1)
    found = list_cheapest(puzzle.task, Options(encoding="cpsat"), moves, cost)
    assert {value(puzzle.task, event.plan) for event in found} == ({best} if best else set())


def exported(puzzle, best, tmp_path):
    list(write_formula("cpsat", puzzle.task, Options(), HORIZON, True, [], tmp_path / "model.txt"))
    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    model.proto.parse_text_format((tmp_path / "model.txt").read_text())
    solver.parameters.merge_text_format("num_workers: 1 cp_model_presolve: false absolute_gap_limit: 0")
    assert solver.solve(model) == (cp_model.OPTIMAL if best else cp_model.INFEASIBLE), model.validate()
    assert not best or solver.response_proto.inner_objective_lower_bound == best[0]


@pytest.mark.parametrize("use", [solved, solved_without_bounds, listed, exported])
def test_a_step_model_with_extreme_costs_is_right_or_refused(use, tmp_path):
    right, refusals = 0, []
    for puzzle in extreme_puzzles(1, 60):
        plan = best_plan(puzzle.task)
        if plan is None or len(plan) <= HORIZON:
            try:
                use(puzzle, None if plan is None else value(puzzle.task, plan), tmp_path)
                right += 1
            except TooLarge as error:
                refusals.append(str(error))
    assert right >= 15
    assert len(refusals) >= 5
    assert all("the costs of all steps" in message for message in refusals)


def test_the_counts_bound_extreme_costs_rightly_or_not_at_all():
    bounded = 0
    for puzzle in extreme_puzzles(2, 150):
        found = [
            each for each in least_cost_counts(puzzle.task, Options(), 1, "cpsat") if isinstance(each, BoundOnCost)
        ]
        if found and (plan := best_plan(puzzle.task)):
            assert found[-1].bound.value <= value(puzzle.task, plan), puzzle
            bounded += 1
    assert bounded >= 5


def test_costs_too_large_for_the_solver_are_answered_by_the_search():
    done = run("solve", *DEAR, "--target", 5, "--cross-check", "full")
    assert done.returncode == 0
    assert "2500.333333333333333" in done.stdout


def test_a_refusal_blames_the_costs_and_its_advice_works():
    refused = run("solve", *DEAR, "--target", 4, "--encoding", "cpsat")
    assert refused.returncode == 2
    assert "the costs of all steps, in units of 0.000000000000001," in refused.stderr
    assert "use prices and rates with fewer digits, or solve with no --encoding" in refused.stderr
    assert run("solve", *DEAR[:-1], "*=0.333", "--target", 4, "--encoding", "cpsat").returncode == 0
    assert run("solve", *DEAR, "--target", 4).returncode == 0


def test_an_export_that_is_refused_gets_advice_about_exports(tmp_path):
    task = Puzzle([10**15, 10**15 - 1], Goal(target=1)).task
    with pytest.raises(TooLarge, match=r"the levels of all steps.*; export a shorter horizon or --format pddl"):
        list(write_formula("cpsat", task, Options(), 5000, False, [], tmp_path / "model.txt"))


@pytest.mark.parametrize("capacities", [["0.1"], ["0.1", "0.3"]])
def test_the_counts_of_a_target_past_64_bits_are_exported_as_impossible(capacities, tmp_path):
    puzzle = Puzzle(map(Decimal, capacities), Goal(target=10**18))
    exported(puzzle, None, tmp_path)
    exported(replace(puzzle, goal=Goal(total=10**18)), None, tmp_path)


def test_a_list_of_plans_does_not_blame_an_encoding_that_was_never_named():
    done = run("plans", 37, 53, 29, *DEAR[2:], "--target", 1, "--optimal", "--count", 3)
    assert (done.returncode, done.stdout.count("\n")) == (3, 1)
    assert "too large to look for further plans" in done.stderr

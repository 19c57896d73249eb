"""The count model and the coloured step model keep every plan. The reference supplies the plans."""

from collections import Counter
from itertools import islice

import in_process
import pytest
from ortools.sat.python import cp_model
from support import GOAL_KINDS, at_least, optimum, random_puzzles, sealed, suite

import jugplan
from jugplan import Goal, InputError, Options, Puzzle
from jugplan.backends.cpsat import CpSatBuilder
from jugplan.cli import main
from jugplan.lab.verify.checks import Checker
from jugplan.reference.replay import verified_cost
from jugplan.reference.rules import meets_goal, successors
from jugplan.solving.colours import Colours
from jugplan.solving.counts import CountModel

pytestmark = pytest.mark.slow

AWKWARD = [
    Puzzle([0], Goal(target=0)),
    Puzzle([3], Goal(target=0), start=[2]),
    Puzzle([3, 5], Goal(levels=[None, None])),
    Puzzle([3, 0, 5], Goal(levels=[3, 0, 4])),
    Puzzle([3, 5, 5], Goal(amounts=[2, 2])),
    Puzzle([3, 4, 4], Goal(amounts=[1, 1, 0]), start=[3, 1, 4]),
    Puzzle([3, 5], Goal(levels=[0, 4]), start=[0, 4]),
    Puzzle([2, 3], Goal(total=0), start=[2, 1]),
    sealed([8, 5, 3], Goal(amounts=[4, 4, 0])),
    sealed([6, 4, 3], Goal(amounts=[3, 3, 0])),
    sealed([8, 5, 3], Goal(amounts=[4, 4]), forbid=[[3, 2, 3]]),
]


def best_plans(task):
    """Every plan of fewest moves. The task must have one."""
    paths, seen = [((), task.start)], {task.start}
    while not (plans := [plan for plan, state in paths if meets_goal(task, state)]):
        paths = [
            ((*plan, move), new) for plan, state in paths for move, new in successors(task, state) if new not in seen
        ]
        seen |= {state for _, state in paths}
    return plans


def solvable(seed, count, kind):
    for rules in (False, True):
        puzzles = random_puzzles(seed + rules, 10**4, kind, jugs=(2, 4), largest=9, rules=rules)
        yield from at_least(count, islice(filter(optimum, puzzles), count))


@pytest.mark.parametrize("kind", [*GOAL_KINDS, "awkward"])
def test_every_best_plan_can_be_coloured_and_adds_up_to_some_counts(kind):
    for number, puzzle in enumerate(AWKWARD if kind == "awkward" else solvable(20, 12, kind)):
        plans = best_plans(puzzle.task)
        horizon = len(plans[0]) + number % 2  # Half of the time, with a step to spare.
        model = in_process.unrolled(puzzle, "cpsat", prune=["no-ops"])
        assumptions = model.at_most(horizon)
        with Colours(model).with_any_counts(horizon):
            for plan in plans:
                moves = [step.moves[move] for step, move in zip(model.steps, plan, strict=False)]
                assert model.builder.solve([*assumptions, *moves]), (puzzle, plan)


@pytest.mark.parametrize("kind", GOAL_KINDS)
def test_the_counts_never_refute_the_optimum(kind):
    for puzzle in solvable(22, 75, kind):
        builder = CpSatBuilder(Options())
        CountModel(puzzle.task, builder, optimum(puzzle))
        assert builder.solve(), puzzle


@pytest.mark.parametrize("strategy", ["linear", "doubling", "interleaved"])
def test_the_solver_alone_finds_the_optimum_under_all_pruning(strategy):
    provers = Counter()
    for puzzle in [*AWKWARD, *solvable(len(strategy), 25, None)]:
        result = in_process.result(puzzle, strategy=strategy)
        assert (result.status, result.cost, result.found_by) == ("optimal", optimum(puzzle), "cpsat"), puzzle
        provers[type(result.evidence).__name__] += 1
    assert provers.keys() >= {"RefutedByCounts", "RefutedHorizons"}


def test_for_one_jug_under_classic_rules_the_counts_are_exact_and_can_be_ordered():
    drawn = random_puzzles(24, 80, "target", jugs=(2, 4), largest=16, classic=True)
    for puzzle in at_least(30, filter(optimum, drawn)):
        result = in_process.result(puzzle)
        assert (verified_cost(puzzle.task, result.plan), result.attempts[-1].guided) == (optimum(puzzle), True), puzzle


@pytest.mark.parametrize(
    ("puzzle", "bound"),
    [
        (sealed([8, 5, 3], Goal(levels=[4, 4, 0])), 7),
        (sealed([100, 53, 47], Goal(levels=[50, 50, 0])), 99),
        (sealed([120, 71, 43, 29], Goal(levels=[40, 40, 40, 0])), 20),
        (Puzzle([4, 9], Goal(levels=[0, 6])), 9),
        (Puzzle([5, 3], Goal(levels=[2, 3])), 2),
        (Puzzle([3, 4, 4], Goal(total=9)), 5),
        (Puzzle([15, 33, 25], Goal(total=14)), 10),
        (Puzzle([10**15, 10**15 - 1], Goal(target=3)), 10),
    ],
)
def test_known_bounds(puzzle, bound):
    assert in_process.counted(puzzle).bound.moves == bound


def test_start_water_cannot_be_used_twice():
    counted = in_process.counted(Puzzle([5, 10, 15], Goal(levels=[2, 2, None]), start=[2, 0, 0]), max_moves=1000)
    assert (counted.bound.moves, counted.counts) == (1001, None)


@pytest.mark.parametrize("name", ["share-3x100", "levels-3x500"])
def test_the_solver_alone_proves_suite_puzzles(name):
    puzzle, best = suite()[name]
    result = in_process.result(puzzle)
    assert (result.status, result.cost, result.found_by) == ("optimal", best, "cpsat")


@pytest.mark.parametrize(("horizon", "status"), [(0, "INFEASIBLE"), (7, "INFEASIBLE"), (8, "OPTIMAL"), (9, "OPTIMAL")])
def test_an_export_with_counts_is_satisfiable_exactly_when_a_plan_fits(horizon, status, tmp_path):
    jugplan.export(Puzzle([4, 9], Goal(target=6)), "cpsat", tmp_path / "p.pbtxt", horizon=horizon, counts=True)
    model, solver, text = cp_model.CpModel(), cp_model.CpSolver(), (tmp_path / "p.pbtxt").read_text()
    assert model.proto.parse_text_format(text)
    assert "moves needed" in text
    solver.parameters.num_workers = 1
    assert solver.status_name(solver.solve(model)) == status


def test_counts_are_exported_only_on_request_and_only_for_cpsat(tmp_path, capsys):
    command = ["export", "4", "9", "--target", "6", "--horizon", "2", "--format", "text"]
    for flags in ([], ["--counts"]):
        assert main([*command, *flags]) == 0
        assert ("# The operator counts" in capsys.readouterr().out) == bool(flags)
    for format in ("dimacs", "pddl"):
        with pytest.raises(InputError, match="counts"):
            jugplan.export(Puzzle([4, 9], Goal(target=6)), format, tmp_path / "p", horizon=2, counts=True)


@pytest.mark.parametrize(
    ("encoding", "with_steps", "words"),
    [
        ("sat-binary", False, "with the operator counts, the encoding finds no plan"),
        ("cpsat", True, "counts allow no plan"),
    ],
)
def test_verify_catches_counts_that_lose_the_best_plan(encoding, with_steps, words, monkeypatch):
    def one_move_too_many(self):
        if any("is left empty" in variable.name for variable in self._model.proto.variables) == with_steps:
            self._model.add(self.moves >= 9)

    task, checker = Puzzle([4, 9], Goal(target=6)).task, Checker(Options(encoding=encoding))
    assert checker.optima(task) is None
    monkeypatch.setattr(CountModel, "_limit_last_move", one_move_too_many)
    assert words in checker.optima(task).problem

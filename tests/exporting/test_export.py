"""Exports and proofs, each read by a program that is not ours."""

import importlib.util
import io
import re
import shutil
import subprocess
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import get_args

import pytest
from dratify import check_proof, parse_dimacs
from in_process import SAT, run
from support import GOAL_KINDS, at_least, optimum, random_puzzles

import jugplan
from jugplan import Goal, InputError, Move, Options, Puzzle, Result
from jugplan.exporting.models import export
from jugplan.exporting.proofs import write_proof
from jugplan.model import Disagreement
from jugplan.model.options import SatSolver
from jugplan.reference.replay import verified_cost
from jugplan.reference.rules import after, meets_goal, move_cost
from jugplan.reference.search import best_plan

pytestmark = pytest.mark.slow

PUZZLE = Puzzle([4, 9], Goal(target=6))
needs_cadical = pytest.mark.skipif(not shutil.which("cadical"), reason="the standalone cadical is not installed")


def horizons_and_answers(seed, count):
    """Puzzles of every goal and rule, each with the horizons around its optimum."""
    puzzles = list(random_puzzles(seed, count, jugs=(2, 3), largest=6, rules=True))
    at_least(2, filter(optimum, puzzles))
    for puzzle in puzzles:
        best = optimum(puzzle)
        for horizon in [5] if best is None else {max(best - 1, 0), best, best + 3}:
            yield puzzle, horizon, best is not None and best <= horizon


def move_from(text):
    kind, *jugs = text.split()
    return getattr(Move, kind)(*map(int, jugs))


def cadical(text):
    """The variables that it makes true; None if the formula is unsatisfiable."""
    done = subprocess.run(["cadical", "-q", "--strict"], input=text, capture_output=True, text=True)
    assert done.returncode in (10, 20), done.stderr
    return set(re.findall(r" (\d+)", done.stdout)) if done.returncode == 10 else None


@needs_cadical
@pytest.mark.parametrize("encoding", SAT)
def test_dimacs_is_satisfiable_exactly_when_a_plan_exists_and_the_legend_decodes_it(encoding):
    for puzzle, horizon, exists in horizons_and_answers(41, 20):
        text = io.StringIO()
        export(puzzle, "dimacs", text, horizon=horizon, options=Options(encoding=encoding))
        true = cadical(text.getvalue())
        assert (true is not None) == exists, (puzzle, horizon)
        if exists:
            legend = re.findall(r"^c var (\d+) ((?:fill|empty|pour) .*) @\d+$", text.getvalue(), re.MULTILINE)
            plan = tuple(move_from(move) for variable, move in legend if variable in true)
            assert verified_cost(puzzle.task, plan) <= horizon


@needs_cadical
def test_the_command_keeps_names_as_text(tmp_path):
    puzzle = ["0.4", "0.9", "--target", "0.6", "--names", "p cnf 1 1,Krüg); 0", "--format", "dimacs"]
    done = run("export", *puzzle, "--horizon", 7)
    assert (done.returncode, done.stderr, cadical(done.stdout)) == (0, "", None)
    assert "c Amounts are counted in steps of 0.1." in done.stdout
    assert run("export", *puzzle, "--horizon", 8, "-o", tmp_path / "f.cnf").stdout == ""
    assert cadical((tmp_path / "f.cnf").read_text())


@pytest.mark.parametrize(("encoding", "name"), [("cpsat", "m.txt"), ("cpsat", "m.pb"), ("cpsat-table", "model")])
def test_ortools_reloads_the_model(encoding, name, tmp_path):
    from ortools.sat import cp_model_pb2
    from ortools.sat.python import cp_model

    for puzzle, horizon, exists in horizons_and_answers(42, 8):
        [file] = export(puzzle, "cpsat", tmp_path / name, horizon=horizon, options=Options(encoding=encoding))
        text = str(cp_model_pb2.CpModelProto.FromString(file.read_bytes())) if name == "m.pb" else file.read_text()
        model, solver = cp_model.CpModel(), cp_model.CpSolver()
        solver.parameters.num_workers = 1
        assert model.proto.parse_text_format(text)
        assert solver.solve(model) == (cp_model.OPTIMAL if exists else cp_model.INFEASIBLE), (puzzle, horizon)


PRICED = Puzzle([3, 5], Goal(target=4), prices={"*": 1, "fill 1": 9.5}, rates={"empty *": 20, "pour 0 1": 2})


@pytest.mark.parametrize("counts", [False, True])
@pytest.mark.parametrize("puzzle", [PRICED, replace(PUZZLE, minimize="wasted")], ids=["price", "wasted"])
def test_a_cpsat_model_minimises_the_cost(puzzle, counts):
    from ortools.sat.python import cp_model

    export(puzzle, "cpsat", text := io.StringIO(), horizon=10, counts=counts)
    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    solver.parameters.num_workers = 1
    assert model.proto.parse_text_format(text.getvalue())
    assert (solver.solve(model), solver.objective_value) == (cp_model.OPTIMAL, optimum(puzzle))


AWKWARD = [
    Puzzle([2, 3], Goal(amounts=[2, 2, 2])),
    Puzzle([2, 2, 3], Goal(amounts=[2, 2]), names=["a)", "; (b", "ü"], drain=False),
    Puzzle([2, 3], Goal(levels=[None, None]), forbid=[[0, 0]]),
    Puzzle([2, 3], Goal(target=1), forbid=[[0, 0], [1, 3]]),
    Puzzle([Decimal("0.2"), Decimal("0.3")], Goal(total=Decimal("0.4"))),
    Puzzle([1, 1, 2], Goal(total=2, jugs=[1, 2]), drain=False),
    Puzzle([0], Goal(total=0), tap=False, drain=False),
]


def pddl_transitions(files, task):
    """Walk unified-planning's simulator over the files, checking each state's moves and goal against the rules."""
    from unified_planning.engines.sequential_simulator import UPSequentialSimulator
    from unified_planning.io import PDDLReader

    problem = PDDLReader().parse_problem(*map(str, files))
    simulator = UPSequentialSimulator(problem, error_on_failed_checks=False)
    levels = [problem.fluent("level")(problem.object(f"jug{jug}")) for jug in task.jugs]

    def plain(state):
        return tuple(int(state.get_value(level).constant_value()) for level in levels)

    queue, seen = [(simulator.get_initial_state(), True)], set()
    assert plain(queue[0][0]) == task.start
    for state, is_first in queue:
        here = plain(state)
        allowed = is_first or here not in task.forbidden
        assert simulator.is_goal(state) == (allowed and meets_goal(task, here)), here
        offered = []
        for action, jugs in simulator.get_applicable_actions(state):
            move = move_from(" ".join([action.name.partition("-")[0], *(str(jug)[3:] for jug in jugs)]))
            successor = simulator.apply(state, action, jugs)
            offered.append(move)
            yield here, move, plain(successor)
            if plain(successor) not in seen:
                seen.add(plain(successor))
                queue.append((successor, False))
        legal = [move for move in task.moves if allowed and after(task, here, move) != here]
        assert sorted(offered, key=str) == sorted(legal, key=str), here


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "puzzle",
    AWKWARD + [p for kind in GOAL_KINDS for p in random_puzzles(43, 2, kind, jugs=(2, 3), largest=3, rules=True)],
)
def test_pddl_has_exactly_the_moves_and_goal_states_of_the_rules(puzzle, tmp_path):
    files = export(puzzle, "pddl", tmp_path / "p.pddl")
    assert [file.name for file in files] == ["p-domain.pddl", "p.pddl"]
    for state, move, successor in pddl_transitions(files, puzzle.task):
        assert successor == after(puzzle.task, state, move)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("minimize", ["moves", "poured", "drawn", "wasted", "moved", "price"])
@pytest.mark.parametrize("spare", [-1, 0])
def test_a_pddl_validator_gives_the_best_plan_its_cost_within_the_horizon(minimize, spare, tmp_path):
    from unified_planning.engines.plan_validator import SequentialPlanValidator
    from unified_planning.io import PDDLReader

    puzzle = PRICED if minimize == "price" else Puzzle([3, 5], Goal(target=4), minimize=minimize)
    task, actions = puzzle.task, []
    state, plan = task.start, best_plan(task)
    for move in plan:
        before, state = state, after(task, state, move)
        name = move.kind if move.kind != "pour" else "pour-part" if state[move.source] else "pour-all"
        actions.append(f"({name} {' '.join(f'jug{jug}' for jug in move.jugs)})")
        owed = move_cost(task, before, move, state) - task.objective.price(move)
        actions += [f"(pay-{coin})" for coin in (2**place for place in range(12, -1, -1)) if owed & coin]
    reader = PDDLReader()
    problem = reader.parse_problem(*map(str, export(puzzle, "pddl", tmp_path / "p.pddl", horizon=len(plan) + spare)))
    verdict = SequentialPlanValidator().validate(problem, reader.parse_plan_string(problem, "\n".join(actions)))
    assert verdict.status.name == ("VALID" if spare == 0 else "INVALID")
    assert spare or list(verdict.metric_evaluations.values()) == [optimum(puzzle)]


ENHSP = importlib.util.find_spec("up_enhsp")


@pytest.mark.skipif(not (ENHSP and shutil.which("java")), reason="ENHSP needs Java and `uv sync --group peers`")
@pytest.mark.parametrize(
    "puzzle",
    [
        Puzzle([4, 9], Goal(target=6, jugs=[1]), ban=["fill 1"]),
        Puzzle([3, 5], Goal(target=1), start=[0, 5], forbid=[[3, 0], [0, 5]]),
        Puzzle([8, 5, 3], Goal(amounts=[4, 4]), start=[8, 0, 0], tap=False, drain=False),
        Puzzle([3, 4, 4], Goal(total=9)),
        Puzzle([3, 3, 4], Goal(target=2), minimize="drawn"),
        Puzzle([3, 5, 7], Goal(levels=[1, None, 0]), minimize="poured"),
        Puzzle([3, 5], Goal(target=4), drain=False),
        PRICED,
    ],
)
def test_enhsp_finds_the_optimum(puzzle, tmp_path):
    domain, problem = export(puzzle, "pddl", tmp_path / "p.pddl")
    jar = Path(ENHSP.origin).parent / "ENHSP" / "enhsp.jar"
    command = ["java", "-jar", jar, "-o", domain, "-f", problem, "-planner", "opt-blind"]
    output = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    if optimum(puzzle) is None:
        assert "unsolvable" in output.lower()
    else:
        steps = re.findall(r"^[\d.]+: \((fill|empty|pour)\S* (.*)\)", output, re.MULTILINE)
        plan = tuple(move_from(f"{kind} {jugs.replace('jug', '')}") for kind, jugs in steps)
        assert verified_cost(puzzle.task, plan) == optimum(puzzle), output


def test_pddl_on_standard_output_holds_both_parts():
    done = run("export", 4, 9, "--target", 6, "--format", "pddl")
    assert re.findall(r"\(define \((\w+)", done.stdout) == ["domain", "problem"]


@pytest.mark.parametrize(
    ("puzzle", "format", "horizon", "encoding", "message"),
    [
        (PUZZLE, "dimacs", None, None, "horizon: missing"),
        (PUZZLE, "dimacs", -1, None, "horizon: expected"),
        (PUZZLE, "dimac", 3, None, "did you mean 'dimacs'"),
        (PUZZLE, "dimacs", 3, "cpsat", "cannot be written as dimacs"),
        (PUZZLE, "cpsat", 3, "sat-order", "cannot be written as cpsat"),
        (PUZZLE, "pddl", 3, "cpsat", "takes no encoding"),
        (PUZZLE, "dimacs", 10**9, None, "shorter horizon"),
        (Puzzle([4, 9]), "pddl", None, None, "goal: missing"),
        (Puzzle([10**9, 7], Goal(target=1)), "dimacs", 3, "sat-direct", "sat-binary"),
        (Puzzle([2] * 40, Goal(amounts=[1] * 20)), "pddl", None, None, "choices of 20 jugs"),
    ],
)
def test_a_refusal_leaves_the_old_file(puzzle, format, horizon, encoding, message, tmp_path):
    (file := tmp_path / "old").write_text("old")
    with pytest.raises(InputError, match=message):
        export(puzzle, format, file, horizon=horizon, options=Options(encoding=encoding))
    assert (file.read_text(), list(tmp_path.iterdir())) == ("old", [file])


def test_a_limit_exits_3_and_writes_nothing(tmp_path):
    done = run("export", 4, 9, "--target", 6, "--horizon", 100_000, "--time-limit", 0.2, "-o", tmp_path / "f")
    assert (done.returncode, list(tmp_path.iterdir())) == (3, [])
    assert "time limit" in done.stderr


def solved(puzzle):
    return Result(status="optimal", plan=best_plan(puzzle.task), cost=optimum(puzzle))


def is_verified(proof):
    verdict = check_proof(parse_dimacs(proof.formula.read_text()), proof.refutation.read_text())
    return verdict.ok and verdict.reached_empty


@pytest.mark.parametrize(
    "options",
    [*(Options(sat_solver=solver) for solver in get_args(SatSolver)), *(Options(encoding=e) for e in ["cpsat", *SAT])],
    ids=lambda options: options.encoding or options.sat_solver,
)
def test_a_checker_accepts_the_proof(options, tmp_path):
    for puzzle in (PUZZLE, Puzzle([4, 9], Goal(target=9))):
        proof = write_proof(puzzle, solved(puzzle), tmp_path / "new" / "folder", options)
        assert proof.status == "written"
        assert is_verified(proof)


def test_proofs_for_every_goal_and_rule(tmp_path):
    for puzzle in at_least(15, filter(optimum, random_puzzles(44, 60, jugs=(2, 3), rules=True))):
        assert is_verified(write_proof(puzzle, solved(puzzle), tmp_path)), puzzle


def test_the_certified_formula_is_the_unpruned_export_and_the_proof_fits_no_other(tmp_path):
    proof = write_proof(PUZZLE, jugplan.solve(PUZZLE), tmp_path)
    [short], [enough] = (
        export(PUZZLE, "dimacs", tmp_path / f"{horizon}.cnf", horizon=horizon, options=Options(prune=["no-ops"]))
        for horizon in (7, 8)
    )
    assert proof.formula.read_text() == short.read_text()
    assert not is_verified(replace(proof, formula=enough))


def test_a_pruned_proof_says_so(tmp_path):
    puzzle = Puzzle([47, 53], Goal(target=50))
    proof = write_proof(puzzle, solved(puzzle), tmp_path, prune=Options().prune)
    assert "the formula is pruned" in proof.message
    assert "Pruning: no-ops, order, structure, symmetry, undo." in proof.formula.read_text()
    assert is_verified(proof)


def test_a_wrong_optimum_gets_no_proof(tmp_path):
    padded = Result(status="optimal", cost=10, plan=(Move.fill(0), Move.empty(0), *best_plan(PUZZLE.task)))
    with pytest.raises(Disagreement, match="a plan of 9 or fewer"):
        write_proof(PUZZLE, padded, tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("puzzle", "result", "options", "status", "message"),
    [
        (Puzzle([4], Goal(target=0)), Result(status="optimal", plan=()), {}, "not_applicable", "met at the start"),
        (Puzzle([4], Goal(target=1)), Result(status="unsolvable"), {}, "not_applicable", "none at all"),
        (replace(PUZZLE, minimize="drawn"), solved(PUZZLE), {}, "not_applicable", "costs least"),
        (PUZZLE, replace(solved(PUZZLE), status="feasible"), {}, "not_applicable", "no optimal plan"),
        (PUZZLE, replace(solved(PUZZLE), seconds=5), {"time_limit": 5}, "unfinished", "time limit of 5 s"),
        (PUZZLE, Result(status="optimal", plan=(Move.fill(0),) * 50_000), {"memory_limit": 1}, "unfinished", "memory"),
        (PUZZLE, Result(status="optimal", plan=(Move.fill(0),) * 10**6), {}, "unfinished", "constraints"),
    ],
    ids=["start", "unsolvable", "water", "feasible", "time", "memory", "size"],
)
def test_when_no_proof_is_written_the_message_says_why(puzzle, result, options, status, message, tmp_path):
    proof = write_proof(puzzle, result, tmp_path, Options(**options))
    assert (proof.status, proof.formula, list(tmp_path.iterdir())) == (status, None, [])
    assert message in proof.message


def test_a_file_in_place_of_the_proof_folder(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(InputError, match="cannot be made a folder"):
        write_proof(PUZZLE, solved(PUZZLE), tmp_path / "taken")


def test_the_suffix_chooses_the_format_and_a_handwritten_domain_is_kept(tmp_path):
    command = ["export", 3, 5, "--target", 4, "-o", tmp_path / "jugs.pddl"]
    domain = tmp_path / "jugs-domain.pddl"
    assert [run(*command).returncode for _ in range(2)] == [0, 0]
    assert "(define (problem" in (tmp_path / "jugs.pddl").read_text()
    domain.write_text("(define (domain jugs))")
    done = run(*command)
    assert (done.returncode, domain.read_text()) == (2, "(define (domain jugs))")
    assert "jugs-domain.pddl: would be replaced" in done.stderr


def test_the_advice_for_an_unfinished_proof_can_help(tmp_path):
    late, long = replace(solved(PUZZLE), seconds=60), Result(status="optimal", plan=(Move.fill(0),) * 200_000)
    assert "--prune all" in write_proof(PUZZLE, late, tmp_path).message
    assert "--prune all" not in write_proof(PUZZLE, late, tmp_path, prune="all").message
    assert write_proof(Puzzle([10**9, 10**9 + 1], Goal(target=6)), long, tmp_path).message.endswith("would fit")

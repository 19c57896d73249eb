"""--param, and the parameters that jugplan changes itself."""

import shlex

import pytest
import z3
from in_process import attempts, cost, result
from support import ROOT, at_least, optimum

from jugplan import Goal, InputError, Options, Puzzle
from jugplan.backends import CPSAT
from jugplan.cli import main
from jugplan.encodings.smt_int import SmtInt
from jugplan.plugins.registry import located

PUZZLE = Puzzle([7, 11], Goal(target=2, jugs=[1]))


def test_cpsat_gets_each_kind_of_value():
    params = {"use_phase_saving": True, "linearization_level": 2, "search_branching": "PORTFOLIO_SEARCH", "name": "x y"}
    given = CPSAT.load()(Options(params=params)).solver.parameters
    assert (given.use_phase_saving, given.linearization_level, given.name) == (True, 2, "x y")
    assert given.search_branching == given.PORTFOLIO_SEARCH
    recorded = CPSAT.parameters_for(Options(params=params))
    assert (recorded["linearization_level"], recorded["cp_model_presolve"]) == ("2", "false")


def test_z3_gets_its_parameters():
    assert cost(PUZZLE, encoding="smt-bv", bounds=False, params=["phase=random", "restart.factor=1.2"]) == optimum(
        PUZZLE
    )
    calls = attempts(PUZZLE, encoding="smt-bv", params="rlimit=1")
    assert {attempt.outcome for attempt in calls if not attempt.counts_only} == {"undecided"}


def test_a_parameter_that_makes_cpsat_refute_a_feasible_model_changes_no_answer():
    puzzle = Puzzle([3, 5], Goal(target=2), drain=False)
    found = result(
        puzzle, encoding="cpsat-table", bounds=False, cross_check="off", params="disable_constraint_expansion=true"
    )
    assert (found.status, found.cost) == ("optimal", 2)


def test_a_gap_limit_does_not_raise_the_bound_or_the_cost():
    for puzzle in (Puzzle([13, 17, 23], Goal(target=12)), Puzzle([3, 5], Goal(target=4), minimize="poured")):
        found = result(puzzle, params="absolute_gap_limit=1000")
        assert (found.status, found.cost) == ("optimal", optimum(puzzle))


@pytest.mark.parametrize(("encoding", "param"), [("cpsat", "linearization_level=1"), ("smt-bv", "phase=random")])
def test_only_a_refutation_under_a_parameter_is_proved_again(encoding, param):
    for params in ([], [param]):
        calls = attempts(Puzzle([3, 5], Goal(target=2)), encoding=encoding, bounds=False, params=params)
        assert {call.outcome == "refuted" for call in calls} == {True, False}
        for call in calls:
            assert bool(call.second_proof_seconds) == (bool(params) and call.outcome == "refuted")


def test_a_false_refutation_by_z3_is_overruled(monkeypatch):
    builder = SmtInt.new_builder(Options(params="random_freq=0.5"))
    literal = builder.boolean()
    builder.clause([literal])
    monkeypatch.setattr(builder._solver, "check", lambda *_: z3.unsat)
    assert builder.solve()
    assert builder.holds(literal)


def test_z3_parameters_depend_on_the_logic():
    with pytest.raises(InputError, match="logic, ALL: unknown Z3 parameter"):
        located(Options(encoding=type("AnyLogic", (SmtInt,), {"logic": "ALL"}), params="phase=random"))


def test_the_manual_lists_what_is_changed():
    page = (ROOT / "docs" / "encodings.md").read_text()
    for key, value in at_least(1, CPSAT.parameters_for(Options()).items()):
        assert f"| `{key}` | {value} |" in page


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--param linearisation_level=1", "did you mean 'linearization_level'"),
        ("--param cp_model_presolve=maybe", "not a value that CP-SAT takes"),
        ("--param symmetry_level=1,num_workers:12", "not a value that CP-SAT takes"),
        ("--param max_time_in_seconds=-1", "must be non-negative"),
        ("--param num_workers=12", "use --threads"),
        ("--param symmetry_level", "expected KEY=VALUE"),
        ("--param symmetry_level=1 --param symmetry_level=2", "two different values"),
        ("--encoding sat-binary --param phase=random", "only the CP-SAT and SMT"),
        ("--encoding smt-bv --param phaze=random", "did you mean 'phase'"),
        (f"--encoding '{ROOT}/examples/plugins/smt_min.py:SmtMin' --param nope=1", "unknown Z3 parameter"),
        (f"--encoding '{ROOT}/examples/plugins/radix.py:Radix:radx=4'", "did you mean 'radix'"),
        ("--strategy linear:stride=2", "takes no parameters"),
        ("--encoding smt-bv --param phase=moon", "not a value that Z3 takes"),
        ("--encoding smt-int --param arith.solver=two", "not a value that Z3 takes"),
    ],
)
def test_a_bad_parameter_exits_2_even_if_no_solver_is_needed(flags, message, capfd):
    assert main(["solve", "2", "4", "--target", "1", *shlex.split(flags)]) == 2
    [line] = capfd.readouterr().err.splitlines()
    assert message in line

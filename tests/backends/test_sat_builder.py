"""The SAT back end, with every solver and at-most-one encoding that is offered."""

import subprocess
import sys
from itertools import combinations, product
from typing import get_args

import pytest
from in_process import attempts, cost, run
from support import json_lines, optimum, random_puzzles

from jugplan import Goal, Options, Puzzle
from jugplan.backends.sat import SatBuilder
from jugplan.model import TooLarge
from jugplan.model.options import AtMostOne, SatSolver

pytestmark = pytest.mark.slow

each_solver = pytest.mark.parametrize("solver", get_args(SatSolver))
PUZZLE = Puzzle([17, 19], Goal(target=18))


@each_solver
def test_assumptions_hold_for_one_solve_only(solver):
    builder = SatBuilder(Options(sat_solver=solver))
    a, b, unused = builder.boolean(), builder.boolean(), builder.boolean()
    builder.clause([a, b])
    assert builder.solve([-a, -b]) is False
    assert builder.solve([-a]) is True
    assert (builder.holds(a), builder.holds(-a), builder.holds(b)) == (False, True, True)
    assert builder.holds(unused) != builder.holds(-unused)
    builder.clause([-b])
    assert builder.solve([-a]) is False
    assert builder.solve([unused]) is True
    assert builder.holds(unused)
    builder.clause([])
    assert [builder.solve(), builder.solve([a], conflicts=10)] == [False, False]


@each_solver
def test_a_spent_budget_is_undecided_and_does_not_outlast_its_solve(solver):
    builder = SatBuilder(Options(sat_solver=solver, at_most_one="pairwise"))
    pigeons = [builder.one_hot(7) for _ in range(8)]
    for hole in zip(*pigeons, strict=True):
        builder.at_most(hole, 1)
    assert [builder.solve(conflicts=budget) for budget in (0, 5, None)] == [None, None, False]
    assert builder.conflicts > 5 or solver == "kissat404"  # It keeps no count.


@each_solver
@pytest.mark.parametrize("strategy", ["linear", "interleaved"])
def test_every_solver_finds_the_optimum(solver, strategy):
    options = {"encoding": "sat-binary", "sat_solver": solver, "strategy": strategy}
    assert cost(PUZZLE, **options) == cost(PUZZLE, bounds=False, **options) == 34
    for puzzle in random_puzzles(3, 15, rules=True, jugs=(2, 3)):
        best = optimum(puzzle)
        assert cost(puzzle, bounds=False, max_moves=(best or 0) + 3, **options) == best, puzzle


@pytest.mark.parametrize("method", get_args(AtMostOne))
def test_at_most_allows_exactly_the_right_assignments(method):
    for size, count in product(range(8), range(5)):
        builder = SatBuilder(Options(at_most_one=method, sat_solver="minisat22"))
        literals = [builder.boolean() * (-1) ** at for at in range(size)]
        builder.at_most(literals, count)
        for signs in product([1, -1], repeat=size):
            assumptions = [sign * literal for sign, literal in zip(signs, literals, strict=True)]
            assert builder.solve(assumptions) == (signs.count(1) <= count), (size, count, signs)


def test_the_at_most_one_encoding_shapes_the_formula_but_not_the_answer():
    puzzle, sizes = Puzzle([4, 9], Goal(target=6)), {}
    for method in get_args(AtMostOne):
        last = attempts(puzzle, encoding="sat-direct", bounds=False, at_most_one=method)[-1]
        assert (last.horizon, last.outcome) == (8, "plan")
        sizes[method] = last.variables, last.constraints
    assert all(sizes[a] != sizes[b] for a, b in combinations(["pairwise", "seqcounter", "bitwise", "totalizer"], 2))


def test_a_large_count_stays_compact():
    builder = SatBuilder(Options(at_most_one="pairwise"))
    literals = [builder.boolean() for _ in range(1000)]
    builder.at_most(literals, 400)
    assert builder.size()[1] < 100_000  # A counter would take 480,000.
    assert [builder.solve(literals[-count:]) for count in (400, 401)] == [True, False]


def test_a_vast_pairwise_choice_is_refused():
    with pytest.raises(TooLarge, match="use seqcounter"):
        SatBuilder(Options(at_most_one="pairwise")).one_hot(50_000)


def test_preferences_are_followed_in_order_but_change_no_answer():
    builder = SatBuilder(Options())
    a, b, c, x, y = (builder.boolean() for _ in range(5))
    builder.at_most([a, b], 1)
    for signs in product([1, -1], repeat=2):  # c is impossible, which propagation alone does not show.
        builder.clause([-c, signs[0] * x, signs[1] * y])
    builder.prefer([b, a])
    assert builder.solve()
    assert builder.holds(b)
    builder.prefer([c])
    assert [builder.solve([a]), builder.solve([c])] == [True, False]


@pytest.mark.parametrize("solver", ["cadical195", "minisat22"])
def test_a_seed_changes_the_search_and_repeats(solver):
    def conflicts(seed):
        tries = attempts(PUZZLE, encoding="sat-binary", bounds=False, sat_solver=solver, seed=seed)
        return tuple(attempt.conflicts for attempt in tries)

    assert conflicts(1) == conflicts(1)
    assert len({conflicts(seed) for seed in range(3)}) == 3


@pytest.mark.parametrize(
    ("flag", "name", "advice"),
    [
        ("--sat-solver", "lingeling", "choose from cadical153"),
        ("--sat-solver", "kissat", "did you mean 'kissat404'"),
        ("--at-most-one", "native", "at_most_one: unknown value"),
    ],
)
def test_a_wrong_name_is_refused_even_if_arithmetic_settles_the_puzzle(flag, name, advice):
    done = run("solve", 4, 6, "--target", 3, flag, name)
    assert (done.returncode, done.stdout) == (2, "")
    assert advice in done.stderr


def test_the_flags_reach_the_solver():
    flags = ["--encoding", "sat-order", "--sat-solver", "kissat404", "--at-most-one", "ladder", "--no-bounds"]
    [result] = json_lines(run("solve", 4, 9, "--target", 6, *flags, "--json").stdout)
    assert (result["cost"], result["found_by"], result["cross_check"]) == (8, "sat-order", "agreed")


def test_no_solver_library_is_imported_until_an_encoding_is_used():
    script = (
        "import sys; from jugplan.plugins.catalogue import list_encodings; list_encodings();"
        "print(sorted({'pysat', 'ortools'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True).stdout == "[]\n"

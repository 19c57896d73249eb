"""Which engines run, given what is known and how long it has taken. Each test pins one branch from both sides."""

from collections import defaultdict
from dataclasses import replace
from unittest.mock import Mock

import pytest

from jugplan import Goal, Options, Puzzle
from jugplan.arithmetic.evidence import NoExtremeJug
from jugplan.engines.engine import HEAD_START, Engine
from jugplan.engines.search import AUTO_STATES, Search, claims
from jugplan.engines.solver import BRIEF_GO, FIRST_GO
from jugplan.engines.table import ENGINES
from jugplan.model.events import LowerBound, PlanFound, Solvable, Stopped, Unsolvable, Working
from jugplan.portfolio.scheduling import GRACE, Clocks, engines_to_run
from jugplan.portfolio.solve import _Team
from jugplan.portfolio.state import SolveState
from jugplan.reference.replay import verified_cost
from jugplan.reference.search import best_plan

FOUR_NINE = Puzzle([4, 9], Goal(target=6))
DRAWN = replace(FOUR_NINE, minimize="drawn")
ALL = "solver counting regression search"


def known(*answered, puzzle=FOUR_NINE, said=(), **options):
    """The state after these engines have each given the whole answer, and others have said something less."""
    state, plan = SolveState(puzzle.task, Options(**options)), best_plan(puzzle.task)
    for engine in answered:
        for claim in claims(puzzle.task, verified_cost(puzzle.task, plan), plan, Search(by=engine)):
            state.record(engine, claim)
    for engine, event in said:
        state.record(engine, event)
    return state


def chosen(state, available=ALL, running="", waited=HEAD_START, worked=0.0):
    engines = [ENGINES[name] for name in available.split()]
    clocks = Clocks(waited, waited, defaultdict(float, solver=worked))
    return " ".join(filter(engines_to_run(state, engines, set(running.split()), clocks).__contains__, ENGINES))


def bound(engine, moves, cost=None):
    return engine, LowerBound(moves, Search(by=engine), cost)


def shortest_by(engine, puzzle=FOUR_NINE):
    return engine, PlanFound(best_plan(replace(puzzle, minimize="moves").task), engine)


# The scheduler itself


def test_an_engine_starts_after_its_delay():
    assert chosen(known(), waited=0) == "solver search"
    assert chosen(known(), "solver regression", waited=0) == "solver"
    assert chosen(known()) == "solver counting search"


def test_a_delay_is_skipped_if_nothing_else_would_run():
    assert chosen(known(), "counting regression", waited=0) == "counting"


def test_an_engine_starts_when_the_one_that_it_follows_has_ended_or_answered():
    assert chosen(known(), "solver regression search") == "solver regression search"
    engines = [Engine(name="next", family="reference", supports=None, follows="counting"), ENGINES["counting"]]
    assert engines_to_run(known(), engines, set(), Clocks(1)) == {"counting"}
    assert engines_to_run(known("counting"), engines, set(), Clocks(1)) == {"next"}


def test_after_the_answer_a_delay_starts_again_but_not_for_an_engine_that_is_running():
    engines, clocks = [ENGINES["solver"], ENGINES["counting"]], Clocks(since_start=99)
    assert engines_to_run(known("search"), engines, set(), clocks) == {"solver"}
    assert engines_to_run(known("search"), engines, {"counting"}, clocks) == {"solver", "counting"}


def test_after_the_answer_only_a_second_proof_or_the_solvers_plan_is_waited_for():
    assert chosen(known("search")) == "solver counting"
    assert chosen(known("solver")) == "search"
    assert chosen(known("regression", "search")) == "solver"
    assert chosen(known("solver", "search")) == ""


def test_the_grace_ends_unless_the_cross_check_is_full():
    assert chosen(known("solver"), waited=0.9 * GRACE) == "search"
    assert chosen(known("solver"), waited=GRACE) == ""
    assert chosen(known("solver", cross_check="full"), waited=99) == "search"
    assert chosen(known(), waited=99, worked=99) == "solver counting search"


def test_loading_counts_against_neither_the_grace_nor_an_engines_own_time():
    clocks = Clocks()
    clocks.advance(1, False, {"solver"}, set())
    clocks.advance(10, True, {"solver", "search"}, {"solver"})
    clocks.advance(100, True, {"solver"}, {"an engine that was stopped while it loaded"})
    assert clocks == Clocks(111, 100, {"solver": 101, "search": 10})


def test_the_solver_is_waited_for_however_long_it_takes_to_load(monkeypatch):
    clock, state = Mock(), known("search")
    clock.monotonic.return_value = 0
    monkeypatch.setattr("jugplan.portfolio.solve.time", clock)
    team = _Team([ENGINES["solver"]], state, Mock(), state.options.budget())

    def goes_on_after(seconds, event):
        clock.monotonic.return_value += seconds
        team.note("solver" if event else "", event)
        return team.reschedule()

    assert team.reschedule()
    assert goes_on_after(20, None)
    assert goes_on_after(20, Working(loading=True))
    assert goes_on_after(20, Working())
    assert goes_on_after(FIRST_GO / 2, None)
    assert not goes_on_after(FIRST_GO / 2, None)


def test_an_engine_that_has_ended_is_not_started_again():
    state, runner = known(), Mock()
    team = _Team([ENGINES["solver"]], state, runner, state.options.budget())
    assert team.reschedule()
    team.note("solver", Stopped())
    assert not team.reschedule()
    assert runner.start.call_count == 1


# The solver's own rules


def allowed_seconds(state):
    """How long the solver may work before it is stopped, or None if it never is."""
    times = [0, BRIEF_GO, FIRST_GO / 3, FIRST_GO]
    return next((worked for worked in times if not chosen(state, "solver", worked=worked)), None)


@pytest.mark.parametrize(
    ("state", "seconds"),
    [
        (known("search"), FIRST_GO),
        (known("search", cross_check="full"), None),
        (known("search", encoding="cpsat"), None),
        (known("search", said=[shortest_by("solver")]), BRIEF_GO),
        (known("counting", said=[bound("solver", 8)], cross_check="full"), FIRST_GO),
        (known("counting", said=[bound("solver", 7)]), FIRST_GO / 3),
        (known("counting"), BRIEF_GO),
        (known("search", max_moves=7), 0),
        (known("search", max_moves=7, bounds=False), BRIEF_GO),
        (known("counting", max_moves=7, bounds=False), 0),
        (known("search", puzzle=Puzzle([2001, 2002], Goal(target=1000))), 0),
    ],
)
def test_the_solvers_time_on_a_known_answer(state, seconds):
    assert allowed_seconds(state) == seconds


@pytest.mark.parametrize(("capacities", "target", "seconds"), [([3, 5], 4, FIRST_GO), ([7, 11], 9, 0)])
def test_the_solver_tries_every_path_only_for_a_short_plan(capacities, target, seconds):
    puzzle = Puzzle(capacities, Goal(target=target), minimize="drawn", forbid=[[1, 1]])
    dearer = ("solver", PlanFound((puzzle.moves[0], puzzle.moves[2], *best_plan(puzzle.task)), "cpsat"))
    assert allowed_seconds(known("search", puzzle=puzzle, said=[dearer])) == seconds
    assert allowed_seconds(known("search", puzzle=puzzle)) == FIRST_GO


def test_a_solver_whose_bound_on_a_cost_is_too_weak_leaves_the_core_to_the_search():
    passed = [shortest_by("solver"), bound("search", 0, cost=5)]
    both = "solver search"
    assert chosen(known(puzzle=DRAWN, said=passed), both, worked=FIRST_GO) == "search"
    assert chosen(known(puzzle=DRAWN, said=passed), both, worked=FIRST_GO / 2) == both
    assert chosen(known(puzzle=DRAWN, said=passed), "solver", worked=FIRST_GO) == "solver"
    assert chosen(known(puzzle=DRAWN, said=passed, encoding="cpsat"), both, worked=FIRST_GO) == both
    assert chosen(known(puzzle=DRAWN, said=passed[:1]), both, worked=FIRST_GO) == both
    assert chosen(known(said=[shortest_by("solver"), bound("search", 5)]), both, worked=FIRST_GO) == both


# Counting's and regression's own rules


@pytest.mark.parametrize("engine", ["counting", "regression"])
def test_with_a_named_encoding_the_others_run_only_until_a_plan_is_known(engine):
    assert chosen(known(encoding="cpsat"), engine) == engine
    assert chosen(known(said=[shortest_by("search")]), engine) == engine
    assert chosen(known("search", encoding="cpsat"), engine) == ""
    assert chosen(known("search", encoding="cpsat", max_moves=7), engine) == engine


def test_counting_gives_the_length_of_a_plan_that_is_too_long():
    too_long = [("arithmetic", Solvable(Search())), bound("solver", 6)]
    assert chosen(known(said=too_long, max_moves=5), "counting regression") == "counting"
    assert chosen(known(said=too_long, max_moves=5), "regression") == ""
    assert chosen(known(said=[("solver", Unsolvable(NoExtremeJug()))]), "counting") == ""


def test_for_other_costs_regression_only_looks_for_a_first_plan_or_one_that_saves_water():
    poured = replace(FOUR_NINE, minimize="poured")
    assert chosen(known(puzzle=poured), "regression") == "regression"
    assert chosen(known(puzzle=poured, said=[shortest_by("solver")]), "regression") == ""
    assert chosen(known(puzzle=DRAWN, said=[shortest_by("solver")]), "regression") == "regression"
    assert chosen(known("search", puzzle=DRAWN), "regression") == ""


# The search's own rules

LARGE = ("search", Working(states=AUTO_STATES))


def test_after_an_invariant_only_a_full_cross_check_starts_a_worker():
    no_plan = [("arithmetic", Unsolvable(NoExtremeJug()))]
    assert chosen(known(said=no_plan)) == ""
    assert chosen(known(said=no_plan, cross_check="full")) == "search"


def test_after_the_answer_a_large_search_goes_on_only_beside_another_engine():
    state = known("counting", said=[LARGE])
    assert chosen(state, running="solver search") == "solver search"
    assert chosen(state, "counting search", running="counting search") == ""
    assert chosen(state, running="solver regression") == "solver"


def test_a_search_by_cost_is_large_by_the_moves_that_it_has_tried():
    for states, wanted in [(60_000, "search"), (70_000, "")]:
        assert chosen(known("solver", puzzle=DRAWN, said=[("search", Working(states=states))]), "search") == wanted
    assert chosen(known("solver", said=[("search", Working(states=70_000))]), "search") == "search"


def test_a_large_search_that_is_behind_regression_stops_until_regression_gives_up():
    both, ahead = "regression search", bound("regression", 5)
    assert chosen(known(said=[LARGE, ahead]), both, both) == "regression"
    assert chosen(known(said=[LARGE, ahead]), "search") == "search"
    assert chosen(known(said=[ahead]), both, both) == both
    assert chosen(known(said=[LARGE, ahead, bound("search", 5)]), both, both) == both
    assert chosen(known(puzzle=DRAWN, said=[LARGE, ahead]), both, both) == both


def test_when_a_named_encoding_gives_up_the_search_goes_on_only_if_there_may_be_no_plan():
    solvable = [("arithmetic", Solvable(Search()))]
    assert chosen(known(said=solvable, encoding="cpsat"), "search") == ""
    assert chosen(known(said=solvable, encoding="cpsat"), "solver search") == "solver search"
    assert chosen(known(encoding="cpsat"), "search") == "search"
    assert chosen(known(said=solvable), "search") == "search"

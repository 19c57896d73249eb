"""Which engines run, given what is known and how long it has taken."""

from jugplan import Goal, Options, Puzzle
from jugplan.arithmetic.evidence import NoExtremeJug
from jugplan.engines.search import Search, claims
from jugplan.model.events import LowerBound, PlanFound, Unsolvable, Working
from jugplan.portfolio.scheduling import AUTO_STATES, FIRST_GO, HEAD_START, Waited, engines_to_run
from jugplan.portfolio.state import SolveState
from jugplan.reference.search import best_plan

TASK = Puzzle([4, 9], Goal(target=6)).task
ALL = {"solver", "counting", "regression", "search"}
SLOW = Waited(HEAD_START, 0, HEAD_START)


def answered_by(*engines, **options):
    state = SolveState(TASK, Options(**options))
    for engine in engines:
        for claim in claims(TASK, 8, best_plan(TASK), Search(by=engine)):
            state.record(engine, claim)
    return state


def test_counting_joins_a_slow_solver_and_regression_follows_it():
    assert engines_to_run(answered_by(), ALL, [], Waited()) == {"solver", "search"}
    assert engines_to_run(answered_by(), ALL, [], SLOW) == {"solver", "counting", "search"}
    assert engines_to_run(answered_by(), ALL - {"counting"}, [], SLOW) == {"solver", "regression", "search"}
    assert engines_to_run(answered_by(), {"counting", "regression"}, [], Waited()) == {"counting"}


def test_the_solver_gets_its_first_go_at_a_known_answer_and_loading_does_not_count():
    assert engines_to_run(answered_by("search"), ALL, [], Waited(3, 3, 0)) == {"solver"}
    assert engines_to_run(answered_by("search"), ALL, [], Waited(1, 1, FIRST_GO)) == {"counting"}
    assert engines_to_run(answered_by("search", "counting"), ALL, [], Waited(1, 1, FIRST_GO)) == set()
    assert engines_to_run(answered_by("search", "solver"), ALL, [], Waited()) == set()


def test_with_a_named_encoding_only_the_solver_is_waited_for():
    assert engines_to_run(answered_by("search", encoding="cpsat"), ALL, [], Waited(99, 0, 99)) == {"solver"}


def test_too_long_gets_a_second_proof_with_a_named_encoding_too():
    assert engines_to_run(answered_by("search", encoding="cpsat", max_moves=7), ALL, [], Waited()) == {"counting"}


def test_after_an_invariant_only_a_full_cross_check_starts_a_worker():
    for mode, wanted in [("auto", set()), ("full", {"search"})]:
        state = answered_by(cross_check=mode)
        state.record("arithmetic", Unsolvable(NoExtremeJug()))
        assert engines_to_run(state, ALL, [], Waited()) == wanted


def test_a_large_search_that_is_behind_regression_stops_until_regression_gives_up():
    state, running = answered_by(), ALL - {"counting"}
    state.record("search", Working(states=AUTO_STATES))
    state.record("regression", LowerBound(5, Search(by="regression")))
    assert engines_to_run(state, running, running, SLOW) == {"solver", "regression"}
    assert engines_to_run(state, {"solver", "search"}, {"solver"}, SLOW) == {"solver", "search"}


def test_a_solver_that_the_search_has_passed_on_a_cost_is_stopped_until_the_search_ends():
    task = Puzzle([3, 5], Goal(target=4), minimize="drawn").task
    state, late = SolveState(task, Options()), Waited(since_start=2, solver_work=2)
    state.record("solver", PlanFound(best_plan(Puzzle([3, 5], Goal(target=4)).task), "cpsat"))
    assert "solver" in engines_to_run(state, ["solver", "search"], ["solver", "search"], late)
    state.record("search", LowerBound(0, Search(), cost=5))
    assert engines_to_run(state, ["solver", "search"], ["solver", "search"], late) == {"search"}
    assert engines_to_run(state, ["solver"], [], late) == {"solver"}

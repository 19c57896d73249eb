"""A result says who really proved what."""

from unittest.mock import patch

import in_process
from in_process import run
from support import ROOT, json_lines

import jugplan
from jugplan import Goal, Move, Options, Puzzle
from jugplan.display.terminal import summary_lines
from jugplan.engines.engine import Engine
from jugplan.engines.search import Search, claims
from jugplan.engines.table import ENGINES
from jugplan.model.events import LowerBound, PlanFound
from jugplan.portfolio.state import SolveState
from jugplan.reference.search import best_plan

FOUR_NINE = Puzzle([4, 9], Goal(target=6))


def test_a_plan_that_only_dijkstra_proves_cheapest_is_not_agreed():
    result = jugplan.solve(Puzzle([47, 53], Goal(target=50), minimize="moved"))
    assert (result.status, result.cross_check, result.proved_by) == ("optimal", "unfinished", ("reference",))


def test_a_full_cross_check_waits_for_the_solvers_proof_too():
    result = jugplan.solve(Puzzle([3, 5], Goal(target=4), minimize="poured"), cross_check="full")
    assert (result.cross_check, result.evidence.by) == ("agreed", "cpsat")


def test_the_side_that_did_not_finish_is_named():
    puzzle = Puzzle([47, 53], Goal(target=50), minimize="moved")
    for options, missing in [(Options(encoding="cpsat"), "the solver"), (Options(), "the solver")]:
        assert f"{missing} did not finish" in "\n".join(summary_lines(puzzle, jugplan.solve(puzzle, options)))
    wide = Puzzle([3955, 6308, 6488, 7081, 8087, 9029], Goal(target=8338))
    assert "BFS did not finish" in "\n".join(summary_lines(wide, jugplan.solve(wide)))


def test_closest_credits_no_encoding_that_did_not_run():
    flags = ["--closest", "--within", 0, "--side", "above", "--ban", "pour 0 1", "--encoding", "sat-binary", "--json"]
    for mode, provers, check in [("off", {"counting", "regression", "cpsat"}, "off"), ("auto", {"bfs"}, "unfinished")]:
        [line] = json_lines(run("solve", 4, 9, "--target", 6, *flags, "--cross-check", mode).stdout)
        assert (line["status"], line["cross_check"]) == ("unsolvable", check)
        assert line["found_by"] in provers


def test_check_says_that_only_the_search_ran():
    best = jugplan.check(FOUR_NINE, "fill 1").best
    assert (best.found_by, best.cross_check) == ("bfs", "unfinished")


def test_an_encoding_is_credited_only_with_the_horizons_that_it_refuted():
    result = in_process.result(Puzzle([4, 9], Goal(target=6), ban=["fill 1"]), encoding="sat-binary")
    plain = [attempt for attempt in result.attempts if not (attempt.guided or attempt.counts_only)]
    refuted = [attempt.horizon for attempt in plain if attempt.outcome == "refuted"]
    assert result.cost == 16
    assert refuted == list(range(8, 16))
    assert result.proof.startswith(
        "sat-binary showed that no plan has from 8 to 15 moves, and CP-SAT's operator counts"
    )


def test_no_water_poured_is_not_explained_by_the_levels():
    result = jugplan.solve(Puzzle([3, 5], Goal(target=5), minimize="poured"), cross_check="full")
    assert (result.cost, result.proof) == (0, "a cost cannot be less than 0")


def test_a_solver_that_starts_only_to_load_a_plugin_does_not_call_an_impossible_goal_solvable():
    # No move leaves both jugs partly full. The search needs a worker for this many states, so the solver gets to speak.
    puzzle, plugin = Puzzle([50021, 20011], Goal(levels=[1, 1])), f"{ROOT}/examples/my_encoding.py:MyEncoding"
    result = jugplan.solve(puzzle, encoding=plugin, cross_check="full")
    assert (result.status, result.cross_check) == ("unsolvable", "agreed")


def test_a_new_engine_needs_only_its_row():
    def guess(task, options, budget):
        yield PlanFound(best_plan(task), "guesser")

    engine = Engine(name="guesser", family="solver", supports=lambda task, options: True, quick_run=guess)
    with patch.dict(ENGINES, {"guesser": engine, **ENGINES}, clear=True):
        result = jugplan.solve(FOUR_NINE, cross_check="full")
    assert (result.status, result.found_by, result.cross_check) == ("optimal", "guesser", "agreed")


def test_the_least_water_within_a_limit_on_moves_is_never_called_optimal():
    answer = jugplan.closest(Puzzle([3, 5], Goal(target=4), minimize="drawn"), within=6)
    assert jugplan.solve(answer.puzzle).cost == 9
    claim, proof, *_ = summary_lines(answer.puzzle, answer.result)
    assert claim.startswith("Best within 6 moves: draws 10 units of water, in 6 moves")
    assert proof.startswith("No cheaper plan exists within 6 moves: ")
    assert ">Best within 6 moves: " in jugplan.plan_page(answer.puzzle, answer.result)


def test_a_search_that_finished_is_not_blamed_when_a_named_encoding_has_yet_to_find_its_plan():
    state, best = SolveState(FOUR_NINE.task, Options(encoding="sat-binary")), best_plan(FOUR_NINE.task)
    for claim in claims(state.task, len(best), best, Search()):
        state.record("search", claim)
    state.record("solver", LowerBound(len(best), Search(by="sat-binary")))
    state.record("solver", PlanFound((Move.fill(0), Move.empty(0), *best), "sat-binary"))
    assert "Cross-check: the solver did not finish" in " ".join(summary_lines(FOUR_NINE, state.result()))


def test_a_side_that_was_never_asked_is_not_said_to_have_run_out_of_time():
    answer = jugplan.closest(FOUR_NINE, within=0, side="above")
    assert "Cross-check: the solver was not asked." in summary_lines(answer.puzzle, answer.result)


def test_an_encoding_that_refuted_nothing_is_said_to_have_only_ordered_the_moves():
    for options, only_ordered in [
        ({"encoding": "sat-direct"}, True),
        ({"encoding": "sat-direct", "bounds": False}, False),
        ({"encoding": "cpsat"}, False),
    ]:
        text = " ".join(summary_lines(FOUR_NINE, in_process.result(FOUR_NINE, **options)))
        assert ("sat-direct only put the counted moves in order. With --no-bounds" in text) == only_ordered
        assert ("CP-SAT's operator counts showed" in text) == options.get("bounds", True)


def test_a_lower_bound_comes_with_its_reason():
    flags = ["solve", 3, 5, "--target", 4, "--max-moves", 5]
    [line] = json_lines(run(*flags, "--json").stdout)
    assert (line["status"], line["lower_bound"]) == ("too_long", 6)
    assert "4 = 2×5 − 2×3 is the cheapest way" in line["proof"]
    assert f"Any plan needs at least 6 moves: {line['proof']}." in run(*flags).stdout
    unknown = in_process.result(FOUR_NINE, max_moves=3, bounds=False)
    assert "needs at least 4 moves: cpsat showed that no plan has 3" in " ".join(summary_lines(FOUR_NINE, unknown))

"""Prices, rates and wasted water in every question but plain `solve`."""

from dataclasses import replace
from decimal import Decimal
from html import unescape

import pytest
from support import ROOT, json_lines, optimum, random_puzzles

import jugplan
from jugplan import Goal, Options, Puzzle
from jugplan.cli import main
from jugplan.display.rules_in_words import charge_lines
from jugplan.display.words import free_move_lines
from jugplan.formats.files import read_puzzle
from jugplan.questions import explore

PRICED = ROOT / "examples/puzzles/priced.toml"
PUBLISHED = read_puzzle(str(PRICED))[1]
HALVES = Puzzle([1.5, 2.5], Goal(target=2), prices={"fill *": 0.1}, rates={"fill 1": 1, "empty 0": 0.25})
"""Filling the small jug three times costs 0.3. The shortest plan fills the large one twice, and costs 5.575."""
SHORTEST = "fill 1, pour 1 0, empty 0, pour 1 0, fill 1, pour 1 0"
FREE = "Free, because no price or rate matches: empty 1 and every pour."


def test_plans_come_by_length_with_their_costs():
    listed = [(len(each.plan), each.cost) for each in jugplan.plans(HALVES, count=1)]
    assert listed == [(6, Decimal("5.575"))]
    assert [(len(each.plan), each.cost) for each in jugplan.plans(HALVES, optimal=True)] == [(8, Decimal("0.3"))]


def test_check_measures_a_plan_in_the_unit_of_the_prices():
    check = jugplan.check(HALVES, SHORTEST)
    assert (check.cost, check.optimum, check.excess) == (Decimal("5.575"), Decimal("0.3"), Decimal("5.275"))
    assert f"It costs 5.575, in 6 moves.\nThe optimum is 0.3. This plan is 5.275 above the optimum.\n{FREE}" in str(
        check
    )


def test_check_says_what_an_unfinished_plan_has_cost():
    assert "The plan has spent 2.6 so far." in str(jugplan.check(HALVES, "fill 1"))
    wasteful = jugplan.check(Puzzle([3, 5], Goal(target=4), minimize="wasted"), "fill 1, empty 1")
    assert "The plan has wasted 5 units of water so far." in str(wasteful)
    assert (wasteful.optimum, wasteful.excess, "Free" in str(wasteful)) == (3, 5, False)


@pytest.mark.parametrize(("opening", "correct"), [("7 28", True), ("7 22", True), ("7 26", False)])
def test_a_judges_opening_line_may_give_the_cost_or_the_water_moved(opening, correct):
    plan = "fill 1, pour 1 0, empty 0, pour 1 0, fill 1, pour 1 0, empty 0".replace(", ", "\n")
    assert jugplan.check(PUBLISHED, f"{opening}\n{plan}").correct is correct


@pytest.mark.parametrize(("within", "amount", "cost"), [(None, 2, "0.3"), (6, 2, "5.575"), (1, 2.5, "2.6")])
def test_closest(within, amount, cost):
    answer = jugplan.closest(replace(HALVES, goal=Goal(target=2.01)), within=within)
    assert (answer.amount, answer.result.cost, answer.result.status) == (amount, Decimal(cost), "optimal")


def test_solve_the_page_and_the_notebook_name_the_free_moves(tmp_path, capsys):
    flags = [
        "--price",
        "fill *=0.1",
        "--rate",
        "fill 1=1",
        "--rate",
        "empty 0=0.25",
        "--html",
        str(tmp_path / "a.html"),
    ]
    assert main(["solve", "1.5", "2.5", "--target", "2", "--verbose", "--cross-check", "full", *flags]) == 0
    out = capsys.readouterr().out
    assert "Optimal: costs 0.3, in 8 moves" in out
    assert FREE in out
    lines = [
        "Filling jug 0 costs 0.1.",
        "Filling jug 1 costs 0.1 plus 1 for each unit of water.",
        "Emptying jug 0 costs 0.25 for each unit of water.",
        "Emptying jug 1 or pouring costs nothing.",
    ]
    assert list(charge_lines(HALVES)) == lines
    for shown in ((tmp_path / "a.html").read_text(), HALVES._repr_html_()):
        assert [line for line in lines if line not in unescape(shown)] == []


def test_a_move_that_is_priced_at_zero_or_not_allowed_is_not_called_unmatched():
    puzzle = Puzzle([3, 5], drain=False, prices={"fill *": 0}, rates={"pour * *": 2})
    assert list(free_move_lines(puzzle)) == []
    assert list(charge_lines(puzzle)) == ["Pouring costs 2 for each unit of water.", "Filling costs nothing."]


def test_bench_runs_a_priced_puzzle(tmp_path):
    jugplan.bench(PRICED, tmp_path, Options(time_limit=30), encodings=["cpsat"])
    [run] = json_lines((tmp_path / "runs.jsonl").read_text())
    assert (run["outcome"], run["cost"]) == ("solved", 27)


@pytest.mark.parametrize(
    "objective", [{}, {"minimize": "wasted"}, {"prices": {"fill 0": 2.5, "*": 0}, "rates": {"empty *": 0.3}}]
)
def test_explore_gives_the_optimum_of_every_amount_and_total(objective):
    for drawn in random_puzzles(7, 25, rules=True, largest=6):
        puzzle = replace(drawn, **objective)
        found = jugplan.explore(puzzle, totals=True)
        assert (found.amounts, found.by_layer) == (jugplan.explore(drawn).amounts, jugplan.explore(drawn).by_layer)
        for amount in range(sum(puzzle.capacities) + 1):
            assert found.totals.get(amount) == optimum(replace(drawn, goal=Goal(total=amount)))
            for costs, goal in ((found.costs, Goal(target=amount)), (found.total_costs, Goal(total=amount))):
                best = optimum(replace(puzzle, goal=goal))
                assert costs.get(amount) == (best and puzzle.task.objective.amount(best))


def test_the_hardest_total_of_three_and_five(capsys):
    assert main(["explore", "3", "5", "--totals"]) == 0
    assert "Hardest amount: 4, in 6 moves.\nHardest total: 4, in 7 moves." in capsys.readouterr().out
    assert jugplan.explore(PUBLISHED).totals is None


def test_costs_are_shown_as_text_and_in_a_notebook():
    found = jugplan.explore(HALVES)
    assert " cost  amounts\n    0  0\n  0.1  1.5\n  0.2  0.5, 2.5\n  0.3  2\n0.325  1\n" in str(found)
    assert "0.5 and 2.5" in found._repr_html_()


def test_the_costs_of_a_partial_answer_are_exact():
    puzzle = Puzzle([4, 9, 7], minimize="drawn")
    whole, part = jugplan.explore(puzzle, totals=True), jugplan.explore(puzzle, max_states=200, totals=True)
    assert 1 < len(part.costs) < len(whole.costs)
    assert part.costs.items() <= whole.costs.items()
    assert part.total_costs.items() <= whole.total_costs.items()


def test_an_answer_is_partial_if_time_runs_out_in_the_search_by_cost(monkeypatch):
    layers = explore._layers

    def use_up_the_time(*arguments):
        found = layers(*arguments)
        monkeypatch.setattr(explore, "_SECONDS_PER_STATE", 1000)
        return found

    monkeypatch.setattr(explore, "_layers", use_up_the_time)
    found = jugplan.explore(PUBLISHED)
    assert (found.complete, found.states, found.costs) == (False, 16, {0: 0})
    assert "no more costs can be found" in found.reason

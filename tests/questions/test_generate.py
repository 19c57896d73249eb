"""`generate`: the request is honoured, and the key is right."""

import json
import math
from decimal import Decimal
from itertools import islice, permutations

import pytest
from in_process import run
from support import GOAL_KINDS, ROOT, WRITTEN_RULES, at_least, json_lines, optimum

import jugplan
from jugplan import Disagreement, InputError
from jugplan.cli import main
from jugplan.formats.puzzles import puzzle_from
from jugplan.model.errors import LimitReached
from jugplan.questions.generate import generate
from jugplan.questions.sampling import Request
from jugplan.reference.replay import BadPlan, verified_cost
from jugplan.reference.search import best_first, plan_to
from jugplan.runtime.runner import stream

pytestmark = pytest.mark.slow

RULES = {
    "classic": {},
    "sealed": {"tap": False, "ban": ["empty 2"]},
    "mixed": {"ban": ["fill 0"], "forbidden": 2, "start": "random"},
    "water": {"minimize": "poured", "drain": False},
}


@pytest.mark.parametrize("kind", GOAL_KINDS)
@pytest.mark.parametrize("rules", RULES)
def test_the_request_is_honoured_and_the_key_is_right(kind, rules):
    request = Request(count=20, capacity=(3, 12), goal=kind, optimum=(3, 7), unsolvable=0.25, **RULES[rules])
    made = list(generate(request))
    assert len({item.puzzle for item in made}) == len({item.id for item in made}) == 20
    assert sum(item.optimum == "unsolvable" for item in made) == 5
    for item in made:
        puzzle = item.puzzle
        assert [3 <= capacity <= 12 for capacity in puzzle.capacities] == [True] * 3
        assert getattr(puzzle.goal, kind) is not None
        assert (puzzle.tap, puzzle.drain, puzzle.minimize) == (request.tap, request.drain, request.minimize)
        assert list(puzzle.ban) == list(request.ban)
        assert len(puzzle.forbid) <= request.forbidden
        if item.optimum == "unsolvable":
            assert (item.plan, optimum(puzzle)) == (None, None)
        else:
            assert 3 <= item.optimum == optimum(puzzle) == verified_cost(puzzle.task, item.plan) <= 7
    assert any(item.puzzle.forbid for item in made) == bool(request.forbidden)


def test_prices_and_the_optimum_are_in_the_users_unit(capsys):
    assert main(["generate", "--price", "*=0.3", "--rate", "empty *=0.01", "--optimum", "2..4"]) == 0
    lines = [json.loads(line, parse_float=Decimal) for line in capsys.readouterr().out.splitlines()]
    assert any(line["optimum"] % 1 for line in lines)
    for line in lines:
        assert 2 <= line["optimum"] == Decimal(optimum(puzzle_from(line["puzzle"]))) / 100 <= 4


def test_water_wasted():
    for made in at_least(5, generate(Request(count=5, jugs=2, minimize="wasted", optimum=(5, 40)))):
        assert (made.puzzle.minimize, 5 <= made.optimum == optimum(made.puzzle) <= 40) == ("wasted", True)


def test_the_number_of_jugs_is_drawn(capsys):
    assert main(["generate", "--count", "30", "--jugs", "2..4", "--capacity", "2..9", "--start", "full"]) == 0
    assert {len(line["puzzle"]["capacities"]) for line in json_lines(capsys.readouterr().out)} == {2, 3, 4}


def test_ids_differ_between_requests_but_not_with_the_time_limit():
    changes = [{}, {"count": 2}, {"jugs": (3, 4)}, {"capacity": (2, 9)}, {"optimum": (2, 9)}, {"unsolvable": 0.1}]
    changes += [{"start": "full"}, {"drain": False}, {"ban": ["fill 0"]}, {"forbidden": 1}, {"target_in": [0]}]
    changes += [{"minimize": "drawn"}, {"prices": {"*": 1}}, {"prices": {"*": 2}}, {"rates": {"*": 1}}]
    changes += [{"rule": {"set a": {"then": {"a": level}}}} for level in (1, 2)] + [{"distinct_plans": True}]
    ids = [next(generate(Request(**change))).id for change in changes]
    assert len(set(ids)) == len(ids)
    assert next(generate(Request(time_limit=99, jugs=(3, 3), unsolvable=0))).id == ids[0]


def test_a_thousand_puzzles():
    lines = json_lines(run("generate", "--count", 1000, "--seed", 5).stdout)
    assert len({str(line["puzzle"]) for line in lines}) == 1000
    assert all(line["proved_by"] == ["search", "counting"] and len(line["plan"]) == line["optimum"] for line in lines)


def test_the_seed_decides_and_the_solver_agrees(tmp_path):
    flags = ["generate", "--count", 12, "--capacity", "2-9", "--optimum", "2..6", "--unsolvable", 0.25, "--in", "1,2"]
    assert run(*flags, "-o", tmp_path / "set.jsonl").stdout == ""
    text = (tmp_path / "set.jsonl").read_text()
    assert text == run(*flags).stdout
    keys, others = json_lines(text), json_lines(run(*flags, "--seed", 1).stdout)
    assert [key["puzzle"] for key in keys] != [other["puzzle"] for other in others]
    results = json_lines(run("solve", tmp_path / "set.jsonl", "--encoding", "cpsat", "--json").stdout)
    assert [(key["id"], key["optimum"]) for key in keys] == [(r["id"], r["cost"] or r["status"]) for r in results]


def test_puzzles_beyond_search():
    for item in at_least(2, generate(Request(count=2, jugs=6, capacity=(1000, 10_000), optimum=(12, 16)))):
        assert item.proved_by == ("counting",)
        assert 12 <= item.optimum == jugplan.solve(item.puzzle, cross_check="off").cost <= 16


@pytest.mark.parametrize(
    "settings",
    [
        {"tap": False, "drain": False, "jugs": 4, "capacity": (1000, 20_000)},
        {"goal": "levels", "capacity": (500, 2000)},
    ],
)
def test_other_rules_and_goals_beyond_search(settings):
    [item] = generate(Request(count=1, optimum=(40, None), **settings))
    assert item.proved_by == ("regression",)
    assert 40 <= item.optimum == verified_cost(item.puzzle.task, item.plan)


def test_regression_proves_that_a_large_puzzle_has_no_plan():
    request = Request(
        count=2, jugs=5, goal="levels", capacity=(500, 2000), tap=False, drain=False, unsolvable=1, seed=3
    )
    refuted = [item for item in generate(request) if item.proved_by == ("regression",)]
    assert refuted
    assert all(jugplan.solve(item.puzzle, cross_check="off").certified for item in refuted)


def test_a_search_that_overstates_the_optimum_is_caught(monkeypatch):
    def detour(task, parents, state):
        return (task.moves[0], task.moves[3], *plan_to(task, parents, state))

    monkeypatch.setattr("jugplan.questions.generate.plan_to", detour)
    monkeypatch.setattr(
        "jugplan.questions.generate.best_first",
        lambda *given: ((cost + 2, state) for cost, state in best_first(*given)),
    )
    with pytest.raises(Disagreement, match="counting bound"):
        next(generate(Request()))


def test_an_impossible_request_ends_and_writes_nothing(tmp_path):
    done = run("generate", "--jugs", 2, "--capacity", "2..5", "--optimum", 30, "-o", tmp_path / "set.jsonl")
    assert (done.returncode, list(tmp_path.iterdir())) == (3, [])
    assert "no puzzle with an optimum of 30 was found" in done.stderr


@pytest.mark.parametrize(
    ("span", "least", "most"), [(None, 0.01, 1), ("0.04..0.06", 0.04, 0.06), ("..0.02", 0.01, 0.02)]
)
def test_small_costs_and_decimal_ranges(span, least, most):
    lines = json_lines(
        run("generate", "--count", 3, "--price", "*=0.01", *(["--optimum", span] if span else [])).stdout
    )
    assert [least <= line["optimum"] == len(line["plan"]) / 100 <= most for line in lines] == [True] * 3


def test_a_seed_gives_the_puzzles_that_it_gave_in_version_0_3_0():
    stored = (ROOT / "tests/questions/generated_by_0.3.0.jsonl").read_text()
    assert run("generate", "--count", 4, "--unsolvable", 0.25).stdout == stored


@pytest.mark.parametrize(
    "settings",
    [
        {"jugs": 2, "optimum": (4, 12)},
        {"jugs": (2, 3), "goal": "total", "minimize": "poured", "unsolvable": 0.1},
        {"jugs": 2, "optimum": (3, 9), "rule": WRITTEN_RULES["marks"]},
    ],
)
def test_no_plan_solves_another_puzzle(settings):
    def copies(**more):
        made = at_least(14, generate(Request(count=14, capacity=(3, 12), **settings, **more)))
        return sum(one.plan is not None and solves(one.plan, other.puzzle) for one, other in permutations(made, 2))

    def solves(plan, puzzle):
        try:
            return verified_cost(puzzle.task, plan) >= 0
        except BadPlan:
            return False

    assert copies() > copies(distinct_plans=True) == 0


@pytest.mark.parametrize("settings", [{}, {"prices": {"*": 1}}, {"rule": WRITTEN_RULES["double"]}])
def test_multiples_come_only_when_nothing_else_is_left(settings, monkeypatch):
    monkeypatch.setattr("jugplan.questions.generate._PATIENCE", 200_000)
    made = []
    with pytest.raises(LimitReached, match="no new puzzle"):
        made.extend(generate(Request(count=100, jugs=2, capacity=(1, 6), **settings)))
    numbers = [(*item.puzzle.capacities, item.puzzle.goal.target) for item in made]
    shapes = [tuple(number // math.gcd(*each) for number in each) for each in numbers]
    different = len(set(shapes))
    assert len(set(shapes[:different])) == different < len(set(numbers)) == len(made)


def test_more_puzzles_than_there_are():
    with pytest.raises(LimitReached, match="after 3 of 4"):
        list(generate(Request(count=4, jugs=2, capacity=(2, 3))))


@pytest.mark.parametrize(
    ("field", "settings"),
    [
        ("count", {"count": 0}),
        ("time_limit", {"time_limit": 0}),
        ("capacity", {"capacity": (9, 3)}),
        ("capacity", {"capacity": (9, None)}),
        ("optimum", {"jugs": 2, "capacity": (1, 3), "optimum": (50, 60)}),
        ("optimum", {"tap": False, "minimize": "drawn"}),
        ("optimum", {"drain": False, "minimize": "wasted"}),
        ("optimum", {"prices": {"*": 0}}),
        ("optimum", {"optimum": (1.5, 4)}),
        ("optimum", {"optimum": (4, 3)}),
        ("optimum", {"optimum": 4}),
        ("minimize", {"minimize": "price"}),
        ("jugs", {"jugs": (4, 3)}),
        ("jugs", {"jugs": 2.5}),
        ("ban", {"jugs": (2, 4), "ban": ["fill 2"]}),
        ("unsolvable", {"unsolvable": 20}),
        ("start", {"tap": False, "start": "empty"}),
        ("goal", {"goal": "total", "tap": False, "drain": False}),
        ("ban", {"ban": ["fill 7"]}),
        ("in", {"goal": "levels", "target_in": [0]}),
    ],
)
def test_bad_requests(field, settings):
    with pytest.raises(InputError, match=f"^{field}: "):
        Request(**settings)


@pytest.mark.parametrize("text", ["", "-5", "2.5..9", "a..b", "1..2..3"])
def test_bad_ranges(text):
    done = run("generate", f"--capacity={text}")
    assert (done.returncode, done.stderr.startswith("jugplan: capacity: expected a range")) == (2, True)


def test_jugs_that_count_are_written_as_numbers():
    [line] = json_lines(run("generate", "--count", 1, "--in", "0,2", "--json").stdout)
    assert line["puzzle"]["goal"]["in"] == [0, 2]


def test_a_hard_draw_is_dropped_for_an_easy_puzzle(monkeypatch):
    tries = []
    monkeypatch.setattr("jugplan.questions.generate.stream", lambda job, _: tries.append(job) or stream(job, _))
    made = list(generate(Request(count=3, jugs=40, capacity=(1, 10**15))))
    assert [item.optimum for item in made] == [optimum(item.puzzle) for item in made]
    assert (len(made), len(tries)) == (3, 1)


def test_a_draw_that_is_too_hard_to_count_ends_without_a_deadline():
    [made] = generate(Request(count=1, jugs=64, capacity=(1, 10**15), start="random", time_limit=10**6))
    assert made.optimum == verified_cost(made.puzzle.task, made.plan)


def test_the_time_limit_only_cuts_the_set_short():
    made = []
    with pytest.raises(LimitReached, match="of 1,000,000 puzzles: the time limit of 0.2 s"):
        made.extend(generate(Request(count=10**6, time_limit=0.2)))
    assert made == list(islice(generate(Request(count=10**6)), len(made)))


def test_a_terminal_gets_a_progress_bar_and_the_lines_stay_whole(capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert main(["generate", "--count", "3"]) == 0
    out, errors = capsys.readouterr()
    assert (len(json_lines(out)), "3/3" in errors) == (3, True)

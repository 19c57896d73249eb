"""`solve --html`, and the hints that its page holds. The page itself is tested in test_pictures_in_a_browser.py."""

import re
import shutil
from dataclasses import replace

import in_process
import pytest
from support import ROOT, WRITTEN_RULES, json_lines, optimum, random_puzzles

from jugplan import Goal, InputError, Move, Puzzle, Result, solve
from jugplan.cli import main
from jugplan.cli.commands import solve as solve_command
from jugplan.display.rules_in_words import ban_texts
from jugplan.pictures import page as pages
from jugplan.pictures.page.hints import hints
from jugplan.reference.replay import verified_cost
from jugplan.reference.rules import after, meets_goal, successors


@pytest.mark.parametrize("objective", ["moves", "poured", "drawn", "moved"])
def test_hints_lead_from_every_state_to_the_goal_at_the_least_cost(objective):
    followed = dead_ends = 0
    for puzzle in random_puzzles(14, 60, jugs=(2, 3), largest=5, rules=True, minimize=objective):
        task, table = puzzle.task, hints(puzzle.task)
        playable = {task.start, *(successor for state in table for _, successor in successors(task, state))}
        for start in playable:
            best = optimum(replace(puzzle, start=start))
            if best is None:
                assert start not in table
                dead_ends += 1
                continue
            state, plan = start, []
            while not meets_goal(task, state):
                assert len(plan) < len(table), "the hints go round in a circle"
                plan.append(table[state].move)
                state = after(task, state, plan[-1])
            assert verified_cost(replace(task, start=start), plan) == best
            followed += bool(plan)
    assert followed > 100
    assert dead_ends > 10


def test_hints_are_left_out_where_there_are_too_many_states():
    assert hints(Puzzle([10**15, 7], Goal(target=10**14)).task) is None
    assert hints(Puzzle(range(1, 65), Goal(total=2000)).task) is None


@pytest.mark.parametrize(
    ("bans", "words"),
    [
        (["pour 0 1", "POUR a  big   one"], ["pouring A into Big one"]),
        (["pour A *", "pour * 1"], ["pouring A into any other jug", "pouring any jug into Big one"]),
        (["pour * *"], ["pouring any jug into any other jug"]),
        (["fill 2", "empty *"], ["filling C", "emptying any jug"]),
    ],
)
def test_bans_are_said_in_words(bans, words):
    assert ban_texts(Puzzle([3, 5, 7], names=["A", "Big one", "C"], ban=bans)) == words


def test_a_ban_that_matches_no_move_is_not_mentioned():
    assert ban_texts(Puzzle([3], ban=["pour * *"])) == []


def test_the_page_states_the_rules_with_the_jugs_names():
    puzzle = Puzzle([3, 5], Goal(target=5), names=["A", "B"], ban=["pour 0 *"], forbid=[[3, 5]])
    text = pages.plan_page(puzzle, Result(status="optimal", plan=(Move.fill(1),), cost=1, found_by="bfs"))
    assert "Banned: pouring A into B." in text
    assert "No move may end with 3 in A and 5 in B." in text
    assert "Forbidden levels of A and B: (3, 5)." in text


def page_of(puzzle):
    return pages.plan_page(puzzle, in_process.result(puzzle, "search"))


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"minimize": "drawn"}, "Filling costs 1 for each unit of water. Emptying or pouring costs nothing."),
        (
            {"prices": {"pour 0 1": 5}, "rates": {"pour 0 1": 0.25}},
            "Pouring &lt;b&gt; into big costs 5 plus 0.25 for each unit of water.",
        ),
        ({"capacities": [0.3, 5], "minimize": "wasted"}, "Emptying costs 1 for each unit of water."),
        (
            {"rule": WRITTEN_RULES["marks"]},
            "Lower (a, b, m), where m is 1 or 3: if a &gt; m, then a becomes m and b becomes b + a - m.",
        ),
        ({"goal": Goal(where="0<A<big")}, "In the goal, A is &lt;b&gt;."),
    ],
)
def test_the_heading_explains_costs_added_moves_and_letters(fields, words):
    page = page_of(replace(Puzzle([3, 5], Goal(target=5), names=["<b>", "big"]), **fields))
    assert words in re.sub("</?span>", "", re.search('<p class="rules">(.*)</p>', page)[1])
    assert "<b>" not in page


def test_prices_too_many_for_the_heading_are_in_an_open_note():
    puzzle = Puzzle([3, 5, 7, 9], Goal(target=5))
    page = page_of(replace(puzzle, prices={str(move): price for price, move in enumerate(puzzle.moves, start=1)}))
    note = re.search('<details id="smallPrint" open>.*</details>', page)[0]
    assert (note.count(" costs "), "Pouring jug 3 into jug 2 costs 20." in note) == (20, True)


def test_long_numbers_are_grouped_but_not_in_the_users_own_words():
    puzzle = Puzzle([10**11, 5], Goal(target=10**11, jugs=[0]), names=["tank 2024", "cup"])
    assert "<h1>Get 100,000,000,000 in tank 2024</h1>" in page_of(puzzle)
    assert "<h1>Get levels where A == max(1000, B)</h1>" in page_of(Puzzle([1000, 5], Goal(where="A == max(1000, B)")))


def test_the_command_writes_a_page_under_a_rule(tmp_path):
    flags = ["--target", "1", "--rule", str(ROOT / "examples/puzzles/tilt.toml"), "--html", str(tmp_path / "a.html")]
    assert main(["solve", "6", "4", *flags]) == 0
    assert "Tilt (a, b): if size(a)" in (tmp_path / "a.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("flag", ["--proof", "--certificate"])
@pytest.mark.parametrize("puzzle", [[ROOT / "examples/puzzles/tilt.toml"], [3, 5, "--where", "A == 2"]])
def test_proofs_and_certificates_refuse_a_variant_before_solving(tmp_path, monkeypatch, flag, puzzle):
    monkeypatch.setattr(solve_command, "solve_puzzle", lambda *_, **__: pytest.fail("it began to solve"))
    run = in_process.run("solve", *puzzle, flag, tmp_path / "out")
    assert (run.returncode, run.stdout, list(tmp_path.iterdir())) == (2, "", [])
    assert f"{flag} knows only" in run.stderr


@pytest.mark.parametrize("jobs", [1, 2])
def test_in_a_batch_only_the_variant_is_refused_a_certificate(tmp_path, jobs):
    lines = '{"capacities": [3, 5], "goal": {"where": "A == 2"}}\n{"capacities": [3, 5], "goal": {"target": 4}}\n'
    run = in_process.run("solve", "-", "--json", "--jobs", jobs, "--certificate", tmp_path / "key", stdin=lines)
    refused, solved = json_lines(run.stdout)
    assert (run.returncode, solved["certified"]) == (2, True)
    assert "--certificate knows only" in refused["reason"]


def test_a_plan_that_breaks_the_puzzles_rules_is_refused():
    result = solve(Puzzle([3, 5], Goal(target=5)))
    with pytest.raises(InputError, match="move 1 is not allowed"):
        pages.plan_page(Puzzle([3, 5], Goal(target=5), ban=["fill 1"]), result)


def test_a_result_for_another_puzzle_is_refused():
    with pytest.raises(InputError, match="goal"):
        pages.plan_page(Puzzle([4, 9], Goal(target=6)), Result(status="optimal", plan=(Move.fill(0),), cost=1))


def test_the_command_writes_a_page_beside_its_json(tmp_path, capsys):
    assert main(["solve", "4", "9", "--target", "6", "--json", "--html", str(tmp_path / "a.html")]) == 0
    assert json_lines(capsys.readouterr().out)[0]["cost"] == 8
    assert "<h1>Get 6 in any jug</h1>" in (tmp_path / "a.html").read_text(encoding="utf-8")


def test_the_page_for_closest_names_what_is_really_made(tmp_path):
    main(["solve", "4", "8", "--target", "5", "--closest", "--html", str(tmp_path / "a.html")])
    text = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "<h1>Get 4 in any jug</h1>" in text
    assert "which is 1 away" in text


def test_the_least_water_within_a_limit_on_moves_is_not_called_the_optimum(tmp_path):
    flags = ["--target", "4", "--minimize", "drawn", "--closest", "--within", "6"]  # With 8 moves, less is drawn.
    assert main(["solve", "3", "5", *flags, "--html", str(tmp_path / "a.html")]) == 0
    text = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert ">Best within 6 moves: " in text
    assert re.search(r'"optimal": ?false', text)


@pytest.mark.parametrize(("target", "code", "cause"), [("10", 1, "there is no plan"), ("6", 3, "the plan has 8 moves")])
def test_without_a_page_to_write_the_old_one_stays(tmp_path, capsys, monkeypatch, target, code, cause):
    monkeypatch.setattr(pages, "MAX_PAGE_MOVES", 7)
    (old := tmp_path / "a.html").write_text("old")
    assert main(["solve", "4", "9", "--target", target, "--html", str(old)]) == code
    out, err = capsys.readouterr()
    assert "Cross-check" in out
    assert f"was not written, because {cause}" in err
    assert (old.read_text(), list(tmp_path.iterdir())) == ("old", [old])


@pytest.mark.parametrize(
    ("puzzle", "path", "cause"),
    [
        ("8-5-3.json", "absent/a.html", "cannot be written"),
        ("8-5-3.json", ".", "is a folder"),
        ("8-5-3.json", "", "name a file"),
        ("8-5-3.json", "./8-5-3.json", "also an input"),
        ("batch.jsonl", "a.html", "this batch holds several"),
    ],
)
def test_a_bad_request_fails_before_solving(tmp_path, capsys, monkeypatch, puzzle, path, cause):
    shutil.copy(ROOT / "examples" / "puzzles" / puzzle, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(solve_command, "solve_puzzle", lambda *_: pytest.fail("it began to solve"))
    assert main(["solve", puzzle, "--html", path]) == 2
    assert cause in capsys.readouterr().err
    assert [file.name for file in tmp_path.iterdir()] == [puzzle]

"""Marking plans."""

import json
import random
import subprocess
import sys
from dataclasses import replace

import pytest
from in_process import run
from support import ROOT, json_lines, needs_posix, optimum, random_puzzles

from jugplan import Disagreement, Goal, InputError, LimitReached, Move, Options, Puzzle, Result
from jugplan.cli import main
from jugplan.formats.puzzles import puzzle_from
from jugplan.marking import check as checking
from jugplan.marking.check import check_plan
from jugplan.marking.report import check_json, check_lines
from jugplan.model.budget import Budget
from jugplan.reference.replay import verified_cost
from jugplan.reference.rules import meets_goal, successors

FOUR_NINE = Puzzle([4, 9], Goal(target=6))
BEST = "fill 1, pour 1 0, empty 0, pour 1 0, empty 0, pour 1 0, fill 1, pour 1 0"
ANSWERS = ROOT / "tests" / "marking" / "answers.jsonl"
PLANS, PUZZLES = ROOT / "examples" / "plans", ROOT / "examples" / "puzzles"


def said(puzzle, plan, **options):
    return "\n".join(check_lines(puzzle, check_plan(puzzle, plan, Options(**options))))


def test_a_best_plan_and_a_longer_one():
    assert said(FOUR_NINE, BEST).endswith("The optimum is 8 moves. This plan is optimal.")
    assert said(FOUR_NINE, f"fill 0, empty 0, {BEST}").endswith("This plan is 2 moves above the optimum.")


def test_not_yet_gives_the_best_way_to_finish():
    check = check_plan(FOUR_NINE, "fill 0, fill 1")
    assert (check.verdict, check.levels, check.finish.cost, check.excess) == ("not_yet", (4, 9), 8, 2)
    assert check_plan(FOUR_NINE, check.plan + check.finish.plan).verdict == "reached"


def test_dead_ends():
    leaky = Puzzle([3, 5], Goal(target=2), start=[0, 5], tap=False)
    assert "can no longer be reached" in said(leaky, "empty 1")
    assert "No plan can reach the goal" in said(Puzzle([4, 6], Goal(target=3)), "fill 0")


@pytest.mark.parametrize(
    ("rules", "plan", "step", "cause"),
    [
        ({}, "fill 1, fill 1, fill 1", 2, "jug 1 is already full"),
        ({}, "empty 0", 1, "jug 0 is already empty"),
        ({"names": ["cup", "pail"]}, "fill pail, pour cup pail", 2, "cup is empty"),
        ({}, "fill 0, fill 1, pour 1 0", 3, "jug 0 is already full"),
        ({}, "fill 0, pour 0 0", 2, "into itself"),
        ({"capacities": [0, 9]}, "fill 0", 1, "has no capacity"),
        ({"tap": False}, "fill 0", 1, "no tap"),
        ({"drain": False}, "fill 0, empty 0", 2, "no drain"),
        ({"ban": ["pour * 0"]}, "fill 1, pour 1 0", 2, "banned"),
        ({"forbid": [[4, 5]]}, BEST, 2, "forbidden state (4, 5)"),
    ],
)
def test_the_first_bad_step_and_its_cause(rules, plan, step, cause):
    check = check_plan(replace(FOUR_NINE, **rules), plan)
    assert (check.verdict, check.step, len(check.legal_moves), check.excess) == ("illegal", step, step - 1, None)
    assert cause in check.cause


@pytest.mark.parametrize(("more", "verdict"), [("empty 0", "reached"), ("empty 1", "not_yet"), ("fill 0", "illegal")])
def test_a_plan_that_goes_on_is_judged_where_it_ends(more, verdict):
    check = check_plan(FOUR_NINE, f"{BEST}, {more}")
    assert (check.verdict, check.first_reached) == (verdict, 8)
    assert "already met after move 8" in said(FOUR_NINE, check.plan)


def test_water_in_decimals_and_ties():
    puzzle = Puzzle([1.5, 2.5], Goal(target=1), minimize="drawn")
    assert check_plan(puzzle, "fill 0, empty 0, fill 1, pour 1 0").excess == 1.5
    tie = said(replace(puzzle, minimize="poured"), "fill 0, empty 0, fill 1, pour 1 0")
    assert tie.endswith("This plan is as cheap, but 2 moves longer than it need be.")


@pytest.mark.parametrize("minimize", ["moves", "poured", "drawn", "moved"])
def test_random_walks_against_the_reference(minimize):
    rng, verdicts = random.Random(4), set()
    for puzzle in random_puzzles(41, 120, rules=True, minimize=minimize):
        task, plan = puzzle.task, ()
        state = task.start
        for _ in range(rng.randint(0, 6)):
            if options := list(successors(task, state)):
                move, state = rng.choice(options)
                plan += (move,)
        check = check_plan(puzzle, ", ".join(map(str, plan)))
        verdicts.add(check.verdict)
        assert (check.verdict == "reached", check.levels) == (meets_goal(task, state), state)
        assert check.optimum == optimum(puzzle)
        rest = optimum(replace(puzzle, start=state))
        assert check.excess == (None if rest is None else check.cost + rest - check.optimum)
        if check.finish and rest is not None:
            assert verified_cost(task, plan + check.finish.plan) == check.optimum + check.excess
    assert verdicts == {"reached", "not_yet"}


def test_a_puzzle_too_large_for_a_quick_search_goes_to_the_solver():
    puzzle = Puzzle([10**15, 10**15 - 1, 999, 31], Goal(target=10**15 - 999 * 9 - 31 * 4))
    check = check_plan(puzzle, "fill 3, empty 3, fill 0")
    assert "bfs" not in (check.best.found_by, check.finish.found_by)
    assert check.excess == 2


def test_a_real_time_limit_leaves_the_verdict_and_claims_no_optimum():
    puzzle = Puzzle([1_000_003, 999_983], Goal(target=500_000))
    check = check_plan(puzzle, "fill 0", Options(time_limit=0.001))
    assert (check.verdict, check.optimum, check.excess) == ("not_yet", None, None)
    assert "The optimum is not known, because the time limit of 0.001 s was reached" in "\n".join(
        check_lines(puzzle, check)
    )


@pytest.mark.parametrize(
    ("known", "ending"),
    [
        ({"status": "unknown", "lower_bound": 5}, "at least 5 moves. This plan is at most 7 moves above the optimum."),
        (
            {"status": "feasible", "lower_bound": 5, "cost": 10},
            "is at least 2 moves and at most 7 moves above the optimum.",
        ),
        ({"status": "unknown", "lower_bound": 12}, "The optimum is 12 moves. This plan is optimal."),
    ],
)
def test_under_a_limit_only_bounds_are_claimed(monkeypatch, known, ending):
    monkeypatch.setattr(checking, "run_engines", lambda *_, **__: Result(reason="a limit", **known))
    assert said(FOUR_NINE, f"fill 0, empty 0, fill 0, empty 0, {BEST}", cross_check="off").endswith(ending)


@pytest.mark.parametrize("wrong", [Result(status="unsolvable"), Result(status="unknown", lower_bound=9)])
def test_a_plan_that_refutes_the_solver_is_a_fault(monkeypatch, wrong):
    monkeypatch.setattr(checking, "run_engines", lambda *_, **__: wrong)
    with pytest.raises(Disagreement):
        check_plan(FOUR_NINE, BEST, Options(cross_check="off"))


def test_a_plan_that_works_better_counted_from_1_gets_a_note():
    puzzle = Puzzle([8, 5, 3], Goal(target=5), start=[8, 0, 0], tap=False, drain=False)
    assert "counts jugs from 1, it reaches the goal" in said(puzzle, "pour 1 2")
    assert check_plan(puzzle, "pour 1 2", numbering="from-1").verdict == "reached"
    assert not check_plan(puzzle, [Move.pour(1, 2)]).notes


def test_json_and_exit_codes(capsys):
    codes = [main(["check", "4", "9", "--target", "6", "--json", "--plan", p]) for p in (BEST, "fill 1", "empty 1")]
    reached, not_yet, illegal = json_lines(capsys.readouterr().out)
    assert codes == [0, 1, 1]
    assert (reached["verdict"], reached["cost"], reached["optimum"], reached["excess"]) == ("reached", 8, 8, 0)
    assert (not_yet["trace"], not_yet["finish"]["plan"]) == ([[0, 0], [0, 9]], BEST.split(", ")[1:])
    assert (illegal["verdict"], illegal["step"], illegal["trace"]) == ("illegal", 1, [[0, 0]])


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_our_own_output_is_read_back(form):
    puzzle = ["1.5", "2.5", "--target", "2", "--names", "tin cup,[red]x"]
    done = run("check", *puzzle, "--plan-file", "-", stdin=run("solve", *puzzle, *form).stdout)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.endswith("This plan is optimal.\n")


@pytest.mark.parametrize(
    ("puzzle", "flags", "verdict", "correct"),
    [
        ("3 5 --target 2 --minimize drawn", "--certificate c.json", "reached", True),
        ("2 6 --target 5", "", "not_yet", True),
        ("3 5 --target 4", "--closest --within 2", "not_yet", False),
    ],
)
def test_verbose_output_is_read_back(tmp_path, monkeypatch, capsys, puzzle, flags, verdict, correct):
    monkeypatch.chdir(tmp_path)
    main(["solve", *puzzle.split(), *flags.split(), "--verbose"])
    main(["check", *puzzle.split(), "--json", "--plan", capsys.readouterr().out])
    [marks] = json_lines(capsys.readouterr().out)
    assert (marks["verdict"], marks["correct"]) == (verdict, correct)


@pytest.mark.parametrize(
    ("arguments", "marks"),
    [
        ([PUZZLES / "die-hard.toml", "--plan-file", PLANS / "die-hard.txt"], [("reached", 2)]),
        ([PUZZLES / "die-hard.toml", "--plan-file", PLANS / "die-hard.csv"], [("reached", 0)]),
        ([PUZZLES / "8-5-3.json", "--plan-file", PLANS / "8-5-3.json"], [("reached", 0)]),
        ([4, 9, "--target", 6, "--plan-file", PLANS / "four-nine.md"], [("not_yet", 0)]),
        ([PLANS / "answers.jsonl"], [("reached", 0), ("reached", 2), ("not_yet", None)]),
    ],
)
def test_the_example_plans(capsys, arguments, marks):
    assert main(["check", *map(str, arguments), "--json"]) == (marks[0][0] != "reached")
    assert [(line["verdict"], line["excess"]) for line in json_lines(capsys.readouterr().out)] == marks


def test_a_batch_runs_past_a_bad_line_and_fails_a_false_no_plan(tmp_path, capsys):
    line = '{"puzzle": {"capacities": [3, 5], "goal": {"target": 3}}, "plan": %s}\n'
    batch = tmp_path / "a.jsonl"
    batch.write_text(line % '"spill 0"' + "[]\n" + line % '["fill 0"]')
    assert main(["check", str(batch), "--json"]) == 2
    assert [line.get("verdict") for line in json_lines(capsys.readouterr().out)] == [None, None, "reached"]
    batch.write_text(line % "null")
    assert main(["check", str(batch)]) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("4 9 --target 6", "plan: missing"),
        (f"{PUZZLES / '8-5-3.json'}", "plan: missing"),
        ("4 9 --plan fill(1)", "goal: missing"),
        ("4 9 --target 6 --plan a --plan-file b", "either --plan or --plan-file"),
        ("4 9 --target 6 --plan-file absent.txt", "absent.txt: no such file"),
        pytest.param("4 9 --target 6 --plan-file /dev/null", "is empty", marks=needs_posix),
        ("- --plan-file -", "cannot hold both"),
        ("3 7 5 --target 3 --plan fill(1)", "--numbering from-1"),
    ],
)
def test_bad_input_gets_one_line(capsys, arguments, message):
    assert main(["check", *arguments.split()]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert message in err


def test_a_small_puzzle_loads_no_solver_and_starts_no_worker():
    script = (
        "import subprocess, sys; from jugplan.cli import main; subprocess.Popen.__init__ = None;"
        "code = main('check 4 9 --target 6 --plan fill(0)'.split());"
        "print(code, {'ortools', 'pysat', 'numpy', 'flint'} & sys.modules.keys())"
    )
    done = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True)
    assert done.stdout.endswith("1 set()\n"), done.stderr


def test_lines_from_plans_and_generate_are_read_back(tmp_path, capsys):
    puzzle, file = ["4", "9", "--target", "6"], tmp_path / "a.jsonl"
    assert main(["plans", *puzzle, "--count", "1", "--json"]) == 0
    assert main(["check", *puzzle, "--plan", capsys.readouterr().out]) == 0
    capsys.readouterr()
    assert main(["generate", "--count", "10", "--unsolvable", "0.2"]) == 0
    file.write_text(generated := capsys.readouterr().out)
    assert main(["check", str(file), "--json"]) == 0
    marks = json_lines(capsys.readouterr().out)
    keys = [line["optimum"] for line in json_lines(generated)]
    assert [mark["optimum"] or mark["best"]["status"] for mark in marks] == keys
    file.write_text(next(line for line in generated.splitlines() if '"plan": [' in line))
    assert main(["check", str(file), "--plan-file", str(file)]) == 0


@pytest.mark.parametrize(
    ("target", "code", "correct", "mark"), [(3, 0, True, "Right"), (2, 1, False, "Wrong"), (0, 1, False, "Wrong")]
)
def test_the_answer_that_there_is_no_plan_is_right_only_if_there_is_none(tmp_path, capsys, target, code, correct, mark):
    batch = tmp_path / "a.jsonl"
    batch.write_text(f'{{"puzzle": {{"capacities": [2, 4], "goal": {{"target": {target}}}}}, "plan": null}}')
    assert main(["check", str(batch), "--json"]) == code
    [line] = json_lines(capsys.readouterr().out)
    assert (line["verdict"], line["correct"]) == ("not_yet", correct)
    assert said(Puzzle([2, 4], Goal(target=target)), None).startswith(f"{mark}: the answer says that there is no plan")


def test_the_answer_that_there_is_no_plan_is_not_called_wrong_without_proof(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(checking, "run_engines", lambda *_, **__: Result(status="unknown", reason="a limit struck"))
    batch = tmp_path / "a.jsonl"
    batch.write_text('{"puzzle": {"capacities": [2, 4], "goal": {"target": 3}}, "plan": null}')
    assert main(["check", str(batch)]) == 3
    assert "Undecided" in capsys.readouterr().out


def test_python_gets_the_trace_and_can_mark_a_result():
    puzzle = Puzzle([1.5, 2.5], Goal(target=1))
    check = check_plan(puzzle, Result(status="optimal", plan=(Move.fill(1), Move.pour(1, 0))))
    assert (check.correct, check.trace) == (True, ((0, 0), (0, 2.5), (1.5, 1)))
    assert check_plan(puzzle, "fill 0, fill 0").trace == ((0, 0), (1.5, 0))


# The answers that may be refused and are, each with the cause that the refusal must name.
REFUSED = {
    "running-list": "repeats the plan or continues it",
    "top-up-means-pour": "from a tap or from another jug",
    "top-up-with-stated-level": "from a tap or from another jug",
    "sealed-fill-means-pour": "from a tap or from another jug",
    "second-attempt-spoilt-by-first": "may begin a second attempt",
    "two-failed-attempts-add-up": "may begin a second attempt",
    "corrected-plan-costs-more": "may begin a second attempt",
    "two-boxes-joined": "may begin a second attempt",
    "level-with-a-sum": "give the result without the sum",
    "two-units": "mixes the units",
    "millilitres": "in another unit",
    "move-outside-the-list": "cannot read 'one last time",
    "repeat-outside-the-list": "cannot read 'Do both steps again",
    "aside-changes-the-move": "cannot read 'just 1 litre of it",
    "wrong-count-after-a-list": "does not seem to be true of the plan",
}


@pytest.mark.parametrize("answer", json_lines(ANSWERS.read_text(encoding="utf-8")), ids=lambda answer: answer["id"])
def test_answers_as_people_and_programs_write_them(answer):
    puzzle, cause = puzzle_from(answer["puzzle"]), REFUSED.get(answer["id"])
    if cause or answer["expect"] == {"status": "error"}:
        assert answer.get("may_refuse") or not cause
        with pytest.raises(InputError, match=cause):
            check_plan(puzzle, answer["plan"])
    else:
        marks = json.loads("".join(check_json(check_plan(puzzle, answer["plan"]))))
        assert answer["expect"].items() <= marks.items()


@pytest.mark.parametrize(
    ("plan", "step", "cause"),
    [
        ("(0,0) (0,9) (4,4)", 2, "no single move leads from (0, 9) to (4, 4)"),
        ("(0,0) -> (0,9) -> (0,9)", 2, "no single move"),
        ("fill B, pour 3 litres from B into A", 2, "it moves 4, not 3"),
        ("fill B with 2.5 litres", 1, "it moves 9, not 2.5"),
        ("fill B, empty B into A", 2, "said to leave jug 1 empty, but it leaves 5 there"),
        ("fill A, fill B from A", 2, "said to leave jug 1 full"),
        ("fill B, pour B into A until B holds 6", 2, "said to leave jug 1 with 6"),
        ("(fill jug1) (pour-all jug1 jug0)", 2, "said to leave jug 1 empty"),
        ("(fill jug0) (pour-part jug0 jug1)", 2, "said to leave jug 0 not empty"),
        ("1. Fill B: `fill B`\n2. Fill B: `fill B`", 2, "already full"),
        ("Fill(1) Fill(1) Fill(0)", 2, "already full"),
    ],
)
def test_a_step_that_does_not_do_what_it_says_is_illegal(plan, step, cause):
    check = check_plan(FOUR_NINE, plan)
    assert (check.verdict, check.step, check.cost, len(check.trace)) == ("illegal", step, step - 1, step)
    assert cause in next(check_lines(FOUR_NINE, check))


@pytest.mark.parametrize(
    ("plan", "step", "words"),
    [
        ("fill B (0,9)\npour B A (5,4)", 2, "line 2 puts 5 in jug 0, but after move 2 it holds 4"),
        ("fill B (0,8)\npour B A (4,4)", 1, "line 1 puts 8 in jug 1"),
        ("fill B (0,9)\npour B A (0,9)", 2, "line 2 puts 0 in jug 0"),
        ("fill B\npour B A (0,9)", 2, "line 2 puts 0 in jug 0"),
        ("fill B (0,0)\npour B A (0,8)", 2, "line 2"),
        ("fill B (0,0)\npour B A (4,5)", 1, "line 1"),
        ("fill B (0,0)\npour B A", 1, "line 1"),
        ("(0,0) fill B\n(4,5) pour B A", 1, "line 1"),
        ("Start: (4,0)\nfill B\npour B A", 0, "at the start it holds 0"),
        ("fill B, pour B A, leaving 6 in B", 2, "puts 6 in jug 1"),
        ("fill B\npour B A (4,5)\nFinal state: (0,5)", 2, "line 3"),
        ("3\nfill B\npour B A", 2, "gives the number of moves as 3, but the plan has 2"),
    ],
)
def test_wrong_working_leaves_the_verdict_but_is_not_correct(capsys, plan, step, words):
    check = check_plan(replace(FOUR_NINE, goal=Goal(target=5)), plan)
    assert (check.verdict, check.cost, check.correct, check.misstated_step) == ("reached", 2, False, step)
    assert main(["check", "4", "9", "--target", "5", "--plan", plan]) == 1
    assert words in capsys.readouterr().out


@pytest.mark.parametrize(
    "plan",
    [
        "fill B (0,0)\npour B A (0,9)",
        "(0,0) fill B\npour B A\n(4,5)",
        "fill B\nBefore: (0,0)\nAfter: (0,9)\npour B A (4,5)",
        "(9L, 4L)\nfill B (9,0)\npour B A (5,4)",
    ],
)
def test_levels_before_each_move_or_in_a_labelled_order_are_right(plan):
    assert check_plan(replace(FOUR_NINE, goal=Goal(target=5)), plan).correct


@pytest.mark.parametrize(
    ("target", "plan", "verdict", "moves"),
    [
        (5, "fill B\npour B A\n```\nfill B\npour B A\n```", "reached", 2),
        (6, "(0,0)\n(0,9)\n(4,5)\n\n(0,0)\n(0,9)\n(4,5)", "not_yet", 2),
        (8, "fill A, pour A B\nfill A, pour A B", "reached", 4),
        (8, "1. fill A\n2. pour A B\n\n3. fill A\n4. pour A B", "reached", 4),
        (8, "fill A\n\npour A B\n\nfill A\n\npour A B", "reached", 4),
        (6, "fill A, pour A B\n" * 4, "illegal", 8),
    ],
)
def test_a_repeated_plan_is_told_from_one_that_goes_on(target, plan, verdict, moves):
    check = check_plan(replace(FOUR_NINE, goal=Goal(target=target)), plan)
    assert (check.verdict, len(check.plan), check.misstated) == (verdict, moves, None)


@pytest.mark.parametrize(
    "plan",
    [
        "fill A\npour A B\n\nfill A\npour A B",
        "fill A (4,0)\npour A B (0,4)\n\nfill A (4,0)\npour A B (0,4)",
        "fill B\nfill B, pour B A\nfill B, pour B A, empty A",
        "(4,0) -> (0,4) -> (4,4) -> (0,8)\n\n(4,0) -> (0,4) -> (4,4) -> (0,8)",
        "1. Fill A\n2. Pour A into B\nfill A, pour A B",
        "fill 0\nempty 0\n" * 40 + "\n" + "fill 0\nempty 0\n" * 40,
    ],
    ids=range(6),
)
def test_a_plan_that_may_be_repeated_or_go_on_is_refused(plan):
    with pytest.raises(InputError, match="repeats the plan or continues it"):
        check_plan(FOUR_NINE, plan)


@pytest.mark.parametrize(
    ("plan", "numbering", "first_move"),
    [
        ("fill 1", "from-0", 1),
        ("Fill jug 0", "from-0", 0),
        ("Fill jug 1 (3, 0, 0)", "from-1", 0),
        ("Fill jug 1 (0, 7, 0)", "from-0", 1),
        ("Fill jug 7", "capacity", 1),
        ("Fill C", None, 2),
    ],
)
def test_the_numbering_that_fits_is_used_and_reported(plan, numbering, first_move):
    puzzle = Puzzle([3, 7, 5], Goal(target=7))
    check = check_plan(puzzle, plan)
    assert (check.numbering, check.plan) == (numbering, (Move.fill(first_move),))
    assert ("was read as" in said(puzzle, plan)) == (plan not in ("fill 1", "Fill C"))


LONG = "fill 0, empty 0, " * 30_000


@pytest.mark.parametrize("plan", [LONG, LONG.upper(), LONG.split(", "), "(0,0)\n(4,0)\n" * 9000], ids=range(4))
def test_a_long_plan_gets_no_verdict_once_the_time_is_up(monkeypatch, plan):
    monkeypatch.setattr(Budget, "expired", True)
    with pytest.raises(LimitReached, match="time limit of 3 s was reached while the plan was being read"):
        check_plan(FOUR_NINE, plan, Options(time_limit=3))


@pytest.mark.parametrize("text", [LONG * 2, LONG * 8, json.dumps(LONG.split(", "))], ids=["moves", "file", "json"])
def test_a_plan_too_long_for_the_memory_exits_3_with_no_verdict(tmp_path, capsys, text):
    (tmp_path / "plan").write_text(text)
    assert main(["check", "4", "9", "--target", "6", "--plan-file", str(tmp_path / "plan"), "--memory-limit", "5"]) == 3
    out, err = capsys.readouterr()
    assert out == ""
    assert "memory limit of 5 MB" in err


def test_a_batch_runs_past_a_plan_too_long_for_the_memory(tmp_path, capsys):
    records = [{"puzzle": {"capacities": [3, 5], "goal": {"target": 3}}, "plan": plan} for plan in (LONG * 3, "fill 0")]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert main(["check", str(tmp_path / "a.jsonl"), "--json", "--memory-limit", "5"]) == 3
    unread, marked = json_lines(capsys.readouterr().out)
    assert (unread["status"], "verdict" in unread, marked["verdict"]) == ("unknown", False, "reached")


def test_a_long_trace_is_written_in_pieces():
    pieces = list(check_json(check_plan(FOUR_NINE, "fill 0, empty 0, " * 3000)))
    assert json.loads("".join(pieces))["trace"] == [[0, 0]] + [[4, 0], [0, 0]] * 3000
    assert max(map(len, pieces)) < 12_000

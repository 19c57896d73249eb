"""`plans`, against a plain depth-first enumeration."""

import subprocess
import time
from itertools import islice

import psutil
import pytest
from in_process import run
from support import COMMAND, json_lines, random_puzzles

import jugplan
from jugplan import Disagreement, Goal, InputError, Options, Puzzle
from jugplan.model.errors import LimitReached
from jugplan.plugins.kinds import installed
from jugplan.questions.plans import plans
from jugplan.reference.listing import plan_costs
from jugplan.reference.replay import verified_cost
from jugplan.reference.rules import meets_goal, successors
from jugplan.reference.search import breadth_first
from jugplan.runtime.pool import dismiss_spares

pytestmark = pytest.mark.slow

FIRST = Puzzle([4, 9], Goal(target=6))
MANY = Puzzle([3, 5, 8], Goal(target=7))
WIDE = Puzzle([3955, 6308, 6488, 7081, 8087, 9029], Goal(target=8338))


def every_plan(task, most_runs=3000):
    """In no particular order; None if there are too many runs to try."""
    found, pending = [], [((), (task.start,))]
    for _ in range(most_runs):
        if not pending:
            return found
        plan, states = pending.pop()
        if meets_goal(task, states[-1]):
            found.append(plan)
        else:
            steps = successors(task, states[-1])
            pending += [((*plan, move), (*states, state)) for move, state in steps if state not in states]
    return None


def listable(seed, count, most_runs=400, **settings):
    """Puzzles with all their plans. One in ten at most has under two, which would test little."""
    dull = 0
    for puzzle in random_puzzles(seed, 100 * count, jugs=(2, 3), largest=6, rules=True, **settings):
        expected = every_plan(puzzle.task, most_runs)
        if expected is not None and (len(expected) > 1 or (dull := dull + 1) <= count // 10):
            yield puzzle, expected
            if not (count := count - 1):
                return
    raise AssertionError("too few puzzles")


def assert_lists(stream, expected, puzzle):
    listed = list(stream)
    assert [len(item.plan) for item in listed] == sorted(map(len, expected)), puzzle
    assert {item.plan for item in listed} == set(expected), puzzle
    assert all(item.cost == verified_cost(puzzle.task, item.plan) for item in listed)
    return listed


@pytest.mark.parametrize("cross_check", ["auto", "off"])
def test_random_puzzles(cross_check):
    for puzzle, expected in listable(cross_check, 15):
        if expected or cross_check == "auto":
            assert_lists(plans(puzzle, Options(cross_check=cross_check)), expected, puzzle)


@pytest.mark.parametrize("encoding", installed())
def test_every_encoding_ends_by_itself_with_all_plans(encoding):
    for puzzle, expected in listable(2, 6, most_runs=60):
        listed = assert_lists(plans(puzzle, Options(encoding=encoding, cross_check="off")), expected, puzzle)
        assert {item.found_by for item in listed} == {encoding}


@pytest.mark.parametrize("minimize", ["moves", "poured", "drawn", "moved"])
def test_the_best_plans_and_the_order_under_each_objective(minimize):
    for puzzle, expected in listable(minimize, 5, minimize=minimize):
        rank = {plan: (verified_cost(puzzle.task, plan), len(plan)) for plan in expected}
        best = [plan for plan in expected if rank[plan] == min(rank.values())]
        assert_lists(plans(puzzle, Options(), optimal=True), best, puzzle)
        assert_lists(plans(puzzle, Options()), expected, puzzle)


@pytest.mark.parametrize("minimize", ["moves", "drawn"])
def test_the_references_count(minimize):
    for puzzle, expected in listable(4, 40, minimize=minimize):
        costs = sorted((verified_cost(puzzle.task, plan), len(plan)) for plan in expected)
        assert list(filter(None, plan_costs(puzzle.task, 10**6))) == costs, puzzle


def test_the_reference_ends_a_stream_that_the_solver_could_not():
    # After any first move but `fill 0`, jug 0 can never be full again, and the runs are past counting.
    sealed_off = [[1, b, c, d] for b in range(6) for c in range(8) for d in range(10) if b + c + d]
    puzzle = Puzzle([1, 5, 7, 9], Goal(levels=[1, 0, 0, 0]), ban=["pour * 0", "empty 1"], forbid=sealed_off)
    assert [len(item.plan) for item in plans(puzzle, Options())] == [1]


def test_the_halving_has_one_best_plan_of_sixteen():
    puzzle = Puzzle([8, 5, 3], Goal(levels=[4, 4, 0]), start=[8, 0, 0], tap=False, drain=False)
    for options in (Options(), Options(cross_check="off")):
        assert [item.cost for item in plans(puzzle, options, optimal=True)] == [7]
        assert len(assert_lists(plans(puzzle, options), every_plan(puzzle.task), puzzle)) == 16


def test_the_wassail_bowl():
    rules = ["--start", "12,0,0,0,0,0", "--no-tap", "--no-drain", *(f"--ban=pour {man} *" for man in (3, 4, 5))]
    done = run("plans", 12, 5, 3, 12, 12, 12, "--levels", "_,_,_,4,4,4", *rules, "--optimal")
    lines = json_lines(done.stdout)
    assert (done.returncode, len(lines), len({tuple(line["plan"]) for line in lines})) == (0, 72, 72)
    assert {(*line, line["cost"], len(line["plan"])) for line in lines} == {("cost", "plan", 11, 11)}


def test_per_state():
    lines = json_lines(run("plans", 4, 9, "--target", 6, "--per-state").stdout)
    assert [(line["cost"], line["levels"]) for line in lines] == [(8, [4, 6]), (9, [0, 6])]


def test_per_state_on_random_puzzles():
    for puzzle in random_puzzles(5, 150, jugs=(2, 3), largest=5, rules=True):
        task, expected = puzzle.task, []
        depths = {state: depth for depth, state in breadth_first(task, {})}
        ways = [((), task.start)]
        for plan, state in ways:
            expected += [plan] * meets_goal(task, state)
            ways += [((*plan, move), after) for move, after in successors(task, state) if depths[after] > len(plan)]
        assert_lists(plans(puzzle, Options(), per_state=True), expected, puzzle)


@pytest.mark.parametrize("puzzle", [WIDE, Puzzle([55624, 63555], Goal(target=32754))], ids=["wide", "deep"])
def test_the_first_plan_is_solves(puzzle):
    [first], solved = plans(puzzle, Options(cross_check="off"), count=1), jugplan.solve(puzzle, cross_check="off")
    assert (first.plan, first.found_by) == (solved.plan, solved.found_by)


@pytest.mark.parametrize("solver_comes_first", [True, False])
def test_further_best_plans_of_a_puzzle_far_beyond_search(solver_comes_first, monkeypatch):
    if not solver_comes_first:
        monkeypatch.setattr("jugplan.questions.plans._solvers_plan", lambda state: None)
    listed = list(plans(WIDE, Options(), count=10))
    assert len({item.plan for item in listed}) == 10
    assert {verified_cost(WIDE.task, item.plan) for item in listed} == {21}


def test_plans_after_one_that_the_search_found(monkeypatch):
    monkeypatch.setattr("jugplan.portfolio.scheduling.GRACE", 0)
    listed = assert_lists(plans(FIRST, Options()), every_plan(FIRST.task), FIRST)
    assert [item.found_by for item in listed[:2]] == ["bfs", "sat-binary"]
    twins = Puzzle([3, 3, 4], Goal(target=2), minimize="drawn")
    best = list(plans(twins, Options(), optimal=True))
    assert [item.found_by for item in best[:2]] == ["bfs", "cpsat"]
    assert {item.plan for item in best} == {item.plan for item in plans(twins, Options(encoding="cpsat"), optimal=True)}


def test_no_plan_and_the_empty_plan():
    for flags in ([], ["--per-state"]):
        done = run("plans", 2, 6, "--target", 5, *flags)
        assert (done.returncode, done.stdout) == (1, "")
        assert "multiple of 2" in done.stderr
    assert [item.plan for item in plans(Puzzle([2, 6], Goal(target=0)), Options())] == [()]


def test_a_limit_never_looks_like_the_end():
    done = run("plans", 4, 9, "--target", 6, "--max-moves", 9)
    assert (done.returncode, {line["cost"] for line in json_lines(done.stdout)} - {9}) == (3, {8})
    assert "not complete" in done.stderr
    for per_state in (False, True):
        with pytest.raises(LimitReached, match="time limit of 1 s"):
            list(plans(WIDE, Options(time_limit=1, cross_check="off"), per_state=per_state))
    with pytest.raises(LimitReached, match="limit of 7 moves"):
        next(plans(FIRST, Options(max_moves=7)))


def test_the_consumers_time_does_not_count(monkeypatch):
    stream, clock = plans(MANY, Options(time_limit=30)), time.monotonic
    for hours in range(1, 6):
        next(stream)
        monkeypatch.setattr(time, "monotonic", lambda hours=hours: clock() + 3600 * hours)
    assert len(list(islice(stream, 5))) == 5


def test_a_paused_stream_is_idle_and_an_abandoned_one_is_gone():
    stream = plans(MANY, Options())
    next(stream)
    dismiss_spares()
    before = set(psutil.Process().children())
    next(stream)
    [worker] = set(psutil.Process().children()) - before
    time.sleep(0.1)
    used = worker.cpu_times()
    time.sleep(0.3)
    assert worker.cpu_times() == used
    del stream
    assert not worker.is_running()


@pytest.mark.parametrize(
    ("puzzle", "lines"),
    [(MANY, 3), (Puzzle([53, 185], Goal(target=17)), 1)],
    ids=["quick plans", "no second plan in sight"],
)
def test_a_closed_pipe_stops_it_quietly(puzzle, lines):
    command = [*COMMAND, "plans", *map(str, puzzle.capacities), f"--target={puzzle.goal.target}", "--cross-check=off"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert all(process.stdout.readline() for _ in range(lines))
        workers = psutil.Process(process.pid).children()
        process.stdout.close()
        assert (process.wait(30), process.stderr.read()) == (141, b"")
    assert workers
    assert not any(worker.is_running() for worker in workers)


def test_an_encoding_that_drops_a_plan_is_caught(tmp_path):
    (tmp_path / "planted.py").write_text("""
from jugplan.encodings.sat_order import SatOrder
class Planted(SatOrder):
    def pour(self, when, source, target, *after):
        super().pour(when, source, target, *after)
        if source.capacity == 4:
            self.builder.implies([when], [])
""")
    with pytest.raises(Disagreement, match="next plan"):
        list(plans(FIRST, Options(encoding=f"{tmp_path}/planted.py:Planted")))


def test_bad_requests_are_refused_at_the_call():
    with pytest.raises(InputError, match="count"):
        plans(FIRST, Options(), count=0)
    with pytest.raises(InputError, match="encoding"):
        plans(FIRST, Options(encoding="cpsat"), per_state=True)
    with pytest.raises(InputError, match="goal"):
        plans(Puzzle([4, 9]), Options())

"""Many calls in one process: nothing leaks, and nothing passes from one call to the next."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from in_process import ENCODINGS
from planting import plugin, script
from support import needs_linux, needs_posix, optimum, random_puzzles

import jugplan
from jugplan import Fault, Goal, Puzzle

pytestmark = pytest.mark.slow

PUZZLE = Puzzle([4, 9], Goal(target=6))


@needs_linux
def test_repeated_calls_leak_nothing():
    source = """
        from jugplan.runtime.pool import dismiss_spares
        me = psutil.Process()
        def held(rounds):
            for _ in range(rounds):
                for _ in range(10):
                    assert jugplan.solve(EASY, encoding="sat-binary", bounds=False).cost == 8
                assert jugplan.solve(EASY, encoding="sat-binary", time_limit=1e-6).status == "unknown"
            assert len(me.children()) <= 4
            dismiss_spares()
            gc.collect()
            return me.num_fds(), threading.active_count(), len(me.children()), len(gc.get_objects())
        before, after = held(1), held(4)
        assert after[:3] == before[:3] and after[1:3] == (1, 0), (before, after)
        assert after[3] < before[3] + 30, (before, after)
    """
    script(source)


def test_calls_from_several_threads_get_their_own_answers():
    puzzles = list(random_puzzles(6, 40, "target", jugs=(2, 2), classic=True))
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda puzzle: jugplan.solve(puzzle, encoding="sat-binary", bounds=False), puzzles)
        assert [result.cost for result in results] == list(map(optimum, puzzles))


def test_a_worker_outlives_the_thread_that_first_used_it():
    source = """
        for _ in range(3):
            thread = threading.Thread(target=lambda: print(jugplan.solve(EASY, encoding="sat-binary").cost))
            thread.start()
            thread.join()
    """
    assert script(source) == "8\n8\n8\n"


@needs_posix
def test_a_forked_child_leaves_its_parents_workers_alone():
    source = """
        import warnings
        from functools import partial
        from itertools import count
        from jugplan.runtime.runner import Job, stream
        warnings.simplefilter("ignore", DeprecationWarning)
        jugplan.solve(EASY, encoding="sat-binary")
        counting = stream(Job("counter", partial(count)), jugplan.Options().budget())
        next(counting)
        if not (child := os.fork()):
            print(jugplan.solve(EASY, encoding="sat-binary").cost)
            counting.close()
            sys.exit()
        assert os.waitpid(child, 0)[1] == 0
        print(next(counting))
        print(jugplan.solve(EASY, encoding="sat-binary").cost)
    """
    assert script(source) == "8\n1\n8\n"


def test_an_earlier_jobs_memory_does_not_count_against_a_small_limit(tmp_path):
    encoding = plugin(tmp_path, "if 'HOARD' in os.environ: sys.hoard = b'x' * 200_000_000")
    source = """
        os.environ["HOARD"] = "yes"
        print(jugplan.solve(EASY, encoding=sys.argv[1]).peak_megabytes > 190)
        del os.environ["HOARD"]
        print(jugplan.solve(EASY, encoding=sys.argv[1], memory_limit=150).status)
    """
    assert script(source, encoding) == "True\noptimal\n"


def test_what_a_plugin_changes_in_its_worker_reaches_no_other_job(tmp_path):
    action = "from jugplan.solving import optimal; optimal.fewest_move_counts = None"
    assert jugplan.solve(PUZZLE, encoding=plugin(tmp_path, action)).cost == 8
    assert jugplan.solve(PUZZLE, encoding="sat-binary").cost == 8


def test_edits_to_a_plugin_and_its_helper_take_effect(tmp_path):
    helper = tmp_path / "helper.py"
    helper.write_text("")
    encoding = plugin(tmp_path, f"sys.path.append({str(tmp_path)!r}); import helper")
    assert jugplan.solve(PUZZLE, encoding=encoding).cost == 8
    helper.write_text("raise KeyError('edited')")
    with pytest.raises(Fault, match="edited"):
        jugplan.solve(PUZZLE, encoding=encoding)
    assert jugplan.solve(PUZZLE, encoding=plugin(tmp_path, "pass")).cost == 8


def test_a_reused_worker_follows_the_working_directory_and_environment(tmp_path, monkeypatch):
    encoding = plugin(tmp_path, "pathlib.Path('seen').write_text(os.environ['PLACE'])")
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        monkeypatch.setenv("PLACE", name)
        jugplan.solve(PUZZLE, encoding=encoding)
        assert (tmp_path / name / "seen").read_text() == name


def test_a_seed_gives_the_same_plan_in_any_process():
    source = f"""
        Goal, Puzzle = jugplan.Goal, jugplan.Puzzle
        puzzles = [
            Puzzle([3, 5, 7], Goal(total=11)),
            Puzzle([3, 3, 5, 8], Goal(target=4)),
            Puzzle([3, 5, 8], Goal(amounts=[1, 2]), ban=["fill 0", "pour 2 1"], forbid=[[3, 2, 0], [0, 5, 8]]),
        ]
        jobs = [(name, at, bounds) for name in {ENCODINGS} for at in range(3) for bounds in (True, False)]
        for name, at, bounds in jobs[:: int(sys.argv[1])]:
            result = jugplan.solve(puzzles[at], encoding=name, seed=5, threads=1, bounds=bounds)
            print(name, at, bounds, result.status, result.plan, [attempt.conflicts for attempt in result.attempts])
    """
    # In opposite orders, so that each job also finds its worker with a different past.
    forwards, backwards = (
        script(source, step, env=os.environ | {"PYTHONHASHSEED": seed}).splitlines()
        for step, seed in [(1, "1"), (-1, "2")]
    )
    assert forwards == backwards[::-1]
    assert sum(" optimal " in line for line in forwards) == 6 * len(ENCODINGS)


@pytest.mark.parametrize(
    "arguments",
    [["-c", "import jugplan"], ["-m", "jugplan", "--help"], ["-m", "jugplan", "solve", "4", "10", "--target", "7"]],
)
def test_quick_answers_load_no_solver_library(arguments):
    done = subprocess.run([sys.executable, "-P", "-X", "importtime", *arguments], capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert done.returncode == int("solve" in arguments)
    assert "jugplan" in loaded
    assert not loaded & {"numpy", "ortools", "pysat", "flint", "matplotlib", "distributed"}

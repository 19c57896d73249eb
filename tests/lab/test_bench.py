"""`bench`: the grid, the verdicts, resuming, the report and the cluster."""

import io
import json
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import nullcontext, suppress
from datetime import UTC, datetime
from xml.etree import ElementTree

import distributed
import numpy
import psutil
import pytest
from planted_encodings import SAT, before_each_pour, plant
from support import COMMAND, ROOT, SIGKILL, json_lines, needs_posix, optimum, run

from jugplan import Goal, InputError, Options, Puzzle, generate
from jugplan.cli import main
from jugplan.encodings.cpsat import CpSat
from jugplan.lab.bench import benchmark as bench_module
from jugplan.lab.bench import executors, grid, trials
from jugplan.lab.bench.benchmark import bench
from jugplan.lab.bench.folder import locked
from jugplan.lab.bench.suites import read_suite
from jugplan.solving import Constraint, HorizonStrategy

pytestmark = pytest.mark.slow

DIE_HARD = {"capacities": [3, 5], "goal": {"target": 4}}
# The best plans of DIE_HARD pour from 5 into 3. Without that pour, the best has 8 moves.
NO_POUR_INTO_3 = "self.builder.implies([when] if target.capacity == 3 else [-1], [])"


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing takes longer than the runs of most tests."""
    monkeypatch.setitem(sys.modules, "matplotlib", None)


class InThisProcess(nullcontext):
    """Stands in for ProcessRunner."""

    peak_megabytes = 0

    def __init__(self, fresh, template):
        super().__init__(self)

    def start(self, job, budget):
        self._events = ((job.name, event) for event in job.call())

    def events(self, budget):
        return self._events


@pytest.fixture
def no_workers(monkeypatch):
    """Starting a process takes longer than a small run. This is for tests that need no limit and no isolation."""
    monkeypatch.setattr(sys, "path", list(sys.path))  # Loading a plug-in adds its folder.
    monkeypatch.setattr(trials, "ProcessRunner", InThisProcess)
    monkeypatch.setattr(executors, "template", lambda load: nullcontext())
    for module in (grid, trials):
        monkeypatch.setattr(module, "stream", lambda job, budget: job.call())


@pytest.fixture
def quickly(no_figures, no_workers):
    pass


def puzzles(count):
    return [{"capacities": [3, 5 + 3 * n], "goal": {"target": 1}} for n in range(count)]


def suite_file(folder, records):
    (path := folder / "suite.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def stored(folder):
    return json_lines((folder / "runs.jsonl").read_text())


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_the_command_writes_runs_a_report_and_figures(tmp_path):
    name = '_$x^$ </svg><script>alert("名")</script>'
    spec = plant(tmp_path / "odd.py", SAT, "    def level(", f"    name = {name!r}\n\n    def level(")
    suite = suite_file(tmp_path, [{"id": name + "\x01", "puzzle": DIE_HARD, "optimum": 6}, *puzzles(1)])
    out = tmp_path / "new" / "out"
    done = run(
        "bench", suite, "--encoding", "cpsat", "--encoding", spec, "--no-bounds", "--against", "jugs", "--out", out
    )
    assert done.returncode == 0, done.stderr
    assert all(" 2/2 " in line for line in done.stdout.splitlines()[1:3])
    assert [line[:5] for line in done.stderr.splitlines()] == ["[1/4]", "[2/4]", "[3/4]", "[4/4]"]

    runs = stored(out)
    assert [(row["found_by"], row["cost"]) for row in runs] == [("cpsat", 6), (name, 6), ("cpsat", 4), (name, 4)]
    for row in runs:
        assert (row["format"], row["outcome"], row["configuration"]["bounds"]) == (1, "solved", False)
        assert [call["horizon"] for call in row["attempts"]] == list(range(row["cost"] + 1))
        assert row["attempts"][-1]["constraints"] > row["attempts"][0]["constraints"] > 0
        assert row["peak_megabytes"] > 10
        assert {"ortools", "python-sat"} < row["versions"].keys()

    page = (out / "report.html").read_text()
    assert page.count("<svg") == page.count("</svg>") == 5
    assert "<script" not in page
    assert " src=" not in page
    assert page.count('href="') == page.count('href="#') + page.count('href="data:')
    for figure in ("cactus", "horizon", "size", "scaling"):
        assert (out / f"{figure}.pdf").read_bytes().startswith(b"%PDF")
        assert name in ElementTree.parse(out / f"{figure}.svg").getroot().itertext()
    assert "cpsat (s)" in ElementTree.parse(out / "scatter.svg").getroot().itertext()


def test_the_grid_is_the_product_of_the_settings_that_apply(tmp_path, quickly):
    flags = "--encoding cpsat --encoding sat-order --sat-solver glucose4 --sat-solver minisat22 --bounds --no-bounds"
    assert main(["bench", str(suite_file(tmp_path, [DIE_HARD])), *flags.split(), "--bfs", "--out", str(tmp_path)]) == 0
    sat = [f"sat-order {solver} {bounds}" for solver in ("glucose4", "minisat22") for bounds in ("bounds", "no-bounds")]
    runs = {row["label"]: row for row in stored(tmp_path)}
    assert list(runs) == ["cpsat bounds", "cpsat no-bounds", *sat, "bfs"]
    assert all(row["found_by"] == label.split()[0] and row["cost"] == 6 for label, row in runs.items())
    assert len(runs["cpsat bounds"]["attempts"]) < len(runs["cpsat no-bounds"]["attempts"])


def test_every_run_has_a_process_of_its_own(tmp_path, no_figures):
    log = tmp_path / "pids"
    spec = before_each_pour(tmp_path / "spy.py", f"open({str(log)!r}, 'a').write(f'{{os.getpid()}} ')")
    result = bench(puzzles(2), tmp_path, encodings=[spec], seeds=2, prunes=[[], ["undo"]], jobs=3)
    pids = set(map(int, log.read_text().split()))
    assert len(pids) == len(result.runs) == 8
    assert not any(map(psutil.pid_exists, pids))
    assert {(run.label, run.seed) for run in result.runs} == {
        (f"Planted prune={switches}", seed) for switches in ("none", "undo") for seed in (0, 1)
    }


def test_a_run_has_its_own_peak_memory_and_only_its_own_libraries(tmp_path, no_figures):
    greedy = "assert 'ortools' not in __import__('sys').modules; self.x = 5 in self.capacities and b'x' * 2**26"
    spec = before_each_pour(tmp_path / "greedy.py", f"hasattr(self, 'x') or exec({greedy!r})")
    large, _, small, _ = runs = bench(puzzles(2), tmp_path, encodings=[spec, "cpsat"]).runs
    assert {run.outcome for run in runs} == {"solved"}
    assert 50 < large.peak_megabytes - small.peak_megabytes < 80


def test_each_way_to_fail_is_an_outcome(tmp_path, no_figures):
    failures = {
        "crash": "os.abort()",
        "timeout": "time.sleep(600)",
        "memory": "x = b'x' * 2**28; time.sleep(600)",
        "wrong": "return",
    }
    specs = [before_each_pour(tmp_path / f"{name}.py", statement) for name, statement in failures.items()]
    result = bench([DIE_HARD], tmp_path, Options(time_limit=3, memory_limit=200), encodings=specs, jobs=2)
    assert [run.outcome for run in result.runs] == list(failures)
    assert [run.label for run in result.runs] == specs
    assert result.runs[1].cost is None, "the reference knows the answer, and must not give it"
    assert [(row.solved, row.par2) for row in result.standings] == [(0, 6)] * 4
    assert "Wrong answers: 1" in result.report.read_text()


def test_what_an_encoding_cannot_take_is_refused_and_counted(tmp_path, quickly):
    suite = [Puzzle([10**9, 7], Goal(target=7)), DIE_HARD | {"minimize": "poured"}, DIE_HARD]
    result = bench(suite, tmp_path, encodings="sat-direct")
    assert [run.outcome for run in result.runs] == ["refused", "refused", "solved"]
    assert result.standings[0].par2 == pytest.approx((4 * 60 + result.runs[2].seconds) / 3, abs=1e-5)


def test_a_refusal_gives_no_advice_that_holds_only_for_solve(tmp_path, monkeypatch, quickly):
    monkeypatch.setattr("jugplan.solving.size.MAX_CONSTRAINTS", 1)
    [run] = bench([DIE_HARD], tmp_path, encodings="cpsat").runs
    assert run.outcome == "refused"
    assert run.reason.endswith("(the limit is 1e+00)")


def test_decimal_costs_and_unsolvable_puzzles_survive_the_file(tmp_path, quickly):
    suite = tmp_path / "suite.jsonl"
    suite.write_bytes(
        b'\xef\xbb\xbf{"id": 1.5, "Optimum": 2.50, "puzzle": {"capacities": [1.5, 2.5], "goal": {"target": 1}, '
        b'"minimize": "drawn"}}\r\n\r\n{"puzzle": {"capacities": [2, 4], "goal": {"target": 1}, "drain": false}, '
        b'"optimum": "unsolvable"}'
    )
    first, second = (bench(suite, tmp_path, encodings=["cpsat"]) for _ in range(2))
    assert [(run.outcome, str(run.cost)) for run in first.runs] == [("solved", "2.5"), ("solved", "None")]
    assert (second.reused, second.runs[0].cost, second.standings) == (2, first.runs[0].cost, first.standings)


@pytest.mark.parametrize(("key", "evidence"), [(6, "the suite's optimum is 6"), (None, "the reference found")])
def test_a_wrong_answer_is_loud(key, evidence, tmp_path, capsys, quickly):
    suite = suite_file(tmp_path, [{"puzzle": DIE_HARD, "optimum": key}])
    spec = before_each_pour(tmp_path / "lossy.py", NO_POUR_INTO_3)
    for _ in range(2):  # A stored wrong answer is as loud as a new one.
        assert main(["bench", str(suite), "--encoding", spec, "--no-bounds", "--out", str(tmp_path)]) == 4
        line = capsys.readouterr().out.splitlines()[-1]
        assert line.startswith("WRONG: Planted on puzzle 1, seed 0: it claims that no plan costs less than 8")
        assert evidence in line
    assert [(row["status"], row["outcome"]) for row in stored(tmp_path)] == [("optimal", "wrong")]


def test_the_report_gives_the_references_proof_that_there_is_no_plan(tmp_path, no_figures):
    suite = suite_file(tmp_path, [{"capacities": [2, 4], "goal": {"target": 1}}])
    for _ in range(2):
        result = bench(suite, tmp_path, Options(max_moves=3), encodings="sat-order")
        assert [(run.outcome, run.optimum) for run in result.runs] == [("undecided", "unsolvable")]
    assert "<h1>jugplan benchmark: suite.jsonl</h1>" in result.report.read_text()


def test_a_later_run_can_show_an_earlier_one_wrong(tmp_path, monkeypatch, quickly):
    monkeypatch.setattr(bench_module, "reference_cost", lambda *_: None)  # As for a puzzle beyond search.
    spec = before_each_pour(tmp_path / "lossy.py", NO_POUR_INTO_3)
    assert not bench([DIE_HARD], tmp_path, encodings=[spec]).wrong
    [wrong] = bench([DIE_HARD], tmp_path, encodings=[spec, "sat-order"]).wrong
    assert "sat-order found a valid plan of cost 6" in wrong.contradiction
    assert [row["outcome"] for row in stored(tmp_path)] == ["wrong", "solved"]


def test_a_corrected_key_changes_the_verdict_and_redoes_nothing(tmp_path, quickly):
    for key, outcome in [(7, "wrong"), ("unsolvable", "wrong"), (5, "wrong"), (6, "solved")]:
        result = bench([{"puzzle": DIE_HARD, "optimum": key}], tmp_path, encodings=["sat-order"])
        assert ([row["outcome"] for row in stored(tmp_path)], result.reused) == ([outcome], key != 7)


def test_only_what_changed_is_redone_and_nothing_is_lost(tmp_path, quickly):
    spec = plant(tmp_path / "mine.py")

    def made(suite, options=None, spec=spec):
        result = bench(suite, tmp_path, options, encodings=[spec, "sat-order"])
        return len(result.runs) - result.reused

    one, two = puzzles(2)
    assert made([one]) == 2
    first = (tmp_path / "runs.jsonl").read_text()
    assert made([one], spec=plant(tmp_path / "moved.py")) == 0
    assert made([one, two]) == 2
    assert made([one], Options(time_limit=59)) == 2
    plant(tmp_path / "mine.py", SAT + "# edited\n")
    assert made([one]) == 1
    assert (tmp_path / "runs.jsonl").read_text().startswith(first)
    assert made([{"id": "renamed", "puzzle": one}]) == 0
    assert len(stored(tmp_path)) == 7


def labels(tmp_path, flags, capsys):
    """The rows that the flags make, after checking that each solved its puzzle."""
    arguments = ["bench", str(suite_file(tmp_path, [DIE_HARD])), "--no-bounds", "--out", str(tmp_path), "--json"]
    assert main([*arguments, *flags]) == 0
    [summary] = json_lines(capsys.readouterr().out)
    assert [row["solved"] for row in summary["standings"]] == [1] * summary["runs"]
    return {row["label"] for row in summary["standings"]}


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (
            "--move-encoding log --move-encoding ladder_moves.py:Ladder",
            {"sat-order moves=log", "sat-order moves=ladder"},
        ),
        (
            "--strategy linear --strategy strides.py:Strides:stride=4",
            {"sat-order linear", "sat-order strides:stride=4"},
        ),
        (
            "--encoding radix.py:Radix:radix=2 --encoding radix.py:Radix:radix=4",
            {"sat-order", "radix:radix=2", "radix:radix=4"},
        ),
        (
            "--constraint none --constraint 'rules.py:SomeJugAtAnEnd + rules.py:NeverBackToStart'",
            {"sat-order prune=all", "sat-order +SomeJugAtAnEnd +NeverBackToStart prune=no-ops,undo"},
        ),
    ],
)
def test_each_kind_of_plugin_is_an_axis(flags, expected, tmp_path, capsys, monkeypatch, quickly):
    monkeypatch.chdir(ROOT / "examples" / "plugins")
    assert labels(tmp_path, ["--encoding", "sat-order", *shlex.split(flags)], capsys) == expected
    assert len({row["attempts"][-1]["constraints"] for row in stored(tmp_path)}) == len(expected)


def test_solver_parameters_are_swept_and_recorded(tmp_path, capsys, quickly):
    flags = "--encoding cpsat --encoding sat-order --param none --param symmetry_level=1 --param symmetry_level=2"
    swept = [f"cpsat cp_model_presolve=true symmetry_level={level}" for level in (1, 2)]
    assert labels(tmp_path, [*flags.split(), "--param", "cp_model_presolve=true"], capsys) == {
        "cpsat",
        *swept,
        "sat-order",
    }
    used = [
        [row["solver_parameters"].get(key) for key in ("cp_model_presolve", "symmetry_level")]
        for row in stored(tmp_path)
    ]
    assert used == [["false", "0"], ["true", "1"], ["true", "2"], [None, None]]
    assert "cp_model_probing_level=0" in (tmp_path / "report.html").read_text()


def test_a_parameter_goes_to_the_solvers_that_know_it(tmp_path, capsys, quickly):
    pytest.importorskip("z3")
    found = labels(tmp_path, ["--param", "symmetry_level=1", "--param", "phase=random"], capsys)
    tuned = {"cpsat symmetry_level=1", "cpsat-table symmetry_level=1", "smt-bv phase=random", "smt-int phase=random"}
    assert found == {*tuned, "sat-binary", "sat-direct", "sat-order", "sat-residue"}


def test_each_seed_is_a_search_of_its_own(tmp_path, quickly):
    runs = bench([{"capacities": [5, 7, 11], "goal": {"target": 8}}], tmp_path, encodings="cpsat", seeds=3).runs
    assert len({run.conflicts for run in runs}) == 3
    assert [run.solver_parameters.get("preferred_variable_order") for run in runs] == [None, *["IN_RANDOM_ORDER"] * 2]


def test_an_smt_run_records_its_solver(tmp_path, no_figures):
    pytest.importorskip("z3")
    [run] = bench([DIE_HARD], tmp_path, encodings="smt-int", sat_solvers=["glucose4", "minisat22"]).runs
    assert (run.cost, run.found_by, run.configuration.sat_solver) == (6, "smt-int", None)
    assert "z3-solver" in run.versions


def test_an_edit_to_any_plugin_makes_new_runs(tmp_path, quickly):
    files = shutil.copytree(ROOT / "examples" / "plugins", tmp_path / "plugins")
    options = Options(
        encoding="sat-order",
        move_encoding=f"{files}/ladder_moves.py:Ladder",
        strategy=f"{files}/strides.py:Strides",
        constraints=f"{files}/rules.py:SomeJugAtAnEnd",
    )
    assert bench([DIE_HARD], tmp_path, options).runs[0].outcome == "solved"
    for name, reused in [("radix.py", 1), ("ladder_moves.py", 0), ("strides.py", 0), ("rules.py", 0)]:
        (files / name).write_text((files / name).read_text() + "# edited\n")
        assert bench([DIE_HARD], tmp_path, options).reused == reused, name


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def test_an_encoding_that_is_broken_in_a_package_beside_it_no_longer_shows_as_solved(tmp_path, no_figures):
    write(tmp_path, {"mine.py": "from kit.levels import Planted", "kit/__init__.py": "", "kit/levels.py": SAT})
    spec = f"{tmp_path}/mine.py:Planted"
    assert not bench([DIE_HARD], tmp_path, encodings=spec).wrong
    before_each_pour(tmp_path / "kit" / "levels.py", NO_POUR_INTO_3)
    assert bench([DIE_HARD], tmp_path, encodings=spec).wrong


@pytest.mark.parametrize(
    ("at_the_top", "in_a_method", "edited"),
    [
        ("import beside", "pass", "beside.py"),
        ("import beside", "pass", "kit/deep/part.py"),
        ("", "from kit.deep import part", "kit/deep/part.py"),
        ("__import__('kit.deep.part')", "pass", "kit/deep/part.py"),
        ("", "import far_away", "../library/far_away.py"),
    ],
)
def test_an_edit_to_whatever_a_plugin_imports_makes_new_runs(
    at_the_top, in_a_method, edited, tmp_path, monkeypatch, quickly
):
    folder = tmp_path / "plugin"
    write(folder, {"beside.py": "import kit.deep.part", "kit/deep/part.py": "", "unused.py": ""})
    write(tmp_path, {"library/far_away.py": ""})
    monkeypatch.syspath_prepend(tmp_path / "library")
    spec = before_each_pour(folder / "mine.py", in_a_method)
    (folder / "mine.py").write_text(f"{at_the_top}\n{(folder / 'mine.py').read_text()}")
    try:
        assert bench([DIE_HARD], tmp_path, encodings=spec).runs[0].outcome == "solved"
        for name, reused in [("unused.py", 1), (edited, 0)]:
            (folder / name).write_text((folder / name).read_text() + "\n# edited")
            assert bench([DIE_HARD], tmp_path, encodings=spec).reused == reused, name
    finally:
        for name in ("kit", "kit.deep", "kit.deep.part", "far_away"):
            sys.modules.pop(name, None)


def test_an_edit_to_a_module_that_a_class_uses_makes_new_runs(tmp_path, monkeypatch, no_figures):
    write(tmp_path, {"rows_of_a_cell.py": "def row(literals): return literals"})
    monkeypatch.syspath_prepend(tmp_path)
    source = "from rows_of_a_cell import row" + SAT.replace("return holds", "return row(holds)")
    exec(source, names := {"__name__": "a_cell"})
    assert bench([DIE_HARD], tmp_path, encodings=names["Planted"]).runs[0].outcome == "solved"
    write(tmp_path, {"rows_of_a_cell.py": "def row(literals): return literals[:1]"})
    assert bench([DIE_HARD], tmp_path, encodings=names["Planted"]).runs[0].outcome == "crash"


@needs_posix
@pytest.mark.skipif(not shutil.which("cadical"), reason="the standalone cadical is not installed")
def test_a_solver_behind_a_script_is_run_again_and_a_program_only_if_it_changed(tmp_path, quickly):
    def reused(solver):
        race = bench([DIE_HARD], tmp_path, encodings="sat-order", sat_solvers=[solver])
        assert [(run.outcome, run.conflicts) for run in race.runs] == [("solved", None)]
        return race.reused

    script, program = ROOT / "examples/plugins/solver.sh", shutil.copy(shutil.which("cadical"), tmp_path)
    assert [reused(solver) for solver in (script, script, program, program)] == [0, 0, 0, 1]
    with open(program, "ab") as file:
        file.write(b"\0")
    assert reused(program) == 0


def test_a_class_is_reused_until_it_is_redefined(tmp_path, no_figures):
    def defined(source):
        exec(source, names := {"__name__": "a_cell"})
        return names["Planted"]

    first, edited = defined(SAT), defined(SAT.replace("return holds", "return tuple(holds)"))
    races = [bench([DIE_HARD], tmp_path, encodings=[plugin]) for plugin in (first, first, edited)]
    assert [(race.reused, race.runs[0].revision) for race in races] == [(0, 1), (1, 1), (0, 2)]
    both = bench([DIE_HARD], tmp_path, encodings=[first, edited])
    assert (both.reused, [run.label for run in both.runs]) == (2, ["Planted #1", "Planted #2"])


@pytest.mark.parametrize(("library", "reused"), [("jugplan", 0), ("python-sat", 0), ("ortools", 1)])
def test_times_from_another_version_are_kept_but_not_reused(library, reused, tmp_path, quickly):
    began = datetime.now(UTC).replace(microsecond=0)
    bench([DIE_HARD], tmp_path, encodings="sat-order")
    [old] = stored(tmp_path)
    assert began <= datetime.fromisoformat(old["timestamp"]) <= datetime.now(UTC)
    old["versions"][library] = "0.0.1"
    (tmp_path / "runs.jsonl").write_text(json.dumps(old) + "\n")
    assert bench([DIE_HARD], tmp_path, encodings="sat-order").reused == reused
    assert (stored(tmp_path)[0], len(stored(tmp_path))) == (old, 2 - reused)


def test_a_key_does_not_depend_on_the_terminals_encoding(tmp_path, monkeypatch, quickly):
    suite = [DIE_HARD | {"names": ["pequeña", "grande"]}]
    for encoding, reused in [("utf-8", 0), ("ascii", 1)]:
        monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding))
        assert bench(suite, tmp_path, encodings="bfs").reused == reused


def test_a_suites_keys_follow_it_into_each_run_and_repeated_ids_are_told_apart(tmp_path, quickly):
    one, two = puzzles(2)
    for family in ("old name", "new name"):
        suite = [{"id": 1, "Family": family, "size": numpy.int64(3), "puzzle": one}, {"id": "1", "puzzle": two}]
        bench(suite, tmp_path, encodings="bfs")
    assert [(row["id"], row["puzzle_label"], row["extra"], row["optimum"]) for row in stored(tmp_path)] == [
        (1, "1 #1", {"family": "new name", "size": 3}, 4),
        ("1", "1 #2", {}, optimum(read_suite(two)[0].puzzle)),
    ]


class NoMoves(Constraint):
    def constrain(self, step):
        self.builder.clause([step.idle])


class NoRules(CpSat):
    def pour(self, *_):
        pass

    def unchanged(self, *_):
        pass


@pytest.mark.parametrize(
    ("plugins", "ids", "outcomes"),
    [
        ({"encodings": "cpsat"}, ["start-3x200"], {"solved"}),
        ({"encodings": "cpsat", "constraints": NoMoves}, ["start-3x200", "none-gcd"], {"wrong", "undecided"}),
        ({"encodings": NoRules}, ["deep-60", "share-3x100"], {"wrong"}),
    ],
)
def test_a_model_that_cannot_plan_gets_no_credit(plugins, ids, outcomes, tmp_path, no_figures):
    suite = [line for line in json_lines((ROOT / "benchmarks/suite.jsonl").read_text()) if line["id"] in ids]
    options = Options(max_moves=100 if "deep-60" in ids else 12)
    result = bench(suite, tmp_path, options, bounds=[True, False], jobs=2, **plugins)
    assert len(result.runs) == 2 * len(ids)
    assert {run.outcome for run in result.runs} == outcomes


def test_the_solver_is_alone_and_the_bounds_are_off_unless_asked_for(tmp_path, no_figures):
    suite = [{"capacities": [2, 4], "goal": {"target": 1}}, DIE_HARD]
    no_plan, plain = bench(suite, tmp_path, Options(max_moves=8), encodings="sat-order").runs
    assert (no_plan.outcome, no_plan.reason) == ("undecided", "there is no plan within the limit of 8 moves")
    assert [call.horizon for call in plain.attempts] == list(range(7))


def test_a_plugin_that_turns_switches_off_is_labelled_and_each_run_records_its_pruning(tmp_path, quickly):
    rule = f"{ROOT}/examples/plugins/rules.py:NeverBackToStart"
    suite = [DIE_HARD, DIE_HARD | {"forbid": [[3, 5]]}]
    result = bench(suite, tmp_path, encodings="sat-order", constraints=["none", rule])
    with_rule = ("sat-order +NeverBackToStart prune=no-ops,undo", ("no-ops", "undo", "NeverBackToStart"))
    assert [(run.label, run.pruning) for run in result.runs] == [
        ("sat-order prune=all", ("no-ops", "undo", "order", "symmetry", "structure")),
        with_rule,
        ("sat-order prune=all", ("no-ops", "undo", "symmetry")),
        with_rule,
    ]
    assert "no-ops, undo, NeverBackToStart (2 runs)" in re.sub("</?span>", "", result.report.read_text())


@pytest.mark.parametrize(("second_proof", "outcome"), [(True, "solved"), (False, "timeout")])
def test_a_second_proof_is_not_timed_even_if_it_spans_the_limit(second_proof, outcome, tmp_path, no_figures):
    class Slow(CpSat):
        @classmethod
        def new_builder(cls, options):
            builder = super().new_builder(options)

            def slow_once(*arguments):
                del builder.solve
                with builder._second_proof() if second_proof else nullcontext():
                    time.sleep(1.1)
                return builder.solve(*arguments)

            builder.solve = slow_once
            return builder

    [run] = bench([DIE_HARD], tmp_path, Options(time_limit=1), encodings=Slow, params="symmetry_level=1").runs
    assert run.outcome == outcome
    assert run.seconds <= 1


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_what_counting_settled_in_an_old_release_is_not_reused(release, tmp_path, no_figures):
    old_runs = (ROOT / "tests/stored" / release / "bench/runs.jsonl").read_text()
    (tmp_path / "runs.jsonl").write_text(old_runs)
    old = next(row for row in json_lines(old_runs) if row["found_by"] == "counting")
    options = Options(time_limit=old["configuration"]["time_limit"])
    result = bench(old["puzzle"], tmp_path, options, encodings=old["label"], bounds=True)
    assert (result.reused, result.standings[0].solved) == (0, 0)
    assert (tmp_path / "runs.jsonl").read_text().startswith(old_runs)


def test_a_figure_of_an_earlier_command_does_not_stay_behind(tmp_path, monkeypatch, no_workers):
    assert bench([DIE_HARD], tmp_path, encodings="bfs", against="Capacity").figures[-1].name == "scaling.svg"
    (tmp_path / "cactus.svg").write_text("edited for the paper")
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    bench([DIE_HARD], tmp_path, encodings="bfs")
    assert [path.name for path in tmp_path.iterdir() if path.suffix in (".svg", ".pdf")] == ["cactus.svg"]


def test_a_torn_line_is_dropped_and_other_damage_is_refused(tmp_path, quickly):
    def resume():
        return bench(puzzles(2), tmp_path, encodings=["bfs"]).reused

    resume()
    file = tmp_path / "runs.jsonl"
    first, second = file.read_bytes().splitlines(keepends=True)
    for tail, reused in [(second[:3], 1), (second[:200], 1), (b"\0" * 9, 1), (second[:-1], 2)]:
        file.write_bytes(first + tail)
        assert resume() == reused
        assert file.read_bytes().startswith(first)
        assert len(stored(tmp_path)) == 2
    for content, message in [
        (first + second.replace(b'"format": 1', b'"format": 2') + second[:9], "line 2: written in format 2"),
        (first[:50] + b"\n" + second, "line 1: not valid JSON"),
        (first + second[:200] + b"\n", "line 2: not valid JSON"),
        (first + second[:200] + b"\r\n\n", "line 2: not valid JSON"),
        ((first + second).replace(b"\n", b"\r"), "line 1: not valid JSON"),
        (b"my notes", "line 1: not valid JSON"),
        (b'{"capacities": [3]}\n', "line 1: not a run"),
    ]:
        file.write_bytes(content)
        with pytest.raises(InputError, match=message):
            resume()
        assert file.read_bytes() == content


@needs_posix
@pytest.mark.parametrize(("ending", "code"), [(signal.SIGINT, 130), (SIGKILL, -9)])
def test_a_stopped_benchmark_leaves_no_process_and_resumes(ending, code, tmp_path, quickly):
    gate, stuck = tmp_path / "gate", tmp_path / "stuck"
    hang = f"open({str(stuck)!r}, 'w').write(str(os.getpid())); time.sleep(600)"
    spec = before_each_pour(tmp_path / "e.py", f"if 8 in self.capacities and not os.path.exists({str(gate)!r}): {hang}")
    suite = suite_file(tmp_path, puzzles(3))
    with subprocess.Popen([*COMMAND, "bench", suite, "--encoding", spec, "--out", tmp_path]) as process:
        try:
            wait_for(lambda: stuck.exists() and stuck.read_text())
            family = psutil.Process(process.pid).children(recursive=True)
            assert int(stuck.read_text()) in [member.pid for member in family]
        finally:
            process.send_signal(ending)
    assert process.returncode == code
    for member in family:
        with suppress(psutil.NoSuchProcess):
            wait_for(lambda member=member: member.status() == psutil.STATUS_ZOMBIE)
    gate.touch()
    result = bench(suite, tmp_path, encodings=[spec])
    assert (result.reused, result.standings[0].solved) == (1, 3)


def test_without_the_extra_the_runs_are_kept(tmp_path, capsys, monkeypatch, no_workers):
    arguments = ["bench", str(suite_file(tmp_path, [DIE_HARD])), "--encoding", "sat-order", "--out", str(tmp_path)]
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "matplotlib", None)
        patch.setitem(sys.modules, "distributed", None)
        assert main([*arguments, "--scheduler", "unused"]) == 2
        assert "scheduler: needs dask.distributed; install the lab extra" in capsys.readouterr().err
        assert main(arguments) == 0
        assert "the figures need matplotlib; install the lab extra" in capsys.readouterr().err
        assert "<svg" not in (tmp_path / "report.html").read_text()
    assert main(arguments) == 0
    assert "(0 new, 1 reused)" in capsys.readouterr().out
    assert "<svg" in (tmp_path / "report.html").read_text()


@needs_posix
def test_a_terminal_gets_a_progress_bar(tmp_path):
    ours, theirs = os.openpty()
    command = [*COMMAND, "bench", suite_file(tmp_path, puzzles(2)), "--encoding", "bfs", "--out", tmp_path]
    shown = b""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs, env=os.environ | {"TERM": "xterm"}):
        os.close(theirs)
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert "━" in shown.decode()
    assert "2/2" in shown.decode()


@pytest.mark.parametrize(
    ("record", "flags", "message"),
    [
        ({"capacities": [3]}, "", "line 2: goal: missing"),
        ({"puzzle": DIE_HARD, "optimum": "six"}, "", "line 2: optimum: expected a number or"),
        (DIE_HARD, "--encoding cpsta", "did you mean 'cpsat'"),
        (DIE_HARD, "--encoding bfs --strategy dubling", "did you mean 'doubling'"),
        (DIE_HARD, "--sat-solver glucose", "sat_solver: unknown"),
        (DIE_HARD, "--prune unod", "did you mean 'undo'"),
        (DIE_HARD, "--move-encoding spilt", "did you mean 'split'"),
        (DIE_HARD, "--encoding cpsat --param no_such_thing=1", "no_such_thing"),
        (DIE_HARD, "--param symetry_level=1", "did you mean 'symmetry_level'"),
        (DIE_HARD, "--param random_seed=1", "use --seed"),
        (DIE_HARD, "--encoding sat-order --param symmetry_level=1", "only the CP-SAT and SMT encodings"),
        ({"puzzle": DIE_HARD, "family": "a"}, "--against famly", "did you mean 'family'"),
        (DIE_HARD, "--seeds 0", "seeds: expected"),
        (DIE_HARD, "--encoding bfs --seeds 150000", "300,000 runs; the limit is"),
        (DIE_HARD, "--jobs 2 --scheduler unused", "jobs: does not go with a scheduler"),
    ],
)
def test_bad_input_is_refused_before_any_run(record, flags, message, tmp_path, capsys, no_workers):
    suite = suite_file(tmp_path, [DIE_HARD, record])
    assert main(["bench", str(suite), *flags.split(), "--out", str(tmp_path / "out")]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["report.html", "cactus.svg", "size.pdf", "runs.csv", "summary.tex"])
@pytest.mark.parametrize("kind", ["file", "folder", pytest.param("broken link", marks=needs_posix)])
def test_a_users_file_is_refused_before_any_work(name, kind, tmp_path):
    path = tmp_path / name
    {"file": path.touch, "folder": path.mkdir, "broken link": lambda: path.symlink_to("elsewhere")}[kind]()
    with pytest.raises(InputError, match=f"{name}: would be replaced"):
        bench([DIE_HARD], tmp_path, encodings=["bfs"])
    assert os.listdir(tmp_path) == [name]


def test_a_report_that_was_edited_is_kept_even_if_the_edit_comes_during_the_runs(tmp_path, quickly):
    report = bench([DIE_HARD], tmp_path, encodings=["bfs"]).report
    edited = report.read_text() + "<p>My conclusions</p>"
    with pytest.raises(InputError, match="has been edited"):
        bench(puzzles(1), tmp_path, encodings=["bfs"], on_progress=lambda _: report.write_text(edited))
    assert report.read_text() == edited
    assert len(stored(tmp_path)) == 2


def test_a_report_of_the_first_release_must_be_moved_and_its_runs_are_kept(tmp_path, quickly):
    out = shutil.copytree(ROOT / "tests/stored/0.1.0/bench", tmp_path / "out")
    old_runs = (out / "runs.jsonl").read_bytes()
    with pytest.raises(InputError, match=r"report\.html: would be replaced.*move it"):
        bench([DIE_HARD], out, encodings=["bfs"])
    (out / "report.html").rename(out / "old.html")
    bench([DIE_HARD], out, encodings=["bfs"])
    assert (out / "runs.jsonl").read_bytes().startswith(old_runs)


def test_a_folder_of_the_second_release_is_taken_over_and_other_output_there_stays(tmp_path, quickly):
    out = shutil.copytree(ROOT / "tests/stored/0.2.0/bench", tmp_path / "out")
    old_runs = (out / "runs.jsonl").read_bytes()
    assert main(["export", "3", "5", "--target", "4", "-o", str(out / "p.pddl")]) == 0
    bench([DIE_HARD], out, encodings=["bfs"])
    assert "bfs" in (out / "summary.csv").read_text()
    assert (out / "runs.jsonl").read_bytes().startswith(old_runs)
    assert (out / "p-domain.pddl").exists()


def test_the_runs_file_cannot_be_the_suite(tmp_path):
    suite = shutil.copy(ROOT / "tests/stored/0.1.0/bench/runs.jsonl", tmp_path)
    with pytest.raises(InputError, match="input"):
        bench(suite, tmp_path, encodings=["bfs"])
    assert os.listdir(tmp_path) == ["runs.jsonl"]


def test_a_folder_takes_one_benchmark_at_a_time(tmp_path):
    with locked(tmp_path), pytest.raises(InputError, match="another benchmark is writing"):
        bench([DIE_HARD], tmp_path, encodings=["bfs"])


@pytest.mark.parametrize("path", ["examples/suites/small.jsonl", "benchmarks/encodings.jsonl"])
def test_the_suites_keys_are_right(path):
    cases = read_suite(ROOT / path)
    assert [case.optimum for case in cases] == [optimum(case.puzzle) for case in cases]


def listening_addresses(processes):
    family = [member for process in processes for member in (process, *process.children(recursive=True))]
    return [link.laddr.ip for member in family for link in member.net_connections() if link.status == "LISTEN"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler and two workers, started by the commands in the manual with free ports."""
    folder = tmp_path_factory.mktemp("cluster")
    scheduler, worker = re.findall(r"^dask .*", (ROOT / "docs" / "lab.md").read_text(), re.MULTILINE)
    processes = []

    def start(command, *more):
        assert "--host 127.0.0.1" in command
        assert "--dashboard-address 127.0.0.1:" in command
        arguments = [sys.executable, "-m", *command.split(), *more]
        processes.append(psutil.Popen(arguments, cwd=folder, stderr=subprocess.DEVNULL, start_new_session=True))

    try:
        file = folder / "scheduler.json"
        start(re.sub("878[67]", "0", scheduler), "--scheduler-file", file)
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        start(worker.replace("tcp://127.0.0.1:8786", address), "--local-directory", folder)
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=90)
        yield address, listening_addresses(processes)
    finally:
        for process in processes:
            os.killpg(process.pid, SIGKILL)
            process.wait()


@needs_posix
def test_the_documented_cluster_listens_on_loopback_only(cluster):
    # The scheduler and each worker have a port and a dashboard, and each worker's supervisor has a port.
    assert cluster[1] == ["127.0.0.1"] * 8


@needs_posix
def test_a_cluster_gets_the_plugins_and_survives_a_lost_worker(cluster, tmp_path, no_figures):
    marks, file = tmp_path / "marks", tmp_path / "shipped.py"
    marks.mkdir()
    # Runs wait until both workers have one. The fourth puzzle then kills its worker, once, in mid-run.
    spec = before_each_pour(
        file,
        f"""os.chdir({str(marks)!r})
        open(f"worker-{{os.getppid()}}", "w")
        while len(os.listdir()) < 2: time.sleep(0.02)
        if source.capacity == 14 and not os.path.exists("killed"):
            open("killed", "w")
            os.kill(os.getppid(), 9)
            time.sleep(600)""",
    )
    (tmp_path / "kit").mkdir()
    (helper := tmp_path / "kit" / "beside.py").write_text("from jugplan.solving import Constraint\n")
    (rule := tmp_path / "rule.py").write_text(
        "from kit.beside import Constraint\nclass Rule(Constraint):\n    def constrain(self, step): pass"
    )

    class FromACell(HorizonStrategy):
        def horizons(self, window):
            while True:
                yield window.lower_bound

    suite = puzzles(5)
    result = bench(
        suite,
        tmp_path / "out",
        encodings=[spec],
        constraints=[f"{rule}:Rule"],
        strategies=[FromACell],
        scheduler=cluster[0],
        on_progress=lambda _: [
            path.unlink(missing_ok=True) for path in (file, helper, rule)
        ],  # No worker can read them.
    )
    assert (marks / "killed").exists()
    assert [run.cost for run in result.runs] == [optimum(case.puzzle) for case in read_suite(suite)]
    assert [row["outcome"] for row in stored(tmp_path / "out")] == ["solved"] * 5


def test_a_scheduler_that_does_not_answer_is_bad_input(tmp_path, monkeypatch, no_workers):
    monkeypatch.setattr(executors, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="scheduler: cannot connect"):
            bench([DIE_HARD], tmp_path, encodings=["bfs"], scheduler=f"127.0.0.1:{silent.getsockname()[1]}")


def test_a_suites_key_that_json_cannot_hold_is_null_or_refused():
    suite = [{"puzzle": DIE_HARD, "size": float("nan"), "tags": [float("inf"), 1], "plan": []}]
    assert read_suite(suite)[0].extra == {"size": None, "tags": [None, 1]}
    with pytest.raises(InputError, match=r"suite\[0\]: size: .* cannot be stored"):
        read_suite([{"puzzle": DIE_HARD, "size": object()}])


def test_every_form_of_suite_keeps_its_key(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"id": "a", "puzzle": DIE_HARD, "optimum": 5}))
    (tmp_path / "a.toml").write_text('id = "a"\noptimum = 5\n[puzzle]\ncapacities = [3, 5]\ngoal.target = 4\n')
    for suite in [tmp_path / "a.json", tmp_path / "a.toml", {"id": "a", "puzzle": DIE_HARD, "optimum": 5}]:
        assert [(case.id, case.optimum) for case in read_suite(suite)] == [("a", 5)]
    assert len(read_suite(Puzzle([3, 5], Goal(target=4)))) == 1
    made = list(generate(count=4, unsolvable=0.5))
    assert [(case.id, case.optimum) for case in read_suite(iter(made))] == [(one.id, one.optimum) for one in made]

"""The SAT and CP-SAT encodings against the reference, their size limits, and encodings from elsewhere."""

import random
from itertools import product

import pytest
from in_process import ENCODINGS, SAT, attempts, cost, unrolled
from support import GOAL_KINDS, ROOT, at_least, json_lines, optimum, published, random_puzzles, run

import jugplan
from jugplan import Goal, InputError, Puzzle
from jugplan.formats.puzzles import puzzle_from
from jugplan.model import TooLarge
from jugplan.plugins import registry
from jugplan.reference.rules import after
from jugplan.solving.size import estimated_size

each_encoding = pytest.mark.parametrize("encoding", ENCODINGS)
SMT = ["smt-bv", "smt-int"]
STARTER = (ROOT / "examples" / "my_encoding.py").read_text()


@each_encoding
@pytest.mark.parametrize("kind", GOAL_KINDS)
def test_every_goal_and_rule(encoding, kind):
    count, largest = (12, 5) if encoding == "cpsat-table" else (40, 9)
    for puzzle in random_puzzles(11, count, kind, jugs=(1, 3), largest=largest, rules=True):
        best = optimum(puzzle)
        assert cost(puzzle, encoding=encoding, bounds=False, max_moves=best or 4) == best, puzzle


def assert_moves_are_exact(puzzle, encoding, states):
    model = unrolled(puzzle, encoding, any_start=True, prune=[])
    model.extend(1)
    builder = model.builder
    for state in states:
        for move, chosen in model.steps[0].moves.items():
            given, right = [model.state_is(0, state), chosen], model.state_is(1, after(puzzle.task, state, move))
            assert builder.solve([*given, right]) is True, (state, move)
            assert builder.solve([*given, builder.negated(right)]) is False, (state, move)


@pytest.mark.parametrize("encoding", SAT)
@pytest.mark.parametrize("capacities", [(0, 0), (0, 3), (1, 1), (2, 4), (3, 3), (7, 8), (1, 2, 4)], ids=str)
def test_each_move_has_exactly_the_true_successor(encoding, capacities):
    assert_moves_are_exact(Puzzle(capacities), encoding, product(*(range(size + 1) for size in capacities)))


@pytest.mark.parametrize("encoding", ["sat-binary", "sat-residue"])
@pytest.mark.parametrize("capacities", [(10**15, 10**15 - 1), (2**49, 3)], ids=str)
def test_moves_at_the_largest_capacities(encoding, capacities):
    rng = random.Random(5)
    edges = [(0, 0), capacities, (1, capacities[1] - 1), (capacities[0] - 1, 2)]
    assert_moves_are_exact(Puzzle(capacities), encoding, [*edges, tuple(map(rng.randrange, capacities))])


@pytest.mark.parametrize("encoding", SAT)
def test_a_level_stays_within_its_capacity(encoding):
    for capacity in range(17):
        model = unrolled(Puzzle([capacity, 16]), encoding, any_start=True)
        assert model.builder.solve([-model.level_is(0, 0, amount) for amount in range(capacity + 1)]) is False


@pytest.mark.parametrize("encoding", ["cpsat", "sat-binary", "sat-residue"])
def test_a_total_at_the_largest_capacities(encoding):
    puzzle = Puzzle([10**15, 10**15 - 7], Goal(total=2 * 10**15 - 7))
    assert cost(puzzle, encoding=encoding, bounds=False) == 2


@pytest.mark.parametrize(
    ("encoding", "capacities", "target"),
    [
        ("sat-direct", [17, 19], 18),
        ("sat-order", [17, 19], 18),
        ("sat-residue", [692, 929, 1277, 1834], 1000),
        ("sat-binary", [692, 929, 1277, 1834], 1000),
        ("sat-binary", [199, 203], 201),
    ],
)
def test_the_cheapest_counts_are_put_in_order(encoding, capacities, target):
    *_, attempt = attempts(Puzzle(capacities, Goal(target=target)), encoding=encoding)
    assert (attempt.guided, attempt.outcome) == (True, "plan")


def test_plain_deepening_reaches_98_moves():
    assert cost(Puzzle([47, 53], Goal(target=50)), encoding="sat-binary", bounds=False) == 98


@pytest.mark.slow
@each_encoding
def test_published_puzzles_within_reach(encoding):
    """Reach is set by formula size, to keep the test short."""
    reach, solved = 12_000, 0
    for case in published():
        puzzle, best = puzzle_from(case["puzzle"]), case["optimum"]
        has_plan = puzzle.task.objective.counts_moves and best != "unsolvable"
        if has_plan and best <= 12 and estimated_size(registry.load(encoding), puzzle.task, best) <= reach:
            assert cost(puzzle, encoding=encoding) == best, case["id"]
            solved += 1
    assert solved >= 50


def test_the_table_encoding_minimises_water():
    drawn = random_puzzles(2, 16, jugs=(2, 2), largest=4, classic=True, minimize="moved")
    for puzzle in at_least(5, filter(optimum, drawn)):
        assert cost(puzzle, encoding="cpsat-table") == optimum(puzzle), puzzle


def test_a_sat_encoding_refuses_a_water_objective():
    with pytest.raises(InputError, match="any other cost needs cpsat"):
        jugplan.solve(Puzzle([4, 9], Goal(target=6), minimize="drawn"), encoding="sat-order")


@pytest.mark.parametrize("encoding", SAT)
@pytest.mark.parametrize("capacities", [(4, 9), (47, 53), (20, 31, 45, 60)], ids=str)
def test_the_size_estimate_is_near_the_truth(encoding, capacities):
    puzzle = Puzzle(capacities, Goal(target=1))
    model = unrolled(puzzle, encoding)
    model.extend(4)
    assert 0.5 < model.builder.size()[1] / estimated_size(registry.load(encoding), puzzle.task, 4) < 2


@pytest.mark.parametrize("encoding", ["cpsat-table", "sat-direct", "sat-order"])
@pytest.mark.parametrize(
    "puzzle",
    [
        Puzzle([10**9, 10**9 - 1], Goal(target=1)),
        Puzzle([10**9], Goal(target=10**9), start=[1]),
        Puzzle([10**5, 10**5 + 1], Goal(total=10**5), ban=["pour * *"]),  # Only the total's gauge is too large.
    ],
)
def test_too_large_is_refused_with_the_estimate_and_a_better_choice(encoding, puzzle):
    with pytest.raises(TooLarge, match=r"about \d\.\de\+\d+ constraints.*use --encoding cpsat or sat-binary"):
        cost(puzzle, encoding=encoding)


def test_too_large_exits_2():
    done = run("solve", 10**9, 10**9 - 1, "--target", 1, "--encoding", "sat-direct")
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)


def test_the_list():
    listed = {line["name"]: line for line in json_lines(run("encodings", "--json").stdout)}
    assert sorted(listed) == sorted([*ENCODINGS, *SMT])
    for name, line in listed.items():
        assert line["summary"]
        assert (line["error"], line["goals"]) == (None, GOAL_KINDS)
        assert ("drawn" in line["objectives"], line["exports"]) == (
            name not in SAT + SMT,
            ["dimacs" if name in SAT else "smtlib" if name in SMT else "cpsat", "text"],
        )


def test_a_file_is_read_afresh(tmp_path):
    file = tmp_path / "my own.py"
    for name in ("first", "other"):
        file.write_text(STARTER.replace('"my-encoding"', f'"{name}"'))
        result = jugplan.solve(Puzzle([3, 5], Goal(target=4)), encoding=f"{file}:MyEncoding")
        assert (result.cost, result.found_by) == (6, name)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def (", "SyntaxError"),
        ("raise SystemExit(0)", "SystemExit"),
        ("MyEncoding = 1", "is not a subclass"),
        (STARTER.replace("MyEncoding", "Other"), "has no class 'MyEncoding'; it defines Other"),
        (STARTER.replace("def pour(", "def pours("), "lacks pour"),
    ],
    ids=["syntax", "exit", "no class", "other name", "no method"],
)
def test_a_bad_file_is_explained(tmp_path, source, message):
    (tmp_path / "bad.py").write_text(source)
    with pytest.raises(InputError, match=message):
        registry.load(f"{tmp_path / 'bad.py'}:MyEncoding")


def test_entry_points_of_another_package(tmp_path, monkeypatch):
    (tmp_path / "guest.py").write_text(STARTER + "print('chatter')\n")
    (tmp_path / "quitter.py").write_text("raise SystemExit('no licence')\n")
    metadata = tmp_path / "guest-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: guest\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text(
        "[jugplan.encodings]\nmy-encoding = guest:MyEncoding\nabsent = no_such_module:X\nquitter = quitter:X\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    errors = {line["name"]: line["error"] for line in json_lines(run("encodings", "--json").stdout)}
    assert "ModuleNotFoundError" in errors.pop("absent")
    assert "no licence" in errors.pop("quitter")
    assert errors == dict.fromkeys([*ENCODINGS, *SMT, "my-encoding"])
    text = run("encodings")
    assert (text.returncode, text.stdout.count("Unusable")) == (0, 2)
    [result] = json_lines(run("solve", 3, 5, "--target", 4, "--encoding", "my-encoding", "--json").stdout)
    assert (result["cost"], result["found_by"]) == (6, "my-encoding")


def test_a_plugin_imports_a_file_beside_it(tmp_path):
    (tmp_path / "starter.py").write_text(STARTER)
    (tmp_path / "late.py").write_text("")
    (tmp_path / "pysat.py").write_text("raise ImportError('this must not hide the library')")
    (tmp_path / "mine.py").write_text(
        "from starter import MyEncoding\n"
        "class Mine(MyEncoding):\n"
        "    def level(self, *arguments):\n"
        "        import late\n"
        "        return super().level(*arguments)\n"
    )
    result = jugplan.solve(Puzzle([3, 5], Goal(target=4)), encoding=f"{tmp_path / 'mine.py'}:Mine")
    assert (result.cost, result.found_by) == (6, "Mine")


@pytest.mark.parametrize("mistake", ["jsno.loads('1')", "json.loads('')", "def ("])
def test_a_mistake_in_a_plugin_is_named_with_its_line(tmp_path, mistake):
    (tmp_path / "bad.py").write_text(f"import json\n{mistake}\n")
    with pytest.raises(InputError, match=r"Error at \S*bad\.py:2: "):
        registry.load(f"{tmp_path / 'bad.py'}:MyEncoding")

"""Puzzles as people really type, save and build them; and input that is past a limit or makes no sense."""

import contextlib
import decimal
import io
import itertools
import json
import os
import subprocess
import tracemalloc
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import COMMAND, json_lines, random_puzzles

from jugplan import Goal, InputError, Move, Puzzle, load, moves, solve
from jugplan.cli import main
from jugplan.formats import flags
from jugplan.formats.files import parse_json, read_entries
from jugplan.formats.puzzles import puzzle_data, puzzle_from
from jugplan.formats.results import json_line

pytestmark = pytest.mark.slow

JSON = '{"capacities": [3, 5], "goal": {"target": 4}}'
TOML = "capacities = [3, 5]\n[goal]\ntarget = 4\n"
DIE_HARD = Puzzle([3, 5], Goal(target=4))
UNSOLVABLE = '{"capacities": [2, 4], "goal": {"target": 1}}'
"""Answered by arithmetic, with no worker."""

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=200, suppress_health_check=[*HealthCheck]
)


@pytest.fixture
def saved(tmp_path):
    def save(text, suffix="json"):
        path = tmp_path / f"puzzle.{suffix}"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return str(path)

    return save


def is_one_line(error):
    return str(error).isprintable() and 0 < len(str(error)) < 500


def refusal(function, *arguments, **keywords):
    with pytest.raises(InputError) as caught:
        function(*arguments, **keywords)
    assert is_one_line(caught.value)
    return str(caught.value)


def cases(*rows):
    """Keep megabytes of input out of the tests' names."""
    return [pytest.param(*row, id=f"{at} {row[-1]}") for at, row in enumerate(rows)]


# Inputs that broke other solvers


@pytest.mark.parametrize(
    ("puzzle", "cost"),
    [
        (Puzzle([6, 9], Goal(total=5)), None),
        (Puzzle([6, 7], Goal(total=20)), None),
        (Puzzle([2, 0], Goal(total=2)), 1),
        (Puzzle([3, 3], Goal(target=3)), 1),
        (Puzzle([6, 10], Goal(target=2)), 4),
        (Puzzle([3, 5], Goal(target=4), start=[1, 3]), 1),
        (Puzzle([4, 4, 3], Goal(target=2), start=[4, 0, 0], tap=False, drain=False), None),
    ],
)
def test_inputs_that_broke_other_solvers(puzzle, cost):
    result = solve(puzzle)
    assert (result.status, result.cost) == ("unsolvable" if cost is None else "optimal", cost)


# Files


@pytest.mark.parametrize(("text", "suffix"), [(JSON, "json"), (JSON, "JSONL"), (TOML, "toml")])
@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text,
        lambda text: (text + "\n").replace("\n", "\r\n"),
        lambda text: "\ufeff\r\n \t\n" + text + "\n\n  \n",
        lambda text: text.replace("capacities", "Capacities").replace("goal", "GOAL").replace("target", "tArget"),
        lambda text: text.replace("3", "3.0").replace("5", "0.5e1"),
        lambda text: text.replace(", ", ",\r\n\r\n  "),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved, text, suffix, change):
    assert load(saved(change(text), suffix)) == DIE_HARD


@pytest.mark.parametrize(
    ("suffix", "text", "message"),
    cases(
        ("json", '{"capacities": [3], "capacities": [5]}', "given twice"),
        ("json", '{"capacities": [3], "goal": {"target": 1, "Target": 2}}', "given twice"),
        ("json", f'{{"id": 1, "ID": 2, "puzzle": {JSON}}}', "given twice"),
        ("toml", "capacities = [3]\ncapacities = [5]", "not valid TOML"),
        ("json", JSON.replace("4", "NaN"), "NaN is not a number"),
        ("json", JSON.replace("4", "-Infinity"), "Infinity is not a number"),
        ("toml", TOML.replace("4", "nan"), "goal.target: expected a number"),
        ("toml", TOML.replace("3", "inf"), "capacities[0]: expected a number"),
        ("json", JSON.replace("4", "true"), "goal.target: expected a number, got true"),
        ("toml", TOML.replace("3", "true"), "capacities[0]: expected a number, got true"),
        ("toml", TOML + "in = [true]", "goal.in: expected a jug's name or number, got true"),
        ("toml", "tap = 0\n" + TOML, "tap: expected true or false"),
        ("toml", TOML + "tap = false", "in TOML, above the line [goal]"),
        ("toml", "id = nan\n[puzzle]\ncapacities = [1]", "id: NaN is not a number"),
        ("json", JSON.replace("4", '"4"'), "expected a number, got the text '4'"),
        ("json", JSON.replace("3", "null"), "expected a number, got no value"),
        ("json", JSON.replace("5]", "5,]"), "a comma is left over"),
        ("json", JSON.replace('"', "'"), "double quotes"),
        ("json", "// Die Hard\n" + JSON, "no comments"),
        ("json", f"```json\n{JSON}\n```", "remove the ```"),
        ("json", '{"tap": False}', "lower case"),
        ("json", JSON[:-1], "ends too soon"),
        ("json", f"{JSON}\n{JSON}", "go in a .jsonl file"),
        ("jsonl", json.dumps([json.loads(JSON)] * 2, indent=2), "a batch is not a list"),
        ("jsonl", f"{JSON}\r{JSON}", "lines must end in LF or CRLF"),
        ("json", " \n", "holds no puzzle"),
        ("toml", "", "holds no puzzle"),
        ("json", JSON.encode("utf-16"), "save the file as UTF-8"),
        # Past a limit. Without its check, each of these takes minutes, fills the memory or crashes.
        ("json", JSON.replace("3", "1e999999999"), "capacities[0]: too large"),
        ("json", JSON.replace("3", "1e-999999999"), "more than 15 decimal places"),
        ("json", JSON.replace("3", "1e" + "9" * 30), "far too large"),
        ("toml", TOML.replace("4", "1e999999999"), "goal.target: too large"),
        ("toml", TOML.replace("4", "1e" + "9" * 30), "far too large"),
        ("json", JSON.replace("3", "9" * 10**6), "far too large"),
        ("json", JSON.replace("3", "0." + "9" * 10**6), "more than 15 decimal places"),
        ("toml", TOML.replace("3", "0x" + "f" * 10**5), "capacities[0]: too large"),
        ("toml", TOML + "in = 0x" + "f" * 10**5, "there is no jug"),
        ("toml", f"id = 0x{'f' * 10**5}\n[puzzle]\ncapacities = [1]", "id: a number of over 100 digits"),
        ("json", JSON.replace("3", "1000000000000001"), "the limit is 10^15"),
        ("json", JSON.replace("3", "100000000000000.1"), "counted in steps of 10^-1"),
        ("json", "[" * 500_000, "nested too deeply"),
        ("jsonl", "[\n" * 100_000, "nested too deeply"),
        ("json", JSON.replace("3", "[" * 500 + "]" * 500), "expected a number, got a list"),
        ("toml", "capacities = " + "[" * 500_000, "nested too deeply"),
        ("toml", "a." * 400_000 + "a = 1", "nested too deeply"),
        ("toml", "[" + '"a,b" . ' * 100_000 + "a]", "nested too deeply"),
        ("toml", f"[{'a' * 9999}]\n" * 2, "not valid TOML"),
        ("json", json.dumps({"capacities": [1] * 100_000}), "100,000 entries; the limit is 64"),
        ("json", json.dumps({"capacities": [1], "ban": ["fill 0"] * 10_001}), "the limit is 10,000"),
        ("json", JSON + " " * 2**20, "1 MB"),
        ("jsonl", "{\n" + '"key": 1,\n' * 120_000, "1 MB"),
    ),
)
def test_a_bad_file_gets_one_line_that_names_the_cause(saved, suffix, text, message):
    assert message in refusal(load, saved(text, suffix))


@pytest.mark.parametrize("path", ["no\nsuch\x1b.json", "a\0.json", "\udcff.toml", "."])
def test_a_file_that_cannot_be_opened(path):
    assert refusal(load, path)


def test_the_limits_themselves_are_allowed():
    names = ["a " * 48 + f"j{jug}" for jug in range(64)]
    pours = [f"pour {first} {second}" for first, second in itertools.permutations(names[1:], 2)]
    same = ["pour" + " " * spaces + "* 0" for spaces in range(1, 10_001 - len(pours))]
    puzzle = Puzzle([10**15] * 64, names=names, ban=pours + same, forbid=([at] * 64 for at in range(10_000)))
    assert (len(puzzle.ban), len(puzzle.task.forbidden)) == (10_000, 10_000)
    assert [move for move in puzzle.moves if move.kind == "pour"] == [Move.pour(0, jug) for jug in range(1, 64)]


@pytest.mark.parametrize("goal", ["--target", "--total", "--amounts", "--levels"])
def test_a_goal_past_64_bits_is_unsolvable_without_the_bounds_too(goal):
    assert main(["solve", "1e-15", goal, "1e18", "--no-bounds", "--encoding", "cpsat"]) == 1


# Batches


def test_json_laid_out_over_several_lines_may_be_piped_in(monkeypatch, capsys):
    records = [{"id": name, "puzzle": json.loads(UNSOLVABLE), "notes": [{}, {"a": 1}]} for name in ('}"]', "{[\\")]
    text = "\ufeff" + "\r\n".join(json.dumps(record, indent=2) for record in records) + "\n" + UNSOLVABLE
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert main(["solve", "-", "--json"]) == 0
    assert [result["id"] for result in json_lines(capsys.readouterr().out)] == ['}"]', "{[\\", None]


def test_a_line_torn_anywhere_spoils_no_other(saved):
    for length in range(1, len(JSON)):
        first, torn, last = read_entries(saved(f"{JSON}\n{JSON[:length]}\n\n{JSON}\n", "jsonl"))
        assert (first.puzzle, last.puzzle) == (DIE_HARD, DIE_HARD)
        assert str(torn.puzzle).startswith("line 2: not valid JSON")


def test_a_slip_inside_a_laid_out_puzzle_is_placed_in_the_whole_file(saved):
    _, bad = read_entries(saved(JSON + '\n{\n  "capacities": [3 5]\n}\n', "jsonl"))
    assert "at line 3, column 20" in str(bad.puzzle)


def test_a_batch_is_read_no_further_than_the_puzzle_in_hand(monkeypatch):
    lines = [JSON + "\n", "{oops\n", json.dumps(json.loads(JSON), indent=1) + "\n", JSON + "\n"]
    stream = io.BytesIO("".join(lines).encode())
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(stream))
    assert [stream.tell() for _ in read_entries("-")] == list(itertools.accumulate(map(len, lines)))


def test_ten_times_the_batch_takes_no_more_memory(saved):
    def peak(count, start=tracemalloc.start):
        lines = (f'{{"capacities": [2, 4], "goal": {{"target": {5 + at}}}}}\n' for at in range(count))
        path = saved("".join(lines), "jsonl")
        with open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(nowhere):
            start()
            assert main(["solve", path, "--json"]) == 0
            _, most = tracemalloc.get_traced_memory()
            tracemalloc.stop()
        return most

    # This imports the code, and fills Python's free lists, which hold up to 2,000 objects each.
    peak(2000, start=lambda: None)
    assert peak(2000) < peak(200) + 300_000


# Output


@pytest.mark.parametrize(
    "written",
    [
        *(r'"\ud800"', r'"a\nb\u0000\u001b[2J\u007f\u009b\u2028\u202e"', '"Jörg 水 🙂"', '""'),
        *("1.50", "0.00000001", "1e999999999", "-7", "9" * 99),
    ],
)
def test_an_id_is_echoed_exactly_and_safely(saved, capsys, written):
    path = saved(f'{{"id": {written}, "puzzle": {UNSOLVABLE}}}', "jsonl")
    assert main(["solve", path, "--json"]) == 0
    line = capsys.readouterr().out.removesuffix("\n")
    assert line.isprintable()
    assert repr(parse_json(line)["id"]) == repr(parse_json(written))
    assert main(["solve", path]) == 0
    assert capsys.readouterr().out.replace("\n", "").isprintable()


def test_small_decimals_are_written_in_plain_digits():
    data = {"cost": Decimal("1E-15"), "amounts": {Decimal("2.5E-7"): 1, 3: [None, "1E-7", Decimal("0.1")]}}
    assert json_line(data) == '{"cost": 0.000000000000001, "amounts": {"0.00000025": 1, "3": [null, "1E-7", 0.1]}}'


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_system_that_does_not_use_utf_8_still_gets_the_answer(saved, encoding):
    puzzle = {"capacities": [3, 5], "names": ["水", "Krüge"], "goal": {"target": 0}}
    command = [*COMMAND, "solve", saved(json.dumps({"id": "é水🙂", "puzzle": puzzle}), "jsonl")]
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    assert b"Optimal: 0 moves" in subprocess.check_output(command, env=environment)
    assert json.loads(subprocess.check_output([*command, "--json"], env=environment))["id"] == "é水🙂"


# Flags


@pytest.mark.parametrize("text", ["8,0,0", "8, 0, 0", "8 0 0", " 8\t0  0 ", "[8, 0, 0]", "(8,0,0,)", "8;0;0", "8,0, 0"])
def test_lists_in_flags(text):
    assert flags.numbers(text, "start") == [8, 0, 0]


@pytest.mark.parametrize("text", ["a,b", "a, b", "a b", "[a, b]", "a,b,"])
def test_names_in_flags(text):
    assert flags.names(text) == ["a", "b"]


@pytest.mark.parametrize("words", ["8, 4, 2 --amounts 1,1", "--amounts 1,1 8 4 2", "8,4,2 --levels None,1,_"])
def test_capacities_may_have_commas_and_come_last(words):
    assert main(["solve", *words.split()]) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    cases(
        ("8 5 3 --amounts 4 4", "--amounts: '4' is left over"),
        ("8 5 3 --amounts=4, 4 --no-tap", "--amounts: '4' is left over"),
        ("8 5 3 --target 4 --in 0 1", "--in: '1' is left over"),
        ("8 5 3 --target 4 --ban fill 1", "--ban: '1' is left over"),
        ("1,5; 2,5 --target 1", "a comma could be part of a number"),
        ("1,500, 2,500 --target 1", "a comma could be part of a number"),
        ("3 5 --target nan", "expected a number"),
        ("3 5 --target 1 --names \udcff,b", "not valid Unicode"),
        ("3 5 --target 1e999999999", "too large"),
        ("3 5 --target 1e-999999999", "decimal places"),
        ("3 1e" + "9" * 30 + " --target 1", "far too large"),
        ("3 " + "9" * 200_000 + " --target 1", "too large"),
        ("3 5 --target " + "9" * 200_000 + "x", "expected a number"),
        ("1," * 100_000 + " --target 1", "100,000 entries; the limit is 64"),
    ),
)
def test_bad_flags_get_one_line_that_names_the_cause(capsys, arguments, message):
    assert main(["solve", *arguments.split()]) == 2
    out, err = capsys.readouterr()
    assert out == ""
    assert is_one_line(err.removesuffix("\n"))
    assert message in err


# Python


@pytest.mark.parametrize(
    "capacities",
    [
        lambda: np.array([3, 5]),
        lambda: np.array([3, 5], dtype=np.float32),
        lambda: [np.uint8(3), np.int64(5)],
        lambda: range(3, 6, 2),
        lambda: (size for size in (3, 5)),
        lambda: {"small": 3, "big": 5}.values(),
        lambda: [Fraction(6, 2), Decimal("5.00")],
    ],
)
def test_natural_python_values(capacities):
    for puzzle in (Puzzle(capacities(), Goal(target=np.int8(4))), puzzle_from({"capacities": capacities()})):
        assert repr(puzzle.capacities) == repr(puzzle.task.capacities) == "(3, 5)"


def test_python_values_settle_into_what_a_file_holds():
    goal = Goal(target=Fraction(1, 8), jugs=np.int64(1))
    rules = {"tap": np.False_, "ban": {Move.empty(0)}, "forbid": np.array([[0, 0]]), "minimize": "Drawn"}
    puzzle = Puzzle([np.float32(0.1), 0.3], goal, names=np.array(["a", "b"]), **rules)
    assert json_line(puzzle_data(puzzle)) == (
        '{"capacities": [0.1, 0.3], "names": ["a", "b"], "tap": false, "goal": {"target": 0.125, "in": [1]}, '
        '"ban": ["empty 0"], "forbid": [[0, 0]], "minimize": "drawn"}'
    )
    assert Goal(levels=["_", 1]) == Goal(levels=[None, 1])
    assert puzzle_from({"capacities": [3, 5], "goal": Goal(target=4), "ban": None}) == DIE_HARD


@pytest.mark.parametrize(
    ("fields", "message"),
    cases(
        ({"capacities": "35"}, "capacities: expected a list, got the text '35'"),
        ({"capacities": b"35"}, "capacities: expected a list"),
        ({"capacities": np.array(3)}, "capacities: expected a list"),
        ({"capacities": {3, 5}}, "a set, which has no order"),
        ({"capacities": {3: "a"}}, "capacities: expected a list, got an object"),
        ({"capacities": itertools.count()}, "the limit is 64"),
        ({"capacities": range(10**30)}, "the limit is 64"),
        ({"capacities": [1 << 10**7]}, "too large"),
        ({"capacities": 1 << 10**7}, "got a huge number"),
        ({"capacities": [Decimal("1e999999999")]}, "too large"),
        ({"capacities": [Decimal("sNaN")]}, "expected a number"),
        ({"capacities": [np.nan]}, "expected a number"),
        ({"capacities": [np.True_]}, "expected a number"),
        ({"capacities": [1j]}, "expected a number"),
        ({"capacities": [Fraction(1, 3)]}, "'1/3' has more than 15 decimal places"),
        ({"capacities": [0.1 + 0.2]}, "'0.30000000000000004' has more than 15 decimal places"),
        ({"names": "ab"}, "names: expected a list"),
        ({"ban": "fill 0"}, "ban: expected a list"),
        ({"ban": [("fill", 0)]}, "ban: expected moves"),
        ({"forbid": [0, 5]}, "forbid[0]: expected a list"),
        ({"tap": "no"}, "tap: expected true or false"),
        ({"drain": None}, "drain: expected true or false"),
        ({"minimize": np.array([1, 2])}, "minimize: expected one of"),
    ),
)
def test_bad_python_values_get_one_line(fields, message):
    fields = {"capacities": [3, 5]} | fields
    assert message in refusal(Puzzle, **fields)
    assert message in refusal(moves, fields)


@pytest.mark.parametrize("traps", [[], list(decimal.getcontext().flags)])
def test_the_callers_decimal_context_changes_nothing(saved, traps):
    path = saved('{"capacities": [300.00003, 500.00005], "goal": {"target": 200.00002}, "minimize": "moved"}')
    with decimal.localcontext(decimal.Context(prec=2, Emin=-2, Emax=2, capitals=0, traps=traps)):
        line = json_line(solve(load(path)).cost)
        assert Puzzle([1234.5678]).task.capacities == (12345678,)
        assert refusal(load, saved(JSON.replace("3", "1e" + "9" * 30)))
    assert line == "800.00008"


# Fuzzing

KEYS = ["capacities", "names", "start", "tap", "drain", "goal", "ban", "forbid", "minimize"]
GOAL_KEYS = ["target", "in", "levels", "total", "amounts"]
texts = st.text(st.characters(exclude_categories=()), max_size=6) | st.sampled_from(
    ["_", "*", "a", "0", "²", "fill 0", "pour * 1", "pour a", "empty", "drawn", "\ud800"]
)
amounts = st.integers(0, 9) | st.decimals(0, 9, places=2)
scalars = st.none() | st.booleans() | amounts | st.integers() | st.decimals() | st.floats() | st.fractions() | texts
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(GOAL_KEYS) | texts, inner, max_size=2),
    max_leaves=5,
)
PIECES = [
    *"{}[],:=.\"'\\\n\r #_-0",
    *("\ufeff", "\0", "1e99", "1e-9", "null", "true", "NaN", r"\ud800", '"id"', '"puzzle"', '"in"', "2020-01-01"),
]


def round_trips(puzzle):
    return puzzle_from(puzzle_data(puzzle)) == puzzle == puzzle_from(parse_json(json_line(puzzle_data(puzzle))))


def is_sound(read):
    """Whether `read` gives a puzzle that survives being written out, or a one-line InputError."""
    try:
        puzzle = read()
    except InputError as error:
        return is_one_line(error)
    return is_one_line(puzzle) if isinstance(puzzle, InputError) else round_trips(puzzle)


def test_puzzles_survive_being_written_out():
    assert all(map(round_trips, random_puzzles(6, 300, rules=True)))


@seeded
@given(st.dictionaries(st.sampled_from(KEYS), values | st.lists(scalars, min_size=2, max_size=2), max_size=2))
def test_fuzzed_fields(fields):
    assert is_sound(lambda: puzzle_from({"capacities": [9, 9]} | fields))
    assert is_sound(lambda: Puzzle(**{"capacities": [9, 9]} | fields))


@seeded
@given(st.dictionaries(st.sampled_from(GOAL_KEYS), values, min_size=1, max_size=2))
def test_fuzzed_goals(goal):
    assert is_sound(lambda: puzzle_from({"capacities": [9, 9], "names": ["a", "b c"], "goal": goal}))


@seeded
@given(
    st.sampled_from([(JSON, "json"), (TOML, "toml"), (f'{{"id": 1, "puzzle": {JSON}}}\n{JSON}', "jsonl")]),
    st.lists(st.tuples(st.integers(0, 99), st.integers(0, 2), st.sampled_from(PIECES)), min_size=1, max_size=3),
)
def test_fuzzed_files(saved, sample, edits):
    text, suffix = sample
    for place, cut, piece in edits:
        at = place % len(text)
        text = text[:at] + piece + text[at + cut :]
    path = saved(text, suffix)
    assert is_sound(lambda: load(path))
    if suffix == "jsonl":
        assert all(is_sound(lambda entry=entry: entry.puzzle) for entry in read_entries(path))


@seeded
@given(st.text("0123456789.,;eE+-_ []()\n\u00a0٣", max_size=12) | texts)
def test_fuzzed_flags(text):
    assert is_sound(lambda: Puzzle(flags.numbers(text, "capacities", any_length=True)))
    assert is_sound(lambda: Puzzle([9, 9], Goal(levels=flags.numbers(text, "goal.levels"))))
    assert is_sound(lambda: Puzzle([9, 9], names=flags.names(text)))


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_a_batch_in_a_wide_encoding_is_one_error(tmp_path, encoding):
    (file := tmp_path / "batch.jsonl").write_text('{"capacities": [3]}\n' * 3, encoding=encoding)
    with pytest.raises(InputError, match="batch.jsonl: not UTF-8"):
        next(read_entries(str(file)))


@pytest.mark.parametrize(("name", "text"), [("p.csv", "3,5,4\n"), ("p.yaml", "capacities: [3, 5]\n")])
def test_a_format_that_is_not_read_is_told_which_are(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    [entry] = read_entries(str(tmp_path / name))
    assert "reads JSON (.json), TOML (.toml)" in str(entry.puzzle)

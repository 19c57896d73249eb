"""`export --format text` says what the model says."""

import re
from itertools import pairwise

import pytest
from in_process import ENCODINGS
from support import ROOT

from jugplan import Goal, Options, Puzzle
from jugplan.backends import CPSAT, SAT
from jugplan.exporting.formulas import write_formula

PUZZLE = Puzzle([2, 3], Goal(target=1))
CONSERVED = "[jug 0 @2] + [jug 1 @2] = [jug 0 @1] + [jug 1 @1]"


def lines(folder, horizon=2, **options):
    list(write_formula("text", PUZZLE.task, Options(**options), horizon, False, [], folder / "model.txt"))
    return (folder / "model.txt").read_text().splitlines()


@pytest.mark.parametrize("encoding", [*ENCODINGS, "smt-int", "smt-bv", f"{ROOT}/examples/plugins/smt_min.py:SmtMin"])
def test_every_name_is_declared(encoding, tmp_path):
    text = lines(tmp_path, encoding=encoding)
    start = text.index("# The start")
    declared = [line.rpartition(":")[0] for line in text[text.index("# Variables") + 1 : start - 1]]
    assert len(declared) == len(set(declared))
    assert set(re.findall(r"\[.*?\]", "\n".join(text[start:]))) <= set(declared)
    assert sum(line.startswith("exactly one of [fill 0 @") for line in text) == 2


@pytest.mark.parametrize(
    ("options", "line"),
    [
        ({}, f"[pour 0 1 @2] -> {CONSERVED}"),
        ({}, "not [jug 1 @1 is full] -> [jug 1 @1] != 3"),
        ({"move_encoding": "split"}, f"[from 0 @2] and [to 1 @2] -> {CONSERVED}"),
        ({"encoding": "smt-int"}, f"[pour 0 1 @2] -> ({CONSERVED})"),
        ({"encoding": "sat-order"}, "[jug 1 @1 >= 3] -> [jug 1 @1 >= 2]"),
        ({"encoding": "sat-binary"}, "not ([fill 0 @1] and [jug 0 @0 is full])"),
        (
            {"encoding": "cpsat-table"},
            "not [jug 0 touched @1] -> ([jug 0 @0], [jug 0 @1]) is one of (0, 0), (1, 1), (2, 2)",
        ),
    ],
)
def test_a_line(options, line, tmp_path):
    assert line in lines(tmp_path, **options)


@pytest.mark.parametrize(("horizon", "satisfiable"), [(1, False), (2, True)])
def test_the_clauses_can_be_read_back(horizon, satisfiable, tmp_path):
    builder, variables = SAT.load()(Options()), {}

    def literals(text):
        found = re.findall(r"(not )?(\[.*?\])", text)
        return [variables.setdefault(name, builder.boolean()) * (-1 if negated else 1) for negated, name in found]

    text = lines(tmp_path, horizon, encoding="sat-binary")
    for line in filter(lambda line: line and line[0] != "#", text[text.index("# The start") :]):
        if line.startswith("exactly one"):
            builder.exactly_one(literals(line))
        elif line.startswith("not ("):
            builder.implies(literals(line), [])
        else:
            premises, _, options = line.rpartition(" -> ")
            builder.implies(literals(premises), literals(options))
    assert builder.solve() is satisfiable


@pytest.mark.parametrize("encoding", ["cpsat", "sat-direct", "sat-order", "sat-binary"])
@pytest.mark.parametrize("horizon", [1, 3])
def test_every_line_says_something_new_in_named_variables(encoding, horizon, tmp_path):
    task, file = Puzzle([3, 3, 5], Goal(target=4), forbid=[[3, 3, 0]] if horizon == 1 else []).task, tmp_path / "a.txt"
    list(write_formula("text", task, Options(encoding=encoding), horizon, encoding == "cpsat", [], file))
    text = list(filter(None, file.read_text().split("# Variables")[1].splitlines()))
    stated = [line for line in text if not line.startswith("#")]
    assert len(stated) == len(set(stated)) > 50
    assert [line for line in stated if "helper" in line or not ("[" in line or line == "false")] == []
    assert [line for line, below in pairwise([*text, "#"]) if line[0] == below[0] == "#"] == []


def test_other_cpsat_constraints():
    builder = CPSAT.load()(Options())
    model = builder.model
    a, b = model.new_int_var(0, 9, "a"), model.new_int_var(0, 9, "b")
    model.add(2 * a <= b - 3)
    model.add(-a - b <= -4)
    model.add_linear_constraint(a - b, 1, 2)
    model.add_max_equality(a, [b, 2])
    model.add_modulo_equality(a, b, 3)
    model.add(a - a == 0)
    assert list(builder.lines())[-5:] == [
        "2 * [a] <= [b] - 3",
        "[a] + [b] >= 4",
        "[a] - 1 * [b] in 1..2",
        "[a] = max([b], 2)",
        "int_mod(target { [a] coeffs: 1 } exprs { [b] coeffs: 1 } exprs { offset: 3 })",
    ]

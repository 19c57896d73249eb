"""`export --format text` says what the model says."""

import re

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
    assert set(re.findall(r"\[.*?\]|\bx\d+", "\n".join(text[start:]))) <= set(declared)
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
        found = re.findall(r"(not )?(\[.*?\]|x\d+)", text)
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


def test_other_cpsat_constraints():
    builder = CPSAT.load()(Options())
    model = builder.model
    a, b = model.new_int_var(0, 9, "a"), model.new_int_var(0, 9, "b")
    model.add(2 * a <= b - 3)
    model.add(-a - b <= -4)
    model.add_linear_constraint(a - b, 1, 2)
    model.add_max_equality(a, [b])
    assert list(builder.lines())[-4:] == [
        "2 * [a] <= [b] - 3",
        "[a] + [b] >= 4",
        "[a] - 1 * [b] in 1..2",
        "lin_max(target { [a] coeffs: 1 } exprs { [b] coeffs: 1 })",
    ]

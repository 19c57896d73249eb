"""`bench --configurations`: rows with names."""

import csv
import re
import shutil
from xml.etree import ElementTree

import pytest
from support import ROOT
from test_bench import DIE_HARD, no_figures, no_workers, stored, suite_file  # noqa: F401

from jugplan import InputError, Options, bench
from jugplan.cli import main

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_workers")]
without_figures = pytest.mark.usefixtures("no_figures")


@without_figures
def test_the_example_races_exactly_its_rows_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runs = bench(DIE_HARD, "out", configurations=ROOT / "examples/suites/rows.toml").runs
    assert [(run.label, run.found_by, run.configuration.sat_solver, run.configuration.params) for run in runs] == [
        ("baseline", "sat-order", "cadical195", None),
        ("baseline again", "sat-order", "cadical195", None),
        ("no pruning", "sat-order", "cadical195", None),
        ("radix 4", "radix:radix=4", "glucose4", None),
        ("CP-SAT with presolve", "cpsat", None, ("cp_model_presolve=True",)),
    ]
    assert [bool(run.pruning) for run in runs] == [True, True, False, True, True]


@without_figures
def test_a_copy_of_a_row_has_its_own_runs_and_renaming_redoes_none(tmp_path):
    row = {"encoding": "sat-order"}
    assert bench(DIE_HARD, tmp_path, encodings="sat-order").reused == 0
    assert bench(DIE_HARD, tmp_path, configurations={"a": row, "b": row, "c": row}).reused == 1
    assert bench(DIE_HARD, tmp_path, configurations={"x": row, "y": row, "z": row}, bfs=True).reused == 3
    assert [run["label"] for run in stored(tmp_path)] == ["x", "y", "z", "bfs"]
    assert len({run["key"] for run in stored(tmp_path)}) == 4


@without_figures
def test_a_file_saved_on_windows_names_plugins_beside_it_and_options_fill_the_gaps(tmp_path):
    folder = shutil.copytree(ROOT / "examples/plugins", tmp_path / "my plugins")
    text = """["größer"]
        move_encoding = "ladder_moves.py:Ladder"
        constraint = "rules.py:SomeJugAtAnEnd + rules.py:NeverBackToStart"
        [plain]
        constraint = "none"
        param = "none"
        bounds = true
    """
    (folder / "rows.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    first, second = bench(DIE_HARD, tmp_path, Options(encoding="sat-order"), configurations=folder / "rows.toml").runs
    assert (first.label, first.found_by, first.configuration.move_encoding) == ("größer", "sat-order", "ladder")
    assert first.configuration.constraints == ("SomeJugAtAnEnd", "NeverBackToStart")
    assert (first.configuration.bounds, second.configuration.bounds) == (False, True)


def test_a_label_stays_text(tmp_path):
    label = r"=_$x^$ </svg><script>\input{a}"
    page = bench(DIE_HARD, tmp_path, configurations={label: {"encoding": "sat-order"}}).report.read_text("utf-8")
    assert "<script" not in page
    assert "sat-order moves=direct" in re.sub("</?span>", "", page), "the set-up says what the label stands for"
    assert label in ElementTree.parse(tmp_path / "cactus.svg").getroot().itertext()
    assert r"\input" not in (tmp_path / "summary.tex").read_text("utf-8")
    for name in ("runs.csv", "summary.csv"):
        assert next(csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines()))["label"] == "'" + label


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("", "", "rows.toml: holds no configuration"),
        ("[a]\nencodng = 'cpsat'", "", "rows.toml: 'a': unknown key 'encodng'; did you mean 'encoding'"),
        ("[a]\ntime-limit = 3", "", "unknown key 'time-limit'"),
        ("[a]\n[b]\nprune = 'unod'", "", "'b': prune: unknown value 'unod'; did you mean 'undo'"),
        ("[a]\nencoding = ['cpsat', 'sat-order']", "", "'a': encoding: expected a name"),
        ("[a]\nencoding = 'mine.py:Mine'", "", "'a': encoding: there is no file"),
        ("[a]\nbounds = 'no'", "", "'a': bounds: expected"),
        ("[a]\nconstraint = 3", "", "'a': constraints: expected"),
        ("[a]\nparam = 'symetry_level=1'", "", "did you mean 'symmetry_level'"),
        ("[a]\nsat-solver = 'glucose4'", "", "'a': sat-solver: does not apply to cpsat"),
        ("[a]\nencoding = 'sat-order'\nparam = 'symmetry_level=1'", "", "only the CP-SAT and SMT encodings"),
        ("[a]\nat-most-one = 'ladder'\nat_most_one = 'ladder'", "", "at_most_one: is given twice"),
        ("encoding = 'cpsat'", "", "'encoding': each configuration is a table under a label"),
        ("[[a]]", "", "'a': each configuration is a table"),
        ("[' ']", "", "each configuration is a table under a label"),
        ("[v1.2]", "", "put quotes around a label that has a dot"),
        ("[a]\n[a]", "", "rows.toml: not valid TOML"),
        ("[a]".encode("utf-16"), "", "rows.toml: not UTF-8"),
        ("[a]", "--encoding cpsat", "encoding: does not go with configurations"),
        ("[a]", "--no-bounds", "bounds: does not go with configurations"),
    ],
)
def test_a_bad_file_is_refused_before_any_run(content, flags, message, tmp_path, capsys):
    (file := tmp_path / "rows.toml").write_bytes(content.encode() if isinstance(content, str) else content)
    arguments = [suite_file(tmp_path, [DIE_HARD]), "--configurations", file, *flags.split(), "--out", tmp_path / "out"]
    assert main(["bench", *map(str, arguments)]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_list_of_rows_is_refused(tmp_path):
    with pytest.raises(InputError, match="expected a TOML file or a dict"):
        bench(DIE_HARD, tmp_path, configurations=[{"encoding": "cpsat"}])

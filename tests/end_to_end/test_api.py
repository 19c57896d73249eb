"""The Python interface, and the flags of `solve` that call on other parts."""

import dataclasses
import json
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pytest
from dratify import check_proof, parse_dimacs
from in_process import run
from support import ROOT, json_lines

import jugplan
from jugplan import Goal, InputError, Options, Puzzle
from jugplan.model.options import OptionKeywords
from jugplan.questions.sampling import RequestKeywords

pytestmark = pytest.mark.slow

DATA = {"capacities": [4, 9], "goal": {"target": 6}}


def test_every_exported_name_exists():
    assert all(getattr(jugplan, name) for name in jugplan.__all__)
    assert set(jugplan.__all__) <= set(dir(jugplan))
    with pytest.raises(AttributeError):
        _ = jugplan.slove


def test_the_types_that_functions_return_are_exported(tmp_path):
    result = jugplan.solve(DATA)
    values = [result, result.attempts[0], jugplan.check(DATA, result.plan), jugplan.explore(DATA)]
    values += [jugplan.closest(DATA), next(jugplan.plans(DATA)), next(jugplan.generate()), jugplan.state_graph(DATA)]
    values += [jugplan.write_proof(DATA, result, tmp_path), jugplan.write_certificate(DATA, result, tmp_path / "c")]
    for kind in map(type, [*values, jugplan.list_encodings()[0]]):
        assert kind.__name__ in jugplan.__all__
        assert getattr(jugplan, kind.__name__) is kind


@pytest.mark.parametrize(("keywords", "settings"), [(OptionKeywords, Options), (RequestKeywords, jugplan.Request)])
def test_the_typed_keywords_are_the_fields(keywords, settings):
    assert set(keywords.__annotations__) == {field.name for field in dataclasses.fields(settings)}


def test_mypy_sees_a_wrong_keyword(tmp_path):
    calls = ["time_limit=5, prune='none', params={'a': 1}", "timelimit=5", "cross_check='nope'"]
    (tmp_path / "a.py").write_text("import jugplan\n" + "".join(f"jugplan.solve({{}}, {call})\n" for call in calls))
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", tmp_path / "a.py"]
    errors = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout.splitlines()
    assert [line.split("a.py:")[1][0] for line in errors if ": error:" in line] == ["3", "4"]


def test_a_result_gives_its_states_and_its_json():
    result = jugplan.solve(Puzzle([0.5, 2], Goal(target=1.5)))
    assert result.states == ((0, 0), (0, 2), (Decimal("0.5"), Decimal("1.5")))
    [printed] = json_lines(run("solve", 0.5, 2, "--target", 1.5, "--json").stdout)
    assert json.loads(result.to_json()) == printed | {"seconds": round(result.seconds, 3)}
    assert jugplan.solve(Puzzle([2], Goal(target=1))).states is None


def test_the_state_graph_shows_in_a_notebook():
    from IPython.core.formatters import DisplayFormatter

    picture = jugplan.state_graph(DATA)
    assert DisplayFormatter().format(picture)[0]["image/svg+xml"] == picture


def test_each_function_takes_a_dict(tmp_path):
    result = jugplan.solve(DATA)
    assert [listed.cost for listed in jugplan.plans(DATA, count=2, time_limit=30)] == [8, 10]
    assert jugplan.check(DATA, result.plan).verdict == "reached"
    assert jugplan.closest(DATA, within=1).amount == 4
    assert jugplan.explore(DATA).states == 26
    assert jugplan.export(DATA, "dimacs", tmp_path / "f.cnf", horizon=2) == (tmp_path / "f.cnf",)
    assert jugplan.write_proof(DATA, result, tmp_path, prune=["undo"]).status == "written"
    assert "Optimal: 8 moves" in jugplan.plan_page(DATA, result)
    assert jugplan.state_graph(DATA).startswith("<svg")


def test_a_dict_is_no_result_and_no_options(tmp_path):
    for function, more in [("plan_page", []), ("write_proof", [tmp_path]), ("write_certificate", [tmp_path / "c"])]:
        with pytest.raises(InputError, match="^result: expected the Result"):
            getattr(jugplan, function)(DATA, {"status": "optimal"}, *more)
    with pytest.raises(InputError, match="expected Options"):
        jugplan.solve(DATA, {"time_limit": 5})


def test_solve_takes_the_items_of_generate_and_of_a_batch(tmp_path):
    [made] = jugplan.generate(count=1)
    assert jugplan.solve(made).cost == made.optimum
    (path := tmp_path / "batch.jsonl").write_text("{}\n" + json.dumps({"id": "a", "puzzle": DATA}))
    bad, good = jugplan.load_batch(path)
    with pytest.raises(InputError, match="^line 1: capacities: missing"):
        jugplan.solve(bad)
    assert (good.id, jugplan.solve(good).cost) == ("a", 8)


def test_keywords_replace_fields_of_options():
    assert jugplan.solve(DATA, Options(max_moves=3, cross_check="off"), max_moves=8).cross_check == "off"
    with pytest.raises(InputError, match="did you mean 'time_limit'"):
        jugplan.solve(DATA, timelimit=3)
    with pytest.raises(InputError, match="did you mean 'count'"):
        jugplan.generate(cuont=3)


def test_values_are_frozen_and_hashable():
    puzzle = Puzzle([4, 9], Goal(levels=[None, 6]), forbid=[[0, 0]], ban=["fill 0"])
    result = jugplan.solve(puzzle)
    assert len({puzzle, dataclasses.replace(puzzle), result, Options()}) == 3
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.cost = 1


def test_least_water_on_a_vast_puzzle_leaves_a_feasible_plan():
    puzzle = Puzzle([294153, 355206, 403468, 446406, 663426], Goal(target=223602), minimize="moved")
    result = jugplan.solve(puzzle, time_limit=4, cross_check="off")
    assert result.status == "feasible"
    assert jugplan.check(puzzle, result.plan, time_limit=0.01).cost == result.cost > result.lower_bound


@pytest.mark.parametrize("flags", [[], ["--prune", "all"]])
def test_solve_writes_a_proof_of_the_formula_that_export_gives(tmp_path, flags):
    puzzle = [4, 9, "--target", 6]
    done = run("solve", *puzzle, "--json", "--proof", tmp_path, *flags)
    assert (done.returncode, done.stdout.count("\n")) == (0, 1)
    formula = (tmp_path / "formula.cnf").read_text()
    assert formula == run("export", *puzzle, "--horizon", 7, *(flags or ["--prune", "no-ops"])).stdout
    assert check_proof(parse_dimacs(formula), (tmp_path / "proof.drat").read_text()).ok


def test_export_does_not_overwrite_the_puzzle(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(text := "capacities = [4, 9]\ngoal.target = 6")
    assert run("export", path, "--horizon", 3, "-o", path).returncode == 2
    assert path.read_text() == text


@pytest.mark.parametrize("change", [{"bounds": "no"}, {"prune": None}, {"time_limit": 10**400}, {"encoding": 3}])
def test_options_of_the_wrong_type_are_refused(change):
    with pytest.raises(InputError, match=f"^{next(iter(change))}: expected"):
        Options(**change)


def test_numpy_integers_are_whole_numbers():
    assert Options(seed=np.int64(1)) == Options(seed=1)


def test_answers_may_be_laid_out_over_several_lines():
    answer = json.dumps({"puzzle": DATA, "plan": ["fill 1"]}, indent=2) + "\n"
    assert [line["verdict"] for line in json_lines(run("check", "-", "--json", stdin=2 * answer).stdout)] == [
        "not_yet"
    ] * 2

"""Values show themselves as tables in a notebook, and `print` gives the command's text."""

import json
import pickle
import re
import sys
from html.parser import HTMLParser

import nbformat
import pytest
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from support import ROOT

import jugplan
from jugplan import Goal, Puzzle
from jugplan.cli import main

pytestmark = pytest.mark.slow

FOUR_NINE = Puzzle([4, 9], Goal(target=6))


class Shown(HTMLParser):
    """The tags of a value's HTML, and the text of its table."""

    def __init__(self, value):
        super().__init__()
        self.tags, self.rows = [], []
        self.feed(value._repr_html_())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        if tag == "tr":
            self.rows.append([])

    def handle_data(self, text):
        if self.tags[-1:] in (["td"], ["th"]) and text.strip():
            self.rows[-1].append(text)


@pytest.mark.parametrize(
    ("command", "call"),
    [
        ("solve 4 9 --target 6 --encoding sat-order", lambda: jugplan.solve(FOUR_NINE, encoding="sat-order")),
        ("solve 4 8 --target 6", lambda: jugplan.solve(Puzzle([4, 8], Goal(target=6)))),
        ("check 4 9 --target 6 --plan fill(1)", lambda: jugplan.check(FOUR_NINE, "fill(1)")),
        ("explore 4 9 --target 6", lambda: jugplan.explore(FOUR_NINE)),
    ],
)
def test_print_gives_the_commands_text_even_after_pickling(command, call, capsys):
    texts = []
    for show in (lambda: main(command.split()), lambda: print(pickle.loads(pickle.dumps(call())))):
        show()
        texts.append(re.sub(r"[\d.]+ s\b|Cross-check.*", "", capsys.readouterr().out))
    assert texts[0] == texts[1] != ""


def test_a_result_is_a_table_of_its_moves():
    rows = Shown(jugplan.solve(Puzzle([0.4, 0.9], Goal(target=0.5)), encoding="sat-order")).rows
    assert rows[0] == ["#", "move", "jug 0", "jug 1"]
    assert rows[1:] == [
        ["0", "start", "0/0.4", "0/0.9"],
        ["1", "fill 1", "0/0.4", "0.9/0.9"],
        ["2", "pour 1 0", "0.4/0.4", "0.5/0.9"],
    ]


def test_the_result_of_closest_is_shown_with_the_goal_that_it_meets():
    result = jugplan.closest(Puzzle([4, 8], Goal(target=5)), encoding="sat-order").result
    assert result.puzzle.goal.target == 4
    assert Shown(result).rows[-1] == ["1", "fill 0", "4/4", "0/8"]


def test_a_long_plan_is_abbreviated():
    check = jugplan.check(FOUR_NINE, ["fill 0", "empty 0"] * 500)
    rows = Shown(check).rows
    assert (len(rows), rows[11], rows[-1]) == (22, ["…", "981 more moves"], ["1000", "empty 0", "0/4", "0/9"])
    assert len(check._repr_mimebundle_()["text/plain"]) < 1000


def test_an_exploration_is_a_table_of_its_layers():
    assert Shown(jugplan.explore(FOUR_NINE)).rows[1:4] == [["0", "1", "0"], ["1", "2", "4 and 9"], ["2", "3", "5"]]


def test_names_stay_text():
    name = "<img&amp;>"
    puzzle = Puzzle([4, 9], Goal(target=4, jugs=[0]), names=[name, "big"])
    values = [
        puzzle,
        jugplan.solve(puzzle, encoding="sat-order"),
        jugplan.check(puzzle, "fill 0"),
        jugplan.explore(puzzle),
    ]
    for value in values:
        assert set(Shown(value).tags) == {"div", "style", "p", "table", "thead", "tbody", "tr", "th", "td"}
    assert Shown(puzzle).rows[0] == ["#", "move", name, "big"]


def test_the_example_notebook_runs_on_a_real_kernel(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    (spec := tmp_path / "kernels" / "this-python").mkdir(parents=True)
    command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    (spec / "kernel.json").write_text(json.dumps({"argv": command, "display_name": "Python", "language": "python"}))
    kernels = KernelSpecManager(kernel_dirs=[str(spec.parent)])
    kernel = AsyncKernelManager(kernel_name=spec.name, kernel_spec_manager=kernels, ip="127.0.0.1")
    notebook = nbformat.read(ROOT / "examples" / "new_encoding.ipynb", as_version=4)
    NotebookClient(notebook, kernel, timeout=200).execute(cwd=tmp_path, cleanup_kc=True)

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    puzzle, result, check, exploration, verdict, printed, race, plot = outputs
    for shown, text in [
        (puzzle, "6 in any jug"),
        (result, "8 moves"),
        (check, "Not yet"),
        (exploration, "new amounts"),
    ]:
        assert "<table>" in shown.data["text/html"]
        assert text in shown.data["text/html"]
    assert verdict.data["text/plain"] == "'passed'"
    assert "found by shifted" in printed.text
    assert race.data["text/html"].count("3/3") == 2
    assert "shifted" in plot.data["image/svg+xml"]

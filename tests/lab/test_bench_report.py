"""The report, its tables and its figures, from made-up runs."""

import csv
import io
import random
import shutil
from dataclasses import replace
from itertools import combinations

import pytest
from playwright.sync_api import sync_playwright

from jugplan.lab.bench import plotting
from jugplan.lab.bench.configuration import Configuration
from jugplan.lab.bench.exports import runs_csv, summary_csv, summary_tex
from jugplan.lab.bench.figures import Figures
from jugplan.lab.bench.report import puzzle_table, report_files
from jugplan.lab.bench.runs import Run
from jugplan.lab.bench.summary import Standings
from jugplan.model import Attempt

pytestmark = pytest.mark.slow


def made_up(label="mine", puzzle="p", seconds=1.0, capacity=9, limit=10, **changes):
    call = {"outcome": "refuted", "guided": False, "build_seconds": 0, "solve_seconds": seconds / 2, "conflicts": 7}
    calls = [Attempt(horizon=n, variables=10 * n, constraints=300 * n, **call) for n in (1, 2)]
    strategy = None if label == "bfs" else "linear"
    configuration = Configuration(encoding=label, source="0", strategy=strategy, time_limit=limit, memory_limit=100)
    run = Run(
        key="0", id=puzzle, puzzle_label=puzzle, label=label, seed=0, outcome="solved", status="optimal", cost=2,
        seconds=seconds, startup_seconds=0, peak_megabytes=50, configuration=configuration,
        puzzle={"capacities": [1, capacity]}, puzzle_key=puzzle, versions={}, platform="", attempts=tuple(calls),
    )  # fmt: skip
    return replace(run, **changes)


def grid(count, limit=60):
    rng = random.Random(count)
    labels = [f"sat-binary moves=split interleaved cadical195 prune=no-ops,undo,order {n}" for n in range(count)]
    return [made_up(label, f"puzzle-{n}", rng.uniform(0.001, 2), 9, limit) for n in range(2) for label in labels]


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1+2", "@SUM(A1)", '\t=HYPERLINK("x", "y")', "\r=1"])
def test_a_formula_stays_text_in_csv(name):
    runs = [made_up(name, name, extra={name: name, "size": -3, "seed": 5})]
    [run], [standing] = rows_of(runs_csv(runs)), rows_of(summary_csv(Standings.of(runs)))
    text = "'" + name.replace("\t", " ").replace("\r", " ")
    assert run["id"] == run["label"] == run["configuration.encoding"] == run[text] == standing["label"] == text
    assert (run["size"], run["seed"], run["suite.seed"]) == ("-3", "0", "5")


def test_runs_csv_is_flat_and_quotes_text_but_not_numbers():
    text = runs_csv([made_up(puzzle="007", extra={"family": "a,b"}), made_up()])
    assert text.splitlines()[1].startswith('"007","007","mine",0,')
    fields = ("conflicts", "variables", "constraints", "capacity", "jugs", "family")
    assert [[row[field] for field in fields] for row in rows_of(text)] == [
        ["14", "20", "600", "9", "2", family] for family in ("a,b", "")
    ]


def test_special_characters_stay_text_in_latex():
    lines = summary_tex(Standings.of([made_up("a_b"), made_up(r"[\input{x}] 5% & #$^~<--", seconds=2)])).splitlines()
    assert lines[4] == r"\textbf{a\_b} & \textbf{1/1} & \textbf{1.000} & 14 & 20 & 600 & 50 \\"
    assert lines[5].startswith(
        r"{[}\textbackslash{}input\{x\}] 5\% \& \#\$\textasciicircum{}\textasciitilde{}\textless{}-{}- & 1/1 & "
    )


def test_the_best_encoding_is_neither_the_search_nor_a_wrong_one():
    runs = [made_up("bfs", seconds=0.1), made_up("wrong", seconds=0.2, outcome="wrong")]
    runs += [made_up("slow", seconds=2), made_up("quick", seconds=1)]
    assert [row.label for row in Standings.of(runs) if row.best] == ["quick"]
    [row] = puzzle_table(runs, "seconds", ".1f").rows
    assert [(cell.text, cell.style) for cell in row[2:]] == [
        ("0.1", ""),
        ("wrong", "wrong"),
        ("2.0", ""),
        ("1.0", "best"),
    ]


def test_scaling_shows_the_median_and_the_spread_over_seeds():
    runs = [made_up(seconds=seconds, seed=seed, extra={"size": 5}) for seed, seconds in enumerate([1, 2, 7])]
    runs += [made_up(outcome="timeout", extra={"size": 8}), made_up()]
    [axes] = Figures(runs).scaling("size").axes
    assert axes.lines[0].get_xydata().tolist() == [[5, 2], [8, 20]]
    assert axes.collections[0].get_segments()[0].tolist() == [[5, 1], [5, 7]]


@pytest.mark.parametrize("kind", ["counts_only", "guided"])
def test_calls_that_find_or_fix_the_counts_stay_out_of_the_horizons_and_sizes(kind):
    plain = made_up()
    other = replace(plain.attempts[0], horizon=50, variables=999, constraints=999, **{kind: True})
    runs = [replace(plain, attempts=(other, *plain.attempts)), made_up(puzzle="q", capacity=4, attempts=(other,))]
    assert [(run.variables, run.constraints, run.conflicts) for run in runs] == [(20, 600, 21), (None, None, 7)]
    [horizon], [size] = Figures(runs).horizon().axes, Figures(runs).size().axes
    assert horizon.lines[0].get_xydata().tolist() == [[1, 0.5], [2, 1]]
    assert size.lines[0].get_xydata().tolist() == [[9, 300]]


def test_scaling_against_text_has_a_tick_for_each_value():
    [axes] = Figures([made_up(extra={"family": name}) for name in ("long", "wide", "long")]).scaling("family").axes
    assert [tick.get_text() for tick in axes.get_xticklabels()] == ["long", "wide"]


@pytest.mark.parametrize(("count", "limit", "name"), [(7, 60, "scatter"), (13, 1e5, "scatter"), (2, 60, "size")])
def test_every_axis_has_several_ticks_and_none_overprint(count, limit, name):
    figures = []

    def draw():
        figures.append(getattr(Figures(grid(count, limit)), name)())
        return figures[0]

    plotting.plot(name, "", "", draw)
    for axes in figures[0].axes:
        for ticks in (axes.get_xticklabels(), axes.get_yticklabels()):
            assert len(ticks) > 1
            assert not any(a.get_window_extent().overlaps(b.get_window_extent()) for a, b in combinations(ticks, 2))


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_the_tables_fit_the_page_with_many_configurations(monkeypatch):
    monkeypatch.setattr("jugplan.lab.bench.report.find_spec", lambda _: None)
    runs = grid(16)
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet).new_page(offline=True)
        page.set_content(report_files(runs, Standings.of(runs), None)["report.html"].decode())
        assert set(page.eval_on_selector_all(".scroll", "all => all.map(e => e.scrollWidth - e.clientWidth)")) == {0}
        assert page.locator("thead th", has_text="order 15").count() == 3

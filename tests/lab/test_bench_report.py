"""The report, its tables and its figures, from made-up runs."""

import csv
import io
import math
import random
import shutil
from dataclasses import replace
from itertools import combinations, pairwise

import pytest
from matplotlib.colors import to_hex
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
    call |= {"decisions": 9, "propagations": 40, "deterministic_time": 0.25}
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
    fields = (
        "conflicts",
        "variables",
        "constraints",
        "capacity",
        "jugs",
        "decisions",
        "propagations",
        "deterministic_time",
        "family",
    )
    assert [[row[field] for field in fields] for row in rows_of(text)] == [
        ["14", "20", "600", "9", "2", "18", "80", "0.5", family] for family in ("a,b", "")
    ]


def test_special_characters_stay_text_in_latex():
    lines = summary_tex(Standings.of([made_up("a_b"), made_up(r"[\input{x}] 5% & #$^~<--", seconds=3)])).splitlines()
    assert (
        lines[4]
        == r"\textbf{a\_b} & \textbf{1/1} & \textbf{1.000} & 80 & \textbf{best encoding} & 14 & 20 & 600 & 50 \\"
    )
    assert lines[5].startswith(
        r"{[}\textbackslash{}input\{x\}] 5\% \& \#\$\textasciicircum{}\textasciitilde{}\textless{}-{}- & 1/1 & "
    )


def test_the_best_encoding_is_neither_the_search_nor_a_wrong_one():
    runs = [made_up("bfs", seconds=0.1), made_up("wrong", seconds=0.2, outcome="wrong")]
    runs += [made_up("slow", seconds=3), made_up("quick", seconds=1)]
    assert [row.label for row in Standings.of(runs) if row.best] == ["quick"]
    assert [row.verdict for row in Standings.of(runs)] == ["not an encoding", "best encoding", "", "ruled out: wrong"]
    [row] = puzzle_table(runs, "seconds", ".1f").rows
    assert [(cell.text, cell.style) for cell in row[2:]] == [
        ("0.1", ""),
        ("wrong", "wrong"),
        ("3.0", ""),
        ("1.0", "best"),
    ]


def seeded(label, times, **changes):
    """A run for each seed. None stands for a timeout."""
    ends = [{"seconds": seconds} if seconds else {"outcome": "timeout"} for seconds in times]
    return [made_up(label, seed=seed, **end, **changes) for seed, end in enumerate(ends)]


def test_cells_give_their_range_and_the_share_solved():
    runs = seeded("lucky", [0.1, 0.3, None]) + seeded("steady", [9, 8, 9.5]) + seeded("bfs", [0.1] * 3)
    [row] = puzzle_table(runs, "seconds", ".1f").rows
    assert [cell[:2] for cell in row[2:]] == [("0.2 0.1–0.3 (2/3)", ""), ("9.0 8.0–9.5", ""), ("0.1", "")]
    assert [" ".join(line.split()) for line in str(Standings.of(runs)).splitlines()] == [
        "configuration solved PAR-2 s range propagations timeout verdict conflicts range variables constraints peak MB",
        "bfs 3/3 0.100 0.100 80 0 not an encoding 14 14 20 600 50",
        "steady 3/3 8.833 8.000-9.500 80 0 tie 14 14 20 600 50",
        "lucky 2/3 6.800 0.100-20.000 80 1 tie 14 14 20 600 50",
    ]


@pytest.mark.parametrize(
    ("ours", "theirs", "wins"),
    [
        ([0.135], [0.143], False),
        ([0.01], [0.09], False),  # Nine times as long, but one delay would explain it.
        ([1], [2], False),
        ([1], [2.3], True),
        ([1] * 4, [1.6] * 4, True),
        ([1] * 4, [1.4] * 4, False),
        ([1] * 4, [9, 9, 9, 1.1], False),
        ([9.9], [None], False),  # The limit is 10 s.
        ([4], [None], True),
        ([1, None], [9, None], False),
        ([1, 1], [None, 9], True),
    ],
)
def test_a_winner_must_be_clear_of_the_noise(ours, theirs, wins):
    runs = seeded("theirs", theirs) + seeded("ours", ours)
    verdicts = {row.label: row.verdict for row in Standings.of(runs)}
    assert verdicts == ({"ours": "best encoding", "theirs": ""} if wins else {"ours": "tie", "theirs": "tie"})
    [row] = puzzle_table(runs, "seconds", "").rows
    assert [cell.style == "best" for cell in row[2:]] == [False, wins]


def test_a_puzzle_that_nobody_solves_hides_no_gap_and_only_close_rows_tie():
    hard = [made_up(label, "hard", outcome="timeout") for label in "abc"]
    for second, verdicts in [(0.9, ["best encoding", "", ""]), (0.3, ["tie", "tie", ""])]:
        runs = [made_up("a", seconds=0.2), made_up("b", seconds=second), made_up("c", seconds=2), *hard]
        assert [row.verdict for row in Standings.of(runs)] == verdicts
    assert [row.verdict for row in (*Standings.of(hard), *Standings.of([made_up()]))] == [""] * 4


def test_a_refusal_is_not_a_near_miss():
    runs = [made_up("a", seconds=9), made_up("b", outcome="refused")]
    assert [row.verdict for row in Standings.of(runs)] == ["best encoding", ""]


def test_sizes_and_work_are_compared_on_the_same_runs_and_horizons():
    def run(label, puzzle, horizons, step, **changes):
        call = made_up().attempts[0]
        calls = [replace(call, horizon=n, constraints=step * n, conflicts=step) for n in horizons]
        return made_up(label, puzzle, attempts=tuple(calls), **changes)

    runs = [run("plain", "p", [1, 2, 3], 100), run("bounds", "p", [2], 94), run("bfs", "p", [], 0)]
    runs += [run("plain", "q", [1, 9], 900), run("bounds", "q", [], 0), run("bfs", "q", [], 0)]
    runs += [run("plain", "r", [1], 900), run("bounds", "r", [1], 900, outcome="timeout"), run("bfs", "r", [], 0)]
    figures = {row.label: (row.constraints, row.conflicts) for row in Standings.of(runs)}
    assert figures == {"plain": (200, 300), "bounds": (188, 94), "bfs": (None, None)}
    assert [cell[:2] for cell in puzzle_table(runs, "constraints", "").rows[0][2:]] == [
        ("200", ""),
        ("188", ""),
        ("–", ""),
    ]
    apart = [run("plain", "p", [1], 100), run("bounds", "p", [2], 94)]
    assert [row.constraints for row in Standings.of(apart)] == [None, None]


def test_a_run_has_no_total_if_a_call_lacks_the_measure():
    first, second = made_up().attempts
    run = made_up(attempts=(first, replace(second, deterministic_time=None)))
    assert (run.decisions, run.deterministic_time, made_up(attempts=()).decisions) == (18, None, None)


@pytest.mark.parametrize("count", [9, 10, 40])
def test_no_colour_repeats(count):
    assert len({to_hex(style["color"]) for style in plotting.styles(range(count)).values()}) == count


def test_the_report_names_its_suite_and_seeds(monkeypatch):
    monkeypatch.setattr("jugplan.lab.bench.report.find_spec", lambda _: None)
    runs = [made_up(seed=seed) for seed in (1000, 1001, 1002)]
    page = report_files(runs, Standings.of(runs), None, "<b>.jsonl")["report.html"].decode()
    assert "<h1>jugplan benchmark: &lt;b&gt;.jsonl</h1>" in page
    assert "3 seeds (seed 1000–1002)" in page


def test_the_summarys_range_takes_one_seed_at_a_time():
    runs = seeded("mine", [1, 5], puzzle="p") + seeded("mine", [3, 1], puzzle="q")
    runs[0] = replace(runs[0], attempts=runs[0].attempts[:1])
    [row] = rows_of(summary_csv(Standings.of(runs)))
    ends = [float(row[f"{name}_{end}"]) for name in ("par2", "conflicts") for end in ("min", "max")]
    assert ends == [2, 3, 10.5, 14]


def test_the_answer_is_shown_even_if_no_run_found_it():
    runs = [made_up(puzzle=str(answer), outcome="timeout", optimum=answer) for answer in (12, 0, "unsolvable", None)]
    assert [row[1].text for row in puzzle_table(runs, "seconds", "").rows] == ["12", "0", "unsolvable", "unknown"]


def test_scaling_shows_the_median_and_the_spread_and_no_time_for_an_unsolved_run():
    times = {5: [1, 2, 7], 8: [3, 4, None], 11: [None] * 3}
    runs = [run for size in times for run in seeded("mine", times[size], limit=600, extra={"size": size})]
    [axes] = Figures([*runs, made_up()]).scaling("size").axes
    assert axes.lines[0].get_xydata().tolist() == [[0, 2], [1, 4], [2, math.inf]]
    [(_, caps, [bars])] = axes.containers
    closed, (bottom, top) = (bar.tolist() for bar in bars.get_segments())
    assert (closed, bottom) == ([[0, 1], [0, 7]], [1, 3])
    assert top[1] > axes.get_ylim()[1], "a seed timed out, so the bar is open"
    assert len(caps) == 2
    [crosses] = [line for line in axes.lines if line.get_marker() == "x"]
    assert list(crosses.get_xdata()) == [1, 2]
    assert all(y > axes.bbox.y1 for _, y in crosses.get_transform().transform(crosses.get_xydata()))
    assert 0.5 < axes.get_ylim()[0] < 1 < 7 < axes.get_ylim()[1] < 14


@pytest.mark.parametrize("count", [3, 8])
@pytest.mark.parametrize(
    ("sizes", "ticks", "label"),
    [
        ([3, 4, 6], ["3", "4", "6"], "size"),
        (["10", "8.0", 9], ["8", "9", "10"], "size"),
        ([10, 1000, 10**5, 10**7], ["10", "1,000", "10⁵", "10⁷"], "size (logarithmic)"),
        ([0, 100, 101, 250_000], ["0", "100", "101", "2.5×10⁵"], "size (not to scale)"),
    ],
)
def test_scaling_has_a_tick_at_each_size_and_its_bars_stand_apart(sizes, ticks, label, count):
    runs = [run for size in sizes for n in range(count) for run in seeded(str(n), [1, 2], extra={"size": size})]
    [axes] = Figures(runs).scaling("size").axes
    assert ([tick.get_text() for tick in axes.get_xticklabels()], axes.get_xlabel()) == (ticks, label)
    ends = [bar[0] for _, _, [bars] in axes.containers for bar in bars.get_segments()]
    points = sorted(axes.transData.transform(ends)[:, 0] * 72 / axes.figure.dpi)
    assert len(points) == count * len(sizes)
    assert min(after - before for before, after in pairwise(points)) > 3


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


@pytest.mark.parametrize(("count", "limit", "name"), [(3, 60, "scatter"), (5, 1e5, "scatter"), (2, 60, "size")])
def test_every_axis_has_several_ticks_and_none_overprint(count, limit, name):
    figures, runs = [], grid(count, limit)

    def draw():
        figures.append(getattr(Figures([*runs[:-1], replace(runs[-1], outcome="timeout")]), name)())
        return figures[0]

    plotting.plot(name, "", "", draw)
    for axes in figures[0].axes:
        for ticks in (axes.get_xticklabels(), axes.get_yticklabels()):
            assert len(ticks) > 1
            assert not any(a.get_window_extent().overlaps(b.get_window_extent()) for a, b in combinations(ticks, 2))


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_the_tables_fit_the_page_or_keep_their_names_in_view_and_break_no_word(monkeypatch):
    monkeypatch.setattr("jugplan.lab.bench.report.find_spec", lambda _: None)
    runs = grid(16)
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet).new_page(offline=True)
        page.set_content(report_files(runs, Standings.of(runs), None, "")["report.html"].decode())
        assert set(page.eval_on_selector_all(".scroll", "all => all.map(e => e.scrollWidth - e.clientWidth)")) == {0}
        assert page.locator("thead th", has_text="order 15").count() == 3
        page.set_viewport_size({"width": 700, "height": 800})  # This is A4 or Letter, less the margins.
        page.emulate_media(media="print")
        assert page.evaluate("document.documentElement.scrollWidth") == 700
        assert set(page.eval_on_selector_all(".scroll", "all => all.map(e => e.scrollWidth - e.clientWidth)")) == {0}
        page.emulate_media(media="screen")
        page.set_viewport_size({"width": 420, "height": 800})
        lines = "e => { const text = new Range(); text.selectNodeContents(e); return text.getClientRects().length }"
        assert set(page.eval_on_selector_all("thead span", f"all => all.map({lines})")) == {1}
        table, name = page.locator(".by-puzzle .scroll").first, page.locator(".by-puzzle tbody th").first
        left = name.bounding_box()["x"]
        assert table.evaluate("e => (e.scrollLeft = 100, e.scrollLeft)") == 100
        assert name.bounding_box()["x"] == left

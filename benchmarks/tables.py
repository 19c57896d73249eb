"""Write a race's tables and plots into docs/benchmarks.md, each between its pair of markers."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import matplotlib
from contenders import Outcome
from matplotlib.figure import Figure
from puzzles import Case, family
from targets import Row

DOCS = Path(__file__).parent.parent / "docs"
DEFAULTS, ALONE, COMPILED = "jugplan", "the solver alone", "compiled BFS"
Outcomes = dict[str, list[Outcome]]


def write_docs(
    suite: list[Case], frontier: list[Case], both: Outcomes, targets: list[Row], peer_seconds: float
) -> None:
    """Each column of `both` holds the suite's outcomes, and then the frontier's if that contender ran it."""
    outcomes = {name: column[: len(suite)] for name, column in both.items()}
    beyond = {name: column[len(suite) :] for name, column in both.items() if column[len(suite) :]}
    page = DOCS / "benchmarks.md"
    text = page.read_text()
    tables = {
        "families": _families(suite, outcomes, [peer_seconds, 2]),
        "frontier families": _families(frontier, beyond, [20, 10, 2]),
        "puzzles": _puzzles(suite, outcomes),
        "frontier puzzles": _puzzles(frontier, beyond),
        "targets": _table(["Run", "Seconds", "MB"], ([what, f"{s:.2f}", f"{mb:.0f}"] for what, s, mb in targets)),
    }
    for name, table in tables.items():
        text = re.sub(f"(?s)(<!-- {name} -->).*(<!-- end {name} -->)", f"\\1\n{table}\n\\2", text)
    page.write_text(text)
    _plot(suite + frontier, {name: both[name] for name in beyond})


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    rule = ["---", *["---:"] * (len(headings) - 1)]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [headings, rule, *rows])


def _families(cases: list[Case], outcomes: Outcomes, limits: list[float]) -> str:
    def row(name: str, chosen: list[int], within: float) -> list[object]:
        solved = (
            sum(column[at].answer == cases[at]["optimum"] and column[at].seconds <= within for at in chosen)
            for column in outcomes.values()
        )
        return [name, len(chosen), *solved]

    everything = list(range(len(cases)))
    names = dict.fromkeys(map(family, cases))
    rows = [row(f"`{name}`", [at for at in everything if family(cases[at]) == name], limits[0]) for name in names]
    rows += [row(f"**All, within {within:g} s**", everything, within) for within in limits]
    return _table(["Family", "Puzzles", *outcomes], rows)


def _puzzles(cases: list[Case], outcomes: Outcomes) -> str:
    def cell(case: Case, outcome: Outcome) -> str:
        if outcome.answer is None:
            return "–" if outcome.note == "limit" else outcome.note
        return f"{outcome.seconds:.2f} {outcome.note}".strip() if outcome.answer == case["optimum"] else "**wrong**"

    rows = (
        [
            case["id"],
            case["optimum"],
            *(cell(case, column[at]) for column in outcomes.values()),
            f"{ours.megabytes:.0f}",
            "yes" if ours.confirmed else "no",
        ]
        for at, (case, ours) in enumerate(zip(cases, outcomes[DEFAULTS], strict=True))
    )
    return _table(["Puzzle", "Moves", *outcomes, "jugplan's MB", "Second proof"], rows)


def _plot(cases: list[Case], outcomes: Outcomes) -> None:
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    cactus, scatter = figure.subplots(1, 2)
    for name, column in outcomes.items():
        times = sorted(o.seconds for case, o in zip(cases, column, strict=True) if o.answer == case["optimum"])
        cactus.step(
            [*times, 20 if name == COMPILED else 60],
            [*range(1, len(times) + 1), len(times)],
            where="post",
            label=name,
        )
    cactus.set(xscale="log", xlabel="seconds, whole process", ylabel=f"puzzles proved, of {len(cases)}")
    cactus.legend(frameon=False, fontsize="small")

    unanswered = 90
    for name in dict.fromkeys(map(family, cases)):
        chosen = [at for at, case in enumerate(cases) if family(case) == name]
        theirs = [unanswered if (o := outcomes[COMPILED][at]).answer is None else o.seconds for at in chosen]
        scatter.scatter(theirs, [outcomes[DEFAULTS][at].seconds for at in chosen], s=22, label=name)
    scatter.axline((1, 1), (2, 2), color="grey", linewidth=0.8)
    scatter.axvline(unanswered, color="grey", linewidth=0.8, linestyle=":")
    scatter.set(xscale="log", yscale="log", xlim=(1e-3, 200), ylim=(1e-2, 100), ylabel="jugplan, seconds")
    scatter.set_xlabel("compiled BFS, seconds (dotted: no answer)")
    scatter.legend(frameon=False, fontsize="small", ncols=2, loc="upper left")
    with matplotlib.rc_context({"svg.hashsalt": "race", "svg.fonttype": "none"}):
        figure.savefig(DOCS / "images" / "race.svg", metadata={"Date": None})

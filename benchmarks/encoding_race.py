"""Race the encodings, and rewrite the table and figure of the race's page. Then vary one other choice at a time.

Run: uv run --extra lab --extra smt python benchmarks/encoding_race.py FOLDER
FOLDER keeps the runs. Name a new one to measure again.
"""

import json
import re
import shutil
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from jugplan import Options, bench
from jugplan.lab.bench.runs import Run, grouped
from jugplan.lab.bench.summary import Standings
from jugplan.plugins.kinds import installed

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs" / "encoding-race.md"
PLUGINS = ROOT / "examples" / "plugins"
OPTIONS = Options(time_limit=3)
FOR_EVERY_AXIS = ["long-74", "many-4jugs-7", "sealed-3jugs-18", "large-1e4"]
BOTH = ["sat-binary", "cpsat"]
AXES: dict[str, dict[str, Any]] = {
    "moves": {"encodings": BOTH, "move_encodings": ["direct", "split", "log"]},
    "strategies": {"encodings": BOTH, "strategies": ["linear", "doubling", "interleaved"]},
    "constraints": {
        "encodings": ["sat-binary"],
        "prunes": ["all", "none"],
        "constraints": ["none", f"{PLUGINS}/rules.py:SomeJugAtAnEnd"],
    },
    "solvers": {
        "encodings": ["sat-binary"],
        "sat_solvers": ["cadical195", "glucose42", "kissat404", shutil.which("cadical") or "cadical195"],
    },
    "parameters": {
        "encodings": ["cpsat"],
        "params": ["none", {"cp_model_presolve": "true"}, {"linearization_level": 1}, {"use_phase_saving": "true"}],
    },
    "radix": {"encodings": ["sat-binary", *(f"{PLUGINS}/radix.py:Radix:radix={radix}" for radix in (2, 4))]},
}


def markdown(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = "|---|" + "---:|" * (len(headings) - 1)
    head, *body = (f"| {' | '.join(row)} |" for row in [headings, *rows])
    return "\n".join([head, rule, *body])


def seconds(run: Run, runs: Sequence[Run]) -> str:
    """In bold if no other of the runs was quicker on that puzzle."""
    if run.outcome != "solved":
        return {"timeout": "–", "refused": "too large"}.get(run.outcome, run.outcome)
    best = min(other.seconds for other in runs if other.id == run.id and other.outcome == "solved")
    return f"**{run.seconds:.2f}**" if run.seconds == best else f"{run.seconds:.2f}"


def conflicts(run: Run) -> str:
    return f" ({run.conflicts / 1000:.1f}k)" if run.outcome == "solved" and run.conflicts else ""


def encodings_table(runs: Sequence[Run]) -> str:
    """A row for each puzzle, and a column for each encoding, best first."""
    standings, columns = Standings.of(runs), grouped(runs, "label")
    rows = [
        [puzzle, *(seconds(columns[standing.label][place], runs) for standing in standings)]
        for place, puzzle in enumerate(grouped(runs, "id"))
    ]
    rows.append([f"**Solved, of {len(rows)}**", *(str(standing.solved) for standing in standings)])
    rows.append(["**PAR-2**", *(f"{standing.par2:.1f}" for standing in standings)])
    return markdown(["Puzzle", *(f"`{standing.label}`" for standing in standings)], rows)


def axis_table(runs: Sequence[Run]) -> str:
    """A row for each configuration, and a column for each puzzle. CP-SAT and SAT each have their own quickest."""
    rows = []
    for label, own in grouped(runs, "label").items():
        rivals = [run for run in runs if run.label.startswith("cpsat") == label.startswith("cpsat")]
        name = re.sub(r"/\S*/(\S+)", r"./\1", label)
        rows.append([f"`{name}`", *(seconds(run, rivals) + conflicts(run) for run in own)])
    return markdown(["Configuration", *grouped(runs, "id")], rows)


def race(suite: Sequence[Any], folder: Path, **grid: Any) -> Sequence[Run]:
    result = bench(suite, folder, OPTIONS, **grid)
    if result.wrong:
        sys.exit(f"A run gave a wrong answer; see {result.report}")
    return result.runs


def main(folder: Path) -> None:
    suite = list(map(json.loads, (ROOT / "benchmarks" / "encodings.jsonl").read_text().splitlines()))
    encodings = [*installed(), f"{PLUGINS}/flow.py:Flow"]
    table, page = encodings_table(race(suite, folder, encodings=encodings)), PAGE.read_text(encoding="utf-8")
    markers = r"(<!-- encodings -->).*?(<!-- end -->)"
    PAGE.write_text(re.sub(markers, rf"\1\n\n{table}\n\n\2", page, flags=re.DOTALL), encoding="utf-8")
    shutil.copy(folder / "cactus.svg", PAGE.parent / "images" / "encodings-cactus.svg")
    for choice, grid in AXES.items():
        ids = [*FOR_EVERY_AXIS, "wide-8jugs-5"] if choice == "moves" else FOR_EVERY_AXIS
        runs = race([line for line in suite if line["id"] in ids], folder, **grid)
        print(choice, axis_table(runs), sep="\n\n", end="\n\n", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))

"""Count the puzzles of a suite that get a certificate, and those that are confirmed under the defaults.

Each puzzle is solved three times, each in a new process: with `--no-certify`, under the defaults, and with
`--certificate`. The checker then runs alone on that file. Prints a Markdown table and the totals.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from measure import measure, run_jugplan
from puzzles import SUITE, Case, family, read_suite

from jugplan.certificates import checker


class Row(NamedTuple):
    case: Case
    seconds_without: float
    seconds_by_default: float
    confirmed: str
    """`agreed`, `certified` or `no`, under the defaults."""
    trusted: str | None
    """What the checker trusted, if it accepted a certificate in time."""
    seconds_to_write: float
    seconds_to_check: float


def run_case(case: Case, limit: float, path: Path) -> Row:
    def solve(*flags: str) -> tuple[float, dict[str, Any]]:
        measured, result = run_jugplan(case["puzzle"], "--time-limit", str(limit), *flags)
        answer = {"optimal": result.get("cost"), "unsolvable": "unsolvable"}.get(result["status"])
        if result["status"] == "error" or answer not in (None, case.get("optimum", answer)):
            sys.exit(f"{case['id']}: a wrong answer or a fault: {result}")
        return measured.seconds, result

    without, _ = solve("--no-certify")
    by_default, result = solve()
    confirmed = "agreed" if result.get("cross_check") == "agreed" else "certified" if result.get("certified") else "no"
    path.unlink(missing_ok=True)
    to_write, _ = solve("--certificate", str(path))
    if not path.exists():
        return Row(case, without, by_default, confirmed, None, to_write, 0.0)
    checked = measure([sys.executable, "-I", "-S", checker.__file__, str(path)], seconds=limit - to_write)
    accepted = checked.output and checked.output.startswith("Accepted")
    trusted = str(checked.output).partition("This trusts ")[2].rstrip(".\n") if accepted else None
    return Row(case, without, by_default, confirmed, trusted, to_write, checked.seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", nargs="?", type=Path, default=SUITE)
    parser.add_argument("--limit", type=float, default=60, help="seconds to solve, write and check, for each puzzle")
    parser.add_argument("--only", nargs="+", default=[""], metavar="PREFIX", help="the puzzles whose ids begin so")
    arguments = parser.parse_args()
    if not 0 < arguments.limit <= 60:
        parser.error("--limit must be above 0 and at most 60")

    print("| Puzzle | Confirmed by default | Without, s | By default, s | Trusts | Written, s | Checked, s |")
    print("|---|---|---:|---:|---|---:|---:|")
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for case in read_suite(arguments.suite):
            if case["id"].startswith(tuple(arguments.only)):
                rows.append(row := run_case(case, arguments.limit, Path(folder, "certificate.json")))
                default = f"{row.confirmed} | {row.seconds_without:.2f} | {row.seconds_by_default:.2f}"
                full = f"{row.trusted or 'no certificate'} | {row.seconds_to_write:.2f} | {row.seconds_to_check:.2f}"
                print(f"| {case['id']} | {default} | {full} |", flush=True)

    unsolvable = [row for row in rows if family(row.case["id"]) == "none"]
    print(
        f"\nWritten and checked within {arguments.limit:g} s: {sum(bool(row.trusted) for row in rows)} of {len(rows)}"
    )
    print(f"Of the family none: {sum(bool(row.trusted) for row in unsolvable)} of {len(unsolvable)}")
    for outcome in ("agreed", "certified", "no"):
        print(f"Confirmed under the defaults, {outcome}: {sum(row.confirmed == outcome for row in rows)}")
    print(f"Median with --no-certify: {statistics.median(row.seconds_without for row in rows):.2f} s")
    print(f"Median under the defaults: {statistics.median(row.seconds_by_default for row in rows):.2f} s")


if __name__ == "__main__":
    main()

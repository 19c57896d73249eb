"""Count, for each set, the answers that have two proofs under the defaults, and those that do with `--certificate`.

The first count is read from results.csv, so run race.py first. Only the answers that had one proof there are solved
again, with `--certificate`, which writes a file only once the checker has accepted it. Prints a Markdown table.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from measure import run_jugplan
from puzzles import SETS, Case, read_suite
from results import DEFAULTS, read_results


def gets_two_proofs(case: Case, limit: float) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--time-limit", str(limit), "--certificate", str(Path(folder, "certificate.json"))]
        measured, result = run_jugplan(case["puzzle"], *flags)
    answer = {"optimal": result.get("cost"), "unsolvable": "unsolvable"}.get(result["status"])
    if result["status"] == "error" or answer not in (None, case.get("optimum", answer)):
        sys.exit(f"{case['id']}: a wrong answer or a fault: {result}")
    confirmed = bool(result.get("certified")) or result.get("cross_check") == "agreed"
    print(
        f"{case['id']:20} {'two proofs' if confirmed else 'not confirmed':14}{measured.seconds:6.2f} s", file=sys.stderr
    )
    return confirmed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", choices=list(SETS), default=list(SETS))
    parser.add_argument("--limit", type=float, default=60, help="seconds to solve and certify each puzzle")
    arguments = parser.parse_args()
    if not 0 < arguments.limit <= 60:
        parser.error("--limit must be above 0 and at most 60")

    lines = [f"| Set | Puzzles | Two proofs by default | With `--certificate`, in {arguments.limit:g} s |"]
    lines.append("|---|---:|---:|---:|")
    for name in arguments.sets:
        cases = read_suite(SETS[name])
        rows = {row.puzzle: row for row in read_results() if (row.set, row.contender) == (name, DEFAULTS)}
        if missing := [case["id"] for case in cases if case["id"] not in rows]:
            sys.exit(f"results.csv has no row for {missing[0]}; run race.py first")
        proved = [case for case in cases if rows[case["id"]].verdict == "proved"]
        with_one_proof = [case for case in proved if rows[case["id"]].second_proof != "yes"]
        by_default = len(proved) - len(with_one_proof)
        gained = sum(gets_two_proofs(case, arguments.limit) for case in with_one_proof)
        lines.append(f"| {name} | {len(cases)} | {by_default} | {by_default + gained} |")
    print("\n".join(lines))


if __name__ == "__main__":
    main()

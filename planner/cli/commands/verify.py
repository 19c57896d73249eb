"""jugplan verify"""

import functools
import sys
from contextlib import ExitStack
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from jugplan.cli import exits
from jugplan.cli.command import Subcommand, output_option
from jugplan.cli.puzzle_flags import PuzzleSource, puzzle_flags
from jugplan.cli.solver_flags import Command, solver_flags
from jugplan.formats.puzzles import puzzle_data
from jugplan.formats.results import FORMAT, json_line
from jugplan.formats.stdout import say
from jugplan.model import Options

if TYPE_CHECKING:
    from jugplan.lab.verify.verification import Verification

_EXITS = {"passed": exits.SUCCESS, "failed": exits.NEGATIVE, "unfinished": exits.LIMIT}
_HELP = {
    "time_limit": "Seconds for all tests together.",
    "encoding": "The encoding to test: a name, or FILE.py:Class.  [default: cpsat]",
}
_OWN = ("options", "checks", "puzzles", "as_json")


def _optional_puzzle(command: Command) -> Command:
    """Like `puzzle_flags`, but `source` is None if nothing about a puzzle is given."""
    with_puzzle = puzzle_flags(command)

    @functools.wraps(with_puzzle)
    def either(**values: Any) -> int:
        if any(value not in (None, ()) for name, value in values.items() if name not in (*_OWN, "rule")):
            return with_puzzle(**values)
        return command(source=None, rule=values["rule"], **{name: values[name] for name in _OWN})

    return either


@click.command("verify", cls=Subcommand)
@click.option(
    "--check",
    "checks",
    multiple=True,
    metavar="NAME",
    help="levels, steps, goals, plans, optima or rule. Repeatable.  [default: all that apply]",
)
@click.option("--puzzles", default=25, show_default=True, metavar="N", help="How many random puzzles to solve.")
@output_option("--json", "as_json", is_flag=True, help="Print one line of JSON.")
@solver_flags(without=("max_moves", "bounds", "prune", "cross_check", "threads"))
@_optional_puzzle
def command(
    source: PuzzleSource | None,
    options: Options,
    checks: tuple[str, ...],
    puzzles: int,
    as_json: bool,
    rule: str | None = None,
) -> int:
    """Test an encoding, or any other plug-in, against the reference.

    Without a puzzle, a standard set is used. The seed also picks its random puzzles. Exits with 0 if all tests
    pass, 1 if one fails, and 3 if a limit is reached first.
    """
    from jugplan.lab.verify.verification import verify

    puzzle, rule = (source.one()[1], source.rule) if source else (None, rule)
    with ExitStack() as stack:
        on_progress = None
        if sys.stderr.isatty():
            from rich.console import Console

            on_progress = stack.enter_context(Console(stderr=True).status("loading")).update
        result = verify(None, puzzle, options, rule=rule, checks=checks, puzzles=puzzles, on_progress=on_progress)
    say(json_line(_data(result)) if as_json else _text(result))
    return _EXITS[result.status]


for _flag in command.params:
    if isinstance(_flag, click.Option):
        _flag.help = _HELP.get(_flag.name or "", _flag.help)


def _data(result: "Verification") -> dict[str, Any]:
    data = {"format": FORMAT, **asdict(result), "seconds": round(result.seconds, 3)}
    if result.counterexample:
        data["counterexample"]["puzzle"] = puzzle_data(result.counterexample.puzzle)
    return data


def _text(result: "Verification") -> str:
    lines = [
        f"{row.check:6}  {row.puzzles:7,}  {row.comparisons:11,}  {row.largest_capacity:21,}" for row in result.coverage
    ]
    if lines:
        lines = [f"{'check':6}  {'puzzles':>7}  {'comparisons':>11}  {'largest capacity':>21}", *lines, ""]
    if result.status == "passed":
        others = f" with {' and '.join(result.tested_with)}" if result.tested_with else ""
        return "\n".join(
            [*lines, f"Passed: {result.encoding}{others} agrees with the reference ({result.seconds:.1f} s)."]
        )
    lines.append(f"{result.status.capitalize()}: {result.problem}.")
    if example := result.counterexample:
        role = "Counterexample" if result.status == "failed" else "Test in progress"
        lines += [f"{role} ({example.check}): {json_line(puzzle_data(example.puzzle))}", f"Repeat: {example.command}"]
    return "\n".join(lines)

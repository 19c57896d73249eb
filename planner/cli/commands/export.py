"""jugplan export"""

import os
from itertools import chain, islice
from pathlib import Path
from typing import get_args

import click

from jugplan.cli import exits
from jugplan.cli.command import Subcommand, output_option, solver_option, warn
from jugplan.cli.outputs import check_output_path
from jugplan.cli.puzzle_flags import PuzzleSource, puzzle_flags
from jugplan.cli.solver_flags import solver_flags
from jugplan.exporting import Format
from jugplan.formats.stdout import stdout
from jugplan.model import InputError, LimitReached, Options

_BY_SUFFIX: dict[str, Format] = {".pddl": "pddl", ".pb": "cpsat", ".bin": "cpsat", ".pbtxt": "cpsat", ".smt2": "smtlib"}
_FOREIGN_SUFFIXES = (
    ".smt", ".wcnf", ".icnf", ".qdimacs", ".opb", ".wbo", ".lp", ".mps", ".mzn", ".fzn", ".sas", ".aig",
    ".aag", ".drat", ".json", ".jsonl", ".toml", ".xml", ".csv", ".html", ".svg", ".gz", ".bz2", ".xz", ".zst", ".zip",
)  # fmt: skip
"""These name formats that `export` does not write. A suffix in neither table gets DIMACS."""


@click.command("export", cls=Subcommand)
@puzzle_flags
@output_option("--format", type=click.Choice(get_args(Format)), help="[default: from FILE's suffix, otherwise dimacs]")
@click.option("--horizon", type=int, metavar="K", help="The most moves in a plan. Optional for pddl or a batch.")
@solver_option("--counts", is_flag=True, help="Add the operator counts to a CP-SAT model, as solve does.")
@output_option(
    "-o", "--output", metavar="FILE", default="-", help="A file, or a folder for a batch.  [default: stdout]"
)
@solver_flags("encoding", "move_encoding", "constraints", "prune", "at_most_one", "time_limit", "memory_limit")
def command(
    source: PuzzleSource, format: Format | None, horizon: int | None, counts: bool, output: str, options: Options
) -> int:
    """Write a puzzle for another solver or planner.

    A formula (dimacs, cpsat, smtlib) is satisfiable exactly when a plan of at most K moves exists, and text shows
    one for people to read. A CP-SAT model is in protobuf's text format, unless FILE ends in .pb or .bin.
    For pddl, -o x.pddl holds the problem, and x-domain.pddl the domain.

    With a batch, -o DIR gets each puzzle at its fewest moves and at one fewer, or at K, and an index.csv that gives
    the expected answers.
    """
    from jugplan.exporting.models import export

    format = format or _format_of(output)
    entries = source.entries()
    first = list(islice(entries, 2))
    # A batch of one can still be written as one file.
    needs_folder = len(first) > 1 or (horizon is None and format != "pddl" and output != "-")
    if source.is_batch and (needs_folder or os.path.isdir(output) or output.endswith(os.sep)):
        from jugplan.cli.formula_folder import export_batch
        from jugplan.exporting.suites import FormulaFolder

        if output in ("", "-"):
            raise InputError("--output: a batch is written to a folder; name one, as in -o formulas")
        folder = FormulaFolder(Path(output), format, horizon, counts, options, source.inputs)
        return export_batch(chain(first, entries), folder)
    puzzle = first[0].valid_puzzle()
    if output != "-":
        check_output_path("--output", output, source, options)
    target = stdout() if output == "-" else output
    try:
        files = export(puzzle, format, target, horizon=horizon, counts=counts, options=options, inputs=source.inputs)
    except LimitReached as limit:
        warn(f"nothing was written: {limit}")
        return exits.LIMIT
    if format not in ("pddl", "cpsat") and not puzzle.task.objective.counts_moves:
        warn("the formula asks only whether a plan exists; for the cost, use --format cpsat")
    if files:
        click.echo(f"Wrote {' and '.join(map(str, files))}", err=True)
    return exits.SUCCESS


def _format_of(output: str) -> Format:
    suffix = Path(output).suffix.lower()
    if suffix in _FOREIGN_SUFFIXES:
        formats = ", ".join(get_args(Format))
        raise InputError(f"--output: jugplan does not write {suffix} files; rename it, or give --format ({formats})")
    return _BY_SUFFIX.get(suffix, "dimacs")

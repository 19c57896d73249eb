"""jugplan bench"""

from collections.abc import Callable
from typing import Any

import click

from jugplan.cli import exits
from jugplan.cli.command import Subcommand, limit_option, output_option, puzzle_option, solver_option, warn
from jugplan.cli.solver_flags import Command, solver_flags
from jugplan.formats.results import FORMAT, json_line
from jugplan.formats.stdout import say, stdout
from jugplan.model import Options

_MAX_CRASHES_SHOWN = 5


def _axis(flag: str, name: str, metavar: str, meaning: str, default: object) -> Callable[[Command], Command]:
    return solver_option(
        flag, name, multiple=True, metavar=metavar, help=f"{meaning} Repeatable.  [default: {default}]"
    )


@click.command("bench", cls=Subcommand)
@click.argument("suite")
@output_option(
    "--out", required=True, metavar="DIR", help="The folder for the runs, the report, its tables and figures."
)
@_axis(
    "--encoding", "encodings", "NAME", "A name or FILE.py:Class, with any parameters as :KEY=VALUE.", "all installed"
)
@_axis("--move-encoding", "move_encodings", "NAME", "direct, split, log or FILE.py:Class.", Options.move_encoding)
@_axis("--strategy", "strategies", "NAME", "linear, doubling, interleaved or FILE.py:Class.", Options.strategy)
@_axis("--constraint", "constraints", "NAME", 'none, FILE.py:Class, or "A + B" for two together.', "none")
@_axis("--sat-solver", "sat_solvers", "NAME", "For SAT encodings: a name, or a program's path.", Options.sat_solver)
@_axis("--at-most-one", "at_most_ones", "NAME", "For SAT encodings.", Options.at_most_one)
@_axis("--param", "params", "KEY=VALUE", "For the solvers that know the key. Values for one key are raced.", "none")
@_axis("--prune", "prunes", "LIST", "all, none, or a list of pruning switches.", "all")
@solver_option("--bounds", is_flag=True, help="Use the operator counts. Add --no-bounds to race both.")
@solver_option("--no-bounds", is_flag=True, help="Try every horizon from 0 up.  [default]")
@solver_option("--configurations", metavar="FILE.toml", help="Race the rows of this file, instead of the flags above.")
@puzzle_option("--rule", metavar="FILE.py:Class", help="Add moves of your own to every puzzle.")
@solver_option("--bfs", is_flag=True, help="Add the reference search as a row.")
@solver_option("--seeds", default=1, show_default=True, metavar="N", help="Make each run with N seeds, from --seed up.")
@solver_flags("time_limit", "memory_limit", "seed", "threads")
@output_option("--against", metavar="KEY", help="Plot time against capacity, jugs, optimum or a key of the suite.")
@limit_option("--jobs", default=1, show_default=True, metavar="N", help="How many runs to make at once.")
@limit_option("--scheduler", metavar="ADDRESS", help="Make the runs on this dask.distributed cluster.")
@output_option("--json", "as_json", is_flag=True, help="Print the summary as one line of JSON.")
def command(suite: str, out: str, options: Options, bounds: bool, no_bounds: bool, as_json: bool, **grid: Any) -> int:
    """Race encodings over a suite, and write a report.

    SUITE is a .jsonl file of puzzles. Each is run under every combination of the repeatable flags, or under
    each row of --configurations. The same command again resumes. Exits with 4 if any answer is wrong; timeouts and
    crashes are only recorded.
    """
    from jugplan.lab.bench.benchmark import bench
    from jugplan.lab.bench.comparing import NOISE_SECONDS
    from jugplan.lab.bench.progress import progress_bar
    from jugplan.lab.bench.report import NO_FIGURES
    from jugplan.lab.bench.summary import incident

    grid["bounds"] = [value for value, given in ((True, bounds), (False, no_bounds)) if given]
    with progress_bar() as on_progress:
        result = bench(suite, out, options, on_progress=on_progress, **grid)
    crashes = [incident(run) for run in result.runs if run.outcome == "crash"]
    wrong = [incident(run) for run in result.wrong]
    if as_json:
        counts = {"runs": len(result.runs), "reused": result.reused, "standings": list(result.standings)}
        files = {"runs_file": str(result.runs_file), "report": str(result.report), "files": [*map(str, result.files)]}
        say(json_line({"format": FORMAT, **counts, "wrong": wrong, "crashes": crashes, **files}))
    else:
        say(result, *(f"Crash: {line}" for line in crashes[:_MAX_CRASHES_SHOWN]))
        if any(row.tied for row in result.standings):
            say(f"A tie is a gap in total time within the noise: {NOISE_SECONDS} s, plus 1/N of the time for N seeds.")
        for line in wrong:
            click.secho(f"WRONG: {line}", file=stdout(), fg="red", bold=True)
    if not result.figures:
        warn(NO_FIGURES)
    return exits.FAULT if wrong else exits.SUCCESS

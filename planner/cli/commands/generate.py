"""jugplan generate"""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, get_args

import click

from jugplan.cli import exits
from jugplan.cli.batch_file import batch_file
from jugplan.cli.command import Subcommand, limit_option, output_option, puzzle_option
from jugplan.formats import flags
from jugplan.formats.output import check_writable
from jugplan.formats.stdout import say, stdout
from jugplan.model import Amount, InputError, ObjectiveName
from jugplan.model.amounts import checked_amount
from jugplan.model.errors import quoted
from jugplan.plugins.registry import load_rule
from jugplan.questions.sampling import GoalKind, Request, Start


@click.command(
    "generate", cls=Subcommand, short_help="Make puzzles with proved answers.", context_settings={"show_default": True}
)
@click.option("--count", type=int, default=Request.count, metavar="N", help="How many puzzles.")
@click.option("--seed", type=int, default=Request.seed, metavar="N", help="The same seed gives the same puzzles.")
@puzzle_option("--jugs", default=str(Request.jugs), metavar="LOW..HIGH", help="How many jugs: a number, or a range.")
@puzzle_option("--capacity", default="2..30", metavar="LOW..HIGH", help="The range of capacities.")
@puzzle_option("--goal", type=click.Choice(get_args(GoalKind)), default=Request.goal, help="The kind of goal.")
@puzzle_option("--optimum", metavar="LOW..HIGH", help="The range of the best plan's cost.  [default: above 0]")
@puzzle_option("--unsolvable", type=float, default=0.0, metavar="SHARE", help="The share with no plan, from 0 to 1.")
@puzzle_option("--distinct-plans", is_flag=True, help="No puzzle's plan solves another of the set.")
@puzzle_option(
    "--start", type=click.Choice(get_args(Start)), help="full: the largest jug.  [default: empty; full with --no-tap]"
)
@puzzle_option("--tap/--no-tap", default=True, help="Whether jugs can be filled.")
@puzzle_option("--drain/--no-drain", default=True, help="Whether jugs can be emptied.")
@puzzle_option("--ban", multiple=True, metavar='"fill 0"', help="A move that may not be made. Repeatable.")
@puzzle_option("--forbidden", type=int, default=0, metavar="N", help="Forbid up to N random states in each puzzle.")
@puzzle_option("--in", "target_in", metavar="JUGS", help="Only these jugs count for a target or a total.")
@puzzle_option("--minimize", type=click.Choice(get_args(ObjectiveName)), default="moves", help="What a plan costs.")
@puzzle_option("--price", "prices", multiple=True, metavar='"fill *=4"', help="What these moves cost each. Repeatable.")
@puzzle_option("--rate", "rates", multiple=True, metavar='"empty *=2"', help="Their cost for each unit. Repeatable.")
@puzzle_option("--rule", metavar="FILE.toml", help="Add the moves of this file's rule.")
@limit_option("--time-limit", type=float, metavar="S", help="Seconds for all puzzles.  [default: 60 for each]")
@output_option("-o", "--output", metavar="FILE", help="Write the puzzles to this file.")
@output_option("--json", is_flag=True, expose_value=False, help="Has no effect: the output is always JSON.")
def command(target_in: str | None, rule: str | None, output: str | None, **settings: Any) -> int:
    """Make distinct puzzles with their proved answers, one line of JSON each.

    Jugs are numbered from the smallest. The lines are ready for solve, check and bench.
    """
    from jugplan.cli.generated_file import check_generated, generated_line
    from jugplan.questions.generate import generate

    settings |= {key: _span(settings[key], key) for key in ("jugs", "capacity")}
    settings["optimum"] = Request.optimum if settings["optimum"] is None else _span(settings["optimum"], "optimum")
    settings |= {key: flags.tariff(settings[key], key) for key in ("prices", "rates")}
    settings["rule"] = None if rule is None else load_rule(rule)
    request = Request(target_in=None if target_in is None else flags.names(target_in), **settings)
    with ExitStack() as stack:
        write: Callable[[str], None] = _print_at_once
        if output is not None and output != "-":
            check_writable(output, may_hold_puzzles=True)
            check_generated(output)
            write = stack.enter_context(batch_file(output, "puzzles", check_generated)).add
        if sys.stderr.isatty():
            write = stack.enter_context(_with_progress_bar(write, request.count))
        for made in generate(request):
            write(generated_line(made))
    return exits.SUCCESS


def _print_at_once(line: str) -> None:
    say(line)
    stdout().flush()


@contextmanager
def _with_progress_bar(write: Callable[[str], None], count: int) -> Iterator[Callable[[str], None]]:
    """A function that writes one puzzle's line, and advances a progress bar on standard error."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = ("puzzles", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=count)

        def print_line(line: str) -> None:
            if write is _print_at_once and stdout().isatty():
                bar.console.out(line, highlight=False)  # This puts the line above the bar.
            else:
                write(line)
            bar.advance(task)

        yield print_line


def _span(text: str, field: str) -> tuple[Amount | None, Amount | None]:
    """`5..9`, `5-9` or `5:9`; `5` alone; `5..` for no upper end, and `..9` to start from the least above 0."""
    is_cost = field == "optimum"
    number = r"([0-9]{1,19}(?:\.[0-9]+)?)?" if is_cost else "([0-9]{1,19})?"
    match = re.fullmatch(rf"{number}(?:\s*(\.\.|-|:)\s*{number})?", text.strip())
    if not match or not (match[1] or (match[3] and match[2] != "-")):
        kind = "costs" if is_cost else "whole numbers"
        raise InputError(f"{field}: expected a range of {kind} such as 5..20, got {quoted(text)}")
    least, most = (checked_amount(flags.number(end, field), field) if end else None for end in match.group(1, 3))
    return 1 if least is None and not is_cost else least, most if match[2] else least

"""jugplan plans"""

import select
from contextlib import closing, suppress
from io import UnsupportedOperation

import click

from jugplan.cli import exits
from jugplan.cli.command import Subcommand, output_option, warn
from jugplan.cli.puzzle_flags import PuzzleSource, puzzle_flags
from jugplan.cli.solver_flags import solver_flags
from jugplan.formats.results import json_line, plan_data
from jugplan.formats.stdout import say, stdout
from jugplan.model import LimitReached, Options


@click.command("plans", cls=Subcommand)
@puzzle_flags
@click.option("--count", type=int, metavar="K", help="Stop after K plans.")
@click.option("--optimal", is_flag=True, help="Only the best plans.")
@click.option("--per-state", is_flag=True, help="Every shortest way to each state that meets the goal.")
@solver_flags()
@output_option("--json", is_flag=True, expose_value=False, help="Has no effect: the output is always JSON.")
def command(source: PuzzleSource, options: Options, count: int | None, optimal: bool, per_state: bool) -> int:
    """List plans, shortest first, one line of JSON each.

    These are the plans that repeat no state and stop on reaching the goal. The time limit is for the whole
    list; if it is reached, the exit code is 3.
    """
    from jugplan.questions.plans import plans

    _, puzzle = source.one()
    stream = plans(puzzle, options, count=count, optimal=optimal, per_state=per_state, on_wait=_check_reader)
    with closing(stream):
        try:
            while True:
                listed = next(stream)
                line = {"cost": listed.cost, "plan": plan_data(listed.plan)}
                say(json_line(line | {"levels": listed.levels} if per_state else line))
                stdout().flush()
        except LimitReached as limit:
            warn(f"the list is not complete: {limit}")
            return exits.LIMIT
        except StopIteration as end:
            if end.value:
                warn(f"there is no plan: {end.value}")
            return exits.NEGATIVE if end.value else exits.SUCCESS


def _check_reader() -> None:
    """Notice at once that a reader such as `head` has gone, since the next plan may be a minute away."""
    if hasattr(select, "poll"):
        with suppress(UnsupportedOperation):  # Standard output need not be a file.
            watch = select.poll()
            watch.register(stdout(), select.POLLERR)
            if any(events & (select.POLLERR | select.POLLHUP) for _, events in watch.poll(0)):
                raise BrokenPipeError

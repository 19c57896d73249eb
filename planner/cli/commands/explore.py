"""jugplan explore"""

import shutil

import click

from jugplan.cli import exits
from jugplan.cli.batches import answer_each
from jugplan.cli.command import Subcommand, limit_option, output_option
from jugplan.cli.outputs import check_output_path, save_picture
from jugplan.cli.puzzle_flags import PuzzleSource, puzzle_flags
from jugplan.cli.solver_flags import solver_flags
from jugplan.formats.files import Entry
from jugplan.formats.results import json_line
from jugplan.formats.stdout import say, stdout
from jugplan.model import Options, Puzzle
from jugplan.questions.explore import MAX_STATES, explore_puzzle


@click.command("explore", cls=Subcommand, short_help="List the reachable states and amounts.")
@puzzle_flags
@limit_option(
    "--max-states",
    type=int,
    default=MAX_STATES,
    show_default=True,
    metavar="N",
    help="With more states than this, give a partial answer.",
)
@solver_flags("time_limit")
@output_option("--totals", is_flag=True, help="Also list what all jugs together can hold.")
@output_option("--svg", metavar="FILE", help="Draw the state graph of two jugs, or of three with no tap or drain.")
@output_option("--all", "everything", is_flag=True, help="Do not abbreviate long tables on a terminal.")
@output_option("--json", "as_json", is_flag=True, help="Print one line of JSON for each puzzle.")
def command(
    source: PuzzleSource,
    max_states: int,
    options: Options,
    totals: bool,
    svg: str | None,
    everything: bool,
    as_json: bool,
) -> int:
    """List the reachable states, and the fewest moves and least cost of every amount.

    No goal is needed. If you give one, the reachable states that meet it are listed too.
    """
    from jugplan.pictures.graph import check_drawable, state_graph
    from jugplan.questions.explore_report import exploration_data, exploration_lines

    def explore(entry: Entry, puzzle: Puzzle) -> int:
        if svg is not None:
            check_drawable(puzzle)
        found = explore_puzzle(puzzle, max_states, options.time_limit, totals=totals)
        if svg is not None and found.complete:
            save_picture(svg, state_graph(puzzle))
        elif svg is not None:
            click.echo(f"jugplan: {svg} was not written, because {found.reason}", err=True)
        if as_json:
            say(json_line(exploration_data(found, entry.id)))
        else:
            width = shutil.get_terminal_size().columns if stdout().isatty() and not everything else None
            stdout().writelines(f"{line}\n" for line in exploration_lines(puzzle, found, width))
        return exits.SUCCESS if found.complete else exits.LIMIT

    if svg is None:
        return answer_each(source.entries(), explore, source.is_batch, as_json)
    check_output_path("--svg", svg, source, options)
    return answer_each([Entry(*source.one("--svg"))], explore, False, as_json)

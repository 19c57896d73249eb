"""jugplan explore"""

import shutil

import click

from jugplan.cli import exits
from jugplan.cli.batches import answer_each
from jugplan.cli.command import Subcommand, limit_option, output_option, warn
from jugplan.cli.outputs import check_output_path, save_picture
from jugplan.cli.puzzle_flags import PuzzleSource, puzzle_flags
from jugplan.cli.solver_flags import solver_flags
from jugplan.formats import flags
from jugplan.formats.files import Entry
from jugplan.formats.results import json_line
from jugplan.formats.stdout import say, stdout
from jugplan.model import InputError, Options, Puzzle
from jugplan.model.amounts import checked_amount
from jugplan.questions.explore import explore_puzzle


@click.command("explore", cls=Subcommand, short_help="List the reachable states and amounts.")
@puzzle_flags
@click.option("--starts", metavar="WATER", help="Find the hardest of all starts that hold this much. Needs a goal.")
@limit_option(
    "--max-states",
    type=int,
    metavar="N",
    help="With more states than this, give a partial answer.  [default: 1000000; 5000000 with --starts]",
)
@solver_flags("time_limit")
@output_option("--totals", is_flag=True, help="Also list what all jugs together can hold.")
@output_option("--svg", metavar="FILE", help="Draw the state graph of two jugs, or of three with no tap or drain.")
@output_option("--all", "everything", is_flag=True, help="Do not abbreviate long tables on a terminal.")
@output_option("--json", "as_json", is_flag=True, help="Print one line of JSON for each puzzle.")
def command(
    source: PuzzleSource,
    starts: str | None,
    max_states: int | None,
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
    from jugplan.questions.explore_report import exploration_data, exploration_lines, start_data, start_lines
    from jugplan.questions.starts import explore_starts

    width = shutil.get_terminal_size().columns if stdout().isatty() and not everything else None
    if starts is not None:
        if totals or svg is not None:
            raise InputError(f"{'--totals' if totals else '--svg'}: does not go with --starts")
        water = checked_amount(flags.number(starts, "starts"), "starts")

        def compare_starts(entry: Entry, puzzle: Puzzle) -> int:
            found = explore_starts(puzzle, water, max_states, options.time_limit)
            say(json_line(start_data(found, entry.id)) if as_json else "\n".join(start_lines(found, width)))
            return exits.SUCCESS if found.complete else exits.LIMIT

        return answer_each(source.entries(), compare_starts, source.is_batch, as_json)

    def explore(entry: Entry, puzzle: Puzzle) -> int:
        if svg is not None:
            check_drawable(puzzle)
        found = explore_puzzle(puzzle, max_states, options.time_limit, totals=totals)
        if svg is not None and found.complete:
            save_picture(svg, state_graph(puzzle))
        elif svg is not None:
            warn(f"{svg} was not written, because {found.reason}")
        if as_json:
            say(json_line(exploration_data(found, entry.id)))
        else:
            stdout().writelines(f"{line}\n" for line in exploration_lines(puzzle, found, width))
        return exits.SUCCESS if found.complete else exits.LIMIT

    if svg is None:
        return answer_each(source.entries(), explore, source.is_batch, as_json)
    check_output_path("--svg", svg, source, options)
    return answer_each([Entry(*source.one("--svg"))], explore, False, as_json)

"""jugplan check"""

from collections.abc import Iterable
from typing import get_args

import click

from jugplan.cli import exits
from jugplan.cli.batches import answer_each
from jugplan.cli.command import Subcommand, output_option
from jugplan.cli.puzzle_flags import PuzzleSource, puzzle_flags
from jugplan.cli.solver_flags import solver_flags
from jugplan.display.progress import progress_line
from jugplan.formats.files import Entry
from jugplan.formats.stdout import say, stdout
from jugplan.marking.reading.statements import Numbering
from jugplan.model import Budget, InputError, Options, Puzzle

_FINISH_MOVES_SHOWN = 40
_EXITS = {True: exits.SUCCESS, False: exits.NEGATIVE, None: exits.LIMIT}


@click.command("check", cls=Subcommand, short_help="Mark a plan, and say how far it is from the best.")
@puzzle_flags
@click.option("--plan", metavar="MOVES", help='The plan, such as "fill B, pour B into A" or "(0,0) -> (0,5)".')
@click.option("--plan-file", metavar="FILE", help="A file with the plan as text, a table or JSON; - is standard input.")
@click.option(
    "--numbering",
    type=click.Choice(get_args(Numbering)),
    help="What a bare jug number in the plan means.  [default: the one that fits]",
)
@solver_flags("time_limit", "memory_limit", "max_moves")
@output_option("--all", "every_move", is_flag=True, help="Do not abbreviate long plans on a terminal.")
@output_option("--json", "as_json", is_flag=True, help="Print one line of JSON for each plan.")
def command(
    source: PuzzleSource,
    plan: str | None,
    plan_file: str | None,
    numbering: Numbering | None,
    options: Options,
    every_move: bool,
    as_json: bool,
) -> int:
    """Replay a plan, say whether it reaches the goal, and compare it with the best plan.

    Give a puzzle with --plan or --plan-file, or give a file in which each "puzzle" has its "plan" beside it.
    """
    from jugplan.display.terminal import print_trace
    from jugplan.marking.check import check_plan
    from jugplan.marking.report import check_json, check_lines

    def mark(answer: Entry, puzzle: Puzzle) -> int:
        with progress_line() as on_progress:
            check = check_plan(puzzle, answer.beside["plan"], options, on_progress, numbering=numbering)
        if as_json:
            stdout().writelines(check_json(check, answer.id))
        else:
            print_trace(puzzle, check.legal_moves, every_move)
            most_moves = _FINISH_MOVES_SHOWN if stdout().isatty() and not every_move else None
            say("", *check_lines(puzzle, check, most_moves))
        return _EXITS[check.correct]

    is_batch = source.is_batch and plan is None and plan_file is None
    return answer_each(_answers(source, plan, plan_file, options.budget()), mark, is_batch, as_json)


def _answers(source: PuzzleSource, plan: str | None, plan_file: str | None, budget: Budget) -> Iterable[Entry]:
    from jugplan.marking.plan_files import read_answers, read_plan_file

    if plan is not None and plan_file is not None:
        raise InputError("plan: give either --plan or --plan-file")
    if plan_file == "-" == source.file:
        raise InputError("plan: standard input cannot hold both the puzzle and the plan")
    if plan_file is not None:
        return [Entry(*source.one(), beside={"plan": read_plan_file(plan_file, budget)})]
    if plan is not None:
        return [Entry(*source.one(), beside={"plan": plan})]
    if source.file is None or source.file.lower().endswith(".toml"):
        raise InputError('plan: missing; give --plan "fill 1, pour 1 0" or --plan-file FILE')
    return read_answers(source.file, source.fields, budget)

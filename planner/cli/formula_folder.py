"""export BATCH -o DIR: solve each puzzle, and write its formulas with the answers that were proved."""

from collections.abc import Iterable

import click

from jugplan.cli import exits
from jugplan.cli.batch_file import free_place, say_where
from jugplan.cli.batches import name_of
from jugplan.cli.command import warn
from jugplan.exporting.suites import FormulaFolder, by_moves, expected_answer
from jugplan.formats.files import Entry
from jugplan.model import Fault, InputError, LimitReached, Options
from jugplan.model.wording import counted
from jugplan.questions.solve import solve_puzzle


def export_batch(entries: Iterable[Entry], folder: FormulaFolder) -> int:
    """Returns the exit code. A puzzle that fails is named, and the others are still written."""
    worst, is_complete = exits.SUCCESS, False
    try:
        for number, entry in enumerate(entries, start=1):
            try:
                _export_entry(folder, number, entry)
            except (InputError, LimitReached, Fault) as error:
                warn(f"{name_of(entry)}: {str(error).removeprefix(f'{entry.place}: ')}")
                worst = max(worst, exits.for_error(error))
        is_complete = worst == exits.SUCCESS
    finally:
        if folder.rows and not is_complete:
            wanted, folder.index = folder.index, free_place(folder.index)
            folder.write_index()
            say_where(wanted, folder.index, f"names and answers of the {counted(len(folder.rows), 'formula')}")
    if not folder.rows:
        warn("nothing was written")
        return worst or exits.NEGATIVE
    if not is_complete:
        return worst
    folder.write_index()
    click.echo(f"Wrote {counted(len(folder.rows), 'formula')} and {folder.index}", err=True)
    if unlisted := folder.unlisted():
        warn(f"{folder.path} also holds {counted(len(unlisted), 'earlier formula')}, which the index does not list")
    return worst


def _export_entry(folder: FormulaFolder, number: int, entry: Entry) -> None:
    puzzle, horizon, limits = entry.valid_puzzle(), folder.horizon, folder.options
    # The answers must not rest on the encoding or the plug-ins that the formulas may be used to test.
    most_moves = Options.max_moves if horizon is None else min(horizon, Options.max_moves)
    options = Options(time_limit=limits.time_limit, memory_limit=limits.memory_limit, max_moves=most_moves)
    fewest = solve_puzzle(by_moves(puzzle), options)
    if horizon is not None:
        folder.add(number, entry.id, puzzle, horizon, expected := expected_answer(fewest, horizon))
        if expected == "unknown":
            raise LimitReached(f"the expected answer is unknown: {fewest.reason}")
    elif fewest.status == "unsolvable":
        warn(f"{name_of(entry)}: left out, because it has no plan and so no optimum; --horizon includes it")
    elif fewest.status == "optimal" and fewest.plan is not None:
        for moves in range(max(len(fewest.plan) - 1, 0), len(fewest.plan) + 1):
            folder.add(number, entry.id, puzzle, moves, expected_answer(fewest, moves))
    else:
        raise LimitReached(f"left out, because its optimum was not proved: {fewest.reason}")

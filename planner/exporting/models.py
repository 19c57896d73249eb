"""Write a puzzle in one of the formats, to a file or a stream."""

import json
import os
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO, TypeVar, cast

from jugplan.exporting import Format, pddl
from jugplan.exporting.formulas import write_formula
from jugplan.formats.output import (
    AnyPath,
    check_not_input,
    check_not_puzzle,
    check_own_output,
    is_stream,
    replacing_own,
    writing,
)
from jugplan.model import InputError, Options, Puzzle, Where
from jugplan.model.ranges import check_choice, check_whole
from jugplan.plugins.registry import located
from jugplan.plugins.sources import plugin_files
from jugplan.portfolio.solve import task_with_goal
from jugplan.runtime.runner import Job, stream

MAX_HORIZON = 10**9
_Report = TypeVar("_Report")


def export(
    puzzle: Puzzle,
    format: Format,
    output: str | os.PathLike[str] | TextIO,
    *,
    horizon: int | None = None,
    counts: bool = False,
    options: Options | None = None,
    inputs: Collection[AnyPath | None] = (),
) -> tuple[Path, ...]:
    """Write the puzzle to a file or a text stream, and return the files written.

    PDDL's problem goes to `x.pddl` and its domain to `x-domain.pddl`; a stream gets the domain, then the problem.
    With `counts`, a CP-SAT model also holds the operator counts.
    No file among `inputs` is replaced. Raises LimitReached if a formula cannot be built within the limits.
    """
    check_request(format, horizon, counts, options or Options())
    task, options = task_with_goal(puzzle), located(options or Options())
    if horizon is None and format != "pddl":
        raise InputError(f"horizon: missing; {format} needs the most moves that a plan may have, as in --horizon 8")
    file = Path(output) if isinstance(output, str | os.PathLike) else None
    domain_file = None
    if file and format == "pddl" and not is_stream(file):
        domain_file = file.with_name(f"{file.stem}-domain{file.suffix}")
        check_own_output(domain_file)
    files = tuple(filter(None, [domain_file, file]))
    for path in files:
        check_not_input(path, [*inputs, *plugin_files(options)])
        check_not_puzzle(path)

    with ExitStack() as stack:
        # The files are opened first, so that a path that cannot be written is refused before the work.
        new_domain = stack.enter_context(replacing_own(domain_file)) if domain_file else None
        out = stack.enter_context(writing(file)) if file else cast(TextIO, output)
        if format == "pddl":
            domain, problem = pddl.domain(task, horizon) + "\n", pddl.problem(task, horizon, notes_on(puzzle))
            if new_domain:
                new_domain.write_text(domain, encoding="utf-8")
            print(problem if new_domain else domain + problem, end="", file=out, flush=True)
        else:
            folder = stack.enter_context(TemporaryDirectory(prefix="jugplan-"))
            made = Path(folder, "model.pb" if file and file.suffix.lower() in (".pb", ".bin") else "model.txt")
            assert horizon is not None
            in_worker(partial(write_formula, format, task, options, horizon, counts, notes_on(puzzle), made), options)
            if file:
                with made.open("rb") as model:
                    shutil.copyfileobj(model, out.buffer)
            else:
                with made.open(encoding="utf-8") as lines:
                    out.writelines(lines)
    return files


def check_request(format: Format, horizon: int | None, counts: bool, options: Options) -> None:
    check_choice("format", format, Format)
    if horizon is not None:
        check_whole("horizon", horizon, 0, MAX_HORIZON)
    if format == "pddl" and (options.encoding or counts):
        raise InputError("encoding: PDDL states the puzzle itself, so it takes no encoding and no counts")


def in_worker(call: partial[Iterator[_Report]], options: Options, spent: float = 0.0) -> _Report:
    budget = options.budget().share(seconds=options.time_limit - spent)
    [report] = stream(Job("solver", call, plugin_files(options)), budget)
    return report


def notes_on(puzzle: Puzzle) -> list[str]:
    """What a reader needs to tell which puzzle a file holds. JSON keeps the jugs' names to one line of ASCII."""
    task = puzzle.task
    assert task.goal
    goal = {key: value for key, value in vars(task.goal).items() if value is not None}
    facts: Mapping[str, object] = {
        "Names": puzzle.names,
        "Capacities": task.capacities,
        "Start": task.start,
        "Goal": {type(task.goal).__name__.lower(): task.goal.text if isinstance(task.goal, Where) else goal},
        "Rule": task.rule and task.rule.data,
        "Moves": [str(move) for move in task.moves],
        "Forbidden": sorted(task.forbidden),
    }
    notes = [f"{name}: {json.dumps(value)}" for name, value in facts.items() if value]
    return [*notes, f"Amounts are counted in steps of {task.written(1)}."] if task.places else notes

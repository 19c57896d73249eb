"""Hand a puzzle to other programs: as a formula, as PDDL, or as a proof that they can check."""

import json
import os
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, TextIO, cast

from jugplan.formats import pddl
from jugplan.formats.output import (
    AnyPath,
    check_not_input,
    check_not_puzzle,
    check_own_output,
    is_stream,
    replacing_own,
    writing,
)
from jugplan.model import InputError, Options, Puzzle, Result, Switch, TooLarge
from jugplan.model.errors import LimitReached, quoted
from jugplan.model.ranges import check_choice
from jugplan.portfolio.solve import task_with_goal
from jugplan.runtime.runner import Job, stream
from jugplan.solving.formulas import write_formula, write_refutation
from jugplan.solving.registry import located, plugin_files

Format = Literal["dimacs", "cpsat", "smtlib", "text", "pddl"]
MAX_HORIZON = 10**9
RULES_ONLY: tuple[Switch, ...] = ("no-ops",)
_FORMULA, _REFUTATION = "formula.cnf", "proof.drat"


@dataclass(frozen=True)
class Proof:
    """The outcome of asking for a proof of optimality."""

    status: Literal["written", "not_applicable", "unfinished"]
    """`not_applicable`: the result has no horizon to refute. `unfinished`: a limit was reached."""
    message: str
    formula: Path | None = None
    refutation: Path | None = None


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
    check_choice("format", format, Format)
    task, options = task_with_goal(puzzle), located(options or Options())
    if horizon is None and format != "pddl":
        raise InputError(f"horizon: missing; {format} needs the most moves that a plan may have, as in --horizon 8")
    if horizon is not None and (type(horizon) is not int or not 0 <= horizon <= MAX_HORIZON):
        raise InputError(f"horizon: expected a whole number from 0 to {MAX_HORIZON:,}, got {quoted(horizon)}")
    if format == "pddl" and (options.encoding or counts):
        raise InputError("encoding: PDDL states the puzzle itself, so it takes no encoding and no counts")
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
            domain, problem = pddl.domain(task, horizon) + "\n", pddl.problem(task, horizon, _notes(puzzle))
            if new_domain:
                new_domain.write_text(domain, encoding="utf-8")
            print(problem if new_domain else domain + problem, end="", file=out, flush=True)
        else:
            folder = stack.enter_context(TemporaryDirectory(prefix="jugplan-"))
            made = Path(folder, "model.pb" if file and file.suffix.lower() in (".pb", ".bin") else "model.txt")
            assert horizon is not None
            _in_worker(partial(write_formula, format, task, options, horizon, counts, _notes(puzzle), made), options)
            if file:
                with made.open("rb") as model:
                    shutil.copyfileobj(model, out.buffer)
            else:
                with made.open(encoding="utf-8") as lines:
                    out.writelines(lines)
    return files


def write_proof(
    puzzle: Puzzle,
    result: Result,
    folder: str | os.PathLike[str],
    options: Options | None = None,
    *,
    prune: Collection[Switch] = RULES_ONLY,
) -> Proof:
    """Write `formula.cnf`, which asks for a plan shorter than the result's, and `proof.drat`, which refutes it.

    The formula is solved anew, without the lower bounds, in the time that the result left over. Raises
    Disagreement if that finds a shorter plan.

    A checker takes the formula on trust, so the options' pruning and constraints are ignored, and by default it holds
    only the rules (`no-ops` is the rule that a move must shift water). More switches in `prune` shorten the proof.
    """
    task, options = task_with_goal(puzzle), located(replace(options or Options(), prune=prune))
    check_proof_folder(folder, plugin_files(options))
    formula, refutation = Path(folder, _FORMULA), Path(folder, _REFUTATION)
    stale = f". The files in {folder} are from an earlier run" if formula.exists() else ""
    if reason := _nothing_to_refute(puzzle, result):
        return Proof("not_applicable", f"no proof was written: {reason}{stale}")
    pruned = not set(options.prune) <= set(RULES_ONLY)
    horizon = len(result.plan or ()) - 1
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"proof: {quoted(folder)} cannot be made a folder: {(error.strerror or '').lower()}") from None
    try:
        with replacing_own(formula) as cnf, replacing_own(refutation) as drat:
            call = partial(write_refutation, task, options, horizon, _notes(puzzle), cnf, drat)
            made_by = _in_worker(call, options, result.seconds)
    except (LimitReached, TooLarge) as error:
        advice = "" if pruned or isinstance(error, TooLarge) else "; with --prune all, a proof is much easier to find"
        return Proof("unfinished", f"no proof was written: {error}{advice}{stale}")
    claim = f"no plan has fewer than {horizon + 1:,} {'moves' if horizon else 'move'}"
    trusted = "; the formula is pruned" if pruned else ""
    message = f"{refutation} refutes {formula}, so {claim} ({made_by}{trusted})"
    return Proof("written", message, formula, refutation)


def check_proof_folder(folder: AnyPath, inputs: Collection[AnyPath | None]) -> None:
    """Refuse a folder in which a proof would replace an input, or any file but an earlier proof."""
    if os.path.lexists(folder) and not os.path.isdir(folder):
        raise InputError(f"proof: {quoted(folder)} cannot be made a folder: a file has that name")
    for path in (Path(folder, _FORMULA), Path(folder, _REFUTATION)):
        check_not_input(path, inputs)
        check_own_output(path)


def _nothing_to_refute(puzzle: Puzzle, result: Result) -> str | None:
    if result.status == "unsolvable":
        return "a refutation covers plans up to one length, so it cannot show that there is none at all"
    if puzzle.minimize != "moves":
        return "a refutation covers plans up to one length, so it cannot show that a plan uses least water"
    if result.status != "optimal":
        return "no optimal plan was found"
    return None if result.plan else "the goal is met at the start, and no plan is shorter than that"


def _in_worker(call: partial[Iterator[str]], options: Options, spent: float = 0.0) -> str:
    budget = options.budget().share(seconds=options.time_limit - spent)
    [made_by] = stream(Job("solver", call, plugin_files(options)), budget)
    return made_by


def _notes(puzzle: Puzzle) -> list[str]:
    """What a reader needs to tell which puzzle a file holds. JSON keeps the jugs' names to one line of ASCII."""
    task = puzzle.task
    assert task.goal
    facts: Mapping[str, object] = {
        "Names": puzzle.names,
        "Capacities": task.capacities,
        "Start": task.start,
        "Goal": {type(task.goal).__name__.lower(): vars(task.goal)},
        "Moves": [str(move) for move in task.moves],
        "Forbidden": sorted(task.forbidden),
    }
    notes = [f"{name}: {json.dumps(value)}" for name, value in facts.items() if value]
    return [*notes, f"Amounts are counted in steps of {task.written(1)}."] if task.places else notes

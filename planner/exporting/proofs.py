"""Write a proof of optimality that a DRAT checker can confirm."""

import os
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

from jugplan.exporting.formulas import write_refutation
from jugplan.exporting.models import in_worker, notes_on
from jugplan.formats.output import AnyPath, check_folder, check_not_input, check_own_output, make_folder, replacing_own
from jugplan.model import LimitReached, Options, Puzzle, Result, Switch, TooLarge
from jugplan.model.assumptions import refuse_variant
from jugplan.plugins.registry import located
from jugplan.plugins.sources import plugin_files
from jugplan.portfolio.solve import task_with_goal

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
    refuse_variant(task, "a DRAT proof")
    check_proof_folder(folder, plugin_files(options))
    formula, refutation = Path(folder, _FORMULA), Path(folder, _REFUTATION)
    stale = f". The files in {folder} are from an earlier run" if formula.exists() else ""
    if reason := _nothing_to_refute(puzzle, result):
        return Proof("not_applicable", f"no proof was written: {reason}{stale}")
    pruned = not set(options.prune) <= set(RULES_ONLY)
    horizon = len(result.plan or ()) - 1
    make_folder("proof", folder)
    try:
        with replacing_own(formula) as cnf, replacing_own(refutation) as drat:
            call = partial(write_refutation, task, options, horizon, notes_on(puzzle), cnf, drat)
            made_by = in_worker(call, options, result.seconds)
    except (LimitReached, TooLarge) as error:
        advice = "" if pruned or isinstance(error, TooLarge) else "; with --prune all, a proof is much easier to find"
        return Proof("unfinished", f"no proof was written: {error}{advice}{stale}")
    claim = f"no plan has fewer than {horizon + 1:,} {'moves' if horizon else 'move'}"
    trusted = "; the formula is pruned" if pruned else ""
    message = f"{refutation} refutes {formula}, so {claim} ({made_by}{trusted})"
    return Proof("written", message, formula, refutation)


def check_proof_folder(folder: AnyPath, inputs: Collection[AnyPath | None]) -> None:
    """Refuse a folder in which a proof would replace an input, or any file but an earlier proof."""
    check_folder("proof", folder)
    for path in (Path(folder, _FORMULA), Path(folder, _REFUTATION)):
        check_not_input(path, inputs)
        check_own_output(path)


def _nothing_to_refute(puzzle: Puzzle, result: Result) -> str | None:
    if result.status == "unsolvable":
        return "a refutation covers plans up to one length, so it cannot show that there is none at all"
    if not puzzle.task.objective.counts_moves:
        return "a refutation covers plans up to one length, so it cannot show that a plan costs least"
    if result.status != "optimal":
        return "no optimal plan was found"
    return None if result.plan else "the goal is met at the start, and no plan is shorter than that"

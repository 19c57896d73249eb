"""jugplan solve"""

import os
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO, TypeAlias, get_args

import click

from jugplan.cli import exits
from jugplan.cli.batches import answer_batch
from jugplan.cli.command import Subcommand, limit_option, output_option, puzzle_option, solver_option, warn
from jugplan.cli.outputs import check_output_path, save_picture
from jugplan.cli.puzzle_flags import PuzzleSource, puzzle_flags
from jugplan.cli.solver_flags import solver_flags
from jugplan.display.progress import progress_line
from jugplan.formats.files import Entry
from jugplan.formats.output import is_stream
from jugplan.formats.results import json_line, result_data
from jugplan.formats.stdout import say, stdout
from jugplan.model import Budget, InputError, LimitReached, Options, Puzzle, Result
from jugplan.model.assumptions import refuse_variant
from jugplan.model.ranges import check_whole
from jugplan.plugins.registry import located
from jugplan.plugins.sources import plugin_files
from jugplan.questions import Side
from jugplan.questions.solve import solve_puzzle

if TYPE_CHECKING:
    from jugplan.questions.closest import Closest

Answer: TypeAlias = "Result | Closest"
Ask = Callable[..., Answer]
_MAX_JOBS = 1024


@click.command("solve", cls=Subcommand)
@puzzle_flags
@solver_flags()
@puzzle_option("--closest", "settle", is_flag=True, help="If the target or total cannot be made, make the nearest.")
@puzzle_option("--within", "most_moves", type=int, metavar="K", help="With --closest: use at most K moves.")
@puzzle_option("--side", type=click.Choice(get_args(Side)), help="With --closest: where to look.  [default: both]")
@output_option("--html", metavar="FILE", help="Also write a page on which the jugs fill and pour.")
@output_option("--proof", metavar="DIR", help="Also write a DRAT proof that no plan is shorter.")
@output_option("--certificate", metavar="FILE", help="Also write evidence for check-certificate, for every puzzle.")
@solver_option("--certify/--no-certify", default=True, help="Run the checker on an answer that has only one proof.")
@limit_option("--jobs", default=1, show_default=True, metavar="N", help="In a batch, solve N puzzles at once.")
@output_option("--verbose", "-v", is_flag=True, help="Print each bound and horizon as it is reached.")
@output_option("--all", "every_move", is_flag=True, help="Do not abbreviate a long plan on a terminal.")
@output_option("--json", "as_json", is_flag=True, help="Print one line of JSON for each puzzle.")
def command(
    source: PuzzleSource,
    options: Options,
    settle: bool,
    most_moves: int | None,
    side: Side | None,
    html: str | None,
    proof: str | None,
    certificate: str | None,
    certify: bool,
    jobs: int,
    verbose: bool,
    every_move: bool,
    as_json: bool,
) -> int:
    """Find a best plan, or prove that there is none.

    Give the jugs' capacities and a goal, or a .json, .toml or .jsonl file (- reads lines from standard
    input). Flags replace a file's keys.
    """
    options = located(options)
    check_whole("jobs", jobs, 1, _MAX_JOBS)
    ask: Ask = partial(solve_puzzle, options=options, certify=certify and certificate is None)
    if settle:
        from jugplan.questions.closest import closest

        ask = partial(closest, options=options, within=most_moves, side=side or "both")
    elif most_moves is not None or side:
        raise InputError(f"{'side' if side else 'within'}: only goes with --closest")
    if jobs == 1:
        ask = partial(_watched, ask, (sys.stderr if as_json else stdout()) if verbose else None)
    elif verbose and not as_json:
        raise InputError("verbose: the stages of several jobs would be mixed together; add --json, or leave out --jobs")
    show = partial(_show, as_json=as_json, every_move=every_move, verbose=verbose)
    if proof is not None or certificate is not None:
        ask = partial(_unless_variant, ask, "--certificate" if proof is None else "--proof")
    if html is not None:
        check_output_path("--html", html, source, options)
    if certificate is not None:
        check_output_path("--certificate", certificate, source, options)
        if html is not None and os.path.realpath(html) == os.path.realpath(certificate):
            raise InputError("--certificate: name a different file from that of --html")
    for name, path in (("proof", proof), ("certificate", certificate)):
        if path is not None and settle:
            raise InputError(f"{name}: does not go with --closest; solve for the nearest amount to get its {name}")
    if proof is not None:
        from jugplan.exporting.proofs import check_proof_folder

        check_proof_folder(proof, [source.file, *plugin_files(options)])
    output_flags = [flag for flag, path in (("--html", html), ("--proof", proof)) if path is not None]
    if source.is_batch and not output_flags:
        if certificate is not None:
            from jugplan.cli.answer_key import write_key

            return write_key(certificate, source.entries(), ask, show, options, jobs, as_json)
        return answer_batch(source.entries(), ask, partial(_report_in_batch, show), jobs, as_json)
    identifier, puzzle = source.one(" and ".join(output_flags))
    budget = options.budget()
    answer = ask(puzzle)
    code = exits.BY_STATUS[_result(answer).status]
    try:
        # Files come first, so that `| head` cannot cut them off; the answer is shown even if the disk is full.
        if certificate is not None:
            answer = _save_certificate(certificate, puzzle, _result(answer), budget)
            code = code if answer.certified else exits.LIMIT
        if html is not None and not _save_page(html, answer):
            code = code or exits.LIMIT
    except OSError:
        show(identifier, puzzle, answer)
        raise
    show(identifier, puzzle, answer)
    if proof is not None and not _save_proof(proof, puzzle, _result(answer), options):
        code = code or exits.LIMIT
    return code


def _unless_variant(ask: Ask, flag: str, puzzle: Puzzle, **watch: Any) -> Answer:
    """Refuse a rule or a `where` goal before any time is spent on solving, because `flag` can take neither."""
    refuse_variant(puzzle.task, flag)
    return ask(puzzle, **watch)


def _save_certificate(path: str, puzzle: Puzzle, result: Result, budget: Budget) -> Result:
    """The result, marked as certified if the file was written."""
    from jugplan.certificates.making import write_certificate

    try:
        write_certificate(puzzle, result, path, budget)
    except LimitReached as limit:
        warn(f"{path} was not written, because {limit}")
        return result
    return replace(result, certified=True, seconds=budget.elapsed)


def _save_page(path: str, answer: Answer) -> bool:
    from jugplan.cli.batch_file import free_place, say_where
    from jugplan.pictures.page import plan_page, why_no_page

    result = _result(answer)
    assert result.puzzle
    if problem := why_no_page(result):
        warn(f"{path} was not written, because {problem}")
        return False
    note = "" if isinstance(answer, Result) else answer.sentence()
    is_complete = result.status == "optimal" or is_stream(path)  # A limit may have left a plan that is not the best.
    place = Path(path) if is_complete else free_place(path)
    save_picture(str(place), plan_page(result.puzzle, result, note))
    if not is_complete:
        say_where(path, place, "moves of the best plan")
    return True


def _save_proof(folder: str, puzzle: Puzzle, result: Result, options: Options) -> bool:
    """Returns False if no proof was written, unless the goal is met at the start and so needs none."""
    from jugplan.exporting.proofs import RULES_ONLY, write_proof

    # A checker takes the formula on trust, so it is pruned only if the user asks for that.
    asked = click.get_current_context().params["prune"] is not None
    proof = write_proof(puzzle, result, folder, options, prune=options.prune if asked else RULES_ONLY)
    click.echo(f"{'Proof' if proof.status == 'written' else 'jugplan'}: {proof.message}", err=True)
    return proof.status == "written" or result.plan == ()


def _report_in_batch(show: Callable[..., None], entry: Entry, puzzle: Puzzle, answer: Answer) -> int:
    show(entry.id, puzzle, answer)
    status = _result(answer).status
    return exits.SUCCESS if status == "unsolvable" else exits.BY_STATUS[status]


def _watched(ask: Ask, stages_to: TextIO | None, puzzle: Puzzle) -> Answer:
    """Answer while printing each stage, or else while showing a status line on a terminal."""
    if stages_to is None:
        with progress_line() as on_progress:
            return ask(puzzle, on_progress=on_progress)
    from jugplan.display.stages import Stages

    answer = ask(puzzle, on_progress=(stages := Stages(puzzle, stages_to)))
    stages.finish()
    return answer


def _result(answer: Answer) -> Result:
    return answer if isinstance(answer, Result) else answer.result


def _show(identifier: Any, puzzle: Puzzle, answer: Answer, as_json: bool, every_move: bool, verbose: bool) -> None:
    result = _result(answer)
    if as_json:
        data = result_data(result, identifier)
        if not isinstance(answer, Result):
            data |= {"closest": answer.amount, "distance": answer.distance, "closest_proved": answer.proved}
        say(json_line(data | {"attempts": result.attempts} if verbose else data))
    else:
        from jugplan.display.terminal import print_trace, summary_lines

        if result.plan is not None:
            print_trace(puzzle, result.plan, every_move)
            say()
        if not isinstance(answer, Result) and answer.distance:
            say(answer.sentence())
        say(*summary_lines(puzzle, result))
    stdout().flush()

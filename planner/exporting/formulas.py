"""The step model for one horizon, written to a file for people or other programs. These jobs run in a worker."""

import errno
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, Literal, NamedTuple

from jugplan.backends.dimacs import dimacs_lines
from jugplan.model import Disagreement, InputError, Options, Task
from jugplan.model.amounts import written
from jugplan.model.assumptions import ORDINARY_MOVES, refuse_variant
from jugplan.model.wording import counted
from jugplan.plugins import registry
from jugplan.solving.encoding import AnyEncoding
from jugplan.solving.size import check_size
from jugplan.solving.unrolling import Unrolling

_DEFAULT_ENCODINGS = {"dimacs": "sat-binary", "cpsat": "cpsat", "smtlib": "smt-bv", "text": registry.DEFAULT}
_PROVERS = ("cadical195", "cadical153", "cadical300", "glucose4", "glucose42")
"""The other solvers write no proof, or one that checkers reject."""
_DIMACS_LEGEND = "In the legend, @t marks move t or the levels after it. Variables not listed are auxiliary."
_TEXT_LEGEND = (
    "@t marks move t or the levels after it. `a -> b` means that if a holds, so does b. "
    "A helper is a variable that the encoding gave no name."
)


Expected = Literal["sat", "unsat", "unknown"]


class Written(NamedTuple):
    encoding: str
    variables: int
    constraints: int


def write_formula(
    format: str,
    task: Task,
    options: Options,
    horizon: int,
    counts: bool,
    notes: Sequence[str],
    path: Path,
    expected: Expected | None = None,
) -> Iterator[Written]:
    """A CP-SAT model is text if `path` ends in .txt, and binary otherwise."""
    if counts or format not in ("cpsat", "text"):
        refuse_variant(task, "--counts" if counts else f"{format}, unlike the formats cpsat and text,")
    encoding = _encoding_for(format, options, counts)
    with _formula(format, task, replace(options, encoding=encoding, bounds=counts), horizon, notes) as (builder, notes):
        _save_as(format, builder, notes, path, expected)
        size = builder.size()
    yield Written(encoding.name, *size)


def check_encoding(format: str, options: Options, counts: bool) -> Iterator[str]:
    """Refuse options with which no puzzle could be written."""
    yield _encoding_for(format, registry.loaded(options), counts).name


def _encoding_for(format: str, options: Options, counts: bool) -> type[AnyEncoding]:
    encoding = registry.load(options.encoding or _DEFAULT_ENCODINGS[format])
    if format not in encoding.backend.exports:
        raise InputError(
            f"encoding: {encoding.name} cannot be written as {format}; use --encoding {_DEFAULT_ENCODINGS[format]}, "
            f"or --format {' or '.join(encoding.backend.exports)}"
        )
    if counts and not encoding.backend.integers:
        raise InputError(f"counts: {encoding.name} cannot state the operator counts; use --format text or cpsat")
    return encoding


def write_refutation(
    task: Task, options: Options, horizon: int, notes: Sequence[str], formula: Path, proof: Path
) -> Iterator[str]:
    """Write the formula and a DRAT refutation, and yield what made them. No plug-in may prune this formula."""
    encoding = registry.load(options.encoding or _DEFAULT_ENCODINGS["dimacs"])
    if "dimacs" not in encoding.backend.exports or encoding.keeps != "every-step":
        encoding = registry.load(_DEFAULT_ENCODINGS["dimacs"])
    solver = options.sat_solver if options.sat_solver in _PROVERS else _PROVERS[0]
    plain = replace(options, encoding=encoding, constraints=(), bounds=False)
    with _formula("dimacs", task, plain, horizon, notes) as (builder, notes):
        _save_as("dimacs", builder, notes, formula, None)
    if (steps := builder.refutation(solver)) is None:
        raise Disagreement(
            f"the optimum was given as {horizon + 1:,} moves, but {encoding.name} allows a plan of {horizon:,} or fewer"
        )
    _save(proof, steps)
    yield f"{encoding.name}, {solver}"


@contextmanager
def _formula(
    format: str, task: Task, options: Options, horizon: int, notes: Sequence[str]
) -> Iterator[tuple[Any, Sequence[str]]]:
    """The builder and all the notes for its file. Any operator counts last only until the block ends."""
    # These load python-flint, which PDDL does not need.
    from jugplan.solving.colours import Colours
    from jugplan.solving.costs import CostEncoding

    options = registry.loaded(options)
    encoding, moves = registry.load(options.encoding), registry.load(options.move_encoding, "move_encoding")
    check_size(encoding, task, horizon, "only a shorter horizon would fit", (_DEFAULT_ENCODINGS[format],))
    costs = CostEncoding(task, encoding, options) if format == "cpsat" and not task.objective.counts_moves else None
    unrolling = costs.unrolling if costs else Unrolling(task, encoding, options, text=format == "text")
    unrolling.if_too_large = "export a shorter horizon" + (
        " or --format pddl" if ORDINARY_MOVES.holds_for(task) else ""
    )
    builder: Any = unrolling.builder
    for literal in unrolling.at_most(horizon):
        builder.clause([literal])
    if costs:
        builder.model.minimize(costs.total())
        notes = [*notes, cost_note(task)]
    pruning = ", ".join(sorted(constraint.name for constraint in unrolling.pruning)) or "none"
    notes = [
        f"Satisfiable exactly when a plan of at most {counted(horizon, 'move')} exists.",
        f"Encoding: {encoding.name}. Move encoding: {moves.name}. Pruning: {pruning}.",
        *notes,
    ]
    with Colours(unrolling).with_any_counts(horizon) if options.bounds else nullcontext():
        yield builder, notes


def cost_note(task: Task) -> str:
    objective = task.objective
    return f"The objective is {objective.aim}, counted in steps of {written(objective.amount(1))}."


def _save_as(format: str, builder: Any, notes: Sequence[str], path: Path, expected: Expected | None) -> None:
    match format:
        case "dimacs":
            lines = dimacs_lines([*notes, _DIMACS_LEGEND], builder.labels, builder.size(), builder.clauses())
            _save(path, lines, end="")
        case "smtlib":
            status = [f"(set-info :status {expected})"] if expected else []
            _save(path, chain((f"; {note}" for note in notes), status, builder.smtlib()))
        case "text":
            comments = (f"# {note}" for note in [*notes, _TEXT_LEGEND])
            _save(path, chain(comments, builder.lines()))
        case "cpsat":
            builder.model.name = " ".join(notes)
            if not builder.model.export_to_file(str(path)):
                raise OSError(errno.EIO, "CP-SAT could not write its model there", str(path.parent))


def _save(path: Path, lines: Iterable[str], end: str = "\n") -> None:
    with path.open("w", encoding="ascii", errors="backslashreplace") as file:
        file.writelines(line + end for line in lines)

"""The Python interface. Each function loads what it needs when it is called, so importing stays quick.

Keywords such as `time_limit=5` are fields of Options. A bad puzzle or option raises InputError; Fault means
that a solver failed or disagreed with the reference.
"""

from __future__ import annotations

import os
from collections.abc import Generator, Iterator, Mapping
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, TextIO, TypeAlias, TypeVar, Unpack, overload

from jugplan.model import Amount, InputError, Move, Options, Puzzle, Result
from jugplan.model.errors import unknown
from jugplan.model.events import OnProgress
from jugplan.model.options import OptionKeywords

if TYPE_CHECKING:
    from pathlib import Path

    from jugplan.certificates.verdicts import CertificateCheck
    from jugplan.exporting import Format
    from jugplan.exporting.proofs import Proof
    from jugplan.formats.files import Entry
    from jugplan.marking.check import Check
    from jugplan.marking.reading.statements import Numbering
    from jugplan.marking.reading.text import PlanLike
    from jugplan.pictures.graph import Svg
    from jugplan.questions import Side
    from jugplan.questions.closest import Closest
    from jugplan.questions.explore import Exploration
    from jugplan.questions.generate import Generated
    from jugplan.questions.plans import ListedPlan
    from jugplan.questions.sampling import Request, RequestKeywords
    from jugplan.questions.starts import StartExploration

PuzzleLike: TypeAlias = "Puzzle | Mapping[str, Any] | Generated | Entry"
"""A Puzzle, a dict with the keys of a puzzle file, or an item from `generate` or `load_batch`."""
_Settings = TypeVar("_Settings", Options, "Request")


def load(path: str | os.PathLike[str], *, rule: Mapping[str, Any] | type[Any] | None = None) -> Puzzle:
    """The puzzle in a JSON or TOML file. `rule` takes the place of the file's own rule, if it has one."""
    from jugplan.formats.files import read_puzzle

    return read_puzzle(os.fspath(path), {} if rule is None else {"rule": rule})[1]


def load_batch(path: str | os.PathLike[str]) -> Iterator[Entry]:
    """Each line of a .jsonl file, with its `id` and `puzzle`. A bad line raises InputError only when it is used."""
    from jugplan.formats.files import read_entries

    return read_entries(os.fspath(path))


def moves(puzzle: PuzzleLike) -> tuple[Move, ...]:
    """Every move that the puzzle's rules allow."""
    return _puzzle(puzzle).moves


def solve(
    puzzle: PuzzleLike,
    options: Options | None = None,
    *,
    on_progress: OnProgress = None,
    certify: bool = True,
    **changes: Unpack[OptionKeywords],
) -> Result:
    """Find a best plan, or prove that there is none. `certify=False` leaves out the certificate checker."""
    from jugplan.questions.solve import solve_puzzle

    return solve_puzzle(_puzzle(puzzle), _settings(Options, options, changes), on_progress, certify=certify)


def closest(
    puzzle: PuzzleLike,
    options: Options | None = None,
    *,
    within: int | None = None,
    side: Side = "both",
    **changes: Unpack[OptionKeywords],
) -> Closest:
    """The target or total nearest to the goal's that can be made, in at most `within` moves if that is given."""
    from jugplan.questions.closest import closest

    return closest(_puzzle(puzzle), _settings(Options, options, changes), within=within, side=side)


def plans(
    puzzle: PuzzleLike,
    options: Options | None = None,
    *,
    count: int | None = None,
    optimal: bool = False,
    per_state: bool = False,
    **changes: Unpack[OptionKeywords],
) -> Generator[ListedPlan, None, str | None]:
    """A lazy stream of the plans that repeat no state, shortest first. Raises LimitReached if it is cut short."""
    from jugplan.questions.plans import plans

    options = _settings(Options, options, changes)
    return plans(_puzzle(puzzle), options, count=count, optimal=optimal, per_state=per_state)


def check(
    puzzle: PuzzleLike,
    plan: PlanLike,
    options: Options | None = None,
    *,
    numbering: Numbering | None = None,
    **changes: Unpack[OptionKeywords],
) -> Check:
    """Mark a plan, given as text or as a list of moves or states."""
    from jugplan.marking.check import check_plan

    return check_plan(_puzzle(puzzle), plan, _settings(Options, options, changes), numbering=numbering)


@overload
def explore(
    puzzle: PuzzleLike, *, max_states: int | None = None, time_limit: float = ..., totals: bool = False
) -> Exploration: ...
@overload
def explore(
    puzzle: PuzzleLike, *, starts: Amount, max_states: int | None = None, time_limit: float = ...
) -> StartExploration: ...
def explore(
    puzzle: PuzzleLike,
    *,
    starts: Amount | None = None,
    max_states: int | None = None,
    time_limit: float = Options.time_limit,
    totals: bool = False,
) -> Exploration | StartExploration:
    """The reachable states by layer, and the fewest moves and least cost of every amount.

    With `starts`, it finds instead how many moves the goal takes from each start that holds that much water in all.
    """
    from jugplan.questions.explore import explore_puzzle
    from jugplan.questions.starts import explore_starts

    if starts is None:
        return explore_puzzle(_puzzle(puzzle), max_states, time_limit, totals=totals)
    if totals:
        raise InputError("totals: does not go with starts")
    return explore_starts(_puzzle(puzzle), starts, max_states, time_limit)


def generate(request: Request | None = None, **changes: Unpack[RequestKeywords]) -> Iterator[Generated]:
    """Seeded, distinct puzzles with their answers. The keywords are the flags of `jugplan generate`."""
    from jugplan.questions.generate import generate
    from jugplan.questions.sampling import Request

    return generate(_settings(Request, request, changes))


def export(
    puzzle: PuzzleLike,
    format: Format,
    output: str | os.PathLike[str] | TextIO,
    options: Options | None = None,
    *,
    horizon: int | None = None,
    counts: bool = False,
    **changes: Unpack[OptionKeywords],
) -> tuple[Path, ...]:
    """Write the puzzle in one of the formats to a file or a stream. Returns the files written."""
    from jugplan.exporting.models import export

    return export(
        _puzzle(puzzle), format, output, horizon=horizon, counts=counts, options=_settings(Options, options, changes)
    )


def write_proof(
    puzzle: PuzzleLike,
    result: Result,
    folder: str | os.PathLike[str],
    options: Options | None = None,
    **changes: Unpack[OptionKeywords],
) -> Proof:
    """Write a formula that asks for a plan shorter than the result's, and a DRAT refutation of it.

    The formula holds the rules alone, unless `prune` is given as a keyword.
    """
    from jugplan.exporting.proofs import RULES_ONLY, write_proof

    options = _settings(Options, options, changes)
    prune = options.prune if "prune" in changes else RULES_ONLY
    return write_proof(_puzzle(puzzle), _result(result), folder, options, prune=prune)


def write_certificate(
    puzzle: PuzzleLike,
    result: Result,
    path: str | os.PathLike[str],
    options: Options | None = None,
    **changes: Unpack[OptionKeywords],
) -> CertificateCheck:
    """Write a certificate of an optimal or unsolvable result. Raises LimitReached if none is found in time."""
    from jugplan.certificates.making import write_certificate
    from jugplan.portfolio.solve import task_with_goal

    task_with_goal(puzzle := _puzzle(puzzle))
    return write_certificate(puzzle, _result(result), path, _settings(Options, options, changes).budget())


def check_certificate(
    path: str | os.PathLike[str], options: Options | None = None, **changes: Unpack[OptionKeywords]
) -> CertificateCheck:
    """Run the stand-alone checker on a file. Raises InputError if it is malformed, and LimitReached at a limit."""
    from jugplan.certificates.verdicts import check_each, overall

    return overall(list(check_each(os.fspath(path), _settings(Options, options, changes))))


def plan_page(puzzle: PuzzleLike, result: Result) -> str:
    """A self-contained HTML page on which the jugs play the result's plan."""
    from jugplan.pictures.page import plan_page

    return plan_page(_puzzle(puzzle), _result(result))


def state_graph(puzzle: PuzzleLike) -> Svg:
    """An SVG of the states of a two-jug or sealed three-jug puzzle, with a best path marked."""
    from jugplan.pictures.graph import state_graph

    return state_graph(_puzzle(puzzle))


def _puzzle(puzzle: PuzzleLike) -> Puzzle:
    held = getattr(puzzle, "puzzle", puzzle)
    if isinstance(held, InputError):
        raise held
    if isinstance(held, Puzzle):
        return held
    from jugplan.formats.puzzles import puzzle_from, unwrap

    return puzzle_from(unwrap(puzzle)[1])


def _result(result: object) -> Result:
    if not isinstance(result, Result):
        raise InputError(f"result: expected the Result that jugplan.solve returns, got a {type(result).__name__}")
    return result


def _settings(kind: type[_Settings], given: _Settings | None, changes: Mapping[str, Any]) -> _Settings:
    if not isinstance(given, kind | None):
        raise InputError(f"expected {kind.__name__} or keywords such as time_limit=5, got a {type(given).__name__}")
    known = [field.name for field in fields(kind)]
    for name in changes.keys() - known:
        if name == "rule":
            raise InputError("rule: it is part of the puzzle, as in Puzzle([3, 5], goal, rule=Doubling)")
        raise InputError(unknown("option", name, known))
    return kind(**changes) if given is None else replace(given, **changes)

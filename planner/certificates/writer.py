"""Find evidence for an answer that the checker accepts, whichever proof gave the answer."""

from collections.abc import Sequence
from operator import mul
from typing import Any, NamedTuple

from jugplan.certificates import checker
from jugplan.formats.puzzles import puzzle_data
from jugplan.formats.results import json_line, plan_data
from jugplan.model import Amounts, Budget, Disagreement, LimitReached, Puzzle, Result, Target, Task, Total
from jugplan.model.objective import by_move
from jugplan.reference.rules import successors

_FORMAT = 2
_MAX_LISTED = 1000
"""Up to this many reachable states are written out. If there are more, the checker searches for itself."""
_FIRST_TURN_SECONDS, _TURN_GROWTH = 0.1, 4
"""A turn that is cut short is wasted. Longer turns waste fewer, but keep a quicker kind of evidence waiting."""
_READINGS_A_TURN = 3
"""The first turn also lasts this many `reading_seconds`, so that a long plan alone does not use it up."""
_ENTRIES_A_SECOND = 300_000
"""About how many moves or forbidden levels the checker reads in a second."""
_EVIDENCE_BYTES = 2**21
"""The part of the checker's size limit that is kept for the evidence."""


class Certificate(NamedTuple):
    text: str
    statement: str
    """What the checker says that it proves, and what that rests on."""

    def line(self, identifier: Any) -> str:
        """The certificate on one line, with an id. A number that the checker might not read is written as text."""
        is_plain = isinstance(identifier, str) or (isinstance(identifier, int) and identifier.bit_length() <= 64)
        name = json_line(identifier if is_plain else json_line(identifier))
        return f'{{"id": {name}, {" ".join(map(str.strip, self.text.splitlines()[1:-1]))}}}\n'


def find_certificate(puzzle: Puzzle, result: Result, budget: Budget, kinds: Sequence[str] = ()) -> Certificate:
    """A certificate for an optimal or unsolvable result, which the checker has accepted. By default any kind will do.

    Raises Disagreement if the checker shows that the result is false, and LimitReached if the time runs out.
    """
    claim = {"format": _FORMAT, "puzzle": numbered(puzzle), "status": result.status, "cost": result.cost}
    claim["plan"] = plan_data(result.plan)
    head = "".join(f'  "{key}": {json_line(value)},\n' for key, value in claim.items())
    if len(head) > checker.MAX_BYTES - _EVIDENCE_BYTES:
        raise LimitReached("the plan is too long for a certificate, which holds at most 256 MB")
    remaining = list(kinds or kinds_to_try(puzzle.task, result))
    seconds = _FIRST_TURN_SECONDS + _READINGS_A_TURN * reading_seconds(puzzle, result)
    # Nothing tells which kind will be quickest, so they take turns, and each round of turns is longer than the last.
    while remaining:
        for kind in list(remaining):
            turn = budget.share(seconds=seconds) if len(remaining) > 1 else budget
            try:
                if evidence := make_evidence(kind, puzzle.task, turn):
                    text = f'{{\n{head}  "evidence": {json_line(evidence)}\n}}\n'
                    return Certificate(text, checker.check(text, turn.check))
            except (checker.Refuted, checker.Malformed) as error:
                claimed = "unsolvable" if result.plan is None else f"optimal at {len(result.plan):,} moves"
                raise Disagreement(f"the answer was {claimed}, but the checker rejects it: {error}") from None
            except checker.Unproved:
                pass
            except LimitReached:
                budget.check()
                continue
            remaining.remove(kind)
        seconds *= _TURN_GROWTH
    raise LimitReached("only a longer search could certify the answer")


def reading_seconds(puzzle: Puzzle, result: Result) -> float:
    """About the least time that the checker needs to read the puzzle and replay the plan, before any evidence."""
    return (len(result.plan or ()) + len(puzzle.forbid) * len(puzzle.capacities)) / _ENTRIES_A_SECOND


def numbered(puzzle: Puzzle) -> dict[str, Any]:
    """The puzzle's keys, with jug numbers for names and single moves for patterns, which the checker can read."""
    data, task = puzzle_data(puzzle), puzzle.task
    data.pop("names", None)
    if isinstance(task.goal, Target | Total) and "in" in data["goal"]:
        data["goal"]["in"] = task.goal.jugs or tuple(task.jugs)
    if puzzle.ban:
        data["ban"] = sorted({str(move) for pattern in set(puzzle.ban) for move in puzzle.patterns.matching(pattern)})
    for key in data.keys() & {"prices", "rates"}:
        data[key] = {str(move): value for move, value in by_move(key, data[key], puzzle.patterns, puzzle.moves).items()}
    return data


def kinds_to_try(task: Task, result: Result) -> list[str]:
    """The kinds of evidence that could prove the result, cheapest first."""
    if result.status == "optimal" and not task.objective.counts_moves:
        return ["counting", "search"] if task.objective.name == "poured" else ["search"]
    kinds = ["arithmetic", "states"] if result.status == "unsolvable" else []
    # Regression begins with every way to place the amounts in the jugs, and there may be too many.
    return [*kinds, "counting", "regression", *(["search"] if isinstance(task.goal, Amounts) else [])]


def make_evidence(kind: str, task: Task, budget: Budget) -> dict[str, Any] | None:
    """Evidence for the checker to try, or None if there is none of this kind."""
    if kind == "counting":
        return {"kind": kind, "basis": _basis(task)} if any(task.capacities) else None
    if kind == "states":
        states, seen = [task.start], {task.start}
        for state in states:
            budget.check()
            states += sorted(new := {after for _, after in successors(task, state)} - seen)
            seen |= new
            if len(states) > _MAX_LISTED:
                return None
        return {"kind": kind, "states": [list(map(task.amount, state)) for state in states]}
    return {"kind": kind}


def _basis(task: Task) -> list[list[int]]:
    """The rows that make 0 and then the one that makes the gcd. The shorter they are, the quicker the checker is."""
    from flint import fmpz_mat

    from jugplan.arithmetic.basis import reduced_basis

    kernel, unit = reduced_basis(task.capacities)
    if task.objective.name == "poured" and kernel:
        # The checker measures a row in water here, so the rows are reduced again with each entry times its capacity.
        in_water = fmpz_mat([list(map(mul, row, task.capacities)) for row in kernel]).lll().tolist()
        kernel = [[int(row[jug]) // (task.capacities[jug] or 1) for jug in task.jugs] for row in in_water]
    useless_jugs = [[int(other == jug) for other in task.jugs] for jug in task.jugs if not task.capacities[jug]]
    return [*useless_jugs, *kernel, unit]

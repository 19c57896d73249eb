"""The lines that `generate` writes, and how to tell a file of them from one that a user typed or edited."""

import os
import re
from pathlib import Path

from jugplan.arithmetic.invariants import solvability, violated_invariant
from jugplan.formats.files import decoded, parse_json
from jugplan.formats.output import is_stream, was_edited
from jugplan.formats.puzzles import puzzle_data, puzzle_from
from jugplan.formats.results import json_text, plan_data
from jugplan.model import InputError
from jugplan.portfolio.solve import task_with_goal
from jugplan.questions.generate import Generated
from jugplan.reference.replay import BadPlan, verified_cost

_KEYS = ["id", "puzzle", "optimum", "plan", "proved_by"]


def generated_line(made: Generated) -> str:
    values = made.id, puzzle_data(made.puzzle), made.optimum, plan_data(made.plan), made.proved_by
    return json_text(dict(zip(_KEYS, values, strict=True)))


def check_generated(path: str) -> None:
    """Refuse an existing file, unless `generate` wrote it.

    A checksum shows any edit. A copy, or a file from an older version, has none, so the lines are checked as well.
    """
    if is_stream(path) or not os.path.isfile(path):
        return
    with open(path, "rb") as file:
        if was_edited(Path(path).resolve()) or not all(_is_generated(*line) for line in enumerate(file, start=1)):
            raise InputError(
                f"{path}: would be replaced, but generate did not write it or it has been edited; "
                "move it, or write somewhere else"
            )


def _is_generated(number: int, line: bytes) -> bool:
    """Whether the line has the form that `generate` gives its puzzle of this number, and an answer that still fits."""
    try:
        data = parse_json(decoded(line))
        if list(data) != _KEYS or not re.fullmatch(rf"[a-z]+-\d+(-[0-9a-f]{{8}})?-{number}", data["id"]):
            return False
        task = task_with_goal(puzzle := puzzle_from(data["puzzle"]))
        if puzzle.names:
            return False
        if data["optimum"] == "unsolvable":
            return bool(violated_invariant(task)) or not solvability(task)
        moves = {str(move): move for move in task.moves}
        cost = verified_cost(task, [moves[text] for text in data["plan"]])
        return bool(task.objective.amount(cost) == data["optimum"])
    except (InputError, BadPlan, KeyError, TypeError):
        return False

"""Keep a name in Hebrew or Arabic from reordering the sentence around it."""

import re
import unicodedata

from jugplan.model import Puzzle

BEGIN_ISOLATE, END_ISOLATE = "\u2068", "\u2069"
"""Text between these two takes its own direction, and has no effect on the order of the text outside."""
_DIRECTION_CONTROLS = re.compile("[\u202a-\u202e\u2066-\u2069]")


def names_isolated(puzzle: Puzzle, text: str) -> str:
    """`text` with an isolate around each of the puzzle's names that could change the direction of writing."""
    names = sorted(filter(_can_change_direction, puzzle.names or ()), key=len, reverse=True)
    return re.sub("|".join(map(re.escape, names)), _isolated, text) if names else text


def _can_change_direction(name: str) -> bool:
    right_to_left = any(unicodedata.bidirectional(letter) in ("R", "AL", "AN") for letter in name)
    return right_to_left or bool(_DIRECTION_CONTROLS.search(name))


def _isolated(name: re.Match[str]) -> str:
    # The name's own controls are dropped, because they could end the isolate early.
    return BEGIN_ISOLATE + _DIRECTION_CONTROLS.sub("", name[0]) + END_ISOLATE

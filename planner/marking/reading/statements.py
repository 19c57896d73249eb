"""What a written plan states, before it is replayed. Which jug a number or `it` means is settled in the replay."""

from enum import IntEnum
from typing import Literal, NamedTuple

from jugplan.model import Amount, Move

Numbering = Literal["from-0", "from-1", "capacity"]
"""What a bare jug number means."""


class Jug(NamedTuple):
    kind: Literal["index", "number", "size", "it", "other"]
    value: Amount = 0  # An index counts from 0. What a number means depends on the numbering.
    size: Amount | None = None  # A size written beside it, as in `A (5L)`.


class StatedLevel(NamedTuple):
    jug: Jug | None  # None where the place in a row, or the move, shows which jug is meant.
    amount: Amount | Literal["full", "not empty"]


class Action(NamedTuple):
    """A written move, with what the writer says that it does."""

    kind: str
    source: Jug | None
    target: Jug | None
    amount: Amount | None
    until: tuple[StatedLevel, ...]  # The move must end with one of these.
    loose: bool  # The amount may instead be the source's capacity, as in `pour 3L into B`.
    our_spelling: bool
    filling: str | None  # How a fill is worded: "tap" if it names the tap, or else "top" for `top up`.
    restates: Literal["no", "perhaps", "yes"] = "no"  # Whether it is the move before it, in other words.
    jugs: tuple[Jug, ...] = ()  # A rule's move has these and perhaps a detail, in place of a source and a target.
    detail: str = ""


Role = Literal["step", "noted", "before", "beside", "ahead", "start", "result", "goal"]
"""A `step` is one move on from the state before it. So is a `noted` state, unless it only repeats that state.

A state that begins an arrow comes `before` a move. `beside` follows a move on its line, and `ahead` comes in front of
it. `start`, `result` and `goal` are labelled so by the writer.
"""


class Levels(NamedTuple):
    levels: tuple[StatedLevel, ...]
    role: Role = "step"


class Order(NamedTuple):
    """The jugs that the places in a row stand for."""

    jugs: tuple[Jug, ...]


class Count(NamedTuple):
    moves: Amount
    water: Amount | None = None  # All the water that the moves shift.


class Break(IntEnum):
    """A place where the plan may be given again. Later kinds are surer signs of that."""

    NONE = 0  # A rising step number, which shows that the plan goes on under a title.
    LINE = 1  # A line with several steps.
    BLANK = 2
    COMMENT = 3  # A `#` line that does not look like a heading.
    TITLE = 4
    SUMMARY = 5


class NoPlan(NamedTuple):
    """The answer that the puzzle has no plan."""


class Remark(NamedTuple):
    """Free text that is passed over, as long as its numbers are true."""

    what: str
    refusal: str = ""  # The error to give if the plan fails, where the text might be the reason.
    # An aside speaks of the step before it. One that describes nothing, as in `(just 1 litre)`, gives its amount.
    about: Literal["plan", "step", "amount"] = "plan"
    numbers: tuple[Amount, ...] = ()
    levels: tuple[StatedLevel, ...] = ()  # Those of its numbers that are said of one jug, as in `B has 5`.
    counts: tuple[Amount, ...] = ()  # Those that count moves.


class PlainMoves(NamedTuple):
    """Moves that need no further reading."""

    moves: list[Move]
    numbered: bool = True  # Whether they were written with jug numbers.


Statement = Action | Levels | Order | Count | Break | NoPlan | Remark | PlainMoves | Jug
"""A jug alone is a definition, such as `A is the 5L jug`."""


class Line(NamedTuple):
    place: str
    text: str
    statements: tuple[Statement, ...]

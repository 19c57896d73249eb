"""Work out a student's notation, by playing the answer once for each possible meaning and keeping the best fit.

`fill 1` may mean the first jug, the second, or the jug of capacity 1. The levels beside a move may be those before or
after it, and may list the jugs in another order.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations
from typing import NamedTuple

from jugplan.marking.claims import Marking, Style
from jugplan.marking.jugs import Misfit
from jugplan.marking.plan_files import unread
from jugplan.marking.reading.statements import Numbering, PlainMoves
from jugplan.marking.reading.text import PlanLike, PlanText
from jugplan.marking.walk import called
from jugplan.model import Budget, InputError, LimitReached, Puzzle
from jugplan.model.ranges import check_choice

_DESCRIPTIONS: dict[Numbering, str] = {
    "from-0": "counts jugs from 0",
    "from-1": "counts jugs from 1",
    "capacity": "calls jugs by their capacity",
}
# Read this many characters or moves before checking the time and memory limits, so a short answer always gets a mark.
_ALWAYS_READ = 2_000
_MEGABYTES_AT_START = 50  # An allowance for Python and jugplan themselves, taken off the user's memory limit.
# To keep a huge answer within the memory limit, allow for each move an 8-byte pointer in three lists, plus slack.
_BYTES_PER_MOVE = 26


class Reading(NamedTuple):
    marking: Marking
    numbering: Numbering | None  # What the 1 in `fill 1` was taken to mean. None if no jug is called by a number.
    notes: tuple[str, ...] = ()


def read_plan(given: PlanLike, puzzle: Puzzle, budget: Budget, numbering: Numbering | None = None) -> Reading:
    """Read and play a written plan. With `numbering` None, work out from the plan what its jug numbers mean.

    Raises InputError if the plan is unclear, and LimitReached if reading it exceeds the budget's time or memory.
    """
    if numbering is not None:
        check_choice("numbering", numbering, Numbering)
    try:
        marking, numbering, notes = _Reader(given, puzzle, budget).choose(numbering)
        marking.check_remarks()
        return Reading(marking, numbering, (*notes, *_notes(marking, puzzle)))
    except InputError as error:
        raise InputError(f"plan: {error}") from None
    except LimitReached as limit:
        raise unread(str(limit)) from None


class _Reader:
    def __init__(self, given: PlanLike, puzzle: Puzzle, budget: Budget) -> None:
        self._puzzle, self._budget, self._bytes = puzzle, budget, 0
        self._text = PlanText(given, puzzle, self._reserve, budget.check)
        self._spellings: set[str] = set()
        self._misfits: dict[Numbering, str] = {}

    def choose(self, chosen: Numbering | None) -> Reading:
        first = self._fitting(chosen or "from-0")
        is_ours = self._spellings - {"levels"} == {"ours"}
        if first and (chosen or not self._spellings):
            return Reading(first[0], chosen if self._spellings else None)
        if first and is_ours:
            return Reading(first[0], "from-0", tuple(self._better_numberings(first[0])))
        others = [*self._fitting("from-1"), *self._fitting("capacity")] if self._spellings and not chosen else []
        if not first and (is_ours or not others):
            raise InputError(self._why_none_fits(others))
        best, *rivals = tied = _best(first + others)
        if any(_outcome(rival) != _outcome(best) for rival in rivals):
            outcomes = ", and ".join(f"{marking.walk.verdict} if it {_description(marking)}" for marking in tied)
            raise InputError(f"the jug numbers are unclear: it is {outcomes}; add {' or '.join(map(_flag, tied))}")
        rivals = [rival for rival in rivals if rival.walk.moves != best.walk.moves]
        aside = "" if best.style.numbering == "from-0" or self._puzzle.names else " This report counts them from 0."
        notes = [f"the plan was read as one that {_description(best)}.{aside}"]
        notes += (f"the verdict is the same if the plan {_description(rival)}." for rival in rivals)
        return Reading(best, best.style.numbering, tuple(notes))

    def _better_numberings(self, marking: Marking) -> Iterator[str]:
        for numbering in () if _is_correct(marking) else ("from-1", "capacity"):
            for other in self._tried(marking.style._replace(numbering=numbering), for_hint=True):
                if _is_correct(other):
                    yield f"if the plan {_description(other)}, it reaches the goal: add {_flag(other)}."

    def _why_none_fits(self, others: list[Marking]) -> str:
        first, from_1 = next(iter(self._misfits.values())), self._misfits.get("from-1", "")
        if not others and from_1 not in ("", first) and "there is no jug" not in from_1:
            return f"{first}. If the plan counts jugs from 1: {from_1}"
        return first + "".join(f". If the plan {_description(other)}, add {_flag(other)}" for other in others)

    def _fitting(self, numbering: Numbering) -> list[Marking]:
        """Play the student's answer with one meaning for jug numbers, such as that `fill 1` fills the first jug.

        If levels such as `(0, 5)` come out wrong, try them as the levels before each move, and in other jug orders.
        Returns [the best result], or [] if the meaning is impossible, as for `fill 2` with only jugs 0 and 1.
        """
        try:
            marking = self._played(Style(numbering))
        except Misfit as misfit:
            self._misfits[numbering] = str(misfit)
            return []
        if marking.misstated:
            marking = _best([marking, *self._tried(marking.style._replace(levels_before=True))])[0]
        if marking.jugs.has_rows and (mistake := _first_mistake(marking)):
            marking = self._in_best_order(marking, mistake)
        return [marking]

    def _in_best_order(self, marking: Marking, mistake: int) -> Marking:
        """Mark the answer again with the jugs in other orders, since a student may write `(5, 0)` for our `(0, 5)`.

        `mistake` is where `marking` first goes wrong. Another order replaces it only if that order has no mistake, or
        its first comes at least two moves later. Raises InputError if two such orders fit equally well, or if the best
        one matches fewer than two of the student's states.
        """
        jugs = tuple(self._puzzle.task.jugs)
        by_size = tuple(sorted(jugs, key=self._puzzle.capacities.__getitem__))
        orders = set(permutations(jugs) if len(jugs) < 4 else [jugs[::-1], by_size, by_size[::-1]]) - {jugs}
        others = (other for order in orders for other in self._tried(marking.style._replace(order=order)))
        fitting = [other for other in others if not 0 < (_first_mistake(other) or 0) <= mistake + 1]
        if fitting and (len(fitting := _best(fitting)) > 1 or fitting[0].confirmed < 2):
            raise InputError("the levels seem to list the jugs in another order; label them, as in `A=0, B=5`")
        return fitting[0] if fitting else marking

    def _tried(self, style: Style, for_hint: bool = False) -> list[Marking]:
        """Play the student's answer under one guess at its notation. Returns [the result], or [] if it makes no sense.

        `for_hint` means that the answer already has its mark, and we only seek a tip such as "add --numbering from-1".
        Running out of time or memory then gives [] too, so that the mark is not lost.
        """
        reserved = self._bytes
        with suppress(InputError, *([LimitReached] if for_hint else [])):
            return [self._played(style)]
        self._bytes = reserved
        return []

    def _played(self, style: Style) -> Marking:
        marking = Marking(self._puzzle, style, self._text.units)
        done = reserved = 0
        try:
            for line in self._text:
                marking.read(line)
                plain_moves = sum(len(part.moves) for part in line.statements if isinstance(part, PlainMoves))
                done += 1 + len(line.text) + plain_moves
                if done > _ALWAYS_READ:
                    self._budget.check()
                    self._reserve(_BYTES_PER_MOVE * (len(marking.walk.moves) - reserved))
                    reserved = len(marking.walk.moves)
            marking.end()
        finally:
            self._spellings |= marking.jugs.spellings
        return marking

    def _reserve(self, size: int) -> None:
        self._bytes += size
        if self._bytes > max(self._budget.megabytes - _MEGABYTES_AT_START, 2) * 2**20:
            raise LimitReached(self._budget.out_of_memory)


def _notes(marking: Marking, puzzle: Puzzle) -> Iterator[str]:
    if order := marking.style.order:
        yield f"the levels fit only in the order {', '.join(called(puzzle, jug) for jug in order)}, and were read so."
    if step := marking.walk.chose_cheapest:
        yield f"moves of different costs fit the levels, first at move {step:,}. The cheapest was taken each time."
    if remarks := list(marking.remarks):
        yield f"passed over, and not checked: {', '.join(remarks[:5])}{', and more' if remarks[5:] else ''}."


def _best(markings: list[Marking]) -> list[Marking]:
    """Given one answer marked under several guesses at its notation, return the markings that fit it best.

    Keep those with the most right states. Then drop any that finds a wrong level or count, unless its first mistake
    comes at least as late as every other's. A marking with no mistake counts as going wrong just after its last move.
    """
    most = max(marking.confirmed for marking in markings)
    markings = [marking for marking in markings if marking.confirmed == most]
    furthest = max(_first_mistake(marking) or len(marking.walk.moves) + 2 for marking in markings)
    return [marking for marking in markings if not marking.misstated or _first_mistake(marking) == furthest]


def _first_mistake(marking: Marking) -> int | None:
    """Which move has the first mistake, or None. We add 1, so that a wrong starting level gives 1 and not 0."""
    mistake = marking.misstated or marking.walk.illegal
    return mistake and mistake.step + 1


def _is_correct(marking: Marking) -> bool:
    return marking.walk.verdict == "reached" and not marking.misstated


def _outcome(marking: Marking) -> tuple[object, ...]:
    verdict = marking.walk.verdict
    return verdict, verdict == "reached" and (marking.walk.cost, marking.misstated is None)


def _description(marking: Marking) -> str:
    return _DESCRIPTIONS[marking.style.numbering]


def _flag(marking: Marking) -> str:
    return f"--numbering {marking.style.numbering}"

"""The arguments that state a puzzle, shared by every command that takes one."""

import functools
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import click

from jugplan.cli.command import puzzle_option
from jugplan.formats import flags
from jugplan.formats.files import Entry, is_batch, only_puzzle, read_entries, read_puzzle
from jugplan.formats.puzzles import puzzle_from
from jugplan.model import InputError, Puzzle
from jugplan.model.errors import quoted
from jugplan.plugins.registry import load_rule
from jugplan.plugins.sources import source_files

_LIST_FLAGS = (
    "--in",
    "--levels",
    "--amounts",
    "--start",
    "--names",
    "--where",
    "--ban",
    "--forbid",
    "--price",
    "--rate",
)


_FLAGS = [
    click.argument("capacities", nargs=-1, metavar="CAPACITY... | FILE"),
    puzzle_option("--target", metavar="AMOUNT", help="Goal: some jug holds this."),
    puzzle_option("--in", "within", metavar="JUGS", help="Only these jugs count for --target or --total."),
    puzzle_option("--levels", metavar="2,_", help="Goal: each jug's level; _ is free."),
    puzzle_option("--total", metavar="AMOUNT", help="Goal: the jugs together hold this."),
    puzzle_option("--amounts", metavar="4,4", help="Goal: different jugs hold these, in any order."),
    puzzle_option("--where", metavar='"A == B and A > 0"', help="Goal: the levels meet this condition."),
    puzzle_option("--start", metavar="8,0,0", help="The first levels.  [default: all empty]"),
    puzzle_option("--names", metavar="A,B", help="Names for the jugs.  [default: numbers from 0]"),
    puzzle_option("--tap/--no-tap", default=None, help="Whether jugs can be filled."),
    puzzle_option("--drain/--no-drain", default=None, help="Whether jugs can be emptied."),
    puzzle_option("--ban", multiple=True, metavar='"pour 3 *"', help="A move that may not be made. Repeatable."),
    puzzle_option("--forbid", multiple=True, metavar="0,5", help="A state that no move may end in. Repeatable."),
    puzzle_option(
        "--minimize", metavar="WHAT", help="moves, or water poured, drawn, wasted or moved.  [default: moves]"
    ),
    puzzle_option("--price", multiple=True, metavar='"fill *=4"', help="What these moves cost each. Repeatable."),
    puzzle_option("--rate", multiple=True, metavar='"empty *=2"', help="What they cost per unit of water. Repeatable."),
    puzzle_option("--rule", metavar="FILE.toml", help="Add the moves of this file's rule, or of FILE.py:Class."),
]


@dataclass(frozen=True)
class PuzzleSource:
    """A file, with the flags that change it; or the flags alone."""

    file: str | None
    fields: dict[str, Any]
    rule: str | None = None
    """As the user named it. `fields` has it loaded."""

    @property
    def inputs(self) -> list[str | None]:
        """The files that no output may replace."""
        rule = self.fields.get("rule")
        return [self.file, *(map(str, source_files(rule)) if isinstance(rule, type) else [self.rule])]

    @property
    def is_batch(self) -> bool:
        return self.file is not None and is_batch(self.file)

    def one(self, flag: str = "") -> tuple[Any, Puzzle]:
        """The id, if any, and the puzzle. `flag` names the flag that rules out a batch, if there is one."""
        if flag:
            return only_puzzle(self.entries(), f"{flag}: this is for one puzzle, and this batch holds several")
        return read_puzzle(self.file, self.fields) if self.file else (None, puzzle_from({}, self.fields))

    def entries(self) -> Iterator[Entry]:
        return read_entries(self.file, self.fields) if self.file and self.is_batch else iter([Entry(*self.one())])


def puzzle_flags(command: Callable[..., int]) -> Callable[..., int]:
    """Add the puzzle's arguments to a command, which receives them as `source`, a PuzzleSource."""

    @functools.wraps(command)
    def with_source(**values: Any) -> int:
        return command(source=_source(values), **values)

    for flag in reversed(_FLAGS):
        flag(with_source)
    return with_source


def _source(values: dict[str, Any]) -> PuzzleSource:
    """Take the puzzle's arguments out of `values`."""

    def take(key: str, parse: Callable[[str, str], Any], field: str) -> Any:
        text = values.pop(key)
        return None if text is None else parse(text, field)

    _refuse_spilled_lists(click.get_current_context().meta["jugplan.typed"], len(values["capacities"]))
    open_list = functools.partial(flags.numbers, any_length=True)
    goal = {
        "target": take("target", flags.number, "goal.target"),
        "in": take("within", lambda text, _: flags.names(text), "goal.in"),
        "levels": take("levels", flags.numbers, "goal.levels"),
        "total": take("total", flags.number, "goal.total"),
        "amounts": take("amounts", open_list, "goal.amounts"),
        "where": values.pop("where"),
    }
    rule = values.pop("rule")
    fields = {
        "rule": None if rule is None else load_rule(rule),
        "goal": _given(goal) or None,
        "start": take("start", flags.numbers, "start"),
        "names": take("names", lambda text, _: flags.names(text), "names"),
        "ban": list(values.pop("ban")) or None,
        "forbid": [flags.numbers(state, "forbid") for state in values.pop("forbid")] or None,
        "prices": flags.tariff(values.pop("price"), "prices") or None,
        "rates": flags.tariff(values.pop("rate"), "rates") or None,
        **{key: values.pop(key) for key in ("tap", "drain", "minimize")},
    }
    words = values.pop("capacities")
    if not words:
        raise InputError("capacities: missing; give them as in `4 9 --target 6`, or give a puzzle file")
    if files := [word for word in words if _is_file(word)]:
        if len(words) > 1:
            raise InputError(f"{quoted(files[0])}: give either capacities or one puzzle file")
        return PuzzleSource(files[0], _given(fields), rule)
    return PuzzleSource(None, _given(fields) | {"capacities": open_list(" ".join(words), "capacities")}, rule)


def _refuse_spilled_lists(typed: list[str], capacities: int) -> None:
    """In `8 5 3 --amounts 4 4`, the last 4 would quietly become a fourth jug."""
    for at, word in enumerate(typed):
        flag, joined, _ = word.partition("=")
        if flag in _LIST_FLAGS:
            following = (typed[later] for later in range(at + (1 if joined else 2), len(typed)))
            spilled = list(takewhile(lambda word: not word.startswith("-"), following))
            if 0 < len(spilled) < capacities:
                raise InputError(f"{flag}: {quoted(spilled[0])} is left over; put quotes around a value with spaces")


def _is_file(word: str) -> bool:
    if is_batch(word) or word.lower().endswith((".json", ".toml")):
        return True
    return not word.replace(".", "").isdigit() and os.path.exists(word)


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}

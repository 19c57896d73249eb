"""A suite: the puzzles of a benchmark, with their answers where these are known."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Literal

import msgspec

from jugplan.display.tables import printable
from jugplan.formats.files import Entry, entry_from, read_entries
from jugplan.formats.puzzles import puzzle_data
from jugplan.formats.results import digest, json_text
from jugplan.model import Amount, InputError, Puzzle
from jugplan.model.amounts import checked_amount
from jugplan.model.errors import quoted
from jugplan.plugins import sources
from jugplan.portfolio.solve import task_with_goal
from jugplan.questions.generate import Generated

_Record = Puzzle | Generated | Mapping[str, Any]
Suite = str | os.PathLike[str] | _Record | Iterable[_Record]
"""A file, or puzzles: plain, from `generate`, or as dicts like the lines of a file."""
Optimum = Amount | Literal["unsolvable"]


@dataclass(frozen=True)
class Case:
    id: Any
    """The wrapper's id; without one, the puzzle's place in the suite, from 1."""
    puzzle: Puzzle
    optimum: Optimum | None
    key: str
    """Follows the puzzle's content, so that renaming or reordering redoes no run."""
    extra: dict[str, Any]
    """The wrapper's other keys, such as `family`."""
    label: str = ""
    """The id as text. If several puzzles have that id, it ends in the puzzle's place in the suite."""


def read_suite(suite: Suite, rule: object = None) -> list[Case]:
    """All cases. One bad line refuses the suite, before any time is spent on the others."""
    cases: list[Case] = []
    copies: Counter[str] = Counter()
    for entry in _entries(suite, {"rule": rule} if rule else {}):
        puzzle = entry.valid_puzzle()
        try:
            task_with_goal(puzzle)
            # A stored optimum is for the puzzle as the suite states it. An added rule may give a better plan.
            optimum = None if rule else _optimum(entry.beside.get("optimum"))
            extra = {key: _plain(key, value) for key, value in entry.beside.items() if key not in ("optimum", "plan")}
        except InputError as error:
            raise InputError(f"{entry.place}: {error}") from None
        if added := puzzle.task.rule:
            extra["rule"] = added.name
        content = digest(puzzle_data(puzzle), *([sources.rule_digest(added.plugin)] if added and added.plugin else []))
        copies[content] += 1
        key = digest(content, copies[content])
        cases.append(Case(len(cases) + 1 if entry.id is None else entry.id, puzzle, optimum, key, extra))
    if not cases:
        raise InputError("suite: holds no puzzle")
    labels = told_apart(case.id for case in cases)
    return [replace(case, label=label) for case, label in zip(cases, labels, strict=True)]


def told_apart(names: Iterable[object]) -> list[str]:
    """The names as text. One that occurs more than once gets its place in the list, as in "jugs #3"."""
    texts = [printable(name).strip() for name in names]
    while len(counts := Counter(texts)) < len(texts):
        texts = [f"{text} #{place}" if counts[text] > 1 else text for place, text in enumerate(texts, start=1)]
    return texts


def _entries(suite: Suite, overrides: Mapping[str, Any]) -> Iterator[Entry]:
    if isinstance(suite, str | os.PathLike):
        return read_entries(os.fspath(suite), overrides)
    if isinstance(suite, Puzzle | Generated | Mapping):
        return iter([_entry(suite, "suite", overrides)])
    return (_entry(record, f"suite[{at}]", overrides) for at, record in enumerate(suite))


def _entry(record: _Record, place: str, overrides: Mapping[str, Any]) -> Entry:
    return entry_from(vars(record) if isinstance(record, Generated) else record, place, overrides)


def _plain(key: str, value: object) -> Any:
    """The value as it will be read back from runs.jsonl. numpy's numbers and arrays become Python's."""
    try:
        plain = msgspec.to_builtins(value, builtin_types=[Decimal], enc_hook=lambda other: other.tolist())
        return json.loads(json_text(plain), parse_float=Decimal, parse_constant=lambda _: None)
    except (AttributeError, TypeError, ValueError, RecursionError):
        raise InputError(f"{key}: {quoted(value)} cannot be stored as JSON") from None


def _optimum(given: object) -> Optimum | None:
    if not isinstance(given, str):
        return None if given is None else checked_amount(given, "optimum")
    if given.strip().casefold() != "unsolvable":
        raise InputError(f'optimum: expected a number or "unsolvable", got the text {quoted(given)}')
    return "unsolvable"

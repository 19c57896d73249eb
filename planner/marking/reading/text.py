"""A whole answer, as text, JSON or a list, cut into lines of statements.

Lines are made as they are asked for, so a long plan is never held in a second form.
"""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import groupby, islice, pairwise

from jugplan.formats.files import parse_json
from jugplan.marking.reading.lines import LineReader
from jugplan.marking.reading.phrases import PhraseReader
from jugplan.marking.reading.statements import Line, NoPlan, PlainMoves
from jugplan.model import InputError, Move, Puzzle, Result
from jugplan.model.errors import quoted

PlanLike = str | Iterable[object] | Mapping[str, object] | Result | None
"""Text, a list of moves or states, or a result with a plan. None is the answer that there is no plan."""

_LONGEST_LINE = 10_000
"""A longer line is read in short pieces."""
_BYTES_PER_JSON_VALUE = 100
_PLAN_KEYS = ("moves", "steps", "actions", "solution", "answer", "path", "states")
_LINE_END = re.compile(r"\r\n|[\n\r\x0b\x0c\x85\u2028\u2029]")
_CUTS = [
    re.compile(cut, re.IGNORECASE)
    for cut in (r"[,;.](?=\W{0,3}(?:fill|empty|pour))", r"[)\]]", " (?=fill|empty|pour)", "[,;](?= )|[,;\t]{100}")
]
_OUR_MOVE = re.compile(r"(?:fill|empty) [0-9]{1,2}+|pour [0-9]{1,2}+ [0-9]{1,2}+")
# Each move must be followed by another, so that nothing which qualifies it is left behind. A blank line ends the run.
_OUR_MOVES = re.compile(
    rf" ?(?:(?:{_OUR_MOVE.pattern})[ \t,;]{{0,9}}+(?:\r?\n[ \t]{{0,9}}+)?+(?=(?:fill|empty|pour) [0-9])){{50,5000}}+"
)
_ANSWER_TAG = re.compile("<(/?)answer>", re.IGNORECASE)
_STAGES = re.compile(
    r"\W*+(?:Lower bound: |No plan, by |Trying \d|horizon  |Plan: .*, from |Cross-check: |The solver stopped: )"
    r"(?s:.*?)\n(?= *+#  move  |Unsolvable: |Too long: |Unknown: )"
)
"""What `solve --verbose` prints before its answer."""


class PlanText:
    """Can be gone through more than once. Raises InputError, with the place, for what is unclear."""

    def __init__(
        self, given: PlanLike, puzzle: Puzzle, reserve: Callable[[int], None], check_time: Callable[[], None]
    ) -> None:
        """`reserve` is told how many bytes a large piece of memory has, before it is taken."""
        self._phrases, self._jugs = PhraseReader(puzzle, check_time), puzzle.task.jugs
        self.units = self._phrases.units
        self._ours = {str(move): move for move in puzzle.patterns.every_move}
        self._lines_before = 0
        content: object = {"plan": given.plan, "status": given.status} if isinstance(given, Result) else given
        if isinstance(content, Mapping):
            content = _plan_field(content)
        if isinstance(content, str):
            reserve(sys.getsizeof(content))
            content = _json_or_text(self._answer_in(content, reserve), reserve)
            content = _plan_field(content) if isinstance(content, Mapping) else content
        if not isinstance(content, Iterable | None) or isinstance(content, bytes | Mapping):
            raise InputError(f"expected text or a list of moves, got {quoted(content)}")
        self._content = content if isinstance(content, str | list | tuple | None) else list(content)

    def __iter__(self) -> Iterator[Line]:
        if self._content is None:
            yield Line("the answer", "null", (NoPlan(),))
            return
        reader = LineReader(self._phrases)
        for place, part in self._lines(self._content) if isinstance(self._content, str) else self._items(self._content):
            text = part if isinstance(part, str) else ", ".join(part.values()) if isinstance(part, dict) else ""
            try:
                yield Line(place, text, reader.read(place, part))
            except InputError as error:
                raise InputError(f"{place}: {error}") from None
        reader.end()

    def _answer_in(self, text: str, reserve: Callable[[int], None]) -> str:
        """What follows a model's </think> or our own stages, and of that the part between <answer> tags if any."""
        stages = _STAGES.match(text)
        start = text.rfind("</think>") + len("</think>") if "</think>" in text else stages.end() if stages else 0
        if start or _ANSWER_TAG.search(text) or text.startswith("\ufeff"):
            reserve(2 * sys.getsizeof(text))
        tags = pairwise(islice(_ANSWER_TAG.finditer(text, start), 100))
        spans = [(first.end(), second.start()) for first, second in tags if second[1] and not first[1]]
        answers = {answer: span for span in spans if (answer := text[slice(*span)].strip(" \t\r\n."))}
        if len(answers) > 1:
            raise InputError("has several different <answer> tags, and check takes one plan")
        if spans and not answers:
            raise InputError("has nothing between its <answer> tags; for a plan of no moves, write []")
        start, end = next(iter(answers.values()), (start, len(text)))
        self._lines_before = text.count("\n", 0, start)
        return text[start:end].removeprefix("\ufeff")

    def _items(self, items: Iterable[object]) -> Iterator[tuple[str, str | PlainMoves | dict[str, str]]]:
        number = 0
        for kind, group in groupby(
            items, lambda item: PlainMoves if isinstance(item, str) and item in self._ours else type(item)
        ):
            while batch := list(islice(group, 5000)):
                if kind is PlainMoves:
                    yield f"item {number + 1}", PlainMoves([self._ours[str(item)] for item in batch])
                for at, item in enumerate(() if kind is PlainMoves else batch, start=number + 1):
                    if isinstance(item, Move):
                        if not item.jugs or any(type(jug) is not int or jug not in self._jugs for jug in item.jugs):
                            raise InputError(f"item {at}: {item!r} names no jug; they count from 0 to {self._jugs[-1]}")
                        if not item.is_ordinary and self._ours.get(str(item)) != item:
                            raise InputError(f"item {at}: {item!r} is not a move of this puzzle")
                        yield f"item {at}", PlainMoves([item], numbered=False)
                    elif isinstance(item, Mapping):
                        yield f"item {at}", {str(key): _item_text(value) for key, value in item.items()}
                    else:
                        yield from ((f"item {at}", part) for _, part in self._lines(_item_text(item)))
                number += len(batch)

    def _lines(self, text: str) -> Iterator[tuple[str, str | PlainMoves]]:
        """Each line with its place. A long line comes in pieces, and a long run in our own spelling as its moves."""
        at, number, slow_until = 0, self._lines_before + 1, 0
        while at < len(text):
            if at >= slow_until and (run := _OUR_MOVES.match(text, at)):
                moves = list(map(self._ours.get, _OUR_MOVE.findall(run[0])))
                if None not in moves:
                    yield f"line {number}", PlainMoves(list(filter(None, moves)))
                    at, number = run.end(), number + run[0].count("\n")
                    continue
                slow_until = run.end()  # One of them names no jug, and the slow way will say which.
            limit = at + _LONGEST_LINE
            if end := _LINE_END.search(text, at, limit):
                yield f"line {number}", text[at : end.start()]
                at, number = end.end(), number + 1
                continue
            stop = len(text)
            if limit < stop:
                cut = next(filter(None, (cut.search(text, at + 100, limit) for cut in _CUTS)), None)
                if not cut or "#" in text[at : cut.end()] or "//" in text[at : cut.end()]:
                    raise InputError(f"line {number}: {quoted(text[at:limit])} is too long; put each move on a line")
                stop = cut.end()
            yield f"line {number}", text[at:stop]
            at = stop


def _json_or_text(text: str, reserve: Callable[[int], None]) -> object:
    if not (start := re.match(r"\s*+(?:```\w*+\s++)?(?=[{\[]|null\s*+$)", text)):
        return text
    reserve(2 * sys.getsizeof(text) + _BYTES_PER_JSON_VALUE * sum(map(text.count, ",[{")))
    body = text[start.end() :].rstrip().removesuffix("```")
    try:
        content = parse_json(body)
    except InputError:
        if not re.match(r'\{\s*+"', body):  # Such as [Fill(1), Pour(1,0)].
            return text
        with suppress(InputError):
            steps = [parse_json(line) for line in body.splitlines() if line.strip()]
            if not any(isinstance(step, dict) and "plan" in step for step in steps):
                return steps
        if re.match(r"[^\n]*+(?<=[}\r])\s++\{", body):
            raise InputError("has several lines of JSON, and check takes one plan") from None
        raise
    is_one_state = isinstance(content, list) and content and not isinstance(content[0], str | list | dict)
    return text if is_one_state else content


def _plan_field(record: Mapping[object, object]) -> object:
    fields = {str(key).strip().casefold(): value for key, value in record.items()}
    keys = ["plan"] if "plan" in fields else [key for key in _PLAN_KEYS if isinstance(fields.get(key), str | list)]
    if len(keys) != 1 or len(fields) < len(record):
        raise InputError('expected one "plan" key, as in {"plan": ["fill 1", "pour 1 0"]}')
    if fields[keys[0]] is None and fields.get("status", "unsolvable") != "unsolvable":
        raise InputError(f'"plan" is null and the status is {quoted(fields["status"])}, so there is no plan to check')
    return fields[keys[0]]


def _item_text(item: object, depth: int = 0) -> str:
    """The words or numbers of a JSON value, as text."""
    if isinstance(item, str) or (item is None and depth == 0):
        return item or ""
    if not isinstance(item, list | tuple | Mapping):
        return quoted(item)[1:-1]
    if depth > 2 or len(item) > 200:
        raise InputError(f'expected a move such as "pour 1 0" or a state such as [4, 5], got {quoted(item)}')
    if isinstance(item, Mapping):
        return ", ".join(f"{key} = {_item_text(value, depth + 1)}" for key, value in item.items())
    parts = [_item_text(part, depth + 1) for part in item]
    return " ".join(parts) if any(isinstance(part, str) for part in item) else f"({', '.join(parts)})"

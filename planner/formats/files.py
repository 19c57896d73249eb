"""Puzzle files: one puzzle in JSON or TOML, or one a line in a batch."""

import json
import re
import sys
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, field, replace
from decimal import Decimal, InvalidOperation
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from jugplan.formats.puzzles import puzzle_from, rule_from, unwrap, without_repeats
from jugplan.model import InputError, LimitReached, Puzzle, TooLarge
from jugplan.model.errors import quoted
from jugplan.model.written_rule import WrittenRule

MAX_PUZZLE_BYTES = 2**20
"""For one puzzle: a whole JSON or TOML file, or one line of a batch."""

_Parsed = TypeVar("_Parsed")
_JSON_TEXT = re.compile(rb'"(?:[^"\\]|\\.)*+"?')
# tomllib takes time and memory quadratic in the parts of a dotted key.
_DEEP_TOML_KEY = r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){32}"""
_BARE_PATTERN = r"(?im)(?:^|[{,])[ \t]*+(?:\*|(?:fill|empty|pour) [\w* ]{1,200}+) *=|^\[rule\.[\w-]+ "
_FORMATS = "jugplan reads JSON (.json), TOML (.toml) and one JSON object a line (.jsonl)"
_NOT_UTF8 = "not UTF-8 text; save the file as UTF-8"


@dataclass(frozen=True)
class Entry:
    """One record of a file. A bad record holds its error, so that the others can still run."""

    id: Any
    puzzle: Puzzle | InputError | LimitReached
    _: KW_ONLY
    place: str = ""
    """How messages refer to the record: "line 3" in a batch, otherwise the file's name."""
    beside: Mapping[str, Any] = field(default_factory=dict)
    """The keys that stand beside "puzzle", such as "plan" and "optimum", in lower case."""

    def valid_puzzle(self) -> Puzzle:
        if isinstance(self.puzzle, Exception):
            raise self.puzzle
        return self.puzzle


def is_batch(source: str) -> bool:
    return source == "-" or source.lower().endswith((".jsonl", ".ndjson"))


def read_puzzle(source: str, overrides: Mapping[str, Any] | None = None) -> tuple[Any, Puzzle]:
    """The id and puzzle of a file that holds exactly one."""
    return only_puzzle(
        read_entries(source, overrides), f"{source_name(source)}: holds several puzzles, and this takes one"
    )


def read_rule(source: str) -> WrittenRule:
    """The `rule` table of a JSON or TOML file. The file may hold a whole puzzle, whose other keys are not used."""
    return read_whole(source, lambda text: rule_from(unwrap(_parse(text, source, 1))[1]))


def read_whole(source: str, parse: Callable[[str], _Parsed]) -> _Parsed:
    """What `parse` makes of a small file's text. Any error names the file."""
    with opened(source) as file:
        content = file.read(MAX_PUZZLE_BYTES + 1)
    try:
        if len(content) > MAX_PUZZLE_BYTES:
            raise TooLarge(f"too large; the limit is {MAX_PUZZLE_BYTES // 2**20} MB")
        return parse(decoded(content))
    except InputError as error:
        raise type(error)(f"{source_name(source)}: {error}") from None


def only_puzzle(entries: Iterator[Entry], if_several: str) -> tuple[Any, Puzzle]:
    """The id and puzzle of the only entry. `if_several` is the message for when there are more."""
    first, *others = islice(entries, 2)
    if others:
        raise InputError(if_several)
    return first.id, first.valid_puzzle()


def read_entries(
    source: str, overrides: Mapping[str, Any] | None = None, limit: int = MAX_PUZZLE_BYTES
) -> Iterator[Entry]:
    """Each record of a batch, read only when it is asked for, or the only record of a JSON or TOML file.

    `-` is a batch on standard input. `overrides` replace the puzzles' keys, and `limit` is one record's most bytes.
    """
    name, empty = source_name(source), True
    with opened(source) as file:
        for number, content in _records(file, limit) if is_batch(source) else [(1, file.read(limit + 1))]:
            # UTF-16 cannot be split into lines as bytes, so it is one error for the file, not one for each line.
            if number == 1 and len(content) <= limit and not json.detect_encoding(content).startswith("utf-8"):
                raise InputError(f"{name}: {_NOT_UTF8}")
            place = f"line {number}" if is_batch(source) else name
            try:
                if len(content) > limit:
                    raise TooLarge(f"too large; the limit for one puzzle is {limit // 2**20} MB")
                if not (text := decoded(content)).strip():
                    continue
                entry = entry_from(_parse(text, source, number), place, overrides)
            except InputError as error:
                entry = Entry(None, type(error)(f"{place}: {error}"), place=place)
            empty = False
            yield entry
    if empty:
        raise InputError(f"{name}: holds no puzzle")


def entry_from(record: object, place: str, overrides: Mapping[str, Any] | None = None) -> Entry:
    """The entry for a parsed record: a bare puzzle, or `{"id": ..., "puzzle": ...}` with any other keys."""
    identifier = None
    try:
        identifier, data, beside = unwrap(record)
        puzzle = replace(data, **overrides or {}) if isinstance(data, Puzzle) else puzzle_from(data, overrides)
        return Entry(identifier, puzzle, place=place, beside=beside)
    except InputError as error:
        return Entry(identifier, InputError(f"{place}: {error}"), place=place)


def _parse(text: str, source: str, first_line: int) -> object:
    if source.lower().endswith(".toml"):
        return parse_toml(text)
    try:
        return parse_json(text.strip() if is_batch(source) else text, first_line)
    except InputError as error:
        if text.lstrip().startswith("{"):
            raise
        raise InputError(f"{error}; {_FORMATS}") from None


def _records(file: BinaryIO, limit: int) -> Iterator[tuple[int, bytes]]:
    """Each line with its number. JSON that is laid out over several lines, as `jq` prints it, stays together.

    A record past `limit` bytes is cut a little beyond it, so that an endless one cannot fill the memory.
    """
    record, first, indent, depth = bytearray(), 0, 0, 0
    for number, line in enumerate(_lines(file, limit), start=1):
        text = line.removeprefix(BOM_UTF8)
        margin = len(text) - len(text.lstrip())
        # A record that was cut short must not swallow the records after it.
        if record and text.lstrip().startswith(b"{") and margin <= indent:
            yield first, bytes(record)
            record.clear()
        if not record:
            if not text.rstrip().endswith((b"{", b"[", b",", b":")) or not text.lstrip().startswith((b"{", b"[")):
                yield number, line
                continue
            first, indent, depth = number, margin, 0
        bare = _JSON_TEXT.sub(b"", text)
        depth += bare.count(b"{") + bare.count(b"[") - bare.count(b"}") - bare.count(b"]")
        if len(record) <= limit:
            record += line
        if depth <= 0:
            yield first, bytes(record)
            record.clear()
    if record:
        yield first, bytes(record)


@contextmanager
def opened(source: str) -> Iterator[BinaryIO]:
    """A file to read, or standard input for `-`."""
    if source == "-":
        if sys.stdin is None:
            raise InputError("standard input: is closed")
        yield sys.stdin.buffer
        return
    try:
        file = Path(source).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"{source_name(source)}: {(error.strerror or 'cannot be read').lower()}") from None
    except ValueError:
        raise InputError(f"{source_name(source)}: cannot be a file's name") from None
    with file:
        yield file


def decoded(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(_NOT_UTF8) from None


def parse_json(text: str, first_line: int = 1) -> Any:
    """JSON with exact decimals, and without duplicate keys or NaN."""
    try:
        return json.loads(text, parse_float=Decimal, parse_constant=_no_constant, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        line = f"line {first_line + error.lineno - 1}, " if "\n" in text else ""
        raise InputError(f"not valid JSON at {line}column {error.colno}: {_json_mistake(error)}") from None
    except InputError:
        raise
    except (ValueError, InvalidOperation, RecursionError) as error:
        raise _too_much(error) from None


def _json_mistake(error: json.JSONDecodeError) -> str:
    """Name the mistake if it is a common one, and otherwise use the parser's message."""
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :].lstrip()
    mistakes = {
        "it ends too soon": not after,
        "a comma is left over": (before.endswith(",") and after.startswith(("}", "]"))) or after == ",",
        "JSON has no comments; TOML does": after.startswith(("//", "/*", "#")),
        "remove the ``` lines": after.startswith("```"),
        'text needs plain double quotes, "like this"': after.startswith(tuple("'“”‘’")),
        "write true, false and null in lower case": after.startswith(("True", "False", "None")),
        "lines must end in LF or CRLF": error.msg == "Extra data" and error.doc[error.pos - 1] == "\r",
        "several puzzles go in a .jsonl file, one a line": error.msg == "Extra data" and after.startswith("{"),
    }
    parser_message = error.msg[0].lower() + error.msg[1:].removesuffix(" at")
    return next((mistake for mistake, made in mistakes.items() if made), parser_message)


def parse_toml(text: str) -> Any:
    import tomllib

    if re.search(_DEEP_TOML_KEY, text):
        raise InputError("nested too deeply")
    try:
        return tomllib.loads(text, parse_float=Decimal)
    except tomllib.TOMLDecodeError as error:
        cause = str(error)  # It may quote a key of any length, and ends with the place.
        cause = cause if len(cause) < 200 else cause[:100] + "..." + cause[-60:]
        advice = '; put quotes around a key such as "fill *"' if re.search(_BARE_PATTERN, text) else ""
        raise InputError(f"not valid TOML: {cause}{advice}") from None
    except (ValueError, InvalidOperation, RecursionError) as error:
        raise _too_much(error) from None


def _too_much(error: Exception) -> InputError:
    return InputError("nested too deeply" if isinstance(error, RecursionError) else "a number is far too large")


def _lines(file: BinaryIO, limit: int) -> Iterator[bytes]:
    while line := file.readline(limit + 1):
        yield line
        while line and not line.endswith(b"\n"):
            line = file.readline(limit)


def _no_constant(name: str) -> None:
    raise InputError(f"{name} is not a number")


def source_name(source: str) -> str:
    return "standard input" if source == "-" else source if source.isprintable() else quoted(source)

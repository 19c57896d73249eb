"""runs.jsonl: runs are appended as they end, and none is ever removed."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from jugplan.formats.files import decoded, parse_json
from jugplan.formats.output import replacing
from jugplan.formats.results import json_text
from jugplan.lab.bench.runs import FORMAT, Run
from jugplan.model import InputError

_OPENING = b'{"format":'


class Store:
    def __init__(self, path: Path) -> None:
        """Read the file, if there is one, and drop a last line that a kill cut short."""
        self.path = path
        self.runs: list[Run] = []
        self._lines: list[bytes] = []
        self._places: dict[str, list[int]] = {}
        self._sources: dict[str, dict[str, int]] = {}
        content = path.read_bytes() if path.exists() else b""
        lines = content.rstrip(b"\0").split(b"\n")
        for number, line in enumerate(lines, start=1):
            try:
                if line.strip() and (run := _parsed(line, unfinished=number == len(lines))):
                    self._keep(run, line + b"\n")
            except InputError as error:
                raise InputError(f"{path}: line {number}: {error}") from None
        if b"".join(self._lines) != content:
            self._rewrite()

    def find(self, key: str, versions: Mapping[str, str]) -> Run | None:
        """The latest run with this key that was made with these versions of jugplan and the solver."""
        place = self._place(key, versions)
        return None if place is None else self.runs[place]

    def revision(self, run: Run) -> int:
        """1 for the first source code that this file has seen under the encoding's name, 2 for the next, and so on."""
        numbers = self._sources.setdefault(run.configuration.encoding, {})
        return numbers.setdefault(run.configuration.source, len(numbers) + 1)

    def add(self, run: Run) -> None:
        line = _line(run)
        with self.path.open("ab") as file:
            file.write(line)
        self._keep(run, line)

    def revise(self, runs: Iterable[Run]) -> None:
        """Replace the stored runs that have the same keys and versions as these."""
        changed = False
        for run in runs:
            place = self._place(run.key, run.versions)
            if place is not None and (line := _line(run)) != _line(self.runs[place]):
                self.runs[place], self._lines[place], changed = run, line, True
        if changed:
            self._rewrite()

    def _place(self, key: str, versions: Mapping[str, str]) -> int | None:
        places = reversed(self._places.get(key, []))
        return next((place for place in places if versions.items() <= self.runs[place].versions.items()), None)

    def _keep(self, run: Run, line: bytes) -> None:
        self._places.setdefault(run.key, []).append(len(self.runs))
        self.runs.append(run)
        self.revision(run)
        self._lines.append(line)

    def _rewrite(self) -> None:
        with replacing(self.path) as scratch:
            scratch.write_bytes(b"".join(self._lines))


def _line(run: Run) -> bytes:
    return json_text(run).encode() + b"\n"


def _parsed(line: bytes, unfinished: bool) -> Run | None:
    """The run on this line, or None if a kill cut it short. Only an `unfinished` line, with no newline, can be."""
    try:
        data = parse_json(decoded(line))
    except InputError as error:
        if unfinished and b"\r" not in line and _OPENING.startswith(line[: len(_OPENING)]):
            return None
        raise InputError(f"{error}; repair or remove the line, or choose another folder") from None
    if isinstance(data, dict) and isinstance(version := data.get("format"), int) and version > FORMAT:
        raise InputError(
            f"written in format {version}, and this jugplan reads format {FORMAT}; upgrade, or choose another folder"
        )
    try:
        return msgspec.convert(data, Run)
    except msgspec.ValidationError as error:
        raise InputError(f"not a run ({error}); repair or remove the line, or choose another folder") from None

"""A folder of formulas with known answers, and its index."""

import hashlib
import re
import shutil
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from jugplan.display.spreadsheet import csv_text
from jugplan.exporting import Format, pddl
from jugplan.exporting.formulas import Expected, Written, check_encoding, write_formula
from jugplan.exporting.models import check_request, in_worker, notes_on
from jugplan.formats.output import check_not_input, check_own_output, check_writable, make_folder, replacing_own
from jugplan.model import Options, Puzzle, Result
from jugplan.plugins.registry import located
from jugplan.plugins.sources import plugin_files

_SUFFIXES = {"dimacs": ".cnf", "cpsat": ".pbtxt", "smtlib": ".smt2", "text": ".txt", "pddl": ".pddl"}
_FORMULA_NAME = re.compile(r"\d{4,}-h\d+-[0-9a-f]{8}\.\w+")


def by_moves(puzzle: Puzzle) -> Puzzle:
    """A horizon limits the moves, so whatever a puzzle minimises, its fewest moves decide the expected answers."""
    return replace(puzzle, minimize="moves", prices=None, rates=None)


def expected_answer(fewest: Result, horizon: int) -> Expected:
    """Whether a plan of at most `horizon` moves exists, as far as the result for `by_moves` proves it."""
    if fewest.plan is not None and len(fewest.plan) <= horizon:
        return "sat"
    return "unsat" if fewest.status == "unsolvable" or (fewest.lower_bound or 0) > horizon else "unknown"


class FormulaFolder:
    """A file's name ends in a hash of its content, so a later export never makes an earlier index untrue."""

    def __init__(
        self,
        folder: Path,
        format: Format,
        horizon: int | None,
        counts: bool,
        options: Options,
        inputs: Collection[str | None],
    ) -> None:
        """Refuses a bad request before any work."""
        self._format, self.horizon, self._counts, self.options = format, horizon, counts, located(options)
        self.path, self.index = folder, folder / "index.csv"
        self.rows: list[dict[str, Any]] = []
        check_request(format, horizon, counts, options)
        if format != "pddl":
            in_worker(partial(check_encoding, format, self.options, counts), self.options)
        check_not_input(self.index, [*inputs, *plugin_files(self.options)])
        check_own_output(self.index)
        make_folder("--output", folder)
        check_writable(self.index)

    def add(self, number: int, identifier: Any, puzzle: Puzzle, horizon: int, expected: Expected) -> None:
        """Write one formula for the batch's puzzle of this number."""
        task, notes = puzzle.task, [f"Expected answer: {expected}", *notes_on(puzzle)]
        with TemporaryDirectory(prefix="jugplan-") as scratch:
            made = {"": Path(scratch, "model.txt")}
            if self._format == "pddl":
                made["-domain"] = Path(scratch, "domain.txt")
                made[""].write_text(pddl.problem(task, horizon, notes), encoding="utf-8")
                made["-domain"].write_text(pddl.domain(task, horizon), encoding="utf-8")
                size = dict.fromkeys(Written._fields)
            else:
                arguments = (self._format, task, self.options, horizon, self._counts, notes, made[""], expected)
                size = in_worker(partial(write_formula, *arguments), self.options)._asdict()
            stem = f"{number:04}-h{horizon}-{_hash_of(made.values())}"
            for ending, source in made.items():
                with replacing_own(self.path / f"{stem}{ending}{_SUFFIXES[self._format]}") as copy:
                    shutil.copyfile(source, copy)
            row = {"file": stem + _SUFFIXES[self._format], "expected": expected, "horizon": horizon, **size}
            self.rows.append(row | {"bytes": made[""].stat().st_size, "puzzle": number, "id": identifier})

    def write_index(self) -> None:
        with replacing_own(self.index) as scratch:
            scratch.write_text(csv_text(self.rows), encoding="utf-8", newline="")

    def unlisted(self) -> set[str]:
        """The formulas that earlier exports left in the folder."""
        names = (path.name for path in self.path.iterdir())
        return set(filter(_FORMULA_NAME.fullmatch, names)) - {row["file"] for row in self.rows}


def _hash_of(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:8]

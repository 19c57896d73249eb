"""The one rule for a result that is made piece by piece: while it is incomplete, it replaces no file."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import TextIO

from jugplan.cli.command import warn
from jugplan.formats.output import is_stream, naming, record_own_output, replacing, writing


def free_place(path: str | Path) -> Path:
    """Where an incomplete result goes: `path` if that is free, or else a name like unfinished-1-key.jsonl."""
    target = Path(path).resolve()
    beside = (target.with_name(f"unfinished-{number}-{target.name[-60:]}") for number in count(1))
    return next(place for place in chain([target], beside) if not os.path.lexists(place))


def say_where(path: str | Path, place: Path, things: str) -> None:
    """Tell the user that an incomplete result, which was meant for `path`, is in `place`."""
    kept = "" if place == Path(path).resolve() else f"{path} was not replaced; "
    warn(f"{kept}the {things} so far are in {place}")


@dataclass
class BatchFile:
    path: str
    file: TextIO
    is_complete: bool = True
    """The writer clears this if it leaves something out."""
    whole_bytes: int = 0
    """The size of the lines that were written in full."""

    def add(self, line: str) -> None:
        with naming(self.path):
            print(line.removesuffix("\n"), file=self.file, flush=True)
        self.whole_bytes = os.fstat(self.file.fileno()).st_size if self.file.seekable() else 0


@contextmanager
def batch_file(path: str, things: str, check_own: Callable[[str], None] | None = None) -> Iterator[BatchFile]:
    """Lines are saved as they come. They replace an earlier file only if the block succeeds and leaves nothing out.

    `check_own` raises if the earlier file is not ours to replace. With it, the new file's checksum is recorded.
    """
    if is_stream(path):
        with writing(path) as file:
            yield BatchFile(path, file)
        return
    target, new, done = Path(path).resolve(), free_place(path), False
    new.touch(0o600 if target.exists() else 0o666, exist_ok=False)  # The earlier file may be a private one.
    batch = BatchFile(path, new.open("w", encoding="utf-8"))
    try:
        yield batch
        if batch.is_complete and new != target:
            if check_own:
                check_own(path)  # The file may have been edited during the work.
            with replacing(path) as scratch:
                shutil.copyfile(new, scratch)
        done = batch.is_complete
    finally:
        with suppress(OSError):  # Closing would only repeat a write that has already failed.
            batch.file.close()
        os.truncate(new, batch.whole_bytes)  # A full disk or Ctrl-C may have left half a line.
        if check_own and batch.whole_bytes and (done or new == target):
            record_own_output(target, target)
        if not batch.whole_bytes or (done and new != target):
            new.unlink()
        elif not done:
            say_where(path, new, things)

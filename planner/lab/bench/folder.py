"""The output folder. One benchmark at a time writes there, and it replaces only what a benchmark wrote."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import filelock

from jugplan.formats.output import check_own_output, is_own_output, replacing_own
from jugplan.lab.bench.report import ALL_FILES
from jugplan.model import InputError

_LOCK = ".jugplan-lock"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Create the folder, and keep a second benchmark out of it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        held = filelock.FileLock(folder / _LOCK).acquire(timeout=0)
    except filelock.Timeout:
        raise InputError(f"out: another benchmark is writing to {folder}") from None
    except OSError as error:
        cause = "is a file; name a folder" if isinstance(error, FileExistsError) else (error.strerror or "").lower()
        raise InputError(f"out: {folder}: {cause}") from None
    with held:
        yield


def check_replaceable(folder: Path, names: Collection[str]) -> None:
    for name in names:
        check_own_output(folder / name)


def write_files(folder: Path, contents: Mapping[str, bytes]) -> None:
    """Write these files. Delete any other file of an earlier report, which would pass for a part of this one."""
    check_replaceable(folder, contents)  # A file may have appeared while the runs were made.
    for name, content in contents.items():
        with replacing_own(folder / name) as scratch:
            scratch.write_bytes(content)
    for name in ALL_FILES:
        if name not in contents and is_own_output(folder / name):
            (folder / name).unlink()

"""Write files without losing any. None is left half-written, and no input, puzzle or edited file is replaced."""

import errno
import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from jugplan.formats.files import MAX_PUZZLE_BYTES
from jugplan.formats.stdout import real_descriptor
from jugplan.model import InputError
from jugplan.model.errors import quoted

AnyPath = str | os.PathLike[str]
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_CHECKSUMS = ".jugplan-checksums"
"""Lists the files in its folder that jugplan named and wrote, so that they can be told from a user's."""


def check_not_input(output: AnyPath, inputs: Iterable[AnyPath | None]) -> None:
    """Refuse an output that is one of the command's input files, by any name or link. `-` is standard input."""
    for source in filter(None, inputs):
        with suppress(OSError):  # A file that does not exist cannot be lost.
            if os.path.isfile(output) and os.path.samestat(os.stat(output), os.stat(0 if source == "-" else source)):
                raise InputError(f"{output}: this file is also an input of the command, so it will not be replaced")


def check_not_puzzle(path: AnyPath) -> None:
    """Refuse a file that holds a puzzle, as when the output's name is forgotten in `solve --html a.toml b.toml`."""
    # The file is not parsed, so a puzzle with a mistake in it is kept too. Without its zeros, UTF-16 reads as ASCII.
    text = _ends(Path(path)).replace(b"\0", b"")
    is_page_or_certificate = text.startswith(b"<") or re.search(rb'"evidence":\s*\{\s*"kind"', text)
    if re.search(rb"""(?i)capacities\s*(["']\s*:|["']?\s*=)""", text) and not is_page_or_certificate:
        raise InputError(f"{path}: holds a puzzle, so it will not be replaced; name another file for the output")


def is_own_output(path: Path) -> bool:
    """Whether this file is byte for byte what `replacing_own` wrote under its name."""
    with suppress(OSError):
        checksums = path.with_name(_CHECKSUMS)
        return path.is_file() and checksums.is_file() and _checksum(path, path) in checksums.read_bytes() + b"\n"
    return False


def was_edited(path: Path) -> bool:
    """Whether jugplan has a record of writing a file of this name, and the file now holds something else."""
    checksums = path.with_name(_CHECKSUMS)
    is_listed = checksums.is_file() and os.fsencode(f"  {path.name}\n") in checksums.read_bytes() + b"\n"
    return is_listed and not is_own_output(path)


def check_own_output(path: Path) -> None:
    """Refuse to replace anything but earlier output. Call this, before the work, for a name that jugplan chose."""
    if os.path.lexists(path) and not is_own_output(path):
        raise InputError(
            f"{path}: would be replaced, but it has been edited or jugplan has no record of writing it; "
            "move it, or write somewhere else"
        )


def check_writable(path: AnyPath, *, may_hold_puzzles: bool = False) -> None:
    """Refuse a path that holds a puzzle or cannot be written, without changing what is there."""
    if not may_hold_puzzles:
        check_not_puzzle(path)
    with _refusing(path):
        if not is_stream(path):
            _new_scratch(Path(path)).unlink()


def check_folder(field: str, folder: AnyPath) -> None:
    if os.path.lexists(folder) and not os.path.isdir(folder):
        raise InputError(f"{field}: {quoted(folder)} cannot be made a folder: a file has that name")


def make_folder(field: str, folder: AnyPath) -> None:
    check_folder(field, folder)
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = (error.strerror or "").lower()
        raise InputError(f"{field}: {quoted(folder)} cannot be made a folder: {cause}") from None


def is_stream(path: AnyPath) -> bool:
    """Whether this is a pipe, a device or an open descriptor such as /dev/stdout, which cannot be replaced."""
    if _descriptor(path) is not None:
        return True
    return os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))


@contextmanager
def writing(path: AnyPath) -> Iterator[TextIO]:
    """An open UTF-8 file for `path`. A stream is written where it stands; a file is written as by `replacing`."""
    if not is_stream(path):
        with replacing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
            yield file
        return
    # Opening /dev/stdout by name would erase a file that the shell had opened with >>.
    number = _descriptor(path)
    with (
        naming(path),
        open(path if number is None else os.dup(real_descriptor(number)), "w", encoding="utf-8") as file,
    ):
        yield file


@contextmanager
def replacing(path: AnyPath) -> Iterator[Path]:
    """A scratch file to write to. It takes the place of the file `path` only if the block succeeds."""
    with _refusing(path):
        scratch, target = _new_scratch(Path(path)), Path(path).resolve()
    try:
        with naming(path, scratch):
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())  # Some file systems report a full disk only now.
            if target.exists():
                scratch.chmod(target.stat().st_mode)
            scratch.replace(target)
    finally:
        with suppress(OSError):
            scratch.unlink()


@contextmanager
def replacing_own(path: Path) -> Iterator[Path]:
    """`replacing`, for a name that jugplan chose. It replaces only earlier output, and records the new checksum."""
    with replacing(path) as scratch:
        yield scratch
        check_own_output(path)  # The file may have been edited during the work.
        record_own_output(scratch, path)


def record_own_output(content: Path, path: Path) -> None:
    """Note that jugplan wrote this content under the name `path`."""
    # Lines are only added, so commands can share a folder, and either version is recognised after a kill.
    # If the list is not ours to write, the only harm is that the new file will not be replaced.
    if not (checksums := path.with_name(_CHECKSUMS)).is_symlink() and not is_stream(checksums):
        with suppress(PermissionError), checksums.open("ab") as file:
            file.write(b"\n" + _checksum(content, path))


def _checksum(content: Path, name: Path) -> bytes:
    """A line as `sha256sum` writes it."""
    import hashlib

    with content.open("rb") as file:
        return os.fsencode(f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {name.name}\n")


def _ends(path: Path) -> bytes:
    """The start and the end of a regular file, each as long as a puzzle can be."""
    if is_stream(path) or not os.path.isfile(path) or not os.access(path, os.R_OK):
        return b""
    with path.open("rb") as file:
        start = file.read(MAX_PUZZLE_BYTES)
        file.seek(max(len(start), path.stat().st_size - MAX_PUZZLE_BYTES))
        return start + file.read(MAX_PUZZLE_BYTES)


def _new_scratch(given: Path) -> Path:
    """Create an empty file beside the one to be replaced. If that exists, only the owner can read the new one."""
    permissions = 0o666
    with suppress(FileNotFoundError):
        if not stat.S_ISREG(given.stat().st_mode):
            raise InputError(f"{given}: is {'a folder' if given.is_dir() else 'a pipe or a device'}; name a file")
        if not os.access(given, os.W_OK):
            raise InputError(f"{given}: cannot be written: it is read-only")
        permissions = 0o600
    scratch = given.resolve().with_name(f".partial-{os.urandom(4).hex()}")
    scratch.touch(permissions, exist_ok=False)
    return scratch


def _descriptor(path: AnyPath) -> int | None:
    """The number of this process's open file that `path` names, directly or through symbolic links."""
    link = Path(path)
    while os.path.exists(link):  # This is false for a loop of links.
        link = link.parent.resolve() / link.name
        if match := re.fullmatch(rf"/(?:dev|proc/{os.getpid()}(?:/task/\d+)?)/fd/(\d+)", str(link)):
            return int(match[1])
        if not link.is_symlink():
            break
        link = link.parent / link.readlink()
    return None


@contextmanager
def naming(path: AnyPath, scratch: Path | None = None) -> Iterator[None]:
    """Make a failed write name the user's file, rather than the scratch file or none."""
    try:
        yield
    except OSError as error:
        if not isinstance(error, BrokenPipeError) and error.filename in (None, str(scratch)):
            error.filename = str(path)
        raise


@contextmanager
def _refusing(path: AnyPath) -> Iterator[None]:
    """A path that cannot be written is bad input. A full disk is not."""
    try:
        yield
    except OSError as error:
        if error.errno in NO_ROOM:
            error.filename = str(path)
            raise
        raise InputError(f"{path}: cannot be written: {(error.strerror or '').lower()}") from None

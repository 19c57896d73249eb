"""What can go wrong, as opposed to what a puzzle's answer can be."""

import reprlib
import traceback
from collections.abc import Iterable, Mapping
from pathlib import Path


class InputError(ValueError):
    """The puzzle or an option is not valid. The message names the field and the cause."""


class TooLarge(InputError):
    """The input may be valid, but it is too large to read, or too large for the encoding that was asked for."""


class LimitReached(RuntimeError):
    """The work was stopped by a limit. Results given so far are valid, and no output file was changed."""


class Fault(RuntimeError):
    """jugplan, a solver or a plug-in went wrong, so there is no answer to trust."""


class PluginError(Fault):
    """A user's plug-in raised an exception. The message names its file and line."""


class Disagreement(Fault):
    """The solver and the reference contradict each other. The message gives both answers."""


def quoted(value: object) -> str:
    """A user's value as it may appear in a message: short, on one line, with no control characters."""
    try:
        # reprlib stops early in a huge or deeply nested list.
        text = reprlib.repr(value) if type(value) in (list, tuple, dict, set) else str(value)
    except ValueError:  # Python will not write out an integer of thousands of digits.
        return "a huge number"
    return repr(text if len(text) <= 60 else text[:57] + "...")


def expected(field: str, what: str, value: object) -> InputError:
    """The error for a value of the wrong kind, in words that suit both a file and Python."""
    if value is None or isinstance(value, bool):
        given = "no value" if value is None else str(value).lower()
    elif isinstance(value, Mapping):
        given = "an object"
    elif isinstance(value, list | tuple):
        given = "a list"
    else:
        given = f"the text {quoted(value)}" if isinstance(value, str) else quoted(value)
    return InputError(f"{field}: expected {what}, got {given}")


def described(error: BaseException, files: Iterable[Path]) -> str:
    """The error with its file and line: the innermost frame in the folder of any of `files`, or else the innermost."""
    if isinstance(error, SyntaxError):
        return f"{type(error).__name__} at {error.filename}:{error.lineno}: {error.msg}"
    frames, folders = traceback.extract_tb(error.__traceback__), {file.parent for file in files}
    place = ([frame for frame in frames if Path(frame.filename).parent in folders] or frames)[-1]
    return f"{type(error).__name__} at {place.filename}:{place.lineno}: {error}"


def unknown(what: str, given: str, known: Iterable[str]) -> str:
    """Say that `given` is not a known `what`, and suggest the nearest one."""
    from difflib import get_close_matches

    choices = list(known)
    nearest = get_close_matches(given[:100], choices, n=1)
    if not nearest and len(choices) > 100:
        return f"unknown {what} {quoted(given)}"
    advice = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(choices)}"
    return f"unknown {what} {quoted(given)}; {advice}"

"""The `jugplan` command: whatever happens becomes an exit code, and at most one line on standard error."""

import codecs
import errno
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import TextIO

from jugplan.cli.exits import BAD_INPUT, FAULT, LIMIT, PIPE_CLOSED, SIGNALLED
from jugplan.cli.signals import StopSignals
from jugplan.formats.stdout import move_stdout_descriptor
from jugplan.model import Disagreement, Fault, InputError, LimitReached, PluginError


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit code. Without `arguments`, use the process's, and handle its signals."""
    signals = StopSignals()
    if arguments is not None:
        return _run(list(arguments), signals, warm_up=False)
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
    if sys.stdout is None:
        return _fail("output: standard output is closed", FAULT)
    move_stdout_descriptor()
    with signals:
        code = _run(sys.argv[1:], signals, warm_up=sys.argv[1:2] == ["solve"])
        if signals.received:
            _drop(sys.stdout)  # Finished answers were flushed, and a stalled reader must not delay the exit.
    # Python flushes these on the way out, and would change the exit code if that failed.
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            _drop(stream)
    sys.stdout = sys.stderr  # A rule's code may still print as Python shuts down.
    return code


def _run(arguments: list[str], signals: StopSignals, *, warm_up: bool) -> int:
    try:
        if warm_up:
            from jugplan.runtime import pool

            pool.warm_up()
        from jugplan.cli.group import dispatch  # Here, so that Ctrl-C during the imports is handled too.

        codecs.register_error("jugplan", _in_ascii)
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                # Windows would write cp1252 to a pipe or a file, and jugplan itself reads only UTF-8.
                stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="jugplan")
        code = dispatch(arguments)
        sys.stdout.flush()
        return code
    except KeyboardInterrupt:
        return _stopped(signals.received or signal.SIGINT)
    except Exception as error:
        # An interrupted import or clean-up can turn KeyboardInterrupt into any other exception.
        return _stopped(signals.received) if signals.received else _failed(error)


def _in_ascii(error: UnicodeError) -> tuple[str, int]:
    """What to print for characters that a terminal's encoding lacks, so that they do not cost the user the answer."""
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].replace("×", "x").replace("−", "-")
    return text.encode("ascii", "backslashreplace").decode(), error.end


def _stopped(number: int) -> int:
    return _fail("interrupted" if number == signal.SIGINT else "terminated", SIGNALLED + number)


def _failed(error: Exception) -> int:
    match error:
        case InputError():
            return _fail(str(error), BAD_INPUT)
        case PluginError() | Disagreement():  # A disagreement names its sides, and one may be a plug-in.
            return _fail(str(error), FAULT)
        case Fault():
            return _fail(f"internal fault: {error}", FAULT)
        case LimitReached():
            return _fail(str(error), LIMIT)
        case MemoryError():
            return _fail("out of memory", LIMIT)
        case BrokenPipeError():
            return PIPE_CLOSED
        case OSError(errno=errno.EINVAL, filename=None) if sys.platform == "win32":  # Its error for a closed pipe.
            return PIPE_CLOSED
        case OSError():
            return _fail(f"{error.filename or 'output'}: {(error.strerror or str(error)).lower()}", FAULT)
    # Python's own exit code, 1, would read as "unsolvable".
    return _fail(f"internal fault: {type(error).__name__}: {error}", FAULT)


def _fail(message: str, code: int) -> int:
    with suppress(OSError):
        print(f"jugplan: {' '.join(message.splitlines())}", file=sys.stderr, flush=True)
    return code


def _drop(stream: TextIO) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())

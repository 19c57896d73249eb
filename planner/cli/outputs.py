"""Files that a command writes for one puzzle."""

from jugplan.cli.puzzle_flags import PuzzleSource
from jugplan.formats.output import check_not_input, check_writable, writing
from jugplan.model import InputError, Options
from jugplan.plugins.sources import plugin_files


def check_output_path(flag: str, path: str, source: PuzzleSource, options: Options) -> None:
    """Before any work, refuse a path that is unwritable or is the puzzle's file or a plug-in's."""
    if path in ("", "-"):
        raise InputError(f"{flag}: name a file")
    check_not_input(path, [*source.inputs, *plugin_files(options)])
    check_writable(path)


def save_picture(path: str, text: str) -> None:
    with writing(path) as file:
        file.write(text)

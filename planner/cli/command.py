"""What the subcommands have in common: the sections of their help, warnings, and standard output kept for results."""

from functools import partial
from typing import Any

import click

from jugplan.formats.stdout import reserving_stdout

_SECTIONS = ("Options", "The puzzle", "Limits", "The solver", "Output")


class _Flag(click.Option):
    def __init__(self, *declarations: Any, section: str, **settings: Any) -> None:
        super().__init__(*declarations, **settings)
        self.section = section


# Each of these is `click.option` for one section of the help. A plain `click.option` is listed under "Options".
puzzle_option, limit_option, solver_option, output_option = (
    partial(click.option, cls=_Flag, section=section) for section in _SECTIONS[1:]
)


def warn(message: str) -> None:
    click.echo(f"jugplan: {message}", err=True)


class Subcommand(click.Command):
    """It must print its results with `say`, or to `stdout()`, because a plain `print` goes to standard error."""

    def invoke(self, ctx: click.Context) -> Any:
        with reserving_stdout():
            return super().invoke(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        for section in _SECTIONS:
            flags = (flag for flag in options if getattr(flag, "section", "Options") == section)
            if rows := [row for flag in flags if (row := flag.get_help_record(ctx))]:
                with formatter.section(section):
                    formatter.write_dl(rows)

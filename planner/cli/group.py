"""The subcommands. Each is loaded only when it is used."""

import copy
import pkgutil
from importlib import import_module

import click

from jugplan.cli import commands
from jugplan.cli.exits import BAD_INPUT
from jugplan.model import InputError
from jugplan.model.errors import quoted

_IF_REPEATED = {"--target": 'for either amount use --where, as in "A == 4 or A == 2", and for both use --amounts'}
"""For a flag that is given two values, what the user may have wanted instead."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        known = cmd_name in self.list_commands(ctx)
        return import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}").command if known else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, words = super().resolve_command(ctx, args)
        if command:
            _refuse_second_values(command, click.Context(command, ctx, name), words)
        ctx.meta["jugplan.typed"] = list(words)  # click forgets where among the flags each capacity stood.
        return name, command, words


def _refuse_second_values(command: click.Command, ctx: click.Context, words: list[str]) -> None:
    """click would quietly take the 2 of `--target 4 --target 2`. To see both, parse as if each flag were repeatable."""
    flags = [param for param in command.get_params(ctx) if isinstance(param, click.Option)]
    parser = click.Command(None, add_help_option=False).make_parser(ctx)
    for repeatable in map(copy.copy, flags):
        repeatable.multiple = True
        repeatable.add_to_parser(parser, ctx)
    given = parser.parse_args(list(words))[0]
    for flag in flags:
        values = list(dict.fromkeys(given.get(flag.name or "", ())))
        if len(values) > 1 and not flag.multiple:
            name = flag.opts[-1]
            if flag.is_flag:
                raise InputError(f"{name}: does not go with {flag.secondary_opts[0]}")
            hint = f"; {_IF_REPEATED[name]}" if name in _IF_REPEATED else ""
            raise InputError(f"{name}: takes one value, but got {quoted(values[0])} and {quoted(values[1])}{hint}")


@click.group("jugplan", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="jugplan")
def _jugplan() -> None:
    """Provably optimal plans for water-pouring puzzles. Try: jugplan solve 4 9 --target 6"""


def dispatch(arguments: list[str]) -> int:
    """The exit code of the subcommand that `arguments` name. Raises InputError if they cannot be parsed."""
    try:
        with _jugplan.make_context("jugplan", arguments) as context:
            code: int | None = _jugplan.invoke(context)
        return code or 0
    except click.exceptions.Exit as early:
        return early.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message(), err=True)
        return BAD_INPUT
    except click.ClickException as error:
        negative = isinstance(error, click.NoSuchOption) and error.option_name[1:2] in "0123456789."
        raise InputError("capacities: must not be negative" if negative else error.format_message()) from None

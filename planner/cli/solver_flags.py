"""The flags that say how to solve, shared by every command that runs a solver."""

import functools
from collections.abc import Callable
from typing import Any, get_args

import click

from jugplan.cli.command import limit_option, solver_option
from jugplan.formats import flags
from jugplan.model import Options
from jugplan.model.options import ALL_SWITCHES, AtMostOne, CrossCheckMode, SatSolver

Command = Callable[..., int]

_LIMITS = ("--time-limit", "--memory-limit", "--max-moves")
_FLAGS: dict[str, dict[str, Any]] = {
    "--time-limit": {"type": float, "metavar": "S", "help": "Seconds for each puzzle, everything included."},
    "--memory-limit": {
        "type": str,
        "metavar": "MB",
        "help": "Megabytes for the workers, or a size such as 4G.",
    },
    "--max-moves": {"type": int, "metavar": "N", "help": "Give no plan longer than this."},
    "--encoding": {
        "metavar": "NAME",
        "help": "Take the plan from this encoding alone: a name, or FILE.py:Class.",
    },
    "--move-encoding": {
        "metavar": "NAME",
        "help": "How a step chooses its move: direct, split, log, or FILE.py:Class.",
    },
    "--constraint": {
        "metavar": "NAME",
        "multiple": True,
        "help": "Pruning of your own for each step, as FILE.py:Class. Repeatable.",
    },
    "--bounds/--no-bounds": {"help": "Count first, or deepen plainly from horizon 0."},
    "--strategy": {
        "metavar": "NAME",
        "help": "Which horizons to try: linear, doubling, interleaved, or FILE.py:Class.",
    },
    "--prune": {
        "metavar": "LIST",
        "help": f"all, none, or some of {', '.join(ALL_SWITCHES)}.  [default: all]",
    },
    "--cross-check": {
        "type": click.Choice(get_args(CrossCheckMode)),
        "help": "How long to wait for the reference.",
    },
    "--sat-solver": {
        "metavar": "NAME",
        "help": f"For SAT encodings: {', '.join(get_args(SatSolver))}, or a program's path.",
    },
    "--at-most-one": {"metavar": "NAME", "help": f"For SAT encodings: {', '.join(get_args(AtMostOne))}."},
    "--param": {"metavar": "KEY=VALUE", "multiple": True, "help": "A parameter for CP-SAT or Z3. Repeatable."},
    "--seed": {"type": int, "metavar": "N", "help": "The solver's random seed."},
    "--threads": {"type": int, "metavar": "N", "help": "CP-SAT's threads."},
}


def solver_flags(*only: str, without: tuple[str, ...] = ()) -> Callable[[Command], Command]:
    """Add the flags for some or all fields of Options to a command, which receives them as `options`."""

    def decorate(command: Command) -> Command:
        offered = set(only or map(_field, _FLAGS)) - set(without)

        @functools.wraps(command)
        def with_options(**values: Any) -> int:
            chosen = {name: value for name in offered if (value := values.pop(name)) is not None}
            if "memory_limit" in chosen:
                chosen["memory_limit"] = flags.megabytes(chosen["memory_limit"])
            return command(options=Options(**chosen), **values)

        for flag, settings in reversed(_FLAGS.items()):
            if (name := _field(flag)) in offered:
                default = getattr(Options, name)
                shown = {} if name == "prune" or default in (None, ()) else {"default": default, "show_default": True}
                option = limit_option if flag in _LIMITS else solver_option
                option(flag, name, **settings, **shown)(with_options)
        return with_options

    return decorate


def _field(flag: str) -> str:
    """The field of Options. That of a repeatable flag is in the plural."""
    name = flag.split("/")[0].removeprefix("--").replace("-", "_")
    return f"{name}s" if _FLAGS[flag].get("multiple") else name

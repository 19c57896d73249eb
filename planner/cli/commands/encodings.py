"""jugplan encodings"""

from dataclasses import asdict

import click

from jugplan.cli import exits
from jugplan.cli.command import Subcommand, output_option
from jugplan.formats.results import FORMAT, json_line
from jugplan.formats.stdout import say


@click.command("encodings", cls=Subcommand)
@output_option("--json", "as_json", is_flag=True, help="Print one line of JSON for each encoding.")
def command(as_json: bool) -> int:
    """List the encodings and what each supports."""
    from jugplan.plugins.catalogue import list_encodings

    encodings = list_encodings()
    if as_json:
        for info in encodings:
            say(json_line({"format": FORMAT, **asdict(info)}))
        return exits.SUCCESS
    width = max((len(info.name) for info in encodings), default=0)
    for info in encodings:
        if info.error:
            say(f"{info.name:{width}}  Unusable: {' '.join(info.error.splitlines())}")
        else:
            exports = ", ".join(info.exports) or "nothing"
            say(f"{info.name:{width}}  {info.summary}")
            say(f"{'':{width}}  {info.library}; minimises {', '.join(info.objectives)}; exports {exports}")
    say("\nEach handles every goal and ban. Choose one with --encoding NAME, or your own with FILE.py:Class.")
    return exits.SUCCESS

"""jugplan encodings"""

from dataclasses import asdict

import click

from jugplan.cli import exits
from jugplan.formats.results import FORMAT, json_line


@click.command("encodings")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each encoding.")
def command(as_json: bool) -> int:
    """List the encodings and what each supports."""
    from jugplan.plugins.catalogue import list_encodings

    encodings = list_encodings()
    if as_json:
        for info in encodings:
            print(json_line({"format": FORMAT, **asdict(info)}))
        return exits.SUCCESS
    width = max((len(info.name) for info in encodings), default=0)
    for info in encodings:
        if info.error:
            print(f"{info.name:{width}}  Unusable: {' '.join(info.error.splitlines())}")
        else:
            exports = ", ".join(info.exports) or "nothing"
            print(f"{info.name:{width}}  {info.summary}")
            print(f"{'':{width}}  {info.library}; minimises {', '.join(info.objectives)}; exports {exports}")
    print("\nEach handles every goal and ban. Choose one with --encoding NAME, or your own with FILE.py:Class.")
    return exits.SUCCESS

"""jugplan check-certificate"""

from dataclasses import asdict

import click

from jugplan.cli import exits
from jugplan.cli.solver_flags import solver_flags
from jugplan.formats.results import FORMAT, json_line
from jugplan.model import LimitReached, Options


@click.command("check-certificate")
@click.argument("file")
@solver_flags("time_limit", "memory_limit")
@click.option("--json", "as_json", is_flag=True, help="Print the verdict as one line of JSON.")
def command(file: str, options: Options, as_json: bool) -> int:
    """Check a certificate from solve --certificate.

    Exits with 0 if its claim holds, and with 1 if the claim is false or the evidence does not prove it. FILE may be -
    for standard input.
    """
    from jugplan.certificates.running import check_certificate

    try:
        verdict = check_certificate(file, options.budget())
    except LimitReached as limit:
        click.echo(f"jugplan: the check did not finish, because {limit}", err=True)
        return exits.LIMIT
    if as_json:
        print(json_line({"format": FORMAT, **asdict(verdict)}))
    else:
        print(f"{'Accepted' if verdict.holds else 'Rejected'}: {verdict.message}.")
    return exits.SUCCESS if verdict.holds else exits.NEGATIVE

"""jugplan check-certificate"""

import sys

import click

from jugplan.cli import exits
from jugplan.cli.command import warn
from jugplan.cli.solver_flags import solver_flags
from jugplan.formats.results import FORMAT, json_line
from jugplan.model import LimitReached, Options

_WORDS = {True: "Accepted", False: "Rejected", None: "No verdict"}


@click.command("check-certificate")
@click.argument("file")
@solver_flags("time_limit", "memory_limit")
@click.option("--json", "as_json", is_flag=True, help="Print the verdict as one line of JSON.")
def command(file: str, options: Options, as_json: bool) -> int:
    """Check a certificate, or a file of several, from solve --certificate.

    Exits with 0 if every claim holds, and with 1 if one is false or its evidence does not prove it. FILE may be - for
    standard input.
    """
    from jugplan.certificates.verdicts import check_each, overall

    checks = []
    try:
        for check in check_each(file, options):
            checks.append(check)
            place = {"line": check.line, "id": check.id} if check.line else {}
            if as_json:
                print(json_line({"format": FORMAT, **place, "holds": check.holds, "message": check.message}))
            elif place and not check.holds:
                print(f"{_WORDS[check.holds]}: line {check.line}, id {json_line(check.id)}: {check.message}.")
            sys.stdout.flush()
        verdict = overall(checks)
    except LimitReached as limit:
        warn(f"the check did not finish, because {limit}")
        return exits.LIMIT
    if not as_json:
        print(f"{_WORDS[verdict.holds]}: {verdict.message}.")
    return exits.SUCCESS if verdict.holds else exits.NEGATIVE

"""Every command, as a typer application."""

from typing import Annotated

import typer

from condor_lint import __version__
from condor_lint.cli.advise import advise
from condor_lint.cli.check import check
from condor_lint.cli.diagnose import diagnose
from condor_lint.cli.diff import diff
from condor_lint.cli.explain import explain
from condor_lint.cli.init import init
from condor_lint.cli.outages import outages
from condor_lint.cli.output import print_lines
from condor_lint.cli.show import show
from condor_lint.cli.test_rules import test_rules
from condor_lint.cli.upgrade import upgrade

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (check, show, outages, advise, upgrade, diff, diagnose, explain, test_rules, init):
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print_lines([f"condor-lint {__version__}"])
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    """Check an HTCondor pool's configuration, and predict what outages do to its running jobs."""

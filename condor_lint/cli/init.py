"""`condor-lint init`."""

from typing import Annotated

import typer

from condor_lint.cli.options import Paths, reads_pool
from condor_lint.cli.output import print_lines
from condor_lint.commands.init import initialise
from condor_lint.report.commands.proposals import render
from condor_lint.report.terminal import printable
from condor_lint.sources.request import Request


@reads_pool
def init(
    request: Request,
    paths: Paths = None,
    baseline: Annotated[
        bool, typer.Option("--baseline", help="Also accept today's findings, so that only new ones fail.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing condor-lint.toml or baseline.")] = False,
) -> None:
    """Write a condor-lint.toml from the layout that is found.

    It describes files, so it takes no --live, --collector or --set.

    \b
    Examples:
      condor-lint init --condor-version 24.0
      condor-lint init pool/ --baseline
    """
    print_lines(map(printable, render(initialise(request, force=force, with_baseline=baseline))))

"""`condor-lint show`."""

from typing import Annotated, Optional

import typer

from condor_lint.cli.completion import complete_knobs
from condor_lint.cli.options import Strings, format_option, paths_and_knobs, reads_pool
from condor_lint.cli.output import print_result
from condor_lint.commands.show import show_knobs
from condor_lint.report.formats.table import Report
from condor_lint.sources.request import Request, read_pool


@reads_pool
def show(
    request: Request,
    knobs: Annotated[
        Strings,
        typer.Argument(
            metavar="[PATH] KNOB",
            help="The pool, as for --pool, and the knobs. [default: all that the site sets]",
            autocompletion=complete_knobs,
        ),
    ] = None,
    subsystem: Annotated[
        Optional[str], typer.Option(metavar="NAME", help="As this daemon sees it. [default: the one that reads it]")
    ] = None,
    local_name: Annotated[Optional[str], typer.Option(metavar="NAME", help="The daemon's local name.")] = None,
    output_format: Annotated[str, format_option("show")] = "text",
) -> None:
    """Show a knob's value, where it was set, and what it overrode.

    \b
    Examples:
      condor-lint show /etc/condor JOB_DEFAULT_LEASE_DURATION
      condor-lint show --live --subsystem STARTD UPDATE_INTERVAL
    """
    request, knobs = paths_and_knobs(request, knobs)
    print_result(Report("show", show_knobs(read_pool(request), knobs, subsystem, local_name)), output_format)

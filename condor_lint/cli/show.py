"""`condor-lint show`."""

from typing import Annotated, Optional

import typer

from condor_lint.cli.completion import complete_knobs
from condor_lint.cli.options import PlainFormat, PlainFormatOption, Strings, reads_pool
from condor_lint.cli.output import print_document, print_lines, terminal
from condor_lint.sources.request import Request, read_pool


@reads_pool
def show(
    request: Request,
    knobs: Annotated[
        Strings,
        typer.Argument(metavar="KNOB", help="Default: all that the site sets.", autocompletion=complete_knobs),
    ] = None,
    subsystem: Annotated[
        Optional[str], typer.Option(metavar="NAME", help="As this daemon sees it. [default: the one that reads it]")
    ] = None,
    local_name: Annotated[Optional[str], typer.Option(metavar="NAME", help="The daemon's local name.")] = None,
    output_format: PlainFormatOption = PlainFormat.TEXT,
) -> None:
    """Show a knob's value, where it was set, and what it overrode."""
    from condor_lint.commands.show import look_up, unread
    from condor_lint.report.commands import show as values

    pool = read_pool(request)
    shown = list(look_up(pool, knobs or (), subsystem, local_name))
    if output_format is PlainFormat.JSON:
        print_document(values.document(shown, unread(pool), pool))
    else:
        print_lines(values.render(shown, unread(pool), pool, terminal()))

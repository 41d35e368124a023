"""`condor-lint diagnose`."""

from contextlib import suppress
from dataclasses import replace
from typing import Annotated

import typer

from condor_lint.cli.options import PlainFormat, PlainFormatOption, reads_pool
from condor_lint.cli.output import print_document, print_lines, terminal
from condor_lint.findings import UsageError
from condor_lint.sources.request import Request, read_pool


@reads_pool
def diagnose(
    request: Request,
    logs: Annotated[
        list[str], typer.Argument(metavar="LOG", help="Log files, folders or gzip files; - is standard input.")
    ],
    output_format: PlainFormatOption = PlainFormat.TEXT,
) -> None:
    """Say which failure mode daemon logs show, and which settings permit it.

    Reads no configuration unless an option names one; then it adds the site's own values.
    """
    from condor_lint.logs import diagnosis
    from condor_lint.report.commands import diagnoses as report

    # Read first, so that a slip in an option does not wait for a long log.
    pool = read_pool(replace(request, allow_empty=True)) if request != Request() else None
    reading = diagnosis.diagnose(logs)
    if pool and len(reading.versions) == 1 and all(host.version_assumed for host in pool.hosts):
        # The logs know better than an assumption, unless their version is one that cannot be checked.
        with suppress(UsageError):
            pool = read_pool(replace(request, allow_empty=True, versions=reading.versions))
    if output_format is PlainFormat.JSON:
        print_document(report.document(reading, pool))
    else:
        print_lines(report.render(reading, pool, terminal()))

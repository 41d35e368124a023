"""`condor-lint diagnose`."""

from typing import Annotated

import typer

from condor_lint.cli.finding_options import OutputOption
from condor_lint.cli.options import format_option, reads_pool
from condor_lint.cli.output import print_result
from condor_lint.commands.destinations import require_not_read
from condor_lint.commands.diagnose import diagnose_site
from condor_lint.report.formats.table import Report
from condor_lint.sources.request import Request


@reads_pool
def diagnose(
    request: Request,
    logs: Annotated[
        list[str],
        typer.Argument(metavar="LOG", help="Log files (also gzip, xz or bzip2) or folders; - is standard input."),
    ],
    output_format: Annotated[str, format_option("diagnose")] = "text",
    output: OutputOption = None,
) -> None:
    """Say which failure mode daemon logs show, and which settings permit it.

    Reads no configuration unless an option names one; then it adds the site's own values.

    \b
    Examples:
      condor-lint diagnose /var/log/condor
      condor-lint diagnose ShadowLog SchedLog.old.gz --pool /etc/condor
    """
    result = diagnose_site(request, *logs)
    if output:
        require_not_read(output, result.report.logs)
    print_result(Report("diagnose", result), output_format, output)

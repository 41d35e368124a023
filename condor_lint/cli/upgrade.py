"""`condor-lint upgrade`."""

from typing import Annotated, Optional

import typer

from condor_lint.cli.finding_options import (
    FailOn,
    FailOnOption,
    FailOnUncheckedOption,
    FullOption,
    IgnoreOption,
    OutputOption,
    RulesOption,
    SelectOption,
    exit_for,
)
from condor_lint.cli.options import Paths, format_option, reads_pool
from condor_lint.cli.output import print_result
from condor_lint.commands.upgrade import command
from condor_lint.findings import Severity
from condor_lint.pool import Role
from condor_lint.report.formats.table import Report
from condor_lint.sources.request import Request, read_pool


@reads_pool
def upgrade(
    request: Request,
    to: Annotated[str, typer.Option("--to", metavar="X.Y[.Z]", help="The version to upgrade to.")],
    paths: Paths = None,
    only: Annotated[Optional[Role], typer.Option(help="Upgrade only the hosts of this role.")] = None,
    output_format: Annotated[str, format_option("upgrade")] = "text",
    output: OutputOption = None,
    full: FullOption = False,
    select: SelectOption = None,
    ignore: IgnoreOption = None,
    rules: RulesOption = None,
    fail_on: FailOnOption = FailOn.WARNING,
    fail_on_unchecked: FailOnUncheckedOption = False,
) -> None:
    """Say what breaks, or changes silently, between the pool's version of HTCondor and a later one.

    \b
    Examples:
      condor-lint upgrade /etc/condor --condor-version 23.0 --to 25.0
      condor-lint upgrade --to 25.0 --only execute
    """
    role = only.value if only else None
    result = command.upgrade(read_pool(request), to, only=role, select=select, ignore=ignore, rules=rules)
    report = Report("upgrade", result, Severity(fail_on.value), fail_on_unchecked)
    print_result(report, output_format, output, full)
    raise exit_for(result.outcome, report)

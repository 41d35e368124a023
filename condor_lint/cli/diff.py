"""`condor-lint diff`."""

from typing import Annotated

import typer

from condor_lint.cli.finding_options import (
    FailOn,
    FailOnOption,
    FullOption,
    IgnoreOption,
    OutputOption,
    RulesOption,
    SelectOption,
    exit_for,
)
from condor_lint.cli.options import Paths, format_option, reads_pool
from condor_lint.cli.output import print_result
from condor_lint.commands.diff.command import diff_site
from condor_lint.findings import Outcome, Severity
from condor_lint.report.formats.table import Report
from condor_lint.sources.request import Request


@reads_pool
def diff(
    request: Request,
    git_rev: Annotated[str, typer.Argument(metavar="GIT_REV", help="A branch, a tag or a commit.")],
    paths: Paths = None,
    output_format: Annotated[str, format_option("diff")] = "text",
    output: OutputOption = None,
    full: FullOption = False,
    select: SelectOption = None,
    ignore: IgnoreOption = None,
    rules: RulesOption = None,
    fail_on: FailOnOption = FailOn.WARNING,
) -> None:
    """Say what the changes since a git revision do to effective values, findings and outage tolerance.

    \b
    Examples:
      condor-lint diff HEAD
      condor-lint diff origin/main pool/ --format markdown
    """
    result = diff_site(request, git_rev, select=select, ignore=ignore, rules=rules)
    report = Report("diff", result, Severity(fail_on.value))
    print_result(report, output_format, output, full)
    raise exit_for(Outcome(result.changes.findings.new, ()), report)

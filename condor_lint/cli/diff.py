"""`condor-lint diff`."""

from enum import Enum
from typing import Annotated

import typer

from condor_lint.checks.engine import check_pool
from condor_lint.cli.findings import FailOn, FailOnOption, IgnoreOption, SelectOption, selection
from condor_lint.cli.options import reads_pool
from condor_lint.cli.output import print_document, print_lines, terminal
from condor_lint.findings import Outcome, Severity
from condor_lint.sources.request import Request, read_pool


class DiffFormat(str, Enum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"


@reads_pool
def diff(
    request: Request,
    git_rev: Annotated[str, typer.Argument(metavar="GIT_REV", help="A branch, a tag or a commit.")],
    output_format: Annotated[DiffFormat, typer.Option("--format", help="How to print the answer.")] = DiffFormat.TEXT,
    select: SelectOption = None,
    ignore: IgnoreOption = None,
    fail_on: FailOnOption = FailOn.WARNING,
) -> None:
    """Say what the changes since a git revision do to effective values, findings and outage tolerance."""
    from condor_lint.advice.changes import NO_POOL, compare
    from condor_lint.report import changes as report
    from condor_lint.sources.revision import open_revision, require_files

    wanted = selection(select, ignore)
    require_files(request)
    pool = read_pool(request)
    with open_revision(request, git_rev) as revision:
        changes = compare(revision.pool or NO_POOL, pool, lambda each: check_pool(each, wanted))
        if output_format is DiffFormat.JSON:
            print_document(report.document(changes, revision, pool))
        elif output_format is DiffFormat.MARKDOWN:
            print_lines(report.render_markdown(changes, revision, pool))
        else:
            print_lines(report.render(changes, revision, pool, terminal()))
    raise typer.Exit(int(Outcome(changes.findings.new, ()).reaches(Severity(fail_on.value))))

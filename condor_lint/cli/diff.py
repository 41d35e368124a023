"""`condor-lint diff`."""

from enum import Enum
from typing import Annotated

import typer

from condor_lint.checks.engine.run import check_pool
from condor_lint.checks.rule_book import BUILT_IN, rule_book
from condor_lint.cli.finding_options import FailOnOption, IgnoreOption, OutputOption, RulesOption, SelectOption
from condor_lint.cli.findings import FailOn, save_report, selection
from condor_lint.cli.options import reads_pool
from condor_lint.cli.output import print_lines, print_report, terminal
from condor_lint.findings import Outcome, Severity, UsageError
from condor_lint.report.documents import dumps
from condor_lint.report.terminal import Terminal, inert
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
    output: OutputOption = None,
    select: SelectOption = None,
    ignore: IgnoreOption = None,
    rules: RulesOption = None,
    fail_on: FailOnOption = FailOn.WARNING,
) -> None:
    """Say what the changes since a git revision do to effective values, findings and outage tolerance."""
    from condor_lint.commands.diff.changes import NO_POOL, compare
    from condor_lint.report.commands import changes as report
    from condor_lint.sources.tree.revision import open_revision, require_files

    require_files(request)
    pool = read_pool(request)
    book = rule_book(pool.policy, rules or ())
    wanted = selection(select, ignore, book)
    with open_revision(request, git_rev) as revision:
        try:
            earlier_book = rule_book(revision.pool.policy, rules or ()) if revision.pool else BUILT_IN
        except UsageError as error:
            raise UsageError(f"at {git_rev}: {error}") from None
        changes = compare(
            revision.pool or NO_POOL,
            pool,
            lambda each: check_pool(each, wanted, book if each is pool else earlier_book),
        )

        def answer() -> str:
            if output_format is DiffFormat.JSON:
                return inert(dumps(report.document(changes, revision, pool))) + "\n"
            if output_format is DiffFormat.MARKDOWN:
                return "\n".join(report.render_markdown(changes, revision, pool)) + "\n"
            return inert("\n".join(report.render(changes, revision, pool, Terminal()))) + "\n"

        path = None if output == "-" else output
        if path is not None:
            save_report(path, answer(), pool)
        if path is not None or output_format is DiffFormat.TEXT:
            print_lines(report.render(changes, revision, pool, terminal()))
        else:
            print_report(answer())
    raise typer.Exit(int(Outcome(changes.findings.new, ()).reaches(Severity(fail_on.value))))

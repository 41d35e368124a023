"""`condor-lint upgrade`."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Optional

import typer

from condor_lint.checks.rule_book import rule_book
from condor_lint.cli.finding_options import (
    FailOnOption,
    FailOnUncheckedOption,
    FormatOption,
    IgnoreOption,
    OutputOption,
    RulesOption,
    SelectOption,
)
from condor_lint.cli.findings import FailOn, Format, Reporting, Supplement, report_findings, selection
from condor_lint.cli.options import Strings, reads_pool
from condor_lint.pool import Role
from condor_lint.sources.request import Request, read_pool


@reads_pool
def upgrade(
    request: Request,
    to: Annotated[str, typer.Option("--to", metavar="X.Y[.Z]", help="The version to upgrade to.")],
    paths: Annotated[Strings, typer.Argument(metavar="PATH", help="Several form one pool.")] = None,
    only: Annotated[Optional[Role], typer.Option(help="Upgrade only the hosts of this role.")] = None,
    output_format: FormatOption = Format.TEXT,
    output: OutputOption = None,
    select: SelectOption = None,
    ignore: IgnoreOption = None,
    rules: RulesOption = None,
    fail_on: FailOnOption = FailOn.WARNING,
    fail_on_unchecked: FailOnUncheckedOption = False,
) -> None:
    """Say what breaks, or changes silently, between the pool's version of HTCondor and a later one."""
    from condor_lint.commands.upgrade.audit import audit
    from condor_lint.commands.upgrade.span import parse_target, span_of
    from condor_lint.report.commands import upgrades

    target = parse_target(to)
    pool = read_pool(replace(request, paths=(*(paths or ()), *request.paths)))
    book = rule_book(pool.policy, rules or ())
    result = audit(span_of(pool, target, only), selection(select, ignore, book), book)
    status = report_findings(
        result.outcome,
        result.span.before,
        Reporting("upgrade", output_format, fail_on, fail_on_unchecked, output),
        Supplement(
            partial(upgrades.keys, result, with_findings=output_format is Format.JSON), partial(upgrades.lines, result)
        ),
    )
    raise typer.Exit(status)

"""`condor-lint check`."""

from dataclasses import replace
from typing import Annotated, Optional

import typer

from condor_lint.checks.engine import check_pool
from condor_lint.checks.rules import rule_book
from condor_lint.cli.findings import (
    FailOn,
    FailOnOption,
    FailOnUncheckedOption,
    Format,
    FormatOption,
    IgnoreOption,
    OutputOption,
    Reporting,
    RulesOption,
    SelectOption,
    exit_status,
    report_findings,
    selection,
)
from condor_lint.cli.options import Strings, reads_pool
from condor_lint.cli.output import print_message
from condor_lint.findings import UsageError
from condor_lint.report import text
from condor_lint.sources.request import Request, read_pool, read_site


@reads_pool
def check(
    request: Request,
    paths: Annotated[Strings, typer.Argument(metavar="[PATH]...", help="Several form one pool.")] = None,
    output_format: FormatOption = Format.TEXT,
    output: OutputOption = None,
    select: SelectOption = None,
    ignore: IgnoreOption = None,
    rules: RulesOption = None,
    fail_on: FailOnOption = FailOn.WARNING,
    fail_on_unchecked: FailOnUncheckedOption = False,
    baseline: Annotated[
        Optional[str], typer.Option(metavar="FILE", help="Report only the findings that this baseline lacks.")
    ] = None,
    write_baseline: Annotated[
        Optional[str], typer.Option(metavar="FILE", help="Accept today's findings by writing them to a baseline.")
    ] = None,
    no_baseline: Annotated[
        bool, typer.Option("--no-baseline", help="Disregard the baseline that condor-lint.toml names.")
    ] = False,
    fix: Annotated[bool, typer.Option("--fix", help="Repair what is unambiguous, then report the rest.")] = False,
    diff: Annotated[bool, typer.Option("--diff", help="Print the repairs as a patch, and write nothing.")] = False,
    unsafe_fixes: Annotated[
        bool, typer.Option("--unsafe-fixes", help="Include repairs that could change what a working pool does.")
    ] = False,
) -> None:
    """Find what is wrong in a pool's configuration."""
    request = replace(request, paths=(*(paths or ()), *request.paths))
    if unsafe_fixes and not (fix or diff):
        raise UsageError("--unsafe-fixes goes with --fix or --diff")
    if diff and (output_format is not Format.TEXT or output):
        raise UsageError("--diff prints a patch, so it takes no --format or --output")
    if diff and write_baseline:
        raise UsageError("--diff writes nothing, so it does not go with --write-baseline")
    site = read_site(request)
    book = rule_book(site.pool.policy, rules or ())
    wanted = selection(select, ignore, book)
    if fix or diff:
        from condor_lint.cli.fixing import repair

        repair(request, lambda each: check_pool(read_pool(each), wanted, book), write=not diff, unsafe=unsafe_fixes)
        site = read_site(request)
    pool = site.pool
    outcome = check_pool(pool, wanted, book)
    if accepted := write_baseline or baseline or (None if no_baseline else site.settings.baseline):
        from condor_lint.cli.baselines import against_baseline

        outcome = against_baseline(outcome, accepted, site.root, wanted, renew=bool(write_baseline))
    reporting = Reporting("check", output_format, fail_on, fail_on_unchecked, output)
    if diff:
        print_message(text.summary(outcome, pool))
        raise exit_status(outcome, reporting)
    report_findings(outcome, pool, reporting)

"""`condor-lint check`."""

from typing import Annotated, Optional

import typer

from condor_lint.cli.finding_options import (
    FailOn,
    FailOnOption,
    FailOnUncheckedOption,
    IgnoreOption,
    OutputOption,
    RulesOption,
    SelectOption,
    exit_for,
)
from condor_lint.cli.options import Paths, format_option, reads_pool
from condor_lint.cli.output import print_bytes, print_message, print_result
from condor_lint.commands.check.command import check_site, repair
from condor_lint.findings import Severity, UsageError
from condor_lint.report import text
from condor_lint.report.commands.checks import baseline_notice
from condor_lint.report.formats.table import Report
from condor_lint.sources.request import Request


@reads_pool
def check(
    request: Request,
    paths: Paths = None,
    output_format: Annotated[str, format_option("check")] = "text",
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
    explain_layout: Annotated[
        bool, typer.Option("--explain-layout", help="Also say which host reads each file, and why.")
    ] = False,
) -> None:
    """Find what is wrong in a pool's configuration.

    \b
    Examples:
      condor-lint check /etc/condor
      condor-lint check --submit common,submit --execute common,worker
      condor-lint check --format sarif --output report.sarif
    """
    if unsafe_fixes and not (fix or diff):
        raise UsageError("--unsafe-fixes goes with --fix or --diff")
    if diff and (output_format != "text" or output):
        raise UsageError("--diff prints a patch, so it takes no --format or --output")
    if diff and write_baseline:
        raise UsageError("--diff writes nothing, so it does not go with --write-baseline")
    if fix or diff:
        from condor_lint.report.commands.patches import patch, summary

        repaired = repair(request, select=select, ignore=ignore, rules=rules, unsafe=unsafe_fixes, write=not diff)
        if diff:
            print_bytes(patch(repaired))
        print_message(summary(repaired, written=not diff))
    result = check_site(
        request,
        select=select,
        ignore=ignore,
        rules=rules,
        baseline=baseline,
        write_baseline=write_baseline,
        no_baseline=no_baseline,
    )
    if result.baseline and (notice := baseline_notice(result.baseline)):
        print_message(notice)
    report = Report(
        "check", result.with_reasons() if explain_layout else result, Severity(fail_on.value), fail_on_unchecked
    )
    if diff:
        print_message(text.summary(result.outcome, result.pool))
    else:
        print_result(report, output_format, output)
    raise exit_for(result.outcome, report)

"""`condor-lint check`."""

from dataclasses import replace
from typing import Annotated, Optional

import typer

from condor_lint.cli.checking import run_check
from condor_lint.cli.finding_options import (
    FailOnOption,
    FailOnUncheckedOption,
    FormatOption,
    IgnoreOption,
    OutputOption,
    RulesOption,
    SelectOption,
)
from condor_lint.cli.findings import FailOn, Format, Reporting
from condor_lint.cli.options import Strings, reads_pool
from condor_lint.sources.request import Request


@reads_pool
def check(
    request: Request,
    paths: Annotated[Strings, typer.Argument(metavar="PATH", help="Several form one pool.")] = None,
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
    status = run_check(
        request,
        Reporting("check", output_format, fail_on, fail_on_unchecked, output),
        select=select or (),
        ignore=ignore or (),
        rules=rules or (),
        baseline=baseline,
        write_baseline=write_baseline,
        no_baseline=no_baseline,
        fix=fix,
        diff=diff,
        unsafe_fixes=unsafe_fixes,
    )
    raise typer.Exit(status)

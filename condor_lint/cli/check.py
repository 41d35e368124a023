"""`condor-lint check`."""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum
from typing import Annotated

import typer

from condor_lint.checks.engine import check_pool
from condor_lint.checks.rules import require_known, rule_ids
from condor_lint.cli.options import PlainFormat, PlainFormatOption, Strings, reads_pool
from condor_lint.cli.output import print_document, print_lines, print_message, terminal
from condor_lint.findings import Severity, UsageError
from condor_lint.report import documents, text
from condor_lint.sources.request import Request, read_pool


class FailOn(str, Enum):
    """Severity as a str: click 8.1, the last for Python 3.9, refuses a default that does not equal its own text."""

    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


@reads_pool
def check(
    request: Request,
    paths: Annotated[Strings, typer.Argument(metavar="[PATH]...", help="Several form one pool.")] = None,
    output_format: PlainFormatOption = PlainFormat.TEXT,
    select: Annotated[Strings, typer.Option(metavar="RULE[,RULE...]", help="Report only these rules.")] = None,
    ignore: Annotated[Strings, typer.Option(metavar="RULE[,RULE...]", help="Leave these rules out.")] = None,
    fail_on: Annotated[FailOn, typer.Option(help="The least severity that gives exit status 1.")] = FailOn.WARNING,
    fail_on_unchecked: Annotated[
        bool, typer.Option("--fail-on-unchecked", help="Exit 1 if anything could not be checked.")
    ] = False,
    fix: Annotated[bool, typer.Option("--fix", help="Repair what is unambiguous, then report the rest.")] = False,
    diff: Annotated[bool, typer.Option("--diff", help="Print the repairs as a patch, and write nothing.")] = False,
    unsafe_fixes: Annotated[
        bool, typer.Option("--unsafe-fixes", help="Include repairs that could change what a working pool does.")
    ] = False,
) -> None:
    """Find what is wrong in a pool's configuration."""
    wanted = _selection(select, ignore)
    request = replace(request, paths=(*(paths or ()), *request.paths))
    if unsafe_fixes and not (fix or diff):
        raise UsageError("--unsafe-fixes goes with --fix or --diff")
    if diff and output_format is not PlainFormat.TEXT:
        raise UsageError("--diff prints a patch, so it takes no --format")
    if fix or diff:
        from condor_lint.cli.fixing import repair

        repair(request, lambda edited: check_pool(read_pool(edited), wanted), write=not diff, unsafe=unsafe_fixes)
    pool = read_pool(request)
    outcome = check_pool(pool, wanted)
    if output_format is PlainFormat.JSON:
        print_document(documents.findings_document("check", outcome, pool))
    elif diff:
        print_message(text.summary(outcome, pool))
    else:
        print_lines(text.render(outcome, pool, terminal()))
    if outcome.reaches(Severity(fail_on.value)) or (fail_on_unchecked and outcome.not_checked):
        raise typer.Exit(1)


def _selection(select: Strings, ignore: Strings) -> Callable[[str], bool]:
    selected, ignored = (
        {name.strip() for item in given or () for name in item.split(",")} for given in (select, ignore)
    )
    for name in sorted(selected | ignored):
        require_known(name, rule_ids())
    return lambda rule_id: rule_id not in ignored and (not selected or rule_id in selected)

"""`condor-lint check`."""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum
from typing import Annotated

import typer

from condor_lint.checks.engine import check_pool
from condor_lint.checks.rules import require_known, rule_ids
from condor_lint.cli.options import PlainFormat, PlainFormatOption, Strings, reads_pool
from condor_lint.cli.output import print_document, print_lines, terminal
from condor_lint.findings import Severity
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
) -> None:
    """Find what is wrong in a pool's configuration."""
    wanted = _selection(select, ignore)
    pool = read_pool(replace(request, paths=(*(paths or ()), *request.paths)))
    outcome = check_pool(pool, wanted)
    if output_format is PlainFormat.JSON:
        print_document(documents.findings_document("check", outcome, pool))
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

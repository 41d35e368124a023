"""What every command that reports findings shares: its options, the printing in each format, and the exit status."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum
from typing import Annotated, Optional

import typer

from condor_lint.checks.rules import require_known, rule_ids
from condor_lint.cli.options import PlainFormat, Strings
from condor_lint.cli.output import print_document, print_lines, terminal
from condor_lint.findings import Outcome, Severity
from condor_lint.pool import Pool
from condor_lint.report import documents, text
from condor_lint.report.terminal import Terminal


class FailOn(str, Enum):
    """Severity as a str: click 8.1, the last for Python 3.9, refuses a default that does not equal its own text."""

    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


SelectOption = Annotated[Strings, typer.Option(metavar="RULE[,RULE...]", help="Report only these rules.")]
IgnoreOption = Annotated[Strings, typer.Option(metavar="RULE[,RULE...]", help="Leave these rules out.")]
FailOnOption = Annotated[FailOn, typer.Option(help="The least severity that gives exit status 1.")]
FailOnUncheckedOption = Annotated[
    bool, typer.Option("--fail-on-unchecked", help="Exit 1 if anything could not be checked.")
]


@dataclass(frozen=True)
class Reporting:
    """What the user asked of the report."""

    command: str
    output_format: PlainFormat
    fail_on: FailOn
    fail_on_unchecked: bool


@dataclass(frozen=True)
class Supplement:
    """What a command says beside its findings: more keys in JSON, and in text the lines that follow them."""

    keys: Callable[[], documents.Document]
    lines: Callable[[Terminal], Iterable[str]]


def selection(select: Strings, ignore: Strings) -> Callable[[str], bool]:
    selected, ignored = (
        {name.strip() for item in given or () for name in item.split(",")} for given in (select, ignore)
    )
    for name in sorted(selected | ignored):
        require_known(name, rule_ids())
    return lambda rule_id: rule_id not in ignored and (not selected or rule_id in selected)


def report_findings(
    outcome: Outcome, pool: Pool, reporting: Reporting, supplement: Optional[Supplement] = None
) -> None:
    """Prints the findings and ends the command with their exit status."""
    if reporting.output_format is PlainFormat.JSON:
        more = supplement.keys() if supplement else {}
        print_document({**documents.findings_document(reporting.command, outcome, pool), **more})
    else:
        print_lines(text.render(outcome, pool, terminal(), supplement.lines(terminal()) if supplement else ()))
    raise exit_status(outcome, reporting)


def exit_status(outcome: Outcome, reporting: Reporting) -> typer.Exit:
    unchecked = reporting.fail_on_unchecked and bool(outcome.not_checked)
    return typer.Exit(int(outcome.reaches(Severity(reporting.fail_on.value)) or unchecked))

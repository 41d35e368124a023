"""The options of every command that reports findings."""

from enum import Enum
from typing import Annotated, Optional

import typer

from condor_lint.cli.completion import complete_rules
from condor_lint.cli.options import Strings
from condor_lint.findings import Outcome
from condor_lint.report.formats.table import Report


class FailOn(str, Enum):
    """Severity as a str: click 8.1, the last for Python 3.9, refuses a default that does not equal its own text."""

    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


OutputOption = Annotated[
    Optional[str],
    typer.Option("--output", metavar="FILE", help="Write the chosen format to a file, and print the text."),
]
FullOption = Annotated[
    bool, typer.Option("--full", help="Show every combination of hosts. Without it, of many only the worst are shown.")
]
SelectOption = Annotated[
    Strings, typer.Option(metavar="RULE[,RULE...]", help="Report only these rules.", autocompletion=complete_rules)
]
IgnoreOption = Annotated[
    Strings, typer.Option(metavar="RULE[,RULE...]", help="Leave these rules out.", autocompletion=complete_rules)
]
RulesOption = Annotated[
    Strings, typer.Option("--rules", metavar="PATH", help="A file or folder of the site's own rules. Repeatable.")
]
FailOnOption = Annotated[FailOn, typer.Option(help="The least severity that gives exit status 1.")]
FailOnUncheckedOption = Annotated[
    bool, typer.Option("--fail-on-unchecked", help="Exit 1 if anything could not be checked.")
]


def exit_for(outcome: Outcome, report: Report) -> typer.Exit:
    return typer.Exit(int(outcome.reaches(report.fail_on) or (report.fail_on_unchecked and bool(outcome.not_checked))))

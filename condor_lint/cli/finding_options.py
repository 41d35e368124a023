"""The options of every command that reports findings."""

from typing import Annotated, Optional

import typer

from condor_lint.cli.completion import complete_rules
from condor_lint.cli.findings import FailOn, Format
from condor_lint.cli.options import Strings

FormatOption = Annotated[Format, typer.Option("--format", help="How to print the findings.")]
OutputOption = Annotated[
    Optional[str], typer.Option("--output", metavar="FILE", help="Write that format to a file, and print the text.")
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

"""`condor-lint explain`."""

from typing import Annotated, Optional

import typer

from condor_lint.cli.completion import complete_rules
from condor_lint.cli.finding_options import RulesOption
from condor_lint.cli.options import format_option
from condor_lint.cli.output import print_result
from condor_lint.commands.rules import explain_rules
from condor_lint.report.formats.table import Report


def explain(
    rule_id: Annotated[
        Optional[str], typer.Argument(metavar="RULE", help="Default: list them all.", autocompletion=complete_rules)
    ] = None,
    output_format: Annotated[str, format_option("explain")] = "text",
    pool: Annotated[str, typer.Option(metavar="PATH", help="The repository whose condor-lint.toml names rules.")] = ".",
    site_rules: RulesOption = None,
) -> None:
    """Say what a rule means.

    \b
    Examples:
      condor-lint explain misspelt-knob
      condor-lint explain --format json
    """
    print_result(Report("explain", explain_rules(rule_id, pool, site_rules)), output_format)

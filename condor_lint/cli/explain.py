"""`condor-lint explain`."""

from typing import Annotated, Optional

import typer

from condor_lint.checks.rules import rule, rule_ids
from condor_lint.cli.options import PlainFormat, PlainFormatOption
from condor_lint.cli.output import print_document, print_lines, terminal


def explain(
    rule_id: Annotated[Optional[str], typer.Argument(metavar="[RULE]", help="Default: list them all.")] = None,
    output_format: PlainFormatOption = PlainFormat.TEXT,
) -> None:
    """Say what a rule means."""
    from condor_lint.report import explanations

    rules = [rule(rule_id)] if rule_id else [rule(name) for name in rule_ids()]
    if output_format is PlainFormat.JSON:
        print_document(explanations.document(rules))
    elif rule_id:
        print_lines(explanations.page(rules[0], terminal()))
    else:
        print_lines(explanations.listing(rules, terminal()))

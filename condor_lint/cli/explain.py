"""`condor-lint explain`."""

from typing import Annotated, Optional

import typer

from condor_lint.checks.rule_book import BUILT_IN, rule_book
from condor_lint.cli.completion import complete_rules
from condor_lint.cli.finding_options import RulesOption
from condor_lint.cli.options import PlainFormat, PlainFormatOption
from condor_lint.cli.output import print_document, print_lines, terminal
from condor_lint.sources.settings.reading import settings_at


def explain(
    rule_id: Annotated[
        Optional[str], typer.Argument(metavar="RULE", help="Default: list them all.", autocompletion=complete_rules)
    ] = None,
    output_format: PlainFormatOption = PlainFormat.TEXT,
    pool: Annotated[str, typer.Option(metavar="PATH", help="The repository whose condor-lint.toml names rules.")] = ".",
    site_rules: RulesOption = None,
) -> None:
    """Say what a rule means."""
    from condor_lint.report.commands import explanations

    book = BUILT_IN if rule_id in BUILT_IN.ids else rule_book(settings_at(pool).policy, site_rules or ())
    rules = [book.rule(name) for name in ([rule_id] if rule_id else book.ids)]
    if output_format is PlainFormat.JSON:
        print_document(explanations.document(rules))
    elif rule_id:
        print_lines(explanations.page(rules[0], terminal()))
    else:
        print_lines(explanations.listing(rules, terminal()))

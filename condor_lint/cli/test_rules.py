"""`condor-lint test-rules`."""

from typing import Annotated

import typer

from condor_lint.checks.rule_book import rule_book
from condor_lint.cli.finding_options import RulesOption
from condor_lint.cli.output import print_lines, terminal
from condor_lint.findings import UsageError
from condor_lint.report.terminal import counted
from condor_lint.sources.settings.reading import settings_at


def test_rules(
    pool: Annotated[str, typer.Option(metavar="PATH", help="The repository whose condor-lint.toml names rules.")] = ".",
    rules: RulesOption = None,
    fail_on_untested: Annotated[
        bool, typer.Option("--fail-on-untested", help="Exit 1 if a rule lacks a bad or a good example.")
    ] = False,
) -> None:
    """Run the examples of the site's own rules."""
    from condor_lint.checks.site.examples import trials

    book = rule_book(settings_at(pool).policy, rules or ())
    if not book.site_rules:
        raise UsageError("no site rules were found; list them under `rules` in condor-lint.toml, or give --rules PATH")
    screen = terminal()
    examples = failed = untested = 0
    for rule in book.site_rules:
        results = list(trials(rule, book))
        verdicts = [("FAILED", f"{each.name}: {each.failure}") for each in results if each.failure]
        examples, failed = examples + len(results), failed + len(verdicts)
        if missing := [kind for kind, given in (("bad", rule.bad), ("good", rule.good)) if not given]:
            untested += 1
            verdicts.append(("untested", f"it has no {' and no '.join(missing)} example"))
        for verdict, text in verdicts or [("ok", counted(len(results), "example"))]:
            print_lines(screen.wrap(f"{rule.id}: {text}", f"{verdict:10}", " " * 12))
    rule_count = counted(len(book.site_rules), "rule")
    print_lines([f"{rule_count}, {untested} untested; {counted(examples, 'example')}, {failed} failed"])
    raise typer.Exit(int(bool(failed or (untested and fail_on_untested))))

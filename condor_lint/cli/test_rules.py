"""`condor-lint test-rules`."""

from typing import Annotated, Optional

import typer

from condor_lint.cli.finding_options import RulesOption
from condor_lint.cli.output import print_lines, terminal
from condor_lint.commands.rules import try_site_rules
from condor_lint.report.terminal import counted


def test_rules(
    path: Annotated[Optional[str], typer.Argument(metavar="PATH", help="The same as --pool.")] = None,
    pool: Annotated[str, typer.Option(metavar="PATH", help="The repository whose condor-lint.toml names rules.")] = ".",
    rules: RulesOption = None,
    fail_on_untested: Annotated[
        bool, typer.Option("--fail-on-untested", help="Exit 1 if a rule lacks a bad or a good example.")
    ] = False,
) -> None:
    """Run the examples of the site's own rules.

    \b
    Examples:
      condor-lint test-rules
      condor-lint test-rules --rules site-rules/ --fail-on-untested
    """
    tests, screen = try_site_rules(path or pool, rules), terminal()
    for rule, trials, missing in tests:
        verdicts = [("FAILED", f"{each.name}: {each.failure}") for each in trials if each.failure]
        verdicts += [("untested", f"it has no {' and no '.join(missing)} example")] if missing else []
        for verdict, text in verdicts or [("ok", counted(len(trials), "example"))]:
            print_lines(screen.wrap(f"{rule.id}: {text}", f"{verdict:10}", " " * 12))
    failures = [bool(trial.failure) for test in tests for trial in test.trials]
    untested = sum(bool(test.missing) for test in tests)
    examples = f"{counted(len(failures), 'example')}, {sum(failures)} failed"
    print_lines([f"{counted(len(tests), 'rule')}, {untested} untested; {examples}"])
    raise typer.Exit(int(any(failures) or (untested > 0 and fail_on_untested)))

"""What `condor-lint check` does once its arguments are read. It needs no typer."""

from __future__ import annotations

from collections.abc import Sequence

from condor_lint.checks.engine.run import check_pool
from condor_lint.checks.rule_book import rule_book
from condor_lint.cli.findings import Format, Reporting, exit_status, report_findings, selection
from condor_lint.cli.output import print_message
from condor_lint.findings import UsageError
from condor_lint.report import text
from condor_lint.sources.request import Request, read_pool, read_site


def run_check(
    request: Request,
    reporting: Reporting,
    *,
    select: Sequence[str] = (),
    ignore: Sequence[str] = (),
    rules: Sequence[str] = (),
    baseline: str | None = None,
    write_baseline: str | None = None,
    no_baseline: bool = False,
    fix: bool = False,
    diff: bool = False,
    unsafe_fixes: bool = False,
) -> int:
    """Returns the exit status."""
    if unsafe_fixes and not (fix or diff):
        raise UsageError("--unsafe-fixes goes with --fix or --diff")
    if diff and (reporting.output_format is not Format.TEXT or reporting.output):
        raise UsageError("--diff prints a patch, so it takes no --format or --output")
    if diff and write_baseline:
        raise UsageError("--diff writes nothing, so it does not go with --write-baseline")
    site = read_site(request)
    book = rule_book(site.pool.policy, rules)
    wanted = selection(select, ignore, book)
    if fix or diff:
        from condor_lint.cli.fixing import repair

        repair(request, lambda each: check_pool(read_pool(each), wanted, book), write=not diff, unsafe=unsafe_fixes)
        site = read_site(request)
    pool = site.pool
    outcome = check_pool(pool, wanted, book)
    if accepted := write_baseline or baseline or (None if no_baseline else site.settings.baseline):
        from condor_lint.cli.baselines import against_baseline

        outcome = against_baseline(outcome, accepted, request, site, wanted, renew=bool(write_baseline))
    if diff:
        print_message(text.summary(outcome, pool))
        return exit_status(outcome, reporting)
    return report_findings(outcome, pool, reporting)

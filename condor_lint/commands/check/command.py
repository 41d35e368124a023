"""`check`: what is wrong in a pool's configuration?"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from condor_lint.checks.engine.run import check_pool
from condor_lint.checks.rule_book import rule_book
from condor_lint.commands.arguments import Texts, selection, texts
from condor_lint.findings import Finding, NotChecked, Outcome, Reason, Severity
from condor_lint.language.records import BUILT_IN
from condor_lint.pool import Pool
from condor_lint.sources.request import Request, read_pool

if TYPE_CHECKING:
    from condor_lint.commands.check.accepting import BaselineUse
    from condor_lint.commands.check.fixes import Repair


@dataclass(frozen=True)
class CheckResult:
    pool: Pool
    outcome: Outcome
    baseline: BaselineUse | None = None
    reasons: tuple[Reason, ...] = ()  # for the layout, by path, if they were asked for

    def with_reasons(self) -> CheckResult:
        return replace(self, reasons=tuple(sorted(dict.fromkeys(self.pool.layout.reasons), key=lambda each: each.path)))

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.outcome.findings

    @property
    def not_checked(self) -> tuple[NotChecked, ...]:
        return self.outcome.not_checked


def check(
    pool: Pool, *, select: Texts = None, ignore: Texts = None, rules: Texts = None, no_baseline: bool = False
) -> CheckResult:
    """Every finding that the site has not silenced by a comment, in condor-lint.toml or in the baseline named there."""
    book = rule_book(pool.policy, texts(rules))
    outcome = check_pool(pool, selection(select, ignore, book), book)
    if pool.policy.baseline and not no_baseline:
        from condor_lint.commands.check import baseline

        outcome, _ = baseline.subtract(outcome, baseline.read(pool.policy.baseline), pool)
    return CheckResult(pool, _as_asked(outcome, select))


def check_site(
    request: Request,
    *,
    select: Texts = None,
    ignore: Texts = None,
    rules: Texts = None,
    baseline: str | None = None,
    write_baseline: str | None = None,
    no_baseline: bool = False,
) -> CheckResult:
    """Reads the pool and checks it. From the paths given, it can also renew a baseline, or tell that it is stale."""
    pool = read_pool(request)
    book = rule_book(pool.policy, texts(rules))
    wanted = selection(select, ignore, book)
    outcome = check_pool(pool, wanted, book)
    if path := write_baseline or baseline or (None if no_baseline else pool.policy.baseline):
        from condor_lint.commands.check.accepting import against_baseline

        outcome, use = against_baseline(outcome, path, request, pool, wanted, renew=bool(write_baseline))
        return CheckResult(pool, _as_asked(outcome, select), use)
    return CheckResult(pool, _as_asked(outcome, select))


def _as_asked(outcome: Outcome, select: Texts) -> Outcome:
    """The risks of HTCondor's own defaults are for `outages` to tell, unless their rule was selected.

    They are dropped after the baseline is applied, or its entries for them would look stale.
    """
    kept = (each for each in outcome.findings if select or not _is_about_defaults_alone(each))
    return replace(outcome, findings=tuple(kept))


def _is_about_defaults_alone(finding: Finding) -> bool:
    if finding.rule == "outage-goal-needs-action":  # the site's goal asks
        return False
    return finding.severity is Severity.NOTE and {place.source for place in finding.locations} == {BUILT_IN.label}


def repair(request: Request, *, select: Texts, ignore: Texts, rules: Texts, unsafe: bool, write: bool) -> Repair:
    from condor_lint.commands.check import fixes

    def examine(edited: Mapping[str, bytes]) -> Outcome:
        pool = read_pool(replace(request, edited=tuple(edited.items())))
        return check(pool, select=select, ignore=ignore, rules=rules, no_baseline=True).outcome

    planned = fixes.plan(examine, unsafe=unsafe)
    if write:
        fixes.write(planned)
    return planned

"""Outages that running jobs survive now, and will not."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial

from condor_lint.advice.changes import OutageChanges, outage_changes
from condor_lint.advice.upgrade.dated import DatedProblem
from condor_lint.advice.upgrade.span import Span, first_release
from condor_lint.catalog import Version
from condor_lint.checks.problems import Problem, at
from condor_lint.durations import spoken
from condor_lint.model.bounds import Scenario
from condor_lint.model.survival import Outage


def shortened_outages(span: Span, changes: OutageChanges) -> Iterator[DatedProblem]:
    """For each scenario, the hosts that end up worst."""
    changes_at = cache(lambda version: outage_changes(span.before, span.at(version)))

    def has_fallen(scenario: Scenario, to: float, version: Version) -> bool:
        return any(new.safe <= to for _, new in _losses(changes_at(version), scenario))

    for scenario in Scenario:
        if not (losses := _losses(changes, scenario)):
            continue
        old, new = min(losses, key=lambda pair: pair[1].safe)
        was = spoken(int(old.safe)) if old.bounds and old.bounds.safe_seconds is not None else "any length"
        yield DatedProblem(
            "shorter-outage-tolerance",
            first_release(span.start, span.target, partial(has_fallen, scenario, new.safe)),
            Problem(
                f"the {scenario.value} that every running job survives falls from {was} to {spoken(int(new.safe))}",
                *(at(limit.setting) for limit in new.limits[:3] if limit.setting),
                remedy=f"`condor-lint advise --survive DURATION --scenario {scenario.value} "
                f"--condor-version {span.target}` finds the smallest change",
                hosts=new.hosts,
            ),
        )


def _losses(changes: OutageChanges, scenario: Scenario) -> list[tuple[Outage, Outage]]:
    return [(old, new) for old, new in changes.pairs if new.scenario is scenario and new.bounds and new.safe < old.safe]

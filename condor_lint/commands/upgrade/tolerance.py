"""Outages that running jobs survive now, and will not."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial

from condor_lint.catalog import Version
from condor_lint.checks.problems import Problem, at
from condor_lint.commands.diff.changes import OutageChanges, outage_changes
from condor_lint.commands.upgrade.dated import DatedProblem
from condor_lint.commands.upgrade.span import Span, first_release
from condor_lint.durations import spoken
from condor_lint.findings import Severity
from condor_lint.model.bounds import Scenario
from condor_lint.model.outage.survival import Outage

_NOTABLE_FALL = 0.8


def shortened_outages(span: Span, changes: OutageChanges) -> Iterator[DatedProblem]:
    """For each scenario, the hosts that end up worst."""
    changes_at = cache(lambda version: outage_changes(span.before, span.at(version)))

    def has_fallen(scenario: Scenario, to: float, version: Version) -> bool:
        return any(new.safe <= to for _, new in _losses(changes_at(version), scenario))

    for scenario in Scenario:
        if not (losses := _losses(changes, scenario)):
            yield from _less_luck(span, changes, scenario, changes_at)
            continue
        old, new = min(losses, key=lambda pair: pair[1].safe)
        was = spoken(int(old.safe)) if old.bounds and old.bounds.safe_seconds is not None else "any length"
        yield DatedProblem(
            "shorter-outage-tolerance",
            first_release(span.start, span.target, partial(has_fallen, scenario, new.safe)),
            Problem(
                f"the {scenario.value} that every running job survives falls from {was} to {spoken(int(new.safe))}",
                *(at(limit.setting) for limit in new.limits[:3] if limit.setting),
                remedy=_remedy(span, scenario),
                hosts=new.hosts,
            ),
        )


def _less_luck(
    span: Span, changes: OutageChanges, scenario: Scenario, changes_at: Callable[[Version], OutageChanges]
) -> Iterator[DatedProblem]:
    """A short lease may have no safe time to lose, and yet have been getting by: 9.10.0 ends that."""

    def falls(changes: OutageChanges) -> list[tuple[int, int, Outage]]:
        return [
            (old.bounds.lost_seconds, new.bounds.lost_seconds, new)
            for old, new in changes.pairs
            if new.scenario is scenario and old.bounds and new.bounds
            if old.bounds.lost_seconds and new.bounds.lost_seconds
            if new.bounds.lost_seconds < old.bounds.lost_seconds * _NOTABLE_FALL
            if any(limit.setting and limit.setting.from_site for limit in new.limits)
        ]

    for was, now, outage in sorted(falls(changes), key=lambda fall: fall[1])[:1]:
        yield DatedProblem(
            "shorter-outage-tolerance",
            first_release(span.start, span.target, lambda version: bool(falls(changes_at(version)))),
            Problem(
                f"no job survives a {scenario.value} of {spoken(now)}, where a lucky one lasted up to {spoken(was)}",
                *(at(limit.setting) for limit in outage.limits[:3] if limit.setting),
                remedy=_remedy(span, scenario),
                severity=Severity.NOTE,
                hosts=outage.hosts,
            ),
        )


def _remedy(span: Span, scenario: Scenario) -> str:
    options = f"--scenario {scenario.value} --condor-version {span.target}"
    return f"`condor-lint advise --survive DURATION {options}` finds the smallest change"


def _losses(changes: OutageChanges, scenario: Scenario) -> list[tuple[Outage, Outage]]:
    return [(old, new) for old, new in changes.pairs if new.scenario is scenario and new.bounds and new.safe < old.safe]

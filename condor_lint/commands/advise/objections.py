"""What `check` would newly say of a pool once it is changed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from condor_lint.checks.engine.run import check_pool
from condor_lint.commands.advise.answer import WHAT_IF, Change, applied
from condor_lint.findings import Finding, Severity
from condor_lint.model.outage.survival import Outage
from condor_lint.pool import Extent, Pool, Role

_GOAL_RULES = "outage-goal-"  # the figures before and after say it better


class Objections:
    """Checks one host of each class, so that a large pool is answered as quickly as a small one."""

    def __init__(self, pool: Pool, table: Sequence[Outage]) -> None:
        chosen = {host for outage in table for host in (outage.submit[0].host, outage.execute[0].host)}
        chosen.update(pool.of(Role.CENTRAL))
        # `check` passes over a stand-in, which is about to get lines of its own.
        hosts = tuple(
            replace(host, extent=Extent.SITE_FILES) if host.extent is Extent.DEFAULTS else host
            for host in pool.hosts
            if host in chosen
        )
        self._sample = replace(pool, hosts=hosts)

    @cached_property
    def _before(self) -> tuple[Finding, ...]:
        return _findings(self._sample)

    def to(self, changes: Sequence[Change], least: Severity = Severity.WARNING) -> tuple[Finding, ...]:
        """The findings that the changes bring or make graver. One that only quotes other numbers is not new."""
        after = [each for each in _findings(applied(self._sample, changes)) if each.severity.rank >= least.rank]
        return tuple(new for new in after if not any(_covers(old, new) for old in self._before))


def _findings(pool: Pool) -> tuple[Finding, ...]:
    return check_pool(pool, lambda rule_id: not rule_id.startswith(_GOAL_RULES), follow_ups=False).findings


def _covers(old: Finding, new: Finding) -> bool:
    if new.severity is Severity.ERROR and new.locations and new.locations[0].source == WHAT_IF:
        return False
    ours = {place.knob for place in new.locations if place.source == WHAT_IF}
    same_subject = not ours or not set(old.knobs).isdisjoint(new.knobs)
    return old.rule == new.rule and old.severity.rank >= new.severity.rank and same_subject


def spoken_finding(finding: Finding) -> str:
    return f"`check` would report {finding.severity.value}[{finding.rule}]: {finding.message}."

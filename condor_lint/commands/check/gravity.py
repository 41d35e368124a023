"""How bad a finding is, beyond its severity: the times that it is about, and the hosts that it reaches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from condor_lint.commands.outages.evictions import eviction_classes
from condor_lint.findings import Finding, Severity
from condor_lint.model.outage.survival import outages
from condor_lint.pool import Pool
from condor_lint.sources.roleless import for_figures

_GOAL_RULES = ("outage-goal-missed", "run-time-goal-missed")


class Gravity:
    """The model is asked only when a finding needs it."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self.hosts = frozenset(host.name for host in pool.seen)

    def reach(self, findings: Sequence[Finding]) -> frozenset[str]:
        """The hosts on which these are an error or a warning."""
        return frozenset(host for each in findings if each.severity is not Severity.NOTE for host in each.hosts)

    def times(self, findings: Sequence[Finding], *, limiting: bool) -> dict[str, int]:
        """By name, the shortest of each time on their hosts; with `limiting`, only those that their knobs decide."""
        findings = [each for each in findings if each.mode or each.rule in _GOAL_RULES]
        knobs = {knob for each in findings for knob in each.knobs}
        hosts = {host for each in findings for host in each.hosts}
        shortest: dict[str, int] = {}
        for name, seconds, limited_by, sides in self._figures if findings else ():
            concerned = [side for side in sides if not side.isdisjoint(hosts)]
            # A finding that names both ends is about their pair, and not about another host at one of the ends.
            applies = bool(concerned) and (len(concerned) == len(sides) or any(hosts <= side for side in concerned))
            if seconds is not None and (applies or not hosts) and not (limiting and knobs.isdisjoint(limited_by)):
                shortest[name] = min(seconds, shortest.get(name, seconds))
        return shortest

    def best_times(self, finding: Finding) -> dict[str, int]:
        """What a goal is held against, by scenario or by cause of eviction: for an outage, the attended figure."""
        named = ((name.rpartition(" "), seconds) for name, seconds in self.times([finding], limiting=False).items())
        return {subject: seconds for (subject, _, kind), seconds in named if kind in ("attended", "undisturbed")}

    @cached_property
    def _figures(self) -> list[tuple[str, int | None, Sequence[str], list[set[str]]]]:
        return list(_figures(for_figures(self._pool), self.hosts))


def _figures(pool: Pool, seen: frozenset[str]) -> Iterator[tuple[str, int | None, Sequence[str], list[set[str]]]]:
    """Each time by its name, with the knobs that decide it and the hosts at each end that was read."""
    for outage in outages(pool):
        if bounds := outage.bounds:
            ends = ({side.host.name for side in end} & seen for end in (outage.submit, outage.execute))
            sides = [end for end in ends if end]
            yield f"{outage.scenario.value} safe", bounds.safe_seconds, bounds.limited_by, sides
            # Without an action that helps it is the safe figure, which is not recorded a second time.
            deciding = bounds.best.limited_by if bounds.attended else ()
            yield f"{outage.scenario.value} attended", bounds.best.safe_seconds, deciding, sides
            yield f"{outage.scenario.value} lost", bounds.lost_seconds, bounds.limited_by, sides
    for each in eviction_classes(pool):
        sides = [{host.name for host in each.hosts}]
        for eviction in each.evictions:
            if eviction.enabled is not False and eviction.status != "unknown":
                knobs = [setting.name for setting in eviction.limited_by]
                yield f"{eviction.trigger.value} undisturbed", eviction.assured_seconds, knobs, sides

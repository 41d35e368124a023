"""How a change moves the time for which a job runs undisturbed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from condor_lint.commands.outages.evictions import eviction_classes
from condor_lint.model.bounds import NEVER, or_never
from condor_lint.model.eviction.grace import Trigger
from condor_lint.pool import Pool
from condor_lint.sources.roleless import for_figures


@dataclass(frozen=True)
class EvictionChange:
    """Seconds from a job's start to its first signal. NEVER if it is left to end, or the eviction cannot happen."""

    triggers: tuple[Trigger, ...]
    before: float
    after: float
    hosts: tuple[str, ...]

    @property
    def is_loss(self) -> bool:
        return self.after < self.before


def eviction_changes(before: Pool, after: Pool, renamed: Mapping[str, str]) -> tuple[EvictionChange, ...]:
    """For the execute hosts that both pools have, the greatest loss first."""
    earlier = {(renamed.get(host, host), trigger): seconds for host, trigger, seconds in _undisturbed(before)}
    hosts: dict[tuple[Trigger, float, float], list[str]] = {}
    for host, trigger, seconds in _undisturbed(after):
        if (was := earlier.get((host, trigger), seconds)) != seconds:
            hosts.setdefault((trigger, was, seconds), []).append(host)
    triggers: dict[tuple[float, float, tuple[str, ...]], list[Trigger]] = {}
    for (trigger, was, seconds), names in hosts.items():
        triggers.setdefault((was, seconds, tuple(names)), []).append(trigger)
    changes = (EvictionChange(tuple(each), *key) for key, each in triggers.items())
    return tuple(sorted(changes, key=lambda change: change.after - change.before))


def _undisturbed(pool: Pool) -> Iterator[tuple[str, Trigger, float]]:
    for each in eviction_classes(for_figures(pool)) if pool.hosts else ():
        for eviction in each.evictions:
            if eviction.enabled is False or eviction.status != "unknown":
                seconds = NEVER if eviction.enabled is False else or_never(eviction.assured_seconds)
                yield from ((host.name, eviction.trigger, seconds) for host in each.hosts)

"""How long a job runs undisturbed, for each class of execute hosts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from condor_lint.model.classes.grouping import grouped
from condor_lint.model.eviction.readings import Eviction, undisturbed
from condor_lint.model.outage.survival import load_failure
from condor_lint.pool import Host, Pool, Role
from condor_lint.pool.readers import listed


@dataclass(frozen=True)
class EvictionClass:
    hosts: tuple[Host, ...]
    evictions: tuple[Eviction, ...]  # those of the first host; the others have the same figures


@lru_cache(maxsize=4)  # a what-if compares each of its trials with the same pool
def eviction_classes(pool: Pool) -> tuple[EvictionClass, ...]:
    return tuple(found for group in pool.groups() for found in _classes(group))


def _classes(group: Pool) -> Iterator[EvictionClass]:
    centrals = group.of(Role.CENTRAL)
    negotiator = next((host for host in centrals if "NEGOTIATOR" in listed(host, "DAEMON_LIST")), centrals[0])
    found = {
        host: _evictions(host, None if load_failure(negotiator) else negotiator) for host in group.of(Role.EXECUTE)
    }
    classes = grouped(found, lambda host: tuple(replace(each, limited_by=(), switches=()) for each in found[host]))
    return (EvictionClass(tuple(hosts), found[hosts[0]]) for hosts in classes)


def _evictions(host: Host, negotiator: Host | None) -> tuple[Eviction, ...]:
    evictions = undisturbed(host, negotiator)
    if failure := load_failure(host):
        return tuple(
            Eviction(each.trigger, "unknown", str(failure), None, None, None, None, None, None) for each in evictions
        )
    return evictions

"""How long a job runs undisturbed, for each class of execute hosts."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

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
    classes: dict[Hashable, tuple[list[Host], tuple[Eviction, ...]]] = {}
    for host in group.of(Role.EXECUTE):
        evictions = undisturbed(host, None if load_failure(negotiator) else negotiator)
        if failure := load_failure(host):
            evictions = tuple(
                Eviction(each.trigger, "unknown", str(failure), None, None, None, None, None, None)
                for each in evictions
            )
        figures = tuple(replace(each, limited_by=(), switches=()) for each in evictions)
        classes.setdefault(figures, ([], evictions))[0].append(host)
    return (EvictionClass(tuple(hosts), evictions) for hosts, evictions in classes.values())

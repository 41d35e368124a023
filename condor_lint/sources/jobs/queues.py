"""From a queue to the kinds of job in it, each of which the model judges by its own lease."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from condor_lint.findings import NotChecked
from condor_lint.language.records import Assignment, Origin
from condor_lint.pool import JobKind
from condor_lint.pool.workload import NO_LEASE, Job, Need, Workload
from condor_lint.sources.contribution import Contribution

_MOST_KINDS = 20
_WITH_SHADOW = {"5": "vanilla", "10": "java", "11": "parallel", "13": "vm"}  # condor_universe.h
_VANILLA = 5


@dataclass(frozen=True)
class Queued:
    """The running and idle jobs of a schedd that agree in universe and lease, both as ClassAd text."""

    universe: str | None
    lease: str | None
    count: int


def kinds_in(queues: Mapping[str, Sequence[Queued]], total: int | None = None) -> Contribution:
    """Each queue stands under the name of its host, with its commonest kind first."""
    jobs: list[JobKind] = []
    not_checked, counted = [], 0
    for host, whole in queues.items():
        queue = [kind for kind in whole if kind.universe in _WITH_SHADOW]
        jobs += (_kind(host, kind) for kind in queue[:_MOST_KINDS])
        counted += sum(kind.count for kind in queue)
        if rest := queue[_MOST_KINDS:]:
            what = f"the leases of {sum(kind.count for kind in rest)} jobs at {host}"
            not_checked.append(NotChecked(what, f"only a queue's {_MOST_KINDS} most common leases are checked"))
    said = f"Running and idle jobs, {total or counted} in all, are checked with the leases that they have in the queue."
    return Contribution(jobs=tuple(jobs), assumptions=(said,) if counted else (), not_checked=tuple(not_checked))


def saved_kinds(workload: Workload, submit_hosts: Sequence[str]) -> Contribution:
    """A job whose schedd is none of the hosts, by name, is taken to be queued at each."""
    queued = [job for job in (*workload.running, *workload.idle) if str(job.universe or _VANILLA) in _WITH_SHADOW]
    known = [job for job in queued if job.lease is not None]
    queues = {
        host: _queue(job for job in known if job.schedd == host or job.schedd not in submit_hosts)
        for host in submit_hosts
    }
    found = kinds_in(queues, len(known))
    if unknown := len(queued) - len(known):
        found += Contribution(not_checked=(NotChecked(f"the leases of {unknown} queued jobs", Need.LEASE.lacking),))
    return found


def _queue(jobs: Iterable[Job]) -> list[Queued]:
    kinds = Counter((job.universe or _VANILLA, job.lease) for job in jobs)
    return [
        Queued(str(universe), None if lease == NO_LEASE else str(lease), count)
        for (universe, lease), count in kinds.most_common()
    ]


def _kind(host: str, queued: Queued) -> JobKind:
    number = queued.universe or ""
    jobs = f"{queued.count} {_WITH_SHADOW[number]} job{'' if queued.count == 1 else 's'}"
    origin = Origin(label=f"{jobs} at {host} with " + (f"lease {queued.lease}" if queued.lease else "no lease"))
    universe = Assignment("UNIVERSE", "JobUniverse", number, number, origin)
    lease = queued.lease
    attribute = Assignment("MY.JOBLEASEDURATION", "JobLeaseDuration", lease, lease, origin) if lease else None
    return JobKind(origin, universe, lease_attribute=attribute, queued_at=host)

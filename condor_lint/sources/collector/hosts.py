"""From what the daemons said to hosts and kinds of job."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from condor_lint.findings import NotChecked
from condor_lint.language.records import Assignment, Origin
from condor_lint.pool import Host, JobKind, Role, Source
from condor_lint.sources.collector.query import Query
from condor_lint.sources.collector.visits import Queued, Visit, tour_of
from condor_lint.sources.contribution import Contribution
from condor_lint.sources.dumps.hosts import host_of
from condor_lint.sources.settings.options import Stated
from condor_lint.sources.settings.stated import Statements

_MOST_KINDS = 20
_WITH_SHADOW = {"5": "vanilla", "10": "java", "11": "parallel", "13": "vm"}  # condor_universe.h


def observe(query: Query, statements: Statements) -> Contribution:
    tour = tour_of(query)
    hosts: dict[str, Host] = {}
    jobs: list[JobKind] = []
    not_checked = list(tour.not_checked)
    for visit in tour.visits:
        first = visit.daemons[0]
        names = (first.machine, first.name, f"{first.machine} {first.address}")
        name = next((name for name in names if name not in hosts), names[-1])
        hosts[name] = _host(name, visit, statements)
        queue = [kind for kind in visit.queue if kind.universe in _WITH_SHADOW]
        jobs += (_kind(name, kind) for kind in queue[:_MOST_KINDS])
        if rest := queue[_MOST_KINDS:]:
            what = f"the leases of {sum(kind.count for kind in rest)} jobs at {name}"
            not_checked.append(NotChecked(what, f"only a queue's {_MOST_KINDS} most common leases are checked"))
    read = {role for host in hosts.values() for role in host.roles}
    unread = tuple({Role.CENTRAL, *(ad.role for ad in tour.ads if ad.role)} - read)
    if Role.CENTRAL in unread and not any(ad.role is Role.CENTRAL for ad in tour.ads):
        not_checked.append(NotChecked(f"the collector {query.collector}", "it has no ad of its own"))
    assumptions = (*tour.assumptions, *_queues(tour.visits))
    return Contribution(
        tuple(hosts.values()), tuple(jobs), assumptions, tuple(not_checked), stranded=tour.stranded, unread=unread
    )


def _host(name: str, visit: Visit, statements: Statements) -> Host:
    """A daemon knows its version and its facts better than any statement, but cannot tell its kernel's settings."""
    roles = frozenset(ad.role for ad in visit.daemons if ad.role)
    stated = statements.about(name, roles)
    own = Stated(None if visit.views[0].version else stated.version, sysctl=stated.sysctl)
    return replace(host_of(name, visit.views, Source.LIVE, own), roles=roles)


def _kind(host: str, queued: Queued) -> JobKind:
    number = queued.universe or ""
    jobs = f"{queued.count} {_WITH_SHADOW[number]} job{'' if queued.count == 1 else 's'}"
    origin = Origin(label=f"{jobs} at {host} with " + (f"lease {queued.lease}" if queued.lease else "no lease"))
    universe = Assignment("UNIVERSE", "JobUniverse", number, number, origin)
    lease = queued.lease
    attribute = Assignment("MY.JOBLEASEDURATION", "JobLeaseDuration", lease, lease, origin) if lease else None
    return JobKind(origin, universe, lease_attribute=attribute, queued_at=host)


def _queues(visits: tuple[Visit, ...]) -> Iterator[str]:
    if count := sum(kind.count for visit in visits for kind in visit.queue if kind.universe in _WITH_SHADOW):
        yield f"Running and idle jobs, {count} in all, are checked with the leases that they have in the queue."

"""From what the daemons said to hosts and kinds of job."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from condor_lint.findings import NotChecked
from condor_lint.pool import Host, Role, Source, Workload
from condor_lint.sources.collector.query import Query
from condor_lint.sources.collector.visits import Visit, tour_of
from condor_lint.sources.contribution import Contribution
from condor_lint.sources.dumps.hosts import host_of
from condor_lint.sources.jobs.ads import Gatherer, NoJobList
from condor_lint.sources.jobs.queues import Queued, kinds_in
from condor_lint.sources.settings.options import Stated
from condor_lint.sources.settings.stated import Statements


def observe(query: Query, statements: Statements) -> Contribution:
    tour = tour_of(query)
    hosts: dict[str, Host] = {}
    queues: dict[str, list[Queued]] = {}
    not_checked = list(tour.not_checked)
    for visit in tour.visits:
        first = visit.daemons[0]
        names = (first.machine, first.name, f"{first.machine} {first.address}")
        name = next((name for name in names if name not in hosts), names[-1])
        hosts[name] = _host(name, visit, statements)
        queues[name] = visit.queue
    read = {role for host in hosts.values() for role in host.roles}
    unread = tuple({Role.CENTRAL, *(ad.role for ad in tour.ads if ad.role)} - read)
    if Role.CENTRAL in unread and not any(ad.role is Role.CENTRAL for ad in tour.ads):
        not_checked.append(NotChecked(f"the collector {query.collector}", "it has no ad of its own"))
    assumptions = (*tour.assumptions, *(text for visit in tour.visits for text in visit.assumptions))
    return Contribution(
        tuple(hosts.values()),
        assumptions=assumptions,
        not_checked=tuple(not_checked),
        stranded=tour.stranded,
        unread=unread,
        workloads=_workload(tour.visits),
    ) + kinds_in(queues)


def _host(name: str, visit: Visit, statements: Statements) -> Host:
    """A daemon knows its version and its facts better than any statement, but cannot tell its kernel's settings."""
    roles = frozenset(ad.role for ad in visit.daemons if ad.role)
    stated = statements.about(name, roles)
    own = Stated(None if visit.views[0].version else stated.version, sysctl=stated.sysctl)
    return replace(host_of(name, visit.views, Source.LIVE, own), roles=roles)


def _workload(visits: tuple[Visit, ...]) -> tuple[Workload, ...]:
    lists = [ads for visit in visits for ads in visit.job_lists]
    gatherer = Gatherer()
    for ads in lists:
        with suppress(NoJobList):  # an ad without even a ClusterId, from a damaged history
            gatherer.add(ads)
    return (gatherer.workload(),) if lists else ()

"""The one place where what the sources found becomes a pool."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from condor_lint.catalog import DEFAULT_VERSION, Version
from condor_lint.pool import Extent, Goals, Host, Pool, Role, Source, stock_host
from condor_lint.sources.assumptions import assumptions_about
from condor_lint.sources.contribution import Contribution
from condor_lint.sources.jobs.queues import saved_kinds
from condor_lint.sources.roleless import with_roleless_placed
from condor_lint.sources.settings.options import WhatIf
from condor_lint.sources.settings.stated import Statements


def assemble(found: Contribution, statements: Statements, what_ifs: Sequence[WhatIf]) -> Pool:
    """Adds stand-ins for the absent roles, the site's goals and the what-ifs, and places a file that has no role."""
    defaults = list(_stand_ins(found.hosts, statements))
    hosts = (*found.hosts, *(host for host in defaults if host.roles.isdisjoint(found.unread)))
    unread = (replace(host, unread=True) for host in defaults if not host.roles.isdisjoint(found.unread))
    only_submit_files = found.side_files and not found.hosts  # there is no host on which to judge a goal
    pool = Pool(
        (*hosts, *unread),
        (*assumptions_about(hosts), *found.assumptions),
        found.not_checked,
        Goals() if only_submit_files else statements.settings.goals,
        found.jobs,
        statements.settings.policy,
        found.side_files,
        found.drift,
        found.stranded,
        layout=found.layout,
        workload=next(iter(found.workloads), None),
    )
    for what_if in what_ifs:
        pool = pool.with_lines(what_if.role, what_if.line, "--set")
    return _with_saved_queue(with_roleless_placed(pool))


def _with_saved_queue(pool: Pool) -> Pool:
    """The leases in `--jobs` are judged as those that `--collector` finds, unless it found some."""
    if not pool.workload or any(kind.queued_at for kind in pool.jobs):
        return pool
    saved = saved_kinds(pool.workload, [host.name for host in pool.of(Role.SUBMIT)])
    return replace(
        pool,
        jobs=pool.jobs + saved.jobs,
        assumptions=pool.assumptions + saved.assumptions,
        not_checked=pool.not_checked + saved.not_checked,
    )


def _stand_ins(hosts: Sequence[Host], statements: Statements) -> Iterator[Host]:
    """A host at HTCondor's defaults for each role that a group lacks."""
    present: dict[str, set[Role]] = {} if hosts else {"": set()}
    for host in hosts:
        present.setdefault(host.group, set()).update(() if host.extent is Extent.FRAGMENT else host.roles)
    for group, roles in present.items():
        for role in Role:
            if role not in roles:
                stated = statements.about(role.value, frozenset({role}))
                version = stated.version or _reported_version(hosts, group)
                host = stock_host(role, version or DEFAULT_VERSION, version_assumed=version is None, group=group)
                yield replace(host, recipe=replace(host.recipe, facts=stated.facts), sysctl=stated.sysctl)


def _reported_version(hosts: Sequence[Host], group: str) -> Version | None:
    """The oldest that HTCondor itself gave: a better guide to the rest of a pool than the newest release is."""
    reported = (host for host in hosts if host.source is not Source.FILES and not host.version_assumed)
    return min((host.version for host in reported if host.group == group), default=None)

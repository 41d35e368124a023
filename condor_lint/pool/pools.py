"""A pool: its hosts, its jobs, and what was assumed or could not be read."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from condor_lint.catalog import Version
from condor_lint.findings import Layout, NotChecked
from condor_lint.pool.hosts import Extent, Host
from condor_lint.pool.observations import Ad, Drift
from condor_lint.pool.policy import Goals, RulePolicy
from condor_lint.pool.roles import Role
from condor_lint.pool.workload import JobKind, Workload


@dataclass(frozen=True, eq=False)
class Pool:
    """`hosts` holds the fragments too, and in each group a stand-in for every role that is absent."""

    hosts: tuple[Host, ...]
    assumptions: tuple[str, ...] = ()
    not_checked: tuple[NotChecked, ...] = ()
    goals: Goals = field(default_factory=Goals)
    jobs: tuple[JobKind, ...] = ()
    policy: RulePolicy = field(default_factory=RulePolicy)
    side_files: tuple[tuple[str, bytes], ...] = ()  # the unit, sysctl and submit files that were read: path and content
    drift: tuple[Drift, ...] = ()
    stranded: tuple[Ad, ...] = ()  # the running daemons that advertise a loopback address
    layout: Layout = field(default_factory=Layout)
    workload: Workload | None = None

    @cached_property
    def seen(self) -> tuple[Host, ...]:
        """The hosts and fragments that were read, without the stand-ins."""
        return tuple(host for host in self.hosts if host.extent is not Extent.DEFAULTS)

    @cached_property
    def versions(self) -> tuple[Version, ...]:
        """The distinct versions, oldest first."""
        return tuple(sorted({host.version for host in self.seen or self.hosts}))

    def of(self, role: Role) -> tuple[Host, ...]:
        """The hosts of a role, or its stand-in. Never a fragment: it cannot speak for a host."""
        return tuple(host for host in self.hosts if role in host.roles and host.extent is not Extent.FRAGMENT)

    def groups(self) -> Iterator[Pool]:
        """Each group as a pool of its own."""
        members: dict[str, list[Host]] = {}
        for host in self.hosts:
            members.setdefault(host.group, []).append(host)
        for hosts in members.values():
            yield replace(self, hosts=tuple(hosts))

    def with_lines(self, role: Role, text: str, label: str) -> Pool:
        """The same pool with a what-if appended on every host of a role."""
        hosts = tuple(host.with_lines(text, label) if role in host.roles else host for host in self.hosts)
        return replace(self, hosts=hosts)

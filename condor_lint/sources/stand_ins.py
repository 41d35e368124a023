"""Hosts at HTCondor's defaults, for the roles that a pool lacks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from condor_lint.catalog import DEFAULT_VERSION, Version
from condor_lint.pool import Extent, Host, Role, Source, stock_host
from condor_lint.sources.settings.stated import Statements


def stand_ins(hosts: Sequence[Host], statements: Statements) -> Iterator[Host]:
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

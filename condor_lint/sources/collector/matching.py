"""Which host of the repository a running host should be."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from condor_lint.pool import Extent, Host, Source
from condor_lint.pool.roles import running_roles
from condor_lint.sources.collector.differences import Comparison, compare


class Unmatched(Exception):
    """The message says why."""


def match(running: Host, filed: Sequence[Host], others: Sequence[Host]) -> tuple[Host, Comparison]:
    """By name, else by role. Among several of a role, the closest, and only if none of them explains a difference."""
    if running.master.configuration.problems:
        raise Unmatched("its configuration does not load")
    candidates = [host for host in filed if is_named_for(host, running)] or _of_role(running, filed, others)
    if not candidates:
        raise Unmatched("no host in the files has its name or its roles")
    compared = []
    for host in candidates:
        compared.append((host, compare(host, running)))
        if not compared[-1][1].drifted:
            return compared[-1]
    host, closest = min(compared, key=lambda pair: len(pair[1].drifted))
    everywhere = closest.drifted.intersection(*(comparison.drifted for _, comparison in compared))
    if not everywhere:
        raise Unmatched(
            f"each of its values fits one of {len(candidates)} hosts in the files, and none fits all; "
            "name its host in condor-lint.toml"
        )
    doubtful = tuple((name, "the host's files cannot be told by name") for name in sorted(closest.drifted - everywhere))
    return host, replace(closest, unknown=closest.unknown + doubtful)


def is_named_for(host: Host, running: Host) -> bool:
    if host.roles and running.roles and host.roles.isdisjoint(running.roles):
        return False
    machine = (_machine(running) or running.name).lower()
    names = {machine, machine.partition(".")[0], running.name.lower()}
    if stated := _machine(host):
        return stated.lower() in names
    parts = re.split(r"[/,]", host.name.lower())
    return not names.isdisjoint((*parts, *(re.sub(r"\.(conf|config|local)$", "", part) for part in parts)))


def _machine(host: Host) -> str | None:
    return dict(host.recipe.facts.detected).get("FULL_HOSTNAME")


def _of_role(running: Host, filed: Sequence[Host], others: Sequence[Host]) -> list[Host]:
    """A host of the files that is named for one machine describes no other. One without a role may describe any."""
    roles = running.roles | running_roles(running.master.configuration)
    hosts = [host for host in filed if host.source is Source.FILES]
    hosts = [host for host in hosts if host.extent is not Extent.FRAGMENT or len(hosts) == 1]
    for fitting in (
        [host for host in hosts if host.roles == roles],
        [host for host in hosts if roles and host.roles > roles],
        [host for host in hosts if not host.roles or (host.extent is Extent.FRAGMENT and host.roles & roles)],
    ):
        if free := [host for host in fitting if not any(is_named_for(host, other) for other in others)]:
            return free
    return []

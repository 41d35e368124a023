"""Hosts of one pool whose versions HTCondor does not promise to work together."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.catalog.versions import major_versions_apart
from condor_lint.checks.context import Run
from condor_lint.checks.problems import Problem
from condor_lint.checks.registry import check_whole_pool
from condor_lint.model.outage.matching import never_match
from condor_lint.pool import Host, Role
from condor_lint.wording import listed


@check_whole_pool("distant-versions")
def distant_versions(run: Run) -> Iterator[Problem]:
    for group in run.pool.groups():
        hosts = [host for host in group.seen if host.roles and not host.version_assumed]
        if not hosts:
            continue
        newest = max(host.version for host in hosts)
        old = [host for host in hosts if major_versions_apart(host.version, newest) > 1]
        if old:
            new = [host for host in hosts if host.version == newest]
            submits = (host.version for host in old if Role.SUBMIT in host.roles)
            stalls = (
                never_match(version, newest) for version in submits if any(Role.EXECUTE in host.roles for host in new)
            )
            known = next(filter(None, stalls), None)
            yield Problem(
                f"{_described(old)} may not work with {_described(new)}: "
                "HTCondor promises that only between adjacent major versions",
                detail=f"Here {known}." if known else "",
                remedy="upgrade every host to one major version before any host goes on to the next",
                hosts=[*old, *new],
            )


def _described(hosts: list[Host]) -> str:
    roles = sorted({role.value for host in hosts for role in host.roles})
    return f"{listed(roles)} hosts at {listed(map(str, sorted({host.version for host in hosts})))}"

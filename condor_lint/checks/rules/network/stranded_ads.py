"""What the ads of a running pool show."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.checks.context import Run
from condor_lint.checks.problems import Problem
from condor_lint.checks.registry import check_whole_pool
from condor_lint.findings import Location
from condor_lint.language.recipe import Recipe
from condor_lint.pool import Host, Role


@check_whole_pool("loopback-ad")
def loopback_ad(run: Run) -> Iterator[Problem]:
    for ad in run.pool.stranded:
        if ad.role is None:
            continue
        effect = "jobs are matched to it and cannot start" if ad.role is Role.EXECUTE else "other hosts cannot call it"
        address = ad.address.strip("<>").partition("?")[0]
        yield Problem(
            f"a {ad.subsystem.lower()} advertises a loopback address, so {effect}",
            Location(None, None, ad.role.value, "", f"MyAddress = {address}", "its ad"),
            detail="A daemon that starts before the network takes the loopback address, and keeps it.",
            remedy="restart HTCondor on the host, and name the pool's network, as in NETWORK_INTERFACE = 10.1.*",
            hosts=(Host(ad.machine, frozenset({ad.role}), Recipe((), run.pool.versions[-1])),),
        )

"""A long graceful shutdown that no retirement makes use of (Resource.cpp: evalRetirementRemaining)."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.checks.context import Run
from condor_lint.checks.lines import by_site, unseen
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import check_whole_pool
from condor_lint.checks.rules.eviction.remedies import raise_retirement
from condor_lint.durations import spoken
from condor_lint.model.eviction import policy
from condor_lint.model.eviction.grace import DEFAULT_GRACEFUL_TIMEOUT, VACATE_TIME_SINCE
from condor_lint.model.eviction.readings import graceful_timeout
from condor_lint.pool import Host, Role


@check_whole_pool("graceful-timeout-without-retirement")
def graceful_timeout_without_retirement(run: Run) -> Iterator[Problem]:
    for line, hosts in run.loaders.items():
        # A line that other hosts read too may be there for them.
        if line.name.endswith("SHUTDOWN_GRACEFUL_TIMEOUT") and by_site(line) and all(map(_evicts_at_once, hosts)):
            timeout = graceful_timeout(hosts[0])
            if timeout.assignment == line and timeout.value >= 2 * DEFAULT_GRACEFUL_TIMEOUT:
                yield Problem(
                    f"a graceful shutdown evicts jobs at once, although it may take {spoken(timeout.value)}: "
                    "the timeout only limits the wait, and jobs have no retirement time",
                    at(timeout),
                    remedy=f"to let jobs finish: {raise_retirement(hosts[0], timeout.value)}",
                    hosts=hosts,
                )


def _evicts_at_once(host: Host) -> bool:
    if host.roles != {Role.EXECUTE} or host.version < VACATE_TIME_SINCE or unseen(host, ""):
        return False
    retirement, vacate = (
        policy.policy_seconds(host, name) for name in ("MAXJOBRETIREMENTTIME", "MACHINEMAXVACATETIME")
    )
    return not (retirement.doubt or vacate.doubt) and retirement.high == 0 and vacate.high < DEFAULT_GRACEFUL_TIMEOUT

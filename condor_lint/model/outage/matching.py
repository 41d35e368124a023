"""Versions so far apart that no job starts, and so none runs through an outage."""

from __future__ import annotations

from condor_lint.catalog import Version
from condor_lint.model.outage.broker import RELAY_SINCE, execute_needs_broker, submit_needs_broker
from condor_lint.model.outage.timers import CentralTimers, ExecuteTimers, SubmitTimers

# From 25.12.2 a slot's WithinResourceLimits holds CATALOG_SPACE (ResAttributes.cpp: withinLimitsExpression), which
# needs the precedence that `?:` has had since 23.10.1. In 8 trials of 25.14.1 under 23.9.6 no job ever matched.
_CATALOG_SPACE_SINCE = Version(25, 12, 0)
_ELVIS_BINDS_TIGHTLY_SINCE = Version(23, 10, 1)


def never_match(submit: Version, execute: Version) -> str | None:
    """Why no job from such a submit host can be expected to start on such an execute host, if that is so."""
    if submit < _ELVIS_BINDS_TIGHTLY_SINCE and execute >= _CATALOG_SPACE_SINCE:
        return (
            f"jobs may never start: HTCondor {submit} misreads the requirements of a {execute} slot, so upgrade the "
            "submit and central hosts first"
        )
    return None


def never_transfer(submit: SubmitTimers, execute: ExecuteTimers, central: CentralTimers | None) -> str | None:
    """Why a job cannot fetch its input through the broker, and so cannot start, if that is so.

    A broker with a relay uses it for any requester behind CCB (ccb_server.cpp: RequestNeedsProxy; 25.13.2). An older
    starter waits in vain for a reversed connection instead (trials of 23.9.6 under 25.14.1).
    """
    broker = central or CentralTimers(submit.version)
    both = submit_needs_broker(submit, execute) and execute_needs_broker(submit, execute)
    if (
        both
        and submit.file_transfer
        and broker.ccb_server_streaming
        and execute.version < RELAY_SINCE <= broker.version
    ):
        return (
            f"jobs that transfer files may never start: both hosts use CCB, and HTCondor {execute.version} cannot use "
            f"the relay of a {broker.version} collector, so set CCB_SERVER_STREAMING = false on the central host"
        )
    return None

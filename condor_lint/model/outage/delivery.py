"""A job that kept running can still lose its result, if the shadow that it started with had to reconnect.

On a disconnect the shadow throws away the key with which the starter would send the output, and never makes another
(remoteresource.cpp: disconnectClaimSock, abortFileTransfer, initFileTransfer; 25.13.2). A new shadow makes a new key.
"""

from __future__ import annotations

from dataclasses import replace

from condor_lint.catalog import Version
from condor_lint.model.bounds import Attended, Bounds, Term, bounds
from condor_lint.model.outage.restart import schedd_restart_safe
from condor_lint.model.outage.timers import ExecuteTimers, SubmitTimers

NOT_DELIVERED = "result-not-delivered"

RESTART_SCHEDD = (
    "as soon as the shadows have reconnected, and before their jobs end, run `condor_restart -daemon schedd` "
    "on the submit host"
)

# The call is in 10.0.4 to 10.0.9, and from 10.5.0 on. It is not in 10.0.3, nor in 10.1.0 to 10.4.3.
_IN_STABLE_SERIES_SINCE = Version(10, 0, 4)
_EVERYWHERE_SINCE = Version(10, 5, 0)

_SCHEDD_RESTART_SECONDS = 10


def discards_transfer_key(version: Version) -> bool:
    return version >= _EVERYWHERE_SINCE or (version[:2] == (10, 0) and version >= _IN_STABLE_SERIES_SINCE)


def reconnect_loses_result(submit: SubmitTimers) -> bool:
    return submit.file_transfer and discards_transfer_key(submit.version)


def delivered(submit: SubmitTimers, execute: ExecuteTimers, running: Term, connected: Term, lost: Term) -> Bounds:
    """The bounds of an outage that the job's shadow lives through.

    Up to `running` every job keeps running, and up to `connected` none has to reconnect.
    """
    if not reconnect_loses_result(submit) or connected.seconds >= running.seconds:
        return bounds(running, lost)
    alone = bounds(replace(connected, mode=connected.mode or NOT_DELIVERED), lost)
    if schedd_restart_safe(submit, execute).seconds < _SCHEDD_RESTART_SECONDS:
        return alone  # the cure could itself lose jobs
    helped = bounds(running, lost)
    return (
        alone
        if helped.safe_seconds == alone.safe_seconds
        else replace(alone, attended=Attended(RESTART_SCHEDD, helped))
    )

"""What an outage leaves of a job's result, with and without a restart of the schedd afterwards."""

from __future__ import annotations

from dataclasses import replace

from condor_lint.model.bounds import Attended, Bounds, Term, bounds
from condor_lint.model.outage.restart import schedd_restart_safe
from condor_lint.model.outage.timers import ExecuteTimers, SubmitTimers
from condor_lint.model.outage.transfer_key import NOT_DELIVERED, reconnect_loses_result

RESTART_SCHEDD = (
    "as soon as the shadows have reconnected, and before their jobs end, run `condor_restart -daemon schedd` "
    "on the submit host"
)

_SCHEDD_RESTART_SECONDS = 10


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

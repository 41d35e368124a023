"""What an outage leaves of a job's result, with and without a restart of the schedd afterwards."""

from __future__ import annotations

from dataclasses import replace

from condor_lint.model.bounds import Attended, Bounds, Term, bounds, remainder, total
from condor_lint.model.outage.claim import alive_interval
from condor_lint.model.outage.detection import latest_detection
from condor_lint.model.outage.restart import START_UP, schedd_restart_safe
from condor_lint.model.outage.throttle import wait_for_shadow, waiting_claim_lease
from condor_lint.model.outage.timers import ExecuteTimers, SubmitTimers
from condor_lint.model.outage.transfer_key import NOT_DELIVERED, reconnect_loses_result

RESTART_SCHEDD = (
    "as soon as the outage is over, and before the jobs end, run `condor_restart -daemon schedd` on the submit host"
)

_SCHEDD_RESTART_SECONDS = 10


def delivered(submit: SubmitTimers, execute: ExecuteTimers, running: Term, connected: Term, lost: Term) -> Bounds:
    """The bounds of an outage that the job's shadow lives through.

    Up to `running` every job keeps running, and up to `connected` none has to reconnect.
    """
    if not reconnect_loses_result(submit) or connected.seconds >= running.seconds:
        return bounds(running, lost)
    alone = bounds(replace(connected, mode=connected.mode or NOT_DELIVERED), lost)
    if not _restart_is_harmless(submit, execute):
        return alone
    if (wait := wait_for_shadow(submit)).seconds:  # a job that has not reconnected yet goes on spending its lease
        running = remainder("safe: the last new shadow comes within the lease", running, wait, mode=running.mode)
    if running.seconds < connected.seconds + 1:
        return alone
    return replace(alone, attended=Attended(RESTART_SCHEDD, bounds(running, lost)))


def _restart_is_harmless(submit: SubmitTimers, execute: ExecuteTimers) -> bool:
    """A shadow that sees the break sets the stamp back to its last contact, until the schedd next renews it.

    remoteresource.cpp: attemptReconnect; 25.13.2.
    """
    stamp = total("", latest_detection(submit, execute), alive_interval(submit), START_UP, wait_for_shadow(submit))
    keeps_claims = stamp.seconds <= waiting_claim_lease(submit).seconds
    return keeps_claims and schedd_restart_safe(submit, execute).seconds >= _SCHEDD_RESTART_SECONDS

"""The price of a lease: how long the jobs of an execute host that has died wait before they run again."""

from __future__ import annotations

from condor_lint.model.bounds import Term, longest, total, whole_seconds
from condor_lint.model.outage.claim import job_lease
from condor_lint.model.outage.detection import detection
from condor_lint.model.outage.partition import reconnects, restarts_lease_clock
from condor_lint.model.outage.timers import ExecuteTimers, SubmitTimers

_NEW_START = Term("shadow fails to reach the dead host, and the job is matched again", 365)
"""The most that was measured, with a free slot at hand: docs/leases.md has the trials."""


def rerun_wait(submit: SubmitTimers, execute: ExecuteTimers) -> Term:
    """From the death of the host until the job runs elsewhere, about."""
    label = "job runs again"
    noticed, lease = detection(submit, execute), job_lease(submit)
    if not reconnects(submit):
        return total(label, noticed, _NEW_START)
    if restarts_lease_clock(submit) and noticed.seconds < lease.seconds:
        return total(label, noticed, lease, _NEW_START)
    return total(label, longest(lease, noticed), _NEW_START)


def rerun_wait_seconds(submit: SubmitTimers, execute: ExecuteTimers) -> int | None:
    """As `rerun_wait`; None if the shadow never notices."""
    return whole_seconds(rerun_wait(submit, execute).seconds)

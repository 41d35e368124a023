"""The submit daemons go away and come back: a restart, a crash or a power loss."""

from __future__ import annotations

from condor_lint.model.bounds import SLACK, Bounds, Term, bounds, remainder, shortest, total
from condor_lint.model.outage.claim import (
    JOB_LEASE_KNOB,
    claim_safe,
    job_lease,
    stamp_age,
    update_age,
    usable_lease,
)
from condor_lint.model.outage.detection import LONGEST_RETRANSMISSION_GAP, longest_block, retransmission_gap
from condor_lint.model.outage.reconnect import pause_after
from condor_lint.model.outage.timers import ExecuteTimers, SubmitTimers

START_UP = Term("schedd starts its shadows", 15)
"""An allowance: an idle lab schedd needs a second or two."""

# The schedd does not sync the stamp (schedd.cpp: sendAlives; 23.9.6), and Linux writes a dirty page after 30 s.
_UNSYNCED = Term("stamp not yet on disk", 30)

_EXPIRED = "job-lease-expired"
_NO_LEASE = Term("no job lease, so no reconnect", 0, knobs=(JOB_LEASE_KNOB,), mode="no-lease")


def restart_safe(submit: SubmitTimers, execute: ExecuteTimers) -> Term:
    """The new schedd drops a job whose stamp is a lease old (qmgmt.cpp: jobLeaseIsValid; 23.9.6).

    The starter's own count starts at its last update, which is never the earlier of the two.
    """
    if usable_lease(submit) is None:
        return _NO_LEASE
    label = "safe: the new schedd finds the lease valid"
    by_stamp = remainder(label, job_lease(submit), stamp_age(submit, execute), START_UP, mode=_EXPIRED)
    return shortest(by_stamp, _claim_safe(submit, execute, packets_lost=False))


def _claim_safe(submit: SubmitTimers, execute: ExecuteTimers, *, packets_lost: bool) -> Term:
    claim = claim_safe(submit, execute, packets_lost=packets_lost)
    return remainder("safe: the new schedd renews the claim in time", claim, START_UP, mode=claim.mode)


def restart_lost(submit: SubmitTimers) -> Term:
    if usable_lease(submit) is None:
        return _NO_LEASE
    return total("lost: the whole lease has passed", job_lease(submit))


def restart(submit: SubmitTimers, execute: ExecuteTimers) -> Bounds:
    return bounds(restart_safe(submit, execute), restart_lost(submit))


def power_loss(submit: SubmitTimers, execute: ExecuteTimers) -> Bounds:
    """As a restart, but the starter is not told.

    While it waits for the answer to an update it accepts no new shadow, until it gives up or a retransmission
    draws a reset from the rebooted host (trials; jic_shadow.cpp: updateShadow; 23.9.6).
    """
    if usable_lease(submit) is None:
        return bounds(_NO_LEASE, _NO_LEASE)
    label = "safe: the new shadow reconnects within the lease"
    spent = (stamp_age(submit, execute), _UNSYNCED, START_UP)
    safe = remainder(label, job_lease(submit), *spent, mode=_EXPIRED)
    pause = Term("pause between reconnect attempts", pause_after(submit, LONGEST_RETRANSMISSION_GAP))
    free_again = total("starter has stopped waiting", update_age(execute), longest_block(execute), pause)
    if free_again.seconds + SLACK > safe.seconds:
        # The shadow makes a last attempt as its lease ends, so a pause costs only the starter's count.
        gap = retransmission_gap(safe.seconds)
        by_shadow = remainder(label, job_lease(submit), *spent, gap, mode=_EXPIRED)
        by_starter = remainder(label, job_lease(submit), update_age(execute), START_UP, gap, pause, mode=_EXPIRED)
        safe = shortest(by_shadow, by_starter)
    return bounds(shortest(safe, _claim_safe(submit, execute, packets_lost=True)), restart_lost(submit))

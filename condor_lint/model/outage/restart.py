"""The submit daemons go away and come back: a restart, a crash or a power loss."""

from __future__ import annotations

from condor_lint.model.bounds import NEVER, SLACK, Bounds, Term, bounds, remainder, shortest, total
from condor_lint.model.outage.broker import (
    alives_need_broker,
    claim_outlasts,
    execute_needs_broker,
    forgotten_by_new_broker,
    registration_after_silence,
    registration_pause,
)
from condor_lint.model.outage.claim import (
    JOB_LEASE_KNOB,
    claim_safe,
    job_lease,
    stamp_age,
    update_age,
    usable_lease,
)
from condor_lint.model.outage.detection import LONGEST_RETRANSMISSION_GAP, longest_block, retransmission_gap
from condor_lint.model.outage.reconnect import pause_after, pause_after_refusals
from condor_lint.model.outage.throttle import DROPPED, wait_for_shadow, waiting_claim_lease
from condor_lint.model.outage.timers import CentralTimers, ExecuteTimers, SubmitTimers

START_UP = Term("schedd starts its shadows", 15)
"""An allowance: an idle lab schedd needs a second or two."""

# The schedd does not sync the stamp (schedd.cpp: sendAlives; 23.9.6), and Linux writes a dirty page after 30 s.
_UNSYNCED = Term("stamp not yet on disk", 30)

_EXPIRED = "job-lease-expired"
_NO_LEASE = Term("no job lease, so no reconnect", 0, knobs=(JOB_LEASE_KNOB,), mode="no-lease")

# A schedd that stops releases such a job's claims (dedicated_scheduler.cpp: shutdown_fast). After a crash the nodes
# but the first refuse the new shadow (pseudo_ops.cpp: pseudo_get_sec_session_info), and even one node is found only if
# the collector has its ad (dedicated_scheduler.cpp: checkReconnectQueue). All 25.13.2, and trials on two releases.
_PARALLEL = Term("nothing can be promised for a parallel job", 0, mode="parallel-node-lost")


def _spent(submit: SubmitTimers, execute: ExecuteTimers, *unsaved: Term) -> tuple[Term, ...]:
    """What the age of the last job's stamp can exceed the outage by, when its turn comes."""
    return stamp_age(submit, execute), *unsaved, START_UP, wait_for_shadow(submit)


def valid_lease(submit: SubmitTimers, execute: ExecuteTimers, *unsaved: Term) -> Term:
    """The new schedd drops a job whose stamp is a lease old (qmgmt.cpp: jobLeaseIsValid; 23.9.6).

    The starter's own count starts at its last update, which is never the earlier of the two.
    """
    label = "safe: the new schedd finds the lease valid"
    return remainder(label, job_lease(submit), *_spent(submit, execute, *unsaved), mode=_EXPIRED)


def schedd_restart_safe(submit: SubmitTimers, execute: ExecuteTimers, *unsaved: Term) -> Term:
    """For a restart of the schedd alone. `unsaved` is what a power loss takes from the queue file."""
    if usable_lease(submit) is None:
        return _NO_LEASE
    if submit.parallel:
        return _PARALLEL
    spent = _spent(submit, execute, *unsaved)
    return shortest(
        valid_lease(submit, execute, *unsaved),
        remainder("safe: the new schedd keeps every claim", waiting_claim_lease(submit), *spent, mode=DROPPED),
        _claim_safe(submit, execute, packets_lost=bool(unsaved)),
    )


def _claim_safe(submit: SubmitTimers, execute: ExecuteTimers, *, packets_lost: bool) -> Term:
    claim = claim_safe(submit, execute, packets_lost=packets_lost)
    return remainder("safe: the new schedd renews the claim in time", claim, START_UP, mode=claim.mode)


def restart_lost(submit: SubmitTimers) -> Term:
    if usable_lease(submit) is None:
        return _NO_LEASE
    return total("lost: the whole lease has passed", job_lease(submit))


def _broker_restarts_too(submit: SubmitTimers, execute: ExecuteTimers) -> bool:
    return submit.head_node and execute_needs_broker(submit, execute)


def restart(submit: SubmitTimers, execute: ExecuteTimers, central: CentralTimers) -> Bounds:
    return bounds(_restart_safe(submit, execute, central), restart_lost(submit))


def _restart_safe(submit: SubmitTimers, execute: ExecuteTimers, central: CentralTimers) -> Term:
    safe = schedd_restart_safe(submit, execute)
    if not _broker_restarts_too(submit, execute):
        return safe
    if alives_need_broker(submit, execute):
        claim = claim_outlasts(submit, execute)
        safe = shortest(safe, remainder(claim.label, claim, START_UP, mode=claim.mode))
    registered = registration_pause(execute)
    pause = pause_after_refusals(submit, registered.seconds)
    return shortest(safe, forgotten_by_new_broker(central, registered) or _late(submit, execute, registered, pause))


def _late(submit: SubmitTimers, execute: ExecuteTimers, wait: Term, pause: Term, *unsaved: Term) -> Term:
    """The starter can be reached only `wait` after the host is back, and the shadow may just have begun a `pause`.

    The shadow makes a last attempt as its lease ends, so a pause costs only the starter's count.
    """
    label, lease = "safe: the new shadow reconnects within the lease", job_lease(submit)
    by_shadow = remainder(label, lease, stamp_age(submit, execute), *unsaved, START_UP, wait, mode=_EXPIRED)
    by_starter = remainder(label, lease, update_age(execute), START_UP, wait, pause, mode=_EXPIRED)
    return shortest(by_shadow, by_starter)


def power_loss(submit: SubmitTimers, execute: ExecuteTimers, central: CentralTimers) -> Bounds:
    """As a restart, but the starter is not told.

    While it waits for the answer to an update it accepts no new shadow, until it gives up or a retransmission
    draws a reset from the rebooted host (trials; jic_shadow.cpp: updateShadow; 23.9.6).
    """
    limits = [schedd_restart_safe(submit, execute, _UNSYNCED), _restart_safe(submit, execute, central)]
    in_lease = remainder("", job_lease(submit), stamp_age(submit, execute), _UNSYNCED, START_UP).seconds
    pause = Term("pause between reconnect attempts", pause_after(submit, LONGEST_RETRANSMISSION_GAP))
    free_again = total("starter has stopped waiting", update_age(execute), longest_block(execute), pause)
    if free_again.seconds + SLACK > in_lease:
        limits.append(_late(submit, execute, retransmission_gap(in_lease), pause, _UNSYNCED))
    if _broker_restarts_too(submit, execute):
        registered = registration_after_silence(execute, in_lease)
        pause = pause_after_refusals(
            submit, registration_after_silence(execute, 0).seconds + LONGEST_RETRANSMISSION_GAP
        )
        forgotten = forgotten_by_new_broker(central, registration_after_silence(execute, NEVER))
        limits.append(forgotten or _late(submit, execute, registered, pause, _UNSYNCED))
    return bounds(shortest(*limits), restart_lost(submit))

"""The collector and the negotiator go away and come back."""

from __future__ import annotations

from dataclasses import replace

from condor_lint.model.bounds import NEVER, SLACK_TERM, Bounds, Term, bounds, longest, remainder, shortest
from condor_lint.model.outage.broker import (
    RELAY_LOST,
    UPLOAD_REFUSED,
    alives_need_broker,
    broker_restart_loses_result,
    claim_outlasts,
    forgotten_by_new_broker,
    is_relayed,
    registration_after_silence,
    submit_needs_broker,
)
from condor_lint.model.outage.claim import job_lease, update_age
from condor_lint.model.outage.partition import detects_within_lease, partition_lost, reconnects
from condor_lint.model.outage.reconnect import longest_pause, unanswered_attempt
from condor_lint.model.outage.timers import CentralTimers, ExecuteTimers, SubmitTimers

_UNTOUCHED = Term("safe: a running job does not use the central manager", NEVER)
_CUT = Term(
    "safe: none, as the job's connection passes through the collector",
    0,
    knobs=("CCB_ADDRESS", "CCB_CLIENT_STREAMING"),
    mode=RELAY_LOST,
)


def central_outage(submit: SubmitTimers, execute: ExecuteTimers, central: CentralTimers) -> Bounds:
    """Neither lease involves the collector or the negotiator (claim.cpp: sendAlive; 23.9.6, and the trials)."""
    undelivered = broker_restart_loses_result(submit, execute)
    if is_relayed(submit, execute, central):
        safe = _CUT if undelivered else longest(_CUT, _by_reconnect(submit, execute, central))
        return bounds(safe, partition_lost(submit, execute))
    claim = claim_outlasts(submit, execute) if alives_need_broker(submit, execute) else _UNTOUCHED
    found = bounds(UPLOAD_REFUSED if undelivered else shortest(_UNTOUCHED, claim), _UNTOUCHED)
    if submit.file_transfer and submit_needs_broker(submit, execute):  # no upload can reach the shadow meanwhile
        return replace(found, ending_safe_seconds=0)
    return found


def _by_reconnect(submit: SubmitTimers, execute: ExecuteTimers, central: CentralTimers) -> Term:
    """The central host may vanish without closing its connections, so the worst case is a silence."""
    if not reconnects(submit) or not detects_within_lease(submit, execute):
        return _CUT
    lease = job_lease(submit)
    spent = (update_age(execute), longest_pause(submit, lease.seconds), unanswered_attempt(submit), SLACK_TERM)
    registered = registration_after_silence(execute, remainder("", lease, *spent).seconds)
    label = "safe: the shadow reconnects through the new broker within the lease"
    in_lease = remainder(label, lease, *spent, registered, mode=RELAY_LOST)
    return forgotten_by_new_broker(central, registration_after_silence(execute, NEVER)) or in_lease

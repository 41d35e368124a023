"""A new schedd starts one shadow for each running job, one after another, and a job can be lost while it waits."""

from __future__ import annotations

from condor_lint.catalog import Version
from condor_lint.model.bounds import UNLIMITED, Term
from condor_lint.model.outage.claim import alive_interval
from condor_lint.model.outage.patience import SCHEDD_ALIVES_MISSED
from condor_lint.model.outage.timers import SubmitTimers

DROP_SINCE = Version(25, 4, 0)

FIRST_CLAIM_CHECK = 10
"""Seconds from the schedd's start to its first look at the claims (schedd.cpp: RegisterTimers; 25.13.2)."""

_OWN_START = 50
"""An allowance: the schedd's own start is taken to cost as much as this many shadows."""

DROPPED = "reconnect-dropped"


def throttle_seconds(submit: SubmitTimers) -> int:
    """The pauses before the last shadow. Even the first shadow waits its turn (schedd.cpp: jobThrottle; 25.13.2)."""
    return submit.running_jobs // max(1, submit.job_start_count) * max(0, submit.job_start_delay)


def last_shadow_start(submit: SubmitTimers) -> float:
    """Seconds from the schedd's start until every job has a shadow."""
    return throttle_seconds(submit) + (_OWN_START + submit.running_jobs) / submit.shadows_per_second


def wait_for_shadow(submit: SubmitTimers) -> Term:
    """What the last job waits beyond the first seconds, which the allowance for the schedd's start covers."""
    seconds = max(0, last_shadow_start(submit) - FIRST_CLAIM_CHECK)
    label = f"wait for the last of {submit.running_jobs} shadows"
    if not throttle_seconds(submit):
        return Term(f"{label}, at {submit.shadows_per_second} a second", seconds)
    return Term(label, seconds, knobs=("JOB_START_DELAY", "JOB_START_COUNT"))


def waiting_claim_lease(submit: SubmitTimers) -> Term:
    """How old the stamp of a job that is still waiting for its shadow may be, whatever its lease.

    Such a job's claim counts as idle, and the schedd forgets an idle claim that has been silent for six alive
    intervals (schedd.cpp: makeReconnectRecords, checkClaimLeases; not in 25.3.1, and in 25.4.0 to 25.13.2).
    """
    if submit.version < DROP_SINCE or last_shadow_start(submit) <= FIRST_CLAIM_CHECK:
        return UNLIMITED
    interval = alive_interval(submit).seconds
    label = "schedd drops a claim that has no shadow yet"
    return Term(label, SCHEDD_ALIVES_MISSED * interval, f"{SCHEDD_ALIVES_MISSED} x {interval:.0f}", ("ALIVE_INTERVAL",))

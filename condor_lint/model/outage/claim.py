"""The two leases: the job's, which shadow and starter enforce, and the claim's, which the startd does."""

from __future__ import annotations

from condor_lint.catalog import Version
from condor_lint.model.bounds import (
    NEVER,
    SLACK,
    SLACK_TERM,
    UNLIMITED,
    Term,
    figure,
    remainder,
    setting,
    shortest,
    total,
)
from condor_lint.model.outage.patience import ALIVES_PER_LEASE, SCHEDD_ALIVES_MISSED
from condor_lint.model.outage.timers import ExecuteTimers, SubmitTimers

JOB_LEASE_KNOB = "JOB_DEFAULT_LEASE_DURATION"

STARTER_RENEWS_CLAIM_SINCE = Version(8, 3, 2)
ALIVE_KNOBS_IGNORED_SINCE = Version(25, 4, 0)

_SHORTEST_ALIVE_INTERVAL = 10
_ALIVE_RETRY = 5  # claim.cpp: ALIVE_BAILOUT; 23.9.6
LONGEST_CONNECT_GAP = 64  # between two SYNs, with Linux's default tcp_syn_retries
_EXPIRED = "claim-lease-expired"


def usable_lease(submit: SubmitTimers) -> int | None:
    """The job lease, if it allows a reconnect (remoteresource.cpp: supportsReconnect; 23.9.6)."""
    return submit.job_lease if submit.job_lease is not None and submit.job_lease > 0 else None


def job_lease(submit: SubmitTimers) -> Term:
    return setting("job lease", JOB_LEASE_KNOB, usable_lease(submit) or 0)


def update_age(execute: ExecuteTimers) -> Term:
    """How long ago, at worst, starter and shadow last spoke (job_info_communicator.cpp: startUpdateTimer; 23.9.6)."""
    return setting("age of the starter's last update", "STARTER_UPDATE_INTERVAL", execute.starter_update_interval)


def effective_alive_interval(submit: SubmitTimers) -> int:
    """ALIVE_INTERVAL, capped at a third of the lease (schedd.cpp: RecomputeAliveInterval; 23.9.6)."""
    return int(alive_interval(submit).seconds)


def alive_interval(submit: SubmitTimers) -> Term:
    # The third is left unrounded: two rounded ones in one sum would let a longer lease give a shorter bound.
    configured = setting("alive interval", "ALIVE_INTERVAL", submit.alive_interval)
    lease = usable_lease(submit)
    if lease is None:
        return configured
    cap = max(_SHORTEST_ALIVE_INTERVAL, lease / 3)
    formula = f"max({_SHORTEST_ALIVE_INTERVAL}, {lease} / 3)"
    return shortest(configured, Term("alive interval", cap, formula, ("ALIVE_INTERVAL",)))


def claim_lease(submit: SubmitTimers, execute: ExecuteTimers) -> int:
    """The lease of a busy claim: the job's replaces the startd's own (claim.cpp: cacheJobInfo; 8.0.4 to 25.14)."""
    return usable_lease(submit) or execute.max_claim_alives_missed * effective_alive_interval(submit)


def zero_claim_factors(submit: SubmitTimers, execute: ExecuteTimers) -> tuple[str, ...]:
    """The knobs that give a new claim a lease of 0 (claim.cpp: setaliveint, startLeaseTimer; 23.9.6, and trials)."""
    factors = {"ALIVE_INTERVAL": submit.alive_interval, "MAX_CLAIM_ALIVES_MISSED": execute.max_claim_alives_missed}
    return tuple(knob for knob, value in factors.items() if value == 0)


def _claim_lease(submit: SubmitTimers, execute: ExecuteTimers) -> Term:
    if usable_lease(submit):
        return job_lease(submit)
    formula = f"{execute.max_claim_alives_missed} x {effective_alive_interval(submit)}"
    return Term("claim lease", claim_lease(submit, execute), formula, ("MAX_CLAIM_ALIVES_MISSED", "ALIVE_INTERVAL"))


def startd_sends_alives(submit: SubmitTimers) -> bool:
    return submit.startd_sends_alives or submit.version >= ALIVE_KNOBS_IGNORED_SINCE


def _starter_handles_alives(submit: SubmitTimers) -> bool:
    known = submit.version >= STARTER_RENEWS_CLAIM_SINCE
    return known and (submit.starter_handles_alives or submit.version >= ALIVE_KNOBS_IGNORED_SINCE)


def _stamp_follows_alives(submit: SubmitTimers) -> bool:
    """Whether the schedd takes a job's renewal stamp from the startd's alives (schedd.cpp: sendAlives; 23.9.6)."""
    return startd_sends_alives(submit) and not _starter_handles_alives(submit)


def claim_needs_schedd(submit: SubmitTimers, execute: ExecuteTimers) -> bool:
    """Whether a busy claim lapses without alives; otherwise the startd renews it (claim.cpp: sendAlive; 23.9.6)."""
    renews_itself = startd_sends_alives(submit) and _starter_handles_alives(submit)
    return not (renews_itself and execute.version >= STARTER_RENEWS_CLAIM_SINCE)


def _switches(submit: SubmitTimers) -> tuple[str, ...]:
    """The alive knobs that are off, where this version reads them."""
    off = () if startd_sends_alives(submit) else ("STARTD_SENDS_ALIVES",)
    if submit.version >= STARTER_RENEWS_CLAIM_SINCE and not _starter_handles_alives(submit):
        return (*off, "STARTER_HANDLES_ALIVES")
    return off


def _alive_age(submit: SubmitTimers, execute: ExecuteTimers) -> Term:
    label = "age of the last alive"
    if startd_sends_alives(submit):
        lease = claim_lease(submit, execute)
        return Term(label, lease / ALIVES_PER_LEASE, f"{lease} / {ALIVES_PER_LEASE}", _switches(submit))
    interval = alive_interval(submit)
    return Term(label, interval.seconds, interval.formula, (*_switches(submit), *interval.knobs))


def stamp_age(submit: SubmitTimers, execute: ExecuteTimers) -> Term:
    """How old, at worst, LastJobLeaseRenewal is in the queue file.

    The schedd writes it every alive interval (schedd.cpp: sendAlives), and in between the shadow may overwrite it
    with the time of the starter's last update (qmgr_job_updater.cpp: periodicUpdateQ; both 23.9.6).
    """
    label = "age of the lease stamp in the queue"
    if not _stamp_follows_alives(submit):
        return total(label, update_age(execute), alive_interval(submit))
    return shortest(
        total(label, update_age(execute), _alive_age(submit, execute), alive_interval(submit)),
        total(label, update_age(execute), _queue_update_interval(submit)),
    )


def _queue_update_interval(submit: SubmitTimers) -> Term:
    """A timer whose period is not positive runs once at most (timer_manager.cpp: Timeout; 23.9.6, 25.7.2)."""
    interval = submit.shadow_queue_update_interval
    return setting("shadow's queue update", "SHADOW_QUEUE_UPDATE_INTERVAL", interval if interval > 0 else NEVER)


def claim_safe(submit: SubmitTimers, execute: ExecuteTimers, *, packets_lost: bool) -> Term:
    """The longest silence of the schedd that every claim outlasts."""
    if not claim_needs_schedd(submit, execute):
        return UNLIMITED
    label = "safe: an alive renews the claim in time"
    age = _alive_age(submit, execute)
    if startd_sends_alives(submit):
        wait: float = _ALIVE_RETRY + (LONGEST_CONNECT_GAP if packets_lost else 0)
    else:  # A schedd that wakes or starts sends within 10 s; one that was cut off keeps to its timer.
        wait = max(_SHORTEST_ALIVE_INTERVAL, age.seconds if packets_lost else 0)
    next_alive = Term("wait for the next alive", wait + SLACK)
    at_startd = remainder(label, _claim_lease(submit, execute), age, next_alive, mode=_EXPIRED)
    if not _stamp_follows_alives(submit):
        return at_startd
    # The schedd checks the lease too, against a stamp that the shadow may have set back (schedd.cpp: sendAlives).
    lease = job_lease(submit)
    if usable_lease(submit) is None:
        interval = submit.alive_interval
        formula = f"{SCHEDD_ALIVES_MISSED} x {figure(interval)}"
        lease = Term(
            "claim lease, as the schedd sees it", SCHEDD_ALIVES_MISSED * interval, formula, ("ALIVE_INTERVAL",)
        )
    return shortest(at_startd, remainder(label, lease, age, update_age(execute), next_alive, mode=_EXPIRED))


def claim_lost(submit: SubmitTimers, execute: ExecuteTimers) -> Term:
    """The silence of the schedd that no claim outlasts."""
    if not claim_needs_schedd(submit, execute):
        return UNLIMITED
    return total("lost: the claim lease has run out", _claim_lease(submit, execute), SLACK_TERM)

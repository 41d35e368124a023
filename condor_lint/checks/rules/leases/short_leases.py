"""Job leases that are too short for a restart of the schedd, or for the master's cure of a hung one."""

from __future__ import annotations

from condor_lint.checks.pairings import (
    ALIVE,
    QUEUE_UPDATE,
    RESTART,
    UPDATE,
    Ends,
    Pairing,
    longer_than,
    restart_culprits,
    tolerance,
)
from condor_lint.checks.problems import Problem
from condor_lint.checks.registry import check_pairings
from condor_lint.checks.rules.leases.remedies import cure, restore
from condor_lint.durations import spoken
from condor_lint.findings import Location, Severity
from condor_lint.model.knobs import ModelledKnob
from condor_lint.model.outage.claim import effective_alive_interval, stamp_age
from condor_lint.model.outage.hang import hang_kill_window, restart_backoff, survives_hang_kill
from condor_lint.model.outage.knobs import LEASE, knob_for
from condor_lint.model.outage.partition import detects_within_lease
from condor_lint.model.outage.prediction import Scenario
from condor_lint.pool import Extent, Role

HANG = Scenario.SCHEDD_HANG

SCHEDD_TIMEOUT = knob_for(Role.SUBMIT, "schedd_not_responding_timeout")
SHADOW_TIMEOUT = knob_for(Role.SUBMIT, "shadow_not_responding_timeout")
WANT_CORE = knob_for(Role.SUBMIT, "not_responding_want_core")
BACKOFF = knob_for(Role.SUBMIT, "master_backoff_constant")


def _restart_places(pairing: Pairing, culprits: list[ModelledKnob]) -> list[Location]:
    submit, execute = pairing.now.submit, pairing.now.execute
    labels = {
        LEASE: pairing.lease_label,
        UPDATE: f"up to {spoken(execute.starter_update_interval)} of the lease is already spent",
        ALIVE: f"the schedd records contact up to {spoken(effective_alive_interval(submit))} late",
    }
    if QUEUE_UPDATE in culprits:
        labels[QUEUE_UPDATE] = f"the shadow records contact every {spoken(submit.shadow_queue_update_interval)}"
    return pairing.places(labels, culprits)


def _restart_remedy(pairing: Pairing, culprits: list[ModelledKnob]) -> str:
    def cured(ends: Ends) -> bool:
        return ends.safe(RESTART) >= pairing.stock.safe(RESTART)

    return cure(pairing, culprits, cured) or restore(pairing, culprits)


def _spent(ends: Ends) -> str:
    age = int(stamp_age(ends.submit, ends.execute).seconds)
    return (
        "The lease runs from the last contact on record, not from the start of the outage: "
        f"{ends.submit.job_lease} s - {age} s leaves a new schedd"
    )


@check_pairings("lease-within-update-gap", RESTART)
def lease_within_update_gap(pairing: Pairing) -> Problem | None:
    culprits = restart_culprits(pairing)
    if not culprits or pairing.now.safe(RESTART) > 0:
        return None
    return Problem(
        "a schedd restart of any length can kill running jobs",
        *_restart_places(pairing, culprits),
        detail=f"{_spent(pairing.now)} no time to start and reconnect.",
        remedy=_restart_remedy(pairing, culprits),
    )


@check_pairings("short-lease", RESTART)
def short_lease(pairing: Pairing) -> Problem | None:
    now, culprits = pairing.now, restart_culprits(pairing)
    if not culprits or now.safe(RESTART) == 0:
        return None
    detail = f"{_spent(now)} little time to start and reconnect."
    if LEASE in culprits and not detects_within_lease(now.submit, now.execute):
        detail += " The lease can also be spent before the shadow notices a network outage."
    return Problem(
        f"a schedd restart {longer_than(now.safe(RESTART))} can kill running jobs; "
        f"the defaults allow {tolerance(pairing.stock.safe(RESTART))}",
        *_restart_places(pairing, culprits),
        detail=detail,
        remedy=_restart_remedy(pairing, culprits),
        severity=pairing.severity(RESTART),
    )


def _backoff_outlasts_lease(ends: Ends) -> bool:
    return restart_backoff(ends.submit) > ends.safe(RESTART)


def _backoff_is_at_fault(pairing: Pairing) -> bool:
    restored = pairing.now.taking(pairing.stock, [BACKOFF])
    return _backoff_outlasts_lease(pairing.now) and not _backoff_outlasts_lease(restored)


@check_pairings("master-backoff-outlasts-lease", HANG)
def master_backoff_outlasts_lease(pairing: Pairing) -> Problem | None:
    if not _backoff_is_at_fault(pairing):
        return None
    pause = spoken(restart_backoff(pairing.now.submit))
    return Problem(
        "one crash of the schedd can kill running jobs: the master waits too long to restart it",
        *pairing.places({BACKOFF: f"the first restart comes after {pause}", LEASE: pairing.lease_label}),
        detail=f"Every job survives a restart of up to {tolerance(pairing.now.safe(RESTART))}.",
        remedy=restore(pairing, [BACKOFF]),
    )


@check_pairings("hang-kill-outlasts-lease", HANG)
def hang_kill_outlasts_lease(pairing: Pairing) -> Problem | None:
    now = pairing.now
    if not now.submit.job_lease or survives_hang_kill(now.submit, now.execute):
        return None
    culprits = pairing.harmful(HANG, [SCHEDD_TIMEOUT])
    told_already = restart_culprits(pairing) or _backoff_is_at_fault(pairing)
    submit = pairing.submit.host
    may_not_submit = submit.extent is Extent.DEFAULTS or (submit.roles_assumed and not pairing.changed([LEASE]))
    if not culprits and (told_already or may_not_submit):
        return None
    window = hang_kill_window(now.submit)
    back = window.latest + restart_backoff(now.submit)
    labels = {
        LEASE: pairing.lease_label,
        SCHEDD_TIMEOUT: f"the kill comes after {spoken(window.earliest)} to {spoken(window.latest)}",
        **dict.fromkeys(pairing.changed([WANT_CORE, BACKOFF]), "delays the new schedd"),
    }
    return Problem(
        "a hung schedd can lose running jobs: their lease can run out before the master has replaced it",
        *pairing.places(labels, culprits),
        detail="The kill takes the shadows too, and no lease was renewed during the hang. The new schedd must be "
        f"up within {tolerance(now.safe(RESTART))}, and may take {spoken(back)}.",
        remedy=_hang_remedy(pairing),
        severity=pairing.severity(HANG) if culprits else Severity.NOTE,
    )


def _hang_remedy(pairing: Pairing) -> str:
    """A short NOT_RESPONDING_TIMEOUT reaches the shadows too, which no lease makes up for."""
    remedy = cure(pairing, (), lambda ends: survives_hang_kill(ends.submit, ends.execute))
    if not remedy:
        restored = pairing.changed([SCHEDD_TIMEOUT, WANT_CORE, BACKOFF])
        return cure(pairing, restored, lambda ends: survives_hang_kill(ends.submit, ends.execute))
    if pairing.now.value(SHADOW_TIMEOUT) < pairing.stock.value(SHADOW_TIMEOUT):
        return f"{restore(pairing, [SHADOW_TIMEOUT])}; {remedy}"
    return remedy

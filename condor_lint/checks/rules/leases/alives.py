"""The alives that renew a claim, and the knobs about them that do not do what their names suggest."""

from __future__ import annotations

import math
from collections.abc import Iterator

from condor_lint.checks.pairings import ALIVE, OUTAGE_NAMES, Pairing, longer_than, tolerance
from condor_lint.checks.problems import Problem, at, risk
from condor_lint.checks.registry import check_pairings, check_roles
from condor_lint.checks.rules.leases.remedies import assign, restore
from condor_lint.durations import spoken
from condor_lint.model.outage.claim import (
    ALIVE_KNOBS_IGNORED_SINCE,
    claim_needs_schedd,
    claim_safe,
    effective_alive_interval,
)
from condor_lint.model.outage.knobs import LEASE, knob_for
from condor_lint.model.outage.patience import ALIVES_PER_LEASE, MOST_ALIVE_INTERVALS, SCHEDD_ALIVES_MISSED
from condor_lint.model.outage.prediction import Scenario
from condor_lint.pool import Host, Role

HANG = Scenario.SCHEDD_HANG
MISSED = knob_for(Role.EXECUTE, "max_claim_alives_missed")
SWITCHES = (knob_for(Role.SUBMIT, "startd_sends_alives"), knob_for(Role.SUBMIT, "starter_handles_alives"))


@check_pairings("alives-switched-off")
def alives_switched_off(pairing: Pairing) -> Problem | None:
    now, off = pairing.now, pairing.changed(SWITCHES)
    restored = now.taking(pairing.stock, off)
    if not off or claim_needs_schedd(restored.submit, restored.execute):
        return None  # in the oldest versions, every claim needs the schedd anyway
    silence = claim_safe(now.submit, now.execute, packets_lost=False).seconds
    usual = {each: min(restored.safe(each), pairing.stock.safe(each)) for each in OUTAGE_NAMES}
    return Problem(
        f"a schedd that is silent for a time {longer_than(silence)} can lose its claims, and the jobs on them",
        *pairing.places({**dict.fromkeys(off, "a busy claim needs alives"), LEASE: pairing.lease_label}),
        detail="By default the startd renews a busy claim itself for as long as the starter lives, and jobs "
        f"survive a schedd hang of {tolerance(restored.safe(HANG))}.",
        remedy=restore(pairing, off),
        severity=risk(any(now.safe(each) < seconds for each, seconds in usual.items())),
    )


@check_roles("alive-knob-ignored", Role.SUBMIT)
def alive_knob_ignored(host: Host) -> Iterator[Problem]:
    for knob in SWITCHES:
        setting = host.daemon(knob.reader).text(knob.name)
        if setting.value.lower() == "false":
            yield Problem(
                f"{knob.name} has no effect from {ALIVE_KNOBS_IGNORED_SINCE} on: the startd renews a busy claim itself",
                at(setting),
                remedy="delete the line",
            )


def _spaces_alives_too_widely(pairing: Pairing) -> bool:
    """Whether the schedd times out a claim that has the startd's lease (schedd.cpp: sendAlives, checkClaimLeases)."""
    submit = pairing.now.submit
    if pairing.now.execute.max_claim_alives_missed <= MOST_ALIVE_INTERVALS:
        return False
    return submit.version >= ALIVE_KNOBS_IGNORED_SINCE or _kills_jobs_without_lease(pairing)


def _kills_jobs_without_lease(pairing: Pairing) -> bool:
    ends = pairing.now.with_value(LEASE, None)
    return claim_safe(ends.submit, ends.execute, packets_lost=False).seconds == 0


@check_pairings("too-many-alives-missed", HANG)
def too_many_alives_missed(pairing: Pairing) -> Problem | None:
    if not _spaces_alives_too_widely(pairing):
        return None
    interval, missed = effective_alive_interval(pairing.now.submit), pairing.now.execute.max_claim_alives_missed
    kills = _kills_jobs_without_lease(pairing)
    labels = {
        MISSED: f"the startd sends an alive every {spoken(missed * interval // ALIVES_PER_LEASE)}",
        ALIVE: f"the schedd waits {spoken(SCHEDD_ALIVES_MISSED * interval)} for one",
    }
    return Problem(
        "the schedd kills healthy jobs that have no lease" if kills else "the schedd drops claims that wait for a job",
        *pairing.places(labels),
        detail=f"The schedd never reads {MISSED.name}, and always allows {SCHEDD_ALIVES_MISSED} alive intervals. "
        "For a job with a lease, the knob is not used at all.",
        remedy=restore(pairing, [MISSED]),
        severity=risk(kills and pairing.submit.timers[0].job_lease is None),
        by_version=True,
    )


@check_pairings("inert-alives-missed", HANG)
def inert_alives_missed(pairing: Pairing) -> Problem | None:
    now = pairing.now
    matters = pairing.submit.timers[0].job_lease is None and claim_needs_schedd(now.submit, now.execute)
    if matters or not pairing.changed([MISSED]) or _spaces_alives_too_widely(pairing):
        return None
    unused = spoken(now.execute.max_claim_alives_missed * effective_alive_interval(now.submit))
    lever = pairing.submit.lease.lever if pairing.submit.lease else None
    return Problem(
        f"{MISSED.name} has no effect on running jobs",
        *pairing.places({MISSED: f"a claim that has run no job yet lasts {unused}", LEASE: pairing.lease_label}),
        detail="When a job starts, its lease replaces that of the claim."
        + (f" For jobs to survive a longer outage, raise {lever.knob} on submit." if lever else ""),
        remedy=restore(pairing, [MISSED]),
    )


@check_pairings("lease-above-alive-limit", Scenario.SUBMIT_RESTART)
def lease_above_alive_limit(pairing: Pairing) -> Problem | None:
    submit, lease, alive = pairing.submit.timers[-1], pairing.submit.lease, pairing.setting(ALIVE)
    seconds, interval = submit.job_lease or 0, effective_alive_interval(submit)
    if submit.version < ALIVE_KNOBS_IGNORED_SINCE or seconds <= MOST_ALIVE_INTERVALS * interval:
        return None
    if not lease or not alive:
        return None
    sent = f"the startd sends an alive every {spoken(seconds // ALIVES_PER_LEASE)}"
    return Problem(
        "the schedd may drop a claim that is idle between two jobs; running jobs are not touched",
        at(lease.leases[-1].setting, sent),
        at(alive, f"the schedd waits {spoken(SCHEDD_ALIVES_MISSED * interval)} for one"),
        detail="A claim keeps the lease of its last job. The slot has to be matched again.",
        remedy=assign(Role.SUBMIT, alive, math.ceil(seconds / MOST_ALIVE_INTERVALS)),
    )

"""Timeouts and pauses that use up the margin which the job lease gives."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from condor_lint.checks.pairings import OUTAGE_NAMES, Pairing, clearly_less, longer_than, tolerance
from condor_lint.checks.problems import Problem, at, risk
from condor_lint.checks.registry import check_pairings, check_roles
from condor_lint.checks.rules.leases.remedies import assign, restore
from condor_lint.durations import spoken
from condor_lint.model.knobs import ModelledKnob
from condor_lint.model.outage.knobs import LEASE, knob_for
from condor_lint.model.outage.patience import CLEANUP_DELAY, CLEANUP_RETRIES, cleanup_patience
from condor_lint.model.outage.prediction import Scenario
from condor_lint.pool import Host, Role

CEILING = knob_for(Role.SUBMIT, "reconnect_backoff_ceiling")
MULTIPLIERS = (knob_for(Role.SUBMIT, "timeout_multiplier"), knob_for(Role.EXECUTE, "timeout_multiplier"))
UPLOAD_TIMEOUT = knob_for(Role.EXECUTE, "starter_upload_timeout")
SHADOW_TIMEOUT = knob_for(Role.SUBMIT, "shadow_not_responding_timeout")


def _raised(value: int, default: int) -> bool:
    return value > default


def _lowered(value: int, default: int) -> bool:
    return 0 < value < default


def _margin_lost(
    pairing: Pairing,
    knobs: tuple[ModelledKnob, ...],
    suspect: Callable[[int, int], bool],
    label: Callable[[int], str],
    detail: str,
) -> Problem | None:
    """Reports the scenario in which these knobs cost most, if they leave it less safe than the defaults."""
    now = pairing.now
    changed = [knob for knob in pairing.changed(knobs) if suspect(now.value(knob), pairing.stock.value(knob))]
    if not changed or not now.submit.job_lease:
        return None
    restored = now.taking(pairing.stock, changed)

    def usual(scenario: Scenario) -> float:
        return min(restored.safe(scenario), pairing.stock.safe(scenario))

    worse = [scenario for scenario in OUTAGE_NAMES if now.safe(scenario) < usual(scenario)]
    if not worse:
        return None
    scenario = min(worse, key=lambda each: now.safe(each) / usual(each))
    return Problem(
        f"{OUTAGE_NAMES[scenario]} {longer_than(now.safe(scenario))} can kill running jobs; "
        f"the default {changed[0].name} allows {tolerance(restored.safe(scenario))}",
        *pairing.places({**{knob: label(now.value(knob)) for knob in changed}, LEASE: pairing.lease_label}),
        detail=detail,
        remedy=restore(pairing, changed),
        severity=risk(clearly_less(now.safe(scenario), usual(scenario))),
    )


@check_pairings("slow-reconnect")
def slow_reconnect(pairing: Pairing) -> Problem | None:
    return _margin_lost(
        pairing,
        (CEILING,),
        _raised,
        lambda seconds: f"attempts to reconnect are up to {spoken(seconds)} apart",
        "The lease goes on running out while the shadow pauses, although the network is back.",
    )


@check_pairings("multiplied-timeouts")
def multiplied_timeouts(pairing: Pairing) -> Problem | None:
    return _margin_lost(
        pairing,
        MULTIPLIERS,
        _raised,
        lambda factor: f"socket timeouts are {factor} times as long",
        "The multiplier stretches every wait for an answer, and no lease.",
    )


@check_pairings("short-upload-timeout")
def short_upload_timeout(pairing: Pairing) -> Problem | None:
    return _margin_lost(
        pairing,
        (UPLOAD_TIMEOUT,),
        _lowered,
        lambda seconds: f"the starter waits {spoken(seconds)} for an answer",
        "Despite its name, this bounds the starter's wait for any answer from the shadow. When it passes, the "
        "starter drops the connection, and the job then depends on a reconnect within its lease.",
    )


@check_pairings("short-shadow-timeout")
def short_shadow_timeout(pairing: Pairing) -> Problem | None:
    return _margin_lost(
        pairing,
        (SHADOW_TIMEOUT,),
        _lowered,
        lambda seconds: f"a shadow that is not heard from for {spoken(seconds)} is killed",
        "A schedd that wakes may look for hung shadows before it has read their reports. No lease covers a shadow "
        "that its own schedd kills.",
    )


@check_roles("few-cleanup-retries", Role.SUBMIT)
def few_cleanup_retries(host: Host) -> Iterator[Problem]:
    shadow = host.daemon("SHADOW")
    retries = shadow.integer("SHADOW_MAX_JOB_CLEANUP_RETRIES", CLEANUP_RETRIES)
    delay = shadow.integer("SHADOW_JOB_CLEANUP_RETRY_DELAY", CLEANUP_DELAY)
    patience, usual = cleanup_patience(retries.value, delay.value), cleanup_patience()
    if 0 <= patience < usual:
        lowered = [each for each in ((retries, CLEANUP_RETRIES), (delay, CLEANUP_DELAY)) if each[0].value < each[1]]
        places = [at(retries, "retries"), at(delay, "seconds between them")]
        yield Problem(
            f"a job that has finished may run again, if the schedd is unreachable for a time {longer_than(patience)}",
            *(places if lowered[0][0] is retries else reversed(places)),
            detail=f"The shadow tries to record the result for {max(0, retries.value)} x {delay.value} s, and then "
            f"asks for a requeue. The defaults allow {spoken(usual)}.",
            remedy="; ".join(assign(Role.SUBMIT, setting, default) for setting, default in lowered),
            severity=risk(clearly_less(patience, usual)),
        )

"""Promises of run time that the startd's own policy, or a shutdown, does not keep."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.checks.problems import Problem, at, risk
from condor_lint.checks.registry import check_roles
from condor_lint.checks.rules.eviction.remedies import raise_retirement
from condor_lint.checks.shared.empty_policies import empty_in_startd
from condor_lint.durations import spoken
from condor_lint.language import classad
from condor_lint.model.bounds import NEVER
from condor_lint.model.eviction import policy
from condor_lint.model.eviction.grace import DEFAULT_GRACEFUL_TIMEOUT, VACATE_TIME_SINCE
from condor_lint.model.eviction.readings import graceful_timeout
from condor_lint.model.eviction.service import stop_timeout, stops_gracefully
from condor_lint.model.service import directive
from condor_lint.pool import Host, Role

_RETIREMENT, _VACATE = "MAXJOBRETIREMENTTIME", "MACHINEMAXVACATETIME"


@check_roles("vacate-eats-retirement", Role.EXECUTE)
def vacate_eats_retirement(execute: Host) -> Iterator[Problem]:
    retirement = policy.policy_seconds(execute, _RETIREMENT)
    if not 0 < retirement.high < NEVER or execute.version < VACATE_TIME_SINCE:
        return
    vacate = policy.policy_seconds(execute, _VACATE)
    if retirement.high <= vacate.low < NEVER:
        promised, taken = int(retirement.high), int(vacate.low)
        yield Problem(
            f"PREEMPT, a drain or a shutdown signals a job at once, despite {spoken(promised)} of retirement",
            *(at(each, f"retirement is {retirement.spoken}") for each in retirement.settings),
            *(at(each, f"{vacate.spoken} of it is vacate time") for each in vacate.settings),
            detail=f"The soft kill comes when the retirement left is down to the vacate time: {promised} s - {taken} s "
            "leaves nothing.",
            remedy=f"for {spoken(promised)} undisturbed: {raise_retirement(execute, promised + taken)}",
            severity=risk(any(map(policy.written_by_site, retirement.settings))),
        )


def _promise(execute: Host) -> tuple[policy.Seconds, str] | None:
    """The longer of the retirement and the vacate time, among those that the site set and that can be told."""
    offers = [
        (seconds, name)
        for knob, name in ((_RETIREMENT, "retirement"), (_VACATE, "vacate time"))
        for seconds in (policy.policy_seconds(execute, knob),)
        if not seconds.doubt and any(each.from_site for each in seconds.settings)
    ]
    return max(offers, key=lambda offer: offer[0].high, default=None)


@check_roles("shutdown-cuts-retirement", Role.EXECUTE)
def shutdown_cuts_retirement(execute: Host) -> Iterator[Problem]:
    promise = _promise(execute)
    if not promise:
        return
    (offered, name), timeout = promise, graceful_timeout(execute)
    if offered.high > timeout.value:
        limit = at(timeout, f"a graceful shutdown turns fast after {spoken(timeout.value)}")
        offers = [at(each, f"{name} is {offered.spoken}") for each in offered.settings]
        longer = f", or on execute, SHUTDOWN_GRACEFUL_TIMEOUT = {offered.high:.0f}" if offered.high < NEVER else ""
        yield Problem(
            f"condor_off or condor_restart kills jobs after {spoken(timeout.value)}, whatever {name} they have left",
            limit,
            *offers,
            detail="That limit counts from the request.",
            remedy=f"use condor_off -peaceful or condor_drain{longer}",
            severity=risk(timeout.value < DEFAULT_GRACEFUL_TIMEOUT and policy.written_by_site(timeout)),
        )


@check_roles("service-stop-cuts-retirement", Role.EXECUTE)
def service_stop_cuts_retirement(execute: Host) -> Iterator[Problem]:
    if not directive(execute, "KillSignal").from_site:
        return
    graceful = stops_gracefully(execute)
    if not graceful.value:
        return
    promise = _promise(execute)
    offered, name = promise or (policy.policy_seconds(execute, _VACATE), "vacate time")
    timeout, needed = stop_timeout(execute), min(offered.high, graceful_timeout(execute).value)
    if not offered.doubt and timeout.value < needed:
        fast = execute.master.integer("SHUTDOWN_FAST_TIMEOUT", 300).value
        yield Problem(
            f"systemctl stop or a reboot kills jobs after {spoken(int(timeout.value))}, whatever {name} they have left",
            at(timeout, "systemd then kills every process"),
            at(graceful, "asks for a graceful shutdown"),
            *(at(each, f"{name} is {offered.spoken}") for each in offered.settings),
            detail=f"HTCondor would take up to {spoken(int(needed))} from the request, and {spoken(fast)} to finish.",
            remedy=f"in condor.service, TimeoutStopSec={int(needed) + fast}",
            severity=risk(promise is not None),
        )


@check_roles("empty-startd-policy", Role.EXECUTE)
def empty_startd_policy(execute: Host) -> Iterator[Problem]:
    for empty in empty_in_startd(execute):
        yield Problem(
            f"the startd exits as it starts or is reconfigured, because {empty.source.name} is empty",
            at(empty, "an empty value does not bring the default back"),
            remedy="give it a value, or delete the line",
            by_version=empty.source.name != _VACATE,
        )


@check_roles("undefined-want-vacate", Role.EXECUTE)
def undefined_want_vacate(execute: Host) -> Iterator[Problem]:
    for wanted in policy.policy_settings(execute, "WANT_VACATE"):
        if not wanted.from_site or not wanted.value or wanted.name.endswith("_VANILLA"):
            continue
        try:
            if any(classad.attributes(classad.parse(wanted.value, execute.version))):
                continue
            result = classad.evaluate(wanted.value, execute.version)
        except (classad.ParseError, classad.Undecidable):
            continue  # invalid-expression reports the one, and the other may well be true or false
        if not isinstance(result, (int, float)) and (preempt := policy.preempt(execute)).holds is not False:
            yield Problem(
                "the startd aborts, and every job on the machine is lost, when PREEMPT first evicts a job",
                at(wanted, "is neither true nor false"),
                *map(at, preempt.settings),
                remedy="on execute, WANT_VACATE = true",
            )


@check_roles("unusual-claim-worklife", Role.EXECUTE)
def unusual_claim_worklife(execute: Host) -> Iterator[Problem]:
    worklife = execute.daemon("STARTD").value("CLAIM_WORKLIFE")
    text = (worklife.text or "").strip()
    if not worklife.assignment or worklife.origin.use_template or not text.removeprefix("-").isdecimal():
        return
    if not text.strip("-0"):
        message = "each claim runs one job, so every job waits for a negotiation cycle"
    elif text.startswith("-"):
        message = "a claim never expires, so without preemption a user keeps a slot for as long as they have jobs"
    else:
        return
    yield Problem(message, at(worklife.assignment), detail="CLAIM_WORKLIFE never ends a running job.")

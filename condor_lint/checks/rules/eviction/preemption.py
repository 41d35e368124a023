"""Preemption that does not happen as the policy suggests, or happens when the policy suggests that it does not."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.checks.problems import Problem, at, risk
from condor_lint.checks.registry import check_roles
from condor_lint.checks.shared.empty_policies import empty_in_negotiator
from condor_lint.durations import spoken
from condor_lint.model.bounds import NEVER
from condor_lint.model.eviction import policy
from condor_lint.pool import Host, Role

_EARLY = "NEGOTIATOR_CONSIDER_EARLY_PREEMPTION"


@check_roles("preempt-never-evaluated", Role.EXECUTE)
def preempt_never_evaluated(execute: Host) -> Iterator[Problem]:
    if not policy.never_looks_at_preempt(execute):
        return
    preempt = policy.policy_condition(execute, "PREEMPT")
    if preempt.holds is not False:
        wanted = policy.policy_settings(execute, "WANT_SUSPEND")
        yield Problem(
            "PREEMPT never evicts a job, so the limits that it sets are not enforced",
            *(at(each, "the startd evaluates SUSPEND in place of PREEMPT") for each in wanted),
            *(at(each, "no job is ever suspended") for each in policy.policy_settings(execute, "SUSPEND")),
            *(at(each, "evaluated for suspended jobs only") for each in preempt.settings),
            remedy=f"on execute, {wanted[0].name} = false",
        )


@check_roles("empty-preemption-requirements", Role.CENTRAL)
def empty_preemption_requirements(central: Host) -> Iterator[Problem]:
    for requirements in empty_in_negotiator(central):
        yield Problem(
            "any user with a better priority can preempt running jobs",
            at(requirements, "empty means no condition, not no preemption"),
            remedy="on central, PREEMPTION_REQUIREMENTS = false",
        )


@check_roles("inert-preemption-policy", Role.CENTRAL)
def inert_preemption_policy(central: Host) -> Iterator[Problem]:
    considered = policy.considers_preemption(central)
    switch = considered.source.assignment
    if considered.value or not switch:
        return
    negotiator, priority = considered.daemon, policy.priority_preemption(central)
    flags = [negotiator.boolean(name, False) for name in (_EARLY, "ALLOW_PSLOT_PREEMPTION")]
    asking = [each for each in (*(priority.settings if priority.holds is not False else ()), *flags) if each.value]
    inert = [each for each in asking if each.source.assignment and policy.written_by_site(each)]
    if inert:
        order = negotiator.configuration.assignments
        later = order[order.index(switch) + 1 :]
        yield Problem(
            f"the negotiator never preempts, so {inert[0].name} has no effect",
            *(at(each, "has no effect") for each in inert),
            at(considered, "hides every claimed slot"),
            remedy=f"on central, {considered.name} = true, or delete the policy",
            # A switch that follows the policy turns it off on purpose.
            severity=risk(any(each.source.assignment in later for each in inert)),
        )


@check_roles("retirement-outlasts-claim-request", Role.EXECUTE, Role.CENTRAL, Role.SUBMIT)
def retirement_outlasts_claim_request(execute: Host, central: Host, submit: Host) -> Iterator[Problem]:
    early = central.daemon("NEGOTIATOR").boolean(_EARLY, False)
    if not early.value or not central.catalog.knob(_EARLY):
        return
    if policy.negotiator_preemption(central, execute).holds is False:
        return
    retirement = policy.policy_seconds(execute, "MAXJOBRETIREMENTTIME")
    timeout = submit.daemon("SCHEDD").integer("REQUEST_CLAIM_TIMEOUT", 1800)
    if not retirement.doubt and 0 < timeout.value < retirement.high:
        longer = f"on submit, REQUEST_CLAIM_TIMEOUT = {retirement.high:.0f}, or " if retirement.high < NEVER else ""
        yield Problem(
            f"a preempting job can wait {spoken(timeout.value)} for a retiring slot and then lose the match",
            at(early, "slots are matched while their jobs still have retirement left"),
            *(at(each, f"retirement is {retirement.spoken}") for each in retirement.settings),
            at(timeout, f"the schedd gives up after {spoken(timeout.value)}"),
            remedy=f"{longer}on central, {_EARLY} = false",
        )


@check_roles("pslot-preemption-hard-kills", Role.CENTRAL, Role.EXECUTE)
def pslot_preemption_hard_kills(central: Host, execute: Host) -> Iterator[Problem]:
    pslot = policy.pslot_preemption(central, execute)
    if pslot.holds is False or policy.policy_seconds(execute, "MAXJOBRETIREMENTTIME").low == NEVER:
        return
    vacate = policy.policy_seconds(execute, "MACHINEMAXVACATETIME")
    if vacate.high > 0:
        allowed, *ways = pslot.settings
        yield Problem(
            "pslot preemption hard-kills jobs that are past their retirement, with no time to checkpoint",
            at(allowed),
            *(at(each, "lets one job preempt another") for each in ways),
            *(at(each, "does not apply to it") for each in vacate.settings),
            remedy="if jobs need their vacate time: on central, ALLOW_PSLOT_PREEMPTION = false, and drain to make room",
            severity=risk(any(map(policy.written_by_site, vacate.settings))),
        )

"""The `model.` names of a site rule. Every figure comes from `model/`, as those of `outages` do."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Any

from condor_lint.checks.problems import at
from condor_lint.checks.site.operands import NO_LIMIT, BadRule, Hosts, Operand, OperandValue
from condor_lint.model.bounds import Scenario
from condor_lint.model.eviction.grace import Trigger
from condor_lint.model.eviction.readings import undisturbed
from condor_lint.model.job.lease import job_lease
from condor_lint.model.outage.detection import detection
from condor_lint.model.outage.readings import execute_side, submit_side
from condor_lint.model.outage.survival import outages
from condor_lint.pool import Pool, Role, Setting, Unknown
from condor_lint.spelling import best_guess

_ENDS = (Role.SUBMIT, Role.EXECUTE)
_BY_NEGOTIATOR = (Trigger.NEGOTIATOR, Trigger.PSLOT)


def model_operand(path: Sequence[str]) -> Operand:
    name, known = ".".join(("model", *path)).lower(), model_operands()
    if name not in known:
        near = best_guess(name, known, 0.7)
        hint = f"did you mean {near}?" if near else f"the choices are {', '.join(known)}"
        raise BadRule(f"{name} is no result of the model; {hint}")
    return known[name]


@cache
def model_operands() -> dict[str, Operand]:
    return {f"model.{name}": Operand(f"model.{name}", roles, read, modelled=True) for name, roles, read in _results()}


def _results() -> Iterator[tuple[str, tuple[Role, ...], Callable[[Hosts], OperandValue]]]:
    yield "no_limit", (), lambda hosts: OperandValue(NO_LIMIT)
    yield "job_lease_seconds", (Role.SUBMIT,), _job_lease
    yield "detection_seconds", _ENDS, _detection
    for scenario in Scenario:
        for bound in ("safe_seconds", "attended_seconds", "ending_safe_seconds", "lost_seconds"):
            yield f"{scenario.value.replace('-', '_')}.{bound}", _ENDS, partial(_outage, scenario, bound)
    for trigger in Trigger:
        roles = (Role.CENTRAL, Role.EXECUTE) if trigger in _BY_NEGOTIATOR else (Role.EXECUTE,)
        yield f"{trigger.value.replace('-', '_')}.undisturbed_seconds", roles, partial(_undisturbed, trigger)


def _seconds(seconds: float | None, settings: Iterable[Setting[Any] | None]) -> OperandValue:
    figure = NO_LIMIT if seconds is None else int(min(seconds, NO_LIMIT))
    return OperandValue(figure, tuple(at(setting) for setting in settings if setting))


def _job_lease(hosts: Hosts) -> OperandValue:
    """A job without a lease cannot reconnect at all, so that counts as 0 and not as no limit."""
    shortest = job_lease(hosts[Role.SUBMIT]).shortest
    return _seconds(shortest.seconds or 0, [shortest.setting])


def _detection(hosts: Hosts) -> OperandValue:
    submit = submit_side(hosts[Role.SUBMIT], scenario=Scenario.NETWORK_PARTITION)
    execute = execute_side(hosts[Role.EXECUTE], Scenario.NETWORK_PARTITION)
    term = detection(submit.timers[0], execute.timers[0])
    # The shadow's keepalive is involved even where it is off, and the starter's updates decide.
    knobs = dict.fromkeys(("TCP_KEEPALIVE_INTERVAL", *term.all_knobs()))
    return _seconds(term.seconds, (submit.settings.get(knob) or execute.settings.get(knob) for knob in knobs))


def _outage(scenario: Scenario, bound: str, hosts: Hosts) -> OperandValue:
    outage = next(each for each in outages(Pool(tuple(hosts[role] for role in _ENDS))) if each.scenario is scenario)
    if outage.bounds is None:
        raise Unknown(f"the outcome of {scenario.value}", outage.why)
    if bound == "attended_seconds":
        return _seconds(outage.bounds.best.safe_seconds, (limit.setting for limit in outage.limits))
    limits = (*outage.unattended_limits, *outage.limits)
    return _seconds(getattr(outage.bounds, bound), dict.fromkeys(limit.setting for limit in limits))


def _undisturbed(trigger: Trigger, hosts: Hosts) -> OperandValue:
    evictions = undisturbed(hosts[Role.EXECUTE], hosts.get(Role.CENTRAL))
    eviction = next((each for each in evictions if each.trigger is trigger), None)
    if eviction is None or eviction.enabled is False:  # this version or this policy never does it
        return _seconds(None, eviction.switches if eviction else ())
    if eviction.status == "unknown" or eviction.enabled is None:
        raise Unknown(f"the run time under {trigger.label}", eviction.enabled_doubt or eviction.why)
    return _seconds(eviction.assured_seconds, (*eviction.limited_by, *eviction.switches))

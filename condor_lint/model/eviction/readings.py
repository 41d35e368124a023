"""Applies the eviction model to a host: each trigger, over every value that the host's policy can take."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Literal

from condor_lint.catalog import Version
from condor_lint.model.bounds import NEVER, Step, whole_seconds
from condor_lint.model.eviction import policy
from condor_lint.model.eviction.grace import DEFAULT_GRACEFUL_TIMEOUT, EvictionTimers, Grace, Trigger, grace
from condor_lint.model.eviction.policy import Condition, Seconds
from condor_lint.model.eviction.service import stop_timeout, stops_gracefully
from condor_lint.pool import Host, Setting, Unknown

_SINCE = {Trigger.GRACEFUL_DRAIN: Version(7, 7, 5), Trigger.PSLOT: Version(8, 1, 4)}


@dataclass(frozen=True)
class Eviction:
    """What one trigger does to a running job. Seconds are None for no limit; with status unknown, for no answer."""

    trigger: Trigger
    status: Literal["known", "range", "unknown"]
    why: str  # the reason for a range or for no answer
    enabled: bool | None  # False: this configuration never does it. None: that cannot be told
    undisturbed_seconds: int | None  # from the job's start to its first signal, at least, unless the cutoff comes first
    undisturbed_at_most: int | None
    vacate_seconds: int | None  # from that signal to the hard kill, at least
    vacate_at_most: int | None
    cutoff_seconds: int | None  # from the request to a hard kill, whatever retirement is left; shutdowns only
    limited_by: tuple[Setting[Any], ...] = ()
    steps: tuple[Step, ...] = ()  # of the worst case
    switches: tuple[Setting[Any], ...] = ()  # what decides `enabled`
    worst: Grace | None = None
    enabled_doubt: str = ""  # why `enabled` is None

    @property
    def assured_seconds(self) -> int | None:
        """The run time that no timing of the request can shorten."""
        limits = [each for each in (self.undisturbed_seconds, self.cutoff_seconds) if each is not None]
        return min(limits, default=None)


@dataclass(frozen=True)
class _Input:
    field: str  # of EvictionTimers
    knob: str  # as the model's terms name it
    values: tuple[Any, ...]  # the ends of its range
    settings: tuple[Setting[Any], ...] = ()
    doubt: str = ""


def undisturbed(
    execute: Host, central: Host | None = None, *, job_retirement: int | None = None, job_vacate: int | None = None
) -> tuple[Eviction, ...]:
    """Every trigger that this version has. It raises nothing. `central` tells whether the negotiator preempts."""
    base = EvictionTimers(execute.version, job_retirement=job_retirement, job_vacate=job_vacate)
    inputs = tuple(_inputs(execute))
    triggers = [trigger for trigger in Trigger if trigger not in _SINCE or execute.version >= _SINCE[trigger]]
    cases = [
        replace(base, **{each.field: value for each, value in zip(inputs, values)})
        for values in product(*(each.values for each in inputs))
    ]
    return tuple(_switched(_eviction(trigger, inputs, cases), execute, central) for trigger in triggers)


def graceful_timeout(execute: Host) -> Setting[int]:
    """The master and the startd each start a timer, and the shorter wins. Raises Unknown."""
    both = (execute.daemon(name) for name in ("STARTD", "MASTER"))
    timeouts = [daemon.integer("SHUTDOWN_GRACEFUL_TIMEOUT", DEFAULT_GRACEFUL_TIMEOUT) for daemon in both]
    if timeouts[1].value < 1:  # master.cpp: init_params exits
        raise Unknown("SHUTDOWN_GRACEFUL_TIMEOUT", f"{timeouts[1].value} is out of range")
    return min(timeouts, key=lambda timeout: timeout.value)


def _inputs(host: Host) -> Iterator[_Input]:
    readers: tuple[tuple[str, str, tuple[Any, ...], Callable[[str], Seconds | Condition | Setting[Any]]], ...] = (
        ("retirement", "MAXJOBRETIREMENTTIME", (-1, 0, NEVER), lambda knob: policy.policy_seconds(host, knob)),
        ("machine_vacate", "MACHINEMAXVACATETIME", (0, NEVER), lambda knob: policy.policy_seconds(host, knob)),
        ("preempt_after", "PREEMPT", (0,), lambda _: policy.preempt_after(host)),
        ("want_vacate", "WANT_VACATE", (False, True), lambda knob: policy.policy_condition(host, knob)),
        ("kill", "KILL", (False, True), lambda knob: policy.policy_condition(host, knob)),
        ("graceful_timeout", "SHUTDOWN_GRACEFUL_TIMEOUT", (0, NEVER), lambda _: graceful_timeout(host)),
        ("stops_gracefully", "KillSignal", (False, True), lambda _: stops_gracefully(host)),
        ("stop_timeout", "TimeoutStopSec", (0, NEVER), lambda _: stop_timeout(host)),
    )
    for field, knob, anything, read in readers:
        try:
            found = read(knob)
        except Unknown as unknown:
            yield _Input(field, knob, anything, doubt=str(unknown))
            continue
        if isinstance(found, Seconds):
            opt_outs = (each for each in (-1, 0) if found.low < each < found.high)  # of a peaceful shutdown
            ends = tuple(dict.fromkeys((found.low, *opt_outs, found.high)))
            yield _Input(field, knob, ends, found.settings, found.doubt)
        elif isinstance(found, Condition):
            yield _Input(field, knob, anything if found.holds is None else (found.holds,), found.settings)
        else:
            yield _Input(field, knob, (found.value,), (found,))


def _eviction(trigger: Trigger, inputs: tuple[_Input, ...], cases: list[EvictionTimers]) -> Eviction:
    """Each figure rises or falls steadily with each input, so the ends of the ranges give its least and most."""
    graces = {case: grace(case, trigger) for case in cases}
    limits = {case: (each.undisturbed.seconds, each.cutoff.seconds) for case, each in graces.items()}
    varying = [
        each
        for each in inputs
        if len(each.values) > 1
        and any(limits[case] != limits[replace(case, **{each.field: each.values[0]})] for case in cases)
    ]
    doubts = [each.doubt for each in varying if each.doubt]
    if doubts:
        settings = tuple(setting for each in varying for setting in each.settings)
        cutoffs = {cutoff for _, cutoff in limits.values()}
        cutoff = whole_seconds(cutoffs.pop()) if len(cutoffs) == 1 else None
        return Eviction(trigger, "unknown", "; ".join(doubts), True, None, None, None, None, cutoff, settings)
    worst = min(graces.values(), key=lambda each: (each.undisturbed.seconds, each.vacate.seconds))
    terms = (worst.undisturbed, worst.vacate, *((worst.cutoff,) if worst.cutoff.knobs else ()))
    chief_first = terms[::-1] if worst.cutoff.seconds <= worst.undisturbed.seconds < NEVER else terms
    by_knob = {each.knob: each.settings for each in inputs}
    knobs = dict.fromkeys(knob for term in chief_first for knob in term.all_knobs())
    return Eviction(
        trigger,
        "range" if varying else "known",
        "; ".join(f"{each.knob} depends on the job or the slot" for each in varying),
        True,
        whole_seconds(worst.undisturbed.seconds),
        whole_seconds(max(each.undisturbed.seconds for each in graces.values())),
        whole_seconds(min(each.vacate.seconds for each in graces.values())),
        whole_seconds(max(each.vacate.seconds for each in graces.values())),
        whole_seconds(worst.cutoff.seconds),
        tuple(setting for knob in knobs for setting in by_knob[knob]),
        tuple(dict.fromkeys(step for term in terms for step in term.steps())),
        worst=worst,
    )


def _switched(eviction: Eviction, execute: Host, central: Host | None) -> Eviction:
    """Drains and shutdowns are always possible; the kinds of preemption need a policy."""
    if eviction.trigger not in (Trigger.PREEMPT, Trigger.NEGOTIATOR, Trigger.PSLOT):
        return eviction
    try:
        if eviction.trigger is Trigger.PREEMPT:
            condition = policy.preempt(execute)
        elif central is None:
            return replace(eviction, enabled=None, enabled_doubt="no central manager was given")
        elif eviction.trigger is Trigger.NEGOTIATOR:
            condition = policy.negotiator_preemption(central, execute)
        else:
            condition = policy.pslot_preemption(central, execute)
    except Unknown as unknown:
        return replace(eviction, enabled=None, enabled_doubt=str(unknown))
    return replace(eviction, enabled=condition.holds is not False, switches=condition.settings)

"""Why a knob that was asked about changes nothing that the model can see."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from condor_lint.commands.advise.answer import Change
from condor_lint.commands.advise.knob_uses import LEASE_LISTS, LEASE_MACROS, Topic, Use, from_what_if
from condor_lint.commands.advise.questions import Question, is_site_macro
from condor_lint.commands.outages.evictions import eviction_classes
from condor_lint.model.bounds import Scenario
from condor_lint.model.eviction.grace import Trigger
from condor_lint.model.job.lease import Job, Source
from condor_lint.model.outage.claim import claim_needs_schedd, usable_lease
from condor_lint.model.outage.patience import MOST_ALIVE_INTERVALS, SCHEDD_ALIVES_MISSED
from condor_lint.model.outage.readings import OUTAGE_SYSCTLS, read_submit
from condor_lint.model.outage.survival import Outage, Status
from condor_lint.pool import Host, Pool, Setting
from condor_lint.spelling import nearest
from condor_lint.wording import listed

ALIVES_MISSED = "MAX_CLAIM_ALIVES_MISSED"

# The model tells whether these can evict a job, and not which jobs they pick or how often.
_POLICIES = {"PREEMPT": Trigger.PREEMPT, "RANK": Trigger.NEGOTIATOR, "PREEMPTION_REQUIREMENTS": Trigger.NEGOTIATOR}
_RECONNECT_PAUSES = ("RECONNECT_BACKOFF_CEILING", "RECONNECT_BACKOFF_FACTOR")
_SUSPENSION = ("SUSPEND", "WANT_SUSPEND")
_PROGRAMS = {
    "SUBMIT": "condor_submit",
    "TOOL": "the command-line tools",
    "DAGMAN": "DAGMan",
    "SHARED_PORT": "the shared port daemon",
}


@dataclass(frozen=True)
class Explanation:
    text: str
    certain: bool = True  # false if the change may have an effect that the model does not show
    settings: tuple[Setting[Any], ...] = ()
    instead: tuple[Change, ...] = ()  # the same value under the name that wins


def obstacles(question: Question, value: str, after: Pool, job: Job) -> Iterator[Explanation]:
    """What keeps the line from its reader on some host: the version, or another setting that wins."""
    for use in question.uses:
        hosts = after.of(use.role)
        if use.role not in question.roles:
            continue
        for host in hosts:
            only = (host.name,) if len(hosts) > 1 else ()
            if use.is_lease:
                found = _lease_mask(question, use, value, host, only, job)
            else:
                found = _unread(question, use, host) or _mask(question, use, value, host, only)
            if found:
                yield found


def _unread(question: Question, use: Use, host: Host) -> Explanation | None:
    history = None if use.knob or host.catalog.knob(question.name) else host.catalog.history(question.name)
    span = use.knob or history
    if span and span.since and host.version < span.since:
        return Explanation(f"HTCondor {host.version} does not read {question.name}, which came in {span.since}.")
    if span and span.until and host.version >= span.until:
        return Explanation(f"HTCondor {host.version} does not read {question.name}, which went in {span.until}.")
    return None


def _mask(question: Question, use: Use, value: str, host: Host, only: tuple[str, ...]) -> Explanation | None:
    setting = use.deciding(host)
    if from_what_if(setting) or (not value and not setting.from_site):
        return None
    if "." in question.spelling and not question.spelling.upper().startswith(f"{use.reader}."):
        if any(question.spelling.upper().startswith(f"{other.reader}.") for other in question.uses):
            return None
        return Explanation(f"{question.name} is read by {_program(use.reader)}, which does not see that prefix.")
    line = setting.source.assignment
    winner = line.name if line else setting.name
    text = f"{question.spelling} is masked for {_program(use.reader)} by {'' if line else 'the default of '}{winner}."
    return Explanation(text, settings=(setting,), instead=(Change(use.role, winner, value, use.applies, only),))


def _lease_mask(
    question: Question, use: Use, value: str, host: Host, only: tuple[str, ...], job: Job
) -> Explanation | None:
    lease = read_submit(host, job).lease
    others = [each for each in lease.leases if not from_what_if(each.setting)] if lease else []
    if not lease or not others:
        return None
    winner = others[0]
    lines = lease.lever.changes(int(value)) if lease.lever and value.isdecimal() and len(value) < 11 else ()
    instead = tuple(Change(use.role, knob, text, use.applies, only) for knob, text in lines)
    if winner.source is Source.SUBMIT_FILE:
        return Explanation(f"The job's own job_lease_duration wins over {question.spelling}.")
    if question.name in LEASE_MACROS and winner.source in (Source.BUILT_IN, Source.DEFAULT_KNOB):
        return Explanation(f"A macro named {question.spelling} gives no job a lease by itself.", instead=instead)
    if unread := _unread(question, use, host) if question.name not in LEASE_MACROS else None:
        return Explanation(unread.text, instead=instead)
    line = winner.setting.source.assignment
    through = {Source.SUBMIT_ATTRS: " through SUBMIT_ATTRS", Source.TRANSFORM: ", a transform in the schedd"}
    text = (
        f"{question.spelling} is masked: {'some ' if len(others) < len(lease.leases) else ''}jobs take their lease "
        f"from {line.spelling if line else winner.setting.name}{through.get(winner.source, '')}."
    )
    return Explanation(text, settings=(winner.setting,), instead=instead)


def inert(question: Question, before: Pool, after: Pool, table: Sequence[Outage]) -> Explanation:
    """For a line that reaches its reader, and moves no figure."""
    if question.name in OUTAGE_SYSCTLS:
        doubt = next((outage.why for outage in table if outage.status is Status.UNKNOWN), None)
        if doubt:
            return Explanation(f"The outages cannot be worked out: {doubt}.", certain=False)
        return _limited_elsewhere(question, [each for each in table if each.scenario is Scenario.NETWORK_PARTITION])
    if not question.uses:
        return unmodelled(question, before)
    name, use = question.name, question.uses[0]
    if use.role not in question.roles and all(other.role not in question.roles for other in question.uses):
        return Explanation(f"{name} is read by {_program(use.reader)}, on {use.role.value} hosts.")
    same = all(
        each.deciding(old).source.sketch == each.deciding(new).source.sketch
        for each in question.uses
        for old, new in zip(before.of(each.role), after.of(each.role))
    )
    if same and not use.effect.endswith("running job"):
        return Explanation(f"{name} already has that value.")
    if use.topic is Topic.OUTAGE:
        return _outside_the_sums(question, table)
    if use.topic is Topic.CAPACITY:
        return Explanation(f"{name} moves no ceiling on running jobs here.")
    text = f"{name} {use.effect}."
    if use.topic is Topic.EVICTION and _beyond_the_model(name, after):
        return Explanation(f"{text} What it does here depends on the jobs and the slots.", certain=False)
    return Explanation(text if "running job" in text else f"{text} Here it changes no job's undisturbed run time.")


def _beyond_the_model(name: str, pool: Pool) -> bool:
    return name in _SUSPENSION or any(
        eviction.enabled is not False
        and (
            eviction.trigger is _POLICIES.get(name)
            or (eviction.status == "unknown" and name in eviction.why)
            or (eviction.status != "known" and any(setting.name == name for setting in eviction.limited_by))
        )
        for each in eviction_classes(pool)
        for eviction in each.evictions
    )


def _outside_the_sums(question: Question, table: Sequence[Outage]) -> Explanation:
    scenarios = {scenario for use in question.uses if use.knob for scenario in use.knob.scenarios}
    relevant = [outage for outage in table if outage.scenario in scenarios]
    if doubt := next((outage.why for outage in relevant if outage.status is Status.UNKNOWN), None):
        return Explanation(f"The outages that {question.name} bears on cannot be worked out: {doubt}.", certain=False)
    if question.name.startswith("CCB_") and not any(outage.central for outage in table):
        return Explanation(f"{question.name} has no effect on running jobs here: no shadow needs the broker (CCB).")
    if question.name == ALIVES_MISSED:
        ends = [(timers, outage.execute[0].timers[0]) for outage in relevant for timers in outage.submit[0].timers]
        if all(usable_lease(submit) for submit, _ in ends):
            renewed = not any(claim_needs_schedd(*pair) for pair in ends)
            return Explanation(
                f"{ALIVES_MISSED} has no effect on running jobs: when a job starts, its own lease replaces the claim "
                "lease that this knob sets"
                + (", and the startd renews a busy claim without waiting for alives." if renewed else ".")
            )
        if not any(claim_needs_schedd(*pair) for pair in ends):
            return Explanation(f"{ALIVES_MISSED} has no effect on running jobs: the startd renews a busy claim itself.")
    return _limited_elsewhere(question, relevant)


def _limited_elsewhere(question: Question, table: Sequence[Outage]) -> Explanation:
    others = ([limit.name for limit in outage.limits if limit.name != question.name] for outage in table)
    limits = listed(names[0] for names in others if names)
    text = f"That value of {question.name} does not change how long an outage every job survives"
    return Explanation(f"{text}, which is limited by {limits}." if limits else f"{text}.")


def hazards(question: Question, value: str) -> Iterator[str]:
    if question.name == "MAX_JOBS_RUNNING":  # schedd.cpp: timeout, preempt; 25.14
        yield "Each running job costs a shadow's memory. If more are running than the limit, the schedd evicts some."
    if question.name in _RECONNECT_PAUSES and value and not value.strip("0."):  # baseshadow.cpp: nextReconnectDelay
        yield "With 0 there is no pause at all: where its attempts are refused at once, a shadow repeats them flat out."
    # claim.cpp: startLeaseTimer, against schedd.cpp: sendAlives and, from 25.4.0, checkClaimLeases.
    if question.name == ALIVES_MISSED and value.isdecimal() and len(value) < 11 and int(value) > MOST_ALIVE_INTERVALS:
        yield (
            f"Above {MOST_ALIVE_INTERVALS} it is a hazard: the startd's alives then come further apart than the "
            f"{SCHEDD_ALIVES_MISSED} intervals that the schedd waits. Where the schedd relies on them, it drops "
            "healthy claims: those of jobs without a lease, and from 25.4.0 idle ones."
        )


def unmodelled(question: Question, pool: Pool) -> Explanation:
    name, host = question.name, pool.hosts[0]
    if question.sysctl:
        return Explanation(f"{name} is a kernel setting, and moves no figure that is modelled here.", certain=False)
    if name in LEASE_LISTS:
        return Explanation(
            f"{name} gives jobs a lease if it lists JobLeaseDuration and a macro of that name is set. Here it changes "
            "no lease, and what else it adds to a job is not modelled.",
            certain=False,
        )
    if question.knob:
        readers = listed(map(_program, sorted(question.knob.readers)))
        roles = listed(role.value for role in question.roles)
        who = f"is read by {readers}, on {roles} hosts" if readers else "may be read by any daemon"
        return Explanation(f"{name} {who}. Its effect is not modelled.", certain=False)
    if any(is_site_macro(each, name) for each in pool.seen):
        return Explanation(f"{name} is a macro of this site, and moves no figure that is modelled.", certain=False)
    versions = listed(map(str, pool.versions))
    if history := host.catalog.history(name):
        when = f", which came in {history.since}" if history.since and host.version < history.since else ""
        return Explanation(f"HTCondor {versions} does not read {name}{when}.")
    near = nearest(name, host.catalog.names)
    hint = f" Did you mean {near}?" if near else ""
    if not host.catalog.knows_names:
        newest = host.catalog.newest_read
        return Explanation(f"{name} is no knob of HTCondor {newest}, but may be new since.{hint}", certain=False)
    return Explanation(f"HTCondor {versions} has no knob named {name}.{hint}", certain=False)


def _program(subsystem: str) -> str:
    return _PROGRAMS.get(subsystem, f"the {subsystem.lower()}")

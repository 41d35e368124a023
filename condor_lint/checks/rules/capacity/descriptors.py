"""Descriptor limits that do not do what they seem to, or that are too low for the load."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from condor_lint.checks.lines import require_everything_seen
from condor_lint.checks.problems import Problem, at, risk
from condor_lint.checks.registry import check_host, check_roles
from condor_lint.checks.shared.ceilings import EVICTS, allowed, places, short_of_jobs
from condor_lint.findings import Severity
from condor_lint.model.capacity import descriptors
from condor_lint.model.capacity import readings as read
from condor_lint.model.capacity.arithmetic import DEFAULT_JOB_LIMIT_CAP
from condor_lint.model.capacity.ceilings import SCHEDD_DESCRIPTORS, SHARED_PORT_DESCRIPTORS, job_limit
from condor_lint.model.capacity.descriptors import DecidedBy
from condor_lint.model.capacity.readings import GENERAL_KNOB, PENDING_KNOB, Descriptors
from condor_lint.model.service import directive
from condor_lint.pool import Goals, Host, Role, Setting, Unknown, stock_host

_NAMES = {"SCHEDD": "the schedd", "COLLECTOR": "the collector", "SHARED_PORT": "the shared port daemon"}

_STARTED_WITH = (DecidedBy.UNIT, DecidedBy.PROCESS)


def _busy_daemons(host: Host) -> list[str]:
    """Those whose need for descriptors grows with the pool."""
    daemons = [name for name, role in (("SCHEDD", Role.SUBMIT), ("COLLECTOR", Role.CENTRAL)) if role in host.roles]
    return [*daemons, "SHARED_PORT"] if daemons and read.uses_shared_port(host.master) else daemons


def _touched(host: Host, subsystem: str) -> bool:
    """Whether the site wrote anything that bears on this daemon's limit."""
    knobs = (host.daemon(subsystem).value(name) for name in (GENERAL_KNOB, f"{subsystem}_{GENERAL_KNOB}"))
    return any(knob.assignment for knob in knobs) or any(line.name in ("LIMITNOFILE", "USER") for line in host.service)


def _limits(host: Host) -> list[Descriptors]:
    return [read.descriptor_limit(host, name) for name in _busy_daemons(host) if _touched(host, name)]


def _default_limit(host: Host, subsystem: str) -> int | None:
    try:
        return read.descriptor_limit(stock_host(Role.SUBMIT, host.version), subsystem).limit
    except Unknown:
        return None


def _having(limits: list[Descriptors]) -> str:
    return " and ".join(f"{_NAMES[each.subsystem]} at {each.limit}" for each in limits)


def _raising(limits: list[Descriptors], number: int) -> str:
    return ", ".join(f"{each.own.name} = {number}" for each in limits) + ", then restart"


@check_host("inert-descriptor-setting")
def inert_descriptor_setting(host: Host) -> Iterator[Problem]:
    built_in = [each for each in _limits(host) if each.decided_by is DecidedBy.OWN_KNOB and not each.own.from_site]
    passed = [each for each in built_in if each.general.value > each.limit]
    if passed:
        general = passed[0].general
        yield _inert(host, general, general.value, passed, risk(passed[0].subsystem != "SHARED_PORT"))
        return
    stated = directive(host, "LimitNOFILE")
    unit = read.unit_limit(host) if built_in and stated.from_site else None
    shipped = read.unit_limit(stock_host(Role.SUBMIT, host.version))
    if unit and unit.soft > (shipped.soft if shipped else 0):
        passed = [each for each in built_in if unit.soft > each.limit]
        if passed:
            yield _inert(host, stated, min(unit.soft, 2**20), passed, Severity.NOTE)


def _inert(host: Host, setting: Setting[Any], wanted: int, passed: list[Descriptors], severity: Severity) -> Problem:
    require_everything_seen(host, f"whether {passed[0].own.name} is set")
    name = setting.source.assignment.spelling if setting.source.assignment else setting.name
    jobs = job_limit(host)
    needs_it = passed[0].subsystem == "SCHEDD" and jobs.at_least > descriptors.usable(passed[0].limit)
    return Problem(
        f"{name} = {setting.value} leaves {_having(passed)} descriptors",
        at(setting, "yields to each daemon's own knob"),
        *(at(each.own, "counts as set") for each in passed),
        *(places(jobs) if needs_it else ()),
        detail="A daemon sets its limit to its own knob, built-in default included, whatever it inherited.",
        remedy=_raising(passed, wanted),
        severity=severity,
        by_version=True,
    )


@check_host("descriptor-limit-capped")
def descriptor_limit_capped(host: Host) -> Iterator[Problem]:
    limits = _limits(host)
    capped = [each for each in limits if each.limit < each.requested]
    if capped and read.runs_as_root(host):  # only a running daemon can fall short then
        yield Problem(
            f"a setting has not taken effect: as they run now, the limit holds {_having(capped)} descriptors",
            *(at(each.own if each.own.value > 0 else each.general, "read only at start") for each in capped),
            *(at(each.deciding) for each in capped),
            remedy="restart the daemons; if that does not raise it, the kernel or a container caps it",
        )
    elif capped:
        most = max(each.requested for each in capped)
        yield Problem(
            f"without root, no daemon can rise above the master's limit, which holds {_having(capped)} descriptors",
            at(capped[0].deciding, "the master's hard limit"),
            *(at(each.own, "asked for and logged, but not granted") for each in capped if each.own.value > 0),
            at(directive(host, "User"), "the master is not root"),
            remedy=f"make {'LimitNOFILE' if capped[0].decided_by in _STARTED_WITH else capped[0].deciding.name} "
            f"at least {most}, then restart",
        )
    elif limits and read.runs_as_root(host):
        general, unit = host.master.integer(GENERAL_KNOB, 0), read.unit_limit(host)
        if unit and 0 < general.value < min(unit.soft, *(each.limit for each in limits)):
            yield Problem(
                f"{GENERAL_KNOB} = {general.value} raises nothing: it lowers the daemons that have no knob of their "
                f"own from {unit.soft} descriptors, and leaves {_having(limits)}",
                at(general),
                at(directive(host, "LimitNOFILE"), "what they would inherit"),
                detail="If the master is not started as root, it caps every daemon.",
                remedy="delete the line",
                severity=Severity.NOTE,
                by_version=True,
            )


@check_roles("descriptors-below-jobs", Role.SUBMIT)
def descriptors_below_jobs(submit: Host) -> Iterator[Problem]:
    kinds = {"SCHEDD": SCHEDD_DESCRIPTORS, "SHARED_PORT": SHARED_PORT_DESCRIPTORS}
    short = {name: pair for name, kind in kinds.items() if (pair := short_of_jobs(submit, kind))}
    if not short:
        return
    lowest, jobs = min(short.values(), key=lambda pair: pair[0].at_least)
    most = jobs.at_most or 0
    limits = [read.descriptor_limit(submit, name) for name in short]
    enough = max(descriptors.needed_for(most), *(_default_limit(submit, name) or 0 for name in short))
    yield Problem(
        f"a mass start, finish or reconnect of jobs can exhaust {lowest.name}: "
        f"there is room for {lowest.number} connections, and {allowed(jobs)} jobs",
        *places(lowest),
        *(location for found, _ in short.values() for location in places(found)),
        *places(jobs),
        detail="A running job holds none of these descriptors, but takes one for each claim, transfer and update.",
        remedy=f"on submit, {_raising(limits, enough)}; or lower MAX_JOBS_RUNNING, {EVICTS}",
        severity=risk(any(_fewer_per_job(submit, each, most) for each in limits)),
        by_version=not all(each.deciding.from_site for each in limits),
    )


def _fewer_per_job(host: Host, found: Descriptors, jobs: int) -> bool:
    """Less than one descriptor for each job, and fewer than that version's defaults give."""
    default = _default_limit(host, found.subsystem) or found.limit
    return found.limit < jobs and found.limit * DEFAULT_JOB_LIMIT_CAP < default * jobs


def _lowered(host: Host, subsystem: str) -> tuple[Descriptors, int] | None:
    if subsystem not in _busy_daemons(host) or not _touched(host, subsystem):
        return None
    found, default = read.descriptor_limit(host, subsystem), _default_limit(host, subsystem)
    return (found, default) if default and found.limit < default and found.deciding.from_site else None


def _lowered_problem(found: Descriptors, default: int, consequence: str, severity: Severity) -> Problem:
    return Problem(
        f"{_NAMES[found.subsystem]} has {found.limit} descriptors, where the default is {default}{consequence}",
        at(found.deciding, "sets the limit; it is no minimum"),
        remedy="delete the line or raise it, then restart",
        severity=severity,
        by_version=True,
    )


@check_host("descriptor-limit-lowered")
def descriptor_limit_lowered(host: Host) -> Iterator[Problem]:
    """Whether these two have too few is for descriptors-below-jobs to say."""
    for subsystem in ("SCHEDD", "SHARED_PORT"):
        if lowered := _lowered(host, subsystem):
            yield _lowered_problem(*lowered, "", Severity.NOTE)


@check_roles("descriptor-limit-lowered", Role.CENTRAL, with_goals=True)
def collector_limit_lowered(central: Host, goals: Goals) -> Iterator[Problem]:
    """Where the pool's size is stated, execute-hosts-goal-missed judges the limit."""
    if goals.execute_hosts is None and (lowered := _lowered(central, "COLLECTOR")):
        found, default = lowered
        sockets = descriptors.usable(found.limit)
        consequence = f": past {sockets} daemons and CCB registrations it stops keeping their update connections"
        severity = risk(found.limit <= default // 2 and not central.in_container)
        yield _lowered_problem(found, default, consequence, severity)


@check_host("safety-limit-replaced")
def safety_limit_replaced(host: Host) -> Iterator[Problem]:
    for subsystem in (name for name in _busy_daemons(host) if name != "SHARED_PORT"):
        pending = read.pending_connects(host, subsystem)
        if not pending.value:
            continue
        found, name = read.descriptor_limit(host, subsystem), _NAMES[subsystem]
        built_in = descriptors.usable(found.limit)
        if pending.value < 0 or pending.value >= found.limit:
            consequence, severity = f"{name} takes on sockets until its {found.limit} descriptors run out", risk(True)
        elif pending.value < built_in:
            schedd = subsystem == "SCHEDD"
            stops = "requesting claims and queueing transfers" if schedd else "keeping update connections"
            consequence = f"{name} stops {stops} at {pending.value} sockets of any kind, in place of {built_in}"
            jobs = job_limit(host)
            enough = schedd and jobs.below(pending.value + 1)
            severity = risk(pending.value <= built_in // 2 and not enough)
        else:
            continue
        yield Problem(
            f"{consequence}: {PENDING_KNOB} replaces its safety limit",
            at(pending),
            at(found.deciding, f"{name}'s descriptors"),
            remedy="delete the line",
            severity=severity,
        )

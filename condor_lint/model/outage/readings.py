"""Reads the outage model's timers from a host, each knob as the daemon that uses it sees it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from condor_lint.language.records import State
from condor_lint.model.bounds import Scenario
from condor_lint.model.job.lease import ORDINARY_JOB, Job, JobLease, job_lease
from condor_lint.model.knobs import ModelledKnob
from condor_lint.model.outage.knobs import LEASE, LOSING, OUTAGE_KNOBS
from condor_lint.model.outage.misfits import HANG_TIMEOUT_IN_TABLE_SINCE, Misfit, misfits
from condor_lint.model.outage.timers import ASSUMED_RUNNING_JOBS, CentralTimers, ExecuteTimers, SubmitTimers
from condor_lint.pool import Daemon, Host, Role, Setting, Unknown

Timers = TypeVar("Timers", SubmitTimers, ExecuteTimers, CentralTimers)
Ends = TypeVar("Ends", SubmitTimers, ExecuteTimers)

OUTAGE_SYSCTLS = tuple(
    f"net.ipv4.tcp_{name}" for name in ("keepalive_time", "keepalive_intvl", "keepalive_probes", "retries2")
)
_UPDATE, _UPDATE_MAX = "starter_update_interval", "starter_update_interval_max"
_OWN_NAMES = ("FULL_HOSTNAME", "HOSTNAME", "IP_ADDRESS")
_SYSCTL_SCENARIOS = frozenset({Scenario.NETWORK_PARTITION, Scenario.SUBMIT_POWER_LOSS})


@dataclass(frozen=True)
class Doubt:
    """A value that could not be read, and the scenarios that need it."""

    unknown: Unknown
    scenarios: frozenset[Scenario]


@dataclass(frozen=True, eq=False)
class Side(Generic[Timers]):
    """One end of a running job's connection, or its broker."""

    host: Host
    timers: tuple[Timers, ...]  # one for each of `lease.leases`, in that order; otherwise just one
    by_field: Mapping[str, Setting[Any]]  # what decides each field of the timers, where this version reads a knob
    settings: Mapping[str, Setting[Any]]  # the same under the names in `Bounds.limited_by`
    lease: JobLease | None = None  # None on the execute side, and where it is in doubt
    doubts: tuple[Doubt, ...] = ()  # the timers hold the default in place of each
    misfits: tuple[Misfit, ...] = ()  # the cause of some of the doubts

    def doubt(self, scenario: Scenario | None = None) -> Unknown | None:
        """Why the timers cannot speak for that scenario; with none given, for every scenario."""
        return next((each.unknown for each in self.doubts if scenario is None or scenario in each.scenarios), None)


def submit_side(host: Host, job: Job = ORDINARY_JOB, scenario: Scenario | None = None) -> Side[SubmitTimers]:
    """Raises Unknown for a value that the scenario needs; with none given, that any does.

    JOB_DEFAULT_LEASE_DURATION in `settings` is whatever decides the shortest lease, whose own name may be another.
    """
    return _certain(read_submit(host, job), scenario)


def execute_side(host: Host, scenario: Scenario | None = None) -> Side[ExecuteTimers]:
    """Raises Unknown as `submit_side` does."""
    return _certain(read_execute(host), scenario)


def read_submit(host: Host, job: Job = ORDINARY_JOB, running_jobs: int = ASSUMED_RUNNING_JOBS) -> Side[SubmitTimers]:
    """As `submit_side`, but it raises nothing: ask `Side.doubt` before using the timers."""
    defaults = SubmitTimers(
        host.version,
        parallel=job.universe == "parallel",
        file_transfer=job.file_transfer,
        running_jobs=running_jobs,
        head_node=host.roles_known and Role.CENTRAL in host.roles,
    )
    side = _with_broker(_read(host, Role.SUBMIT, defaults), "SCHEDD")
    try:
        lease = job_lease(host, job)
    except Unknown as unknown:
        return replace(side, doubts=(Doubt(unknown, LOSING), *side.doubts))
    setting = lease.shortest.setting
    return replace(
        side,
        timers=tuple(replace(side.timers[0], job_lease=each.seconds) for each in lease.leases),
        by_field={**side.by_field, LEASE.field: setting},
        settings={**side.settings, LEASE.name: setting},
        lease=lease,
    )


def read_execute(host: Host) -> Side[ExecuteTimers]:
    """As `execute_side`, but it raises nothing: ask `Side.doubt` before using the timers."""
    return _with_broker(_read(host, Role.EXECUTE, ExecuteTimers(host.version)), "STARTD")


def read_central(host: Host) -> Side[CentralTimers]:
    """It raises nothing: ask `Side.doubt` before using the timers."""
    return _read(host, Role.CENTRAL, CentralTimers(host.version))


def ccb_address(host: Host, subsystem: str) -> Setting[str] | None:
    """The line that puts that daemon behind CCB, if one does. It counts even where CONDOR_HOST was not seen."""
    daemon = _listener(host, subsystem)
    value = daemon.value("CCB_ADDRESS")
    names_collector = any(reference.name in ("COLLECTOR_HOST", "CONDOR_HOST") for reference in value.references)
    return Setting(value.sketch, value, daemon) if value.assignment and (value.sketch or names_collector) else None


def _with_broker(side: Side[Ends], subsystem: str) -> Side[Ends]:
    address = ccb_address(side.host, subsystem)
    name = side.host.daemon(subsystem).value("PRIVATE_NETWORK_NAME")
    per_host = any(reference.name in _OWN_NAMES for reference in name.references)
    shared = name.text if name.assignment and not per_host else None
    return replace(
        side,
        timers=(replace(side.timers[0], behind_ccb=address is not None, network_name=shared or None),),
        settings={**side.settings, "CCB_ADDRESS": address} if address else side.settings,
        doubts=tuple(each for each in side.doubts if address or not each.unknown.what.startswith("CCB_")),
    )


def _certain(side: Side[Timers], scenario: Scenario | None) -> Side[Timers]:
    doubt = side.doubt(scenario)
    if doubt:
        raise doubt
    return side


def _read(host: Host, role: Role, defaults: Timers) -> Side[Timers]:
    by_field: dict[str, Setting[Any]] = {}
    settings: dict[str, Setting[Any]] = {}
    doubts = []
    for knob in OUTAGE_KNOBS:
        if knob.role is not role or knob is LEASE or not knob.read_by(host.version):
            continue
        try:
            setting = by_field[knob.field] = _setting(_reader(host, knob), knob, getattr(defaults, knob.field))
        except Unknown as unknown:
            doubts.append(Doubt(unknown, knob.scenarios))
            continue
        settings[knob.specific or knob.name] = setting
        if knob.name not in settings or settings[knob.name].name != knob.name:
            settings[knob.name] = setting
    values = {field: setting.value for field, setting in by_field.items()}
    for name, text in host.sysctl:
        field = name.removeprefix("net.ipv4.")
        if name in OUTAGE_SYSCTLS and hasattr(defaults, field):
            if re.fullmatch(r"[0-9]{1,10}", text.strip()):
                values[field] = int(text)
            else:
                doubts.append(Doubt(Unknown(name, f"{text!r} is not a whole number"), _SYSCTL_SCENARIOS))
    found = tuple(misfits(replace(defaults, **values), [setting.name for setting in by_field.values()]))
    # A limit that another setting gives is only as sure as that setting.
    found = tuple(each for each in found if each.field != _UPDATE_MAX or _UPDATE in by_field)
    for misfit in found:
        del values[misfit.field]
        doubts.append(_doubt(misfit, by_field[misfit.field]))
    return Side(host, (replace(defaults, **values),), by_field, settings, doubts=tuple(doubts), misfits=found)


def _doubt(misfit: Misfit, setting: Setting[Any]) -> Doubt:
    why = f"{setting.value} is out of range" if misfit.exits else f"the outage model does not hold for {setting.value}"
    return Doubt(Unknown(setting.name, why), frozenset(Scenario))


def _reader(host: Host, knob: ModelledKnob) -> Daemon:
    if knob.reader == "SHARED_PORT":
        return _listener(host, "COLLECTOR" if knob.role is Role.CENTRAL else "STARTD")
    return host.daemon(knob.reader)


def _listener(host: Host, subsystem: str) -> Daemon:
    """The daemon that accepts connections for that one, and registers with the broker."""
    with suppress(Unknown):
        if not host.daemon(subsystem).boolean("USE_SHARED_PORT", False).value:
            return host.daemon(subsystem)
    return host.daemon("SHARED_PORT")


def _setting(daemon: Daemon, knob: ModelledKnob, default: float | None) -> Setting[Any]:
    """The type of the default says how HTCondor reads the knob."""
    name = next((name for name in knob.names if daemon.value(name).state is not State.UNDEFINED), knob.name)
    value = daemon.value(name)
    if name == "STARTD_SENDS_ALIVES":  # schedd.cpp: the match_rec constructor compares the text
        return Setting(daemon.text(name).value.lower() != "false", value, daemon)
    if default is None:
        return Setting(None, value, daemon) if value.state is State.UNDEFINED else daemon.integer(name)
    if isinstance(default, bool):
        return daemon.boolean(name, default)
    if isinstance(default, float):
        number = daemon.number(name, default)
        if not 0 <= number.value < float("inf"):
            raise Unknown(name, f"{number.value} is out of range")
        return number
    if name == "NOT_RESPONDING_TIMEOUT" and not value.assignment and daemon.host.version < HANG_TIMEOUT_IN_TABLE_SINCE:
        return Setting(default, replace(value, text=str(default)), daemon)
    return daemon.integer(name, default)

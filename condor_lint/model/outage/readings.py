"""Reads the outage model's timers from a host, each knob as the daemon that uses it sees it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from condor_lint.language.records import State
from condor_lint.model.bounds import Scenario
from condor_lint.model.job.lease import ORDINARY_JOB, Job, JobLease, job_lease
from condor_lint.model.knobs import ModelledKnob
from condor_lint.model.outage.knobs import LEASE, LOSING, OUTAGE_KNOBS
from condor_lint.model.outage.misfits import HANG_TIMEOUT_IN_TABLE_SINCE, Misfit, misfits
from condor_lint.model.outage.timers import ExecuteTimers, SubmitTimers
from condor_lint.pool import Daemon, Host, Role, Setting, Unknown

Timers = TypeVar("Timers", SubmitTimers, ExecuteTimers)

OUTAGE_SYSCTLS = tuple(
    f"net.ipv4.tcp_{name}" for name in ("keepalive_time", "keepalive_intvl", "keepalive_probes", "retries2")
)
_UPDATE, _UPDATE_MAX = "starter_update_interval", "starter_update_interval_max"
_SYSCTL_SCENARIOS = frozenset({Scenario.NETWORK_PARTITION, Scenario.SUBMIT_POWER_LOSS})


@dataclass(frozen=True)
class Doubt:
    """A value that could not be read, and the scenarios that need it."""

    unknown: Unknown
    scenarios: frozenset[Scenario]


@dataclass(frozen=True, eq=False)
class Side(Generic[Timers]):
    """One end of a running job's connection."""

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


def read_submit(host: Host, job: Job = ORDINARY_JOB) -> Side[SubmitTimers]:
    """As `submit_side`, but it raises nothing: ask `Side.doubt` before using the timers."""
    side = _read(host, Role.SUBMIT, SubmitTimers(host.version, parallel=job.universe == "parallel"))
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
    return _read(host, Role.EXECUTE, ExecuteTimers(host.version))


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
    if knob.reader == "SHARED_PORT" and not host.daemon("STARTD").boolean("USE_SHARED_PORT", False).value:
        return host.daemon("STARTD")
    return host.daemon(knob.reader)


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

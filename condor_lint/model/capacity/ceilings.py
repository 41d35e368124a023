"""Every ceiling on a host's load, with the settings that put it there."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from condor_lint.language.records import State
from condor_lint.model.capacity import arithmetic as capacity
from condor_lint.model.capacity import descriptors
from condor_lint.model.capacity import readings as read
from condor_lint.model.capacity.arithmetic import Load, Resource
from condor_lint.model.service import directive
from condor_lint.pool import Host, Role, Setting, Unknown


@dataclass(frozen=True)
class Ceiling:
    """A number, or with `unknown` the range in which it lies."""

    name: str  # completes "limited by ..."
    resource: Resource
    load: Load
    hard: bool  # false for a risk: the load can be passed, but a burst then fails or the daemon slows down
    at_least: int = 0
    at_most: int | None = None
    settings: tuple[Setting[Any], ...] = ()  # the chief one first
    arithmetic: str = ""
    unknown: Unknown | None = None

    @property
    def number(self) -> int | None:
        return None if self.unknown else self.at_most

    def below(self, load: int) -> bool:
        """Whether it is surely less than that."""
        return self.at_most is not None and self.at_most < load

    def admits(self, load: int) -> bool:
        """Whether it is surely no less than that."""
        return self.at_least >= load

    def at(self, number: int, arithmetic: str, *settings: Setting[Any]) -> Ceiling:
        return replace(self, at_least=number, at_most=number, arithmetic=arithmetic, settings=settings)


_JOBS = Load.RUNNING_JOBS
JOB_LIMIT = Ceiling("MAX_JOBS_RUNNING", Resource.JOB_LIMIT, _JOBS, hard=True)
SCHEDD_DESCRIPTORS = Ceiling("the schedd's descriptors", Resource.DESCRIPTORS, _JOBS, hard=False)
SHARED_PORT_DESCRIPTORS = Ceiling("the shared port daemon's descriptors", Resource.DESCRIPTORS, _JOBS, hard=False)
TASKS = Ceiling("systemd's task limit", Resource.PROCESSES, _JOBS, hard=True)
PROCESS_IDS = Ceiling("the kernel's process limit", Resource.PROCESSES, _JOBS, hard=True)
PORTS = Ceiling("the port range", Resource.PORTS, _JOBS, hard=True)
MEMORY = Ceiling("memory for shadows", Resource.MEMORY, _JOBS, hard=True)
COLLECTOR_SOCKETS = Ceiling("the collector's safety limit", Resource.DESCRIPTORS, Load.DAEMONS_SERVED, hard=False)
COLLECTOR_DESCRIPTORS = Ceiling("the collector's descriptors", Resource.DESCRIPTORS, Load.DAEMONS_SERVED, hard=True)


def ceilings(host: Host) -> tuple[Ceiling, ...]:
    """Those of the host's roles. It raises nothing. Memory has a ceiling only where DETECTED_MEMORY is stated."""
    kinds = (kind for kind in _READERS if (Role.SUBMIT if kind.load is _JOBS else Role.CENTRAL) in host.roles)
    return tuple(found for found in (ceiling(host, kind) for kind in kinds) if found)


def ceiling(host: Host, kind: Ceiling) -> Ceiling | None:
    """One of the kinds above, for this host; None where it does not apply."""
    try:
        return _READERS[kind](host)
    except Unknown as unknown:
        return replace(kind, unknown=unknown)


def job_limit(host: Host) -> Ceiling:
    """MAX_JOBS_RUNNING. Its default follows the memory, so without that fact it is a range."""
    schedd = host.daemon("SCHEDD")
    value = schedd.value("MAX_JOBS_RUNNING")
    default = value.assignment is None or value.state is State.UNDEFINED
    as_default = default or "".join((value.raw or "").upper().split()) == "MIN({$(DETECTED_MEMORY),10000})"
    cap = capacity.DEFAULT_JOB_LIMIT_CAP
    try:
        memory = read.detected_memory(host) if as_default else None
        if as_default and memory is None:
            why = "its default follows the host's memory; set it, or state the fact DETECTED_MEMORY"
            return replace(
                JOB_LIMIT,
                at_most=cap,
                settings=(Setting(cap, value, schedd),),
                arithmetic=f"the memory in MiB, and at most {cap}",
                unknown=Unknown("MAX_JOBS_RUNNING", why),
            )
        jobs = schedd.integer("MAX_JOBS_RUNNING", min(memory.value, cap) if memory else None)
    except Unknown as unknown:
        return replace(JOB_LIMIT, unknown=unknown)
    return JOB_LIMIT.at(max(jobs.value, 0), "one shadow for each job", jobs)


def _sockets(kind: Ceiling, host: Host, subsystem: str) -> Ceiling:
    found, pending = read.descriptor_limit(host, subsystem), read.pending_connects(host, subsystem)
    sockets = descriptors.usable(found.limit, pending.value)
    if not pending.value:
        return kind.at(sockets, f"{found.limit} descriptors, less the fifth that is held back", found.deciding)
    if sockets == pending.value:
        return kind.at(sockets, f"{pending.name} is the safety limit", pending, found.deciding)
    return kind.at(sockets, f"{found.limit} descriptors, with none held back", found.deciding, pending)


def _descriptors(kind: Ceiling, host: Host, subsystem: str) -> Ceiling:
    found = read.descriptor_limit(host, subsystem)
    return kind.at(found.limit, f"{found.limit} descriptors, one for each connection", found.deciding)


def _shared_port(host: Host) -> Ceiling | None:
    shared = read.uses_shared_port(host.daemon("SCHEDD"))
    return _descriptors(SHARED_PORT_DESCRIPTORS, host, "SHARED_PORT") if shared else None


def _tasks(host: Host) -> Ceiling | None:
    setting = directive(host, "TasksMax")
    text = setting.value.strip()
    if text in ("", "infinity"):
        return None
    if not re.fullmatch(r"[0-9]{1,19}", text):
        raise Unknown("TasksMax", f"{text!r} is not a number of tasks; give one")
    return TASKS.at(int(text), f"{text} tasks, one for each shadow", setting)


def _process_ids(host: Host) -> Ceiling:
    stated = read.sysctl(host, "kernel.pid_max")
    if read.tuned_over(host, stated):
        most = max(capacity.TUNED_PID_MAX, stated.value[0] if stated else 0)
        return PROCESS_IDS.at(most, f"kernel tuning raises kernel.pid_max to {most}", read.kernel_tuning(host))
    if stated:
        return PROCESS_IDS.at(stated.value[0], f"{stated.value[0]} processes, one for each shadow", stated)
    why = "kernel tuning is off and distributions differ; state it under facts.sysctl"
    return replace(PROCESS_IDS, at_least=capacity.LEAST_DEFAULT_PID_MAX, unknown=Unknown("kernel.pid_max", why))


def _ports(host: Host) -> Ceiling:
    shadow = host.daemon("SHADOW")
    configured = read.configured_ports(shadow, outgoing=True)
    outgoing = configured or read.ephemeral_ports(host)
    incoming = None
    if not read.uses_shared_port(shadow):
        incoming = read.configured_ports(shadow, outgoing=False) or read.ephemeral_ports(host)
    if configured and read.reuses_ports(shadow):
        if incoming and incoming.range.size <= outgoing.range.size:
            arithmetic = f"ports {incoming.range}, one for each shadow to listen on"
            return PORTS.at(incoming.range.size, arithmetic, *incoming.settings)
        arithmetic = f"ports {outgoing.range}, which shadows can share only towards different hosts"
        return replace(PORTS, hard=False).at(outgoing.range.size, arithmetic, *outgoing.settings)
    if incoming is None:
        jobs = capacity.jobs_by_ports(outgoing.range, None)
        return PORTS.at(jobs, f"ports {outgoing.range}, one for each shadow", *outgoing.settings)
    ranges = sorted((outgoing, incoming), key=lambda ports: ports.range.size)
    named = " and ".join(dict.fromkeys(str(ports.range) for ports in ranges))
    settings = {setting.name: setting for ports in ranges for setting in ports.settings}
    jobs = capacity.jobs_by_ports(outgoing.range, incoming.range)
    return PORTS.at(jobs, f"ports {named}, two for each shadow without a shared port", *settings.values())


def _memory(host: Host) -> Ceiling | None:
    memory = read.detected_memory(host)
    if memory is None:
        return None
    arithmetic = f"{memory.value} MiB, and at least {capacity.SHADOW_MEBIBYTES} MiB for each shadow"
    return MEMORY.at(capacity.jobs_by_memory(memory.value), arithmetic, memory)


_READERS: dict[Ceiling, Callable[[Host], Ceiling | None]] = {
    JOB_LIMIT: job_limit,
    SCHEDD_DESCRIPTORS: lambda host: _sockets(SCHEDD_DESCRIPTORS, host, "SCHEDD"),
    SHARED_PORT_DESCRIPTORS: _shared_port,
    TASKS: _tasks,
    PROCESS_IDS: _process_ids,
    PORTS: _ports,
    MEMORY: _memory,
    COLLECTOR_SOCKETS: lambda host: _sockets(COLLECTOR_SOCKETS, host, "COLLECTOR"),
    COLLECTOR_DESCRIPTORS: lambda host: _descriptors(COLLECTOR_DESCRIPTORS, host, "COLLECTOR"),
}

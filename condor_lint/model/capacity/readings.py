"""Reads descriptor limits, port ranges and kernel limits from a host. Each function may raise Unknown."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Any

from condor_lint.catalog import Version
from condor_lint.language.lists import list_items
from condor_lint.language.recipe import Lines
from condor_lint.language.records import Assignment, Origin, State, Value
from condor_lint.model.capacity import descriptors
from condor_lint.model.capacity.arithmetic import LINUX_PORTS, TUNED_PORTS, Connections, PortRange, connections
from condor_lint.model.capacity.descriptors import DecidedBy, Limit, Request
from condor_lint.model.service import directive, kernel_setting
from condor_lint.pool import Daemon, Host, Process, Setting, Unknown

GENERAL_KNOB = "MAX_FILE_DESCRIPTORS"
PENDING_KNOB = "NETWORK_MAX_PENDING_CONNECTS"
PORT_SYSCTL = "net.ipv4.ip_local_port_range"

_NUMBER = r"[0-9]{1,10}"


@dataclass(frozen=True)
class Descriptors:
    """One daemon's real limit."""

    subsystem: str
    limit: int
    decided_by: DecidedBy
    deciding: Setting[Any]  # the knob or directive whose number the limit is
    own: Setting[int]
    general: Setting[int]

    @property
    def requested(self) -> int:
        """What the daemon asks for, and logs; 0 for nothing."""
        return Request(self.own.value, self.general.value).descriptors


def runs_as_root(host: Host) -> bool:
    if host.processes:
        return host.processes[0].root
    return directive(host, "User").value.strip() in ("", "root", "0")


def uses_shared_port(daemon: Daemon) -> bool:
    return daemon.boolean("USE_SHARED_PORT", False).value


def unit_limit(host: Host) -> Limit | None:
    """LimitNOFILE, as `N` or `SOFT:HARD`; None where no unit is known to set it."""
    text = directive(host, "LimitNOFILE").value.strip()
    if not text:
        return None
    if not re.fullmatch(rf"(?:{_NUMBER}|infinity)(?::(?:{_NUMBER}|infinity))?", text):
        raise Unknown("LimitNOFILE", f"{text!r} is not a number, SOFT:HARD or infinity")
    numbers = [descriptors.UNLIMITED if part == "infinity" else int(part) for part in text.split(":")]
    if numbers[0] > numbers[-1] and "infinity" not in text.split(":")[1:]:
        raise Unknown("LimitNOFILE", f"the soft limit in {text!r} is above the hard one")
    return Limit(numbers[0], numbers[-1])


def descriptor_limit(host: Host, subsystem: str) -> Descriptors:
    """For the master, or a daemon that it starts. A running daemon's own limit stands, unless a what-if moves it."""
    process = next((each for each in host.processes if each.subsystem == subsystem), None)
    what_ifs = (step.text.upper() for step in host.recipe.steps if isinstance(step, Lines))
    if process is None or any(GENERAL_KNOB in text for text in what_ifs):
        return _configured_limit(host, subsystem)
    configured = _configured_limit(host, subsystem)
    if configured.limit == process.soft_limit:
        return configured
    return replace(configured, limit=process.soft_limit, decided_by=DecidedBy.PROCESS, deciding=_seen(host, process))


def _seen(host: Host, process: Process) -> Setting[int]:
    name, text = "Max open files", str(process.soft_limit)
    line = Assignment(name, name, text, text, Origin(label=f"the running {process.subsystem.lower()}"))
    return Setting(process.soft_limit, Value(name, State.SET, text, text, line), host.daemon(process.subsystem))


def _configured_limit(host: Host, subsystem: str) -> Descriptors:
    root = runs_as_root(host)
    own, general = _knobs(host.daemon(subsystem))
    request = Request(own.value, general.value)
    if root and request.descriptors:  # whatever was inherited, even if that is unknown
        limit = descriptors.after_request(Limit(0, 0), request, root)
    else:
        master = Request(*(knob.value for knob in _knobs(host.master)))
        # Without a unit, the master's own limit shows what it was started with.
        unit = unit_limit(host)
        if host.processes and not (unit and host.service):
            unit = Limit(host.processes[0].soft_limit, host.processes[0].hard_limit, DecidedBy.PROCESS)
        if unit is None and not (root and master.descriptors):
            raise Unknown(
                f"the {subsystem.lower()}'s descriptor limit",
                f"it depends on what starts the master; set {own.name}, or give LimitNOFILE in condor.service",
            )
        limit = descriptors.child_limit(unit or Limit(0, 0), master, request, root)
    deciding: Setting[Any]
    if limit.decided_by is DecidedBy.UNIT:
        deciding = directive(host, "LimitNOFILE")
    elif limit.decided_by is DecidedBy.PROCESS:
        deciding = _seen(host, replace(host.processes[0], soft_limit=limit.soft))
    else:
        first, second = _knobs(host.master) if limit.decided_by is DecidedBy.MASTER else (own, general)
        deciding = first if first.value > 0 else second
    return Descriptors(subsystem, limit.soft, limit.decided_by, deciding, own, general)


def _knobs(daemon: Daemon) -> tuple[Setting[int], Setting[int]]:
    return daemon.integer(f"{daemon.subsystem}_{GENERAL_KNOB}", 0), daemon.integer(GENERAL_KNOB, 0)


def pending_connects(host: Host, subsystem: str) -> Setting[int]:
    return host.daemon(subsystem).integer(PENDING_KNOB, 0)


@dataclass(frozen=True)
class Ports:
    range: PortRange
    settings: tuple[Setting[Any], ...]


def port_pair(daemon: Daemon, prefix: str) -> tuple[Setting[int] | None, Setting[int] | None]:
    """LOWPORT and HIGHPORT with that prefix; None for one that is not set."""
    low, high = (
        None if daemon.value(name).state is State.UNDEFINED else daemon.integer(name)
        for name in (f"{prefix}LOWPORT", f"{prefix}HIGHPORT")
    )
    return low, high


def configured_ports(daemon: Daemon, outgoing: bool) -> Ports | None:
    """The range that a daemon binds in; None if it leaves that to the kernel (get_port_range.cpp: get_port_range)."""
    for prefix in ("OUT_" if outgoing else "IN_", ""):
        low, high = port_pair(daemon, prefix)
        if low is None:
            continue
        if high is None:
            return None
        if low.value or high.value:
            ports = PortRange(low.value, high.value)
            return Ports(ports, (low, high)) if ports.valid else None
    return None


def reuses_ports(daemon: Daemon) -> bool:
    """Whether outgoing connections to different peers can share a port of a configured range (sock.cpp: bind)."""
    return bool(daemon.host.catalog.knob("ALWAYS_REUSEADDR")) and daemon.boolean("ALWAYS_REUSEADDR", True).value


def kernel_tuning(host: Host) -> Setting[bool]:
    """Whether the master runs the shipped linux_kernel_tuning script, with the privilege that it needs."""
    enabled = host.master.boolean("ENABLE_KERNEL_TUNING", False)
    if not (enabled.value and host.catalog.knob("ENABLE_KERNEL_TUNING") and runs_as_root(host)):
        return Setting(False, enabled.source, enabled.daemon)
    script = host.master.value("LINUX_KERNEL_TUNING_SCRIPT")
    if script.assignment and not script.sketch.endswith("/linux_kernel_tuning"):
        raise Unknown(
            "the kernel's limits",
            "the site's own LINUX_KERNEL_TUNING_SCRIPT may change them; state them under facts.sysctl",
        )
    return enabled


def sysctl(host: Host, name: str, count: int = 1) -> Setting[tuple[int, ...]] | None:
    """A kernel setting of `count` whole numbers, if it was stated."""
    stated = kernel_setting(host, name)
    if stated is None:
        return None
    text = stated.value
    words = text.split()
    if len(words) != count or not all(re.fullmatch(_NUMBER, word) for word in words):
        raise Unknown(name, f"{text!r} is not {'a whole number' if count == 1 else f'{count} whole numbers'}")
    return Setting(tuple(map(int, words)), stated.source, host.master)


def tuned_over(host: Host, stated: Setting[Any] | None) -> bool:
    """Whether the shipped script has the last word. Beside a script of the site's own, what was stated stands."""
    if stated and host.processes:  # the script has run, and this is the outcome
        return False
    try:
        return kernel_tuning(host).value
    except Unknown:
        if stated:
            return False
        raise


def ephemeral_ports(host: Host) -> Ports:
    """The kernel's range on an access point, where the tuning script overwrites it at every start."""
    stated = sysctl(host, PORT_SYSCTL, 2)
    if tuned_over(host, stated):
        return Ports(TUNED_PORTS, (kernel_tuning(host),))
    return Ports(PortRange(*stated.value), (stated,)) if stated else Ports(LINUX_PORTS, (kernel_tuning(host),))


def tuned_listen_queue(version: Version) -> int:
    """What linux_kernel_tuning raises net.core.somaxconn to."""
    return 4096 if version >= Version(23, 0, 0) else 1024


def detected_memory(host: Host) -> Setting[int] | None:
    """In MiB, if it was stated."""
    schedd = host.daemon("SCHEDD")
    known = schedd.value("DETECTED_MEMORY").state in (State.SET, State.DEFAULT)
    return schedd.integer("DETECTED_MEMORY") if known else None


def collector_connections(execute: Host) -> Connections:
    """A broker counts only where CCB_ADDRESS names the host's own collector."""
    startd = execute.daemon("STARTD")
    updaters = sum(daemon.boolean("UPDATE_COLLECTOR_WITH_TCP", False).value for daemon in (execute.master, startd))
    brokers, collectors = (
        {address.removesuffix(":9618") for address in list_items(startd.value(name).sketch.lower())}
        for name in ("CCB_ADDRESS", "COLLECTOR_HOST")
    )
    by_macro = any(ref.name in ("COLLECTOR_HOST", "CONDOR_HOST") for ref in startd.value("CCB_ADDRESS").references)
    own_broker = bool(brokers & collectors) or (by_macro and not collectors)
    return connections(updaters, own_broker, uses_shared_port(startd))

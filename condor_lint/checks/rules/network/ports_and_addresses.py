"""Port ranges, the listen queue, and addresses that other hosts cannot reach."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from condor_lint.catalog import Version
from condor_lint.checks.context import Run
from condor_lint.checks.lines import Line, require_everything_seen
from condor_lint.checks.problems import Problem, at, risk
from condor_lint.checks.registry import check_host, check_line, check_roles, check_whole_pool
from condor_lint.checks.shared.ceilings import allowed, clearly_short, place, places, short_of_jobs
from condor_lint.findings import Severity
from condor_lint.language.records import State
from condor_lint.model.addresses import is_loopback_host, is_loopback_interface
from condor_lint.model.capacity import readings as read
from condor_lint.model.capacity.arithmetic import PortRange
from condor_lint.model.capacity.ceilings import PORTS
from condor_lint.pool import Daemon, Extent, Host, Role, Setting
from condor_lint.pool.readers import subsystems_of

_PORT_KNOBS = {f"{prefix}{end}PORT": prefix for prefix in ("", "IN_", "OUT_") for end in ("LOW", "HIGH")}
_ONLINE = "network-online.target"


@check_line("port-range-ignored")
def port_range_ignored(line: Line) -> Iterator[Problem]:
    prefix = _PORT_KNOBS.get(line.name)
    if prefix is None or not line.wins:
        return
    low, high = read.port_pair(line.daemon, prefix)
    first = low or high
    if first is None or first.name != line.name or not any(end and end.value for end in (low, high)):
        return
    if low and high:
        if not PortRange(low.value, high.value).valid:
            yield Problem(
                f"daemons ignore the port range {low.value} to {high.value} and take any port, which a firewall may "
                f"block: {'its ends are reversed' if 0 <= high.value < low.value else 'a port cannot be negative'}",
                at(low),
                at(high),
                remedy=f"make {low.name} the lower end and {high.name} the higher",
            )
        return
    missing = f"{prefix}{'HIGH' if low else 'LOW'}PORT"
    require_everything_seen(line.host, f"whether {missing} is set")
    yield Problem(
        f"daemons ignore {first.name}, because {missing} is not set",
        at(first),
        remedy=f"set {missing} too, or delete the line",
    )


@check_roles("port-range-too-small", Role.SUBMIT, Role.EXECUTE)
def port_range_too_small(submit: Host, execute: Host) -> Iterator[Problem]:
    short = short_of_jobs(submit, PORTS)
    if not short:
        return
    found, jobs = short
    # Through CCB the starter calls the shadow, so behind a shared port the shadow holds no port of its own.
    brokered = execute.daemon("STARTD").value("CCB_ADDRESS").state is not State.UNDEFINED
    hard = found.hard and not (brokered and read.uses_shared_port(submit.daemon("SHADOW")))
    effect = f"no more than {found.number} jobs can run" if hard else f"{found.number} ports can run short in a burst"
    yield Problem(
        f"{effect}, while {allowed(jobs)} jobs",
        *places(found),
        *places(jobs),
        remedy="on submit, widen the range to three ports for each job, or keep the shared port and delete the range",
        severity=risk(hard and clearly_short(found, jobs)),
    )


@check_host("listen-backlog-capped")
def listen_backlog_capped(host: Host) -> Iterator[Problem]:
    daemon = _main_daemon(host)
    stated = read.sysctl(host, "net.core.somaxconn")
    if not host.catalog.knob("SOCKET_LISTEN_BACKLOG") or not (
        stated or daemon.value("SOCKET_LISTEN_BACKLOG").assignment
    ):
        return
    backlog = daemon.integer("SOCKET_LISTEN_BACKLOG")
    tuned = read.tuned_listen_queue(host.version) if read.tuned_over(host, stated) else 0
    kernel = max(tuned, stated.value[0]) if stated else tuned
    if not kernel or backlog.value <= kernel:
        return
    yield Problem(
        f"the kernel silently cuts the listen queue from {backlog.value} to {kernel}"
        + ("" if stated else ", unless net.core.somaxconn was raised on the host"),
        at(backlog),
        *((place(stated),) if stated else ()),
        *((at(read.kernel_tuning(host), f"raises net.core.somaxconn to {tuned}"),) if kernel == tuned else ()),
        remedy=f"sysctl net.core.somaxconn={backlog.value}, and state it under facts.sysctl",
        severity=risk(bool(stated) and backlog.from_site),
    )


def _main_daemon(host: Host) -> Daemon:
    return host.daemon(subsystems_of(host)[0])


def _in_one_pool(host: Host, other: Host) -> bool:
    """Whether `host` needs `other`, or is named by it. A host with every role may be a personal pool."""
    if other is host or not other.roles or other.extent is Extent.FRAGMENT:
        return False
    if host.roles != frozenset(Role):
        return bool(other.roles - host.roles) and not (Role.CENTRAL in host.roles and other.roles == frozenset(Role))
    ours, theirs = (each.master.value("COLLECTOR_HOST") for each in (host, other))
    shared = ours.text is not None and ours.text == theirs.text and not is_loopback_host(ours)
    return shared and Role.CENTRAL not in other.roles


@check_whole_pool("loopback-in-pool")
def loopback_in_pool(run: Run) -> Iterator[Problem]:
    for group in run.pool.groups():
        for host in group.seen:
            if not host.roles or host.extent is Extent.FRAGMENT:
                continue
            problems = list(_on_loopback(host))
            if problems and any(_in_one_pool(host, other) for other in group.seen):
                yield problems[0]


def _on_loopback(host: Host) -> Iterator[Problem]:
    daemon = _main_daemon(host)
    collector = daemon.value("COLLECTOR_HOST")
    if Role.CENTRAL not in host.roles and "COLLECTOR" not in subsystems_of(host) and is_loopback_host(collector):
        lines = (*(ref.target for ref in collector.references), collector.assignment)
        yield Problem(
            "the host never joins the pool: it looks for the collector on its own loopback address, and runs none",
            *(at(line) for line in lines if line),
            remedy="name the central manager by an address that other hosts can reach",
            hosts=(host,),
        )
    interface = daemon.value("NETWORK_INTERFACE")
    forwarded = daemon.value("TCP_FORWARDING_HOST").state is not State.UNDEFINED
    if is_loopback_interface(interface) and not forwarded:
        yield Problem(
            "daemons advertise a loopback address, so other hosts that call them reach only themselves",
            at(Setting(interface.sketch, interface, daemon)),
            remedy="name the pool's network, as in NETWORK_INTERFACE = 10.1.*",
            hosts=(host,),
        )


@check_host("interface-may-be-loopback")
def interface_may_be_loopback(host: Host) -> Iterator[Problem]:
    if not host.roles or host.roles == frozenset(Role):
        return
    daemon = _main_daemon(host)
    interface = daemon.value("NETWORK_INTERFACE")
    if interface.state is State.UNKNOWN or (interface.text or "*") != "*":
        return
    waits = _waits_for_network(host)
    if interface.assignment is None and (waits or host.extent is Extent.FRAGMENT):
        return
    star = at(Setting("*", interface, daemon), "takes loopback if there is nothing else")
    yield Problem(
        "a daemon that starts before the network advertises 127.0.0.1, and no other host can reach it",
        replace(star, role=None),  # every daemon reads it, so the hosts of all roles share the finding
        *(at(line, f"does not wait for {_ONLINE}") for line in host.service if line.name == "AFTER" and not waits),
        detail="" if waits else f"No unit is known to start HTCondor after {_ONLINE} and to ask for that target.",
        remedy="name the pool's network, as in NETWORK_INTERFACE = 10.1.*: a daemon then exits if it is not there yet",
        severity=Severity.NOTE,
    )


def _waits_for_network(host: Host) -> bool:
    """A drop-in can only add to the ordering of the shipped unit; a whole unit of the site's replaces it."""
    replaced = any((line.origin.file or "").endswith(".service") for line in host.service)
    shipped_waits = Version(8, 4, 9) <= host.version < Version(8, 5, 0) or host.version >= Version(8, 5, 7)
    if shipped_waits and not replaced:
        return True
    naming = {line.name for line in host.service if _ONLINE in line.raw.split()}
    return "AFTER" in naming and bool(naming & {"WANTS", "REQUIRES"})

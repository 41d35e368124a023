"""Connections that go silent, and are noticed only after the job lease is spent or not at all."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from condor_lint.checks.pairings import Ends, Pairing, longer_than, restart_culprits, stock_ends
from condor_lint.checks.problems import Problem, at, risk
from condor_lint.checks.registry import check_host, check_pairings
from condor_lint.checks.rules.leases.remedies import assign, cure, restore
from condor_lint.durations import spoken
from condor_lint.findings import Severity
from condor_lint.model.outage.detection import KEEPALIVE_KNOB_SINCE, detection_seconds
from condor_lint.model.outage.knobs import LEASE, knob_for
from condor_lint.model.outage.partition import detects_within_lease
from condor_lint.model.outage.prediction import Scenario
from condor_lint.model.service import kernel_setting
from condor_lint.pool import Extent, Host, Role, Setting

PARTITION = Scenario.NETWORK_PARTITION
KEEPALIVE = knob_for(Role.SUBMIT, "keepalive_interval")

_CCB_HEARTBEAT = 300
_KERNEL_TIMERS = ("tcp_keepalive_time", "tcp_keepalive_intvl", "tcp_keepalive_probes")


def _detects(ends: Ends) -> bool:
    return detects_within_lease(ends.submit, ends.execute)


def _noticed(ends: Ends) -> str:
    seconds = detection_seconds(ends.submit, ends.execute)
    return (
        "the shadow never notices silence" if seconds is None else f"the shadow notices silence after {spoken(seconds)}"
    )


def _is_off(pairing: Pairing) -> bool:
    """0 leaves the timing to the kernel, which is as good as off unless the kernel was tuned."""
    interval = pairing.now.submit.keepalive_interval
    return interval < 0 or (interval == 0 and not _detects(pairing.now))


def _consequence(pairing: Pairing) -> str:
    return f"a network outage {longer_than(pairing.now.safe(PARTITION))} can kill running jobs"


@check_pairings("keepalive-off", PARTITION)
def keepalive_off(pairing: Pairing) -> Problem | None:
    now = pairing.now
    if not now.submit.job_lease or not _is_off(pairing):
        return None
    state = "keepalive is off" if now.submit.keepalive_interval else "the kernel's own keepalive times apply"
    places = pairing.places({KEEPALIVE: f"{state}, so {_noticed(now)}", LEASE: pairing.lease_label})
    remedy = restore(pairing, [KEEPALIVE])
    if _detects(now):
        message = "the shadow is slow to notice a dead connection, and only the long lease makes up for it"
        return Problem(message, *places, remedy=remedy, severity=Severity.NOTE)
    return Problem(
        f"{_consequence(pairing)}, although their lease is {spoken(now.submit.job_lease)}",
        *places,
        detail="The shadow only listens, so it needs keepalive to learn that the starter has dropped the "
        "connection. By the time it does, the lease is spent and it makes no attempt to reconnect.",
        remedy=remedy,
        severity=pairing.severity(PARTITION),
    )


@check_host("keepalive-off")
def keepalive_off_in_fragment(host: Host) -> Iterator[Problem]:
    if host.extent is Extent.FRAGMENT and KEEPALIVE.read_by(host.version):
        usual = stock_ends(host.version, host.version).submit.keepalive_interval
        setting = host.daemon(KEEPALIVE.reader).integer(KEEPALIVE.name, usual)
        if setting.value < 0:
            yield Problem(
                "if a submit host loads this file, a short network outage can kill running jobs",
                at(setting, "keepalive is off"),
                remedy=assign(Role.SUBMIT, setting, usual),
                severity=Severity.NOTE,
            )


@check_pairings("lease-below-detection", PARTITION)
def lease_below_detection(pairing: Pairing) -> Problem | None:
    now = pairing.now
    if not now.submit.job_lease or _detects(now) or _is_off(pairing):
        return None
    if _detects(now.taking(pairing.stock, restart_culprits(pairing))):
        return None  # the one cause is a lease too short for restarts, which is reported as such
    culprits = pairing.harmful(PARTITION, [KEEPALIVE])
    if not culprits and pairing.submit.host.extent is Extent.DEFAULTS and not pairing.changed([LEASE]):
        return None
    kernel = [at(setting, "delays that") for setting in _slow_kernel(pairing)]
    detail = f"{_noticed(now).capitalize()}, and counts the lease from its last contact: it may never try to reconnect."
    if not KEEPALIVE.read_by(now.submit.version):
        detail += (
            f" Before {KEEPALIVE_KNOB_SINCE} only the kernel times the probes: net.ipv4.tcp_keepalive_time on "
            f"submit is {now.submit.tcp_keepalive_time}."
        )
    return Problem(
        f"{_consequence(pairing)}: their lease can be spent before the shadow notices it",
        *(() if culprits else kernel),
        *pairing.places({LEASE: pairing.lease_label, KEEPALIVE: _noticed(now)}, culprits),
        *(kernel if culprits else ()),
        detail=detail,
        remedy=_kernel_remedy(now) or _restore_kernel(pairing) or cure(pairing, culprits, _detects),
        severity=pairing.severity(PARTITION),
    )


def _slow_kernel(pairing: Pairing) -> Iterator[Setting[str]]:
    """The lines of sysctl files that make the shadow notice silence later than the kernel's defaults would."""
    now = pairing.now
    for field in _KERNEL_TIMERS:
        setting = kernel_setting(pairing.submit.host, f"net.ipv4.{field}")
        usual = replace(now.submit, **{field: getattr(pairing.stock.submit, field)})
        sooner, later = (detection_seconds(timers, now.execute) or 0 for timers in (usual, now.submit))
        if setting and setting.from_site and sooner < later:
            yield setting


def _restore_kernel(pairing: Pairing) -> str:
    fields = (setting.name.rpartition(".")[2] for setting in _slow_kernel(pairing))
    usual = {field: getattr(pairing.stock.submit, field) for field in fields}
    if not usual or not _detects(replace(pairing.now, submit=replace(pairing.now.submit, **usual))):
        return ""
    return "on submit, " + " and ".join(f"net.ipv4.{field} = {value}" for field, value in usual.items())


def _kernel_remedy(now: Ends) -> str:
    """Where there is no knob, the kernel can do what the knob's default does in later versions."""
    seconds = now.submit.keepalive_interval
    tuned = replace(now, submit=replace(now.submit, tcp_keepalive_time=seconds))
    if KEEPALIVE.read_by(now.submit.version) or not _detects(tuned):
        return ""
    return f"on submit, sysctl -w net.ipv4.tcp_keepalive_time={seconds}"


@check_host("ccb-heartbeat-off")
def ccb_heartbeat_off(host: Host) -> Iterator[Problem]:
    startd = host.daemon("STARTD")
    if Role.EXECUTE not in host.roles or not startd.value("CCB_ADDRESS").sketch:
        return
    heartbeat = startd.integer("CCB_HEARTBEAT_INTERVAL", _CCB_HEARTBEAT)
    if heartbeat.value == 0:
        keepalive = startd.integer(KEEPALIVE.name, 0)
        watched = KEEPALIVE.read_by(host.version) and keepalive.value > 0
        yield Problem(
            "a shadow may be unable to reconnect: this host is slow to notice that it has lost its connection broker",
            at(heartbeat, "no heartbeat"),
            at(keepalive, "only TCP keepalive watches that connection" if watched else "and no timely keepalive"),
            detail="Until the host has registered with the broker again, nothing can open a connection to it.",
            remedy=assign(Role.EXECUTE, heartbeat, _CCB_HEARTBEAT),
            severity=risk(not watched),
        )

"""When each end notices that the connection between shadow and starter has gone silent."""

from __future__ import annotations

import math
from dataclasses import dataclass

from condor_lint.catalog import Version
from condor_lint.model.bounds import NEVER, Term, figure, remainder, setting, shortest, whole_seconds
from condor_lint.model.outage.claim import STARTER_RENEWS_CLAIM_SINCE, update_age
from condor_lint.model.outage.timers import CentralTimers, ExecuteTimers, SubmitTimers

KEEPALIVE_KNOB_SINCE = Version(8, 1, 4)
WATCHDOG_SINCE = Version(9, 5, 4)
_ONE_TIMEOUT_DECIDES_IN = Version(9, 9, 0)
"""In 8.8.17 the starter tries a failed read three times, and the last decides (NTsenders.cpp: ON_ERROR_RETURN)."""
USER_TIMEOUT_SINCE = Version(25, 8, 2)

LONGEST_RETRANSMISSION_GAP = 120
"""Linux doubles the gap between retransmissions from 0.2 s up to this (TCP_RTO_MIN, TCP_RTO_MAX)."""
_FIRST_RETRANSMISSION_GAP = 0.2

KERNEL_LATENESS = 9 / 8
"""Linux rounds long timers up by as much as an eighth."""

# sock.cpp: set_keepalive; 8.1.4 to 25.14. It also asks for probes 5 s apart, but a stray comma in
# CondorConfigure.cmake compiles that out, so the kernel's spacing holds. The same slip hid the user timeout.
_PROBES = 5
_USER_TIMEOUT_MARGIN = 25

_KNOB = "TCP_KEEPALIVE_INTERVAL"
_PROBERS = {SubmitTimers: "shadow", ExecuteTimers: "starter", CentralTimers: "broker"}


@dataclass(frozen=True)
class Keepalive:
    """One end's keepalive, in seconds since it last received a packet. NEVER where it is off."""

    first_probe: float
    spacing: int
    gives_up: Term


def keepalive(host: SubmitTimers | ExecuteTimers | CentralTimers) -> Keepalive:
    label = f"{_PROBERS[type(host)]}'s keepalive gives up"
    interval = host.keepalive_interval if host.version >= KEEPALIVE_KNOB_SINCE else 0
    knobs = (_KNOB,) if host.version >= KEEPALIVE_KNOB_SINCE else ()
    spacing = max(1, host.tcp_keepalive_intvl)
    if interval < 0:
        return Keepalive(NEVER, spacing, Term(label, NEVER, knobs=knobs))
    if interval == 0:
        interval, probes = host.tcp_keepalive_time, host.tcp_keepalive_probes
    elif host.version >= USER_TIMEOUT_SINCE:
        probes = math.ceil(_USER_TIMEOUT_MARGIN / spacing)
    else:
        probes = _PROBES
    gives_up = Term(label, interval + probes * spacing, f"{interval} + {probes} x {spacing}", knobs)
    return Keepalive(interval, spacing, gives_up)


def watchdog(submit: SubmitTimers, execute: ExecuteTimers) -> Term:
    """How long the shadow waits for the starter's next update.

    remoteresource.cpp: updateFromStarter, and job_info_communicator.cpp: startUpdateTimer; 23.9.6.
    """
    label = "shadow stops waiting for an update"
    if min(submit.version, execute.version) < WATCHDOG_SINCE:
        return Term(label, NEVER)
    interval, timeslice = execute.starter_update_interval, execute.starter_update_timeslice
    longest_interval = execute.starter_update_interval_max
    if longest_interval is None:
        longest_interval = int(min(interval * (1 / timeslice), 2**31)) if timeslice > 0 else interval
    longest_interval = max(interval, longest_interval)
    return Term(label, 3 * longest_interval, f"3 x {longest_interval}", ("STARTER_UPDATE_INTERVAL_MAX",))


def update_overdue(submit: SubmitTimers, execute: ExecuteTimers) -> Term:
    """How soon after silence begins the watchdog can fire."""
    return remainder("update overdue", watchdog(submit, execute), update_age(execute))


def detection(submit: SubmitTimers, execute: ExecuteTimers) -> Term:
    """How long the shadow needs to notice silence, from the last packet."""
    return shortest(keepalive(submit).gives_up, watchdog(submit, execute))


def detection_seconds(submit: SubmitTimers, execute: ExecuteTimers) -> int | None:
    """As `detection`; None if the shadow never notices."""
    return whole_seconds(detection(submit, execute).seconds)


def latest_detection(submit: SubmitTimers, execute: ExecuteTimers) -> Term:
    """As `detection`, with every kernel timer as late as it can be."""
    return shortest(late(keepalive(submit).gives_up), watchdog(submit, execute))


def late(timer: Term) -> Term:
    formula = f"({timer.formula}) x 9/8" if timer.formula else ""
    return Term(f"{timer.label}, at the latest", timer.seconds * KERNEL_LATENESS, formula, timer.knobs)


def retransmission_limit(execute: ExecuteTimers | CentralTimers) -> Term:
    """How long the kernel offers an unacknowledged update (Linux tcp_timer.c: retransmits_timed_out)."""
    label = "execute kernel stops retransmitting"
    if execute.version >= USER_TIMEOUT_SINCE and execute.keepalive_interval > 0:
        formula = f"{execute.keepalive_interval} + {_USER_TIMEOUT_MARGIN}"
        return Term(label, execute.keepalive_interval + _USER_TIMEOUT_MARGIN, formula, (_KNOB,))
    gaps = max(0, execute.tcp_retries2) + 1
    doubling = min(gaps, math.ceil(math.log2(LONGEST_RETRANSMISSION_GAP / _FIRST_RETRANSMISSION_GAP)))
    seconds = _FIRST_RETRANSMISSION_GAP * (2**doubling - 1) + (gaps - doubling) * LONGEST_RETRANSMISSION_GAP
    return Term(label, seconds, f"net.ipv4.tcp_retries2 = {execute.tcp_retries2}")


def answer_timeout(execute: ExecuteTimers) -> Term:
    """How long the starter waits for the shadow's answer (jic_shadow.cpp: updateShadow; sock.cpp: timeout; 23.9.6)."""
    label, knob = "starter stops waiting for an answer", "STARTER_UPLOAD_TIMEOUT"
    timeout, multiplier = execute.starter_upload_timeout, execute.timeout_multiplier
    if timeout <= 0:
        return Term(label, NEVER, knobs=(knob,))
    if multiplier > 1:
        return Term(label, timeout * multiplier, f"{timeout} x {multiplier}", (knob, "TIMEOUT_MULTIPLIER"))
    return setting(label, knob, timeout)


def least_patience(execute: ExecuteTimers) -> Term:
    """How long after sending an update the starter's end of the connection is sure to stand."""
    return shortest(answer_timeout(execute), retransmission_limit(execute))


def most_patience(execute: ExecuteTimers) -> Term:
    """How long after sending an unanswered update the starter is sure to have decided to close the connection."""
    count = 1 if execute.version >= _ONE_TIMEOUT_DECIDES_IN else 3
    return _after_timeouts(execute, count, "starter stops waiting for an answer, at the latest")


def longest_block(execute: ExecuteTimers) -> Term:
    """How long an unanswered update can keep the starter from everything else, a new shadow included.

    It waits out its timeout twice, because the macro that logs the failed read repeats it
    (NTsenders.cpp: ON_ERROR_RETURN; 23.9.6, and the trials). An answer during the second wait changes nothing.
    """
    count = 2 if execute.version >= _ONE_TIMEOUT_DECIDES_IN else 3
    return _after_timeouts(execute, count, "starter is blocked by an unanswered update")


def _after_timeouts(execute: ExecuteTimers, count: int, label: str) -> Term:
    limit = retransmission_limit(execute)
    # The kernel looks at its limit only when a retransmission is due.
    overrun = min(limit.seconds + 1, LONGEST_RETRANSMISSION_GAP)
    by_kernel = late(Term(limit.label, limit.seconds + overrun, f"{figure(limit.seconds)} + {figure(overrun)}"))
    if execute.version < STARTER_RENEWS_CLAIM_SINCE:  # Older starters only log a timeout.
        return by_kernel
    timeout = answer_timeout(execute)
    if count > 1:
        timeout = Term(label, count * timeout.seconds, f"{count} x {figure(timeout.seconds)}", parts=(timeout,))
    return shortest(timeout, by_kernel)


def retransmission_gap(deadline: float) -> Term:
    """How long before `deadline` the network must be back for a retransmission to get through by then.

    The gaps double, so none is much longer than the outage before it.
    """
    return Term("wait for a TCP retransmission", min(LONGEST_RETRANSMISSION_GAP, deadline / 2 + 1))

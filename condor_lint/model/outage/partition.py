"""Packets between submit and execute are dropped, and both ends keep running.

A job comes through in one of three ways, and the safe bound is that of the best:

- unnoticed: the network is back before either end gives up, so no lease is consulted;
- by a probe: the starter has given up, and a keepalive probe tells the shadow so within the lease;
- by reconnect: the shadow gives up within the lease, and one of its attempts finds the network back.

Only the first is sure to deliver the result of a job that transfers files: `transfer_key` says why.
"""

from __future__ import annotations

from dataclasses import replace

from condor_lint.catalog import Version
from condor_lint.model.bounds import NEVER, SLACK, SLACK_TERM, Bounds, Term, longest, remainder, shortest, total
from condor_lint.model.outage.broker import (
    REGISTRATION_LOST,
    claim_outlasts,
    execute_needs_broker,
    is_relayed,
    outlasts_sweep,
    registration_after_silence,
)
from condor_lint.model.outage.claim import (
    JOB_LEASE_KNOB,
    STARTER_RENEWS_CLAIM_SINCE,
    claim_lost,
    job_lease,
    update_age,
    usable_lease,
)
from condor_lint.model.outage.delivery import delivered
from condor_lint.model.outage.detection import (
    KERNEL_LATENESS,
    LONGEST_RETRANSMISSION_GAP,
    detection,
    keepalive,
    late,
    latest_detection,
    least_patience,
    longest_block,
    most_patience,
    retransmission_gap,
    update_overdue,
    watchdog,
)
from condor_lint.model.outage.reconnect import longest_pause, pause_after_refusals, unanswered_attempt
from condor_lint.model.outage.timers import CentralTimers, ExecuteTimers, SubmitTimers

LEASE_FROM_LAST_EXCHANGE_SINCE = Version(9, 10, 0)
"""Before it, the starter waits a whole lease from the moment it notices (jic_shadow.cpp: syscall_sock_disconnect)."""

_CLOCK_FIXED_IN_SERIES = (Version(24, 0, 21), Version(24, 12, 21), Version(25, 0, 11))
_CLOCK_FIXED_SINCE = Version(25, 11, 0)

_NOTHING = Term("not possible", -NEVER)
_UNDETECTED = "undetected-disconnect"
_EXPIRED = "job-lease-expired"


def partition(submit: SubmitTimers, execute: ExecuteTimers, central: CentralTimers) -> Bounds:
    """The execute host is cut off from the central host too."""
    if is_relayed(submit, execute, central):  # the collector answers the shadow's probes, and sends its own
        submit = replace(submit, keepalive_interval=central.keepalive_interval)
    running = _unnoticed(submit, execute)
    connected = replace(running, knobs=(), mode=None)
    if reconnects(submit):
        if execute_needs_broker(submit, execute):
            mended = _through_broker(submit, execute, central)
            if mended.mode == REGISTRATION_LOST:  # then a longer lease would not help
                running = replace(running, knobs=("CCB_SWEEP_INTERVAL",), mode=REGISTRATION_LOST)
            running = longest(mended, running)
        else:
            running = longest(_by_reconnect(submit, execute), _by_probe(submit, execute), running)
    running = shortest(running, claim_outlasts(submit, execute))
    lost = shortest(partition_lost(submit, execute), claim_lost(submit, execute))
    return delivered(submit, execute, running, connected, lost)


def partition_lost(submit: SubmitTimers, execute: ExecuteTimers) -> Term:
    """Even a parallel job may reconnect: one that has a single node does."""
    noticed = _surely_noticed(submit, execute)
    return longest(_last_reconnect(submit, execute), noticed) if usable_lease(submit) else noticed


def _through_broker(submit: SubmitTimers, execute: ExecuteTimers, central: CentralTimers) -> Term:
    """No attempt succeeds until the execute host has registered again, and under its old number."""
    label = "safe: the shadow reconnects through the broker within the lease"
    ways = [_NOTHING]
    probed = _by_probe(submit, execute)
    if probed is not _NOTHING:  # the shadow's first attempt fails too, so that pauses follow
        pause = pause_after_refusals(submit, LONGEST_RETRANSMISSION_GAP + execute.ccb_reconnect_time)
        ways.append(remainder(probed.label, probed, pause, unanswered_attempt(submit), mode=probed.mode))
    direct = longest(_by_reconnect(submit, execute), *ways)
    if direct is _NOTHING:
        return direct
    in_lease = remainder(label, direct, registration_after_silence(execute, direct.seconds), mode=direct.mode)
    return shortest(in_lease, outlasts_sweep(execute, central))


def reconnects(submit: SubmitTimers) -> bool:
    """Whether a living shadow tries to mend a broken connection.

    remoteresource.cpp: disconnectClaimSock, and parallelshadow.cpp: shouldAttemptReconnect; 23.9.6.
    """
    return usable_lease(submit) is not None and not submit.parallel


def detects_within_lease(submit: SubmitTimers, execute: ExecuteTimers) -> bool:
    """Whether the shadow is sure to notice silence while it has lease left to reconnect in."""
    by_keepalive = late(keepalive(submit).gives_up).seconds + _probe_lead(submit, execute)
    return min(by_keepalive, watchdog(submit, execute).seconds) + SLACK < (usable_lease(submit) or 0)


def _first_probe(submit: SubmitTimers, execute: ExecuteTimers) -> float:
    return min(keepalive(submit).first_probe, keepalive(execute).first_probe)


def _probe_lead(submit: SubmitTimers, execute: ExecuteTimers) -> int:
    """How far probes between two updates can put the keepalive's clock behind the lease's, which they do not renew."""
    interval = execute.starter_update_interval
    return interval if _first_probe(submit, execute) < interval else 0


def _before_last_probe(host: SubmitTimers | ExecuteTimers, submit: SubmitTimers, execute: ExecuteTimers) -> Term:
    probes = keepalive(host)
    idle = Term("age of the last packet", _first_probe(submit, execute) * KERNEL_LATENESS)
    last_gap = Term("wait for the last probe's answer", probes.spacing, "net.ipv4.tcp_keepalive_intvl")
    return remainder("a probe gets through", probes.gives_up, last_gap, shortest(update_age(execute), idle))


def _before(deadline: Term) -> Term:
    return remainder("an update gets through", deadline, retransmission_gap(deadline.seconds))


def _shadow_holds_on(submit: SubmitTimers, execute: ExecuteTimers) -> Term:
    return shortest(_before_last_probe(submit, submit, execute), _before(update_overdue(submit, execute)))


def _starter_holds_on(submit: SubmitTimers, execute: ExecuteTimers) -> Term:
    return shortest(_before(least_patience(execute)), _before_last_probe(execute, submit, execute))


def _unnoticed(submit: SubmitTimers, execute: ExecuteTimers) -> Term:
    # The starter's next update does for the shadow's keepalive what the answer to a probe would.
    by_update = _before(remainder("shadow gives up", detection(submit, execute), update_age(execute)))
    holds = shortest(longest(_shadow_holds_on(submit, execute), by_update), _starter_holds_on(submit, execute))
    safe = remainder("safe: neither end gives up the connection", holds, SLACK_TERM)
    knobs: tuple[str, ...] = (JOB_LEASE_KNOB,)
    if not reconnects(submit):
        knobs, mode = ((), "parallel-node-lost") if submit.parallel else (knobs, "no-lease")
    elif detects_within_lease(submit, execute):
        mode = _EXPIRED
    else:
        knobs, mode = (*knobs, *keepalive(submit).gives_up.knobs), _UNDETECTED
    return Term(safe.label, safe.seconds, safe.formula, knobs, safe.parts, mode)


def _by_probe(submit: SubmitTimers, execute: ExecuteTimers) -> Term:
    """The first probe after the partition draws a reset, and the shadow reconnects at once."""
    probes = keepalive(submit)
    lease = job_lease(submit)
    first_probe = probes.first_probe * KERNEL_LATENESS
    if first_probe + _probe_lead(submit, execute) + SLACK >= lease.seconds:
        return _NOTHING
    label = "safe: a keepalive probe finds the break within the lease"
    mode = _EXPIRED if detects_within_lease(submit, execute) else _UNDETECTED
    next_probe = Term("wait for the next probe", probes.spacing * KERNEL_LATENESS, knobs=probes.gives_up.knobs)
    # A starter that is about to give up still answers a probe, and the shadow's idle time then starts afresh.
    last_answered = update_age(execute).seconds + longest_block(execute).seconds + LONGEST_RETRANSMISSION_GAP
    if last_answered + first_probe + SLACK >= lease.seconds:
        next_probe = Term(next_probe.label, next_probe.seconds + first_probe, knobs=next_probe.knobs)
    in_lease = remainder(label, lease, update_age(execute), next_probe, SLACK_TERM, mode=mode)
    still_probing = remainder(label, _shadow_holds_on(submit, execute), SLACK_TERM, mode=mode)
    knobs = (JOB_LEASE_KNOB, *probes.gives_up.knobs)
    safe = shortest(in_lease, still_probing)
    return Term(label, safe.seconds, safe.formula, knobs, safe.parts, mode)


def _by_reconnect(submit: SubmitTimers, execute: ExecuteTimers) -> Term:
    """The network may return just after an attempt has begun, and a pause follows (remoteresource.cpp: reconnect)."""
    if not detects_within_lease(submit, execute):
        return _NOTHING
    label = "safe: a reconnect attempt succeeds within the lease"
    lease = job_lease(submit)
    spent = [update_age(execute), unanswered_attempt(submit), SLACK_TERM]
    # The shadow cuts its last pause to fit its own count of the lease; a starter that counts the same is then gone.
    if execute.version >= LEASE_FROM_LAST_EXCHANGE_SINCE or restarts_lease_clock(submit):
        spent.insert(1, longest_pause(submit, lease.seconds - detection(submit, execute).seconds))
    safe = remainder(label, lease, *spent, mode=_EXPIRED)
    if longest_block(execute).seconds > safe.seconds:  # The starter may still be blocked, waiting for an answer.
        return remainder(label, lease, *spent, retransmission_gap(safe.seconds), mode=_EXPIRED)
    return safe


def restarts_lease_clock(submit: SubmitTimers) -> bool:
    """Whether the shadow counts the failed read as contact (remoteresource.cpp: handleSysCalls; 23.9.6, 25.0.13)."""
    version = submit.version
    fixed_in_series = any(version[:2] == fix[:2] and version >= fix for fix in _CLOCK_FIXED_IN_SERIES)
    return not (fixed_in_series or version >= _CLOCK_FIXED_SINCE)


def _starter_gives_up(execute: ExecuteTimers, after_update: Term) -> Term:
    next_update = Term("wait for the next update", execute.starter_update_interval, "STARTER_UPDATE_INTERVAL")
    by_update = total("starter gives up the connection", next_update, after_update)
    by_keepalive = late(keepalive(execute).gives_up)
    # Keepalive rests while an update is unacknowledged.
    return by_keepalive if by_keepalive.seconds < next_update.seconds else by_update


def _surely_noticed(submit: SubmitTimers, execute: ExecuteTimers) -> Term:
    noticed = shortest(latest_detection(submit, execute), _starter_gives_up(execute, most_patience(execute)))
    return total("lost: the connection is given up, and nothing mends it", noticed, SLACK_TERM)


def _last_reconnect(submit: SubmitTimers, execute: ExecuteTimers) -> Term:
    """The longest partition that the luckiest job, which has just sent an update, mends by a reconnect."""
    label = "lost: the lease has run out"
    lease = job_lease(submit)
    gives_up = _starter_gives_up(execute, longest_block(execute))
    by_shadow = total(label, lease, unanswered_attempt(submit), SLACK_TERM)
    if restarts_lease_clock(submit) and keepalive(submit).gives_up.seconds < lease.seconds:
        by_shadow = total(label, lease, late(keepalive(submit).gives_up), unanswered_attempt(submit), SLACK_TERM)
    limits = [by_shadow]
    if execute.version >= LEASE_FROM_LAST_EXCHANGE_SINCE:
        # The starter looks at its lease only once it has given up.
        limits.append(total(label, longest(lease, gives_up), SLACK_TERM))
    elif execute.version >= STARTER_RENEWS_CLAIM_SINCE:
        limits.append(total(label, lease, gives_up, SLACK_TERM))
    return shortest(*limits)

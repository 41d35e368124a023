"""The schedd stops answering, until it recovers or the master kills and restarts it."""

from __future__ import annotations

from dataclasses import dataclass, replace

from condor_lint.model.bounds import (
    NEVER,
    SLACK,
    SLACK_TERM,
    UNLIMITED,
    Bounds,
    Term,
    figure,
    longest,
    or_never,
    remainder,
    shortest,
    total,
)
from condor_lint.model.outage.claim import JOB_LEASE_KNOB, claim_lost, claim_safe, job_lease, update_age
from condor_lint.model.outage.delivery import delivered
from condor_lint.model.outage.detection import answer_timeout, update_overdue
from condor_lint.model.outage.partition import reconnects
from condor_lint.model.outage.restart import restart_lost, schedd_restart_safe
from condor_lint.model.outage.timers import CentralTimers, ExecuteTimers, SubmitTimers

# daemon_keep_alive.cpp: reconfig, KillHungChild; 23.9.6
_SCAN_INTERVAL = 60
_CORE_DUMP_WAIT = 600
_QUEUE_TIMEOUT = 300  # qmgr_job_updater.cpp: SHADOW_QMGMT_TIMEOUT; 23.9.6
_STALLS_PER_RECONNECT = 4  # The trials show three between two reconnects; a periodic update can add one.

# Where a host does not set these, `Side.settings` gives NOT_RESPONDING_TIMEOUT under their names.
_SCHEDD_TIMEOUT, _SHADOW_TIMEOUT = "SCHEDD_NOT_RESPONDING_TIMEOUT", "SHADOW_NOT_RESPONDING_TIMEOUT"

_UNRESPONSIVE = "schedd-unresponsive"


@dataclass(frozen=True)
class KillWindow:
    """Seconds from the start of a hang to the kill."""

    earliest: int
    latest: int


def _fuzz(timeout: int) -> int:
    """Each process moves its timeout by up to this much, at random (timer_fuzz; 23.9.6)."""
    return (timeout // 10 + 1) // 2 if timeout >= 10 else timeout // 2


def _earliest_kill(timeout: int) -> int:
    """The parent counts from the child's last report, which may be a whole reporting period old."""
    return max(0, timeout - max(1, timeout // 3 - 30))


def hang_kill_window(submit: SubmitTimers) -> KillWindow:
    """When the master kills a hung schedd (daemon_keep_alive.cpp: reconfig, ScanForHungChildren; 23.9.6)."""
    timeout = submit.schedd_not_responding_timeout
    core_dump = _CORE_DUMP_WAIT + _SCAN_INTERVAL if submit.not_responding_want_core else 0
    latest = timeout + _fuzz(timeout) + _SCAN_INTERVAL + core_dump + SLACK
    return KillWindow(_earliest_kill(timeout - _fuzz(timeout)), latest)


def restart_backoff(submit: SubmitTimers) -> int:
    """The master's pause before the first restart (masterDaemon.cpp: NextStart; 23.9.6)."""
    pause = submit.master_backoff_constant + 1
    return pause if 0 <= pause <= submit.master_backoff_ceiling else submit.master_backoff_ceiling


def survives_hang_kill(submit: SubmitTimers, execute: ExecuteTimers) -> bool:
    """Whether every job outlives the master's kill and restart of a hung schedd, however late it comes."""
    return schedd_restart_safe(submit, execute).seconds >= hang_kill_window(submit).latest + restart_backoff(submit)


def hang(submit: SubmitTimers, execute: ExecuteTimers, central: CentralTimers) -> Bounds:
    latest_kill = hang_kill_window(submit).latest
    before_kill = (
        claim_safe(submit, execute, packets_lost=False),
        _stalled_shadow(submit, execute),
        _shadow_taken_for_hung(submit),
    )
    # The kill ends the hang, so a limit beyond it is never reached.
    reached = (limit for limit in before_kill if limit.seconds < latest_kill)
    running = shortest(_kill_safe(submit, execute), *reached)
    connected = _outlasts_stall(submit, execute)
    if connected.seconds >= latest_kill:
        connected = UNLIMITED
    found = delivered(submit, execute, running, connected, _lost(submit, execute))
    return replace(found, ending_safe_seconds=int(min(or_never(found.safe_seconds), _ending(submit, execute))))


def _ending(submit: SubmitTimers, execute: ExecuteTimers) -> float:
    """A shadow whose job ends updates the queue at every step, and stalls each time.

    Nothing is promised once the starter or the shadow has given up a wait, or the master has killed a shadow that
    holds an unrecorded result (remoteresource.cpp: resourceExit; baseshadow.cpp: terminateJob; 25.13.2).
    """
    patience = min(answer_timeout(execute).seconds, _stall(submit), hang_kill_window(submit).earliest)
    return max(0, patience - SLACK)


def _stall(submit: SubmitTimers) -> int:
    return _QUEUE_TIMEOUT * max(1, submit.timeout_multiplier)


def _earliest(label: str, timeout: int, knobs: tuple[str, ...], mode: str) -> Term:
    shortened = timeout - _fuzz(timeout)
    seconds = _earliest_kill(shortened)
    formula = f"{timeout} - {_fuzz(timeout)} at random - {shortened - seconds} since its last report"
    return Term(label, seconds, formula, knobs, mode=mode)


def _latest(submit: SubmitTimers) -> Term:
    timeout, latest = submit.schedd_not_responding_timeout, hang_kill_window(submit).latest
    formula = f"{timeout} + {_fuzz(timeout)} at random + {latest - timeout - _fuzz(timeout)} until the master acts"
    return Term("master kills the schedd, at the latest", latest, formula, (_SCHEDD_TIMEOUT,))


def _kill_safe(submit: SubmitTimers, execute: ExecuteTimers) -> Term:
    """The kill takes the shadows too (masterDaemon.cpp: Exited), and no stamp was written during the hang."""
    backoff = Term("master's pause before the restart", restart_backoff(submit))
    restart = replace(schedd_restart_safe(submit, execute), label="restart that every job survives")
    if survives_hang_kill(submit, execute):
        back = total("new schedd is up", _latest(submit), backoff)
        formula = f"{figure(back.seconds)} <= {figure(restart.seconds)}"
        return Term("safe: the lease outlasts the master's kill", NEVER, formula, parts=(back, restart))
    knobs = (_SCHEDD_TIMEOUT, JOB_LEASE_KNOB)
    timeout = submit.schedd_not_responding_timeout
    not_killed = _earliest("safe: the master has not killed the schedd yet", timeout, knobs, _UNRESPONSIVE)
    in_lease = remainder("safe: the restart comes within the lease", restart, backoff, mode=_UNRESPONSIVE)
    return longest(not_killed, replace(in_lease, knobs=knobs[::-1]))


def _outlasts_stall(submit: SubmitTimers, execute: ExecuteTimers) -> Term:
    """A shadow that is updating the queue answers nobody, and either end may then drop the connection.

    qmgr_job_updater.cpp: updateJob; 23.9.6.
    """
    patience = shortest(answer_timeout(execute), update_overdue(submit, execute))
    if patience.seconds >= _stall(submit):
        return UNLIMITED
    knobs = ("TIMEOUT_MULTIPLIER",) if submit.timeout_multiplier > 1 else ()
    return replace(remainder("safe: the connection outlasts the stalled shadow", patience, SLACK_TERM), knobs=knobs)


def _stalled_shadow(submit: SubmitTimers, execute: ExecuteTimers) -> Term:
    """Each reconnect attempt and its success update the queue again."""
    held = replace(_outlasts_stall(submit, execute), mode=_UNRESPONSIVE)
    if held.seconds == NEVER or not reconnects(submit):
        return held
    lease = job_lease(submit)
    if lease.seconds > update_age(execute).seconds + _STALLS_PER_RECONNECT * _stall(submit) + SLACK:
        return UNLIMITED
    label = "safe: the stalled shadow reconnects within the lease"
    mended = remainder(label, lease, update_age(execute), SLACK_TERM, mode=_UNRESPONSIVE)
    return replace(longest(held, mended), knobs=(JOB_LEASE_KNOB, *held.all_knobs()))


def _shadow_taken_for_hung(submit: SubmitTimers) -> Term:
    """A schedd that wakes scans for hung children before it has read all their reports, and kills the rest.

    No lease covers that (daemon_keep_alive.cpp: ScanForHungChildren; 23.9.6). A lone shadow wins the race;
    the trials with 150 jobs lose some. The cure is a master that kills the schedd before its shadows fall due.
    """
    knobs = (_SHADOW_TIMEOUT, _SCHEDD_TIMEOUT)
    label = "safe: the waking schedd takes no shadow for hung"
    return _earliest(label, submit.shadow_not_responding_timeout, knobs, "shadow-lost")


def _lost(submit: SubmitTimers, execute: ExecuteTimers) -> Term:
    """All is lost only if even the earliest restart is too late.

    That test leaves out the random shortening of the timeout. It helps only a job for which the schedd's last
    report, the master's scan and the lease stamp all fall within seconds of their luckiest moments.
    """
    earliest_restart = _earliest_kill(submit.schedd_not_responding_timeout) + restart_backoff(submit)
    limits = [UNLIMITED]
    if earliest_restart >= restart_lost(submit).seconds:
        limits.append(total("lost: the restart comes after the lease", _latest(submit)))
    claim = claim_lost(submit, execute)
    if earliest_restart >= claim.seconds:
        limits.append(claim)
    return shortest(*limits)

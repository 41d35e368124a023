"""The shadow's attempts to reach the starter again."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.model.bounds import Term
from condor_lint.model.outage.timers import SubmitTimers

FIRST_DELAY = 8
_LOCATE_TIMEOUT = 20  # remoteresource.cpp: locateReconnectStarter; 23.9.6
_REQUEST_TIMEOUT = 30  # remoteresource.cpp: requestReconnect; 23.9.6


def _ceiling(submit: SubmitTimers) -> int:
    # An inverted test replaces every factor but 0 with 2, and 0 leaves no delay at all
    # (baseshadow.cpp: config; 7.6.6 to 25.14, and the trials with factors of 1.1 and 5).
    return max(0, submit.reconnect_backoff_ceiling) if abs(submit.reconnect_backoff_factor) > 1e-4 else 0


def reconnect_delays(submit: SubmitTimers) -> Iterator[int]:
    """The pause after each failed attempt, without end (baseshadow.cpp: nextReconnectDelay; 23.9.6)."""
    delay = FIRST_DELAY
    while True:
        delay = min(delay, _ceiling(submit))
        yield delay
        delay *= 2


def longest_pause(submit: SubmitTimers, seconds: float) -> Term:
    """The longest pause that can be under way, and end, within `seconds` of the first attempt.

    The pauses double, so one is no longer than all before it plus the first. This smooth bound, unlike the steps of
    `reconnect_delays`, never lets a longer lease give a shorter result.
    """
    pause = min(_ceiling(submit), (max(0, seconds) + FIRST_DELAY) / 2)
    return Term("pause between reconnect attempts", pause, knobs=("RECONNECT_BACKOFF_CEILING",))


def pause_after(submit: SubmitTimers, seconds: float) -> int:
    """The longest pause begun within `seconds`, when every attempt waits in vain for a blocked starter."""
    attempt = _REQUEST_TIMEOUT * max(1, submit.timeout_multiplier)
    elapsed, pause = attempt, 0
    for delay in reconnect_delays(submit):
        if elapsed > seconds:
            break
        elapsed, pause = elapsed + delay + attempt, delay
    return pause


def pause_after_refusals(submit: SubmitTimers, seconds: float) -> Term:
    """The longest pause begun within `seconds`, when every attempt fails at once."""
    pause = min(_ceiling(submit), seconds + FIRST_DELAY)
    return Term("pause between reconnect attempts", pause, knobs=("RECONNECT_BACKOFF_CEILING",))


def unanswered_attempt(submit: SubmitTimers) -> Term:
    """The cost of an attempt into a silent network (sock.cpp: timeout; 23.9.6)."""
    label = "an unanswered reconnect attempt"
    multiplier = submit.timeout_multiplier
    if multiplier > 1:
        return Term(label, _LOCATE_TIMEOUT * multiplier, f"{_LOCATE_TIMEOUT} x {multiplier}", ("TIMEOUT_MULTIPLIER",))
    return Term(label, _LOCATE_TIMEOUT)

"""What `systemctl stop`, and so a reboot, does to condor.service."""

from __future__ import annotations

import re

from condor_lint.model.bounds import NEVER
from condor_lint.model.service import directive
from condor_lint.pool import Host, Setting, Unknown

# systemd's time spans; a bare number is seconds, and "M" is months.
_UNITS = {
    name: seconds
    for names, seconds in (
        (("usec", "us", "\N{MICRO SIGN}s"), 1e-6),
        (("msec", "ms"), 1e-3),
        (("seconds", "second", "sec", "s", ""), 1),
        (("minutes", "minute", "min", "m"), 60),
        (("hours", "hour", "hr", "h"), 3600),
        (("days", "day", "d"), 86400),
        (("weeks", "week", "w"), 604800),
        (("months", "month", "M"), 2629800),
        (("years", "year", "y"), 31557600),
    )
    for name in names
}
_PART = re.compile(r"\+?([0-9]{1,18}(?:\.[0-9]{1,9})?|\.[0-9]{1,9})\s*([^\s0-9.+]*)\s*")


def time_span(text: str) -> float | None:
    """The seconds in "90", "5min 20s" or "infinity"; None for what systemd would not take."""
    text = text.strip()
    if text == "infinity":
        return NEVER
    parts = list(_PART.finditer(text))
    if not text or "".join(part[0] for part in parts) != text or any(part[2] not in _UNITS for part in parts):
        return None
    return sum(float(part[1]) * _UNITS[part[2]] for part in parts)


def stops_gracefully(host: Host) -> Setting[bool]:
    """SIGTERM asks the master for a graceful shutdown, SIGQUIT for a fast one. Raises Unknown."""
    if directive(host, "ExecStop").value:
        raise Unknown("ExecStop", "the unit runs a command of its own to stop HTCondor")
    signal = directive(host, "KillSignal")
    if not signal.value:
        raise Unknown("KillSignal", "no unit file that sets it was seen")
    name = signal.value.strip().removeprefix("SIG")
    if name not in ("TERM", "15", "QUIT", "3", "KILL", "9"):
        raise Unknown("KillSignal", f"the effect of {signal.value} is not modelled")
    graceful = name in ("TERM", "15")
    mode = directive(host, "KillMode").value.strip()
    if graceful and mode not in ("", "mixed", "process"):
        raise Unknown("KillMode", f"the effect of {mode} on a graceful shutdown is not modelled")
    return Setting(graceful, signal.source, signal.daemon)


def stop_timeout(host: Host) -> Setting[float]:
    """TimeoutSec sets it too, and the later line wins. Raises Unknown."""
    stated = [each.name for each in host.service if each.name in ("TIMEOUTSEC", "TIMEOUTSTOPSEC")]
    timeout = directive(host, stated[-1] if stated else "TimeoutStopSec")
    seconds = time_span(timeout.value)
    if seconds is None:
        why = f"{timeout.value!r} is not a time span" if timeout.value else "no unit file that sets it was seen"
        raise Unknown("TimeoutStopSec", why)
    return Setting(seconds or NEVER, timeout.source, timeout.daemon)  # 0 turns the timeout off

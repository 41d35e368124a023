"""Kernel settings, and the directives of condor.service: the site's, else those of the unit that HTCondor ships."""

from __future__ import annotations

from condor_lint.catalog import Version
from condor_lint.language.records import State, Value
from condor_lint.pool import Host, Setting

# condor.service at each of these releases; a row holds until the next.
_SHIPPED = (
    (Version(8, 4, 12), {"LIMITNOFILE": "16384"}),
    (
        Version(8, 6, 13),
        {"LIMITNOFILE": "32767", "TASKSMAX": "32767", "KILLSIGNAL": "SIGQUIT", "TIMEOUTSTOPSEC": "150"},
    ),
    (
        Version(8, 8, 17),
        {"LIMITNOFILE": "32768", "TASKSMAX": "4194303", "KILLSIGNAL": "SIGQUIT", "TIMEOUTSTOPSEC": "150"},
    ),
)
# systemd.kill(5). The defaults of the limits and the timeout differ between distributions, so they stay unknown.
_SYSTEMD_DEFAULTS = {"KILLSIGNAL": "SIGTERM", "KILLMODE": "control-group"}


def has_own_unit(host: Host) -> bool:
    """A whole unit replaces the shipped one, where a drop-in adds to it."""
    return any((line.origin.file or "").endswith(".service") for line in host.service)


def kernel_setting(host: Host, name: str) -> Setting[str] | None:
    """A sysctl that a file or a stated fact gives. Only a file's has an assignment."""
    text = dict(host.sysctl).get(name)
    if text is None:
        return None
    lines = [line for line in host.sysctl_lines if line.name == name]
    winner = lines.pop() if lines and lines[-1].raw == text else None  # a what-if may have replaced it
    return Setting(text, Value(name, State.SET, text, text, winner, tuple(lines)), host.master)


def directive(host: Host, name: str) -> Setting[str]:
    """The text of a directive such as `LimitNOFILE`; empty where no unit is known to set it."""
    name = name.upper()
    stated = [assignment for assignment in host.service if assignment.name == name]
    if stated:
        text = stated[-1].raw or _SYSTEMD_DEFAULTS.get(name, "")
        return Setting(text, Value(name, State.SET, text, text, stated[-1], tuple(stated[:-1])), host.master)
    unit = next((unit for since, unit in reversed(_SHIPPED) if host.version >= since), {})
    shipped = (_SYSTEMD_DEFAULTS if has_own_unit(host) else unit).get(name)
    return Setting(
        shipped or "", Value(name, State.DEFAULT if shipped else State.UNDEFINED, shipped, shipped), host.master
    )

"""The directives of condor.service: the site's where they were seen, else those of the unit that HTCondor ships."""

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


def directive(host: Host, name: str) -> Setting[str]:
    """The text of a directive such as `LimitNOFILE`; empty where no unit is known to set it."""
    name = name.upper()
    stated = [assignment for assignment in host.service if assignment.name == name]
    if stated:
        text = stated[-1].raw
        return Setting(text, Value(name, State.SET, text, text, stated[-1], tuple(stated[:-1])), host.master)
    shipped = next((unit for since, unit in reversed(_SHIPPED) if host.version >= since), {}).get(name)
    return Setting(
        shipped or "", Value(name, State.DEFAULT if shipped else State.UNDEFINED, shipped, shipped), host.master
    )

"""The part of `outages` that says how long a job runs undisturbed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from condor_lint.checks.problems import at
from condor_lint.commands.outages.evictions import EvictionClass
from condor_lint.durations import spoken
from condor_lint.model.bounds import or_never
from condor_lint.model.eviction.readings import Eviction
from condor_lint.model.outage.survival import names
from condor_lint.pool import Role
from condor_lint.report.documents import Document, location_entry
from condor_lint.report.outages.selection import FEW, HINT
from condor_lint.report.terminal import Terminal, counted
from condor_lint.report.text import hosts_of_role, location_lines


def entries(classes: Sequence[EvictionClass]) -> list[Document]:
    return [
        {
            "trigger": eviction.trigger.value,
            "execute": list(names(each.hosts)),
            "status": eviction.status,
            "why": eviction.why or None,
            "enabled": eviction.enabled,
            "undisturbed_seconds": eviction.undisturbed_seconds,
            "undisturbed_at_most": eviction.undisturbed_at_most,
            "vacate_seconds": eviction.vacate_seconds,
            "cutoff_seconds": eviction.cutoff_seconds,
            "limited_by": list(dict.fromkeys(setting.name for setting in eviction.limited_by)),
            "locations": [location_entry(at(setting)) for setting in eviction.limited_by],
        }
        for each in classes
        for eviction in each.evictions
    ]


def render(classes: Sequence[EvictionClass], terminal: Terminal) -> Iterator[str]:
    shown, rest = soonest_disturbed(classes, terminal.full)
    for each in shown:
        hosts = hosts_of_role(each.hosts, Role.EXECUTE)
        title = f"How long from its start a job runs undisturbed on {hosts}"
        yield from (terminal.paint(line, "bold") for line in terminal.wrap(title, hanging="    "))
        rows = [(eviction.trigger.label, allowance(eviction)) for eviction in each.evictions]
        width = max(len(label) for label, _ in rows)
        aligned = all(width + len(text) + 4 <= terminal.width for _, text in rows)
        for label, text in rows:
            yield from [f"  {label:{width}}  {text}"] if aligned else terminal.wrap(f"{label}: {text}", "  ", "    ")
        for why in dict.fromkeys(eviction.why for eviction in each.evictions if eviction.why):
            yield from terminal.wrap(why, "  ", "    ")
        settings = (setting for eviction in each.evictions for setting in eviction.limited_by if setting.from_site)
        yield from location_lines(list(dict.fromkeys(map(at, settings))), terminal)
        yield ""
    if rest:
        yield from terminal.wrap(rest)
        yield ""


def soonest_disturbed(classes: Sequence[EvictionClass], full: bool) -> tuple[Sequence[EvictionClass], str]:
    """The classes to show, and a sentence for the rest. Of many, the worst one for each trigger is shown."""
    if full or len(classes) <= FEW:
        return classes, ""
    triggers = range(len(classes[0].evictions))
    worst = {min(range(len(classes)), key=lambda place: _leeway(classes[place].evictions[each])) for each in triggers}
    hosts = sum(len(each.hosts) for place, each in enumerate(classes) if place not in worst)
    rest = f"Not shown: {counted(hosts, 'more execute host')} with other settings. {HINT}" if hosts else ""
    return [classes[place] for place in sorted(worst)], rest


def _leeway(eviction: Eviction) -> tuple[bool, bool, float, float]:
    times = or_never(eviction.undisturbed_seconds), or_never(eviction.cutoff_seconds)
    return (eviction.enabled is False, eviction.status == "unknown", min(times), max(times))


def allowance(eviction: Eviction) -> str:
    if eviction.enabled is False:
        return "never happens"
    if eviction.status == "unknown":
        return "unknown"
    least, most = eviction.undisturbed_seconds, eviction.undisturbed_at_most
    if eviction.cutoff_seconds == 0:
        return "killed at once"
    text = "until it ends" if least is None else spoken(least)
    if least is not None:
        text += "" if most == least else " or more" if most is None else f" to {spoken(most)}"
        if eviction.vacate_seconds is not None:
            text += (
                f", then {spoken(eviction.vacate_seconds)} to vacate" if eviction.vacate_seconds else ", then killed"
            )
    if eviction.cutoff_seconds is not None:
        text += f"; killed by {spoken(eviction.cutoff_seconds)} after the request"
    return text

"""The output of `outages`. `entries` serves every command that shows outages."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from condor_lint.checks.problems import at
from condor_lint.commands.outages.evictions import EvictionClass
from condor_lint.durations import rounded
from condor_lint.findings import Location, NotChecked
from condor_lint.model.bounds import Bounds, Scenario
from condor_lint.model.outage.survival import Limit, Outage, names, weakest
from condor_lint.pool import Pool
from condor_lint.report.documents import Document, envelope, location_entry, not_checked_entries
from condor_lint.report.outages import bars, evictions, sums
from condor_lint.report.outages.selection import worst_classes
from condor_lint.report.terminal import Terminal
from condor_lint.report.text import caveats, location_lines, scope
from condor_lint.wording import listed


def document(
    table: Sequence[Outage], classes: Sequence[EvictionClass], gaps: Sequence[NotChecked], pool: Pool
) -> Document:
    return {
        **envelope("outages", pool),
        "outages": entries(table),
        "evictions": evictions.entries(classes),
        "not_checked": not_checked_entries(gaps),
    }


def entries(table: Iterable[Outage]) -> list[Document]:
    return [_entry(outage) for outage in table]


def _entry(outage: Outage) -> Document:
    bounds = outage.bounds or Bounds(None, None, (), None, ())
    timers = outage.submit[0].timers[0]
    return {
        "scenario": outage.scenario.value,
        "submit": list(names(side.host for side in outage.submit)),
        "execute": list(names(side.host for side in outage.execute)),
        "group": outage.submit[0].host.group,
        **({"jobs": outage.kind.name} if outage.kind else {}),
        "status": outage.status.value,
        "why": outage.why or None,
        "safe_seconds": bounds.safe_seconds,
        "attended": _attended(outage),
        "ending_safe_seconds": bounds.ending_safe_seconds,
        "lost_seconds": bounds.lost_seconds,
        "running_jobs": timers.running_jobs,
        "file_transfer": timers.file_transfer,
        **({"fast_host": {"safe_seconds": outage.fast_host.safe_seconds}} if outage.fast_host else {}),
        "mode": bounds.mode,
        "limited_by": list(dict.fromkeys(limit.name for limit in outage.unattended_limits)),
        "locations": [location_entry(place) for place in places_of([outage])],
        "steps": _steps(bounds),
    }


def _attended(outage: Outage) -> Document | None:
    if not outage.bounds or not (attended := outage.bounds.attended):
        return None
    return {
        "safe_seconds": attended.safe_seconds,
        "action": attended.action,
        "limited_by": list(dict.fromkeys(limit.name for limit in outage.limits)),
        "steps": _steps(attended.bounds),
    }


def _steps(bounds: Bounds) -> list[Document]:
    return [{"label": step.label, "formula": step.formula, "seconds": step.seconds} for step in bounds.steps]


def places_of(table: Iterable[Outage]) -> list[Location]:
    limits = (limit for outage in table for limit in (*outage.unattended_limits, *outage.limits))
    return list(dict.fromkeys(map(_place, limits)))


def _place(limit: Limit) -> Location:
    if limit.setting:
        place = replace(at(limit.setting), role=limit.role.value)
        return replace(place, source="the job itself") if limit.of_job else place
    return Location(None, None, limit.role.value, statement=limit.name, source="kernel setting")


def render(
    table: Sequence[Outage],
    classes: Sequence[EvictionClass],
    gaps: Sequence[NotChecked],
    pool: Pool,
    terminal: Terminal,
) -> Iterator[str]:
    yield from bars.render(table, terminal)
    yield ""
    for text in conditions(table):
        yield from terminal.wrap(text)
        yield ""
    yield from _arithmetic(table, terminal)
    yield from evictions.render(classes, terminal)
    yield from caveats(pool, gaps, terminal)
    yield from terminal.wrap(scope(pool, len(gaps)))


def conditions(table: Sequence[Outage]) -> list[str]:
    """What the bars leave out: the action behind an attended figure, and the jobs that end during an outage."""
    known = [(outage, outage.bounds) for outage in table if outage.bounds]
    texts = [
        f"Attended means: {bounds.attended.action}. Otherwise a job that transfers files reconnects and runs to its "
        "end, and then its result is thrown away."
        for _, bounds in known
        if bounds.attended
    ]
    endings: dict[Scenario, int] = {}
    for outage, bounds in known:
        ending = bounds.ending_safe_seconds
        if ending is not None and ending < outage.safe:
            endings[outage.scenario] = min(ending, endings.get(outage.scenario, ending))
    if endings:
        each = listed(f"{rounded(seconds)} of {scenario.value}" for scenario, seconds in endings.items())
        texts.append(f"A job that ends during the outage is safe for less: {each}.")
    if any(outage.submit[0].timers[0].parallel for outage, _ in known):
        texts.append(
            "Nothing can be promised for a parallel job once its schedd restarts, or the connection to a node breaks."
        )
    return list(dict.fromkeys(texts))


def reasons(table: Sequence[Outage], full: bool) -> list[str]:
    """Why the figures that are shown are a range, or unknown."""
    shown = (outage for rows in worst_classes(table, full)[0] for outage in rows)
    return list(dict.fromkeys(f"{outage.status.value}: {outage.why}" for outage in shown if outage.why))


def weakest_of_each(table: Sequence[Outage]) -> list[Outage]:
    return [weakest(table, scenario) for scenario in Scenario]


def _arithmetic(table: Sequence[Outage], terminal: Terminal) -> Iterator[str]:
    texts = reasons(table, terminal.full)
    for text in texts:
        yield from terminal.wrap(text, hanging="    ")
    if texts:
        yield ""
    shown = weakest_of_each(table)
    if not any(outage.bounds for outage in shown):
        return
    title = "Why, in seconds" + (", for the hosts that fare worst" if len(table) > len(Scenario) else "")
    yield from (terminal.paint(line, "bold") for line in terminal.wrap(title))
    yield from sums.render(shown, terminal)
    yield ""
    places = places_of(shown)
    if places:
        yield terminal.paint("Settings in these sums", "bold")
        for role in dict.fromkeys(place.role for place in places):
            of_role = [place for place in places if place.role == role]
            yield f"  on {role}"
            indented = Terminal(terminal.colour, terminal.width - 2)
            yield from (f"  {line}" for line in location_lines(of_role, indented))
        yield ""

"""The output of `outages`. `entries`, `bars` and `comparison` serve every command that shows outages."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from condor_lint.checks.problems import at
from condor_lint.commands.comparison import paired
from condor_lint.commands.outages.evictions import EvictionClass
from condor_lint.durations import spoken
from condor_lint.findings import Location, NotChecked
from condor_lint.model.bounds import Bounds, Scenario
from condor_lint.model.outage.survival import Limit, Outage, Status, names, weakest
from condor_lint.pool import Pool, Role
from condor_lint.report.documents import Document, envelope, location_entry, not_checked_entries
from condor_lint.report.outages import evictions, sums
from condor_lint.report.terminal import Terminal
from condor_lint.report.text import caveats, hosts_of_role, location_lines, scope
from condor_lint.wording import listed

_SAFE, _ATTENDED, _LUCK, _LOST = "#", "+", "~", "."
_NAME_WIDTH = max(len(scenario.value) for scenario in Scenario)
_BAR_WIDTH = 36
_SHORTEST_BAR = 12


class Row(NamedTuple):
    """One scenario's figures in two pools."""

    scenario: str
    before: str  # empty if there was no pool
    after: str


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
        "locations": [location_entry(place) for place in _places([outage])],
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


def _places(table: Iterable[Outage]) -> list[Location]:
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
    yield from bars(table, terminal)
    yield ""
    yield from _conditions(table, terminal)
    yield from _arithmetic(table, terminal)
    yield from evictions.render(classes, terminal)
    yield from caveats(pool, gaps, terminal)
    yield from terminal.wrap(scope(pool, len(gaps)))


def bars(table: Sequence[Outage], terminal: Terminal) -> Iterator[str]:
    """A bar for each scenario of each class, all on one scale."""
    bounds = [outage.bounds for outage in table if outage.bounds]
    span = max((seconds or 0 for each in bounds for seconds in (each.best.safe_seconds, each.lost_seconds)), default=0)
    span = (span + span // 6) // 300 * 300 + 300
    room = terminal.width - _NAME_WIDTH - 6
    longest = max(len(figures(outage)) for outage in table)
    one_line = room - longest - 2 >= _SHORTEST_BAR
    width = min(_BAR_WIDTH, room - longest - 2 if one_line else max(room, 4))
    for outage in table:
        if outage.scenario is table[0].scenario:
            yield from (terminal.paint(line, "bold") for line in terminal.wrap(_heading(outage), hanging="    "))
        line = f"  {outage.scenario.value:{_NAME_WIDTH}} [{_bar(outage, span, width, terminal)}]"
        yield from [f"{line}  {figures(outage)}"] if one_line else [line, *terminal.wrap(figures(outage), "    ")]
    helped = f"{_ATTENDED} if somebody acts, " if any(each.attended for each in bounds) else ""
    legend = (
        f"{_SAFE} every job survives, {helped}{_LUCK} luck, {_LOST} every job is lost; a bar spans 0 to {spoken(span)}"
    )
    yield from (terminal.paint(line, "dim") for line in terminal.wrap(legend, "  "))


def _heading(outage: Outage) -> str:
    submit = hosts_of_role([side.host for side in outage.submit], Role.SUBMIT)
    execute = hosts_of_role([side.host for side in outage.execute], Role.EXECUTE)
    jobs = f"Jobs ({outage.kind.name})" if outage.kind else "Jobs"
    return f"{jobs} from {submit}, running on {execute}"


def _bar(outage: Outage, span: int, width: int, terminal: Terminal) -> str:
    if outage.bounds is None:
        return "?" * width
    safe, lost = outage.bounds.safe_seconds, outage.bounds.lost_seconds
    # A stretch that exists gets a cell, however short it is.
    safe_end = width if safe is None else max(min(safe, 1), safe * width // span)
    luck_end = width if lost is None else lost * width // span
    if safe is not None and lost is not None:
        luck_end = min(width - 1, max(luck_end, safe_end + (lost > safe + 1)))
        safe_end = min(safe_end, luck_end)
    best = outage.bounds.best.safe_seconds
    attended_end = max(safe_end, min(luck_end, width if best is None else best * width // span))
    stretches = (
        (_SAFE, safe_end, "green"),
        (_ATTENDED, attended_end - safe_end, "green"),
        (_LUCK, luck_end - attended_end, "yellow"),
        (_LOST, width - luck_end, "red"),
    )
    return "".join(terminal.paint(mark * cells, style) for mark, cells, style in stretches)


def figures(outage: Outage) -> str:
    if outage.bounds is None:
        return "unknown"
    safe, lost = outage.bounds.safe_seconds, outage.bounds.lost_seconds
    if safe is None:
        return "safe at any length"
    text = f"safe {spoken(safe)}, "
    if attended := outage.bounds.attended:
        text += f"attended {'any length' if attended.safe_seconds is None else spoken(attended.safe_seconds)}, "
    text += "then luck" if lost is None else f"lost {spoken(lost)}"
    return text + (" (range)" if outage.status is Status.RANGE else "")


def comparison(before: Sequence[Outage], after: Sequence[Outage], terminal: Terminal) -> Iterator[str]:
    """The figures of two pools side by side, for the hosts that both have."""
    sections: dict[str, list[Row]] = {}
    for old, new in paired(before, after):
        heading = _heading(min(old, new, key=lambda outage: len(outage.hosts)))
        sections.setdefault(heading, []).append(Row(new.scenario.value, figures(old), figures(new)))
    width = max((len(row.before) for rows in sections.values() for row in rows), default=0)
    for heading, rows in sections.items():
        yield from terminal.wrap(heading, "  ", "      ")
        yield from side_by_side(rows, width, terminal)


def side_by_side(rows: Iterable[Row], before_width: int, terminal: Terminal) -> Iterator[str]:
    for scenario, before, after in rows:
        then = "(unchanged)" if before == after else f"-> {after}"
        line = f"    {scenario:{_NAME_WIDTH}}  {before.ljust(before_width)}  {then}"
        fits = len(line) <= terminal.width
        yield from [line] if fits else [f"    {scenario}", *terminal.wrap(f"{before} {then}".strip(), "      ")]


def _conditions(table: Sequence[Outage], terminal: Terminal) -> Iterator[str]:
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
        each = listed(f"{spoken(seconds)} of {scenario.value}" for scenario, seconds in endings.items())
        texts.append(f"A job that ends during the outage is safe for less: {each}.")
    if any(outage.submit[0].timers[0].parallel for outage, _ in known):
        texts.append(
            "Nothing can be promised for a parallel job once its schedd restarts, or the connection to a node breaks."
        )
    for text in dict.fromkeys(texts):
        yield from terminal.wrap(text)
        yield ""


def _arithmetic(table: Sequence[Outage], terminal: Terminal) -> Iterator[str]:
    reasons = dict.fromkeys(f"{outage.status.value}: {outage.why}" for outage in table if outage.why)
    for reason in reasons:
        yield from terminal.wrap(reason, hanging="    ")
    if reasons:
        yield ""
    shown = [weakest(table, scenario) for scenario in Scenario]
    if not any(outage.bounds for outage in shown):
        return
    title = "Why, in seconds" + (", for the hosts that fare worst" if len(table) > len(Scenario) else "")
    yield from (terminal.paint(line, "bold") for line in terminal.wrap(title))
    yield from sums.render(shown, terminal)
    yield ""
    places = _places(shown)
    if places:
        yield terminal.paint("Settings in these sums", "bold")
        for role in dict.fromkeys(place.role for place in places):
            of_role = [place for place in places if place.role == role]
            yield f"  on {role}"
            indented = Terminal(terminal.colour, terminal.width - 2)
            yield from (f"  {line}" for line in location_lines(of_role, indented))
        yield ""

"""Outage bars: their stretches and scale for any format, and the bars of a terminal with their axis."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from condor_lint.durations import rounded, spoken
from condor_lint.model.bounds import Scenario
from condor_lint.model.outage.survival import Outage, Status
from condor_lint.pool import Role
from condor_lint.report.axes import Axis, time_axis, time_label
from condor_lint.report.outages.selection import rest_of_classes, worst_classes
from condor_lint.report.terminal import Terminal
from condor_lint.report.text import hosts_of_role

_SAFE, _ATTENDED, _LUCK, _LOST = "#", "+", "~", "."
NAME_WIDTH = max(len(scenario.value) for scenario in Scenario)
_BAR_WIDTH = 36
_SHORTEST_BAR = 24


def heading(outage: Outage) -> str:
    submit = hosts_of_role([side.host for side in outage.submit], Role.SUBMIT)
    execute = hosts_of_role([side.host for side in outage.execute], Role.EXECUTE)
    jobs = f"Jobs ({outage.kind.name})" if outage.kind else "Jobs"
    return f"{jobs} from {submit}, running on {execute}"


def figures(outage: Outage, exact: bool = False) -> str:
    """Unless `exact`, a safe time is rounded down and a lost time up, so that both stay true."""
    if outage.bounds is None:
        return "unknown"
    safe, lost = outage.bounds.safe_seconds, outage.bounds.lost_seconds
    if safe is None:
        return "safe at any length"
    down = spoken if exact else rounded
    text = f"safe for {down(safe)}, "
    if attended := outage.bounds.attended:
        text += f"attended {'any length' if attended.safe_seconds is None else down(attended.safe_seconds)}, "
    text += "then luck" if lost is None else f"lost at {spoken(lost) if exact else rounded(lost, up=True)}"
    return text + (" (range)" if outage.status is Status.RANGE else "")


def scale(table: Iterable[Outage]) -> Axis:
    """One that reaches a little beyond every bound."""
    bounds = [outage.bounds for outage in table if outage.bounds]
    times = (
        seconds or 0 for each in bounds for seconds in (each.safe_seconds, each.best.safe_seconds, each.lost_seconds)
    )
    return time_axis(max(60, max(times, default=0) * 1.05))


def render(table: Sequence[Outage], terminal: Terminal) -> Iterator[str]:
    """A bar for each scenario of each class, all on one scale."""
    classes, rest = worst_classes(table, terminal.full)
    shown = [outage for rows in classes for outage in rows]
    axis = scale(shown)
    room = terminal.width - NAME_WIDTH - 6
    longest = max(len(figures(outage)) for outage in shown)
    one_line = room - longest - 2 >= _SHORTEST_BAR
    width = min(_BAR_WIDTH, room - longest - 2 if one_line else max(room, 4))
    for rows in classes:
        yield from (terminal.paint(line, "bold") for line in terminal.wrap(heading(rows[0]), hanging="    "))
        for outage in rows:
            line, text = (
                f"  {outage.scenario.value:{NAME_WIDTH}} [{_bar(outage, axis, width, terminal)}]",
                figures(outage),
            )
            yield from [f"{line}  {text}"] if one_line else [line, *terminal.wrap(text, "    ")]
        yield from (terminal.paint(f"  {'':{NAME_WIDTH}} {line}", "dim") for line in _axis_lines(axis, width))
    helped = f"{_ATTENDED} if somebody acts, " if any(each.safe > each.unattended for each in shown) else ""
    legend = f"{_SAFE} every job survives, {helped}{_LUCK} luck, {_LOST} every job is lost"
    yield from (terminal.paint(line, "dim") for line in terminal.wrap(legend, "  "))
    if rest:
        yield ""
        yield from terminal.wrap(rest_of_classes(rest))


def _axis_lines(axis: Axis, width: int) -> tuple[str, str]:
    """A ruler from bracket to bracket, and the labels that have room, from the right: the last gives the scale."""
    ruler, labels = ["-"] * (width + 2), [" "] * (width + 2)
    free = width + 2
    for tick in reversed(axis.ticks):
        column = width + 1 if tick == axis.end else round(tick * width / axis.end)
        text = time_label(tick)
        start = max(0, min(column - len(text) // 2, width + 2 - len(text)))
        ruler[column] = "+"
        if tick == axis.end or (start + len(text) <= free and (start > 1 or not tick)):
            labels[start : start + len(text)] = text
            free = start - 1
    return "".join(ruler), "".join(labels).rstrip()


def _bar(outage: Outage, axis: Axis, width: int, terminal: Terminal) -> str:
    if outage.bounds is None:
        return "?" * width
    safe, lost, span = outage.bounds.safe_seconds, outage.bounds.lost_seconds, int(axis.end)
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

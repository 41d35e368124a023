"""Timelines: numbered entries in lanes, along one axis."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from condor_lint.commands.plan.runbook import Plan
from condor_lint.logs.timeline import Moment
from condor_lint.report.axes import time_axis
from condor_lint.report.commands.diagnoses import writer_of
from condor_lint.report.html.charts import Stretch, Tick, percent, ticks

_OVERLAP = 1  # percent of the width, within which two marks would cover each other


class _Entry(NamedTuple):
    number: int
    seconds: float
    lane: str
    what: str
    decisive: bool = False


class Event(NamedTuple):
    """One mark, for one entry or for several at about the same time."""

    x: float
    numbers: str
    decisive: bool
    title: str


class Timeline(NamedTuple):
    lanes: dict[str, list[Event]]
    ticks: Sequence[Tick]
    outage: Stretch | None


def of_logs(moments: Sequence[Moment]) -> Timeline | None:
    """A lane for each daemon. None if no time passes."""
    entries = [
        _Entry(number, each.seconds, writer_of(each), each.what, each.decisive)
        for number, each in enumerate(moments, 1)
        if each.seconds is not None
    ]
    return _timeline(entries) if any(entry.seconds for entry in entries) else None


def of_plan(plan: Plan) -> Iterator[tuple[datetime, Timeline]]:
    """The whole plan and, if the outage is a small part of that, the steps around it; each with its time 0."""
    dated = [(number, step, step.at) for number, step in enumerate(plan.steps, 1) if step.at]
    begins, length = plan.at.timestamp(), plan.outage_seconds
    first = min([plan.at, *(at for *_, at in dated)])
    near = min([plan.at, *(at for *_, at in dated if at.timestamp() >= begins - length)])
    for origin in (first, near) if begins - first.timestamp() > 4 * length else (first,):
        zero = origin.timestamp()
        entries = [
            _Entry(number, at.timestamp() - zero, step.phase.value, step.title)
            for number, step, at in dated
            if at >= origin
        ]
        yield origin, _timeline(entries, (begins - zero, begins - zero + length))


def _timeline(entries: Sequence[_Entry], outage: tuple[float, float] | None = None) -> Timeline:
    axis = time_axis(max([*(entry.seconds for entry in entries), *(outage or ())]))
    lanes: dict[str, list[tuple[float, list[_Entry]]]] = {}
    for entry in entries:
        lane, x = lanes.setdefault(entry.lane, []), percent(entry.seconds, axis.end)
        if not lane or abs(x - lane[-1][0]) > _OVERLAP:
            lane.append((x, []))
        lane[-1][1].append(entry)
    band = outage and Stretch("outage", percent(outage[0], axis.end), percent(outage[1] - outage[0], axis.end))
    return Timeline({name: [_event(*each) for each in lane] for name, lane in lanes.items()}, ticks(axis), band)


def _event(x: float, entries: Sequence[_Entry]) -> Event:
    numbers = f"{entries[0].number}{'+' if len(entries) > 1 else ''}"
    title = "; ".join(f"{entry.number}. {entry.what}" for entry in entries)
    return Event(x, numbers, any(entry.decisive for entry in entries), title)

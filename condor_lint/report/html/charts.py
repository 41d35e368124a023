"""Where the marks of bars and curves go. Positions are percentages, so a picture stretches and its labels do not."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from condor_lint.commands.plan.runbook import Fates
from condor_lint.model.bounds import or_never
from condor_lint.model.outage.survival import Outage
from condor_lint.model.tuning.curve import Curve, Measure, Unit
from condor_lint.model.tuning.values import figure
from condor_lint.report.axes import Axis, number_axis, time_axis, time_label
from condor_lint.report.commands.curves import marks_of, measure_text, value_text

_LEAST_SHARE = 0.04  # an axis reaches this far, so that a trifle does not look like a slope
_LABEL_GAP = 22  # percent of a plot's width that a label of its lower axis needs


class Tick(NamedTuple):
    at: float
    label: str


class Stretch(NamedTuple):
    fate: str  # "safe", "attended", "luck", "lost" or "unknown"; on a timeline, "outage"
    start: float
    width: float


class Dot(NamedTuple):
    x: float
    y: float  # from the top
    marks: Sequence[str]
    title: str


class Plot(NamedTuple):
    label: str
    dots: Sequence[Dot]
    across: Sequence[Tick]
    up: Sequence[Tick]  # from the top


PERCENT_TICKS = [Tick(share, f"{share}%") for share in range(0, 101, 25)]


def ticks(axis: Axis, label: Callable[[float], str] = time_label) -> list[Tick]:
    return [Tick(percent(each, axis.end), label(each)) for each in axis.ticks]


def percent(part: float, whole: float) -> float:
    return round(100 * min(max(part / whole, 0), 1), 2)


def stretches(outage: Outage, axis: Axis) -> Iterator[Stretch]:
    if outage.bounds is None:
        yield Stretch("unknown", 0, 100)
        return
    lost = or_never(outage.bounds.lost_seconds)
    start = 0.0
    for fate, seconds in (("safe", outage.unattended), ("attended", outage.safe), ("luck", lost), ("lost", axis.end)):
        if (end := percent(seconds, axis.end)) > start:
            yield Stretch(fate, start, round(end - start, 2))
            start = end


def shares(fates: Fates) -> Iterator[Stretch]:
    before = 0
    for fate, jobs in (("safe", fates.safe), ("luck", fates.luck), ("lost", fates.lost), ("unknown", fates.unknown)):
        if jobs:
            yield Stretch(fate, percent(before, fates.total), percent(jobs, fates.total))
        before += jobs


def plots(curve: Curve) -> list[Plot]:
    """The two sides of the trade-off. The values tried span seconds to days, so they stand at equal distances."""
    return [plot for measure in curve.measures[:2] if (plot := _plot(curve, measure))]


def _plot(curve: Curve, measure: Measure) -> Plot | None:
    known = [(place, point) for place, point in enumerate(curve.points) if measure.name in point.measures]
    top = max((point.measures[measure.name] for _, point in known), default=0)
    if len(known) < 2 or top <= 0:
        return None
    top = max(top, _LEAST_SHARE) if measure.unit is Unit.SHARE else top
    axis, last = time_axis(top) if measure.unit is Unit.SECONDS else number_axis(top), len(curve.points) - 1
    dots = [
        Dot(
            percent(place, last),
            round(100 - percent(point.measures[measure.name], axis.end), 2),
            marks_of(curve, point),
            f"{value_text(curve, point.value)}: {measure_text(point, measure)}",
        )
        for place, point in known
    ]
    across = [Tick(percent(place, last), _label(point.value, curve.unit)) for place, point in enumerate(curve.points)]
    up = [Tick(round(100 - at, 2), text) for at, text in ticks(axis, lambda each: _label(each, measure.unit))]
    return Plot(measure.label, dots, list(_thinned(across)), up)


def _label(number: float, unit: Unit) -> str:
    if unit is Unit.SECONDS:
        return time_label(number)
    return f"{number * 100:.3g}%" if unit is Unit.SHARE else f"{number:g}" if number < 1 else figure(number, unit)


def _thinned(row: Sequence[Tick]) -> Iterator[Tick]:
    free = 0.0
    for tick in row:
        if tick.at >= free:
            free = tick.at + _LABEL_GAP
            yield tick
        else:
            yield Tick(tick.at, "")

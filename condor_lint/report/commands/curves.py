"""Tuning curves, as JSON and as small plots and tables for a terminal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest

from condor_lint.model.tuning import leases, retirement, worklife
from condor_lint.model.tuning.curve import Curve, Measure, Point, Unit
from condor_lint.model.tuning.values import figure
from condor_lint.report.documents import Document
from condor_lint.report.terminal import Terminal, counted
from condor_lint.report.text import some
from condor_lint.wording import listed

_ROWS, _STEP = 5, 3  # of a plot: its height, and the columns from one value to the next
_GAP = "   "
# The sheet shows the others in full only if they should change.
_ALWAYS_IN_FULL = (worklife.KNOB, retirement.RETIREMENT, leases.LEASE)


def entries(curves: Sequence[Curve]) -> list[Document]:
    return [
        {
            "knob": curve.knob,
            "role": curve.role.value,
            "hosts": list(curve.hosts),
            "current": curve.current,
            "recommended": curve.recommended,
            "why": curve.why,
            "notes": list(curve.notes),
            "points": [{"value": point.value, "measures": dict(point.measures)} for point in curve.points],
        }
        for curve in curves
    ]


def render(curves: Sequence[Curve], terminal: Terminal, *, sheet: bool) -> Iterator[str]:
    """For each knob, the hosts that have most to gain. A note that several curves share is given once."""
    said: set[str] = set()
    for _, group in groupby(curves, lambda curve: curve if terminal.full else curve.knob):
        curve, *others = group
        if not (sheet or curve.measures):
            continue
        where = f"{curve.role.value} host {some(curve.hosts)}" if curve.hosts else f"{curve.role.value} hosts"
        yield from (terminal.paint(line, "bold") for line in terminal.wrap(f"{curve.knob}, on {where}"))
        if curve.measures and (curve.lines or not sheet or curve.knob in _ALWAYS_IN_FULL):
            yield from terminal.wrap(f"{curve.title[0].upper()}{curve.title[1:]}.", "  ")
            yield ""
            yield from _plots(curve, terminal)
            yield from _table(curve, terminal)
            yield ""
        yield from terminal.wrap(recommendation(curve), "  ")
        if others:
            yield from terminal.wrap(rest_text(others), "  ")
        for note in (note for note in curve.notes if note not in said):
            yield from (terminal.paint(line, "dim") for line in terminal.wrap(note, "  - ", "    "))
        said.update(curve.notes)
        yield ""


def recommendation(curve: Curve) -> str:
    if curve.recommended is None:
        return f"No recommendation. {curve.why}"
    verb = "Keep" if curve.recommended == curve.current else "Recommended:"
    return f"{verb} {value_text(curve, curve.recommended)}. {curve.why}"


def rest_text(others: Sequence[Curve]) -> str:
    values = listed((str(each.recommended) for each in others if each.lines), most=4)
    advice = f"Recommended there: {values}." if values else "No change is recommended there."
    hosts = counted(sum(len(each.hosts) for each in others), "other host")
    return f"Not shown: {hosts} with other settings. {advice} --full shows them all."


def value_text(curve: Curve, value: int) -> str:
    return f"{value} ({figure(value, curve.unit)})" if curve.unit is Unit.SECONDS and value >= 60 else str(value)


def measure_text(point: Point, measure: Measure) -> str:
    return figure(point.measures[measure.name], measure.unit) if measure.name in point.measures else "no limit"


def marks_of(curve: Curve, point: Point) -> list[str]:
    marks = {"now": curve.current, "asked": curve.asked, "recommended": curve.recommended}
    return [name for name, value in marks.items() if value == point.value]


def _table(curve: Curve, terminal: Terminal) -> Iterator[str]:
    """A narrow terminal loses the last measures."""
    columns = [["value", *(value_text(curve, point.value) for point in curve.points)]]
    columns += ([each.label, *(measure_text(point, each) for point in curve.points)] for each in curve.measures)
    marks = ["", *(", ".join(marks_of(curve, point)) for point in curve.points)]
    widths = [max(map(len, column)) + 2 for column in columns]
    while len(widths) > 2 and 2 + sum(widths) + 2 + max(map(len, marks)) > terminal.width:
        widths.pop()
    for cells, mark in zip(zip(*columns), marks):
        row = "  " + "".join(cell.rjust(width) for cell, width in zip(cells, widths))
        yield terminal.paint(f"{row}  {mark}", "green" if "recommended" in mark else "cyan") if mark else row


def _plots(curve: Curve, terminal: Terminal) -> Iterator[str]:
    """The two sides of the trade-off, side by side if they fit."""
    plots = [plot for measure in curve.measures[:2] if (plot := _plot(curve, measure))]
    if not plots:
        return
    widths = [max(map(len, plot)) for plot in plots]
    if 4 + sum(widths) + len(_GAP) <= terminal.width:
        rows = zip_longest(*plots, fillvalue="")
        plots = [[_GAP.join(part.ljust(width) for part, width in zip(row, widths)) for row in rows]]
    yield from (f"    {line}".rstrip() for plot in plots for line in plot)
    yield from terminal.wrap("One mark for each row of the table: N now, A asked, R recommended.", "    ")
    yield ""


def _plot(curve: Curve, measure: Measure) -> list[str]:
    points = [point for point in curve.points if measure.name in point.measures]
    top = max((point.measures[measure.name] for point in points), default=0)
    if len(points) < 2 or top <= 0:
        return []
    labels = [figure(top, measure.unit), *[""] * (_ROWS - 2), "0"]
    margin = len(labels[0])
    grid = [[" "] * (_STEP * len(points)) for _ in labels]
    for place, point in enumerate(points):
        row = round((1 - max(0, point.measures[measure.name]) / top) * (_ROWS - 1))
        grid[row][_STEP * place + 1] = next(iter(marks_of(curve, point)), "*")[0].upper()
    first, last = (figure(point.value, curve.unit) for point in (points[0], points[-1]))
    return [
        measure.label,
        *(f"{label:>{margin}} |{''.join(row)}" for label, row in zip(labels, grid)),
        f"{'':{margin}} +{'-' * _STEP * len(points)}",
        f"{'':{margin}}  {first} {last:>{max(0, _STEP * len(points) - len(first) - 1)}}",
    ]

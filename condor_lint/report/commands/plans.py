"""The output of `plan`."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.commands.plan.moments import written
from condor_lint.commands.plan.runbook import Fates, Plan
from condor_lint.durations import spoken
from condor_lint.report import steps, text
from condor_lint.report.documents import Document, envelope, not_checked_entries
from condor_lint.report.terminal import Terminal


def heading(plan: Plan) -> str:
    return f"A {plan.scenario} of {spoken(plan.outage_seconds)}, from {written(plan.at)}".replace("A e", "An e", 1)


def render(plan: Plan, terminal: Terminal) -> Iterator[str]:
    yield from (terminal.paint(line, "bold") for line in terminal.wrap(heading(plan)))
    yield from terminal.wrap(plan.verdict)
    yield ""
    yield from _table(plan)
    yield ""
    yield from steps.lines(plan.steps, terminal)
    yield from text.caveats(plan.pool, plan.not_checked, terminal)


def _table(plan: Plan) -> Iterator[str]:
    rows = [["running jobs", "safe", "need luck", "lost", "unknown", "core-hours at risk"]]
    for name, fates in (("unprepared", plan.unprepared), ("with the steps", plan.prepared)):
        counts = (f"{count:,}" for count in (fates.safe, fates.luck, fates.lost, fates.unknown))
        rows.append([name, *counts, "unknown" if fates.core_hours is None else f"{fates.core_hours:,.1f}"])
    columns = [column for column in zip(*rows) if column != ("unknown", "0", "0")]
    widths = [max(map(len, column)) for column in columns]
    for name, *cells in zip(*columns):
        yield "  ".join(("", name.ljust(widths[0]), *(cell.rjust(width) for cell, width in zip(cells, widths[1:]))))


def document(plan: Plan) -> Document:
    return {
        **envelope("plan", plan.pool),
        "scenario": plan.scenario,
        "outage_seconds": plan.outage_seconds,
        "now": plan.now.isoformat(),
        "at": plan.at.isoformat(),
        "earliest": plan.earliest.isoformat() if plan.earliest else None,
        "verdict": plan.verdict,
        "unprepared": _fates(plan.unprepared),
        "prepared": _fates(plan.prepared),
        "steps": steps.entries(plan.steps),
        "not_checked": not_checked_entries(plan.not_checked),
    }


def _fates(fates: Fates) -> Document:
    hours = None if fates.core_hours is None else round(fates.core_hours, 3)
    return {"safe": fates.safe, "luck": fates.luck, "lost": fates.lost, "unknown": fates.unknown, "core_hours": hours}

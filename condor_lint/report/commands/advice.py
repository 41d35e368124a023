"""The output of `advise`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from condor_lint.checks.problems import at
from condor_lint.commands.advise.answer import Advice, Change, Verdict
from condor_lint.commands.advise.command import AdviseResult
from condor_lint.commands.comparison import paired
from condor_lint.report.commands import curves
from condor_lint.report.documents import Document, envelope, location_entry, not_checked_entries
from condor_lint.report.outages import bars, comparison
from condor_lint.report.outages import table as outages
from condor_lint.report.outages.selection import has_moved
from condor_lint.report.terminal import Terminal, printable
from condor_lint.report.text import caveats, location_lines, scope, some
from condor_lint.wording import listed

_OPENINGS = {
    Verdict.HELPS: ("Yes.", "green"),
    Verdict.TRADE_OFF: ("Yes, but it is a trade-off.", "yellow"),
    Verdict.NO_EFFECT: ("No.", "yellow"),
    Verdict.HARMS: ("No, it does harm.", "red"),
    Verdict.ALREADY_MET: ("No change is needed.", "green"),
    Verdict.IMPOSSIBLE: ("No, it cannot be done.", "red"),
    Verdict.UNKNOWN: ("Cannot tell.", "yellow"),
}


def document(result: AdviseResult) -> Document:
    advice, gaps, pool = result.advice, result.not_checked, result.pool
    return {
        **envelope("advise", pool),
        "verdict": advice.verdict.value,
        "reason": f"{advice.reason} {_instead(advice)}" if advice.gain else advice.reason,
        "actions": list(advice.actions),
        "asked": _entries(advice.asked),
        "changes": _entries(advice.changes),
        "alternatives": [_entries(changes) for changes in advice.alternatives],
        "side_effects": list(advice.side_effects),
        "locations": [location_entry(place) for place in dict.fromkeys(map(at, advice.settings))],
        "before": outages.entries(advice.before),
        "after": outages.entries(advice.after),
        "curves": curves.entries(result.curves),
        "not_checked": not_checked_entries(gaps),
    }


def _instead(advice: Advice) -> str:
    return f"Instead, set {inline(advice.changes)}. {advice.gain}"


def _entries(changes: Sequence[Change]) -> list[Document]:
    return [
        {
            "role": change.role.value,
            "knob": change.knob.lower() if change.sysctl else change.knob.upper(),
            "value": change.value,
            "kind": "sysctl" if change.sysctl else "knob",
            "hosts": list(change.hosts),
            "applies": change.when,
        }
        for change in changes
    ]


def opening_of(result: AdviseResult) -> tuple[str, str]:
    """The first words of the answer, and their style."""
    return ("Tuning sheet.", "bold") if result.is_sheet else _OPENINGS[result.advice.verdict]


def render(result: AdviseResult, terminal: Terminal) -> Iterator[str]:
    advice, gaps, pool = result.advice, result.not_checked, result.pool
    opening, style = opening_of(result)
    first, *rest = terminal.wrap(f"{opening} {advice.reason}")
    yield terminal.paint(first[: len(opening)], style) + first[len(opening) :]
    yield from rest
    yield from location_lines(list(dict.fromkeys(map(at, advice.settings))), terminal)
    yield ""
    yield from curves.render(result.curves, terminal, sheet=result.is_sheet)
    if not result.is_sheet:
        yield from _figures(advice, terminal)
    if advice.side_effects:
        priced = advice.verdict in (Verdict.HELPS, Verdict.TRADE_OFF)
        yield terminal.paint("The price" if priced else "What it does change", "bold")
        for text in advice.side_effects:
            yield from terminal.wrap(text, "  - ", "    ")
        yield ""
    if advice.changes:
        yield terminal.paint("Change this instead" if advice.gain else "Change this", "bold")
        yield from lines_to_paste(advice.changes, terminal)
        yield from terminal.wrap(advice.gain, "  ")
        for changes in advice.alternatives:
            yield from terminal.wrap(f"Or: {inline(changes)}.", "  ", "    ")
        yield ""
    yield from caveats(pool, gaps, terminal)
    yield from terminal.wrap(scope(pool, len(gaps)))


def moves_outages(advice: Advice) -> bool:
    return any(map(has_moved, paired(advice.before, advice.after)))


def _figures(advice: Advice, terminal: Terminal) -> Iterator[str]:
    if advice.asked:
        yield from terminal.wrap(f"Tried: {inline(advice.asked)}.", hanging="    ")
    if moves_outages(advice):
        yield terminal.paint("Before and after", "bold")
        yield from comparison.render(advice.before, advice.after, terminal)
    elif not advice.asked or (advice.verdict is Verdict.NO_EFFECT and advice.changes):
        if advice.asked:
            yield from terminal.wrap("Before and after are the same:")
        yield from bars.render(advice.before, terminal)
    yield ""


def inline(changes: Sequence[Change]) -> str:
    places: dict[str, list[str]] = {}
    for change in changes:
        places.setdefault(change.line, []).append(some(change.hosts) or change.role.value)
    return listed(f"{line} on {listed(where)}" for line, where in places.items())


def lines_to_paste(changes: Sequence[Change], terminal: Terminal) -> Iterator[str]:
    """Comments and assignments only, never wrapped, so that the block can be pasted as it is."""
    blocks: dict[str, list[str]] = {}
    for change in changes:
        where = f"{change.role.value} host {some(change.hosts)}" if change.hosts else f"every {change.role.value} host"
        file = "in a file of /etc/sysctl.d" if change.sysctl else "after its other lines"
        when = f"; it applies {change.when}" if change.when else ""
        blocks.setdefault(f"On {where}, {file}{when}", []).append(change.line)
    for comment, lines in blocks.items():
        yield from (terminal.paint(line, "dim") for line in terminal.wrap(comment, "    # "))
        yield from (terminal.paint(f"    {printable(line)}", "green") for line in lines)

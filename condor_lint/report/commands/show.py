"""The output of `show`."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.commands.show import Shown, ShowResult
from condor_lint.language.records import Assignment, Origin, State
from condor_lint.report.documents import Document, envelope, not_checked_entries, place_entry
from condor_lint.report.terminal import Terminal, printable, shown_place
from condor_lint.report.text import caveats, scope, some


def document(result: ShowResult) -> Document:
    values, gaps, pool = result.values, result.not_checked, result.pool
    entries = [
        {
            "host": shown.host.name,
            "subsystem": shown.subsystem,
            "knob": shown.value.name,
            "state": shown.value.state.value,
            "value": shown.value.text,
            "raw": shown.value.raw,
            **_origin_entry(shown.value.origin),
            "why": shown.value.why or None,
            "overrides": [{"raw": lost.raw, **_origin_entry(lost.origin)} for lost in shown.value.overridden],
        }
        for shown in values
    ]
    return {**envelope("show", pool), "values": entries, "not_checked": not_checked_entries(gaps)}


def _origin_entry(origin: Origin) -> Document:
    return {**place_entry(origin.file, origin.line), "template": origin.use_template}


def render(result: ShowResult, terminal: Terminal) -> Iterator[str]:
    """Hosts that agree on a value and its origin share one entry."""
    values, gaps, pool = result.values, result.not_checked, result.pool
    entries: dict[tuple[str, ...], list[str]] = {}
    for shown in sorted(values, key=lambda shown: shown.value.name):
        entries.setdefault(tuple(_describe(shown)), []).append(shown.host.name)
    name_hosts = len({*pool.seen, *(shown.host for shown in values)}) > 1
    for (headline, *details), hosts in entries.items():
        yield terminal.paint(printable(headline), "bold")
        yield from (f"  {printable(detail)}" for detail in details)
        if name_hosts:
            yield from terminal.wrap(f"hosts: {some(hosts)}", "  ", "    ")
    if entries:
        yield ""
    yield from caveats(pool, gaps, terminal)
    yield scope(pool, len(gaps))


def _describe(shown: Shown) -> Iterator[str]:
    value = shown.value
    if value.state is State.UNKNOWN:
        yield f"{value.name} is unknown: {value.why}"
    elif value.text is None:
        yield f"{value.name} is not defined"
    else:
        first, *rest = value.text.split("\n")
        yield f"{value.name} = {first}"
        yield from (f"  {line}" for line in rest)
    if value.assignment:
        yield f"set at {_where(value.assignment)}"
    elif value.state is State.DEFAULT:
        yield "built-in default"
    if value.raw and value.raw != value.text:
        yield f"before expansion: {value.raw}"
    verb = "extends" if value.assignment and value.assignment.extends else "overrides"
    for lost in reversed(value.overridden):
        yield f"{verb} {_where(lost)}: {lost.spelling} = {lost.written}"
        verb = verb if lost.extends else "overrides"


def _where(assignment: Assignment) -> str:
    origin = assignment.origin
    return shown_place(origin.file, origin.line, origin.label) + (
        f" (use {origin.use_template})" if origin.use_template else ""
    )

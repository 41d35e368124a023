"""The output of `diff`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from condor_lint.commands.diff.changes import Changes
from condor_lint.commands.diff.command import DiffResult
from condor_lint.commands.diff.evictions import EvictionChange
from condor_lint.commands.diff.value_changes import Presence, ValueChange
from condor_lint.durations import spoken
from condor_lint.findings import Coverage, Finding, NotChecked, Severity
from condor_lint.language.records import State, Value
from condor_lint.model.bounds import NEVER
from condor_lint.pool import Pool
from condor_lint.report import markdown
from condor_lint.report.documents import Document, envelope, finding_entry, not_checked_entries, place_entry
from condor_lint.report.outages import changes as outage_changes
from condor_lint.report.outages import table as outages
from condor_lint.report.outages.comparison import Row, side_by_side
from condor_lint.report.terminal import Terminal, counted, printable, shown_path, shown_place
from condor_lint.report.text import caveats, finding_lines, scope, some
from condor_lint.sources.revision import Revision
from condor_lint.wording import listed

_COLOURS = {"-": "red", "+": "green", "#": "dim"}
_EVICTIONS_SAID = 4
_CONTEXT = 60  # the characters of a long value that Markdown keeps ahead of the first difference


def document(result: DiffResult) -> Document:
    changes, revision, pool = result.changes, result.revision, result.pool
    hosts = changes.hosts
    return {
        **envelope("diff", pool),
        "revision": revision.name,
        "commit": revision.commit,
        "summary": _opening(changes, revision),
        "added_hosts": [host.name for host in hosts.added],
        "removed_hosts": [host.name for host in hosts.removed],
        "renamed_hosts": [{"before": old, "after": new} for old, new in hosts.renamed.items()],
        "values": [_value_entry(change) for change in changes.values],
        "new_findings": [finding_entry(finding) for finding in changes.findings.new],
        "fixed_findings": [finding_entry(finding) for finding in changes.findings.fixed],
        "before": outages.entries(changes.outages.before),
        "after": outages.entries(changes.outages.after),
        "not_checked": not_checked_entries(_gaps(changes, revision)),
    }


def _value_entry(change: ValueChange) -> Document:
    return {
        "knob": change.knob,
        "hosts": list(change.hosts),
        "only_for": list(change.only_for),
        "before": None if change.presence is Presence.ADDED else _side_entry(change.before),
        "after": None if change.presence is Presence.REMOVED else _side_entry(change.after),
    }


def _side_entry(value: Value) -> Document:
    return {
        "state": value.state.value,
        "value": value.text,
        "raw": value.raw,
        **place_entry(value.origin.file, value.origin.line),
        "template": value.origin.use_template,
    }


def render(result: DiffResult, terminal: Terminal) -> Iterator[str]:
    changes, revision, pool = result.changes, result.revision, result.pool
    for sentence in _opening(changes, revision):
        yield from terminal.wrap(sentence, hanging="    ")
    yield ""
    for title, findings in _findings(changes, revision):
        if findings:
            yield terminal.paint(printable(title), "bold")
        for finding in findings:
            yield from finding_lines(finding, terminal, name_hosts=len(pool.seen) > 1)
            yield ""
    if values := _values(changes):
        yield terminal.paint("Effective values", "bold")
        for lines in values:
            yield from (f"  {terminal.paint(printable(line), _COLOURS[line[0]])}" for line in lines)
        yield ""
    tables, rest = _tables(changes, terminal.full)
    if tables:
        yield terminal.paint("Outages", "bold")
        for caption, rows in tables:
            yield from terminal.wrap(caption, "  ", "      ")
            yield from side_by_side(rows, max(len(row.before) for row in rows), terminal)
        yield from terminal.wrap(rest, "  ")
        yield ""
    yield from caveats(pool, _gaps(changes, revision), terminal)
    yield terminal.paint(printable(_summary(changes, revision, pool)), "bold")


def render_markdown(result: DiffResult, full: bool = False) -> list[str]:
    changes, revision, pool = result.changes, result.revision, result.pool
    new, fixed = (
        (markdown.prose(title), markdown.findings(findings, name_hosts=len(pool.seen) > 1))
        for title, findings in _findings(changes, revision)
    )
    tables, rest = _tables(changes, full)
    left_out = [markdown.prose(rest)] if rest else []
    sections = [
        new,
        ("Outages", [*(_markdown_table(caption, rows) for caption, rows in tables), *left_out]),
        ("Effective values", [markdown.fenced(lines, "diff") for lines in _values(changes, clipped=True)]),
        fixed,
        ("Caveats", markdown.caveats(_gaps(changes, revision), pool.assumptions)),
    ]
    opening = "\n\n".join(map(markdown.prose, _opening(changes, revision)))
    return markdown.document(opening, sections, markdown.prose(f"condor-lint: {_summary(changes, revision, pool)}"))


def _markdown_table(caption: str, rows: Sequence[Row]) -> str:
    lines = [
        f"| {scenario} | {before} | {after if before == after else f'**{after}**'} |"
        for scenario, before, after in rows
    ]
    return "\n".join([markdown.prose(caption), "", "| Outage | Before | After |", "|---|---|---|", *lines])


def _opening(changes: Changes, revision: Revision) -> list[str]:
    """What matters most comes first: new errors, then what running jobs lose, then the rest."""
    hosts, findings = changes.hosts, changes.findings
    if revision.pool is None:
        sentences = [f"There was no pool at {revision.name}, so everything is new."]
    else:
        sentences = [*_new_errors(findings.new), *_consequences(changes)]
    for verb, names in (
        ("adds", [host.name for host in hosts.added]),
        ("removes", [host.name for host in hosts.removed]),
        ("renames", [f"{old} to {new}" for old, new in hosts.renamed.items()]),
    ):
        if names:
            sentences.append(f"The change {verb} {counted(len(names), 'host')}: {some(names)}.")
    for state, how in ((Coverage.NOT_CHECKED, "could not be read"), (Coverage.PARTLY, "could be read only in part")):
        if files := [shown_path(each.file) for each in changes.unread if each.state is state]:
            sentences.append(f"{counted(len(files), 'changed file')} {how}, so the change may do more: {some(files)}.")
    if findings.new or findings.fixed:
        sentences.append(f"It brings {_severities(findings.new)} and fixes {_severities(findings.fixed)}.")
    if findings.silenced:
        sentences.append(f"It silences {_severities(findings.silenced)}, which it does not fix.")
    return sentences


def _new_errors(new: Sequence[Finding]) -> Iterator[str]:
    if errors := [finding for finding in new if finding.severity is Severity.ERROR]:
        which = "an error" if len(errors) == 1 else f"{len(errors)} errors, the first of which is"
        yield f"This change brings {which}: {errors[0].message}."


def _consequences(changes: Changes) -> Iterator[str]:
    moved = list(outage_changes.sentences(changes.outages))
    evictions = changes.evictions[:_EVICTIONS_SAID]
    losses = [_eviction(each) for each in evictions if each.is_loss]
    shortens_outage = any(new.safe < old.safe for old, new in changes.outages.pairs)
    yield from (*moved, *losses) if shortens_outage else (*losses, *moved)
    yield from (_eviction(each) for each in evictions if not each.is_loss)
    if not moved and any(outage.bounds is None for outage in changes.outages.after):
        yield "This change moves no known survivable outage; some cannot be worked out."
    elif not moved:
        yield "This change leaves every survivable outage as it was."


def _eviction(change: EvictionChange) -> str:
    before, after = ("no limit" if each == NEVER else spoken(int(each)) for each in (change.before, change.after))
    return (
        f"This change {'cuts' if change.is_loss else 'raises'} the time that a job runs undisturbed by "
        f"{listed((trigger.label for trigger in change.triggers), 'or')} from {before} to {after}, "
        f"on {some(change.hosts)}."
    )


def _severities(findings: Sequence[Finding]) -> str:
    counts = ((sum(finding.severity is level for finding in findings), level.value) for level in reversed(Severity))
    return ", ".join(counted(count, noun) for count, noun in counts if count) or "no finding"


def _summary(changes: Changes, revision: Revision, pool: Pool) -> str:
    findings = changes.findings
    counts = f"{counted(len(findings.new), 'new finding')}, {len(findings.fixed)} fixed"
    values = counted(len(changes.values), "changed value")
    return f"{counts}, {values} since {revision.name}; {scope(pool, len(_gaps(changes, revision)))}"


def _findings(changes: Changes, revision: Revision) -> list[tuple[str, Sequence[Finding]]]:
    fixed = [replace(finding, detail="", remedy="") for finding in changes.findings.fixed]
    return [("New findings", changes.findings.new), (f"Fixed findings, with their lines at {revision.name}", fixed)]


def _tables(changes: Changes, full: bool) -> tuple[list[tuple[str, list[Row]]], str]:
    """None at all for a change that does nothing."""
    tables, rest = outage_changes.tables(changes.outages, full)
    moved = any(row.before != row.after for _, rows in tables for row in rows)
    return (tables, rest) if moved or changes.values else ([], "")


def _gaps(changes: Changes, revision: Revision) -> list[NotChecked]:
    """What was not checked on either side limits the comparison."""
    now = changes.findings.after.not_checked
    still = {gap.what for gap in now}
    earlier = (gap for gap in changes.findings.before.not_checked if gap.what not in still)
    return [*now, *(replace(gap, what=f"at {revision.name}, {gap.what}") for gap in earlier)]


def _values(changes: Changes, clipped: bool = False) -> list[list[str]]:
    """Each as the lines of a patch: the site's own lines, then the defaults that follow them, then new hosts."""
    shown = [change for change in changes.values if change.presence is not Presence.REMOVED]
    shown.sort(
        key=lambda each: (each.presence is Presence.ADDED, not (each.before.assignment or each.after.assignment))
    )
    return [list(_patch(change, clipped)) for change in shown]


def _patch(change: ValueChange, clipped: bool) -> Iterator[str]:
    daemons = f", for {', '.join(change.only_for)}" if change.only_for else ""
    yield f"# on {some(change.hosts)}{daemons}"
    texts = [_text(change.before), _text(change.after)]
    if clipped:
        common = next((index for index, (old, new) in enumerate(zip(*texts)) if old != new), min(map(len, texts)))
        texts = [f"...{text[common - _CONTEXT :]}" if common > 4 * _CONTEXT else text for text in texts]
    if change.presence is Presence.KEPT:
        yield f"- {_statement(change.before, texts[0])}"
    yield f"+ {_statement(change.after, texts[1])}"


def _text(value: Value) -> str:
    return (value.raw if value.state is State.UNKNOWN else value.text) or ""


def _statement(value: Value, text: str) -> str:
    origin = value.origin
    notes = [shown_place(origin.file, origin.line, origin.label)] if value.assignment or text else []
    if origin.use_template:
        notes.append(f"use {origin.use_template}")
    if value.state is State.UNKNOWN:
        notes.append(f"unknown: {value.why}")
    statement = f"{value.name} = {text}" if text else f"{value.name} is not defined"
    return f"{statement}  ({'; '.join(notes)})" if notes else statement

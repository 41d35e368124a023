"""The output of `upgrade`."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.commands.comparison import paired
from condor_lint.commands.upgrade.audit import Audit
from condor_lint.commands.upgrade.dated import DatedFinding
from condor_lint.findings import Severity
from condor_lint.report import steps, text
from condor_lint.report.documents import Document, finding_entry, findings_document
from condor_lint.report.outages import comparison
from condor_lint.report.outages import table as outages
from condor_lint.report.terminal import Terminal


def render(audit: Audit, terminal: Terminal) -> Iterator[str]:
    return text.render(audit.outcome, audit.pool, terminal, (*lines(audit, terminal), *_plan(audit, terminal)))


def _plan(audit: Audit, terminal: Terminal) -> Iterator[str]:
    if audit.steps:
        yield from ("", terminal.paint("The plan", "bold"))
        yield from steps.lines(audit.steps, terminal)


def document(audit: Audit) -> Document:
    """Here each finding also gives the release that brings it."""
    findings = [
        {**finding_entry(each), "release": str(each.release)}
        for each in audit.outcome.findings
        if isinstance(each, DatedFinding)
    ]
    return {**findings_document("upgrade", audit.outcome, audit.pool), **keys(audit), "findings": findings}


def keys(audit: Audit) -> Document:
    return {
        "to_version": str(audit.span.target),
        "only": audit.span.only.value if audit.span.only else None,
        "before": outages.entries(audit.outages.before),
        "after": outages.entries(audit.outages.after),
        "steps": steps.entries(audit.steps),
        "checklist": [
            {
                "id": item.id,
                "release": str(item.release),
                "text": item.text,
                "hosts": list(item.hosts),
                "severity": item.severity.value,
            }
            for item in audit.checklist
        ],
    }


def lines(audit: Audit, terminal: Terminal) -> Iterator[str]:
    before, after = ([each for each in table if not each.kind] for table in (audit.outages.before, audit.outages.after))
    rows = ((pair, comparison.row_of(pair)) for pair in paired(before, after))
    if moved := [pair for pair, row in rows if row.before != row.after]:
        yield terminal.paint("Outages that running jobs survive, where the upgrade changes that", "bold")
        earlier, later = (list(dict.fromkeys(side)) for side in zip(*moved))
        yield from comparison.render(earlier, later, terminal)
    else:
        yield "No figure for the outages that running jobs survive changes."
    yield from _unknown(audit, terminal)
    yield ""
    if audit.checklist:
        yield terminal.paint("What the files cannot show", "bold")
        for item in audit.checklist:
            tag = "" if item.severity is Severity.NOTE else f"{item.severity.value}: "
            yield from terminal.wrap(f"[ ] {tag}{item.text} (from {item.release})", "  ", "      ")
        yield ""
    span = audit.span
    who = f"the {span.only.value} hosts" if span.only else "every host"
    yield from terminal.wrap(f"upgraded: {who}, from {span.start} to {span.target}")


def _unknown(audit: Audit, terminal: Terminal) -> Iterator[str]:
    for when, table in (("before", audit.outages.before), ("after", audit.outages.after)):
        for why in dict.fromkeys(outage.why for outage in table if outage.bounds is None):
            yield from terminal.wrap(f"unknown {when}: {why}", "  ", "      ")

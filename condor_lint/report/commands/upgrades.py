"""The output of `upgrade`."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.commands.upgrade.audit import Audit
from condor_lint.commands.upgrade.dated import DatedFinding
from condor_lint.report import steps, text
from condor_lint.report.documents import Document, finding_entry, findings_document
from condor_lint.report.outages import comparison
from condor_lint.report.outages import table as outages
from condor_lint.report.terminal import Terminal


def render(audit: Audit, terminal: Terminal) -> Iterator[str]:
    return text.render(audit.outcome, audit.pool, terminal, lines(audit, terminal))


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
            {"id": item.id, "release": str(item.release), "text": item.text, "hosts": list(item.hosts)}
            for item in audit.checklist
        ],
    }


def lines(audit: Audit, terminal: Terminal) -> Iterator[str]:
    yield terminal.paint("Outages that running jobs survive, before and after", "bold")
    before, after = ([each for each in table if not each.kind] for table in (audit.outages.before, audit.outages.after))
    yield from comparison.render(before, after, terminal)
    yield from _unknown(audit, terminal)
    yield ""
    if audit.checklist:
        yield terminal.paint("What the files cannot show", "bold")
        for item in audit.checklist:
            yield from terminal.wrap(f"[ ] {item.text} (from {item.release})", "  ", "      ")
        yield ""
    span = audit.span
    who = f"the {span.only.value} hosts" if span.only else "every host"
    yield from terminal.wrap(f"upgraded: {who}, from {span.start} to {span.target}")


def _unknown(audit: Audit, terminal: Terminal) -> Iterator[str]:
    for when, table in (("before", audit.outages.before), ("after", audit.outages.after)):
        for why in dict.fromkeys(outage.why for outage in table if outage.bounds is None):
            yield from terminal.wrap(f"unknown {when}: {why}", "  ", "      ")

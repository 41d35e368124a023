"""The JSON documents. Each shape has its schema in `condor_lint/schemas`."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any

from condor_lint.findings import Finding, Location, NotChecked, Outcome
from condor_lint.pool import Extent, Pool
from condor_lint.report.terminal import shown_path

Document = dict[str, Any]


def dumps(document: Document | list[Document]) -> str:
    """A CI runner would obey `##[` in its log; a JSON reader sees no difference."""
    return json.dumps(document, indent=2).replace("##[", "##\\u005b").replace("##vso[", "##vso\\u005b")


def envelope(command: str, pool: Pool) -> Document:
    """`condor_version` is the oldest in a pool of mixed versions; each host gives its own."""
    return {
        "schema": 1,
        "command": command,
        "condor_version": str(pool.versions[0]),
        "assumptions": list(pool.assumptions),
    }


def findings_document(command: str, outcome: Outcome, pool: Pool) -> Document:
    hosts = [
        {
            "name": host.name,
            "roles": sorted(role.value for role in host.roles),
            "version": str(host.version),
            "catalog": str(host.catalog.release),
            "fragment": host.extent is Extent.FRAGMENT,
        }
        for host in pool.seen
    ]
    return {
        **envelope(command, pool),
        "findings": [finding_entry(finding) for finding in outcome.findings],
        "not_checked": not_checked_entries(outcome.not_checked),
        "silenced": outcome.silenced,
        "hosts": hosts,
        "files": [
            {"file": shown_path(file), "carrier": carrier, "state": state.value}
            for file, carrier, state in pool.layout.files
        ],
    }


def finding_entry(finding: Finding) -> Document:
    return {
        "rule": finding.rule,
        "severity": finding.severity.value,
        "message": finding.message,
        "detail": finding.detail,
        "remedy": finding.remedy,
        "mode": finding.mode,
        "fix": ("safe" if finding.fix.safe else "unsafe") if finding.fix else None,
        "knobs": list(finding.knobs),
        "hosts": list(finding.hosts),
        **_span_entry(finding),
        "locations": [location_entry(place) for place in finding.locations],
    }


def location_entry(place: Location) -> Document:
    return {
        **_span_entry(place),
        "role": place.role,
        "label": place.label,
        "statement": place.statement,
    }


def _span_entry(place: Finding | Location) -> Document:
    ends = {"column": place.column, "end_line": place.end_line, "end_column": place.end_column}
    return {**place_entry(place.file, place.line), **ends}


def not_checked_entries(gaps: Iterable[NotChecked]) -> list[Document]:
    return [{"what": gap.what, "why": gap.why, **place_entry(gap.file, gap.line)} for gap in gaps]


def place_entry(file: str | None, line: int | None) -> Document:
    return {"file": shown_path(file) if file else None, "line": line if file else None}

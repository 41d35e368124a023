"""SARIF 2.1.0, within the subset that GitHub code scanning reads. Section numbers are the standard's."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from urllib.parse import quote

from condor_lint import __version__
from condor_lint.commands.check.fingerprints import fingerprints
from condor_lint.findings import Finding, NotChecked, Outcome
from condor_lint.pool import Pool
from condor_lint.report import text
from condor_lint.report.documents import Document
from condor_lint.report.formats.anchors import Anchor, Checkout
from condor_lint.report.terminal import printable, shorten

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
# GitHub's limits.
_LONGEST_DESCRIPTION = 1024
_MOST_LOCATIONS = 100


def document(command: str, outcome: Outcome, pool: Pool, supplement: Document) -> Document:
    checkout = Checkout(pool)
    examples = {finding.rule: finding for finding in outcome.findings}
    rule_ids = sorted(examples)
    notifications = [
        *(_not_checked(gap, checkout) for gap in outcome.not_checked),
        *({"level": "note", "message": _message(printable(f"assumed: {each}"))} for each in pool.assumptions),
        {"level": "note", "message": _message(text.summary(outcome, pool))},
    ]
    run = {
        "tool": {
            "driver": {
                "name": "condor-lint",
                "version": __version__,
                "rules": [_rule(examples[rule_id]) for rule_id in rule_ids],
            }
        },
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": list(_results(outcome, rule_ids, checkout)),
        "properties": {
            "command": command,
            "condor_version": str(pool.versions[0]),
            "hosts": [{"name": printable(host.name), "version": str(host.version)} for host in pool.seen],
            **supplement,
        },
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(finding: Finding) -> Document:
    rule = finding.definition
    if rule is None:
        return {"id": finding.rule}
    return {
        "id": finding.rule,
        "shortDescription": _message(shorten(printable(rule.summary), _LONGEST_DESCRIPTION)),
        "fullDescription": _message(shorten(printable(rule.explanation), _LONGEST_DESCRIPTION)),
        "help": _message("\n".join(map(printable, f"{rule.explanation}\n\n{rule.remedy}".split("\n")))),
        "defaultConfiguration": {"level": rule.severity.value},
    }


def _results(outcome: Outcome, rule_ids: list[str], checkout: Checkout) -> Iterator[Document]:
    for finding, fingerprint in zip(outcome.findings, fingerprints(outcome.findings, str(checkout.top))):
        anchor = checkout.anchor(finding)
        # GitHub reads only primaryLocationLineHash. Its upload action computes that from the line, and warns if it
        # finds another; but the line of a stand-in would merge all the findings of a rule that share it.
        keys = ("condorLint/v1", "primaryLocationLineHash") if anchor.stand_in else ("condorLint/v1",)
        related = [
            (place, location.label or location.statement)
            for location in finding.locations
            if (place := checkout.located(location)) and place[:3] != anchor[:3]
        ]
        yield {
            "ruleId": finding.rule,
            "ruleIndex": rule_ids.index(finding.rule),
            "level": finding.severity.value,
            "message": _message(text.description(finding)),
            "locations": [_location(anchor)],
            "relatedLocations": [
                {"id": number, **_location(place), "message": _message(printable(label) or "also involved")}
                for number, (place, label) in enumerate(related[: _MOST_LOCATIONS - 1], 1)
            ],
            "partialFingerprints": dict.fromkeys(keys, fingerprint),
            "properties": {"knobs": list(map(printable, finding.knobs)), "hosts": list(map(printable, finding.hosts))},
        }


def _not_checked(gap: NotChecked, checkout: Checkout) -> Document:
    place = checkout.place(gap.file, gap.line)
    return {
        "level": "warning",
        "message": _message(text.gap_line(gap)),
        "locations": [_location(place)] if place else [],
    }


def _location(anchor: Anchor) -> Document:
    artifact = {"uri": quote(os.fsencode(anchor.path)), "uriBaseId": "%SRCROOT%"}
    region = {"startLine": anchor.line, **dict(zip(("startColumn", "endLine", "endColumn"), anchor.span or ()))}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def _message(plain: str) -> Document:
    """Braces would be placeholders (3.11.5), and square brackets a link (3.11.6)."""
    unlinked = re.sub(r"\\+(?=[][])|[][]", lambda found: "".join(f"\\{each}" for each in found[0]), plain)
    return {"text": unlinked.replace("{", "{{").replace("}", "}}")}

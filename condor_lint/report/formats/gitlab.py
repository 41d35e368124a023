"""GitLab's code quality report: a list of issues, each with a file, a line and a fingerprint of its own."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from hashlib import sha256

from condor_lint.commands.check.fingerprints import fingerprints
from condor_lint.findings import Outcome, Severity
from condor_lint.pool import Pool
from condor_lint.report import text
from condor_lint.report.documents import Document
from condor_lint.report.formats.anchors import Anchor, Checkout
from condor_lint.report.terminal import printable

_SEVERITIES = {Severity.ERROR: "critical", Severity.WARNING: "major", Severity.NOTE: "info"}


def document(outcome: Outcome, pool: Pool) -> list[Document]:
    checkout = Checkout(pool)
    return [*_findings(outcome, checkout), *_not_checked(outcome, checkout)]


def _findings(outcome: Outcome, checkout: Checkout) -> Iterator[Document]:
    for finding, fingerprint in zip(outcome.findings, fingerprints(outcome.findings, str(checkout.top))):
        anchor = checkout.anchor(finding)
        headline = f"{text.place_of(finding)}: {finding.message}" if anchor.stand_in else finding.message
        code_block = "".join(f"    {line}\n" for line in text.description(finding).split("\n"))
        yield {**_issue(finding.rule, finding.severity, headline, anchor, fingerprint), "content": {"body": code_block}}


def _not_checked(outcome: Outcome, checkout: Checkout) -> Iterator[Document]:
    seen: Counter[str] = Counter()
    for gap in outcome.not_checked:
        anchor = checkout.place(gap.file, gap.line) or checkout.stand_in()
        identity = ascii((anchor.path, gap.what))
        seen[identity] += 1
        fingerprint = sha256(f"{identity}{seen[identity]}".encode()).hexdigest()[:32]
        yield _issue("not-checked", Severity.NOTE, text.gap_line(gap), anchor, fingerprint)


def _issue(check: str, severity: Severity, headline: str, anchor: Anchor, fingerprint: str) -> Document:
    return {
        "type": "issue",
        "check_name": check,
        "description": printable(headline),
        "categories": ["Bug Risk"],
        "severity": _SEVERITIES[severity],
        "fingerprint": fingerprint,
        "location": {"path": printable(anchor.path), "lines": {"begin": anchor.line}},
    }

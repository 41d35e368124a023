"""The findings of `check` or `upgrade` as Markdown, for a pull request's comment or a job's summary."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby

from condor_lint.findings import Outcome
from condor_lint.pool import Pool
from condor_lint.report import markdown, text


def render(command: str, outcome: Outcome, pool: Pool, supplement: Iterable[str] = ()) -> list[str]:
    sections = [
        ("Findings", markdown.findings(outcome.findings, name_hosts=len(pool.seen) > 1)),
        ("Also", [markdown.fenced(block) for filled, block in groupby(supplement, key=bool) if filled]),
        ("Limits of this run", markdown.caveats(outcome.not_checked, pool.assumptions)),
    ]
    return markdown.document(f"## condor-lint {command}", sections, f"**{text.summary(outcome, pool)}**")

"""One line per finding, in the form that editors and grep understand: `file:line: severity[rule]: message`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from condor_lint.findings import Outcome
from condor_lint.pool import Pool
from condor_lint.report import text
from condor_lint.report.terminal import UNWRAPPED, printable


def render(outcome: Outcome, pool: Pool, supplement: Iterable[str] = ()) -> Iterator[str]:
    for finding in outcome.findings:
        yield printable(f"{text.place_of(finding)}: {finding.severity.value}[{finding.rule}]: {finding.message}")
    yield from supplement
    yield from text.caveats(pool, outcome.not_checked, UNWRAPPED)
    yield text.summary(outcome, pool)

"""GitHub Actions annotations. The escapes undo the runner's own (actions/runner, ActionCommand.cs: TryParseV2)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from condor_lint.findings import Outcome, Severity
from condor_lint.pool import Pool
from condor_lint.report import text
from condor_lint.report.formats.anchors import Anchor, Checkout
from condor_lint.report.terminal import UNWRAPPED, inert, printable

_COMMANDS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.NOTE: "notice"}
_SHOWN = 10  # GitHub shows so many annotations of each kind for a step


def render(outcome: Outcome, pool: Pool, supplement: Iterable[str] = ()) -> Iterator[str]:
    checkout = Checkout(pool)
    for finding in outcome.findings:
        yield _command(_COMMANDS[finding.severity], finding.rule, checkout.anchor(finding), text.description(finding))
    for gap in outcome.not_checked:
        yield _command("notice", "not checked", checkout.place(gap.file, gap.line), text.gap_line(gap))
    counts = Counter(_COMMANDS[finding.severity] for finding in outcome.findings)
    counts["notice"] += len(outcome.not_checked)
    for kind, count in counts.items():
        if count > _SHOWN:
            yield f"GitHub shows only {_SHOWN} of these {count} {kind} annotations; this log has them all."
    yield from map(inert, (*supplement, *text.caveats(pool, (), UNWRAPPED), text.summary(outcome, pool)))


def _command(name: str, title: str, anchor: Anchor | None, message: str) -> str:
    """An annotation needs no file: without one it is listed on the run's page."""
    properties = {"title": f"condor-lint ({title})"}
    if anchor and not anchor.stand_in:
        properties.update(file=anchor.path, line=str(anchor.line))
        if anchor.span and anchor.span[1] == anchor.line:  # GitHub takes columns only within one line
            properties.update(col=str(anchor.span[0]), endColumn=str(anchor.span[2]))
    listed = ",".join(f"{key}={_property(value)}" for key, value in properties.items())
    return f"::{name} {listed}::{_data(message)}"


def _data(message: str) -> str:
    return "%0A".join(inert(line).replace("%", "%25") for line in message.split("\n"))


def _property(value: str) -> str:
    return inert(printable(value).replace("%", "%25").replace(":", "%3A").replace(",", "%2C"))

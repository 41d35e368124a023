"""The output of `check`."""

from __future__ import annotations

import os.path
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from condor_lint.commands.check.command import CheckResult
from condor_lint.findings import Severity
from condor_lint.report import text
from condor_lint.report.documents import Document, findings_document
from condor_lint.report.terminal import Terminal, counted, printable, shown_path

if TYPE_CHECKING:
    from condor_lint.commands.check.accepting import BaselineUse
    from condor_lint.commands.check.baseline import Accepted


def document(result: CheckResult) -> Document:
    layout = [{**each._asdict(), "path": shown_path(each.path)} for each in result.reasons]
    return findings_document("check", result.outcome, result.pool) | ({"layout": layout} if layout else {})


def render(result: CheckResult, terminal: Terminal) -> Iterable[str]:
    return text.render(result.outcome, result.pool, terminal, _layout_lines(result, terminal))


def _layout_lines(result: CheckResult, terminal: Terminal) -> Iterator[str]:
    for path, reasons in groupby(result.reasons, lambda each: each.path):
        yield terminal.paint(printable(shown_path(path)), "bold")
        for each in reasons:
            yield from terminal.wrap(f"{each.decision}, because {each.because}", "  ", "    ")
    yield from [""] if result.reasons else ()


def keys(result: CheckResult) -> Document:
    return {}


def lines(result: CheckResult, terminal: Terminal) -> Iterable[str]:
    return ()


def baseline_notice(use: BaselineUse) -> str:
    path = os.path.relpath(use.path)
    if use.written is not None:
        why = "; none was dropped, as only part of what it covers was checked" if use.partial else ""
        return f"wrote {counted_entries(use.written)} to {path}{why}"
    stale = f"{counted(use.stale, 'finding')} of the baseline no longer found; --write-baseline {path} renews it"
    return stale if use.stale else ""


def counted_entries(entries: Sequence[Accepted]) -> str:
    """Errors are counted apart, so that none is accepted unawares."""
    errors = sum(entry.severity is Severity.ERROR for entry in entries)
    return counted(len(entries), "finding") + (f" ({counted(errors, 'error')})" if errors else "")

"""The output of `outages`."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.commands.outages.command import OutagesResult
from condor_lint.report.documents import Document
from condor_lint.report.outages import table
from condor_lint.report.terminal import Terminal


def document(result: OutagesResult) -> Document:
    return table.document(result.outages, result.evictions, result.not_checked, result.pool)


def render(result: OutagesResult, terminal: Terminal) -> Iterator[str]:
    return table.render(result.outages, result.evictions, result.not_checked, result.pool, terminal)

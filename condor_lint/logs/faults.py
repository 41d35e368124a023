"""Refused commands and fatal errors: lines that need no neighbours, but more than a fixed meaning."""

from __future__ import annotations

import re

from condor_lint.logs.sequences import HIGH, MEDIUM, Step, reads
from condor_lint.logs.signatures import Effect, Meaning

_LEVEL = re.compile(rb"access level ([A-Z_]+)")


@reads("permission-denied")
def _permission_denied(step: Step) -> None:
    """Each access level has a setting of its own, so each gets an example."""
    level = _LEVEL.search(step.line.text)
    step.tally.add(Meaning("not-authorised", Effect.FAULT, HIGH), step.line, detail=level[1].decode() if level else "")


@reads("no-method-worked")
def _no_method_worked(step: Step) -> None:
    if b"not required" not in step.line.text:
        step.tally.add(Meaning("authentication-failed", Effect.FAULT, MEDIUM), step.line)


@reads(
    "exception",
    "configuration-problem",
    "configuration-error",
    "crash",
    "log-unwritable",
    "daemon-crashed",
    "daemon-failed",
)
def _fatal(step: Step) -> None:
    step.tally.add_fatal(step.line)

"""`check --baseline` and `check --write-baseline`."""

from __future__ import annotations

import os.path
from collections.abc import Callable, Sequence

from condor_lint.advice.adoption import baseline
from condor_lint.cli.destinations import require_no_escape, require_passed_over
from condor_lint.cli.output import print_message
from condor_lint.findings import Outcome, Severity
from condor_lint.report.terminal import counted
from condor_lint.sources.request import Site


def counted_entries(entries: Sequence[baseline.Accepted]) -> str:
    """An error should not be accepted unawares."""
    errors = sum(entry.severity is Severity.ERROR for entry in entries)
    return counted(len(entries), "finding") + (f" ({counted(errors, 'error')})" if errors else "")


def against_baseline(outcome: Outcome, path: str, site: Site, wanted: Callable[[str], bool], *, renew: bool) -> Outcome:
    require_no_escape(path)
    if renew:
        require_passed_over(path, site.pool)
        accepted = baseline.write(path, outcome, site.root, wanted)
        print_message(f"wrote {counted_entries(accepted)} to {os.path.relpath(path)}")
    else:
        accepted = baseline.read(path)
    outcome, left = baseline.subtract(outcome, accepted, site.root)
    if stale := sum(wanted(entry.rule) for entry in left):
        print_message(
            f"{counted(stale, 'finding')} of the baseline no longer found; "
            f"--write-baseline {os.path.relpath(path)} renews it"
        )
    return outcome

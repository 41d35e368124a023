"""`check --baseline` and `check --write-baseline`."""

from __future__ import annotations

import os.path
from collections.abc import Callable

from condor_lint.advice import baseline
from condor_lint.cli.output import print_message
from condor_lint.findings import Outcome
from condor_lint.report.terminal import counted


def against_baseline(outcome: Outcome, path: str, root: str, wanted: Callable[[str], bool], *, renew: bool) -> Outcome:
    if renew:
        accepted = baseline.write(path, outcome, root, wanted)
        print_message(f"wrote {counted(len(accepted), 'finding')} to {os.path.relpath(path)}")
    else:
        accepted = baseline.read(path)
    outcome, left = baseline.subtract(outcome, accepted, root)
    if stale := sum(wanted(entry.rule) for entry in left):
        print_message(
            f"{counted(stale, 'finding')} of the baseline no longer found; "
            f"--write-baseline {os.path.relpath(path)} renews it"
        )
    return outcome

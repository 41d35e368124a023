"""`check --baseline` and `check --write-baseline`."""

from __future__ import annotations

import os.path
from collections.abc import Callable, Sequence

from condor_lint.checks.lines import file_readers
from condor_lint.cli.destinations import require_no_escape, require_passed_over
from condor_lint.cli.output import print_message
from condor_lint.commands.check import baseline
from condor_lint.commands.check.fingerprints import fingerprint
from condor_lint.findings import Outcome, Severity
from condor_lint.report.terminal import counted
from condor_lint.sources.request import Request, Site


def counted_entries(entries: Sequence[baseline.Accepted]) -> str:
    """An error should not be accepted unawares."""
    errors = sum(entry.severity is Severity.ERROR for entry in entries)
    return counted(len(entries), "finding") + (f" ({counted(errors, 'error')})" if errors else "")


def against_baseline(
    outcome: Outcome, path: str, request: Request, site: Site, wanted: Callable[[str], bool], *, renew: bool
) -> Outcome:
    """An entry is stale only if this run would have found it: its rule was checked, and so was the whole pool."""
    require_no_escape(path)
    if renew:
        require_passed_over(path, site.pool)
    accepted = baseline.existing(path) if renew else baseline.read(path)
    remaining, unmatched = baseline.subtract(outcome, accepted, site.root)
    partial = _reaches_further(unmatched, request, site)
    if renew:
        # An entry that a worse finding outgrew is replaced by it.
        outgrown = {fingerprint(finding, site.root) for finding in remaining.findings}
        kept = [each for each in unmatched if (partial or not wanted(each.rule)) and each.fingerprint not in outgrown]
        accepted = baseline.write(path, outcome, site.root, kept)
        why = "; none was dropped, as only part of what it covers was checked" if partial else ""
        print_message(f"wrote {counted_entries(accepted)} to {os.path.relpath(path)}{why}")
        return baseline.subtract(outcome, accepted, site.root)[0]
    if not partial and (stale := sum(wanted(entry.rule) for entry in unmatched)):
        print_message(
            f"{counted(stale, 'finding')} of the baseline no longer found; "
            f"--write-baseline {os.path.relpath(path)} renews it"
        )
    return remaining


def _reaches_further(entries: Sequence[baseline.Accepted], request: Request, site: Site) -> bool:
    """Whether an entry's file is still there, and was neither read nor under a path that was given."""
    layers = (path for host in (*request.submit, *request.central, *request.execute) for path in host.split(","))
    given = [os.path.realpath(path) for path in (*request.paths, *layers) or (".",)]
    files = {os.path.realpath(os.path.join(site.root, entry.file)) for entry in entries if entry.file}
    outside = {file for file in files if all(os.path.commonpath((file, path)) != path for path in given)}
    return bool(outside) and any(map(os.path.isfile, outside - set(map(os.path.realpath, file_readers(site.pool)))))

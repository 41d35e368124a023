"""`check --baseline` and `check --write-baseline`."""

from __future__ import annotations

import os.path
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from condor_lint.checks.lines import file_readers
from condor_lint.commands.check import baseline
from condor_lint.commands.check.fingerprints import fingerprint
from condor_lint.commands.destinations import require_no_escape, require_passed_over
from condor_lint.findings import Outcome
from condor_lint.pool import Pool
from condor_lint.sources.request import Request


@dataclass(frozen=True)
class BaselineUse:
    path: str
    partial: bool  # only part of what the baseline covers was checked
    stale: int = 0  # the entries that are no longer found
    written: Sequence[baseline.Accepted] | None = None


def against_baseline(
    outcome: Outcome, path: str, request: Request, pool: Pool, wanted: Callable[[str], bool], *, renew: bool
) -> tuple[Outcome, BaselineUse]:
    """An entry is stale only if this run would have found it: its rule was checked, and so was the whole pool."""
    require_no_escape(path)
    if renew:
        require_passed_over(path, pool)
    accepted = baseline.existing(path) if renew else baseline.read(path)
    remaining, unmatched = baseline.subtract(outcome, accepted, pool)
    partial = _reaches_further(unmatched, request, pool)
    # An entry whose finding got worse is not stale, and renewing replaces it.
    outgrown = {fingerprint(finding, pool.policy.root) for finding in remaining.findings}
    replaced = {id(each) for each in unmatched if each.fingerprint in outgrown}
    unmatched = [each for each in unmatched if id(each) not in replaced]
    if renew:
        if partial:  # the entries know more hosts than this run does, and under other names
            kept = [each for each in accepted if id(each) not in replaced]
            accepted = baseline.write(path, remaining, pool, kept, with_hosts=False)
        else:
            accepted = baseline.write(path, outcome, pool, [each for each in unmatched if not wanted(each.rule)])
        return baseline.subtract(outcome, accepted, pool)[0], BaselineUse(path, partial, written=accepted)
    return remaining, BaselineUse(path, partial, 0 if partial else sum(wanted(entry.rule) for entry in unmatched))


def _reaches_further(entries: Sequence[baseline.Accepted], request: Request, pool: Pool) -> bool:
    """Whether an entry's file is still there, and was neither read nor under a path that was given."""
    layers = (path for host in (*request.submit, *request.central, *request.execute) for path in host.split(","))
    given = [os.path.realpath(path) for path in (*request.paths, *layers) or (".",)]
    files = {os.path.realpath(os.path.join(pool.policy.root, entry.file)) for entry in entries if entry.file}
    outside = {file for file in files if all(os.path.commonpath((file, path)) != path for path in given)}
    return bool(outside) and any(map(os.path.isfile, outside - set(map(os.path.realpath, file_readers(pool)))))

"""`diagnose`: which failure mode do daemon logs show?"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace

from condor_lint.commands.arguments import Text, texts
from condor_lint.findings import UsageError
from condor_lint.logs import diagnosis
from condor_lint.pool import Pool
from condor_lint.sources.request import Request, read_pool


@dataclass(frozen=True)
class DiagnoseResult:
    pool: Pool | None  # whose values the report gives beside each failure mode
    report: diagnosis.LogReport


def diagnose(*logs: Text, pool: Pool | None = None) -> DiagnoseResult:
    """Each log is a file, which may be compressed, or a folder."""
    return DiagnoseResult(pool, diagnosis.diagnose(texts(logs)))


def diagnose_site(request: Request, *logs: Text) -> DiagnoseResult:
    """Reads a pool only if the request names one: first, so that a slip in an option does not wait for a long log."""
    pool = read_pool(replace(request, allow_empty=True)) if request != Request() else None
    result = diagnose(*logs, pool=pool)
    if pool and len(result.report.versions) == 1 and all(host.version_assumed for host in pool.hosts):
        # The logs know better than an assumption, unless their version is one that cannot be checked.
        with suppress(UsageError):
            return replace(result, pool=read_pool(replace(request, allow_empty=True, versions=result.report.versions)))
    return result

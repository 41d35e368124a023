"""`outages`: how long an outage of each kind do running jobs survive?"""

from __future__ import annotations

from dataclasses import dataclass

from condor_lint.commands.arguments import one_of, seconds_of
from condor_lint.commands.outages.evictions import EvictionClass, eviction_classes
from condor_lint.commands.show import unread
from condor_lint.findings import NotChecked
from condor_lint.model.job.lease import UNIVERSES, Job
from condor_lint.model.outage import survival
from condor_lint.model.outage.headcount import with_assumption
from condor_lint.pool import Pool
from condor_lint.sources.roleless import for_figures


@dataclass(frozen=True)
class OutagesResult:
    pool: Pool
    outages: tuple[survival.Outage, ...]
    evictions: tuple[EvictionClass, ...]
    not_checked: tuple[NotChecked, ...]


def outages(
    pool: Pool, *, job_lease: str | int | None = None, universe: str = "vanilla", file_transfer: bool = True
) -> OutagesResult:
    pool = with_assumption(for_figures(pool))
    table = survival.outages(pool, job_of(job_lease, universe, file_transfer))
    table += survival.outages_by_kind(pool, file_transfer=file_transfer)
    return OutagesResult(pool, table, eviction_classes(pool), unread(pool))


def job_of(lease: str | int | None, universe: str, file_transfer: bool = True) -> Job:
    universe = one_of("--universe", "universe", universe.lower(), UNIVERSES)
    if lease is not None:
        sign = "-" if str(lease).startswith("-") else ""
        lease = f"{sign}{seconds_of('--job-lease', str(lease).removeprefix(sign))}"
    return Job(lease, universe, file_transfer=file_transfer)

"""What an outage does to each job, by its own lease and kind."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from enum import Enum
from functools import cache

from condor_lint.commands.plan.jobs import Jobs, Outlook
from condor_lint.commands.plan.runbook import Fates
from condor_lint.model.bounds import Bounds, Scenario, or_never
from condor_lint.model.job import lease as leases
from condor_lint.model.outage.prediction import predict
from condor_lint.model.outage.survival import Outage, outages
from condor_lint.pool import Pool
from condor_lint.pool.workload import NO_LEASE, Job

# The host's own lease does not matter here, and so may be unknown.
_WITH_OWN_LEASE = leases.Job(lease_attribute="1", queued=True)
_A_YEAR = 365 * 86400


class Fate(Enum):
    SAFE = "safe"
    LUCK = "luck"
    LOST = "lost"
    UNKNOWN = "unknown"


def is_parallel(job: Job) -> bool:
    return job.universe == leases.UNIVERSES["parallel"]


class Judge:
    """A job is safe if it is on every class of execute host, whether it ends during the outage or after it.

    With `schedd_stopped`, no shadow lives through the outage, so it makes no difference that a job transfers files.
    """

    def __init__(self, pool: Pool, scenarios: Sequence[Scenario], schedd_stopped: bool = False) -> None:
        self.table = [each for each in outages(pool, _WITH_OWN_LEASE) if each.scenario in scenarios]
        self._schedd_stopped = schedd_stopped
        self._bounds = cache(self._predicted)

    def fate(self, job: Job, seconds: int) -> Fate:
        if job.lease is None:  # it is safe if the lease plays no part
            return Fate.SAFE if self.fate(job._replace(lease=NO_LEASE), seconds) is Fate.SAFE else Fate.UNKNOWN
        if (safe := self.safe_seconds(job)) is None:
            return Fate.UNKNOWN
        if safe >= seconds:
            return Fate.SAFE
        lost: defaultdict[Scenario, list[bool]] = defaultdict(list)
        for scenario, bounds in self._of(job) or ():
            lost[scenario].append(or_never(bounds.lost_seconds) <= seconds)
        return Fate.LOST if any(map(all, lost.values())) else Fate.LUCK

    def safe_seconds(self, job: Job) -> float | None:
        found = self._of(job)
        return min(or_never(bounds.ending_safe_seconds) for _, bounds in found) if found else None

    def least_lease(self, seconds: int) -> int | None:
        """For an ordinary job. 0 if it needs none, and None if none is enough."""

        def is_enough(lease: int) -> bool:
            return self.fate(Job(lease=lease), seconds) is Fate.SAFE

        low, high = 1, min(leases.LONGEST, seconds + _A_YEAR)
        if is_enough(NO_LEASE):
            return 0
        if not is_enough(high):
            return None
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if is_enough(middle) else (middle + 1, high)
        return low

    def _of(self, job: Job) -> list[tuple[Scenario, Bounds]] | None:
        transfers = job.transfers_files is not False and not self._schedd_stopped
        return self._bounds(job.schedd, None if job.lease == NO_LEASE else job.lease, is_parallel(job), transfers)

    def _predicted(
        self, schedd: str, lease: int | None, parallel: bool, transfers: bool
    ) -> list[tuple[Scenario, Bounds]] | None:
        """A job whose schedd is none of the hosts by name is judged on all of them."""
        own = [each for each in self.table if any(side.host.name == schedd for side in each.submit)] or self.table
        if any(each.bounds is None for each in own):
            return None

        def bounds(outage: Outage) -> Bounds:
            submit = replace(outage.submit[0].timers[0], job_lease=lease, parallel=parallel, file_transfer=transfers)
            broker = outage.central[0].timers[0] if outage.central else None
            return predict(outage.scenario, submit, outage.execute[0].timers[0], broker)

        return [(each.scenario, bounds(each)) for each in own]


def fates_now(jobs: Jobs, fate: Callable[[Job], Fate]) -> Fates:
    return _counted((fate(job), 1, _core_hours(job, jobs.age(job))) for job in jobs.running)


def fates_later(outlook: Outlook, old: Callable[[Job], Fate], new: Callable[[Job], Fate]) -> Fates:
    """A job of today that still runs has the fate `old`. One that has ended gives way to one like it, with `new`."""
    shares = []
    for job in outlook.jobs.running:
        chance, age = outlook.chance(job), outlook.jobs.age(job)
        undated = outlook.jobs_may_have_ended and old(job) is not new(job)
        shares.append(
            (
                Fate.UNKNOWN if undated else old(job),
                chance,
                _core_hours(job, None if age is None else age + outlook.lead),
            )
        )
        shares.append((new(job), 1 - chance, _core_hours(job, None if age is None else min(age, outlook.lead))))
    return _counted(shares)


def _core_hours(job: Job, age: int | None) -> float | None:
    return None if age is None or job.cores is None else age * job.cores / 3600


def _counted(shares: Iterable[tuple[Fate, float, float | None]]) -> Fates:
    """Parts of a job are rounded against the user, so that no risk rounds away."""
    counts: defaultdict[Fate, float] = defaultdict(float)
    hours: float | None = 0.0
    for fate, share, work in shares:
        counts[fate] += share
        if share and fate is Fate.UNKNOWN:
            hours = None
        elif share and fate in (Fate.LUCK, Fate.LOST):
            hours = None if hours is None or work is None else hours + share * work
    left, whole = round(sum(counts.values())), {}
    for fate in (Fate.LOST, Fate.LUCK, Fate.UNKNOWN):
        whole[fate] = min(left, math.ceil(round(counts[fate], 9)))
        left -= whole[fate]
    return Fates(left, whole[Fate.LUCK], whole[Fate.LOST], whole[Fate.UNKNOWN], hours)

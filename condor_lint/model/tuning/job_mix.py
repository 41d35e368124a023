"""The site's jobs, boiled down to what the curves need, so that a million cost no more than a thousand."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from condor_lint.durations import spoken
from condor_lint.model.job.lease import UNIVERSES, WITHOUT_SHADOW
from condor_lint.model.outage.timers import ASSUMED_RUNNING_JOBS
from condor_lint.pool import Pool
from condor_lint.pool.workload import Job, JobStatus, Need, Workload

_BINS_PER_E = 100  # run times that differ by less than 1% share a bin
_ON_NO_SLOT = frozenset(UNIVERSES[name] for name in WITHOUT_SHADOW)
_GIVE_JOBS = "give the output of condor_history with --jobs, or a typical run time with --job-run-time"


class Bin(NamedTuple):
    """Jobs of about one length and size."""

    seconds: float
    cores: float
    jobs: int


@dataclass(frozen=True, eq=False)
class JobMix:
    bins: tuple[Bin, ...]  # by rising length; empty if no run time is known
    source: str  # a sentence: where the run times come from, or how to supply them
    running: int  # how many jobs a drain or an outage meets
    running_source: str  # completes "the 50 jobs that ..."
    peak: int | None = None  # the most jobs that one schedd has run at once, or is meant to
    peak_source: str = ""
    cores_known: bool = True
    running_core_hours: float | None = None  # what the running jobs have done so far
    losses_per_hour: float | None = None  # the share of running jobs that lose their node in an hour
    loss_source: str = ""

    @cached_property
    def seconds(self) -> float:
        """The run time of all jobs together."""
        return sum(each.seconds * each.jobs for each in self.bins)

    @cached_property
    def cores(self) -> float:
        """Those of a running job, on average."""
        return sum(each.seconds * each.cores * each.jobs for each in self.bins) / self.seconds


def job_mix(pool: Pool, run_time: int | None = None, node_loss: float | None = None) -> JobMix:
    """`run_time` and `node_loss` are what the user states, and win over what the jobs show."""
    workload = pool.workload or Workload((), None)
    done = [] if run_time else _on_slots(workload.completed)
    running = _on_slots(workload.running)
    bins, source = _run_times(pool, done, run_time)
    count, count_source = _running(pool, running, done)
    peak, peak_source = _peak(pool, workload)
    losses, loss_source = node_loss, "as --node-loss says"
    if node_loss is None:
        losses, loss_source = workload.lost_runs_per_hour, "as the history's repeated runs show, whatever their cause"
    cores_known = not done or any(job.cores for job in done)
    return JobMix(
        bins,
        source,
        count,
        count_source,
        peak,
        peak_source,
        cores_known,
        _core_hours(workload, running),
        losses,
        loss_source,
    )


def _on_slots(jobs: Iterable[Job]) -> list[Job]:
    return [job for job in jobs if job.universe not in _ON_NO_SLOT]


def _run_times(pool: Pool, done: Sequence[Job], stated: int | None) -> tuple[tuple[Bin, ...], str]:
    if done:
        return _binned(done), f"Run times are those of the {len(done):,} completed jobs of the history."
    if seconds := stated or pool.goals.job_run_time:
        origin = "--job-run-time says" if stated else "the goal job_run_time says; --jobs gives real run times"
        return (Bin(seconds, 1, 1),), f"Every job is taken to run for {spoken(seconds)} on one core, as {origin}."
    jobs = pool.workload.jobs if pool.workload else ()
    if any(job.status is None for job in jobs):
        return (), f"Run times are unknown: {Need.STATUS.lacking}."
    if any(job.status is JobStatus.COMPLETED and job.run_seconds is None for job in jobs):
        return (), f"Run times are unknown: {Need.RUN_TIME.lacking}."
    return (), f"Run times are unknown{', because no job in the lists has completed' if jobs else ''}: {_GIVE_JOBS}."


def _binned(jobs: Iterable[Job]) -> tuple[Bin, ...]:
    """Sizes share a bin from one power of two to the next."""
    sums: defaultdict[tuple[int, int], list[float]] = defaultdict(lambda: [0, 0, 0])
    for job in jobs:
        seconds, cores = job.run_seconds or 1, job.cores or 1
        total = sums[int(math.log(seconds) * _BINS_PER_E), int(cores).bit_length()]
        total[0] += seconds
        total[1] += cores
        total[2] += 1
    return tuple(sorted(Bin(seconds / count, cores / count, int(count)) for seconds, cores, count in sums.values()))


def _running(pool: Pool, running: Sequence[Job], done: Sequence[Job]) -> tuple[int, str]:
    if running:
        return len(running), "are running now"
    if pool.goals.running_jobs:
        return pool.goals.running_jobs, "the goal running_jobs names"
    if timed := [job for job in done if job.started]:
        first = min(job.started or 0 for job in timed)
        last = max((job.started or 0) + (job.run_seconds or 0) for job in timed)
        mean = sum(job.run_seconds or 0 for job in timed) / max(1, last - first)
        return max(1, round(mean)), "ran at once in the history, on average"
    return ASSUMED_RUNNING_JOBS, "are assumed to be running"


def _peak(pool: Pool, workload: Workload) -> tuple[int | None, str]:
    """Only each job's last run is known, so the real peak may have been higher."""
    changes: defaultdict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for job in workload.jobs:
        if job.started and job.run_seconds and job.universe not in _ON_NO_SLOT:
            starts, ends = changes[job.schedd]
            starts.append(job.started)
            ends.append(job.started + job.run_seconds)
    running = _on_slots(workload.running)
    for job in running:
        if job.started:
            changes[job.schedd][0].append(job.started)
    now = Counter(job.schedd for job in running).values()
    seen = max((*now, *(_most_at_once(*each) for each in changes.values())), default=0)
    if pool.goals.running_jobs and pool.goals.running_jobs >= seen:
        return pool.goals.running_jobs, "the goal running_jobs asks for"
    return seen or None, "the busiest schedd ran at its peak"


def _most_at_once(starts: list[int], ends: list[int]) -> int:
    ends.sort()
    most = ended = 0
    for started, moment in enumerate(sorted(starts), 1):
        while ended < len(ends) and ends[ended] <= moment:
            ended += 1
        most = max(most, started - ended)
    return most


def _core_hours(workload: Workload, running: Sequence[Job]) -> float | None:
    known = [age * job.cores for job in running if job.cores and (age := workload.age(job)) is not None]
    return sum(known) / 3600 if known else None

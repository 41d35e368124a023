"""The running jobs that a plan is about, and how long they may go on."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from condor_lint.model.job.lease import UNIVERSES, WITHOUT_SHADOW
from condor_lint.model.tuning.job_mix import job_mix
from condor_lint.pool import Pool
from condor_lint.pool.workload import ENDED, Job, JobStatus, Need, Workload

_ON_NO_SLOT = frozenset(UNIVERSES[name] for name in WITHOUT_SHADOW)


@dataclass(frozen=True)
class Jobs:
    running: tuple[Job, ...]
    others: tuple[Job, ...]  # idle, held or ended: they show what kinds of job may start before the outage
    now: int
    run_times: tuple[int, ...]  # rising; empty if none is known
    seen: bool  # whether `running` comes from a queue; if not, they are made up from the goals
    assumptions: tuple[str, ...]

    def age(self, job: Job) -> int | None:
        return None if job.started is None else max(0, self.now - job.started)

    @property
    def longest(self) -> int | None:
        """The longest that a job is known to run."""
        return max((*self.run_times[-1:], *(self.age(job) or 0 for job in self.running)), default=0) or None


class Outlook:
    """Which of today's jobs will still be running after `lead` seconds."""

    def __init__(self, jobs: Jobs, lead: int) -> None:
        self.jobs, self.lead, self._longest = jobs, lead, jobs.longest

    @property
    def jobs_may_have_ended(self) -> bool:
        """True where nothing is known of how long they run."""
        return self._longest is None and self.lead > 0

    def chance(self, job: Job) -> float:
        """Of the completed jobs that reached this one's age, the share that went on for that much longer."""
        if self._longest is None or self.lead == 0:
            return 1
        if self.lead >= self._longest:
            return 0
        times, age = self.jobs.run_times, self.jobs.age(job)
        reached, outlasted = (len(times) - bisect_right(times, (age or 0) + more) for more in (0, self.lead))
        return outlasted / reached if reached else 1


def jobs_of(pool: Pool, now: int, run_time: int | None, usual_lease: int | None) -> Jobs:
    """`run_time` is what the user states. `usual_lease` is that of the made-up jobs, where no queue was given."""
    workload = pool.workload or Workload((), None)
    on_slots = [job for job in workload.jobs if job.universe not in _ON_NO_SLOT]
    running = tuple(job for job in workload.running if job.universe not in _ON_NO_SLOT)
    others = tuple(job for job in on_slots if job.status in (JobStatus.IDLE, JobStatus.HELD, *ENDED))
    history = sorted(job.run_seconds or 0 for job in workload.completed if job.universe not in _ON_NO_SLOT)
    stated = run_time or (None if history else pool.goals.job_run_time)
    times = (stated,) if stated else tuple(history)
    mix = job_mix(pool, run_time)
    said = [mix.source]
    if not times and any(job.started for job in running):
        said.append("No job is taken to need longer, from now on, than the oldest running job has run so far.")
    if any(job.status is None for job in on_slots):
        said.append(f"Some jobs are left out: {Need.STATUS.lacking}.")
    if seen := any(job.status and job.status not in ENDED for job in workload.jobs):
        said += _gaps(running)
        if local := len(workload.running) - len(running):
            said.append(f"{local} running scheduler, local or grid jobs, such as DAGMan, use no slot and are left out.")
    else:
        running = tuple(_made_up(mix.running, now, times, usual_lease))
        said.append(
            f"No queue was given, so the figures are for the {mix.running:,} jobs that {mix.running_source}, each on "
            "one core, with file transfer and the submit host's lease. Give the output of condor_q with --jobs."
        )
    return Jobs(running, others, now, times, seen, tuple(said))


def _gaps(running: tuple[Job, ...]) -> Iterator[str]:
    if any(job.lease is None for job in running):
        yield f"Some leases are unknown: {Need.LEASE.lacking}."
    if any(job.transfers_files is None for job in running):
        yield f"Jobs are taken to transfer files: {Need.TRANSFER.lacking}."
    if any(job.universe is None for job in running):
        yield f"Jobs are taken to be vanilla ones: {Need.UNIVERSE.lacking}."
    if any(job.started is None for job in running):
        yield f"Core-hours are unknown: {Need.AGE.lacking}."
    elif any(job.cores is None for job in running):
        yield f"Core-hours are unknown: {Need.CORES.lacking}."


def _made_up(count: int, now: int, times: tuple[int, ...], lease: int | None) -> Iterator[Job]:
    """A long job is likelier to be running, so the typical run time is weighted by length. Ages are spread over it."""
    typical = sum(each * each for each in times) / max(1, sum(times))
    for index in range(count):
        started = now - int(typical * (index + 0.5) / count) if typical else None
        yield Job(JobStatus.RUNNING, cores=1, lease=lease, started=started)

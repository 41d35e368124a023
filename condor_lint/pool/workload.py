"""The jobs that a pool runs."""

from __future__ import annotations

import os
from dataclasses import dataclass
from enum import Enum, IntEnum
from functools import cached_property
from typing import NamedTuple

from condor_lint.language.records import Assignment, Origin
from condor_lint.wording import listed


@dataclass(frozen=True)
class JobKind:
    """Jobs that agree in all that the model reads. A line's `raw` is its expanded value, unless it has a `doubt`."""

    origin: Origin  # the `queue` statement, or a label for jobs that are in a queue
    universe: Assignment | None = None  # by name or number
    lease: Assignment | None = None  # job_lease_duration
    lease_attribute: Assignment | None = None  # +JobLeaseDuration, or the attribute of a queued job
    retirement: Assignment | None = None
    vacate: Assignment | None = None
    queued_at: str = ""  # the submit host whose queue holds them: no default or transform applies any more
    file_transfer: bool = True  # false only where the job is sure to transfer none

    @property
    def name(self) -> str:
        file, line = self.origin.file, self.origin.line
        return os.path.relpath(file) + (f":{line}" if line else "") if file else self.origin.label


class JobStatus(IntEnum):
    """The values of the attribute JobStatus (proc.h)."""

    IDLE = 1
    RUNNING = 2
    REMOVED = 3
    COMPLETED = 4
    HELD = 5
    TRANSFERRING_OUTPUT = 6
    SUSPENDED = 7


ON_A_SLOT = frozenset({JobStatus.RUNNING, JobStatus.TRANSFERRING_OUTPUT, JobStatus.SUSPENDED})
ENDED = frozenset({JobStatus.COMPLETED, JobStatus.REMOVED})
NO_LEASE = -1


class Job(NamedTuple):
    """One job of a queue or a history. None is unknown. Nothing here names a user or a command."""

    status: JobStatus | None = None
    schedd: str = ""
    universe: int | None = None  # by HTCondor's number
    cores: float | None = None
    lease: int | None = None  # NO_LEASE if the job has none
    transfers_files: bool | None = None
    started: int | None = None  # the time at which its latest run began
    run_seconds: int | None = None  # the length of its last run, once it has ended
    runs: int | None = None  # how often it was started
    wall_seconds: int | None = None  # the length of all its finished runs together


class Need(Enum):
    """What a question may need to know of the jobs, with the attributes that tell it."""

    STATUS = ("JobStatus",)
    RUN_TIME = ("JobCurrentStartDate", "CompletionDate", "RemoteWallClockTime", "LastRemoteWallClockTime")
    AGE = ("JobCurrentStartDate", "ServerTime")
    CORES = ("RequestCpus", "CpusProvisioned")
    LEASE = ("JobLeaseDuration",)
    UNIVERSE = ("JobUniverse",)
    TRANSFER = ("ShouldTransferFiles",)
    RUNS = ("NumJobStarts", "RemoteWallClockTime")

    @property
    def lacking(self) -> str:
        """What to tell someone whose jobs do not show this."""
        return f"the jobs were saved without {listed(self.value, 'or')}; {HOW_TO_SAVE}"


_ENOUGH = ",".join(dict.fromkeys(("GlobalJobId", *(name for need in Need for name in need.value))))
HOW_TO_SAVE = f"`-json -attributes {_ENOUGH}` makes `condor_q -allusers` and `condor_history` save enough"


@dataclass(frozen=True, eq=False)
class Workload:
    """The site's own jobs, from `--jobs` or from its schedds."""

    jobs: tuple[Job, ...]
    now: int | None  # the ads' ServerTime, else the latest time that they hold

    @cached_property
    def running(self) -> tuple[Job, ...]:
        return tuple(job for job in self.jobs if job.status in ON_A_SLOT)

    @cached_property
    def idle(self) -> tuple[Job, ...]:
        return tuple(job for job in self.jobs if job.status is JobStatus.IDLE)

    @cached_property
    def completed(self) -> tuple[Job, ...]:
        """Those that ran to their end, and whose run time is known. A removed job's is not how long jobs take."""
        return tuple(job for job in self.jobs if job.status is JobStatus.COMPLETED and job.run_seconds is not None)

    def age(self, job: Job) -> int | None:
        """How long a running job has run so far."""
        return None if self.now is None or job.started is None else max(0, self.now - job.started)

    @cached_property
    def lost_runs_per_hour(self) -> float | None:
        """Runs that had to be repeated, for each hour that the ended jobs ran, whatever the cause."""
        lost = seconds = 0
        for job in self.jobs:
            if job.status in ENDED and job.runs and job.wall_seconds:
                lost, seconds = lost + job.runs - 1, seconds + job.wall_seconds
        return lost * 3600 / seconds if seconds else None

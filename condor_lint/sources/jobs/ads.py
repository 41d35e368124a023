"""From job ads to a workload. Only the attributes listed here are ever kept."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Mapping

from condor_lint.pool.workload import ENDED, NO_LEASE, Job, JobStatus, Workload

# An ad, by the lower-case names of ATTRIBUTES. A string has no quotes, and a number may still be text.
JobAd = Mapping[str, object]

_STARTS = ("jobcurrentstartdate", "shadowbday", "joblaststartdate", "jobstartdate")
# Any of these shows that an ad is a job's, and not a configuration that happens to set JobLeaseDuration.
_TELLING = frozenset(
    {"jobstatus", "clusterid", "completiondate", "remotewallclocktime", "lastremotewallclocktime", *_STARTS}
)
ATTRIBUTES = _TELLING | {
    *("mytype", "globaljobid", "procid", "qdate", "servertime", "enteredcurrentstatus", "committedtime"),
    *("jobuniverse", "requestcpus", "cpusprovisioned", "jobleaseduration", "shouldtransferfiles", "numjobstarts"),
}
_STATUSES = {status.value: status for status in JobStatus}


class NoJobList(Exception):
    """The message says what was found instead, and completes "FILE is no list of jobs: ..."."""


class Gatherer:
    """Collects the jobs of several lists. A job that stands in more than one is counted once."""

    def __init__(self) -> None:
        self._jobs: dict[int, Job] = {}
        self._server_time = self._latest = 0

    def add(self, ads: Iterable[JobAd]) -> None:
        """Takes in one list. Raises NoJobList."""
        jobs, leaseless, shows_leases = self._jobs, [], False
        for ad in ads:
            if (kind := ad.get("mytype", "Job")) not in ("Job", "job"):
                raise NoJobList(f"it holds ads of type {str(kind)[:40]!r}")
            if _TELLING.isdisjoint(ad):
                raise NoJobList("it has none of JobStatus, ClusterId, JobCurrentStartDate and RemoteWallClockTime")
            job, key = self._job(ad), _identity(ad) or -len(jobs)
            if key not in jobs or _progress(job) >= _progress(jobs[key]):
                jobs[key] = job
                if "jobleaseduration" in ad:
                    shows_leases = True
                else:
                    leaseless.append(key)
        # Only where the attribute was saved at all does its absence mean that a job has no lease.
        for key in leaseless if shows_leases else ():
            jobs[key] = jobs[key]._replace(lease=NO_LEASE)

    def workload(self) -> Workload:
        return Workload(tuple(self._jobs.values()), self._server_time or self._latest or None)

    def _job(self, ad: JobAd) -> Job:
        get = ad.get
        entered, completed = _whole(get("enteredcurrentstatus")), _whole(get("completiondate"))
        wall, server_time = _whole(get("remotewallclocktime")), _whole(get("servertime"))
        started = next((time for name in _STARTS if (time := _whole(get(name)))), None)
        status = _STATUSES.get(_whole(get("jobstatus")) or 0)
        if status is None and (completed or (wall and "completiondate" not in ad and not server_time)):
            status = JobStatus.COMPLETED  # a few columns of a history
        if status is JobStatus.RUNNING:
            started = started or entered
        self._server_time = max(self._server_time, server_time or 0)
        self._latest = max(self._latest, entered or 0, completed or 0, started or 0, _whole(get("qdate")) or 0)
        lease, transfer = _number(get("jobleaseduration")), get("shouldtransferfiles")
        return Job(
            status,
            sys.intern(str(get("globaljobid", "")).partition("#")[0]),
            _whole(get("jobuniverse")),
            _cores(get("cpusprovisioned")) or _cores(get("requestcpus")),
            None if lease is None else max(NO_LEASE, int(lease)),
            None if transfer is None else str(transfer).upper() != "NO",
            started,
            _last_run(ad, started, completed or entered, wall) if status in ENDED else None,
            _whole(get("numjobstarts")),
            wall,
        )


def _last_run(ad: JobAd, started: int | None, ended: int | None, wall: int | None) -> int | None:
    """RemoteWallClockTime comes last, because it adds up all of a job's runs."""
    if last := _whole(ad.get("lastremotewallclocktime")):
        return last
    if started and ended and ended >= started:
        return min(ended - started, wall or ended)
    return _whole(ad.get("committedtime")) or wall


def _identity(ad: JobAd) -> int:
    """A positive number that is the same for two ads of one job, or 0. A hash, to spare the memory of the text."""
    if name := ad.get("globaljobid"):
        return abs(hash(name))
    numbers = tuple(_whole(ad.get(name)) for name in ("clusterid", "procid", "qdate"))
    return 0 if None in numbers else abs(hash(numbers))


def _progress(job: Job) -> tuple[bool, int]:
    return job.status in ENDED, job.started or 0


def _number(value: object) -> float | None:
    """None for what is absent, and for an expression."""
    if value is None:
        return None
    try:
        number = float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) and abs(number) < 2**40 else None


def _whole(value: object) -> int | None:
    number = _number(value)
    return None if number is None or number < 0 else int(number)


def _cores(value: object) -> float | None:
    number = _number(value)
    if number is None or number <= 0:
        return None
    return int(number) if number.is_integer() else number  # small integers take no memory of their own

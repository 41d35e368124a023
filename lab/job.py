"""The job of a trial: it sleeps for ever, and notes a request to leave without obeying it."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass

from lab.pool import BOOT_SECONDS, LabPool

_NAME = "lab-job"
_SCRIPT = """\
#!/bin/sh
trap ': >/srv/job/signalled' TERM
while :; do sleep 1000000 & wait $!; done
"""
_DESCRIPTION = f"""\
executable = /srv/job/{_NAME}
transfer_executable = false
should_transfer_files = yes
initialdir = /srv/job
log = job.log
"""
# Event numbers of the job event log: evicted, shadow exception, held, reconnect failed.
_ENDING_EVENT = re.compile(r"^(004|007|012|024) \(", re.MULTILINE)


@dataclass(frozen=True)
class Job:
    pool: LabPool
    pid: int
    started: float
    """The reading of `time.monotonic` when its process appeared."""

    def alive(self) -> bool:
        return self.pid in self.pool.execute.processes(_NAME)

    def signalled(self) -> bool:
        return (self.pool.execute.folder / "job/signalled").exists()

    def given_up(self) -> bool:
        """Whether the submit side has recorded the end of this run, whatever became of the process."""
        return bool(_ENDING_EVENT.search((self.pool.submit.folder / "job/job.log").read_text()))

    def queued_as_running(self) -> bool:
        return self.pool.submit.run("condor_q", "-allusers", "-af", "JobStatus").strip() == "2"


def submit_job(pool: LabPool, commands: Sequence[str] = ()) -> None:
    for host in (pool.submit, pool.execute):
        script = host.folder / "job" / _NAME
        script.write_text(_SCRIPT)
        script.chmod(0o755)
    pool.submit.run("condor_submit", "-", as_nobody=True, stdin=_DESCRIPTION + "\n".join([*commands, "queue\n"]))


def await_job(pool: LabPool) -> Job | None:
    """The job once its process runs, or None if its first run ended before the process could be seen."""
    never_ran = Job(pool, 0, 0)
    pool.wait_for(
        "the job to start", lambda: pool.execute.processes(_NAME) or never_ran.given_up(), BOOT_SECONDS, every=0.5
    )
    pids = pool.execute.processes(_NAME)
    return Job(pool, pids[0], time.monotonic()) if pids else None

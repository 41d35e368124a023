"""The job of a trial: it sleeps for ever, and notes a request to leave without obeying it."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass

from lab import LabError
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
request_disk = 1
"""
# Event numbers of the job event log: evicted, shadow exception, held, reconnect failed.
_ENDING_EVENT = re.compile(r"^(004|007|012|024) \(", re.MULTILINE)
_SHADOW_ENDS = re.compile(r'EXITING WITH STATUS|ERROR "')


@dataclass(frozen=True)
class Job:
    """One job, or a cluster of them that is judged as one."""

    pool: LabPool
    pids: frozenset[int]
    started: float
    """The reading of `time.monotonic` when its process appeared."""

    def alive(self) -> bool:
        return self.pids <= set(self.pool.execute.processes(_NAME))

    def signalled(self) -> bool:
        return (self.pool.execute.folder / "job/signalled").exists()

    def given_up(self) -> bool:
        """Whether the submit side has recorded the end of this run, whatever became of the process."""
        return _given_up(self.pool)

    def queued_as_running(self) -> bool:
        return self.pool.submit.run("condor_q", "-allusers", "-af", "JobStatus").split() == ["2"] * len(self.pids)


def submit_job(pool: LabPool, commands: Sequence[str] = (), count: int = 1) -> None:
    for host in (pool.submit, pool.execute):
        script = host.folder / "job" / _NAME
        script.write_text(_SCRIPT)
        script.chmod(0o755)
    pool.submit.run(
        "condor_submit", "-", as_nobody=True, stdin=_DESCRIPTION + "\n".join([*commands, f"queue {count}\n"])
    )


def await_job(pool: LabPool, count: int = 1) -> Job | None:
    """The job once its processes run; None if its first run ended unseen, or its shadow came and went in vain."""

    def running() -> Job | None:
        pids = frozenset(pool.execute.processes(_NAME))
        return Job(pool, pids, time.monotonic()) if len(pids) == count else None

    try:
        pool.wait_for("the job to start", lambda: running() or _given_up(pool), BOOT_SECONDS, every=0.5)
    except LabError:
        if pool.stop.is_set() or not _shadow_has_left(pool):  # a lab that is merely slow gives no result
            raise
    return running()


def _shadow_has_left(pool: LabPool) -> bool:
    """One that is refused by the startd, or cannot read its configuration, leaves no event in the job's log."""
    log = pool.submit.folder / "log/ShadowLog"
    return log.exists() and bool(_SHADOW_ENDS.search(log.read_text(errors="replace")))


def _given_up(pool: LabPool) -> bool:
    return bool(_ENDING_EVENT.search((pool.submit.folder / "job/job.log").read_text()))

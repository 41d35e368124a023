"""The job of a trial: it sleeps until the lab tells it to end, and then prints its result.

It notes a request to leave without obeying it.
"""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from lab import LabError
from lab.events import FirstRuns, first_runs
from lab.host import Host
from lab.pool import BOOT_SECONDS, LabPool

_NAME = "lab-job"
_SCRIPT = """\
#!/bin/sh
trap ': >/srv/job/signalled' TERM
trap 'echo "result of $$"; kill $!; exit 0' USR1
: >/srv/job/started.$$
while :; do sleep 1000000 & wait $!; done
"""
_DESCRIPTION = f"""\
executable = /srv/job/{_NAME}
transfer_executable = false
should_transfer_files = yes
initialdir = /srv/job
log = job.log
output = result.$(Process)
request_disk = 1
"""
# By default a parallel job ends with its first node, which would hide the loss of the others.
PARALLEL = ("universe = parallel", "output = result.$(Process).$(Node)", '+ParallelShutdownPolicy = "WAIT_FOR_ALL"')
_SHADOW_ENDS = re.compile(r'EXITING WITH STATUS|ERROR "')
_IDLE, _HELD = "1", "5"


@dataclass(frozen=True)
class Job:
    """The first run of one job, or of a cluster of them that is judged as one."""

    pool: LabPool
    pids: frozenset[int]
    started: float
    """The reading of `time.monotonic` when its last process appeared."""

    def living(self) -> frozenset[int]:
        return self.pids.intersection(self.pool.execute.processes(_NAME))

    def alive(self) -> bool:
        return self.living() == self.pids

    def signalled(self) -> bool:
        return (self.pool.execute.folder / "job/signalled").exists()

    def end(self) -> bool:
        """Make the job print its result and exit. Returns whether all its processes were there to do so."""
        living = self.living()
        if living:
            with suppress(LabError):  # one died meanwhile, and its missing result will show that
                self.pool.execute.run("kill", "-s", "USR1", *map(str, living))
        return living == self.pids

    def first_runs(self) -> FirstRuns:
        return _first_runs(self.pool)

    def requeued(self) -> bool:
        """Whether the schedd has given a run up. It does not always say so in the event log."""
        with suppress(LabError):  # the schedd is not listening yet
            statuses = self.pool.submit.run("condor_q", "-allusers", "-af", "JobStatus").split()
            return _IDLE in statuses or _HELD in statuses
        return False

    def has_result(self, process: int, nodes: int = 1) -> bool:
        """Whether each node's output file is in the initial directory, with what its first run printed.

        Only a first run is ever told to end. A job that transfers no files writes to the execute host's copy of
        that directory, which stands for a shared file system.
        """
        folders = (self.pool.submit.folder, self.pool.execute.folder)
        files = [file for folder in folders for file in folder.glob("job/result.*")]
        own = [file for file in files if file.name.split(".")[1] == str(process)]
        return len({file.name for file in own if file.read_text().startswith("result of ")}) == nodes


def submit_job(pool: LabPool, commands: Sequence[str] = (), count: int = 1) -> None:
    for host in (pool.submit, pool.execute, pool.spare):
        script = host.folder / "job" / _NAME
        script.write_text(_SCRIPT)
        script.chmod(0o755)
    pool.submit.run(
        "condor_submit", "-", as_nobody=True, stdin=_DESCRIPTION + "\n".join([*commands, f"queue {count}\n"])
    )


def started_on(host: Host) -> frozenset[int]:
    """The ids of the job processes that have ever run on the host."""
    return frozenset(int(file.suffix[1:]) for file in host.folder.glob("job/started.*"))


def await_job(pool: LabPool, count: int = 1) -> Job | None:
    """The job once `count` processes run; None if its first run ended unseen, or its shadow came and went in vain."""

    def running() -> Job | None:
        pids = started_on(pool.execute)
        return Job(pool, pids, time.monotonic()) if len(pids) >= count else None

    patience = BOOT_SECONDS + 3 * count
    try:
        pool.wait_for("the job to start", lambda: running() or _first_runs(pool).any_lost, patience, every=0.5)
    except LabError:
        # A lab that is merely slow gives no result.
        if pool.stop.is_set() or started_on(pool.execute) or not _shadow_has_left(pool):
            raise
    return running()


def _shadow_has_left(pool: LabPool) -> bool:
    """One that is refused by the startd, or cannot read its configuration, leaves no event in the job's log."""
    log = pool.submit.folder / "log/ShadowLog"
    return log.exists() and bool(_SHADOW_ENDS.search(log.read_text(errors="replace")))


def _first_runs(pool: LabPool) -> FirstRuns:
    return first_runs((pool.submit.folder / "job/job.log").read_text())

"""Inflicting an outage on a running job, and telling whether its result arrived."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace

from lab import LabError
from lab.job import Job, started_on
from lab.pool import LabPool
from lab.trial import RESTART_ONCE_RECONNECTED, RESTART_SCHEDD, RESULT_DELIVERED, RUNS_ON_SECONDS, Trial

SETTLE_SECONDS = 4 * 3600
STOP_SECONDS = 300
RECONNECT_SECONDS = 480
QUEUE_POLL_SECONDS = 30
STRAGGLER_SECONDS = 60
"""Once one of several jobs is lost, how long the others get to deliver and be counted."""


def inflict_outage(job: Job, trial: Trial) -> Trial:
    began = time.time()
    end = job.started + trial.job_age + trial.seconds
    with ExitStack() as stack:

        def schedule(moment: float, step: Callable[[], bool]) -> _Scheduled:
            return stack.enter_context(closing(_Scheduled(moment, step)))

        waits = trial.action == RESTART_ONCE_RECONNECTED
        ending = None if waits and trial.job_ends is None else schedule(job.started + trial.ending_age, job.end)
        restart = None
        if trial.action == RESTART_SCHEDD:
            restart = schedule(end + (trial.action_delay or 0), lambda: _restart_schedd(job.pool))
        _OUTAGES[trial.scenario](job.pool, trial, end)
        if waits:
            _await_reconnects(job, trial.jobs or 1)
            _restart_schedd(job.pool)
        ending = ending or schedule(time.monotonic() + RUNS_ON_SECONDS, job.end)
        _await_fates(job, trial.jobs or 1, ending)
    if restart and restart.error:
        raise restart.error
    job.pool.sleep_until(time.monotonic() + 3)  # the daemons log why just after the deed
    runs = job.first_runs()
    delivered = sum(ended and job.has_result(process, trial.nodes) for process, ended in runs.fates.items())
    return replace(
        trial,
        survived=ending.succeeded and delivered == (trial.jobs or 1),
        survival=RESULT_DELIVERED,
        delivered=delivered if trial.jobs else None,
        disconnected_seconds=None if runs.disconnected is None else max(0, round(runs.disconnected - began)),
    )


def kill_execute_host(job: Job, trial: Trial) -> Trial:
    """Cut the execute host's power for good, and time how long the job waits to run on the spare, which is idle."""
    pool, died = job.pool, time.monotonic()
    pool.network.cut(pool.network.execute)
    pool.execute.crash()
    pool.spare.boot()
    pool.wait_for("the job to run again", lambda: started_on(pool.spare), trial.seconds)
    return replace(trial, survived=False, rerun_seconds=round(time.monotonic() - died))


class _Scheduled:
    """A step that is taken at a given moment, whatever the outage is doing then."""

    def __init__(self, moment: float, step: Callable[[], bool]) -> None:
        self.moment = moment
        self.succeeded = False
        self.error: LabError | None = None
        self._timer = threading.Timer(moment - time.monotonic(), self._take, [step])
        self._timer.start()

    def _take(self, step: Callable[[], bool]) -> None:
        try:
            self.succeeded = step()
        except LabError as error:
            self.error = error

    def close(self) -> None:
        self._timer.cancel()
        self._timer.join()


def _restart_schedd(pool: LabPool) -> bool:
    pool.submit.run("condor_restart", "-daemon", "schedd")
    return True


def _restart(pool: LabPool, trial: Trial, end: float) -> None:
    if trial.how in ("fast-stop", "graceful-stop"):
        master = pool.submit.processes("condor_master")[0]
        pool.submit.signal(master, "QUIT" if trial.how == "fast-stop" else "TERM")
        pool.wait_for("the master to exit", lambda: not pool.submit.processes("condor_master"), STOP_SECONDS)
    pool.submit.crash()
    pool.sleep_until(end)
    pool.submit.boot()


def _power_loss(pool: LabPool, trial: Trial, end: float) -> None:
    pool.network.cut(pool.network.submit)
    # The network namespace outlives the host, and would go on offering the dead sockets' FINs for minutes.
    pool.network.submit.sysctl("net.ipv4.tcp_orphan_retries=1")
    pool.submit.crash()
    pool.sleep_until(end)
    pool.network.heal()
    pool.submit.boot()


def _partition(pool: LabPool, trial: Trial, end: float) -> None:
    pool.network.cut()
    pool.sleep_until(end)
    pool.network.heal()


def _hang(pool: LabPool, trial: Trial, end: float) -> None:
    schedd = pool.submit.processes("condor_schedd")[0]
    pool.submit.signal(schedd, "STOP")
    pool.sleep_until(end)
    if schedd in pool.submit.processes("condor_schedd"):
        pool.submit.signal(schedd, "CONT")


def _central_outage(pool: LabPool, trial: Trial, end: float) -> None:
    pool.central.crash()
    pool.sleep_until(end)
    pool.central.boot()


_OUTAGES = {
    "submit-restart": _restart,
    "submit-power-loss": _power_loss,
    "network-partition": _partition,
    "schedd-hang": _hang,
    "central-outage": _central_outage,
}


def _await_reconnects(job: Job, count: int) -> None:
    """Wait until each job has reconnected or is lost. The wait is limited, since a job may never have disconnected."""
    deadline = time.monotonic() + RECONNECT_SECONDS
    while time.monotonic() < deadline:
        runs = job.first_runs()
        if len(runs.reconnected | runs.fates.keys()) == count:
            return
        job.pool.sleep_until(time.monotonic() + 2)


def _await_fates(job: Job, count: int, ending: _Scheduled) -> None:
    """Watch until every first run is over, or one is lost and the others have had their time."""
    quiet_from = max(time.monotonic(), ending.moment)
    next_poll = time.monotonic() + QUEUE_POLL_SECONDS
    lost = False
    while len((runs := job.first_runs()).fates) < count:
        now = time.monotonic()
        if now >= next_poll:
            lost, next_poll = lost or job.requeued(), now + QUEUE_POLL_SECONDS
        died_early = now > ending.moment + QUEUE_POLL_SECONDS and not ending.succeeded and not job.living()
        lost = lost or runs.any_lost or died_early
        if lost and (count == 1 or now > quiet_from + STRAGGLER_SECONDS):
            return
        if now > quiet_from + SETTLE_SECONDS:
            raise LabError(f"the job's fate was still open {SETTLE_SECONDS} s after the outage")
        job.pool.sleep_until(now + 2)

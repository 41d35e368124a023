"""Inflicting an outage on a running job, and telling whether it survived."""

from __future__ import annotations

import time
from dataclasses import replace

from lab import LabError
from lab.job import Job
from lab.network import SUBMIT_ADDRESS
from lab.pool import LabPool
from lab.trial import Trial

CONFIRM_SECONDS = 25
SETTLE_SECONDS = 4 * 3600
STOP_SECONDS = 300


def inflict_outage(job: Job, trial: Trial) -> Trial:
    end = job.started + trial.job_age + trial.seconds
    _OUTAGES[trial.scenario](job.pool, trial, end)
    return replace(trial, survived=_survives(job))


def _restart(pool: LabPool, trial: Trial, end: float) -> None:
    if trial.how in ("fast-stop", "graceful-stop"):
        master = pool.submit.processes("condor_master")[0]
        pool.submit.signal(master, "QUIT" if trial.how == "fast-stop" else "TERM")
        pool.wait_for("the master to exit", lambda: not pool.submit.processes("condor_master"), STOP_SECONDS)
    pool.submit.crash()
    pool.sleep_until(end)
    pool.submit.boot()


def _power_loss(pool: LabPool, trial: Trial, end: float) -> None:
    pool.network.cut()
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


def _survives(job: Job) -> bool:
    """Watch until the job's fate is certain.

    A living process proves nothing: an abandoned job lingers until its starter's lease ends. Nor does the queue,
    whose shadow may not have noticed yet. The proof is a lasting connection on which the shadow has answered the
    starter since the outage ended.
    """
    ended = time.monotonic()
    first_seen: dict[str, float] = {}
    while job.alive() and not job.given_up():
        now = time.monotonic()
        if now > ended + SETTLE_SECONDS:
            raise LabError(f"the job's fate was still open {SETTLE_SECONDS} s after the outage")
        ages = job.pool.network.execute.connections_to(SUBMIT_ADDRESS)
        first_seen = {ends: first_seen.get(ends, now) for ends, age in ages.items() if age < now - ended}
        lasting = sum(now - seen >= CONFIRM_SECONDS for seen in first_seen.values())
        if lasting >= len(job.pids) and job.queued_as_running():
            return True
        job.pool.sleep_until(now + 5)
    # The daemons log why just after the deed.
    job.pool.sleep_until(time.monotonic() + CONFIRM_SECONDS)
    return False

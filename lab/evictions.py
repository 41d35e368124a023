"""Evicting a running job, and timing how long it is left in peace."""

from __future__ import annotations

import time
from dataclasses import replace

from lab.job import Job
from lab.pool import LabPool
from lab.trial import Trial


def inflict_eviction(job: Job, trial: Trial) -> Trial:
    _trigger(job.pool, trial.scenario)
    end = job.started + trial.job_age + trial.seconds
    undisturbed = None
    while time.monotonic() < end:
        age = round(time.monotonic() - job.started)
        alive = job.alive()
        if undisturbed is None and (job.signalled() or not alive):
            undisturbed = age
        if not alive:
            job.pool.sleep_until(time.monotonic() + 5)  # for the last lines of the logs
            return replace(trial, survived=False, undisturbed_seconds=undisturbed, killed_seconds=age)
        job.pool.sleep_until(time.monotonic() + 0.5)
    return replace(trial, survived=True, undisturbed_seconds=undisturbed)


def _trigger(pool: LabPool, scenario: str) -> None:
    execute = pool.execute
    manner, _, action = scenario.partition("-")
    if action == "drain":
        machine = execute.run("condor_status", "-af", "Machine").split()[0]
        execute.run("condor_drain", f"-{manner}", machine)
    elif action == "off":
        execute.run("condor_off", f"-{manner}")
    elif scenario == "sigquit":  # what `systemctl stop` sends
        execute.signal(execute.processes("condor_master")[0], "QUIT")
    else:
        with (execute.folder / "condor_config").open("a") as configuration:
            configuration.write("PREEMPT = true\n")
        execute.run("condor_reconfig", "-daemon", "startd")

"""Follow what `condor-lint plan` prints, to the letter, on real daemons.

    python -m lab.plans VERSION SCENARIO >> lab/results/plans/followed.jsonl

A job counts as called safe if it is running when the outage begins and the plan's own check does not list it. The exit
status is 1 unless each of those delivers the result of its first run.
"""

from __future__ import annotations

import argparse
import json
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from lab import LabError
from lab.commands import output_of
from lab.events import first_runs
from lab.installation import VERSIONS, Installation
from lab.job import submit_job
from lab.pool import BOOT_SECONDS, LabPool, running_pool

SCENARIOS = ("submit-restart", "network-partition", "central-outage", "execute-drain")
OUTAGE_SECONDS, LEAD_SECONDS, DELIVERY_SECONDS = 80, 80, 90
DEFAULT_LEASE = "60"
SUBMIT = (
    f"JOB_DEFAULT_LEASE_DURATION = {DEFAULT_LEASE}",
    "ALIVE_INTERVAL = 20",
    "RECONNECT_BACKOFF_CEILING = 30",
    "TCP_KEEPALIVE_INTERVAL = 20",
    "SCHEDD_INTERVAL = 10",
)
EXECUTE = ("NUM_CPUS = 9", "TCP_KEEPALIVE_INTERVAL = 20", "STARTER_UPDATE_INTERVAL = 20", "STARTER_UPLOAD_TIMEOUT = 30")
CENTRAL = ("NEGOTIATOR_INTERVAL = 5",)


@dataclass(frozen=True)
class PlannedJob:
    name: str
    state: str  # when the plan is made: running, idle, or new (submitted after the preparations)
    lease: int | None = None  # in its submit file
    ends_in_outage: bool = False


JOBS = (
    PlannedJob("running-long", "running", 600),
    PlannedJob("running-long-ending", "running", 600, ends_in_outage=True),
    PlannedJob("running-default", "running"),
    PlannedJob("running-short", "running", 45),
    PlannedJob("idle-default", "idle"),
    PlannedJob("idle-short", "idle", 45),
    PlannedJob("new-default", "new"),
    PlannedJob("new-default-ending", "new", ends_in_outage=True),
    PlannedJob("new-short", "new", 45),
)


def follow(pool: LabPool, version: str, scenario: str) -> dict[str, Any]:
    _submit(pool, "running")
    _submit(pool, "idle")
    pool.wait_for("the first jobs", lambda: _have_started(pool, "running"), BOOT_SECONDS)
    plan = _plan(pool, version, scenario)
    start = datetime.fromisoformat(plan["at"]).timestamp()
    during = [step for step in plan["steps"] if step["phase"] == "during"]
    printed: dict[str, str] = {}
    for step in plan["steps"]:
        if step["title"] == "Check the running jobs" or (step is during[0] and not printed):
            _submit(pool, "new")
            pool.submit.run("condor_qedit", "-constraint", "Go =?= false", "Go", "true")
            pool.submit.run("condor_reschedule")
            pool.wait_for("all the jobs", lambda: _have_started(pool, "idle", "new"), LEAD_SECONDS)
        if step is during[1]:
            pool.sleep_until(time.monotonic() + OUTAGE_SECONDS / 4)
            _end(pool, [job for job in JOBS if job.ends_in_outage])
        _await(pool, step)
        if step is during[0]:
            start = time.time()
        if step is during[1] and scenario == "network-partition":
            pool.network.heal()
        printed[step["title"]] = _take(pool, step)
        if step is during[0] and scenario == "network-partition":
            pool.network.cut()
        if step is during[1]:
            lasted = round(time.time() - start)
    _end(pool, list(JOBS))
    with suppress(LabError):  # a job that has no fate by then has not delivered
        pool.wait_for("the results", lambda: all(_fate(pool, job) is not None for job in JOBS), DELIVERY_SECONDS)
    listed = [line.split()[0] for line in printed.get("Check the running jobs", "").splitlines()]
    return {
        "version": version,
        "scenario": scenario,
        "outage_seconds": lasted,
        "unprepared": plan["unprepared"],
        "prepared": plan["prepared"],
        "changes": [f"{each['knob']} = {each['value']}" for step in plan["steps"] for each in step["changes"]],
        "called_safe": [job.name for cluster, job in enumerate(JOBS, 1) if str(cluster) not in listed],
        "delivered": [job.name for job in JOBS if _delivered(pool, job)],
        "reverted": pool.submit.run("condor_config_val", "JOB_DEFAULT_LEASE_DURATION").strip() == DEFAULT_LEASE,
        "verify": printed["Verify"],
    }


def follow_drain(pool: LabPool, version: str, scenario: str) -> dict[str, Any]:
    """The jobs end 15 s after the drain begins, well within the run time that the plan was told."""
    jobs = [job for job in JOBS if job.state == "running"]
    _submit(pool, "running")
    pool.wait_for("the jobs", lambda: _have_started(pool, "running"), BOOT_SECONDS)
    plan = _plan(pool, version, scenario, run_time="50s")
    printed = {}
    for step in plan["steps"]:
        _await(pool, step)
        printed[step["title"]] = _take(pool, step)
        if step["title"] == "Drain the hosts":
            pool.sleep_until(time.monotonic() + 15)
            _end(pool, jobs)
    return {
        "version": version,
        "scenario": scenario,
        "unprepared": plan["unprepared"],
        "prepared": plan["prepared"],
        "called_safe": [job.name for job in jobs if plan["prepared"]["safe"] == len(jobs)],
        "delivered": [job.name for job in jobs if _delivered(pool, job)],
        "verify": printed["Verify"],
    }


def _await(pool: LabPool, step: Any) -> None:
    pool.sleep_until(time.monotonic() + datetime.fromisoformat(step["at"]).timestamp() - time.time())


def _take(pool: LabPool, step: Any) -> str:
    host = getattr(pool, step["role"] or "submit")
    return "".join(host.run("sh", "-c", command) for command in step["commands"])


def _plan(pool: LabPool, version: str, scenario: str, run_time: str = "1h") -> Any:
    queue = pool.submit.folder / "queue.json"
    queue.write_text(pool.submit.run("condor_q", "-allusers", "-json"))
    hosts = [f"--{role}={getattr(pool, role).folder / 'condor_config'}" for role in ("submit", "central", "execute")]
    question = f"--outage={OUTAGE_SECONDS} --at=+{LEAD_SECONDS} --scenario={scenario} --job-run-time={run_time}".split()
    given = (*hosts, f"--jobs={queue}", f"--condor-version={version}", "--format=json")
    return json.loads(output_of([sys.executable, "-m", "condor_lint", "plan", *question, *given]))


def _submit(pool: LabPool, state: str) -> None:
    for job in (each for each in JOBS if each.state == state):
        script = f"touch /srv/job/began.{job.name}; until test -e /srv/job/end.{job.name}; do sleep 2; done; echo done"
        lines = ["executable = /bin/sh", f"arguments = \"-c '{script}'\"", "request_memory = 1"]
        lines += (f"log = {job.name}.log", f"output = {job.name}.out")
        lines += (f"+Go = {state != 'idle'}", "requirements = MY.Go")
        submit_job(pool, [*lines, *([f"job_lease_duration = {job.lease}"] if job.lease else [])])


def _have_started(pool: LabPool, *states: str) -> bool:
    return all((pool.execute.folder / f"job/began.{job.name}").exists() for job in JOBS if job.state in states)


def _end(pool: LabPool, jobs: list[PlannedJob]) -> None:
    for job in jobs:
        (pool.execute.folder / f"job/end.{job.name}").touch()


def _fate(pool: LabPool, job: PlannedJob) -> bool | None:
    return first_runs((pool.submit.folder / f"job/{job.name}.log").read_text()).fates.get(0)


def _delivered(pool: LabPool, job: PlannedJob) -> bool:
    return bool(_fate(pool, job)) and (pool.submit.folder / f"job/{job.name}.out").read_text() == "done\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("version", choices=VERSIONS)
    parser.add_argument("scenario", choices=SCENARIOS)
    options = parser.parse_args()
    installation = Installation.locate()
    logs = installation.logs / f"plan-{options.scenario}-{options.version}"
    with running_pool(
        installation, version=options.version, submit=SUBMIT, central=CENTRAL, execute=EXECUTE, keep_logs=logs
    ) as pool:
        result = (follow_drain if options.scenario == "execute-drain" else follow)(
            pool, options.version, options.scenario
        )
    print(json.dumps(result))
    return 0 if result["called_safe"] and set(result["called_safe"]) <= set(result["delivered"]) else 1


if __name__ == "__main__":
    sys.exit(main())

"""Processes and memory against the job limit, and every ceiling against the site's goals."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.checks.problems import Problem, risk
from condor_lint.checks.registry import check_roles
from condor_lint.checks.shared.ceilings import EVICTS, allowed, clearly_short, places, short_of_jobs
from condor_lint.model.capacity import descriptors
from condor_lint.model.capacity import readings as read
from condor_lint.model.capacity.arithmetic import SHADOW_MEBIBYTES, Load, Resource
from condor_lint.model.capacity.ceilings import (
    COLLECTOR_DESCRIPTORS,
    MEMORY,
    PROCESS_IDS,
    TASKS,
    Ceiling,
    ceilings,
    job_limit,
)
from condor_lint.pool import Goals, Host, Role, Unknown


@check_roles("processes-below-jobs", Role.SUBMIT)
def processes_below_jobs(submit: Host) -> Iterator[Problem]:
    for kind, name in ((TASKS, "TasksMax"), (PROCESS_IDS, "kernel.pid_max")):
        if short := short_of_jobs(submit, kind):
            found, jobs = short
            yield Problem(
                f"the schedd cannot start more shadows at {found.name}, {found.number}, while {allowed(jobs)} jobs",
                *places(found),
                *places(jobs),
                remedy=f"on submit, raise {name} well above {jobs.at_most}, or lower MAX_JOBS_RUNNING, {EVICTS}",
                severity=risk(clearly_short(found, jobs)),
            )


@check_roles("memory-below-jobs", Role.SUBMIT)
def memory_below_jobs(submit: Host) -> Iterator[Problem]:
    if short := short_of_jobs(submit, MEMORY):
        found, jobs = short
        yield Problem(
            f"shadows can exhaust the host's memory, and a shadow that is killed loses its job: "
            f"at most {found.number} fit, and {allowed(jobs)}",
            *places(jobs),
            *places(found),
            remedy=f"on submit, add memory, or lower MAX_JOBS_RUNNING well below {found.number}, {EVICTS}",
            severity=risk(jobs.settings[0].source.assignment is not None),
        )


def _undecided(goal: str, unknown: Unknown, found: Ceiling | None = None) -> Problem:
    return Problem(
        f"the goal of {goal} cannot be evaluated, because {unknown.what} is unknown: {unknown.why}",
        *(places(found) if found else ()),
        remedy="state a fact with --fact KEY=VALUE, or under `facts` in condor-lint.toml",
    )


@check_roles("running-jobs-goal-missed", Role.SUBMIT, with_goals=True)
def running_jobs_goal_missed(submit: Host, goals: Goals) -> Iterator[Problem]:
    wanted = goals.running_jobs
    if wanted is None:
        return
    goal = f"{wanted} running jobs"
    short = [each for each in ceilings(submit) if each.load is Load.RUNNING_JOBS and not each.admits(wanted)]
    jobs = job_limit(submit)
    for resource in Resource:
        missed = [each for each in short if each.resource is resource and each.below(wanted)]
        if not missed:
            continue
        lowest = min(missed, key=lambda each: each.at_most or 0)
        number = f"{lowest.at_most}{' or fewer' if lowest.unknown else ''}"
        effect = f"stops the host at {number}" if lowest.hard else f"can run out in a burst above {number}"
        yield Problem(
            f"the goal of {goal} is missed: {lowest.name} {effect}",
            *places(lowest),
            *(location for each in missed for location in places(each)),
            *(places(jobs) if jobs.number and lowest.below(jobs.number) else ()),
            remedy=f"on submit, {_cure(resource, wanted)}",
            by_version=resource is Resource.DESCRIPTORS and not lowest.settings[0].from_site,
        )
    yield from (_undecided(goal, each.unknown, each) for each in short if each.unknown and not each.below(wanted))


def _cure(resource: Resource, jobs: int) -> str:
    needed = descriptors.needed_for(jobs)
    return {
        Resource.JOB_LIMIT: f"MAX_JOBS_RUNNING = {jobs}",
        Resource.DESCRIPTORS: f"SCHEDD_MAX_FILE_DESCRIPTORS = {needed}, SHARED_PORT_MAX_FILE_DESCRIPTORS = {needed}, "
        "remove any lower limit shown above, then restart",
        Resource.PROCESSES: f"raise the limit well above {jobs}",
        Resource.PORTS: "widen the range, or spread the jobs over more access points",
        Resource.MEMORY: f"provide well over {jobs * SHADOW_MEBIBYTES} MiB",
    }[resource]


@check_roles("execute-hosts-goal-missed", Role.CENTRAL, Role.EXECUTE, with_goals=True)
def execute_hosts_goal_missed(central: Host, execute: Host, goals: Goals) -> Iterator[Problem]:
    wanted = goals.execute_hosts
    if wanted is None:
        return
    goal = f"{wanted} execute hosts"
    try:
        each_host = read.collector_connections(execute)
    except Unknown as unknown:
        yield _undecided(goal, unknown)
        return
    needed = wanted * each_host.total
    short = [each for each in ceilings(central) if each.load is Load.DAEMONS_SERVED and not each.admits(needed)]
    if not short:
        return
    found = short[0]
    if found.unknown:
        yield _undecided(goal, found.unknown, found)
        return
    consequence = "the other daemons must connect and be accepted anew for each update"
    if each_host.brokered and any(each.name == COLLECTOR_DESCRIPTORS.name for each in short):
        consequence = "CCB registrations are not held back, so it can run out and leave hosts unreachable"
    yield Problem(
        f"the goal of {goal} is missed: they need {needed} sockets at the collector, which keeps {found.number}",
        *places(found),
        detail=f"Each host holds {each_host.updates} for updates and {each_host.brokered} for CCB; {consequence}.",
        remedy=f"on central, COLLECTOR_MAX_FILE_DESCRIPTORS = {descriptors.needed_for(needed)} or more, "
        "remove any lower limit shown above, then restart",
        by_version=not found.settings[0].from_site,
    )

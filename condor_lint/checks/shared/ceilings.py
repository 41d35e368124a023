"""How findings speak of a ceiling on load, and how a ceiling is judged against MAX_JOBS_RUNNING."""

from __future__ import annotations

from typing import Any

from condor_lint.checks.problems import at
from condor_lint.findings import Location
from condor_lint.language.records import State
from condor_lint.model.capacity.arithmetic import DEFAULT_JOB_LIMIT_CAP
from condor_lint.model.capacity.ceilings import Ceiling, ceiling, job_limit
from condor_lint.pool import Host, Setting

EVICTS = "which evicts the jobs that are running above the new limit"  # schedd.cpp: timeout, preempt; 25.13.2


def place(setting: Setting[Any], label: str = "") -> Location:
    """As `at`, and also for a stated fact, which stands on no line of the configuration."""
    source = setting.source
    if source.assignment is None and (source.state is State.SET or setting.name == "DETECTED_MEMORY"):
        return Location(None, None, label=label, statement=f"{setting.name} = {source.text}", source="stated fact")
    return at(setting, label)


def places(found: Ceiling) -> tuple[Location, ...]:
    return tuple(place(setting, "" if index else found.arithmetic) for index, setting in enumerate(found.settings))


def short_of_jobs(host: Host, kind: Ceiling) -> tuple[Ceiling, Ceiling] | None:
    """That ceiling and the job limit, if the first is below what the second may be.

    Unknown is raised only where the site set the job limit: on defaults there is nothing of the site's to check.
    """
    found, jobs = ceiling(host, kind), job_limit(host)
    if found is None or (jobs.at_most is not None and found.admits(jobs.at_most)):
        return None
    if jobs.at_most is None and jobs.unknown:
        raise jobs.unknown
    if found.unknown:
        if jobs.number is not None and jobs.number > DEFAULT_JOB_LIMIT_CAP:
            raise found.unknown
        return None
    return found, jobs


def clearly_short(found: Ceiling, jobs: Ceiling) -> bool:
    """Whether a line of the site's made the shortfall. Against a job limit that is only a range, it must be wide."""
    if jobs.number is None:
        return found.at_least <= DEFAULT_JOB_LIMIT_CAP // 2
    return jobs.number > DEFAULT_JOB_LIMIT_CAP or found.below(DEFAULT_JOB_LIMIT_CAP)


def allowed(jobs: Ceiling) -> str:
    return f"MAX_JOBS_RUNNING allows {'up to ' if jobs.number is None else ''}{jobs.at_most}"

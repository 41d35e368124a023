"""How many jobs a submit host has to reconnect after a restart."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from condor_lint.model.outage.timers import ASSUMED_RUNNING_JOBS
from condor_lint.pool import Host, Pool

_ASSUMPTION = (
    f"A submit host is assumed to run up to {ASSUMED_RUNNING_JOBS} jobs. More take longer to reconnect: give "
    "running_jobs under [goals] in condor-lint.toml, or --jobs."
)


def running_jobs(pool: Pool, host: Host) -> int:
    """The site's goal, else what was seen running there, else an assumption."""
    return pool.goals.running_jobs or _seen_running(pool, host) or ASSUMED_RUNNING_JOBS


def _seen_running(pool: Pool, host: Host) -> int:
    """Where the jobs' schedds cannot be matched with hosts, the busiest stands for each."""
    counts = Counter(job.schedd for job in pool.workload.running) if pool.workload else Counter()
    return counts.get(host.name) or max(counts.values(), default=0)


def is_assumed(pool: Pool) -> bool:
    return not pool.goals.running_jobs and not (pool.workload and pool.workload.running)


def with_assumption(pool: Pool) -> Pool:
    """The same pool, saying so if the number is assumed."""
    return replace(pool, assumptions=(*pool.assumptions, _ASSUMPTION)) if is_assumed(pool) else pool

"""Jobs that are lost after a restart while they wait for the new schedd to start their shadows."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from condor_lint.checks.context import Run, once_per_run
from condor_lint.checks.pairings import RESTART, clearly_less, longer_than, stock_ends, tolerance
from condor_lint.checks.problems import Problem, at, risk
from condor_lint.checks.registry import check_whole_pool
from condor_lint.checks.rules.leases.remedies import assign
from condor_lint.durations import spoken
from condor_lint.model.outage.headcount import is_assumed, running_jobs
from condor_lint.model.outage.knobs import LEASE
from condor_lint.model.outage.patience import SCHEDD_ALIVES_MISSED
from condor_lint.model.outage.readings import Side, read_submit
from condor_lint.model.outage.restart import schedd_restart_safe, valid_lease
from condor_lint.model.outage.survival import Outage, outages
from condor_lint.model.outage.throttle import (
    DROP_SINCE,
    DROPPED,
    FIRST_CLAIM_CHECK,
    last_shadow_start,
    throttle_seconds,
)
from condor_lint.model.outage.timers import SubmitTimers
from condor_lint.pool import Host, Role, Unknown


def _may_keep_jobs_waiting(run: Run, host: Host) -> bool:
    """Most pools are cleared here, without a look at their execute hosts."""
    side = read_submit(host, running_jobs=running_jobs(run.pool, host))
    waiting = (timers for timers, _ in _loads(run, side) if last_shadow_start(timers) > FIRST_CLAIM_CHECK)
    return any(throttle_seconds(timers) or timers.version >= DROP_SINCE for timers in waiting)


@once_per_run
def _restarts(run: Run) -> list[Outage]:
    if not any(_may_keep_jobs_waiting(run, host) for host in run.pool.of(Role.SUBMIT)):
        return []
    known = (outage for outage in outages(run.pool) if outage.scenario is RESTART and outage.bounds)
    return [outage for outage in known if outage.submit[0].timers[0].job_lease and not outage.submit[0].doubts]


def _loads(run: Run, side: Side[SubmitTimers]) -> Iterator[tuple[SubmitTimers, bool]]:
    """The timers with the number of jobs that is expected, and then, where that is assumed, with the site's limit."""
    timers, limit = side.timers[0], None
    with suppress(Unknown):
        setting = side.host.daemon("SCHEDD").integer("MAX_JOBS_RUNNING")
        limit = setting.value if setting.source.assignment and is_assumed(run.pool) else None
    yield replace(timers, running_jobs=max(1, min(timers.running_jobs, limit or timers.running_jobs))), True
    if limit and limit > timers.running_jobs:
        yield replace(timers, running_jobs=limit), False


def _with_jobs(timers: SubmitTimers, expected: bool) -> str:
    return f"with {timers.running_jobs} running jobs" + ("" if expected else ", as MAX_JOBS_RUNNING allows")


@check_whole_pool("throttle-outlasts-lease")
def throttle_outlasts_lease(run: Run) -> Iterator[Problem]:
    for outage in _restarts(run):
        settings, execute = outage.submit[0].settings, outage.execute[0].timers[0]
        for timers, expected in _loads(run, outage.submit[0]):
            safe = valid_lease(timers, execute).seconds
            unthrottled = valid_lease(replace(timers, job_start_delay=0), execute).seconds
            usual = min(unthrottled, stock_ends(timers.version, execute.version).safe(RESTART))
            if clearly_less(safe, usual):
                yield Problem(
                    f"a schedd restart {longer_than(safe)} can kill running jobs, {_with_jobs(timers, expected)}: "
                    "their lease runs out while they wait for a shadow",
                    at(settings["JOB_START_DELAY"], f"the last shadow waits {spoken(throttle_seconds(timers))}"),
                    at(settings["JOB_START_COUNT"], "shadows between two pauses"),
                    at(settings[LEASE.name], f"jobs get a lease of {spoken(timers.job_lease or 0)}"),
                    detail="The throttle on new jobs also holds back the shadows that reconnect running ones. "
                    f"Without it, every job survives a restart of {tolerance(unthrottled)}.",
                    remedy=assign(Role.SUBMIT, settings["JOB_START_DELAY"], 0),
                    severity=risk(expected or safe == 0),
                    hosts=outage.hosts,
                )
                break


@check_whole_pool("reconnects-dropped")
def reconnects_dropped(run: Run) -> Iterator[Problem]:
    for outage in _restarts(run):
        execute = outage.execute[0].timers[0]
        for timers, expected in _loads(run, outage.submit[0]):
            safe, by_lease = schedd_restart_safe(timers, execute), valid_lease(timers, execute).seconds
            if safe.mode == DROPPED and clearly_less(safe.seconds, by_lease):
                yield from _dropped(outage, timers, expected, safe.seconds, by_lease)
                break


def _dropped(outage: Outage, timers: SubmitTimers, expected: bool, safe: float, by_lease: float) -> Iterator[Problem]:
    settings = outage.submit[0].settings
    delay, alive, lease = (settings[name] for name in ("JOB_START_DELAY", "ALIVE_INTERVAL", LEASE.name))
    stock = stock_ends(timers.version, outage.execute[0].host.version)
    throttled, hurried = throttle_seconds(timers) > 0, timers.alive_interval < stock.submit.alive_interval
    if not (throttled or hurried or (timers.job_lease or 0) > (stock.submit.job_lease or 0)):
        return
    places = [
        at(alive, f"a job without a shadow is dropped after {SCHEDD_ALIVES_MISSED} of these intervals"),
        at(lease, f"the lease alone would allow {tolerance(by_lease)}"),
    ]
    if throttled:
        places.insert(0, at(delay, "holds back the shadows"))
    # An interval of a fifth of the lease leaves, less the age of the stamp, what the lease itself does.
    remedy = assign(Role.SUBMIT, alive, max(stock.submit.alive_interval, (timers.job_lease or 0) // 5))
    if throttled and last_shadow_start(replace(timers, job_start_delay=0)) <= FIRST_CLAIM_CHECK:
        remedy = assign(Role.SUBMIT, delay, 0)
    yield Problem(
        f"a schedd restart {longer_than(safe)} can kill running jobs whatever their lease, "
        f"{_with_jobs(timers, expected)}",
        *places,
        detail=f"{FIRST_CLAIM_CHECK} s after it starts, the schedd drops each job that has no shadow yet and whose "
        f"lease was last stamped over {SCHEDD_ALIVES_MISSED} alive intervals ago. Here the last shadow can take "
        f"{spoken(int(last_shadow_start(timers)))} to start.",
        remedy=remedy,
        severity=risk(expected and (throttled or hurried) and clearly_less(safe, stock.safe(RESTART))),
        by_version=True,
        hosts=outage.hosts,
    )

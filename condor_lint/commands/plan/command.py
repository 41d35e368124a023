"""`plan`: what does this outage cost, and what must be done, and when, so that it costs nothing?"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from condor_lint.commands.advise.answer import Verdict
from condor_lint.commands.arguments import one_of, seconds_of
from condor_lint.commands.plan.drain_steps import drain_steps
from condor_lint.commands.plan.fates import Fate, Judge, fates_later, fates_now, is_parallel
from condor_lint.commands.plan.jobs import Jobs, Outlook, jobs_of
from condor_lint.commands.plan.moments import Clock, parse_at
from condor_lint.commands.plan.outage_steps import OutageSteps
from condor_lint.commands.plan.preparation import prepare, usual_leases
from condor_lint.commands.plan.runbook import DRAIN, SCENARIOS, Fates, Plan
from condor_lint.commands.plan.schedule import Schedule, after_the_longest
from condor_lint.commands.show import unread
from condor_lint.commands.steps import Step
from condor_lint.findings import UsageError
from condor_lint.model.bounds import Scenario
from condor_lint.pool import Pool, Role
from condor_lint.pool.workload import Job
from condor_lint.sources.roleless import for_figures

_LONGEST = 365 * 86400


@dataclass(frozen=True)
class _Work:
    """One kind of maintenance, by what it does to a job."""

    unprepared: Callable[[Job], Fate]
    old: Callable[[Job], Fate]  # a job that started before the preparations
    new: Callable[[Job], Fate]  # one that starts after them, in its place
    steps: Callable[[Schedule], Iterable[Step]]
    obstacles: tuple[str, ...] = ()  # what no date overcomes
    assumptions: tuple[str, ...] = ()


def plan(
    pool: Pool,
    outage: str | int,
    *,
    scenario: str = Scenario.SUBMIT_RESTART.value,
    at: str | datetime | None = None,
    job_run_time: str | int | None = None,
) -> Plan:
    """Without `at`, the outage is put at the earliest time that loses nothing."""
    scenario = one_of("--scenario", "kind of maintenance", scenario, SCENARIOS)
    seconds = _duration("--outage", outage)
    run_time = None if job_run_time is None else _duration("--job-run-time", job_run_time)
    saved = pool.workload.now if pool.workload else None
    now = saved or int(time.time())
    start, clock = (None, Clock()) if at is None else parse_at(at if isinstance(at, str) else at.isoformat(), now)
    if start is not None and start < now:
        since = "the jobs were saved at" if saved else "it is now"
        raise UsageError(f"--at: {clock.spoken(start)} is in the past: {since} {clock.spoken(now)}")

    pool = for_figures(pool)
    jobs = jobs_of(pool, now, run_time, next(iter(usual_leases(pool)), None))
    work = _drain(pool) if scenario == DRAIN else _outage(pool, Scenario(scenario), seconds, jobs)
    waits = any(work.old(job) is not Fate.SAFE for job in jobs.running)
    helped = all(work.new(job) is Fate.SAFE for job in jobs.running)
    clear = after_the_longest(now, jobs.longest) if waits else now
    earliest = clear if helped else None
    schedule = Schedule(clock.zone, now, start or clear or now, seconds, jobs.longest)
    prepared = fates_later(Outlook(jobs, schedule.start - now), work.old, work.new)
    unprepared = fates_now(jobs, work.unprepared)
    said = [*jobs.assumptions, *work.assumptions]
    if saved:
        said.append(f"Now is {clock.spoken(now)}, the time of the saved jobs. Save them again if that is long ago.")
    if clock.zone is None:
        said.append(f"Times are in this machine's zone, {clock.moment(schedule.start):%Z (%z)}; --at can name another.")
    return Plan(
        replace(pool, assumptions=(*pool.assumptions, *said)),
        scenario,
        seconds,
        clock.moment(now),
        clock.moment(schedule.start),
        None if earliest is None else clock.moment(earliest),
        unprepared,
        prepared,
        " ".join((_as_it_is(unprepared, jobs.seen), *_verdict(prepared, schedule, earliest, helped), *work.obstacles)),
        tuple(work.steps(schedule)),
        not_checked=unread(pool),
    )


def _duration(option: str, given: str | int) -> int:
    seconds = seconds_of(option, given)
    if not 0 < seconds <= _LONGEST:
        raise UsageError(f"{option}: give between a second and a year, such as 90m")
    return seconds


def _drain(pool: Pool) -> _Work:
    said = (
        "Every execute host is drained. A job that sets its own MaxJobRetirementTime, as nice_user jobs do, is "
        "evicted when that is over."
    )
    return _Work(
        lambda job: Fate.LOST, lambda job: Fate.LOST, lambda job: Fate.SAFE, partial(drain_steps, pool), (), (said,)
    )


def _outage(pool: Pool, scenario: Scenario, seconds: int, jobs: Jobs) -> _Work:
    as_it_is = Judge(pool, [scenario])
    preparation = prepare(pool, scenario, seconds, jobs, as_it_is)
    version = min(host.version for host in pool.of(Role.SUBMIT))
    advice = preparation.advice
    obstacles = [advice.reason] if advice.verdict in (Verdict.IMPOSSIBLE, Verdict.UNKNOWN) else []
    if any(is_parallel(job) and preparation.new_fate(job) is not Fate.SAFE for job in jobs.running):
        obstacles.append("No lease protects a parallel job: let those end, and hold the idle ones, before you begin.")
    if advice.verdict is Verdict.TRADE_OFF:
        obstacles += ("The changes have a price until they are reverted.", *advice.side_effects)
    said = ["No running job's lease was raised with condor_qedit after it started."] if jobs.seen else []
    if scenario is Scenario.CENTRAL_OUTAGE and any(each.submit[0].timers[0].head_node for each in as_it_is.table):
        said.append("The schedd on the central host stays up. If the whole host goes down, plan a submit-restart.")
    return _Work(
        lambda job: as_it_is.fate(job, seconds),
        preparation.old_fate,
        preparation.new_fate,
        lambda schedule: OutageSteps(scenario, preparation, jobs, schedule, version).steps(),
        tuple(obstacles),
        tuple(said),
    )


def _as_it_is(fates: Fates, seen: bool) -> str:
    """Without a queue nothing is known of the real jobs, which may have set a lease of their own."""
    if not seen:
        fate = "they would all survive" if fates.safe == fates.total else f"unprepared, {_toll(fates)}"
        return f"No queue was given with --jobs, so the jobs are assumed: {fate}."
    if not fates.total:
        return "No job is running now."
    if fates.safe == fates.total:
        return "Every job that is running now would survive."
    return f"Unprepared, {_toll(fates)}."


def _verdict(after: Fates, schedule: Schedule, earliest: int | None, helped: bool) -> Iterator[str]:
    if after.safe == after.total:
        yield "If you follow the steps, no job is lost."
        return
    yield f"Even if you follow the steps, {_toll(after)}."
    if earliest is not None:
        yield f"The date is too near: the earliest that loses nothing is {schedule.spoken(earliest)}."
    elif helped:
        yield "To find a date that loses nothing, give a history with --jobs, or --job-run-time."


def _toll(fates: Fates) -> str:
    counts = ((fates.lost, "would be lost"), (fates.luck, "may be lost"), (fates.unknown, "cannot be judged"))
    (count, fate), *others = ((count, fate) for count, fate in counts if count)
    text = " and ".join(
        (f"{count:,} of {fates.total:,} running jobs {fate}", *(f"{n:,} more {it}" for n, it in others))
    )
    return f"{text}, with {fates.core_hours:,.1f} core-hours of work at risk" if fates.core_hours else text

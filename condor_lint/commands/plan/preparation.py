"""What to change so that jobs live through an outage, and which jobs each change reaches."""

from __future__ import annotations

import math
from dataclasses import dataclass

from condor_lint.catalog import Version
from condor_lint.commands.advise.answer import Advice, Change, Verdict, applied
from condor_lint.commands.advise.goal_seeking import seek
from condor_lint.commands.plan.fates import Fate, Judge
from condor_lint.commands.plan.jobs import Jobs
from condor_lint.model.bounds import Scenario
from condor_lint.model.job import lease as leases
from condor_lint.model.knobs import Applies
from condor_lint.model.outage.survival import outages
from condor_lint.model.outage.transfer_key import reconnect_loses_result
from condor_lint.pool import Pool, Role
from condor_lint.pool.workload import NO_LEASE, Job

_OVERRUN = 1.1  # work takes longer than planned, so what has to be changed anyway is sized for a tenth more
_TRANSFORM = "MaintenanceLease"
_TRANSFORMS_SINCE = Version(8, 6, 0)


@dataclass(frozen=True)
class Preparation:
    seconds: int
    advice: Advice
    changes: tuple[Change, ...]
    lease: int | None  # what idle and new jobs are raised to; None if no job needs that, or it would not help
    stops_schedd: bool
    for_old: Judge  # jobs that started before the changes
    for_new: Judge

    def old_fate(self, job: Job) -> Fate:
        return self.for_old.fate(job, self.seconds)

    def new_fate(self, job: Job) -> Fate:
        raised = job._replace(lease=max(job.lease or 0, self.lease)) if self.lease else job
        return self.for_new.fate(raised, self.seconds)


def usual_leases(pool: Pool) -> list[int]:
    """Those that the submit hosts give a job that asks for none, the shortest first. Empty if any is unknown."""
    sides = [each.submit[0] for each in outages(pool)]
    if not all(side.lease for side in sides):
        return []
    return sorted({NO_LEASE if each.job_lease is None else each.job_lease for side in sides for each in side.timers})


def prepare(pool: Pool, scenario: Scenario, seconds: int, jobs: Jobs, as_it_is: Judge) -> Preparation:
    usual = usual_leases(pool)
    kinds = {Job(None, job.schedd, job.universe, None, job.lease, job.transfers_files) for job in jobs.running}
    kinds |= {Job(None, job.schedd, job.universe, None, job.lease, job.transfers_files) for job in jobs.others}
    for_network = scenario is Scenario.NETWORK_PARTITION and _results_need_new_shadows(as_it_is, kinds, seconds)
    scenarios = [scenario, Scenario.SUBMIT_RESTART] if for_network else [scenario]
    ordinary, generous = leases.Job(file_transfer=not for_network), math.ceil(seconds * _OVERRUN)
    met = all(each.survives(seconds) for each in outages(pool, ordinary) if each.scenario in scenarios)
    advice = seek(pool, seconds if met else generous, scenarios, ordinary)
    if advice.verdict is Verdict.IMPOSSIBLE:
        advice = seek(pool, seconds, scenarios, ordinary)
    changes = advice.changes
    for_new = Judge(applied(pool, changes), scenarios, for_network)
    for_old = Judge(applied(pool, [each for each in changes if _reaches_running(each)]), scenarios, for_network)
    least = for_new.least_lease(generous) or for_new.least_lease(seconds)
    lease = least and math.ceil(least / 60) * 60
    short = {job.lease for job in kinds if job.lease is not None and for_new.fate(job, seconds) is not Fate.SAFE}
    short |= {NO_LEASE for job in jobs.running if job.lease is None}  # it may be any
    short = {each for each in short if lease and each < lease}
    if lease and (short - set(usual)) and pool.versions[0] >= _TRANSFORMS_SINCE:
        changes += _floor(lease)
    stops = for_network or scenario in (Scenario.SUBMIT_RESTART, Scenario.SUBMIT_POWER_LOSS)
    return Preparation(
        seconds, advice, changes, lease if lease and (changes or short) else None, stops, for_old, for_new
    )


def _results_need_new_shadows(judge: Judge, kinds: set[Job], seconds: int) -> bool:
    """Whether a shadow that lives through the partition may throw a result away.

    A restart of the schedd afterwards would come too late for a job that ends meanwhile, so it is stopped beforehand.
    """
    transfers = not kinds or any(job.transfers_files is not False for job in kinds)
    discards = any(reconnect_loses_result(each.submit[0].timers[0]) for each in judge.table)
    return transfers and discards and judge.least_lease(seconds) is None


def _reaches_running(change: Change) -> bool:
    """ALIVE_INTERVAL also times the schedd's own stamps and checks, whenever the claim was made."""
    return change.applies is Applies.RECONFIG or change.knob.upper().endswith("ALIVE_INTERVAL")


def _floor(lease: int) -> tuple[Change, ...]:
    """A submit file's own lease wins over any default, but not over a transform. A grid job's means something else."""
    name, grid = leases.ATTRIBUTE, leases.UNIVERSES["grid"]
    rule = f"EVALSET {name} ifThenElse(JobUniverse == {grid}, {name}, max({{{name} ?: 0, {lease}}}))"
    return (
        Change(Role.SUBMIT, f"JOB_TRANSFORM_{_TRANSFORM}", rule, Applies.NEW_JOBS),
        Change(Role.SUBMIT, "JOB_TRANSFORM_NAMES", f"$(JOB_TRANSFORM_NAMES) {_TRANSFORM}", Applies.NEW_JOBS),
    )

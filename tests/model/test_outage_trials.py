"""The model against what real daemons did."""

from dataclasses import replace

import pytest
from support import ROOT, write

from condor_lint.model.job.lease import Job
from condor_lint.model.outage.survival import outages
from condor_lint.pool.policy import Goals
from condor_lint.sources.request import Request, read_pool
from lab.replay import replay, transfers_files
from lab.trial import OUTAGES, read_trials, setting

RESULTS = [
    trial
    for path in sorted((ROOT / "lab/results").glob("*.jsonl"))
    for trial in read_trials(path)
    if trial.scenario in OUTAGES
]


def test_no_trial_contradicts_the_model():
    assert [trial.id for trial in RESULTS if replay(trial).contradicted] == []


def pool_of_trial(folder, trial):
    if trial.head_node:
        head = ("use ROLE : CentralManager", *trial.central, *trial.submit)
        write(folder, submit="\n".join(head), execute="\n".join(trial.execute))
    else:
        write(folder, **{role: "\n".join(getattr(trial, role)) for role in ("submit", "central", "execute")})
    versions = (trial.version, f"execute={trial.execute_version}")
    pool = read_pool(Request(paths=(str(folder),), versions=versions, facts=trial.sysctl))
    return replace(pool, goals=Goals(running_jobs=trial.jobs or 1))


ONE_OF_EACH_POOL = {replace(trial.plan(), seconds=0, job_age=0, job_ends=None, name=None): trial for trial in RESULTS}


@pytest.mark.parametrize("trial", ONE_OF_EACH_POOL.values(), ids=lambda trial: trial.id)
def test_a_trials_configuration_files_give_the_bounds_that_it_was_held_against(tmp_path, trial):
    """The lab reads a trial's settings by itself, where `outages` reads them as HTCondor does."""
    job = Job(
        setting(trial.job, "job_lease_duration"), trial.universe or "vanilla", file_transfer=transfers_files(trial)
    )
    (outage,) = [each for each in outages(pool_of_trial(tmp_path, trial), job) if each.scenario == trial.scenario]
    assert outage.bounds == replay(trial).bounds


@pytest.mark.parametrize("scenario", ["submit-restart", "submit-power-loss", "network-partition", "schedd-hang"])
def test_trials_lie_on_both_sides_of_each_bound(scenario):
    zones = [replay(trial).predicted for trial in RESULTS if trial.scenario == scenario]
    assert min(zones.count(zone) for zone in ("safe", "luck", "lost")) >= 3

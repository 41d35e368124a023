"""The model against what real daemons did."""

import pytest
from support import ROOT, write

from condor_lint.model.job.lease import Job
from condor_lint.model.outage.survival import outages
from condor_lint.sources.request import Request, read_pool
from lab.replay import replay
from lab.trial import read_trials

RESULTS = read_trials(ROOT / "lab/results/outages.jsonl")


@pytest.mark.parametrize("trial", RESULTS, ids=lambda trial: trial.id)
def test_no_trial_contradicts_the_model(trial):
    outcome = replay(trial)
    assert not outcome.contradicted, outcome.bounds


@pytest.mark.parametrize("trial", RESULTS, ids=lambda trial: trial.id)
def test_a_trials_configuration_files_give_the_bounds_that_it_was_held_against(tmp_path, trial):
    """The lab reads a trial's settings by itself, where `outages` reads them as HTCondor does."""
    write(tmp_path, submit="\n".join(trial.submit), execute="\n".join(trial.execute))
    pool = read_pool(Request(paths=(str(tmp_path),), versions=(trial.version,), facts=trial.sysctl))
    commands = dict(line.split(" = ") for line in trial.job)
    job = Job(lease=commands.pop("job_lease_duration", None))
    assert not commands
    (outage,) = [each for each in outages(pool, job) if each.scenario == trial.scenario]
    assert outage.bounds == replay(trial).bounds


@pytest.mark.parametrize("scenario", ["submit-restart", "submit-power-loss", "network-partition", "schedd-hang"])
def test_trials_lie_on_both_sides_of_each_bound(scenario):
    zones = [replay(trial).predicted for trial in RESULTS if trial.scenario == scenario]
    assert min(zones.count(zone) for zone in ("safe", "luck", "lost")) >= 3

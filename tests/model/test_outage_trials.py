"""The model against what real daemons did."""

from pathlib import Path

import pytest

from lab.replay import replay
from lab.trial import read_trials

RESULTS = read_trials(Path(__file__).parents[2] / "lab/results/outages.jsonl")


@pytest.mark.parametrize("trial", RESULTS, ids=lambda trial: trial.id)
def test_no_trial_contradicts_the_model(trial):
    outcome = replay(trial)
    assert not outcome.contradicted, outcome.bounds


@pytest.mark.parametrize("scenario", ["submit-restart", "submit-power-loss", "network-partition", "schedd-hang"])
def test_trials_lie_on_both_sides_of_each_bound(scenario):
    zones = [replay(trial).predicted for trial in RESULTS if trial.scenario == scenario]
    assert min(zones.count(zone) for zone in ("safe", "luck", "lost")) >= 3

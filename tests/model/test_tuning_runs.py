"""The curves against stored runs of real daemons. docs/tuning.md reports the same runs, misses included."""

import pytest
from support import ROOT

from lab.tuning import read_runs
from lab.tuning_replay import Compared, errors, pooled


def replayed(name):
    return [Compared(run) for run in read_runs(ROOT / f"lab/results/tuning/{name}.jsonl")]


@pytest.mark.parametrize(
    ("name", "measure", "close"),
    [("drawn", "idle", 19), ("staged", "staged", 18), ("staged-quiet", "staged", 20), ("busy", "idle", 10)],
)
def test_the_predictions_are_no_further_from_real_daemons_than_documented(name, measure, close):
    found = [abs(error) for error in errors(replayed(name), measure)]
    assert sum(error <= 5 for error in found) >= close and max(found) <= 7


def test_weighting_by_length_predicts_the_drains_of_busy_hosts():
    running, predicted, killed = pooled(replayed("busy"))
    assert predicted / running == pytest.approx(killed / running, abs=0.08)

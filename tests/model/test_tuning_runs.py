"""The curves against stored runs of real daemons. docs/tuning.md reports the same runs, misses included."""

import pytest
from support import ROOT

from lab.tuning import read_runs
from lab.tuning_replay import compare, errors, pooled


@pytest.fixture(scope="module")
def rows():
    return [compare(run) for run in read_runs(ROOT / "lab/results/tuning/drawn.jsonl")]


@pytest.mark.parametrize(("measure", "close", "largest"), [("idle", 19, 7), ("staged", 11, 17)])
def test_the_predictions_are_no_further_from_real_daemons_than_documented(rows, measure, close, largest):
    found = [abs(error) for error in errors(rows, measure)]
    assert sum(error <= 5 for error in found) >= close and max(found) <= largest


def test_weighting_by_length_predicts_the_drains_of_busy_hosts(rows):
    running, predicted, killed = pooled(rows)
    assert predicted / running == pytest.approx(killed / running, abs=0.08)

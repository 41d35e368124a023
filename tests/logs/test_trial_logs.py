"""The logs of real HTCondor 23.9.6 daemons in the lab, less their backtraces and claim ids."""

from pathlib import Path

import pytest

from condor_lint.logs.diagnosis import diagnose
from scripts import score_diagnoses

TRIALS = Path(__file__).with_name("trials")
FIRST = {
    "network-partition-900-ba5f84": "undetected-disconnect",
    "network-partition-900-ba5f84/ShadowLog.gz": "undetected-disconnect",
    "network-partition-900-ba5f84/job.log.gz": "undetected-disconnect",
    "network-partition-720-75a249": "job-lease-expired",
    "network-partition-720-75a249/job.log.gz": "job-lease-expired",
    "network-partition-30-7bf255": "no-lease",
    "network-partition-125-c9cb13": "claim-lease-expired",
    "schedd-hang-250-2e9cff": "schedd-unresponsive",
    "schedd-hang-250-2e9cff/MasterLog.gz": "schedd-unresponsive",
    "submit-restart-190-d0d552": "job-lease-expired",
    "submit-restart-190-d0d552/StartLog.gz": "job-lease-expired",
    "submit-restart-5-e1ef5f": "zero-lease",
    "graceful-off-130-321f26": "retirement-cut-short",
}


@pytest.mark.parametrize("path", FIRST)
def test_lost_job_is_explained(path):
    assert score_diagnoses.first_diagnosis(TRIALS / path) == FIRST[path]


@pytest.mark.parametrize("trial", ["network-partition-100-e1c437", "submit-restart-70-8b6dd8", "preempt-130-1e1e50"])
def test_reconnect_or_ordinary_eviction_is_quiet_in_every_log(trial):
    logs = sorted((TRIALS / trial).glob("*.gz"))
    assert len(logs) >= 5
    assert [diagnose([str(log)]).diagnoses for log in logs] == [()] * len(logs)


def test_hang_that_the_job_outlived_is_only_noticed():
    reading = diagnose([str(TRIALS / "schedd-hang-400-02b46f")])
    assert (reading.diagnoses, reading.reconnects, reading.versions) == ((), 1, ("23.9.6",))
    assert [seen.mode.name for seen in reading.noticed] == ["schedd-unresponsive"]


def test_score_agrees_with_every_result():
    assert score_diagnoses.main(TRIALS) == 0

"""Short trials on real daemons. They need root, namespaces and an installed lab named by CONDOR_LINT_LAB."""

import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest

from lab.installation import VERSIONS
from lab.replay import replay
from lab.runner import Failure, run_trials
from lab.trial import RESTART_ONCE_RECONNECTED, RESULT_DELIVERED, Trial

PROJECT = Path(__file__).parents[2]
QUICK_SUBMIT = ("JOB_DEFAULT_LEASE_DURATION = 300", "RECONNECT_BACKOFF_CEILING = 8", "TCP_KEEPALIVE_INTERVAL = 10")
QUICK_EXECUTE = ("STARTER_UPDATE_INTERVAL = 10", "STARTER_UPLOAD_TIMEOUT = 10", "TCP_KEEPALIVE_INTERVAL = 10")
CCB = ("CCB_ADDRESS = $(COLLECTOR_HOST)", "PRIVATE_NETWORK_NAME = cloud")


def quick(name, scenario, seconds, submit=(), execute=(), **conditions):
    return Trial(scenario, seconds, 5, QUICK_SUBMIT + submit, QUICK_EXECUTE + execute, name=name, **conditions)


# Each with the model's prediction, and whether the result arrives.
TRIALS = {
    quick("restart", "submit-restart", 15, execute=CCB, tokens=True, jobs=3, job_ends=40): ("safe", True),
    quick("lease over", "submit-power-loss", 45, submit=("JOB_DEFAULT_LEASE_DURATION = 30",)): ("lost", False),
    quick("result lost", "network-partition", 30, job_ends=60): ("luck", False),
    quick("result saved", "network-partition", 30, action=RESTART_ONCE_RECONNECTED): ("safe", True),
}


def test_results_arrive_where_the_model_says_on_both_versions(installation):
    trials = [replace(trial, versions=f"{version},{version}") for trial in TRIALS for version in VERSIONS]
    results = list(run_trials(installation, trials))
    assert [result for result in results if isinstance(result, Failure)] == []
    assert {(result.survival, result.started) for result in results} == {(RESULT_DELIVERED, None)}
    assert {(result.name, result.version): (replay(result).predicted, result.survived) for result in results} == {
        (trial.name, installation.condor_version(version)): expected
        for trial, expected in TRIALS.items()
        for version in VERSIONS
    }


def descendants(pid):
    children = subprocess.run(["pgrep", "--parent", str(pid)], capture_output=True, text=True).stdout.split()
    return [found for child in children for found in (child, *descendants(child))]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_process_and_no_scratch_folder(installation, tmp_path, number):
    (tmp_path / "root").symlink_to(installation.root)
    (tmp_path / "trials.jsonl").write_text(Trial("submit-restart", 600).line())
    arguments = ["run", tmp_path / "trials.jsonl", "--results", tmp_path / "results.jsonl", "--folder", tmp_path]
    with subprocess.Popen([sys.executable, "-m", "lab", *arguments], cwd=PROJECT) as lab:
        while lab.poll() is None and not list(tmp_path.glob("scratch/*/submit/log/SchedLog")):
            time.sleep(0.2)
        processes = descendants(lab.pid)
        lab.send_signal(number)
    assert lab.returncode == 1
    assert len(processes) > 10
    assert [pid for pid in processes if Path("/proc", pid).exists()] == []
    assert list((tmp_path / "scratch").iterdir()) == []
    assert (tmp_path / "results.jsonl").read_text() == ""

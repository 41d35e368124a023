"""Short trials on real daemons. They need root, namespaces and an installed lab named by CONDOR_LINT_LAB."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from lab.replay import replay
from lab.runner import Failure, run_trials
from lab.trial import Trial

QUICK_UPDATES = ("STARTER_UPDATE_INTERVAL = 10",)
TRIALS = {
    Trial("submit-restart", 15, submit=("JOB_DEFAULT_LEASE_DURATION = 180",), execute=QUICK_UPDATES): "safe",
    Trial("submit-power-loss", 45, submit=("JOB_DEFAULT_LEASE_DURATION = 30",), execute=QUICK_UPDATES): "lost",
    Trial("network-partition", 20, submit=("JOB_DEFAULT_LEASE_DURATION =",), execute=QUICK_UPDATES): "safe",
}


def test_real_daemons_do_what_the_model_predicts(installation):
    results = list(run_trials(installation, list(TRIALS)))
    assert [result for result in results if isinstance(result, Failure)] == []
    assert {result.id: (replay(result).predicted, result.survived) for result in results} == {
        trial.id: (zone, zone == "safe") for trial, zone in TRIALS.items()
    }


def descendants(pid):
    children = subprocess.run(["pgrep", "--parent", str(pid)], capture_output=True, text=True).stdout.split()
    return [found for child in children for found in (child, *descendants(child))]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_process_and_no_scratch_folder(installation, tmp_path, number):
    (tmp_path / "root").symlink_to(installation.root)
    (tmp_path / "trials.jsonl").write_text(Trial("submit-restart", 600).line())
    arguments = ["run", tmp_path / "trials.jsonl", "--results", tmp_path / "results.jsonl", "--folder", tmp_path]
    with subprocess.Popen([sys.executable, "-m", "lab", *arguments], cwd=Path(__file__).parents[2]) as lab:
        while lab.poll() is None and not list(tmp_path.glob("scratch/*/submit/log/SchedLog")):
            time.sleep(0.2)
        processes = descendants(lab.pid)
        lab.send_signal(number)
    assert lab.returncode == 1
    assert len(processes) > 10
    assert [pid for pid in processes if Path("/proc", pid).exists()] == []
    assert list((tmp_path / "scratch").iterdir()) == []
    assert (tmp_path / "results.jsonl").read_text() == ""

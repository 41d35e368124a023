from pathlib import Path

import pytest

from lab.__main__ import main
from lab.replay import timers
from lab.trial import Trial, read_trials

PROJECT = Path(__file__).parents[2]


@pytest.fixture
def lab(tmp_path, capsys):
    def run(command, content):
        path = tmp_path / "trials.jsonl"
        path.write_text(content)
        status = main([command, str(path)])
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return run


@pytest.mark.parametrize(
    ("seconds", "survived", "status"),
    [(60, True, 0), (60, False, 1), (2000, True, 0), (2000, False, 0), (3000, False, 0), (3000, True, 1)],
)
def test_replay_fails_only_on_a_result_against_a_bound(lab, seconds, survived, status):
    assert lab("replay", Trial("submit-restart", seconds, survived=survived).line())[0] == status


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no outage trial"),
        ("{", "trials.jsonl:1:"),
        ("[]", "a JSON object"),
        ('{"scenario": "flood", "seconds": 1}', "scenario must be"),
        ('{"scenario": "schedd-hang"}', "whole numbers"),
        ('{"scenario": "schedd-hang", "seconds": 1, "lease": 5}', "unknown keys: lease"),
        ('{"scenario": "schedd-hang", "seconds": 1, "submit": "A = 1"}', "list of strings"),
        ('{"scenario": "schedd-hang", "seconds": 1, "sysctl": ["vm.swappiness=1"]}', "real machine"),
        ('{"scenario": "schedd-hang", "seconds": 1, "versions": "25.14"}', "the execute host's"),
        ('{"scenario": "schedd-hang", "seconds": 1, "action": "reboot"}', "action must be"),
        ('{"scenario": "schedd-hang", "seconds": 1}', "has no result"),
        ('{"scenario": "schedd-hang", "seconds": 1, "survived": true, "submit": ["ALIVE_INTERVAL = 5*6"]}', "plain"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(lab, content, cause):
    status, printed = lab("replay", content)
    assert (status, cause in printed) == (2, True)


def test_the_table_sets_the_bounds_beside_the_result(lab):
    trial = Trial("submit-restart", 700, submit=("JOB_DEFAULT_LEASE_DURATION = 600",), survived=False)
    row = "| submit-restart | 23.9.6 | submit: `JOB_DEFAULT_LEASE_DURATION = 600` | 10 | 700 | 85 | 600 | lost | lost |"
    assert lab("table", trial.line())[1].splitlines()[2] == row


def test_a_trials_settings_reach_the_right_end_of_the_model():
    submit, execute, _ = timers(
        Trial(
            "network-partition",
            1,
            submit=("TCP_KEEPALIVE_INTERVAL = 20", "JOB_DEFAULT_LEASE_DURATION = 60"),
            job=("job_lease_duration = 400",),
            sysctl=("net.ipv4.tcp_retries2=5",),
        )
    )
    assert (submit.keepalive_interval, submit.job_lease) == (20, 400)
    assert (execute.keepalive_interval, execute.tcp_retries2) == (360, 5)


def test_every_stored_result_comes_from_a_listed_trial():
    listed = {trial.id for path in PROJECT.glob("lab/trials/*.jsonl") for trial in read_trials(path)}
    stored = [(trial.id, trial.survival) for path in PROJECT.glob("lab/results/*.jsonl") for trial in read_trials(path)]
    assert stored and len(stored) == len(set(stored))
    assert {name for name, _ in stored} <= listed

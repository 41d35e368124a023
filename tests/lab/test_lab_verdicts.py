"""How the lab reads an event log, and how it draws trials. Neither needs daemons."""

import pytest

from lab.drawing import draw_trials
from lab.events import first_runs
from lab.replay import Replay, bounds_of
from lab.trial import KEPT_RUNNING, OUTAGES, RESULT_DELIVERED, read_trials

TEXTS = {"005": "Job terminated.\n\t(1) Normal termination (return value 0)"}


def event(number, job=0, text=None):
    return f"{number} (001.{job:03}.000) 2025-01-01 00:00:00 {text or TEXTS.get(number, 'Something')}\n...\n"


@pytest.mark.parametrize(
    ("numbers", "fates"),
    [
        ("000 001 022 023", {}),
        ("000 001 022 023 005", {0: True}),
        ("000 001 022 023 004 001 005", {0: False}),
        ("000 001 022 024 001 005", {0: False}),
        ("000 001 001 005", {0: False}),
    ],
)
def test_only_the_end_of_the_first_run_counts(numbers, fates):
    assert first_runs("".join(map(event, numbers.split()))).fates == fates


def test_each_job_has_its_own_fate_and_a_killed_job_has_no_result():
    killed = event("005", 1, "Job terminated.\n\t(0) Abnormal termination (signal 9)")
    assert first_runs(event("001", 0) + event("001", 1) + event("005", 0) + killed).fates == {0: True, 1: False}


@pytest.mark.parametrize(("ends", "survival"), [("", KEPT_RUNNING), (', "job_ends": 40', RESULT_DELIVERED)])
def test_a_result_that_names_no_kind_of_survival_showed_delivery_only_if_its_job_ended(tmp_path, ends, survival):
    path = tmp_path / "results.jsonl"
    path.write_text(f'{{"scenario": "schedd-hang", "seconds": 1, "survived": true{ends}}}')
    assert read_trials(path)[0].survival == survival


def test_a_seed_fixes_the_trials_and_they_can_be_read_back(tmp_path):
    path = tmp_path / "trials.jsonl"
    path.write_text("".join(trial.line() for trial in draw_trials(1, 20)))
    assert read_trials(path) == draw_trials(1, 20) != draw_trials(2, 20)


def test_drawn_trials_cover_every_condition_and_most_can_contradict_the_model():
    trials = draw_trials(1, 160)
    assert {trial.scenario for trial in trials} == set(OUTAGES)
    assert len({trial.versions for trial in trials}) == 3
    for condition in ("head_node", "tokens", "universe", "jobs", "action", "central"):
        assert {bool(getattr(trial, condition)) for trial in trials} == {True, False}, condition
    assert sum(Replay(trial, bounds_of(trial)).predicted in ("safe", "lost") for trial in trials) > 120

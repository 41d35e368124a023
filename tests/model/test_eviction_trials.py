"""Evictions that were inflicted on real daemons, replayed against the model."""

import json

import pytest
from support import ROOT, pool_of

from condor_lint.model.eviction.grace import Trigger
from condor_lint.model.eviction.readings import undisturbed
from condor_lint.pool import Role

TRIGGERS = {
    "preempt": Trigger.PREEMPT,
    "graceful-drain": Trigger.GRACEFUL_DRAIN,
    "graceful-off": Trigger.GRACEFUL_OFF,
    "peaceful-off": Trigger.PEACEFUL_OFF,
    "sigquit": Trigger.SERVICE_STOP,
}  # quick and fast drains are not modelled
ROWS = [json.loads(line) for line in (ROOT / "lab/results/evictions.jsonl").read_text().splitlines()]
EARLY, LATE = 3, 8  # the lab sees a job start late, and the startd looks at its policy every 5 s


@pytest.mark.parametrize("trial", [row for row in ROWS if row["scenario"] in TRIGGERS], ids=lambda row: row["id"])
def test_model_predicts_the_first_signal_and_the_kill(tmp_path, trial):
    lines = [*trial["execute"], *(["PREEMPT = true"] if trial["scenario"] == "preempt" else [])]
    (host,) = pool_of(tmp_path, version=trial["versions"].split(",")[-1], execute="\n".join(lines)).of(Role.EXECUTE)
    job = {name: int(value) for name, value in (line.split(" = ") for line in trial["job"])}
    evictions = undisturbed(
        host, job_retirement=job.get("max_job_retirement_time"), job_vacate=job.get("job_max_vacate_time")
    )
    (eviction,) = [each for each in evictions if each.trigger is TRIGGERS[trial["scenario"]]]
    watched_until = trial["job_age"] + trial["seconds"]
    predicted = eviction.worst.timeline(trial["job_age"]) if eviction.enabled else (float("inf"),) * 2
    for expected, seen in zip(predicted, (trial.get("undisturbed_seconds"), trial.get("killed_seconds"))):
        if seen is None:
            assert expected > watched_until
        else:
            assert expected - EARLY <= seen <= expected + LATE

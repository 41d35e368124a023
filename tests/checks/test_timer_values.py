"""The outage model's knobs at 0 and below."""

from dataclasses import replace

import pytest
from support import check, found, run, write

from condor_lint.catalog import Version
from condor_lint.model.outage.claim import stamp_age
from condor_lint.model.outage.hang import restart_backoff
from condor_lint.model.outage.knobs import OUTAGE_KNOBS
from condor_lint.model.outage.timers import ExecuteTimers, SubmitTimers

RUN = Version(23, 9, 6)
ZERO_CLAIM = [("submit", "ALIVE_INTERVAL"), ("execute", "MAX_CLAIM_ALIVES_MISSED")]
NO_PAUSE = ("RECONNECT_BACKOFF_CEILING", "RECONNECT_BACKOFF_FACTOR")


def ask(command, folder, *arguments, **roles):
    return run(command, "--pool", write(folder, **roles), "--format", "json", *arguments).json


@pytest.mark.parametrize(("role", "knob"), ZERO_CLAIM)
def test_no_job_starts_under_a_claim_lease_of_zero(tmp_path, role, knob):
    assert ask("advise", tmp_path, f"{knob}=0")["verdict"] == "harms"
    assert [each["rule"] for each in check(tmp_path, **{role: f"{knob} = 0"})["findings"]] == ["zero-claim-lease"]
    assert {(each["safe_seconds"], *each["limited_by"]) for each in ask("outages", tmp_path)["outages"]} == {(0, knob)}
    assert "before its job starts" in run("outages", "--pool", tmp_path).out


@pytest.mark.parametrize(("role", "knob"), ZERO_CLAIM)
def test_the_way_to_survive_starts_with_a_claim_lease(tmp_path, role, knob):
    answer = ask("advise", tmp_path, "--survive", "10m", **{role: f"{knob} = 0"})
    assert [each["knob"] for each in answer["changes"]] == [knob]


@pytest.mark.parametrize("version", ["8.8", "25.7"])
@pytest.mark.parametrize("value", [0, -20])
@pytest.mark.parametrize("knob", sorted({name for knob in OUTAGE_KNOBS for name in knob.names}))
def test_zero_and_below_help_only_by_ending_a_pause_or_a_timeout(tmp_path, knob, value, version):
    answer = ask("advise", tmp_path, "--condor-version", version, f"{knob}={value}")
    never_gives_up = knob == "STARTER_UPLOAD_TIMEOUT" and version == "25.7"  # where a disconnect loses the result
    assert (answer["verdict"] in ("helps", "trade-off")) == ((knob in NO_PAUSE and value == 0) or never_gives_up)


@pytest.mark.parametrize(
    ("role", "line", "rule"),
    [
        ("submit", "ALIVE_INTERVAL = -1", "negative-timer"),
        ("submit", "RECONNECT_BACKOFF_CEILING = -1", "negative-timer"),
        ("submit", "MASTER_BACKOFF_CEILING = -1", "negative-timer"),
        ("execute", "MAX_CLAIM_ALIVES_MISSED = -1", "negative-timer"),
        ("submit", "NOT_RESPONDING_TIMEOUT = 0", "out-of-range"),
        ("submit", "SCHEDD_NOT_RESPONDING_TIMEOUT = 0", "out-of-range"),
        ("submit", "SHADOW_NOT_RESPONDING_TIMEOUT = 0", "out-of-range"),
        ("submit", "MASTER_SCHEDD_BACKOFF_CONSTANT = 0", "out-of-range"),
        ("execute", "STARTER_UPDATE_INTERVAL_MAX = 299", "out-of-range"),
    ],
)
def test_a_value_outside_the_model_is_reported_and_gives_no_figure(tmp_path, role, line, rule):
    assert [each["rule"] for each in found(check(tmp_path, version="25.7", **{role: line}))] == [rule]
    hangs = ask("outages", tmp_path, "--condor-version", "25.7")["outages"]
    assert {each["status"] for each in hangs if each["scenario"] == "schedd-hang"} == {"unknown"}


def test_the_longest_update_interval_is_not_held_against_an_unknown_one(tmp_path):
    assert not found(check(tmp_path, execute="STARTER_UPDATE_INTERVAL = $ENV(U)\nSTARTER_UPDATE_INTERVAL_MAX = 100"))


@pytest.mark.parametrize("interval", [0, -1])
def test_a_queue_update_that_never_comes_keeps_no_stamp_fresh(interval):
    submit, execute = SubmitTimers(RUN, starter_handles_alives=False), ExecuteTimers(RUN)
    never, rarely = (replace(submit, shadow_queue_update_interval=each) for each in (interval, 10**6))
    assert stamp_age(never, execute).seconds == stamp_age(rarely, execute).seconds


def test_a_negative_backoff_becomes_the_ceiling(tmp_path):
    assert [restart_backoff(SubmitTimers(RUN, master_backoff_constant=each)) for each in (0, -1, -2)] == [1, 0, 3600]
    assert ask("advise", tmp_path, "MASTER_BACKOFF_CONSTANT=-20")["verdict"] == "harms"

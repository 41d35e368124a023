from dataclasses import replace
from itertools import islice

import pytest

from condor_lint.catalog import Version
from condor_lint.model.bounds import Step
from condor_lint.model.outage.claim import claim_lease, claim_needs_schedd, effective_alive_interval
from condor_lint.model.outage.detection import detection_seconds, retransmission_limit
from condor_lint.model.outage.hang import KillWindow, hang_kill_window, survives_hang_kill
from condor_lint.model.outage.prediction import Scenario, predict
from condor_lint.model.outage.reconnect import reconnect_delays
from condor_lint.model.outage.timers import ExecuteTimers, SubmitTimers

SUBMIT = SubmitTimers(Version(23, 9, 6), file_transfer=False)
EXECUTE = ExecuteTimers(Version(23, 9, 6))
RESTART, POWER_LOSS, PARTITION, HANG, CENTRAL = Scenario


def span(scenario, execute=EXECUTE, **submit):
    bounds = predict(scenario, replace(SUBMIT, **submit), execute)
    return bounds.safe_seconds, bounds.lost_seconds


@pytest.mark.parametrize("scenario", [RESTART, POWER_LOSS, PARTITION])
def test_stock_bounds_are_tight(scenario):
    safe, lost = span(scenario)
    assert 1700 <= safe < lost <= 2500


def test_the_steps_show_the_sum_with_the_sites_numbers():
    bounds = predict(RESTART, replace(SUBMIT, job_lease=1200), replace(EXECUTE, starter_update_interval=60))
    assert Step("age of the lease stamp in the queue", "60 + 300", 360) in bounds.steps
    assert Step("safe: the new schedd finds the lease valid", "1200 - 360 - 15", 825) in bounds.steps
    assert bounds.limited_by == ("JOB_DEFAULT_LEASE_DURATION", "STARTER_UPDATE_INTERVAL", "ALIVE_INTERVAL")
    assert bounds.mode == "job-lease-expired"


def test_a_central_outage_touches_no_job_even_without_a_lease():
    assert span(CENTRAL) == span(CENTRAL, job_lease=None) == (None, None)


def test_a_lease_within_the_update_interval_guarantees_no_restart():
    assert span(RESTART, job_lease=240) == (0, 240)


@pytest.mark.parametrize("lease", [None, -1])
def test_without_a_lease_only_an_unnoticed_partition_is_survived(lease):
    assert span(RESTART, job_lease=lease) == span(POWER_LOSS, job_lease=lease) == (0, 1)
    assert span(PARTITION, job_lease=lease) == (175, 605)


@pytest.mark.parametrize("scenario", Scenario)
def test_a_stored_zero_lease_loses_the_job_on_every_version(scenario):
    assert predict(scenario, replace(SUBMIT, job_lease=0), EXECUTE).mode == "zero-lease"
    old = Version(8, 8, 17)
    assert span(scenario, version=old, job_lease=0) == span(scenario, job_lease=0)


def test_a_parallel_job_gains_nothing_from_its_lease_in_a_partition():
    assert span(PARTITION, parallel=True)[0] == span(PARTITION, job_lease=None)[0]


def test_a_blocked_starter_makes_a_power_loss_worse_than_a_crash():
    assert span(POWER_LOSS, job_lease=900)[0] < span(RESTART, job_lease=900)[0] - 120


@pytest.mark.parametrize(
    ("submit", "seconds"),
    [
        ({}, 735),
        ({"keepalive_interval": 20, "tcp_keepalive_intvl": 10}, 70),
        ({"keepalive_interval": 0}, 7875),
        ({"keepalive_interval": -1}, 9000),
        ({"keepalive_interval": -1, "version": Version(9, 0, 19)}, None),
        ({"version": Version(8, 0, 4)}, 7875),
        ({"version": Version(25, 8, 2)}, 435),
    ],
)
def test_detection_follows_keepalive_kernel_watchdog_and_version(submit, seconds):
    assert detection_seconds(replace(SUBMIT, **submit), EXECUTE) == seconds


def test_the_kernels_retransmission_limit_is_the_documented_one():
    assert retransmission_limit(EXECUTE).seconds == pytest.approx(924.6)


def test_few_retransmissions_shorten_an_unnoticed_partition():
    assert span(PARTITION, replace(EXECUTE, tcp_retries2=5), job_lease=None)[0] < 10


def test_a_long_lease_is_useless_when_the_first_probe_comes_after_it():
    old = Version(8, 0, 4)
    bounds = predict(PARTITION, SubmitTimers(old, job_lease=7200), ExecuteTimers(old))
    assert bounds.mode == "undetected-disconnect"
    assert bounds.safe_seconds < 300
    assert (
        predict(PARTITION, SubmitTimers(old, job_lease=7200, tcp_keepalive_time=600), ExecuteTimers(old)).safe_seconds
        > 1800
    )


def test_a_lease_between_first_probe_and_detection_still_helps():
    execute = replace(EXECUTE, starter_update_interval=20, starter_upload_timeout=20)
    without = span(PARTITION, execute, job_lease=None, keepalive_interval=60)[0]
    assert without < 10 < 100 < span(PARTITION, execute, job_lease=300, keepalive_interval=60)[0]


def test_the_starters_version_decides_where_its_lease_starts():
    assert span(PARTITION, ExecuteTimers(Version(9, 0, 19)))[1] > 3000 > span(PARTITION)[1]


@pytest.mark.parametrize("factor", [2.0, 1.1, 5.0])
def test_reconnect_delays_double_whatever_the_factor(factor):
    delays = reconnect_delays(replace(SUBMIT, reconnect_backoff_factor=factor))
    assert list(islice(delays, 8)) == [8, 16, 32, 64, 128, 256, 300, 300]


@pytest.mark.parametrize(("lease", "interval"), [(2400, 300), (600, 200), (20, 10), (None, 300)])
def test_a_short_lease_lowers_the_alive_interval(lease, interval):
    assert effective_alive_interval(replace(SUBMIT, job_lease=lease)) == interval


def test_the_job_lease_replaces_the_claim_lease():
    execute = replace(EXECUTE, max_claim_alives_missed=20)
    assert claim_lease(SUBMIT, execute) == 2400
    assert claim_lease(replace(SUBMIT, job_lease=None), execute) == 6000


@pytest.mark.parametrize("knob", ["startd_sends_alives", "starter_handles_alives"])
def test_an_alive_knob_exposes_the_claim_until_it_is_ignored(knob):
    submit = replace(SUBMIT, **{knob: False})
    bounds = predict(HANG, submit, EXECUTE)
    assert (bounds.mode, knob.upper() in bounds.limited_by) == ("claim-lease-expired", True)
    assert not claim_needs_schedd(replace(submit, version=Version(25, 4, 0)), EXECUTE)


def test_more_than_eighteen_missed_alives_guarantee_nothing_on_the_old_protocol():
    execute = replace(EXECUTE, max_claim_alives_missed=20)
    assert span(HANG, execute, job_lease=None, starter_handles_alives=False)[0] == 0


def test_at_stock_the_masters_kill_outlasts_the_lease():
    assert hang_kill_window(SUBMIT) == KillWindow(2310, 3845)
    assert span(HANG) == (2310, 3845)
    assert predict(HANG, SUBMIT, EXECUTE).mode == "schedd-unresponsive"


def test_an_earlier_kill_makes_any_hang_safe():
    assert span(HANG, schedd_not_responding_timeout=1200) == (None, None)


def test_a_lease_that_outlasts_the_kill_leaves_the_waking_schedd_as_the_limit():
    submit = replace(SUBMIT, job_lease=4500)
    bounds = predict(HANG, submit, EXECUTE)
    assert survives_hang_kill(submit, EXECUTE) and not survives_hang_kill(SUBMIT, EXECUTE)
    assert (bounds.safe_seconds, bounds.lost_seconds, bounds.mode) == (2310, None, "shadow-lost")

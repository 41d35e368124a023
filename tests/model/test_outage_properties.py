from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from condor_lint.catalog import Version
from condor_lint.model.outage.prediction import Scenario, predict
from condor_lint.model.outage.timers import ExecuteTimers, SubmitTimers

versions = st.sampled_from(
    [Version(*parts) for parts in [(8, 0, 4), (8, 2, 10), (8, 8, 17), (9, 9, 0), (23, 9, 6), (25, 0, 13), (25, 13, 2)]]
)
leases = st.integers(1, 1000) | st.integers(1, 20_000)


def stock_or(stock, low, high):
    return st.just(stock) | st.integers(low, high)


shared_fields = {
    "version": versions,
    "keepalive_interval": stock_or(360, -1, 3000),
    "timeout_multiplier": stock_or(0, 0, 10),
    "behind_ccb": st.booleans(),
    "tcp_keepalive_time": stock_or(7200, 1, 7200),
    "tcp_keepalive_intvl": stock_or(75, 1, 200),
}
submits = st.builds(
    SubmitTimers,
    job_lease=st.sampled_from([None, 0, -1]) | leases,
    parallel=st.booleans(),
    alive_interval=stock_or(300, 1, 3000),
    startd_sends_alives=st.booleans(),
    starter_handles_alives=st.booleans(),
    reconnect_backoff_ceiling=stock_or(300, 0, 3000),
    reconnect_backoff_factor=st.sampled_from([2.0, 0.0]),
    shadow_queue_update_interval=stock_or(900, 1, 3000),
    schedd_not_responding_timeout=stock_or(3600, 1, 10_000),
    shadow_not_responding_timeout=stock_or(3600, 1, 10_000),
    not_responding_want_core=st.booleans(),
    file_transfer=st.booleans(),
    running_jobs=stock_or(50, 1, 5000),
    job_start_delay=stock_or(0, 0, 10),
    head_node=st.booleans(),
    master_backoff_constant=stock_or(9, 1, 1000),
    **shared_fields,
)
executes = st.builds(
    ExecuteTimers,
    starter_update_interval=stock_or(300, 1, 3000),
    starter_update_interval_max=st.none() | st.integers(1, 3000),
    starter_update_timeslice=st.sampled_from([0.1, 0.0, 1.0]),
    starter_upload_timeout=stock_or(300, 0, 3000),
    max_claim_alives_missed=stock_or(6, 1, 50),
    tcp_retries2=stock_or(15, 0, 20),
    **shared_fields,
)
thorough = settings(max_examples=300, deadline=None, derandomize=True)


def safe(scenario, submit, execute):
    seconds = predict(scenario, submit, execute).best.safe_seconds
    return float("inf") if seconds is None else seconds


@thorough
@given(submits, executes, leases, st.just(1) | leases)
def test_a_longer_lease_never_lowers_the_safe_bound(submit, execute, lease, more):
    shorter, longer = replace(submit, job_lease=lease), replace(submit, job_lease=lease + more)
    for scenario in Scenario:
        assert safe(scenario, shorter, execute) <= safe(scenario, longer, execute)


@thorough
@given(submits, executes)
def test_safe_lies_below_lost_and_a_limit_is_explained(submit, execute):
    for scenario in Scenario:
        bounds = predict(scenario, submit, execute)
        if bounds.lost_seconds is not None:
            assert (
                0 <= bounds.ending_safe_seconds <= bounds.safe_seconds <= bounds.best.safe_seconds < bounds.lost_seconds
            )
        if bounds.safe_seconds is not None:
            assert bounds.mode
            assert (
                bounds.best.limited_by or submit.parallel or submit.file_transfer
            )  # the kernel alone may be the limit
            assert bounds.safe_seconds in [step.seconds for step in bounds.steps]


@thorough
@given(submits, executes)
def test_a_power_loss_is_never_safer_than_a_restart(submit, execute):
    assert safe(Scenario.SUBMIT_POWER_LOSS, submit, execute) <= safe(Scenario.SUBMIT_RESTART, submit, execute)


@thorough
@given(submits, executes, leases, st.integers(1, 100))
def test_missed_alives_do_not_matter_to_a_job_with_a_lease(submit, execute, lease, missed):
    submit = replace(submit, job_lease=lease)
    changed = replace(execute, max_claim_alives_missed=missed)
    for scenario in Scenario:
        assert predict(scenario, submit, changed) == predict(scenario, submit, execute)

from dataclasses import fields

import pytest
from lease_support import host_with

from condor_lint.model import ads
from condor_lint.model.job.lease import Job
from condor_lint.model.outage.claim import zero_claim_factors
from condor_lint.model.outage.knobs import OUTAGE_KNOBS
from condor_lint.model.outage.prediction import Scenario, predict
from condor_lint.model.outage.readings import execute_side, submit_side
from condor_lint.model.outage.timers import ExecuteTimers, SubmitTimers
from condor_lint.pool import Role, Unknown


@pytest.mark.parametrize("version", ["7.6.6", "8.0.4", "8.2", "8.8", "10.0", "23.9.6", "25.0", "25.7.2"])
def test_a_stock_host_has_the_default_timers(version):
    host = host_with(version=version)
    lease = 1200 if host.version < (8, 3, 7) else 2400
    assert submit_side(host).timers == (SubmitTimers(host.version, job_lease=lease),)
    heartbeat = 1200 if host.version < (8, 2, 0) else 300
    assert execute_side(host).timers == (ExecuteTimers(host.version, ccb_heartbeat_interval=heartbeat),)


@pytest.mark.parametrize(("role", "timers"), [(Role.SUBMIT, SubmitTimers), (Role.EXECUTE, ExecuteTimers)])
def test_every_timer_is_read_from_somewhere(role, timers):
    of_the_job = {"parallel", "file_transfer", "running_jobs"}
    of_the_host = {"version", "shadows_per_second", "head_node", "behind_ccb", "network_name"}
    wanted = {field.name for field in fields(timers) if not field.name.startswith("tcp_")} - of_the_job - of_the_host
    assert {knob.field for knob in OUTAGE_KNOBS if knob.role is role} == wanted


def test_each_knob_is_read_as_its_own_daemon_sees_it():
    (timers,) = submit_side(
        host_with("""
            SCHEDD.TCP_KEEPALIVE_INTERVAL = 1
            SHADOW.TCP_KEEPALIVE_INTERVAL = 60
            SHADOW.ALIVE_INTERVAL = 1
            NOT_RESPONDING_TIMEOUT = 5000
            SCHEDD_NOT_RESPONDING_TIMEOUT = 900
            STARTD_SENDS_ALIVES = FALSE
        """)
    ).timers
    assert (timers.keepalive_interval, timers.alive_interval, timers.startd_sends_alives) == (60, 300, False)
    assert (timers.schedd_not_responding_timeout, timers.shadow_not_responding_timeout) == (900, 5000)


@pytest.mark.parametrize(("shared_port", "interval"), [("true", 360), ("false", 60)])
def test_the_daemon_that_accepts_the_connection_sets_its_keepalive(shared_port, interval):
    host = host_with(f"USE_SHARED_PORT = {shared_port}\nSTARTD.TCP_KEEPALIVE_INTERVAL = 60")
    assert execute_side(host).timers[0].keepalive_interval == interval


def test_a_knob_that_the_version_lacks_is_not_read():
    side = submit_side(host_with("TCP_KEEPALIVE_INTERVAL = nonsense", "8.0.4"))
    assert "TCP_KEEPALIVE_INTERVAL" not in side.settings


def test_kernel_settings_are_read():
    host = host_with(sysctl=[("net.ipv4.tcp_retries2", "5"), ("net.ipv4.tcp_keepalive_intvl", "10")])
    assert execute_side(host).timers[0].tcp_retries2 == 5
    assert submit_side(host).timers[0].tcp_keepalive_intvl == 10


def test_each_possible_lease_has_its_timers():
    side = submit_side(host_with("JOB_DEFAULT_LEASE_DURATION = Long ? 7200 : 600"), Job(universe="parallel"))
    assert [(timers.job_lease, timers.parallel) for timers in side.timers] == [(600, True), (7200, True)]


def test_a_bad_value_spoils_only_the_scenarios_that_need_it():
    host = host_with("NOT_RESPONDING_TIMEOUT = 1h")
    assert submit_side(host, scenario=Scenario.SUBMIT_RESTART).timers[0].job_lease == 2400
    for scenario in (Scenario.SCHEDD_HANG, None):
        with pytest.raises(Unknown, match="NOT_RESPONDING_TIMEOUT"):
            submit_side(host, scenario=scenario)


@pytest.mark.parametrize("lease", [None, 600, 2400, 20000])
@pytest.mark.parametrize("version", ["8.2", "8.8", "25.0"])
def test_no_scenario_depends_on_a_knob_that_the_table_denies_it(version, lease):
    release = host_with(version=version).version
    for knob in OUTAGE_KNOBS:
        for value in (0, 1, 30, 9000):
            change = {knob.field: value}
            submit = SubmitTimers(release, **{"job_lease": lease, **(change if knob.role is Role.SUBMIT else {})})
            execute = ExecuteTimers(release, **(change if knob.role is Role.EXECUTE else {}))
            if zero_claim_factors(submit, execute):
                continue  # there is no running job for a scenario to be about
            for scenario in set(Scenario) - knob.scenarios - {Scenario.CENTRAL_OUTAGE}:
                before = predict(scenario, SubmitTimers(release, lease), ExecuteTimers(release))
                after = predict(scenario, submit, execute)
                assert (after.safe_seconds, after.lost_seconds) == (before.safe_seconds, before.lost_seconds), knob


def test_limiting_knobs_can_be_located():
    host = host_with("JobLeaseDuration = 600\nSUBMIT_ATTRS = JobLeaseDuration")
    submit, execute = submit_side(host), execute_side(host)
    assert submit.settings["JOB_DEFAULT_LEASE_DURATION"].name == "JOBLEASEDURATION"
    for scenario in Scenario:
        limits = predict(scenario, submit.timers[0], execute.timers[0]).limited_by
        assert set(limits) <= {*submit.settings, *execute.settings}


def test_an_ads_own_lifetime_counts_only_for_the_daemon_that_lists_it():
    central, host = host_with(), host_with("ClassAdLifetime = 3 * 60\nSTARTD_ATTRS = classadlifetime")
    startd, master = ads.ad_timers(central, host, ads.STARTD), ads.ad_timers(central, host, ads.MASTER)
    assert (startd.lifetime.value, startd.vanishes, startd.longest_stale) == (180, True, 1080)
    assert (master.lifetime.value, master.vanishes, master.spare_updates) == (900, False, 2)


def test_a_collector_that_never_sweeps_drops_no_ad():
    timers = ads.ad_timers(host_with("CLASSAD_LIFETIME = 0"), host_with(), ads.STARTD)
    assert (timers.vanishes, timers.longest_stale) == (False, None)

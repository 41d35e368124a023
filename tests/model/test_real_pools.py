"""Results that must arrive, many jobs, the connection broker and parallel jobs, as `outages` reports them."""

import pytest
from support import run, write

RESTART, POWER_LOSS, PARTITION = "submit-restart", "submit-power-loss", "network-partition"
HANG, CENTRAL = "schedd-hang", "central-outage"
CCB = "CCB_ADDRESS = $(COLLECTOR_HOST)\n"
LONG_LEASE = "JOB_DEFAULT_LEASE_DURATION = 7200\n"


def ask(command, folder, *options, version="25.13", jobs=None, **roles):
    write(folder, **roles)
    (folder / "condor-lint.toml").write_text(f"[goals]\nrunning_jobs = {jobs}\n" if jobs else "")
    return run(command, "--pool", folder, "--condor-version", version, "--format", "json", *options).json


def rows(folder, *options, **pool):
    return {row["scenario"]: row for row in ask("outages", folder, *options, **pool)["outages"]}


def best(row):
    return (row["attended"] or row)["safe_seconds"]


@pytest.mark.parametrize(("version", "unnoticed"), [("10.0.4", 175), ("23.9.6", 175), ("25.13", 55)])
def test_a_noticed_partition_loses_the_result_unless_the_schedd_is_restarted(tmp_path, version, unnoticed):
    row = rows(tmp_path, version=version)[PARTITION]
    assert (row["safe_seconds"], row["ending_safe_seconds"], best(row)) == (unnoticed, unnoticed, 1775)
    assert row["mode"] == "result-not-delivered"
    assert "condor_restart -daemon schedd" in row["attended"]["action"]


@pytest.mark.parametrize(("version", "options"), [("10.0.3", ()), ("10.4.3", ()), ("25.13", ("--no-file-transfer",))])
def test_nobody_has_to_act_before_the_fault_came_in_or_without_file_transfer(tmp_path, version, options):
    row = rows(tmp_path, *options, version=version)[PARTITION]
    assert (row["safe_seconds"], row["attended"]) == (1775, None)


def test_a_submit_file_says_whether_its_jobs_transfer_files(tmp_path):
    (tmp_path / "job.sub").write_text("executable = a\nshould_transfer_files = NO\nqueue\n")
    table = ask("outages", tmp_path, "--pool", tmp_path / "job.sub", submit="")["outages"]
    assert [row["safe_seconds"] for row in table if row["scenario"] == PARTITION] == [55, 1775]


def test_no_restart_is_offered_that_could_itself_lose_jobs(tmp_path):
    assert rows(tmp_path, submit="JOB_START_DELAY = 30")[PARTITION]["attended"] is None


def test_a_job_that_ends_during_a_hang_has_only_the_starters_patience(tmp_path):
    row = rows(tmp_path)[HANG]
    assert (row["ending_safe_seconds"], row["safe_seconds"]) == (295, 2310)


def test_the_throttle_comes_out_of_the_lease(tmp_path):
    throttle = "JOB_START_DELAY = 4\nJOB_START_COUNT = 2"
    assert rows(tmp_path, version="25.0", jobs=100, submit=throttle)[RESTART]["safe_seconds"] == 1785 - 200 - 5


@pytest.mark.parametrize(("version", "dropped"), [("25.3.1", False), ("25.4.0", True)])
def test_from_25_4_no_lease_helps_a_job_that_waits_for_its_shadow(tmp_path, version, dropped):
    row = rows(tmp_path, version=version, jobs=20, submit=LONG_LEASE + "JOB_START_DELAY = 2")[RESTART]
    assert (row["mode"] == "reconnect-dropped") == (row["safe_seconds"] < 1800) == dropped


def test_many_jobs_give_a_range_by_the_speed_of_the_host(tmp_path):
    row = rows(tmp_path, jobs=300)[RESTART]
    assert (row["status"], row["safe_seconds"], row["fast_host"]["safe_seconds"]) == ("range", 1160, 1785)


@pytest.mark.parametrize(("jobs", "said"), [(None, True), (50, False)])
def test_an_assumed_number_of_jobs_is_stated(tmp_path, jobs, said):
    assert any("running_jobs" in text for text in ask("outages", tmp_path, jobs=jobs)["assumptions"]) == said


def test_the_broker_forgets_a_host_before_a_long_lease_ends(tmp_path):
    row = rows(tmp_path, "--no-file-transfer", submit=LONG_LEASE, execute=CCB)[PARTITION]
    assert (row["mode"], row["limited_by"][0]) == ("ccb-registration-lost", "CCB_SWEEP_INTERVAL")
    assert row["safe_seconds"] < 1750


@pytest.mark.parametrize("scenario", [RESTART, POWER_LOSS])
def test_a_head_node_also_waits_for_hosts_to_register_again(tmp_path, scenario):
    apart = rows(tmp_path / "apart", submit="", central="", execute=CCB)[scenario]["safe_seconds"]
    head = rows(tmp_path / "head", submit="use ROLE : CentralManager", execute=CCB)[scenario]["safe_seconds"]
    assert head <= apart - 60


@pytest.mark.parametrize(
    ("version", "both", "safe", "ending"),
    [
        ("25.13", CCB, 0, 0),
        ("25.12", CCB, 0, 0),
        ("9.0", CCB, None, 0),
        ("25.13", CCB + "CCB_CLIENT_STREAMING = false", 0, 0),
        ("25.13", CCB + "PRIVATE_NETWORK_NAME = $(FULL_HOSTNAME)", 0, 0),
        ("25.13", CCB + "PRIVATE_NETWORK_NAME = site", None, None),
    ],
)
def test_a_central_outage_with_both_ends_behind_ccb(tmp_path, version, both, safe, ending):
    row = rows(tmp_path, version=version, submit=both, execute=both)[CENTRAL]
    assert (row["safe_seconds"], row["ending_safe_seconds"]) == (safe, ending)


@pytest.mark.parametrize(("version", "safe"), [("25.12", None), ("25.13", 1651)])
def test_only_a_relay_disconnects_a_job_that_transfers_no_files(tmp_path, version, safe):
    assert (
        rows(tmp_path, "--no-file-transfer", version=version, submit=CCB, execute=CCB)[CENTRAL]["safe_seconds"] == safe
    )


def test_a_head_node_is_not_behind_its_own_broker(tmp_path):
    assert rows(tmp_path, submit="use ROLE : CentralManager\n" + CCB, execute=CCB)[CENTRAL]["safe_seconds"] is None


def test_a_parallel_job_is_promised_no_restart_and_is_not_given_up_either(tmp_path):
    row = rows(tmp_path, "--universe", "parallel")[RESTART]
    assert (row["safe_seconds"], row["attended"], row["lost_seconds"]) == (0, None, 2400)


def test_versions_that_never_match_get_no_figure(tmp_path):
    row = rows(tmp_path, "--condor-version", "execute=25.13", version="23.9.6", submit="", execute="")[RESTART]
    assert row["status"] == "unknown" and "never start" in row["why"]


@pytest.mark.parametrize(
    ("central", "options", "starts"),
    [("", (), False), ("CCB_SERVER_STREAMING = false", (), True), ("", ("--no-file-transfer",), True)],
)
def test_a_starter_from_before_the_relay_cannot_fetch_files_through_it(tmp_path, central, options, starts):
    pool = {"version": "25.14.1", "submit": CCB, "execute": CCB, "central": central}
    row = rows(tmp_path, "--condor-version", "execute=23.9.6", *options, **pool)[RESTART]
    assert (row["status"] != "unknown", "CCB_SERVER_STREAMING" not in (row["why"] or "")) == (starts, starts)


@pytest.mark.parametrize(
    ("pool", "knob"),
    [
        ({"execute": CCB}, "CCB_SWEEP_INTERVAL"),
        ({"jobs": 200}, "ALIVE_INTERVAL"),
        ({"submit": "JOB_START_DELAY = 2"}, "JOB_START_DELAY"),
    ],
)
def test_advice_changes_whatever_is_needed_and_names_the_action(tmp_path, pool, knob):
    answer = ask("advise", tmp_path, "--survive", "2h", "--scenario", f"{RESTART},{PARTITION}", **pool)
    assert {change["knob"] for change in answer["changes"]} == {"JOB_DEFAULT_LEASE_DURATION", knob}
    assert min(best(row) for row in answer["after"] if row["scenario"] in (RESTART, PARTITION)) >= 7200
    assert "condor_restart" in answer["actions"][0] and answer["actions"][0] in answer["reason"]
    assert "submitted afterwards" in answer["reason"] and "every running job" not in answer["reason"]


@pytest.mark.parametrize(
    ("start", "target", "both", "says"),
    [
        ("10.0.3", "10.0.9", "", "has had to reconnect"),
        ("25.0", "25.4", "", "6 x ALIVE_INTERVAL"),
        ("25.7", "25.8", "", "given up sooner"),
        ("25.12", "25.13", CCB, "relays"),
    ],
)
def test_an_upgrade_reports_each_change_that_it_crosses(tmp_path, start, target, both, says):
    findings = ask("upgrade", tmp_path, "--to", target, version=start, submit=both, execute=both)["findings"]
    assert any(says in each["detail"] for each in findings if each["rule"] == "shorter-outage-tolerance")


@pytest.mark.parametrize(
    ("rule", "severity", "pool"),
    [
        ("throttle-outlasts-lease", "warning", {"submit": "JOB_START_DELAY = 2", "jobs": 1000, "version": "25.0"}),
        ("reconnects-dropped", "warning", {"submit": "JOB_START_DELAY = 2"}),
        ("reconnects-dropped", "note", {"submit": LONG_LEASE, "jobs": 500}),
        ("ccb-sweep-below-lease", "note", {"execute": CCB}),
        ("ccb-sweep-below-lease", "warning", {"execute": CCB, "central": "CCB_SWEEP_INTERVAL = 60"}),
    ],
)
def test_a_rules_remedy_ends_its_finding(tmp_path, rule, severity, pool):
    def findings(*options):
        return [each for each in ask("check", tmp_path, *options, **pool)["findings"] if each["rule"] == rule]

    [finding] = findings()
    role, line = finding["remedy"].removeprefix("on ").split(", ")
    assert (finding["severity"], findings("--set", f"{role}:{line}")) == (severity, [])


def test_many_jobs_on_stock_settings_draw_no_finding_about_reconnects(tmp_path):
    findings = ask("check", tmp_path, jobs=5000, submit="MAX_JOBS_RUNNING = 5000")["findings"]
    assert [each for each in findings if each["mode"] == "reconnect-dropped"] == []

"""The tuning sheet, and the questions that are answered from a curve."""

import json

import pytest
from fake_pool import FakeDaemon, run_against
from support import ROOT, run, write

from condor_lint.model.tuning.curve import Point
from condor_lint.model.tuning.values import percent
from condor_lint.model.tuning.worklife import IDLE

EXAMPLE = [f"--jobs={ROOT}/examples/workload/{name}.jsonl" for name in ("queue", "history")]
RETIREMENT, LEASE = "MAXJOBRETIREMENTTIME", "JOB_DEFAULT_LEASE_DURATION"


def history(folder, lengths, **attributes):
    ads = ({"JobStatus": 4, "RequestCpus": 1, "RemoteWallClockTime": each, **attributes} for each in lengths)
    (folder / "history.json").write_text(json.dumps([{k: v for k, v in ad.items() if v is not None} for ad in ads]))
    return f"--jobs={folder}/history.json"


def advise(folder, *arguments, execute="", submit="", central=""):
    write(folder / "pool", execute=execute, submit=submit, central=central)
    return run("advise", folder / "pool", *arguments, "--format", "json").json


def curve_of(answer, knob):
    (curve,) = (curve for curve in answer["curves"] if curve["knob"] == knob)
    return curve, {point["value"]: point["measures"] for point in curve["points"]}


def test_no_worklife_idles_half_a_pool_of_short_jobs_as_real_daemons_did(tmp_path):
    answer = advise(tmp_path, "CLAIM_WORKLIFE=0", history(tmp_path, range(15, 46)))
    _, points = curve_of(answer, "CLAIM_WORKLIFE")
    assert answer["verdict"] == "harms"
    assert points[0]["idle_share"] == pytest.approx(0.51, abs=0.02)
    assert points[1200]["idle_share"] == pytest.approx(0.03, abs=0.02)


def test_a_long_worklife_makes_other_users_wait(tmp_path):
    answer = advise(tmp_path, "CLAIM_WORKLIFE=7200", "--job-run-time", "30s")
    assert answer["verdict"] == "trade-off" and "1 h (now 10 min)" in answer["reason"]


def test_the_worklife_hardly_matters_to_long_jobs(tmp_path):
    assert advise(tmp_path, "CLAIM_WORKLIFE=0", "--job-run-time", "8h")["verdict"] == "no-effect"


def test_a_partitionable_slot_without_leftovers_fills_one_core_in_a_cycle(tmp_path):
    lines = {"submit": "CLAIM_PARTITIONABLE_LEFTOVERS = false"}
    question = ("CLAIM_WORKLIFE=0", "--job-run-time", "10m")
    whole = advise(tmp_path, *question, execute="NUM_CPUS = 40", **lines)
    static = advise(tmp_path, *question, execute="NUM_CPUS = 40\nuse FEATURE : StaticSlots", **lines)
    assert curve_of(whole, "CLAIM_WORKLIFE")[1][0]["idle_share"] == pytest.approx(0.75)
    assert curve_of(static, "CLAIM_WORKLIFE")[1][0]["idle_share"] < 0.1


def test_running_jobs_count_by_their_length(tmp_path):
    answer = advise(tmp_path, f"{RETIREMENT}=7200", history(tmp_path, [400] * 90 + [36000]))
    curve, points = curve_of(answer, RETIREMENT)
    assert points[7200]["killed_share"] == pytest.approx(0.5)
    assert curve["recommended"] == 43200


@pytest.mark.parametrize(("seconds", "killed"), [(59, 0), (60, 0.1), (62, 0.5), (65, 1)])
def test_a_job_that_is_due_to_leave_may_finish_before_the_startd_looks(tmp_path, seconds, killed):
    execute = f"{RETIREMENT} = 70\nMachineMaxVacateTime = 10\nNUM_CPUS = 1"
    answer = advise(tmp_path, RETIREMENT, history(tmp_path, [seconds]), execute=execute)
    assert curve_of(answer, RETIREMENT)[1][70]["killed_share"] == pytest.approx(killed)


def test_a_share_reads_the_same_in_a_sentence_as_in_the_table():
    share = 0.00048
    assert percent(share) == percent(Point.of(0, {IDLE: share}).measures[IDLE.name])


def test_retirement_with_no_value_gets_the_recommended_one_and_a_timeout_to_match(tmp_path):
    answer = advise(tmp_path, RETIREMENT, "--job-run-time", "5h", execute=f"{RETIREMENT} = 3600")
    changes = {change["knob"]: change["value"] for change in answer["changes"]}
    assert changes == {RETIREMENT: "21600", "SHUTDOWN_GRACEFUL_TIMEOUT": "21600"}


def test_doubling_a_retirement_that_is_far_too_short_spares_nothing(tmp_path):
    answer = advise(tmp_path, f"{RETIREMENT}=7200", "--job-run-time", "5h", execute=f"{RETIREMENT} = 3600")
    assert answer["verdict"] == "no-effect" and answer["changes"][0]["value"] == "21600"


def test_an_expression_is_raised_and_not_replaced(tmp_path):
    policy = f'{RETIREMENT} = ifThenElse(AcctGroup == "long", 500000, 3600)'
    answer = advise(tmp_path, RETIREMENT, "--job-run-time", "5h", execute=policy)
    assert answer["changes"][0]["value"] == f"max({{$({RETIREMENT}), 21600}})"


def test_a_shutdown_timeout_spares_only_the_jobs_about_to_end(tmp_path):
    answer = advise(tmp_path, "SHUTDOWN_GRACEFUL_TIMEOUT", "--job-run-time", "2h", execute=f"{RETIREMENT} = 86400")
    assert curve_of(answer, "SHUTDOWN_GRACEFUL_TIMEOUT")[1][1800]["killed_share"] == pytest.approx(0.75)


def test_vanishing_nodes_call_for_a_shorter_lease(tmp_path):
    calm, spot = (curve_of(advise(tmp_path, LEASE, "--node-loss", rate), LEASE)[0] for rate in ("1%/d", "5%/h"))
    assert spot["recommended"] < spot["current"] < calm["recommended"]


def test_the_lease_curve_agrees_with_outages(tmp_path):
    _, points = curve_of(advise(tmp_path, f"{LEASE}=5000"), LEASE)
    rows = run("outages", tmp_path / "pool", "--job-lease", "5000", "--format", "json").json["outages"]
    assert points[5000]["safe_seconds"] == rows[0]["safe_seconds"]


def test_the_peak_of_the_history_is_held_against_the_job_limit(tmp_path):
    jobs = history(tmp_path, [600] * 300, JobCurrentStartDate=1_700_000_000, CompletionDate=1_700_000_600)
    curve, points = curve_of(
        advise(tmp_path, "MAX_JOBS_RUNNING", jobs, submit="MAX_JOBS_RUNNING = 150"), "MAX_JOBS_RUNNING"
    )
    assert (points[150]["peak_share"], curve["recommended"]) == (0.5, 500)


def test_missing_cores_make_only_the_core_hours_unknown(tmp_path):
    curve, points = curve_of(advise(tmp_path, RETIREMENT, history(tmp_path, [900], RequestCpus=None)), RETIREMENT)
    assert "killed_share" in points[0] and "lost_core_hours" not in points[0]
    assert any("RequestCpus" in note for note in curve["notes"])


def test_without_run_times_nothing_is_guessed(tmp_path):
    curve, points = curve_of(advise(tmp_path), RETIREMENT)
    assert curve["recommended"] is None and points == {0: {}} and "--job-run-time" in curve["why"]


def test_the_goal_stands_in_for_jobs_and_that_is_said(tmp_path):
    write(tmp_path / "pool", {"condor-lint.toml": '[goals]\njob_run_time = "5h"\n'})
    answer = advise(tmp_path)
    assert curve_of(answer, RETIREMENT)[0]["recommended"] == 21600
    assert any("job_run_time" in text for text in answer["assumptions"])


def test_a_pool_that_follows_the_sheet_needs_no_more_changes(tmp_path):
    lines = {}
    for change in advise(tmp_path, *EXAMPLE)["changes"]:
        lines[change["role"]] = f"{lines.get(change['role'], '')}{change['knob']} = {change['value']}\n"
    assert lines and advise(tmp_path, *EXAMPLE, **lines)["changes"] == []


def test_the_sheet_draws_its_curves_with_axes():
    out = run("advise", ROOT / "examples/three-roles", *EXAMPLE).out
    assert "100% | *" in out and "+------" in out


@pytest.mark.parametrize("option", [("--node-loss", "often"), ("--node-loss", "2"), ("--job-run-time", "0")])
def test_a_bad_option_is_named(tmp_path, option):
    result = run("advise", tmp_path, *option)
    assert result.status == 2 and option[0] in result.err


def test_the_collector_gives_the_schedds_history():
    ads = [{"jobstatus": "4", "remotewallclocktime": "18000.0", "requestcpus": "1"}]
    daemons = [FakeDaemon("schedd", "ap", jobs={"history": ads}), FakeDaemon("startd", "ep", ip="192.0.2.2")]
    answer = run_against(daemons, "advise", RETIREMENT, "--format", "json").json
    assert curve_of(answer, RETIREMENT)[0]["recommended"] == 21600


def test_outages_judges_each_lease_of_a_saved_queue():
    rows = run("outages", ROOT / "examples/three-roles", EXAMPLE[0], "--format", "json").json["outages"]
    assert {row["lost_seconds"] for row in rows if row["scenario"] == "submit-restart"} >= {1200, 2400, 7200}

import json
import subprocess
from datetime import datetime

import pytest
from support import run, write

NOW = 1798761600  # 2027-01-01 00:00 UTC
HOUR = 3600


def running(lease, age=HOUR, **more):
    ad = {"JobStatus": 2, "JobUniverse": 5, "RequestCpus": 2, "ShouldTransferFiles": "YES", "ServerTime": NOW}
    return {**ad, "JobLeaseDuration": lease, "JobCurrentStartDate": NOW - age, **more}


def completed(seconds):
    times = {"JobCurrentStartDate": NOW - seconds - 9, "CompletionDate": NOW - 9, "RemoteWallClockTime": seconds}
    return {"JobStatus": 4, "JobUniverse": 5, "RequestCpus": 1, "JobLeaseDuration": 2400, **times}


def attempt(folder, ads, *options, version="24.0", submit="", execute=""):
    write(folder / "pool", submit=submit, execute=execute, central="")
    numbered = [{"ClusterId": number, "ProcId": 0, **ad} for number, ad in enumerate(ads, 1)]
    (folder / "jobs.json").write_text(json.dumps(numbered))
    jobs = ("--jobs", folder / "jobs.json") if ads else ()
    return run("plan", folder / "pool", "--condor-version", version, "--outage", "90m", *jobs, *options)


def plan(folder, ads, *options, **pool):
    return attempt(folder, ads, "--format", "json", *options, **pool).json


def commands(document):
    return [command for step in document["steps"] for command in step["commands"]]


def changes(document):
    return {each["knob"]: each["value"] for step in document["steps"] for each in step["changes"]}


def seconds(moment):
    return datetime.fromisoformat(moment).timestamp() - NOW


def test_each_running_job_is_judged_by_its_own_lease(tmp_path):
    dagman = running(2400, JobUniverse=7)
    document = plan(tmp_path, [running(2400), running(5500, age=2 * HOUR), running(86400), dagman])
    assert document["unprepared"] == {"safe": 1, "luck": 1, "lost": 1, "unknown": 0, "core_hours": 6}


def test_lease_is_raised_one_longest_job_ahead(tmp_path):
    document = plan(tmp_path, [running(2400), completed(10 * HOUR)], "--at", "2027-01-03 00:00 UTC")
    assert seconds(document["steps"][0]["at"]) == 38 * HOUR
    assert int(changes(document)["JOB_DEFAULT_LEASE_DURATION"]) > 5400
    assert document["prepared"]["safe"] == 1
    times = [seconds(step["at"]) for step in document["steps"]]
    assert times == sorted(times)


def test_date_that_is_too_near_gives_the_loss_and_the_earliest_date(tmp_path):
    ads = [running(2400), running(2400, age=9 * HOUR), completed(10 * HOUR)]
    document = plan(tmp_path, ads, "--at", "2027-01-01 02:00 UTC")
    assert (document["prepared"]["lost"], seconds(document["earliest"])) == (1, 10 * HOUR)
    assert plan(tmp_path, ads, "--at", document["earliest"])["prepared"]["safe"] == 2


def test_jobs_that_ask_for_a_short_lease_get_a_transform(tmp_path):
    assert "JOB_TRANSFORM_NAMES" not in changes(plan(tmp_path, [running(2400)]))
    assert "JOB_TRANSFORM_NAMES" in changes(plan(tmp_path, [running(600)]))


def test_pool_that_is_ready_gets_no_change(tmp_path):
    document = plan(tmp_path, [running(86400)], submit="JOB_DEFAULT_LEASE_DURATION = 86400")
    assert (changes(document), seconds(document["earliest"])) == ({}, 0)
    assert not any("qedit" in command for command in commands(document))


@pytest.mark.parametrize(("transfer", "stops"), [("YES", True), ("NO", False)])
def test_schedd_is_stopped_for_network_work_if_jobs_transfer_files(tmp_path, transfer, stops):
    document = plan(tmp_path, [running(86400, ShouldTransferFiles=transfer)], "--scenario", "network-partition")
    assert ("condor_off -fast -daemon schedd" in commands(document)) is stops
    assert (document["unprepared"]["safe"], document["prepared"]["safe"]) == (0 if stops else 1, 1)


def test_central_outage_needs_no_preparation(tmp_path):
    document = plan(tmp_path, [running(600)], "--scenario", "central-outage")
    assert (document["unprepared"]["safe"], document["steps"][0]["phase"]) == (1, "during")


@pytest.mark.parametrize(("retirement", "changed"), [(0, False), (-1, True)])
def test_drain_lets_jobs_end(tmp_path, retirement, changed):
    options = ("--scenario", "execute-drain", "--job-run-time", "3h")
    document = plan(tmp_path, [running(86400)], *options, execute=f"MAXJOBRETIREMENTTIME = {retirement}")
    assert (document["unprepared"]["lost"], document["prepared"]["lost"], seconds(document["at"])) == (1, 0, 3 * HOUR)
    assert bool(changes(document)) is changed


def test_no_date_saves_a_parallel_job(tmp_path):
    document = plan(tmp_path, [running(86400, JobUniverse=11), completed(HOUR)], "--at", "+9d")
    assert (document["prepared"]["safe"], document["earliest"]) == (0, None)


def test_without_jobs_the_assumptions_are_said_and_nothing_is_guessed(tmp_path):
    document = plan(tmp_path, [], "--at", "+9d")
    assert document["prepared"]["unknown"] == document["unprepared"]["lost"] > 0
    assert any("No queue was given" in text for text in document["assumptions"])
    assert plan(tmp_path, [], "--at", "+9d", "--job-run-time", "8h")["prepared"]["lost"] == 0


def test_commands_add_the_lines_and_take_them_away(tmp_path):
    document = plan(tmp_path, [running(600)])
    last = tmp_path / "last file"
    last.write_text("A = 1\n")
    tools = f"condor_config_val() {{ printf 'Sources:\\n\\t/first\\n\\t%s\\n\\t/program |\\n' '{last}'; }}; "
    subprocess.run(["sh", "-c", tools + document["steps"][0]["commands"][0]], check=True)
    assert all(f"\n{knob} = {value}\n" in last.read_text() for knob, value in changes(document).items())
    subprocess.run(["sh", "-c", tools + document["steps"][-1]["commands"][0]], check=True)
    assert last.read_text().split() == ["A", "=", "1"]


@pytest.mark.parametrize(
    "text", ["2027-01-02T00:00Z", "2027-01-02 01:00 +01:00", "2027-01-01 18:00:00 America/Chicago", "+1d"]
)
def test_ways_to_write_a_time(tmp_path, text):
    assert seconds(plan(tmp_path, [running(86400)], "--at", text, "--scenario", "central-outage")["at"]) == 24 * HOUR


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2026-12-31 23:00 UTC", "in the past"),
        ("03/04/2027 08:00", "year first"),
        ("2027-03-04", "time of day"),
        ("2027-02-30 08:00", "no date"),
        ("2027-03-04 08:00 CST", "one time zone"),
        ("2027-03-04 08:00 Mars/Olympus", "does not know"),
        ("2027-10-31 02:30 Europe/Berlin", "happens twice"),
        ("2027-03-28 02:30 Europe/Berlin", "does not exist"),
    ],
)
def test_time_that_is_past_or_ambiguous_is_refused(tmp_path, text, cause):
    result = attempt(tmp_path, [running(2400)], "--at", text)
    assert (result.status, cause in result.err) == (2, True)


def test_verdict_speaks_of_the_running_jobs_only_if_it_has_seen_them(tmp_path):
    def opening(ads):
        return " ".join(attempt(tmp_path, ads, submit="JOB_DEFAULT_LEASE_DURATION = 86400").out.split())

    assert "Every job that is running now would survive" in opening([running(86400)])
    assert "the jobs are assumed: they would all survive" in opening([])

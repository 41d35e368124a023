import pytest
from support import pool_of, run, write

from condor_lint.commands.outages.evictions import eviction_classes
from condor_lint.model.outage.survival import outages
from condor_lint.report.outages import table as report
from condor_lint.report.terminal import Terminal

LEASE = "JOB_DEFAULT_LEASE_DURATION"


def document(folder, *options):
    return run("outages", "--pool", folder, "--format", "json", *options).json


def entries(folder, scenario, *options):
    return [each for each in document(folder, *options)["outages"] if each["scenario"] == scenario]


def restart(folder, *options):
    [entry] = entries(folder, "submit-restart", *options)
    return entry


def test_an_empty_folder_is_answered_on_defaults_and_says_so(tmp_path):
    answer = document(tmp_path)
    assert [each["scenario"] for each in answer["outages"]] == [
        "submit-restart",
        "submit-power-loss",
        "network-partition",
        "schedd-hang",
        "central-outage",
    ]
    assert all(each["submit"] == each["execute"] == [] and each["status"] == "known" for each in answer["outages"])
    assert 1700 <= answer["outages"][0]["safe_seconds"] < answer["outages"][0]["lost_seconds"] <= 2500
    assert answer["outages"][-1]["safe_seconds"] is None
    assert "every role is taken at its defaults" in run("outages", "--pool", tmp_path).out


def test_hosts_with_equal_inputs_form_one_class(tmp_path):
    nodes = {f"nodes/wn{number}.conf": f"use ROLE : Execute\nNUM_CPUS = {number + 1}\n" for number in range(6)}
    nodes["nodes/wn9.conf"] = "use ROLE : Execute\nSTARTER_UPDATE_INTERVAL = 900\n"
    write(tmp_path, nodes, submit="")
    usual, slow = entries(tmp_path, "submit-restart")
    assert (len(usual["execute"]), len(slow["execute"])) == (6, 1)
    assert slow["safe_seconds"] < usual["safe_seconds"]


def test_hosts_of_different_pools_are_not_paired(tmp_path):
    for pool in ("production", "test"):
        write(tmp_path / pool, submit="", execute="", central="")
    pairs = [(each["submit"], each["execute"]) for each in entries(tmp_path, "submit-restart")]
    assert pairs == [
        ([f"{pool}/submit/condor_config"], [f"{pool}/execute/condor_config"]) for pool in ("production", "test")
    ]


@pytest.mark.parametrize(
    ("lines", "knob"),
    [
        (f"{LEASE} = 5000", LEASE),
        ("JobLeaseDuration = 5000\nSUBMIT_ATTRS = JobLeaseDuration", "JOBLEASEDURATION"),
        ("JOB_TRANSFORM_Long = SET JobLeaseDuration 5000\nJOB_TRANSFORM_NAMES = Long", "JOB_TRANSFORM_LONG"),
    ],
)
def test_the_limit_is_the_line_that_really_gives_the_lease(tmp_path, lines, knob):
    entry = restart(write(tmp_path, submit=lines))
    assert entry["limited_by"][0] == knob
    assert entry["locations"][0]["line"] == 2
    assert 4000 < entry["safe_seconds"] < 5000


def test_a_lease_that_depends_on_the_job_gives_a_range(tmp_path):
    entry = restart(write(tmp_path, submit=f"{LEASE} = ifThenElse(RequestCpus > 1, 7200, 1200)"))
    assert entry["status"] == "range"
    assert entry["safe_seconds"] < 1200 and entry["lost_seconds"] >= 7200


def test_an_unreadable_value_makes_unknown_only_what_needs_it(tmp_path):
    write(tmp_path, submit="NOT_RESPONDING_TIMEOUT = $ENV(PATIENCE)")
    unknown = [each for each in document(tmp_path)["outages"] if each["status"] == "unknown"]
    assert [(each["scenario"], each["safe_seconds"]) for each in unknown] == [("schedd-hang", None)]
    assert "NOT_RESPONDING_TIMEOUT" in unknown[0]["why"]


def test_a_configuration_that_does_not_load_gets_no_figures(tmp_path):
    write(tmp_path, execute="use POLICY : NoSuchPolicy")
    answer = document(tmp_path)
    assert {each["status"] for each in answer["outages"] + answer["evictions"]} == {"unknown"}
    assert "does not load" in run("outages", "--pool", tmp_path).out


def test_options_ask_about_one_kind_of_job(tmp_path):
    assert restart(tmp_path, "--job-lease", "2h")["safe_seconds"] > 6000
    assert restart(tmp_path, "--job-lease", "0")["mode"] == "zero-lease"
    assert restart(tmp_path, "--job-lease", "-1")["mode"] == "no-lease"
    assert restart(tmp_path, "--universe", "local")["status"] == "unknown"
    assert entries(tmp_path, "network-partition", "--universe", "parallel")[0]["safe_seconds"] < 600


@pytest.mark.parametrize("option", ["--job-lease", "--universe"])
def test_a_bad_option_is_named(tmp_path, option):
    result = run("outages", "--pool", tmp_path, option, "soon")
    assert result.status == 2 and option in result.err


def test_undisturbed_time_is_retirement_less_vacate_time(tmp_path):
    write(tmp_path, execute="MAXJOBRETIREMENTTIME = 7200")
    evictions = {each["trigger"]: each for each in document(tmp_path)["evictions"]}
    assert evictions["graceful-drain"]["undisturbed_seconds"] == 6600
    assert evictions["graceful-off"]["cutoff_seconds"] == 1800
    assert evictions["preempt"]["enabled"] is False
    assert "killed at once" in run("outages", "--pool", tmp_path).out


def test_text_shows_bars_the_sum_and_where_its_numbers_were_set(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, submit=f"{LEASE} = 5000"))
    lines = run("outages").out.splitlines()
    assert all(marks in lines[1] for marks in ("[#", "#~", "~.", ".]"))
    assert "      5000  job lease" in lines
    assert any("submit/condor_config:2" in line and f"{LEASE} = 5000" in line for line in lines)
    assert lines[-1].startswith("1 host checked")


@pytest.mark.parametrize("width", [40, 60, 80])
def test_text_fits_a_narrow_terminal(tmp_path, monkeypatch, width):
    monkeypatch.chdir(tmp_path)
    pool = pool_of(tmp_path, submit=f"{LEASE} = 5000", execute="MAXJOBRETIREMENTTIME = 7200")
    lines = report.render(outages(pool), eviction_classes(pool), (), pool, Terminal(width=width))
    assert [line for line in lines if len(line) > width] == []


@pytest.mark.parametrize("path", ["config.d", "config.d/50-lease.conf"])
def test_a_lone_file_or_folder_that_states_no_role_is_not_passed_over(tmp_path, path):
    write(tmp_path, {"config.d/50-lease.conf": f"{LEASE} = 1000\n"})
    [entry] = entries(tmp_path / path, "submit-restart", "--set", "execute:STARTER_UPDATE_INTERVAL=60")
    assert (entry["safe_seconds"], entry["lost_seconds"]) == (625, 1000)
    assumptions = document(tmp_path / path)["assumptions"]
    assert any("every role is taken to read it" in text for text in assumptions)
    assert not any("at their defaults" in text for text in assumptions)

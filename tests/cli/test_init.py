import os
import re
from pathlib import Path

import pytest
from support import found, run, write

from condor_lint.sources.settings.reading import parse_toml, settings_at

ROLES = {
    "common/10-pool.conf": "CONDOR_HOST = cm.example.org\n",
    "submit/20-ap.conf": "use ROLE : Submit\n",
    "central/20-cm.conf": "use ROLE : CentralManager\nNEGOTIATOR_INTERVALL = 30\n",
    "worker/20-wn.conf": "UPDATE_INTERVAL = 200\n",
}
SETTINGS = Path("condor-lint.toml")


@pytest.fixture(autouse=True)
def in_repository(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)


def init(*arguments):
    result = run("init", *arguments)
    assert result.status == 0, result.err
    return result


def checked(*arguments):
    return run("check", "--format", "json", *arguments).json


def stated():
    return parse_toml(Path(settings_at(".").path).read_bytes())


def uncomment(*starts):
    SETTINGS.write_text(re.sub(rf"(?m)^# ({'|'.join(map(re.escape, starts))})", r"\1", SETTINGS.read_text()))


def test_the_hosts_are_listed_and_the_report_stays_the_same():
    write(".", ROLES)
    before = checked()
    assert "3 hosts" in init().out
    assert stated()["hosts"] == {
        "central": {"paths": ["common", "central"]},
        "submit": {"paths": ["common", "submit"]},
        "worker": {"paths": ["common", "worker"], "roles": ["execute"]},
    }
    assert found(before, "misspelt-knob")
    assert checked() == before


def test_the_version_is_never_guessed():
    write(".", ROLES)
    assert "Fill in `version`" in init().out
    assert "version" not in stated()


def test_versions_and_facts_are_recorded_as_given():
    write(".", ROLES)
    options = ["--condor-version=24.0", "--condor-version=Execute=23.0.3", "--fact=detected_memory=64000"]
    options += ['--fact=env.POOL=a "b"', "--fact=net.ipv4.tcp_retries2=8"]
    before = checked(*options)
    init(*options)
    assert (stated()["version"], stated()["roles"]) == ("24.0", {"execute": {"version": "23.0.3"}})
    assert stated()["facts"] == {
        "detected": {"DETECTED_MEMORY": "64000"},
        "environment": {"POOL": 'a "b"'},
        "sysctl": {"net.ipv4.tcp_retries2": "8"},
    }
    assert checked() == before


def test_the_commented_examples_work_where_they_stand():
    write(".", ROLES)
    init("--condor-version=execute=24.0", "--fact=DETECTED_CPUS=4")
    uncomment("baseline =", "exclude =", "[goals]", "survive =", "running_jobs =")
    assert stated()["goals"] == {"survive": "30m", "running_jobs": 5000}
    assert run("check", "--write-baseline", stated()["baseline"]).status == 0
    assert (run("check").status, run("check", "--no-baseline").status) == (0, 1)


def test_an_existing_file_needs_force_and_has_no_say():
    write(".", {**ROLES, "condor-lint.toml": "not TOML"})
    refused = run("init")
    assert (refused.status, "--force" in refused.err, SETTINGS.read_text()) == (2, True, "not TOML")
    init("--force")
    assert len(stated()["hosts"]) == 3


def test_settings_further_up_are_not_hidden_by_accident():
    write(".", {"site/condor_config": "use ROLE : Submit\n", "condor-lint.toml": 'version = "24.0"\n'})
    assert "hides it" in run("init", "site").err
    assert os.listdir("site") == ["condor_config"]


def test_a_link_is_not_written_through():
    write(".", {**ROLES, "notes.txt": "mine"})
    SETTINGS.symlink_to("notes.txt")
    assert (run("init", "--force").status, Path("notes.txt").read_text()) == (2, "mine")


def test_nothing_is_written_where_htcondor_would_read_it():
    write("parts", {"condor_config": "use ROLE : Submit\nLOCAL_CONFIG_DIR = .\n"})
    assert "HTCondor would read" in run("init", "parts", "--baseline").err
    assert os.listdir("parts") == ["condor_config"]


@pytest.mark.parametrize("folder", ["config.d", "site"])
def test_a_bare_config_folder_gets_names_that_htcondor_passes_over(folder, monkeypatch):
    monkeypatch.chdir(write(Path(folder).resolve(), {"10-ap.conf": "use ROLE : Submit\nMAX_JOBS_RUNING = 1\n"}))
    init("--baseline", "--condor-version", "24.0")
    assert sorted(os.listdir()) == [".condor-lint-baseline.json", ".condor-lint.toml", "10-ap.conf"]
    assert (run("check").status, run("check", "--no-baseline").status) == (0, 1)
    assert "already exists" in run("init").err
    SETTINGS.write_text("")
    assert "keep one" in run("check").err


def test_one_command_makes_a_legacy_repository_pass():
    write(".", {**ROLES, "submit/30-old.conf": "use ROLE : Sumbit\n"})
    assert "(1 error) in condor-lint-baseline.json" in init("--baseline").out
    assert (run("check").status, run("check").err) == (0, "")
    write(".", {"submit/40-new.conf": "TCP_KEEPALIVE_INTERVAL = -1\nMAX_JOBS_RUNING = 1\n"})
    assert run("check").status == 1


def test_an_existing_baseline_needs_force():
    write(".", {**ROLES, "condor-lint-baseline.json": '{"format": 1, "findings": []}'})
    assert ("--force" in run("init", "--baseline").err, SETTINGS.exists()) == (True, False)
    init("--baseline", "--force")
    assert run("check").status == 0


@pytest.mark.parametrize("arguments", [(), ("--set", "submit:A=1"), ("missing",), ("--condor-version", "x")])
def test_nothing_is_written_when_the_run_fails(arguments):
    write(".", ROLES if arguments else {})
    assert (run("init", *arguments).status, SETTINGS.exists()) == (2, False)


@pytest.mark.parametrize("name", ['a "b"', "a\\b", "a.b", "née", "a\nb", "a\x7fb", "[a]", "a#b"])
def test_odd_names_are_quoted(name):
    write(".", {f"{name}/condor_config": "use ROLE : Submit\n"})
    init()
    assert stated()["hosts"] == {f"{name}/condor_config": {"paths": [f"{name}/condor_config"]}}


def test_a_name_that_toml_cannot_hold_leaves_discovery_on():
    write(".", {os.fsdecode(b"caf\xe9/condor_config"): "use ROLE : Submit\n"})
    assert "Discovery stays on" in init().out
    assert "hosts" not in stated()


@pytest.mark.parametrize(
    ("place", "pattern"),
    [("nodes/wn{}.conf", "nodes/*.conf"), ("rack [1]/wn{}/config.d/50-own.conf", "rack [[]1]/*/config.d")],
)
def test_similar_hosts_take_one_table_that_a_new_host_joins(place, pattern):
    write(".", {place.format(number): f"use ROLE : Execute\nNUM_CPUS = {number}\n" for number in range(1, 61)})
    init()
    assert [table["each"] for table in stated()["hosts"].values()] == [pattern]
    write(".", {place.format(99): "use ROLE : Execute\nUPDATE_INTERVALL = 60\n"})
    assert len(checked()["hosts"]) == 61
    assert found(checked(), "misspelt-knob")


def test_a_host_that_no_table_covers_is_reported_as_not_checked():
    write(".", {"pool/submit.conf": "use ROLE : Submit\n"})
    init()
    write(".", {"pool/execute.conf": "use ROLE : Execute\n", "cm/condor_config": "use ROLE : CentralManager\n"})
    assert {gap["what"] for gap in checked()["not_checked"]} == {"pool/execute.conf", "cm/condor_config"}


def test_new_files_and_new_daemons_reach_a_listed_host():
    write(".", ROLES)
    init()
    write(".", {"submit/30-more.conf": "use ROLE : Execute\n"})
    assert {host["name"]: host["roles"] for host in checked()["hosts"]}["submit"] == ["execute", "submit"]


@pytest.mark.parametrize(
    "files",
    [
        {"snippets/tuning.conf": "UPDATE_INTERVAL = 60\n", "ap/condor_config": "use ROLE : Submit\n"},
        {
            "condor_config": "LOCAL_CONFIG_FILE = /etc/condor/hosts/$(HOSTNAME).local\n",
            "hosts/ap1.local": "use ROLE : Submit\n",
            "hosts/wn1.local": "use ROLE : Execute\n",
        },
        {"condor.service": "[Service]\nLimitNOFILE=1024\n"},
        {**ROLES, "samples/old.conf.bak": "JOB_DEFAULT_LEASE_DURATION = 0\n"},
    ],
    ids=["fragment", "host names", "unit alone", "backup"],
)
def test_discovery_stays_on_where_a_list_would_differ(files):
    write(".", files)
    before = checked()
    assert "Discovery stays on" in init().out
    assert "hosts" not in stated()
    assert "# [hosts." in SETTINGS.read_text()
    assert checked() == before


def test_hosts_named_by_options_are_recorded():
    write(".", {**ROLES, "limits.conf": "[Service]\nLimitNOFILE=1024\n"})
    options = ["--submit", "common,submit,limits.conf", "--execute", "common,central"]
    before = checked(*options)
    init(*options)
    assert (checked()["hosts"], checked()["findings"]) == (before["hosts"], before["findings"])
    assert "worker/20-wn.conf" in [gap["what"] for gap in checked()["not_checked"]]


def test_the_baseline_holds_what_check_will_find_in_saved_output():
    header = "# Configuration from machine: ap\n\n# Parameters with names that match :\n"
    write(".", {"ap.txt": f"{header}CONDOR_VERSION = 24.0.1\nDAEMON_LIST = MASTER SCHEDD\nHOSTALLOW_WRITE = *.org\n"})
    init("--baseline", "--condor-version", "8.8")
    assert checked("--no-baseline")["findings"]
    assert (checked()["findings"], run("check").err) == ([], "")

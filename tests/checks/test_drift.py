import os

import pytest
from fake_pool import FakeDaemon, check_running, run_against
from support import found, run, write


def startd(text="", machine="ep.test", **more):
    return FakeDaemon("startd", machine, text, **more)


def drift(document):
    return sorted(
        (each["rule"], *each["knobs"], each["line"])
        for each in document["findings"]
        if each["rule"] in ("drifted-value", "unmanaged-knob")
    )


def undecided(document):
    return " ".join(each["what"] for each in document["not_checked"])


def test_drift_points_at_the_line_and_gives_both_values(tmp_path):
    document = check_running(tmp_path, [startd("CLAIM_WORKLIFE = 60")], execute="CLAIM_WORKLIFE = 600")
    (finding,) = found(document)
    assert (finding["line"], finding["hosts"]) == (2, ["ep.test"])
    assert finding["file"].endswith("execute/condor_config")
    assert finding["message"] == "CLAIM_WORKLIFE is `60` in the running daemons, but `600` in the files"


def test_a_line_that_was_never_deployed_is_drift(tmp_path):
    document = check_running(tmp_path, [startd()], execute="CLAIM_WORKLIFE = 600")
    assert "`1200`, the default," in found(document, "drifted-value")[0]["message"]


@pytest.mark.parametrize(
    ("files", "running"),
    [
        ("CLAIM_WORKLIFE = 1200", ""),
        ("CLAIM_WORKLIFE = 10 * 60", "CLAIM_WORKLIFE = 600"),
        ("PREEN_COREFILE_MAX_SIZE = 5 * 1000000000", "PREEN_COREFILE_MAX_SIZE = 5000000000"),
        ("NO_DNS = 1 == 1", "NO_DNS = true"),
        ("WANT_VACATE = True", "WANT_VACATE = true"),
        ("MEMORY = $(DETECTED_MEMORY) / 2", "MEMORY = 4096 / 2"),
        ("if $(DETECTED_MEMORY)\nMEMORY = 100\nendif", "MEMORY = 100"),
        ("STARTD_LOG = $(LOG)/s", "LOG = /var/log/condor\nSTARTD_LOG = $(LOG)/s"),
        ("JAVA = $(CONFIG_ROOT)/java", "JAVA = /etc/condor/java"),
        ("", "use SECURITY : recommended\nRELEASE_DIR = /usr"),
        ("use POLICY : Limit_Job_Runtimes(3600)",) * 2,
        ("STARTER.UPDATE_INTERVAL = 9\nSTARTD.UPDATE_INTERVAL = 8",) * 2,
        ("ALLOW_DAEMON = $(ALLOW_DAEMON) x@y", "use SECURITY : recommended\nALLOW_DAEMON = $(ALLOW_DAEMON) x@y"),
    ],
)
def test_these_are_no_drift(tmp_path, files, running):
    document = check_running(tmp_path, [startd(running)], execute=files)
    assert drift(document) == []
    assert "drift" not in undecided(document)


def test_a_macro_that_differs_is_one_finding(tmp_path):
    uses = "CLAIM_WORKLIFE = $(BASE)\nUPDATE_INTERVAL = $(BASE)"
    document = check_running(tmp_path, [startd(f"BASE = 90\n{uses}")], execute=f"BASE = 60\n{uses}")
    assert drift(document) == [("drifted-value", "BASE", 2)]


def test_a_prefixed_line_that_differs_is_one_finding(tmp_path):
    document = check_running(tmp_path, [startd("STARTD.UPDATE_INTERVAL = 9")], execute="STARTD.UPDATE_INTERVAL = 8")
    assert drift(document) == [("drifted-value", "UPDATE_INTERVAL", 2)]


def test_one_daemon_that_missed_the_reconfig_is_named(tmp_path):
    new = "TCP_KEEPALIVE_INTERVAL = 100"
    daemons = [FakeDaemon("collector", "cm.test", new), FakeDaemon("negotiator", "cm.test")]
    (finding,) = found(check_running(tmp_path, daemons, central=new))
    assert "in the running negotiator" in finding["message"]


def test_a_value_that_the_files_leave_open_is_not_compared(tmp_path):
    document = check_running(tmp_path, [startd("UPDATE_INTERVAL = 70")], execute="UPDATE_INTERVAL = $ENV(PERIOD)")
    assert drift(document) == []
    assert "the drift of UPDATE_INTERVAL" in undecided(document)


def test_a_knob_is_not_unmanaged_where_files_were_out_of_reach(tmp_path):
    document = check_running(tmp_path, [startd("UPDATE_INTERVAL = 70")], execute="include command : generate")
    assert drift(document) == []
    assert "unmanaged-knob" in undecided(document)


def test_a_fault_in_both_is_one_finding_at_the_files_line(tmp_path):
    fault = "JOB_DEFAULT_LEASE_DURATION = 0"
    (finding,) = found(check_running(tmp_path, [FakeDaemon("schedd", "ap.test", fault)], submit=fault))
    assert (finding["rule"], finding["line"], len(finding["hosts"])) == ("zero-lease", 2, 2)


def test_a_fault_that_only_runs_is_found_too(tmp_path):
    daemons = [FakeDaemon("schedd", "ap.test", "JOB_DEFAULT_LEASE_DURATION = 0")]
    document = check_running(tmp_path, daemons, submit="JOB_DEFAULT_LEASE_DURATION = 4200")
    assert {each["rule"]: each["hosts"] for each in found(document)} == {
        "zero-lease": ["ap.test"],
        "drifted-value": ["ap.test"],
    }


def test_the_files_take_the_running_version_and_the_queue_is_kept(tmp_path):
    daemons = [FakeDaemon("schedd", "ap.test", version="23.0.28", queue=[("5", "0", 3)])]
    document = check_running(tmp_path, daemons, submit="")
    assert document["condor_version"] == "23.0.28"
    assert [each["hosts"] for each in found(document, "zero-lease")] == [["ap.test"]]


def nodes(**texts):
    return {f"{name}/condor_config": f"use ROLE : Execute\n{text}\n" for name, text in texts.items()}


TWO_KINDS = nodes(big="CLAIM_WORKLIFE = 1\nUPDATE_INTERVAL = 10", small="CLAIM_WORKLIFE = 2\nUPDATE_INTERVAL = 20")


def test_a_name_decides_between_hosts_of_a_role(tmp_path):
    daemons = [startd("CLAIM_WORKLIFE = 2\nUPDATE_INTERVAL = 20", "big.test")]
    assert len(drift(check_running(tmp_path, daemons, TWO_KINDS))) == 2


def test_without_a_name_any_host_of_the_role_may_agree(tmp_path):
    assert drift(check_running(tmp_path, [startd("CLAIM_WORKLIFE = 2\nUPDATE_INTERVAL = 20")], TWO_KINDS)) == []


def test_a_value_that_no_host_of_the_role_has_is_reported_at_the_closest(tmp_path):
    document = check_running(tmp_path, [startd("CLAIM_WORKLIFE = 3\nUPDATE_INTERVAL = 20")], TWO_KINDS)
    (finding,) = found(document, "drifted-value")
    assert finding["file"].endswith("small/condor_config")


def test_a_mixture_of_two_hosts_is_not_guessed_at(tmp_path):
    document = check_running(tmp_path, [startd("CLAIM_WORKLIFE = 1\nUPDATE_INTERVAL = 20")], TWO_KINDS)
    assert drift(document) == []
    assert "the drift of ep.test" in undecided(document)


def test_a_role_that_the_files_lack_is_read_from_the_pool(tmp_path):
    document = check_running(tmp_path, [startd("UPDATE_INTERVAL = 2000")], central="")
    assert found(document, "ad-lifetime-below-update")
    assert "the drift of ep.test" in undecided(document)


def test_outages_gives_the_files_and_what_runs(tmp_path):
    write(tmp_path, submit="JOB_DEFAULT_LEASE_DURATION = 7200")
    rows = run_against([FakeDaemon("schedd", "ap.test")], "outages", "--pool", tmp_path, "--format", "json").json
    safe = {row["submit"][0]: row["safe_seconds"] for row in rows["outages"] if row["scenario"] == "submit-restart"}
    assert safe.pop("ap.test") < 2400 < safe.popitem()[1]


def test_fixing_asks_the_daemons_once(tmp_path):
    plain, fixed = startd(), startd()
    write(tmp_path, execute="CLAIM_WORKLIFE = 1200 # comment")
    run_against([plain], "check", tmp_path)
    run_against([fixed], "check", tmp_path, "--fix", "--unsafe-fixes")
    assert fixed.requests == plain.requests


ISOLATION = """\
NO_DNS = true
DEFAULT_DOMAIN_NAME = test
NETWORK_INTERFACE = 127.0.0.1
NETWORK_HOSTNAME = me.test
USER_CONFIG_FILE = none
"""


def live_from(root_file, monkeypatch):
    for name in [name for name in os.environ if name.upper().startswith("_CONDOR_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("CONDOR_CONFIG", str(root_file))


def test_this_machine_is_compared_too(tmp_path, monkeypatch):
    common = f"{ISOLATION}JOB_DEFAULT_LEASE_DURATION = 0\n"
    write(tmp_path / "host", submit=f"{common}ALIVE_INTERVAL = 100\nMAX_JOBS_RUNNING = 50")
    write(tmp_path / "repository", submit=f"{common}ALIVE_INTERVAL = 200")
    live_from(tmp_path / "host/submit/condor_config", monkeypatch)
    document = run("check", tmp_path / "repository", "--live", "--format", "json").json
    assert [each[:2] for each in drift(document)] == [
        ("drifted-value", "ALIVE_INTERVAL"),
        ("unmanaged-knob", "MAX_JOBS_RUNNING"),
    ]
    assert len(found(document, "zero-lease")) == 1


def test_without_a_repository_this_machines_disk_is_compared_with_its_daemons(tmp_path, monkeypatch):
    write(tmp_path, submit=f"{ISOLATION}MAX_JOBS_RUNNING = 50")
    live_from(tmp_path / "submit/condor_config", monkeypatch)
    daemons = [FakeDaemon("schedd", "me.test", f"{ISOLATION}MAX_JOBS_RUNNING = 60"), startd("NUM_CPUS = 3")]
    document = run_against(daemons, "check", "--live", "--format", "json").json
    assert [each["hosts"] for each in found(document, "drifted-value") if each["knobs"] == ["MAX_JOBS_RUNNING"]] == [
        ["me.test (running)"]
    ]
    assert not any("ep.test" in each["hosts"] for each in found(document, "unmanaged-knob"))

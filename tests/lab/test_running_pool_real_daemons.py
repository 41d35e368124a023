"""`--collector` against one real pool. The tests run in order, and the last ones damage it."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from support import found

from lab.pool import running_pool

SCHEDD, STARTD, CENTRAL = (f"10-77-0-{number}.lab.test" for number in (1, 2, 3))
CLIENT = "SEC_CLIENT_AUTHENTICATION_METHODS = CLAIMTOBE\nNO_DNS = true\nDEFAULT_DOMAIN_NAME = lab.test\n"
LOOPBACK_AD = """\
MyType = "Machine"
Name = "slot1@lost.lab.test"
Machine = "lost.lab.test"
MyAddress = "<127.0.0.1:9618?addrs=127.0.0.1-9618&sock=startd_1>"
"""
JOBS = """
executable = /bin/sleep
arguments = 600
initialdir = /srv/job
requirements = false
queue 3
job_lease_duration = 60
queue 2
job_lease_duration = 30
hold = true
queue
"""


@pytest.fixture(scope="module")
def pool(installation):
    submit = ["LEASE_MINUTES = 70", "JOB_DEFAULT_LEASE_DURATION = $(LEASE_MINUTES) * 60"]
    submit += ["TCP_KEEPALIVE_INTERVAL = 200", "SCHEDD.TCP_KEEPALIVE_INTERVAL = 100"]
    with running_pool(installation, submit=submit, execute=["STARTER.STARTER_UPDATE_INTERVAL = 120"]) as pool:
        pool.wait_for("the negotiator", lambda: pool.advertises("negotiator"), 60)
        pool.wait_for(
            "the masters", lambda: len(pool.central.run("condor_status", "-master", "-af", "Name").split()) == 3, 60
        )
        (pool.submit.folder / "client").write_text(CLIENT)
        yield pool


@pytest.fixture
def repository(pool, tmp_path):
    for host in (pool.submit, pool.central, pool.execute):
        (tmp_path / host.folder.name).mkdir()
        shutil.copy(host.folder / "condor_config", tmp_path / host.folder.name)
    return tmp_path


def lint(pool, *arguments):
    command = pool.command(sys.executable, "-m", "condor_lint", *map(str, arguments), "--format", "json")
    environment = {**os.environ, "CONDOR_CONFIG": str(pool.submit.folder / "client")}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=200)


def ask(pool, *arguments):
    done = lint(pool, *arguments, "--collector", pool.collector)
    assert (done.returncode, done.stderr) in ((0, ""), (1, ""))
    return json.loads(done.stdout)


def bounds(document):
    return [(row["scenario"], row["status"], row["safe_seconds"], row["lost_seconds"]) for row in document["outages"]]


def unchecked(document):
    return {each["what"]: each["why"] for each in document["not_checked"]}


@contextmanager
def stopped(host, program):
    (pid,) = host.processes(program)
    host.signal(pid, "STOP")
    try:
        yield
    finally:
        host.signal(pid, "CONT")


def test_a_healthy_pool_is_quiet(pool):
    document = ask(pool, "check")
    assert found(document) == document["not_checked"] == []
    assert document["condor_version"] == pool.central.run("condor_version").split()[1]
    roles = {host["name"]: host["roles"] for host in document["hosts"]}
    assert roles == {SCHEDD: ["submit"], STARTD: ["execute"], CENTRAL: ["central"]}


def test_the_daemons_give_the_same_outage_bounds_as_their_files(pool, repository):
    running = ask(pool, "outages")
    filed = lint(pool, "outages", "--pool", repository, "--condor-version", running["condor_version"])
    assert bounds(running) == bounds(json.loads(filed.stdout))
    assert {status for _, status, _, _ in bounds(running)} == {"known"}


def test_only_what_was_changed_is_drift(pool, repository):
    submit, execute = (repository / role / "condor_config" for role in ("submit", "execute"))
    submit.write_text(submit.read_text().replace("LEASE_MINUTES = 70", "LEASE_MINUTES = 90"))
    execute.write_text(execute.read_text().replace("NUM_CPUS = 1\n", ""))
    line = submit.read_text().splitlines().index("LEASE_MINUTES = 90") + 1
    document = ask(pool, "check", repository)
    assert [(each["rule"], each["knobs"], each["line"], each["hosts"]) for each in found(document)] == [
        ("drifted-value", ["LEASE_MINUTES"], line, [SCHEDD]),
        ("unmanaged-knob", ["NUM_CPUS"], None, [STARTD]),
    ]


def test_the_leases_of_idle_and_running_jobs_are_used(pool):
    pool.submit.run("condor_submit", "-", as_nobody=True, stdin=JOBS)
    rows = ask(pool, "outages")["outages"]
    safe = {row["jobs"]: row["safe_seconds"] for row in rows if "jobs" in row and row["scenario"] == "submit-restart"}
    assert safe.pop(f"2 vanilla jobs at {SCHEDD} with lease 60") == 0
    ((name, seconds),) = safe.items()
    assert name.startswith("3 vanilla jobs") and seconds > 3600


def test_a_stopped_daemon_is_named_and_its_role_is_unknown(pool):
    with stopped(pool.submit, "condor_schedd"):
        document = ask(pool, "outages", "--timeout", 12)
    assert unchecked(document)[f"the schedd on {SCHEDD}"] == "it did not answer within 12 s"
    assert {row["status"] for row in document["outages"] if row["scenario"] == "submit-restart"} == {"unknown"}


def test_a_denial_and_a_loopback_ad_are_named_and_the_rest_is_checked(pool):
    pool.central.run("condor_advertise", "UPDATE_STARTD_AD", stdin=LOOPBACK_AD)
    with (pool.execute.folder / "condor_config").open("a") as file:
        file.write("STARTD.DENY_READ = *\n")
    (pid,) = pool.execute.processes("condor_startd")
    pool.execute.signal(pid, "HUP")
    log = pool.execute.folder / "log" / "StartLog"
    pool.wait_for("the reconfiguration", lambda: "Got SIGHUP" in log.read_text(), 30)
    document = ask(pool, "check")
    assert "refused" in unchecked(document)[f"the startd on {STARTD}"]
    assert {host["name"] for host in document["hosts"]} == {SCHEDD, CENTRAL}
    assert [each["hosts"] for each in found(document, "loopback-ad")] == [["lost.lab.test"]]


def test_a_dead_collector_is_status_2(pool):
    pool.central.crash()
    done = lint(pool, "check", "--collector", pool.collector)
    assert (done.returncode, done.stdout) == (2, "")
    assert f"the collector {pool.collector} could not be read: it cannot be reached" in done.stderr

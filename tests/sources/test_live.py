"""`--live`, through the released tools and through the bindings."""

import os

import pytest
from reported import NO_LEASE, SITE, bounds, configuration, shown
from support import found, run, write

from condor_lint.checks.engine.run import check_pool
from condor_lint.model.capacity.readings import descriptor_limit
from condor_lint.pool import Pool, Source
from condor_lint.sources.live.host import read_live
from condor_lint.sources.live.system import System
from condor_lint.sources.request import Request, read_pool
from condor_lint.sources.settings.options import Stated
from condor_lint.sources.settings.reading import Settings
from condor_lint.sources.settings.stated import Statements

LIVE = "--live"


@pytest.fixture
def this_host(tmp_path, monkeypatch):
    """Makes a text this host's configuration, with no condor_config_val on PATH."""
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    monkeypatch.setenv("_CONDOR_NETWORK_INTERFACE", "127.0.0.1")

    def configure(text):
        path = configuration(tmp_path, f"{text}LOCAL_DIR = {tmp_path}\n")
        monkeypatch.setenv("CONDOR_CONFIG", str(path))
        return path

    return configure


@pytest.fixture
def with_tool(this_host, real_tool, monkeypatch):
    monkeypatch.setenv("PATH", str(real_tool.program.parent))
    return this_host


def live_host():
    (host,) = read_pool(Request(live=True)).seen
    return host


def same_as_files(path):
    host = live_host()
    facts = [f"--fact={name}={value}" for name, value in host.sysctl]
    assert bounds(LIVE) == bounds("--pool", path, "--condor-version", host.version, *facts)
    return host


@pytest.mark.parametrize("text", [SITE, NO_LEASE], ids=["site", "no-lease"])
def test_the_tool_gives_the_bounds_of_the_files(with_tool, real_tool, text):
    assert str(same_as_files(with_tool(text)).version) == real_tool.version


@pytest.mark.parametrize("text", [SITE, NO_LEASE], ids=["site", "no-lease"])
def test_the_bindings_give_the_bounds_of_the_files(this_host, text):
    assert not same_as_files(this_host(text)).version_assumed


def test_each_daemon_has_its_view_and_a_value_its_first_line(with_tool):
    path = with_tool(f"{SITE}if $(IsStartd)\nUPDATE_INTERVAL = 33\nendif\nTOOL.TCP_KEEPALIVE_INTERVAL = 1\n")
    host = live_host()
    assert [host.daemon(name).value("UPDATE_INTERVAL").text for name in ("STARTD", "SCHEDD")] == ["33", "300"]
    assert host.daemon("SHADOW").value("TCP_KEEPALIVE_INTERVAL").text == "100"
    origin = host.master.value("JOB_DEFAULT_LEASE_DURATION").origin
    assert (str(origin.file), origin.line, origin.last_line) == (str(path), 4, 5)


def test_a_template_that_the_schedd_applies_by_itself_is_applied_once(with_tool):
    with_tool("use ROLE : Submit\nJOB_TRANSFORM_NAMES = A\nJOB_TRANSFORM_A = SET X 1\n")
    names = live_host().daemon("SCHEDD").items("JOB_TRANSFORM_NAMES").value
    assert names in (("A",), ("A", "PelicanRetry"))


def test_the_bindings_name_their_limits_and_set_nothing_on_a_stock_host(this_host):
    this_host("use ROLE : Personal\nTown = Genève\n")
    document = run("check", LIVE, "--format", "json").json
    assert found(document) == []
    assert any("wrong type" in each for each in document["assumptions"])
    assert shown("Town", LIVE)["state"] == "unknown"


def test_the_bindings_take_the_version_of_the_master(this_host, tmp_path):
    this_host("use ROLE : Submit\nALIVE_INTERVAL = 77\n")
    write(tmp_path, {"log/.master_address": "<127.0.0.1:9618>\n$CondorVersion: 23.0.3 2024-01-04 $\n"})
    host = live_host()
    assert (str(host.version), host.master.value("ALIVE_INTERVAL").text) == ("23.0.3", "77")


BROKEN = [
    ("not a statement", "syntax-error"),
    ("use ROLE : Exeucte", "unknown-template"),
    ("include : /nonexistent/file", "failed-include"),
    ("if a b\nendif", "bad-conditional"),
]


def refused(configure, line, rule):
    path = configure(f"A = 1\n{line}\n")
    findings = found(run("check", LIVE, "--format", "json").json)
    assert [(each["rule"], each["file"], each["line"]) for each in findings] == [(rule, str(path), 2)]


@pytest.mark.parametrize(("line", "rule"), BROKEN)
def test_a_line_that_the_tool_refuses_is_a_finding(with_tool, line, rule):
    refused(with_tool, line, rule)


def test_a_line_that_the_bindings_refuse_is_a_finding_and_no_bound_is_known(this_host):
    refused(this_host, *BROKEN[0])
    assert {status for scenario, status, _, _ in bounds(LIVE) if scenario != "central-outage"} == {"unknown"}


def test_a_failure_with_no_line_is_an_error(with_tool):
    with_tool("LOCAL_CONFIG_FILE = /nonexistent/file\n")
    result = run("check", LIVE)
    assert (result.status, "/nonexistent/file" in result.err) == (2, True)


def test_a_cycle_is_an_error_not_a_hang(with_tool, monkeypatch):
    with_tool("A = $(B)\nB = $(A)\n")
    monkeypatch.setenv("CONDOR_LINT_LIVE_TIMEOUT", "0.5")
    result = run("check", LIVE)
    assert (result.status, "did not finish" in result.err) == (2, True)


def test_a_repository_and_the_live_host_are_told_apart(this_host, tmp_path):
    pool = read_pool(Request(paths=(str(this_host(SITE)),), live=True))
    assert [host.source for host in pool.seen] == [Source.FILES, Source.LIVE]


@pytest.fixture
def system(this_host, tmp_path):
    """A master under condor.service whose schedd has 4096 descriptors, and the schedd of another master."""
    write(tmp_path, {"log/InstanceLock": ""})
    lock = (tmp_path / "log/InstanceLock").stat()
    held = f"{os.major(lock.st_dev):02x}:{os.minor(lock.st_dev):02x}:{lock.st_ino}"
    files = {
        "proc/locks": f"1: POSIX  ADVISORY  WRITE 20 {held} 0 EOF\n",
        "proc/20/cgroup": "0::/system.slice/condor.service/leaf\n",
        "proc/sys/net/ipv4/ip_local_port_range": "2000\t3000\n",
        "usr/lib/systemd/system/condor.service": "[Service]\nLimitNOFILE=32768\n",
        "usr/lib/systemd/system/condor.service.d/a.conf": "[Service]\nTasksMax=1\n",
        "etc/systemd/system/condor.service.d/a.conf": "[Service]\nTasksMax=2\n",
    }
    for pid, name, parent, limit in ((11, "schedd", 10, 99), (20, "master", 1, 32768), (21, "schedd", 20, 4096)):
        files[f"proc/{pid}/status"] = f"Name:\tcondor_{name}\nPPid:\t{parent}\nUid:\t0\t0\t0\t0\n"
        files[f"proc/{pid}/limits"] = f"Max open files            {limit}       32768       files\n"
    return System(str(write(tmp_path / "system", files)))


def test_the_unit_the_kernel_and_the_processes_feed_the_model(this_host, system):
    this_host("use ROLE : Submit\nSCHEDD_MAX_FILE_DESCRIPTORS = 50000\n")
    host = read_live(Statements(Settings(), {}, Stated()), system).hosts[0]
    assert [(line.spelling, line.raw) for line in host.service] == [("LimitNOFILE", "32768"), ("TasksMax", "2")]
    assert host.sysctl == (("net.ipv4.ip_local_port_range", "2000 3000"),)
    assert descriptor_limit(host, "SCHEDD").limit == 4096
    assert descriptor_limit(host.with_lines("SCHEDD_MAX_FILE_DESCRIPTORS = 9000", "--set"), "SCHEDD").limit == 9000
    (finding,) = check_pool(Pool((host,)), lambda rule: rule == "descriptor-limit-capped").findings
    assert "has not taken effect" in finding.message


def test_the_unit_is_left_out_when_it_did_not_start_the_master(this_host, system):
    this_host("use ROLE : Submit\n")
    write(system.root, {"proc/20/cgroup": "0::/user.slice\n"})
    assert read_live(Statements(Settings(), {}, Stated()), system).hosts[0].service == ()


def test_the_bindings_show_a_knob_that_their_own_configuration_empties_too(this_host):
    this_host("use ROLE : Submit\n")
    assert live_host().master.value("USER_CONFIG_FILE").assignment.raw == ""

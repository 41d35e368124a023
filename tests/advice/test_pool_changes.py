from dataclasses import replace

import pytest
from support import pool_of, write

from condor_lint.catalog import Version
from condor_lint.commands.check.fingerprints import fingerprint, fingerprints
from condor_lint.commands.diff.changes import compare, finding_changes
from condor_lint.commands.diff.hosts import host_changes
from condor_lint.commands.diff.value_changes import Presence, value_changes
from condor_lint.findings import Finding, Location, Outcome, Severity
from condor_lint.pool.readers import reader_of


def changed(tmp_path, before, after):
    old, new = pool_of(tmp_path / "old", submit=before), pool_of(tmp_path / "new", submit=after)
    return {(each.knob, *each.only_for): each for each in value_changes(host_changes(old, new))}


def texts(change):
    return change.before.text, change.after.text


def test_value_changes_through_a_macro(tmp_path):
    lease = "JOB_DEFAULT_LEASE_DURATION = $(LEASE)"
    changes = changed(tmp_path, f"LEASE = 3600\n{lease}", f"LEASE = 600\n{lease}")
    assert texts(changes["JOB_DEFAULT_LEASE_DURATION",]) == ("3600", "600")


def test_value_changes_through_a_computed_name(tmp_path):
    rest = "KIND = BIG\nMAX_JOBS_RUNNING = $(LIMIT_$(KIND))"
    changes = changed(tmp_path, f"LIMIT_BIG = 1\n{rest}", f"LIMIT_BIG = 2\n{rest}")
    assert texts(changes["MAX_JOBS_RUNNING",]) == ("1", "2")


def test_default_follows_the_macro_that_it_names(tmp_path):
    assert texts(changed(tmp_path, "LOG = /a", "LOG = /b")["SCHEDD_LOG",]) == ("/a/SchedLog", "/b/SchedLog")


def test_template_changes_values(tmp_path):
    assert "STARTD" in changed(tmp_path, "", "use ROLE : Execute")["DAEMON_LIST",].after.text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("A = 1\nB = $(A)", "# moved\n\nB = $(A)\nA = 1"),
        ("", "JOB_DEFAULT_LEASE_DURATION = 2400"),
        ("A = 1\nA = 2", "A = 3\nA = 2"),
        ("H = $(FULL_HOSTNAME)\nA = $(FULL_HOSTNAME)", "H = $(FULL_HOSTNAME)\nA = $(H)"),
        ("SCHEDD_INTERVAL_TIMESLICE = 0.1", "SCHEDD.SCHEDD_INTERVAL_TIMESLICE = 0.1"),
    ],
)
def test_edit_that_leaves_the_values_is_no_change(tmp_path, before, after):
    assert changed(tmp_path, before, after) == {}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("A = $(FULL_HOSTNAME)", "A = $(IP_ADDRESS)"),
        ("A = $ENV(ONE)", "A = $ENV(TWO)"),
        ("if $ENV(X)\nA = 1\nendif", "if $ENV(X)\nA = 2\nendif"),
    ],
)
def test_unknown_value_can_change(tmp_path, before, after):
    assert ("A",) in changed(tmp_path, before, after)


def test_prefixed_line_changes_the_knob_for_its_daemon(tmp_path):
    changes = changed(tmp_path, "", "SHADOW.TCP_KEEPALIVE_INTERVAL = 60")
    assert {key: texts(each) for key, each in changes.items()} == {("TCP_KEEPALIVE_INTERVAL", "SHADOW"): ("360", "60")}


def test_no_default_that_differs_between_versions_is_missed(tmp_path):
    before = pool_of(tmp_path, version="9.0", submit="LOCAL_DIR = /var")
    after = replace(before, hosts=tuple(host.at_version(Version(25, 0, 13)) for host in before.hosts))
    [old], [new] = before.seen, after.seen
    expected = {
        name
        for name in new.catalog.defaults
        if "." not in name and "SCHEDD" in new.catalog.knob(name).readers and name in old.catalog.defaults
        for daemon in [reader_of(new, name)]
        if daemon.value(name).text != old.daemon(daemon.subsystem).value(name).text
    }
    assert expected
    assert expected <= {change.knob for change in compare(before, after).values}


def test_hosts_share_an_entry_and_may_come_go_or_be_renamed(tmp_path):
    def pool(folder, interval, **hosts):
        files = {
            f"{name}/condor_config": f"use ROLE : {role}\nUPDATE_INTERVAL = {interval}\n"
            for name, role in hosts.items()
        }
        return pool_of(write(tmp_path / folder, files))

    before = pool("old", 100, a="Execute", b="Execute", c="CentralManager")
    changes = compare(before, pool("new", 200, a="Execute", d="Execute", e="Submit"))
    assert changes.hosts.renamed == {"b/condor_config": "d/condor_config"}
    assert [host.name for host in (*changes.hosts.added, *changes.hosts.removed)] == [
        "e/condor_config",
        "c/condor_config",
    ]
    assert [(each.presence, each.hosts) for each in changes.values if each.knob == "UPDATE_INTERVAL"] == [
        (Presence.KEPT, ("a/condor_config", "d/condor_config")),
        (Presence.ADDED, ("e/condor_config",)),
        (Presence.REMOVED, ("c/condor_config",)),
    ]
    assert len(changes.outages.pairs) == len(changes.outages.after)


def finding(line=1, file="/pool/a.conf", value="1", severity=Severity.WARNING, hosts=("a",), message="wrong"):
    return Finding("rule", severity, message, (Location(file, line, statement=f"X = {value}", knob="X"),), hosts=hosts)


def between(before, after, renamed=None):
    changes = finding_changes(Outcome(tuple(before), ()), Outcome(tuple(after), ()), renamed)
    return list(changes.new), list(changes.fixed)


@pytest.mark.parametrize(
    "later",
    [
        finding(line=9),
        finding(file="/pool/b.conf"),
        finding(message="reworded"),
        finding(value="2"),
        finding(severity=Severity.NOTE),
    ],
)
def test_finding_is_recognised(later):
    assert between([finding()], [later]) == ([], [])


@pytest.mark.parametrize("later", [finding(severity=Severity.ERROR), finding(value="2", message="more wrong")])
def test_worse_finding_is_new_and_fixes_nothing(later):
    assert between([finding()], [later]) == ([later], [])


def test_second_instance_is_new():
    assert between([finding()], [finding(line=2), finding(line=5)]) == ([finding(line=5)], [])
    assert between([finding()], [finding(file="/pool/0.conf"), finding()]) == ([finding(file="/pool/0.conf")], [])


def test_finding_comes_and_goes_host_by_host():
    before, after = [finding(hosts=("a", "b"))], [finding(hosts=("a", "c"))]
    assert between(before, after) == ([finding(hosts=("c",))], [finding(hosts=("b",))])
    assert between(before, after, {"b": "c"}) == ([], [])


def test_fingerprint_is_the_same_in_every_release_and_checkout():
    assert fingerprint(finding(), "/pool") == "1a8a7d3ae3951f843f6eab20252d4ab6"
    assert fingerprint(finding(7, "/other/a.conf", message="reworded"), "/other") == fingerprint(finding(), "/pool")


def test_repeats_are_numbered_from_the_top():
    mark = fingerprint(finding(), "/pool")
    assert fingerprints([finding(line=8), finding(line=2)], "/pool") == (f"{mark}-2", mark)

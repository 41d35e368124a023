"""Runs the commands that each incident's README shows."""

import re

import pytest
from support import ROOT, found, run

INCIDENTS = sorted(path.name for path in (ROOT / "examples").glob("incident-*"))


@pytest.fixture
def answers(monkeypatch):
    def of(incident, side="before"):
        folder = ROOT / "examples" / incident
        monkeypatch.chdir(folder)
        commands = re.findall(r"^\$ condor-lint (.*)$", (folder / "README.md").read_text(), re.MULTILINE)
        return [run(*command.replace("before", side).split(), "--format", "json").json for command in commands]

    return of


def scenarios(document):
    return {entry["scenario"]: entry for entry in document["outages"]}


def knobs(changes):
    return [change["knob"] for change in changes]


@pytest.mark.parametrize("incident", INCIDENTS)
def test_the_repaired_pool_passes_check(incident):
    assert found(run("check", ROOT / "examples" / incident / "after", "--format", "json").json) == []


def test_a_the_kernel_notices_a_partition_after_the_lease(answers):
    outages, advice = answers("incident-a")
    partition = scenarios(outages)["network-partition"]
    assert partition["safe_seconds"] < 600 and partition["mode"] == "undetected-disconnect"
    assert "net.ipv4.tcp_keepalive_time" in partition["limited_by"]
    assert scenarios(outages)["submit-restart"]["safe_seconds"] > 3600
    assert knobs(advice["changes"]) == ["JOBLEASEDURATION"]
    assert ["net.ipv4.tcp_keepalive_time"] in map(knobs, advice["alternatives"])
    assert answers("incident-a", "after")[1]["verdict"] == "already-met"


def test_b_the_schedd_lacks_descriptors_and_the_general_knob_is_masked(answers):
    check, advice = answers("incident-b")
    assert [finding["rule"] for finding in found(check)] == ["descriptors-below-jobs"]
    assert advice["verdict"] == "no-effect"
    assert {"SCHEDD_MAX_FILE_DESCRIPTORS", "SHARED_PORT_MAX_FILE_DESCRIPTORS"} <= set(knobs(advice["changes"]))


def test_c_the_interface_is_the_cause_and_not_the_ad_lifetime(answers):
    advice, check = answers("incident-c")
    assert advice["verdict"] == "no-effect"
    assert "before/execute.conf" in [finding["file"] for finding in check["findings"]]
    assert answers("incident-c", "after")[1]["findings"] == []


def test_d_neither_knob_helps_and_the_lease_does(answers):
    [advice] = answers("incident-d")
    assert advice["verdict"] == "no-effect" and "never ends a running job" in advice["reason"]
    assert any("Above 18" in text for text in advice["side_effects"])
    assert (advice["changes"][0]["knob"], advice["changes"][0]["value"]) == ("JOBLEASEDURATION", "2400")
    [repaired] = answers("incident-d", "after")
    was, now = ({row["scenario"]: row["safe_seconds"] for row in each["before"]} for each in (advice, repaired))
    assert now["schedd-hang"] > was["schedd-hang"] and now["submit-restart"] == 0


def test_e_claims_expire_before_the_master_acts(answers):
    outages, advice = answers("incident-e")
    hang = scenarios(outages)["schedd-hang"]
    assert hang["mode"] == "claim-lease-expired" and hang["lost_seconds"] < 1800
    assert advice["verdict"] == "helps" and "JOBLEASEDURATION" in knobs(advice["changes"])
    repaired = scenarios(answers("incident-e", "after")[0])["schedd-hang"]
    assert (repaired["status"], repaired["safe_seconds"]) == ("known", None)

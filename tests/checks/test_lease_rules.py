import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from lease_support import host_with, transform
from support import pool_of, rules_in

from condor_lint.checks.engine.run import check_pool
from condor_lint.checks.rule_book import rule
from condor_lint.findings import Severity
from condor_lint.model.outage.knobs import OUTAGE_KNOBS
from condor_lint.pool import Pool, Role

MODULES = ("lease_sources", "short_leases", "keepalive", "reconnects", "alives", "ad_lifetimes")
RULES = sorted(rules_in(*(f"leases.{name}" for name in MODULES)))
LEASE = "JOB_DEFAULT_LEASE_DURATION = "


def findings(pool):
    return check_pool(pool, RULES.__contains__).findings


def serious(pool):
    return [finding for finding in findings(pool) if finding.severity is not Severity.NOTE]


def graded(pool, rule_id):
    return [finding.severity.value for finding in findings(pool) if finding.rule == rule_id]


def pasted(pool, remedy):
    """The pool with a remedy's lines appended; None if it has to be carried out by hand."""
    if remedy.startswith("delete") or " make " in remedy or "sysctl" in remedy:
        return None
    for part in re.sub(r" \(jobs already.*?\)", "", remedy).split("; "):
        role, lines = re.fullmatch(r"on (\w+), (.+)", part).groups()
        pool = pool.with_lines(Role(role), lines.replace(" and ", "\n"), "remedy")
    return pool


@pytest.mark.parametrize("version", ["7.6.6", "8.0.4", "8.2", "8.6", "8.8", "9.0", "10.0", "23.0", "25.0", "25.13.2"])
def test_a_stock_pool_gives_few_notes_and_nothing_worse(tmp_path, version):
    pool = pool_of(tmp_path, version=version, submit="", central="", execute="")
    assert serious(pool) == []
    assert len(findings(pool)) == (2 if version in ("7.6.6", "8.0.4") else 1)


@pytest.mark.parametrize(
    ("role", "line", "rule_id"),
    [
        ("submit", LEASE + "0", "zero-lease"),
        ("submit", LEASE, "no-lease"),
        ("submit", LEASE + "10", "lease-raised-to-floor"),
        ("submit", LEASE + "240", "lease-within-update-gap"),
        ("submit", LEASE + "600", "short-lease"),
        ("submit", "ALIVE_INTERVAL = 3600", "short-lease"),
        ("submit", "JOB_LEASE_DURATION = 7200", "unread-lease-macro"),
        ("submit", "TCP_KEEPALIVE_INTERVAL = -1", "keepalive-off"),
        ("submit", "SHADOW.TCP_KEEPALIVE_INTERVAL = 0", "keepalive-off"),
        ("submit", "TCP_KEEPALIVE_INTERVAL = 3600", "lease-below-detection"),
        ("submit", "STARTER_HANDLES_ALIVES = false", "alives-switched-off"),
        ("submit", "MASTER_BACKOFF_CONSTANT = 3000", "master-backoff-outlasts-lease"),
        ("submit", "RECONNECT_BACKOFF_CEILING = 1800", "slow-reconnect"),
        ("submit", "SHADOW_JOB_CLEANUP_RETRY_DELAY = 1", "few-cleanup-retries"),
        ("execute", "STARTER_UPDATE_INTERVAL = 3600", "lease-within-update-gap"),
        ("execute", "UPDATE_INTERVAL = 1200", "ad-lifetime-below-update"),
        ("central", "CLASSAD_LIFETIME = 120", "ad-lifetime-below-update"),
        ("central", "CLASSAD_LIFETIME = 400", "thin-ad-margin"),
    ],
)
def test_one_bad_line_gives_one_finding_that_starts_with_it(tmp_path, role, line, rule_id):
    pool = pool_of(tmp_path, **{"submit": "", "central": "", "execute": "", role: line})
    path = str(tmp_path / role / "condor_config")
    assert [(each.rule, each.line) for each in findings(pool) if each.file == path] == [(rule_id, 2)]
    assert [each.rule for each in serious(pool)] == [rule_id]


@pytest.mark.parametrize(
    ("rule_id", "example"),
    [
        pytest.param(rule_id, example, id=f"{rule_id}-{number}")
        for rule_id in RULES
        for number, example in enumerate(rule(rule_id).bad, 1)
    ],
)
def test_a_remedy_silences_its_rule_and_brings_no_warning(tmp_path, rule_id, example):
    pool = pool_of(tmp_path, dict(example.files), example.version)
    (finding,) = (each for each in findings(pool) if each.rule == rule_id)
    repaired = pasted(pool, finding.remedy) or by_hand(tmp_path, example, finding)
    assert graded(repaired, rule_id) == []
    assert {each.rule for each in serious(repaired)} <= {each.rule for each in serious(pool)}


def by_hand(folder, example, finding):
    files = dict(example.files)
    lines = files["submit/condor_config"].splitlines()
    if kernel := re.search(r"sysctl -w (\S+)=(\d+)", finding.remedy):
        submit = host_with("\n".join(lines[1:]), example.version, sysctl=[kernel.groups()])
        return Pool((submit, host_with("", example.version, "execute")))
    edit = re.search(r"leave JobLeaseDuration at (\d+)", finding.remedy)
    lines[finding.line - 1] = re.sub(r"\d+$", edit[1], lines[finding.line - 1]) if edit else ""
    pool = pool_of(folder, {**files, "submit/condor_config": "\n".join(lines)}, example.version)
    rest = finding.remedy.partition("delete the line, and ")[2]
    return pasted(pool, rest) if rest else pool


def knobs(**choices):
    values = st.fixed_dictionaries({}, optional={name: st.sampled_from(each) for name, each in choices.items()})
    return values.map(lambda chosen: "\n".join(f"{name} = {value}" for name, value in chosen.items()))


@settings(max_examples=60, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(
    version=st.sampled_from(["8.8", "23.0", "25.0", "25.13.2"]),
    submit=knobs(
        JOB_DEFAULT_LEASE_DURATION=["", 0, 10, 240, 600, 1800, 7200, 20000],
        ALIVE_INTERVAL=[30, 1200],
        TCP_KEEPALIVE_INTERVAL=[-1, 0, 60, 3600],
        NOT_RESPONDING_TIMEOUT=[600, 2000, 20000],
        RECONNECT_BACKOFF_CEILING=[30, 1800],
        STARTER_HANDLES_ALIVES=["false"],
        TIMEOUT_MULTIPLIER=[3, 40],
    ),
    execute=knobs(
        STARTER_UPDATE_INTERVAL=[30, 900, 3600],
        STARTER_UPLOAD_TIMEOUT=[30, 3600],
        MAX_CLAIM_ALIVES_MISSED=[2, 20],
        UPDATE_INTERVAL=[30, 1200],
    ),
    central=knobs(CLASSAD_LIFETIME=[0, 120, 400, 3600]),
)
def test_following_the_remedies_leads_to_a_pool_without_warnings(version, submit, execute, central):
    texts = {"submit": submit, "execute": execute, "central": central}
    pool = Pool(tuple(host_with(text, version, role) for role, text in texts.items()))
    followed = []
    while warnings := serious(pool):
        assert warnings[0].remedy and warnings[0].remedy not in followed
        followed.append(warnings[0].remedy)
        pool = pasted(pool, warnings[0].remedy)


def test_a_long_lease_makes_up_for_what_would_otherwise_be_a_warning(tmp_path):
    pool = pool_of(
        tmp_path,
        submit=LEASE + "20000\nTCP_KEEPALIVE_INTERVAL = 3600\nSTARTER_HANDLES_ALIVES = false",
        execute="STARTER_UPDATE_INTERVAL = 3600",
    )
    assert serious(pool) == []


def test_a_slightly_shorter_lease_is_a_note(tmp_path):
    assert graded(pool_of(tmp_path, submit=LEASE + "2200"), "short-lease") == ["note"]


def test_the_old_default_lease_is_judged_against_its_own_version(tmp_path):
    text = "JobLeaseDuration = 1200\nSUBMIT_EXPRS = JobLeaseDuration"
    assert graded(pool_of(tmp_path, version="8.2", submit=text), "short-lease") == []
    assert graded(pool_of(tmp_path, version="25.0", submit=text), "short-lease") == ["warning"]


def test_a_lease_for_some_jobs_is_reported_at_its_transform(tmp_path):
    (finding,) = serious(pool_of(tmp_path, submit=transform("REQUIREMENTS WantShort\nSET JobLeaseDuration 60")))
    assert (finding.line, finding.locations[0].label) == (3, "some jobs get a lease of 1 min")


def test_a_lease_that_cannot_be_told_is_not_checked(tmp_path):
    outcome = check_pool(pool_of(tmp_path, submit=LEASE + "RunTime / 4"), RULES.__contains__)
    assert outcome.findings == ()
    assert "depends on the job" in outcome.not_checked[0].why


def test_unlike_execute_hosts_share_the_finding_for_one_short_lease(tmp_path):
    files = {f"node{n}/condor_config": f"use ROLE : Execute\nSTARTER_UPDATE_INTERVAL = {n}\n" for n in (100, 200)}
    (finding,) = serious(pool_of(tmp_path, files, submit=LEASE + "600"))
    assert len(finding.hosts) == 3
    assert finding.locations[1].statement == "STARTER_UPDATE_INTERVAL = 200"


def test_a_lease_macro_that_a_value_refers_to_is_read(tmp_path):
    assert serious(pool_of(tmp_path, submit=f"JOB_LEASE_DURATION = 7200\n{LEASE}$(JOB_LEASE_DURATION)")) == []


@pytest.mark.parametrize(
    ("submit", "severity"), [("", "note"), ("SUBMIT_EXPRS = JobLeaseDuration\nJobLeaseDuration = -1", "warning")]
)
def test_too_many_alives_missed_is_a_warning_only_where_jobs_lack_a_lease(tmp_path, submit, severity):
    submit = "STARTER_HANDLES_ALIVES = false\n" + submit
    pool = pool_of(tmp_path, submit=submit, execute="MAX_CLAIM_ALIVES_MISSED = 20")
    assert (graded(pool, "too-many-alives-missed"), graded(pool, "inert-alives-missed")) == ([severity], [])


def test_a_short_lifetime_with_a_short_interval_is_right_for_slots(tmp_path):
    roles = {"central": "CLASSAD_LIFETIME = 180", "execute": "UPDATE_INTERVAL = 30"}
    (note,) = findings(pool_of(tmp_path, **roles))
    assert note.severity is Severity.NOTE
    assert note.knobs == ("CLASSAD_LIFETIME", "SCHEDD_INTERVAL", "MASTER_UPDATE_INTERVAL")
    (warning,) = serious(pool_of(tmp_path, submit="", **roles))
    assert warning.message.startswith("healthy schedds")


@pytest.mark.parametrize(("keepalive", "severity"), [(360, "note"), (-1, "warning")])
def test_keepalive_stands_in_for_the_broker_heartbeat(tmp_path, keepalive, severity):
    text = f"CCB_ADDRESS = cm.example.org\nCCB_HEARTBEAT_INTERVAL = 0\nTCP_KEEPALIVE_INTERVAL = {keepalive}"
    assert graded(pool_of(tmp_path, execute=text), "ccb-heartbeat-off") == [severity]


@pytest.mark.parametrize("seconds", [0, 3600])
def test_a_longer_upload_timeout_is_not_called_short(tmp_path, seconds):
    pool = pool_of(tmp_path, submit=LEASE + "1200", execute=f"STARTER_UPLOAD_TIMEOUT = {seconds}")
    assert graded(pool, "short-upload-timeout") == []


@pytest.mark.parametrize("value", [0, -1, 1, 2**31 - 1, "1e400", "soon"])
def test_no_extreme_value_stops_the_rules(value):
    for name in {name for knob in OUTAGE_KNOBS for name in knob.names} | {"CLASSAD_LIFETIME", "UPDATE_INTERVAL"}:
        pool = Pool(tuple(host_with(f"{name} = {value}", role=role.value) for role in Role))
        assert all(finding.locations for finding in findings(pool)), name

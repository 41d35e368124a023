import pytest
from support import pool_of

from condor_lint.checks.engine.run import check_pool
from condor_lint.model import security
from condor_lint.pool import Role

RULES = {
    "bad-security-requirement",
    "central-manager-mismatch",
    "contradictory-security",
    "daemon-not-authorised",
    "no-common-authentication",
    "required-against-never",
    "unknown-authentication-method",
}
POOL = "CONDOR_HOST = cm.example.org\n"
AUTHENTICATION = "SEC_DEFAULT_AUTHENTICATION"
METHODS = "SEC_DEFAULT_AUTHENTICATION_METHODS"
NO_MATCH_SESSION = "SEC_ENABLE_MATCH_PASSWORD_AUTHENTICATION = false\n"


def outcome(folder, files=None, version="25.0", **roles):
    return check_pool(pool_of(folder, files, version, **roles), RULES.__contains__)


def verdicts(folder, files=None, version="25.0", **roles):
    return [(each.rule, each.severity.value) for each in outcome(folder, files, version, **roles).findings]


# Each row was run on 23.9.6 daemons on two hosts: the startd reached the collector exactly where no rule is named.
@pytest.mark.parametrize(
    ("central", "execute", "rule"),
    [
        ("", "", None),
        ("ALLOW_DAEMON =", "", "daemon-not-authorised"),
        ("ALLOW_DAEMON =\nLEGACY_ALLOW_SEMANTICS = true", "", None),
        ("DENY_WRITE = *", "", None),
        ("DENY_DAEMON = *", "", "daemon-not-authorised"),
        ("ALLOW_NEGOTIATOR =", "", None),
        (f"{AUTHENTICATION} = REQUIRED", f"{METHODS} = FS", "no-common-authentication"),
        (f"{AUTHENTICATION} = PREFERRED", f"{METHODS} = FS", "no-common-authentication"),
        ("", f"{METHODS} = FS", None),
        ("SEC_DEFAULT_ENCRYPTION = REQUIRED", f"{METHODS} = FS", "no-common-authentication"),
        (f"{AUTHENTICATION} = REQUIRED\n{METHODS} = FS", f"{METHODS} = FS", "no-common-authentication"),
        (f"{AUTHENTICATION} = REQUIRED", "SEC_CLIENT_AUTHENTICATION = NEVER", "required-against-never"),
        ("SEC_DEFAULT_ENCRYPTION = REQUIRED", "SEC_CLIENT_ENCRYPTION = NEVER", "required-against-never"),
        ("SEC_DAEMON_INTEGRITY = NEVER", "SEC_CLIENT_INTEGRITY = REQUIRED", "required-against-never"),
        ("SEC_DAEMON_NEGOTIATION = REQUIRED", "SEC_CLIENT_NEGOTIATION = NEVER", "required-against-never"),
        ("SEC_DAEMON_NEGOTIATION = NEVER", "SEC_CLIENT_NEGOTIATION = REQUIRED", None),
        ("", "SEC_CLIENT_AUTHENTICATION = NEVER\nSEC_CLIENT_ENCRYPTION = REQUIRED", "contradictory-security"),
        ("", "SEC_DEFAULT_ENCRYPTION = MANDATORY", "bad-security-requirement"),
    ],
)
def test_rules_agree_with_real_daemons(tmp_path, central, execute, rule):
    base = f"{POOL}{METHODS} = CLAIMTOBE\nALLOW_WRITE = *\nALLOW_DAEMON = *\nALLOW_NEGOTIATOR = *\n"
    found = verdicts(tmp_path, version="23.9.6", central=base + central, execute=base + execute)
    assert [name for name, _ in found] == ([rule] if rule else [])


def test_a_stand_in_is_never_one_end_of_a_failed_call(tmp_path):
    assert verdicts(tmp_path, central=f"{AUTHENTICATION} = REQUIRED\n{METHODS} = PASSWORD") == []


def test_daemons_of_one_host_need_no_network_method_and_no_list(tmp_path):
    text = f"use ROLE : Personal\n{AUTHENTICATION} = REQUIRED\n{METHODS} = FS\nALLOW_WRITE = *\n"
    assert verdicts(tmp_path, {"condor_config": text}) == []


@pytest.mark.parametrize(("extra", "expected"), [("", []), (NO_MATCH_SESSION, [("no-common-authentication", "error")])])
def test_a_match_session_spares_the_schedd_from_authenticating_to_the_startd(tmp_path, extra, expected):
    submit = f"{POOL}{METHODS} = SSL"
    execute = f"{POOL}{extra}{AUTHENTICATION} = REQUIRED\n{METHODS} = PASSWORD"
    assert verdicts(tmp_path, submit=submit, execute=execute) == expected


def test_without_a_match_session_the_schedd_must_admit_the_negotiator(tmp_path):
    (finding,) = outcome(tmp_path, central=POOL, submit=f"{POOL}{NO_MATCH_SESSION}ALLOW_WRITE = *").findings
    assert "ALLOW_NEGOTIATOR is not set" in finding.message


def test_the_level_of_the_command_outranks_the_default(tmp_path):
    central = f"{AUTHENTICATION} = REQUIRED\n{METHODS} = FS\nCOLLECTOR.SEC_DAEMON_AUTHENTICATION_METHODS = TOKEN"
    assert verdicts(tmp_path, central=central, execute=f"{METHODS} = idtokens") == []


@pytest.mark.parametrize(("allowed", "count"), [("condor@example.org", 1), ("*.example.org", 0), ("*@*", 0)])
def test_a_list_of_users_demands_authentication(tmp_path, allowed, count):
    assert len(verdicts(tmp_path, central=f"ALLOW_DAEMON = {allowed}", execute=f"{METHODS} = PASSWORD")) == count


def test_hosts_that_name_different_collectors_need_not_agree_on_security(tmp_path):
    central = "COLLECTOR_HOST = $(FULL_HOSTNAME):9619\nSEC_DEFAULT_ENCRYPTION = REQUIRED"
    assert verdicts(tmp_path, central=central, execute=f"{POOL}SEC_DEFAULT_ENCRYPTION = NEVER") == []


@pytest.mark.parametrize(
    ("version", "value", "severity"),
    [
        ("10.0", "GSI", "error"),
        ("10.0", "FS, GSI, SSL", "warning"),
        ("9.0", "GSI", None),
        ("8.8", "FS, IDTOKENS, SSL", "warning"),
        ("25.0", "FS, scitoken # GSI is gone", None),
        ("25.0", "$ENV(METHOD), GSI", "warning"),
    ],
)
def test_an_unknown_method_gives_one_finding_for_the_pool(tmp_path, version, value, severity):
    text = f"{POOL}{AUTHENTICATION} = REQUIRED\nSEC_DAEMON_AUTHENTICATION_METHODS = $({METHODS})\n{METHODS} = {value}\n"
    files = {"common/10-pool.conf": text, "central/50.conf": "use ROLE : CentralManager\n"}
    found = verdicts(tmp_path, {**files, "execute/50.conf": "use ROLE : Execute\n"}, version)
    assert [level for rule, level in found if rule == "unknown-authentication-method"] == [severity] * bool(severity)
    assert len(found) == 1 or not severity


@pytest.mark.parametrize(("value", "severity"), [("GSI", "error"), (f"$({METHODS}), GSI", "warning")])
def test_a_fragment_is_left_without_a_method_only_if_it_replaces_the_list(tmp_path, value, severity):
    found = verdicts(tmp_path, {"20-security.conf": f"{METHODS} = {value}\n"}, "10.0")
    assert found == [("unknown-authentication-method", severity)]


@pytest.mark.parametrize(
    ("version", "value", "fixed", "safe"),
    [("25.0", "FS, GSI", "FS", True), (None, "FS, GSI", "FS", False), ("25.0", "FS, KERBROS", "FS, KERBEROS", False)],
)
def test_dropping_gsi_is_safe_only_on_a_stated_version(tmp_path, version, value, fixed, safe):
    (finding,) = outcome(tmp_path, version=version, submit=f"{METHODS} = {value}").findings
    assert (finding.fix.edits[0].new, finding.fix.safe) == (f"{METHODS} = {fixed}".encode(), safe)


@pytest.mark.parametrize(
    ("value", "severity"),
    [("ALWAYS", "error"), ('"REQUIRED"', "error"), ("ON", "warning"), ("FS", "warning"), ("PREFERED", "note")],
)
def test_a_requirement_is_read_by_its_first_letter(tmp_path, value, severity):
    assert verdicts(tmp_path, submit=f"{AUTHENTICATION} = {value}") == [("bad-security-requirement", severity)]


@pytest.mark.parametrize("template", ["", "use SECURITY : HOST_BASED"])
@pytest.mark.parametrize(("version", "lines"), [("8.8", []), ("9.0", [3]), ("25.0", [3])])
def test_allow_write_stops_covering_daemons(tmp_path, template, version, lines):
    central = f"{POOL}ALLOW_WRITE = *.example.org" if not template else f"{template}\nALLOW_WRITE = *.example.org"
    found = outcome(tmp_path, version=version, central=central, submit=POOL, execute=POOL).findings
    assert [each.line for each in found] == lines


@pytest.mark.parametrize(
    "files",
    [
        {"config.d/50-cm.conf": "use ROLE : CentralManager\nALLOW_WRITE = *\n"},
        {
            "condor_config": "LOCAL_CONFIG_DIR = /etc/condor/config.d\n",
            "config.d/50-cm.conf": "use ROLE : CentralManager\nALLOW_WRITE = *\n",
        },
    ],
)
def test_the_packaged_drop_in_may_admit_the_daemons(tmp_path, files):
    result = outcome(tmp_path, files)
    assert not result.findings
    assert any("ALLOW_DAEMON" in each.what for each in result.not_checked)


@pytest.mark.parametrize("central", ["", "use SECURITY : HOST_BASED", "use SECURITY : recommended\nALLOW_WRITE = *"])
def test_stock_security_is_quiet(tmp_path, central):
    assert verdicts(tmp_path, central=central, submit="", execute="") == []


def test_daemons_may_write(tmp_path):
    (submit,) = pool_of(tmp_path, submit="ALLOW_DAEMON_SCHEDD = condor@example.org").of(Role.SUBMIT)
    lists = security.authorization(submit.daemon("SCHEDD"), security.Level.WRITE)
    assert [each.name for each in lists.allow] == ["ALLOW_DAEMON_SCHEDD"]


@pytest.mark.parametrize(
    ("name", "severity"),
    [
        ("cm.exmaple.org", "warning"),
        ("old.example.org", "warning"),
        ("cm.cluster.internal", "note"),
        ("CM.example.org:9620?sock=collector2", None),
        ("cm", None),
        ("10.0.0.1", None),
        ("spare.example.org, cm.example.org", None),
        ("@CONDOR_HOST@", None),
        ("central-manager.your.domain", None),
        ("$ENV(POOL)", None),
    ],
)
def test_the_odd_one_out_gets_one_finding(tmp_path, name, severity):
    found = outcome(tmp_path, central=POOL, submit=POOL, execute=f"CONDOR_HOST = {name}").findings
    assert [(each.severity.value, each.hosts) for each in found] == [(severity, ("execute/condor_config",))] * bool(
        severity
    )


@pytest.mark.parametrize(("name", "severity"), [("cm.exmaple.org", "warning"), ("head01.example.org", "note")])
def test_the_central_manager_may_know_itself_by_another_name(tmp_path, name, severity):
    (finding,) = outcome(tmp_path, central=f"CONDOR_HOST = {name}", submit=POOL, execute=POOL).findings
    assert (finding.severity.value, finding.hosts) == (severity, ("central/condor_config",))


def test_a_schedd_that_flocks_to_the_pool_has_its_own_central_manager(tmp_path):
    submit = "CONDOR_HOST = other.example.org\nFLOCK_TO = cm.example.org"
    assert verdicts(tmp_path, central=POOL, submit=submit, execute=POOL) == []


@pytest.mark.parametrize(
    ("methods", "version", "cut_off"),
    [
        ("FS, GSI", "9.0", False),
        ("FS, GSI", "10.0", True),
        ("FS, GSI", None, False),
        ("FS, GSI, SSL", "10.0", False),
        ("FS, IDTOKENS", "8.8", True),
        ("FS, IDTOKNS", "10.0", False),
    ],
)
def test_a_method_that_the_version_lacks_is_not_one_in_common(tmp_path, methods, version, cut_off):
    text = f"{POOL}{AUTHENTICATION} = REQUIRED\n{METHODS} = {methods}"
    rules = [rule for rule, _ in verdicts(tmp_path, version=version, central=text, execute=text)]
    assert ("no-common-authentication" in rules) == cut_off
    assert len(set(rules)) <= 1

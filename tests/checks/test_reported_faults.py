"""Kinds of fault that operators have run into. Each gets the same answer however the file is handed over."""

import pytest
from support import ROLE_TEMPLATES, check, run, write

FAULTS = [
    ("execute", "LIFE = 900\nCLAIM_WORKLIFE = ifThenElse(Cpus > 1, LIFE, 60)", ["warning macro-without-dollar"]),
    ("execute", "LIFE = 900\nCLAIM_WORKLIFE = ifThenElse(Cpus > 1, $(LIFE), 60)", []),
    ("execute", "ClassAdLifetime = 120\nSTARTD_ATTRS = ClassAdLifetime", ["warning ad-lifetime-below-update"]),
    ("execute", "MAXJOBRETIREMENTTIME = 43200\nSHUTDOWN_GRACEFUL_TIMEOUT = 1800", ["note shutdown-cuts-retirement"]),
    ("execute", "CLAIM_WORKLIFE = 0", ["note unusual-claim-worklife"]),
    ("execute", "WORNOUT = JobStarts > 9\nSTARTD.DAEMON_SHUTDOWN = $(WORN_OUT) || false", ["error undefined-macro"]),
    ("execute", "START = LoadAvg < (2.0 / $(SHARE))", ["warning invalid-expression"]),
    ("submit", "SYSTEM_PERIODIC_HOLD = NumJobStarts > Most is undefined ? 5 : Most", ["warning misgrouped-operator"]),
    ("execute", "START = TARGET.Project isnt defined", ["warning bad-undefined-test"]),
    ("execute", "MEMORY = $(RAM : 2048)", ["error literal-macro"]),
    ("execute", "OURS = TARGET.A || TARGET.B\nSTART = $(OURS) && TARGET.C", ["warning substitution-regroups"]),
    ("execute", "Image = 2.7.1\nSTARTD_ATTRS = $(STARTD_ATTRS) Image", ["error invalid-expression"]),
    ("submit", "SEC_DEFAULT_AUTHENTICATION_METHODS = FS, GSI", ["warning unknown-authentication-method"]),
    ("submit", "SEC_DEFAULT_AUTHENTICATION_METHODS = GSI", ["error unknown-authentication-method"]),
    ("submit", "SCHEDD_EXPRS = Campus", ["note deprecated-knob"]),
]  # fmt: skip


def verdicts(document):
    return [f"{each['severity']} {each['rule']}" for each in document["findings"] if each["file"]]


@pytest.mark.parametrize(("role", "text", "expected"), FAULTS)
def test_alone_with_its_role_and_in_a_pool(tmp_path, role, text, expected):
    file = write(tmp_path / "alone", {"site.conf": text + "\n"}) / "site.conf"
    assert verdicts(run("check", file, "--format", "json").json) == expected
    assert verdicts(run("check", f"--{role}", file, "--format", "json").json) == expected
    assert verdicts(check(tmp_path / "pool", **{**dict.fromkeys(ROLE_TEMPLATES, ""), role: text})) == expected


def test_short_ad_lifetime_with_frequent_updates_is_quiet_about_execute_ads(tmp_path):
    document = check(tmp_path, central="CLASSAD_LIFETIME = 200", execute="UPDATE_INTERVAL = 40")
    assert [each for each in document["findings"] if "UPDATE_INTERVAL" in each["knobs"]] == []


@pytest.mark.parametrize("name", ["config.d/50-ap.conf", "submit/ap.conf", "submit/limits.conf"])
def test_backup_that_is_read_later_wins(tmp_path, name):
    files = {name: "use ROLE : Submit\nMAX_JOBS_PER_OWNER = 90\n", f"{name}.orig": "MAX_JOBS_PER_OWNER = 10\n"}
    assert verdicts(check(tmp_path, files)) == ["warning stray-copy"]

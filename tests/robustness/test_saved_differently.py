"""Files as other editors and systems save them."""

import gzip

import pytest
from support import check, found, run, write

CONFIGURATION = "# Access point\nuse ROLE : Submit\nJOB_DEFAULT_LEASE_DURATION = 240\n"
DUMP = """\
# Configuration from machine: ap.example.org
DAEMON_LIST = MASTER SCHEDD
JOB_DEFAULT_LEASE_DURATION = 240
# Contributing configuration file(s):
"""
LOG = """\
05/06/24 10:00:00 (7.0) (9): Request to run on slot1@wn was ACCEPTED
05/06/24 10:10:00 (7.0) (9): Can no longer talk to condor_starter <10.0.0.2:9618>
05/06/24 10:10:00 (7.0) (9): JobLeaseDuration remaining: EXPIRED!
05/06/24 10:10:00 (7.0) (9): Reconnect FAILED: Job disconnected too long: JobLeaseDuration (100 seconds) expired
"""


@pytest.mark.parametrize("text", [CONFIGURATION, DUMP], ids=["configuration", "dump"])
def test_line_ends_are_read_or_named(tmp_path, text):
    def findings(line_end):
        write(tmp_path, {"50-ap.conf": text.replace("\n", line_end)})
        return found(run("check", tmp_path / "50-ap.conf", "--format", "json").json)

    assert findings("\r\n") == findings("\n") != []
    assert [(each["rule"], "carriage return" in each["message"]) for each in findings("\r")] == [("bad-encoding", True)]


def test_a_single_line_may_end_in_a_carriage_return(tmp_path):
    assert found(check(tmp_path, {"condor_config": "ALIVE_INTERVAL = 300\r"}), "bad-encoding") == []


@pytest.mark.parametrize(
    "data",
    [
        LOG.replace("\n", "\r").encode(),
        LOG.replace("\n", "\r").encode("utf-16"),
        LOG.replace("\n", "\r\n").encode("utf-8-sig"),
        gzip.compress(LOG.replace("\n", "\r").encode()),
    ],
    ids=["cr", "cr-utf-16", "crlf-bom", "cr-gzip"],
)
def test_a_log_gives_the_same_diagnosis(tmp_path, data):
    def diagnoses(content):
        return run("diagnose", write(tmp_path, {"ShadowLog": content}), "--format", "json").json["diagnoses"]

    assert diagnoses(data) == diagnoses(LOG) != []


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ('format = 1\rversion = "24.0"\r', "carriage return"),
        ("format =\u00a01\n", "a no-break space"),
        ("```toml\nformat = 1\n```\n", "the line is '```toml'"),
        ('format = "1"\n', "without quotes"),
        ('[goals]\nrunning_jobs = "2000"\n', "without quotes"),
    ],
)
def test_refused_settings_name_the_cause(tmp_path, settings, cause):
    result = run("check", write(tmp_path, {"condor-lint.toml": settings, "50-ap.conf": CONFIGURATION}))
    assert result.status == 2
    assert cause in result.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_marked_encoding_spoils_a_configuration_but_not_a_dump(tmp_path, encoding):
    def rules(text, encoding):
        write(tmp_path, {"50-ap.conf": text.encode(encoding)})
        return [each["rule"] for each in found(run("check", tmp_path / "50-ap.conf", "--format", "json").json)]

    assert "bad-encoding" in rules(CONFIGURATION, encoding)
    assert rules(DUMP, encoding) == rules(DUMP, "utf-8")

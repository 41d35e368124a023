import gzip
import os
import subprocess
import sys
import textwrap

import pytest
from support import run, write

from condor_lint.logs import files, tally

MESSAGES = [
    "** $CondorVersion: 23.0.3 2024-01-04 $",
    "(4.0) (9): Can no longer talk to condor_starter <10.0.0.2:9618>",
    "(4.0) (9): JobLeaseDuration remaining: EXPIRED!",
    "(4.0) (9): Reconnect FAILED: Job disconnected too long: JobLeaseDuration (600 seconds) expired",
]
LINES = [f"05/06/24 10:10:00 {message}" for message in MESSAGES]
LOG = "".join(f"{line}\n" for line in LINES)
QUIET = "05/06/24 09:00:00 (3.0) (8): File transfer completed successfully.\n"


def diagnosed(folder, content, *options):
    path = folder / "ShadowLog"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return run("diagnose", path, "--format", "json", *options).json


def assert_understood(document):
    (found,) = document["diagnoses"]
    assert (found["mode"], found["job_ids"], found["lease_seconds"]) == ("undetected-disconnect", ["4.0"], 600)
    assert document["condor_version"] == "23.0.3"
    return [line["line"] for line in found["evidence"]]


@pytest.mark.parametrize(
    "header",
    [
        "05/06/24 10:10:00",
        "5/6 10:10:00",
        "05/06/24 10:10:00.123",
        "05/06/24 10:10:00 (fd:7) (pid:9) (D_ALWAYS:2)",
        "2024-05-06T10:10:00+0200",
        "2024/05/06 10:10:00 CEST",
        "24-05-06_10:10:00",
        "06.05.2024 10:10:00",
        "Mon May  6 10:10:00 2024",
        "10:10:00",
        "1714990200",
        "(1714990200.123)",
    ],
)
@pytest.mark.parametrize("prefix", ["", "> > ", "log/ShadowLog.old:", "ap-1/ShadowLog-123-", "ShadowLog:12:", "12:"])
def test_headers_and_prefixes(tmp_path, header, prefix):
    text = "".join(f"{prefix}{header} {message}\n" for message in MESSAGES)
    assert assert_understood(diagnosed(tmp_path, text)) == [2, 3, 4]


@pytest.mark.parametrize("width", [38, 45, 72])
@pytest.mark.parametrize("quote", ["", "> "])
def test_wrapped_lines(tmp_path, width, quote):
    at_spaces = [part for line in LINES for part in textwrap.wrap(line, width)]
    anywhere = [line[start : start + width] for line in LINES for start in range(0, len(line), width)]
    for parts in (at_spaces, anywhere):
        assert_understood(diagnosed(tmp_path, "Hello, we see this:\n" + "".join(f"{quote}{p}\n" for p in parts)))


@pytest.mark.parametrize(
    "content",
    [
        LOG.replace("\n", "\r\n").encode(),
        LOG.replace("<", "é<").encode("latin-1"),
        LOG.encode("utf-16"),
        LOG.encode("utf-16-be"),
        LOG.encode("utf-8-sig"),
        b"\0" * 600_000 + LOG.encode(),
        LOG.replace("$\n", "$" + "x" * 900_000 + "\n").encode(),
        LOG.rstrip().encode(),
        gzip.compress(LOG[:90].encode()) + gzip.compress(LOG[90:].encode()),
    ],
    ids=["crlf", "latin-1", "utf-16", "utf-16-no-mark", "utf-8-mark", "nuls", "giant-line", "no-last-newline", "gzip"],
)
def test_encodings_keep_line_numbers(tmp_path, content):
    assert assert_understood(diagnosed(tmp_path, content)) == [2, 3, 4]


@pytest.mark.parametrize("block", range(70, 400, 23))
def test_block_ends_change_nothing(tmp_path, monkeypatch, block):
    monkeypatch.setattr(files, "BLOCK", block)
    text = QUIET * 9 + LOG.replace(": JobLeaseDuration (", ":\nJobLeaseDuration (")
    assert assert_understood(diagnosed(tmp_path, text)) == [11, 12, 13]


def test_truncated_gzip_keeps_what_was_read(tmp_path):
    rest = "".join(QUIET.replace("3.0", f"{number}.1") for number in range(500))
    document = diagnosed(tmp_path, gzip.compress((LOG + rest).encode())[:-200])
    assert_understood(document)
    assert "truncated" in document["not_checked"][0]["why"]


def test_folder_reads_the_rotated_log_first_and_names_what_is_no_log(tmp_path):
    (tmp_path / "ShadowLog.old").write_text("\n".join(LINES[:2]))
    (tmp_path / "ShadowLog").write_text("\n".join(LINES[2:]))
    (tmp_path / "notes").write_text("call Ann\n")
    os.mkfifo(tmp_path / "procd_pipe")
    document = run("diagnose", tmp_path, tmp_path / "ShadowLog", "--format", "json").json
    assert assert_understood(document) == [2, 1, 2]
    assert [gap["what"] for gap in document["not_checked"]] == [str(tmp_path / "notes")]


def test_standard_input():
    command = [sys.executable, "-m", "condor_lint", "diagnose", "-"]
    done = subprocess.run(command, input=gzip.compress(LOG.encode()), capture_output=True, check=True)
    assert done.stdout.startswith(b"undetected-disconnect (high confidence)")
    assert b"standard input" in done.stdout


@pytest.mark.parametrize("content", [b"", b"CLAIM_WORKLIFE = 1\n", bytes(range(256)) * 99, b"\x1f\x8bbroken"])
def test_no_log_at_all_is_an_error(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    done = run("diagnose", tmp_path / "file")
    assert (done.status, done.out) == (2, "")
    assert "no recognisable log line" in done.err


def test_missing_file_is_an_error(tmp_path):
    assert "no such file" in run("diagnose", tmp_path / "absent").err


def test_healthy_log_says_so(tmp_path):
    assert diagnosed(tmp_path, QUIET)["diagnoses"] == []
    assert run("diagnose", tmp_path).out == "no diagnosis; 1 log read, version not stated; 0 not checked\n"


def test_control_codes_in_a_log_do_not_reach_the_terminal(tmp_path):
    diagnosed(tmp_path, LOG.replace("<", "\x1b[2J<"))
    assert "\\x1b[2J" in run("diagnose", tmp_path).out


def test_flood_gives_a_lower_bound_and_other_faults_are_still_found(tmp_path, monkeypatch):
    monkeypatch.setattr(tally, "FLOOD", 100)
    storm = "".join(LOG.replace("(4.0)", f"({number}.0)") for number in range(3000))
    document = diagnosed(tmp_path, storm + "05/06/24 18:00:00 accept failed: Too many open files\n")
    first, second = document["diagnoses"]
    assert first["more_jobs"] and 100 <= first["jobs"] < 3000
    assert (second["mode"], second["evidence"][0]["line"]) == ("descriptor-exhaustion", 12001)
    assert document["not_checked"][0]["line"] == 400


def test_pool_adds_the_sites_own_lines(tmp_path):
    (tmp_path / "pool").mkdir()
    write(tmp_path / "pool", submit="TCP_KEEPALIVE_INTERVAL = -1")
    keepalive, lease = diagnosed(tmp_path, LOG, "--pool", tmp_path / "pool")["diagnoses"][0]["settings"]
    assert (keepalive["value"], keepalive["line"]) == ("-1", 2)
    assert (lease["value"], lease["state"], lease["file"]) == ("2400", "default", None)
    assert "TCP_KEEPALIVE_INTERVAL = -1" in run("diagnose", tmp_path / "ShadowLog", "--pool", tmp_path / "pool").out


def test_version_in_the_log_replaces_an_assumed_one(tmp_path):
    (tmp_path / "pool").mkdir()
    write(tmp_path / "pool", submit="MAX_JOBS_RUNNING = 10")
    log = "05/06/24 10:00:00 ** $CondorVersion: 9.0.17 Oct 04 2022 $\n05/06/24 10:00:00 open: Too many open files\n"
    limits = [
        diagnosed(tmp_path, log, "--pool", tmp_path / "pool", *stated)["diagnoses"][0]["settings"][0]["value"]
        for stated in ((), ("--condor-version", "24.0"))
    ]
    assert limits == ["4096", "20000"]


def test_a_log_that_follows_no_job_does_not_say_that_none_was_hit(tmp_path):
    (tmp_path / "log").write_text("05/06/24 10:00:00     Failed to get reply from schedd\n")
    assert "jobs hit: unknown" in run("diagnose", tmp_path).out


def test_a_starters_last_lines_alone_ask_for_the_startds_log(tmp_path):
    stopped = "05/06/24 10:09:00 ShutdownFast all jobs.\n"
    (tmp_path / "excerpt").write_text(stopped)
    (tmp_path / "whole").write_text(f"05/06/24 10:00:00 Starting a VANILLA universe job with ID: 4.0\n{stopped}")
    assert "StartLog" in run("diagnose", tmp_path / "excerpt").out
    assert run("diagnose", tmp_path / "whole").out.startswith("no diagnosis")

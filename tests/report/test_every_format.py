"""What holds whatever the format."""

import os
import re
import subprocess
import sys

import pytest
from support import ROOT, run, write

from condor_lint.report.formats.table import formats_of

FORMATS = formats_of("check")
each_format = pytest.mark.parametrize("name", FORMATS)


def assert_only_text(output):
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e\ud800-\udfff]", output)
    assert "##[" not in output
    assert not re.search(r"(?m)^\s*::(?!(error|warning|notice) title=condor-lint )", output)


@each_format
def test_exit_status_does_not_depend_on_the_format(faulty, name):
    def status(*options):
        return run("check", "--format", name, *options).status

    assert status() == 1
    assert status("--ignore", "zero-lease", "--fail-on", "error") == 0
    assert status("--ignore", "zero-lease", "--fail-on", "error", "--fail-on-unchecked") == 1
    assert status("absent") == 2


@each_format
def test_a_green_run_says_what_it_covered(faulty, name):
    result = run("check", "--format", name, "--select", "loopback-ad", "--condor-version", "24.0.10")
    assert result.status == 0
    assert "site-settings" in result.out.replace("\\", "")
    said = (result.out + result.err).replace("\\", "")
    assert "24.0.10" in said
    assert name == "json" or "1 host checked" in said


@each_format
def test_upgrade_reports_in_every_format(repository, name):
    write(repository, submit="HOSTALLOW_WRITE = *.example.org")
    arguments = ("upgrade", "--condor-version", "8.8", "--to", "25.0", "--format")
    result, findings = run(*arguments, name), run(*arguments, "json").json["findings"]
    assert result.status == 1
    assert all(finding["rule"] in result.out for finding in findings)
    assert "25.0" in result.out + result.err


@each_format
def test_text_from_a_configuration_stays_text(marked_up, name):
    result = run("check", "--format", name)
    assert result.status == 1
    assert "error]a" in result.out.replace("\\", "")
    assert_only_text(result.out + result.err)


@pytest.mark.parametrize(
    "arguments",
    [
        ("show",),
        ("show", "--format", "json"),
        ("outages",),
        ("upgrade", "--condor-version", "8.8", "--to", "25.0"),
        ("advise", "ALIVE_INTERVAL=60"),
        ("advise", "--survive", "2h"),
        ("diagnose", "log", "--pool", "."),
        ("check", "absent\n::error::x ##[error]\x1b[31m"),
    ],
    ids=" ".join,
)
def test_it_stays_text_in_other_commands_and_in_errors(marked_up, arguments):
    entry = "Reconnect FAILED: Job disconnected too long: JobLeaseDuration (2400 seconds) expired"
    write(marked_up, {"log/::error::\x1b[31m/ShadowLog": f"01/02/25 03:04:05 (1.0) (7): {entry} ##[error]\x1b[31m\n"})
    result = run(*arguments)
    assert re.search(r"\\x1b|\\u001b", result.out + result.err)
    assert_only_text(result.out + result.err)


def test_output_does_not_depend_on_the_hash_seed():
    program = (
        "from condor_lint.cli.app import application\n"
        f"for name in {FORMATS}:\n"
        "    application()(['check', 'incident-a', 'incident-c', 'three-roles', '--format', name],"
        " standalone_mode=False)"
    )
    first, second = (
        subprocess.run(
            [sys.executable, "-c", program],
            cwd=ROOT / "examples",
            env={**os.environ, "PYTHONHASHSEED": seed},
            capture_output=True,
            check=True,
        ).stdout
        for seed in ("1", "2")
    )
    assert first.count(b'"ruleId"') > 2
    assert second == first


@each_format
def test_output_option_saves_the_format_and_prints_the_text(faulty, tmp_path_factory, name):
    report = tmp_path_factory.mktemp("reports") / "report"
    result = run("check", "--format", name, "--output", report)
    assert (result.status, result.out) == (1, run("check").out)
    assert report.read_text() == run("check", "--format", name).out
    assert os.listdir(report.parent) == ["report"]


@each_format
def test_a_report_left_in_the_repository_is_not_taken_for_configuration(faulty, name):
    first = run("check", "--format", name, "--output", "report")
    assert run("check").out == first.out


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("absent/report", "No such file or directory"),
        ("submit", "not a regular file"),
        ("submit/condor_config", "part of the configuration"),
        ("", "needs the name of a file"),
    ],
)
def test_an_output_that_cannot_be_written_is_refused_and_nothing_is_lost(faulty, path, reason):
    before = {file: file.is_file() and file.read_bytes() for file in faulty.rglob("*")}
    result = run("check", "--format", "sarif", "--output", path)
    assert result.status == 2
    assert reason in result.err
    assert {file: file.is_file() and file.read_bytes() for file in faulty.rglob("*")} == before


def test_concise_gives_one_line_for_each_finding(faulty):
    lines = run("check", "--format", "concise", "--condor-version", "25.0").out.splitlines()
    findings = run("check", "--format", "json", "--condor-version", "25.0").json["findings"]
    expected = [
        f"{each['file']}:{each['line']}: {each['severity']}[{each['rule']}]: {each['message']}" for each in findings
    ]
    assert lines[:2] == expected
    assert lines[0].startswith("submit/condor_config:2: error[zero-lease]: ")
    assert lines[2].startswith("not checked: ")

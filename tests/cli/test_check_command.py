import os
import subprocess
import sys

import pytest
from support import ROOT, check, found, run, write

from condor_lint import __version__


def test_bundled_example_is_clean():
    result = run("check", ROOT / "examples/three-roles", "--format", "json")
    assert result.status == 0
    assert sorted(role for host in result.json["hosts"] for role in host["roles"]) == ["central", "execute", "submit"]


def test_version():
    assert run("--version").out == f"condor-lint {__version__}\n"


def test_finding_gives_file_relative_to_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (finding,) = found(check(tmp_path, central="\nNEGOTIATOR_INTERVAL = soon"))
    assert (finding["file"], finding["line"], finding["knobs"]) == ("central/condor_config", 2, ["NEGOTIATOR_INTERVAL"])


def test_last_line_gives_hosts_version_and_unchecked(tmp_path):
    write(tmp_path, submit="include command : /bin/true", execute="")
    last = run("check", tmp_path, "--condor-version", "24.0.10").out.splitlines()[-1]
    assert "2 hosts checked as HTCondor 24.0.10; " in last
    assert last.endswith(" not checked") and "; 0 not" not in last


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ((), 1),
        (("--format", "json"), 1),
        (("--fail-on", "error"), 0),
        (("--ignore", "misspelt-knob"), 0),
        (("--select", "macro-cycle"), 0),
        (("--select", "macro-cycle,misspelt-knob"), 1),
    ],
)
def test_exit_status_for_a_warning(tmp_path, options, status):
    write(tmp_path, central="NEGOTIATOR_INTERVALL = 30")
    assert run("check", tmp_path, *options).status == status


def test_unchecked_fails_only_on_request(tmp_path):
    write(tmp_path, central="include command : /bin/true")
    assert run("check", tmp_path).status == 0
    assert run("check", tmp_path, "--fail-on-unchecked").status == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--select", "misspelled-knob"), "misspelt-knob"),
        (("--condor-version", "banana"), "banana"),
        (("--set", "nonsense"), "nonsense"),
    ],
)
def test_bad_option_names_its_cause(tmp_path, options, cause):
    result = run("check", write(tmp_path, central=""), *options)
    assert result.status == 2
    assert cause in result.err


def test_no_configuration_is_not_a_pass(tmp_path):
    assert run("check", tmp_path).status == 2


def test_one_cause_is_one_finding_listing_its_hosts(tmp_path):
    shared = "include : ../common.inc"
    document = check(tmp_path, {"common.inc": "not a statement\n"}, submit=shared, execute=shared)
    (finding,) = found(document)
    assert len(finding["hosts"]) == 2


def test_every_syntax_error_and_the_rest_of_the_file_are_reported(tmp_path):
    document = check(tmp_path, central="junk\nmore junk\nNEGOTIATOR_INTERVAL = soon")
    assert [(each["rule"], each["line"]) for each in found(document)] == [
        ("syntax-error", 2),
        ("syntax-error", 3),
        ("invalid-value", 4),
    ]


def test_overridden_bad_value_is_no_error(tmp_path):
    document = check(tmp_path, central="NEGOTIATOR_INTERVAL = soon\nNEGOTIATOR_INTERVAL = 30")
    assert found(document, "invalid-value") == []


def test_prefixed_value_is_checked_for_its_daemon(tmp_path):
    (finding,) = found(check(tmp_path, submit="SHADOW.TCP_KEEPALIVE_INTERVAL = often"))
    assert finding["rule"] == "invalid-value"


def test_what_if_is_checked(tmp_path):
    write(tmp_path, central="")
    document = run("check", tmp_path, "--set", "central:NEGOTIATOR_INTERVAL=soon", "--format", "json").json
    assert [(each["rule"], each["file"]) for each in found(document)] == [("invalid-value", None)]


def test_shared_line_is_not_on_the_wrong_role(tmp_path):
    shared = "include : ../common.inc"
    assert found(check(tmp_path, {"common.inc": "CLAIM_WORKLIFE = 600\n"}, submit=shared, execute=shared)) == []


def test_control_codes_from_a_file_never_reach_the_terminal(tmp_path):
    write(tmp_path, central="NEGOTIATOR_INTERVAL = \x1b[2Jsoon")
    out = run("check", tmp_path).out
    assert "\x1b" not in out
    assert "\\x1b[2Jsoon" in out


def test_checking_runs_no_command_and_ignores_the_environment(tmp_path):
    marker = tmp_path / "ran"
    command = f"include command : /usr/bin/touch {marker}"
    write(tmp_path / "pool", execute=f'{command}\nNUM_CPUS = size(split("a b"))\nX = $ENV(SECRET)\nSTART = $(X) +')
    write(tmp_path, {"host.conf": command + "\n"})
    environment = {**os.environ, "CONDOR_CONFIG": str(tmp_path / "host.conf"), "SECRET": "hunter2"}
    command_line = [sys.executable, "-m", "condor_lint", "check", tmp_path / "pool"]
    result = subprocess.run(command_line, env=environment, capture_output=True, text=True, cwd=ROOT)
    assert result.returncode in (0, 1), result.stderr
    assert not marker.exists()
    assert "hunter2" not in result.stdout
    assert "not checked: " in result.stdout


def test_closed_pipe_keeps_the_exit_status(tmp_path):
    write(tmp_path, central="junk")
    reader, writer = os.pipe()
    os.close(reader)
    command_line = [sys.executable, "-m", "condor_lint", "check", tmp_path]
    result = subprocess.run(command_line, stdout=writer, stderr=subprocess.PIPE, cwd=ROOT)
    os.close(writer)
    assert (result.returncode, result.stderr) == (1, b"")


def test_what_if_on_an_absent_role_is_checked(tmp_path):
    write(tmp_path, central="")
    document = run("check", tmp_path, "--set", "execute:UPDATE_INTERVAL=soon", "--format", "json").json
    assert [each["rule"] for each in found(document)] == ["invalid-value"]


def test_unknown_part_of_a_path_is_shown_as_such(tmp_path):
    document = check(tmp_path, submit="include : $ENV(SITE)/config")
    assert "<unknown>/config" in [gap["what"] for gap in document["not_checked"]]

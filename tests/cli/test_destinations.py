import subprocess
import sys
from pathlib import Path

import pytest
from support import run, write


@pytest.fixture(autouse=True)
def in_repository(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "site", {"config.d/10-ap.conf": "use ROLE : Submit\n", ".git/config": ""}))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("ap.txt", "# Configuration from machine: ap\n\n# Parameters with names that match :\nDAEMON_LIST = SCHEDD\n"),
        ("known.json", '{"format": 1, "findings": []}'),
        ("rules/site-lease.toml", 'condition = "true"'),
        ("condor.service", "[Service]\nLimitNOFILE=4096\n"),
        ("job.sub", "executable = a\nqueue\n"),
    ],
)
def test_a_report_replaces_nothing_that_can_be_read(name, content):
    write(".", {name: content})
    result = run("check", "config.d", "--output", name)
    assert (result.status, "would replace" in result.err, Path(name).read_text()) == (2, True, content)


@pytest.mark.parametrize("name", ["text", "concise", "json", "sarif", "github", "gitlab", "junit", "markdown"])
def test_a_report_replaces_an_earlier_one(name):
    write(".", {"config.d/20-old.conf": "MAX_JOBS_RUNING = 1\nTCP_KEEPALIVE_INTERVAL = -1\n"})
    assert [run("check", "--format", name, "--output", "report").status for _ in range(2)] == [1, 1]


@pytest.mark.parametrize("option", ["--output", "--write-baseline"])
def test_nothing_is_written_that_would_stop_the_daemons(option):
    result = run("check", option, "config.d/found.json")
    assert (result.status, "with a dot" in result.err, Path("config.d/found.json").exists()) == (2, True, False)
    assert run("check", option, "config.d/.found.json").status == 0


@pytest.mark.parametrize("target", ["../private", ".git/private"])
@pytest.mark.parametrize("option", ["--output", "--baseline", "--write-baseline"])
def test_a_link_out_of_the_checkout_is_not_followed(option, target):
    Path(target).write_text('{"format": "secret"}')
    Path("found.json").symlink_to(target)
    result = run("check", option, "found.json")
    assert (result.status, "secret" in result.err, "secret" in Path(target).read_text()) == (2, False, True)


@pytest.mark.parametrize("named", ["../private", ".git/private", "link", "{top}/../private"])
def test_the_settings_cannot_name_a_baseline_outside_the_tree(named):
    for target in ("../private", ".git/private"):
        Path(target).write_text('{"format": "secret"}')
    Path("link").symlink_to(".git/private")
    write(".", {"condor-lint.toml": f'baseline = "{named.format(top=Path.cwd())}"'})
    result = run("check")
    assert (result.status, "baseline" in result.err, "secret" in result.err) == (2, True, False)


@pytest.mark.parametrize("option", ["--version", "--help"])
def test_a_full_disk_is_no_internal_error(option):
    command = [sys.executable, "-c", "from condor_lint.cli.main import main; main()", option]
    with open("/dev/full", "w") as full:
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, "cannot write the output" in result.stderr) == (2, True)

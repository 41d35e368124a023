"""`--live` beside running daemons, with both readers. It needs what test_lab_real_daemons.py needs."""

import json
import shlex
import subprocess
import sys

import pytest

from lab.pool import running_pool

SUBMIT = ("JOB_DEFAULT_LEASE_DURATION = 3000", "SCHEDD_MAX_FILE_DESCRIPTORS = 5000", "TCP_KEEPALIVE_INTERVAL = 100")
KERNEL = "net.ipv4.tcp_keepalive_probes=4"


@pytest.fixture(scope="module")
def pool(installation):
    with running_pool(installation, submit=SUBMIT, sysctl=[KERNEL]) as pool:
        yield pool


@pytest.fixture(params=["tool", "bindings"])
def lint(request, installation, pool, tmp_path):
    """Runs condor-lint in the submit host's network, with that host's disk under its outside name."""
    if request.param == "tool":
        root = installation.root
        loader = next(root.glob("usr/lib/*-linux-gnu/ld-linux*"))
        libraries = f"{loader.parent}:{root}/usr/lib:{root}/usr/lib/condor"
        command = shlex.join([str(loader), "--library-path", libraries, f"{root}/usr/bin/condor_config_val"])
        (tmp_path / "condor_config_val").write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (tmp_path / "condor_config_val").chmod(0o755)
    folder = pool.submit.folder
    environment = (f"PATH={tmp_path}", f"CONDOR_CONFIG={folder}/condor_config", f"_CONDOR_LOCAL_DIR={folder}")

    def lint(*arguments):
        command = pool.command("env", *environment, sys.executable, "-m", "condor_lint", *arguments, "--format", "json")
        result = subprocess.run(command, capture_output=True, text=True, timeout=120)
        assert result.returncode < 2, result.stderr
        return json.loads(result.stdout)

    return lint


def test_the_live_host_has_its_daemons_version_and_the_bounds_of_its_files(pool, lint):
    def bounds(document):
        return [(each["scenario"], each["safe_seconds"], each["lost_seconds"]) for each in document["outages"]]

    version = pool.submit.run("condor_config_val", "CONDOR_VERSION").strip()
    files = ("outages", "--pool", f"{pool.submit.folder}/condor_config", "--condor-version", version)
    live = lint("outages", "--live")
    assert live["condor_version"] == version
    assert bounds(live) == bounds(lint(*files, "--fact", KERNEL))


def test_a_limit_that_the_running_schedd_has_not_taken_up_is_found(pool, lint):
    def capped():
        return [each["message"] for each in lint("check", "--live")["findings"] if "limit-capped" in each["rule"]]

    path = pool.submit.folder / "condor_config"
    before = path.read_text()
    assert capped() == []
    path.write_text(f"{before}SCHEDD_MAX_FILE_DESCRIPTORS = 9000\n")
    try:
        (message,) = capped()
    finally:
        path.write_text(before)
    assert "has not taken effect" in message
    assert "5000" in message.replace(",", "")

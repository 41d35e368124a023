"""`--live` and `--collector` say nothing about a stock pool of the newest release that the lab runs."""

import json
import shlex
import shutil
import subprocess
import sys

import pytest

from condor_lint.catalog import parse_version
from lab.installation import VERSIONS
from lab.pool import running_pool

NEWEST = max(VERSIONS, key=parse_version)
CLIENT = "SEC_CLIENT_AUTHENTICATION_METHODS = CLAIMTOBE\nNO_DNS = true\nDEFAULT_DOMAIN_NAME = lab.test\n"


@pytest.fixture(scope="module")
def pool(installation):
    with running_pool(installation, version=NEWEST) as pool:
        pool.wait_for("the negotiator", lambda: pool.advertises("negotiator"), 60)
        yield pool


def alarms(pool, environment, *arguments):
    program = (sys.executable, "-m", "condor_lint", "check", *map(str, arguments), "--format", "json")
    result = subprocess.run(pool.command("env", *environment, *program), capture_output=True, text=True, timeout=200)
    assert result.returncode < 2, result.stderr
    document = json.loads(result.stdout)
    assert document["condor_version"] == NEWEST
    return [(each["rule"], each["message"]) for each in document["findings"] if each["severity"] != "note"]


@pytest.mark.parametrize("reader", ["tool", "bindings"])
def test_live_is_quiet(installation, pool, tmp_path, reader):
    if reader == "tool":
        root = installation.root_of(NEWEST)
        loader = next(root.glob("usr/lib/*-linux-gnu/ld-linux*"))
        libraries = f"{loader.parent}:{root}/usr/lib:{root}/usr/lib/condor"
        command = shlex.join([str(loader), "--library-path", libraries, f"{root}/usr/bin/condor_config_val"])
        (tmp_path / "condor_config_val").write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (tmp_path / "condor_config_val").chmod(0o755)
    folder = pool.submit.folder
    environment = (f"PATH={tmp_path}", f"CONDOR_CONFIG={folder}/condor_config", f"_CONDOR_LOCAL_DIR={folder}")
    assert alarms(pool, environment, "--live") == []


def test_running_daemons_are_quiet_and_match_their_files(pool, tmp_path):
    (tmp_path / "client").write_text(CLIENT)
    for host in (pool.submit, pool.central, pool.execute):
        (tmp_path / "pool" / host.folder.name).mkdir(parents=True)
        shutil.copy(host.folder / "condor_config", tmp_path / "pool" / host.folder.name)
    assert alarms(pool, [f"CONDOR_CONFIG={tmp_path}/client"], tmp_path / "pool", "--collector", pool.collector) == []

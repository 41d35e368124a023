"""A finding that only gives way to another is not fixed."""

import pytest
from support import pool_of, run, write

from condor_lint.commands.diff.changes import compare

LEASE, HANG = "JOB_DEFAULT_LEASE_DURATION", "hang-kill-outlasts-lease"


def fixed(folder, before, after, version=None):
    """Each side is the text of both hosts."""
    sides = {"old": before, "new": after}
    pools = [pool_of(folder / name, None, version, submit=text, execute=text) for name, text in sides.items()]
    return {finding.rule for finding in compare(*pools).findings.fixed}


@pytest.mark.parametrize(
    "line",
    [
        *(f"{LEASE} = {value}" for value in (2000, 1000, 200, 5, 0, "", "$ENV(LEASE)", "long")),
        *(f"STARTER_UPDATE_INTERVAL = {value}" for value in (400, 3000, 0)),
        *(f"ALIVE_INTERVAL = {value}" for value in (600, 0, -1)),
        "MAX_CLAIM_ALIVES_MISSED = 0",
        "MASTER_BACKOFF_CONSTANT = 3000",
        "RECONNECT_BACKOFF_CEILING = -1",
    ],
)
@pytest.mark.parametrize("before", ["", "TCP_KEEPALIVE_INTERVAL = -1", "TCP_KEEPALIVE_INTERVAL = 2000"])
def test_a_line_that_makes_things_worse_fixes_nothing(tmp_path, before, line):
    assert fixed(tmp_path, before, f"{before}\n{line}") == set()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{LEASE} = 1000", f"{LEASE} = 200"),
        (f"{LEASE} = 200", f"{LEASE} = 5"),
        (f"{LEASE} = 200", f"{LEASE} = 0"),
        ("MAX_JOBS_RUNNING = lots", "MAX_JOBS_RUNNING = 10 # ten"),
    ],
)
def test_a_fault_that_turns_into_another_is_not_fixed(tmp_path, before, after):
    assert fixed(tmp_path, before, after) == set()


@pytest.mark.parametrize("beside", ["", "TCP_KEEPALIVE_INTERVAL = 9000", "MAX_JOBS_RUNNING = lots"])
def test_a_cure_is_a_fix_whatever_else_is_new(tmp_path, beside):
    assert fixed(tmp_path, "", f"{LEASE} = 7200\n{beside}", "25.7") == {HANG}


def test_an_upgrade_claims_no_fix(tmp_path):
    write(tmp_path, submit=f"{LEASE} = 0")
    result = run("upgrade", "--pool", tmp_path, "--condor-version", "8.8", "--to", "25.0")
    assert "zero-lease" in result.out and "fixe" not in result.out

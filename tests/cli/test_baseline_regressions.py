import json
from pathlib import Path

import pytest
from support import run, write

GOAL = 'format = 1\n[goals]\nsurvive = { submit-restart = "3h" }\n'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def accept():
    assert run("check").status == 1
    assert run("check", "--write-baseline", "accepted.json").status == 0


def status():
    return run("check", "--baseline", "accepted.json").status


def lease(minutes, execute="", files=None):
    write(
        ".", files, submit=f"SITE_LEASE = {minutes} * 60\nJOB_DEFAULT_LEASE_DURATION = $(SITE_LEASE)", execute=execute
    )


@pytest.mark.parametrize(("before", "after", "expected"), [(15, 12, 1), (15, 17, 0), (4, 2, 1), (4, 4, 0)])
def test_lease_that_a_macro_shortens_is_reported_again(before, after, expected):
    lease(before)
    accept()
    lease(after)
    assert status() == expected


def test_goal_that_another_host_makes_it_miss_by_more_is_reported_again():
    lease(120, files={"condor-lint.toml": GOAL})
    accept()
    lease(120, execute="STARTER_UPDATE_INTERVAL = 900")
    report = run("check", "--baseline", "accepted.json", "--fail-on", "error")
    assert report.status == 1 and "no longer found" not in report.err


def test_retirement_that_a_macro_shortens_is_reported_again():
    goal = {"condor-lint.toml": '[goals]\njob_run_time = "24h"\n'}
    write(".", goal, execute="SITE_HOURS = 10\nMAXJOBRETIREMENTTIME = $(SITE_HOURS) * 3600\nPREEMPT = true")
    accept()
    write(".", execute="SITE_HOURS = 1\nMAXJOBRETIREMENTTIME = $(SITE_HOURS) * 3600\nPREEMPT = true")
    assert status() == 1


def hosts(**values):
    roots = {
        f"{name}.conf": f"use ROLE : Execute\nSITE_TEST = {value}\ninclude : policy.inc\n"
        for name, value in values.items()
    }
    write(".", {**roots, "policy.inc": "CLAIM_WORKLIFE = 60\nUPDATE_INTERVAL = $(SITE_TEST)\n"})


def test_error_that_reaches_a_sound_host_is_reported_and_one_on_a_new_host_is_not():
    hosts(old="soon", production=60)
    accept()
    hosts(added="soon")
    assert status() == 0
    hosts(production="soon")
    assert status() == 1


def test_entry_without_figures_silences_whatever_the_figures_become():
    lease(15)
    accept()
    rows = json.loads(Path("accepted.json").read_text())["findings"]
    bare = [{key: value for key, value in row.items() if key not in ("seconds", "hosts")} for row in rows]
    Path("accepted.json").write_text(json.dumps({"format": 1, "findings": bare}))
    lease(12)
    assert status() == 0

"""A file that is all that was given, and states no role."""

import json

from discovered import pool_of
from support import run

from condor_lint.pool import Role
from condor_lint.sources.roleless import for_figures

TIMERS = "JOB_DEFAULT_LEASE_DURATION = 2400\nTIMEOUT_MULTIPLIER = 8"


def messages(*arguments):
    return [each["message"] for each in json.loads(run("check", *arguments, "--format", "json").out)["findings"]]


def test_check_and_outages_give_the_same_figure(repo):
    repo({"site.conf": TIMERS, "condor-lint.toml": '[goals]\nsurvive = { schedd-hang = "1h" }'})
    assert "38 min 30 s" in messages("site.conf")[0]
    rows = run("outages", "site.conf", "--format", "json").json["outages"]
    assert [row["safe_seconds"] for row in rows if row["scenario"] == "schedd-hang"] == [38 * 60 + 30]


def test_a_what_if_for_one_role_reaches_only_that_role(repo):
    repo({"site.conf": TIMERS})
    pool = pool_of("site.conf", what_ifs=("execute:TIMEOUT_MULTIPLIER=2",))
    values = [host.master.value("TIMEOUT_MULTIPLIER").text for role in Role for host in pool.of(role)]
    assert values == ["8", "8", "2"]


def test_a_fragment_is_placed_for_figures_only(repo):
    repo({"config.d/10-a.conf": "UID_DOMAIN = example.org", "config.d/50-b.conf": TIMERS})
    pool = pool_of("config.d/50-b.conf")
    assert [host.name for host in pool.of(Role.SUBMIT)] == ["default submit"]
    assert [host.name for host in for_figures(pool).of(Role.SUBMIT)] == ["50-b.conf"]


def test_a_file_that_says_nothing_of_jobs_gets_no_note_on_the_default_lease(repo):
    repo({"site.conf": "UID_DOMAIN = example.org"})
    assert messages("site.conf") == []

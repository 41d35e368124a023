"""Which of a site's lines are named as the limit of an outage."""

import pytest
from support import run, write

GENERAL, SCHEDD, SHADOW = (f"{prefix}NOT_RESPONDING_TIMEOUT" for prefix in ("", "SCHEDD_", "SHADOW_"))
LONG_LEASE = "JOB_DEFAULT_LEASE_DURATION = 9000"


def hang(folder, submit):
    outages = run("outages", "--pool", write(folder, submit=submit), "--format", "json").json["outages"]
    return next(each for each in outages if each["scenario"] == "schedd-hang")


@pytest.mark.parametrize(
    ("lines", "limits"),
    [
        (f"{SHADOW} = 600", [SHADOW, GENERAL]),
        (f"{SCHEDD} = 5000", [GENERAL, SCHEDD]),
        (f"{SHADOW} = 600\n{SCHEDD} = 5000", [SHADOW, SCHEDD]),
    ],
)
def test_the_shadows_timeout_is_the_chief_limit_where_a_waking_schedd_kills_them(tmp_path, lines, limits):
    entry = hang(tmp_path, f"{LONG_LEASE}\n{lines}")
    assert (entry["mode"], entry["limited_by"]) == ("shadow-lost", limits)


def test_the_schedds_own_timeout_is_named_even_where_it_equals_the_general_one(tmp_path):
    entry = hang(tmp_path, f"{SCHEDD} = 3600")
    assert (entry["mode"], entry["limited_by"][0]) == ("schedd-unresponsive", SCHEDD)


def test_a_line_that_two_daemons_read_is_listed_once(tmp_path):
    entry = hang(tmp_path, f"{GENERAL} = 4000\n{LONG_LEASE}")
    assert [place["line"] for place in entry["locations"]] == [2]

"""Pages for the answers that have little to draw. test_html_in_chromium.py has the usual ones."""

import re
from html import unescape

import pytest
from support import ROOT, run, write

from condor_lint.report.axes import number_axis, time_axis

POOLS = {
    "does not load": {"execute": "use POLICY : NoSuchPolicy"},
    "unknown lease": {"submit": "JOB_DEFAULT_LEASE_DURATION = $ENV(LEASE)"},
    "no lease": {"submit": "JOB_DEFAULT_LEASE_DURATION = 0"},
}
QUESTIONS = [
    ("outages",),
    ("advise",),
    ("advise", "CLAIM_WORKLIFE=0", "--job-run-time", "30s"),
    ("advise", "ALIVE_INTERVAL=60"),
    ("plan", "--outage", "90m"),
    ("plan", "--outage", "1h", "--scenario", "execute-drain", "--job-run-time", "2d"),
    ("upgrade", "--condor-version", "24.0", "--to", "25.0"),
]


@pytest.mark.parametrize("question", QUESTIONS, ids=" ".join)
@pytest.mark.parametrize("pool", POOLS)
def test_a_page_is_written_whatever_is_unknown(repository, pool, question):
    write(repository, **POOLS[pool])
    result = run(*question, "--format", "html")
    assert result.status in (0, 1), result.err
    assert result.out.endswith("</html>\n")
    assert "checked as HTCondor" in result.out
    assert not re.search(">None<|nan%|inf%", result.out)


def test_logs_with_no_diagnosis_get_a_page_that_says_so(repository):
    write(repository, {"ShadowLog": "01/02/25 03:04:05 (1.0) (7): Reconnect SUCCESS: connection re-established\n"})
    assert "no diagnosis; 1 reconnect succeeded" in run("diagnose", "ShadowLog", "--format", "html").out


def test_a_page_hides_secrets_as_the_text_does(repository):
    write(repository, submit="MAX_JOBS_RUNNING = https://bob:hunter2hunter2@example.org/")
    assert "hunter2" not in run("check", "--format", "html").out
    assert "hunter2" in run("check", "--format", "html", "--show-secrets").out


def test_the_plan_has_every_command_to_paste():
    question = ("plan", ROOT / "examples/three-roles", "--outage", "3h", "--job-run-time", "12h", "--format")
    commands = [command for step in run(*question, "json").json["steps"] for command in step["commands"]]
    page = unescape(run(*question, "html").out)
    assert commands and all(command in page for command in commands)


def test_an_axis_has_round_steps_and_reaches_its_figure():
    assert time_axis(3000).ticks == [0, 900, 1800, 2700, 3600]
    assert time_axis(30 * 86400).ticks == [0, 864000, 1728000, 2592000]
    assert number_axis(0.3).ticks == pytest.approx([0, 0.1, 0.2, 0.3])
    assert number_axis(1727).end == 2000

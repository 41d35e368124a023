"""Axes, rounded times, and what is shown of many different hosts."""

import re
import subprocess

import pytest
from support import run, write

from condor_lint.durations import parse_duration, rounded

LEASE = "JOB_DEFAULT_LEASE_DURATION"


@pytest.mark.parametrize(
    ("seconds", "down", "up"),
    [
        (0, "0 s", "0 s"),
        (175, "2 min 55 s", "2 min 55 s"),
        (5400, "1 h 30 min", "1 h 30 min"),
        (7245, "2 h", "2 h 1 min"),
        (86401, "24 h", "25 h"),
    ],
)
def test_a_time_is_rounded_either_way(seconds, down, up):
    assert (rounded(seconds), rounded(seconds, up=True)) == (down, up)


def test_rounded_figures_promise_no_more_than_the_exact_ones(repository):
    write(repository, submit=f"{LEASE} = 7861")
    row = run("outages", "--format", "json").json["outages"][0]
    safe, lost = map(parse_duration, re.search("safe for (.*), lost at (.*)", run("outages").out).groups())
    assert row["safe_seconds"] - 60 < safe < row["safe_seconds"]
    assert row["lost_seconds"] < lost < row["lost_seconds"] + 60


def test_the_axis_stands_under_the_bars(repository):
    write(repository, submit=f"{LEASE} = 5400")
    _, bar, *_, ruler, labels = run("outages").out.splitlines()[:8]
    marks = [found.start() for found in re.finditer(r"\+", ruler)]
    assert re.split(r"\s{2,}", labels.strip()) == ["0", "30 min", "1 h", "90 min", "2 h"]
    assert (marks[0], marks[-1]) == (bar.index("["), bar.index("]"))
    assert bar.index(".") == marks[3] + 1


def test_a_change_that_rounding_would_hide_is_given_exactly(repository):
    write(repository, submit=f"{LEASE} = 5410")
    commit(repository)
    write(repository, submit=f"{LEASE} = 5405")
    assert re.search(r"submit-restart .* 55 s, .*-> .* 50 s, ", run("diff", "HEAD").out.replace("\n      ", " "))


def commit(folder):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
    for command in (("init", "-q"), ("add", "-A"), (*identity, "commit", "-qm", "Begin")):
        subprocess.run(["git", *command], cwd=folder, check=True)


@pytest.fixture
def varied(repository):
    """Six combinations. ap2 has the shortest lease, and ap3 loses patience with a hung daemon first."""
    hosts = {
        f"ap{number}.conf": f"{LEASE} = {lease}" for number, lease in enumerate((4000, 5000, 3000, 6000, 7000, 8000))
    }
    hosts["ap3.conf"] += "\nNOT_RESPONDING_TIMEOUT = 600"
    files = {name: f"LOCAL_CONFIG_FILE =\nuse ROLE : Submit\n{lines}\n" for name, lines in hosts.items()}
    return write(repository, files)


def shown(text):
    return re.findall(r"[Jj]obs from (ap\d)\.conf, running on a default execute host(?:\n|</h3>)", text)


@pytest.mark.parametrize("name", ["text", "html"])
def test_of_many_hosts_the_worst_in_each_scenario_are_shown(varied, name):
    text = run("outages", "--format", name).out
    assert sorted(shown(text)) == ["ap2", "ap3"]
    assert "Not shown: 4 more combinations of hosts" in text
    assert len(shown(run("outages", "--format", name, "--full").out)) == 6


def test_the_summary_gives_the_range_of_the_rest(varied):
    rows = run("outages", "--format", "json").json["outages"]
    safe = {row["submit"][0]: row["safe_seconds"] for row in rows if row["scenario"] == "submit-restart"}
    assert len(safe) == 6
    said = " ".join(run("outages").out.split())
    assert f"safe for {rounded(safe['ap0.conf'])} to {rounded(safe['ap5.conf'])} of submit-restart" in said


def test_a_diff_shows_a_loss_before_a_gain_that_ends_lower(varied):
    commit(varied)
    for name, old, new in (("ap2.conf", "3000", "3500"), ("ap5.conf", "8000", "7500")):
        (varied / name).write_text((varied / name).read_text().replace(old, new))
    text = run("diff", "HEAD").out
    assert shown(text) == ["ap5"]
    assert "5 more combinations of hosts, with a change in 1" in text
    assert len(shown(run("diff", "HEAD", "--full").out)) == 6


@pytest.mark.parametrize("command", [("advise", "--survive", "3h"), ("upgrade", "--condor-version=8.8", "--to=25.0")])
def test_other_commands_summarise_too(varied, command):
    assert "ap2" in shown(run(*command).out)
    assert len(shown(run(*command).out)) < len(shown(run(*command, "--full").out)) == 6


@pytest.mark.parametrize("command", [("diagnose", "."), ("advise", "--jobs", "./input")])
def test_output_does_not_replace_a_log_or_a_list_of_jobs(repository, command):
    text = "01/02/25 03:04:05 (1.0) (7): Reconnect SUCCESS: connection re-established\n"
    write(repository, {"input": text})
    result = run(*command, "--format", "html", "--output", "input")
    assert (result.status, (repository / "input").read_text()) == (2, text)
    assert "which this run reads" in result.err

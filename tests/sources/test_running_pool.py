import io
import json
import os
import pty
import sys
import time

import pytest
from fake_pool import FakeDaemon, run_against
from support import found, run

from condor_lint.pool import Ad
from condor_lint.report.progress import show_progress
from condor_lint.sources.collector import asking, visits
from condor_lint.sources.collector.ads import on_loopback


def pool(submit="", execute="", central="", **schedd):
    return [
        FakeDaemon("schedd", "ap.test", submit, **schedd),
        FakeDaemon("startd", "ep.test", execute),
        FakeDaemon("collector", "cm.test", central),
        FakeDaemon("negotiator", "cm.test", central),
    ]


def document(daemons, *arguments):
    return run_against(daemons, *(arguments or ["check"]), "--format", "json").json


def shown(daemons, host, *arguments):
    (value,) = (each for each in document(daemons, "show", *arguments)["values"] if each["host"] == host)
    return value["state"], value["value"]


def unchecked(result):
    return {each["what"]: each["why"] for each in result["not_checked"]}


@pytest.mark.parametrize("version", ["8.8.17", "23.0.28", "25.0.13"])
def test_stock_pool_is_quiet_and_a_machines_daemons_are_one_host(version):
    daemons = pool()
    for daemon in daemons:
        daemon.version = version
    result = document(daemons)
    assert found(result) == result["not_checked"] == []
    assert result["condor_version"] == version
    assert {host["name"]: host["roles"] for host in result["hosts"]} == {
        "ap.test": ["submit"],
        "cm.test": ["central"],
        "ep.test": ["execute"],
    }


def test_a_default_is_not_a_setting_even_where_it_names_one():
    daemons = pool(submit="LOG = /logs")
    assert shown(daemons, "ap.test", "LOG") == ("set", "/logs")
    assert shown(daemons, "ap.test", "SCHEDD_LOG") == ("default", "/logs/SchedLog")


def test_each_daemons_own_view_wins():
    daemons = pool(central="NEGOTIATOR_INTERVAL = 10")
    daemons[3].text = "NEGOTIATOR_INTERVAL = 20"
    assert shown(daemons, "cm.test", "NEGOTIATOR_INTERVAL") == ("set", "20")
    assert daemons[3].requests < daemons[2].requests


def test_the_shadows_view_comes_from_prefixed_names():
    daemons = pool(submit="SHADOW.TCP_KEEPALIVE_INTERVAL = 30")
    assert shown(daemons, "ap.test", "TCP_KEEPALIVE_INTERVAL", "--subsystem", "SHADOW") == ("set", "30")


def test_a_value_that_the_schedds_own_hides_comes_from_the_master_or_is_unknown():
    text = "TCP_KEEPALIVE_INTERVAL = 50\nSCHEDD.TCP_KEEPALIVE_INTERVAL = 30"
    question = ("ap.test", "TCP_KEEPALIVE_INTERVAL", "--subsystem", "SHADOW")
    master = FakeDaemon("master", "ap.test", f"use ROLE : Submit\n{text}")
    assert shown([*pool(submit=text), master], *question) == ("set", "50")
    assert master.requests < 150
    assert shown(pool(submit=text), *question) == ("unknown", None)


def test_a_value_that_looks_like_a_reference_stays_as_it_is():
    assert shown(pool(submit="X = $(DOLLAR)(LOG) $$(OpSys)"), "ap.test", "X") == ("set", "$(LOG) $$(OpSys)")


def test_two_schedds_of_a_machine_are_two_hosts():
    second = FakeDaemon("schedd", "ap.test", ad={"Name": "big@ap.test"})
    assert {"ap.test", "big@ap.test"} <= {host["name"] for host in document([second, *pool()])["hosts"]}


def workers(count, **ad):
    return [FakeDaemon("startd", f"{'-'.join(ad.values())}n{number}.test", ad=ad) for number in range(count)]


def test_one_startd_of_each_kind_is_asked_unless_all_are_wanted():
    daemons = [*workers(2, TotalMemory="63900"), *workers(1, TotalMemory="63910"), *workers(2, Start="false")]
    result = document(daemons)
    assert len(result["hosts"]) == sum(bool(daemon.requests) for daemon in daemons) == 2
    assert any("2 of 5" in sentence for sentence in result["assumptions"])
    assert len(document(daemons, "check", "--all-hosts")["hosts"]) == 5


def test_another_startd_of_the_kind_takes_the_place_of_one_that_fails():
    daemons = workers(3)
    daemons[0].failure = "it cannot be reached"
    result = document(daemons)
    assert [host["name"] for host in result["hosts"]] == ["n1.test"]
    assert unchecked(result)["the startd on n0.test"] == "it cannot be reached"


def test_kinds_beyond_the_sample_are_not_checked(monkeypatch):
    monkeypatch.setattr(visits, "MOST_STARTDS", 2)
    result = document([daemon for cpus in "1234" for daemon in workers(1, TotalCpus=cpus)])
    assert len(result["hosts"]) == 2
    assert "2 startds of 2 rarer kinds" in unchecked(result)


def test_a_role_that_could_not_be_read_is_unknown_and_the_rest_is_checked():
    daemons = pool(execute="UPDATE_INTERVAL = 2000", failure="it refused the request")
    result = document(daemons)
    assert unchecked(result)["the schedd on ap.test"] == "it refused the request"
    assert found(result, "ad-lifetime-below-update")
    assert not any("defaults" in sentence for sentence in result["assumptions"])
    rows = document(daemons, "outages")["outages"]
    assert {row["status"] for row in rows if row["scenario"] != "central-outage"} == {"unknown"}


def test_values_for_which_time_ran_out_are_unknown_and_the_leases_came_first():
    daemons = pool(submit="JOB_DEFAULT_LEASE_DURATION = 0", patience=300)
    result = document(daemons)
    assert found(result, "zero-lease")
    assert any(what.endswith("values of the schedd on ap.test") for what in unchecked(result))
    assert shown(daemons, "ap.test", "WANT_VACATE") == ("unknown", None)


def test_the_overall_limit_stops_the_asking(monkeypatch):
    daemons, real = pool(), time.monotonic
    monkeypatch.setattr(visits, "_AT_A_TIME", 1)
    monkeypatch.setattr(visits.time, "monotonic", lambda: real() + (1000 if daemons[0].requests else 0))
    result = document(daemons)
    assert [host["name"] for host in result["hosts"]] == ["ap.test"]
    assert "--total-timeout" in unchecked(result)["the startd on ep.test"]


@pytest.mark.parametrize("daemons", [[], [FakeDaemon("schedd", "ap.test", failure="it cannot be reached")]])
def test_no_daemon_reachable_is_status_2(daemons):
    result = run_against(daemons, "outages")
    assert result.status == 2
    assert ("it cannot be reached" if daemons else "no ad") in result.err


@pytest.mark.parametrize("host", ["", "cm:0", "cm:99999", "cm:port", "a b", "a,b", "http://cm", "-x", "$(X)"])
def test_bad_host_is_a_clear_error(host):
    result = run_against(pool(), "check", collector=host)
    assert result.status == 2
    assert "is not HOST[:PORT]" in result.err


def test_all_hosts_needs_a_collector():
    assert "go with --collector" in run("check", "--all-hosts").err


def test_the_queues_leases_reach_the_rules_and_outages():
    daemons = pool(queue=[("5", "2400", 90), ("5", "60", 7), ("7", None, 1)])
    (finding,) = found(document(daemons), "lease-within-update-gap")
    assert "ap.test" in finding["hosts"]
    rows = document(daemons, "outages")["outages"]
    safe = {row.get("jobs"): row["safe_seconds"] for row in rows if row["scenario"] == "submit-restart"}
    assert safe == {
        None: safe[None],
        "90 vanilla jobs at ap.test with lease 2400": safe[None],
        "7 vanilla jobs at ap.test with lease 60": 0,
    }


def test_a_lease_in_the_queue_may_have_been_raised_after_its_job_started():
    rows = document(pool(queue=[("5", "86400", 3)]), "outages")["outages"]
    ordinary, queued = (row for row in rows if row["scenario"] == "submit-restart")
    assert (queued["status"], queued["lost_seconds"]) == ("range", 86400)
    assert queued["safe_seconds"] == ordinary["safe_seconds"] and "condor_qedit" in queued["why"]


def test_a_loopback_ad_is_reported_and_never_called():
    lost = FakeDaemon("startd", "lost.test", ip="127.0.0.1", ad={"TotalCpus": "3"})
    result = document([*pool(), lost])
    (finding,) = found(result)
    assert (finding["rule"], finding["hosts"], lost.requests) == ("loopback-ad", ["lost.test"], 0)
    assert "the startd on lost.test" in unchecked(result)


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("<127.0.1.1:9618>", True),
        ("<[::1]:9618?addrs=[--1]-9618+127.0.0.1-9618>", True),
        ("<127.0.0.1:9618?addrs=127.0.0.1-9618+[2001-db8--1]-9618>", False),
        ("<127.0.0.1:9618?CCBID=192.0.2.1:9618%3fsock%3dcollector#7>", False),
        ("<192.0.2.1:9618?PrivAddr=%3c127.0.0.1:9618%3e>", False),
        ("", False),
    ],
)
def test_loopback_means_every_address_and_no_broker(address, expected):
    assert on_loopback(Ad("STARTD", "n", "n", address, "")) is expected


@pytest.fixture
def bindings(tmp_path, monkeypatch):
    """Gives the real child program a module of this text in place of the bindings."""

    def install(text):
        (tmp_path / "htcondor2.py").write_text(text)
        (tmp_path / "classad2.py").write_text("ClassAd = dict")
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    return install


VALUES = {"ask": "values", "address": "", "version": "", "turns": {"A": 1, "C": None}, "until": 1e12}


@pytest.mark.parametrize(
    ("text", "seconds", "why"),
    [
        ("import time; time.sleep(600)", 1, "did not answer within 1 s"),
        ("import os; os.write(2, b'Configuration Error'); os._exit(1)", 60, "ended .*: Configuration Error"),
        ("import os; os._exit(0)", 60, "ended before"),
        ("def RemoteParam(ad): raise OSError('Failed to connect to daemon.')", 60, "cannot be reached"),
    ],
)
def test_bindings_that_hang_exit_or_fail_give_a_reason(bindings, text, seconds, why):
    bindings(text)
    with pytest.raises(asking.NoAnswer, match=why):
        asking.ask(VALUES, seconds)


def test_the_child_asks_in_turn_and_skips_what_is_not_wanted(bindings):
    bindings("print('noise', end=''); RemoteParam = lambda ad: {'a': 'Not defined', 'B': '2', 'C': '3'}")
    assert json.dumps(asking.ask(VALUES, 60)) == json.dumps({"names": ["a", "B", "C"], "values": {"B": "2", "a": ""}})


def test_progress_shows_on_a_terminal_only_and_is_erased(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", io.StringIO())
    show_progress(1, 2)
    assert sys.stderr.getvalue() == ""
    near, far = pty.openpty()
    with open(far, "w") as terminal:
        monkeypatch.setattr(sys, "stderr", terminal)
        show_progress(1, 2)
        show_progress(2, 2)
        seen = b""
        while seen.count(b"\x1b[K") < 2:
            seen += os.read(near, 1000)
    os.close(near)
    assert seen == b"\rReading hosts [##########----------] 1/2\x1b[K\r\x1b[K"


def test_outages_does_not_call_an_unread_role_a_default_host():
    assert "from an unread submit host" in run_against(pool(failure="it cannot be reached"), "outages").out


def test_a_line_that_every_host_may_load_is_not_on_the_wrong_role():
    shared = "JOB_DEFAULT_LEASE_DURATION = 3000\n"

    def strays(daemons):
        return [each for each in document(daemons)["findings"] if each["rule"] == "knob-on-wrong-role"]

    assert strays(pool(execute=shared))
    assert not strays(pool(execute=shared, submit=f"{shared}JOB_DEFAULT_LEASE_DURATION = 4000"))
    assert not strays(pool(execute=shared, failure="it cannot be reached"))

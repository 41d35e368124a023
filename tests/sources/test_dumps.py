"""Saved output as people bring it."""

import io
import os
import sys

import pytest
from reported import bounds, shown
from support import found, run

from condor_lint.sources.request import Request, read_pool

FOOTER = "# Contributing configuration file(s):\n#\t/etc/condor/condor_config\n"


def dump(*lines, machine="ap.example.org"):
    return f"# Configuration from machine: {machine}\n" + "".join(f"{line}\n" for line in lines) + FOOTER


def summary(*lines):
    header = "# condor_config_val $CondorVersion: 23.0.3 2024-01-04 $\n\n#\n# from /etc/condor/config.d/50-ap\n#\n"
    return header + "".join(f"{line}\n" for line in lines)


AP = summary("DAEMON_LIST = MASTER SCHEDD", "JOB_DEFAULT_LEASE_DURATION = 240")


def hosts(*paths, **options):
    return read_pool(Request(paths=paths, **options)).seen


def site_values(path):
    (host,) = hosts(path)
    return {each.spelling: each.raw for each in host.master.configuration.assignments}


@pytest.fixture
def stdin(monkeypatch):
    return lambda data: monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data.encode())))


def test_a_summary_on_standard_input_is_checked(repo, stdin):
    stdin(AP)
    document = run("check", "-", "--format", "json").json
    assert [(host["name"], host["roles"]) for host in document["hosts"]] == [("standard input", ["submit"])]
    assert {each["file"] for each in found(document)} == {"/etc/condor/config.d/50-ap"}


@pytest.mark.parametrize(
    ("data", "error"),
    [("", "is empty"), ("ssh: no route\n", "it starts with 'ssh: no route'"), (dump()[:45], "ends before")],
)
def test_standard_input_that_is_no_output_is_refused(stdin, data, error):
    stdin(data)
    result = run("check", "-")
    assert (result.status, error in result.err) == (2, True)


def test_a_terminal_is_not_waited_for(monkeypatch):
    leader, follower = os.openpty()
    with open(leader), open(follower) as terminal:
        monkeypatch.setattr(sys, "stdin", terminal)
        assert "is a terminal" in run("check", "-").err


def test_pipes_take_roles(repo, stdin):
    stdin(summary("UPDATE_INTERVAL = 60"))
    reader, writer = os.pipe()
    with open(reader):
        os.write(writer, AP.encode())
        os.close(writer)
        seen = hosts(execute=("-",), submit=(f"/dev/fd/{reader}",))
    assert [[role.value for role in host.roles] for host in seen] == [["submit"], ["execute"]]


def test_several_outputs_in_one_stream_are_several_hosts(repo, stdin):
    stdin(dump("DAEMON_LIST = MASTER SCHEDD") + dump("DAEMON_LIST = MASTER STARTD", machine="wn.example.org"))
    assert [host.name.rpartition(":")[2] for host in hosts("-")] == ["ap.example.org", "wn.example.org"]


def test_a_folder_of_dumps_is_a_pool_or_several(repo):
    def central(name):
        return dump(f"CONDOR_HOST = {name}", "DAEMON_LIST = MASTER COLLECTOR")

    repo({"a.txt": central("a"), "wn.log": dump("CONDOR_HOST = a", "DAEMON_LIST = MASTER STARTD")})
    assert {host.name: host.group for host in hosts()} == {"a.txt": "", "wn.log": ""}
    repo({"b": central("b")})
    assert {host.name: host.group for host in hosts()} == {"a.txt": "a", "wn.log": "a", "b": "b"}


def test_the_stated_version_yields_only_to_the_command_line(repo):
    repo({"ap.txt": AP, "condor-lint.toml": 'version = "24.0.1"\n[hosts.ap]\npaths = ["ap.txt"]'})
    assert [(host.name, str(host.version)) for host in hosts()] == [("ap", "23.0.3")]
    assert [str(host.version) for host in hosts("ap.txt", versions=("25.0.1",))] == ["25.0.1"]


def test_a_dump_takes_no_other_layer(repo):
    repo({"ap.txt": AP, "more.conf": "MAX_JOBS_RUNNING = 5"})
    assert run("check", "--submit", "ap.txt").status == 1
    assert "takes no other layer" in run("check", "--submit", "ap.txt,more.conf").err


def test_banners_prompts_and_other_encodings_are_passed_over(repo):
    text = f"Welcome!\nlevel = 3\n[root@ap ~]# condor_config_val -summary\n{summary('Town = Genève')}[root@ap ~]# "
    repo({"latin": text.replace("\n", "\r\n").encode("latin-1"), "wide": text.encode("utf-16")})
    assert (site_values("latin"), site_values("wide")) == ({"Town": "Gen\udce8ve"}, {"Town": "Genève"})
    assert read_pool(Request(paths=("latin",))).seen[0].master.configuration.gaps == ()


def test_a_line_that_does_not_belong_is_named(repo):
    repo({"ap.txt": summary("A = 1", "Killed by signal 1.", "B = 2")})
    gaps = run("check", "ap.txt", "--format", "json").json["not_checked"]
    assert ("'Killed by signal 1.'", 7) in [(each["what"], each["line"]) for each in gaps]


@pytest.mark.parametrize("last", ["ALIVE_INTERVAL = 3", "ALIVE_INTERVAL @=end\n   3\n"])
def test_a_summary_cut_within_a_value_leaves_it_unknown(repo, last):
    repo({"ap.txt": (AP + last).encode()})
    assert shown("ALIVE_INTERVAL", "--pool", "ap.txt")["state"] == "unknown"


@pytest.mark.parametrize("notes", [False, True])
def test_version_8_prints_the_lines_of_a_value_unmarked(repo, notes):
    values = {"JOB_TRANSFORM_A": "SET X 1\nSET Y 2", "JOB_TRANSFORM_B": "[\nset_x = 1;\n]", "MAX_JOBS_RUNNING": "5"}
    note = "\n # at: /etc/condor/condor_config, line 9\n # expanded: {}" if notes else ""
    lines = (f"{name} = {value}{note.format(value)}" for name, value in values.items())
    repo({"ap.txt": dump("CONDOR_VERSION = 8.8.17" + ("\n # at: <Default>" if notes else ""), *lines)})
    assert site_values("ap.txt") == values


def test_a_default_of_any_release_is_built_in_when_the_version_is_not_stated(repo):
    repo({"ap.txt": dump("DAEMON_LIST = MASTER SCHEDD", "STARTD_SENDS_ALIVES = peer", "PREEMPT = $(X)")})
    value = shown("STARTD_SENDS_ALIVES", "--pool", "ap.txt")
    assert (value["state"], value["value"], hosts("ap.txt")[0].version_assumed) == ("default", "peer", True)


def test_a_backported_default_is_built_in(repo):
    repo({"ap.txt": dump("CONDOR_VERSION = 23.9.6", "SEC_ENABLE_TOKEN_FETCH = true")})
    assert site_values("ap.txt") == {}


def test_lines_added_below_a_dump_win(repo):
    repo({"ap.txt": dump("DAEMON_LIST = MASTER") + "DAEMON_LIST=$(DAEMON_LIST) \\\n  SCHEDD\n"})
    assert shown("DAEMON_LIST", "--pool", "ap.txt")["value"] == "MASTER SCHEDD"


def test_an_excerpt_is_a_fragment(repo):
    repo({"ap.txt": dump("", "# Parameters with names that match LEASE:", "JOB_DEFAULT_LEASE_DURATION = 600")})
    assert [host.extent.value for host in hosts("ap.txt")] == ["fragment"]


def test_a_daemons_own_summary_is_read(repo):
    header = "# SCHEDD $CondorVersion: 24.0.10 2025-07-28 $\n#  at ap <10.0.0.1:9618>\n\n#\n# from /etc/x\n#\n"
    repo({"ap.txt": f"{header}MAX_JOBS_RUNNING = 5\n"})
    assert (str(hosts("ap.txt")[0].version), site_values("ap.txt")) == ("24.0.10", {"MAX_JOBS_RUNNING": "5"})


def test_the_files_that_a_dump_names_are_never_fixed(repo):
    top = repo({"real.md": "UPDATE_INTERVALL = 60"})
    lines = ("UPDATE_INTERVALL = 60", f" # at: {top}/real.md, line 1", " # expanded: 60")
    text = dump(*lines)
    repo({"wn.txt": text.encode()})
    assert "misspelt-knob" in run("check", "wn.txt", "--fix", "--unsafe-fixes").out
    assert ((top / "real.md").read_text(), (top / "wn.txt").read_text()) == ("UPDATE_INTERVALL = 60\n", text)


UNIT = "[Service]\nTasksMax=100"


def test_a_dump_takes_a_unit_file_and_a_what_if(repo):
    repo({"ap.txt": AP, "condor.service": UNIT})
    what_if = ("--set", "submit:JOB_DEFAULT_LEASE_DURATION=2400")
    document = run("check", "--submit", "ap.txt,condor.service", *what_if, "--format", "json").json
    assert found(document, "processes-below-jobs")
    assert not found(document, "lease-within-update-gap")


def test_a_unit_file_beside_piped_output_belongs_to_that_host(repo, stdin):
    repo({"condor.service": UNIT})
    stdin(AP)
    document = run("check", "-", "condor.service", "--format", "json").json
    assert [host["name"] for host in document["hosts"]] == ["standard input"]
    assert found(document, "processes-below-jobs")[0]["hosts"] == ["standard input"]


def test_absent_roles_take_the_version_of_the_output(repo):
    repo({"ap.txt": AP.replace("23.0.3", "8.8.17"), "ap/condor_config": AP.partition("\n")[2]})
    assert bounds("--pool", "ap.txt") == bounds("--pool", "ap", "--condor-version", "8.8.17")
    assert bounds("--pool", "ap.txt") != bounds("--pool", "ap.txt", "--condor-version", "execute=25.0")


FILED = "DAEMON_LIST = MASTER SCHEDD\nJOB_DEFAULT_LEASE_DURATION = 3000\n"


def drift(document):
    return [(each["rule"], *each["knobs"]) for each in found(document) if each["rule"].startswith(("drift", "unman"))]


@pytest.mark.parametrize("form", [summary, dump])
def test_output_piped_in_beside_files_shows_their_drift(repo, stdin, form):
    repo({"ap/condor_config": FILED})
    stdin(form("DAEMON_LIST = MASTER SCHEDD", "JOB_DEFAULT_LEASE_DURATION = 4000", "MAX_JOBS_RUNNING = $(N:5)"))
    assert sorted(drift(run("check", "ap", "-", "--format", "json").json)) == [
        ("drifted-value", "JOB_DEFAULT_LEASE_DURATION"),
        ("unmanaged-knob", "MAX_JOBS_RUNNING"),
    ]


def test_packaged_lines_and_other_programs_branches_are_no_drift_in_piped_output(repo, stdin):
    repo({"ap/condor_config": f"{FILED}if $(IsSchedd)\nALIVE_INTERVAL = 100\nendif"})
    stdin(dump(*FILED.splitlines(), "RELEASE_DIR = /usr"))
    document = run("check", "ap", "-", "--format", "json").json
    assert drift(document) == []
    assert any("drift of ALIVE_INTERVAL" in each["what"] for each in document["not_checked"])


@pytest.mark.parametrize("source", [["ap.txt"], ["--submit", "-"]])
def test_output_in_a_file_or_under_a_role_is_one_more_host(repo, stdin, source):
    repo({"ap/condor_config": FILED, "ap.txt": AP})
    stdin(AP)
    document = run("check", "ap", *source, "--format", "json").json
    assert (len(document["hosts"]), drift(document)) == (2, [])


@pytest.mark.parametrize("form", [dump, summary])
def test_one_hosts_output_cannot_show_that_another_role_lacks_a_line(repo, stdin, form):
    stdin(form("DAEMON_LIST = MASTER SCHEDD", "STARTER_ALLOW_RUNAS_OWNER = false"))
    (finding,) = found(run("check", "-", "--format", "json").json, "knob-on-wrong-role")
    assert (finding["severity"], "none of them was checked" in finding["message"]) == ("note", True)

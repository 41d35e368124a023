import bz2
import gzip
import json
import lzma
from itertools import chain

import pytest
from support import found, run, write


def summary(lease):
    return (
        "# condor_config_val $CondorVersion: 24.0.10 2025-08-05 $\n\n#\n# from /etc/condor/condor_config\n#\n"
        f"DAEMON_LIST = MASTER SCHEDD\nJOB_DEFAULT_LEASE_DURATION = {lease}\nMAX_JOBS_RUNING = 500\n"
    )


def prefixed(prefix, text):
    return "".join((prefix + line).rstrip() + "\n" for line in text.splitlines())


def leases(*arguments):
    document = run("outages", *arguments, "--format", "json").json
    return sorted({row["lost_seconds"] for row in document["outages"] if row["scenario"] == "submit-restart"})


PLAIN = summary(240)
WRAPPED = {
    "indented.txt": prefixed("    ", PLAIN),
    "quoted.txt": "On Monday you wrote:\n" + prefixed("> > ", PLAIN),
    "pdsh.txt": prefixed("ap1.example.org: ", PLAIN),
    "quoted-pdsh.txt": prefixed("> ap1: ", PLAIN),
    "windows.txt": prefixed("ap1: ", PLAIN).replace("\n", "\r\n"),
    "ap1.txt.gz": gzip.compress(PLAIN.encode(), mtime=0),
    "ap1.xz": lzma.compress(PLAIN.encode(), preset=0),
    "ap1": bz2.compress(prefixed("ap1: ", PLAIN).encode()),
}


@pytest.mark.parametrize("name", WRAPPED)
@pytest.mark.parametrize("option", ["--submit", "--pool"])
def test_wrapped_output_reads_as_plain_output_does(tmp_path, name, option):
    file = write(tmp_path, {name: WRAPPED[name]}) / name
    assert leases(option, file) == [240]
    assert found(run("check", option, file, "--format", "json").json, "misspelt-knob")


@pytest.mark.parametrize("option", ["--submit", "--pool"])
def test_mixed_lines_of_many_hosts_are_many_hosts(tmp_path, option):
    one, two = (prefixed(f"ap{number}: ", summary(lease)).splitlines(True) for number, lease in ((1, 240), (2, 7200)))
    failed = "ap3: ssh: connect to host ap3 port 22: No route to host\npdsh@head: ap3: ssh exited with exit code 255\n"
    file = write(tmp_path, {"all.txt": failed + "".join(chain(*zip(one, two)))}) / "all.txt"
    assert leases(option, file) == [240, 7200]
    document = run("check", option, file, "--format", "json").json
    assert "the host ap3" in [gap["what"] for gap in document["not_checked"]]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("ap1.txt", "", "is empty"),
        ("ap1.conf", "ssh: connect to host ap1 port 22: Connection timed out\n", "error message"),
        ("ap1.txt", "Welcome!\nbash: line 1: condor_config_val: command not found\n", "error message"),
        ("ap1.txt", "root@ap1: Permission denied (publickey).\n", "error message"),
        ("ap1.zst", b"\x28\xb5\x2f\xfd" + bytes(20), "compressed"),
        ("ap1.txt", json.dumps({"stdout": PLAIN}), "another format"),
        ("ap1.txt", json.dumps(PLAIN.splitlines(), indent=2), "another format"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_failed_attempt_to_save_is_refused_by_name(tmp_path, name, content, cause):
    report = run("check", "--submit", write(tmp_path, {name: content}) / name)
    assert report.status == 2 and name in report.err and cause in report.err


def test_failed_hosts_among_saved_outputs_are_not_checked(tmp_path):
    write(tmp_path, {"ap1.txt": PLAIN, "ap2.txt": "", "ap3.txt": "Host key verification failed.\n"})
    gaps = run("check", tmp_path, "--format", "json").json["not_checked"]
    assert {"ap2.txt", "ap3.txt"} <= {gap["what"].rpartition("/")[2] for gap in gaps}

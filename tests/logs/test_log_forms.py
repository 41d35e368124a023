"""A log gives the same diagnosis however it was collected."""

import bz2
import json
import lzma
from datetime import datetime

import pytest
from support import run

from condor_lint.logs import files
from condor_lint.logs.diagnosis import diagnose

# Two startds with a slot of the same name. Only the first loses a job: the second's slot is idle when its claim ends.
LINES = [
    ("node-1", "10:00:00", "slot1: Remote job ID is 4.0"),
    ("node-2", "10:00:01", "slot1: Remote job ID is 5.0"),
    ("shadow", "10:10:00", "(7.0) (9): Can no longer talk to condor_starter <10.0.0.2:9618>"),
    ("node-1", "10:20:00", "slot1: State change: claim lease expired (condor_schedd gone?), evicting claim"),
    ("node-2", "10:20:00", "slot1: Changing state and activity: Claimed/Idle -> Preempting/Killing"),
    ("node-1", "10:20:00", "slot1: Changing state and activity: Claimed/Busy -> Preempting/Killing"),
    ("shadow", "10:30:00", "(7.0) (9): Reconnect FAILED: Job disconnected too long: JobLeaseDuration (600 seconds)"),
]
EXPECTED = [("claim-lease-expired", "HIGH", ("4.0",)), ("job-lease-expired", "HIGH", ("7.0",))]
ISO = "2024-05-06T{clock}.123456789Z"
PREFIXES = {
    "short": "May 06 {clock} {host} condor_master[81]: ",
    "no-hostname": "May 06 {clock} condor_{host}[81]: ",
    "short-precise": "May 06 {clock}.123456 {host} condor_master[81]: ",
    "short-iso": "2024-05-06T{clock}+0200 {host} condor_master[81]: ",
    "short-iso-precise": "2024-05-06T{clock}.123456+02:00 {host} condor_master[81]: ",
    "short-full": "Mon 2024-05-06 {clock} CEST {host} condor_master[81]: ",
    "with-unit": "Mon 2024-05-06 {clock} UTC {host} condor.service[81]: ",
    "short-unix": "{epoch}.123456 {host} condor_master[81]: ",
    "short-monotonic": "[{uptime:7}.123456] {host} condor_master[81]: ",
    "short-delta": "[{uptime:7}.123456 <    0.000123 >] {host} condor_master[81]: ",
    "syslog": "<30>May  6 {clock} {host} condor: ",
    "rfc-5424": "<30>1 2024-05-06T{clock}.123Z {host} condor 81 - - ",
    "kubectl": "[pod/{host}/condor] " + ISO + " ",
    "compose": "{host}   | " + ISO + " ",
    "compose-in-colour": "\x1b[36m{host}  |\x1b[0m " + ISO + " ",
    "compose-in-journal": "May 06 {clock} vm docker[7]: {host}  | ",
}


def fields(host, clock):
    epoch = int(datetime.fromisoformat(f"2024-05-06T{clock}").timestamp())
    return {"host": host, "clock": clock, "epoch": epoch, "uptime": epoch % 86400}


def found(folder, content):
    (folder / "log").write_bytes(content if isinstance(content, bytes) else content.encode())
    return diagnose([str(folder / "log")])


def summary(report):
    return [(one.mode.name, one.confidence.name, one.job_ids) for one in report.diagnoses]


@pytest.mark.parametrize("own_time", ["05/06/24 {} ", ""], ids=["stamped", "unstamped"])
@pytest.mark.parametrize("form", PREFIXES)
def test_interleaved_daemons_are_kept_apart(tmp_path, form, own_time):
    rows = [PREFIXES[form].format(**fields(host, clock)) + own_time.format(clock) + text for host, clock, text in LINES]
    report = found(tmp_path, "\n".join(["-- Boot 5a1c --", *rows]))
    assert summary(report) == EXPECTED
    assert [line.line for line in report.diagnoses[0].evidence] == [5, 7]
    assert [moment.seconds for moment in report.timeline] == [0, 600, 1200, 1200, 1800]


def journal_entry(host, clock, text):
    stamp = f"{fields(host, clock)['epoch']}000000"
    return {"__CURSOR": "s=1", "__REALTIME_TIMESTAMP": stamp, "_HOSTNAME": host, "_PID": "81", "MESSAGE": text}


RECORDS = {
    "json": lambda entry, clock: json.dumps(entry),
    "json-bytes": lambda entry, clock: json.dumps({**entry, "MESSAGE": list(f"\x1b[1m{entry['MESSAGE']}".encode())}),
    "json-pretty": lambda entry, clock: json.dumps(entry, indent="\t"),
    "json-seq": lambda entry, clock: "\x1e" + json.dumps(entry),
    "json-sse": lambda entry, clock: f"data: {json.dumps(entry)}\n",
    "export": lambda entry, clock: "".join(f"{name}={value}\n" for name, value in entry.items()),
    "verbose": lambda entry, clock: (
        f"Mon 2024-05-06 {clock}.123456 UTC [s=1;i=2]"
        + "".join(f"\n    {name}={value}" for name, value in entry.items() if not name.startswith("__"))
    ),
}


@pytest.mark.parametrize("block", [files.BLOCK, 300])
@pytest.mark.parametrize("form", RECORDS)
def test_journal_records(tmp_path, monkeypatch, form, block):
    monkeypatch.setattr(files, "BLOCK", block)
    text = "\n".join(RECORDS[form](journal_entry(*line), line[1]) for line in LINES)
    assert summary(found(tmp_path, text)) == EXPECTED


def cri(clock, text):
    return f"{ISO} stdout P {text[:30]}\n{ISO} stdout F {text[30:]}\n".format(clock=clock)


def docker(clock, text):
    parts = (text[:30], f"{text[30:]}\n")
    return "".join(json.dumps({"log": part, "time": ISO.format(clock=clock)}) + "\n" for part in parts)


@pytest.mark.parametrize("form", [cri, docker, lambda clock, text: f"{ISO.format(clock=clock)} {text}\n"])
def test_one_containers_log(tmp_path, form):
    text = "".join(form(clock, f"05/06/24 {clock} {text}") for host, clock, text in LINES if host != "node-2")
    assert summary(found(tmp_path, text)) == EXPECTED


def test_another_source_between_an_events_lines(tmp_path):
    text = (
        "submit  | 024 (040.000.000) 05/06 10:19:00 Job reconnection failed\n"
        "node    | 05/06/24 10:19:00 slot1: State change: IS_OWNER is false\n"
        "submit  |     Job disconnected too long: JobLeaseDuration (600 seconds) expired\n"
    )
    assert summary(found(tmp_path, text)) == [("job-lease-expired", "MEDIUM", ("40.0",))]


@pytest.mark.parametrize("pack", [lzma.compress, bz2.compress])
def test_compressed(tmp_path, pack):
    text = "".join(f"05/06/24 {clock} {text}\n" for host, clock, text in LINES if host != "node-2")
    assert summary(found(tmp_path, pack(text.encode()))) == EXPECTED


def test_zstd_is_named(tmp_path):
    (tmp_path / "log.zst").write_bytes(b"\x28\xb5\x2f\xfd" + bytes(20))
    done = run("diagnose", tmp_path / "log.zst")
    assert (done.status, "zstd" in done.err) == (2, True)


EVENTS = [
    {"EventTypeNumber": 22, "EventTime": "2024-05-06T10:10:00", "DisconnectReason": "Socket closed unexpectedly"},
    {"EventTypeNumber": 24, "EventTime": "2024-05-06T10:10:09", "Reason": "Job not found at execution machine"},
]


def as_xml(event):
    kinds = {int: "i", str: "s"}
    rows = (f'    <a n="{name}"><{kinds[type(v)]}>{v}</{kinds[type(v)]}></a>\n' for name, v in event.items())
    return f"<c>\n{''.join(rows)}</c>\n"


@pytest.mark.parametrize("form", [as_xml, lambda event: json.dumps(event, indent=4) + "\n"], ids=["xml", "json"])
def test_structured_event_log_that_is_cut_short(tmp_path, form):
    first, second = (form({**event, "Cluster": 40, "Proc": 1}) for event in EVENTS)
    report = found(tmp_path, first + second + first[:30])
    assert summary(report) == [("job-gone", "MEDIUM", ("40.1",))]
    assert [line.line for line in report.diagnoses[0].evidence] == [1, 8]
    assert [gap.line for gap in report.not_checked] == [15]

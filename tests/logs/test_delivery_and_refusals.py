"""Lost results, dropped reconnects, CCB, refused commands and fatal lines, and the timeline of each."""

import pytest
from support import run

from condor_lint.logs.diagnosis import diagnose

LOST = "(4.0) (9): Can no longer talk to condor_starter <10.0.0.2:9618>"
BACK = "(4.0) (9): Reconnect SUCCESS: connection re-established"
GAVE_UP = "(4.0) (9): Reconnect FAILED: Job disconnected too long: JobLeaseDuration (600 seconds) expired"
MOCK = "(4.0) (9): Mock terminating job 4.0: exited_by_signal=FALSE"
OUTAGE = [f"10:10:00 {LOST}", f"10:12:00 {BACK}"]
FORCED = [f"10:30:{second} {text}" for second in (10, 15, 20, 25) for text in (LOST, BACK)]
STARTED = "10:00:00 (pid:7) Starting a {} universe job with ID: 4.0"
ACCEPTED = "(pid:7) Accepted request to reconnect from <:0>"
RETRY = "(pid:7) File transfer failed, forcing disconnect."
UPLOADS = [STARTED.format("VANILLA"), f"10:12:00 {ACCEPTED}"] + [
    f"10:30:{second} {text}" for second in (10, 15) for text in (RETRY, ACCEPTED)
]
ENDED = "10:30:30 (pid:7) JICShadow::notifyJobTermination(): Sending mock terminate event."
BANNER = "10:00:00 ** $CondorVersion: 25.14.1 2026-10-01 $"
DELETED = "match for job 4.0 was deleted - not forking a shadow"
LET_GO = "Match record (<10.0.0.2:9618> for ann, 4.-1) deleted"
REGISTERED = "CCBListener: registered with CCB server cm as ccbid 10.0.0.3:9618#{}"
UNREACHED = "10:10:08 (4.0) (9): attempt to connect to <10.0.0.3:9618> failed: Connection refused"
NO_ID = "10:15:00 (4.0) (9): CCB server rejecting request: no daemon is currently registered with that id"
RELAY = "10:10:08 (4.0) (9): CCBClient: streaming (proxy) connection to startd slot1@n1 failed; falling back"
DENIED = "10:00:00 PERMISSION DENIED to {} from host 10.0.0.2 for command 0 (X), access level {}: reason: {}"

CASES = {
    "shadow, lost result": (["result-not-delivered"], [*OUTAGE, *FORCED, f"10:30:30 {MOCK}"]),
    "shadow, the last upload works": ([], [*OUTAGE, *FORCED]),
    "shadow, held for a missing file": ([], [*OUTAGE, f"10:30:30 {MOCK}"]),
    "shadow, evicted later": ([], [*OUTAGE, "10:30:30 (4.0) (9): Job 4.0 is being evicted"]),
    "starter, lost result": (["result-not-delivered"], [*UPLOADS, ENDED]),
    "starter, still trying": (["result-not-delivered"], UPLOADS),
    "starter, rescued": ([], [*UPLOADS, "10:30:30 (pid:7) All jobs have exited... starter exiting"]),
    "starter, held for a missing file": ([], [*UPLOADS[:2], ENDED]),
    "starter, shadow out of reach": (
        ["result-not-delivered"],
        [*UPLOADS[:2], "10:30:30 (pid:7) FileTransfer: Unable to connect to server <10.0.0.1:9618>", ENDED],
    ),
    "a parallel job's other node": (
        [],
        [
            STARTED.format("PARALLEL"),
            "10:10:00 (pid:7) Lost connection to shadow, waiting 560 secs for reconnect",
            "10:12:00 (pid:7) ShutdownFast all jobs.",
        ],
    ),
    "match deleted after a start": (["reconnect-dropped"], [BANNER, f"10:00:12 {DELETED}"]),
    "match deleted hours later": ([], [BANNER, f"15:00:12 {DELETED}"]),
    "lease over before the shadow's turn": (["reconnect-dropped"], [BANNER, f"10:00:50 {LET_GO}"]),
    "the starter's view of that": (
        ["reconnect-dropped"],
        [
            BANNER,
            f"10:00:50 {LET_GO}",
            STARTED.format("VANILLA"),
            "10:00:01 (pid:7) Lost connection to shadow, last activity was 17 secs ago, waiting 103 secs for reconnect",
            "10:00:50 (pid:7) ShutdownFast all jobs.",
        ],
    ),
    "claim let go after its job": (
        [],
        [BANNER, "10:00:50 Shadow pid 9 for job 4.0 exited with status 100", f"10:00:50 {LET_GO}"],
    ),
    "shadow started too late": (
        ["reconnect-dropped"],
        [BANNER, "10:00:00 (4.0) (9): JobLeaseDuration remaining: EXPIRED!", f"10:00:00 {GAVE_UP}"],
    ),
    "new CCB id": (["ccb-registration-lost"], [f"10:00:00 {REGISTERED.format(number)}" for number in (1, 2)]),
    "same CCB id": ([], [f"10:00:00 {REGISTERED.format(1)}"] * 2),
    "new CCB id after a restart": (
        [],
        [f"09:00:00 {REGISTERED.format(1)}", BANNER, f"10:00:00 {REGISTERED.format(2)}"],
    ),
    "id unknown once the cut healed": (
        ["ccb-registration-lost", "job-lease-expired"],
        [OUTAGE[0], UNREACHED, NO_ID, f"10:20:00 {GAVE_UP}"],
    ),
    "id unknown, perhaps still away": (
        ["job-lease-expired", "ccb-registration-lost"],
        [OUTAGE[0], NO_ID, f"10:20:00 {GAVE_UP}"],
    ),
    "id unknown for a while": ([], [OUTAGE[0], UNREACHED, NO_ID, f"10:16:00 {BACK}"]),
    "relay lost": (["ccb-relay-lost", "job-lease-expired"], [OUTAGE[0], UNREACHED, RELAY, f"10:20:00 {GAVE_UP}"]),
    "relay back in time": ([], [OUTAGE[0], UNREACHED, RELAY, OUTAGE[1]]),
    "a stranger goes last": (
        ["job-lease-expired", "not-authorised"],
        [DENIED.format("eve@x", "READ", ""), f"10:20:00 {GAVE_UP}"],
    ),
    "optional authentication": (
        [],
        ["10:00:00 authentication of x failed but was not required: Failed to authenticate with any method"],
    ),
}


def write(folder, lines, name="log"):
    (folder / name).write_text("".join(f"05/06/24 {line}\n" for line in lines))
    return str(folder)


@pytest.mark.parametrize("case", CASES)
def test_modes(tmp_path, case):
    expected, lines = CASES[case]
    assert [one.mode.name for one in diagnose([write(tmp_path, lines)]).diagnoses] == expected


AWAY = "022 Job disconnected, attempting to reconnect\n    Local schedd and job shadow died, schedd now running again"
RUNS, RETURNS, EVICTED = "001 Job executing on host: <x>", "023 Job reconnected to slot1@n1", "004 Job was evicted."


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([RUNS, *[AWAY, RETURNS] * 5, EVICTED], ["result-not-delivered"]),
        ([RUNS, AWAY, RETURNS, EVICTED, RUNS], []),
        ([RUNS, AWAY, RUNS], ["reconnect-dropped"]),
    ],
)
def test_event_log_alone(tmp_path, events, expected):
    rows = (f"{one[:3]} (004.000.000) 05/06 10:10:{at:02}{one[3:]}\n...\n" for at, one in enumerate(events))
    (tmp_path / "job.log").write_text("".join(rows))
    assert [one.mode.name for one in diagnose([str(tmp_path)]).diagnoses] == expected


def test_a_lost_result_is_not_summed_up_as_a_success(tmp_path):
    folder = write(tmp_path, CASES["shadow, lost result"][1])
    assert "5 reconnects succeeded, but the result of 1 job was lost" in run("diagnose", folder).out


def test_a_schedds_log_alone_asks_for_the_others(tmp_path):
    folder = write(tmp_path, ["10:30:30 Shadow pid 9 for job 4.0 exited with status 107"])
    assert "ShadowLog" in run("diagnose", folder).out


def test_timeline_merges_the_logs_in_time_order(tmp_path):
    write(tmp_path, CASES["shadow, lost result"][1], "ShadowLog")
    moments = run("diagnose", write(tmp_path, [*UPLOADS, ENDED], "StarterLog"), "--format", "json").json["timeline"]
    assert [(one["seconds"], one["daemon"]) for one in moments[:3]] == [
        (0, "starter"),
        (600, "shadow"),
        (720, "shadow"),
    ]
    assert [one["seconds"] for one in moments if one["decisive"]] == [1830, 1830]


@pytest.mark.parametrize(("before", "after"), [("12/31/23", "01/01/24"), ("12/31", "01/01"), ("02/28/23", "03/01/23")])
def test_timeline_over_the_end_of_a_year_or_of_february(tmp_path, before, after):
    (tmp_path / "log").write_text(f"{before} 23:55:00 {LOST}\n{after} 00:05:00 {GAVE_UP}\n")
    assert [moment.seconds for moment in diagnose([str(tmp_path)]).timeline] == [0, 600]


@pytest.mark.parametrize(
    ("identity", "level", "reason", "knob", "advice"),
    [
        ("condor@pool", "ADVERTISE_STARTD", "", "ALLOW_ADVERTISE_STARTD", "add condor@pool/10.0.0.2"),
        ("ann@pool", "WRITE", "WRITE authorization policy denies IP address", "DENY_WRITE", "take it out"),
        ("unauthenticated@unmapped", "DAEMON", "", "ALLOW_DAEMON", "Give it a credential"),
        ("ssl@unmapped", "WRITE", "", "ALLOW_WRITE", "CERTIFICATE_MAPFILE"),
    ],
)
def test_a_refusal_names_its_setting(tmp_path, identity, level, reason, knob, advice):
    folder = write(tmp_path, [DENIED.format(identity, level, reason)])
    (found,) = run("diagnose", folder, "--format", "json").json["diagnoses"]
    assert found["knobs"] == [knob]
    assert advice in found["next_step"]


def test_failed_authentication_names_the_method(tmp_path):
    line = "10:00:00 DC_AUTHENTICATE: required authentication of 10.0.0.2 failed: Failed to authenticate using IDTOKENS"
    (found,) = diagnose([write(tmp_path, [line])]).diagnoses
    assert (found.mode.name, "condor_token_list" in found.mode.step) == ("authentication-failed", True)


@pytest.mark.parametrize("padding", [0, 9000])
def test_only_fatal_lines_that_no_mode_explains_are_listed(tmp_path, padding):
    fatal = '10:00:00 ERROR "{}" at line 12 in file x.cpp'
    lines = [fatal.format(text) for text in ("bad 1", "bad 2", "Can no longer talk to condor_starter <x>")]
    report = diagnose(
        [write(tmp_path, ["09:00:00 Nothing of any interest happens here"] * padding + lines + ["11:00:00"])]
    )
    assert [(one.first.line, one.count) for one in report.unexplained] == [(padding + 1, 2)]
    assert [one.mode.name for one in report.diagnoses] == ["no-lease"]

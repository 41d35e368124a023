import pytest

from condor_lint.catalog import DEFAULT_VERSION, catalog_for
from condor_lint.checks.rule_book import rule, rule_ids
from condor_lint.logs.diagnosis import diagnose
from condor_lint.logs.files import LogFile
from condor_lint.logs.scanning import Scanner
from condor_lint.logs.signatures import modes, signatures

STARTED = "10:00:00 (pid:7) Starting a VANILLA universe job with ID: 4.0"
WAITING = "10:10:00 (pid:7) Lost connection to shadow, last activity was 40 secs ago, waiting 560 secs for reconnect"
NOTICED = "10:10:00 (4.0) (9): Can no longer talk to condor_starter <10.0.0.2:9618>"
GAVE_UP = "(4.0) (9): Reconnect FAILED: Job disconnected too long: JobLeaseDuration (600 seconds) expired"
LEASE_LEFT = "10:10:00 (4.0) (9): JobLeaseDuration remaining: {}"
NOT_FOUND = "(4.0) (9): Reconnect FAILED: {} not found at execution machine"
ON_SLOT = "10:00:00 slot1_1: Remote job ID is 4.0"
EXPIRED = "slot1_1: State change: claim lease expired (condor_schedd gone?), evicting claim"
KILLING = "slot1_1: Changing state and activity: Claimed/{} -> Preempting/Killing"
BUSY_EXPIRY = [f"10:20:00 {EXPIRED}", f"10:20:00 {KILLING.format('Busy')}"]
NO_SCHEDD = "10:15:00 slot1_1: Failed to connect to schedd <10.0.0.1:9618>"
UNCLAIMED = "Failed to send REQUEST_CLAIM to startd slot1@n1 <{}:9618?noUDP> for ann: SECMAN:2003:TCP connection failed"
MATCHED = "10:00:00       Matched 4.0 ann@pool <{}:9618> preempting none <127.0.0.1:9618?noUDP> slot1@n1"

CASES = {
    "no attempt": (["undetected-disconnect"], [NOTICED, f"10:10:00 {GAVE_UP}"]),
    "excerpt ends early": (
        ["undetected-disconnect"],
        [NOTICED, "10:10:00 (4.0) (9): JobLeaseDuration remaining: EXPIRED!"],
    ),
    "one attempt": (
        ["job-lease-expired"],
        [NOTICED, "10:10:00 (4.0) (9): JobLeaseDuration remaining: 2", f"10:10:02 {GAVE_UP}"],
    ),
    "job gone with lease to spare": (
        ["job-gone"],
        [NOTICED, LEASE_LEFT.format(2299), f"10:10:01 {NOT_FOUND.format('Job')}"],
    ),
    "claim gone with lease to spare": (
        ["job-gone"],
        [NOTICED, LEASE_LEFT.format(2299), f"10:10:01 {NOT_FOUND.format('Claim')}"],
    ),
    "job gone as the lease ends": (
        ["job-lease-expired"],
        [NOTICED, LEASE_LEFT.format(320), f"10:15:00 {NOT_FOUND.format('Job')}"],
    ),
    "the startd tells why the job is gone": (
        ["claim-lease-expired"],
        [NOTICED, LEASE_LEFT.format(2299), f"10:10:01 {NOT_FOUND.format('Job')}", ON_SLOT, *BUSY_EXPIRY],
    ),
    "attempts left out by grep": (["job-lease-expired"], [NOTICED, f"10:18:00 {GAVE_UP}"]),
    "another job's disconnect": (["job-lease-expired"], [NOTICED.replace("4.0", "5.0"), f"10:10:00 {GAVE_UP}"]),
    "old starter's updates fail": (
        ["undetected-disconnect"],
        [f"10:{minute}:00 condor_write(): Socket closed when trying to write 9 bytes to <a>" for minute in (10, 15)]
        + ["10:30:00 ShutdownGraceful all jobs."],
    ),
    "starter gives up": (
        ["job-lease-expired"],
        [WAITING, "10:19:20 (pid:7) No reconnect from shadow for 560 seconds, aborting job execution!"],
    ),
    "stopped while waiting": (["shadow-lost"], [STARTED, WAITING, "10:11:00 (pid:7) ShutdownGraceful all jobs."]),
    "vacated after a reconnect": (
        [],
        [WAITING, "10:10:30 (pid:7) Accepted request to reconnect from <a>", "10:11:00 (pid:7) ShutdownFast all jobs."],
    ),
    "removed": (
        [],
        [STARTED, "10:09:00 (pid:7) ShutdownGraceful all jobs.", WAITING, "10:15:00 (pid:7) ShutdownFast all jobs."],
    ),
    "still waiting": ([], [STARTED, WAITING]),
    "busy claim": (["claim-lease-expired"], [ON_SLOT, *BUSY_EXPIRY]),
    "idle claim": ([], [f"10:20:00 {EXPIRED}", f"10:20:00 {KILLING.format('Idle')}"]),
    "startd echoes its starter": (
        ["job-lease-expired"],
        ["10:20:00 Starter pid 7 exited with status 2", f"10:20:00 {EXPIRED}", f"10:20:00 {KILLING.format('Idle')}"],
    ),
    "killed as it starts": (["zero-lease"], [ON_SLOT.replace("10:00", "10:20"), *BUSY_EXPIRY]),
    "silent schedd": (["schedd-unresponsive", "claim-lease-expired"], [NO_SCHEDD, *BUSY_EXPIRY]),
    "schedd is down": (
        ["claim-lease-expired"],
        ["10:15:00 attempt to connect to <10.0.0.1:9618> failed: Connection refused", NO_SCHEDD, *BUSY_EXPIRY],
    ),
    "hang outlived": ([], [ON_SLOT, NO_SCHEDD]),
    "hang hours before": (["claim-lease-expired"], [ON_SLOT, NO_SCHEDD.replace("10:15", "03:15"), *BUSY_EXPIRY]),
    "master alone": (
        ["schedd-unresponsive"],
        ["10:00:00 The SCHEDD (pid 13) was killed because it was no longer responding"],
    ),
    "hung shadow": (
        ["shadow-lost"],
        ["10:00:00 ERROR: Child pid 9 appears hung! Killing it hard.", "10:00:00 Shadow pid 9 died with signal 9"],
    ),
    "schedd shuts down": (
        [],
        ["10:00:00 Called preempt( 1 ) for a graceful shutdown", "10:00:00 Shadow pid 9 died with signal 9"],
    ),
    "descriptors kill a shadow": (
        ["descriptor-exhaustion", "shadow-lost"],
        ["10:00:00 attempt to connect to <a> failed: Too many open files", "10:00:05 Shadow pid 9 died with signal 6"],
    ),
    "remote loopback": (["loopback-address"], [MATCHED.format("10.0.0.1")]),
    "personal pool": (
        [],
        [
            "10:00:00 DaemonCore: command socket at <127.0.0.1:9618>",
            MATCHED.format("127.0.0.1"),
            "10:00:00 attempt to connect to <127.0.0.1:9618> failed: Connection refused",
            f"10:00:00 {UNCLAIMED.format('127.0.0.1')}",
        ],
    ),
    "one failed claim": ([], [f"10:00:00 {UNCLAIMED.format('10.0.0.2')}"] * 8),
    "failed claims each cycle": (["stale-ads"], [f"10:0{n}:00 {UNCLAIMED.format('10.0.0.2')}" for n in range(3)]),
    "descriptors near their end": (
        ["descriptor-exhaustion"],
        ["10:00:00 Delaying delivery of X to Y, because file descriptor safety level exceeded:  limit 3277"],
    ),
    "fast shutdown in retirement": (
        ["retirement-cut-short"],
        ["10:30:00 shutdown fast", f"10:30:00 {KILLING.format('Retiring')}"],
    ),
    "slow fetch": (
        ["negotiation-stalled"],
        ["10:00:00 Phase 1:  Obtaining ads from collector ...", "10:30:00 Got ads: 9 public and 8 private"],
    ),
}


@pytest.mark.parametrize("filler", [0, 6000], ids=["first-block", "later-block"])
@pytest.mark.parametrize("case", CASES)
def test_lines_give_their_modes(tmp_path, case, filler):
    expected, lines = CASES[case]
    quiet = ["00:00:00 Rebuilt prioritized runnable job list in 0.000s."] * filler
    (tmp_path / "log").write_text("".join(f"05/06/24 {line}\n" for line in (*quiet, *lines)))
    found = diagnose([str(tmp_path)]).diagnoses
    assert [diagnosis.mode.name for diagnosis in found] == expected
    for evidence in (evidence for diagnosis in found for evidence in diagnosis.evidence):
        assert evidence.text == f"05/06/24 {lines[evidence.line - filler - 1]}"


@pytest.mark.parametrize(
    ("failed_at", "mode"), [("10:10:00", "undetected-disconnect"), ("10:19:00", "job-lease-expired")]
)
def test_event_log_tells_whether_the_shadow_had_time_to_try(tmp_path, failed_at, mode):
    (tmp_path / "job.log").write_text(
        "022 (040.000.000) 05/06 10:10:00 Job disconnected, attempting to reconnect\n"
        "    Socket between submit and execute hosts closed unexpectedly\n...\n"
        f"024 (040.000.000) 05/06 {failed_at} Job reconnection failed\n"
        "    Job disconnected too long: JobLeaseDuration (600 seconds) expired\n...\n"
    )
    (found,) = diagnose([str(tmp_path)]).diagnoses
    assert (found.mode.name, found.job_ids, found.lease) == (mode, ("40.0",), 600)


def test_data_names_only_real_modes_knobs_and_rules():
    assert {name for name, mode in modes().items() if mode.knobs} <= {rule(name).mode for name in rule_ids()}
    assert {one.meaning.mode for one in signatures() if one.meaning} <= set(modes())
    catalog = catalog_for(DEFAULT_VERSION)
    for mode in modes().values():
        assert {*mode.supersedes, *mode.explains} <= set(modes())
        assert all(catalog.knob(knob) or knob.endswith("_NOT_RESPONDING_TIMEOUT") for _, knob in mode.knobs)
        assert "--select" not in mode.command or mode.command.split()[-1] in rule_ids()


@pytest.mark.parametrize("flood", range(3000, 6000, 500))
def test_a_flood_of_failed_connections_hides_no_line_and_still_explains_a_failed_alive(tmp_path, flood):
    refused = "10:15:00 attempt to connect to <10.0.0.1:9618> failed: Connection refused (connect errno = 111)."
    lines = [*[refused] * flood, *BUSY_EXPIRY, *[refused] * 6000, NO_SCHEDD]
    (tmp_path / "log").write_text("".join(f"05/06/24 {line}\n" for line in lines))
    (found,) = diagnose([str(tmp_path)]).diagnoses
    assert (found.mode.name, found.evidence[0].line) == ("claim-lease-expired", flood + 1)


def test_a_flood_of_failed_connections_is_mostly_passed_over():
    block = b"05/06/24 10:15:00 attempt to connect to <10.0.0.1:9618> failed: Connection refused\n" * 2000
    scanner = Scanner(LogFile("log"), set())
    _, later = (list(scanner.feed(block)) for _ in range(2))
    assert len(later) < 100
    assert later[-1].number == 3999

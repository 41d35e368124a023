"""Measures `condor-lint diagnose` on large logs: python benchmarks/diagnose.py [--megabytes N] [KIND...].

Each log is written to the temporary folder, read by the real command, and deleted. Exits 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

LEAST_SPEED, MOST_MEMORY = 50, 150  # MB per second of CPU time; MB
TRIALS = Path(__file__).parents[1] / "tests" / "logs" / "trials"
STARTD = "slot1_7@node{node}.example.org <192.0.2.{node}:9618?addrs=192.0.2.{node}-9618&noUDP&sock=startd_1734_7009>"
START = (
    "Initializing a VANILLA shadow for job {job}",
    "{who} LIMIT_DIRECTORY_ACCESS = <unset>",
    "{who} Request to run on " + STARTD + " was ACCEPTED",
    "{who} File transfer completed successfully.",
)
FINISH = (
    "{who} File transfer completed successfully.",
    "{who} Job {job} terminated: exited with status 0",
    "{who} Reporting job exit reason 100 and attempting to fetch new job.",
    "{who} **** condor_shadow (condor_SHADOW) pid {pid} EXITING WITH STATUS 100",
)
LOSS = (
    "{who} condor_read() failed: recv(fd=3) returned -1, errno = 104 Connection reset by peer, reading 21 bytes from "
    "startd slot1_7@node{node}.example.org.",
    "{who} IO: Failed to read packet header",
    "{who} Can no longer talk to condor_starter <192.0.2.{node}:9618>",
    "{who} JobLeaseDuration remaining: EXPIRED!",
    "{who} Reconnect FAILED: Job disconnected too long: JobLeaseDuration (2400 seconds) expired",
    "{who} **** condor_shadow (condor_SHADOW) pid {pid} EXITING WITH STATUS 107",
)
LOST_EVERY = {"shadows": 100, "many-losses": 20, "all-lost": 1}


def shadow_log(lost_every: int) -> Iterator[bytes]:
    """Ten jobs a second, each with an id of its own."""
    finished, lost = ("".join(f"{{stamp}} {line}\n" for line in (*START, *end)) for end in (FINISH, LOSS))
    for number in range(sys.maxsize):
        stamp = time.strftime("%m/%d/%y %H:%M:%S", time.gmtime(1_700_000_000 + number // 10))
        job, pid = f"{100000 + number}.0", 1000 + number % 4_000_000
        lines = finished if number % lost_every else lost
        yield lines.format(stamp=stamp, job=job, pid=pid, who=f"({job}) ({pid}):", node=number % 250).encode()


def trial_logs() -> Iterator[bytes]:
    """Every daemon's log of real trials, over and over."""
    text = b"".join(gzip.decompress(path.read_bytes()) for path in sorted(TRIALS.rglob("*.gz")))
    while True:
        yield text


def failed_connections() -> Iterator[bytes]:
    """One lost job, and then nothing but a line that a diagnosis may need beside it."""
    yield next(shadow_log(1))
    for second in range(sys.maxsize):
        stamp = time.strftime("%m/%d/%y %H:%M:%S", time.gmtime(1_700_000_000 + second))
        line = f"{stamp} attempt to connect to <192.0.2.1:9618> failed: Connection refused (connect errno = 111).\n"
        yield line.encode() * 10


OTHER_LOGS = {"real": trial_logs, "failed-connections": failed_connections}
KINDS = (*OTHER_LOGS, *LOST_EVERY)


def measure(kind: str, megabytes: int) -> bool:
    with tempfile.NamedTemporaryFile(suffix=".log") as log:
        for part in OTHER_LOGS[kind]() if kind in OTHER_LOGS else shadow_log(LOST_EVERY[kind]):
            log.write(part)
            if log.tell() >= megabytes * 10**6:
                break
        log.flush()
        began = time.perf_counter()
        command = [sys.executable, "-m", "condor_lint", "diagnose", "--format", "json", log.name]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
            assert child.stdout
            first = json.load(child.stdout)["diagnoses"][0]
            usage = os.wait4(child.pid, 0)[2]
        wall = time.perf_counter() - began
    speed, memory = megabytes / (usage.ru_utime + usage.ru_stime), usage.ru_maxrss * 1024 / 10**6
    print(
        f"{kind:18} {speed:4.0f} MB/s of CPU, {megabytes / wall:4.0f} by the clock; {memory:4.0f} MB; {first['mode']}"
    )
    return speed >= LEAST_SPEED and memory < MOST_MEMORY


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=f"{', '.join(KINDS)}; default: all")
    options = parser.parse_args()
    results = [measure(kind, options.megabytes) for kind in options.kinds or KINDS]
    sys.exit(0 if all(results) else 1)

"""Tuning runs: how much of a busy pool stands idle, and how many running jobs a graceful drain kills.

python -m lab.tuning [--staged] --seed N --count N --results FILE
"""

from __future__ import annotations

import argparse
import json
import random
import re
import sys
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timezone
from pathlib import Path

from lab import LabError
from lab.installation import Installation
from lab.pool import BOOT_SECONDS, LabPool, running_pool
from lab.runner import stop_on_signals

WARM_UP_SECONDS, WINDOW_SECONDS = 60, 240
STAGED_JOBS, FILLING_SECONDS = 60, 50
_EVENT = re.compile(r"^(\d{3}) \((\d+\.\d+)\.\d+\) (\S+ \S+) ", re.MULTILINE)
_EXECUTING, _EVICTED, _TERMINATED = "001", "004", "005"
_GOLDEN = (5**0.5 - 1) / 2
# Its argument is the time at which to end, or its run time as a history counts it: from the start of its shadow.
_SCRIPT = """\
#!/bin/sh
[ "$1" -gt 1000000 ] || set -- $(($1 + $(sed -n 's/^JobCurrentStartDate = //p' "$_CONDOR_JOB_AD")))
set -- $(($1 - $(date +%s)))
exec sleep $(($1 > 0 ? $1 : 0))
"""
_DESCRIPTION = """\
executable = /srv/job/sleeper
transfer_executable = false
should_transfer_files = yes
initialdir = /srv/job
request_disk = 1
request_memory = 64
log = jobs.log
queue arguments in ({lengths})
"""


@dataclass(frozen=True)
class TuningRun:
    """The settings, and once it has run, what was measured."""

    name: str
    version: str
    lengths: tuple[int, ...]  # each is equally common among the jobs
    cores: int
    static: bool
    worklife: int
    interval: int
    cycle_delay: int
    retirement: int
    vacate: int
    idle_share: float | None = None
    busy_running: int | None = None  # the drain of the host whose idle share was measured
    busy_killed: int | None = None
    staged_running: int | None = None  # the drain of a staged host: see `_staged_jobs`
    staged_killed: int | None = None

    @property
    def central(self) -> list[str]:
        return [f"NEGOTIATOR_INTERVAL = {self.interval}", f"NEGOTIATOR_CYCLE_DELAY = {self.cycle_delay}"]

    def execute(self, cores: int) -> list[str]:
        return [
            f"NUM_CPUS = {cores}",
            f"MEMORY = {1024 * cores}",
            *(["use feature : StaticSlots"] if self.static else []),
            f"CLAIM_WORKLIFE = {self.worklife}",
            f"MAXJOBRETIREMENTTIME = {self.retirement}",
            f"MachineMaxVacateTime = {self.vacate}",
        ]


def read_runs(path: Path) -> list[TuningRun]:
    rows = map(json.loads, path.read_text().splitlines())
    return [TuningRun(**{**row, "lengths": tuple(row["lengths"])}) for row in rows]


def draw(seed: int, number: int) -> TuningRun:
    chance = random.Random(f"{seed}/{number}")
    low = chance.randint(12, 40)
    high = chance.randint(2 * low, 115)
    shape = chance.choice((1, 1, 2, 3))  # above 1, most jobs are short and a few are long
    interval, cycle_delay = chance.choice(((60, 20), (60, 20), (60, 20), (40, 20), (30, 10), (20, 5), (80, 20)))
    return TuningRun(
        f"{seed}/{number}",
        chance.choice(("23.9.6", "25.14.1")),
        tuple(round(low + (high - low) * ((step + 0.5) / 12) ** shape) for step in range(12)),
        chance.choice((8, 10, 12, 16)),
        chance.random() < 0.5,
        chance.choice((0, 0, 0, 30, 60, 90, 1200)),
        interval,
        cycle_delay,
        chance.choice((20, 30, 40, 50, 60, 75)),
        chance.choice((5, 10, 20)),
    )


def perform_busy(installation: Installation, run: TuningRun, stop: threading.Event, logs: Path | None) -> TuningRun:
    """Measure the idle share of a host with a full queue, and then drain it."""
    with running_pool(
        installation,
        central=run.central,
        execute=run.execute(run.cores),
        version=run.version,
        keep_logs=logs,
        stop=stop,
    ) as pool:
        _submit(pool, _full_queue(run))
        pool.wait_for("a job to start", lambda: _runs(pool), BOOT_SECONDS)
        began = _runs(pool)[0].began
        window = (began + WARM_UP_SECONDS, began + WARM_UP_SECONDS + WINDOW_SECONDS)
        _sleep_until(pool, window[1] + random.Random(run.name).uniform(0, 20))
        drained, runs = _drain(pool), _runs(pool)
    used = sum(max(0.0, min(each.ended, window[1]) - max(each.began, window[0])) for each in runs)
    return replace(
        run,
        idle_share=round(1 - used / (run.cores * WINDOW_SECONDS), 3),
        busy_running=len(drained),
        busy_killed=sum(each.evicted for each in drained),
    )


def perform_staged(installation: Installation, run: TuningRun, stop: threading.Event, logs: Path | None) -> TuningRun:
    """Drain a host that runs an even sample of the jobs."""
    # One cycle of 25.14.1 matched only 20 of the static slots, so it takes several to fill the host.
    central = ["NEGOTIATOR_INTERVAL = 5"]
    execute = [*run.execute(STAGED_JOBS), "CLAIM_WORKLIFE = -1"]
    with running_pool(
        installation, central=central, execute=execute, version=run.version, keep_logs=logs, stop=stop
    ) as pool:
        moment = round(time.time()) + FILLING_SECONDS + max(run.lengths)
        jobs = _staged_jobs(run.lengths, moment)
        _submit(pool, jobs)
        pool.wait_for("a job in each slot", lambda: len(_runs(pool)) >= STAGED_JOBS, FILLING_SECONDS + 20)
        _sleep_until(pool, moment)
        # Each job starts a little after its filler has ended, so the drain is as late as the last of them.
        pool.wait_for("the last staged job", lambda: len(_runs(pool)) >= len(jobs), 15, every=0.2)
        drained = _drain(pool)
    return replace(run, staged_running=len(drained), staged_killed=sum(each.evicted for each in drained))


def _full_queue(run: TuningRun) -> list[int]:
    """Each dozen jobs has every length once, so that a few minutes see the mix as it is."""
    chance, queue = random.Random(run.name), list[int]()
    while sum(queue) < run.cores * (WARM_UP_SECONDS + WINDOW_SECONDS + 2 * max(run.lengths)):
        queue += chance.sample(run.lengths, len(run.lengths))
    return queue


def _staged_jobs(lengths: Sequence[int], moment: int) -> list[int]:
    """Jobs that leave a host, at that moment, with an even sample of what a busy host runs.

    Sixty jobs picked by chance would miss their own expectation by six points. So each length gets slots in
    proportion to the time that it takes, and ages are spread evenly. A slot first runs a filler, which ends when its
    real job is to start.
    """
    seconds = [length for length in lengths for _ in range(length)]
    picked = [seconds[int((slot + 0.5) / STAGED_JOBS * len(seconds))] for slot in range(STAGED_JOBS)]
    starts = sorted((int(moment - length * ((slot + 0.5) * _GOLDEN % 1)), length) for slot, length in enumerate(picked))
    return [start for start, _ in starts] + [length for _, length in starts]


@dataclass
class _JobRun:
    began: float
    ended: float = 0
    evicted: bool = False


def _runs(pool: LabPool) -> list[_JobRun]:
    runs, open_runs = [], {}
    for event, job, moment in _EVENT.findall((pool.submit.folder / "job/jobs.log").read_text()):
        when = datetime.fromisoformat(moment).replace(tzinfo=timezone.utc).timestamp() + 0.5
        if event == _EXECUTING:
            open_runs[job] = _JobRun(when)
            runs.append(open_runs[job])
        elif event in (_EVICTED, _TERMINATED) and (run := open_runs.pop(job, None)):
            run.ended, run.evicted = when, event == _EVICTED
    return runs


def _submit(pool: LabPool, lengths: Sequence[int]) -> None:
    for host in (pool.submit, pool.execute):
        (host.folder / "job/sleeper").write_text(_SCRIPT)
        (host.folder / "job/sleeper").chmod(0o755)
    description = _DESCRIPTION.format(lengths=" ".join(map(str, lengths)))
    pool.submit.run("condor_submit", "-", as_nobody=True, stdin=description)


def _drain(pool: LabPool) -> list[_JobRun]:
    """Drain the execute host. Returns the runs that were under way, once all have ended."""
    machine = pool.central.run("condor_status", "-af", "Machine").partition("\n")[0]
    pool.execute.run("condor_drain", "-graceful", machine)
    # A job that the drain kills at once may be in the log already, and nothing else evicts one.
    met = [place for place, each in enumerate(_runs(pool)) if each.evicted or not each.ended]
    pool.wait_for("the drain", lambda: all(each.ended for each in _runs(pool)), 180, every=2)
    runs = _runs(pool)
    return [runs[place] for place in met]


def _sleep_until(pool: LabPool, moment: float) -> None:
    pool.sleep_until(time.monotonic() + moment - time.time())


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m lab.tuning", description=__doc__)
    parser.add_argument("--staged", action="store_true", help="drain staged hosts, rather than measure busy ones")
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--count", type=int, required=True)
    parser.add_argument("--results", type=Path, required=True, help="the file to append to")
    parser.add_argument("--side-by-side", type=int, default=10)
    parser.add_argument("--keep-logs", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    done = {run.name for run in read_runs(options.results)} if options.results.exists() else set()
    runs = [run for number in range(options.count) if (run := draw(options.seed, number)).name not in done]
    installation, failed = Installation.locate(), False
    perform = perform_staged if options.staged else perform_busy
    with stop_on_signals() as stop, ThreadPoolExecutor(options.side_by_side) as threads:
        started = {}
        for run in runs:
            logs = options.keep_logs / run.name.replace("/", "-") if options.keep_logs else None
            started[threads.submit(perform, installation, run, stop, logs)] = run
            stop.wait(3)  # pools that start their jobs at the same moment slow each other down
        for finished in as_completed(started):
            try:
                with options.results.open("a") as results:
                    results.write(json.dumps(asdict(finished.result())) + "\n")
            except LabError as error:
                print(f"{started[finished].name}: {error}", file=sys.stderr)
                failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

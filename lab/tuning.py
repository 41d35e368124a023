"""Tuning runs: how much of a busy pool stands idle, and how many running jobs a graceful drain kills.

python -m lab.tuning --seed N --count N --results FILE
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
from lab.host import Host
from lab.installation import Installation
from lab.pool import BOOT_SECONDS, LabPool, running_pool
from lab.runner import stop_on_signals

WARM_UP_SECONDS, WINDOW_SECONDS = 60, 240
STAGED_JOBS, STAGED_DRAIN_AT = 30, 170
_EVENT = re.compile(r"^(\d{3}) \((\d+\.\d+)\.\d+\) (\S+ \S+) ", re.MULTILINE)
_EXECUTING, _EVICTED, _TERMINATED = "001", "004", "005"
_GOLDEN = (5**0.5 - 1) / 2
# Its argument is a number of seconds, or the time at which to end.
_SCRIPT = """\
#!/bin/sh
[ "$1" -lt 1000000 ] || set -- $(($1 - $(date +%s)))
exec sleep $(($1 > 0 ? $1 : 0))
"""
_DESCRIPTION = """\
executable = /srv/job/sleeper
transfer_executable = false
should_transfer_files = yes
initialdir = /srv/job
request_disk = 1
request_memory = 64
log = {host}.log
priority = {priority}
requirements = LabHost == "{host}"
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
    staged_running: int | None = None  # the drain of the second host: see `_staged_jobs`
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


def perform(installation: Installation, run: TuningRun, stop: threading.Event, logs: Path | None) -> TuningRun:
    execute = [*run.execute(run.cores), 'LabHost = "execute"', "STARTD_ATTRS = $(STARTD_ATTRS) LabHost"]
    keep = logs / run.name.replace("/", "-") if logs else None
    with running_pool(
        installation, central=run.central, execute=execute, version=run.version, keep_logs=keep, stop=stop
    ) as pool:
        with (pool.spare.folder / "condor_config").open("a") as configuration:
            lines = [*run.execute(STAGED_JOBS), "CLAIM_WORKLIFE = -1", 'LabHost = "spare"']
            configuration.write("".join(f"{line}\n" for line in lines))
        pool.spare.boot()
        pool.wait_for("the second startd", lambda: _machine(pool, "spare"), BOOT_SECONDS, every=3)
        for host in (pool.submit, pool.execute, pool.spare):
            (host.folder / "job/sleeper").write_text(_SCRIPT)
            (host.folder / "job/sleeper").chmod(0o755)
        staged_at = round(time.time()) + STAGED_DRAIN_AT
        _submit(pool, "spare", _staged_jobs(run.lengths, staged_at))
        # On 25.14.1, staged jobs that waited at the head of the queue kept the others from being matched.
        _first_start(pool, "spare")
        _submit(pool, "execute", _full_queue(run), priority=1)
        began = _first_start(pool, "execute")
        _sleep_until(pool, staged_at)
        staged_drain = _drain(pool, pool.spare, "spare")
        window = (began + WARM_UP_SECONDS, began + WARM_UP_SECONDS + WINDOW_SECONDS)
        _sleep_until(pool, window[1] + random.Random(run.name).uniform(0, 20))
        busy_drain = _drain(pool, pool.execute, "execute")
        pool.wait_for("the drain", lambda: all(each.ended for each in _runs(pool, "execute")), 180, every=2)
        busy, staged = _runs(pool, "execute"), _runs(pool, "spare")
    used = sum(max(0.0, min(each.ended, window[1]) - max(each.began, window[0])) for each in busy)
    busy = [each for each in busy if each.began <= busy_drain < each.ended]
    staged = [each for each in staged if each.began <= staged_drain < each.ended]
    return replace(
        run,
        idle_share=round(1 - used / (run.cores * WINDOW_SECONDS), 3),
        busy_running=len(busy),
        busy_killed=sum(each.evicted for each in busy),
        staged_running=len(staged),
        staged_killed=sum(each.evicted for each in staged),
    )


def _full_queue(run: TuningRun) -> list[int]:
    """Each dozen jobs has every length once, so that a few minutes see the mix as it is."""
    chance, queue = random.Random(run.name), list[int]()
    while sum(queue) < run.cores * (WARM_UP_SECONDS + WINDOW_SECONDS + 2 * max(run.lengths)):
        queue += chance.sample(run.lengths, len(run.lengths))
    return queue


def _staged_jobs(lengths: Sequence[int], moment: int) -> list[int]:
    """Jobs that leave a host, at that moment, with an even sample of what a busy host runs.

    Thirty jobs picked by chance would miss their own expectation by nine points. So each length gets slots in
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


def _runs(pool: LabPool, host: str) -> list[_JobRun]:
    runs, open_runs = [], {}
    for event, job, moment in _EVENT.findall((pool.submit.folder / f"job/{host}.log").read_text()):
        when = datetime.fromisoformat(moment).replace(tzinfo=timezone.utc).timestamp() + 0.5
        if event == _EXECUTING:
            open_runs[job] = _JobRun(when)
            runs.append(open_runs[job])
        elif event in (_EVICTED, _TERMINATED) and (run := open_runs.pop(job, None)):
            run.ended, run.evicted = when, event == _EVICTED
    return runs


def _first_start(pool: LabPool, host: str) -> float:
    pool.wait_for("a job to start", lambda: _runs(pool, host), BOOT_SECONDS)
    return _runs(pool, host)[0].began


def _submit(pool: LabPool, host: str, lengths: Sequence[int], priority: int = 0) -> None:
    description = _DESCRIPTION.format(host=host, priority=priority, lengths=" ".join(map(str, lengths)))
    pool.submit.run("condor_submit", "-", as_nobody=True, stdin=description)


def _machine(pool: LabPool, host: str) -> str:
    return pool.central.run("condor_status", "-constraint", f'LabHost == "{host}"', "-af", "Machine").partition("\n")[0]


def _drain(pool: LabPool, host: Host, name: str) -> float:
    host.run("condor_drain", "-graceful", _machine(pool, name))
    return time.time()


def _sleep_until(pool: LabPool, moment: float) -> None:
    pool.sleep_until(time.monotonic() + moment - time.time())


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m lab.tuning", description=__doc__)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--count", type=int, required=True)
    parser.add_argument("--results", type=Path, required=True, help="the file to append to")
    parser.add_argument("--side-by-side", type=int, default=10)
    parser.add_argument("--keep-logs", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    done = {run.name for run in read_runs(options.results)} if options.results.exists() else set()
    runs = [run for number in range(options.count) if (run := draw(options.seed, number)).name not in done]
    installation, failed = Installation.locate(), False
    with stop_on_signals() as stop, ThreadPoolExecutor(options.side_by_side) as threads:
        started = {}
        for run in runs:
            started[threads.submit(perform, installation, run, stop, options.keep_logs)] = run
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

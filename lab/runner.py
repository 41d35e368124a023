"""Running a list of trials side by side, each in a pool of its own."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from lab import LabError
from lab.evictions import inflict_eviction
from lab.installation import Installation
from lab.job import PARALLEL, await_job, submit_job
from lab.outages import inflict_outage, kill_execute_host
from lab.pool import Interrupted, running_pool
from lab.trial import DEAD_EXECUTE, OUTAGES, RESULT_DELIVERED, Trial

# Booting is the only busy part of a pool's life.
BOOTING_AT_ONCE = 6
# Starting hundreds of jobs takes every core, and four processes a job.
MANY_JOBS, MANY_JOBS_AT_ONCE = 50, 3
_DEDICATED = (
    "use feature : StaticSlots",
    'DedicatedScheduler = "DedicatedScheduler@10-77-0-1.lab.test"',
    "STARTD_ATTRS = $(STARTD_ATTRS) DedicatedScheduler",
)


@dataclass(frozen=True)
class Failure:
    """A trial that gave no result."""

    trial: Trial
    error: LabError


def run_trials(
    installation: Installation,
    trials: Sequence[Trial],
    *,
    side_by_side: int = 64,
    keep_logs: Path | None = None,
    stop: threading.Event | None = None,
) -> Iterator[Trial | Failure]:
    """Yield each result as it comes. Setting `stop` takes every pool down."""
    run = _Run(installation, keep_logs, stop or threading.Event())
    longest_first = sorted((as_installed(installation, trial) for trial in trials), key=lambda trial: -trial.ending_age)
    with ThreadPoolExecutor(side_by_side) as threads:
        try:
            for finished in as_completed([threads.submit(run.attempt, trial) for trial in longest_first]):
                yield finished.result()
        except BaseException:
            run.stop.set()
            raise


def as_installed(installation: Installation, trial: Trial) -> Trial:
    """The trial with the versions that will really run it."""
    return replace(trial, versions=",".join(map(installation.condor_version, trial.versions.split(","))))


@contextmanager
def stop_on_signals() -> Iterator[threading.Event]:
    """An event that SIGINT and SIGTERM set, in place of ending the program before it has cleaned up."""
    stop = threading.Event()
    before = {number: signal.signal(number, lambda *_: stop.set()) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


class _Run:
    def __init__(self, installation: Installation, keep_logs: Path | None, stop: threading.Event):
        self.installation = installation
        self.keep_logs = keep_logs
        self.stop = stop
        self.booting = threading.Semaphore(BOOTING_AT_ONCE)
        self.crowded = threading.Semaphore(MANY_JOBS_AT_ONCE)

    def attempt(self, trial: Trial) -> Trial | Failure:
        logs = self.keep_logs / trial.id if self.keep_logs else None
        try:
            result = self._perform(trial, logs)
        except LabError as error:
            return Failure(trial, error)
        if logs:
            (logs / "result.json").write_text(result.line())
        return result

    def _perform(self, trial: Trial, logs: Path | None) -> Trial:
        count = (trial.jobs or 1) * trial.nodes
        parallel = trial.universe == "parallel"
        slots = (f"NUM_CPUS = {count}", f"MEMORY = {1024 * count}")
        with ExitStack() as stack:
            if count >= MANY_JOBS:
                stack.enter_context(self.crowded)
            with self.booting:
                if self.stop.is_set():
                    raise Interrupted("interrupted")
                pool = stack.enter_context(
                    running_pool(
                        self.installation,
                        submit=trial.submit,
                        central=trial.central,
                        execute=(*slots, *trial.execute, *(_DEDICATED if parallel else ())),
                        version=trial.version,
                        execute_version=trial.execute_version,
                        head_node=trial.head_node,
                        tokens=trial.tokens,
                        sysctl=trial.sysctl,
                        keep_logs=logs,
                        stop=self.stop,
                    )
                )
            submit_job(pool, (*(PARALLEL if parallel else ()), *trial.job), trial.jobs or 1)
            job = await_job(pool, count)
            if job is None:
                return replace(trial, survived=False, survival=RESULT_DELIVERED, started=False)
            pool.sleep_until(job.started + trial.job_age)
            if trial.scenario == DEAD_EXECUTE:
                return kill_execute_host(job, trial)
            return inflict_outage(job, trial) if trial.scenario in OUTAGES else inflict_eviction(job, trial)

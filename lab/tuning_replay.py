"""Holds what `advise` predicts against stored tuning runs.

python -m lab.tuning_replay FILE [--only MEASURE ...]
"""

from __future__ import annotations

import argparse
import json
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import condor_lint
from lab.tuning import STAGED_JOBS, TuningRun, read_runs

_LABELS = {"idle": "Idle share", "staged": "Killed share, staged host", "busy": "Killed share, busy host"}


@dataclass(frozen=True)
class Compared:
    """Each pair is the prediction, then what was measured."""

    run: TuningRun

    @property
    def idle(self) -> tuple[float, float]:
        return _predicted(self.run, self.run.cores)["idle_share"], self.run.idle_share or 0

    @property
    def staged(self) -> tuple[float, float]:
        measured = (self.run.staged_killed or 0) / (self.run.staged_running or 1)
        return _predicted(self.run, STAGED_JOBS)["killed_share"], measured

    @property
    def busy(self) -> tuple[float, float]:
        measured = (self.run.busy_killed or 0) / (self.run.busy_running or 1)
        return _predicted(self.run, self.run.cores)["killed_share"], measured


@cache
def _predicted(run: TuningRun, cores: int) -> dict[str, float]:
    """As a user would get it: from configuration files and a saved history."""
    history = ({"JobStatus": 4, "RequestCpus": 1, "RemoteWallClockTime": length} for length in run.lengths)
    texts = {"central": run.central, "execute": run.execute(cores), "jobs": list(map(json.dumps, history))}
    with tempfile.TemporaryDirectory() as folder:
        for name, lines in texts.items():
            Path(folder, name).write_text("\n".join(lines) + "\n")
        pool = condor_lint.read_pool(condor_version=run.version, **{name: Path(folder, name) for name in texts})
        curves = condor_lint.advise(pool, f"CLAIM_WORKLIFE={run.worklife}", f"MAXJOBRETIREMENTTIME={run.retirement}")
    points = (curve.at(curve.current) for curve in curves.curves)
    return {name: number for point in points if point for name, number in point.measures.items()}


def errors(rows: Sequence[Compared], name: str) -> list[float]:
    """The prediction less the measurement, in points, for the runs that measured it."""
    pairs = (getattr(row, name) for row in rows if _has_measured(row.run, name))
    return [round(100 * (predicted - measured), 1) for predicted, measured in pairs]


def _has_measured(run: TuningRun, name: str) -> bool:
    """A host that ran no job when it was drained has no killed share."""
    return bool({"idle": run.idle_share is not None, "staged": run.staged_running, "busy": run.busy_running}[name])


def pooled(rows: Sequence[Compared]) -> tuple[int, float, int]:
    """Over the busy hosts' drains: the jobs that were running, and how many were predicted to be killed, and were."""
    running = sum(row.run.busy_running or 0 for row in rows)
    predicted = sum(row.busy[0] * (row.run.busy_running or 0) for row in rows)
    return running, predicted, sum(row.run.busy_killed or 0 for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m lab.tuning_replay", description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--only", nargs="+", choices=_LABELS, default=list(_LABELS))
    options = parser.parse_args()
    rows = [Compared(run) for run in read_runs(options.results)]
    measured = {name: found for name in options.only if (found := errors(rows, name))}
    print("| Measure | Runs within 5 points | Mean error | Largest error |\n|---|---|---|---|")
    for name, found in measured.items():
        close, mean = sum(abs(error) <= 5 for error in found), sum(found) / len(found)
        print(f"| {_LABELS[name]} | {close} of {len(found)} | {mean:+.1f} | {max(found, key=abs):+.1f} |")
    if "busy" in measured:
        running, predicted, killed = pooled(rows)
        print(
            f"\nThe busy hosts ran {running} jobs in all when they were drained. Of those, {predicted / running:.0%} "
            f"were predicted to be killed, and {killed / running:.0%} were."
        )


if __name__ == "__main__":
    main()

"""Holds what `advise` predicts against stored tuning runs.

python -m lab.tuning_replay FILE
"""

from __future__ import annotations

import json
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import condor_lint
from lab.tuning import STAGED_JOBS, TuningRun, read_runs


@dataclass(frozen=True)
class Compared:
    """Each pair is the prediction, then what was measured."""

    run: TuningRun
    idle: tuple[float, float]
    staged: tuple[float, float]
    busy: tuple[float, float]


def compare(run: TuningRun) -> Compared:
    own, staged = _predicted(run, run.cores), _predicted(run, STAGED_JOBS)
    return Compared(
        run,
        (own["idle_share"], run.idle_share or 0),
        (staged["killed_share"], (run.staged_killed or 0) / (run.staged_running or 1)),
        (own["killed_share"], (run.busy_killed or 0) / (run.busy_running or 1)),
    )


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


def main() -> None:
    rows = [compare(run) for run in read_runs(Path(sys.argv[1]))]
    print("run, then predicted and measured: idle share, killed in the staged drain, killed in the busy host's drain")
    for row in rows:
        pairs = (f"{predicted:5.0%} {measured:5.0%}" for predicted, measured in (row.idle, row.staged, row.busy))
        print(f"{row.run.name:8}", *pairs, sep="   ")
    for name in ("idle", "staged", "busy"):
        errors = [100 * (getattr(row, name)[0] - getattr(row, name)[1]) for row in rows]
        print(
            f"{name}: {sum(abs(error) <= 5 for error in errors)} of {len(errors)} within 5 points; "
            f"mean error {sum(errors) / len(errors):+.1f}, largest {max(errors, key=abs):+.1f}"
        )


if __name__ == "__main__":
    main()

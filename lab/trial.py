"""Trials and their results as data: one JSON object a line."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

from lab import LabError

OUTAGES = ("submit-restart", "submit-power-loss", "network-partition", "schedd-hang", "central-outage")
WAYS_TO_STOP = ("crash", "fast-stop", "graceful-stop")
EVICTIONS = ("preempt", "graceful-drain", "quick-drain", "fast-drain", "graceful-off", "peaceful-off", "sigquit")


@dataclass(frozen=True)
class Trial:
    """What to do to a pool and, once it has been done, what came of it."""

    scenario: str
    """One of OUTAGES or EVICTIONS."""
    seconds: int
    """The length of an outage; for an eviction, how long to watch the job after the trigger."""
    job_age: int = 10
    """The job's age at the outage or trigger. It sets the phase of every timer."""
    submit: tuple[str, ...] = ()
    execute: tuple[str, ...] = ()
    job: tuple[str, ...] = ()
    sysctl: tuple[str, ...] = ()
    how: str | None = None
    """For submit-restart, one of WAYS_TO_STOP; the default is a crash."""
    jobs: int | None = None
    """How many jobs to run, if more than one. The trial is survived only if all of them survive."""

    survived: bool | None = None
    undisturbed_seconds: int | None = None
    """For an eviction, the job's age at its first signal."""
    killed_seconds: int | None = None
    """For an eviction, the job's age when its process ended."""
    version: str | None = None

    @property
    def id(self) -> str:
        """A name that depends on what is done, not on the result."""
        plan = replace(self, survived=None, undisturbed_seconds=None, killed_seconds=None, version=None)
        digest = hashlib.sha256(json.dumps(plan.row(), sort_keys=True).encode()).hexdigest()
        return f"{self.scenario}-{self.seconds}-{digest[:6]}"

    def row(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value is not None}

    def line(self) -> str:
        return json.dumps({"id": self.id, **self.row()}) + "\n"


def read_trials(path: Path) -> list[Trial]:
    try:
        lines = path.read_text(encoding="utf-8").splitlines()
    except (OSError, UnicodeDecodeError) as error:
        raise LabError(f"cannot read {path}: {error}") from error
    trials = []
    for number, line in enumerate(lines, start=1):
        try:
            if line.strip():
                trials.append(_parse(json.loads(line)))
        except ValueError as error:
            raise LabError(f"{path}:{number}: {error}") from error
    return trials


def _parse(row: object) -> Trial:
    if not isinstance(row, dict):
        raise ValueError("a trial is a JSON object")
    row.pop("id", None)
    unknown = row.keys() - {field.name for field in fields(Trial)}
    if unknown:
        raise ValueError(f"unknown keys: {', '.join(sorted(unknown))}")
    if row.get("scenario") not in OUTAGES + EVICTIONS:
        raise ValueError(f"scenario must be one of {', '.join(OUTAGES + EVICTIONS)}")
    if row.get("how") not in (None, *WAYS_TO_STOP):
        raise ValueError(f"how must be one of {', '.join(WAYS_TO_STOP)}")
    if not all(type(seconds) is int and seconds >= 0 for seconds in (row.get("seconds"), row.get("job_age", 0))):
        raise ValueError("seconds and job_age must be whole numbers, not negative")
    if type(row.get("jobs", 1)) is not int or row.get("jobs", 1) < 1:
        raise ValueError("jobs must be a whole number, at least 1")
    if not isinstance(row.get("survived", False), bool):
        raise ValueError("survived must be true or false")
    for key in ("submit", "execute", "job", "sysctl"):
        lines = row.get(key, [])
        if not isinstance(lines, list) or not all(isinstance(line, str) for line in lines):
            raise ValueError(f"{key} must be a list of strings")
        row[key] = tuple(lines)
    if not all(setting.startswith("net.ipv4.tcp_") for setting in row["sysctl"]):
        raise ValueError("sysctl takes net.ipv4.tcp_* settings only: others could change the real machine")
    return Trial(**row)

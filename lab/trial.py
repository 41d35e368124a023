"""Trials and their results as data: one JSON object a line."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

from lab import LabError

OUTAGES = ("submit-restart", "submit-power-loss", "network-partition", "schedd-hang", "central-outage")
WAYS_TO_STOP = ("crash", "fast-stop", "graceful-stop")
EVICTIONS = ("preempt", "graceful-drain", "quick-drain", "fast-drain", "graceful-off", "peaceful-off", "sigquit")
DEAD_EXECUTE = "execute-power-loss"
RESTART_SCHEDD = "restart-schedd"
RESTART_ONCE_RECONNECTED = "restart-schedd-once-reconnected"

KEPT_RUNNING = "kept-running"
RESULT_DELIVERED = "result-delivered"

DEFAULT_VERSIONS = "23.9.6,23.9.6"
RUNS_ON_SECONDS = 60
"""How long a job outlasts the outage and the action, unless `job_ends` says otherwise."""


@dataclass(frozen=True)
class Trial:
    """What to do to a pool and, once it has been done, what came of it."""

    scenario: str
    """One of OUTAGES or EVICTIONS, or DEAD_EXECUTE."""
    seconds: int
    """The length of an outage; otherwise, how long to watch the job."""
    job_age: int = 10
    """The job's age at the outage or trigger. It sets the phase of every timer."""
    submit: tuple[str, ...] = ()
    execute: tuple[str, ...] = ()
    job: tuple[str, ...] = ()
    sysctl: tuple[str, ...] = ()
    central: tuple[str, ...] = ()
    how: str | None = None
    """For submit-restart, one of WAYS_TO_STOP; the default is a crash."""
    jobs: int | None = None
    """How many jobs to run, if more than one. The trial is survived only if all of them survive."""
    versions: str = DEFAULT_VERSIONS
    """HTCondor's version on the submit and central hosts, a comma, and its version on the execute host."""
    job_ends: int | None = None
    """The job's age when it ends."""
    head_node: bool = False
    """Whether one host is both submit and central."""
    tokens: bool = False
    """Whether the daemons authenticate with IDTOKENS."""
    universe: str | None = None
    """`parallel`, or None for vanilla."""
    action: str | None = None
    """RESTART_SCHEDD runs `condor_restart -daemon schedd` after the outage.

    RESTART_ONCE_RECONNECTED first waits for the shadows. Unless `job_ends` is given, the job then waits for the action.
    """
    action_delay: int | None = None
    """Seconds from the end of the outage to the action. If negative, it is taken during the outage."""
    name: str | None = None
    """A label for people. It is no part of the id."""

    survived: bool | None = None
    survival: str | None = None
    """What `survived` is about: RESULT_DELIVERED, or only KEPT_RUNNING."""
    started: bool | None = None
    """False if the job never got to run, so that the outage was not inflicted."""
    delivered: int | None = None
    """Of several jobs, how many had delivered their result when the lab stopped watching."""
    disconnected_seconds: int | None = None
    """Seconds from the start of the outage until a shadow first logged a disconnect, if one did."""
    rerun_seconds: int | None = None
    """Seconds from the death of the execute host until the job ran on another."""
    undisturbed_seconds: int | None = None
    """For an eviction, the job's age at its first signal."""
    killed_seconds: int | None = None
    """For an eviction, the job's age when its process ended."""

    @property
    def id(self) -> str:
        """A name that depends on what is done, not on the result."""
        plan = {key: value for key, value in self.row().items() if key not in _NOT_IN_ID}
        if self.versions == DEFAULT_VERSIONS:
            del plan["versions"]
        digest = hashlib.sha256(json.dumps(plan, sort_keys=True).encode()).hexdigest()
        return f"{self.scenario}-{self.seconds}-{digest[:6]}"

    @property
    def version(self) -> str:
        """HTCondor's version on the submit and central hosts."""
        return self.versions.partition(",")[0]

    @property
    def execute_version(self) -> str:
        return self.versions.partition(",")[2]

    @property
    def ending_age(self) -> int:
        """The age at which the lab makes the job end."""
        if self.job_ends is not None:
            return self.job_ends
        return self.job_age + self.seconds + max(0, self.action_delay or 0) + RUNS_ON_SECONDS

    @property
    def nodes(self) -> int:
        """How many processes each job has."""
        return int(setting(self.job, "machine_count") or 1)

    def plan(self) -> Trial:
        """The trial without its result, to be run again."""
        nothing: dict[str, Any] = dict.fromkeys(_RESULT_KEYS)
        return replace(self, **nothing)

    def row(self) -> dict[str, Any]:
        return {
            key: value
            for key, value in asdict(self).items()
            if value is not None and (value or key not in ("central", "head_node", "tokens"))
        }

    def line(self) -> str:
        return json.dumps({"id": self.id, **self.row()}) + "\n"


_RESULT_SECONDS = ("disconnected_seconds", "rerun_seconds", "undisturbed_seconds", "killed_seconds")
_RESULT_KEYS = ("survived", "survival", "started", "delivered", *_RESULT_SECONDS)
_NOT_IN_ID = ("name", *_RESULT_KEYS)
_CHOICES = {
    "how": WAYS_TO_STOP,
    "universe": ("parallel",),
    "action": (RESTART_SCHEDD, RESTART_ONCE_RECONNECTED),
    "survival": (KEPT_RUNNING, RESULT_DELIVERED),
}


def setting(lines: Iterable[str], name: str) -> str | None:
    """The value that the last of these `NAME = value` lines gives to `name`."""
    pairs = (line.partition("=") for line in lines)
    return {key.strip().upper(): value.strip() for key, _, value in pairs}.get(name.upper())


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
    scenarios = (*OUTAGES, *EVICTIONS, DEAD_EXECUTE)
    if row.get("scenario") not in scenarios:
        raise ValueError(f"scenario must be one of {', '.join(scenarios)}")
    for key, choices in _CHOICES.items():
        if row.get(key) not in (None, *choices):
            raise ValueError(f"{key} must be one of {', '.join(choices)}")
    times = (row.get("seconds"), *(row.get(key, 0) for key in ("job_age", "job_ends")))
    if not all(type(seconds) is int and seconds >= 0 for seconds in times):
        raise ValueError("seconds, job_age and job_ends must be whole numbers, not negative")
    if type(row.get("action_delay", 0)) is not int:
        raise ValueError("action_delay must be a whole number")
    if type(row.get("jobs", 1)) is not int or row.get("jobs", 1) < 1:
        raise ValueError("jobs must be a whole number, at least 1")
    if not re.fullmatch(r"\d+\.\d+\.\d+,\d+\.\d+\.\d+", str(row.get("versions", DEFAULT_VERSIONS))):
        raise ValueError(f"versions must name the submit host's and the execute host's, as in {DEFAULT_VERSIONS}")
    for key in ("survived", "head_node", "tokens"):
        if not isinstance(row.get(key, False), bool):
            raise ValueError(f"{key} must be true or false")
    if "survived" in row and row["scenario"] in OUTAGES:
        row.setdefault("survival", RESULT_DELIVERED if "job_ends" in row else KEPT_RUNNING)
    for key in ("submit", "execute", "central", "job", "sysctl"):
        lines = row.get(key, [])
        if not isinstance(lines, list) or not all(isinstance(line, str) for line in lines):
            raise ValueError(f"{key} must be a list of strings")
        row[key] = tuple(lines)
    if not all(setting.startswith("net.ipv4.tcp_") for setting in row["sysctl"]):
        raise ValueError("sysctl takes net.ipv4.tcp_* settings only: others could change the real machine")
    if not (setting(row["job"], "machine_count") or "1").isdecimal():
        raise ValueError("machine_count must be a whole number")
    return Trial(**row)

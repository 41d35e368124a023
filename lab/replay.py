"""Holding the model against the results of trials."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from typing import Any

from condor_lint.catalog import Version
from condor_lint.model.outage.matching import never_match, never_transfer
from condor_lint.model.outage.misfits import misfits
from condor_lint.model.outage.prediction import Bounds, Scenario, predict
from condor_lint.model.outage.timers import CentralTimers, ExecuteTimers, SubmitTimers
from lab import LabError
from lab.trial import KEPT_RUNNING, Trial, setting


def _boolean(text: str) -> bool:
    return text.lower() != "false"


def _lease(text: str) -> int | None:
    return int(text) if text else None


# Knob, the field it sets and how to read it. Of two knobs for one field, the later wins.
_Knob = tuple[str, str, Callable[[str], object]]
_CCB_KNOBS: tuple[_Knob, ...] = (("CCB_ADDRESS", "behind_ccb", bool), ("PRIVATE_NETWORK_NAME", "network_name", str))
_CENTRAL_KNOBS: tuple[_Knob, ...] = (
    ("CCB_SWEEP_INTERVAL", "ccb_sweep_interval", int),
    ("CCB_POLLING_INTERVAL", "ccb_polling_interval", int),
    ("CCB_SERVER_STREAMING", "ccb_server_streaming", _boolean),
    ("TCP_KEEPALIVE_INTERVAL", "keepalive_interval", int),
)
_SUBMIT_KNOBS: tuple[_Knob, ...] = (
    *_CCB_KNOBS,
    ("CCB_CLIENT_STREAMING", "ccb_client_streaming", _boolean),
    ("JOB_START_DELAY", "job_start_delay", int),
    ("JOB_START_COUNT", "job_start_count", int),
    ("JOB_DEFAULT_LEASE_DURATION", "job_lease", _lease),
    ("ALIVE_INTERVAL", "alive_interval", int),
    ("STARTD_SENDS_ALIVES", "startd_sends_alives", _boolean),
    ("STARTER_HANDLES_ALIVES", "starter_handles_alives", _boolean),
    ("TCP_KEEPALIVE_INTERVAL", "keepalive_interval", int),
    ("RECONNECT_BACKOFF_CEILING", "reconnect_backoff_ceiling", int),
    ("RECONNECT_BACKOFF_FACTOR", "reconnect_backoff_factor", float),
    ("SHADOW_QUEUE_UPDATE_INTERVAL", "shadow_queue_update_interval", int),
    ("TIMEOUT_MULTIPLIER", "timeout_multiplier", int),
    ("SHADOW_TIMEOUT_MULTIPLIER", "timeout_multiplier", int),
    ("NOT_RESPONDING_TIMEOUT", "schedd_not_responding_timeout", int),
    ("NOT_RESPONDING_TIMEOUT", "shadow_not_responding_timeout", int),
    ("SCHEDD_NOT_RESPONDING_TIMEOUT", "schedd_not_responding_timeout", int),
    ("SHADOW_NOT_RESPONDING_TIMEOUT", "shadow_not_responding_timeout", int),
    ("NOT_RESPONDING_WANT_CORE", "not_responding_want_core", _boolean),
    ("MASTER_BACKOFF_CONSTANT", "master_backoff_constant", int),
    ("MASTER_BACKOFF_CEILING", "master_backoff_ceiling", int),
)
_EXECUTE_KNOBS: tuple[_Knob, ...] = (
    *_CCB_KNOBS,
    ("CCB_RECONNECT_TIME", "ccb_reconnect_time", int),
    ("CCB_HEARTBEAT_INTERVAL", "ccb_heartbeat_interval", int),
    ("STARTER_UPDATE_INTERVAL", "starter_update_interval", int),
    ("STARTER_UPDATE_INTERVAL_MAX", "starter_update_interval_max", int),
    ("STARTER_UPDATE_INTERVAL_TIMESLICE", "starter_update_timeslice", float),
    ("STARTER_UPLOAD_TIMEOUT", "starter_upload_timeout", int),
    ("TIMEOUT_MULTIPLIER", "timeout_multiplier", int),
    ("STARTER_TIMEOUT_MULTIPLIER", "timeout_multiplier", int),
    ("MAX_CLAIM_ALIVES_MISSED", "max_claim_alives_missed", int),
    ("TCP_KEEPALIVE_INTERVAL", "keepalive_interval", int),
)


@dataclass(frozen=True)
class Replay:
    trial: Trial
    bounds: Bounds | None  # None where the model gives no figure

    @property
    def safe_seconds(self) -> int | None:
        """The bound that speaks for this trial: for a job that ends in the outage, one with an action, or neither."""
        if self.bounds is None:
            return None
        trial = self.trial
        if trial.job_ends is not None and trial.job_ends <= trial.job_age + trial.seconds:
            return self.bounds.ending_safe_seconds
        if trial.action and not self.bounds.attended:
            return 0  # a restart that the model does not ask for is a second outage, of which it promises nothing
        return (self.bounds.best if trial.action else self.bounds).safe_seconds

    @property
    def predicted(self) -> str:
        if self.bounds is None:
            return "unknown"
        safe, lost = self.safe_seconds, self.bounds.lost_seconds
        if safe is None or self.trial.seconds <= safe:
            return "safe"
        return "lost" if lost is not None and self.trial.seconds >= lost else "luck"

    @property
    def contradicted(self) -> bool:
        return self.predicted == ("lost" if self.trial.survived else "safe")


def replay(trial: Trial) -> Replay:
    if trial.survived is None:
        raise LabError(f"{trial.id} has no result")
    return Replay(trial, bounds_of(trial))


def bounds_of(trial: Trial) -> Bounds | None:
    """What the model says of a trial, run or not. None where it gives no figure."""
    try:
        roles = timers(trial)
        modelled = not any(misfit for role in roles for misfit in misfits(role))
        matches = not (never_match(roles[0].version, roles[1].version) or never_transfer(*roles))
        return predict(Scenario(trial.scenario), *roles) if modelled and matches else None
    except (ValueError, TypeError) as error:
        raise LabError(f"{trial.id}: replay takes outages with plain values only: {error}") from error


def transfers_files(trial: Trial) -> bool:
    """Whether the job had output to transfer. One that only had to keep running never came to that."""
    shared = (setting(trial.job, "should_transfer_files") or "").lower() == "no"
    return not shared and trial.survival != KEPT_RUNNING


def timers(trial: Trial) -> tuple[SubmitTimers, ExecuteTimers, CentralTimers]:
    """The model's inputs, read without the configuration language so that a fault there cannot hide one here."""
    near, far = (Version(*map(int, version.split("."))) for version in (trial.version, trial.execute_version))
    head = (*trial.central, *trial.submit)
    settings, job = _assignments(head if trial.head_node else trial.submit), _assignments(trial.job)
    submit = {**_read(_SUBMIT_KNOBS, settings), **_kernel(trial, SubmitTimers)}
    execute = {**_read(_EXECUTE_KNOBS, _assignments(trial.execute)), **_kernel(trial, ExecuteTimers)}
    central = _read(_CENTRAL_KNOBS, settings if trial.head_node else _assignments(trial.central))
    if "jobleaseduration" in settings.get("SUBMIT_ATTRS", "").lower():
        submit["job_lease"] = _lease(settings.get("JOBLEASEDURATION", ""))
    for command in ("JOB_LEASE_DURATION", "+JOBLEASEDURATION"):
        if command in job:
            submit["job_lease"] = _lease(job[command])
    submit.update(
        parallel=trial.universe == "parallel",
        file_transfer=transfers_files(trial),
        running_jobs=trial.jobs or 1,
        head_node=trial.head_node,
    )
    return (
        SubmitTimers(near, **submit),
        ExecuteTimers(far, **execute),
        CentralTimers(near, **central, **_kernel(trial, CentralTimers)),
    )


def _assignments(lines: Iterable[str]) -> dict[str, str]:
    return {name.strip().upper(): value.strip() for name, _, value in (line.partition("=") for line in lines)}


def _read(knobs: Iterable[_Knob], settings: dict[str, str]) -> dict[str, Any]:
    return {field: read(settings[knob]) for knob, field, read in knobs if knob in settings}


def _kernel(trial: Trial, host: type[SubmitTimers | ExecuteTimers | CentralTimers]) -> dict[str, Any]:
    knobs = [(f"NET.IPV4.{field.name.upper()}", field.name, int) for field in fields(host)]
    return _read(knobs, _assignments(trial.sysctl))

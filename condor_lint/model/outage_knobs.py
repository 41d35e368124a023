"""The knobs that the outage model uses: who reads each, which scenarios need it, and when a change applies."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from condor_lint.catalog import Version
from condor_lint.model.bounds import Scenario
from condor_lint.model.claim import ALIVE_KNOBS_IGNORED_SINCE, STARTER_RENEWS_CLAIM_SINCE
from condor_lint.model.detection import KEEPALIVE_KNOB_SINCE, WATCHDOG_SINCE
from condor_lint.model.job_lease import DEFAULT_KNOB, DEFAULT_KNOB_SINCE
from condor_lint.pool import Role


class Applies(Enum):
    """When a changed value takes effect; the text completes "it applies ..."."""

    RECONFIG = "after condor_reconfig"
    NEW_CLAIMS = "after condor_reconfig, to new claims"
    NEW_STARTS = "after condor_reconfig, to jobs that start from then on"
    NEW_JOBS = "to jobs submitted from then on"
    RESTART = "after a restart"


@dataclass(frozen=True)
class OutageKnob:
    """A row of a knob table. Those of eviction and capacity have no `field` and no `scenarios`."""

    name: str
    role: Role
    reader: str  # the subsystem
    field: str  # of SubmitTimers or ExecuteTimers
    applies: Applies
    scenarios: frozenset[Scenario]
    specific: str | None = None  # a name for this reader alone, which wins where it is set
    since: Version | None = None
    until: Version | None = None  # the first release that ignores it
    effect: str = ""  # completes "NAME ...", where no figure of the model says it

    @property
    def names(self) -> tuple[str, ...]:
        """The strongest first."""
        return (self.specific, self.name) if self.specific else (self.name,)

    def read_by(self, version: Version) -> bool:
        return (self.since is None or version >= self.since) and (self.until is None or version < self.until)


LOSING = frozenset(Scenario) - {Scenario.CENTRAL_OUTAGE}
PARTITION = frozenset({Scenario.NETWORK_PARTITION})
_HANG = frozenset({Scenario.SCHEDD_HANG})
_RECONNECT = PARTITION | {Scenario.SUBMIT_POWER_LOSS}
_SUBMIT, _EXECUTE = Role.SUBMIT, Role.EXECUTE
_RECONFIG, _CLAIMS, _STARTS = Applies.RECONFIG, Applies.NEW_CLAIMS, Applies.NEW_STARTS

LEASE = OutageKnob(DEFAULT_KNOB, _SUBMIT, "SUBMIT", "job_lease", Applies.NEW_JOBS, LOSING, since=DEFAULT_KNOB_SINCE)
"""It stands for the job lease from any source, which `job_lease` works out."""

# Readers and the moment of reading: the param calls of 25.0.13. A shadow or starter reads its knobs as it starts.
# fmt: off
KNOBS = (
    LEASE,
    OutageKnob("ALIVE_INTERVAL", _SUBMIT, "SCHEDD", "alive_interval", _CLAIMS, LOSING),
    OutageKnob("STARTD_SENDS_ALIVES", _SUBMIT, "SCHEDD", "startd_sends_alives", _CLAIMS, LOSING,
               until=ALIVE_KNOBS_IGNORED_SINCE),
    OutageKnob("STARTER_HANDLES_ALIVES", _SUBMIT, "SCHEDD", "starter_handles_alives", _CLAIMS, LOSING,
               since=STARTER_RENEWS_CLAIM_SINCE, until=ALIVE_KNOBS_IGNORED_SINCE),
    OutageKnob("TCP_KEEPALIVE_INTERVAL", _SUBMIT, "SHADOW", "keepalive_interval", _STARTS, PARTITION,
               since=KEEPALIVE_KNOB_SINCE),
    OutageKnob("RECONNECT_BACKOFF_CEILING", _SUBMIT, "SHADOW", "reconnect_backoff_ceiling", _STARTS, _RECONNECT),
    OutageKnob("RECONNECT_BACKOFF_FACTOR", _SUBMIT, "SHADOW", "reconnect_backoff_factor", _STARTS, _RECONNECT),
    OutageKnob("SHADOW_QUEUE_UPDATE_INTERVAL", _SUBMIT, "SHADOW", "shadow_queue_update_interval", _STARTS, LOSING),
    OutageKnob("TIMEOUT_MULTIPLIER", _SUBMIT, "SHADOW", "timeout_multiplier", _STARTS, _RECONNECT | _HANG,
               "SHADOW_TIMEOUT_MULTIPLIER"),
    OutageKnob("NOT_RESPONDING_TIMEOUT", _SUBMIT, "SHADOW", "shadow_not_responding_timeout", _STARTS, _HANG,
               "SHADOW_NOT_RESPONDING_TIMEOUT"),
    OutageKnob("NOT_RESPONDING_TIMEOUT", _SUBMIT, "SCHEDD", "schedd_not_responding_timeout", _RECONFIG, _HANG,
               "SCHEDD_NOT_RESPONDING_TIMEOUT"),
    OutageKnob("NOT_RESPONDING_WANT_CORE", _SUBMIT, "MASTER", "not_responding_want_core", _RECONFIG, _HANG),
    OutageKnob("MASTER_BACKOFF_CONSTANT", _SUBMIT, "MASTER", "master_backoff_constant", _RECONFIG, _HANG,
               "MASTER_SCHEDD_BACKOFF_CONSTANT"),
    OutageKnob("MASTER_BACKOFF_CEILING", _SUBMIT, "MASTER", "master_backoff_ceiling", _RECONFIG, _HANG,
               "MASTER_SCHEDD_BACKOFF_CEILING"),
    OutageKnob("STARTER_UPDATE_INTERVAL", _EXECUTE, "STARTER", "starter_update_interval", _STARTS, LOSING),
    OutageKnob("STARTER_UPDATE_INTERVAL_MAX", _EXECUTE, "STARTER", "starter_update_interval_max", _STARTS,
               PARTITION | _HANG, since=WATCHDOG_SINCE),
    OutageKnob("STARTER_UPDATE_INTERVAL_TIMESLICE", _EXECUTE, "STARTER", "starter_update_timeslice", _STARTS,
               PARTITION | _HANG),
    OutageKnob("STARTER_UPLOAD_TIMEOUT", _EXECUTE, "STARTER", "starter_upload_timeout", _STARTS, _RECONNECT | _HANG),
    OutageKnob("TIMEOUT_MULTIPLIER", _EXECUTE, "STARTER", "timeout_multiplier", _STARTS, _RECONNECT | _HANG,
               "STARTER_TIMEOUT_MULTIPLIER"),
    OutageKnob("MAX_CLAIM_ALIVES_MISSED", _EXECUTE, "STARTD", "max_claim_alives_missed", _CLAIMS, PARTITION | _HANG),
    # The startd's, where there is no shared port daemon.
    OutageKnob("TCP_KEEPALIVE_INTERVAL", _EXECUTE, "SHARED_PORT", "keepalive_interval", _STARTS, _RECONNECT,
               since=KEEPALIVE_KNOB_SINCE),
)
# fmt: on


def knobs_named(name: str) -> tuple[OutageKnob, ...]:
    """Every use that the model makes of a knob, by its general or its specific name."""
    return tuple(knob for knob in KNOBS if name.upper() in knob.names)


def knob_for(role: Role, field: str) -> OutageKnob:
    return next(knob for knob in KNOBS if knob.role is role and knob.field == field)

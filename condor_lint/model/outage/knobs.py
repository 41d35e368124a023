"""The knobs that the outage model uses: who reads each, which scenarios need it, and when a change applies."""

from __future__ import annotations

from condor_lint.model.bounds import Scenario
from condor_lint.model.job.lease import DEFAULT_KNOB, DEFAULT_KNOB_SINCE
from condor_lint.model.knobs import Applies, ModelledKnob
from condor_lint.model.outage.broker import RELAY_SINCE
from condor_lint.model.outage.claim import ALIVE_KNOBS_IGNORED_SINCE, STARTER_RENEWS_CLAIM_SINCE
from condor_lint.model.outage.detection import KEEPALIVE_KNOB_SINCE, WATCHDOG_SINCE
from condor_lint.pool import Role

LOSING = frozenset(Scenario) - {Scenario.CENTRAL_OUTAGE}
PARTITION = frozenset({Scenario.NETWORK_PARTITION})
_HANG = frozenset({Scenario.SCHEDD_HANG})
_RECONNECT = PARTITION | {Scenario.SUBMIT_POWER_LOSS}
_CENTRAL_OUTAGE = frozenset({Scenario.CENTRAL_OUTAGE})
_BROKERED = frozenset(Scenario) - _HANG
_SUBMIT, _EXECUTE, _CENTRAL = Role.SUBMIT, Role.EXECUTE, Role.CENTRAL
_RECONFIG, _CLAIMS, _STARTS = Applies.RECONFIG, Applies.NEW_CLAIMS, Applies.NEW_STARTS

LEASE = ModelledKnob(DEFAULT_KNOB, _SUBMIT, "SUBMIT", "job_lease", Applies.NEW_JOBS, LOSING, since=DEFAULT_KNOB_SINCE)
"""It stands for the job lease from any source, which `job_lease` works out."""

# Readers and the moment of reading: the param calls of 25.0.13. A shadow or starter reads its knobs as it starts.
# fmt: off
OUTAGE_KNOBS = (
    LEASE,
    ModelledKnob("ALIVE_INTERVAL", _SUBMIT, "SCHEDD", "alive_interval", _CLAIMS, LOSING),
    ModelledKnob("STARTD_SENDS_ALIVES", _SUBMIT, "SCHEDD", "startd_sends_alives", _CLAIMS, LOSING,
                 until=ALIVE_KNOBS_IGNORED_SINCE),
    ModelledKnob("STARTER_HANDLES_ALIVES", _SUBMIT, "SCHEDD", "starter_handles_alives", _CLAIMS, LOSING,
                 since=STARTER_RENEWS_CLAIM_SINCE, until=ALIVE_KNOBS_IGNORED_SINCE),
    ModelledKnob("TCP_KEEPALIVE_INTERVAL", _SUBMIT, "SHADOW", "keepalive_interval", _STARTS, PARTITION,
                 since=KEEPALIVE_KNOB_SINCE),
    ModelledKnob("RECONNECT_BACKOFF_CEILING", _SUBMIT, "SHADOW", "reconnect_backoff_ceiling", _STARTS, _RECONNECT),
    ModelledKnob("RECONNECT_BACKOFF_FACTOR", _SUBMIT, "SHADOW", "reconnect_backoff_factor", _STARTS, _RECONNECT),
    ModelledKnob("SHADOW_QUEUE_UPDATE_INTERVAL", _SUBMIT, "SHADOW", "shadow_queue_update_interval", _STARTS, LOSING),
    ModelledKnob("TIMEOUT_MULTIPLIER", _SUBMIT, "SHADOW", "timeout_multiplier", _STARTS, _RECONNECT | _HANG,
                 "SHADOW_TIMEOUT_MULTIPLIER"),
    ModelledKnob("NOT_RESPONDING_TIMEOUT", _SUBMIT, "SHADOW", "shadow_not_responding_timeout", _STARTS, _HANG,
                 "SHADOW_NOT_RESPONDING_TIMEOUT"),
    ModelledKnob("NOT_RESPONDING_TIMEOUT", _SUBMIT, "SCHEDD", "schedd_not_responding_timeout", _RECONFIG, _HANG,
                 "SCHEDD_NOT_RESPONDING_TIMEOUT"),
    ModelledKnob("NOT_RESPONDING_WANT_CORE", _SUBMIT, "MASTER", "not_responding_want_core", _RECONFIG, _HANG),
    ModelledKnob("MASTER_BACKOFF_CONSTANT", _SUBMIT, "MASTER", "master_backoff_constant", _RECONFIG, _HANG,
                 "MASTER_SCHEDD_BACKOFF_CONSTANT"),
    ModelledKnob("MASTER_BACKOFF_CEILING", _SUBMIT, "MASTER", "master_backoff_ceiling", _RECONFIG, _HANG,
                 "MASTER_SCHEDD_BACKOFF_CEILING"),
    ModelledKnob("JOB_START_DELAY", _SUBMIT, "SCHEDD", "job_start_delay", _RECONFIG, LOSING),
    ModelledKnob("JOB_START_COUNT", _SUBMIT, "SCHEDD", "job_start_count", _RECONFIG, LOSING),
    ModelledKnob("CCB_CLIENT_STREAMING", _SUBMIT, "SHADOW", "ccb_client_streaming", _STARTS,
                 PARTITION | _CENTRAL_OUTAGE, since=RELAY_SINCE),
    ModelledKnob("STARTER_UPDATE_INTERVAL", _EXECUTE, "STARTER", "starter_update_interval", _STARTS, LOSING),
    ModelledKnob("STARTER_UPDATE_INTERVAL_MAX", _EXECUTE, "STARTER", "starter_update_interval_max", _STARTS,
                 PARTITION | _HANG, since=WATCHDOG_SINCE),
    ModelledKnob("STARTER_UPDATE_INTERVAL_TIMESLICE", _EXECUTE, "STARTER", "starter_update_timeslice", _STARTS,
                 PARTITION | _HANG),
    ModelledKnob("STARTER_UPLOAD_TIMEOUT", _EXECUTE, "STARTER", "starter_upload_timeout", _STARTS, _RECONNECT | _HANG),
    ModelledKnob("TIMEOUT_MULTIPLIER", _EXECUTE, "STARTER", "timeout_multiplier", _STARTS, _RECONNECT | _HANG,
                 "STARTER_TIMEOUT_MULTIPLIER"),
    ModelledKnob("MAX_CLAIM_ALIVES_MISSED", _EXECUTE, "STARTD", "max_claim_alives_missed", _CLAIMS, PARTITION | _HANG),
    # The startd's, where there is no shared port daemon.
    ModelledKnob("TCP_KEEPALIVE_INTERVAL", _EXECUTE, "SHARED_PORT", "keepalive_interval", _STARTS, _RECONNECT,
                 since=KEEPALIVE_KNOB_SINCE),
    ModelledKnob("CCB_RECONNECT_TIME", _EXECUTE, "SHARED_PORT", "ccb_reconnect_time", _RECONFIG, _BROKERED),
    ModelledKnob("CCB_HEARTBEAT_INTERVAL", _EXECUTE, "SHARED_PORT", "ccb_heartbeat_interval", _RECONFIG, _BROKERED),
    ModelledKnob("CCB_SWEEP_INTERVAL", _CENTRAL, "COLLECTOR", "ccb_sweep_interval", _RECONFIG, _BROKERED),
    ModelledKnob("CCB_POLLING_INTERVAL", _CENTRAL, "COLLECTOR", "ccb_polling_interval", _RECONFIG, PARTITION),
    ModelledKnob("CCB_SERVER_STREAMING", _CENTRAL, "COLLECTOR", "ccb_server_streaming", _STARTS,
                 PARTITION | _CENTRAL_OUTAGE, since=RELAY_SINCE),
    ModelledKnob("TCP_KEEPALIVE_INTERVAL", _CENTRAL, "SHARED_PORT", "keepalive_interval", _STARTS, PARTITION,
                 since=KEEPALIVE_KNOB_SINCE),
)
# fmt: on


def knob_for(role: Role, field: str) -> ModelledKnob:
    return next(knob for knob in OUTAGE_KNOBS if knob.role is role and knob.field == field)

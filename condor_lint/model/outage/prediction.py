"""How long an outage of each kind a running job survives."""

from __future__ import annotations

from functools import lru_cache

from condor_lint.model.bounds import NEVER, Bounds, Scenario, Term, bounds
from condor_lint.model.outage.claim import JOB_LEASE_KNOB, zero_claim_factors
from condor_lint.model.outage.hang import hang
from condor_lint.model.outage.partition import partition
from condor_lint.model.outage.restart import power_loss, restart
from condor_lint.model.outage.timers import ExecuteTimers, SubmitTimers

__all__ = ["Bounds", "Scenario", "predict"]


def _central_outage(submit: SubmitTimers, execute: ExecuteTimers) -> Bounds:
    """Neither lease involves the collector or the negotiator (claim.cpp: sendAlive; 23.9.6, and the trials)."""
    untouched = Term("safe: a running job does not use the central manager", NEVER)
    return bounds(untouched, untouched)


_MODELS = {
    Scenario.SUBMIT_RESTART: restart,
    Scenario.SUBMIT_POWER_LOSS: power_loss,
    Scenario.NETWORK_PARTITION: partition,
    Scenario.SCHEDD_HANG: hang,
    Scenario.CENTRAL_OUTAGE: _central_outage,
}


@lru_cache(maxsize=4096)
def predict(scenario: Scenario, submit: SubmitTimers, execute: ExecuteTimers) -> Bounds:
    """The bounds for a job that is running, not transferring files or finishing, when the outage begins."""
    if submit.job_lease == 0:  # The startd takes it as the claim's lease (claim.cpp: cacheJobInfo; 8.8.17 to 25.14).
        never_runs = Term("a lease of 0 ends the job as it starts", 0, knobs=(JOB_LEASE_KNOB,), mode="zero-lease")
        return bounds(never_runs, never_runs)
    if factors := zero_claim_factors(submit, execute):
        label = "a claim lease of 0 ends the claim before its job starts"
        never_starts = Term(label, 0, knobs=factors, mode="claim-lease-expired")
        return bounds(never_starts, never_starts)
    return _MODELS[scenario](submit, execute)

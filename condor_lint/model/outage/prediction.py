"""How long an outage of each kind a running job survives."""

from __future__ import annotations

from functools import lru_cache

from condor_lint.model.bounds import Bounds, Scenario, Term, bounds
from condor_lint.model.outage.central import central_outage
from condor_lint.model.outage.claim import JOB_LEASE_KNOB, zero_claim_factors
from condor_lint.model.outage.hang import hang
from condor_lint.model.outage.partition import partition
from condor_lint.model.outage.restart import power_loss, restart
from condor_lint.model.outage.timers import CentralTimers, ExecuteTimers, SubmitTimers

__all__ = ["Bounds", "Scenario", "predict"]


_MODELS = {
    Scenario.SUBMIT_RESTART: restart,
    Scenario.SUBMIT_POWER_LOSS: power_loss,
    Scenario.NETWORK_PARTITION: partition,
    Scenario.SCHEDD_HANG: hang,
    Scenario.CENTRAL_OUTAGE: central_outage,
}


@lru_cache(maxsize=4096)
def predict(
    scenario: Scenario, submit: SubmitTimers, execute: ExecuteTimers, central: CentralTimers | None = None
) -> Bounds:
    """The bounds for a job that is running, and not transferring files, when the outage begins.

    Without `central`, the central host is a stock one of the submit host's version.
    """
    if submit.job_lease == 0:  # The startd takes it as the claim's lease (claim.cpp: cacheJobInfo; 8.8.17 to 25.14).
        never_runs = Term("a lease of 0 ends the job as it starts", 0, knobs=(JOB_LEASE_KNOB,), mode="zero-lease")
        return bounds(never_runs, never_runs)
    if factors := zero_claim_factors(submit, execute):
        label = "a claim lease of 0 ends the claim before its job starts"
        never_starts = Term(label, 0, knobs=factors, mode="claim-lease-expired")
        return bounds(never_starts, never_starts)
    return _MODELS[scenario](submit, execute, central or CentralTimers(submit.version))
